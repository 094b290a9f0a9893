"""Plans some turns at once, and shortens their stances until the solver can meet the plan."""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.dynamics import Dynamics
from ...math import rotations as rot
from ...math.ground_path import GroundPath, PathSet
from ...math.loops import Timeline
from ...math.plane import on_ground
from ...math.rotations import Bools, Floats, Ints
from ...model.body import Body
from ...model.clip import Cycle
from ...model.gait import Footfall, Gait
from ...model.goals import FootGoal, Goals, Leeway, level_ground
from ...model.skeleton import Channels, heads
from ...solver.part_map import BonePartMap
from ...solver.reach_limits import SLACK, headroom
from ...solver.solve import Posed, Settled, Solver
from .cycle_steps import plan_steps
from .retiming import retimed_leg, samples_to_cut, shortened
from .slope import Slope
from .step_placement import Stepping, elbow_rooms, placed_foot
from .trunk import Steering, Style, bend_trunk, leaning, natural_lean

_CUT_FOR_ROOM = np.radians([0, 90, 135]), (0, 0.2, 0.5)  # for turns of these sizes, of a stance at each end
_STAYING_LOW = 0.2  # of the stances, whose loss is as bad
_MOST_ROUNDS = 10  # of shortening stances: each cuts half of the strain, so few are ever needed
_SMOOTHING = 1 / 6  # of the cycle: the body gives way over about half a stance, and so does not jerk
_MOST_SHIFT = 0.08  # of leg length: a body that shifts further is seen to leave its path
_EVEN_SWING = 3  # a leg that has lost a third of its stance swings at a wholly even pace in a half turn
_CROWDING_PER_CUT = 3  # samples' worth of turn that one sample less at each end of a stance frees
_MOST_JOLT = 1.7  # times the source's sharpest change of speed
_USUAL_CROUCH = 0.6  # of the most, for a body that would stay low for the whole cycle


@dataclass(frozen=True)
class Turned:
    """Clips with their closing frame: arrays are (clips, samples + 1, ...)."""

    channels: Channels  # (clips, samples, bones): the source's, with each leg in its new timing
    posed: Posed
    part_map: BonePartMap
    carry: Floats  # (..., 4, 4): the travel and yaw, in armature space
    footfalls: list[tuple[Footfall, ...]]  # for each clip, with their stances as baked. All share their middles
    lean: float  # in a quarter turn, as far as there was room for it

    @property
    def alike(self) -> dict[tuple[Footfall, ...], list[int]]:
        """The clips that have the same stances."""
        return {own: [it for it, each in enumerate(self.footfalls) if each == own] for own in self.footfalls}


@dataclass(frozen=True)
class Going:
    """What a cycle takes from its gait's dynamics, and how one that we derived from a gait differs from it."""

    natural_lean: float
    jolt: float
    slope: Slope | None = None
    is_derived: bool = False


def going_of(dynamics: Dynamics | None, speed: float = 1) -> Going:
    return Going(natural_lean(dynamics, speed), _MOST_JOLT * dynamics.jolt if dynamics else math.inf)


class Plan:
    """Some turns that share their stances."""

    def __init__(
        self, solver: Solver, cycle: Cycle, gait: Gait, paths: list[GroundPath], style: Style, going: Going
    ) -> None:
        body, count, source, slope = solver.body, len(cycle), solver.pose.copy(), going.slope
        self._solver, self._cycle, self._gait, self._source, self._slope = solver, cycle, gait, source, slope
        self._channels, self._ways, self._lean = cycle.channels.copy(), PathSet(paths), style.lean or 0.0
        lengths, phases = np.array([[path.length] for path in paths]), np.arange(count + 1) / count
        self._steering = steering = Steering(self._ways.turn_rates(count), lengths, float(np.cos(gait.heading)))
        self._bent = bend_trunk(body, source, steering, style)
        trunk = leaning(body, source, self._lean * steering.effort)[:, :, None] @ on_ground(*self._bent)
        along, self._stepping = on_ground(*self._ways.at(phases)), [each for each in gait.footfalls if each.stances]
        sink = _room_to_sink(body, self._stepping, source, trunk, style.crouch)
        leeway = Leeway(jolt=going.jolt, shift=_MOST_SHIFT, sink=sink, on_edge=going.is_derived)
        self._goals = Goals(trunk, (), along, Timeline(True, _SMOOTHING * count), leeway, level_ground)
        if slope:
            self._goals = slope.climbing(self._goals, lengths * phases)
        hips = heads(source[:, body.hips]).mean(axis=1)
        self._sink, self._style, self._going, self._stays_low = sink, style, going, False
        self._paths, self._rooms = paths, elbow_rooms(self._stepping, source)
        self._feet = {each.leg: self._foot_goal(each, each) for each in self._stepping}
        self._settled = self._settle()
        leant = (hips - rot.move(trunk[:, :, len(body.anatomy.tail)], hips))[..., 2].mean(axis=1)
        usual = np.maximum(_USUAL_CROUCH * style.crouch * body.size - leant, 0)
        if (is_low := -self._settled.offset[..., 2].mean(axis=1) > usual + SLACK * body.size).any():
            self._sink = np.where(is_low, np.minimum(usual, sink), sink)
            self._settled = self._settle()

    def only(self, clips: Ints) -> Plan:
        """For some of its clips. Its stances must still be whole."""
        if self._going.slope:
            return Plan(
                self._solver.fresh(),
                self._cycle,
                self._gait,
                [self._paths[it] for it in clips],
                self._style,
                self._going,
            )
        own, goals, steering = copy.copy(self), self._goals, self._steering
        assert goals.root is not None
        whole, own._sink = (
            np.broadcast_to(each, len(steering.rate))[clips] for each in (goals.leeway.sink, self._sink)
        )
        own._goals = replace(
            goals, trunk=goals.trunk[clips], root=goals.root[clips], leeway=replace(goals.leeway, sink=whole)
        )
        own._paths, own._steering = (
            [self._paths[it] for it in clips],
            Steering(steering.rate[clips], steering.speed[clips], steering.ahead),
        )
        own._solver, own._channels, own._ways = self._solver.fresh(), self._channels.copy(), PathSet(own._paths)
        own._feet = {
            leg: FootGoal(it.move[clips], it.footfall, np.asarray(it.heading)[clips]) for leg, it in self._feet.items()
        }
        own._bent = self._bent[0][clips], self._bent[1][clips]
        own._settled = own._settle()
        return own

    def strained(self) -> Bools:
        """The clips whose stances are too long."""
        cuts = (np.maximum(*each) for each in self._cuts())
        return sum(cuts, np.zeros(len(self._steering.rate))) > 0

    @property
    def lost(self) -> float:
        """The share of all stances that has been cut. Staying low or strained counts as much of them."""
        kept = sum(each.footfall.steps_down for each in self._feet.values())
        is_hard = self._stays_low or bool(self.strained().any())
        return 1 - kept / max(sum(each.steps_down for each in self._stepping), 1) + _STAYING_LOW * is_hard

    def shorten_stances(self) -> None:
        feet, cuts = self._feet, [0] * len(self._stepping)
        for done in range(_MOST_ROUNDS - 1):
            if done == 2 and np.any(self._sink != self._goals.leeway.sink) and self.strained().any():
                self._sink, self._stays_low = self._goals.leeway.sink, True  # better than losing more of the stances
                self._settled = self._settle()
            cuts = [cut + int(np.max(more)) for cut, more in zip(cuts, self._cuts(), strict=True)]
            shorter = [(old, shortened(old, cut)) for old, cut in zip(self._stepping, cuts, strict=True)]
            if not (changed := [pair for pair in shorter if pair[1] != feet[pair[1].leg].footfall]):
                break
            feet |= {old.leg: self._foot_goal(old, new) for old, new in changed}
            self._settled = self._settle()

    def turned(self, in_place: bool) -> Turned:
        feet, frame = self._feet, self._gait.frame
        footfalls = tuple(feet[each.leg].footfall if each.stances else each for each in self._gait.footfalls)
        assert self._goals.root is not None
        carry, posed = rot.inverse(frame) @ self._goals.root @ frame, self._solver.finish(self._settled, in_place)
        channels = Channels(*(np.broadcast_to(each, (len(carry), *each.shape)) for each in self._channels.parts()))
        return Turned(channels, posed, self._solver.part_map, carry, [footfalls] * len(carry), self._lean)

    def _settle(self) -> Settled:
        feet, leeway = (
            [self._feet.get(leg) for leg in self._solver.body.legs],
            replace(self._goals.leeway, sink=self._sink),
        )
        return self._solver.settle(replace(self._goals, feet=feet, leeway=leeway))

    def _cuts(self) -> list[tuple[Ints, Floats]]:
        """For each leg and clip, the samples to cut from its stances: for its reach, and for its neighbours."""
        settled, rates = self._settled, self._steering.rate
        sweep = np.maximum(np.abs(rates).max(axis=1), 1) / rates.shape[1]  # radians round the body in a sample
        # Crowded legs can make room in other ways, so a gentler turn gives up less for them.
        share = np.interp(np.abs(rates).max(axis=1), *_CUT_FOR_ROOM)
        cuts = []
        for track, crowding, old in zip(settled.tracks.values(), settled.crowding, self._stepping, strict=True):
            left = (
                np.floor(share * old.stances[0].steps) - (old.stances[0].steps - track.footfall.stances[0].steps) // 2
            )
            cuts.append(
                (
                    samples_to_cut(track, settled.offset),
                    np.clip(np.ceil(crowding / _CROWDING_PER_CUT / sweep), 0, np.maximum(left, 0)),
                )
            )
        return cuts

    def _foot_goal(self, old: Footfall, new: Footfall) -> FootGoal:
        solver, body, stride, source = self._solver, self._solver.body, self._gait.stride, self._source
        leg, bearer, pose, loose = new.leg, body.trunk.index(new.leg.bearer), solver.pose, np.zeros((len(source), 3))
        if new != old:
            bones = solver.part_map.of_leg(solver.parts.legs[body.legs.index(leg)])
            own, pose = retimed_leg(body, self._cycle.channels, source, bones, old, new, stride)
            for part, values in zip(self._channels.parts(), own.parts(), strict=True):
                part[:, bones] = values
            loose = heads(pose[:, leg.bones[0]]) - heads(source[:, leg.bones[0]])
            solver.replace_leg(leg, bones, rot.translation(-loose)[:, None] @ pose[:, bones])
        turning = min(float(np.abs(self._steering.rate).max()) / np.pi, 1)
        cut = 1 - new.steps_down / old.steps_down if old.steps_down else 0  # a fast foot may only touch down
        evenness = turning * min(1, _EVEN_SWING * cut)
        steps = plan_steps(new, pose, stride, evenness, self._going.is_derived and new == old)
        settle = steps.settle @ rot.translation(loose)
        if self._slope:
            home = rot.move(settle, leg.sole.points(solver.pose).mean(axis=1))[new.down].mean(axis=0)
            settle = self._slope.under(home) @ settle
        assert self._goals.root is not None
        home = self._bent[0][..., bearer], self._bent[1][..., bearer]
        own = Stepping(
            solver.limb(leg), self._goals.trunk[:, :, bearer], home, self._ways, self._goals.root, self._steering
        )
        return placed_foot(own, steps._replace(settle=settle), stride, self._rooms[leg])


def _room_to_sink(body: Body, stepping: list[Footfall], pose: Floats, trunk: Floats, crouch: float) -> Floats | float:
    """How far the body may sink in each clip, after leaning has lowered the inner hips. Below 0, it must rise."""
    room = crouch * float(np.mean([each.leg.length for each in stepping] or [0]))
    for leg in (each.leg for each in stepping):
        hip = heads(pose[:, leg.bones[0]])
        lowered = (hip - rot.move(trunk[:, :, body.trunk.index(leg.bearer)], hip))[..., 2].max(axis=1)
        room = np.minimum(room, headroom(leg, pose) - lowered)
    return room
