#!/usr/bin/env python3
"""A FUSE folder that acts like one that macOS guards. The open /dev/fuse is file descriptor 3.

usage: guarded_folder.py CONSENT_FILE

Any name without a leading dot is a folder whose attributes can be read. Opening a folder makes
CONSENT_FILE.asked, and then depends on CONSENT_FILE: "deny" refuses with EPERM, "allow" shows an empty
folder, and anything else waits, as a consent dialog does. The program ends with its standard input.

The layouts of the messages are those of linux/fuse.h, for protocol 7.12.
"""

import errno
import os
import select
import stat
import struct
import sys
from pathlib import Path

FUSE = 3
LOOKUP, FORGET, GETATTR, INIT, OPENDIR, READDIR, RELEASEDIR, ACCESS, INTERRUPT = 1, 2, 3, 26, 27, 28, 29, 34, 36


def reply(request: int, body: bytes = b"", error: int = 0) -> None:
    os.write(FUSE, struct.pack("IiQ", 16 + len(body), -error, request) + body)


def attributes(node: int) -> bytes:
    return struct.pack("Q52xIIII12x", node, stat.S_IFDIR | 0o755, 2, os.getuid(), os.getgid())


def main() -> None:
    consent = Path(sys.argv[1])
    nodes: dict[tuple[int, bytes], int] = {}
    waiting: list[int] = []
    while 0 not in (ready := select.select([0, FUSE], [], [], 0.05)[0]):
        if ready:
            message = os.read(FUSE, 1 << 18)
            _, kind, request, node = struct.unpack_from("IIQQ", message)
            name = message[40:]
            if kind == INIT:
                reply(request, struct.pack("IIII4xI", 7, 12, 0, 0, 4096))
            elif kind == GETATTR:
                reply(request, bytes(16) + attributes(node))
            elif kind == LOOKUP and not name.startswith(b"."):
                child = nodes.setdefault((node, name), len(nodes) + 2)
                reply(request, struct.pack("Q32x", child) + attributes(child))
            elif kind == OPENDIR:
                consent.with_suffix(".asked").touch()
                waiting.append(request)
            elif kind in (READDIR, RELEASEDIR, ACCESS):
                reply(request)
            elif kind not in (FORGET, INTERRUPT):
                reply(request, error=errno.ENOENT if kind == LOOKUP else errno.ENOSYS)
        while waiting and (answer := consent.read_text()) in ("allow", "deny"):
            if answer == "allow":
                reply(waiting.pop(), bytes(16))
            else:
                reply(waiting.pop(), error=errno.EPERM)


if __name__ == "__main__":
    main()
