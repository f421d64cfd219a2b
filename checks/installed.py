#!/usr/bin/env python3
"""Have an installed binary do the main job: show a waiting pane, and answer it.

usage: installed.py BINARY [--packaged]     a package must also have its man page and completions
"""

import gzip
import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from harness import Sandbox, until

QUESTION = "read -p 'Deploy now? [y/N] ' answer; echo \"got $answer\"; sleep 600"


def require(holds: object, what: str) -> None:
    if not holds:
        raise SystemExit(f"installed: {sys.argv[1]}: {what}")


def main_job(binary: Path) -> None:
    with Sandbox([str(binary)]) as box:
        pane = box.session("work", QUESTION)
        box.start()
        prompt = until(lambda: box.panes()[pane]["prompt"], 30)
        require(prompt, "the pane is not waiting")
        page = box.call("/")[1]
        require("Deploy now?" in page, "the dashboard does not show the question")
        files = set(re.findall(r"""["'](/pkg/[^"']+)""", page))
        require({".wasm", ".js", ".css"} <= {Path(file).suffix for file in files}, "the page lacks a file")
        for file in files:
            require(box.call(file)[0] == 200, f"{file} is not served")
        answer = box.call("/api/answer", {"paneId": pane, "promptId": prompt["id"], "choices": [0]})
        require(answer[0] == 200, f"the answer was refused: {answer}")
        require(until(lambda: "got y" in box.panes()[pane]["tail"], 30), "the answer did not arrive")


def extras(share: Path) -> None:
    require(b".TH agent-monitor" in gzip.decompress((share / "man/man1/agent-monitor.1.gz").read_bytes()),
            "the man page is no man page")
    for shell in ("bash-completion", "fish", "zsh"):
        scripts = share.glob(f"{shell}/*/*agent-monitor*")
        require(any("doctor" in script.read_text() for script in scripts), f"no completions in {shell}")
    require("MIT" in (share / "doc/agent-monitor/copyright").read_text(), "no licence")


if __name__ == "__main__":
    program = Path(sys.argv[1]).resolve()
    main_job(program)
    if "--packaged" in sys.argv[2:]:
        extras(program.parent.parent / "share")
    print(f"installed: {program} works")
