"""Blends whole poses, keys and all, so that limbs keep their lengths on any rig."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from .. import rotations as rot
from ..creature import Creature
from ..rotations import Floats, Ints
from ..skeleton import Channels, children_of, reachable
from .carriers import Carriers, Parts


def mixed(a: Channels, b: Channels, share: Floats) -> Channels:
    """`share` of `b`, which broadcasts against all axes but the last."""
    share = np.asarray(share)[..., None]
    other = np.where(rot.dot(a.rotation, b.rotation)[..., None] < 0, -b.rotation, b.rotation)
    return Channels(
        a.location + share * (b.location - a.location),
        rot.unit(a.rotation + share * (other - a.rotation)),
        a.scale + share * (b.scale - a.scale),
    )


def between(samples: Channels, at: Floats, loop: bool = True) -> Channels:
    """`samples` (n, bones) at fractional places (frames, bones or 1)."""
    count, bones = len(samples.location), np.arange(samples.location.shape[1])
    before = np.floor(at + 1e-9).astype(int)
    first, second = (each % count if loop else np.clip(each, 0, count - 1) for each in (before, before + 1))
    return mixed(samples[first, bones], samples[second, bones], at - before)


class Mixer:
    """Packs a rig's keys and its pose into one set of channels that can be blended: twice as many as its bones."""

    def __init__(self, creature: Creature, carriers: Carriers | None = None) -> None:
        self._creature, self._carriers = creature, carriers

    @cached_property
    def legs(self) -> Ints:
        """For each packed channel, the number of the leg that it goes with, or -1."""
        found = np.full(len(self._creature.skeleton), -1)
        for number, own in enumerate(Parts(self._creature).legs if self._carriers else ()):
            found[(self._carriers.part >= own.bones.start) & (self._carriers.part < own.pole)] = number
        return np.tile(found, 2)

    @cached_property
    def _parents(self) -> Ints:
        """A foot hangs from its leg here, and its controls from the foot, whatever the rig does."""
        creature = self._creature
        parents = creature.skeleton.parents.copy()
        for leg, own in zip(creature.legs, Parts(creature).legs) if self._carriers else ():
            chain, of_foot = leg.bones + leg.foot[:1], np.isin(self._carriers.part, (own.foot, own.toe))
            parents[of_foot & ~(of_foot[parents] & (parents >= 0))] = chain[-1]
            parents[chain] = [leg.bearer, *chain[:-1]]
        return (
            parents
            if len(reachable(children_of(parents), np.flatnonzero(parents < 0).tolist())) == len(parents)
            else creature.skeleton.parents
        )

    def pack(self, channels: Channels, pose: Floats) -> Channels:
        parents = self._parents
        above = np.where((parents < 0)[:, None, None], np.eye(4), pose[:, parents])
        own = channels.location, rot.unit(channels.rotation), channels.scale
        return Channels(*(np.concatenate(pair, axis=1) for pair in zip(own, rot.decompose(rot.inverse(above) @ pose))))

    def unpack(self, packed: Channels) -> tuple[Channels, Floats]:
        parents, count = self._parents, len(self._parents)
        pose = rot.compose(*packed[:, count:].parts())
        for bone in reachable(children_of(parents), np.flatnonzero(parents < 0).tolist()):
            if parents[bone] >= 0:
                pose[:, bone] = pose[:, parents[bone]] @ pose[:, bone]
        return packed[:, :count], pose
