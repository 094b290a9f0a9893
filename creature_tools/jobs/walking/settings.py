"""What can be asked of the tools that walk."""

from __future__ import annotations

from ..settings import Checked, anatomy_setting, number, replace_setting, seed_setting, setting


def scene_setting() -> str:
    return setting("", "file_in", "Bring in the objects of this file", choices=(".blend", ".glb", ".fbx"))


def _ground() -> str:
    return setting("", "text", "The mesh to walk on; if empty, level ground", picks="object")


class _FromCycles(Checked):
    action: tuple[str, ...] = setting((), "texts", "The straight cycle, and after it any faster gaits", picks="clip")
    idle: str = setting(
        "", "text", "The clip to stand in; if empty, one that is called so, or else a pose", picks="clip"
    )
    body_delay: float = number(6.0, 0, 60, "How much later than the head the body takes a turn", "frames")
    tail_delay: float = number(12.0, 0, 120, "How much later than the head the tail takes a turn", "frames")
    stride: float = number(0.0, 0, 1e6, "Distance covered in one straight cycle; 0 takes it from the clip", "length")
    turns_preset: str = setting("", "text", "How the body bends; if empty, as in the last turn set, or the default")
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


class LocomotionSettings(_FromCycles):
    start_stop: bool = setting(True, "bool", "Bake _start and _stop")
    spot: bool = setting(True, "bool", "Bake turns on the spot")
    speeds: bool = setting(True, "bool", "Bake _slow and _fast")
    directions: bool = setting(True, "bool", "Bake _back, _left, _right and the diagonals")
    slopes: bool = setting(True, "bool", "Bake _up and _down")
    variations: bool = setting(True, "bool", "Bake _vary_L and _vary_R")
    slow: float = number(60.0, 20, 99, "The speed of _slow, against the source's", "percent")
    fast: float = number(140.0, 101, 200, "The speed of _fast, against the source's", "percent")
    slope: float = number(30.0, 1, 60, "The rise of _up and the fall of _down", "percent")


class FollowSettings(_FromCycles):
    path: tuple[str, ...] = setting(
        (), "texts", "A curve, an empty whose children are waypoints, or each waypoint", picks="object"
    )
    ground: str = _ground()
    obstacle: tuple[str, ...] = setting((), "texts", "A mesh that it needs room beside", picks="object")
    target: str = setting("", "text", "An object to look at on the way, as a layer", picks="object")
    scene: str = scene_setting()
    variation: float = number(100.0, 0, 200, "How much the two variations are blended in", "percent")
    seed: float = seed_setting()
    slope_limit: float = number(40.0, 1, 1000, "Steeper ground is marked", "percent")


class StepSettings(Checked):
    action: str = setting("", "text", "The clip that moves the body; if empty, the armature's own", picks="clip")
    ground: str = _ground()
    scene: str = scene_setting()
    threshold: float = number(18.0, 2, 60, "How far from home a foot stays put, of leg length", "percent")
    overshoot: float = number(80.0, 0, 95, "How far past home it steps, of the threshold", "percent")
    speed: float = number(0.0, 0, 100, "Of a stepping foot, in leg lengths a second; 0 suits the body's")
    height: float = number(12.0, 1, 60, "How high a step goes, of leg length", "percent")
    inaccuracy: float = number(10.0, 0, 50, "How far a step may miss, of the threshold", "percent")
    seed: float = seed_setting()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()
