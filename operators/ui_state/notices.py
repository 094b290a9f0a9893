"""What each panel has to say: the last result or error, and the progress of running work."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

ANY_RIG = "\0"  # in place of an armature's name, for a notice that is shown whichever is active


class Notice(NamedTuple):
    text: str
    failed: bool = False
    rig: str = ""  # it is shown only while this armature is active, or none
    retry: tuple[str, dict[str, Any]] | None = None  # the call that would replace the artist's work, if allowed


# By topic: the name that a panel shares with its buttons.
latest: dict[str, Notice] = {}
progress: dict[str, float] = {}


def without_flags(message: str) -> str:
    """Jobs name a command's flags in brackets, which mean nothing in a panel."""
    return re.sub(r" \((leave out )?--[a-z-]+(, --[a-z-]+)*\)", "", message)


def clear() -> None:
    latest.clear()
    progress.clear()
