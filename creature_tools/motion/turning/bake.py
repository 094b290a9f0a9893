"""Puts the trunk and the legs together, for all the clips of a set at once."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import rotations as rot
from ..carriers import ROOT, Carriers, Parts, find_carriers
from ..creature import Creature
from ..cycle import Cycle
from ..gait import Footfall, Gait
from ..rotations import Floats
from ..skeleton import Channels, heads
from ..trajectory import GroundPath
from .body import Steering, Style, bend_trunk, lean_trunk, lift_tail
from .clearance import elbow_rooms, make_room
from .giving import give_way, room_to_lean, samples_to_cut
from .legs import Stepper
from .retiming import retime_leg, shortened, source_times

_MOST_ROUNDS = 8


@dataclass(frozen=True)
class Turned:
    """Clips with their closing frame: arrays are (clips, samples + 1, ...)."""

    channels: Channels  # the source's, which the steered bones' must replace
    wanted: Floats  # every bone's pose in armature space
    carriers: Carriers
    carry: Floats  # (..., 4, 4): the travel and yaw, in armature space
    footfalls: tuple[Footfall, ...]  # with their stances as baked
    body: Floats  # (clips, samples, 3): how far the body gave way
    rolls: Floats  # (clips, legs): the most that each heel was lifted, in radians


def bake(
    creature: Creature, cycle: Cycle, gait: Gait, paths: list[GroundPath], style: Style, in_place: bool = False
) -> Turned:
    count, parts = len(cycle), Parts(creature)
    source = gait.frame @ cycle.pose
    carriers = find_carriers(parts, source)
    rates = np.array([path.turn_rates(count) for path in paths])
    steering = Steering(rates, rates / [[path.length] for path in paths], float(np.cos(gait.heading)))
    style = replace(style, lean=min(style.lean, room_to_lean(gait.footfalls, source)))
    shifts, yaws = bend_trunk(creature, source, steering, style)
    trunk = lean_trunk(shifts, yaws, steering, style)

    def stepper(footfall: Footfall, pose: Floats) -> Stepper:
        bearer = creature.trunk.index(footfall.leg.bearer)
        hip, home = heads(source[:, footfall.leg.bones[0]]), (shifts[..., bearer], yaws[..., bearer])
        facing = rot.rotate(rot.about(rot.Z, -gait.heading), rot.X)
        return Stepper(footfall, pose, hip, trunk[:, :, bearer], home, paths, gait.stride, facing, np.zeros(len(paths)))

    stepping = [number for number, footfall in enumerate(gait.footfalls) if footfall.stances]
    footfalls, cuts = list(gait.footfalls), dict.fromkeys(stepping, 0)
    body, steppers, feet, ankles = np.zeros((len(paths), count, 3)), [], [], []
    channels, pose = cycle.channels, source
    for rounds_left in range(_MOST_ROUNDS if stepping else 0, 0, -1):
        if any(cuts.values()):
            channels, pose = _retimed(parts, carriers, cycle.channels, source, gait, footfalls)
        steppers = [stepper(footfalls[number], pose) for number in stepping]
        for each, room in zip(steppers, elbow_rooms(steppers), strict=True):
            each.place_steps(room)
        make_room(steppers, steering)
        feet = [(flat, *each.rolled(flat)) for each in steppers for flat in [each.foot_moves()]]
        ankles = [rot.move(foot[1], each.joints[:, -1]) for each, foot in zip(steppers, feet, strict=True)]
        body = give_way(steppers, ankles, style.crouch)
        before = [footfall.stances for footfall in footfalls]
        for number, each, ankle in zip(stepping, steppers, ankles, strict=True):
            cuts[number] += samples_to_cut(each, ankle, body) * (rounds_left > 1)
            footfalls[number] = replace(
                footfalls[number], stances=shortened(gait.footfalls[number].stances, cuts[number])
            )
        if before == [footfall.stances for footfall in footfalls]:
            break

    moves = np.empty((len(paths), count, len(parts), 4, 4))
    moves[:, :, ROOT] = np.eye(4)
    moves[:, :, parts.trunk] = trunk
    moves[:, :, parts.trunk, :3, 3] += body[:, :, None]
    lift_tail(creature, source, moves[:, :, parts.trunk])
    for leg, own in zip(creature.legs, parts.legs, strict=True):  # a leg that does not step is carried
        moves[:, :, own.bones.start : own.pole + 1] = moves[:, :, parts.of_trunk(leg.bearer), None]
    rolls = np.zeros((len(paths), len(footfalls)))
    for number, each, (flat, rolled, roll), ankle in zip(stepping, steppers, feet, ankles, strict=True):
        own, rolls[:, number] = parts.legs[number], roll.max(axis=1)
        moves[:, :, own.bones], moves[:, :, own.pole], short = each.solve(ankle, flat, body)
        moves[:, :, own.foot], moves[:, :, own.toe] = rot.translation(short) @ rolled, rot.translation(short) @ flat

    looped, back = np.arange(count + 1) % count, rot.inverse(gait.frame)
    along = np.array([path.transforms(np.arange(count + 1) / count) for path in paths])
    moves = (back if in_place else (back @ along)[:, :, None]) @ moves[:, looped]
    return Turned(
        Channels(*(np.repeat(part[None, looped], len(paths), axis=0) for part in channels.parts())),
        moves[:, :, carriers.part] @ pose[looped],
        carriers,
        back @ along @ gait.frame,
        tuple(footfalls),
        body,
        rolls,
    )


def _retimed(
    parts: Parts, carriers: Carriers, channels: Channels, pose: Floats, gait: Gait, footfalls: list[Footfall]
) -> tuple[Channels, Floats]:
    channels, pose = channels.copy(), pose.copy()
    for old, new, own in zip(gait.footfalls, footfalls, parts.legs, strict=True):
        if old.stances != new.stances:
            bones = np.flatnonzero((carriers.part >= own.bones.start) & (carriers.part < own.pole))
            times = source_times(old.stances, new.stances, len(pose))
            retime_leg(parts.creature.skeleton, channels, pose, bones, times, gait.stride)
    return channels, pose
