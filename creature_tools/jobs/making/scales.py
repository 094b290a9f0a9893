"""The scene's units in one of an armature's, which differ by the way where its object is scaled unevenly."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...motion.math import rotations as rot
from ...motion.math.rotations import Floats
from ...motion.model.body import Body


class Scales(NamedTuple):
    ahead: float
    up: float
    ground: float  # as a clip's notes count a stride, which may go any way


def scales_of(body: Body, world: Floats) -> Scales:
    ahead, left, up = body.frame[:3, :3] @ world[:3, :3].T
    return Scales(float(rot.norm(ahead)), float(rot.norm(up)), float(np.sqrt(rot.norm(rot.cross(ahead, left)))))
