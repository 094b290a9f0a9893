"""What a made clip remembers, so that it can be made again and never takes an artist's work with it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

import bpy

from ... import storage
from ...errors import CreatureError
from .belongings import OURS, companions_of
from .writing import action_digest

VERSION = 1
RECIPE, SOURCE, POLISH = f"{OURS}recipe", f"{OURS}source", f"{OURS}polish"
OUTDATED = f"{OURS}outdated"  # its source has been made again since, with other keys
_LONGEST_NAME = 255 if bpy.app.version >= (5, 0) else 63  # in bytes


@dataclass(frozen=True)
class Recipe:
    tool: str
    name: str  # a copy, or a clip that has been renamed, is the artist's own
    suffix: str  # what tells it from the other clips made of its source
    settings: dict[str, Any]
    inputs: str  # a digest of all that it was made from
    keys: str  # a digest of its keys as they were written
    result: dict[str, Any]  # what the tool reported about it


def recipe_of(action: bpy.types.Action, any_name: bool = False) -> Recipe | None:
    text = action.get(RECIPE)
    if not isinstance(text, str):
        return None
    try:
        data = storage.parse_json(text, "")
        recipe = Recipe(**{name: data[name] for name in Recipe.__dataclass_fields__})
    except (CreatureError, KeyError):
        return None
    return recipe if data.get("version") == VERSION and (any_name or recipe.name == action.name) else None


def amend(clip: bpy.types.Action, **changes: Any) -> None:
    """For a tool that has rewritten its own clip in place."""
    clip[RECIPE] = json.dumps(json.loads(clip[RECIPE]) | changes)


def source_of(action: bpy.types.Action) -> bpy.types.Action | None:
    source = action.get(SOURCE)
    return source if isinstance(source, bpy.types.Action) else None


def made_from(source: bpy.types.Action, tool: str) -> list[tuple[bpy.types.Action, Recipe]]:
    found = ((action, recipe_of(action)) for action in bpy.data.actions if action.get(SOURCE) == source)
    return [(action, recipe) for action, recipe in found if recipe and recipe.tool == tool and not action.library]


def is_edited(action: bpy.types.Action, recipe: Recipe, rig: bpy.types.Object) -> bool:
    return action_digest(action, rig) != recipe.keys


def in_the_way(rig: bpy.types.Object, source: bpy.types.Action, tool: str, suffix: str, replace: bool) -> list[Any]:
    """The actions that a new `<source><suffix>` would replace. Refuses to lose an artist's work unless told to."""
    name = source.name + suffix
    if len(name.encode()) > _LONGEST_NAME:
        raise CreatureError(f"'{name}' is too long for a name in Blender. Give '{source.name}' a shorter one.")
    old = [action for action, recipe in made_from(source, tool) if recipe.suffix == suffix]
    old += [action for action in bpy.data.actions if action.name == name and not action.library and action not in old]
    for action in [] if replace else old:
        recipe = recipe_of(action)
        if not recipe or is_edited(action, recipe, rig):
            fault = "has been edited since it was baked" if recipe else "is there already, and is not a baked clip"
            raise CreatureError(f"'{action.name}' {fault}. Rename it to keep it, or allow Replace (--replace).")
    return old


def install(clip: bpy.types.Action, old: list[bpy.types.Action], source: bpy.types.Action, recipe: Recipe) -> None:
    """Puts a finished `clip` in the place of the `old` ones, wherever they are in use."""
    for action in old:
        if getattr(recipe_of(action), "keys", "") != recipe.keys:
            _mark_outdated(action)
        if action.get(POLISH):
            clip[POLISH] = action[POLISH]
        new = {each[f"{OURS}keys"]: each for each in companions_of(clip)}
        for companion in companions_of(action):
            if successor := new.get(companion[f"{OURS}keys"]):
                companion.user_remap(successor)
            bpy.data.actions.remove(companion)
        action.user_remap(clip)
        bpy.data.actions.remove(action)
    clip.name, clip.use_fake_user = recipe.name, True
    clip[RECIPE], clip[SOURCE] = json.dumps({"version": VERSION, **vars(recipe)}), source
    for companion in companions_of(clip):
        companion.name = f"{clip.name}_{companion[f'{OURS}keys']}"


def _mark_outdated(source: bpy.types.Action) -> None:
    for each in bpy.data.actions:
        if each.get(SOURCE) == source and recipe_of(each) and not each.library and OUTDATED not in each:
            each[OUTDATED] = True
            _mark_outdated(each)
