"""Finds the vertices of a lower layer that garments cover."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...motion.math.rotations import Bools, Floats, Ints, cross, dot, perpendicular
from ...storage import folded
from ...wardrobe.bone_names import bare
from .geometry import Geometry, cast
from .loading import part_cache
from .loading.sources import Bone
from .parts import Part

# Shares of the character's size.
_SNUG = 0.012  # nearer than this, nobody can look in between
_LOOSE = 0.07  # the furthest that a garment hangs from the skin it covers, as a skirt does
_THROUGH = 0.035  # how far skin may lie outside the garment that replaces it
_TUCK = 0.002  # how far inside the garment a rim is sunk, so that the two do not flicker
_SPECK_GAP = 1.5 * _SNUG  # a crease that rays missed lies a little further from the garment
_RAY_START = 1e-4  # below the skin, so that a ray meets a garment that lies exactly on it


_MOST_JOINTS_APART = 2  # a hand that rests by the hip is not covered by the trousers
_IN_REGION = 0.5  # the weight from which a vertex belongs to a hidden region more than to any other
_CONE_SLOPE = 1.2  # 50 degrees from the normal: skin under loose cloth must be hidden from these sides too
_SAME_WAY = 0.3  # the least cosine between the skin and a garment that it pokes through: less is a hem or a lining

Garment = tuple[Part, tuple[str, ...] | None]  # with the regions that it hides, or None to find them


@dataclass(frozen=True)
class Hidden:
    """The vertices of a part that garments hide, and those at their edge."""

    key: str
    vertices: list[int]
    rim: Ints  # vertices that stay, but stick out of a garment
    depths: Floats  # how far each has to sink


_covers: dict[tuple[str, str], tuple[Bools, Floats]] = {}
_hidden: dict[tuple[object, ...], Hidden | None] = {}


def forget() -> None:
    _covers.clear()
    _hidden.clear()


def hidden_under(part: Part, garments: Sequence[Garment], bones: Mapping[str, Bone], size: float) -> Hidden | None:
    if not len(part.geometry.triangles):
        return None
    found = [each for each, regions in garments if regions is None and _cover(part, each, bones, size)[0].any()]
    regions = {folded(bare(name)) for _, names in garments for name in names or ()}
    named = [name for name in part.geometry.weights.groups if folded(bare(name)) in regions] if regions else []
    key = (part.key, *(each.key for each in found), *named)
    if key not in _hidden:
        _hidden[key] = _combined(part, found, named, size) if found or named else None
    return _hidden[key]


def _combined(part: Part, garments: Sequence[Part], regions: list[str], size: float) -> Hidden | None:
    skin = part.geometry
    first, place = skin.welded
    covered, depth = np.zeros(len(first), bool), np.zeros(len(first))
    for garment in garments:
        more, outside = _covers[part.key, garment.key]
        covered, depth = covered | more, np.maximum(depth, outside)
    covered |= _specks(skin, covered, garments, size)
    # A mask takes every face at a vertex with it, so a vertex only goes if all its neighbours are covered too.
    inner = covered.copy()
    for own, other in (skin.edges, skin.edges[::-1]):
        inner[own[~covered[other]]] = False
    hidden = inner[place]
    if regions:
        hidden |= (skin.weights.dense(len(place), regions) >= _IN_REGION).any(axis=1)
    rim = np.flatnonzero(~hidden & (depth[place] > 0))
    depths = depth[place[rim]] + _TUCK * size
    if not hidden.any():
        return None
    return Hidden(
        part_cache.key_of(hidden.tobytes().hex(), depths.tobytes().hex())[:8],
        np.flatnonzero(hidden).tolist(),
        rim,
        depths,
    )


def _specks(skin: Geometry, covered: Bools, garments: Sequence[Part], size: float) -> Bools:
    """Small islands that rays missed, between fingers and in armpits, and that lie wholly against a garment."""
    (a, b), bare = skin.edges, np.flatnonzero(~covered)
    number, at_a, at_b = (~covered).cumsum() - 1, covered[a], covered[b]  # all else counts among the bare places
    shore, inland = number[np.where(at_a, b, a)[at_a != at_b]], ~(at_a | at_b)
    a, b, island = number[a[inland]], number[b[inland]], np.arange(len(bare))
    while (apart := island[a] != island[b]).any():
        a, b = a[apart], b[apart]
        island[np.maximum(island[a], island[b])] = np.minimum(island[a], island[b])
        while (island != island[island]).any():
            island = island[island]
    specks, points = np.zeros(len(covered), bool), skin.points[skin.welded[0][bare]]
    is_speck = np.zeros(len(island), bool)
    is_speck[island[shore]] = True
    is_speck[island[np.nonzero(np.abs(points - points[island]) >= _LOOSE * size)[0]]] = False
    finders, gap = [each.geometry.tree.find_nearest for each in garments], _SPECK_GAP * size
    small = np.flatnonzero(is_speck[island])
    small = small[np.argsort(island[small], kind="stable")]
    for members in np.split(small, np.flatnonzero(np.diff(island[small])) + 1) if len(small) else ():
        if all(any(find(point, gap)[0] for find in finders) for point in points[members].tolist()):
            specks[bare[members]] = np.ptp(points[members], axis=0).max() < _LOOSE * size
    return specks


def _cover(part: Part, garment: Part, bones: Mapping[str, Bone], size: float) -> tuple[Bools, Floats]:
    """For each welded vertex of the part: whether it is covered, and how far outside the garment it lies."""
    if (part.key, garment.key) not in _covers:
        _covers[part.key, garment.key] = _cast(part.geometry, garment, bones, size)
    return _covers[part.key, garment.key]


def _cast(skin: Geometry, garment: Part, bones: Mapping[str, Bone], size: float) -> tuple[Bools, Floats]:
    cloth, first = garment.geometry, skin.welded[0]
    covered, outside = np.zeros(len(first), bool), np.zeros(len(first))
    if not len(cloth.triangles) or not skin.bones or not cloth.bones:
        return covered, outside
    together = _moving_together(skin.bones, cloth.bones, bones, 0 if garment.bone else _MOST_JOINTS_APART)
    points, own = skin.points[first], skin.strongest[first]
    near = np.flatnonzero(together.any(axis=1)[own])
    for axis, (low, high) in enumerate(cloth.bounds.T):
        near = near[(points[near, axis] >= low - _THROUGH * size) & (points[near, axis] <= high + _THROUGH * size)]
    if not len(near):
        return covered, outside
    points, own, normals = points[near], own[near], skin.normals[near]
    below, carriers = points - _RAY_START * size * normals, cloth.strongest[cloth.triangles[:, 0]]

    faces, gaps = cast(cloth.tree, below, normals, _LOOSE * size)
    is_under = (faces >= 0) & together[own, carriers[faces]]
    is_covered = is_under & (gaps < _SNUG * size)
    if not garment.is_loose:  # a prop may pass through the hand that holds it, and replaces nothing
        rows = np.flatnonzero(~is_covered)
        faces, gaps = cast(cloth.tree, points[rows], -normals[rows], _THROUGH * size)
        pokes = (faces >= 0) & together[own[rows], carriers[faces]]
        pokes &= dot(cloth.face_normals(faces), normals[rows]) > _SAME_WAY
        rows, gaps = rows[pokes], gaps[pokes]
        if len(rows):  # but not from the far side of a limb
            pokes = cast(skin.tree, below[rows], -normals[rows], gaps)[0] < 0
            is_covered[rows[pokes]], outside[near[rows[pokes]]] = True, gaps[pokes]
    rows = np.flatnonzero(is_under & ~is_covered)
    side = _CONE_SLOPE * perpendicular(normals)
    for aside in (side, -side, (other := cross(normals, side)), -other):
        rows = rows[cast(cloth.tree, points[rows], normals[rows] + aside[rows], 2 * _LOOSE * size)[0] >= 0]
    is_covered[rows] = True
    covered[near] = is_covered
    return covered, outside


def _moving_together(these: Sequence[str], those: Sequence[str], bones: Mapping[str, Bone], joints: int) -> Bools:
    numbers: dict[str, int] = {}

    def ancestors(name: str, none: int) -> list[int]:
        """The bone first."""
        found = []
        for _ in range(joints + 1):
            found.append(numbers.setdefault(name, len(numbers)) if name else none)
            name = bones[name].parent if name in bones else ""
        return found

    ours, theirs = np.array([ancestors(each, -1) for each in these]), np.array([ancestors(each, -2) for each in those])
    ways = ((up, down) for up in range(joints + 1) for down in range(joints + 1 - up))
    return np.any([ours[:, None, up] == theirs[:, down] for up, down in ways], axis=0)
