"""Picks the meshes that make up one creature."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...errors import CreatureError
from ...hints import hinted
from ...motion.math import rotations as rot
from ...motion.math.rotations import Floats
from ...storage import folded, listed, suggestion
from .. import lookup

_FLOOR = 0.1, 0.9  # a floor is at most so thick, of its width, and at least so wide each way, of all that stands on it
_TOUCHES = 0.05  # of a creature's size: a mesh that is so near belongs to it
_OUTSIZE = 6  # times a creature's size: a mesh so large is its surroundings


def rig_of(mesh: Any) -> Any:
    """The armature that bends or carries a mesh, or None."""
    skins = (each.object for each in mesh.modifiers if each.type == "ARMATURE" and each.object)
    while mesh.parent and mesh.parent_type not in ("BONE", "ARMATURE"):
        mesh = mesh.parent
    return next(skins, mesh.parent)


def shown_meshes() -> list[Any]:
    """Those of the scene that a player would see, less a floor."""
    shapes = {bone.custom_shape for rig in bpy.data.objects if rig.pose for bone in rig.pose.bones}
    meshes = [
        each
        for each in bpy.context.scene.objects
        if _has_faces(each) and each.visible_get() and not each.hide_render and each not in shapes
        if not hinted(each.name, "ucx", "collider", "collision")
    ]
    boxes = np.array([box_of(each) for each in meshes])
    return [mesh for at, mesh in enumerate(meshes) if not _is_floor(at, boxes)]


def meshes_of(rig: Any) -> list[Any]:
    """Those that it bends or carries, shown or not, that are in a scene."""
    return [each for each in lookup.meshes_of(rig) if each.users_scene and _has_faces(each)]


def named_meshes(names: Sequence[str]) -> list[Any]:
    """Those objects in any letter case, and the shown meshes that hang from them."""
    objects, found = bpy.context.scene.objects, []
    for name in names:
        alike = [each for each in objects if folded(each.name) == folded(name)]
        if not (named := objects.get(name) or next(iter(alike), None)):
            known = [each.name for each in objects if _has_faces(each)]
            raise CreatureError(f"There is no mesh '{name}'.{suggestion(name, known)} Meshes: {listed(known)}.")
        own = [
            each
            for each in (named, *named.children_recursive)
            if _has_faces(each) and (each == named or each.visible_get())
        ]
        if not own:
            raise CreatureError(f"'{named.name}' is no mesh with faces. Convert it to one, or pick another.")
        found += own
    return list(dict.fromkeys(found))


def touching(box: Floats, meshes: Sequence[Any]) -> list[Any]:
    """Those that touch `box` (2, 3), or one another from there, and are not its surroundings."""
    boxes, is_taken = np.array([box_of(each) for each in meshes]).reshape(-1, 2, 3), np.zeros(len(meshes), bool)
    while True:
        size = np.ptp(box, axis=0).max()
        gaps = np.maximum(boxes[:, 0] - box[1], box[0] - boxes[:, 1]).max(axis=1)
        is_new = ~is_taken & (gaps < _TOUCHES * size) & (np.ptp(boxes, axis=1).max(axis=1) < _OUTSIZE * size)
        if not is_new.any():
            return [mesh for mesh, taken in zip(meshes, is_taken) if taken]
        is_taken |= is_new
        box = bounds(np.concatenate([box, *boxes[is_new]]))


def unbindable_beside(meshes: Sequence[Any]) -> list[Any]:
    """The curves, texts and metaballs that show on the body and hang from no bone."""
    shapes = [
        each
        for each in bpy.context.scene.objects
        if each.type in ("CURVE", "SURFACE", "FONT", "META") and each.visible_get() and not each.hide_render
        if not rig_of(each) and _shows_faces(each)
    ]
    return touching(bounds(np.concatenate([box_of(each) for each in meshes])), shapes)


def _shows_faces(shape: Any) -> bool:
    evaluated = shape.evaluated_get(bpy.context.evaluated_depsgraph_get())
    count = len(getattr(evaluated.to_mesh(), "polygons", ()))
    evaluated.to_mesh_clear()
    return count > 0


def box_of(mesh: Any) -> Floats:
    """(2, 3), in the world."""
    return bounds(rot.move(np.array(mesh.matrix_world), np.array(mesh.bound_box)))


def bounds(points: Floats) -> Floats:
    return np.array([points.min(axis=0), points.max(axis=0)])


def _has_faces(each: Any) -> bool:
    return each.type == "MESH" and len(each.data.polygons) > 0


def _is_floor(at: int, boxes: Floats) -> bool:
    (thick, wide), sides = _FLOOR, boxes[at, 1] - boxes[at, 0]
    if len(boxes) == 1 or sides[2] > thick * sides[:2].min():
        return False
    rest = bounds(np.delete(boxes, at, axis=0).reshape(-1, 3))
    spans = rest[1] - rest[0]
    return bool(boxes[at, 1, 2] < rest[0, 2] + thick * spans[2] and (sides[:2] > wide * spans[:2]).any())
