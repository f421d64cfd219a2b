"""Speaks to a real agent in a pane through the server's API, as a page would."""

import base64
import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from harness import Sandbox, until

# Only a failing check waits this long. An agent is slow to start on a loaded machine.
TIMEOUT_SECONDS = 120
SHOP = Path.home() / "shop"
# 8 by 8 red pixels.
PNG = base64.b64decode("iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEklEQVR4nGP4z8CAFWEXHbQSACj/"
                       "P8Fu7N9hAAAAAElFTkSuQmCC")
Json = dict[str, Any]


class Agent:
    """One real agent in a pane, spoken to as a page would."""

    def __init__(self, box: Sandbox, command: str, name: str = "", folder: Path = SHOP) -> None:
        """`name` is the agent's id, which is the command's last word but for flags, unless it is given."""
        self.box, self.name = box, name or command.split(" --")[0].split()[-1]
        self.session = f"{self.name}-{time.monotonic_ns()}"
        self.id = box.session(self.session, command, 100, 30, folder)
        self.when(lambda pane: pane["agent"] == self.name and pane["acceptsText"])
        if self.name == "codex":
            # Codex draws its input box long before it takes Enter, and the model's name last of all.
            self.when(lambda pane: "GPT-6-Sol" in pane["tail"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error:
            subprocess.run([*self.box.command, "explain", self.id], check=False)
            print(self.box.tmux("capture-pane", "-p", "-t", self.id))
        self.box.tmux("kill-pane", "-t", self.id)

    def when(self, test: Callable[[Json], Any]) -> Json:
        """The pane, once it passes `test`. What comes from a transcript is null or left out until that has
        been read, so a test that reaches for such a field has not passed yet."""
        def probe() -> Json | None:
            time.sleep(0.1)
            pane = self.box.panes().get(self.id)
            try:
                return pane if pane and test(pane) else None
            except (KeyError, TypeError):
                return None

        found: Json | None = until(probe, TIMEOUT_SECONDS)
        assert found, f"gave up; last saw {self.box.panes().get(self.id)}"
        return found

    def reaches(self, status: str, shown: str = "") -> Json:
        return self.when(lambda pane: pane["status"] == status and shown in pane["tail"])

    def exact_turn(self) -> Json:
        """The last turn, once it has ended and the snapshot of its end has been taken."""
        turn: Json = self.when(lambda pane: pane["status"] == "done" and pane["lastTurn"]["id"])["lastTurn"]
        assert turn["accuracy"] == "exact", turn
        return turn

    def asks(self, words: str) -> Json:
        pane = self.when(lambda pane: pane["prompt"] and words in json.dumps(pane["prompt"]))
        prompt: Json = pane["prompt"]
        return prompt

    def post(self, route: str, **body: Any) -> str:
        """Return "ok", or the refusal's code."""
        _, reply = self.box.call(f"/api/{route}", {"paneId": self.id, **body})
        if not reply["ok"]:
            print(f"  {route}: {reply['code']}: {reply['error']}")
        return "ok" if reply["ok"] else str(reply["code"])

    def say(self, text: str, **more: Any) -> None:
        assert self.post("send", text=text, **more) == "ok"

    def tap(self, prompt: Json, *labels: str, **more: Any) -> str:
        shown = [option["label"] for option in prompt["options"]]
        choices = [next(i for i, s in enumerate(shown) if s.startswith(x)) for x in labels]
        return self.post("answer", promptId=prompt["id"], choices=choices, **more)

    def answer(self, words: str, *labels: str, **more: Any) -> None:
        assert self.tap(self.asks(words), *labels, **more) == "ok"

    def type_at_desk(self, text: str) -> None:
        self.box.tmux("set-buffer", text, ";", "paste-buffer", "-dp", "-t", self.id)
        self.when(lambda pane: pane["draft"] == text)

    def get(self, route: str, query: str = "") -> Json:
        """The answer to a query about the pane."""
        pane_id = self.id.replace("%", "%25")
        answer: Json = self.box.call(f"/api/{route}?paneId={pane_id}{query}")[1]
        return answer

    def conversation(self) -> list[Json]:
        messages: list[Json] = self.get("pane/conversation")["messages"]
        return messages

    def has_said(self, text: str) -> bool:
        return any(message["text"] == text for message in self.conversation())

    def requests(self) -> list[Json]:
        """The first request of each turn that the agent has sent to its model."""
        log = "anthropic" if self.name == "claude" else "openai"
        lines = Path(os.environ["RIG_LOG"], f"{log}.jsonl").read_text().splitlines()
        return [r for r in map(json.loads, lines) if not r["side"] and not r["after_tool"]]

    def messages(self) -> list[str]:
        """What the agent has sent its model as the person's words."""
        return [request["user"].strip() for request in self.requests()]

    def heard(self, text: str) -> None:
        assert until(lambda: text in self.messages(), TIMEOUT_SECONDS), self.messages()[-3:]
        self.when(lambda pane: pane["status"] == "done")
        assert self.messages().count(text) == 1


Check = Callable[[Agent], None]


def made(name: str) -> bool:
    return bool(until((SHOP / name).exists, TIMEOUT_SECONDS))


def copy_set_up(source: str, folder: Path, *names: str) -> None:
    """Copy the files that the rig wrote to `source` in the home folder. A running agent makes and deletes
    the other files there at any time."""
    folder.mkdir(parents=True)
    for name in names:
        shutil.copy(Path.home() / source / name, folder)


def claude_account(name: str) -> Path:
    """A folder under the home folder that is set up like Claude Code's, to name in CLAUDE_CONFIG_DIR."""
    folder = Path.home() / name
    copy_set_up(".claude", folder, ".credentials.json", "settings.json", "../.claude.json")
    return folder
