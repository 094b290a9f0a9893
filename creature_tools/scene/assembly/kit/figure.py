"""The kit's common body, and rays from inside it by which to tell what a mesh covers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ....motion.math import rotations as rot
from ....motion.math.rotations import Bools, Floats, Ints
from ...render.surface import Surface
from ..fitting.body_map import BodyMap, Chain
from ..fitting.conforming import Conformed
from ..geometry import cast
from ..loading.skin_sample import SkinSample
from ..loading.sources import Source
from .reading import Piece, tree_of

# Shares of the figure's height.
_RING_GAP = 0.008  # between two rings of rays: a bare strip that is narrower does not show
_TRUNK_REACH, _LIMB_REACH = 0.3, 0.17  # how far a garment may stand off, as a robe does
_SOLE, _FOOT = 0.02, 0.04  # how high a foot's rays start, and how far ahead they go on
_MARGIN = 0.03  # by which a mesh may reach past its sampled vertices
_PALM = 0.3  # of the forearm's length
_AROUND, _WRAPPED = 8, 5  # rays in a ring, and how many must meet a mesh that goes round it
_HIPS = 0.35  # of the spine: the part that trousers may cover
_HEAD_RAYS = 160
_HEAD_REACH = 4  # of the head's radius
_ON_HEAD = 15  # sampled vertices from which a mesh has a say in where the head is

REGIONS = ("hips", "chest", "neck", "tail", "upper arm", "forearm", "hand", "thigh", "shin", "foot")


@dataclass(eq=False)
class Fitted:
    """A piece on the kit's skeleton."""

    piece: Piece
    fit: Conformed
    skin: SkinSample  # where the fit puts it, with the skeleton's bones

    @staticmethod
    def of(piece: Piece, fit: Conformed, skeleton: Source) -> Fitted:
        def known(bone: str) -> str:
            bone = fit.names.get(bone, bone)
            while bone and bone not in skeleton.bones:
                bone = fit.source.bones[bone].parent if bone in fit.source.bones else ""
            return bone

        points, bones = piece.skin
        names, which = np.unique(bones, return_inverse=True)
        names = [known(str(each)) for each in names]
        moves = np.array([fit.moves.get(each, np.eye(4)) @ fit.place for each in names])
        return Fitted(piece, fit, SkinSample(rot.move(moves[which], points), tuple(names[each] for each in which)))

    @cached_property
    def bounds(self) -> Floats:
        return np.array([self.skin.points.min(axis=0), self.skin.points.max(axis=0)])

    def to_skeleton(self, bone: str) -> Floats:
        return self.fit.moves.get(bone, np.eye(4)) @ self.fit.place

    def surface(self, most_triangles: int) -> Surface:
        """Each point moves as the nearest sampled one does."""
        surface, own = self.piece.surface.thinned(most_triangles), self.piece.skin.points
        shifts, moved = self.skin.points - rot.move(self.fit.place, own), surface.moved(self.fit.place)
        if np.ptp(shifts, axis=0).max() < _MARGIN * np.ptp(self.bounds, axis=0).max():
            return replace(moved, points=moved.points + shifts.mean(axis=0))
        nearest = ((own**2).sum(axis=1) - 2 * surface.points @ own.T).argmin(axis=1)
        return replace(moved, points=moved.points + shifts[nearest])


@dataclass(frozen=True)
class Cover:
    """What a mesh covers of the figure."""

    gaps: Floats  # (rings, rays): from the bone to it; NaN where a ray misses
    head: Floats  # (head rays,): from the middle of the head to its outside

    @cached_property
    def rings(self) -> Bools:
        return np.isfinite(self.gaps).sum(axis=1) >= _WRAPPED

    def __or__(self, other: Cover) -> Cover:
        return Cover(np.fmax(self.gaps, other.gaps), np.fmax(self.head, other.head))


class Figure:
    def __init__(self, skeleton: Source, body: BodyMap, worn: Sequence[Fitted]) -> None:
        self.skeleton, self.body = skeleton, body
        self.ahead, self.left, self.up = body.axes
        self.kinds = {bone: body.chain_of(bone).kind for bone in skeleton.bones} | {"": ""}
        self.carriers = {bone for each in worn if not each.piece.mesh.bone for bone in each.skin.bones}
        self.head_bone = next(iter(body.chains.get(Chain("head", ""), ())), "")
        self.head_middle, self.head_radius = self._head(worn)
        joints = np.array([span[0] for span in body.spans.values()])
        soles = [
            each.bounds[0, 2] for each in worn if {"leg", "foot"} & {self.kinds[it] for it in set(each.skin.bones)}
        ]
        self.ground = float(min(joints[:, 2].min(), np.quantile(soles, 0.1) if soles else np.inf))
        top = max(joints[:, 2].max(), self.head_middle[2] + self.head_radius)
        self.height = float(max(top - self.ground, body.size))
        rings = [ring for chain in body.chains if chain.kind != "head" for ring in self._rings(chain)]
        self.ring_bones, regions, middles, lines = zip(*rings)
        self.regions, self.middles = np.array(regions), np.array(middles)
        across, turns = rot.perpendicular(np.array(lines)), np.arange(_AROUND)[:, None] * 2 * np.pi / _AROUND + 0.2
        self.spokes = across[:, None] * np.cos(turns) + rot.cross(np.array(lines), across)[:, None] * np.sin(turns)
        self.reaches = np.where(np.isin(self.regions, REGIONS[:3]), _TRUNK_REACH, _LIMB_REACH) * self.height
        self.sides = np.sign((self.middles - self.middles[0]) @ self.left) * np.isin(self.regions, REGIONS[4:])
        # A spiral spreads them evenly. These are ahead, left and up.
        heights, turns = 1 - (np.arange(_HEAD_RAYS) + 0.5) / _HEAD_RAYS * 1.7, np.arange(_HEAD_RAYS) * 2.39996
        self.bearings = np.c_[np.sqrt(1 - heights**2)[:, None] * np.c_[np.cos(turns), np.sin(turns)], heights]

    def _head(self, worn: Sequence[Fitted]) -> tuple[Floats, float]:
        """Its middle and half its width, by the meshes that reach down to the neck on all sides."""
        joint, tip = self.body.spans[self.head_bone or self.body.chains[Chain("spine", "")][-1]]
        found = []
        for each in worn:
            kinds = np.array([self.kinds[bone] for bone in each.skin.bones])
            if len(points := (each.skin.points[kinds == "head"] - joint) @ self.body.axes.T) >= _ON_HEAD:
                low, high = points.min(axis=0), points.max(axis=0)
                rank = (low[1] < 0 < high[1]) + (low[2] < 0.25 * high[2]) + (low[0] < 0.2 * high[0] and high[0] > 0)
                found.append((int(rank) + 0.5 * (not each.piece.mesh.bone) + 0.2 * (kinds != "head").any(), low, high))
        if not found:
            return (joint + tip) / 2, float(max(rot.norm(tip - joint) / 2, self.body.size / 16))
        boxes = np.array([box for rank, *box in found if rank == max(each[0] for each in found)])
        sizes = np.ptp(boxes, axis=1).prod(axis=1)
        low, high = np.median(boxes[sizes >= 0.3 * np.median(sizes)], axis=0)
        return joint + (low + high) / 2 * (1, 0, 1) @ self.body.axes, float(high[1] - low[1]) / 2

    def _rings(self, chain: Chain) -> list[tuple[str, str, Floats, Floats]]:
        bones = self.body.chains[chain][: 1 if chain.kind == "foot" else None]
        spans = [self.body.spans[each] for each in bones]
        if chain.kind == "hand":
            forearm = np.diff(self.body.spans[self.body.parents[bones[0]]], axis=0)[0]
            spans = [np.array([spans[0][0], spans[0][0] + _PALM * forearm])]
        elif chain.kind == "foot":
            start = np.array([*spans[0][0][:2], self.ground + _SOLE * self.height])
            spans = [np.array([start, start + _FOOT * self.height * self.ahead])]
        lengths = np.array([rot.norm(end - start) for start, end in spans])
        names = {"spine": ("hips", "chest"), "arm": ("upper arm", "forearm"), "leg": ("thigh", "shin")}
        first, second = names.get(chain.kind, (chain.kind, chain.kind))
        split, rings = (_HIPS if chain.kind == "spine" else 0.5) * lengths.sum(), []
        for bone, (start, end), length, before in zip(bones, spans, lengths, lengths.cumsum() - lengths):
            count = int(np.ceil(length / (_RING_GAP * self.height) - 1e-3))
            for share in (np.arange(count) + 0.5) / max(count, 1):
                region = first if before + share * length < split else second
                rings.append((bone, region, start + share * (end - start), (end - start) / length))
        return rings

    def share(self, cover: Cover, region: str, otherwise: float = 0.0) -> float:
        """How much of a region a mesh goes round, on the side where that is more."""
        own = [cover.rings[(self.regions == region) & (self.sides == side)] for side in (-1, 0, 1)]
        return max((float(each.mean()) for each in own if len(each)), default=otherwise)

    def cover(self, worn: Fitted) -> Cover:
        """The rays are carried into the mesh's own file, so it need not be fitted."""
        tree, gaps = tree_of(worn.piece.surface), np.full(self.spokes.shape[:2], np.nan)
        backs = {bone: rot.inverse(worn.to_skeleton(bone)) for bone in {*self.ring_bones, self.head_bone}}
        scale, margin = float(rot.norm(worn.fit.place[:3, 0])), _MARGIN * self.height
        near: Ints = np.flatnonzero(
            ((self.middles > worn.bounds[0] - margin) & (self.middles < worn.bounds[1] + margin)).all(axis=1)
        )
        if len(near):
            back = np.array([backs[self.ring_bones[each]] for each in near])
            starts = np.repeat(rot.move(back, self.middles[near]), _AROUND, axis=0)
            ways = (self.spokes[near] @ back[:, :3, :3].swapaxes(1, 2)).reshape(-1, 3)
            found = cast(tree, starts, ways)[1].reshape(-1, _AROUND) * scale
            gaps[near] = np.where(found < self.reaches[near, None], found, np.nan)
        head = np.full(_HEAD_RAYS, np.nan)
        if self.head_bone and worn.bounds[1, 2] > self.head_middle[2] - self.head_radius:
            head = self.around_head(tree, backs[self.head_bone])
        return Cover(gaps, head)

    def around_head(self, tree: Any, back: Floats) -> Floats:
        """How far out a surface lies on each bearing. `back` leads from the skeleton's space to that of `tree`."""
        reach, ways = _HEAD_REACH * self.head_radius, self.bearings @ self.body.axes
        _, depths = cast(tree, rot.move(back, self.head_middle + reach * ways), -ways @ back[:3, :3].T)
        radii = reach - depths / rot.norm(back[:3, 0])
        return np.where(radii > 0, radii, np.nan)
