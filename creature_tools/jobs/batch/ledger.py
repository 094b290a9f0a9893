"""What each task last read and wrote, by content. Each has a file of its own, so shards never share one."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import bpy

from ... import storage
from ...errors import CreatureError
from .planning import Task

VERSION = 1
FOLDER = ".creature-batch"


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, task: Task, ending: str = ".json") -> Path:
        identity = task.run, task.armature, task.files, task.outputs or task.values
        return self._folder / FOLDER / f"{self._digest(identity)[:24]}{ending}"

    def last(self, task: Task) -> dict[str, Any]:
        """Empty if there is none that can be used: the task then just runs."""
        with contextlib.suppress(CreatureError):
            data = storage.read_json(self.path(task))
            if data.get("version") == VERSION and {"read", "wrote", "settings", "tools", "report"} <= data.keys():
                return data
        return {}

    def why_run(self, task: Task) -> str:
        """Empty if it is up to date."""
        if not (last := self.last(task)):
            return "it has not run yet"
        if last["settings"] != self._digest(task.values):
            return "its settings changed"
        if last["tools"] != self._tools:
            return "Creature Tools or Blender changed"
        for name, stamp in [*last["read"].items(), *last["wrote"].items()]:
            if (now := stamp_of(self._folder / name, stamp)[2]) != stamp[2]:
                return f"'{name}' {'changed' if now else 'is missing'}"
        return ""

    def forget(self, task: Task) -> None:
        self.path(task).unlink(missing_ok=True)

    def note(self, task: Task, read: dict[str, Any], wrote: list[str], report: dict[str, Any]) -> None:
        data = {
            "version": VERSION,
            "settings": self._digest(task.values),
            "tools": self._tools,
            "read": {self.relative(path): stamp for path, stamp in read.items() if path not in wrote},
            "wrote": {self.relative(path): stamp_of(Path(path)) for path in wrote},
            "report": report,
        }
        storage.write_text(self.path(task), json.dumps(data))

    def relative(self, path: str) -> str:
        try:
            return Path(os.path.relpath(path, self._folder)).as_posix()
        except ValueError:  # on another drive
            return path

    def _digest(self, data: Any) -> str:
        """The same wherever the job file's folder is."""
        text = json.dumps(data, sort_keys=True).replace(json.dumps(str(self._folder))[1:-1], "")
        return hashlib.sha256(text.encode()).hexdigest()

    @cached_property
    def _tools(self) -> str:
        code = sorted(Path(__file__).resolve().parents[2].rglob("*.py"))
        return self._digest([bpy.app.version_string, hashlib.sha256(b"".join(map(Path.read_bytes, code))).hexdigest()])


def stamp_of(path: Path, known: list[Any] | None = None) -> list[Any]:
    """Size, time and digest, which is empty for a missing file. One of the `known` size and time is not read."""
    try:
        facts = path.stat()
        if path.is_dir():
            names = sorted(each for each in os.listdir(path) if not each.startswith("."))
            return [0, 0, hashlib.sha256(json.dumps(names).encode()).hexdigest()]
        if known and known[:2] == [facts.st_size, facts.st_mtime_ns]:
            return known
        with path.open("rb") as file:
            return [facts.st_size, facts.st_mtime_ns, hashlib.file_digest(file, "sha256").hexdigest()]
    except OSError:
        return [0, 0, ""]
