"""Reads Blender's meshes as arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...motion.math.rotations import Floats, Ints, cross


def read(items: Any, field: str, width: int, dtype: type = np.float32) -> Floats:
    values = np.empty((len(items), width), dtype)
    items.foreach_get(field, values.ravel())
    return values


def points(mesh: Any) -> Floats:
    stored = _stored(mesh, "position")
    return read(stored, "vector", 3) if stored else read(mesh.vertices, "co", 3)


def corner_vertices(mesh: Any) -> Ints:
    stored = _stored(mesh, ".corner_vert")
    return (read(stored, "value", 1, np.int32) if stored else read(mesh.loops, "vertex_index", 1, np.int32))[:, 0]


def edges(mesh: Any) -> Ints:
    stored = _stored(mesh, ".edge_verts")
    return read(stored, "value", 2, np.int32) if stored else read(mesh.edges, "vertices", 2, np.int32)


def triangle_corners(mesh: Any) -> Ints:
    return read(mesh.loop_triangles, "loops", 3, np.uint32).view(np.int32)  # as Blender holds them, so in one copy


def triangles(mesh: Any) -> Ints:
    return corner_vertices(mesh)[triangle_corners(mesh)]


def triangle_slots(mesh: Any) -> Ints:
    """The material slot of each."""
    if mesh.is_editmode:
        return read(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0]
    if not (stored := _stored(mesh, "material_index")):
        return np.zeros(len(mesh.loop_triangles), np.int32)
    return read(stored, "value", 1, np.int32)[read(mesh.loop_triangle_polygons, "value", 1, np.int32)[:, 0], 0]


def corner_slots(mesh: Any) -> Ints:
    """The material slot that each shows: the last, for a face whose own is gone."""
    slots = np.minimum(read(mesh.polygons, "material_index", 1, np.int32)[:, 0], max(len(mesh.materials) - 1, 0))
    return np.repeat(slots, read(mesh.polygons, "loop_total", 1, np.int32)[:, 0])


def _stored(mesh: Any, name: str) -> Any:
    """An attribute is copied whole, a hundred times as fast as its items are read. In Edit Mode it is empty."""
    return getattr(mesh.attributes.get(name), "data", None)


def barycentric(points: Floats, corners: Floats) -> Floats:
    """(n, 3): the share of each of `corners` (n, 3, 3) in `points` (n, 3), which lie in those triangles."""
    spokes = corners - points[:, None]
    areas = np.linalg.norm(cross(np.roll(spokes, -1, axis=1), np.roll(spokes, -2, axis=1)), axis=-1) + 1e-20
    return areas / areas.sum(axis=1, keepdims=True)
