"""What is inside a turn: to-do lists, subagents, work that goes on, and what an approval is for."""

import json
from urllib.parse import quote

from harness import until

from .agent import SHOP, TIMEOUT_SECONDS, Agent, Check, Json, made

STEPS = [{"text": "Read the cart", "status": "done"}, {"text": "Mark the step", "status": "running"},
         {"text": "Tidy up", "status": "pending"}]


def described(agent: Agent, command: str, description: str) -> Json:
    """The pane, once it asks to run `command` and says what for."""
    pane = agent.when(lambda pane: (pane["prompt"] or {}).get("description") == description)
    assert command in pane["prompt"]["detail"] and description not in pane["prompt"]["detail"]
    return pane


def allow(agent: Agent, pane: Json) -> None:
    options = pane["prompt"]["options"]
    label = next(option["label"] for option in options if option["role"] == "allow")
    assert agent.tap(pane["prompt"], label) == "ok"


def has_subagent(agent: Agent, status: str, last_step: str | None) -> Json:
    def find() -> Json | None:
        listed = agent.get("pane/conversation").get("subagents", [])
        return next((s for s in listed if (s["status"], s["lastStep"]) == (status, last_step)), None)

    found: Json | None = until(find, TIMEOUT_SECONDS)
    assert found, agent.get("pane/conversation").get("subagents")
    return found


def follows_the_list(agent: Agent, request: str) -> None:
    agent.say(request)
    agent.when(lambda pane: pane.get("step") == "step 2 of 3")
    pane = described(agent, "touch step.txt", "Leave a mark")
    page = agent.get("pane/conversation")
    assert page["todos"] == STEPS
    start = max(at for at, message in enumerate(page["messages"]) if message["role"] == "user")
    assert [message["text"] for message in page["messages"][start + 1:]] == ["Bash touch step.txt"]
    allow(agent, pane)
    assert "step" not in agent.reaches("done", "All set")

    agent.say("two commands")
    for file, description in (("one.txt", "Create one"), ("two.txt", "Create two")):
        pane = described(agent, f"touch {file}", description)
        assert "step" not in pane and "todos" not in agent.get("pane/conversation")
        allow(agent, pane)
    agent.reaches("done")


def tasks_are_a_list_for_their_own_turn(agent: Agent) -> None:
    follows_the_list(agent, "three steps")


def the_older_list_is_read_too(agent: Agent) -> None:
    follows_the_list(agent, "older list")


def a_subagent_is_followed_and_its_edit_counts(agent: Agent) -> None:
    for name in ("paid.txt", "pay.js"):
        (SHOP / name).unlink(missing_ok=True)
    agent.say("delegate the payment")
    pane = described(agent, "touch paid.txt", "Mark it paid")
    subagent = has_subagent(agent, "running", "Running touch paid.txt")
    assert subagent["task"] == "Add payment"
    allow(agent, pane)
    # The second dialog is drawn over the first, and an answer to a half-drawn dialog is refused.
    assert until(lambda: agent.tap(agent.asks("create pay.js?"), "Yes") == "ok", TIMEOUT_SECONDS)
    assert has_subagent(agent, "done", "Payment is written.")["id"] == subagent["id"]
    files = [{"path": str(SHOP / name), "added": added, "removed": 0, "change": "added"}
             for name, added in (("paid.txt", 0), ("pay.js", 1))]
    pane = agent.when(lambda pane: pane["reason"] == "finished" and pane["lastTurn"]["files"] == files)
    agent.exact_turn()

    own = agent.get("pane/subagent", f"&subagent={subagent['id']}")
    assert [message["text"] for message in own["messages"]] == [
        "do the payment", "Bash touch paid.txt", "Write pay.js", "Payment is written."]
    assert subagent["id"] in [message.get("subagent") for message in agent.conversation()]
    for other in ("", pane["conversation"], f"../subagents/agent-{subagent['id']}"):
        assert agent.get("pane/subagent", f"&subagent={quote(other)}")["code"] == "not_found"


def a_stopped_subagent_does_not_stay_running(agent: Agent) -> None:
    agent.say("background agent")
    has_subagent(agent, "running", None)
    assert agent.post("key?key=Escape&paneId=" + quote(agent.id)) == "ok"
    has_subagent(agent, "stopped", None)
    assert "still running" not in agent.reaches("idle")["reason"]


def a_server_is_named_until_it_ends(agent: Agent) -> None:
    agent.say("start the dev server")
    allow(agent, described(agent, "until rm stop", "Start the dev server"))
    named = "finished; still running: Start the dev server"
    assert agent.when(lambda pane: pane["reason"] == named)["status"] == "done"
    agent.say("say hello")
    agent.when(lambda pane: pane["reason"] == named and "Hello" in pane["lastTurn"]["answer"])
    (SHOP / "stop").touch()
    agent.when(lambda pane: pane["reason"] == "finished")


def a_subagent_in_the_background_is_named_until_it_is_stopped(agent: Agent) -> None:
    agent.say("background agent")
    agent.when(lambda pane: pane["reason"].endswith("; still running: Survey the code"))
    # Claude Code stops its subagents when these keys are pressed twice.
    agent.box.tmux("send-keys", "-t", agent.id, "C-x", "C-k")
    agent.when(lambda pane: "again" in pane["tail"])
    agent.box.tmux("send-keys", "-t", agent.id, "C-x", "C-k")
    has_subagent(agent, "stopped", None)
    agent.when(lambda pane: "still running" not in pane["reason"])


def a_whole_list_is_shown(agent: Agent) -> None:
    agent.say("list your steps")
    if agent.name == "gemini":
        agent.answer("WriteTodos", "Allow once")
    assert until(lambda: agent.get("pane/conversation").get("todos") == STEPS, TIMEOUT_SECONDS)
    agent.reaches("done")
    assert [message["role"] for message in agent.conversation()][-2:] == ["user", "assistant"]


def an_approval_says_what_it_is_for(agent: Agent) -> None:
    reason = "Do you want to let me run this outside the sandbox?"
    agent.say("shell")
    allow(agent, described(agent, "deploy.lock", reason if agent.name == "codex" else "Run the command"))
    agent.reaches("done")


def codex_has_subagents(agent: Agent) -> None:
    agent.say("hand it over")
    subagent = has_subagent(agent, "done", "Done. The change is in place and the tests pass.")
    assert subagent["task"] == "add discount"
    agent.when(lambda pane: "discount_" in str(pane["lastTurn"]["files"]))
    own = agent.get("pane/subagent", f"&subagent={subagent['id']}")
    # The subagent's file starts with a copy of its parent's lines.
    assert [message["role"] for message in own["messages"]] == ["tool", "assistant"]
    assert own["start"] == 0
    parent = agent.reaches("done")["conversation"]
    assert agent.get("pane/subagent", f"&subagent={parent}")["code"] == "not_found"


def codex_leaves_a_server_running(agent: Agent) -> None:
    agent.say("start the dev server")
    agent.when(lambda pane: pane["reason"].startswith("finished; still running: until rm stop"))
    (SHOP / "stop").touch()
    agent.when(lambda pane: pane["reason"] == "finished")


def a_call_that_is_not_written_down_yet_is_approved_from_the_screen(agent: Agent) -> None:
    def calls() -> list[Json]:
        return [message["tool"] for message in agent.conversation() if "late.txt" in json.dumps(message.get("tool"))]

    agent.say("end late")
    allow(agent, described(agent, "touch late.txt", " ".join(["Create a late file."] * 8)))
    agent.reaches("done")
    assert made("late.txt")
    assert until(lambda: [call["status"] for call in calls()] == ["done"], TIMEOUT_SECONDS), calls()


CHECKS: dict[str, list[Check]] = {
    "claude": [tasks_are_a_list_for_their_own_turn, a_subagent_is_followed_and_its_edit_counts,
               a_call_that_is_not_written_down_yet_is_approved_from_the_screen,
               a_server_is_named_until_it_ends,
               a_subagent_in_the_background_is_named_until_it_is_stopped],
    # Claude Code then has its older to-do tool, and waits for each subagent.
    "CLAUDE_CODE_ENABLE_TASKS=0 CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1 claude": [
        the_older_list_is_read_too, a_subagent_is_followed_and_its_edit_counts,
        a_stopped_subagent_does_not_stay_running],
    "codex --no-daemon": [an_approval_says_what_it_is_for],
    # The plan's tool is off by default.
    "codex --no-daemon --yolo -c tools.update_plan.enabled=true": [
        a_whole_list_is_shown, codex_has_subagents, codex_leaves_a_server_running],
    "opencode": [a_whole_list_is_shown],
    "gemini": [a_whole_list_is_shown, an_approval_says_what_it_is_for],
}
