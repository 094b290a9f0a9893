"""Bakes a turn set, with planted feet, from one straight cycle."""

from .report import Report
from .run import JOB, run, steps
from .settings import Settings

__all__ = ["JOB", "Report", "Settings", "run", "steps"]
