"""The tools there are. Each is a module of this package, with a `JOB`, that loads only when asked for."""

from __future__ import annotations

import importlib

from ..errors import CreatureError
from ..storage import listed, suggestion
from .job import FileJob, Job

_JOBS = {
    "inspect": "inspect",
    "rig": "rig",
    "turns": "turns",
    "neck": "layers.neck",
    "look-at": "layers.look_at",
    "stabilise": "layers.stabilise",
    "additive": "layers.additive",
    "merge": "layers.merge",
    "locomotion": "walking.locomotion",
    "follow": "walking.follow",
    "step": "walking.step",
    "chop": "attacks.chop",
    "retime": "attacks.retime",
    "readability": "attacks.readability",
    "weak-spot": "attacks.weak_spot",
    "aim": "weapons.aim",
    "recoil": "weapons.recoil",
    "flinch": "weapons.flinch",
    "perch": "bird.perch",
    "fly": "bird.fly",
    "feathers": "bird.feathers",
    "wounds": "bird.wounds",
    "calls": "bird.calls",
    "export": "export",
}
_FILE_JOBS = {
    "batch": "batch",
    "solve": "wardrobe.solve",
    "assemble": "wardrobe.assemble",
    "generate": "wardrobe.generate",
    "items": "wardrobe.items",
    "wardrobe": "wardrobe.wardrobe",
    "lint": "wardrobe.lint",
    "sheet": "wardrobe.sheet",
}
# As the help and the reference list them.
GROUPS = {
    "A creature": ("sample", "inspect", "rig"),
    "Locomotion": ("turns", "locomotion", "follow", "step"),
    "Layers": ("neck", "look-at", "stabilise", "additive", "merge"),
    "Attacks and weapons": ("chop", "retime", "readability", "weak-spot", "aim", "recoil", "flinch"),
    "Birds": ("perch", "fly", "feathers", "wounds", "calls"),
    "Characters": ("wardrobe", "items", "lint", "solve", "generate", "sheet", "assemble"),
    "For an engine": ("export", "batch"),
}
NAMES, FILE_JOB_NAMES = tuple(_JOBS), tuple(_FILE_JOBS)


def find_file_job(name: str) -> FileJob:
    return importlib.import_module(f".{_FILE_JOBS[name]}", __package__).JOB


def find_job(name: str) -> Job:
    if name not in NAMES:
        raise CreatureError(f"There is no tool '{name}'.{suggestion(name, NAMES)} Tools: {listed(NAMES)}.")
    return importlib.import_module(f".{_JOBS[name]}", __package__).JOB


def all_jobs() -> list[Job]:
    return [find_job(name) for name in NAMES]


def module_of(name: str) -> str:
    return (_JOBS | _FILE_JOBS)[name]
