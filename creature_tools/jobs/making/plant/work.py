"""Bakes a copy of each clip in which the feet stand still while they are down."""

from __future__ import annotations

from dataclasses import replace

import bpy
import numpy as np

from .... import storage
from ....errors import CreatureError
from ....motion.analysis.clip_contacts import skimming
from ....motion.math import rotations as rot
from ....motion.math.rotations import Floats
from ....motion.model.anatomy import ClipNotes
from ....motion.model.goals import Goals
from ....motion.model.skeleton import heads
from ....motion.planners.plant import Planting, planted, stepping
from ....motion.solver.solve import Posed, Solver
from ....scene import annotations
from ....scene.clips.made.roles import role_of, set_role
from ....scene.clips.non_bone_curves import copy_clip
from ....scene.clips.sampling import frame_rate, sample_whole
from ...clip_editor import ClipEditor
from ...job import Steps, share
from ...layers.take import full_clip
from ...results import Results
from ..contacts import with_contacts
from . import PLANTED, Settings

_ROUNDING = 1e-3  # of leg length


def make(results: Results, settings: Settings) -> Steps[None]:
    sources, clips = list(dict.fromkeys(full_clip(results.rig, name) for name in settings.action or ("",))), []
    if not results.analysis.anatomy(sources[0]).legs:
        raise CreatureError(f"'{results.rig.name}' has no legs to plant. If it has, mark them under Creature > Legs.")
    for source in sources:
        results.check_room(source, results.tool, PLANTED)
    for number, source in enumerate(sources):
        clips.append((yield from share(_plant(results, source), number / len(sources), 1 / len(sources))))
    results.show(clips[0])


def _plant(results: Results, source: bpy.types.Action) -> Steps[bpy.types.Action]:
    editor = ClipEditor(results, sample_whole(results.read(source), results.analysis.skeleton))
    body, count, like = editor.body, len(editor.frames), editor.solver.like
    pose, contacts = with_contacts(results.analysis, body, editor.sampled, editor.pose, frame_rate())
    contacts = skimming(body, pose, contacts)

    def solve(pose: Floats, goals: Goals) -> Posed:
        return Solver(body, rot.inverse(body.frame) @ pose, like=like).solve(goals)

    lifts, rate = stepping(body, pose, contacts), frame_rate() / float(np.diff(editor.frames).mean())
    held, offsets = Planting(body, pose, lifts, None if like is None else body.frame @ like).within_reach(contacts)
    posed = planted(solve, body, pose, held, offsets, rate)
    before, made = contacts.slide(body.legs, pose), len(results.made)
    action, poses = yield from editor.clip(posed[:count])
    after = held.slide(body.legs, np.concatenate([poses, rot.translation(contacts.lap) @ poses[:1]])[: len(pose)])
    if after > before + _ROUNDING:  # the rig's own constraints undo it
        results.discard_since(made)
        action, poses, after = copy_clip(editor.sampled.reading, results.made), editor.pose, before
    moved = float(rot.norm(heads(poses[:, body.hips] - editor.pose[:, body.hips])).max()) / body.size
    # Its stride and stances are new, but its cycle lies where it did.
    annotations.store_notes(action, ClipNotes(cycle=results.analysis.notes(source).cycle))
    if role := role_of(source):
        set_role(action, replace(role, spaces={}))
    figures = {"slide_before": round(100 * before, 3), "hips_moved": round(100 * moved, 3)}
    results.add_clip(action, editor.origin, PLANTED, f"hips moved {moved:.1%}, from {before:.1%} to", after, **figures)
    if dragged := [
        leg.name for leg, drags, lift in zip(body.legs, contacts.drags, lifts) if (drags & (lift[:, 2] == 0)).sum() > 2
    ]:
        results.report.warnings.append(
            f"In '{source.name}', {storage.listed(dragged)} "
            "cannot be planted where the whole body slides or lies. That was left."
        )
    results.analysis.forget(source)
    return action
