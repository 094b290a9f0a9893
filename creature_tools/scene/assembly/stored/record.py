"""What a character's armature remembers: its wardrobe, its DNA, and the contents of the files that it was built from.

The wardrobe is stored as a location, and all else relative to the wardrobe's folder.
"""

from __future__ import annotations

import functools
import json
import os
import posixpath
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....errors import CreatureError
from ....storage import relative
from ....validation import parse_versioned
from ....wardrobe.format.paths import digest, stamp
from ....wardrobe.format.slots import Value
from . import locations

RECORD = "creature_character"
FILE = "creature_file"  # of a part: its file, from the wardrobe's folder
EDITING = "creature_editing"  # of a scene in which a part is edited: that file, from the wardrobe's folder
_VERSION = 2
_HOME = "<wardrobe>/"  # in place of its folder in a warning
_DNA = ""  # in place of its path among the stamps


@dataclass(frozen=True)
class Record:
    """Its paths are whole."""

    wardrobe: str
    dna: str  # empty until it is saved
    changes: dict[str, Value] = field(default_factory=dict)  # that the DNA's file does not have yet
    stamps: dict[str, str] = field(default_factory=dict)  # each file's digest
    warnings: list[str] = field(default_factory=list)
    has_failed: bool = False  # to follow its files


def stored_data(rig: Any) -> dict[str, Any]:
    where = f"What '{rig.name}' remembers of its wardrobe"
    return parse_versioned(str(rig[RECORD]), where, _VERSION).value


def record_of(rig: Any, as_last_seen: bool = False) -> Record:
    data = stored_data(rig)
    try:
        return _resolved(_from_version_1(data) if data["version"] == 1 else data, as_last_seen)
    except (TypeError, LookupError, AttributeError):
        raise CreatureError(
            f"What '{rig.name}' remembers of its wardrobe is damaged. Add the character again."
        ) from None


def remember(rig: Any, record: Record, folder: Path | None = None) -> None:
    """For the open file, or for one in `folder`."""
    folder, home, dna = folder or locations.open_folder(), Path(record.wardrobe).parent, Path(record.dna)
    data = {
        "version": _VERSION,
        "wardrobe": locations.location_of(Path(record.wardrobe), folder),
        "dna": record.dna and (relative(dna, home) if dna.is_relative_to(home) else locations.location_of(dna, folder)),
        "changes": record.changes,
        "stamps": {_DNA if path == record.dna else _from(home, path): then for path, then in record.stamps.items()},
        "warnings": [each.replace(f"'{home}{os.sep}", f"'{_HOME}") for each in record.warnings],
        "has_failed": record.has_failed,
    }
    if RECORD in rig and (former := _former(stored_data(rig))):
        data |= {"former": former} if any(_is_whole(each.get(FILE, "")) for each in rig.children) else {}
    rig[RECORD] = json.dumps(data)


def _former(data: dict[str, Any]) -> str:
    """The wardrobe's whole path in version 1, which is kept while parts still have whole paths of that time."""
    return data["wardrobe"] if data["version"] == 1 else data.get("former", "")


def file_in_wardrobe(rig: Any, written: str) -> Path:
    """The file that `written` means from the folder of the character's wardrobe. Version 1 wrote whole paths."""
    data = stored_data(rig)
    before = locations.last_seen(data["wardrobe"]).parent
    if _is_whole(written) and (former := _former(data)):
        written = _from_old(locations.last_seen(former).parent, written)
    return Path(_whole(written, Path(record_of(rig).wardrobe).parent, before))


def _resolved(data: dict[str, Any], as_last_seen: bool) -> Record:
    own = [each for each in data["stamps"] if each.endswith(".json") and not each.startswith("..")]

    def is_copy(wardrobe: Path) -> bool:
        return 2 * sum(os.path.exists(wardrobe.parent / each) for each in own) > len(own) + 1

    seen = locations.last_seen(data["wardrobe"])
    wardrobe = seen if as_last_seen else locations.find(data["wardrobe"], is_copy)
    home, dna = wardrobe.parent, data["dna"]
    if isinstance(dna, dict):
        dna = str(locations.last_seen(dna) if as_last_seen else locations.find(dna))
    elif dna:
        dna = _joined(home, dna)
    stamps = {}
    for written, then in data["stamps"].items():
        path = dna if written == _DNA else _whole(written, home, seen.parent)
        stamps[path] = digest(path) if ":" in then and stamp(path) == then else then
    warnings = [each.replace(f"'{_HOME}", f"'{home}{os.sep}") for each in data["warnings"]]
    return Record(str(wardrobe), dna, dict(data["changes"]), stamps, warnings, data.get("has_failed", False))


def _whole(written: str, home: Path, before: Path) -> str:
    """A file outside the wardrobe may have stayed behind."""
    path = _joined(home, written)
    if home != before and written.startswith("..") and not os.path.exists(path):
        return left if os.path.exists(left := _joined(before, written)) else path
    return path


@functools.lru_cache(maxsize=4096)
def _joined(home: Path, written: str) -> str:
    return os.path.normpath(home / written)


@functools.lru_cache(maxsize=4096)
def _from(home: Path, path: str) -> str:
    return relative(Path(path), home)


def _from_version_1(data: dict[str, Any]) -> dict[str, Any]:
    """It had whole paths, and each file's time and size. A file that still has those gives its digest."""
    home, dna = locations.last_seen(data["wardrobe"]).parent, data["dna"]
    stamps = {
        _DNA if path == dna else _from_old(home, path): digest(path) if stamp(path) == then else then
        for path, then in data.get("stamps", {}).items()
    }
    if dna and not locations.last_seen(dna).is_relative_to(home):
        dna = {"path": "", "last_seen": dna}
    elif dna:
        dna = _from_old(home, dna)
    return {"changes": {}, "warnings": [], **data, "dna": dna, "stamps": stamps}


def _is_whole(written: str) -> bool:
    """On any system."""
    return written.startswith(("/", "\\")) or written[1:2] == ":"


def _from_old(home: Path, whole: str) -> str:
    """`whole` from `home`, whichever system wrote them."""
    path, folder = whole.replace("\\", "/"), home.as_posix()
    if ":" in (path[1:2], folder[1:2]) and path[:2].casefold() != folder[:2].casefold():  # another drive
        return path
    return posixpath.relpath(f"/{path}", f"/{folder}")
