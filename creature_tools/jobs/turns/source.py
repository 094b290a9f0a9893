"""Takes a clip as the straight cycle to work from, or says why it is none and what to do."""

from __future__ import annotations

from collections.abc import Iterator

import bpy
import numpy as np

from ...errors import CreatureError
from ...motion.model.clip import MOST_DRIFT
from ...scene import lookup
from ...scene.mechanisms import outside_targets
from ...storage import listed
from ..gait_clip import MOST_GAP, GaitClip, is_gait, with_stride
from ..rig_analysis import RigAnalysis

WHERE_TO_CORRECT = "under Creature > Body and Legs, or in an anatomy file (--save-anatomy, --anatomy)"
_GUESS = 0.6  # a facing that is less sure is a toss-up


def straight_walk(analysis: RigAnalysis, action: bpy.types.Action, stride: float) -> GaitClip:
    return next(straight_walks(analysis, action, stride))


def straight_walks(analysis: RigAnalysis, action: bpy.types.Action, stride: float) -> Iterator[GaitClip]:
    """Each reading of a clip that can be baked, the likeliest first. With none, it raises the first's fault."""
    faults, is_sound = [], False
    for found in analysis.readings(action):
        walk = with_stride(found, stride)
        if fault := _no_cycle(analysis, found, walk) or _in_doubt(found) or _out_of_reach(walk):
            faults.append(fault)
        else:
            is_sound = True
            yield walk
    if not is_sound:
        raise CreatureError(faults[0])


def _no_cycle(analysis: RigAnalysis, found: GaitClip, walk: GaitClip) -> str:
    name = walk.action.name
    if not walk.body.legs and not walk.gait.stride:
        return (
            f"'{name}' has no steps: '{analysis.rig.name}' has no legs to tell its speed by. Give a stride (--stride), "
            "or add its legs under Creature > Legs."
        )
    if walk.gait.stride and abs(walk.cycle.turn) > MOST_DRIFT:
        return f"'{name}' turns by {abs(np.degrees(walk.cycle.turn)):.0f}° already. Pick a straight cycle."
    if not walk.body.legs or is_gait(found) or (walk.steps and walk.notes.stances):
        return ""
    fault = "its feet do not take turns to push it along" if walk.steps else "no foot leaves the ground and swings"
    fault = "it does not come back to its first pose" if walk.steps and walk.cycle.gap >= MOST_GAP else fault
    if walk.steps and walk.gait.steady and walk.is_other_act:
        fault = "its legs swing, but not as they do in a walk or a run"
    marks = "If it does step, mark contacts under Creature > Legs, or in an anatomy file (--anatomy)."
    if gaits := analysis.gaits():
        return f"'{name}' has no steps: {fault}. Pick a walk or run cycle: {listed(it.name for it in gaits)}. {marks}"
    return (
        f"'{name}' has no steps: {fault}. '{analysis.rig.name}' has {len(walk.body.legs)} legs, and no walk or run "
        f"cycle among its clips: {listed(it.name for it in lookup.clips_of(analysis.rig))}. Bring one from "
        f"another file (--clips), make a gait, or key the body along the ground and step its legs. {marks}"
    )


def _in_doubt(walk: GaitClip) -> str:
    """An artist's corrections are believed, and what speaks against them is only a warning."""
    name, anatomy = walk.action.name, walk.body.anatomy
    if walk.is_corrected:
        return ""
    for sign, correction in walk.footing.misreadings:
        return f"The body is in doubt: in '{name}', {sign}. To settle it, {correction} {WHERE_TO_CORRECT}."
    if anatomy.sure.get("facing", 1) < _GUESS and walk.body.legs and not walk.gait.tells_its_way:
        return (
            f"The facing is in doubt: neither the body nor the steps of '{name}' tell its front from its back. "
            f"To settle it, set the facing {WHERE_TO_CORRECT}."
        )
    return ""


def _out_of_reach(walk: GaitClip) -> str:
    rig, in_legs = walk.sampled.reading.rig, {bone for leg in walk.body.anatomy.legs for bone in leg.bones + leg.foot}
    for bone, target in outside_targets(rig):
        if bone in in_legs:
            return (
                f"'{bone}' reaches by IK for the object '{target}', which a clip of '{rig.name}' cannot move. "
                "Use a bone as the target, or bake the action with visual keying first."
            )
    return ""
