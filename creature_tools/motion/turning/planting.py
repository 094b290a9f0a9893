"""Plants a foot on the straight path, and then carries its plants and swings onto any other."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import loops
from .. import rotations as rot
from ..gait import Footfall, Stance, bearing_steps
from ..rotations import Bools, Floats
from ..trajectory import GroundPath, on_ground

_CLEARANCE = 0.035  # of leg length, in the middle of a swing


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

    steps = bearing_steps(points)[:, :2] + (stride / count, 0)
    height = points[..., 2].min(axis=1)
    floor = np.median(height[np.concatenate([stance.samples for stance in stances]) % count])
    offset = np.zeros((count, 3))
    for stance in stances:
        slid = np.concatenate([np.zeros((1, 2)), steps[stance.samples[:-1] % count].cumsum(axis=0)])
        offset[stance.samples % count, :2] = slid.mean(axis=0) - slid
    offset[:, 2] = floor - height
    offset = _through_swings(offset, stances, eased=np.array([1, 1, 0]))

    time = np.arange(count) / count
    phase, airborne, down = np.zeros(count), np.zeros(count), np.zeros(count, bool)
    gained = steps[:, 0] + np.roll(offset[:, 0], -1) - offset[:, 0]
    for stance, following, (lift, land) in zip(stances, stances[1:] + stances[:1], swings(stances, count), strict=True):
        inside, share = np.arange(lift + 1, land), np.arange(1, land - lift) / (land - lift)
        covered = gained[np.arange(lift, land) % count].cumsum()
        progress = loops.smoothstep(share)
        if covered[-1] > 0.3 * stride * (land - lift) / count:
            progress = 0.5 * progress + 0.5 * np.clip(covered[:-1] / covered[-1], -0.1, 1.1)
        reached = stance.middle + progress * (land + following.steps / 2 - stance.middle)
        phase[inside % count] = reached / count - inside // count
        phase[stance.samples % count] = stance.middle / count - stance.samples // count
        airborne[inside % count] = np.sin(np.pi * share)
        down[stance.samples % count] = True

    scuff = np.maximum(floor + _CLEARANCE * footfall.length * airborne - height - offset[:, 2], 0) * ~down
    offset[:, 2] += np.maximum(scuff, loops.blur(scuff, count / 16) * airborne)
    offset[:, 0] += stride * (time - phase)
    return Plan(phase, rot.translation(offset) @ straighten, down, airborne**2)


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
    yaw = np.zeros((count, 1))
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
            yaw[own, 0] = -np.arctan2(rot.cross(across, now)[:, 2], rot.dot(across, now))
        yaw = _through_swings(yaw, footfall.stances, eased=np.ones(1))
    return rot.pivoted(rot.about(rot.Z, yaw[:, 0]), points.mean(axis=1))


def _through_swings(values: Floats, stances: tuple[Stance, ...], eased: Floats) -> Floats:
    """Fills the swings of a correction (samples, n) that is known in stance.

    Where `eased`, it leaves and meets each stance at that stance's own rate, so the foot starts
    from rest and comes to rest.
    """
    count, values = len(values), values.copy()
    for lift, land in swings(stances, count):
        since = np.arange(1, land - lift)[:, None]
        until, fade = land - lift - since, 0.45 * (land - lift)
        first, last = values[lift % count], values[land % count]
        leaving, meeting = first - values[(lift - 1) % count], values[(land + 1) % count] - last
        carried = (
            leaving * since * np.maximum(1 - since / fade, 0) ** 2
            - meeting * until * np.maximum(1 - until / fade, 0) ** 2
        )
        blend = first + (last - first) * loops.smoothstep(since / (land - lift))
        values[(lift + since[:, 0]) % count] = blend + eased * carried
    return values
