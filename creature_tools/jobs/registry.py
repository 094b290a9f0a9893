"""The tools there are. Each is a module of this package, with a `JOB`, that loads only when asked for."""

from __future__ import annotations

import importlib

from ..errors import CreatureError
from ..storage import listed, suggestion
from .job import FileJob, Job

NAMES = ("inspect", "rig", "turns", "neck", "look-at", "stabilise", "additive", "merge")
_FOLDERS: dict[str, str] = dict.fromkeys(("neck", "look-at", "stabilise", "additive", "merge"), ".layers")
# Modules of the package `wardrobe`, each with a FileJob.
WARDROBE_NAMES = ("solve", "assemble", "generate", "items", "wardrobe", "lint", "sheet")


def find_file_job(name: str) -> FileJob:
    return importlib.import_module(f".wardrobe.{name}", __package__).JOB


def find_job(name: str) -> Job:
    if name not in NAMES:
        raise CreatureError(f"There is no tool '{name}'.{suggestion(name, NAMES)} Tools: {listed(NAMES)}.")
    return importlib.import_module(f"{_FOLDERS.get(name, '')}.{name.replace('-', '_')}", __package__).JOB


def all_jobs() -> list[Job]:
    return [find_job(name) for name in NAMES]
