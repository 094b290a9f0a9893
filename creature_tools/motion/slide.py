"""Measures a finished clip's feet."""

from __future__ import annotations

import numpy as np

from . import rotations as rot
from .gait import Footfall
from .rotations import Floats


def slide(footfall: Footfall, points: Floats) -> Floats:
    """The longest ground path of a foot's stillest point in one stance, in leg lengths.

    `points` (..., samples + 1, points, 3) is its sole on the ground, with the closing frame.
    """
    moved = rot.norm(np.diff(points[..., :2], axis=-3)).min(axis=-1)
    slides = [moved[..., stance.samples[:-1] % moved.shape[-1]].sum(axis=-1) for stance in footfall.stances]
    return np.max(slides, axis=0) / footfall.length


def stretch(footfall: Footfall, source: Floats, pose: Floats) -> Floats:
    """How far a bone of the leg leaves the lengths that it has in the `source`, in leg lengths, for each clip."""
    was, now = (rot.norm(np.diff(footfall.leg.joints(each), axis=-2)) for each in (source, pose))
    return np.maximum(now - was.max(axis=0), was.min(axis=0) - now).max(axis=(-1, -2), initial=0) / footfall.length
