"""Reads and checks a job file, and writes one."""

from __future__ import annotations

import json
import keyword
import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ... import storage
from ...errors import CreatureError
from ...scene.loading import files
from ...storage import relative
from ...validation import ESCAPED, Field
from ...wardrobe.format.paths import located
from .. import presets, registry
from ..job import FileJob, Job
from ..settings import Setting, settings_of

VERSION = 1
MOST_JOBS = 1000
NAME = "{name}"
_SINGLE_QUOTES = "Put a path with backslashes in single quotes."
_MAX_SLIDE = Setting("max_slide", 0, "number", "", least=0, most=1000)


@dataclass(frozen=True)
class Entry:
    """One [[job]]. Its paths are as they were written."""

    number: int
    where: str
    job: Job | FileJob
    patterns: tuple[str, ...]
    armature: str
    out: str  # the .blend of a command that changes the scene
    values: dict[str, Any]  # its settings, with the preset's
    clips: tuple[str, ...] = ()  # patterns of the files whose clips the rig gets


@dataclass(frozen=True)
class JobFile:
    folder: Path
    entries: list[Entry]
    max_slide: float


def read_job_file(path: str) -> JobFile:
    where, folder = f"'{path}'", Path(os.path.abspath(path)).parent
    text = storage.read_text(path)
    try:
        data = tomllib.loads(text)
    except RecursionError:
        raise CreatureError(f"{where} is nested too deeply. Check that it is the right file.") from None
    except ValueError as error:
        raise CreatureError(f"{where} is not valid TOML: {storage.reason(error)}{_advice(text, error)}") from None
    data = _with_plain_keys(data, where)
    Field(data, where).only("version", "max_slide", "job").versioned(VERSION)
    tables = data.get("job")
    if not tables or not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        raise CreatureError(f"{where} has no jobs. Start each with a line [[job]], in double brackets.")
    if len(tables) > MOST_JOBS:
        raise CreatureError(f"{where} has {len(tables)} jobs, and the limit is {MOST_JOBS}. Use patterns, or split it.")
    entries = [_entry(each, number, f"{where}, job {number}", folder) for number, each in enumerate(tables, 1)]
    return JobFile(folder, entries, _value(_MAX_SLIDE, data.get("max_slide", 0), where))


def _advice(text: str, error: ValueError) -> str:
    """The end of the message about a fault in the syntax. Only its words say where `tomllib` stopped."""
    if place := re.search(r"line (\d+), column (\d+)", str(error)):
        line, column = text.split("\n")[int(place[1]) - 1], int(place[2])
        if pasted := storage.pasting_fault(line[column - 1 : column]):
            return f": {pasted}."
    return f". {_SINGLE_QUOTES}" if "\\" in text else "."


def _with_plain_keys(table: dict[str, Any], where: str) -> dict[str, Any]:
    """A key may be spelt as its flag is."""
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if (name := key.replace("-", "_") + "_" * keyword.iskeyword(key)) in plain:
            raise CreatureError(f"{where} has the key '{name}' twice. Keep one.")
        plain[name] = value
    return plain


def _entry(table: dict[str, Any], number: int, where: str, folder: Path) -> Entry:
    table = _with_plain_keys(table, where)
    job = _job(table, where)
    known = {each.name: each for each in settings_of(job.settings)}
    own = ["run", "file"]
    if isinstance(job, Job):
        own += ["armature", "clips", *["out"] * job.changes_scene, *["preset"] * bool(presets.preset_settings(job))]
    for name in (name for name, each in known.items() if each.default is True and name not in table):
        if (off := f"no_{name}") in table:
            table[name] = not _value(Setting(off, False, "bool", ""), table.pop(off), where)
    Field(table, where).only(*own, *known)
    for key in ("file", *job.required, *(["out"] if "out" in own else [])):
        if not table.get(key):
            raise CreatureError(f"{where} has no '{key}'. '{job.name}' needs it.")
    patterns = _value(Setting("file", (), "texts", ""), table["file"], where)
    armature, preset = (
        _value(Setting(key, "", "text", ""), table.get(key, ""), where) for key in ("armature", "preset")
    )
    out = _value(Setting("out", "", "file_out", "", choices=(".blend",)), table["out"], where) if "out" in own else ""
    values = {name: _value(known[name], table[name], where) for name in known if name in table}
    if isinstance(job, Job):
        is_file = preset.lower().endswith(".json")
        try:
            values = vars(presets.settings_with(job, input_from(folder, preset) if is_file else preset, values))
        except CreatureError as error:
            raise CreatureError(f"{where}: {error}") from None
    clips = _value(Setting("clips", (), "texts", ""), table.get("clips", []), where) if "clips" in own else ()
    return Entry(number, where, job, tuple(patterns), armature, out, dict(values), tuple(clips))


def _job(table: dict[str, Any], where: str) -> Job | FileJob:
    names = [name for name in (*registry.NAMES, *registry.FILE_JOB_NAMES) if name not in ("batch", "sample")]
    if "run" not in table:
        near = next((f" Did you mean it by '{key}'?" for key in table if storage.suggestion(key, ["run"])), "")
        raise CreatureError(f"{where} has no 'run'.{near} Give one of {storage.listed(names)}.")
    if (name := str(table["run"]).lower()) not in names:
        hint = storage.suggestion(name, names)
        raise CreatureError(f"{where}: a job cannot run {name!r}.{hint} Commands: {storage.listed(names)}.")
    return registry.find_job(name) if name in registry.NAMES else registry.find_file_job(name)


def _value(setting: Setting, value: Any, where: str) -> Any:
    if setting.kind in ("texts", "numbers") and not isinstance(value, list):
        value = [value]
    if setting.kind == "choice" and type(value) is int:
        value = str(value)
    value = setting.spelt(value)
    try:
        setting.check(value)
    except CreatureError as error:
        raise CreatureError(f"{where}: {error}") from None
    for text in map(str, value if isinstance(value, list) else [value]):
        if "\0" in text:
            raise CreatureError(f"{where}: '{setting.name}' holds a null character. Remove it.")
        if ESCAPED.search(text):
            raise CreatureError(f"{where}: '{setting.name}' holds a control character: {text!r}. {_SINGLE_QUOTES}")
    return value


def path_from(folder: Path, text: str) -> str:
    return os.path.normpath(folder / os.path.expanduser(text.replace("\\", "/")))


def input_from(folder: Path, text: str) -> str:
    """As Windows and macOS would find it: in another letter case if need be."""
    path = path_from(folder, text)
    return path if os.path.exists(path) else str(located(folder, path))


def job_file_text(tables: list[dict[str, Any]]) -> str:
    """JSON's strings, numbers and lists are TOML's too."""
    blocks = [
        "\n".join(["[[job]]", *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items())])
        for table in tables
    ]
    return "\n\n".join([f"version = {VERSION}", *blocks]) + "\n"


def save_turns_and_export(path: Path, rig: Any, cycle: Any, turns: dict[str, Any], export: dict[str, Any]) -> None:
    """A job file that bakes the open file's `cycle`, if there is one, and exports the result with these settings."""
    files.check_output(path)
    blend, tables = Path(bpy.data.filepath), []
    source = {"file": relative(blend, path.parent), "armature": rig.name}
    if cycle:
        own = {"action": cycle.name, "out": f"baked/{NAME}.blend"}
        tables.append({"run": "turns", **source, **own} | _changed("turns", turns, path.parent))
        source["file"] = f"baked/{blend.stem}.blend"
    tables.append({"run": "export", **source, "out": f"game/{NAME}"} | _changed("export", export, path.parent))
    storage.write_text(path, job_file_text(tables))


def _changed(tool: str, values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Those that are not the default, with paths relative to `folder`."""
    changed = (
        it for it in settings_of(registry.find_job(tool).settings) if values.get(it.name, it.default) != it.default
    )
    return {it.name: relative(Path(values[it.name]), folder) if it.is_path else values[it.name] for it in changed}
