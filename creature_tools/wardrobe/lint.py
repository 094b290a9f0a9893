"""Finds what is wrong in a wardrobe before anyone wears it."""

from __future__ import annotations

import contextlib
import difflib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import CreatureError
from ..storage import check_readable, folded, suggestion
from ..validation import Field
from .bone_names import bare, bone_called, matched
from .combinations import Combinations, Options
from .format.documents import read_document
from .format.items import ITEM_KEYS, VARIANT_KEYS, Item, MeshName, Variant
from .format.lods import levels_of
from .format.rules import RULE_KEYS, Rule
from .format.slots import ITEM_KINDS, SLOT_KEYS, Value
from .format.wardrobe import ONLY_BONE, WARDROBE_KEYS, Wardrobe
from .generator import GENERATOR_KEYS, obstacles, read_options
from .gltf_files import is_gltf
from .mesh_contents import Contents, gltf_contents
from .ranges import read_ranges
from .solver import solve

Reader = Callable[[Path], Contents]
Fitter = Callable[[Path, str, Path], None]  # refuses a file's object that cannot be fitted to another file's skeleton
_LIKE_KEY, _LIKE_TAG = 0.7, 0.72  # difflib's ratio from which a word is taken for a typo: about one letter in four
_MOST_SUGGESTED = 50  # findings after which no near file name is offered, since each lists a folder


@dataclass(frozen=True)
class Finding:
    severity: str  # "error" or "warning"
    file: str
    message: str


def lint(wardrobe: Wardrobe, read_in_blender: Reader | None = None, try_fit: Fitter | None = None) -> list[Finding]:
    """The findings, errors first. Without a reader, .blend and .fbx files are only checked to exist."""
    return sorted(_Lint(wardrobe, read_in_blender, try_fit).findings, key=lambda each: each.severity)


def material_key(name: str) -> str:
    """A key that is the same for a material and an importer's numbered copy of it."""
    return folded(re.sub(r"\.\d{3}$", "", name))


class _Lint:
    def __init__(self, wardrobe: Wardrobe, reader: Reader | None, try_fit: Fitter | None) -> None:
        self.wardrobe, self.reader, self.try_fit = wardrobe, reader, try_fit
        self.findings: dict[Finding, None] = {}
        self._contents: dict[Path, Contents | None] = {}
        self._paths: dict[str, Path] = {}
        self.on_slot: dict[str, list[Item]] = defaultdict(list)
        self.tags: dict[str, set[str]] = defaultdict(set)
        for item in wardrobe.items.values():
            self.on_slot[item.slot].append(item)
            self.tags[item.slot].update(*(variant.tags for variant in item.variants))
        for key, message in wardrobe.broken.items():
            self.findings[Finding("error", str(wardrobe.files[key]), message)] = None
        self._wardrobe_file()
        self.bones = self._bones()
        for item in wardrobe.items.values():
            with self._catching(item.path):
                self._item(item)
        self._regions()
        self._tags()
        if not wardrobe.rule_faults or wardrobe.order:
            self._reach()
        for path in wardrobe.generators():
            with self._catching(path):
                self._misspelt(path, read_document(path), GENERATOR_KEYS)
                options = read_options(wardrobe, path)
                read_ranges(wardrobe, read_document(path))
                if not wardrobe.rule_faults:
                    self._possible(path, options)
        for name in wardrobe.clips:
            self._read(name, wardrobe.path, "clips")

    def _possible(self, path: Path, options: Options) -> None:
        try:
            causes = obstacles(Combinations(self.wardrobe, options))
        except CreatureError as error:
            raise CreatureError(f"'{path}': {error}") from None
        for cause in causes:
            self._note("error", path, "", f"no character is possible. {cause}")

    def _note(self, severity: str, path: Path, key: str, words: str) -> None:
        where = f"'{path}', key '{key}'" if key else f"'{path}'"
        self.findings[Finding(severity, str(path), f"{where}: {words}")] = None

    @contextlib.contextmanager
    def _catching(self, path: Path) -> Iterator[None]:
        try:
            yield
        except CreatureError as error:
            self.findings[Finding("error", str(path), str(error))] = None

    def _misspelt(self, path: Path, entry: Field, known: Iterable[str]) -> None:
        for key in entry.value if isinstance(entry.value, dict) else ():
            if key not in known and (near := difflib.get_close_matches(key, list(known), 1, _LIKE_KEY)):
                self._note("warning", path, entry[key].key, f"this key means nothing here. Did you mean '{near[0]}'?")

    def _wardrobe_file(self) -> None:
        wardrobe, path, data = self.wardrobe, self.wardrobe.path, self.wardrobe.document
        self.findings |= dict.fromkeys(Finding("error", str(path), each) for each in wardrobe.rule_faults)
        self._misspelt(path, data, WARDROBE_KEYS)
        for rule in data.get("rules", []).each():
            self._misspelt(path, rule, RULE_KEYS)
        for slot in wardrobe.slots.values():
            with contextlib.suppress(CreatureError):  # a name with spaces around it
                entry = data
                for name in (*slot.groups, slot.name):
                    entry = entry["slots"][name]
                self._misspelt(path, entry, SLOT_KEYS)
            if slot.required and not self.on_slot[slot.name]:
                self._note("warning", path, "slots", f"the required slot '{slot.name}' has no items. Add one.")
        meshes = [name for name, slot in wardrobe.slots.items() if slot.kind == "mesh"]
        for _, hint in data.get("hints", {}).get("slots", {}).entries():
            with self._catching(path):
                hint.one_of(meshes, "mesh slot")

    def _read(self, name: MeshName, owner: Path, key: str) -> Contents | None:
        if name.file not in self._paths:
            self._paths[name.file] = self.wardrobe.file(name.file)
        path = self._paths[name.file]
        if not os.path.exists(path):
            beside = (
                os.listdir(path.parent) if len(self.findings) < _MOST_SUGGESTED and os.path.isdir(path.parent) else []
            )
            self._note("error", owner, key, f"'{path}' does not exist.{suggestion(path.name, beside) or ' Add it.'}")
            return None
        if path not in self._contents:
            self._contents[path] = None
            with self._catching(path):
                check_readable(path)
                if read := gltf_contents if is_gltf(path) else self.reader:
                    self._contents[path] = contents = read(path)
                    for texture in contents.missing_textures:
                        self._note("warning", path, "", f"its texture '{texture}' is missing. Copy it there.")
                else:
                    self._note("warning", path, "", "only Blender can look inside it. Run lint with Blender.")
                levels_of(path, ())
        return self._contents[path]

    def _bones(self) -> set[str] | None:
        """The bones that a prop may name. None if they cannot be known."""
        wardrobe = self.wardrobe
        if wardrobe.skeleton:
            contents = self._read(wardrobe.skeleton, wardrobe.path, "skeleton")
            if contents and not contents.bones:
                self._note("error", wardrobe.path, "skeleton", "that file has no armature. Name one that has.")
            return set(contents.bones) if contents else None
        first = next((name for name, slot in wardrobe.slots.items() if slot.required), "")
        read = [
            self._read(name, item.path, f"variants[{index}].meshes")
            for item in self.on_slot[first]
            for index, variant in enumerate(item.variants)
            for name in variant.meshes
        ]
        return {bone for contents in read if contents for bone in contents.bones} if read and all(read) else None

    def _item(self, item: Item) -> None:
        data = read_document(item.path)
        self._misspelt(item.path, data, ITEM_KEYS)
        materials: list[str] | None = []
        for index, variant in enumerate(item.variants):
            self._misspelt(item.path, data["variants"].each()[index], VARIANT_KEYS)
            found = self._variant(item, variant, f"variants[{index}]")
            materials = None if found is None or materials is None else materials + found
        for name in item.materials:
            if materials is not None and material_key(name) not in map(material_key, materials):
                hint = suggestion(name, materials) or f" They have {', '.join(sorted(set(materials))) or 'none'}."
                self._note("error", item.path, f"materials.{name}", f"its meshes have no material '{name}'.{hint}")
        for table in (item.paints, *item.materials.values()):
            for name, paint in table.items():
                if isinstance(paint, str) and not os.path.isfile(image := self.wardrobe.file(paint)):
                    self._note("warning", item.path, name, f"the image '{image}' is missing. Copy it there.")
        before = len(self.findings)
        for name, value in item.values.items():
            if value is not None and self.wardrobe.slots[name].kind in ITEM_KINDS:
                with self._catching(item.path):
                    if folded(str(value)) in self.wardrobe.broken:
                        self._note("error", item.path, f"values.{name}", f"'{value}' is broken. Mend it first.")
                    else:
                        self.wardrobe.item(str(value), name, f"'{item.path}', key 'values.{name}'")
        if item.slot == self.wardrobe.name and not self.wardrobe.rule_faults and before == len(self.findings):
            for warning in solve(self.wardrobe, item).warnings:
                self.findings[Finding("warning", str(item.path), warning)] = None

    def _variant(self, item: Item, variant: Variant, key: str) -> list[str] | None:
        """Checks a variant. Returns its materials, or None unless all its meshes can be read."""
        materials, whole, own_bones = [], True, set()
        for name in (*variant.meshes, *variant.pieces):
            contents = self._read(name, item.path, f"{key}.meshes")
            objects = contents.objects if contents else {}
            meant = [each for each in objects if not name.object or folded(each) == folded(name.object)]
            if contents and not meant:
                words = f"'{name.file}' has no mesh object" + (f" '{name.object}'." if name.object else ".")
                self._note("error", item.path, f"{key}.meshes", words + suggestion(name.object, objects))
            whole = whole and bool(meant)
            materials += [material for each in meant for material in objects[each]]
            own_bones.update(contents.bones if contents else ())
            is_bound = contents and not variant.bone and not set(meant).isdisjoint(contents.bound)
            if contents and is_bound and self.bones:
                self._binding(item, key, name, set(contents.bones), self.bones)
        bones = self.bones or {ONLY_BONE}
        if (
            self.bones is not None
            and variant.bone
            and not any(bone_called(variant.bone, each) for each in (bones, own_bones))
        ):
            hint = suggestion(variant.bone, bones)
            self._note("error", item.path, f"{key}.bone", f"the skeleton has no bone '{variant.bone}'.{hint}")
        return materials if whole else None

    def _binding(self, item: Item, key: str, name: MeshName, own: set[str], bones: set[str]) -> None:
        wardrobe, shared = self.wardrobe, len(matched(own, bones))
        if shared == min(len(own), len(bones)):
            return
        first = next((each for each, slot in wardrobe.slots.items() if slot.required), "")
        skeleton = wardrobe.skeleton or next(
            it for each in self.on_slot[first] for v in each.variants for it in v.meshes
        )
        if self.try_fit:
            try:
                self.try_fit(wardrobe.file(name.file), name.object, wardrobe.file(skeleton.file))
            except CreatureError as error:
                self._note("error", item.path, key, str(error))
        elif not shared:
            words = "none of its bones is in the skeleton. Run lint with Blender, to see whether it can be fitted."
            self._note("warning", item.path, key, words)

    def _regions(self) -> None:
        if all(self._contents.values()):
            groups = {
                folded(bare(group)) for contents in self._contents.values() if contents for group in contents.groups
            }
            for item in self.wardrobe.items.values():
                for region in (region for variant in item.variants for region in variant.hides or ()):
                    if folded(bare(region)) not in groups:
                        words = f"no mesh has a vertex group '{region}'.{suggestion(region, groups)}"
                        self._note("warning", item.path, "hides", words)

    def _tags(self) -> None:
        """Warns of each tag that no rule knows, and that is nearly one that a rule does know."""
        rules, slots = self.wardrobe.rules, self.wardrobe.slots
        known = {rule.tag for rule in rules if rule.tag}
        known |= {rule.condition.tag for rule in rules if rule.condition and rule.condition.tag}
        known |= {folded(value) for slot in slots.values() for value in slot.values}
        near = {
            tag: difflib.get_close_matches(tag, known, 1, _LIKE_TAG)
            for tags in self.tags.values()
            for tag in tags - known
        }
        for item in self.wardrobe.items.values():
            for index, variant in enumerate(item.variants):
                for tag in sorted(filter(near.get, variant.tags)):
                    words = f"no rule knows the tag '{tag}'. Did you mean '{near[tag][0]}'?"
                    self._note("warning", item.path, f"variants[{index}].tags", words)

    def _reach(self) -> None:
        wardrobe = self.wardrobe
        try:
            reach = Combinations(wardrobe, {name: self._all_values(name) for name in wardrobe.slots}, exploring=True)
        except CreatureError:
            self._note("warning", wardrobe.path, "rules", "they tie too many slots together to try them all.")
            return
        for rule in wardrobe.rules:
            if why := self._idle(rule, reach.fired):
                self._note("warning", wardrobe.path, f"rules[{rule.index}]", f"'{rule}' {why}")
        for item in wardrobe.items.values():
            losers = [each.name for each in item.variants if (item.name, each.name) not in reach.winners]
            if losers and len(losers) == len(item.variants):
                words = f"'{item.name}' can never be worn: the rules always strike out every variant. Check its tags."
                self._note("warning", item.path, "variants", words)
            elif losers:
                self._note("warning", item.path, "variants", f"'{losers[0]}' can never win. Check its tags.")

    def _all_values(self, name: str) -> list[tuple[Value, float]]:
        slot = self.wardrobe.slots[name]
        values: list[Any] = list(slot.values) or [False, True]
        if slot.kind in ITEM_KINDS:
            values = [item.name for item in self.on_slot[name]]
            values += [] if slot.required and values else [None]
        elif slot.kind == "number":
            asked = (rule.condition for rule in self.wardrobe.rules)
            values = [float("inf"), *(each.value for each in asked if each and each.slot == name)]
        return [(value, 1.0) for value in values]

    def _idle(self, rule: Rule, fired: set[Rule]) -> str:
        def absent(tag: str, slot: str) -> str:
            hint = suggestion(tag, self.tags[slot])
            return "" if tag in self.tags[slot] else f"no variant in '{slot}' has the tag '{tag}'.{hint}"

        test = rule.condition
        if test and test.tag and (why := absent(test.tag, test.slot)):
            return f"can never fire: {why}"
        if rule.tag and (why := absent(rule.subject, rule.slot)):
            return f"strikes out everything: {why}" if rule.effect == "require" else f"can never fire: {why}"
        if test and rule not in fired:
            hint = "" if test.tag else suggestion(str(test.value), (item.name for item in self.on_slot[test.slot]))
            return f"can never fire: it is never true that {test}.{hint}"
        return ""
