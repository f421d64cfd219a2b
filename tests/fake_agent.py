#!/usr/bin/env python3
"""A fake Claude Code, for the integration tests and the browser tests.

It draws Claude Code's input box and dialogs. A test steers it through files in the home folder,
because a restored agent gets only some of its flags and variables back. PANE is such as %0.

  order-PANE       What to show next. Each line is one of these, and dialogs open in turn:
                     idle, working, exit
                     spinning       work, and turn a spinner ten times a second
                     interruptible  work until Escape is pressed
                     deaf           take one message, and never show that it was taken
                     command [CMD]  ask to run a command
                     edit FILE      ask to edit a file
  heard-PANE       Gets a line of JSON for each message, and for each key that closed a dialog.
  habits/untrusted If this exists, the agent starts with the trust dialog.
  habits/fussy     If this exists, the agent redraws a clock five times a second, takes an Enter
                   right behind a paste for a newline, and takes Delete for text that can't be seen.
  habits/modes     If this exists, each of its lines is a mode's words in the footer. Shift-Tab goes
                   to the next line. A first line that ends in "!" is never returned to, and the
                   line "dialog" opens a dialog.
  habits/resumable If this exists, the agent keeps a status file, and notes its flags in `starts`
                   and its variables in `environment`. The file's text, if any, goes in the
                   transcript as a request, with {folder} replaced by the folder's name.

With FAKE_AGENT_SCREEN set, it shows that text in place of its own screens. Ctrl-D ends it.
"""

from __future__ import annotations

import codecs
import json
import os
import re
import select
import sys
import termios
import time
import tty

HOME = os.environ["HOME"]
ORDER, HEARD = (f"{HOME}/{name}-{os.environ['TMUX_PANE']}" for name in ("order", "heard"))
RULE, DASHES = "─" * 70, "╌" * 70
PASTE_START, PASTE_END, DELETE, SHIFT_TAB = "\x1b[200~", "\x1b[201~", "\x1b[3~", "\x1b[Z"
KEY = re.compile(r"\x1b\[[0-9;]*[~A-Z]|.", re.DOTALL)


def habit(name: str) -> str | None:
    """The text of a habit's file, or None if the agent does not have that habit."""
    try:
        with open(f"{HOME}/habits/{name}") as file:
            return file.read()
    except FileNotFoundError:
        return None


def write(path: str, line: str, mode: str = "a") -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, mode) as file:
        print(line, file=file)


def keep_session(request: str) -> None:
    """Write the status file and the transcript where Claude Code does, and note this start."""
    flag, value = [*sys.argv[1:], "", ""][:2]
    session = value if flag == "--resume" else f"00000000-0000-4000-8000-{os.getpid():012}"
    config, folder = os.environ.get("CLAUDE_CONFIG_DIR", f"{HOME}/.claude"), os.getcwd()
    name, project = os.path.basename(folder), re.sub("[^a-zA-Z0-9]", "-", folder)
    os.makedirs(f"{config}/projects/{project}", exist_ok=True)
    write(f"{config}/sessions/{os.getpid()}.json", json.dumps({"sessionId": session}), "w")
    if request:
        mode = {"permissionMode": value} if flag == "--permission-mode" else {}
        message = {"content": request.format(folder=name)}
        line = {"type": "user", **mode, "cwd": folder, "message": message}
        write(f"{config}/projects/{project}/{session}.jsonl", json.dumps(line, separators=(",", ":")))
    write(f"{HOME}/environment", "\n".join(map("=".join, os.environ.items())), "w")
    write(f"{HOME}/starts", f"{name}: {' '.join(sys.argv[1:])}")


def dialog(kind: str, subject: str) -> list[str]:
    if kind == "trust":
        return [RULE, " Do you trust this folder?", "", " ❯ 1. Yes", "   2. No", "",
                " Enter to confirm · Esc to cancel"]
    title, body, question = {
        "command": ([" Bash command"], f" {subject}", " Do you want to proceed?"),
        "edit": ([" Edit file", f" {subject}"], " 1 +new", " Do you want to make this edit?"),
    }[kind]
    options = [" ❯ 1. Yes", "   2. Yes, and don't ask again", "   3. No"]
    return [RULE, *title, DASHES, body, DASHES, question, *options, "", " esc to cancel"]


class Agent:
    def __init__(self) -> None:
        self.is_fussy = habit("fussy") is not None
        self.state = "idle"
        self.dialogs = [("trust", "trust")] if habit("untrusted") is not None else []
        self.answered = 0
        self.draft = ""
        self.footer = "? for shortcuts"
        self.modes = (habit("modes") or "").splitlines()
        self.is_pasting, self.pasted_at = False, 0.0

    def take_order(self) -> None:
        if not os.path.exists(ORDER):
            return
        # Moved first, so that an order which arrives meanwhile is not deleted unread.
        os.rename(ORDER, f"{ORDER}.taken")
        with open(f"{ORDER}.taken") as file:
            lines = file.read().splitlines()
        self.state, self.dialogs = "idle", []
        for kind, _, subject in (line.partition(" ") for line in lines):
            if kind in ("command", "edit"):
                self.dialogs.append((kind, subject or "rm -rf build"))
            else:
                self.state = kind

    def rows(self) -> list[str]:
        if screen := os.environ.get("FAKE_AGENT_SCREEN"):
            return screen.split("\n")
        clock = f"● {'So ' * self.answered}far. {time.time() // 0.2 / 5:.1f}"
        above = [clock, "", "✻ Baked for 1s", ""] if self.is_fussy else []
        if self.dialogs:
            return above + dialog(*self.dialogs[0])
        box = [RULE, *f"❯\xa0{self.draft}".replace("\n", "\n  ").split("\n"), RULE]
        mode = "".join(f"{words} · " for words in self.modes[:1])
        if self.state in ("working", "spinning", "interruptible"):
            spinner = "·✢✳✶✻✽"[int(time.time() * 10) % 6] if self.state == "spinning" else "✻"
            return [f"{spinner} Thinking…", "", *box, f"  {mode}esc to interrupt"]
        return [*above, *box, "  manual mode"] if self.is_fussy else ["", *box, f"  {mode}{self.footer}"]

    def press(self, key: str) -> None:
        follows_paste = self.is_fussy and time.monotonic() - self.pasted_at <= 0.1
        if key in (PASTE_START, PASTE_END):
            self.is_pasting, self.pasted_at = key == PASTE_START, time.monotonic()
        elif self.dialogs:
            write(HEARD, json.dumps(f"{key} for {self.dialogs.pop(0)[1]}"))
            self.answered += 1
        elif key in "\r\n" and not self.is_pasting and not follows_paste:
            write(HEARD, json.dumps(self.draft))
            if self.state == "deaf":
                time.sleep(600)
            self.draft = ""
        elif key == "\x1b" and self.state == "interruptible":
            self.state = "idle"
        elif key == "\x04":
            self.state = "exit"
        elif key == SHIFT_TAB and self.modes:
            left = self.modes.pop(0)
            self.modes += [] if left.endswith("!") else [left]
            self.dialogs = [("edit", "cart.js")] if self.modes[0] == "dialog" else []
        elif key == SHIFT_TAB:
            self.footer += " (another mode)"
        elif key == "\x15":
            self.draft = self.draft[: self.draft.rfind("\n") + 1]
        elif key == "\x7f":
            self.draft = self.draft[:-1]
        elif key in "\r\n" or key.isprintable() or (key == DELETE and self.is_fussy):
            self.draft = re.sub(r"^/.*\.gif$", "[Image #1]", self.draft + key.replace("\r", "\n"))

    def run(self) -> None:
        decode, drawn = codecs.getincrementaldecoder("utf-8")().decode, None
        while True:
            self.take_order()
            if self.state == "exit":
                return
            # Only a change is drawn, so that a test can draw on the terminal too.
            if (rows := self.rows()) != drawn:
                os.write(1, ("\x1b[H" + "\x1b[K\r\n".join(rows) + "\x1b[J").encode())
                drawn = rows
            if select.select([0], [], [], 0.1)[0]:
                for key in KEY.findall(decode(os.read(0, 65536) or b"\x04")):
                    self.press(key)


def main() -> None:
    if (request := habit("resumable")) is not None:
        keep_session(request)
    settings = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    os.write(1, b"\x1b[?1049h\x1b[?2004h\x1b[?25l")
    Agent().run()
    os.write(1, b"\x1b[?1049l\x1b[?2004l\x1b[?25h")
    termios.tcsetattr(0, termios.TCSANOW, settings)


main()
