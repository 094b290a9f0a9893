"""Shapes, colours, locks and bone collections."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...motion.rigging.blueprint import CONTROLS, FK, GROUPS, MECHANISM, OFFSETS, SKELETON, Blueprint
from ..rigs import armature_of
from .record import BEFORE, MADE
from .shapes import shape

# The theme's own sets are too dark to see as thin wires.
_COLOURS = {"left": (0.2, 0.55, 1.0), "right": (1.0, 0.25, 0.25), "middle": (1.0, 0.75, 0.1), "fk": (0.3, 0.7, 0.3)}
_STATES = ("normal", "select", "active")
_SHAPE_VECTORS = ("custom_shape_translation", "custom_shape_rotation_euler", "custom_shape_scale_xyz")


def our_collections(rig: bpy.types.Object) -> dict[str, Any]:
    return {each[MADE]: each for each in armature_of(rig).collections_all if MADE in each}


def dress(rig: bpy.types.Object, plan: Blueprint) -> None:
    groups = {name: bone.group for name, bone in plan.bones.items()}
    for name, planned in plan.bones.items():
        bone: Any = rig.pose.bones[name]
        free = planned.free
        bone.lock_location, bone.lock_scale = [("l" not in free,) * 3, ("s" not in free,) * 3]
        bone.lock_rotation = ("r" not in free, "r" not in free and "y" not in free, "r" not in free)
    for look in plan.looks:
        bone = rig.pose.bones[look.bone]
        if look.bone not in plan.bones:
            _remember(bone)
            groups[look.bone] = FK if look.colour == "fk" else CONTROLS
        local = np.linalg.inv(np.array(rig.pose.bones[look.at or look.bone].bone.matrix_local)) @ look.matrix
        location, rotation, scale = Matrix(local.tolist()).decompose()
        for name, value in zip(_SHAPE_VECTORS, (location, rotation.to_euler(), scale), strict=True):
            setattr(bone, name, value)
        bone.custom_shape, bone.use_custom_shape_bone_size = shape(look.shape), False
        bone.custom_shape_transform = rig.pose.bones.get(look.at)
        colour = np.array(_COLOURS[look.colour])
        _paint(bone, "CUSTOM", [*colour, *(0.6 + 0.4 * colour), 1, 1, 1])
        bone.custom_shape_wire_width = 1 if look.colour == "fk" else 2
    for bone in armature_of(rig).bones if plan.body else ():  # drawn in front, these would bury the controls
        if bone.use_deform and all(MADE in each for each in bone.collections):
            groups.setdefault(bone.name, SKELETON)
    _collect(rig, groups)
    if BEFORE not in rig:
        rig[BEFORE] = {"show_in_front": rig.show_in_front}
        rig.show_in_front = True


def _paint(bone: Any, palette: str, colours: list[float]) -> None:
    bone.color.palette = palette
    for state, colour in zip(_STATES, np.reshape(colours, (3, 3)).tolist(), strict=True):
        setattr(bone.color.custom, state, colour)


def _collect(rig: bpy.types.Object, groups: dict[str, str]) -> None:
    armature, ours = armature_of(rig), our_collections(rig)
    active = armature.collections.active_name
    for group in GROUPS:
        if group not in ours and group in groups.values():
            ours[group] = armature.collections.new(group)
            ours[group][MADE], ours[group].is_visible = group, group not in (MECHANISM, OFFSETS, SKELETON)
        elif group in ours and group not in groups.values():
            armature.collections.remove(ours.pop(group))
    armature.collections.active_name = active
    for name, group in groups.items():
        bone = armature.bones[name]
        if MADE in rig.pose.bones[name]:  # a new bone joins whichever collection is active
            bone.collections.clear()
        ours[group].assign(bone)


def _remember(bone: Any) -> None:
    if BEFORE not in bone:
        before = {name: list(getattr(bone, name)) for name in _SHAPE_VECTORS}
        before |= {name: getattr(bone, name) for name in ("use_custom_shape_bone_size", "custom_shape_wire_width")}
        before |= {"custom_shape": bone.custom_shape} if bone.custom_shape else {}
        before |= {"at": bone.custom_shape_transform.name if bone.custom_shape_transform else ""}
        colours = [part for state in _STATES for part in getattr(bone.color.custom, state)]
        bone[BEFORE] = before | {"palette": bone.color.palette, "colours": colours}


def undress(rig: bpy.types.Object) -> None:
    """Gives the artist's own bones their looks back."""
    bones: Any = rig.pose.bones
    collections = our_collections(rig).values()
    for bone in bones:
        if BEFORE in bone:
            before = bone[BEFORE].to_dict()
            _paint(bone, before.pop("palette"), before.pop("colours"))
            bone.custom_shape_transform = bones.get(before.pop("at"))
            for name, value in ({"custom_shape": None} | before).items():
                setattr(bone, name, value)
            del bone[BEFORE]
            for collection in collections:
                collection.unassign(bone.bone)
