"""What the tools that walk from a cycle share: its repertoire, and the way from a walked course to a clip."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ...errors import CreatureError
from ...motion.analysis.measures import worst_slide
from ...motion.math import rotations as rot
from ...motion.model.gait import Footfall
from ...motion.planners.locomotion.gait_set import GaitSet, Straight
from ...motion.planners.locomotion.striding import Manner, Solved
from ...scene import lookup
from ...scene.clips.keying import Posing
from ...scene.clips.made import recipes
from ...scene.clips.made.polish import polish_of
from ...scene.clips.made.roles import Role, set_role
from ...scene.clips.reading import Reading
from ...scene.clips.sampling import sample_at
from .. import presets, turns
from ..gait_clip import GaitClip
from ..job import Steps
from ..results import Origin, Results
from ..selection import idle_clip
from ..turns import status
from . import follow, locomotion

Settings = locomotion.Settings | follow.Settings
_SAME_HEADING = 0.1  # radians: gaits that travel further apart cannot be blended


def turn_settings(source: bpy.types.Action, settings: Settings) -> turns.Settings:
    """The settings that the source's turn set was baked with, unless a preset is asked for."""
    if settings.turns_preset or not recipes.made_from(source, "turns"):
        own = presets.settings_with(turns.JOB, settings.turns_preset, {})
    else:
        own = status.settings_again(source)
    asked = {"stride": settings.stride or own.stride, "replace": settings.replace}
    return replace(own, action=(source.name,), in_place=False, **asked)


def why_out_of_step(first: GaitClip, other: GaitClip) -> str:
    """Why one gait cannot take over from another, if it cannot."""
    for usual, own in zip(first.gait.footfalls, other.gait.footfalls):
        if len(usual.stances) != len(own.stances) or abs(other.gait.heading - first.gait.heading) > _SAME_HEADING:
            return (
                f"'{other.action.name}' cannot take over from '{first.action.name}': '{own.leg.name}' steps another "
                "way, or another number of times. Leave it out, or correct its stances."
            )
    return ""


def require_legs(rig: bpy.types.Object, legs: Any) -> None:
    if not legs:
        raise CreatureError(f"'{rig.name}' has no legs to walk on. Add them under Creature > Legs, or bake turns only.")


@dataclass(frozen=True)
class Walker:
    walk: GaitClip
    gait_set: GaitSet
    manner: Manner
    origin: Origin
    idle: str

    @staticmethod
    def of(results: Results, walk: GaitClip, straight: Straight) -> Walker:
        analysis, settings = results.analysis, results.settings
        gait_set, idle = GaitSet(walk.body, straight), _idle(analysis.rig, settings.idle)
        if idle:
            stand = sample_at(Reading(analysis.rig, idle), analysis.skeleton, np.array(idle.frame_range[:1])).clip
            gait_set.stand_as(stand.channels, stand.pose)
        spacing = float(np.diff(walk.cycle.frames[:2])[0])
        delays = settings.body_delay / spacing, settings.tail_delay / spacing
        manner = Manner(
            turn_settings(walk.action, settings).style(), delays, follow_through=settings.follow_through / 100
        )
        inputs = walk.inputs + further_inputs(analysis.rig, walk.action, settings.idle)
        return Walker(walk, gait_set, manner, results.origin(walk.action, inputs), idle.name if idle else "")

    def frames(self, count: int) -> np.ndarray:
        first, second = self.walk.cycle.frames[:2]
        return first + np.arange(count) * (second - first)

    def add(
        self, results: Results, solved: Solved, suffix: str, role: Role, about: str, **figures: Any
    ) -> Steps[bpy.types.Action]:
        walk, posed, downs, cycle = self.walk, solved.posed, solved.downs, self.walk.cycle.frames[[0, -1]]
        frames, path = self.frames(len(posed.rows)), rot.inverse(walk.gait.frame) @ solved.root @ walk.gait.frame
        in_source = np.linspace(cycle[0], cycle[1], len(frames)) if role.loop else np.full(len(frames), cycle[0])
        posing = Posing.of(frames, solved.channels, posed, in_source)
        (action,), _, (poses,) = yield from results.key(walk.sampled, walk.body.skeleton, posing)
        set_role(action, role.with_footwork(frames, downs, path))
        footfalls = (Footfall.of(leg, down) for leg, down in zip(walk.body.legs, downs) if down is not None)
        slide = worst_slide(footfalls, walk.gait.frame @ poses)
        results.add_clip(action, self.origin, suffix, about, slide, frames=len(frames) - 1, **figures)
        return action


def straight_polish(source: bpy.types.Action) -> bpy.types.Action | None:
    polishes = (polish_of(clip) for clip, recipe in recipes.made_from(source, "turns") if recipe.suffix == "_0")
    return next(filter(None, polishes), None)


def further_inputs(rig: bpy.types.Object, source: bpy.types.Action, idle: str) -> str:
    """A digest of what a set is made from besides its cycle."""
    return "".join(Reading(rig, each).digest for each in (straight_polish(source), _idle(rig, idle)) if each)


def _idle(rig: bpy.types.Object, name: str) -> bpy.types.Action | None:
    return lookup.find_action(rig, name) if name else idle_clip(rig)
