"""Reads an armature into arrays."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ..errors import CreatureError
from ..hints import hinted
from ..motion.analysis.flesh import find_ends, find_flesh, spare_ends
from ..motion.math.rotations import Floats
from ..motion.model.skeleton import Skeleton
from ..storage import folded, listed, suggestion
from .skins import read_skin

MOST_BONES = 5000
_PROPS_ALONE = 3, 0.1  # bones, and their share of all: a rig with no more skin than that is bare, and holds props


def pose_bones(rig: bpy.types.Object) -> list[bpy.types.PoseBone]:
    """Parents first, which is the order of every array over bones."""
    return [rig.pose.bones[bone.name] for bone in armature_of(rig).bones]


def bone_path(name: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(name)}"]'


def armature_of(rig: bpy.types.Object) -> bpy.types.Armature:
    data: Any = rig.data
    return data


def read_numbers(items: Any, name: str, *shape: int, kind: type = np.float32) -> Floats:
    values = np.empty((len(items), *shape), kind)
    items.foreach_get(name, values.ravel())
    return values.astype(float) if kind is np.float32 else values


def read_matrices(items: Any, name: str) -> Floats:
    return np.swapaxes(read_numbers(items, name, 4, 4), -1, -2)


def read_skeleton(rig: bpy.types.Object) -> Skeleton:
    if rig.type != "ARMATURE":
        raise CreatureError(f"'{rig.name}' is not an armature. Pick the creature's armature.")
    if rig.mode == "EDIT":
        raise CreatureError(f"'{rig.name}' is in Edit Mode. Leave it first.")
    bones = armature_of(rig).bones
    if not 0 < len(bones) <= MOST_BONES:
        raise CreatureError(f"'{rig.name}' has {len(bones)} bones. A creature needs from 1 to {MOST_BONES}.")
    names = tuple(bones.keys())
    index = {name: i for i, name in enumerate(names)}
    parents = np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones])
    deform, connected, inherits, local = (
        read_numbers(bones, flag, kind=bool)
        for flag in ("use_deform", "use_connect", "use_inherit_rotation", "use_local_location")
    )
    rest, lengths = read_matrices(bones, "matrix_local"), read_numbers(bones, "length")
    places, weights, props = read_skin(rig, index, deform)
    flesh, skinned, extent = None, np.zeros(len(names), bool), np.zeros(len(names))
    carriers = np.count_nonzero(np.bincount(weights.bones))
    if carriers > min(_PROPS_ALONE[0], _PROPS_ALONE[1] * len(names)):
        flesh, skinned, extent = find_flesh(rest, places, weights)
        skinned[list(props)], extent[list(props)] = True, lengths[list(props)]
    spare = spare_ends(parents, rest, lengths, skinned, extent, flesh) if flesh else np.zeros(len(names), bool)
    deform = deform & ~spare
    last = np.bincount(parents[~spare] + 1, minlength=len(names) + 1)[1:] == 0
    solved = np.array([any(each.type == "IK" for each in bone.constraints) for bone in pose_bones(rig)])
    if not flesh:
        marks_end = last & np.array([hinted(name, "end", "tip", "leaf", "nub") for name in names])
        skinned, extent = deform & ~marks_end, np.where(marks_end, 0, np.inf)
    reach, tips = find_ends(parents, rest, lengths, flesh, extent, last, solved)
    joined = connected & (parents >= 0)
    return Skeleton(names, parents, rest, lengths, deform, joined, ~inherits, ~local, skinned, reach, flesh, tips)


def scale_of(world: Floats) -> float:
    return float(np.cbrt(abs(np.linalg.det(world))))


def metres_per_unit(scene: Any) -> float:
    return scene.unit_settings.scale_length if scene.unit_settings.system != "NONE" else 1.0


def bone_numbers(rig: bpy.types.Object, known: tuple[str, ...], names: tuple[str, ...]) -> list[int]:
    """In any letter case, if only one bone is spelt so."""
    alike = [[each for each in known if folded(each) == folded(name)] for name in names]
    names = tuple(fits[0] if len(fits) == 1 else name for name, fits in zip(names, alike))
    for name in names:
        if name not in known:
            hint = suggestion(name, known) or f" Its bones: {listed(known)}."
            raise CreatureError(f"'{rig.name}' has no bone '{name}'.{hint}")
    return [known.index(name) for name in names]
