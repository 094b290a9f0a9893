"""Finds a character of rigid objects, and which actions of its objects together make each clip."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...errors import CreatureError
from ...wardrobe.gltf_files import gltf_document, is_gltf
from .. import compat
from ..clips.shape_clips import UNNAMED_TRACKS, actions_on
from ..export.parts import PLACING
from ..lookup import FBX_LAYER

SURFACES = ("MESH", "CURVE", "SURFACE", "FONT")
_TOGETHER = "Scene"  # the clip of actions that share no name
_NEAR = 1.5  # of the moving parts' size: a still object that lies within it is one of a character with no hierarchy


class Character(NamedTuple):
    name: str
    objects: list[Any]  # parents first


class Share(NamedTuple):
    """What plays on one object, or on its shape keys."""

    action: Any
    slot: Any

    @property
    def curves(self) -> list[Any]:
        return compat.slot_curves(self.action, self.slot)


def rigid_characters(scene: Any) -> list[Character]:
    """Each hierarchy in which several objects move. Failing that, all that move, as one."""
    if not bpy.data.actions:
        return []
    children: dict[Any, list[Any]] = {}
    for each in scene.objects:
        children.setdefault(each.parent, []).append(each)
    trees = [tree for top in children.get(None, ()) if _is_rigid(tree := _tree(top, children))]
    counts = [sum(map(_moves, tree)) for tree in trees]
    if whole := [Character(tree[0].name, tree) for tree, count in zip(trees, counts) if count > 1]:
        return whole
    moving = [each for tree, count in zip(trees, counts) if count for each in tree]
    if sum(each.type in SURFACES for each in moving) < 2:
        return []
    corners = _corners(moving)
    middle, reach = (corners.min(axis=0) + corners.max(axis=0)) / 2, _NEAR * np.ptp(corners, axis=0).max()
    near = [tree for tree, count in zip(trees, counts) if not count and np.abs(_corners(tree) - middle).max() < reach]
    name = trees[counts.index(1)][0].name if sum(counts) == 1 else "Character"
    return [Character(name, moving + [each for tree in near if sum(counts) > 1 for each in tree])]


def _tree(top: Any, children: dict[Any, list[Any]]) -> list[Any]:
    tree = [top]
    for each in tree:
        tree += children.get(each, ())
    return [each for each in tree if each.type in (*SURFACES, "EMPTY", "ARMATURE") or each in children]


def _is_rigid(tree: list[Any]) -> bool:
    """One that has been given an armature no longer shows."""
    is_shown = any(each.type in SURFACES and not each.hide_render for each in tree)
    return is_shown and not any(each.type == "ARMATURE" or each.find_armature() for each in tree)


def _moves(part: Any) -> bool:
    return any(curve.data_path.startswith(PLACING) for each in actions_on(part) for curve in compat.curves(each, part))


def _corners(objects: list[Any]) -> Any:
    boxes = ((np.array(each.bound_box), np.array(each.matrix_world)) for each in objects if each.type in SURFACES)
    return np.concatenate([box @ world[:3, :3].T + world[:3, 3] for box, world in boxes])


def clips_of_objects(owners: Collection[Any]) -> dict[str, dict[Any, Share] | None]:
    """By name, each clip's share for each of the objects and shape keys. None is for all that plays in the scene."""
    clips: dict[str, dict[Any, Share]] = {}
    active: dict[Any, str] = {}
    in_use, names = {action for each in owners for action in actions_on(each)}, [each.name for each in owners]
    # Another character's actions may have slots of the same names.
    theirs = {action for each in bpy.data.objects if each not in owners for action in actions_on(each)} - in_use
    actions = [each for each in bpy.data.actions if each not in theirs]
    unused = {each: _owner_named(each, names) for each in actions if each not in in_use}
    has_strips = False
    for owner in owners:
        data, found = owner.animation_data, {}
        for track in data.nla_tracks if data else ():
            has_strips |= data.use_nla and not track.mute and bool(track.strips)
            for strip in (each for each in track.strips if each.action):
                is_named = len(track.strips) == 1 and not track.name.startswith(UNNAMED_TRACKS)
                name = track.name if is_named else _clip_name(strip.action, owner)
                found.setdefault(strip.action, (name, getattr(strip, "action_slot", None)))
        for action in actions:
            is_own = (data and data.action == action) or unused.get(action) == owner.name
            slot = compat.own_slot(action, owner) or (compat.slot_for(action, owner) if is_own else None)
            if slot or (is_own and not compat.HAS_SLOTS and action.id_root in (owner.id_type, "")):
                found.setdefault(action, (_clip_name(action, owner), slot))
        for action, (name, slot) in found.items():
            if (share := Share(action, slot)).curves:
                clips.setdefault(name, {}).setdefault(owner, share)
                active |= {owner: name} if data and data.action == action else {}
    # Where each object has just one action, of a name of its own, those were made to play together.
    counts = Counter(owner for shares in clips.values() for owner in shares)
    lone = [name for name, shares in clips.items() if all(counts[owner] == 1 for owner in shares)]
    lone = [name for name in lone if sum(owner.id_type == "OBJECT" for owner in clips[name]) <= 1]
    if len(lone) > 1:
        clips[_TOGETHER] = {owner: share for name in lone for owner, share in clips.pop(name).items()}
        active = {owner: _TOGETHER if name in lone else name for owner, name in active.items()}
    result: dict[str, dict[Any, Share] | None] = dict(clips)
    if has_strips or len(set(active.values())) > 1:
        # Actions of unrelated names that play together are parts of one clip, and none by themselves.
        parts = [name for name in set(active.values()) if len(clips[name]) == 1]
        result = {name: shares for name, shares in result.items() if name not in parts} | {_TOGETHER: None}
    return result


def _owner_named(action: Any, names: list[str]) -> str:
    """The longest of `names` that an action is called after, as by the FBX importer or older glTF ones."""
    fitting = (name for name in names if action.name.startswith(f"{name}|") or action.name.endswith(f"_{name}"))
    return max(fitting, key=len, default="")


def _clip_name(action: Any, owner: Any) -> str:
    name = re.sub(rf"^({re.escape(owner.name)}(\||_|(?=Action)))+|_{re.escape(owner.name)}$", "", action.name)
    return FBX_LAYER.sub("", name) or action.name


def restore_gltf_rest(path: str, objects: dict[str, Any]) -> None:
    """Places `objects` as a glTF file's nodes of their names are. An import leaves them as its first clip starts."""
    with contextlib.suppress(CreatureError):
        nodes = gltf_document(Path(path)).get("nodes", []) if is_gltf(Path(path)) else []
        names = [node.get("name") for node in nodes]
        for name, copy in objects.items():
            if names.count(name) == 1 and "matrix" not in (node := nodes[names.index(name)]):
                (x, y, z), (i, j, k, w) = node.get("translation", (0, 0, 0)), node.get("rotation", (0, 0, 0, 1))
                wide, high, deep = node.get("scale", (1, 1, 1))
                copy.location, copy.rotation_quaternion, copy.scale = (x, -z, y), (w, i, -k, j), (wide, deep, high)
