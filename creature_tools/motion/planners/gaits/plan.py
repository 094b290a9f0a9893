"""Puts feet, trunk and arms together as one loop on the spot, and has the solver fit the legs."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...analysis.anatomy.loose import loose_chains
from ...analysis.figure import Figure, Stand
from ...analysis.measures import worst_slide
from ...math import rotations as rot
from ...math.loops import Timeline
from ...math.rotations import Floats
from ...model.gait import Footfall
from ...model.goals import FootGoal, Goals, Leeway, level_ground, no_moves, rigid_trunk
from ...solver.posing import Poser
from ...solver.solve import Posed
from ..follow_through import Looseness, followed_through
from ..tails import off_the_ground
from .arm_swing import arm_turns
from .carriage import carriage_of
from .footwork import Step, step_of
from .slither import slither
from .timing import Manner, Timing

_SMOOTHING = 0.1  # of a cycle, to each side
_LOOSE = 0.55, 0.35  # of a cycle, in which a chain as long as a leg swings; and how far it lags
_BLADE = 0.45  # of the angle through which its leg swings
_ROUNDS = 2  # of lifting feet out of the ground
_PRESSED = 0.01  # of leg length: skin that goes no deeper into the ground is left there


@dataclass(frozen=True)
class MadeGait:
    posed: Posed  # with its closing frame
    stride: float
    footfalls: tuple[Footfall, ...]

    def slide(self, pose: Floats) -> float:
        """Of its worst foot in leg lengths, in these poses of it in the ground frame."""
        way = rot.translation(np.outer(np.linspace(0, self.stride, len(pose)), rot.X))
        return worst_slide(self.footfalls, way[:, None] @ pose)


def make_gait(poser: Poser, figure: Figure, timing: Timing, manner: Manner) -> MadeGait:
    body, count = poser.body, timing.count
    still = Goals(rigid_trunk(body, no_moves(count)), timeline=Timeline(True, _SMOOTHING * count))
    if not body.legs:
        carriage = slither(figure, timing, manner)
        return MadeGait(poser.solve(poser.pose(poser.moves(carriage.turns, carriage.hips)), still), timing.stride, ())
    carriage = carriage_of(figure, timing, manner)
    steps = [step_of(figure, number, timing, manner) for number in range(len(body.legs))]
    turns = carriage.turns | arm_turns(figure, timing, manner, carriage.turns)
    ankles = [rot.move(step.foot, stand.joints[-1]) for stand, step in zip(figure.stands, steps, strict=True)]
    for stand, ankle in zip(figure.stands, ankles, strict=True):
        turns |= _blade(figure, stand, ankle, carriage.turns[stand.leg.bearer])
    trunk = poser.moves(turns, carriage.hips)
    for stand, step, ankle in zip(figure.stands, steps, ankles, strict=True):
        leg = stand.leg
        if figure.floats(stand):
            turns[leg.bones[0]] = np.tile(np.eye(3), (count, 1, 1))
        else:
            hip = rot.move(trunk[:, leg.bones[0]], stand.joints[0])
            turns |= stand.turns(step.flex, carriage.turns[leg.bearer] if stand.sprawls else np.eye(3), ankle - hip)
        turns |= dict.fromkeys(leg.foot[:1], step.foot[:, :3, :3]) | dict.fromkeys(leg.toe, step.toe[:, :3, :3])
    pose = poser.pose(poser.moves(turns, carriage.hips))
    loose = Looseness(loose_chains(body), _LOOSE[0] * count, _LOOSE[1] * manner.bounce, True, count)
    swung = followed_through(body, pose, still, loose)
    turns |= {bone: swung.trunk[:, number, :3, :3] @ turns[bone] for number, bone in enumerate(body.trunk)}
    turns |= off_the_ground(figure, poser.moves(turns, carriage.hips))
    pose = poser.pose(figure.with_feet_afloat(poser.moves(turns, carriage.hips), ankles))
    goals = replace(still, carried=swung.carried, leeway=Leeway(roll=0), ground=level_ground)
    posed = poser.solve(pose, _reaching(goals, pose, steps, ankles))
    for _ in range(_ROUNDS):
        if (depths := _depths(figure, body.frame @ posed.wanted[:-1])).max() < _PRESSED * body.size:
            break
        ankles = [ankle + np.outer(depth, rot.Z) for ankle, depth in zip(ankles, depths, strict=True)]
        posed = poser.solve(pose, _reaching(goals, pose, steps, ankles))
    return MadeGait(posed, timing.stride, tuple(step.footfall for step in steps))


def _blade(figure: Figure, stand: Stand, ankle: Floats, carried: Floats) -> dict[int, Floats]:
    """A shoulder blade swings with its leg."""
    if not (girdle := figure.girdle(stand.leg)[-1:]) or stand.sprawls or stand.row != 1 or stand.leg.by_rig:
        return {}
    ahead = (ankle[:, 0] - ankle[:, 0].mean()) / stand.height
    return {girdle[0]: carried @ rot.about(rot.Y, -_BLADE * ahead)}


def _reaching(goals: Goals, pose: Floats, steps: list[Step], ankles: list[Floats]) -> Goals:
    moves = (rot.translation(ankle - it.footfall.leg.joints(pose)[:, -1]) for it, ankle in zip(steps, ankles))
    return replace(goals, feet=[FootGoal(move, step.footfall) for move, step in zip(moves, steps, strict=True)])


def _depths(figure: Figure, pose: Floats) -> Floats:
    """(legs, frames): how deep in the ground the end of each leg is, as one with no foot gets when it tilts."""
    skin, depths = figure.body.skeleton.skin, np.zeros((len(figure.stands), len(pose)))
    for number, leg in enumerate(figure.body.legs):
        own = skin[np.isin(skin.owners, [leg.bones[-1], *leg.toes])]
        depths[number] = figure.floor - own.posed(pose)[..., 2].min(axis=1, initial=figure.floor)
    return depths
