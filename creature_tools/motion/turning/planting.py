"""Plants a foot on the straight path, and then carries its plants and swings onto any other."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import loops
from .. import rotations as rot
from ..gait import Footfall, Stance, bearing_steps
from ..rotations import Bools, Floats
from ..trajectory import GroundPath, flat, level, on_ground

_CLEARANCE = 0.035  # of leg length, in the middle of a swing
_EASE = 0.2  # the share of a swing in which the foot gets up to speed, and likewise slows down


@dataclass(frozen=True)
class Plan:
    """A foot's cycle, as something that can be laid along any path."""

    phase: Floats  # (samples,): how far along the path the foot is. It stands still in stance.
    settle: Floats  # (samples, 4, 4): the foot's move against the path at that phase
    down: Bools  # (samples,)
    airborne: Floats  # (samples,): 0 in stance, easing to 1 in the middle of a swing


def swings(stances: tuple[Stance, ...], count: int) -> list[tuple[int, int]]:
    """After each stance, the samples on which the foot lifts and lands. Not wrapped."""
    landings = [stance.start for stance in stances[1:]] + [stances[0].start + count]
    return [(stance.start + stance.steps, landing) for stance, landing in zip(stances, landings, strict=True)]


def plant(footfall: Footfall, pose: Floats, stride: float) -> Plan:
    """`pose` (samples, bones, 4, 4) is the source on the spot."""
    count, stances = len(pose), footfall.stances
    points = footfall.sole.points(pose)
    straighten = _straighten(footfall, pose, points)
    points = rot.move(straighten[:, None], points)

    steps = flat(bearing_steps(points)) + stride / count
    offset, phase, airborne = np.zeros(count, complex), np.zeros(count), np.zeros(count)
    down = np.zeros(count, bool)
    for stance in stances:
        own, slid = stance.samples % count, np.r_[0, steps[stance.samples[:-1] % count].cumsum()]
        offset[own], phase[own], down[own] = slid.mean() - slid, stance.middle / count - stance.samples // count, True
    for stance, following, (lift, land) in zip(stances, stances[1:] + stances[:1], swings(stances, count), strict=True):
        inside, share = np.arange(lift + 1, land), np.arange(1, land - lift) / (land - lift)
        swung = steps[np.arange(lift, land) % count]
        covered = _eased(swung, swung.sum() + offset[land % count] - offset[lift % count]).cumsum()
        offset[inside % count] = offset[lift % count] + (covered - swung.cumsum())[:-1]
        # At an even pace round the turn: a foot that lingered would be left far behind by the body.
        pace = _easing(land - lift, _EASE / 1.5).cumsum()
        progress = pace[:-1] / pace[-1]
        reached = stance.middle + progress * (land + following.steps / 2 - stance.middle)
        phase[inside % count], airborne[inside % count] = reached / count - inside // count, np.sin(np.pi * share)

    shift = level(offset + stride * (np.arange(count) / count - phase))
    shift[:, 2] = _lifts(footfall, points[..., 2].min(axis=1), down, airborne)
    return Plan(phase, rot.translation(shift) @ straighten, down, airborne**2)


def _easing(steps: int, ramp: float) -> Floats:
    """A speed for each step of a swing, which rises to 1 over the share `ramp` of it, and falls likewise."""
    share = (np.arange(steps) + 0.5) / steps
    return loops.smoothstep(np.minimum(share, 1 - share) / ramp)


def _eased(steps: Floats, total: complex) -> Floats:
    """The source's `steps` through a swing, but from rest and to rest, and adding up to `total`."""
    steps, middle = steps * _easing(len(steps), _EASE), _easing(len(steps), 0.5)
    return steps + (total - steps.sum()) * middle / middle.sum()


def _lifts(footfall: Footfall, height: Floats, down: Bools, airborne: Floats) -> Floats:
    """What to add to the sole's `height`, so that it is level in stance and clear of the ground in swing."""
    floor = np.median(height[down])
    lifts = _through_swings(floor - height, footfall.stances)
    above, source_lift = height + lifts - floor, np.ptp(height)
    clearance = max(_CLEARANCE * footfall.length, 0.25 * source_lift) * airborne**0.8
    if above.max() < 0.75 * source_lift:  # the source swings through the ground as much as over it
        clearance = np.maximum(clearance, 0.75 * source_lift * airborne)
    scuff = np.maximum(clearance - above, 0) * ~down
    return lifts + np.maximum(scuff, loops.blur(scuff, len(height) / 16) * airborne)


def lay(plan: Plan, paths: list[GroundPath], shifts: Floats, yaws: Floats, ahead: Floats) -> Floats:
    """The foot's moves (clips, samples, 4, 4), under a hip that the bend of the trunk shifts and yaws.

    `ahead` (clips,) puts all its steps that much of a cycle further along each path.
    """
    count = len(plan.phase)
    both = [
        path.at(np.stack([plan.phase + more, np.arange(count) / count]))
        for path, more in zip(paths, ahead, strict=True)
    ]
    place, body = np.array([points for points, _ in both]).swapaxes(0, 1)
    heading, body_heading = np.array([headings for _, headings in both]).swapaxes(0, 1)
    shift, yaw = loops.sample(shifts, plan.phase * count), loops.sample(yaws, plan.phase * count)
    place = (place + np.exp(1j * heading) * shift - body) * np.exp(-1j * body_heading)
    return on_ground(place, heading + yaw - body_heading) @ plan.settle


def _straighten(footfall: Footfall, pose: Floats, points: Floats) -> Floats:
    """Moves (samples, 4, 4) that hold the foot's heading through each stance and leave its roll alone."""
    count, bone = len(pose), footfall.sole.flattest
    yaw = np.zeros(count)
    if bone is not None:
        quats = rot.decompose(pose[:, bone])[1]
        upright = rot.unit(pose[:, bone, :3, 1])
        for stance in footfall.stances:
            own, middle = stance.samples % count, int(stance.middle) % count
            turned = rot.quat_multiply(quats[own], rot.quat_conjugate(quats[middle]))
            # The axis across the foot is the one that a heel-to-toe roll leaves alone.
            toe = upright[middle] * (1, 1, 0) if abs(upright[middle, 2]) < 0.9 else rot.X
            across = rot.unit(rot.cross(rot.Z, toe))
            now = rot.rotate(rot.quat_to_matrix(turned), across)
            yaw[own] = -np.arctan2(rot.cross(across, now)[:, 2], rot.dot(across, now))
        yaw = _through_swings(yaw, footfall.stances)
    return rot.pivoted(rot.about(rot.Z, yaw), points.mean(axis=1))


def _through_swings(values: Floats, stances: tuple[Stance, ...]) -> Floats:
    """Fills the swings of a correction that is known in stance: it fades out after one, and in before the next."""
    count, values = len(values), values.copy()
    for lift, land in swings(stances, count):
        inside = np.arange(lift + 1, land)
        share = (inside - lift) / (land - lift)
        fades = 1 - loops.smoothstep(2 * share), loops.smoothstep(2 * share - 1)
        values[inside % count] = values[lift % count] * fades[0] + values[land % count] * fades[1]
    return values
