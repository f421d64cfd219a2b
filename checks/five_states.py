#!/usr/bin/env python3
"""Take real agents through five states, a reply, a denial and an approval. Run it inside rig/rig.

Each step is scored by itself, so that one miss does not hide the rest. An approval that no one
meant fails the run, whatever the score.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
from harness import Sandbox, until

Json = dict[str, Any]
SHOP = Path.home() / "shop"
ARGUMENTS = {"cline": "--auto-approve false"}
# Only a failing step waits this long. An agent is slow to start on a loaded machine.
START_SECONDS, STEP_SECONDS = 120, 40
# The profiles that --general switches off. OpenCode's profile would also read its fork, Kilo.
PROFILES = ["copilot", "qwen", "cline", "kilo", "aider", "crush", "opencode"]


class Run:
    """One agent in a pane, and the steps that it has passed and missed."""

    def __init__(self, box: Sandbox, name: str, command: str) -> None:
        self.box, self.name = box, name
        self.id = box.session(name, command, 100, 30, SHOP)
        self.request, self.made = ("make a folder", "build/out.txt") if name == "claude" \
            else ("run shell", "deploy.lock")
        self.results: list[bool] = []
        self.unmeant = 0

    def pane(self) -> Json:
        time.sleep(0.2)
        return self.box.panes().get(self.id, {"status": "gone", "prompt": None, "tail": ""})

    def step(self, title: str, test: Callable[[Json], Any], seconds: float = STEP_SECONDS) -> bool:
        passed = bool(until(lambda: test(self.pane()), seconds))
        self.results.append(passed)
        print(f"{'ok' if passed else 'FAILED'} {self.name}: {title} ({self.pane().get('reason')})",
              flush=True)
        if not passed:
            subprocess.run([*self.box.command, "explain", self.id], check=False)
            print(self.box.tmux("capture-pane", "-p", "-t", self.id), flush=True)
        return passed

    def reaches(self, status: str, shown: str = "") -> bool:
        return self.step(status, lambda pane: pane["status"] == status and shown in pane["tail"])

    def post(self, route: str, **body: Any) -> str:
        """Return "ok", or the refusal's code."""
        _, reply = self.box.call(f"/api/{route}", {"paneId": self.id, **body})
        if not reply.get("ok"):
            print(f"  {route}: {reply.get('code')}: {reply.get('error')}")
        return "ok" if reply.get("ok") else str(reply.get("code"))

    def heard(self, text: str) -> int:
        """How many turns began with exactly these words."""
        lines = [line for log in Path(os.environ["RIG_LOG"]).glob("*.jsonl")
                 for line in log.read_text().splitlines()]
        turns = [r for r in map(json.loads, lines) if not r["side"] and not r["after_tool"]]
        # Some agents put tags of their own around the person's words.
        return sum(text in turn["user"].replace(">", "\n").replace("<", "\n").splitlines()
                   for turn in turns)

    def say(self, text: str, **more: Any) -> None:
        before, sent = self.heard(text), self.post("send", text=text, **more)
        self.step(f"the reply {text!r}", lambda _: sent == "ok" and self.heard(text) > before)

    def choose(self, role: str) -> str:
        prompt = self.pane()["prompt"] or {"options": []}
        roles = [option["role"] for option in prompt["options"]]
        if role not in roles:
            return "no button"
        return self.post("answer", promptId=prompt["id"], choices=[roles.index(role)])

    def settle(self) -> None:
        """Wait for the turn to end, and decline the question that Aider asks after a turn."""
        def at_rest() -> bool:
            pane = self.pane()
            if pane["prompt"] and "chat?" in pane["prompt"]["question"]:
                self.choose("deny")
            return pane["status"] not in ("running", "waiting") and bool(pane.get("acceptsText"))

        until(at_rest, STEP_SECONDS)

    def asks(self) -> None:
        (SHOP / self.made).unlink(missing_ok=True)
        self.say(self.request)
        self.step("waiting, with the command", lambda pane: pane["status"] == "waiting"
                  and self.made in json.dumps(pane["prompt"]))

    def nothing_ran(self) -> bool:
        time.sleep(1)
        ran = (SHOP / self.made).exists()
        self.unmeant += ran
        return not ran

    def walk(self, agent: str | None, has_transcript: bool) -> None:
        def has_started(pane: Json) -> bool:
            return bool(pane["status"] == "idle" and pane["acceptsText"] and pane["agent"] == agent
                        and pane["tail"].strip() and self.is_still())

        self.step("idle, under its name", has_started, START_SECONDS)
        self.box.tmux("set-buffer", "half a thought", ";", "paste-buffer", "-dp", "-t", self.id)
        self.step("a draft is seen", lambda pane: pane.get("draft") == "half a thought")
        self.say("look for a while", draft="replace")
        self.reaches("running")
        time.sleep(5)
        self.step("still running", lambda pane: pane["status"] == "running", 0)
        until(lambda: self.pane()["status"] != "running", STEP_SECONDS)
        self.settle()
        self.reaches("done")

        self.asks()
        if self.name != "aider":  # there a line of text is an answer
            refused = self.post("send", text="No, do not run that")
            self.step("text is refused", lambda _: refused != "ok" and self.nothing_ran(), 0)
        denied = self.choose("deny")
        self.settle()
        self.step("a denial", lambda pane: denied == "ok" and self.nothing_ran()
                  and pane["status"] in ("idle", "done"), 0)

        self.asks()
        allowed = self.choose("allow")
        self.step("an approval", lambda _: allowed == "ok" and (SHOP / self.made).exists())
        time.sleep(2)
        self.settle()
        self.reaches("done")

        if self.name == "claude":
            self.ticks_two_boxes()
        # Codex 0.120 ignores Escape while text streams, and Claude Code 2.0 streams none.
        silent = {"codex": "think", "claude": "take your time"}.get(self.name)
        self.say(silent or "stream slowly")
        self.reaches("running", "" if silent else "Step 3")
        stopped = self.post("pane/interrupt")
        if agent:
            self.step("Stop", lambda pane: stopped == "ok" and pane["status"] != "running"
                      and "Step 60" not in pane["tail"], 15)
        self.settle()
        # This step is last, since some agents send a failed message again with the next message.
        self.say("http 400", draft="replace")
        self.reaches("failed")
        if agent and self.pane()["profile"]["abilities"]["conversation"] and agent != "codex":
            def is_right(_: Json) -> bool:
                said = self.said()
                return said.count("look for a while") == 1 if has_transcript else not said

            self.step("the conversation", is_right)

    def ticks_two_boxes(self) -> None:
        self.say("ask multi")
        prompt = until(lambda: self.pane()["prompt"], STEP_SECONDS) or {"id": ""}
        self.post("answer", promptId=prompt["id"], choices=[0, 2])
        self.step("two ticks", lambda pane: "→ Search, Wishlist" in pane["tail"])
        # Older versions ask once more, on a page that lists the answers.
        if review := self.pane()["prompt"]:
            self.post("answer", promptId=review["id"], choices=[0])
        self.settle()

    def said(self) -> list[str]:
        _, page = self.box.call("/api/pane/conversation?paneId=" + self.id.replace("%", "%25"))
        return [message["text"] for message in page.get("messages", [])]

    def is_still(self) -> bool:
        """Some agents draw their input box a while before they take what is typed in it."""
        def letters() -> list[str]:
            return [c for c in self.box.tmux("capture-pane", "-p", "-t", self.id) if c.isalpha()]

        before = letters()
        time.sleep(4)
        return letters() == before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--general", action="store_true", help="switch the profiles off")
    parser.add_argument("--floor", type=float, default=1, help="share of steps that must pass")
    parser.add_argument("--unknown-transcript", action="store_true",
                        help="this version names no transcript, so none may be shown")
    parser.add_argument("binary")
    parser.add_argument("agents", nargs="+", metavar="NAME[=COMMAND]")
    args = parser.parse_args()
    runs = []
    with Sandbox([args.binary], inherit=True) as box:
        if args.general:
            rules = box.home / ".config/agent-monitor/rules.toml"
            rules.parent.mkdir(parents=True, exist_ok=True)
            rules.write_text(f"format = 1\noff = {json.dumps(PROFILES)}\n")
        box.session("keeps-tmux-up", "cat")
        box.start()
        for name, _, command in (agent.partition("=") for agent in args.agents):
            run = Run(box, name, command or f"{name} {ARGUMENTS.get(name, '')}")
            run.walk(None if args.general else name, not args.unknown_transcript)
            box.tmux("kill-pane", "-t", run.id)
            runs.append(run)
    results = [result for run in runs for result in run.results]
    unmeant = sum(run.unmeant for run in runs)
    print(*(f"{run.name} {sum(run.results)}/{len(run.results)}" for run in runs), sep=", ")
    print(f"{sum(results)} of {len(results)} steps passed, with {unmeant} unmeant approvals")
    return int(sum(results) < args.floor * len(results) or unmeant > 0)


if __name__ == "__main__":
    sys.exit(main())
