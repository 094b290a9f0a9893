"""Reads a sample of the vertices that a rig moves, with their weights."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ..motion.analysis.flesh import Weights
from ..motion.math import rotations as rot
from ..motion.math.rotations import Floats, Ints
from .geometry import meshes, modifiers
from .lookup import meshes_of

_VERTICES_READ = 1500  # of each mesh: weights can only be read one by one
_VERTICES_SORTED = 20_000  # of a large mesh, among which doubles are looked for
_BLOCKY = 250  # distinct places
_TELLS_APART = np.array([0.8191725, 0.6710436, 0.5497005])  # no two places of a mesh are alike along this


def read_skin(rig: bpy.types.Object, index: dict[str, int], deform: Any) -> tuple[Floats, Weights, set[int]]:
    """Places in armature space at rest, their weights, and the bones that hold a prop.

    A rigid mesh is a prop, and no flesh, if its bone or that bone's parent also has weights.
    """
    held = [(mesh, index.get(holder_bone(mesh, rig), -1)) for mesh in meshes_of(rig)]
    parts = [part for mesh, bone in held if bone < 0 for part in _weighted(mesh, rig, index, deform)]
    weighted, bones, props = {bone for _, own in parts for bone in np.unique(own.bones).tolist()}, rig.pose.bones, set()
    names = list(index)
    for mesh, bone in (each for each in held if each[1] >= 0):
        parent = bones[names[bone]].parent
        if bone in weighted or (parent and index[parent.name] in weighted):
            props.add(bone)
            continue
        _, places = _sample(mesh)
        whole = Weights(np.arange(len(places)), np.full(len(places), bone), np.ones(len(places)))
        parts.append((rot.move(rest_place(mesh, rig), places), whole))
    parts.append((np.zeros((0, 3)), Weights(np.zeros(0, int), np.zeros(0, int), np.zeros(0))))
    firsts = np.cumsum([0, *(len(places) for places, _ in parts)])
    entries = [own._replace(vertices=own.vertices + first) for (_, own), first in zip(parts, firsts)]
    return np.concatenate([places for places, _ in parts]), Weights(*map(np.concatenate, zip(*entries))), props


def _sample(mesh: Any) -> tuple[Ints, Floats]:
    """Some vertices' numbers and places. Of doubles one, but two in a blocky mesh, whose limbs may share corners."""
    places = _shaped_points(mesh)
    numbers = np.arange(0, len(places), len(places) // _VERTICES_SORTED + 1)
    keys = places[numbers] @ _TELLS_APART
    order = np.argsort(keys, kind="stable")
    changes = np.ones(len(keys) + 1, bool)
    changes[1:-1] = keys[order[1:]] != keys[order[:-1]]
    kept = changes[:-1] | (changes[1:] & (changes.sum() < _BLOCKY))
    numbers = np.sort(numbers[order[kept & np.isfinite(keys[order])]])
    numbers = numbers[:: len(numbers) // _VERTICES_READ + 1]
    return numbers, places[numbers].astype(float)


def _shaped_points(mesh: Any) -> Floats:
    blocks = modifiers.steady_keys(mesh.data)
    moves = (it.value * offsets for it, offsets in zip(blocks, modifiers.key_offsets(mesh, blocks)))
    return meshes.points(mesh.data) + sum(moves)


def _weighted(mesh: Any, rig: Any, index: dict[str, int], deform: Any) -> list[tuple[Floats, Weights]]:
    """The mesh, and its other half if a modifier mirrors it before the armature bends it."""
    (numbers, places), vertices, groups = _sample(mesh), mesh.data.vertices, mesh.vertex_groups.keys()
    found: list[float] = []
    for row, vertex in enumerate(numbers.tolist()):
        for each in vertices[vertex].groups:
            found += row, each.group, each.weight
    if not found:
        return []
    rows, numbers, weights = np.array(found, float).reshape(-1, 3).T
    halves = [(places, groups)]
    for modifier in mesh.modifiers:
        if modifier.type == "ARMATURE":
            break
        if modifier.type == "MIRROR" and modifier.show_viewport and any(modifier.use_axis):
            plane = modifier.mirror_object or mesh
            into = np.array(plane.matrix_world.inverted_safe() @ mesh.matrix_world)
            mirror = (
                np.linalg.pinv(into) @ np.diag(np.where(np.arange(4) == np.argmax(modifier.use_axis), -1, 1)) @ into
            )
            flipped = [bpy.utils.flip_name(name) if modifier.use_mirror_vertex_groups else name for name in groups]
            halves.append(
                (rot.move(mirror, places), [new if new in groups else old for old, new in zip(groups, flipped)])
            )
    # A hidden object's world matrix is not kept up to date.
    own = mesh.matrix_parent_inverse @ mesh.matrix_basis
    into_rig, parts = np.array(own if mesh.parent == rig else rig.matrix_world.inverted_safe() @ mesh.matrix_world), []
    for half, names in halves:
        bones = np.array([index.get(name, -1) for name in names] + [-1])[np.minimum(numbers, len(names)).astype(int)]
        counts = (bones >= 0) & deform[bones] & (weights > 0)
        parts.append((rot.move(into_rig, half), Weights(rows[counts].astype(int), bones[counts], weights[counts])))
    return parts


def holder_bone(mesh: Any, rig: bpy.types.Object) -> str:
    """The bone that a rigid prop hangs from. Empty for a skinned mesh."""
    if mesh.find_armature() == rig:
        return ""
    while mesh.parent and mesh.parent != rig:
        mesh = mesh.parent
    return mesh.parent_bone if mesh.parent_type == "BONE" else ""


def rest_place(part: Any, rig: Any) -> Floats:
    """Where a mesh is in the rest pose. A hidden object's world matrix is not kept up to date."""
    if part.parent is None:
        return np.array(rig.matrix_world.inverted_safe() @ part.matrix_basis)
    own = np.array(part.matrix_parent_inverse @ part.matrix_basis)
    if part.parent != rig:
        return rest_place(part.parent, rig) @ own
    if part.parent_type == "BONE" and (bone := rig.data.bones.get(part.parent_bone)):
        held = (
            np.eye(4)
            if bone.use_relative_parent
            else np.array(bone.matrix_local) @ rot.translation(bone.length * rot.Y)
        )
        return held @ own
    return own
