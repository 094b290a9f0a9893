"""How the body gives way when planted feet are out of reach: it shifts toward them, and sinks."""

from __future__ import annotations

import numpy as np

from .. import loops
from .. import rotations as rot
from ..rotations import Floats
from ..trajectory import flat, level
from .legs import Stepper

_MOST_SHIFT = 0.06  # of leg length
_SLACK = 1e-4  # of leg length: a leg that is short by less is not


def give_way(steppers: list[Stepper], ankles: list[Floats], crouch: float) -> Floats:
    """The body's offset (clips, samples, 3). `crouch` is the most that it may sink, in leg lengths."""
    length = np.mean([stepper.footfall.length for stepper in steppers])
    count = ankles[0].shape[1]
    legs = np.array([ankle - stepper.hips() for stepper, ankle in zip(steppers, ankles, strict=True)])
    comfort = np.array([np.where(stepper.plan.down, stepper.reach[1], 1e3 * length) for stepper in steppers])[:, None]
    # A belly that is near the ground already has less room to sink.
    lowest = min(crouch * length, 0.25 * min(float(stepper.hip[:, 2].min()) for stepper in steppers))

    excess = np.maximum(rot.norm(legs) - comfort, 0)
    shift = loops.blur((excess * rot.unit(legs)[..., 0]).sum(axis=0), count / 5) + 0j
    shift += 1j * loops.blur((excess * rot.unit(legs)[..., 1]).sum(axis=0), count / 5)
    shift /= np.maximum(np.abs(shift) / (_MOST_SHIFT * length), 1)

    headroom = np.sqrt(np.maximum(comfort**2 - np.abs(flat(legs) - shift) ** 2, 0))
    needed = np.clip((-legs[..., 2] - headroom).max(axis=0), 0, max(lowest, 0))
    return level(shift) - rot.Z * np.maximum(loops.envelope(needed, count / 6), 0)[..., None]


def samples_to_cut(stepper: Stepper, ankle: Floats, body: Floats) -> int:
    """How much each end of its stances must lose before this leg can hold them in every clip."""
    least, comfort, _ = stepper.reach
    distance, slack = rot.norm(ankle - stepper.hips() - body), _SLACK * stepper.footfall.length
    strained = ((distance > comfort + slack) | (distance < least - slack)).any(axis=0)
    cut = 0
    for stance in stepper.footfall.stances:
        at = np.flatnonzero(strained[stance.samples % len(strained)])
        cut = max(cut, int(np.minimum(at, stance.steps - at).max(initial=-1)) + 1)
    return cut
