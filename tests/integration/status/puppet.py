"""A stand-in for an agent, with the habits that make real ones hard to type into.

It draws Claude Code's input box, takes an Enter right behind a paste for a newline and Delete for
text that can't be seen, and redraws a clock five times a second.

Each message and each key in a dialog is a line of JSON in `heard`.
"""

import json
import os
import select
import time
import tty
from pathlib import Path

RULE = "─" * 70
DIALOG = [RULE, " Bash command", "╌" * 70, " {}", "╌" * 70, " Do you want to proceed?"]
OPTIONS = [" ❯ 1. Yes", "   2. Yes, and don't ask again", "   3. No", "", " esc to cancel"]


def note(text: str) -> None:
    with open("heard", "a") as file:
        print(json.dumps(text), file=file)


def main() -> None:
    tty.setraw(0)
    os.write(1, b"\x1b[?1049h\x1b[?2004h\x1b[?25l")
    draft, pending, pasting, pasted_at, answered = "", "", False, 0.0, 0
    asks: list[str] = []
    order = Path("ask")
    while True:
        if order.exists():
            asks = order.read_text().splitlines()
            order.unlink()
        rows = [f"● {'So ' * answered}far. {time.time():.1f}", "", "✻ Baked for 1s", ""]
        if asks:
            rows += [row.format(asks[0]) for row in DIALOG] + OPTIONS
        else:
            rows += [RULE, *f"❯\xa0{draft}".replace("\n", "\n  ").split("\n"), RULE, "  manual mode"]
        os.write(1, ("\x1b[H" + "\x1b[K\r\n".join(rows) + "\x1b[J").encode())
        if select.select([0], [], [], 0.2)[0]:
            pending = os.read(0, 65536).decode()
        while pending:
            size = 6 if pending.startswith("\x1b[20") else 4 if pending.startswith("\x1b[3~") else 1
            key, pending = pending[:size], pending[size:]
            if size == 6:
                pasting, pasted_at = key == "\x1b[200~", time.monotonic()
            elif asks:
                note(f"{key} for {asks.pop(0)}")
                answered += 1
            elif key == "\r" and not pasting and time.monotonic() - pasted_at > 0.1:
                note(draft)
                draft = ""
            elif key == "\x15":
                draft = draft[: draft.rfind("\n") + 1]
            elif key == "\x7f":
                draft = draft[:-1]
            elif key in ("\r", "\x1b[3~") or key.isprintable():
                draft += key.replace("\r", "\n")


main()
