"""The agent's own word about its status: with its screen rules off, at a usage limit, and stopped early."""

import json
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

from harness import Sandbox, until

from .agent import TIMEOUT_SECONDS, Agent, Check, Json


@contextmanager
def another_server(agent: Agent, rules: str = "format = 1", **settings: str) -> Iterator[Sandbox]:
    """A server of its own, which watches only the agent's session."""
    box = Sandbox(agent.box.command, inherit=True)
    (box.scratch / "agent-monitor").mkdir()
    (box.scratch / "agent-monitor/rules.toml").write_text(rules)
    try:
        box.start(XDG_CONFIG_HOME=str(box.scratch), XDG_STATE_HOME=str(box.scratch),
                  AGENT_MONITOR_SESSIONS=agent.session, **settings)
        yield box
    finally:
        box.stop()


@contextmanager
def webhook() -> Iterator[tuple[str, list[Json]]]:
    """A webhook's address, and what has been posted to it."""
    posts: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            posts.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", posts
        server.shutdown()


def rules_for_a_new_look(agent: Agent) -> list[str]:
    """Two rules files. With the first, no rule matches. With the second, no pattern does either."""
    builtin = subprocess.check_output([*agent.box.command, "explain", "--rules"], text=True)
    rules = re.findall(rf'^id = "({agent.name}\..*)"', builtin, re.MULTILINE)
    patterns = re.findall(rf'^"({agent.name}\.(?!process).*?)" =', builtin, re.MULTILINE)
    assert rules and patterns
    off = f"format = 1\noff = {json.dumps(rules)}\n"
    return [off, off + "[patterns]\n" + "".join(f'"{name}" = "no such text"\n' for name in patterns)]


def the_status_is_true_with_the_screen_rules_off(agent: Agent) -> None:
    is_claude = agent.name == "claude"
    with ExitStack() as stack:
        servers = [stack.enter_context(another_server(agent, rules))
                   for rules in rules_for_a_new_look(agent)]

        def statuses() -> list[str]:
            return [server.panes()[agent.id]["status"] for server in servers]

        def all_reach(status: str) -> None:
            agent.reaches(status)
            if not until(lambda: set(statuses()) == {status}, TIMEOUT_SECONDS / 4):
                reasons = [server.panes()[agent.id]["reason"] for server in servers]
                raise AssertionError(f"expected {status}, and saw {statuses()}: {reasons}")

        agent.say("say hello")
        all_reach("done")
        agent.say("stream slowly")
        all_reach("running")
        while "Step 6" not in agent.box.panes()[agent.id]["tail"]:
            assert set(statuses()) == {"running"}
            time.sleep(0.1)
        assert agent.post("pane/interrupt") == "ok"
        all_reach("idle")
        agent.say("http 400")
        all_reach("failed")
        agent.say("two commands" if is_claude else "shell")
        all_reach("waiting")
        prompt = agent.when(lambda pane: pane["prompt"])["prompt"]
        deny = next(option["label"] for option in prompt["options"] if option["role"] == "deny")
        assert agent.tap(prompt, deny) == "ok"
        all_reach(agent.when(lambda pane: pane["status"] in ("idle", "done"))["status"])
        if is_claude:
            agent.say("use up five hours")
            agent.when(lambda pane: pane.get("paused"))
            assert until(lambda: all(box.panes()[agent.id].get("paused") for box in servers), 30)
            assert agent.post("pane/interrupt") == "ok"
            all_reach("failed")


def an_agent_that_will_continue_by_itself_is_paused(agent: Agent) -> None:
    with (webhook() as (url, posts),
          Agent(agent.box, "claude") as paused,
          another_server(paused, AGENT_MONITOR_WEBHOOK_URL=url)):
        paused.say("use up five hours")
        pane = paused.when(lambda pane: pane.get("paused") and pane["usage"] and pane["usage"]["limit"])
        reset = datetime.fromisoformat(pane["usage"]["limit"]["resetsAt"])
        assert pane["status"] == "running" and pane["usage"]["limit"]["reached"]
        assert re.fullmatch(rf"paused until (.*, )?{reset:%-I}(:{reset:%M})?[ap]m", pane["reason"]), pane

        assert paused.post("pane/schedule", text="Continue", at=datetime.now(UTC).isoformat()) == "ok"
        assert until(lambda: posts, TIMEOUT_SECONDS)
        assert [post["status"] for post in posts] == ["paused"] and pane["reason"] in posts[0]["body"]
        assert paused.box.panes()[paused.id].get("paused") and "Continue" not in paused.messages()

        # Stop cancels the agent's own plan, and so lets ours through.
        assert paused.post("pane/interrupt") == "ok"
        paused.heard("Continue")


def a_limit_is_known_behind_its_menu(agent: Agent) -> None:
    with Agent(agent.box, "claude") as limited:
        # Claude Code opens the menu only once it has loaded its account.
        limited.say("hello before the limit")
        limited.heard("hello before the limit")
        limited.say("use up the week")
        pane = limited.when(lambda pane: pane["prompt"] and "weekly limit" in pane["reason"])
        reset = pane["usage"]["limit"]["resetsAt"]
        assert datetime.fromisoformat(reset) - datetime.now(UTC) > timedelta(days=2)
        assert limited.post("pane/schedule", text="Continue", at=reset) == "dialog_open"

        limited.answer("Stop and wait", "Stop and wait")
        assert limited.reaches("failed")["usage"]["limit"]["resetsAt"] == reset
        assert limited.post("pane/schedule", text="Continue", at=reset) == "ok"

        limited.say("/rate-limit-options")
        limited.answer("Stop and wait", "Wait here")
        assert limited.when(lambda pane: pane.get("paused"))["status"] == "running"


def a_reply_that_is_stopped_before_any_answer_comes_back(agent: Agent) -> None:
    for text in ("take your time", "take your time" + "\nand one more line" * 30):
        asked = len(agent.requests())
        agent.say(text)
        assert until(lambda: agent.requests()[asked:], TIMEOUT_SECONDS)  # noqa: B023
        agent.reaches("running")
        assert agent.post("pane/interrupt") == "ok"
        pane = agent.box.panes()[agent.id]
        assert (pane["status"], pane["reason"], pane.get("returnedReply")) == ("idle", "interrupted", text), pane
        agent.say(f"instead of {len(text)} characters")
        agent.heard(f"instead of {len(text)} characters")


def a_request_from_the_desk_that_is_stopped_stays_the_desks(agent: Agent) -> None:
    agent.type_at_desk("take your time at the desk")
    agent.box.tmux("send-keys", "-t", agent.id, "Enter")
    assert until(lambda: "take your time at the desk" in agent.messages(), TIMEOUT_SECONDS)
    agent.reaches("running")
    agent.box.tmux("send-keys", "-t", agent.id, "Escape")
    pane = agent.when(lambda pane: pane["status"] != "running")
    assert (pane["status"], pane["reason"], pane.get("returnedReply")) == ("idle", "interrupted", None), pane
    assert agent.post("send", text="mine") == "draft_present"
    assert agent.post("send", text="", enter=False, draft="replace") == "ok"
    assert agent.when(lambda pane: not pane["draft"])["status"] == "idle"


def a_compaction_that_is_stopped_is_not_done(agent: Agent) -> None:
    agent.say("something to compact")
    agent.heard("something to compact")
    agent.when(lambda pane: pane["lastTurn"]["request"] == "something to compact"
               and pane["lastTurn"]["answer"] and pane["status"] == "done")
    agent.say("/compact")
    agent.when(lambda pane: pane["reason"] == "compacting the conversation")
    assert agent.post("pane/interrupt") == "ok"
    pane = agent.box.panes()[agent.id]
    assert (pane["status"], pane["reason"]) == ("idle", "interrupted"), pane


def two_panes_with_one_conversation_have_their_own_outcomes(agent: Agent) -> None:
    def stays_done(second: Agent) -> None:
        """Typing has the second pane's transcript read again."""
        second.box.tmux("send-keys", "-t", second.id, "x")
        second.when(lambda pane: pane["draft"])
        assert not until(lambda: second.box.panes()[second.id]["status"] != "done", 4)
        assert second.box.panes()[second.id]["lastTurn"]["request"] == "in the second pane"

    with ExitStack() as later:
        with Agent(agent.box, "claude") as first:
            first.say("in the first pane")
            conversation = first.when(lambda pane: pane["status"] == "done" and pane["conversation"])["conversation"]
            second = later.enter_context(Agent(agent.box, f"claude --resume {conversation}", "claude"))
            second.say("in the second pane")
            second.when(lambda pane: pane["status"] == "done" and "second" in json.dumps(pane["lastTurn"]))
            first.say("http 400")
            first.reaches("failed")
            stays_done(second)
        stays_done(second)


def a_sheet_holds_the_keyboard_and_leaves_the_status(agent: Agent) -> None:
    sheets = [("/help", 100), ("/status", 100)]
    if agent.name == "codex":
        sheets = [("/status", 100), ("/diff", 100), ("/diff", 80), ("/status", 40)]
    agent.say(f"before the sheets of {agent.name}")
    agent.heard(f"before the sheets of {agent.name}")
    for command, width in sheets:
        agent.box.tmux("resize-window", "-t", agent.id, "-x", str(width))
        agent.type_at_desk(command)
        agent.box.tmux("send-keys", "-t", agent.id, "Enter")
        agent.when(lambda pane: not pane["acceptsText"])
        assert not until(lambda: agent.box.panes()[agent.id]["status"] != "done", 1.5), command
        assert agent.post("send", text="behind the sheet") == "dialog_open"
        agent.box.tmux("send-keys", "-t", agent.id, "Escape")
        agent.when(lambda pane: pane["acceptsText"])


def a_turn_ends_beside_a_diff(agent: Agent) -> None:
    agent.box.tmux("resize-window", "-t", agent.id, "-x", "100")
    agent.say("brief")
    agent.reaches("running")
    agent.type_at_desk("/diff")
    agent.box.tmux("send-keys", "-t", agent.id, "Enter")
    pane = agent.when(lambda pane: pane["status"] != "running" and "esc close" in pane["tail"])
    assert pane["status"] == "done", pane


CHECKS: dict[str, list[Check]] = {
    "claude": [
        the_status_is_true_with_the_screen_rules_off,
        an_agent_that_will_continue_by_itself_is_paused,
        a_limit_is_known_behind_its_menu,
        a_reply_that_is_stopped_before_any_answer_comes_back,
        a_request_from_the_desk_that_is_stopped_stays_the_desks,
        a_compaction_that_is_stopped_is_not_done,
        two_panes_with_one_conversation_have_their_own_outcomes,
    ],
    "codex --no-daemon": [the_status_is_true_with_the_screen_rules_off],
    "codex": [a_sheet_holds_the_keyboard_and_leaves_the_status, a_turn_ends_beside_a_diff],
    "gemini": [the_status_is_true_with_the_screen_rules_off],
    "opencode": [the_status_is_true_with_the_screen_rules_off, a_sheet_holds_the_keyboard_and_leaves_the_status],
}
