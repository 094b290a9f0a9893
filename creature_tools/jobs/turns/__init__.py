"""Bakes a turn set, with planted feet, from one straight cycle.

All but `Settings` loads on first use, so that enabling the extension does not wait for numpy.
"""

from typing import TYPE_CHECKING, Any

from .settings import Settings

if TYPE_CHECKING:
    from .baking import JOB, run, steps
    from .report import Report

__all__ = ["JOB", "Report", "Settings", "run", "steps"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .baking import JOB, run, steps
    from .report import Report

    globals().update(JOB=JOB, Report=Report, run=run, steps=steps)
    return globals()[name]
