"""Proposes items for mesh files, by the wardrobe's hints."""

from __future__ import annotations

import itertools
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ..storage import folded, relative
from .format.documents import VERSION
from .format.items import MESH_ENDINGS
from .format.paths import file_name, located, new_file
from .format.wardrobe import Wardrobe

Words = tuple[str, ...]
Groups = dict[tuple[str, Words], dict[Words, list[str]]]  # by slot and name, then by tags


@dataclass(frozen=True)
class Proposal:
    name: str
    slot: str
    path: Path
    variants: list[dict[str, Any]]

    def document(self) -> dict[str, Any]:
        return {"version": VERSION, "slot": self.slot, "variants": self.variants}


def words_of(name: str) -> list[str]:
    """`Hair_BuzzedFemale2` has the words Hair, Buzzed, Female and 2."""
    name = unicodedata.normalize("NFC", name)  # macOS writes accents as marks of their own, which are no letters
    spaced = "".join(f" {b}" if a.islower() and b.isupper() else b for a, b in zip(f" {name}", name))
    return re.findall(r"[^\W\d_]+|\d+", spaced)


def hinted(wardrobe: Wardrobe, written: str) -> tuple[str, list[str], list[str]]:
    """The slot (or nothing), the tags and the other words of a mesh path."""
    slots = {folded(name): name for name, slot in wardrobe.slots.items() if slot.kind == "mesh"}
    words = [folded(word) for word in words_of(Path(written).stem)]
    patterns = ((folded(pattern).replace("\\", "/"), slot) for pattern, slot in wardrobe.slot_hints.items())
    fitting = [folded(slot) for pattern, slot in patterns if fnmatchcase(folded(written), pattern)]
    slot = next((slots[each] for each in [*fitting, *words] if each in slots), "")
    return slot, *_tags_and_rest(words, wardrobe.tag_hints)


def _tags_and_rest(words: list[str], hints: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """A hint such as `HighPoly` or `V2` spans several words. The longest wins."""
    tag_of = {folded("".join(words_of(hint))): tag for hint, tag in hints.items()}
    tags, rest = [], []
    while words:
        length = next((count for count in range(len(words), 0, -1) if "".join(words[:count]) in tag_of), 0)
        if length:
            tags.append(tag_of["".join(words[:length])])
        else:
            rest.append(words[0])
        words = words[length or 1 :]
    return list(dict.fromkeys(tags)), rest


def propose(wardrobe: Wardrobe, files: Sequence[Path], slot: str = "") -> tuple[list[Proposal], list[str], int]:
    """The items, a note for each file that makes none, and how many files fit no slot. `slot` overrides the hints."""
    used = {
        folded(mesh.file): item.name
        for item in wardrobe.items.values()
        for each in item.variants
        for mesh in each.meshes
    }
    notes, found, without_slot = [], [], 0
    parts = {os.path.splitext(file)[0]: file for file in used}
    for written in sorted({relative(path, wardrobe.meshes) for path in files}, key=_by_name_and_format):
        guess, tags, words = hinted(wardrobe, written)
        if folded(written) in used:
            notes.append(f"'{written}' is already in the item '{used[folded(written)]}'.")
        elif (first := parts.setdefault(os.path.splitext(folded(written))[0], written)) != written:
            notes.append(f"'{written}' is left out, as '{first}' in another format.")
        elif slot or guess:
            found.append((slot or guess, tuple(words), tuple(tags), written))
        else:
            without_slot += 1
            notes.append(f"No hint gives '{written}' a slot. Name one with --slot, or add a hint.")
    proposals = [
        Proposal(name, slot, item_path(wardrobe, slot, name), [variant_entry(*each) for each in variants.items()])
        for name, slot, variants in as_items(found, wardrobe.files)
    ]
    return proposals, notes, without_slot


def as_items(
    found: Sequence[tuple[str, Words, Words, str]], names_taken: Iterable[str] = ()
) -> Iterator[tuple[str, str, dict[Words, list[str]]]]:
    """From each part's slot, words, tags and path: each item's name, slot, and paths by their tags."""
    groups, taken = _grouped(found), set(names_taken)
    _join_longer_names(groups)
    for (slot, words), variants in groups.items():
        stem = file_name("_".join(words) or slot)
        names = (
            [stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 3))] if folded(stem) in taken else [stem]
        )
        name = next(each for each in names if folded(each) not in taken)
        taken.add(folded(name))
        # A variant with no tags fits all, so it would win every tie if it came first.
        yield name, slot, {tags: variants[tags] for tags in sorted(variants, key=lambda tags: (not tags, tags))}


def variant_entry(tags: Sequence[str], meshes: list[str]) -> dict[str, Any]:
    return {"name": "_".join(tags) or "default", "meshes": meshes, **({"tags": list(tags)} if tags else {})}


def item_path(wardrobe: Wardrobe, slot: str, name: str) -> Path:
    """A new item's file: beside the slot's other items, or else in a folder named after the slot."""
    beside = next((item.path.parent for item in wardrobe.items.values() if item.slot == slot), None)
    return new_file(beside or located(wardrobe.folder, "items") / file_name(slot), name, wardrobe.folder)


def _by_name_and_format(written: str) -> tuple[str, int]:
    """A .blend comes before what was exported from it."""
    name, ending = os.path.splitext(written)
    return name, (*MESH_ENDINGS, ending.lower()).index(ending.lower())


def _grouped(found: Sequence[tuple[str, Words, Words, str]]) -> Groups:
    """One file for each variant: `knight/Helm` and `mage/Helm` are two items, named after their folders."""
    counts = Counter(each[:3] for each in found)
    clashing = {each[:2] for each, count in counts.items() if count > 1}
    groups: Groups = defaultdict(dict)
    for slot, words, tags, written in found:
        stem = (*map(folded, words_of(Path(written).parent.name)), *words) if (slot, words) in clashing else words
        names = itertools.chain([stem], ((*stem, str(number)) for number in itertools.count(2)))
        groups[slot, next(each for each in names if tags not in groups[slot, each])][tags] = [written]
    return groups


def _join_longer_names(groups: Groups) -> None:
    """`Male_Ranger_Feet_Boots` goes with `Female_Ranger_Feet`, if nothing else could."""
    for slot, words in list(groups):
        own = groups.get((slot, words), {})
        longer = [key for key in groups if key[0] == slot and key[1] != words and key[1][: len(words)] == words]
        partners = [key for key in longer if () not in groups[key] and not own.keys() & groups[key].keys()]
        if own and () not in own and len(partners) == 1:
            own.update(groups.pop(partners[0]))
