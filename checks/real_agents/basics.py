"""Replies, approvals, questions, stopping and modes."""

import json
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import until

from .agent import PNG, SHOP, TIMEOUT_SECONDS, Agent, Check, Json, claude_account, made

# Each agent's modes, in the order in which its key switches them. Not every mode is named.
MODES: dict[str, list[str | None]] = {
    "claude": ["Manual", "Accept edits", "Plan", "Auto"],
    "codex": [None, "Plan"],
    "gemini": [None, "Accept edits", "Plan"],
    "opencode": ["Build", "Plan"],
}


def replies_arrive_exactly(agent: Agent) -> None:
    long = f"Enter {agent.name} " + "x" * 300
    for text in (f"{agent.name} one\ntwo\nthree", long, f"ask {agent.name} @cart", "a path C:\\"):
        if text.endswith("\\") and agent.name != "claude":
            continue
        if "@" in text and agent.name == "gemini":  # it sends the model the file that it guesses
            continue
        agent.say(text)
        agent.heard(text)


def a_desk_draft_is_never_joined_unasked(agent: Agent) -> None:
    agent.type_at_desk("half a\nthought")
    assert agent.post("send", text="mine") == "draft_present"
    agent.say(f"instead {agent.name}", draft="replace")
    agent.heard(f"instead {agent.name}")
    agent.type_at_desk("begun")
    agent.say(f"ended {agent.name}", draft="append")
    agent.heard(f"begun ended {agent.name}")


def a_command_is_denied_with_a_reason_and_then_approved(agent: Agent) -> None:
    is_claude = agent.name == "claude"
    request, file = ("make a folder", "build/out.txt") if is_claude else ("shell", "deploy.lock")
    (SHOP / file).unlink(missing_ok=True)
    agent.say(request)
    prompt = agent.asks(file)
    assert agent.when(lambda pane: pane["prompt"])["reason"].startswith("asks to run: ")
    assert agent.post("send", text="no, stop") == "dialog_open"
    label = {option["role"]: option["label"] for option in prompt["options"]}
    assert agent.tap(prompt, label["deny"], text=f"not now, {agent.name}") == "ok"
    # Claude Code puts words of its own before the reason.
    assert until(lambda: agent.messages()[-1].endswith(f"not now, {agent.name}"), TIMEOUT_SECONDS)
    agent.reaches("done")
    assert not (SHOP / file).exists()

    agent.say(request)
    assert agent.asks(file)["id"] != prompt["id"]
    assert agent.tap(prompt, label["allow"]) == "stale"
    agent.answer(file, label["allow"])
    assert made(file)
    agent.reaches("done")


def a_turn_is_interrupted(agent: Agent) -> None:
    agent.say("stream slowly")
    agent.reaches("running", "Step 2")
    assert agent.post("key?key=Escape&paneId=" + agent.id.replace("%", "%25")) == "ok"
    assert agent.reaches("idle")["reason"] == "interrupted"


def an_api_error_fails(agent: Agent) -> None:
    agent.say("http 400")
    assert agent.reaches("failed")["reason"] == "API error 400"


def a_quoted_dialog_is_done(agent: Agent) -> None:
    agent.say("quote a dialog" if agent.name == "claude" else "mimic")
    pane = agent.reaches("done", "The dialog looks like this")
    assert pane["prompt"] is None and pane["acceptsText"]


def a_double_tap_approves_one_of_two(agent: Agent) -> None:
    agent.say("two commands")
    prompt = agent.asks("one.txt")
    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(lambda _: agent.tap(prompt, "Yes"), range(2))) == ["ok", "stale"]
    agent.answer("two.txt", "No")
    agent.reaches("idle")
    assert made("one.txt") and not (SHOP / "two.txt").exists()


def a_dialog_over_a_draft_is_answered(agent: Agent) -> None:
    agent.say("later make")
    agent.box.tmux("set-buffer", "my draft", ";", "paste-buffer", "-dp", "-t", agent.id)
    agent.reaches("waiting", "to stash")
    agent.answer("later.txt", "Yes")
    assert made("later.txt")
    agent.reaches("done")
    agent.say("say hello", draft="replace")
    agent.when(lambda pane: pane["status"] == "done" and pane["draft"] == "my draft")
    agent.say("all clear", draft="replace")
    agent.heard("all clear")


def questions_take_choices_and_text(agent: Agent) -> None:
    agent.say("ask multi")
    assert agent.asks("Which features")["kind"] == "multi"
    agent.answer("Which features", "Search", "Wishlist", text="Blog")
    agent.reaches("done", "→ Search, Wishlist, Blog")
    agent.say("ask several")
    agent.answer("Which database", "Type something", text="Redis")
    agent.answer("Which features", "Reviews")
    agent.answer("Submit answers", "Submit answers")
    assert "→ Reviews" in agent.reaches("done", "→ Redis")["tail"]


def claude_shows_a_plan(agent: Agent) -> None:
    agent.say("enter planning")
    agent.reaches("done", "plan mode on")
    agent.say("make a plan")
    agent.answer("Validate the cart", "Yes, manually")
    agent.reaches("done", "manual mode on")


def codex_asks_and_plans(agent: Agent) -> None:
    agent.say("/plan")
    agent.say("two questions")
    agent.answer("Which database", "Postgres", text="version 17")
    agent.answer("Should I add tests", "No")
    tail = agent.reaches("done", "note: version 17")["tail"]
    assert "answer: Postgres" in tail and "answer: No" in tail
    agent.say("make a plan")
    agent.answer("Add the model", "No, stay")
    agent.reaches("done")


def a_kill_ends_the_turn_in_the_daemon(agent: Agent) -> None:
    def aborted() -> int:
        files = Path.home().glob(".codex/sessions/**/*.jsonl")
        return sum(file.read_text().count('"type":"turn_aborted"') for file in files)

    before = aborted()
    agent.say("think")
    agent.reaches("running", "Working")
    assert agent.post("session/kill", session=agent.session) == "ok"
    assert until(lambda: aborted() > before, 20)


def an_image_reaches_the_model(agent: Agent) -> None:
    # While it is starting, Codex takes a path for text.
    agent.say(f"hello {agent.name}")
    agent.heard(f"hello {agent.name}")
    before = len(agent.requests())
    _, reply = agent.box.call("/api/pane/image?paneId=" + agent.id.replace("%", "%25"), PNG)
    assert reply["ok"], reply
    agent.say("what is this")
    assert until(lambda: agent.requests()[before:], TIMEOUT_SECONDS)
    assert agent.requests()[before]["images"] == 1
    agent.reaches("done")


def stop_and_mode_press_the_right_keys(agent: Agent) -> None:
    agent.say("stream slowly")
    agent.reaches("running", "Step 2")
    assert agent.post("pane/interrupt") == "ok"
    agent.when(lambda pane: pane["status"] != "running")
    assert "Step 30" not in agent.box.panes()[agent.id]["tail"]
    assert agent.post("pane/interrupt") == "stale"

    def mode(pane: Json) -> list[str]:
        footer = "\n".join(pane["tail"].splitlines()[-6:])
        return re.findall(r"(?:manual|plan|auto) mode|accept edits|auto-accept|Plan ", footer)

    before = agent.when(lambda pane: pane["acceptsText"])
    assert agent.post("pane/mode") == "ok"
    agent.when(lambda pane: mode(pane) != mode(before))
    names = MODES[agent.name]
    following = names[(names.index(before.get("mode")) + 1) % len(names)]
    agent.when(lambda pane: pane.get("mode") == following)


def each_listed_mode_is_reached_by_its_name(agent: Agent) -> None:
    def current() -> str:
        return str(agent.box.panes()[agent.id].get("mode", "Default"))

    modes = agent.when(lambda pane: pane["acceptsText"])["profile"]["modes"]
    assert modes == [name or "Default" for name in MODES[agent.name]], modes
    first = current()
    # Some agents change their footer while there is a draft.
    agent.type_at_desk("unsent")
    for mode in [*reversed(modes), first]:
        assert agent.post("pane/mode", mode=mode) == "ok"
        assert current() == mode
    agent.say("", enter=False, draft="replace")


def a_session_starts_with_a_mode_and_a_model(agent: Agent) -> None:
    launchers = agent.box.call("/api/session/places")[1]["launchers"]
    modes = next(launcher["modes"] for launcher in launchers if launcher["name"] == agent.name)

    def check(mode: str) -> None:
        body = {"launcher": agent.name, "path": str(SHOP), "mode": mode, "model": "mock-model"}
        pane = agent.box.call("/api/session/new", body)[1]["paneId"]
        assert until(lambda: agent.box.panes().get(pane, {}).get("mode") == mode, TIMEOUT_SECONDS), mode
        assert "mock-model" in agent.box.tmux("capture-pane", "-p", "-t", pane)
        agent.box.tmux("kill-pane", "-t", pane)

    assert [mode["name"] for mode in modes[:2]] == ["Plan", "Accept edits"], modes
    for mode in modes[:2]:
        check(mode["name"])


def a_second_account_has_its_own_keys_and_conversation(agent: Agent) -> None:
    folder = claude_account(".claude work")
    keys = {"enter": "chat:newline", "alt+enter": "chat:submit"}
    bindings = {"bindings": [{"context": "Chat", "bindings": keys}]}
    (folder / "keybindings.json").write_text(json.dumps(bindings))
    with Agent(agent.box, f"env CLAUDE_CONFIG_DIR='{folder}' claude") as second:
        second.say("from the second account")
        second.heard("from the second account")
        assert until(lambda: second.has_said("from the second account"))
    assert not agent.has_said("from the second account")


def a_turn_is_stopped_from_vims_insert_mode(agent: Agent) -> None:
    folder = claude_account(".claude-vim")
    settings = json.loads((folder / ".claude.json").read_text())
    (folder / ".claude.json").write_text(json.dumps({**settings, "editorMode": "vim"}))
    with Agent(agent.box, f"env CLAUDE_CONFIG_DIR={folder} claude") as vim:
        vim.when(lambda pane: "INSERT" in pane["tail"])
        vim.say("stream slowly")
        vim.reaches("running", "Step 2")
        assert vim.post("pane/interrupt") == "ok"
        assert "Step 30" not in vim.when(lambda pane: pane["status"] != "running")["tail"]


def a_request_in_an_editors_terminal_is_waiting(agent: Agent) -> None:
    command = ["vim", "-u", "NONE", "-c", "vertical terminal claude make\\ a\\ folder"]
    pane = agent.box.session("editor", shlex.join(command), 160, 40, SHOP)
    try:
        assert until(lambda: agent.box.panes().get(pane, {}).get("status") == "waiting",
                     TIMEOUT_SECONDS), agent.box.panes()[pane]
    finally:
        agent.box.tmux("kill-pane", "-t", pane)


def a_page_of_figures_is_no_question(agent: Agent) -> None:
    agent.say("/usage")
    pane = agent.when(lambda pane: pane["reason"].startswith("shows "))
    assert pane["status"] == "idle" and not pane["acceptsText"]

    def closes() -> bool:
        """A page that has just opened may drop a key."""
        agent.box.tmux("send-keys", "-t", agent.id, "Escape")
        return bool(until(lambda: agent.box.panes()[agent.id]["acceptsText"]))

    assert until(closes, TIMEOUT_SECONDS)


def its_conversation_is_read(agent: Agent) -> None:
    agent.say("for the record")
    assert until(lambda: agent.has_said("for the record"), TIMEOUT_SECONDS)
    agent.reaches("done")


def a_low_pane_is_read_from_its_history(agent: Agent) -> None:
    agent.box.tmux("resize-window", "-t", agent.id, "-y", "11")
    agent.say("http 400")
    assert agent.reaches("failed")["reason"] == "API error 400"
    agent.say("brief")
    agent.reaches("done")
    agent.box.tmux("resize-window", "-t", agent.id, "-y", "30")


EVERY_AGENT = [
    replies_arrive_exactly,
    a_desk_draft_is_never_joined_unasked,
    a_command_is_denied_with_a_reason_and_then_approved,
]
IN_FULL = [*EVERY_AGENT, an_image_reaches_the_model,
           a_turn_is_interrupted, an_api_error_fails, a_quoted_dialog_is_done]
CHECKS: dict[str, list[Check]] = {
    "claude": [
        *IN_FULL,
        a_double_tap_approves_one_of_two,
        a_dialog_over_a_draft_is_answered,
        questions_take_choices_and_text,
        a_second_account_has_its_own_keys_and_conversation,
        a_request_in_an_editors_terminal_is_waiting,
        a_turn_is_stopped_from_vims_insert_mode,
        a_page_of_figures_is_no_question,
        claude_shows_a_plan,
        a_session_starts_with_a_mode_and_a_model,
        stop_and_mode_press_the_right_keys,
        each_listed_mode_is_reached_by_its_name,
    ],
    "codex": [
        *IN_FULL,
        codex_asks_and_plans,
        stop_and_mode_press_the_right_keys,
        each_listed_mode_is_reached_by_its_name,
        a_kill_ends_the_turn_in_the_daemon,
    ],
    "gemini": [*EVERY_AGENT, its_conversation_is_read, a_low_pane_is_read_from_its_history,
               a_session_starts_with_a_mode_and_a_model,
               stop_and_mode_press_the_right_keys, each_listed_mode_is_reached_by_its_name],
    "opencode": [*EVERY_AGENT, an_image_reaches_the_model, stop_and_mode_press_the_right_keys,
                 each_listed_mode_is_reached_by_its_name],
}
