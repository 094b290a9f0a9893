"""What can be asked of each tool that makes layers."""

from __future__ import annotations

from ..settings import Checked, anatomy_setting, replace_setting, setting


def _chain() -> tuple[str, ...]:
    return setting((), "texts", "The neck's first bone and the head, in place of the anatomy's")


def _share(default: float, help: str) -> float:
    return setting(default, "number", help, unit="percent", least=0, most=100)


class NeckSettings(Checked):
    action: tuple[str, ...] = setting((), "texts", "The clip to strip")
    all: bool = setting(False, "bool", "Strip every clip, turn sets included")
    amount: float = setting(100.0, "number", "How much of the yaw goes to the layer", unit="percent", least=1, most=100)
    bones: tuple[str, ...] = _chain()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


class LookSettings(Checked):
    action: str = setting("", "text", "The clip to look from, or its base")
    target: str = setting("", "text", "The object to look at; if empty, an empty that is made for it")
    at: tuple[float, ...] = setting((), "numbers", "Where in the world to put that empty: X Y Z")
    head: float = _share(35.0, "The head's part in the look")
    neck: float = _share(45.0, "The neck's part, spread over its bones")
    chest: float = _share(12.0, "The chest's part")
    spine: float = _share(8.0, "The spine's part, spread over its bones")
    joint: tuple[str, ...] = setting((), "texts", "One bone's own part, as BONE=PERCENT")
    yaw_limit: float = setting(100.0, "number", "The most to each side", unit="degrees", least=1, most=150)
    pitch_limit: float = setting(55.0, "number", "The most up and down", unit="degrees", least=1, most=80)
    speed: float = setting(
        360.0, "number", "The most that the gaze turns in a second", unit="degrees", least=1, most=3600
    )
    smoothing: float = setting(0.15, "number", "Seconds to each side over which jolts are spread", least=0, most=2)
    nods: str = setting(
        "auto",
        "choice",
        "Keep the head's nods whole, or steady them to stay within 2° of the target; auto steadies only baked turns",
        choices=("auto", "keep", "steady"),
    )
    off: tuple[float, ...] = setting((), "numbers", "Mark ranges in which the look gives way to the clip: START END")
    blend: float = setting(6.0, "number", "Frames to blend around a marked range", unit="frames", least=0, most=100)
    strip: bool = setting(True, "bool", "Strip the clip's own yaw first, so that the two do not add up")
    poses: bool = setting(False, "bool", "Also bake a grid of additive look poses, for an engine to blend")
    yaw_poses: float = setting(2.0, "number", "Look poses to each side of the middle", least=1, most=6)
    pitch_poses: float = setting(1.0, "number", "Look poses above the middle, and as many below", least=0, most=4)
    bones: tuple[str, ...] = _chain()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


class StabiliseSettings(Checked):
    action: str = setting("", "text", "The clip in which to hold the head")
    box: float = setting(
        0.0,
        "number",
        "How far each way the head may stay behind; 0 is 30% of the neck",
        unit="length",
        least=0,
        most=1e6,
    )
    speed: float = setting(
        0.0,
        "number",
        "The most that the head moves in a second as it catches up; 0 suits the box and the clip",
        unit="length",
        least=0,
        most=1e6,
    )
    poses: bool = setting(True, "bool", "Also bake the 27 additive poses of the box, for an engine to blend")
    bones: tuple[str, ...] = _chain()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


class AdditiveSettings(Checked):
    action: str = setting("", "text", "The clip to make additive")
    base: str = setting("", "text", "The clip that holds the reference; if empty, the same clip")
    reference: str = setting(
        "auto",
        "choice",
        "Take away the whole base clip, its pose on one frame, or the rest pose; auto is clip with a base, else frame",
        choices=("auto", "clip", "frame", "rest"),
    )
    frame: float = setting(0.0, "number", "That frame, counted from the clip's start", unit="frames", least=0, most=1e6)
    bones: tuple[str, ...] = setting((), "texts", "The bones that the layer moves; if none, all")
    children: bool = setting(False, "bool", "Add all that hangs from those bones")
    replace: bool = replace_setting()


class MergeSettings(Checked):
    action: str = setting("", "text", "The clip at the bottom; if empty, all that the NLA plays now is merged")
    layer: tuple[str, ...] = setting((), "texts", "A layer to put over it, lowest first; if none, its own")
    weights: tuple[float, ...] = setting((), "numbers", "A weight for each layer", least=0, most=1)
    replace: bool = replace_setting()
