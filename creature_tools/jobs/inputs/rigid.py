"""Gives a character of rigid objects an armature, for a command or a button."""

from __future__ import annotations

from typing import Any

import bpy

from ... import storage
from ...errors import CreatureError
from ...hints import WALK_WORDS, hinted
from ...scene import compat
from ...scene.clips.foreign import keep_as
from ...scene.loading import rigid_rig
from ...scene.loading.object_clips import Character, rigid_characters
from ...storage import folded

_MOST_MISS = 0.01  # of the character's size


def character_names() -> list[str]:
    return [each.name for each in rigid_characters(bpy.context.scene)]


def add_armature(name: str = "", imported_from: str = "") -> tuple[Any, str]:
    """The armature, and a line about it. `name` is that of any of the character's objects, or of its armature to be.

    Actions that an importer has just named give their names up to the new clips. An artist's own keep theirs.
    """
    character, made = _character(name), []
    if linked := next((each for each in character.objects if each.library), None):
        raise CreatureError(f"'{linked.name}' is linked, so it cannot be hidden. Make it local, or work in its file.")
    try:
        rig, clips, miss = rigid_rig.rig_character(character, made, imported_from)
    except BaseException:
        bpy.data.batch_remove(made)
        raise
    rigid_rig.hide(character)
    taken = [each for each in bpy.data.actions if each.name in clips and each not in made]
    for each in taken if imported_from else ():
        each.name += "_objects"
    for own, clip in clips.items():
        keep_as(clip, f"{rig.name}|{own}" if taken and not imported_from else own)
    if clips:
        compat.assign(rig, min(clips.values(), key=lambda clip: not hinted(clip.name, *WALK_WORDS)))
    about = (
        f"'{character.name}' had no armature. Made '{rig.name}' with {len(rig.data.bones)} bones and the clips "
        f"{storage.listed(clip.name for clip in clips.values())}, and hid the objects."
    )
    shear = f" An unevenly scaled parent shears its children, which bones miss by {miss:.0%}. Apply that scale."
    return rig, about + shear * (miss > _MOST_MISS)


def _character(name: str) -> Character:
    found = rigid_characters(bpy.context.scene)
    names = storage.listed(each.name for each in found)
    if not found:
        raise CreatureError("No objects here move as the parts of a character. Animate them, or import one.")
    if name:
        found = [
            each
            for each in found
            if folded(name) in map(folded, [each.name, f"{each.name}_rig", *(it.name for it in each.objects)])
        ]
    if len(found) != 1:
        fault = f"none is called '{name}'" if name else "there are several"
        raise CreatureError(f"Of the characters with no armature, {fault}: {names}. Select one (--armature).")
    return found[0]
