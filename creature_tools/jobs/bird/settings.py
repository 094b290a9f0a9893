"""What can be asked of the tools for a bird."""

from __future__ import annotations

from ..settings import setting


def clip_setting(what: str, title: str = "") -> str:
    about = f"The clip in which it {what}; if empty, it is found by its name"
    return setting("", "text", about, picks="clip", title=title)


def material_setting() -> str:
    return setting("", "text", "The name of the feather cards' material; if empty, cards of any material count")


def objects_setting(help: str, title: str = "") -> tuple[str, ...]:
    return setting((), "texts", help, picks="object", title=title)
