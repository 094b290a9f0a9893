"""Gives a part the shape keys that it lacks: those of the body under it, and one for a heavier or slighter build."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np

from ....motion.math import rotations as rot
from ....motion.math.rotations import Bools, Floats
from ....storage import folded
from ...geometry import meshes
from ..loading import part_cache
from ..loading.sources import Source
from ..parts import Part
from .body_map import BodyMap, Chain, body_of

# Shares of the body's size.
_STILL = 2e-4  # a part that would move less gets no shape key
_HANGS_FREE = 0.04  # cloth so far from the skin follows its neighbours more than the nearest spot
_TOUCHES = 0.03  # a rigid part goes with the skin that is within this of its nearest
_SUNK = 4  # cloth that lies inside the skin fits so many times worse than cloth as far outside
_SMOOTHING = 8  # rounds
_HIDING_STEP = 0.5  # of a shape's value: hiding is worked out at the nearest step, and shared by all who are there
# At a build of 1, the share by which flesh stands further from its bone.
_TRUNK_GAIN = (-0.6, 0.0, 0.3, 0.7, 1.05), (0.15, 0.25, 0.4, 0.2, 0.0)  # along the spine, from below the hips
_LIMB_GAIN = 0.25  # at the hip or shoulder. It fades out towards the ankle or wrist
_BACK = 0.4  # of that, behind the spine

_made: dict[tuple[object, ...], Part] = {}


def forget() -> None:
    _made.clear()


def following(
    part: Part, body: Sequence[Part], values: Mapping[str, float], builds: Sequence[str], skeleton: Source
) -> Part:
    """With `body`'s keys that are on, in `values` or as saved, and `builds`. It is `part` if none would move it."""
    saved = {folded(name) for each in body for name in each.saved_shapes}
    keys = [name for name, value in values.items() if value or folded(name) in saved]
    if not (keys or builds):
        return part
    facts = (part.key, part.source.path, *(each.key for each in body), *keys, "", *builds)
    if facts in _made and _made[facts].mesh():
        return _made[facts]
    own, size = _offsets(part), max(each.geometry.size for each in (part, *body))
    shapes, built_in = _borrowed(part, body, keys, [name for name in keys if folded(name) not in own], size)
    if (lacking := [name for name in builds if folded(name) not in own]) and (anatomy := body_of(skeleton)):
        shapes |= dict.fromkeys(lacking, _heavier(part, anatomy))
    shapes = {name: each for name, each in shapes.items() if np.abs(each).max(initial=0) > _STILL * size}
    _made[facts] = _with_shapes(part, shapes, built_in) if shapes else part
    return _made[facts]


def as_shaped(part: Part, plain: Part, values: Mapping[str, float]) -> Part:
    """With its surface where its shape keys put it, for hiding. `plain` is the part before it followed any."""
    steps = {folded(name): round(value / _HIDING_STEP) * _HIDING_STEP for name, value in values.items()}
    steps = {folded(name): value for name, value in plain.saved_shapes.items()} | steps
    unshaped = plain if part.geometry is plain.geometry else part
    if not any(steps.values()):
        return unshaped
    if (facts := (part.key, *steps.items())) not in _made:
        moves = {name: each * steps[name] for name, each in _offsets(part).items() if steps.get(name)}
        geometry = replace(part.geometry, points=part.geometry.points + sum(moves.values()))
        _made[facts] = replace(part, key=part_cache.key_of(*facts), geometry=geometry) if moves else unshaped
    return _made[facts]


def _offsets(part: Part) -> dict[str, Floats]:
    """Of each shape key by its folded name, in the world."""
    keys = part.mesh().shape_keys
    return {
        folded(each.name): (meshes.read(each.data, "co", 3) - meshes.read(each.relative_key.data, "co", 3))
        @ part.matrix[:3, :3].T
        for each in (keys.key_blocks[1:] if keys else ())
    }


def _with_shapes(part: Part, shapes: Mapping[str, Floats], built_in: Floats | None) -> Part:
    """What is `built_in` of them is taken out of the basis, so that a value means the same as on the body."""
    sums = [(name, hash(each.sum())) for name, each in shapes.items()]
    detail = part_cache.key_of(sums if built_in is None else [*sums, hash(built_in.sum())])
    key = f"{part.mesh_key} {detail}"
    if not part_cache.find(bpy.data.meshes, key):
        mesh = part.mesh().copy()
        holder = bpy.data.objects.new("Holder", mesh)  # shape keys are only reached through an object
        basis = mesh.shape_keys.reference_key if mesh.shape_keys else holder.shape_key_add(name="Basis")
        points, inward = meshes.read(basis.data, "co", 3), rot.inverse(part.matrix)[:3, :3]
        for name, offsets in shapes.items():
            block = holder.shape_key_add(name=name, from_mix=False)
            block.data.foreach_set("co", (points + offsets @ inward.T).astype(np.float32).ravel())
            block.value = 0
        bpy.data.objects.remove(holder)
        if built_in is not None:
            for each in (mesh.vertices, *(block.data for block in mesh.shape_keys.key_blocks)):
                each.foreach_set("co", (meshes.read(each, "co", 3) - built_in @ inward.T).astype(np.float32).ravel())
        mesh.use_fake_user = False
        part_cache.keep(bpy.data.meshes, mesh, key, f"{part.name} shaped", files=part.source.stamps)
    geometry = part.geometry if built_in is None else replace(part.geometry, points=part.geometry.points - built_in)
    return replace(part, key=f"{part.key} {detail}", mesh_key=key, geometry=geometry)


class _Under(NamedTuple):
    """The skin that is nearest to each of a part's vertices."""

    spots: Floats
    gaps: Floats
    moves: Floats  # (shapes, vertices, 3)
    saved: Floats  # (shapes, vertices): each shape's value in that skin's file
    is_inside: Bools

    def misfit(self) -> float:
        return float(np.mean(self.gaps * np.where(self.is_inside, _SUNK, 1)))


def _borrowed(
    part: Part, body: Sequence[Part], keys: Sequence[str], names: Sequence[str], size: float
) -> tuple[dict[str, Floats], Floats | None]:
    """The shapes of these `names`, which are the `keys` that the part lacks, and what it has of them as modelled.

    Where a body is saved with one of them on, the part was made for that shape or for the one without: the one it fits.
    """
    donors = [(each, _offsets(each)) for each in body if names and len(each.geometry.triangles)]
    names = [name for name in names if any(folded(name) in offsets for _, offsets in donors)]
    if not names or not len(part.geometry.triangles):
        return {}, None
    off = dict.fromkeys(keys, 0.0)
    points = as_shaped(part, part, off).geometry.points
    under = unshaped = _under(points, donors, names, off)
    if unshaped.saved.any():
        as_saved = _under(points, donors, names, {name: 0.0 for name in keys if name not in names})
        under = min(unshaped, as_saved, key=_Under.misfit)
    shapes = np.array([_carried(part, points, under, each, size) for each in under.moves])
    return dict(zip(names, shapes)), None if under is unshaped else np.einsum("kn,kna->na", under.saved, shapes)


def _under(
    points: Floats, donors: Sequence[tuple[Part, dict[str, Floats]]], names: Sequence[str], values: Mapping[str, float]
) -> _Under:
    found, gaps = np.zeros((len(names) + 2, *points.shape)), np.full(len(points), np.inf)
    saved = np.zeros((len(names), len(points)))
    for donor, offsets in donors:
        skin, on = as_shaped(donor, donor, values).geometry, {folded(k): v for k, v in donor.saved_shapes.items()}
        corners, shares, distances = skin.nearest(points)
        shapes = (offsets.get(folded(name), 0 * skin.points) for name in names)
        fields, nearer = np.array([skin.points, skin.normals[skin.welded[1]], *shapes]), distances < gaps
        found[:, nearer] = np.einsum("nc,knca->kna", shares[nearer], fields[:, corners[nearer]])
        saved[:, nearer], gaps = np.array([[on.get(folded(name), 0)] for name in names]), np.minimum(gaps, distances)
    return _Under(found[0], gaps, found[2:], saved, rot.dot(points - found[0], found[1]) < 0)


def _carried(part: Part, points: Floats, under: _Under, moves: Floats, size: float) -> Floats:
    """How the part goes along with these `moves` of the skin under it."""
    if part.bone:
        near = under.gaps < under.gaps.min() + _TOUCHES * size
        return _as_one_piece(points, under.spots[near], moves[near])
    out = rot.unit(points - under.spots)
    smooth = _smoothed(part, moves, np.minimum(under.gaps / (_HANGS_FREE * size), 1))
    return smooth + out * np.maximum(rot.dot(moves - smooth, out), 0)[:, None]  # never nearer the skin


def _as_one_piece(points: Floats, spots: Floats, moves: Floats) -> Floats:
    """A rigid part shifts with the skin. Along an axis on which it spans that skin, as a helmet does, it grows too."""
    middle, shift = spots.mean(axis=0), moves.mean(axis=0)
    growth = ((spots - middle) * (moves - shift)).sum(axis=0) / (((spots - middle) ** 2).sum(axis=0) + rot.TINY)
    spans = 2 * np.ptp(spots, axis=0) > np.ptp(points, axis=0)
    return shift + (points - middle) * growth * (spans if spans.sum() > 1 else 0)


def _smoothed(part: Part, moves: Floats, freedom: Floats) -> Floats:
    """Or a skirt would tear where the nearest skin changes from one leg to the other."""
    (first, place), corners = part.geometry.welded, part.geometry.corners
    moves, freedom, users = moves[first], freedom[first, None], np.bincount(corners.ravel(), minlength=len(first))
    for _ in range(_SMOOTHING):
        faces = np.repeat(moves[corners].mean(axis=1), 3, axis=0)
        sums = np.stack([np.bincount(corners.ravel(), each, len(first)) for each in faces.T], axis=1)
        moves = moves + freedom * (sums - users[:, None] * moves) / np.maximum(users, 1)[:, None]
    return moves[place]


def _heavier(part: Part, body: BodyMap) -> Floats:
    """It depends only on a vertex's place and weights, so clothes and seams stay with the skin."""
    skin = part.geometry
    weights = skin.weights.dense(len(skin.points), skin.bones)
    bare = ~weights.any(axis=1) | bool(part.bone)
    weights[bare] = np.eye(len(skin.bones))[skin.strongest[bare]] if skin.bones else 0
    moves = np.zeros_like(skin.points)
    for bone, share in zip(skin.bones, (weights / np.maximum(weights.sum(axis=1, keepdims=True), rot.TINY)).T):
        while bone in part.extra_bones:
            bone = part.extra_bones[bone].parent
        if bone in body.owners:
            own = share > 0
            moves[own] += share[own, None] * _flesh_gain(skin.points[own], body, body.chain_of(bone))
    return moves


def _flesh_gain(points: Floats, body: BodyMap, chain: Chain) -> Floats:
    if chain.kind not in ("spine", "arm", "leg"):
        return np.zeros_like(points)
    bones = body.chains[chain]
    start, line = body.spans[bones[0]][0], body.spans[bones[-1]][1] - body.spans[bones[0]][0]
    along = (points - start) @ line / max(line @ line, rot.TINY)
    out = points - start - along[:, None] * line
    if chain.kind != "spine":
        return out * _LIMB_GAIN * np.clip(1 - along, 0, 1)[:, None]
    back = -rot.unit(body.axes[0] - body.axes[2] - rot.unit(line) * ((body.axes[0] - body.axes[2]) @ rot.unit(line)))
    out -= (1 - _BACK) * np.maximum(out @ back, 0)[:, None] * back
    return out * np.interp(along, *_TRUNK_GAIN)[:, None]
