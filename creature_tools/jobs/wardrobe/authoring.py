"""Makes new items in the open scene, so that nobody has to type JSON."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ... import outputs, storage
from ...errors import CreatureError
from ...scene.assembly import new_parts
from ...scene.assembly.character import characters
from ...scene.assembly.stored.record import record_of
from ...storage import folded, relative
from ...validation import Field
from ...wardrobe import editing
from ...wardrobe.format.documents import VERSION, read_document
from ...wardrobe.format.paths import file_name, located, new_file
from ...wardrobe.format.wardrobe import Wardrobe
from ...wardrobe.item_proposals import hinted, item_path, variant_entry
from . import props
from .live import solution_of


def suggested_item(wardrobe: Wardrobe, mesh: str) -> tuple[str, str, list[str]]:
    """The name, the slot if any, and the tags that the wardrobe's hints give an object of this name."""
    slot, tags, words = hinted(wardrobe, f"{mesh}.blend")
    return "_".join(words), slot, list(tags)


def nearest_character(part: Any) -> Any:
    """None if the scene has none."""
    place = part.matrix_world.translation
    return min(characters(bpy.context.scene), key=lambda rig: (rig.location - place).length, default=None)


def item_from_meshes(
    wardrobe: Wardrobe, objects: Sequence[Any], rig: Any, name: str, slot: str, tags: Sequence[str], bone: str = ""
) -> Path:
    """Saves `objects` as a .blend file and makes an item of it. An item of that name and slot gains a variant."""
    meshes = [each for each, held in wardrobe.slots.items() if held.kind == "mesh"]
    slot = Field(slot, "The slot").one_of(meshes, "mesh slot")
    if bone and not rig:
        raise CreatureError("A bone needs a character to place the prop on. Add one first.")
    bone = bone and props.bone_of(rig, bone)
    known = wardrobe.items.get(folded(name))
    if known and known.slot == slot:
        path, data = known.path, read_document(known.path).value
    else:
        path, data = item_path(wardrobe, slot, name), {"version": VERSION, "slot": slot, "variants": []}
        editing.check_free(wardrobe, path)
    file = new_file(wardrobe.meshes / file_name(slot), file_name("_".join([name, *tags])), wardrobe.meshes).with_suffix(
        ".blend"
    )
    variant = variant_entry(tags, [relative(file, wardrobe.meshes)])
    if known and any(folded(each.name) == folded(variant["name"]) for each in known.variants):
        raise CreatureError(f"'{name}' has a variant '{variant['name']}' already. Give another name, or other tags.")
    data["variants"].append(variant)
    outputs.check_new([located(file.parent, file.name)], "give another name, or other tags")
    with storage.together():
        new_parts.write_part(file, objects, rig)
        editing.write_item(wardrobe, path, data)
    if bone:
        props.put_on_bone(wardrobe, rig, path, bone)
    return path


def item_from_values(rig: Any, name: str, slot: str, values: dict[str, Any], images: dict[str, str]) -> Path:
    """A palette or logo for a material slot, or for a group a suit or team of what `rig` wears below it."""
    solution = solution_of(record_of(rig))
    wardrobe, below = solution.wardrobe, (each for each in solution.choices.values() if slot in each.slot.groups)
    values = {each.slot.name: each.value for each in below if each.value is not None} | values
    values |= {parameter: relative(wardrobe.file(file), wardrobe.meshes) for parameter, file in images.items()}
    path = item_path(wardrobe, slot, name)
    editing.check_free(wardrobe, path)
    editing.write_item(wardrobe, path, {"version": VERSION, "slot": slot, "values": values})
    return path
