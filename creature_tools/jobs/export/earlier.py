"""What the last export left in the folder."""

from __future__ import annotations

import hashlib
from collections.abc import Container
from pathlib import Path
from typing import Any

from ... import storage
from ...errors import CreatureError
from .manifest import MANIFEST

_UNREADABLE = (CreatureError, KeyError, TypeError, ValueError, OSError)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def files_left(folder: Path, name: str, made: Container[str]) -> dict[str, str]:
    """With their digests: those that it wrote and this one does not, unless someone has changed them since."""
    try:
        before = dict(storage.read_json(folder / (name + MANIFEST))["files"])
        others = [file for file in before if file not in made and Path(file).name == file]
        there = [file for file in others if (folder / file).is_file()]
        return {file: before[file] for file in there if digest((folder / file).read_bytes()) == before[file]}
    except _UNREADABLE:
        return {}


def with_kept_clips(
    folder: Path,
    now: dict[str, Any],
    bones: tuple[str, ...],
    clips: list[dict[str, Any]],
    kept: Container[str],
    warnings: list[str],
) -> list[dict[str, Any]]:
    """`clips`, and those in the `kept` files if they still fit these `bones` and the settings in `now`."""
    try:
        then, names = storage.read_json(folder / (now["name"] + MANIFEST)), {each["name"] for each in clips}
        others = [each for each in then["clips"] if each["file"] in kept and each["name"] not in names]
        fits = all(then[key] == now[key] for key in ("version", "engine", "model"))
        fits &= all(abs(then[key] - now[key]) < 1e-6 for key in ("scale", "frame_rate"))
        if fits and then["creature"]["bones"] == list(bones):
            return sorted([*clips, *others], key=lambda each: each["action"])
    except _UNREADABLE:
        return clips
    if others:
        stale = storage.listed([each["file"] for each in others][:5])
        warnings.append(f"The manifest leaves out {stale}: the skeleton or settings have changed. Export all clips.")
    return clips
