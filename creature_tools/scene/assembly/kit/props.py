"""Finds the bone, place and scale for a mesh that is bound to nothing, from its shape."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from ....hints import hinted
from ....motion.math import rotations as rot
from ....motion.math.rotations import Floats
from ....wardrobe.kit_slots import GUNS, HELD, hinted_slot
from ...render.surface import Surface, joined
from ..fitting.body_map import Chain
from ..geometry import cast
from ..loading.skin_sample import SkinSample
from .figure import Figure
from .reading import Piece, tree_of

_UNITS = (1, 0.01, 100)  # by which a file's unit is often wrong
# The least, usual and most size of a prop, in heights of the figure. A hat's is in widths of the head.
_SIZES = {"weapon": (0.1, 0.5, 1.35), "off_hand": (0.12, 0.35, 0.8), "back": (0.1, 0.3, 1.2), "hat": (0.85, 1.2, 2.4)}
_PADS = 0.9, 1.15, 1.8  # likewise, from one pad to the other in widths of the shoulders
_SYMMETRIC = 0.005  # of its size, from its mirror image
_SLENDER = 2.2  # times as long as thick
_SOLID = 0.55  # of its outline's box that a shield fills, and an axe does not
_HANDLE = 0.12  # of a weapon's length, from its lower end, where its origin does not say
_IN_PALM = 0.012  # of the figure's height, from the middle of the hand
_HAT_COSTS = 20, 4, 0.5, 0.3, 2  # of skull that comes through on average and at worst, and of lift, shift and growth
_NEIGHBOURS = 8  # rays round one that finds a hole
_CLEAR = 1.06  # times the skull: where a hat's outside should lie at the least
_AS_THE_FIGURE = 0.16  # of its depth: how lopsided a prop's detail must be, to face otherwise than the figure
_SOCKET_WORDS = ("slot", "handslot", "socket", "weapon", "prop", "item", "attach", "hold", "grip")


class Placed(NamedTuple):
    slot: str
    bone: str
    matrix: Floats  # from its file to its place on the skeleton at rest


class Prop:
    """In the skeleton's unit, about its own origin."""

    def __init__(self, pieces: Sequence[Piece], scale: float, origin: Floats) -> None:
        self.inward = np.diag([scale, scale, scale, 1]) @ rot.translation(-origin)
        self.surface: Surface = joined([each.surface for each in pieces]).moved(self.inward)
        self.points = rot.move(self.inward, np.concatenate([each.skin.points for each in pieces]))
        self.low, self.high = self.surface.points.min(axis=0).astype(float), self.surface.points.max(axis=0)
        self.size, self.middle = np.maximum(self.high - self.low, 1e-12), (self.low + self.high) / 2

    @cached_property
    def tree(self) -> Any:
        return tree_of(self.surface)

    def solidity(self, axis: int) -> float:
        """The share of its box that it fills, seen along an axis."""
        grid = np.mgrid[0.05:1:0.1, 0.05:1:0.1].reshape(2, -1).T
        starts = self.low + np.insert(grid, axis, -1, axis=1) * self.size
        return float((cast(self.tree, starts, np.tile(np.eye(3)[axis], (len(grid), 1)))[0] >= 0).mean())

    def asymmetry(self, axis: int) -> float:
        """How far it lies from its mirror image, as a share of its size."""
        mirrored = self.points[::8].copy()
        mirrored[:, axis] = 2 * self.middle[axis] - mirrored[:, axis]
        return float(np.mean([self.tree.find_nearest(each)[3] for each in mirrored.tolist()]) / self.size.max())

    def walls(self) -> Floats:
        """Whether it has a wall to +x, -x, +y and -y of its lower middle, at several heights."""
        starts = np.array([[*self.middle[:2], self.low[2] + it * self.size[2]] for it in np.linspace(0.05, 0.6, 12)])
        ways = (rot.X, -rot.X, rot.Y, -rot.Y)
        hits = (cast(self.tree, starts, np.tile(way, (len(starts), 1)))[0] >= 0 for way in ways)
        return np.array([each.mean() for each in hits])

    def kind(self) -> str:
        thin, middling, long = np.argsort(self.size).tolist()
        wide = int(self.size[:2].argmax())
        gap = np.abs(self.points[:, wide] - self.middle[wide]).min() / self.size[wide]
        if long == wide and gap > 0.06 and self.asymmetry(wide) < 0.01:
            return "shoulders"
        depth = cast(self.tree, np.array([[*self.middle[:2], self.low[2] - self.size[2]]]), rot.Z[None])[1][0]
        is_round = self.size[:2].min() > 0.55 * self.size[:2].max() and self.size[2] < 2 * self.size[wide]
        is_dome, walls = depth > 1.3 * self.size[2] and self.solidity(2) > _SOLID, (self.walls() > 0.3).sum()
        if is_round and ((is_dome and walls > 2) or (np.isnan(depth) and walls == 4 and self.asymmetry(1) < 0.02)):
            return "hat"
        if self.size[long] < _SLENDER * self.size[thin]:
            return ""
        is_plate = self.size[middling] > 0.45 * self.size[long] and self.solidity(thin) > _SOLID
        return ("off_hand" if thin != 2 else "") if is_plate else "weapon"


class Mannequin:
    """The figure with the skin that the kit's bound parts give it."""

    def __init__(self, figure: Figure, skin: SkinSample, skull: Floats, sockets: Sequence[str]) -> None:
        self.figure, self.body, self.skull, self.sockets = figure, figure.body, skull, sockets
        self.points, self.bones = skin.points, np.array(skin.bones)
        self.owners = np.array([self.body.owners.get(each, "") for each in skin.bones])
        self.chest = self.body.chains[Chain("spine", "")][-1]

    def nearest(self, points: Floats) -> tuple[tuple[str, ...], Floats]:
        """The bone of the nearest skin, and the distance to it."""
        nearest = ((self.points**2).sum(axis=1) - 2 * points @ self.points.T).argmin(axis=1)
        return tuple(map(str, self.bones[nearest])), rot.norm(points - self.points[nearest])

    def is_in_place(self, points: Floats) -> bool:
        """Whether a mesh was modelled where it is worn, and not at the origin or beside the figure."""
        figure, height = self.figure, self.figure.height
        if not len(self.points) or np.median(self.nearest(points)[1]) > 0.09 * height:
            return False
        low, aside = points[:, 2].min() - figure.ground, (points - figure.middles[0]) @ figure.left
        is_pair = aside.min() < 0 < aside.max() and np.quantile(np.abs(aside), 0.02) > 0.005 * height
        is_wide = np.ptp(aside) > 0.14 * height and points[:, 2].max() > figure.middles[0, 2]
        return bool(low > 0.1 * height or (low > -0.02 * height and (is_pair or is_wide)))

    def placed(self, prop: Prop, names: Sequence[str]) -> Placed | None:
        hint = hinted_slot(names[:2], ("off_hand", "back", "weapon", "hat", "shoulders"))
        slot = hint or prop.kind() or hinted_slot(names[2:], ("off_hand", "back", "weapon", "hat", "shoulders"))
        is_named = bool(hint or hinted_slot(names[2:], (slot,) * bool(slot)))
        found = None
        if slot == "hat" and self.figure.head_bone:
            found = self._on_head(prop, is_named)
        elif slot == "shoulders" and len(self.body.limbs("arm")) == 2:
            found = self._on_shoulders(prop, is_named)
        elif slot in (*HELD, "back") and (
            scale := _scale(prop.size.max() / self.figure.height, _SIZES[slot], is_named)
        ):
            found = self._on_back(prop, scale) if slot == "back" else self._in_hand(prop, slot, scale, names)
        return found and Placed(slot, found[0], found[1] @ prop.inward)

    def _facing(self, prop: Prop, across: int) -> Floats:
        """(3, 3): the turn that makes it face as the figure does. `across` is its own axis from side to side."""
        axis, corners = 1 - across, prop.surface.points[prop.surface.triangles]
        areas = rot.norm(rot.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        smallest = corners[areas <= np.quantile(areas, 1 / 3), :, axis]  # a front has more detail than a back
        detail = (smallest.mean() - prop.middle[axis]) / prop.size[axis]
        front = np.eye(3)[axis] * (1 if detail + _AS_THE_FIGURE * (self.figure.ahead - rot.Y / 2)[axis] > 0 else -1)
        return self.body.axes.T @ np.array([front, rot.cross(rot.Z, front), rot.Z])

    def _on_head(self, prop: Prop, is_named: bool) -> tuple[str, Floats] | None:
        """As low as it goes before the skull comes through."""
        figure, radius, lopsided = self.figure, self.figure.head_radius, (prop.asymmetry(0), prop.asymmetry(1))
        across = int(np.argmin(lopsided)) if np.ptp(lopsided) > 0.003 else int(abs(figure.ahead[0]) > 0.7)
        if not (scale := _scale(prop.size[across] / (2 * radius), _SIZES["hat"], is_named)):
            return None
        turn, skull, top = self._facing(prop, across), self.skull, float(self.skull[:6].mean())
        low = prop.points[prop.points[:, 2] < prop.middle[2]]
        centre = np.quantile(low, (0.1, 0.9), axis=0).mean(axis=0) if len(low) else prop.middle
        centre[across] = prop.middle[across] if lopsided[across] < _SYMMETRIC else centre[across]
        centre = np.array([*centre[:2], prop.high[2]])

        neighbours = np.argsort(-figure.bearings @ figure.bearings.T, axis=1)[:, 1 : _NEIGHBOURS + 1]

        @cache
        def trial(growth: float, ahead: float, lift: float) -> tuple[float, Floats]:
            place = figure.head_middle + ahead * radius * figure.ahead + (top + lift * radius) * rot.Z
            matrix = rot.pivoted(turn * scale * growth, centre, place)
            ratios = figure.around_head(prop.tree, rot.inverse(matrix)) / skull
            beside = np.isfinite(ratios[neighbours]).sum(axis=1)  # a head must not come out by an eye hole either
            filled = np.nansum(ratios[neighbours], axis=1) / np.maximum(beside, 1)
            ratios = np.where(np.isnan(ratios) & (2 * beside >= _NEIGHBOURS), filled, ratios)
            through = np.nansum(np.maximum(_CLEAR - ratios, 0) + 0.1 * (ratios < 1)) / max(np.isfinite(ratios).sum(), 1)
            worst = min(np.nanmax(_CLEAR - ratios, initial=0), 0.15)  # so that one ear does not blow it up
            return float(np.dot(_HAT_COSTS, np.array([through, worst, lift, abs(ahead), growth - 1]))), matrix

        lifts = np.arange(0.05, max(prop.size[2] * scale / radius - 0.3, 0.1), 0.1)[:24]
        best = []
        for growth in (1, 1.08, 1.2):
            ahead = lift = 0.0
            for _ in range(2):
                lift = min(lifts, key=lambda each, it=(growth, ahead): trial(*it, each)[0])
                ahead = min(
                    np.linspace(-0.24, 0.24, 7), key=lambda each, it=(growth, lift): trial(it[0], each, it[1])[0]
                )
            best.append(trial(growth, ahead, lift))
        return figure.head_bone, min(best, key=lambda each: each[0])[1]

    def _on_shoulders(self, prop: Prop, is_named: bool) -> tuple[str, Floats] | None:
        arms = [self.body.chains[Chain("arm", side)][0] for side in self.body.limbs("arm")]
        joints, across = np.array([self.body.spans[each][0] for each in arms]), int(prop.size[:2].argmax())
        apart = 2 * np.median(np.abs(prop.points[:, across] - prop.middle[across]))
        if not (scale := _scale(apart / rot.norm(joints[0] - joints[1]), _PADS, is_named)):
            return None
        skin = self.points[np.isin(self.owners, arms)]
        top = skin[:, 2].max() if len(skin) else joints[0, 2] + 0.03 * self.figure.height
        place = np.array([*joints.mean(axis=0)[:2], top + 0.35 * prop.size[2] * scale])
        crest = np.array([*prop.middle[:2], prop.high[2]])
        return self.chest, rot.pivoted(self._facing(prop, across) * scale, crest, place)

    def _on_back(self, prop: Prop, scale: float) -> tuple[str, Floats]:
        spine, ahead = self.body.chains[Chain("spine", "")], self.figure.ahead
        start, end = self.body.spans[spine[0]][0], self.body.spans[spine[-1]][1]
        middle, skin = start + 0.65 * (end - start), self.points[np.isin(self.owners, spine)]
        depth = np.quantile((middle - skin) @ ahead, 0.97) if len(skin) else 0.08 * self.figure.height
        across = int(prop.size[:2].argmax())
        place = middle - ahead * (depth + 0.45 * prop.size[1 - across] * scale)
        return self.chest, rot.pivoted(self._facing(prop, across) * scale, prop.middle, place)

    def _in_hand(self, prop: Prop, slot: str, scale: float, names: Sequence[str]) -> tuple[str, Floats] | None:
        """With the thumb ahead, as in a T-pose and with the arms down: a blade points there, and a barrel on."""
        side = "right" if slot == "weapon" else "left"
        if not (arm := self.body.chains.get(Chain("arm", side))):
            return None
        (elbow, wrist), hand = self.body.spans[arm[-1]], self.body.chains.get(Chain("hand", side), arm)[-1]
        along = rot.unit(wrist - elbow)
        thumb = self.figure.ahead if abs(along @ self.figure.ahead) < 0.8 else rot.Z
        thumb = rot.unit(thumb - along * (thumb @ along))
        back = rot.cross(along, thumb) * (1 if side == "right" else -1)  # of the hand
        bone, palm = self._palm(hand, wrist + 0.25 * (wrist - elbow), back)
        thin, middling, long = np.argsort(prop.size).tolist()
        signs = np.where(prop.middle < -0.03 * prop.size, -1, 1)[:, None] * np.eye(3)  # from its origin to its bulk
        grip = prop.middle.copy()
        if slot == "off_hand":
            facing = self.figure.ahead[thin]
            face = np.eye(3)[thin] * (np.sign(facing) if abs(facing) > 0.7 else -1)
            own, wanted = (face, rot.Z if thin != 2 else rot.Y), (back, thumb)
            grip, palm = grip - 0.2 * prop.size[thin] * face, palm + 3 * _IN_PALM * self.figure.height * back
        elif any(hinted(each, *GUNS) for each in names[:2]) or (
            long != 2 and prop.size[middling] > 0.3 * prop.size[long]
        ):
            is_held = (prop.low < 0).all() and (prop.high > 0).all()
            barrel = int((np.abs(prop.middle) if is_held else prop.size)[:2].argmax())
            own, wanted, grip = (signs[barrel], rot.Z), (along, thumb), grip * (not is_held)
        else:
            own, wanted = (signs[long], signs[middling]), (thumb, along)
            off_middle = abs(prop.middle[long]) / prop.size[long]
            if (np.abs(prop.middle) < prop.size / 2).all() and 0.01 < off_middle < 0.47:
                grip = np.zeros(3)
            elif not any(hinted(each, "bow", "staff", "spear") for each in names[:2]):
                grip -= signs[long] * (0.5 - _HANDLE) * prop.size[long]
        turn = np.array([*wanted, rot.cross(*wanted)]).T @ np.array([*own, rot.cross(*own)])
        return bone, rot.pivoted(turn * scale, grip, palm)

    def _palm(self, hand: str, guess: Floats, back: Floats) -> tuple[str, Floats]:
        """The bone that the kit's maker put there for props, or else the hand and the middle of its skin."""
        below = [bone for bone, owner in self.body.owners.items() if owner == hand and bone not in self.figure.carriers]
        sockets = [it for it in self.sockets if it in below] + [it for it in below if hinted(it, *_SOCKET_WORDS)]
        if sockets and sockets[0] != hand:
            return sockets[0], self.figure.skeleton.bones[sockets[0]].head
        skin = self.points[self.owners == hand]
        is_hand = self.figure.kinds[hand] == "hand" and len(skin)
        return hand, (np.median(skin, axis=0) if is_hand else guess) - _IN_PALM * self.figure.height * back


def _scale(size: float, sizes: tuple[float, float, float], is_named: bool) -> float:
    """0 for a mesh that fits in no likely unit, unless its name says what it is."""
    least, usual, most = sizes
    return next((each for each in _UNITS if least <= size * each <= most), usual / size if is_named else 0)
