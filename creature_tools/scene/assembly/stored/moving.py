"""Keeps stored paths right when the open file is saved elsewhere, or is opened after a move."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ....errors import CreatureError
from ....storage import relative
from ....wardrobe.format.paths import digest
from . import locations
from .record import RECORD, record_of, remember, stored_data

# Custom properties that hold locations.
WARDROBE = "creature_wardrobe"  # of a scene
CLIP_OF = "creature_clip_of"  # of an action: the skeletons' files that have it
TEXTURE = "creature_texture"  # of an image
_SHELVED = "creature_key"


def settle() -> None:
    """Stores where all files are now, after the open one or its whole project has moved."""
    _store_for(locations.open_folder())
    find_textures()


def find_textures() -> None:
    """Points our images at the project's own files, or at those that the open file has left behind."""
    for image in _our_images():
        now = Path(os.path.normpath(bpy.path.abspath(image.filepath_raw)))
        if os.path.exists(now) and image.filepath_raw.startswith("//"):
            continue
        for location in locations.stored_in(image, TEXTURE) or [image.filepath_raw]:
            found = locations.find(location, lambda path, now=now: digest(now) in ("", digest(path)))
            if found != now and os.path.isfile(found):
                image.filepath = str(found)


def _our_images() -> list[Any]:
    ours = (each for each in bpy.data.images if _SHELVED in each and not each.library)
    return [each for each in ours if each.source == "FILE" and each.filepath_raw and not each.packed_file]


def _holders() -> Iterator[tuple[Any, str]]:
    for among, key in ((bpy.data.scenes, WARDROBE), (bpy.data.actions, CLIP_OF)):
        yield from ((each, key) for each in among if key in each and not each.library)


def _store_for(folder: Path | None, as_last_seen: bool = False) -> None:
    """Makes all locations relative to `folder`. Those that are so already stay."""
    for rig in (each for each in bpy.data.objects if RECORD in each and not each.library):
        with contextlib.suppress(CreatureError, LookupError):  # a damaged record is told when it is used
            if not locations.is_from(stored_data(rig)["wardrobe"], folder):
                remember(rig, record_of(rig, as_last_seen), folder)
    for owner, key in _holders():
        stored = locations.stored_in(owner, key)
        if not all(locations.is_from(each, folder) for each in stored):
            locations.store(owner, key, [*map(locations.last_seen if as_last_seen else locations.find, stored)], folder)


@bpy.app.handlers.persistent
def _before_save(path: str = "", *_: Any) -> None:
    from ..artists_work import meshes  # it needs numpy, which Blender's start does not wait for

    if not path:  # the startup file
        return
    folder = Path(os.path.abspath(path)).parent
    meshes.keep_edited()
    settle()
    _store_for(folder, as_last_seen=True)
    for image in _our_images():
        file = Path(os.path.normpath(bpy.path.abspath(image.filepath_raw)))
        if os.path.isfile(file):
            locations.store(image, TEXTURE, [file], folder)
            # Blender carries a relative path over to the new folder, unless the file has never been saved.
            written = relative(file, locations.open_folder() or folder)
            image.filepath_raw = written if os.path.isabs(written) else f"//{written}"


@bpy.app.handlers.persistent
def _after_save(*_: Any) -> None:
    """The open file is still the old one if a copy was saved, or if saving failed."""
    _store_for(locations.open_folder(), as_last_seen=True)
    for image in () if bpy.data.filepath else _our_images():
        for location in locations.stored_in(image, TEXTURE):
            image.filepath_raw = str(locations.last_seen(location))


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    return [
        (handlers.save_pre, _before_save),
        (handlers.save_post, _after_save),
        (handlers.save_post_fail, _after_save),
    ]


def watch_saves() -> None:
    """From now on, each saved file gets paths that are relative to it."""
    for handlers, handler in _handlers():
        if handler not in handlers:
            handlers.insert(0, handler)  # before an export on saving


def stop_watching() -> None:
    for handlers, handler in _handlers():
        if handler in handlers:
            handlers.remove(handler)
