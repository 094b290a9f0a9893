"""Named sets of a tool's settings, kept as JSON files: the user's own, and those that we ship."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import outputs, storage
from ..errors import CreatureError
from ..validation import read_versioned
from . import preferences
from .job import Job
from .settings import Setting, settings_of

VERSION = 1

# What Windows refuses too, since presets are shared between machines.
_NOT_A_NAME = re.compile(r'[\\/:*?"<>|\x00-\x1f]|^\.|\.$|\.json$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
_LONGEST_NAME = 60


def preset_settings(job: Job) -> dict[str, Setting]:
    return {each.name: each for each in settings_of(job.settings) if each.in_presets}


def _files(tool: str) -> dict[str, Path]:
    """A tool's preset files by folded name. The user's override the shipped ones."""
    found: dict[str, Path] = {}
    for folder in filter(None, [storage.SHIPPED, preferences.preset_folder()]):
        for path in sorted((folder / tool).glob("*.[jJ][sS][oO][nN]")):
            if not path.name.startswith("."):
                found[storage.folded(path.stem)] = path
    return found


def preset_names(tool: str) -> list[str]:
    """The default first, and the rest by the alphabet."""
    names = [path.stem for path in _files(tool).values()]
    return sorted(names, key=lambda name: (name.casefold() != preferences.DEFAULT_PRESET, name.casefold()))


def preset_file(job: Job, name_or_path: storage.PathLike) -> Path:
    text = str(name_or_path)
    if text.lower().endswith(".json") or Path(text).name != text:
        return Path(text)
    if path := _files(job.name).get(storage.folded(text)):
        return path
    names = preset_names(job.name)
    raise CreatureError(
        f"There is no preset '{text}' for {job.name}.{storage.suggestion(text, names)} "
        f"Give the path of a .json file, or one of {storage.listed(names)}."
    )


def load_preset(job: Job, name_or_path: storage.PathLike) -> dict[str, Any]:
    """The checked values that a preset holds, by setting. It need not hold all."""
    path = preset_file(job, name_or_path)
    data, known = read_versioned(path, VERSION).only("version", "description", "settings"), preset_settings(job)
    data.get("description", "").string()
    values = data["settings"].only(*known).value
    for name, value in values.items():
        try:
            known[name].check(known[name].spelt(value))
        except CreatureError as error:
            raise CreatureError(f"{data.where}: {error}") from None
    return values


def settings_with(job: Job, preset: storage.PathLike, overrides: Mapping[str, Any]) -> Any:
    """The job's Settings: defaults, then `preset` (if empty, the preferences' default), then `overrides`."""
    values = load_preset(job, preset) if preset else _preferred_values(job)
    return job.settings(**{**values, **overrides})


def files_behind(job: Job, preset: storage.PathLike) -> list[str]:
    """The file that `settings_with` reads, if any."""
    path = preset_file(job, preset) if preset else _files(job.name).get(storage.folded(preferences.default_preset()))
    return [str(path)] if path else []


def _preferred_values(job: Job) -> dict[str, Any]:
    name = preferences.default_preset()
    if not preset_settings(job) or (
        storage.folded(name) not in _files(job.name) and (job.name != "turns" or name == preferences.DEFAULT_PRESET)
    ):
        return {}
    try:
        return load_preset(job, name)
    except CreatureError as error:
        raise CreatureError(f"{error} It is the default preset in the add-on's preferences.") from None


def save_preset(job: Job, name: str, settings: Any, description: str = "") -> Path:
    """Writes what presets hold of `settings` into the user's folder, over any preset of that name there."""
    name = name.strip()
    if not 0 < len(name) <= _LONGEST_NAME or _NOT_A_NAME.search(name):
        raise CreatureError(
            f"{name!r} cannot name a preset. Use up to {_LONGEST_NAME} letters, digits, spaces and dashes."
        )
    folder = preferences.preset_folder()
    if folder is None:
        raise CreatureError("There is no folder for your presets. Enable the extension, and see its preferences.")
    existing = _files(job.name).get(storage.folded(name))
    path = existing if existing and existing.parent == folder / job.name else folder / job.name / f"{name}.json"
    if path.exists():  # its description stays, and a file that is no preset of this version is not ours to replace
        outputs.check_derived(path, lambda _: _is_preset(job, path), "choose another name")
        description = description or storage.read_json(path).get("description") or ""
    values = {each: getattr(settings, each) for each in preset_settings(job)}
    data = {"version": VERSION, "description": description, "settings": values}
    storage.write_text(path, storage.json_text(data))
    return path


def _is_preset(job: Job, path: Path) -> bool:
    try:
        load_preset(job, path)
    except CreatureError:
        return False
    return True
