"""What the renderer draws: triangles of one colour each, or a mesh with its textures and smooth normals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...motion.math.rotations import Floats, Ints, cross, move, norm, perpendicular, unit
from ..geometry import meshes
from ..materials import Colours

_STICK_PAINT = (0.8, 0.8, 0.8, 0)
_STICK_RADIUS, _STICK_WAIST = 0.1, 0.2  # of a bone's length, as in Blender's octahedral bones
_THINNEST, _THICKEST = 0.006, 0.016  # of the skeleton's size: a finger shows, and a spine hides no leg
_FINEST_GRID = 256  # cells across: about a pixel each in a preview
_OCTAHEDRON = np.array([(tip, 2 + side, 2 + (side + 1) % 4) for tip in (0, 1) for side in range(4)])


@dataclass(frozen=True)
class Surface:
    points: Floats  # (points, 3)
    triangles: Ints  # (triangles, 3)
    paint: Floats  # (triangles, 4): linear red, green and blue, and how much it glows

    def moved(self, matrix: Floats) -> Surface:
        return replace(self, points=(self.points @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32))

    def thinned(self, most_triangles: int) -> Surface:
        """With points merged on an ever coarser grid, until few enough triangles are left."""
        surface, cells = self, _FINEST_GRID
        while len(surface.triangles) > most_triangles:
            spread = surface.points - surface.points.min(axis=0)
            cell = (spread * ((cells - 1) / max(spread.max(), 1e-30))).astype(np.int32)
            _, kept, merged = np.unique(cell @ (cells**2, cells, 1), return_index=True, return_inverse=True)
            a, b, c = corners = merged[surface.triangles.T]
            whole = (a != b) & (b != c) & (a != c)
            surface, cells = Surface(surface.points[kept], corners.T[whole], surface.paint[whole]), cells * 2 // 3
        return surface


class TexturedMesh:
    """A Blender mesh, placed by `matrix`. Its materials read object properties from `wearer`."""

    def __init__(self, mesh: Any, matrix: Floats, materials: Sequence[Any], wearer: Any, colours: Colours) -> None:
        self.points, self.triangles = move(matrix, meshes.points(mesh)), meshes.triangles(mesh)
        self._materials, self._wearer, self._colours = list(materials), wearer, colours
        self._slots = meshes.triangle_slots(mesh)
        loops = meshes.triangle_corners(mesh)
        layer = next((each for each in mesh.uv_layers if each.active_render), None)
        self.uv = (meshes.read(layer.uv, "vector", 2) if layer else np.zeros((len(mesh.loops), 2)))[loops]
        self.normals = (meshes.read(mesh.corner_normals, "vector", 3) @ np.linalg.pinv(matrix[:3, :3]))[loops]

    def paint(self, faces: Ints, uv: Floats) -> Floats:
        """As `Surface.paint`, for a place `uv` (n, 2) on each of `faces` (n,)."""
        paint, slots = np.empty((len(faces), 4), np.float32), self._slots[faces]
        for slot in np.unique(slots):
            material = self._materials[slot] if slot < len(self._materials) else None
            paint[slots == slot] = self._colours.paint(material, self._wearer, uv[slots == slot])
        return paint


def merged(parts: Sequence[Surface | TexturedMesh]) -> tuple[Floats, Ints]:
    """The points and triangles of all as one mesh."""
    starts = np.cumsum([0, *(len(each.points) for each in parts)])
    triangles = np.concatenate([each.triangles + start for each, start in zip(parts, starts)])
    return np.concatenate([each.points for each in parts]), triangles


def joined(surfaces: Sequence[Surface]) -> Surface:
    return Surface(*merged(surfaces), np.concatenate([surface.paint for surface in surfaces]))


def sticks(heads: Floats, tails: Floats) -> Surface:
    """An octahedron for each bone (bones, 3)."""
    along = tails - heads
    size = np.ptp(np.concatenate([heads, tails]), axis=0).max()
    radius = np.clip(_STICK_RADIUS * norm(along), _THINNEST * size, _THICKEST * size)[:, None]
    across = perpendicular(along)
    waist = [
        heads + _STICK_WAIST * along + sign * radius * axis
        for sign in (1, -1)
        for axis in (across, cross(unit(along), across))
    ]
    triangles = (6 * np.arange(len(heads))[:, None, None] + _OCTAHEDRON).reshape(-1, 3)
    points = np.stack([heads, tails, *waist], axis=1).reshape(-1, 3)
    return Surface(points, triangles, np.tile(np.array(_STICK_PAINT, np.float32), (len(triangles), 1)))
