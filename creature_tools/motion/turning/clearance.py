"""Keeps legs out of each other's way.

In a turn each foot keeps to its own ring around the centre. Two legs that come too close move
apart across their rings: a little for the whole cycle, and the swinging one by some more.
Sprawling legs cannot pass one another at all, so they fan out around the body.
"""

from __future__ import annotations

from itertools import combinations

import numpy as np

from .. import loops
from .. import rotations as rot
from ..rotations import Floats
from ..trajectory import flat
from .body import Steering
from .legs import Stepper

_ROOM = 0.15  # of leg length between two legs' axes, unless the source has less
_ROUNDS = 4
_FAN_GAP = np.radians(8)
_MOST_FANNING = np.radians(20)


def elbow_rooms(steppers: list[Stepper]) -> list[float]:
    """How far each foot may move across its track and still leave its neighbours theirs."""
    homes = np.array([flat(stepper.joints[:, -1]).mean() for stepper in steppers])
    apart = np.abs(homes[:, None] - homes) + np.diag(np.full(len(homes), np.inf))
    return [min(0.25 * gap, 0.35 * each.footfall.length) for gap, each in zip(apart.min(axis=1), steppers, strict=True)]


def make_room(steppers: list[Stepper], steering: Steering) -> None:
    """Changes each stepper's `home` and `nudge`."""
    shapes = [_shape(stepper) for stepper in steppers]
    pairs = []
    for a, b in combinations(range(len(steppers)), 2):
        length = min(steppers[a].footfall.length, steppers[b].footfall.length)
        nearest = _nearest(shapes[a][0], shapes[b][0]).min()
        if nearest < 0.8 * steppers[a].stride and not (steppers[a].sprawls and steppers[b].sprawls):
            pairs.append((a, b, min(0.8 * nearest, _ROOM * length)))

    for _ in range(_ROUNDS if pairs else 0):
        placed = [_placed(stepper, *shape) for stepper, shape in zip(steppers, shapes, strict=True)]
        pairs = [(a, b, room, np.maximum(room - _nearest(placed[a], placed[b]), 0)) for a, b, room, *_ in pairs]
        pairs = [pair for pair in pairs if pair[3].max() > 0.1 * pair[2]]
        if not pairs:
            return
        for a, b, _room, lack in pairs:
            feet = [flat(placed[leg][:, :, -1]) for leg in (a, b)]
            inward = [1j - steering.curvature * foot for foot in feet]  # toward the centre, in radii
            ring = [(steering.curvature * np.abs(foot) ** 2 - 2 * foot.imag).mean(axis=1) for foot in feet]
            for leg, way, side in zip((a, b), inward, (1, -1), strict=True):
                way = way / np.maximum(np.abs(way), 1e-6) * np.where(ring[0] < ring[1], side, -side)[:, None]
                _push(steppers[leg], way, lack)


def fan_out(steppers: list[Stepper]) -> Floats:
    """Spreads the `home`s of sprawling legs. Returns, for each leg, the radians by which it still crosses a neighbour."""
    crossing = np.zeros(len(steppers))
    fan = [number for number, stepper in enumerate(steppers) if stepper.sprawls]
    if len(fan) < 3:
        return crossing
    lines = [flat(each.joints[:, -1] - each.joints[:, 0]) / flat(each.facing) for each in steppers]
    fan.sort(key=lambda number: np.angle(lines[number].mean()))
    legs = [steppers[number] for number in fan]
    was = np.array([flat(leg.joints[:, -1] - leg.joints[:, 0]) for leg in legs])
    now = np.array([flat(rot.move(leg.foot_moves(), leg.joints[:, -1]) - leg.hips()) for leg in legs])
    usual = np.angle(was.mean(axis=1))[:, None]
    bearing = np.angle(np.exp(1j * usual) / flat(legs[0].facing)) + np.angle(was * np.exp(-1j * usual))

    def gaps(bearings: Floats) -> Floats:
        """Before each leg and after the last. The fan starts and ends at the tail."""
        tail = np.full_like(bearings[:1], np.pi)
        return np.diff(np.concatenate([-tail, bearings, tail]), axis=0)

    closest = gaps(bearing).min(axis=-1)
    room = np.maximum(np.minimum(closest, _FAN_GAP), 0.3 * closest)
    room[[0, -1]] = 0.7 * closest[[0, -1]]
    room, turned = room[:, None, None], bearing[:, None] + np.angle(now * was[:, None].conj())
    spread, dodge = np.zeros((*turned.shape[:2], 1)), np.zeros(turned.shape)
    for _ in range(4 * len(fan)):
        lack = np.maximum(room - gaps(turned + spread), 0).max(axis=-1, keepdims=True)
        spread = np.clip(spread - np.diff(lack, axis=0) / 2, -_MOST_FANNING, _MOST_FANNING)
    free = np.array([np.sqrt(leg.plan.airborne) for leg in legs])[:, None]
    for _ in range(2 * _ROUNDS):  # what is left, a leg that is in the air makes up by hurrying or waiting
        lack = np.maximum(room - gaps(turned + spread + dodge), 0)
        dodge -= 0.7 * free * np.diff(loops.envelope(lack, lack.shape[-1] / 12), axis=0)
    for leg, line, steady, swinging in zip(legs, now, spread, dodge, strict=True):
        shift = line.mean(axis=1, keepdims=True) * (np.exp(1j * steady) - 1)
        leg.home, leg.nudge = (leg.home[0] + shift, leg.home[1]), (line + shift) * (np.exp(1j * swinging) - 1)
    lack = np.maximum(0.25 * room - gaps(turned + spread + dodge), 0).max(axis=(1, 2))
    crossing[fan] = np.maximum(lack[1:], lack[:-1])
    return crossing


def _shape(stepper: Stepper) -> tuple[Floats, Floats]:
    """Points (samples, n, 3) down the lower part of the source's leg, and how far down it each one is."""
    joints = np.concatenate([stepper.joints, stepper.footfall.sole.points(stepper.pose).mean(axis=1)[:, None]], axis=1)
    covered = np.r_[0, rot.norm(np.diff(joints, axis=1)).mean(axis=0).cumsum()]
    along = np.linspace(0.35, 1, 9) * covered[-1]
    weights = np.array([np.interp(along, covered, row) for row in np.eye(len(covered))]).T
    return weights @ joints, np.minimum(along / covered[-2], 1)[:, None]


def _placed(stepper: Stepper, points: Floats, down: Floats) -> Floats:
    """Near enough to where the solver will put those points, at far less cost."""
    hips, ankle = stepper.hips(), rot.move(stepper.foot_moves(), stepper.joints[:, -1])
    carried = (points - stepper.joints[:, :1]) @ np.swapaxes(stepper.bearer[..., :3, :3], -1, -2)
    missing = ankle - hips - rot.rotate(stepper.bearer, stepper.joints[:, -1] - stepper.joints[:, 0])
    return hips[:, :, None] + carried + down * missing[:, :, None]


def _nearest(a: Floats, b: Floats) -> Floats:
    squares = rot.dot(a, a)[..., :, None] + rot.dot(b, b)[..., None, :] - 2 * a @ np.swapaxes(b, -1, -2)
    return np.sqrt(np.maximum(squares.min(axis=(-1, -2)), 0))


def _push(stepper: Stepper, way: Floats, lack: Floats) -> None:
    shift, yaw = stepper.home
    stepper.home = shift + 0.35 * lack.max(axis=1, keepdims=True) * way.mean(axis=1, keepdims=True), yaw
    nudge = 0.8 * way * loops.envelope(lack, lack.shape[1] / 8) * stepper.plan.airborne
    stepper.nudge = nudge if stepper.nudge is None else stepper.nudge + nudge
