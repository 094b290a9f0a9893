"""Runs the commands of a job file over many files, in worker processes, and skips what is up to date."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..job import FileJob, Steps, finish
from ..lazy import on_first_use
from .settings import Settings

if TYPE_CHECKING:
    from .report import Report

__all__ = ["JOB", "Report", "Settings", "run", "steps"]
__getattr__ = on_first_use(__name__, Report=".report")


def steps(path: str, settings: Settings) -> Steps[Report]:
    from . import work  # it needs Blender, and the list of commands does not

    return work.steps(path, settings)


def run(path: str, settings: Settings) -> Report:
    return finish(steps(path, settings))


JOB = FileJob(
    "batch",
    "Run a job file's commands over many files",
    Settings,
    steps,
    ("JOB.toml", "The job file"),
    needs_blender=True,
)
