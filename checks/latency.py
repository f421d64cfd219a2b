#!/usr/bin/env python3
"""Measure how long a prompt takes to show as waiting, and what shell-init adds to a prompt.

usage: latency.py BINARY
"""

import random
import shlex
import statistics
import sys
import time

sys.dont_write_bytecode = True
from harness import Sandbox, until

ROUNDS = 20
COMMANDS = 200
# This program notes the time and asks. It pauses so that each round meets the engine's timers afresh.
ASKER = """
import getpass, random, sys, time
for _ in range({rounds}):
    time.sleep(random.uniform(1, 2))
    open("asked", "w").write(str(time.time()))
    {ask}
"""
PROMPTS = {"[y/N]": "input('Continue? [y/N] ')", "password": "getpass.getpass()"}
LOAD = {
    "bash": 'eval "$({} shell-init bash)"',
    "zsh": 'eval "$({} shell-init zsh)"',
    "fish": "{} shell-init fish | source",
}


def prompt_delays(box: Sandbox, ask: str) -> list[float]:
    script = ASKER.format(rounds=ROUNDS, ask=ask)
    pane = box.session(f"s{random.getrandbits(32)}", f"exec python3 -c {shlex.quote(script)}")

    def waiting() -> bool:
        panes = box.call("/api/snapshot?lines=0")[1]["panes"]
        return any(p["id"] == pane and p["status"] == "waiting" for p in panes)

    delays = []
    for _ in range(ROUNDS):
        deadline = time.monotonic() + 30
        while not waiting():
            assert time.monotonic() < deadline, "the prompt never showed as waiting"
            time.sleep(0.01)
        delays.append(1000 * (time.time() - float((box.home / "asked").read_text())))
        assert box.call("/api/send", {"paneId": pane, "text": "y"})[0] == 200
        until(lambda: not waiting(), 10)
    return delays


def milliseconds_a_prompt(box: Sandbox, shell: str, setup: str) -> float:
    pane = box.session(f"s{random.getrandbits(32)}", shell)

    def run(lines: str) -> float:
        (box.home / "end").unlink(missing_ok=True)
        started = time.monotonic()
        box.tmux("set-buffer", f"{lines}\ntouch end\n", ";", "paste-buffer", "-t", pane)
        assert until((box.home / "end").exists, 120)
        return time.monotonic() - started

    run(setup)
    return 1000 * run("true\n" * COMMANDS) / COMMANDS


def main() -> None:
    binary = sys.argv[1]
    for engine in ("auto", "poll"):
        with Sandbox([binary]) as box:
            box.session("keeps-tmux-up", "cat")
            box.start(AGENT_MONITOR_WATCH=engine)
            for name, ask in PROMPTS.items():
                delays = prompt_delays(box, ask)
                median, worst = statistics.median(delays), max(delays)
                print(f"{engine:5}{name:9} median {median:4.0f} ms, worst {worst:4.0f} ms")
    with Sandbox([binary]) as box:
        (box.home / ".zshrc").touch()
        for shell, load in LOAD.items():
            plain = milliseconds_a_prompt(box, shell, "true")
            added = milliseconds_a_prompt(box, shell, load.format(binary)) - plain
            print(f"shell-init {shell:5} adds {added:.1f} ms a prompt")


if __name__ == "__main__":
    main()
