"""An MCP server's questions, an image with no words, and lists of earlier messages."""

import json
import os
import shlex
import urllib.parse
from html.parser import HTMLParser
from pathlib import Path

from harness import until

from .agent import PNG, SHOP, TIMEOUT_SECONDS, Agent, Check, Json, made

SERVER = Path(__file__).resolve().parent.parent / "rig" / "mock_mcp.py"


class Depot(Agent):
    """An agent with the MCP server of rig/mock_mcp.py."""

    def __init__(self, beside: Agent) -> None:
        self.log = Path(os.environ["RIG_LOG"], f"mcp-{beside.session}.jsonl")
        self.log.write_text("")
        self.answered = 0
        server = {"command": str(SERVER), "args": [str(self.log)]}
        if beside.name == "claude":
            flags = ["--mcp-config", json.dumps({"mcpServers": {"depot": server}})]
        else:
            flags = ["--no-daemon"]
            for key, value in server.items():
                flags += ["-c", f"mcp_servers.depot.{key}={json.dumps(value)}"]
        super().__init__(beside.box, shlex.join([beside.name, *flags]), beside.name)

    def got(self) -> Json:
        """The server's next answer, once the turn has ended."""
        lines = until(lambda: self.log.read_text().splitlines()[self.answered:], TIMEOUT_SECONDS)
        assert len(lines) == 1, lines
        self.answered += 1
        self.reaches("done")
        answer: Json = json.loads(lines[0])
        return answer


def labels(prompt: Json) -> list[str]:
    return [option["label"] for option in prompt["options"]]


def a_servers_question_is_accepted_and_declined(agent: Agent) -> None:
    is_claude = agent.name == "claude"
    yes, no = ("Accept", "Decline") if is_claude else ("Allow", "Deny")
    with Depot(agent) as depot:
        depot.say("depot plain")
        # The request to use the tool names the server and the tool.
        if is_claude:
            assert "depot — Ship" in depot.asks("to proceed?")["detail"]
            depot.answer("to proceed?", "Yes, and don't ask")
        else:
            assert depot.asks("run tool")["question"].startswith("Allow the depot MCP server")
            depot.answer("run tool", "Allow for this session")
        prompt = depot.asks("order 77")
        assert prompt["question"] == "Ship order 77 to the customer?"
        assert labels(prompt)[:2] == [yes, no]
        assert depot.post("send", text="No, do not ship it") == "dialog_open"
        assert depot.tap(prompt, text="No, do not ship it") == "bad_request"
        assert depot.tap(prompt, yes) == "ok"
        assert depot.got()["action"] == "accept"

        for kind in ("plain", "form"):
            depot.say(f"depot {kind}")
            depot.answer("order 77", no if kind == "plain" else "Decline")
            assert depot.got()["action"] == "decline"

        depot.say("depot form")
        (fill_in_claude if is_claude else fill_in_codex)(depot)
        assert depot.got()["content"] == {"carrier": "Courier", "insured": True, "note": "1 box"}

        depot.say("depot link")
        prompt = depot.asks("postage")
        assert prompt["question"] == "Pay the postage for order 77."
        assert "https://depot.example/pay/77" in prompt["detail"]
        assert depot.tap(prompt, "Decline" if is_claude else "Back") == "ok"
        assert depot.got()["action"] == "decline"


def fill_in_claude(depot: Depot) -> None:
    prompt = depot.asks("How should order 77 be shipped?")
    assert labels(prompt) == ["Carrier*: not set", "Insured: No", "Note: not set", "Accept", "Decline"]
    assert depot.tap(prompt, "Accept") == "bad_request"
    assert depot.tap(prompt, "Carrier") == "ok"
    depot.answer("Freight", "Courier")
    depot.answer("Carrier*: Courier", "Insured")
    depot.answer("Insured: Yes", "Note")
    depot.answer('"role": "write"', "Note", text="fragile")
    depot.answer("Note: fragile", "Note", text="1 box")
    depot.answer("Note: 1 box", "Accept")


def fill_in_codex(depot: Depot) -> None:
    assert depot.asks("Carrier")["question"] == "How should order 77 be shipped?"
    depot.answer("Carrier", "Courier")
    depot.answer("Insured", "True")
    depot.answer("Printed on the label", "Type your answer", text="1 box")


def an_image_is_sent_with_no_words(agent: Agent) -> None:
    # While it is starting, Codex takes a path for text.
    agent.say(f"an image follows, {agent.name}")
    agent.heard(f"an image follows, {agent.name}")
    for count, send in enumerate((send_by_api, send_by_the_reply_box), 1):
        before = len(agent.requests())
        _, reply = agent.box.call("/api/pane/image?paneId=" + urllib.parse.quote(agent.id), PNG)
        assert reply["ok"], reply
        send(agent)
        assert until(lambda: agent.requests()[before:], TIMEOUT_SECONDS)  # noqa: B023
        assert agent.requests()[before]["images"] == count
        agent.when(lambda pane: pane["status"] == "done" and pane["draft"] is None)


def send_by_api(agent: Agent) -> None:
    agent.say("")


def send_by_the_reply_box(agent: Agent) -> None:
    """Post the fields that the pane's page has in its reply form."""
    _, page = agent.box.call("/pane/" + agent.id.lstrip("%"))
    form = ReplyForm()
    form.feed(page)
    assert form.fields["text"] == "" and not form.needs_text, form.fields
    status, body = agent.box.call("/fn/send_reply", urllib.parse.urlencode(form.fields).encode(),
                                  headers={"Content-Type": "application/x-www-form-urlencoded"})
    assert status == 200, body


class ReplyForm(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, str] = {}
        self.is_inside = self.needs_text = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        named = dict(attrs)
        if tag == "form":
            self.is_inside = "reply" in (named.get("class") or "").split()
        elif self.is_inside and (name := named.get("name")) and "disabled" not in named:
            self.fields[name] = named.get("value") or ""
            self.needs_text |= "required" in named


def a_message_is_rewound_from_the_list(agent: Agent) -> None:
    (SHOP / "NOTES.md").unlink(missing_ok=True)
    say_go_on(agent, 5)
    agent.say("write a readme")
    agent.answer("NOTES.md", "Yes")
    assert made("NOTES.md")
    agent.reaches("done")
    say_go_on(agent, 2)

    agent.say("/rewind")
    prompt = agent.asks("(current)")
    assert labels(prompt)[-5:] == ["go on", "write a readme", "go on", "go on", "(current)"]
    assert prompt["options"][-4]["description"] == "NOTES.md +3" and prompt["truncated"]
    assert agent.post("send", text="1") == "dialog_open"
    # The list scrolls on the way to the first message in view, which reads like its neighbours.
    earlier = 5 - labels(prompt).index("write a readme")
    assert agent.tap(prompt, "go on") == "ok"
    prompt = agent.asks("Restore code and conversation")
    assert "go on" in prompt["detail"] and "losing later changes" in prompt["detail"]
    assert agent.tap(prompt, "Restore code and conversation") == "ok"
    agent.when(lambda pane: pane["draft"] == "go on")
    assert until(lambda: not (SHOP / "NOTES.md").exists(), TIMEOUT_SECONDS)
    agent.say("/rewind", draft="replace")
    assert labels(agent.asks("(current)")).count("go on") == earlier


def say_go_on(agent: Agent, times: int) -> None:
    for _ in range(times):
        before = len(agent.requests())
        agent.say("go on")
        assert until(lambda: agent.requests()[before:], TIMEOUT_SECONDS)  # noqa: B023
        agent.reaches("done")


CHECKS: dict[str, list[Check]] = {
    "claude": [an_image_is_sent_with_no_words, a_servers_question_is_accepted_and_declined,
               a_message_is_rewound_from_the_list],
    "codex": [an_image_is_sent_with_no_words, a_servers_question_is_accepted_and_declined],
    "opencode": [an_image_is_sent_with_no_words],
}
