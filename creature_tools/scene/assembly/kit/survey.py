"""From a kit's files to its parts, each in a slot, and a reason for all that is left out."""

from __future__ import annotations

import functools
import itertools
import operator
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ....motion.math import rotations as rot
from ....wardrobe import kit_slots
from ....wardrobe.bone_names import may_differ
from ....wardrobe.kit_slots import FEATURES, HELD, MAIN
from ...garbage import gc_paused
from .. import parts
from ..fitting.body_map import Chain, body_map
from ..fitting.conforming import Conformed, OtherSkeleton, conformed
from ..loading.skin_sample import SkinSample
from . import likeness, places
from .figure import Figure, Fitted
from .places import Entry
from .props import Mannequin, Placed, Prop
from .reading import KitFile, Piece

_MOST_SKIN = 6000  # sampled vertices that stand for the whole kit's skin
_PROP_BONES = 12  # a rig with more, and none of ours, is a creature's, and no bow's or chain's
_MOST_FEATURES = 4  # meshes of one face's eyes or mouth: more are a choice
_ASTRAY = 0.15  # of the skeleton's size: a bone of one name that lies further off is another creature's
_LARGEST = 0.6  # of the figure's height, for a trimming with no weights
_SAME_PLACE = 0.6  # of what two meshes cover together: with so much in common, one replaces the other
_TRIMMINGS = {  # the slots whose part a mesh belongs to, when both come in one file
    **dict.fromkeys(FEATURES, ("head", "body")),
    **dict.fromkeys(("belt", "chest", "neck"), ("top", "legs")),
    **dict.fromkeys(("forearms", "hands"), ("arms", "top")),
    "shins": ("feet", "legs"),
}


class Survey:
    figure: Figure
    entries: list[Entry]

    def __init__(self, folder: Path, skeleton: KitFile) -> None:
        self.folder, self.skeleton = folder, skeleton.source
        self.left_out: list[tuple[Path, str, str]] = []  # the file, the object unless it is all of them, and why
        self.strays: list[tuple[str, Sequence[Piece]]] = []

    @staticmethod
    @gc_paused()
    def of(folder: Path, files: Sequence[KitFile], skeleton: KitFile) -> Survey | None:
        """None if the skeleton is no body's, or carries nothing."""
        survey, worn, loose = Survey(folder, skeleton), [], {}
        for file in files:
            bound, loose[file] = survey._fit_file(file)
            worn += bound
        own = [each for each in worn if not each.fit.is_foreign] or worn
        skin = _thinned([each.skin for each in own if not each.piece.mesh.bone] or [each.skin for each in own])
        if not worn or not (body := body_map(skeleton.source.bones, skin)) or not body.length(Chain("spine", "")):
            return None
        survey.figure = Figure(skeleton.source, body, own)
        survey._sort(worn, loose)
        return survey if survey.entries else None

    def _sort(self, worn: Sequence[Fitted], loose: Mapping[KitFile, list[Piece]]) -> None:
        figure, entries = self.figure, [self._entry([each]) for each in worn]
        entries = self._without_strangers(entries)
        for each in entries:
            each.slot = places.body_slot(each, figure)
        on_head = [each for each in entries if not each.slot]
        heads = places.heads_among(on_head, [each for each in entries if each.slot], figure)
        faced = [each for each in entries if each.slot == "body" and places.has_head(each.cover)]
        self.skull = places.skull_of(heads + faced, figure)
        for each in on_head:
            each.slot = "head" if each in heads else places.head_slot(each, figure, self.skull)
        places.tell_brows_from_eyes(on_head, figure)
        sockets = Counter(bone for each in entries if each.slot in HELD for bone in each.worn[0].skin.bones[:1])
        flesh = [it.skin for each in entries if each.slot in MAIN for it in each.worn]
        self._mannequin = Mannequin(figure, _thinned(flesh), self.skull, [name for name, _ in sockets.most_common()])
        entries += [each for file, pieces in loose.items() for each in self._props(file, pieces)]
        _settle_bodies(entries, faced)
        has_body = any(each.slot == "body" and not each.is_unweighted for each in entries)
        for each in [each for each in entries if each.is_unweighted and each.slot in MAIN]:
            if not has_body or each.slot == "body":
                self._leave_out(
                    [each.worn[0].piece], "it has no weights, and no body lies under it to give it any", True
                )
                entries.remove(each)
        by_file: dict[KitFile, list[Entry]] = defaultdict(list)
        for each in entries:
            by_file[each.worn[0].piece.file].append(each)
        entries = [it for each in by_file.values() for it in self._grouped(each)]
        self.entries = likeness.paired(likeness.distinct(entries, figure, self._leave_out), figure, self._leave_out)

    def _leave_out(self, pieces: Sequence[Piece], why: str, is_stray: bool = False) -> None:
        """A stray is shown on the sheet."""
        file = pieces[0].file
        self.strays += [(self._names(pieces)[0], pieces)] * is_stray
        names = [""] if len(pieces) == len(file.pieces) else [each.mesh.name for each in pieces]
        self.left_out += [(file.source.path, name, why) for name in names]

    def _fit_file(self, file: KitFile) -> tuple[list[Fitted], list[Piece]]:
        """The pieces that are bound to the skeleton, and the loose ones."""
        source, bones, worn, loose = file.source, self.skeleton.bones, [], []
        for piece in file.pieces:
            if piece.mesh.is_hidden or kit_slots.is_no_part(piece.mesh.name) or kit_slots.is_no_part(source.path.stem):
                self._leave_out([piece], "it is hidden in renders, a lower level of detail or a helper")
                continue
            try:
                fit = conformed(source, piece.mesh, self.skeleton)
            except OtherSkeleton as error:
                self._leave_out(file.pieces, f"it is bound to another skeleton: {error.difference}", is_stray=True)
                return [], []
            fitted, shared = Fitted.of(piece, fit, self.skeleton), len(fit.names)
            is_stranger = not fit.is_foreign and may_differ(len(source.bones), len(bones), shared)
            is_carried = sum(map(bool, fitted.skin.bones)) * 2 > len(fitted.skin.bones)
            if is_carried and not (is_stranger and self._is_astray(fitted)):
                worn.append(fitted)
            elif is_stranger and len(source.bones) > _PROP_BONES and piece.mesh.is_bound_to(source.bones):
                self._leave_out([piece], "it is bound to another skeleton, in which no arms and legs were found", True)
            else:
                loose.append(piece)
        return worn, loose

    def _without_strangers(self, entries: list[Entry]) -> list[Entry]:
        """A part of another skeleton is fitted, but a whole figure on one is another kit's character."""
        foreign: dict[KitFile, list[Entry]] = defaultdict(list)
        for each in (each for each in entries if each.worn[0].fit.is_foreign):
            foreign[each.worn[0].piece.file].append(each)
        for own in foreign.values():
            cover = functools.reduce(operator.or_, (each.cover for each in own))
            if places.has_head(cover) and min(self.figure.share(cover, each, 1) for each in ("chest", "shin")) > 0:
                self._leave_out([each.worn[0].piece for each in own], "it is a whole figure on another skeleton", True)
                entries = [each for each in entries if each not in own]
        return entries

    def _is_astray(self, fitted: Fitted) -> bool:
        """Whether the few bones that a small rig shares with the skeleton have their names by chance."""
        own, bones = fitted.fit.source.bones, self.skeleton.bones
        used = {each for each in fitted.skin.bones if each in own and bones[each].parent}
        size = np.ptp([each.head for each in bones.values()], axis=0).max()
        return not used or any(rot.norm(own[each].head - bones[each].head) > _ASTRAY * size for each in used)

    def _names(self, pieces: Sequence[Piece]) -> list[str]:
        """The mesh's, the file's unless that holds more, and the folders'."""
        file = pieces[0].file
        path, largest = file.source.path, max(pieces, key=lambda each: each.areas.sum())
        folders = reversed(path.relative_to(self.folder).parts[:-1])
        if len(pieces) == len(file.pieces):
            return [path.stem, largest.mesh.name, *folders]
        return [largest.mesh.name, "", *folders]

    def _entry(self, worn: list[Fitted]) -> Entry:
        cover = self.figure.cover(worn[0])
        for each in worn[1:]:
            cover |= self.figure.cover(each)
        return Entry(worn, cover, self._names([each.piece for each in worn]))

    def _props(self, file: KitFile, pieces: list[Piece]) -> list[Entry]:
        found, rest, mannequin = [], [], self._mannequin
        for piece in pieces:
            fit = conformed(file.source, piece.mesh, self.skeleton)
            if mannequin.is_in_place(points := rot.move(fit.place, piece.skin.points)):
                entry = self._in_place(piece, replace(fit, moves={}), points)
                if entry.slot in (*MAIN, *HELD, "back") or np.ptp(points, axis=0).max() < _LARGEST * self.figure.height:
                    found.append(entry)
                else:
                    self._leave_out([piece], "it is bound to nothing, and too large for where it lies", True)
            else:
                rest.append(piece)
        for group in _touching(rest):
            fit = conformed(file.source, group[0].mesh, self.skeleton, is_placed=True)
            low, high = np.array([each.bounds for each in group]).swapaxes(0, 1)
            is_near = (low.min(axis=0) <= 0).all() and (high.max(axis=0) >= 0).all()
            origin = np.zeros(3) if is_near else group[0].mesh.matrix[:3, 3]
            if placed := mannequin.placed(Prop(group, float(fit.place[0, 0]), origin), self._names(group)):
                found.append(self._on_bone(group, placed))
            else:
                self._leave_out(
                    group, "it is bound to nothing, and has the shape and size of nothing that is worn", True
                )
        return found

    def _in_place(self, piece: Piece, fit: Conformed, points: np.ndarray) -> Entry:
        """Cloth takes the body's weights when it is worn. What is stiff goes on a bone."""
        bones, gaps = self._mannequin.nearest(points)
        entry = self._entry([Fitted(piece, fit, SkinSample(points, bones))])
        entry.slot = places.body_slot(entry, self.figure) or places.head_slot(entry, self.figure, self.skull)
        entry.is_unweighted = True
        if entry.slot == "body" and not places.has_head(entry.cover):
            entry.slot = "top"
        if entry.slot in ("hat", "hair", *kit_slots.FACE):
            return self._on_bone([piece], Placed(entry.slot, self.figure.head_bone, fit.place))
        if entry.slot in ("back", *HELD):
            bone = self._mannequin.chest if entry.slot == "back" else bones[gaps.argmin()]
            return self._on_bone([piece], Placed(entry.slot, self.figure.body.owners[bone], fit.place))
        return entry

    def _on_bone(self, pieces: Sequence[Piece], placed: Placed) -> Entry:
        fit = conformed(pieces[0].file.source, pieces[0].mesh, self.skeleton, is_placed=True)
        there, worn = replace(fit, place=placed.matrix, moves={}), []
        for each in pieces:
            points = rot.move(placed.matrix, each.skin.points)
            worn.append(Fitted(each, there, SkinSample(points, (placed.bone,) * len(points))))
        first, source = pieces[0].mesh, pieces[0].file.source
        keys = parts.placing_for(source, first, self.skeleton, placed.bone, placed.matrix @ first.matrix)
        return replace(self._entry(worn), slot=placed.slot, placing=keys)

    def _grouped(self, entries: list[Entry]) -> list[Entry]:
        """One file's. It may hold one part in several meshes, a whole character, or many parts to choose from."""
        main = sorted((it for it in entries if it.slot in MAIN), key=lambda each: -each.cover.rings.sum())
        if any(a.slot == b.slot and _overlap(a, b) > _SAME_PLACE for a, b in itertools.combinations(main, 2)):
            return entries
        hosts: dict[str, Entry] = {}
        counts = Counter(each.slot for each in entries)
        rest, is_one_part = [], len({each.slot for each in main}) == 1 and main[0].slot not in ("body", "head")
        for each in (*main, *(each for each in entries if each not in main)):
            wanted = (each.slot,) if each in main else _TRIMMINGS.get(each.slot, ())
            wanted = tuple(hosts) if is_one_part and each.slot not in HELD else wanted
            host = next((hosts[slot] for slot in wanted if slot in hosts), None)
            if host and not each.placing and not (each.slot in FEATURES and counts[each.slot] > _MOST_FEATURES):
                host.take(each)
            elif each in main:
                hosts[each.slot] = each
            else:
                rest.append(each)
        if not hosts and len({each.slot for each in rest}) == 1 and not any(_has_rival(it, rest) for it in rest):
            for each in [each for each in rest[1:] if each.placing == rest[0].placing]:
                rest[0].take(each)
                rest.remove(each)
        for each in (*hosts.values(), *rest):
            each.names = self._names([it.piece for it in each.worn])
        return [*hosts.values(), *rest]


def _thinned(samples: Sequence[SkinSample]) -> SkinSample:
    points, bones = SkinSample.joined(samples)
    step = len(points) // _MOST_SKIN + 1
    return SkinSample(points[::step], bones[::step])


def _overlap(one: Entry, other: Entry) -> float:
    a, b = (np.r_[each.cover.rings, np.isfinite(each.cover.head)] for each in (one, other))
    return float((a & b).sum() / max((a | b).sum(), 1))


def _has_rival(entry: Entry, entries: Sequence[Entry]) -> bool:
    """Whether another of its slot fills much the same box."""
    return any(each.slot == entry.slot and _box_overlap(entry, each) > 0.4 for each in entries if each is not entry)


def _box_overlap(one: Entry, other: Entry) -> float:
    lows, highs = (np.array([end(each.points, axis=0) for each in (one, other)]) for end in (np.min, np.max))
    shared = np.maximum(highs.min(axis=0) - lows.max(axis=0), 0) / np.maximum(
        highs.max(axis=0) - lows.min(axis=0), 1e-12
    )
    return float(shared.prod() ** 0.5)


def _touching(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """The props of one file. A blade touches its hilt, but two swords lie apart, or in the same place."""
    groups: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda each: -np.ptp(each.bounds, axis=0).max()):

        def belongs(group: list[Piece], own: np.ndarray = piece.bounds) -> bool:
            whole = np.array([each.bounds for each in group])
            low, high = whole[:, 0].min(axis=0), whole[:, 1].max(axis=0)
            shared, size = np.minimum(high, own[1]) - np.maximum(low, own[0]), (high - low).max()
            return bool(shared.min() > -0.02 * size and shared.max() < 0.5 * size)

        if (group := next(filter(belongs, groups), None)) is None:
            groups.append(group := [])
        group.append(piece)
    return groups


def _settle_bodies(entries: Sequence[Entry], faced: Sequence[Entry]) -> None:
    """A whole figure is only the body under all else if it is not an outfit, or a kit's parts put together."""
    slots = {each.slot for each in entries}
    is_modular = {"head", "top", "legs"} <= slots and all(
        each in faced or each.is_unweighted for each in entries if each.slot == "body"
    )
    for each in (each for each in entries if each.slot == "body" and not each.is_unweighted):
        if is_modular or (faced and each not in faced):
            each.slot = "top"
