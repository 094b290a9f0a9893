"""Binds a mesh to an armature: its vertex groups, its modifier and its parent. Its other groups stay."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...errors import CreatureError
from ...motion.math.rotations import Floats, Ints
from .. import compat, ownership
from ..geometry.weights import read_weights

_STEPS = 1024  # of a weight: all vertices that have the same are added to a group in one call
_FACT = "weights"
_MOVES = "location", "rotation", "scale", "delta_"
_CARRIERS = "ARMATURE", "CHILD_OF", "CLAMP_TO", "COPY_LOCATION", "COPY_TRANSFORMS", "FOLLOW_PATH"  # constraints


def require_bindable(mesh: Any) -> None:
    if mesh.library or mesh.data.library or mesh.override_library:
        raise CreatureError(f"'{mesh.name}' comes from a library, so it cannot take weights. Make it local first.")
    if mesh.mode == "EDIT":
        raise CreatureError(f"'{mesh.name}' is in Edit Mode. Leave it first.")
    if _is_animated(mesh):
        raise CreatureError(
            f"'{mesh.name}' is animated as an object, which would move it off its bones. Clear that animation, or "
            "keep it with Add Armature, as every other command does."
        )
    if held := [each for each in mesh.constraints if each.type in _CARRIERS and each.enabled and each.influence]:
        raise CreatureError(
            f"The constraint '{held[0].name}' of '{mesh.name}' would move it off its bones. Apply it first."
        )


def _is_animated(owner: Any) -> bool:
    if not (data := owner.animation_data):
        return False
    strips = (strip for track in data.nla_tracks if data.use_nla and not track.mute for strip in track.strips)
    actions = filter(None, (data.action, *(each.action for each in strips if not each.mute)))
    return any(curve.data_path.startswith(_MOVES) for action in actions for curve in compat.curves(action, owner))


def lost_mover(mesh: Any, rig: Any) -> Any:
    """The animated object that a mesh hangs from, and will not follow once it hangs from `rig`. Or None."""
    kept = _ancestors(rig)
    lost = (each for each in _ancestors(mesh) if each != rig and each not in kept)
    return next(filter(_is_animated, lost), None)


def _ancestors(child: Any) -> list[Any]:
    return [child.parent, *_ancestors(child.parent)] if child.parent else []


def has_others_weights(mesh: Any, bones: Collection[str]) -> bool:
    """Whether the groups of those names hold weights that are not just as we left them."""
    numbers = [each.index for each in mesh.vertex_groups if each.name in bones]
    if not numbers:
        return False
    vertices, groups, weights = read_weights(mesh.data)
    own = np.isin(groups, numbers)
    return bool(own.any()) and (ownership.as_made(mesh) or {}).get(_FACT) != _digest(vertices[own], weights[own])


def _digest(vertices: Ints, weights: Floats) -> str:
    """Names play no part, so a bone may be renamed."""
    return ownership.digest(
        np.sort(vertices.astype(np.int64) * (8 * _STEPS) + np.rint(weights * 4 * _STEPS).astype(np.int64)).tobytes()
    )


def write_groups(mesh: Any, names: Sequence[str], bones: Ints, weights: Floats, stale: Collection[str]) -> None:
    """`bones` (vertices, k) count in `names`, the strongest first. The weights of the groups in `stale` go."""
    if mesh.data.users - mesh.data.use_fake_user > 1:  # weights are kept in the mesh, and each copy needs its own
        mesh.data = mesh.data.copy()
    steps = np.rint(weights * _STEPS).astype(int)
    steps[:, 0] += _STEPS - steps.sum(axis=1)
    vertices, columns = np.nonzero(steps)
    keys = bones[vertices, columns] * (_STEPS + 1) + steps[vertices, columns]
    used = [names[int(each)] for each in np.unique(keys // (_STEPS + 1))]
    if any(each.type == "MIRROR" for each in mesh.modifiers):  # it swaps a group only for one that is there
        used += [other for each in used if (other := bpy.utils.flip_name(each)) in names]
    groups, everyone = mesh.vertex_groups, list(range(len(steps)))
    for group in [each for each in groups if each.name in stale]:
        if group.name in used:
            group.remove(everyone)
        else:
            groups.remove(group)
    found = {name: groups.get(name) or groups.new(name=name) for name in used}
    order = np.argsort(keys, kind="stable")
    values, firsts = np.unique(keys[order], return_index=True)
    members = vertices[order].tolist()
    for key, first, last in zip(values.tolist(), firsts.tolist(), [*firsts[1:].tolist(), None]):
        bone, step = divmod(key, _STEPS + 1)
        found[names[int(bone)]].add(members[first:last], step / _STEPS, "REPLACE")
    ownership.restamp(mesh, {_FACT: _digest(vertices, steps[vertices, columns] / _STEPS)})


def attach(mesh: Any, rig: Any, place: Floats) -> None:
    """The mesh stays at `place` in the world, and keeps its own location, rotation and scale."""
    skins = [each for each in mesh.modifiers if each.type == "ARMATURE"]
    if own := [each for each in skins if each.object == rig]:
        if not any(each.use_vertex_groups for each in own):  # it went by envelopes
            own[0].use_vertex_groups, own[0].use_bone_envelopes = True, False
    else:
        for each in skins:
            mesh.modifiers.remove(each)
        mesh.modifiers.new("Armature", "ARMATURE").object = rig
        at = last = len(mesh.modifiers) - 1
        while at and mesh.modifiers[at - 1].type == "SUBSURF":  # the cage is bent, and then smoothed
            at -= 1
        if mesh.modifiers[last].type == "ARMATURE":
            mesh.modifiers.move(last, at)
    if (mesh.parent, mesh.parent_type) != (rig, "OBJECT") and rig.parent != mesh:
        mesh.parent, mesh.parent_type = rig, "OBJECT"
        world = Matrix(place.tolist())
        mesh.matrix_parent_inverse = rig.matrix_world.inverted_safe() @ world @ mesh.matrix_basis.inverted_safe()
