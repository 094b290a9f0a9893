"""A file's place as a .blend file stores it: relative to that file, with the whole path at which it was last seen.

The whole path only serves when nothing lies at the relative one, as for a .blend file that has moved alone. Version 1
stored a whole path and nothing else.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import bpy

from ....storage import relative
from ....wardrobe.format.paths import located

Location = dict[str, str] | str


def open_folder() -> Path | None:
    """That of the open file, if it has been saved."""
    return Path(os.path.abspath(bpy.data.filepath)).parent if bpy.data.filepath else None


def location_of(path: Path, folder: Path | None) -> Location:
    """For a .blend file in `folder`."""
    return {"path": relative(path, folder) if folder and path.is_absolute() else "", "last_seen": path.as_posix()}


def last_seen(location: Location) -> Path:
    return Path((location if isinstance(location, str) else location["last_seen"]).replace("\\", "/"))


def is_from(location: Location, folder: Path | None) -> bool:
    """Whether it was stored for a .blend file in `folder`."""
    return location == location_of(last_seen(location), folder)


def find(location: Location, is_copy: Callable[[Path], bool] | None = None) -> Path:
    """The whole path. It is the last seen one if the file is nowhere.

    Where the relative path fails, a file near the open one whose path ends alike comes before the last seen, since
    that may belong to the project that this one was copied from. `is_copy` judges such a file. Without it, the name of
    its folder has to agree too.
    """
    folder, seen = open_folder(), last_seen(location)
    if not folder:
        return seen
    if not isinstance(location, str) and location["path"] and os.path.exists(path := located(folder, location["path"])):
        return path
    parts = PurePosixPath(seen.as_posix()).parts[1:]
    for above in (folder, *folder.parents):
        if seen.is_relative_to(above) and os.path.exists(seen):
            break
        for start in range(len(parts) - (is_copy is None)):
            if os.path.exists(path := above.joinpath(*parts[start:])) and (is_copy is None or is_copy(path)):
                return path
    return seen


def carried_along(path: Path, before: Path, after: Path) -> Path:
    """Where `path` is, given that the project in which one file lay at `before` now has that file at `after`."""
    while before.name and before.name == after.name:
        before, after = before.parent, after.parent
    return after / path.relative_to(before) if before.name and path.is_relative_to(before) else path


def stored_in(owner: Any, key: str) -> list[Location]:
    """The locations in a custom property."""
    text = str(owner.get(key, ""))
    return json.loads(text) if text.startswith("[") else [text] if text else []


def paths_in(owner: Any, key: str) -> list[Path]:
    return [find(each) for each in stored_in(owner, key)]


def store(owner: Any, key: str, paths: list[Path], folder: Path | None = None) -> None:
    """For the open file, or for one in `folder`."""
    owner[key] = json.dumps([location_of(each, folder or open_folder()) for each in paths])
