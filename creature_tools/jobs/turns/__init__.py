"""Bakes a turn set, with planted feet, from one straight cycle."""

from typing import TYPE_CHECKING

from ..lazy import on_first_use
from .settings import Settings

if TYPE_CHECKING:
    from .baking import JOB, run, steps
    from .report import Report

__all__ = ["JOB", "Report", "Settings", "run", "steps"]
__getattr__ = on_first_use(__name__, Report=".report", JOB=".baking", run=".baking", steps=".baking")
