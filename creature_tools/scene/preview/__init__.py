"""Draws clips side by side as a looping GIF, with numpy alone: no GPU, display or render engine."""

from .clip import PreviewClip
from .render import render_preview

__all__ = ["PreviewClip", "render_preview"]
