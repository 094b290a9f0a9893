"""Keeps the paths in panels and characters relative to the .blend file, so that a copied project uses its own."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ..errors import CreatureError
from ..scene.assembly.stored import locations, moving, record
from ..storage import relative
from . import registry
from .preferences import EXTENSION

_OUTFITS = f"{EXTENSION}.creature_tools.scene.assembly.outfit"
_before: list[tuple[Any, str, str]] = []  # the values that the running save has changed


def _settings() -> Iterator[tuple[Any, Any, Any]]:
    """Each path that is set: its armature, the group that holds it, and its setting."""
    jobs = registry.sidebar_jobs()
    for rig in (each for each in bpy.data.objects if each.type == "ARMATURE" and not each.library):
        for job in (each for each in jobs if rig.is_property_set(each.stored_as)):
            group = getattr(rig, job.stored_as)
            yield from ((rig, group, it) for it in job.stored_settings() if it.is_path and getattr(group, it.name))


def _written(path: Path, folder: Path) -> str:
    """Whole, if all that the two have in common is a disk or the home folder: they are not of one project then."""
    shared = next((each for each in (folder, *folder.parents) if path.is_relative_to(each)), None)
    if shared is None or (shared != folder and (not shared.name or Path.home().is_relative_to(shared))):
        return str(path)
    return f"//{relative(path, folder)}"


@bpy.app.handlers.persistent
def _before_save(path: str = "", *_: Any) -> None:
    _before.clear()
    for _, group, setting in _settings() if path else ():
        value = getattr(group, setting.name)
        whole = Path(os.path.normpath(bpy.path.abspath(value)))
        goes_along = setting.kind == "folder_out" and value.startswith("//") and not value.startswith("//..")
        if whole.is_absolute() and not goes_along:
            _before.append((group, setting.name, value))
            setattr(group, setting.name, _written(whole, Path(os.path.abspath(path)).parent))


@bpy.app.handlers.persistent
def _after_save(path: str = "", *_: Any) -> None:
    for group, name, value in _before if path != bpy.data.filepath else ():  # a copy, or a failure
        setattr(group, name, value)
    _before.clear()


def _follow_wardrobes() -> None:
    """Version 1 stored whole paths. Those of a character go where its wardrobe has gone."""
    for rig, group, setting in _settings():
        if record.RECORD in rig and not (value := getattr(group, setting.name)).startswith("//"):
            with contextlib.suppress(CreatureError, LookupError):  # a damaged record is told when it is used
                if isinstance(before := record.stored_data(rig)["wardrobe"], str):
                    now = Path(record.record_of(rig).wardrobe)
                    path = locations.carried_along(locations.last_seen(value), locations.last_seen(before), now)
                    setattr(group, setting.name, value if path == locations.last_seen(value) else str(path))


@bpy.app.handlers.persistent
def _on_load(*_: Any) -> None:
    if outfits := sys.modules.get(_OUTFITS):  # it needs numpy, and has nothing to forget until it is loaded
        outfits.forget_all()
    _follow_wardrobes()
    moving.settle()


def register() -> None:
    moving.watch_saves()
    bpy.app.handlers.load_post.append(_on_load)
    bpy.app.handlers.save_pre.append(_before_save)
    bpy.app.handlers.save_post.insert(0, _after_save)
    bpy.app.handlers.save_post_fail.append(_after_save)


def unregister() -> None:
    moving.stop_watching()
    bpy.app.handlers.load_post.remove(_on_load)
    bpy.app.handlers.save_pre.remove(_before_save)
    bpy.app.handlers.save_post.remove(_after_save)
    bpy.app.handlers.save_post_fail.remove(_after_save)
