"""The scene's units in one of an armature's, which differ by the way where its object is scaled unevenly."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...motion.math import rotations as rot
from ...motion.math.rotations import Floats
from ...motion.model.body import Body


class Scales(NamedTuple):
    ahead: float
    left: float
    up: float

    def length_of(self, stride: complex) -> float:
        """In the scene, of one that goes ahead and to the left."""
        return float(np.hypot(stride.real * self.ahead, stride.imag * self.left))


def scales_of(body: Body, world: Floats) -> Scales:
    return Scales(*rot.norm(body.frame[:3, :3] @ world[:3, :3].T).tolist())
