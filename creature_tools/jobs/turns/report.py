"""What a bake tells of itself. Lengths are in % of leg length unless they say otherwise."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...motion.analysis.measures import collisions, slide, stretch
from ...motion.math import rotations as rot
from ...motion.math.ground_path import GroundPath
from ...motion.math.rotations import Floats
from ...motion.planners.turns.plan import Turned
from ...scene.mechanisms import outside_targets
from ...scene.rigs import armature_of
from ..gait_clip import GaitClip
from ..report import MOST_SLIDE, Clips, Report
from ..tables import table

# In % of leg length: more gets a warning.
_MOST_STRETCH, _MOST_DRAG, _MOST_SINK = 3.0, 20.0, 8.0
_FAILED_SLIDE, _FAILED_STRETCH = 10.0, 20.0  # and more than this is not handed over
_MOST_CUT = 0.3  # of a stance


@dataclass(frozen=True)
class Foot:
    leg: str
    slide_before: float  # had the source only been carried along the path
    slide_after: float
    stretch: float
    roll: float  # degrees that the heel was lifted to reach
    drag: float = 0  # of its skin along the ground, outside its stances
    sink: float = 0  # of its skin, under its lowest in the source


@dataclass(frozen=True)
class Clip:
    action: str
    turn: float  # degrees to the left
    length: float  # of its path, in scene units
    guide: str | None  # the reshaped curve that it follows
    crouch: float
    shift: float
    feet: list[Foot]

    def worst(self, figure: str) -> float:
        return max((getattr(foot, figure) for foot in self.feet), default=0.0)

    def gave_way(self) -> list[str]:
        ways = [
            ("heel roll {:.0f}°", self.worst("roll"), 0.5),
            ("crouch {:.1f}%", self.crouch, 0.05),
            ("shift {:.1f}%", self.shift, 0.05),
            ("stretch {:.1f}%", self.worst("stretch"), 0.5),
        ]
        return [words.format(amount) for words, amount, least in ways if amount >= least]

    @staticmethod
    def from_json(data: dict[str, Any]) -> Clip:
        fields = {name: data[name] for name in Clip.__dataclass_fields__}
        return replace(Clip(**fields), feet=[Foot(**foot) for foot in data["feet"]])


@dataclass(frozen=True)
class Shortened:
    leg: str
    before: float  # the share of the cycle for which the foot was down
    after: float


@dataclass(frozen=True)
class TurnSet:
    source: str
    frames: tuple[float, float]
    stride: float  # in scene units
    lean: float  # degrees in a quarter turn; less than was asked where a wide, low body has no room
    clips: list[Clip]
    shortened: list[Shortened]
    warnings: list[str]


@dataclass
class TurnSets(Report):
    armature: str
    sets: list[TurnSet]
    neck: Clips | None = None  # with --strip-neck

    def lines(self) -> list[str]:
        blocks = [*map(_lines, self.sets), *([[self.neck.as_text()]] if self.neck else [])]
        return [line for block in blocks for line in ("", *block)][1:]

    def headline(self) -> str:
        clips = [clip for each in self.sets for clip in each.clips]
        feet = [foot for clip in clips for foot in clip.feet]
        if not feet:
            return f"Baked {len(clips)} clips"
        before, after = max(foot.slide_before for foot in feet), max(foot.slide_after for foot in feet)
        return f"Baked {len(clips)} clips. Feet slide {after:.1f}% of a leg at most, down from {before:.0f}%"


def _lines(turns: TurnSet) -> list[str]:
    first, last = turns.frames
    lines = [f"{turns.source}: frames {first:g} to {last:g}, stride {turns.stride:.4g}, lean {turns.lean:.2g}°"]
    legs = [foot.leg for foot in turns.clips[0].feet]
    if legs:
        lines.append("Slide before > after, in % of leg length:")
    rows = [["clip", "turn", *legs, "gave way" if legs else ""]]
    for clip in turns.clips:
        slides = [f"{foot.slide_before:3.0f} > {foot.slide_after:.2f}" for foot in clip.feet]
        rows.append([clip.action, f"{clip.turn:.4g}°", *slides, ", ".join(clip.gave_way())])
    lines += table(rows, "  ")
    lines += [f"{clip.action} follows the reshaped guide '{clip.guide}'." for clip in turns.clips if clip.guide]
    if turns.shortened:
        changes = ", ".join(f"{each.leg} {each.before:.0%} > {each.after:.0%}" for each in turns.shortened)
        lines.append(f"Stances shortened in the tightest turn, in % of the cycle: {changes}")
    return lines + [f"Warning: {warning}" for warning in turns.warnings]


def measure(
    walk: GaitClip,
    turned: Turned,
    paths: list[GroundPath],
    soles: list[Floats],
    poses: Floats,
    names: list[tuple[str, str | None]],
    onto_ground: Floats,
) -> TurnSet:
    """`soles` are each leg's points on the ground and `poses` the bones', as the keys give them."""
    gait, count = walk.gait, len(walk.cycle)
    carried = gait.frame @ turned.carry
    feet: list[list[Foot]] = [[] for _ in paths]
    for footfalls, own in turned.alike.items():
        trodden = walk.footing.trodden(footfalls, poses[own], onto_ground[own] if onto_ground.ndim > 2 else onto_ground)
        for number, (old, new) in enumerate(zip(gait.footfalls, footfalls, strict=True)):
            if old.stances:
                points = old.leg.sole.points(walk.cycle.pose)[np.arange(count + 1) % count]
                slides = (
                    slide(old, rot.move(carried[own, :, None], points)[..., :2]),
                    slide(new, soles[number][own, ..., :2]),
                )
                figures = [100 * each for each in (*slides, stretch(new, walk.cycle.pose, poses[own]))]
                figures += [np.degrees(turned.posed.rolls[own, :, number].max(axis=1))]
                rows = np.round([*figures, *(100 * each[:, number] for each in trodden)], 3).T
                for clip, row in zip(own, rows.tolist()):
                    feet[clip].append(Foot(old.leg.name, *row))
    size = float(np.mean([footfall.leg.length for footfall in gait.footfalls] or [1]))
    clips = [
        Clip(
            name,
            round(float(np.degrees(path.turn)) * walk.handedness, 3) + 0.0,
            path.length * walk.stride_scale,
            guide,
            round(100 * float(max(0, -offset[:, 2].min())) / size, 3),
            round(100 * float(rot.norm(offset[:, :2]).max()) / size, 3),
            feet[number],
        )
        for number, ((name, guide), path, offset) in enumerate(zip(names, paths, turned.posed.offset, strict=True))
    ]
    briefest = [min(each, key=lambda it: it.steps_down) for each in zip(*turned.footfalls)]
    shortened = [
        Shortened(old.leg.name, old.steps_down / count, new.steps_down / count)
        for old, new in zip(gait.footfalls, briefest, strict=True)
        if old.stances != new.stances
    ]
    first, last = walk.cycle.frames[[0, -1]].round(3).tolist()
    return TurnSet(
        walk.action.name,
        (first, last),
        walk.stride,
        round(float(np.degrees(turned.lean)), 3),
        clips,
        shortened,
        _warnings(walk, clips, shortened, poses),
    )


def _warnings(walk: GaitClip, clips: list[Clip], shortened: list[Shortened], poses: Floats) -> list[str]:
    found = walk.doubts + [
        f"'{footfall.leg.name}' takes no step in this clip, so it is carried along."
        for footfall in walk.gait.footfalls
        if not footfall.stances
    ]
    if walk.cycle.closed and not walk.cycle.cut and walk.cycle.gap > 0.2:
        found.append("The clip's last pose is far from its first. The difference was spread over the cycle.")
    rig = walk.sampled.reading.rig
    if armature_of(rig).pose_position == "REST":
        found.append(f"'{rig.name}' is in Rest Position, where no clip plays. Switch it to Pose Position.")
    found += [
        f"'{bone}' follows the object '{target}', which stays behind, so it jumps as a clip loops. Mute its constraint."
        for bone, target in outside_targets(rig, any_constraint=True)
    ]
    for one, other, clip in collisions(walk.body.legs, walk.cycle.pose, poses):
        found.append(f"'{one}' and '{other}' touch in '{clips[clip].action}'. Polish that, or bake smaller angles.")
    if cut := [each for each in shortened if each.after < (1 - _MOST_CUT) * each.before]:
        worst = min(cut, key=lambda each: each.after / each.before)
        found.append(
            f"To reach in the tightest turn, the stance of '{worst.leg}' was cut from {worst.before:.0%} of the cycle "
            f"to {worst.after:.0%}. Allow more crouch, or bake smaller angles."
        )
    return found + _beyond(clips, slide_after=MOST_SLIDE, stretch=_MOST_STRETCH, drag=_MOST_DRAG, sink=_MOST_SINK)


def failure_of(turns: TurnSet) -> str:
    """Why a set is too poor to hand over, if it is. A turn that is too tight for a long body only gets a warning."""
    faults = _beyond(turns.clips[:1], slide_after=_FAILED_SLIDE, stretch=_FAILED_STRETCH)
    return f"Nothing was baked, since the result failed its check. {faults[0]}" if faults else ""


def _beyond(clips: list[Clip], **limits: float) -> list[str]:
    verbs = {"slide_after": "slides", "stretch": "stretches", "drag": "drags on the ground", "sink": "sinks in"}
    advice, found = "Check its bones in the anatomy, allow more crouch, or bake smaller angles.", []
    for figure, most in limits.items():
        worst = [(getattr(foot, figure), foot.leg, clip.action) for clip in clips for foot in clip.feet]
        amount, leg, name = max(worst, default=(0, "", ""))
        if amount > most:
            found.append(f"'{leg}' {verbs[figure]} by {amount:.1f}% of its length in '{name}'. {advice}")
    return found
