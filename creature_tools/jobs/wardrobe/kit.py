"""Makes a wardrobe's files from a folder of parts, by looking inside them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from ...errors import CreatureError
from ...hints import hinted
from ...scene.assembly.kit import overview, skeleton_choice
from ...scene.assembly.kit.places import Entry
from ...scene.assembly.kit.reading import KitColours, KitFile, Piece, read_file
from ...scene.assembly.kit.relations import Relations
from ...scene.assembly.kit.survey import Survey
from ...scene.render.images import png
from ...storage import folded, relative
from ...wardrobe import kit_slots
from ...wardrobe.format.documents import VERSION
from ...wardrobe.format.items import MESH_ENDINGS
from ...wardrobe.format.paths import new_file
from ...wardrobe.format.slots import NEW_NUMBERS
from ...wardrobe.item_proposals import Proposal, as_items, variant_entry
from ..job import Steps

_READING = 0.85  # of the work
_BUILD_WORDS = ("fat", "heavy", "thin", "skinny", "slim", "muscle", "muscular", "weight", "belly", "chubby", "bulk")
_MOST_SHAPES = 8  # slots for shape keys: a face has dozens, which are for clips
_NO_SURFACE = "it has no surface, for want of faces, by a scale of 0 or by a vertex that is not a number"
_NUMBERS = {name: NEW_NUMBERS[name] for name in ("height", "build")}


@dataclass
class Kit:
    """What was decided. Paths are from the kit's folder."""

    wardrobe: dict[str, Any]
    generator: dict[str, Any]
    items: list[Proposal]
    skeleton: str
    clips: int
    left_out: list[dict[str, str]]
    relations: Relations
    shown: list[tuple[str, Entry]]
    strays: list[tuple[str, Sequence[Piece]]] = field(default_factory=list)

    def sheet(self) -> Steps[bytes]:
        tiles = []
        for tile in overview.tiles(self.relations, self.shown, self.strays):
            tiles.append(tile)
            yield len(tiles) / (len(self.shown) + len(self.strays))
        return png(overview.sheet(tiles))


def read_kit(meshes: Path, paths: Sequence[Path], home: Path) -> Steps[Kit | list[str]]:
    """For a wardrobe in `home`. If no file has a body's skeleton, only the faults of the files are returned."""
    files: list[KitFile] = []
    left_out: list[tuple[Path, str, str]] = []
    colours, read = KitColours(), dict[str, Path]()
    for number, path in enumerate(sorted(paths, key=lambda it: (MESH_ENDINGS.index(it.suffix.lower()), it))):
        yield _READING * number / len(paths)
        if first := read.get(stem := folded(os.path.splitext(path)[0])):
            left_out.append((path, "", f"it is '{first.name}' in another format"))
            continue
        try:
            files.append(read_file(path, colours))
            read[stem] = path
        except CreatureError as error:
            left_out.append((path, "", str(error).replace(f"'{path}'", "it").rstrip(".")))
    if not files:
        raise CreatureError(f"No file in '{meshes}' can be read. '{left_out[0][0].name}': {left_out[0][2]}.")
    skeleton = skeleton_choice.skeleton_file(files)
    if not skeleton or not (survey := Survey.of(meshes, files, skeleton)):
        return [f"'{relative(path, meshes)}' is left out: {why}." for path, _, why in left_out]
    yield _READING
    relations = Relations(survey)
    if is_shared := not _bodies_keep_their_own(relations, bool(skeleton.clips)):
        skeleton = skeleton_choice.with_most_clips(files, skeleton)
    clips = skeleton_choice.clip_files(files, skeleton)
    idle = [each for each in files if not each.source.meshes and each not in (skeleton, *clips)]
    left_out += [(each.source.path, "", "it has no meshes, and no clips for this skeleton") for each in idle]
    for each in files:
        flat = each.source.meshes.keys() - {it.mesh.name for it in each.pieces}
        left_out += [(each.source.path, name, _NO_SURFACE) for name in flat]
    items, shown = _items(survey.entries, meshes, home)
    written = relative(skeleton.source.path, meshes)
    numbers = _NUMBERS | _shape_slots(relations)
    wardrobe = {
        "version": VERSION,
        "name": "character",
        "meshes": relative(meshes, home),
        **({"skeleton": written} if is_shared else {}),
        **({"clips": [relative(each.source.path, meshes) for each in clips]} if clips else {}),
        "slots": _slots(relations, numbers),
        "rules": relations.rules,
        "hints": _hints(relations),
    }
    reasons = [
        {"file": relative(path, meshes), "object": name, "reason": why}
        for path, name, why in sorted({*left_out, *survey.left_out})
    ]
    count = len(skeleton.clips) + sum(len(each.clips) for each in clips)
    return Kit(wardrobe, _generator(relations, items), items, written, count, reasons, relations, shown, survey.strays)


def _items(entries: Sequence[Entry], meshes: Path, home: Path) -> tuple[list[Proposal], list[tuple[str, Entry]]]:
    found, by_id = [], {}
    genders = {word for words in kit_slots.GENDERS.values() for word in words.split()}
    for number, entry in enumerate(entries):
        path, gender = entry.worn[0].piece.file.source.path, kit_slots.gender_in(entry.names)
        tags = (gender,) if gender in entry.tags else ()
        dropped = {*(genders if tags else ()), *(kit_slots.SIDES if len(entry.worn) > 1 else ())}
        spelt = re.sub(r"\b(\d) ([hd])\b", r"\1\2", " ".join(kit_slots.words_in(entry.names[0])))  # 2h, 3d
        words = tuple(each for each in spelt.split() if each not in dropped)
        # Two parts of one name are told apart by their folders, or by their files.
        by_id[key := f"{path.parent.name if entry.names[1] else path.stem}/{number}"] = entry
        found.append((entry.slot, words, tags, key))
    items, shown = [], []
    for name, slot, variants in as_items(found, ["character"]):
        own = [by_id[keys[0]] for keys in variants.values()]
        documents = [_variant(tags, entry, meshes) for tags, entry in zip(variants, own)]
        items.append(Proposal(name, slot, new_file(home / "items" / slot, name, home), documents))
        shown += [(" ".join([name, *tags[: len(own) - 1]]), entry) for tags, entry in zip(variants, own)]
    order = list(kit_slots.SLOTS).index
    return sorted(items, key=lambda it: (order(it.slot), it.name)), sorted(
        shown, key=lambda it: (order(it[1].slot), it[0])
    )


def _variant(name: Sequence[str], entry: Entry, meshes: Path) -> dict[str, Any]:
    objects: dict[KitFile, list[str]] = defaultdict(list)
    for each in entry.worn:
        objects[each.piece.file].append(each.piece.mesh.name)
    names = [
        relative(file.source.path, meshes) + ending
        for file, own in objects.items()
        for ending in ([""] if len(own) == len(file.source.meshes) else [f"#{each}" for each in own])
    ]
    tags = {"tags": entry.tags} if entry.tags else {}
    return (
        variant_entry(name, names) | tags | entry.placing | ({} if kit_slots.SLOTS[entry.slot].hides else {"hides": []})
    )


def _bodies_keep_their_own(relations: Relations, has_clips: bool) -> bool:
    """Where no clips of its own tie them to one skeleton, and each body has all of it, at the same scale and facing."""
    fits = [each.worn[0].fit for each in relations.on.get("body", ())]
    bones = relations.figure.skeleton.bones.keys()
    is_plain = all(np.allclose(it.place, np.eye(4)) and bones <= it.names.keys() for it in fits)
    return len(fits) > 1 and is_plain and not has_clips


def _shape_slots(relations: Relations) -> dict[str, dict[str, Any]]:
    """The shape keys of the body, without those of its face."""
    parts = [
        it.piece for slot in relations.required if slot != "head" for each in relations.on[slot] for it in each.worn
    ]
    names = list({folded(name): name.strip() for each in parts for name in each.shapes if name.strip()}.values())
    names = names if len(names) <= _MOST_SHAPES else [each for each in names if hinted(each, *_BUILD_WORDS)]
    taken = {"character", "gender", "body_type", *kit_slots.SLOTS}
    return {
        folded(name) if folded(name) in _NUMBERS else name: _shape_slot(name, parts)
        for name in names[:_MOST_SHAPES]
        if folded(name) not in taken
    }


def _shape_slot(name: str, parts: Sequence[Piece]) -> dict[str, Any]:
    """It starts at the value that most of the parts are saved with."""
    saved = mode(round(value, 6) for each in parts for key, value in each.shapes.items() if folded(key) == folded(name))
    return NEW_NUMBERS["number"] | ({"min": min(saved, 0), "max": max(saved, 1), "default": saved} if saved else {})


def _slots(relations: Relations, numbers: dict[str, dict[str, Any]]) -> dict[str, Any]:
    slots: dict[str, Any] = {relations.enum[0]: {"type": "enum", "values": relations.enum[1]}} if relations.enum else {}
    for name, layer in relations.layers.items():
        is_required = name in relations.required
        slots[name] = {"type": "mesh"} | ({"required": True} if is_required else {})
        slots[name] |= {} if layer == (0 if is_required else 1) else {"layer": layer}
    return slots | numbers


def _hints(relations: Relations) -> dict[str, Any]:
    """For files that are added later."""
    words = {slot: kit_slots.SLOTS[slot].words.split() for slot in relations.on if slot not in ("body", "head")}
    slots = {f"*{word}*": slot for slot, own in words.items() for word in own[:2] if len(word) > 3}
    is_gendered = relations.enum and relations.enum[0] == "gender"
    return {"slots": slots, "tags": {"Female": "female", "Male": "male"} if is_gendered else {}}


def _generator(relations: Relations, items: Sequence[Proposal]) -> dict[str, Any]:
    choices: dict[str, list[Any]] = {relations.enum[0]: relations.enum[1]} if relations.enum else {}
    weights, always = {}, relations.always or list(relations.on)[:1]  # or some would be nothing at all
    for slot in relations.on:
        choices[slot] = [each.name for each in items if each.slot == slot]
        if slot not in always:
            share = min(kit_slots.SLOTS[slot].worn, 0.92 if slot == "hair" else 0.85)
            weights[slot] = {"null": round(len(choices[slot]) * (1 - share) / share, 2)}
            choices[slot].append(None)
    return {"version": VERSION, "choices": choices, **({"weights": weights} if weights else {})}
