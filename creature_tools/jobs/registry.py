"""The tools there are. Each is a module of this package, with a `JOB`, that loads only when asked for."""

from __future__ import annotations

import importlib

from ..errors import CreatureError
from ..storage import listed, suggestion
from .job import Job

NAMES = ("inspect", "turns", "neck", "look-at", "stabilise", "additive", "merge")
_FOLDERS: dict[str, str] = dict.fromkeys(("neck", "look-at", "stabilise", "additive", "merge"), ".layers")


def find_job(name: str) -> Job:
    if name not in NAMES:
        raise CreatureError(f"There is no tool '{name}'.{suggestion(name, NAMES)} Tools: {listed(NAMES)}.")
    return importlib.import_module(f"{_FOLDERS.get(name, '')}.{name.replace('-', '_')}", __package__).JOB


def all_jobs() -> list[Job]:
    return [find_job(name) for name in NAMES]
