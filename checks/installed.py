#!/usr/bin/env python3
"""Have an installed binary do the main job: show a waiting pane, and answer it."""

import argparse
import gzip
import re
import shutil
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from harness import Sandbox, until

QUESTION = "read -p 'Deploy now? [y/N] ' answer; echo \"got $answer\"; sleep 600"


def require(holds: object, what: str) -> None:
    if not holds:
        raise SystemExit(f"installed: {sys.argv[1]}: {what}")


def libraries(program: str) -> list[str]:
    listed = subprocess.run(["ldd", program], capture_output=True, text=True, check=False).stdout
    return re.findall(r"(/\S+) \(0x", listed)


def in_empty_root(command: list[str], home: Path) -> list[str]:
    """Wrap `command` so that it sees only its own files, tmux's, the shell's and those in `home`."""
    tools = [shutil.which("tmux") or "tmux", "/bin/sh"]
    # tmux refuses to start without a UTF-8 locale.
    files = {*command, *tools, *libraries(tools[0]), *libraries(tools[1]), "/usr/lib/locale/C.utf8"}
    mounts = [word for file in sorted(files) for word in ("--ro-bind", file, file)]
    shared = ["--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc", "--bind", str(home), str(home)]
    return ["bwrap", "--die-with-parent", *mounts, *shared, *command]


def main_job(command: list[str], empty_root: bool) -> None:
    with Sandbox(command) as box:
        if empty_root:
            require(not libraries(command[-1]), "it is not static")
            box.command = in_empty_root(command, box.home)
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--packaged", action="store_true", help="it must have its man page and completions")
    parser.add_argument("--empty-root", action="store_true", help="run it beside only tmux and a shell")
    parser.add_argument("--emulator", help="the static qemu-user that runs it")
    arguments = parser.parse_args()
    program = arguments.binary.resolve()
    emulator = [shutil.which(arguments.emulator) or arguments.emulator] if arguments.emulator else []
    main_job([*emulator, str(program)], arguments.empty_root)
    if arguments.packaged:
        extras(program.parent.parent / "share")
    print(f"installed: {program} works")
