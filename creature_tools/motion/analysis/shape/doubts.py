"""Decides whether a reading of a shape can be trusted. A refusal is the rest of a sentence about the mesh."""

from __future__ import annotations

import numpy as np

from ....errors import CreatureError
from ...math import rotations as rot
from ...math.rotations import Floats
from ..volume.surface import Surface
from . import curves
from .feet import Slices
from .figure import Figure
from .side_limbs import SidePair
from .stance import Pair
from .terms import FACINGS
from .trunk import Trunk

_FLAT = 0.003  # of its size: a surface that strays less from a plane has no volume
_MOST_LEFT_OUT = 0.25  # of the volume, in pieces that lie apart
_LOPSIDED, _REVERSIBLE = 0.3, 0.85  # a mirror plane's match: too little for left and right, too much for front and back
_SURE_OF_LEGS = 0.6  # odds, either way
_SURE_OF_FACING, _AGAINST_CUSTOM = (
    1.5,
    0.5,
)  # log odds. Where the shape says less, it faces -Y unless it says that much against
_OFF_BALANCE = 0.22  # of its length: no creature stands with its centre of mass so far outside its feet
_LYING = 0.2  # of their length: legs that rise less lie on the ground
_SLAB = 3.5  # width over thickness of a trunk that is a board
_STUB = 0.9  # of its width: a beast's leg that is shorter may be a wheel or a plinth
_SLENDER = 13  # widths: a shorter thing with no legs is not taken for a snake unasked
_NECKED = 0.15  # of a head's girth: by so much a neck is narrower
_HOW_MANY = "If it is a creature, say how many legs it has (--legs)."
_STAND_IT = "stand it upright along Z, with its legs clear of each other"


def require_volume(surface: Surface) -> None:
    if np.linalg.eigvalsh(np.cov(surface.scattered(1000).T))[0] < (_FLAT * surface.size) ** 2:
        raise CreatureError("is flat, and a creature has a volume. Pick the creature's mesh (--mesh).")


def require_one(figure: Figure) -> None:
    if figure.left_out > _MOST_LEFT_OUT:
        raise CreatureError("is several things that lie apart, and no one creature. Pick its own meshes (--mesh).")


def require_count(legs: list[Pair], pairs: list[Pair], wanted: int) -> None:
    """`legs` were taken from `pairs`, of which an odd number may have left some out."""
    if (found := sum(len(each.props) for each in legs)) < wanted:
        found = max(found, 2 * sum(each.odds > 0 for each in pairs))
        raise CreatureError(f"shows {found} legs, and not {wanted}. Give that number, or {_STAND_IT}.")


def sure_legs(figure: Figure, pairs: list[Pair], match: float) -> list[Pair]:
    """Those of `pairs` that are legs. `match` is the mirror plane's."""
    legs = [each for each in pairs if each.odds > 0]
    if all(np.ptp(each.line[:, 2]) < _LYING * each.length for pair in legs for each in pair.props) and legs:
        return []
    if legs and match < _LOPSIDED:
        raise CreatureError(f"has no left and right that mirror each other. {_HOW_MANY}")
    if doubtful := sum(abs(each.odds) < _SURE_OF_LEGS for each in pairs):
        sure = 2 * sum(each.odds >= _SURE_OF_LEGS for each in pairs)
        raise CreatureError(
            f"may have {sure} or {sure + 2 * doubtful} legs: some limbs are short, unpaired, or end off the ground. "
            "Say how many it has (--legs)."
        )
    if not legs:
        return legs
    props, centre = [each for pair in legs for each in pair.props], figure.places[:, 1].mean()
    off = max(min(each.foot[1] for each in props) - centre, centre - max(each.foot[1] for each in props))
    if off > _OFF_BALANCE * np.ptp(figure.places, axis=0)[1:].max():
        raise CreatureError(f"could not stand on the {len(props)} legs that it shows. {_HOW_MANY}")
    return legs


def require_creature(figure: Figure, trunk: Trunk, feet: list[Slices], sides: list[SidePair]) -> None:
    """Furniture, arches and carts have legs too."""
    if not feet:
        length, girths = curves.length(trunk.line), trunk.girths
        is_one_tube = np.pi * (girths**2).mean() * length > 0.6 * len(figure.volume) * figure.cell**3
        if length < _SLENDER * 2 * np.quantile(girths, 0.9) or figure.height > 0.6 * length or not is_one_tube:
            raise CreatureError(
                f"shows no legs that it stands on, and is no snake. If it is a creature, {_STAND_IT}, or say that it "
                "is legless, or a humanoid in a robe (--kind)."
            )
    elif trunk.upright:
        girths = trunk.girths[len(trunk.girths) // 3 :]
        if not sides and (1 - girths / np.maximum.accumulate(girths[::-1])[::-1]).max() < _NECKED:
            raise CreatureError(f"has two legs, but neither arms nor a head. {_HOW_MANY}")
    else:
        places = [trunk.index(each.prop.exit) for each in feet]
        back = trunk.line[max(min(places) - 2, 0) : max(places) + 3]
        width, height = (
            sum(figure.volume.reach(back, way * axis, figure.surface.size) for way in (1, -1))
            for axis in (rot.X, rot.Z)
        )
        if len(feet) > 2 and np.median(width) > _SLAB * np.median(height):
            raise CreatureError(f"is a board on legs, as furniture is. {_HOW_MANY}")
        if all(np.ptp(each.prop.line[:, 2]) < _STUB * each.shank for each in feet):
            raise CreatureError(f"stands on stubs, which may be wheels. {_HOW_MANY}")


def facing_odds(by_shape: float, onward: Floats, reversible: float, has_legs: bool) -> tuple[float, list[str]]:
    """The log odds that it faces `onward`, in the world, and a warning if only custom says so.

    `reversible` is how well its front mirrors its back, or 0 if it has arms to show that it is a creature.
    """
    if abs(by_shape) >= _SURE_OF_FACING and reversible < _REVERSIBLE:
        return by_shape, []
    usual = float(np.sign(-onward[1])) * (abs(onward[1]) > 0.99 and has_legs)
    if not usual or usual * by_shape < -_AGAINST_CUSTOM or reversible >= _REVERSIBLE:
        ways = " or ".join(sorted(direction_name(way * onward) for way in (1, -1)))
        raise CreatureError(
            f"may face {ways}: its front and its back are alike. If it is a creature, say which way (--facing)."
        )
    warning = "Its shape hardly tells front from back, so it faces -Y, as is usual. If not, say which way (--facing)."
    return usual * max(usual * by_shape, 0.1), [warning]


def direction_name(way: Floats) -> str:
    return max(FACINGS, key=lambda name: way @ FACINGS[name])
