"""Finds the feather cards of a mesh: small, open, flat pieces."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..math import rotations as rot
from ..math.rotations import Bools, Floats, Ints

_MOST_VERTICES = 400  # of one card
_AT_ROOT = 0.06  # of a feather's length: vertices this near its root do not move
_MOST_THICKNESS = 0.45  # of its width: a card may be curved, but is no tube
_MOST_SPREAD = 0.25  # of the mesh's size, as a standard deviation along it: a longer piece is a wing or the body
_UVS_AGREE = 0.55  # the length of the cards' mean direction in the texture, from which it tells root from tip


@dataclass(frozen=True)
class Cards:
    """Arrays over the mesh's vertices."""

    card: Ints  # -1 for a vertex of none
    from_root: Floats  # the distance along its feather
    along: Floats  # the same, from 0 to 1
    root: Ints  # a vertex at its feather's root, and
    tip: Ints  # one at the tip
    sides: Ints  # (2, vertices): one at each edge of its feather

    def __len__(self) -> int:
        return int(self.card.max(initial=-1)) + 1


def _pieces(count: int, edges: Ints) -> Ints:
    labels = np.arange(count)
    while (labels[edges[:, 0]] != labels[edges[:, 1]]).any():
        ends = labels[edges]
        np.minimum.at(labels, ends.max(axis=1), ends.min(axis=1))
        while (labels != labels[labels]).any():
            labels = labels[labels]
    return np.unique(labels, return_inverse=True)[1].ravel()


def find_cards(
    points: Floats, triangles: Ints, allowed: Bools, uvs: Floats | None, skin: Callable[[Bools, Floats], Floats]
) -> Cards:
    """`skin` takes the vertices that are no cards, and gives the distances of some points from their surface."""
    size = float(rot.norm(np.ptp(points, axis=0))) or 1.0
    # An importer splits vertices at seams, which would make a piece of each face.
    welded = np.unique(np.round(points / (1e-6 * size)).astype(np.int64), axis=0, return_inverse=True)[1].ravel()
    triangles = triangles[
        np.unique(np.sort(welded[triangles], axis=1), axis=0, return_index=True)[1]
    ]  # one side of two
    edges = np.sort(welded[triangles[:, [0, 1, 1, 2, 2, 0]]].reshape(-1, 2), axis=1)
    piece = _pieces(int(welded.max()) + 1, edges)
    keys, uses = np.unique(edges @ (len(piece), 1), return_counts=True)
    is_open = np.bincount(piece[keys // len(piece)], uses == 1, piece.max() + 1) > 0
    piece = piece[welded]
    counts = np.bincount(piece)

    def mean(values: Floats) -> Floats:
        flat = values.reshape(len(piece), -1).T
        return (np.stack([np.bincount(piece, each) for each in flat], axis=1) / counts[:, None]).reshape(
            -1, *values.shape[1:]
        )

    about = points - mean(points)[piece]
    spreads, axes = np.linalg.eigh(mean(about[:, :, None] * about[:, None]))
    thin, wide, long = np.sqrt(np.maximum(spreads, 0)).T
    is_card = (
        is_open
        & (counts <= _MOST_VERTICES)
        & (thin < _MOST_THICKNESS * wide)
        & (long < _MOST_SPREAD * size)
        & (mean(allowed * 1.0) > 0.5)
    )
    areas = rot.cross(*np.diff(points[triangles], axis=1).swapaxes(0, 1))
    facing, whole = (
        np.bincount(piece[triangles[:, 0]], it, len(counts))
        for it in (rot.dot(areas, axes[piece[triangles[:, 0]], :, 0]), rot.norm(areas))
    )
    is_card &= np.abs(facing) > 0.5 * whole  # a flattened tube faces both ways

    def extremes(values: Floats) -> Ints:
        order, stops = np.lexsort((values, piece)), counts.cumsum()
        return order[np.array([stops - counts, stops - 1])]

    place = rot.dot(about, axes[piece, :, 2])
    (first, last), sides = extremes(place), extremes(rot.dot(about, axes[piece, :, 1]))[:, piece]
    ends = mean(points)[:, None] + axes[:, None, :, 2] * place[np.c_[first, last], None]
    flipped = np.zeros(len(counts), bool)
    flipped[is_card] = np.diff(skin(~is_card[piece], ends[is_card]), axis=1)[:, 0] < 0  # a root lies nearest the skin
    if uvs is not None and is_card.any():  # cards share a texture, so most of them tell which way up the rest are
        ways = (uvs[last] - uvs[first]) * np.where(flipped, -1, 1)[:, None]
        usual = rot.unit(ways[is_card]).mean(axis=0)
        flipped ^= (ways @ usual < 0) & (rot.norm(usual) > _UVS_AGREE)
    root, tip = np.where(flipped, last, first)[piece], np.where(flipped, first, last)[piece]
    distance, length = np.abs(place - place[root]), np.maximum(np.abs(place[tip] - place[root]), rot.TINY)
    distance *= is_card[piece] & (distance > _AT_ROOT * length)
    return Cards(np.where(is_card, is_card.cumsum() - 1, -1)[piece], distance, distance / length, root, tip, sides)
