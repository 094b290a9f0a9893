"""What can be asked of the layers for weapons."""

from __future__ import annotations

from ..settings import JobSettings, setting


class Armed(JobSettings):
    action: str = setting("", "text", "The clip under the layer", picks="clip")
    weapon: str = setting(
        "",
        "text",
        "An object on an arm, or a weapon's bone; if empty, it is found, and with no weapon the head aims",
        picks="object",
    )
