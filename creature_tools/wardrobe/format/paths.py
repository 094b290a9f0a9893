"""Names and paths, as people type them on any system."""

from __future__ import annotations

import functools
import hashlib
import os
import re
import unicodedata
from pathlib import Path

from ...errors import CreatureError
from ...storage import folded

_NOT_A_NAME = re.compile(r'[\\/:*?"<>|\x00-\x1f]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
_LONGEST_NAME = 100  # characters: leaves room for folders in a Windows path of 260
_NUMBER_ROOM = 20  # characters kept free for a number after a name


def located(folder: Path, written: str) -> Path:
    """The file that `written` means from `folder`, with either slash and in any letter case. It may not exist."""
    path = _joined(folder, written)
    if os.path.exists(path):
        return path
    found = Path(path.anchor)
    for part in path.parts[bool(path.anchor) :]:
        if not os.path.exists(found / part):
            try:
                part = next(each for each in sorted(os.listdir(found)) if folded(each) == folded(part))
            except (OSError, ValueError, StopIteration):
                return path
        found /= part
    return found


@functools.lru_cache(maxsize=1024)
def _joined(folder: Path, written: str) -> Path:
    return Path(os.path.normpath(folder / written.strip().replace("\\", "/")))


def new_file(folder: Path, name: str, within: Path | None = None) -> Path:
    """`folder/name.json`, unless the name or a link would lead out of `within`, which is `folder` by default."""
    if not 0 < len(name) <= _LONGEST_NAME or _NOT_A_NAME.search(name):
        raise CreatureError(
            f"{name!r} cannot name a file. Use up to {_LONGEST_NAME} letters, digits, spaces and dashes."
        )
    path = folder / f"{name}.json"
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(within or folder)):
        raise CreatureError(
            f"'{path}' is a link that leads out of '{within or folder}'. Remove it, or use another name."
        )
    return path


def file_name(text: str) -> str:
    """The nearest thing to `text` that can name a file."""
    name = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFC", text)).strip("_")[: _LONGEST_NAME - _NUMBER_ROOM]
    return f"{name}_" if not name or _NOT_A_NAME.search(name) else name


def stamp(path: Path | str) -> str:
    """A file's time and size, as text. Empty for a missing one."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_mtime_ns}:{status.st_size}"


def digest(path: Path | str) -> str:
    """A hash of a file's contents, or of the names in a folder. Empty if unreadable."""
    try:
        return _digest(str(path), stamp(path))
    except (OSError, ValueError):
        return ""


@functools.lru_cache(maxsize=1 << 17)
def _digest(path: str, _stamp: str) -> str:
    if not os.path.isfile(path):
        return hashlib.sha1(ascii(sorted(os.listdir(path))).encode()).hexdigest()
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha1").hexdigest()


def json_files(folder: Path, own: bool = False) -> list[Path]:
    """JSON files below `folder`, or with `own` in it, less hidden files, LOD settings and other wardrobes."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder):
        if not own and "wardrobe.json" in map(folded, files):
            folders.clear()
            continue
        folders[:] = sorted(each for each in folders if not own and not each.startswith("."))
        names = (each for each in sorted(files) if each.lower().endswith(".json") and not each.startswith("."))
        found += [Path(parent, each) for each in names if not each.lower().endswith(".lod.json")]
    return found
