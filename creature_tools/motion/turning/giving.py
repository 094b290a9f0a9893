"""How the body gives way when planted feet are out of reach: it shifts toward them, and sinks."""

from __future__ import annotations

import numpy as np

from .. import loops
from .. import rotations as rot
from ..gait import Footfall
from ..rotations import Floats
from ..trajectory import flat, level
from .legs import Stepper, headroom

_MOST_SHIFT = 0.06  # of leg length
_SLACK = 1e-4  # of leg length: a leg that is short by less is not


def room_to_lean(footfalls: tuple[Footfall, ...], pose: Floats) -> float:
    """The most lean, in a quarter turn, that leaves a wide and low body's inner legs above the ground."""
    rooms = [
        (headroom(each, pose) + 0.02 * each.length) / max(np.abs(pose[:, each.leg.bones[0], 1, 3]).max(), rot.TINY)
        for each in footfalls
    ]
    return min(rooms, default=0.0)


def give_way(steppers: list[Stepper], ankles: list[Floats], crouch: float) -> Floats:
    """The body's offset (clips, samples, 3). `crouch` is the most that it may sink, in leg lengths."""
    length = np.mean([stepper.footfall.length for stepper in steppers])
    count = ankles[0].shape[1]
    legs = np.array([ankle - stepper.hips() for stepper, ankle in zip(steppers, ankles, strict=True)])
    comfort = np.array([np.where(stepper.plan.down, stepper.reach[1], 1e3 * length) for stepper in steppers])[:, None]
    # Leaning has used some of the room under the inner hips. Where it took too much, the body rises.
    room = [headroom(each.footfall, each.pose) - (each.hip - each.hips())[..., 2].max(axis=1) for each in steppers]
    lowest = np.minimum(np.min(room, axis=0), crouch * length)[:, None]

    excess = np.maximum(rot.norm(legs) - comfort, 0)
    shift = loops.blur((excess * rot.unit(legs)[..., 0]).sum(axis=0), count / 5) + 0j
    shift += 1j * loops.blur((excess * rot.unit(legs)[..., 1]).sum(axis=0), count / 5)
    shift /= np.maximum(np.abs(shift) / (_MOST_SHIFT * length), 1)

    highest = np.sqrt(np.maximum(comfort**2 - np.abs(flat(legs) - shift) ** 2, 0))
    needed = np.minimum((-legs[..., 2] - highest).max(axis=0, initial=0), lowest)
    return level(shift) - rot.Z * loops.envelope(needed, count / 6)[..., None]


def samples_to_cut(stepper: Stepper, ankle: Floats, body: Floats) -> int:
    """What to take off each end of a leg's stances next: half of what is a strain, as shorter steps are placed anew."""
    least, comfort, _ = stepper.reach
    distance, slack = rot.norm(ankle - stepper.hips() - body), _SLACK * stepper.footfall.length
    strained = ((distance > comfort + slack) | (distance < least - slack)).any(axis=0)
    cut = 0
    for stance in stepper.footfall.stances:
        at = np.flatnonzero(strained[stance.samples % len(strained)])
        cut = max(cut, int(np.minimum(at, stance.steps - at).max(initial=-1)) + 1)
    return (cut + 1) // 2
