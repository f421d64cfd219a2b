#!/usr/bin/env python3
"""Run schemathesis, seeded, against the server's own OpenAPI document.

usage: fuzz_api.py BINARY [EXAMPLES-PER-ROUTE [SEED]]

Nothing that it makes up can run or reach anything: the sandbox's only shell discards its input,
and the one route that takes a URL is left out.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
from harness import TOKEN, Sandbox

SINK = "#!/bin/sh\nstty raw -echo\nprintf '\\033[?2004h$ '\nexec cat >/dev/null\n"
LAUNCHERS = "cc=true,cx=true,claude-teams=true,shell=true"
TAKES_A_URL = "/api/push/subscribe"
# `ignored_auth` tries a wrong token on each route, and a server answers only 20 a minute with 401.
ROUTES_PER_SERVER = 15
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "ignored_auth",
]
# `unconfirmed` is the right answer where a pane shows nothing of what it is sent.
CONFIG = '[checks.not_a_server_error]\nexpected-statuses = ["2xx", "4xx", "502"]\n'


def aim(schema: Any, real: dict[str, list[str]]) -> None:
    """Make the fields that name a pane, session or folder often name a real one, to get past `not_found`."""
    def either(name: str, original: Any) -> Any:
        return {"anyOf": [{"enum": real[name]}, original]} if name in real else original

    if isinstance(schema, list):
        for each in schema:
            aim(each, real)
    elif isinstance(schema, dict):
        aim(list(schema.values()), real)
        if schema.get("in") == "query":
            schema["schema"] = either(schema["name"], schema["schema"])
        for name, field in schema.get("properties", {}).items():
            schema["properties"][name] = either(name, field)


def batches(document: Any) -> list[list[str]]:
    """The routes, a few at a time. The kills come last, so that the rest have panes to work on."""
    routes = [f"{method.upper()} {path}" for path, methods in document["paths"].items()
              for method in methods if path != TAKES_A_URL]
    kills = [route for route in routes if route.endswith("/kill")]
    rest = [route for route in routes if route not in kills]
    return [rest[at:at + ROUTES_PER_SERVER] for at in range(0, len(rest), ROUTES_PER_SERVER)] + [kills]


def main(binary: str, examples: str = "25", seed: str = "1") -> int:
    with Sandbox([str(Path(binary).resolve())]) as box:
        sink = box.home / "sink"
        sink.write_text(SINK)
        sink.chmod(0o700)
        box.env["SHELL"] = str(sink)
        panes = [box.session(name, "sink") for name in ("one", "two")]
        box.session("spare", "sink")
        box.start(AGENT_MONITOR_LAUNCHERS=LAUNCHERS)
        document = box.call("/api/openapi.json")[1]
        aim(document, {"paneId": panes, "session": ["one", "two"], "launcher": ["cc"], "path": ["~"]})
        (box.home / "openapi.json").write_text(json.dumps(document))
        (box.home / "schemathesis.toml").write_text(CONFIG)

        command = ["schemathesis", "run", "openapi.json", f"--url=http://127.0.0.1:{box.port}",
                   f"--header=Authorization: Bearer {TOKEN}", f"--checks={','.join(CHECKS)}",
                   "--phases=coverage,fuzzing", "--mode=all", f"--max-examples={examples}", f"--seed={seed}",
                   "--generation-database=none", "--suppress-health-check=all", "--max-redirects=0",
                   "--request-timeout=30", "--warnings=off"]
        failed = []
        for batch in batches(document):
            box.stop()
            box.start(AGENT_MONITOR_LAUNCHERS=LAUNCHERS)
            chosen = [f"--include-name={route}" for route in batch]
            done = subprocess.run([*command, *chosen], cwd=box.home, env=box.env, check=False)
            failed.append(done.returncode)
        log = (box.scratch / "server.log").read_text()
        if "panicked" in log or not any(pane["session"] == "spare" for pane in box.panes().values()):
            raise SystemExit(f"fuzz_api: the server or tmux came to harm: {log[-2000:]}")
        return max(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
