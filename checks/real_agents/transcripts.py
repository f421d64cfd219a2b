"""What Conversation and the card say of scripts, questions and rewinds."""

from collections.abc import Callable
from typing import Any

from harness import until

from .agent import SHOP, TIMEOUT_SECONDS, Agent, Check


def becomes(probe: Callable[[], Any], expected: Any) -> None:
    assert until(lambda: probe() == expected, TIMEOUT_SECONDS), probe()


def shows_steps(agent: Agent, *expected: tuple[str, str | None]) -> None:
    """Wait until the calls after the last request have these starts and statuses."""
    def steps() -> list[tuple[str, str | None]]:
        found: list[tuple[str, str | None]] = []
        for message in agent.conversation():
            if message["role"] == "user":
                found = []
            elif message["tool"]:
                starts = (start for start, _ in expected if message["text"].startswith(start))
                found.append((next(starts, message["text"]), message["tool"]["status"]))
        return found

    becomes(steps, list(expected))


def shows_answers(agent: Agent, *expected: str | None) -> None:
    def last_answers() -> list[str | None]:
        calls = [message["tool"] for message in agent.conversation() if message["tool"]]
        return [pair["answer"] for call in calls[-1:] for pair in call.get("answers", [])]

    becomes(last_answers, list(expected))


def requests(agent: Agent) -> list[str]:
    return [message["text"] for message in agent.conversation() if message["role"] == "user"]


def on_screen(agent: Agent, words: str) -> bool:
    return words in agent.box.tmux("capture-pane", "-p", "-t", agent.id)


def press(agent: Agent, key: str, then: str) -> None:
    """Press a key at the desk, and again if a dialog that had just opened has dropped it."""
    def works() -> bool:
        agent.box.tmux("send-keys", "-t", agent.id, key)
        return bool(until(lambda: on_screen(agent, then), 5))

    assert until(works, TIMEOUT_SECONDS), then


def finishes(agent: Agent, request: str) -> None:
    agent.say(request)
    agent.when(lambda pane: pane["status"] == "done"
               and (pane.get("lastTurn") or {}).get("request") == request
               and pane["lastTurn"]["answer"])


def a_script_shows_step_by_step(agent: Agent) -> None:
    read, edit, test = "Shell cat cart.py", "Edit discount_", "Shell pytest"
    agent.say("several steps")
    shows_steps(agent, (read, None))
    agent.answer("cat cart.py", "Yes, proceed")
    shows_steps(agent, (read, "done"), (edit, None))
    agent.answer("following edits", "Yes, proceed")
    agent.answer("pytest", "Yes, proceed")
    shows_steps(agent, (read, "done"), (edit, "done"), (test, "failed"))
    agent.when(lambda pane: pane["status"] == "done" and pane["lastTurn"]["answer"])
    turn = agent.exact_turn()
    assert [(file["change"], file["added"]) for file in turn["files"]] == [("added", 2)], turn
    assert [run["passed"] for run in turn["tests"]] == [False] and turn["failedCalls"] == 1, turn

    agent.say("several steps again")
    agent.answer("cat cart.py", "No")
    shows_steps(agent, (read, "denied"))
    agent.reaches("idle")


def a_script_without_calls_shows_in_words(agent: Agent) -> None:
    finishes(agent, "broken script")
    shows_steps(agent, ("Script TypeError", "failed"))
    finishes(agent, "add up")
    shows_steps(agent, ("Script that uses no tool", "done"))


def a_long_command_is_one_step(agent: Agent) -> None:
    def waits() -> int:
        return sum(file.read_text().count('"name":"wait"')
                   for file in SHOP.parent.glob(".codex/sessions/**/*.jsonl"))

    command = "Shell until rm go"
    for is_stopped in (False, True):
        before = waits()
        agent.say("outlast")
        agent.answer("until rm go", "Yes, proceed")
        assert until(lambda: waits() > before, TIMEOUT_SECONDS)  # noqa: B023 - it is called at once
        agent.when(lambda pane: pane["status"] == "running"
                   and pane.get("activity", "").startswith("Running until rm go"))
        shows_steps(agent, (command, None))
        if is_stopped:
            assert agent.post("pane/interrupt") == "ok"
            shows_steps(agent, (command, "stopped"))
        (SHOP / "go").touch()
        # A command outlives a stopped turn.
        shows_steps(agent, (command, "done"))
        agent.reaches("idle" if is_stopped else "done")


def codex_is_rewound(agent: Agent) -> None:
    finishes(agent, "kept")
    finishes(agent, "prose")
    press(agent, "Escape", "esc again")
    press(agent, "Escape", "↵ rewind")
    press(agent, "Enter", "Conversation reverted")
    is_back_at(agent, "kept")
    agent.say("instead", draft="replace")
    becomes(lambda: requests(agent)[-2:], ["kept", "instead"])
    agent.reaches("done")


def gemini_is_rewound(agent: Agent) -> None:
    finishes(agent, "kept")
    finishes(agent, "prose")
    agent.say("/rewind")
    assert until(lambda: on_screen(agent, "Stay at current position"), TIMEOUT_SECONDS)
    press(agent, "Up", "● prose")
    press(agent, "Enter", "Confirm Rewind")
    press(agent, "Enter", "> prose")
    is_back_at(agent, "kept")


def is_back_at(agent: Agent, request: str) -> None:
    becomes(lambda: requests(agent)[-1:], [request])
    agent.when(lambda pane: (pane.get("lastTurn") or {}).get("request") == request)


def claude_is_rewound(agent: Agent) -> None:
    def is_marked() -> bool:
        return bool(agent.conversation()[-1]["text"].startswith("Rewound"))

    finishes(agent, "say hello, kept")
    finishes(agent, "end with a question")
    agent.box.tmux("send-keys", "-t", agent.id, "-l", "/rewind")
    agent.when(lambda pane: on_screen(agent, "/rewind"))
    press(agent, "Enter", "(current)")
    press(agent, "Up", "  ❯ end with a question")
    press(agent, "Enter", "Restore conversation")
    press(agent, "1", "❯\xa0end with a question")
    becomes(is_marked, True)
    agent.box.tmux("send-keys", "-t", agent.id, "C-u")
    agent.when(lambda pane: not pane["draft"] and not pane.get("lastTurn"))
    assert is_marked()
    finishes(agent, "say hello, instead")
    assert requests(agent)[-2:] == ["say hello, kept", "say hello, instead"] and not is_marked()


def claude_shows_answers(agent: Agent) -> None:
    agent.say("ask several")
    agent.answer("Which database", "Type something", text="Redis")
    agent.answer("Which features", "Search", "Reviews")
    agent.answer("Submit answers", "Submit answers")
    shows_answers(agent, "Redis", "Search, Reviews")
    declines(agent, "ask one", None)


def codex_shows_answers(agent: Agent) -> None:
    agent.say("/plan")
    agent.say("two questions")
    agent.answer("Which database", "Postgres", text="version 17")
    agent.answer("Should I add tests", "No")
    shows_answers(agent, "Postgres, version 17", "No")
    declines(agent, "ask me", None)


def gemini_shows_answers(agent: Agent) -> None:
    agent.say("ask me")
    agent.answer("Which database", "Postgres")
    shows_answers(agent, "Postgres")
    declines(agent, "two questions", None, None)


def declines(agent: Agent, request: str, *answers: None) -> None:
    agent.reaches("done")
    agent.say(request)
    agent.asks("Which database")

    def closes() -> bool:
        agent.box.tmux("send-keys", "-t", agent.id, "Escape")
        return bool(until(lambda: not agent.box.panes()[agent.id]["prompt"], 5))

    assert until(closes, TIMEOUT_SECONDS)
    shows_answers(agent, *answers)


CHECKS: dict[str, list[Check]] = {
    "claude": [claude_shows_answers, claude_is_rewound],
    "codex --no-daemon": [
        a_script_shows_step_by_step,
        a_script_without_calls_shows_in_words,
        a_long_command_is_one_step,
        codex_is_rewound,
        codex_shows_answers,
    ],
    "gemini": [gemini_shows_answers, gemini_is_rewound],
}
