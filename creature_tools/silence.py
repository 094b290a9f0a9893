"""Keeps Blender's own chatter off the terminal. It prints from C too, so this works on file descriptors."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
from collections.abc import Iterator

STDOUT, STDERR = 1, 2


@contextlib.contextmanager
def silenced(*descriptors: int) -> Iterator[None]:
    """Drops all that is written to `descriptors`, unless CREATURE_DEBUG asks to see it on standard error."""
    _flush()
    with contextlib.ExitStack() as undo:
        sink = os.dup(STDERR) if debugging() else os.open(os.devnull, os.O_WRONLY)
        undo.callback(os.close, sink)
        for descriptor in descriptors:
            try:
                original = os.dup(descriptor)
            except OSError:  # a program with no console
                continue
            undo.callback(os.close, original)
            undo.callback(os.dup2, original, descriptor)
            os.dup2(sink, descriptor)
        undo.callback(_flush)
        yield


def debugging() -> bool:
    return os.environ.get("CREATURE_DEBUG", "") not in ("", "0")


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream:
            stream.flush()
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
