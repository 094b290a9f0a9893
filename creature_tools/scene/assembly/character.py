"""A character in the scene: one armature in one collection, which remembers the files that it comes from."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import bpy
import numpy as np

from ...errors import CreatureError
from ...storage import check_version, parse_json
from ...wardrobe.format.slots import Value
from . import armatures, dressing
from .loading import shelf
from .loading.sources import resting_copy
from .outfit import Outfit

RECORD = "creature_character"
_VERSION = 1
_ROW = 10


@dataclass(frozen=True)
class Record:
    wardrobe: str
    dna: str  # empty until it is saved
    changes: dict[str, Value] = field(default_factory=dict)  # that the DNA's file does not have yet
    stamps: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def characters(scene: Any) -> list[Any]:
    return [each for each in scene.objects if each.type == "ARMATURE" and RECORD in each and not each.library]


def record_of(rig: Any) -> Record:
    where = f"What '{rig.name}' remembers of its wardrobe"
    data = parse_json(str(rig[RECORD]), where)
    check_version(data, where, _VERSION)
    try:
        return Record(**{key: value for key, value in data.items() if key != "version"})
    except TypeError:
        raise CreatureError(f"{where} is damaged. Add the character again.") from None


def remember(rig: Any, record: Record) -> None:
    rig[RECORD] = json.dumps({"version": _VERSION, **vars(record)})


def add_character(outfit: Outfit, record: Record) -> Any:
    name = shelf.free_name(bpy.data.objects, outfit.solution.name)
    collection = bpy.data.collections.new(shelf.free_name(bpy.data.collections, name))
    rig = armatures.new_rig(outfit)
    rig.name = name
    collection.objects.link(rig)
    _finish(rig, outfit, record, dressing.dress(rig, outfit, collection, []))
    bpy.context.scene.collection.children.link(collection)
    return rig


def add_copy(rig: Any, names: dict[Any, str]) -> Any:
    """Of the character as it is in the scene, at rest where its skeleton's file has it. No file is read.

    `names` has the copies' names, for the armature and each part.
    """
    copy = resting_copy(rig)
    copy.name, copy.matrix_basis, copy.hide_viewport = names[rig], armatures.rest_place(rig).T, False
    for key in [key for key in copy.keys() if key.startswith("creature_") and key != RECORD]:  # noqa: SIM118
        del copy[key]
    bpy.context.scene.collection.objects.link(copy)
    for part in dressing.parts_of(rig):
        worn = part.copy()
        worn.name, worn.parent, worn.hide_viewport = names[part], copy, False
        worn.parent_type, worn.parent_bone = part.parent_type, part.parent_bone
        worn.animation_data_clear()
        for modifier in worn.modifiers:
            if modifier.type == "ARMATURE":
                modifier.object = copy
        bpy.context.scene.collection.objects.link(worn)
    return copy


def update_character(rig: Any, outfit: Outfit, record: Record) -> None:
    armatures.refit_rig(rig, outfit)
    _finish(rig, outfit, record, dressing.dress(rig, outfit, rig.users_collection[0], dressing.parts_of(rig)))


def _finish(rig: Any, outfit: Outfit, record: Record, warnings: list[str]) -> None:
    wardrobe = outfit.solution.wardrobe
    items = [each.item.path for each in outfit.solution.choices.values() if each.item]
    stamps = {str(path): wardrobe.stamps[path] for path in (wardrobe.path, *items)}
    remember(rig, replace(record, stamps=record.stamps | stamps | outfit.stamps, warnings=warnings))


def line_up(rigs: Sequence[Any], outfits: Sequence[Outfit], beside: Sequence[Any] = ()) -> None:
    """In rows along X, to the right of the characters `beside`."""
    boxes = np.array([each.bounds() for each in outfits])
    low, high = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)
    width, depth = 1.1 * (high - low)[:2]
    start = max((each.location.x + width for each in beside), default=0)
    columns = max(_ROW, math.ceil(math.sqrt(len(rigs))))
    for index, rig in enumerate(rigs):
        rig.location.x += start + index % columns * width
        rig.location.y += index // columns * max(width, depth)
