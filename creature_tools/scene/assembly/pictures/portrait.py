"""Portraits of characters and parts, and a sheet of them with their names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ....motion.math.rotations import Floats, Ints, Z, about, norm, transform
from ...materials import Colours
from ...render.camera import framing, outermost
from ...render.images import as_bytes, collage
from ...render.lettering import lettering
from ...render.shading import draw
from ...render.surface import Surface, TexturedMesh
from ..fitting.body_map import body_of
from ..loading.sources import Source
from ..shading import triangle_tints

_TOP, _BOTTOM, _STRIP, _INK = np.array([(153, 166, 184), (107, 120, 140), (41, 46, 59), (245, 247, 250)], np.float32)
_GAP, _GAP_COLOUR = 4, 24  # pixels between portraits, and their grey
_VIEW = np.radians([0, 8])  # azimuth and elevation: from just high enough to show the top of a hat
_DISTANCE = 4  # times as far as a preview's camera, so that perspective does not change proportions
_MARGIN = 0.04  # of the picture, on each side


class TintedMesh(TexturedMesh):
    """With the vertex colours that its materials use."""

    def __init__(self, mesh: Any, matrix: Floats, materials: Sequence[Any], wearer: Any, colours: Colours) -> None:
        super().__init__(mesh, matrix, materials, wearer, colours)
        self._tints = triangle_tints(mesh, materials)

    def paint(self, faces: Ints, uv: Floats) -> Floats:
        return super().paint(faces, uv) * self._tints[faces]


def turned(azimuth: float, middle: Floats) -> Floats:
    """(4, 4) that brings `middle` to the origin, and the side `azimuth` degrees from -Y towards +X to the front."""
    turn = about(Z, np.radians(-azimuth))
    return transform(turn, -turn @ middle)


def facing_of(skeleton: Source) -> float:
    """Degrees from -Y towards +X, in quarter turns. 0 unless it is a body whose front is plain."""
    body = body_of(skeleton)
    return 90.0 * round(np.arctan2(body.axes[0, 0], -body.axes[0, 1]) / (np.pi / 2)) if body and body.is_sure else 0.0


def meshes_of(rig: Any, parts: Sequence[Any], azimuth: float, colours: Colours) -> list[TexturedMesh]:
    """The character as Blender evaluates it, wherever it stands."""
    graph, turn = bpy.context.evaluated_depsgraph_get(), turned(azimuth, np.array(rig.location))
    shown = [(each, each.evaluated_get(graph)) for each in parts if not each.hide_render]
    return [
        TintedMesh(
            done.data, turn @ np.array(done.matrix_world), [it.material for it in each.material_slots], each, colours
        )
        for each, done in shown
    ]


def extent(meshes: Sequence[TexturedMesh]) -> Floats:
    """(n, 3): enough points to frame the meshes by."""
    return outermost(np.concatenate([each.points for each in meshes if len(each.points)] or [np.eye(3)]))


def portrait(meshes: Sequence[Surface | TexturedMesh], frame: Floats, size: tuple[int, int]) -> Floats:
    """(height, width, 3) bytes, on a backdrop. `frame` is the extent that fills it."""
    image = np.repeat(np.linspace(_TOP, _BOTTOM, size[1])[:, None], size[0], axis=1)
    across = float(norm(np.ptp(frame, axis=0))) or 1
    draw(image, framing(frame, size, _VIEW, _DISTANCE * across / 2, _MARGIN * np.array([size, size])), meshes, across)
    return as_bytes(image / 255)


def with_name(picture: Floats, name: str) -> Floats:
    strip = _STRIP + (_INK - _STRIP) * lettering(name, picture.shape[1])[..., None]
    return np.concatenate([picture, as_bytes(strip / 255)])


def sheet(tiles: Sequence[Floats], columns: int) -> Floats:
    height, width = np.add(tiles[0].shape[:2], _GAP)
    corners = [(index % columns * width, index // columns * height) for index in range(len(tiles))]
    return collage(tiles, corners, _GAP_COLOUR, _GAP)
