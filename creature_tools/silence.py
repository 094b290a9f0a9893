"""Keeps Blender's own chatter off the terminal. It prints from C too, so this works on file descriptors."""

from __future__ import annotations

import contextlib
import ctypes
import io
import os
import sys
from collections.abc import Iterator

STDOUT, STDERR = 1, 2


@contextlib.contextmanager
def silenced(*descriptors: int, pending_too: bool = False) -> Iterator[None]:
    """Drops all that is written to `descriptors`, unless CREATURE_DEBUG asks to see it on standard error.

    `pending_too` also drops what C has printed earlier but still holds in its buffer.
    """
    _flush_python()
    if not pending_too:
        _flush_c()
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
        undo.callback(_flush_c)
        undo.callback(_flush_python)
        # Python's streams need not lead to the descriptors. This one stays open, as the glTF importer's log keeps it.
        stream = sys.stderr if debugging() else io.StringIO()
        if STDOUT in descriptors:
            undo.enter_context(contextlib.redirect_stdout(stream))
        if STDERR in descriptors:
            undo.enter_context(contextlib.redirect_stderr(stream))
        yield


def debugging() -> bool:
    return os.environ.get("CREATURE_DEBUG", "") not in ("", "0")


def _flush_python() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream:
            stream.flush()


def _flush_c() -> None:
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
