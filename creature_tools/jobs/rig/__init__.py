"""Builds a control rig into a creature's own armature, and carries clips to it and back."""

from typing import TYPE_CHECKING

from ..lazy import on_first_use
from .settings import Settings

if TYPE_CHECKING:
    from .report import Report
    from .work import JOB, run, steps

__all__ = ["JOB", "Report", "Settings", "run", "steps"]
__getattr__ = on_first_use(__name__, Report=".report", JOB=".work", run=".work", steps=".work")
