"""What can be asked of the tools that walk."""

from __future__ import annotations

from ..settings import JobSettings, anatomy_setting, number, replace_setting, setting


def follow_through_setting() -> float:
    return number(100.0, 0, 300, "How much tails, ears and the like lag and settle", "percent", title="Follow-Through")


def ground_setting() -> str:
    return setting("", "text", "The mesh to walk on; if empty, level ground", picks="object")


class FromCycles(JobSettings):
    action: tuple[str, ...] = setting((), "texts", "The straight cycle, and after it any faster gaits", picks="clip")
    idle: str = setting(
        "",
        "text",
        "The clip to stand in; if empty, one that is named as an idle, or else a still pose",
        picks="clip",
        title="Idle Clip",
    )
    body_delay: float = number(6.0, 0, 60, "How much later than the head the body takes a turn", "frames")
    tail_delay: float = number(12.0, 0, 120, "How much later than the head the tail takes a turn", "frames")
    stride: float = number(
        0.0, 0, 1e6, "Distance covered in one straight cycle; 0 takes it from the clip", "length", by_hand=1
    )
    turns_preset: str = setting("", "text", "How the body bends; if empty, as in the last turn set, or the default")
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()
