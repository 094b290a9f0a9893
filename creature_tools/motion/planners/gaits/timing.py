"""When each foot is down, and how far and how fast a cycle goes.

Stride and duty follow the Froude number, as in `analysis/dynamics.py`. Six legs and more step in a wave from the rear,
which becomes two alternating sets as they speed up (Nirody 2021).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....errors import CreatureError
from ...analysis.dynamics import duty_at, stride_at
from ...analysis.figure import Figure, Stand
from ...math.rotations import Floats

_GRAVITY = 9.81  # metres a second, in a second
_BELIEVED = 0.02, 8.0  # metres: hips outside these heights are in another unit
_TIMED_AS = 0.45, 1.7  # metres: a smaller creature would flicker at a game's frame rate, and a larger one drag
_USUAL_HEIGHT = 0.9  # metres
_FROUDE = {"walk": 0.2, "trot": 0.9, "run": 1.9, "gallop": 3.5}
_FOUR_LEGGED_WALK = 0.7  # of a biped's Froude number
_DUTY = {"walk": (0.58, 0.72), "trot": (0.38, 0.48), "run": (0.3, 0.4), "gallop": (0.26, 0.34)}
_TWO_LEGGED_WALK = 0.08  # by which its duty is less: a person's is 0.6
_MANY_LEGGED_DUTY = 0.5  # at least, so that one tripod is always down
# When the hind left, hind right, fore left and fore right feet land. A run on four legs is a canter.
_FOUR_LEGS = {
    "walk": (0, 0.5, 0.23, 0.73),
    "trot": (0, 0.5, 0.5, 0),
    "run": (0, 0.22, 0.27, 0.5),
    "gallop": (0, 0.12, 0.42, 0.56),
}
_WAVE = {"walk": 0.42, "trot": 0.47, "run": 0.5}  # cycles by which each leg follows the one behind it
_SWEEP, _STIFF_SWEEP, _OAR_SWEEP = 0.95, 0.75, 0.45  # the most ground in one stance, in spans of the leg
_FOOT_ROLLS = 0.5  # of a foot's length, which adds to that
_ROOM_FOR_FEET = 0.9  # of the way between a fore and a hind hip
_LEAST_FRAMES, _LEAST_PERIOD = 10, 0.3  # and seconds
_MOST_FRAMES = 5000
_HEAVY = 0.35, 0.06  # at full heaviness: the share by which a cycle is longer, and the duty that is added
_LIMP = (
    0.22,
    0.09,
)  # at its worst: the share of its stance that a sore leg is spared, and the cycles that its twin is early
_IDLE_PERIOD = 4.0  # seconds, at the usual height


@dataclass(frozen=True)
class Manner:
    """How a creature moves. All are shares, with 1 or 0 for the usual."""

    pace: float = 1
    heaviness: float = 0
    bounce: float = 1
    crouch: float = 0  # of the hips' height
    step_height: float = 1
    swagger: float = 1
    limp: float = 0
    sore: int = 0  # the number of the leg that limps

    def toned_down(self, share: float) -> Manner:
        """Only so much of the way from the usual."""
        usual = vars(Manner(sore=self.sore))
        return Manner(
            **{name: usual[name] + share * (value - usual[name]) for name, value in vars(self).items()}
            | {"sore": self.sore}
        )


class Speed(NamedTuple):
    exact: float  # in the armature's units a second, or 0 to go by the pace
    scale: float  # the scene's units in one of those

    def require_within(self, kind: str, stride: float, rate: float, longest: float) -> None:
        """The cycle of this `stride` must not be endless, and the briefest one must fit the `longest` stride."""
        if self.exact * _MOST_FRAMES < stride * rate:
            raise CreatureError(
                f"It cannot {kind} so slowly: a cycle would take over {_MOST_FRAMES} frames. Give more speed."
            )
        if self.exact > (most := longest * rate / _least_frames(rate)):
            most *= self.scale
            digit = 10 ** (np.floor(np.log10(most)) - 2)  # rounded down, so that it can be typed back
            raise CreatureError(
                f"It cannot {kind} so fast. Give a speed of up to {most // digit * digit:g}, or a faster kind of gait."
            )


def _least_frames(rate: float) -> float:
    return max(_LEAST_FRAMES, _LEAST_PERIOD * rate)


@dataclass(frozen=True)
class Timing:
    kind: str
    count: int  # frames in a cycle
    stride: float  # in the armature's units
    froude: float
    landings: Floats  # for each leg, the frame on which it lands
    stances: Floats  # and the frames for which it stays

    @cached_property
    def phase(self) -> Floats:
        return np.arange(self.count) / self.count

    @property
    def duty(self) -> float:
        return float(self.stances.mean()) / self.count if len(self.stances) else 1.0

    @property
    def bounces(self) -> bool:
        """Whether the legs work as springs, and not as stilts."""
        return self.kind not in ("walk", "idle")

    def since_landing(self, leg: int) -> Floats:
        """In frames."""
        return (np.arange(self.count) - self.landings[leg]) % self.count

    def angle(self, leg: int) -> Floats:
        """The cycle in radians, from the middle of a leg's stance."""
        return 2 * np.pi * (self.since_landing(leg) - self.stances[leg] / 2) / self.count


def beat_of(height: float) -> float | None:
    """The seconds that all of a gait's times are in proportion to, for hips so many metres high, if that can be so."""
    return float(np.sqrt(np.clip(height, *_TIMED_AS) / _GRAVITY)) if _BELIEVED[0] < height < _BELIEVED[1] else None


def kinds_for(figure: Figure) -> tuple[str, ...]:
    if not figure.stands:
        return "walk", "run", "idle"
    return ("walk", "trot", "run", *["gallop"] * (len(figure.stands) == 4 and figure.rows == 2), "idle")


def timing_of(figure: Figure, kind: str, manner: Manner, metres: float, rate: float, asked: Speed) -> Timing:
    """`metres` are in one of the armature's units, and `rate` frames in a second."""
    height, legs = figure.height, len(figure.stands)
    speed = asked.exact if legs else 0  # a slither's stride is its body's, so it is timed apart
    usual_beat = np.sqrt(_USUAL_HEIGHT / _GRAVITY)
    beat = (beat_of(height * metres) or usual_beat) * (1 + _HEAVY[0] * manner.heaviness)
    if kind == "idle":
        count = max(round(rate * _IDLE_PERIOD * beat / usual_beat / manner.pace), _LEAST_FRAMES)
        return Timing(kind, count, 0, 0, np.zeros(legs), np.full(legs, count))
    usual = _FROUDE[kind] * (_FOUR_LEGGED_WALK if kind == "walk" and figure.rows > 1 else 1)
    froude = (speed * beat / height) ** 2 if speed else usual * manner.pace**2
    duty = duty_at(froude) - _TWO_LEGGED_WALK * (kind == "walk" and figure.rows == 1)
    duty = float(np.clip(duty, *_DUTY[kind])) + _HEAVY[1] * manner.heaviness
    duty = max(duty, _MANY_LEGGED_DUTY) if figure.rows > 2 else duty
    longest = min((_most_sweep(figure, each) for each in figure.stands), default=np.inf) / duty
    free = height * stride_at(froude)
    stride, least = min(free, longest), _least_frames(rate)
    if speed:
        asked.require_within(kind, stride, rate, longest)
    # Legs that are too short for the stride make up for half of that by their cadence.
    period = stride / speed if speed else np.sqrt(stride * free / froude) * beat / height
    count = 2 * max(int(period * rate / 2 + (0 if speed else 0.5)), int(np.ceil(least / 2)))
    stride = speed * count / rate if speed else stride
    landings, duties = np.array([_landing(figure, each, kind) for each in figure.stands]), np.full(legs, duty)
    if manner.limp and legs:
        sore = figure.stands[manner.sore]
        duties[manner.sore] *= 1 - _LIMP[0] * manner.limp
        twins = np.array([each.row == sore.row and each is not sore for each in figure.stands])
        landings, duties = landings - twins * _LIMP[1] * manner.limp, duties + twins * _LIMP[1] * manner.limp
    stances = np.clip(np.round(duties * count), 3, count - 4)
    stride = stride if speed else min(stride, longest * duty * count / stances.max(initial=1))
    return Timing(kind, count, stride, froude, np.floor(landings * count + 0.501) % count, stances)


def _most_sweep(figure: Figure, stand: Stand) -> float:
    if stand.sprawls:
        return _OAR_SWEEP * stand.span
    rolls = _FOOT_ROLLS * np.ptp(stand.tread[:, 0]) * bool(stand.leg.foot)
    sweep = (_SWEEP if len(stand.leg.bones) > 1 else _STIFF_SWEEP) * min(stand.span, stand.height)
    sweep = min(sweep * (1 if figure.rows == 1 else _STIFF_SWEEP / _SWEEP) + rolls, _SWEEP * stand.height)
    apart = np.ptp([each.joints[-1, 0] for each in figure.stands])
    return min(sweep, max(_ROOM_FOR_FEET * apart, sweep / 2)) if figure.rows == 2 else sweep


def _landing(figure: Figure, stand: Stand, kind: str) -> float:
    if len(figure.stands) == 4 and figure.rows == 2:
        return _FOUR_LEGS[kind][2 * stand.row + (stand.side < 0)]
    return stand.row * _WAVE[kind] + (1 - stand.side) / 4
