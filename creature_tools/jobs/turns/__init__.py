"""The `turns` tool: its settings and its job."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..job import Group, ImpliedClip, Job, Sidebar, work_of
from ..settings import JobSettings, anatomy_setting, number, replace_setting, setting

TOOL = "turns"
BY_GAIT = -1.0


if TYPE_CHECKING:
    from ...motion.planners.turns.trunk import Style


def _angle(default: float, most: float, help: str, title: str) -> float:
    return number(default, 0, most, help, "degrees", in_presets=True, title=title)


class Settings(JobSettings):
    action: tuple[str, ...] = setting((), "texts", "The straight cycle. Several make a set each")
    angles: tuple[float, ...] = setting(
        (90.0, 180.0),
        "numbers",
        "How far it turns in one cycle, such as 45, 90. Each is baked to both sides",
        unit="degrees",
        least=-360,
        most=360,
        title="Angles (°)",
    )
    lead: float = _angle(20.0, 90, "How far the head looks into a 90° turn", title="Head Lead")
    bend: float = _angle(45.0, 120, "The most that the spine bends toward the path", title="Spine Bend")
    tail: float = _angle(40.0, 120, "The most that the tail bends along the path", title="Tail Bend")
    lean: float = number(
        BY_GAIT,
        BY_GAIT,
        30,
        "How far the body leans into a 90° turn; -1 goes by its speed",
        "degrees",
        in_presets=True,
        by_hand=5,
    )
    crouch: float = number(
        12.0,
        0,
        40,
        "The most that the body sinks, in % of leg length, before stances are shortened",
        "percent",
        in_presets=True,
        title="Most Crouch",
    )
    stride: float = number(
        0.0, 0, 1e6, "Distance covered in one straight cycle; 0 takes it from the clip", "length", by_hand=1
    )
    keep_speed: bool = setting(
        False, "bool", "Cover a whole stride along each arc, as fast as on the straight", title="Full Speed in Turns"
    )
    in_place: bool = setting(False, "bool", "Leave out the root motion, so that the clips stay on the spot")
    strip_neck: bool = setting(False, "bool", "Also split each clip into a base and an additive layer of neck yaw")
    reduce: float = number(
        0.0,
        0,
        5,
        "Remove keys as long as no joint moves by more than this % of leg length. At 0, every frame has a key",
        "percent",
        bare=0.25,
        title="Thin Keys",
    )
    guides: str = setting(
        "follow",
        "choice",
        "Draw each path as a curve and follow those that were reshaped, reset them all, or use none",
        choices=("follow", "reset", "off"),
        title="Path Curves",
    )
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()
    plot: str = setting(
        "", "file_out", "An .svg file in which to draw the footprints from above", choices=(".svg",), title="Footprints"
    )
    preview: str = setting("", "file_out", "A .gif file in which to show the clips side by side", choices=(".gif",))

    def style(self) -> Style:
        from ...motion.planners.turns.trunk import Style  # the extension reads these settings before it needs numpy

        lead, bend, tail, lean = map(math.radians, (self.lead, self.bend, self.tail, self.lean))
        return Style(lead, bend, tail, lean if lean >= 0 else None, self.crouch / 100)

    def turns(self) -> dict[str, float]:
        """Each clip's suffix, and its turn in degrees to the left."""
        sizes = sorted({round(abs(angle), 2) for angle in self.angles} - {0})
        return {"_0": 0.0} | {f"_{side}{size:g}": way * size for size in sizes for side, way in (("L", 1), ("R", -1))}


JOB = Job(
    TOOL,
    "Bake straight, 90° and 180° cycles with planted feet from one walk",
    Settings,
    work_of(__name__),
    place=(Group.LOCOMOTION, 0),
    wants_gait=True,
    sidebar=Sidebar(
        button="Bake",
        label="Bake Turns",
        main=("lead", "bend", "lean"),
        not_stored=("action",),
        clip=ImpliedClip.PICKED,
        has_own_panel=True,
    ),
)
run = JOB.run
