#!/usr/bin/env python3
"""Use the server steadily, and fail unless its memory, descriptors and processes stay flat.

usage: soak.py BINARY [MINUTES]     Linux only

The first quarter is a warm-up. The last quarter is compared with the second.
"""

import contextlib
import itertools
import json
import socket
import statistics
import sys
import time
from collections import deque
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
from harness import TOKEN, Sandbox, until

ROUND_SECONDS = 2
QUIET_PANES = 20
OPEN_SOCKETS = 8
TICKER = r"while :; do printf '\033[3%dmline %s\033[0m\n' $((RANDOM % 8)) $RANDOM; sleep 0.5; done"
QUESTION = "read -p 'Continue? [y/N] '; sleep 600"
# How much each figure may grow. A leak of one descriptor or 3 KiB a round exceeds these in 20 minutes.
ALLOWED = {"memory KiB": 768, "descriptors": 2, "watches": 2, "threads": 2, "processes": 1, "tmux buffers": 0}


def open_page(box: Sandbox, pane: str) -> socket.socket:
    """Open a live socket that views the pane."""
    page = socket.create_connection(("127.0.0.1", box.port), timeout=30)
    page.sendall(f"GET /api/live HTTP/1.1\r\nhost: soak\r\nauthorization: Bearer {TOKEN}\r\n"
                 "connection: upgrade\r\nupgrade: websocket\r\nsec-websocket-version: 13\r\n"
                 "sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode())
    if page.recv(12) != b"HTTP/1.1 101":
        raise SystemExit("soak: the live socket was refused")
    view = json.dumps({"view": pane}).encode()
    # One text frame, whose mask is zero.
    page.sendall(bytes([0x81, 0x80 | len(view), 0, 0, 0, 0]) + view)
    page.setblocking(False)
    return page


def call(box: Sandbox, path: str, body: Any = None) -> Any:
    status, reply = box.call(path, body)
    if status != 200:
        raise SystemExit(f"soak: {path} gave {status}: {reply}")
    return reply


def use(box: Sandbox, number: int, ticker: str, listener: str) -> None:
    """One round: a session opens, asks, is looked at, is answered and is killed."""
    pane = box.session(f"job{number}", QUESTION)

    def prompt() -> Any:
        panes = call(box, "/api/snapshot?lines=0")["panes"]
        return next((each["prompt"] for each in panes if each["id"] == pane), None)

    call(box, "/api/send", {"paneId": listener, "text": f"round {number}", "requestId": f"r{number}"})
    for path in ("/", f"/pane/{ticker[1:]}", "/api/snapshot"):
        call(box, path)
    asked = until(prompt, 30)
    if not asked:
        raise SystemExit(f"soak: the question of round {number} was not seen")
    call(box, "/api/answer", {"paneId": pane, "promptId": asked["id"], "choices": [0]})
    call(box, "/api/session/kill", {"session": f"job{number}"})


def measure(box: Sandbox) -> dict[str, int]:
    assert box.server
    process = Path(f"/proc/{box.server.pid}")

    def read_all(pattern: str) -> str:
        texts = []
        for file in process.glob(pattern):
            with contextlib.suppress(OSError):
                texts.append(file.read_text())
        return " ".join(texts)

    status = dict(line.split(":", 1) for line in read_all("status").splitlines())
    return {
        # Without the program's own code, which the kernel pages in and out as it likes.
        "memory KiB": int(status["RssAnon"].split()[0]) + int(status["VmSwap"].split()[0]),
        "descriptors": len(list(process.glob("fd/*"))),
        "watches": read_all("fdinfo/*").count("inotify wd"),
        "threads": int(status["Threads"]),
        "processes": len(read_all("task/*/children").split()),
        "tmux buffers": len(box.tmux("list-buffers").splitlines()),
    }


def soak(box: Sandbox, seconds: float) -> list[dict[str, int]]:
    ticker, listener = box.session("ticker", "seq 400; " + TICKER), box.session("listener", "seq 400; cat")
    for number in range(QUIET_PANES):
        box.session(f"quiet{number}", "bash --norc")
    box.start()
    pages: deque[socket.socket] = deque()
    samples, start = [], time.monotonic()
    for number in itertools.count():
        began = time.monotonic()
        if began - start > seconds:
            break
        pages.append(open_page(box, ticker))
        use(box, number, ticker, listener)
        # Every other page never reads.
        for page in itertools.islice(pages, number % 2, None, 2):
            with contextlib.suppress(BlockingIOError):
                page.recv(1 << 20)
        if len(pages) > OPEN_SOCKETS:
            pages.popleft().close()
        time.sleep(max(0.2, began + ROUND_SECONDS - time.monotonic()))
        samples.append(measure(box))
    return samples


def main() -> int:
    minutes = float(sys.argv[2]) if len(sys.argv) > 2 else 20
    with Sandbox([str(Path(sys.argv[1]).resolve())]) as box:
        samples = soak(box, minutes * 60)
    quarter = len(samples) // 4
    if not quarter:
        raise SystemExit("soak: too short to compare; give it more minutes")
    print(f"{len(samples)} rounds in {minutes:g} minutes; the median of each quarter:")
    grown = []
    for name, allowed in ALLOWED.items():
        medians = [statistics.median_low(sample[name] for sample in samples[part * quarter:][:quarter])
                   for part in range(4)]
        print(f"{name:14}" + "".join(f"{median:8}" for median in medians))
        if medians[3] - medians[1] > allowed:
            grown.append(name)
    print(f"FAILED: these grew: {', '.join(grown)}" if grown else "flat")
    return bool(grown)


if __name__ == "__main__":
    sys.exit(main())
