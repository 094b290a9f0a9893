"""One stepping leg in every clip: where its foot goes, how far it can reach, and how it gets there."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import ik, loops
from .. import rotations as rot
from ..gait import Footfall
from ..rotations import Floats
from ..skeleton import heads
from ..trajectory import GroundPath, flat, level
from .planting import Plan, lay, plant

_MOST_ROLL = np.radians(24)
_KNEE_FOLLOWS_FOOT = 0.6  # the share of the foot's yaw that the whole leg takes; the ankle has the rest
_MOST_AHEAD = 0.12  # of a cycle
_TRIES = np.linspace(-1, 1, 17)
_SOFT_ZONE = 0.01  # of leg length, short of the longest stretch


def sprawls(footfall: Footfall, pose: Floats) -> bool:
    """Whether a leg stands out to the side, like a spider's, and not under the body."""
    joints = footfall.leg.joints(pose)
    line = (joints[:, -1] - joints[:, 0]).mean(axis=0)
    return bool(abs(flat(line)) > 1.2 * abs(line[2]))


def headroom(footfall: Footfall, pose: Floats) -> float:
    """How far a leg's hip may sink before it, or a knee, comes near the ground."""
    heights = footfall.leg.joints(pose)[..., 2]
    knees = heights[:, 1:-1].min(initial=np.inf) - footfall.sole.points(pose)[..., 2].min()
    return float(max(min(0.25 * heights[:, 0].min(), 0.7 * knees), 0))


@dataclass
class Stepper:
    footfall: Footfall
    pose: Floats  # (samples, bones, 4, 4): the source, with this leg in its new timing
    hip: Floats  # (samples, 3): where the source has the hip
    bearer: Floats  # (clips, samples, 4, 4): the move of the bone that it hangs from
    home: tuple[Floats, Floats]  # (clips, samples): how the bend of the trunk shifts and yaws the foot's place
    paths: list[GroundPath]
    stride: float
    facing: Floats  # (3,)
    ahead: Floats  # (clips,): how much of a cycle further along the path than in the source it steps
    nudge: Floats | None = None  # (clips, samples): ground offsets that take the swing round other legs

    @cached_property
    def plan(self) -> Plan:
        return plant(self.footfall, self.pose, self.stride)

    @cached_property
    def joints(self) -> Floats:
        return self.footfall.leg.joints(self.pose)

    @cached_property
    def sprawls(self) -> bool:
        return sprawls(self.footfall, self.pose)

    @cached_property
    def chain(self) -> ik.Chain:
        frames = rot.quat_to_matrix(rot.decompose(self.pose[:, self.footfall.leg.bones[0]])[1])
        return ik.chain_like(np.diff(self.joints, axis=1), frames, rot.cross(rot.Z, self.facing))

    @cached_property
    def reach(self) -> tuple[Floats, Floats, Floats]:
        """From hip to ankle: the least, the most in comfort, and the most of all."""
        chain, zone = self.chain, _SOFT_ZONE * self.footfall.length
        least = np.maximum(np.minimum(chain.length, 1.1 * chain.shortest[1]), 0.7 * chain.length.min())
        most = chain.longest[1]
        if self.footfall.leg.by_rig:  # its own solver may fold it otherwise, so trust what the source shows
            most = np.full_like(most, max(chain.length.max() + zone / 2, most.min() - zone))
            return least, most - zone / 2, most
        return least, np.maximum(chain.length, most - zone), most

    def foot_moves(self) -> Floats:
        moves = lay(self.plan, self.paths, *self.home, self.ahead)
        if self.nudge is not None:
            moves[..., :3, 3] += level(self.nudge)
        return moves

    def place_steps(self, elbow_room: float) -> None:
        """Moves the plants, along the path and up to `elbow_room` across it, to where they strain the leg least."""
        for freedom in (1, 0.3):  # the first try takes the foot's ring for a line
            if not self._shift_steps(freedom * _MOST_AHEAD, freedom * elbow_room) > 0.1 * self.footfall.length:
                return

    def _shift_steps(self, most_ahead: float, most_aside: float) -> float:
        """Returns the furthest that it moved any."""
        down, (least, comfort, _), length = self.plan.down, self.reach, self.footfall.length
        here = rot.move(self.foot_moves(), self.joints[:, -1])
        legs = (here - self.hips())[:, down]
        if ((rot.norm(legs) <= comfort[down]) & (rot.norm(legs) >= least[down])).all():
            return 0
        further = rot.move(lay(self.plan, self.paths, *self.home, self.ahead + 0.02), self.joints[:, -1])
        along = flat(further - here)[:, down] / 0.02
        across = 1j * along / np.maximum(np.abs(along), rot.TINY)
        ahead, aside = (each.ravel() for each in np.meshgrid(_TRIES * most_ahead, _TRIES[::2] * most_aside))
        spans = np.hypot(
            np.abs(flat(legs) + ahead[:, None, None] * along + aside[:, None, None] * across), legs[..., 2]
        )
        strain = np.maximum(np.maximum(spans - comfort[down], least[down] - spans).max(axis=-1) / length, -0.02)
        moved = 0.12 * np.abs(ahead)[:, None] * self.stride + 0.12 * np.abs(aside)[:, None]
        best = np.argmin(strain + moved / length, axis=0)
        self.ahead = self.ahead + ahead[best]
        self.home = self.home[0] + aside[best, None] * across.mean(axis=1, keepdims=True), self.home[1]
        return float(moved[best].max() / 0.12)

    def hips(self) -> Floats:
        return rot.move(self.bearer, self.hip)

    def rolled(self, moves: Floats) -> tuple[Floats, Floats]:
        """The foot's `moves` with the heel lifted where the leg is too short, and the angle of that."""
        leg, sole = self.footfall.leg, self.footfall.sole
        ankle, hips, comfort = rot.move(moves, self.joints[:, -1]), self.hips(), self.reach[1]
        strained = (rot.norm(ankle - hips) > comfort) & self.plan.down
        if leg.by_rig or len(leg.foot) < 2 or leg.foot[-1] not in sole.bones or not strained.any():
            return moves, np.zeros(strained.shape)
        toe, ahead = rot.move(moves, heads(self.pose[:, leg.foot[-1]])), rot.rotate(moves, self.facing)
        axis, arm = rot.cross(rot.Z, ahead), ankle - toe
        angles = np.linspace(0, _MOST_ROLL, 13)[:, None, None, None]
        square = arm - axis * rot.dot(arm, axis)[..., None]
        spans = rot.norm(ankle - hips + square * (np.cos(angles) - 1) + rot.cross(axis, arm) * np.sin(angles))
        # Each degree must earn its keep: rolling does little for a foot that is out to the side.
        cost = np.maximum(spans, comfort) + 0.25 * rot.norm(arm) * angles[..., 0]
        needed = angles.ravel()[np.argmin(cost, axis=0)] * (strained & (rot.dot(toe - hips, ahead) < 0))
        roll = np.maximum(loops.envelope(needed, len(comfort) / 12), 0)
        return rot.pivoted(rot.about(axis, roll), toe) @ moves, roll

    def solve(self, ankle: Floats, foot_moves: Floats, body: Floats) -> tuple[Floats, Floats, Floats]:
        """Reaches for `ankle` from a hip that is offset by `body` (clips, samples, 3).

        Returns the moves of the leg's bones and of its pole, and how far the ankle falls short.
        """
        hips, carried = self.hips() + body, self.bearer[..., :3, :3]
        target = self._within_reach(rot.rotate(np.swapaxes(carried, -1, -2), ankle - hips))

        if self.sprawls:  # it swings about the upright, as an oar does
            yaw = np.angle(flat(target) * flat(self.joints[:, -1] - self.joints[:, 0]).conj())
        else:
            foot = np.swapaxes(carried, -1, -2) @ foot_moves[..., :3, :3]
            yaw = np.arctan2(foot[..., 1, 0] - foot[..., 0, 1], foot[..., 0, 0] + foot[..., 1, 1])
            yaw = _KNEE_FOLLOWS_FOOT * np.unwrap(yaw, axis=-1)
        rotations, joints, aim = ik.solve(self.chain, target, rot.about(rot.Z, yaw))
        if self.footfall.leg.by_rig:
            joints[..., -1, :] = target
        joints = hips[:, :, None] + rot.rotate(carried[:, :, None], joints)
        moves = rot.pivoted(carried[:, :, None] @ rotations, self.joints[:, :-1], joints[:, :, :-1])
        return moves, rot.pivoted(carried @ aim, self.hip, hips), joints[:, :, -1] - ankle

    def _within_reach(self, target: Floats) -> Floats:
        """A swinging foot gives way to its leg, and starts to in good time, so that the knee does not jerk."""
        least, comfort, most = self.reach
        width, free = len(least) / 12, np.minimum(4 * self.plan.airborne, 1)

        def smoothed(correction: Floats) -> Floats:
            return np.maximum(correction, loops.envelope(correction, width) * free)

        outward = rot.unit(self.joints[:, -1] - self.joints[:, 0])
        along = rot.dot(target, outward)
        cramped = np.sqrt(np.maximum(along**2 + least**2 - rot.dot(target, target), 0)) - along
        target = target + outward * smoothed(cramped * (rot.norm(target) < least) * ~self.plan.down)[..., None]
        distance = rot.norm(target)
        return rot.unit(target) * (distance - smoothed(distance - ik.soften(distance, comfort, most)))[..., None]
