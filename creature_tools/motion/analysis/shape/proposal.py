"""Proposes a skeleton for a bare mesh, or refuses with what is in doubt."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...math import rotations as rot
from ...math.rotations import Floats
from ...model.anatomy import Anatomy
from ..volume.mirror_plane import MIRROR, Plane, mirror_planes
from ..volume.surface import Surface
from . import doubts, facing, stance
from .bones import HEAD, ROOT, Bone, Bones
from .feet import Slices
from .figure import Figure
from .fitting import Parts, fit_bones
from .side_limbs import find_side_pairs
from .stance import Pair
from .terms import FACINGS, LEGS_OF_KIND
from .trunk import level_trunk, stands_upright, upright_trunk

_SYMMETRIC = 0.6  # a mirror plane's match above which both sides are posed alike
_RIVAL_PLANE = 0.8  # of the best plane's match
_UNTHINKABLE = -6.0  # odds of a pair that ends so high up that it is no legs, whatever the user says
_TALL = 2.0  # times its depth: what is so tall, and is said to have two legs that do not show, wears a robe
_HAS_LEGS = 0.5  # of a match: of two planes that mirror a figure about as well, its legs stand beside the true one
_USUAL_PLANE = 0.1  # of a match: for x = 0, between a left and a right that face -Y


class Hints(NamedTuple):
    legs: int | None = None
    facing: str = ""
    kind: str = ""


@dataclass(frozen=True)
class Proposal:
    place: Floats  # (4, 4): the armature in the world. In its own space it stands on z = 0 and faces -Y
    facing: str  # the nearest of the world's axes
    bones: list[Bone]
    anatomy: Anatomy
    kind: str
    wings: int
    is_symmetric: bool
    warnings: list[str]


def propose(surface: Surface, hints: Hints) -> Generator[float, None, Proposal]:
    """`surface` is welded, in the world, with z up. A refusal is the rest of a sentence about the mesh."""
    doubts.require_volume(surface)
    wanted = LEGS_OF_KIND.get(hints.kind) if hints.legs is None else hints.legs
    planes, readings = mirror_planes(surface), []
    for plane in _likely(planes, hints):
        yield 0.25
        doubts.require_one(figure := Figure(surface.moved(plane.frame)))
        yield 0.4
        readings.append((plane, figure, stance.find_pairs(figure) if wanted != 0 else []))
    plane, figure, pairs = max(readings, key=lambda each: _merit(each[0], each[2]))
    legs = doubts.sure_legs(figure, pairs, plane.match) if wanted is None else _counted(figure, pairs, wanted, hints)
    yield 0.6
    is_upright = hints.kind == "humanoid" or (hints.kind != "biped" and stands_upright(figure, legs))
    trunk = upright_trunk(figure, legs[0].exit) if is_upright else level_trunk(figure, legs)
    yield 0.75
    sides = find_side_pairs(figure, trunk, legs, plane.match > _SYMMETRIC) if legs else []
    feet = [Slices(figure, each, each.line[:, 2].max() - each.foot[2]) for pair in legs for each in pair.props]
    if wanted is None and not (hints.kind and legs):
        doubts.require_creature(figure, trunk, feet, sides)
    onward = rot.unit((trunk.line[-1] - trunk.line[0]) * (not (legs or figure.is_symmetric), not is_upright, 0))
    onward = onward if onward.any() else rot.Y
    if hints.facing:
        odds, warnings = float(np.copysign(np.inf, onward @ plane.frame[:3, :3] @ FACINGS[hints.facing])), []
    else:
        by_shape = sum(facing.votes(figure, trunk, legs, feet, sides).values())
        reversible = min(each.match for each in planes) * (not sides)
        odds, warnings = doubts.facing_odds(by_shape, onward @ plane.frame[:3, :3], reversible, bool(legs))
    trunk = trunk if is_upright or odds > 0 else trunk.turned()
    yield 0.9
    bones = fit_bones(Parts(figure, trunk, legs, sides, np.sign(odds) * onward, hints.kind))
    if is_upright and not (bones.arms or bones.wings):
        warnings.append("No arms were found. If it has some, they lie against its body: model them clear of it.")
    if any(each.touches for each in sides):
        warnings.append("Its arms touch its body, so skin will stretch between them. Model them clear of it.")
    return _placed(bones, plane, is_upright, warnings)


def _likely(planes: list[Plane], hints: Hints) -> list[Plane]:
    if hints.facing:
        return [min(planes, key=lambda each: abs(each.frame[0, :3] @ FACINGS[hints.facing]) - each.match / 2)]
    return [each for each in planes if each.match >= _RIVAL_PLANE * planes[0].match]


def _merit(plane: Plane, pairs: list[Pair]) -> float:
    return (
        plane.match + _HAS_LEGS * any(each.odds > 0 for each in pairs) + _USUAL_PLANE * (abs(plane.frame[0, 0]) > 0.99)
    )


def _counted(figure: Figure, pairs: list[Pair], wanted: int, hints: Hints) -> list[Pair]:
    """The likeliest legs, where the user has said how many there are."""
    legs = [each for each in pairs if each.odds > _UNTHINKABLE and len(each.props) == 2][: wanted // 2]
    is_tall = figure.height > _TALL * np.ptp(figure.places[:, 1])
    if (hints.kind == "humanoid" or (wanted == 2 and is_tall and not hints.kind)) and not (legs and legs[0].odds > 0):
        return [stance.hidden_legs(figure)]
    if wanted % 2 and (middle := stance.middle_leg(figure)):
        legs.append(middle)
    doubts.require_count(legs, pairs, wanted)
    return legs


def _placed(bones: Bones, plane: Plane, is_upright: bool, warnings: list[str]) -> Proposal:
    own = rot.transform(np.array([bones.left, -bones.ahead, rot.Z]).T, bones.all[0].head)
    into = rot.inverse(own)
    moved = [
        it._replace(head=rot.move(into, it.head), tail=rot.move(into, it.tail), hinge=rot.rotate(into, it.hinge))
        for it in bones.all
    ]
    anatomy = Anatomy(
        (0, 0, 1),
        (0, -1, 0),
        0.0,
        (ROOT,),
        head=HEAD,
        legs=tuple(bones.legs),
        arms=tuple(bones.arms),
        spine=bones.parts["spine"],
        neck=bones.parts.get("neck", ()),
        tail=bones.parts.get("tail", ()),
    )
    left, right = ([each.tail for each in moved if each.name.endswith(side)] for side in (".L", ".R"))
    is_symmetric = len(left) == len(right) and np.allclose(
        np.reshape(left, (-1, 3)) * MIRROR, np.reshape(right, (-1, 3))
    )
    count = len(bones.legs)
    two_legged = "bird" if bones.wings and not bones.arms else "humanoid" if is_upright else "biped"
    kind = {0: "legless", 2: two_legged}.get(count, "quadruped" if count <= 4 else "insect")
    place = rot.inverse(plane.frame) @ own
    return Proposal(
        place,
        doubts.direction_name(bones.ahead @ plane.frame[:3, :3]),
        moved,
        anatomy,
        kind,
        bones.wings,
        is_symmetric,
        warnings,
    )
