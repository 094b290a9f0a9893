"""Makes the armature of a proposed skeleton, and reads any armature's joints."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...motion.analysis.binding.segments import Joints
from ...motion.analysis.shape.proposal import Proposal
from ...motion.math import rotations as rot
from .. import annotations, lookup, ownership
from ..rigs import armature_of, read_numbers
from ..scenes import in_edit_mode
from .marks import FOUND


def build(proposal: Proposal, name: str, beside: Any) -> Any:
    """It goes into a collection of the object `beside`, if the scene shows one."""
    data: Any = bpy.data.armatures.new(name)
    with in_edit_mode(data):
        for each in proposal.bones:
            bone = data.edit_bones.new(each.name)
            bone.head, bone.tail, bone.use_deform = each.head, each.tail, each.deforms
            bone.align_roll(rot.cross(each.hinge, each.tail - each.head))
            if each.parent:
                bone.parent = data.edit_bones[each.parent]
                bone.use_connect = bone.parent.use_deform and bone.parent.tail == bone.head
    data.use_mirror_x = proposal.is_symmetric  # a joint that is moved in Edit Mode takes its twin along
    rig = bpy.data.objects.new(name, data)
    rig.matrix_world, rig.show_in_front = Matrix(proposal.place.tolist()), True
    shown = _shown_collections(bpy.context.view_layer.layer_collection)
    next((each for each in beside.users_collection if each in shown), bpy.context.scene.collection).objects.link(rig)
    bpy.context.view_layer.update()
    annotations.store_anatomy(rig, proposal.anatomy)
    ownership.restamp(rig, {FOUND: _facts(rig)})
    return rig


def _shown_collections(layer: Any) -> list[Any]:
    if layer.exclude or layer.hide_viewport or layer.collection.hide_viewport:
        return []
    return [layer.collection, *(each for child in layer.children for each in _shown_collections(child))]


def is_spare(rig: Any) -> bool:
    """Whether it is a skeleton of ours that nobody has edited, rigged or animated."""
    made = (ownership.as_made(rig) or {}).get(FOUND)
    return made == _facts(rig) and not rig.animation_data and not lookup.clips_of(rig)


def _facts(rig: Any) -> str:
    bones = armature_of(rig).bones
    places = [read_numbers(bones, each, 3).tobytes() for each in ("head_local", "tail_local")]
    added = sum(len(each.constraints) for each in rig.pose.bones)
    return ownership.digest(bones.keys(), *places, added, rig.get(annotations.ANATOMY))


def read_joints(rig: Any) -> Joints:
    """In the world."""
    bones, world = armature_of(rig).bones, np.array(rig.matrix_world)
    index = {name: at for at, name in enumerate(bones.keys())}
    parents = np.array([index[each.parent.name] if each.parent else -1 for each in bones], int)
    heads, tails = (rot.move(world, read_numbers(bones, each, 3)) for each in ("head_local", "tail_local"))
    return Joints(tuple(index), parents, heads, tails, read_numbers(bones, "use_deform", kind=bool))
