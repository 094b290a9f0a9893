"""A gait with no legs: a wave runs down the body, so that each part follows in the track of the head."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ....errors import CreatureError
from ...analysis.figure import Figure
from ...math import rotations as rot
from ...math.plane import to_plane
from ...math.rotations import Floats
from ...model.skeleton import heads
from .carriage import Carriage
from .timing import Manner, Speed, Timing

_LEAST_BONES = 4
_BONES_IN_A_WAVE, _WAVES = 7, (0.8, 2.0)  # and the least and most of them along a body
_WINDING, _MOST_WINDING = np.radians(42), np.radians(75)  # from the way of travel
_IDLE_WINDING = 0.08  # of that, by which a body at rest stirs
_NECK, _HEAD_WINDS = 0.18, 0.3  # the share of the body over which the wave dies down, and what is left of it


def slither_timing(figure: Figure, timing: Timing, manner: Manner, rate: float, speed: Speed) -> Timing:
    """With the stride that its wave gives. At an exact speed the cycle is as long as that takes."""
    if not timing.stride:
        return timing
    stride = _winding(figure, timing, manner)[1]
    if not speed.exact:
        return replace(timing, stride=stride)
    speed.require_within(timing.kind, stride, rate, stride)
    count = round(stride / speed.exact * rate)
    return replace(timing, count=count, stride=speed.exact * count / rate)


def slither(figure: Figure, timing: Timing, manner: Manner) -> Carriage:
    turns = np.moveaxis(rot.about_z(_winding(figure, timing, manner)[0]), 1, 0)
    return Carriage(dict(zip(figure.body.trunk, turns, strict=True)), np.tile(figure.hips, (timing.count, 1)))


def _winding(figure: Figure, timing: Timing, manner: Manner) -> tuple[Floats, float]:
    """(frames, bones): how far each bone of the trunk is turned from its rest. And how far it goes in a cycle."""
    body, lines = figure.body, np.diff(_points(figure), axis=0)
    lengths = np.abs(to_plane(lines))
    if len(body.trunk) < _LEAST_BONES or lengths.sum() < np.abs(lines[:, 2]).sum():
        raise CreatureError(
            "No legs were found, and a body needs a level chain of four bones to slither. "
            "If it has legs, mark them under Creature > Legs, or in a file (--anatomy)."
        )
    along = (lengths.cumsum() - lengths / 2) / lengths.sum()  # from the tail
    waves, time = np.clip(len(lines) / _BONES_IN_A_WAVE, *_WAVES), 2 * np.pi * timing.phase[:, None]
    winding = min(_WINDING * manner.swagger, _MOST_WINDING) * np.interp(along, (1 - _NECK, 1), (1, _HEAD_WINDS))
    wave = 2 * np.pi * waves * along
    moving = np.sin(wave + time)
    yaws = winding * (moving if timing.stride else np.sin(wave) + _IDLE_WINDING * moving)
    # A bone that stands up, as in a raised neck, has no heading to straighten.
    straight = np.angle(to_plane(lines)) * (lengths > np.abs(lines[:, 2]))
    return yaws - straight, float(lengths @ np.cos(yaws).mean(axis=0) / waves)


def _points(figure: Figure) -> Floats:
    """From the tip of the tail to the nose."""
    body, rest = figure.body, figure.rest
    pivots = body.pivots(rest[None])[0] if len(body.trunk) > 1 else heads(rest[body.trunk])
    ends = []
    for bone, inner in ((body.trunk[0], pivots[0]), (body.trunk[-1], pivots[-1])):
        own = np.array([heads(rest[bone]), rot.move(rest[bone], body.skeleton.tips[bone])])
        ends.append(own[np.argmax(rot.norm(own - inner))])
    return np.array([ends[0], *pivots, ends[1]])
