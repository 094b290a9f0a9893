"""A character in the scene: one armature in one collection, which remembers the files that it comes from."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...wardrobe.format.paths import digest, stamp
from ..garbage import gc_paused
from ..ownership import is_our_property
from . import armatures, dressing
from .artists_work import bones, wearers
from .loading import part_cache
from .loading.sources import Source, resting_copy
from .outfit import Outfit
from .stored import moving
from .stored.record import RECORD as RECORD
from .stored.record import Record as Record
from .stored.record import file_in_wardrobe
from .stored.record import record_of as record_of
from .stored.record import remember as remember

_ROW = 10


def characters(scene: Any) -> list[Any]:
    return [each for each in scene.objects if each.type == "ARMATURE" and RECORD in each and not each.library]


def file_of(part: Any) -> Path:
    """The file that a character's part comes from."""
    return file_in_wardrobe(part.parent, part[dressing.FILE])


@gc_paused()
def add_character(outfit: Outfit, record: Record) -> Any:
    moving.watch_saves()
    name = part_cache.free_name(bpy.data.objects, outfit.solution.name)
    collection = bpy.data.collections.new(part_cache.free_name(bpy.data.collections, name))
    rig = armatures.new_rig(outfit)
    rig.name = name
    collection.objects.link(rig)
    changes = dressing.plan_dressing(outfit, [], lambda _: True)
    _finish(rig, outfit, record, dressing.dress(rig, outfit, collection, [], changes))
    bpy.context.scene.collection.children.link(collection)
    return rig


def add_copy(rig: Any, names: dict[Any, str]) -> Any:
    """Of the character as it is in the scene, at rest where its skeleton's file has it. No file is read.

    `names` has the copies' names, for the armature and each part.
    """
    moving.find_textures()
    scale = armatures.scene_scale(rig) * armatures.height_of(rig)
    copy, place = resting_copy(rig), np.diag([scale, scale, scale, 1]) @ armatures.rest_place(rig)
    copy.name, copy.matrix_basis, copy.hide_viewport = names[rig], place.T, False
    for key in [key for key in copy.keys() if is_our_property(key) and key != RECORD]:  # noqa: SIM118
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
    """Keeps what the artist has done to it, or stops before anything changes."""

    def is_as_it_was(*sources: Source) -> bool:
        then = record_of(rig)
        return not then.has_failed and all(each.stamps.items() <= then.stamps.items() for each in sources)

    moving.watch_saves()
    parts = dressing.parts_of(rig)
    refit = armatures.plan_refit(rig, outfit, lambda: is_as_it_was(outfit.skeleton), parts)
    changes = dressing.plan_dressing(
        outfit, parts + wearers.waiting(rig), lambda worn: is_as_it_was(outfit.skeleton, worn.part.source)
    )
    for worn in (each.worn for key, each in changes.items() if not each.wearer or each.wearer[dressing.PART] != key):
        bones.require_bones(rig, [worn.part.bone, *worn.part.geometry.bones], worn.part.name)
    refit()
    _finish(rig, outfit, record, dressing.dress(rig, outfit, rig.users_collection[0], parts, changes))


def _finish(rig: Any, outfit: Outfit, record: Record, warnings: list[str]) -> None:
    wardrobe = outfit.solution.wardrobe
    items = [each.item.path for each in outfit.solution.choices.values() if each.item]
    # One that has changed since it was read gets no digest, and so is followed.
    stamps = {str(path): digest(path) * (stamp(path) == wardrobe.stamps[path]) for path in (wardrobe.path, *items)}
    remember(rig, replace(record, stamps=record.stamps | stamps | outfit.stamps, warnings=warnings))


def line_up(rigs: Sequence[Any], outfits: Sequence[Outfit], beside: Sequence[Any] = ()) -> None:
    """In rows along X, to the right of the characters `beside`."""
    boxes = np.array([each.bounds() * armatures.scene_scale(rig) for rig, each in zip(rigs, outfits)])
    low, high = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)
    width, depth = 1.1 * (high - low)[:2]
    start = max((each.location.x + width for each in beside), default=0)
    columns = max(_ROW, math.ceil(math.sqrt(len(rigs))))
    for index, rig in enumerate(rigs):
        rig.location.x += start + index % columns * width
        rig.location.y += index // columns * max(width, depth)
