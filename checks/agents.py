#!/usr/bin/env python3
"""Drive the real agents through the server's API. Run it inside rig/rig.

usage: agents.py BINARY [NAME-PART]

A check's name is the agent's command, the module and the function, as in "claude basics.an_api_error_fails".
"""

import sys
import time
import traceback
from importlib import import_module

sys.dont_write_bytecode = True
from harness import Sandbox
from real_agents.agent import Agent, Check

MODULES = ["basics", "dialogs", "inside", "processes", "quota", "status", "stores", "transcripts"]


def name_of(command: str, check: Check) -> str:
    return f"{command} {check.__module__.rpartition('.')[2]}.{check.__name__}"


def run(box: Sandbox, command: str, checks: list[Check]) -> list[bool]:
    """Run checks one after the other in one agent. After a failure, a new agent is started."""
    results: list[bool] = []
    while len(results) < len(checks):
        try:
            with Agent(box, command) as agent:
                for check in checks[len(results):]:
                    started = time.monotonic()
                    check(agent)
                    results.append(True)
                    took = time.monotonic() - started
                    print(f"ok {name_of(command, check)} ({took:.0f} s)", flush=True)
        except Exception:  # noqa: BLE001 - any error fails only its own check
            traceback.print_exc(file=sys.stdout)
            print(f"FAILED {name_of(command, checks[len(results)])}", flush=True)
            results.append(False)
    return results


def main() -> int:
    binary, wanted = sys.argv[1], "".join(sys.argv[2:])
    results = []
    with Sandbox([binary], inherit=True) as box:
        box.session("keeps-tmux-up", "cat")
        box.start()
        for module in MODULES:
            for command, checks in import_module(f"real_agents.{module}").CHECKS.items():
                results += run(box, command, [c for c in checks if wanted in name_of(command, c)])
    print(f"{sum(results)} of {len(results)} passed")
    return int(not results or not all(results))


if __name__ == "__main__":
    sys.exit(main())
