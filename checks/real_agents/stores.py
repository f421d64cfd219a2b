"""OpenCode's conversation, which is read from its SQLite store.

The mock gives every session the same title, so only the screen tells these sessions apart.
"""

from harness import until

from .agent import SHOP, TIMEOUT_SECONDS, Agent, Check


def requests(agent: Agent) -> list[str]:
    return [message["text"] for message in agent.conversation() if message["role"] == "user"]


def shows(agent: Agent, *texts: str) -> None:
    assert until(lambda: requests(agent) == list(texts), TIMEOUT_SECONDS), agent.conversation()


def talk(agent: Agent, text: str) -> None:
    agent.say(text, draft="replace")
    agent.heard(text)


def at_desk(agent: Agent, command: str, listed: str) -> None:
    """Run a slash command, once the agent has listed it with the words `listed`."""
    agent.box.tmux("send-keys", "-t", agent.id, "-l", command)
    on_screen(agent, listed)
    agent.box.tmux("send-keys", "-t", agent.id, "Enter")


def on_screen(agent: Agent, text: str) -> None:
    assert until(lambda: text in agent.box.tmux("capture-pane", "-p", "-t", agent.id),
                 TIMEOUT_SECONDS), text


def a_turn_has_its_steps_and_its_receipt(agent: Agent) -> None:
    page = agent.get("pane/conversation")
    assert (page["messages"], page["unavailable"]) == ([], None), page
    agent.say("round the total")
    agent.asks("cart.py")
    waiting = agent.conversation()[-1]
    assert (waiting["text"], waiting["tool"]["status"]) == ("Edit cart.py", None), waiting
    agent.answer("cart.py", "Allow once")
    agent.when(lambda pane: pane["status"] == "done" and pane["lastTurn"]["endedAt"])
    turn = agent.exact_turn()
    assert turn["files"] == [
        {"path": str(SHOP / "cart.py"), "added": 1, "removed": 1, "change": "modified"}], turn
    steps = [(message["text"], message["tool"]["status"])
             for message in agent.conversation() if message["tool"]]
    assert steps == [("Edit cart.py", "done")], steps


def an_undone_turn_is_dropped(agent: Agent) -> None:
    talk(agent, "medlar")
    shows(agent, "round the total", "medlar")
    at_desk(agent, "/undo", "Undo previous message")
    shows(agent, "round the total")
    assert agent.conversation()[-1]["text"].startswith("Rewound")
    agent.when(lambda pane: pane["draft"] == "medlar"
               and pane["lastTurn"]["request"] == "round the total")
    talk(agent, "quince")
    shows(agent, "round the total", "quince")


def each_pane_has_its_own_session(agent: Agent) -> None:
    first = agent.get("pane/conversation")["id"]
    at_desk(agent, "/new", "New session")
    shows(agent)
    talk(agent, "hand over the search")
    shows(agent, "hand over the search")
    second = agent.get("pane/conversation")["id"]
    (subagent,) = until(lambda: [one for one in agent.get("pane/conversation").get("subagents", [])
                                 if one["status"] == "done"], TIMEOUT_SECONDS)
    own = agent.get("pane/subagent", f"&subagent={subagent['id']}")
    assert (own["task"], own["messages"][0]["text"]) == ("Find the total", "Where is the total computed?")
    assert agent.get("pane/subagent", f"&subagent={first}")["code"] == "not_found"
    # The desk looks into the subagent's session, which has a title of its own.
    agent.box.tmux("send-keys", "-t", agent.id, "C-x", "Down")
    assert until(lambda: "Find the total" in agent.box.tmux(
        "display", "-p", "-t", agent.id, "#{pane_title}"), TIMEOUT_SECONDS)
    with Agent(agent.box, f"{agent.name} --session {first}", agent.name) as other:
        shows(other, "round the total", "quince")
        other.when(lambda pane: pane.get("conversation") == first)
        shows(agent, "hand over the search")
    past = agent.box.call(f"/api/session/conversations?path={SHOP}")[1]["conversations"]
    listed = [one["id"] for one in past if one["agent"] == agent.name]
    assert listed[:2] == [second, first], past


CHECKS: dict[str, list[Check]] = {
    "opencode": [a_turn_has_its_steps_and_its_receipt, an_undone_turn_is_dropped,
                 each_pane_has_its_own_session],
}
