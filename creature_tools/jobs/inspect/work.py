"""Says what a creature is made of, and what one of its clips does."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import bpy
import numpy as np

from ...motion.math import rotations as rot
from ...motion.model.anatomy import Anatomy
from ...scene import annotations, lookup
from ..gait_clip import GaitClip, doubts_of, is_gait
from ..inputs.timelines import ClipRange, all_ranges
from ..job import Steps
from ..report import Report
from ..results import Results
from ..tables import table
from . import Settings


@dataclass(frozen=True)
class Foot:
    leg: str
    length: float  # in scene units
    stances: list[tuple[float, float]]  # the frames on which it lands and lifts; the second is less if it wraps
    duty: float  # the share of the cycle for which it is down


@dataclass(frozen=True)
class ClipReport:
    action: str
    fps: float
    cycle: tuple[float, float]  # the first frame and the closing one
    samples: int
    closing_key: bool
    travels: bool
    stride: float  # in scene units; 0 without steps
    speed: float  # in scene units a second
    heading: float  # degrees to the left of its facing that it goes
    feet: list[Foot]


@dataclass
class Inspection(Report):
    armature: str
    anatomy: Anatomy
    facing: tuple[float, ...]  # in the world
    clips: list[str]
    clip: ClipReport | None
    ranges: list[ClipRange]
    arms: dict[str, list[str]]  # each arm's and wing's bones, by its name
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        clip = asdict(self.clip) if self.clip else None
        anatomy = self.anatomy.as_json()
        return vars(self) | {
            "anatomy": anatomy,
            "sure": self.anatomy.sure,
            "clip": clip,
            "ranges": [it.as_json() for it in self.ranges],
        }

    def lines(self) -> list[str]:
        anatomy = self.anatomy
        rows = [("armature", self.armature), ("roots", ", ".join(anatomy.roots))]
        rows += [("facing", direction_name(self.facing)), ("ground", f"{anatomy.ground:.4g}")]
        rows += [(part, ", ".join(bones) or "none") for part, bones in anatomy.chains().items() if "'" not in part]
        for leg in anatomy.legs:
            rows.append((leg.name, ", ".join(leg.bones) + (f"; foot {', '.join(leg.foot)}" if leg.foot else "")))
        rows += [] if anatomy.legs else [("legs", "none")]
        rows += [("range", f"{each.name}: {each.frames}") for each in self.ranges]
        rows += [(name, ", ".join(bones)) for name, bones in self.arms.items()]
        if anatomy.sure:
            rows.append(("sure of", ", ".join(f"{part} {chance:.0%}" for part, chance in anatomy.sure.items())))
        if not (clip := self.clip):
            return table([*rows, ("clips", ", ".join(self.clips) or "none")])
        closing = "" if clip.closing_key else ", closing key missing"
        going = f"{clip.stride:.4g} at {clip.speed:.4g} a second" if clip.stride else "none"
        rows += [("", ""), ("clip", clip.action)]
        rows += [("cycle", f"frames {clip.cycle[0]:g} to {clip.cycle[1]:g}, {clip.fps:g} fps{closing}")]
        rows += [("stride", f"{going}, {'travels' if clip.travels else 'in place'}")]
        for foot in clip.feet:
            stances = ", ".join(f"{down:g} to {up:g}" for down, up in foot.stances)
            rows.append((foot.leg, f"{_chart(foot, clip)}  {stances or 'does not step'}"))
        return table(rows)


def is_down(foot: Foot, frame: float) -> bool:
    return any(down <= frame < up if down < up else not up <= frame < down for down, up in foot.stances)


def _chart(foot: Foot, clip: ClipReport, width: int = 32) -> str:
    frames = clip.cycle[0] + (np.arange(width) + 0.5) / width * (clip.cycle[1] - clip.cycle[0])
    return "".join("#" if is_down(foot, frame) else "." for frame in frames)


def direction_name(direction: tuple[float, ...]) -> str:
    axis = int(np.argmax(np.abs(direction)))
    if abs(direction[axis]) > 0.9999:
        return "+-"[direction[axis] < 0] + "XYZ"[axis]
    return "(" + ", ".join(f"{value:.2f}" for value in direction) + ")"


def describe_clip(walk: GaitClip) -> ClipReport:
    cycle, gait, render = walk.cycle, walk.gait, bpy.context.scene.render
    count, (start, end) = len(cycle), cycle.frames[[0, -1]].tolist()
    fps = render.fps / render.fps_base * count / (end - start)
    feet = [
        Foot(
            footfall.leg.name,
            footfall.leg.length * walk.scale,
            [(walk.frame_of(each.start), walk.frame_of(each.start + each.steps)) for each in footfall.stances],
            footfall.steps_down / count,
        )
        for footfall in gait.footfalls
    ]
    return ClipReport(
        walk.action.name,
        round(fps, 2),
        (round(start, 3), round(end, 3)),
        count,
        cycle.closed,
        gait.travels,
        walk.stride,
        walk.stride * fps / count,
        round(float(np.degrees(gait.heading)), 1) + 0.0,
        feet,
    )


def make(results: Results, settings: Settings) -> Steps[Inspection]:
    rig = results.rig
    analysis = results.analysis
    action = lookup.find_action(rig, settings.action) if settings.action else None
    anatomy = analysis.anatomy(action)
    yield 0.5
    walk = analysis.walk(action) if action else None
    world = walk.sampled.world if walk else np.array(rig.matrix_world)
    facing = tuple(round(value, 6) + 0.0 for value in rot.unit(rot.rotate(world, np.array(anatomy.facing))).tolist())
    body = walk.body if walk else analysis.body()
    if settings.save_anatomy:
        annotations.write_file(settings.save_anatomy, rig, analysis.with_arms(), analysis.file_notes)
    limbs = [(f"{it.name} {kind}", it) for kind, own in (("arm", body.arms), ("wing", body.wings)) for it in own]
    arms = {
        name: [body.skeleton.names[bone] for bone in dict.fromkeys((*limb.bones, limb.wrist))] for name, limb in limbs
    }
    clips, doubts = (
        [clip.name for clip in lookup.clips_of(rig)],
        walk.doubts if walk and is_gait(walk) else doubts_of(anatomy),
    )
    return Inspection(rig.name, anatomy, facing, clips, walk and describe_clip(walk), all_ranges(rig), arms, doubts)
