"""What can be asked of the tools for attacks."""

from __future__ import annotations

from ..settings import setting


def striker_setting() -> str:
    return setting(
        "",
        "text",
        "The bone that strikes; if empty, the fastest that gets far ahead",
        picks="bone",
        title="Striking Bone",
    )
