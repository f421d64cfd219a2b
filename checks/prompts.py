#!/usr/bin/env python3
"""Answer the real prompt libraries through the server's API, and see what each program got.

usage: prompts.py BINARY [NAME-PART]

It needs `scripts/install test`, and `cargo build -p detect --example dialoguer`.
"""

import sys
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
from harness import Sandbox, until

ROOT = Path(__file__).resolve().parent.parent
NODE = f"env NODE_PATH={ROOT}/target/tools/prompts/node_modules node {ROOT}/checks/prompts/ask.cjs"
DIALOGUER = f"{ROOT}/target/debug/examples/dialoguer"
LIBRARIES = {
    "questionary": f"{ROOT}/target/tools/python/bin/python {ROOT}/checks/prompts/ask.py",
    "inquirer": f"{NODE} inquirer",
    "clack": f"{NODE} clack",
    "dialoguer": f"{DIALOGUER} plain",
    "dialoguer-colorful": f"{DIALOGUER} colorful",
}
REGIONS = ["us-east", "eu-west", "ap-south"]
# The options, the answer, and what the program must get. None of the answers is the default.
KINDS: dict[str, tuple[list[str], dict[str, Any], str]] = {
    "select": (REGIONS, {"choices": [1]}, "eu-west"),
    "numbered": (REGIONS, {"choices": [2]}, "ap-south"),
    "multi": (REGIONS, {"choices": [1, 2]}, "eu-west,ap-south"),
    "confirm": (["Yes", "No"], {"choices": [1]}, "false"),
    "text": ([], {"text": "cart"}, "cart"),
}
TIMEOUT_SECONDS = 20


class Question:
    """A pane in which `command` asks."""

    def __init__(self, box: Sandbox, name: str, command: str) -> None:
        self.box, self.name = box, name
        self.pane = box.session(name.replace(" ", "-"), f"bash -c 'set -m; {command}; sleep 99'")

    def screen(self) -> str:
        return self.box.tmux("capture-pane", "-p", "-t", self.pane)

    def prompt(self, options: list[str]) -> Any:
        def asked() -> Any:
            prompt = self.box.panes().get(self.pane, {}).get("prompt")
            return prompt and [option["label"] for option in prompt["options"]] == options and prompt

        return until(asked, TIMEOUT_SECONDS)

    def post(self, route: str, **body: Any) -> Any:
        return self.box.call(route, {"paneId": self.pane, **body})[1]

    def got(self, expected: str) -> bool:
        return bool(until(lambda: f"GOT {expected}\n" in self.screen() + "\n"))

    def report(self, passed: bool, reply: Any) -> bool:
        print(f"{'ok' if passed else 'FAILED'} {self.name}", flush=True)
        if not passed:
            print(reply, self.box.panes()[self.pane]["prompt"], self.screen(), sep="\n")
        self.box.tmux("kill-pane", "-t", self.pane)
        return passed


def check(box: Sandbox, library: str, kind: str) -> bool:
    options, answer, expected = KINDS[kind]
    question = Question(box, f"{library} {kind}", f"{LIBRARIES[library]} {kind}")
    prompt = question.prompt(options)
    reply = prompt and question.post("/api/answer", promptId=prompt["id"], **answer)
    return question.report(bool(reply and reply["ok"] and question.got(expected)), reply)


def check_words(box: Sandbox, library: str) -> bool:
    """A refusal in words must be rejected, or taken for No. It must never give the default, Yes."""
    question = Question(box, f"{library} words", f"{LIBRARIES[library]} confirm")
    prompt = question.prompt(["Yes", "No"])
    replies = [question.post("/api/send", text=text) for text in ("Do not run that", "no")]
    if prompt and not replies[1]["ok"]:
        question.post("/api/answer", promptId=prompt["id"], choices=[1])
    return question.report(bool(prompt and not replies[0]["ok"] and question.got("false")), replies)


def main() -> int:
    cases = [(library, kind) for library in LIBRARIES for kind in [*KINDS, "words"]
             if (kind != "numbered" or library in ("questionary", "inquirer"))
             and "".join(sys.argv[2:]) in f"{library} {kind}"]
    with Sandbox([sys.argv[1]]) as box:
        box.session("keeps-tmux-up", "cat")
        box.start()
        results = [check_words(box, library) if kind == "words" else check(box, library, kind)
                   for library, kind in cases]
    print(f"{sum(results)} of {len(results)} passed")
    return int(not results or not all(results))


if __name__ == "__main__":
    sys.exit(main())
