"""Puts the trunk and the legs together, for all the clips of a set at once."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import rotations as rot
from ..creature import Creature
from ..gaits.cycle import Cycle
from ..gaits.gait import Footfall, Gait
from ..gaits.trajectory import GroundPath
from ..rotations import Floats
from ..skeleton import Channels, heads
from ..solving.carriers import ROOT, Carriers, Parts, find_carriers
from .body import Steering, Style, bend_trunk, lean_trunk, lift_tail
from .footwork import settle_feet
from .giving import room_to_lean
from .legs import Stepper, sprawls
from .retiming import retime_leg, source_times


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
    lean: float  # in a quarter turn, as far as there was room for it


def bake(
    creature: Creature, cycle: Cycle, gait: Gait, paths: list[GroundPath], style: Style, in_place: bool = False
) -> Turned:
    count, parts = len(cycle), Parts(creature)
    source = gait.frame @ cycle.pose
    carriers = find_carriers(parts, source)
    rates = np.array([path.turn_rates(count) for path in paths])
    steering = Steering(rates, np.array([[path.length] for path in paths]), float(np.cos(gait.heading)))
    style = fitted(style, gait.footfalls, source)
    shifts, yaws = bend_trunk(creature, source, steering, style)
    trunk = lean_trunk(shifts, yaws, steering, style)

    channels, pose = cycle.channels, source
    stepping = [number for number, footfall in enumerate(gait.footfalls) if footfall.stances]
    footfalls, facing = list(gait.footfalls), rot.rotate(rot.about(rot.Z, -gait.heading), rot.X)

    def steppers_for(timing: list[Footfall]) -> list[Stepper]:
        nonlocal channels, pose
        for number, footfall in zip(stepping, timing, strict=True):
            footfalls[number] = footfall
        channels, pose = _retimed(parts, carriers, cycle.channels, source, gait, footfalls)
        bearers = [creature.trunk.index(footfall.leg.bearer) for footfall in timing]
        return [
            Stepper(
                footfall,
                pose,
                hip=heads(source[:, footfall.leg.bones[0]]),
                bearer=trunk[:, :, bearer],
                home=(shifts[..., bearer], yaws[..., bearer]),
                paths=paths,
                stride=gait.stride,
                facing=facing,
                shortening=1 - footfall.steps_down / gait.footfalls[number].steps_down,
            )
            for number, footfall, bearer in zip(stepping, timing, bearers, strict=True)
        ]

    steps, body = [], np.zeros((len(paths), count, 3))
    if stepping:
        steps, body = settle_feet([footfalls[number] for number in stepping], steppers_for, steering, style.crouch)

    moves = np.empty((len(paths), count, len(parts), 4, 4))
    moves[:, :, ROOT] = np.eye(4)
    moves[:, :, parts.trunk] = rot.translation(body)[:, :, None] @ trunk
    lift_tail(creature, source, moves[:, :, parts.trunk])
    for leg, own in zip(creature.legs, parts.legs, strict=True):  # a leg that does not step is carried
        moves[:, :, own.bones.start : own.pole + 1] = moves[:, :, parts.of_trunk(leg.bearer), None]
    rolls = np.zeros((len(paths), len(footfalls)))
    for number, step in zip(stepping, steps, strict=True):
        own, rolls[:, number] = parts.legs[number], step.roll.max(axis=1)
        moves[:, :, own.bones], moves[:, :, own.pole], short = step.stepper.solve(step.ankle, body)
        moves[:, :, own.foot], moves[:, :, own.toe] = rot.translation(short) @ np.array(
            [step.rolled, step.stepper.moves]
        )

    looped, back = np.arange(count + 1) % count, rot.inverse(gait.frame)
    along = np.array([path.transforms(np.arange(count + 1) / count) for path in paths])
    moves = (back if in_place else (back @ along)[:, :, None]) @ moves[:, looped]
    wanted = np.take(moves, carriers.part, axis=2) @ pose[looped]
    wanted[:, :, carriers.left_behind] = cycle.pose[looped][:, carriers.left_behind]
    return Turned(
        Channels(*(np.repeat(part[None, looped], len(paths), axis=0) for part in channels.parts())),
        wanted,
        carriers,
        back @ along @ gait.frame,
        tuple(footfalls),
        body,
        rolls,
        style.lean,
    )


def fitted(style: Style, footfalls: tuple[Footfall, ...], pose: Floats) -> Style:
    """As much of `style` as this body has room for."""
    style = replace(style, lean=min(style.lean, room_to_lean(footfalls, pose)))
    if sum(sprawls(footfall, pose) for footfall in footfalls) >= 6:  # head and tail lie between legs
        return replace(style, lead=0.4 * style.lead, bend=0.3 * style.bend, tail=0.2 * style.tail)
    return style


def _retimed(
    parts: Parts, carriers: Carriers, channels: Channels, pose: Floats, gait: Gait, footfalls: list[Footfall]
) -> tuple[Channels, Floats]:
    if any(old.stances != new.stances for old, new in zip(gait.footfalls, footfalls, strict=True)):
        channels, pose = channels.copy(), pose.copy()
    for old, new, own in zip(gait.footfalls, footfalls, parts.legs, strict=True):
        if old.stances != new.stances:
            bones = np.flatnonzero((carriers.part >= own.bones.start) & (carriers.part < own.pole))
            times = source_times(old.stances, new.stances, len(pose))
            retime_leg(parts.creature.skeleton, channels, pose, bones, times, gait.stride)
    return channels, pose
