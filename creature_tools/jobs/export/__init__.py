"""Writes a creature, its clips and their manifest for a game engine."""

from typing import TYPE_CHECKING

from ..lazy import on_first_use
from .settings import Settings

if TYPE_CHECKING:
    from .work import JOB, Report, run, steps

__all__ = ["JOB", "Report", "Settings", "run", "steps"]
__getattr__ = on_first_use(__name__, Report=".work", JOB=".work", run=".work", steps=".work")
