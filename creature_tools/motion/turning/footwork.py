"""Settles where every foot goes. What gives way first is what shows least: the place of a step, the
roll of a heel, the height of the body, and last the length of a stance."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .. import rotations as rot
from ..gait import Footfall
from ..rotations import Floats
from .body import Steering
from .clearance import elbow_rooms, fan_out, make_room
from .giving import give_way, samples_to_cut
from .legs import Stepper
from .retiming import shortened

_MOST_ROUNDS = 10


@dataclass(frozen=True)
class Step:
    """One leg's settled foot. Arrays are (clips, samples, ...)."""

    stepper: Stepper
    flat: Floats  # the foot's moves
    rolled: Floats  # the same, with the heel lifted
    roll: Floats  # by how many radians
    ankle: Floats
    crossing: float  # radians by which it still sweeps through a neighbour


def settle_feet(
    footfalls: list[Footfall],
    steppers_for: Callable[[list[Footfall]], list[Stepper]],
    steering: Steering,
    crouch: float,
) -> tuple[list[Step], Floats]:
    """Each leg's steps, and the body's offset. `steppers_for` makes new steppers with the stances that it is given."""
    cuts, current = [0] * len(footfalls), footfalls
    count = steering.rate.shape[1]
    # Radians that a planted foot goes round the body in one sample.
    sweep = max(float(np.abs(steering.rate).max()), 1.0) / count
    rounds = itertools.count(1)
    while True:
        steppers = steppers_for(current)
        for stepper, room in zip(steppers, elbow_rooms(steppers), strict=True):
            stepper.place_steps(room)
        crossings = fan_out(steppers)
        make_room(steppers, steering)
        steps = [_step(stepper, crossing) for stepper, crossing in zip(steppers, crossings.tolist(), strict=True)]
        body = give_way(steppers, [step.ankle for step in steps], crouch)
        cuts = [
            cut
            + max(
                samples_to_cut(step.stepper, step.ankle, body), math.ceil(min(step.crossing / (3 * sweep), count / 24))
            )
            for cut, step in zip(cuts, steps, strict=True)
        ]
        shorter = [
            replace(each, stances=shortened(each.stances, cut)) for each, cut in zip(footfalls, cuts, strict=True)
        ]
        if next(rounds) == _MOST_ROUNDS or [each.stances for each in shorter] == [each.stances for each in current]:
            return steps, body
        current = shorter


def _step(stepper: Stepper, crossing: float) -> Step:
    flat = stepper.foot_moves()
    rolled, roll = stepper.rolled(flat)
    return Step(stepper, flat, rolled, roll, rot.move(rolled, stepper.joints[:, -1]), crossing)
