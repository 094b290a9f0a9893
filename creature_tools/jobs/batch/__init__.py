"""Runs the commands of a job file over many files, in worker processes, and skips what is up to date."""

from __future__ import annotations

from ..job import FileJob, Steps, finish
from .report import Report
from .settings import Settings

__all__ = ["JOB", "Report", "Settings", "run", "steps"]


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
