"""Binds meshes to the skeleton that a user brings, or has corrected."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import bpy
import numpy as np

from ...errors import CreatureError, WouldLoseWork
from ...motion.analysis.binding.segments import Joints
from ...motion.analysis.binding.weights import MOST_BONES, Binding, bind
from ...scene import renames
from ...scene.annotations import ANATOMY
from ...scene.skinning import armatures, choosing, groups, marks
from ...scene.skinning.shapes import Shape, read_shape, require_paired
from ...scene.skins import holder_bone
from ...storage import listed
from ..job import Steps, share
from ..report import Report
from ..results import Results
from ..selection import enter_object_mode
from . import Settings

T = TypeVar("T")


@dataclass
class SkinReport(Report):
    armature: str
    meshes: list[str]
    vertices: int
    bones: int  # that got weights
    rigid_pieces: int
    warnings: list[str]

    def headline(self) -> str:
        return f"Bound {self.vertices:,} vertices of {listed(self.meshes)} to {self.bones} bones."


def make(results: Results, settings: Settings) -> Steps[SkinReport]:
    rig = results.rig
    if bpy.context.mode.startswith("EDIT"):  # joints that were just moved count only once it is left
        enter_object_mode(bpy.context)
    bpy.context.view_layer.update()
    joints = armatures.read_joints(rig)
    if not 0 < joints.deform.sum() <= MOST_BONES:
        raise CreatureError(
            f"'{rig.name}' has {joints.deform.sum()} bones that deform. Give it from 1 to {MOST_BONES}."
        )
    worn = [each for each in choosing.meshes_of(rig) if not holder_bone(each, rig)]
    meshes = choosing.named_meshes(settings.mesh) if settings.mesh else _meshes_for(rig, joints, worn)
    # A group that is called after a bone that does not deform is the artist's, unless that bone is one of ours.
    named = {name for name, deforms in zip(joints.names, joints.deform) if deforms or marks.is_found(rig)}
    for mesh in meshes:
        groups.require_bindable(mesh)
        if not settings.replace and (other := choosing.rig_of(mesh)) not in (None, rig):
            raise WouldLoseWork(f"'{mesh.name}' is already skinned to '{other.name}'", "Leave it out")
        if not settings.replace and groups.has_others_weights(mesh, named):
            raise WouldLoseWork(f"'{mesh.name}' has weights that were painted, or made by another tool", "Keep them")
    # A new plate of armour is bound through the body that wears it.
    shape = read_shape(meshes, [each for each in worn if each.visible_get()])
    binding = yield from about([rig], share(bind(shape.surface, joints), 0, 0.95))
    require_paired(shape, joints.names, binding)
    warnings = install(rig, meshes, shape, joints, binding, named)
    if ANATOMY in rig:
        renames.remember_bones(rig)  # they are known by their places, which may have moved
    own = np.concatenate([shape.vertices[each] for each in meshes])
    bones = len(np.unique(binding.bones[own][binding.weights[own] > 0]))
    return SkinReport(rig.name, [each.name for each in meshes], len(own), bones, binding.rigid_pieces, warnings)


def _meshes_for(rig: Any, joints: Joints, worn: list[Any]) -> list[Any]:
    """The armature's own meshes. If it has none, those with no armature that lie round its bones."""
    bare = [each for each in choosing.shown_meshes() if not choosing.rig_of(each)]
    box = choosing.bounds(np.concatenate([joints.heads[joints.deform], joints.tails[joints.deform]]))
    if found := worn + [each for each in bare if each.parent == rig] or choosing.touching(box, bare):
        return found
    raise CreatureError(f"No mesh lies round the bones of '{rig.name}'. Move them into the mesh, or name it (--mesh).")


def about(objects: Sequence[Any], steps: Steps[T]) -> Steps[T]:
    """`steps`, whose refusal is the rest of a sentence about these objects."""
    try:
        return (yield from steps)
    except CreatureError as error:
        more = f" with {len(objects) - 1} more" * (len(objects) > 1)
        raise CreatureError(f"'{objects[0].name}'{more} {error}") from None


def install(
    rig: Any, meshes: Sequence[Any], shape: Shape, joints: Joints, binding: Binding, stale: Collection[str]
) -> list[str]:
    """Returns warnings. `stale` names the vertex groups that the new weights replace."""
    movers = dict.fromkeys(filter(None, (groups.lost_mover(each, rig) for each in meshes)))
    for mesh in meshes:
        own = shape.vertices[mesh]
        groups.write_groups(mesh, joints.names, binding.bones[own], binding.weights[own], stale)
        groups.attach(mesh, rig, shape.places[mesh])
    bpy.context.view_layer.update()
    return [
        f"The animation of '{each.name}' no longer moves these meshes. To keep it, parent '{rig.name}' to it."
        for each in movers
        if each.type != "ARMATURE"
    ] + [
        f"'{each.name}' is no mesh, so it does not bend. Convert it to one and skin that, or parent it to a bone."
        for each in choosing.unbindable_beside(meshes)
    ]
