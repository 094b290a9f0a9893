"""The Neck panel's buttons, and its live look-at."""

from .buttons import CLASSES

__all__ = ["CLASSES"]
