"""A sheet of a kit's parts, each where it goes on a grey figure, and of what was left out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ....motion.math.rotations import Floats
from ....wardrobe.kit_slots import FACE, HELD
from ...render.camera import outermost
from ...render.surface import Surface, joined
from ..pictures import portrait
from .places import Entry
from .reading import Piece
from .relations import Relations

_SIZE = 150, 120  # pixels
_COLUMNS = 10
_TRIANGLES = 1500  # of a part, and of the figure: about one for every few pixels
_GREY = 0.3, 0.33, 0.38, 0
_ANGLE, _FROM_BEHIND = 30, 150  # degrees
_BEHIND = 0.025  # of the figure's height: it is drawn further off, or it would show through tight clothes


def tiles(
    relations: Relations, named: Sequence[tuple[str, Entry]], left_out: Sequence[tuple[str, Sequence[Piece]]]
) -> Iterator[Floats]:
    figure = relations.figure
    facing = float(np.degrees(np.arctan2(figure.ahead[0], -figure.ahead[1])))
    ghosts = {}
    for slot in relations.required:
        shape = _surface(relations.on[slot][0], _TRIANGLES // len(relations.required))
        ghosts[slot] = replace(shape, paint=np.tile(np.array(_GREY, np.float32), (len(shape.triangles), 1)))
    for name, entry in named:
        own, others = _surface(entry, _TRIANGLES), [each for slot, each in ghosts.items() if slot != entry.slot]
        frame = [own.points, *(each.points for each in others)]
        if entry.slot in ("head", "hat", "hair", *FACE):
            frame = [own.points, figure.head_middle + 1.6 * figure.head_radius * np.r_[np.eye(3), -np.eye(3)]]
        angle = _FROM_BEHIND if entry.slot == "back" else -2 * _ANGLE if entry.slot == HELD[0] else _ANGLE
        away = portrait.turned(facing + angle, np.zeros(3))[1, :3] * _BEHIND * figure.height
        others = [replace(each, points=each.points + away) for each in others]
        yield _tile([own, *others], np.concatenate(frame), facing + angle, f"{entry.slot}: {name}")
    for name, pieces in left_out:
        own = joined([each.surface.thinned(_TRIANGLES // len(pieces) + 12) for each in pieces])
        yield _tile([own], own.points, _ANGLE, f"left out: {name}")


def sheet(pictures: Sequence[Floats]) -> Floats:
    return portrait.sheet(pictures, max(min(len(pictures), _COLUMNS), round(len(pictures) ** 0.5)))


def _surface(entry: Entry, triangles: int) -> Surface:
    return joined([each.surface(triangles) for each in entry.worn])


def _tile(surfaces: Sequence[Surface], frame: Floats, angle: float, name: str) -> Floats:
    turn = portrait.turned(angle, frame.mean(axis=0))
    shown = [replace(each.moved(turn), paint=each.paint.astype(np.float32)) for each in surfaces]
    return portrait.with_name(portrait.portrait(shown, outermost(frame @ turn[:3, :3].T + turn[:3, 3]), _SIZE), name)
