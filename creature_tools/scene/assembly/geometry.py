"""A part's surface and weights as arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy  # noqa: F401  with the wheel, mathutils only exists after it
import numpy as np
from mathutils.bvhtree import BVHTree

from ...motion.math.rotations import Floats, Ints, cross, norm, unit
from ..geometry.meshes import barycentric

_FAR = 1e30  # Blender casts in single precision
_WELD = 1e-5  # of a part's size: vertices closer than this differ only by rounding


@dataclass(frozen=True)
class Weights:
    """One row for each weight that is not zero."""

    groups: tuple[str, ...]
    vertex: Ints
    group: Ints
    weight: Floats

    @classmethod
    def of(cls, table: Floats, groups: Sequence[str]) -> Weights:
        """From a mesh's `weight_table`."""
        vertex, group, weight = table.T
        named = (group < len(groups)) & (weight > 0)
        return cls(tuple(groups), vertex[named].astype("i4"), group[named].astype("i4"), weight[named].astype("f4"))

    def used(self) -> list[str]:
        return list(dict.fromkeys(self.groups[index] for index in np.unique(self.group)))

    def dense(self, vertices: int, groups: Sequence[str]) -> Floats:
        """(vertices, groups)."""
        places = {name: index for index, name in enumerate(groups)}
        column = np.array([places.get(name, -1) for name in self.groups], int)[self.group]
        width = len(groups) + 1  # groups of one name add up
        table = np.bincount(self.vertex * width + column % width, self.weight, vertices * width)
        return table.reshape(vertices, width)[:, :-1].astype(np.float32)


@dataclass
class Geometry:
    """At rest, in the world."""

    points: Floats
    triangles: Ints
    weights: Weights
    bones: list[str]  # that move it
    strongest: Ints  # for each vertex, an index into `bones`

    @cached_property
    def bounds(self) -> Floats:
        axes = self.points.T.copy()  # numpy is slow to reduce a column
        return np.array([axes.min(axis=1), axes.max(axis=1)]) if len(self.points) else np.zeros((2, 3))

    @cached_property
    def size(self) -> float:
        return float(np.ptp(self.bounds, axis=0).max())

    @cached_property
    def tree(self) -> Any:
        return BVHTree.FromPolygons(self.points.tolist(), self.triangles.tolist(), all_triangles=True)

    def face_normals(self, faces: Ints) -> Floats:
        a, b, c = self.points[self.triangles[faces].T]
        normals = cross(b - a, c - a)
        return normals / np.maximum(norm(normals), 1e-30)[:, None]

    def nearest(self, points: Floats) -> tuple[Ints, Floats, Floats]:
        """For each point, the nearest spot on it: its triangle's vertices, the share of each, and the distance."""
        spots, _, faces, distances = map(np.array, zip(*map(self.tree.find_nearest, points.tolist())))
        return self.triangles[faces], barycentric(spots, self.points[self.triangles[faces]]), distances

    @cached_property
    def welded(self) -> tuple[Ints, Ints]:
        """Files split vertices along seams. These are one vertex for each place, and each vertex's place."""
        cell = max(self.size, 1e-9) * _WELD
        grid = np.round((self.points - self.bounds[0]) / cell).astype(np.int64)
        _, first, place = np.unique(grid @ (1 << 40, 1 << 20, 1), return_index=True, return_inverse=True)
        return first, place

    @cached_property
    def corners(self) -> Ints:
        """The triangles, by place."""
        return self.welded[1][self.triangles]

    @cached_property
    def edges(self) -> tuple[Ints, Ints]:
        """The two places of each."""
        ends, count = np.sort(self.corners[:, [0, 1, 1, 2, 0, 2]].reshape(-1, 2), axis=1), len(self.welded[0])
        return np.divmod(np.unique(ends[:, 0] * count + ends[:, 1]), count)

    @cached_property
    def normals(self) -> Floats:
        """For each place."""
        a, b, c = self.points[self.triangles.T]
        areas, places = np.repeat(cross(b - a, c - a), 3, axis=0), self.corners.ravel()
        sums = np.stack([np.bincount(places, each, len(self.welded[0])) for each in areas.T], axis=1)
        return unit(sums / max(float(np.abs(sums).max(initial=0)), 1e-30))


def cast(tree: Any, starts: Floats, ways: Floats, reach: Floats | float = _FAR) -> tuple[Ints, Floats]:
    """For each ray, the first face of the tree that it meets and how far off that is, or -1 and NaN."""
    faces, gaps = np.full(len(starts), -1), np.full(len(starts), np.nan)
    hits = map(tree.ray_cast, starts.tolist(), ways.tolist(), np.broadcast_to(reach, len(faces)).tolist())
    found = np.array([(row, hit[2], hit[3]) for row, hit in enumerate(hits) if hit[0]]).reshape(-1, 3)
    rows = found[:, 0].astype(int)
    faces[rows], gaps[rows] = found[:, 1], found[:, 2]
    return faces, gaps
