"""Applies an object's modifiers, to each of its shape keys too."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from ...motion.math import rotations as rot
from ...motion.math.rotations import Floats, Ints
from .. import compat
from . import meshes
from .editing import Shape, clear_shapes
from .weights import read_weights

# Each viewport setting, and the one that takes its place in a render.
_FOR_RENDER = {"SUBSURF": ("levels", "render_levels"), "MULTIRES": ("levels", "render_levels")}
_FOR_RENDER |= {"SCREW": ("steps", "render_steps"), "OCEAN": ("viewport_resolution", "resolution")}
# Shares of a shape key. A seam that opens at the whole key holds at a small one; less drowns in single precision.
_SHARES = (1, 1 / 8, 1 / 64, 1 / 512)
_MOST_STRETCH = 1.2  # of the summed edges: vertices that only come in another order make them far longer


def as_rendered(copy: Any) -> None:
    """Gives a copy of an object its render settings in the viewport. A curve or metaball must have data of its own."""
    for modifier in copy.modifiers:
        modifier.show_viewport = modifier.show_render
        if pair := _FOR_RENDER.get(modifier.type):
            setattr(modifier, pair[0], getattr(modifier, pair[1]))
    if copy.type in ("CURVE", "SURFACE", "FONT") and copy.data.render_resolution_u:
        for each in (copy.data, *copy.data.splines):
            each.resolution_u = copy.data.render_resolution_u
    elif copy.type == "META":
        copy.data.resolution = copy.data.render_resolution


def key_values(shown: Any, graph: Any) -> Floats:
    """How much of each relative shape key, but the basis, an object shows in `graph`."""
    blocks = shown.data.shape_keys.evaluated_get(graph).key_blocks
    values = meshes.read(blocks, "value", 1)[:, 0].astype(float)
    if shown.show_only_shape_key:
        values = (np.arange(len(blocks)) == shown.active_shape_key_index).astype(float)
    return (values * ~meshes.read(blocks, "mute", 1, bool)[:, 0])[1:]


def steady_keys(mesh: Any) -> list[Any]:
    """The shape keys that are on and stay as they are set, as a character creator leaves a body."""
    if not ((keys := mesh.shape_keys) and keys.use_relative):
        return []
    curves = []
    if played := keys.animation_data:
        curves = [*played.drivers, *(compat.curves(played.action, keys) if played.action else ())]
    moving = {each.data_path for each in curves}
    return [it for it in keys.key_blocks[1:] if it.value and not it.mute and it.path_from_id("value") not in moving]


def applied(copy: Any, graph: Any) -> tuple[Any, dict[str, Shape]]:
    """A new mesh of what the modifiers make of the basis, and its shapes, in the object's space.

    `copy` is a mesh object in `graph`, whose armatures are at rest. It ends as it began.
    """
    original, keys = copy.data, copy.data.shape_keys
    if not (keys and keys.use_relative):
        return _evaluated(copy, graph), {}
    graph.update()
    blocks, values = keys.key_blocks, key_values(copy, graph).tolist()
    basis, offsets = meshes.read(blocks[0].data, "co", 3), key_offsets(copy, blocks[1:])
    copy.data = bare = original.copy()
    try:
        pinned = copy.show_only_shape_key, copy.active_shape_key_index
        clear_shapes(copy)
        _place(bare, basis)
        mesh = _evaluated(copy, graph)
        if _is_modified(copy):
            offsets = [_through_modifiers(copy, graph, basis, each, mesh) for each in offsets]
    finally:
        copy.data = original
        bpy.data.meshes.remove(bare)
    copy.show_only_shape_key, copy.active_shape_key_index = pinned
    return mesh, {
        block.name: Shape(moved, value, (min(block.slider_min, value), max(block.slider_max, value)))
        for block, moved, value in zip(blocks[1:], offsets, values)
    }


def _is_modified(copy: Any) -> bool:
    return copy.parent_type == "LATTICE" or any(it.show_viewport and it.type != "ARMATURE" for it in copy.modifiers)


def _evaluated(copy: Any, graph: Any) -> Any:
    if not (_is_modified(copy) or copy.data.shape_keys):
        return copy.data.copy()
    graph.update()
    return bpy.data.meshes.new_from_object(copy.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph)


def _place(mesh: Any, points: Floats) -> None:
    mesh.vertices.foreach_set("co", points.astype(np.float32).ravel())
    mesh.update()


def key_offsets(shown: Any, blocks: Any) -> list[Floats]:
    """What each key adds to the key that it is relative to, within its vertex group."""
    found = []
    weights = read_weights(shown.data) if any(block.vertex_group for block in blocks) else None
    for block in blocks:
        offsets = meshes.read(block.data, "co", 3) - meshes.read(block.relative_key.data, "co", 3)
        if weights and (group := shown.vertex_groups.get(block.vertex_group)):
            inside = weights[1] == group.index
            offsets *= np.bincount(weights[0][inside], weights[2][inside], len(offsets))[:, None]
        found.append(offsets)
    return found


def _through_modifiers(copy: Any, graph: Any, basis: Floats, offsets: Floats, mesh: Any) -> Floats:
    """The offsets on `mesh`. Where a key changes what the modifiers build, a share of it is measured and enlarged."""
    points = meshes.points(mesh)
    if not offsets.any():
        return np.zeros_like(points)
    for share in _SHARES:
        _place(copy.data, basis + share * offsets)
        graph.update()
        shown = copy.evaluated_get(graph).data
        if has_same_vertices(shown, mesh):
            return (meshes.points(shown) - points) / share
    return offsets[nearest(basis, points)]


def has_same_vertices(mesh: Any, other: Any) -> bool:
    """Whether two meshes have the same vertices in the same order, wherever they are. Diagonals may differ."""
    if len(mesh.vertices) != len(other.vertices):
        return False
    points, own, others = meshes.points(mesh), meshes.edges(mesh), meshes.edges(other)
    return np.array_equal(own, others) or _summed(points, others) <= _MOST_STRETCH * _summed(points, own)


def _summed(points: Floats, edges: Ints) -> float:
    return float(rot.norm(points[edges[:, 0]] - points[edges[:, 1]]).sum())


def nearest(points: Floats, to: Floats) -> Ints:
    """For each of `to`, the index of the nearest of `points`."""
    tree = KDTree(len(points))
    for index, point in enumerate(points.tolist()):
        tree.insert(point, index)
    tree.balance()
    return np.array([tree.find(point)[1] for point in to.tolist()], int)
