"""Turns jobs into tasks, one for each file, and refuses a plan in which two would meet."""

from __future__ import annotations

import glob
import os
import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ... import storage
from ...errors import CreatureError
from ..job import FileJob
from ..settings import settings_of
from .job_file import NAME, Entry, JobFile, input_from, path_from

MOST_TASKS = 100_000


@dataclass(frozen=True)
class Task:
    job: int
    run: str
    files: tuple[str, ...]
    armature: str
    out: str
    values: dict[str, Any]
    outputs: tuple[str, ...]  # files, and for a folder what its files there start with
    lane: int = 0  # a task has that of the one that makes its input, so that a shard needs no other's work
    needs: tuple[str, ...] = ()  # those of its inputs that an earlier task makes
    inputs: tuple[str, ...] = ()  # its files, and those that its settings name
    matched: tuple[str, ...] = ()  # those of its outputs that its job's patterns fit
    clips: tuple[str, ...] = ()  # the files whose clips the rig gets

    @property
    def output_files(self) -> list[str]:
        return [path for path in self.outputs if not path.endswith("*")]


def plan(jobs: JobFile) -> list[Task]:
    tasks: list[Task] = []
    makers: dict[str, Task] = {}
    lanes: dict[str, int] = {}
    for entry in jobs.entries:
        coming = [path for task in tasks for path in task.outputs]
        own = _tasks(entry, jobs.folder, coming, makers)
        fresh = 0
        for task in own:
            task = replace(task, clips=_clip_files(entry, jobs.folder, task, coming))
            inputs = [*task.files, *task.clips, *(task.values.get(name, "") for name in _named(entry, "file_in"))]
            task = replace(task, inputs=tuple(filter(None, inputs)))
            before = [maker for path in task.inputs if (maker := _maker(path, makers))]
            if before:
                lane = before[0].lane
            else:
                lane, fresh = lanes.setdefault(_key(task.files[0]), fresh), fresh + 1
            task = replace(task, lane=lane, needs=tuple(each.outputs[0] for each in before))
            _claim(entry, task, makers)
            tasks.append(task)
        if len(tasks) > MOST_TASKS:
            raise CreatureError(f"{entry.where} makes over {MOST_TASKS} tasks. Narrow its pattern, or split the file.")
    for task in tasks:
        for path in task.inputs:
            if (maker := makers.get(_key(path))) and maker.job >= task.job:
                where = jobs.entries[maker.job - 1].where
                raise CreatureError(
                    f"{where} would write '{path}', which is an input of job {task.job}. Change its 'out'."
                )
    return tasks


def _key(path: str) -> str:
    """Some disks ignore letter case, and a job file goes from machine to machine."""
    return os.path.realpath(path).casefold()


def _maker(path: str, makers: dict[str, Task]) -> Task | None:
    key = _key(path)
    folder, name = os.path.split(key)
    return makers.get(key) or makers.get(os.path.join(folder, re.split(r"[@.]", name)[0] + "*"))


def _claim(entry: Entry, task: Task, makers: dict[str, Task]) -> None:
    for path in task.outputs:
        if other := makers.get(_key(path)):
            raise CreatureError(
                f"{entry.where}: '{task.files[0]}' and '{other.files[0]}' (job {other.job}) would both write "
                f"'{path}'. Put {NAME} in the path, or rename one."
            )
        makers[_key(path)] = task


def _named(entry: Entry, *kinds: str) -> list[str]:
    return [each.name for each in settings_of(entry.job.settings) if each.kind in kinds]


def _tasks(entry: Entry, folder: Path, coming: list[str], makers: dict[str, Task]) -> list[Task]:
    files: list[str] = []
    for pattern in entry.patterns:
        found = _matches(folder, pattern, coming)
        awaited = any(each.endswith("*") and _may_hold(os.path.dirname(each), folder, pattern) for each in coming)
        if not found and not awaited and entry.job.name != "wardrobe":
            raise CreatureError(
                f"{entry.where}: no file fits '{pattern}' in '{folder}'. Paths start from the job file."
            )
        files += found or ([] if awaited else [path_from(folder, pattern)])
    files = list(dict.fromkeys(files))
    is_one = isinstance(entry.job, FileJob) and entry.job.many and NAME not in str(entry.values)
    tasks = [_task(entry, folder, group) for group in ([files] * bool(files) if is_one else [[each] for each in files])]
    # What the last run wrote is no input, even where the pattern fits it.
    written = {_key(path) for task in tasks for path in task.outputs if _key(path) != _key(task.files[0])}
    fitting = set(map(_key, files))
    return [
        replace(task, matched=tuple(path for path in task.outputs if _key(path) in fitting))
        for task in tasks
        if _key(task.files[0]) not in written
    ]


def _clip_files(entry: Entry, folder: Path, task: Task, coming: list[str]) -> tuple[str, ...]:
    found: list[str] = []
    for pattern in (each.replace(NAME, Path(task.files[0]).stem) for each in entry.clips):
        if not (fitting := _matches(folder, pattern, coming)):
            raise CreatureError(f"{entry.where}: no file fits its clips '{pattern}' in '{folder}'. Correct the path.")
        found += fitting
    return tuple(dict.fromkeys(found))


def _task(entry: Entry, folder: Path, files: list[str]) -> Task:
    stem = Path(files[0]).stem

    def placed(text: str) -> str:
        return text and path_from(folder, text.replace(NAME, stem))

    values = dict(entry.values)
    for name in filter(values.get, _named(entry, "file_in")):
        values[name] = input_from(folder, values[name].replace(NAME, stem))
    for name in filter(values.get, _named(entry, "file_out", "folder_out")):
        values[name] = placed(values[name])
    if values.get("name"):
        values["name"] = values["name"].replace(NAME, stem)
    outputs = [placed(entry.out), *(values.get(name, "") for name in _named(entry, "file_out"))]
    starts = storage.file_name(values.get("name") or stem) + "*"
    outputs += [os.path.join(values[name], starts) for name in _named(entry, "folder_out") if values.get(name)]
    return Task(
        entry.number, entry.job.name, tuple(files), entry.armature, outputs[0], values, tuple(filter(None, outputs))
    )


def _matches(folder: Path, pattern: str, coming: list[str]) -> list[str]:
    """What is on disk, and what earlier jobs will have made. What precedes the first wildcard is best as spelt."""
    if found := _matches_as_spelt(folder, pattern, coming):
        return found
    own = _own_parts(pattern)
    plain = next((number for number, part in enumerate(own) if glob.has_magic(part)), len(own))
    start = Path(input_from(folder, str(Path(*own[:plain]))))
    return _matches_as_spelt(start, str(Path(*own[plain:])), coming)


def _matches_as_spelt(folder: Path, pattern: str, coming: list[str]) -> list[str]:
    """Wildcards ignore letter case, and how accents are stored."""
    whole = path_from(folder, pattern)
    if os.path.exists(whole) or whole in coming:
        return [whole]
    # `glob` knows neither, so it only lists, and `_fits` chooses.
    wide = ("." * it.startswith(".") + "*" if glob.has_magic(it) and it != "**" else it for it in _own_parts(pattern))
    listed = glob.glob(os.path.join(*_parts(folder, str(Path(*wide)))), recursive=True)
    parts, made = _parts(folder, pattern), (path for path in coming if not path.endswith("*"))
    return sorted(path for path in {*listed, *made} if _fits(Path(path).parts, parts))


def _own_parts(pattern: str) -> tuple[str, ...]:
    return Path(os.path.expanduser(pattern.replace("\\", "/"))).parts


def _parts(folder: Path, pattern: str) -> tuple[str, ...]:
    return Path(os.path.normpath(os.path.join(glob.escape(str(folder)), *_own_parts(pattern)))).parts


def _fits(path: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    if pattern[:1] == ("**",):
        return _fits(path, pattern[1:]) or (bool(path) and _fits(path[1:], pattern))
    if not pattern or not path:
        return path == pattern
    name, part = path[0], pattern[0]
    is_alike = fnmatchcase(storage.folded(name), storage.folded(part)) if glob.has_magic(part) else name == part
    return is_alike and _fits(path[1:], pattern[1:])


def _may_hold(output_folder: str, folder: Path, pattern: str) -> bool:
    return _fits((*Path(output_folder).parts, "file"), (*_parts(folder, pattern)[:-1], "*"))


def in_shard(tasks: list[Task], shard: str) -> list[Task]:
    if not shard:
        return tasks
    found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", shard)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise CreatureError(f"'{shard}' is no shard. Write it like 2/8, counting from 1 (--shard).")
    return [task for task in tasks if task.lane % int(found[2]) == int(found[1]) - 1]
