"""An armature as arrays, and the way from its channels to a pose and back."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..math import rotations as rot
from ..math.rotations import Bools, Floats, Ints
from .skin import Flesh, Skin


@dataclass(frozen=True)
class Channels:
    """What an animator keys: each bone's transform against its rest pose, as (..., bones, 3 or 4)."""

    location: Floats
    rotation: Floats  # quaternions, whatever the bone's rotation mode
    scale: Floats

    def __getitem__(self, index: object) -> Channels:
        return Channels(self.location[index], self.rotation[index], self.scale[index])  # type: ignore[index]

    def copy(self) -> Channels:
        return Channels(self.location.copy(), self.rotation.copy(), self.scale.copy())

    def parts(self) -> tuple[Floats, Floats, Floats]:
        return self.location, self.rotation, self.scale


@dataclass(frozen=True)
class Mechanism:
    """How constraints and drivers tie the bones together. Each array has one entry for each bone."""

    inputs: tuple[tuple[int, ...], ...]  # the bones that a bone's pose is computed from
    driven: Bools  # a constraint or driver moves it
    in_ik: Bools  # an IK solver moves it
    limited: Bools  # its only constraints are limits
    control: Bools  # its own keys count, and an animator would key it
    locked: Bools  # (bones, 3): axes of location that an animator cannot change
    follows: dict[int, tuple[int, str]] = field(default_factory=dict)  # what a control says that it goes with

    @cached_property
    def outputs(self) -> list[list[int]]:
        """For each bone, those whose poses are computed from it."""
        outputs: list[list[int]] = [[] for _ in self.inputs]
        for bone, inputs in enumerate(self.inputs):
            for each in inputs:
                outputs[each].append(bone)
        return outputs


@dataclass(frozen=True)
class Skeleton:
    """Bones in an order that has parents first. Everything is in armature space."""

    names: tuple[str, ...]
    parents: Ints  # -1 for none
    rest: Floats  # (bones, 4, 4)
    lengths: Floats
    deform: Bools
    connected: Bools  # cannot leave its parent's tail
    hinged: Bools  # does not inherit rotation
    parent_axes: Bools  # its location is keyed along its parent's axes, not its own
    skinned: Bools  # moves a mesh; in a bare armature, every deform bone
    reach: Floats  # how much of its length carries skin: importers make up the lengths of last bones
    flesh: Flesh | None = None  # None for a bare armature
    found_tips: Floats | None = None  # see `tips`

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(self.names)}

    @cached_property
    def tips(self) -> Floats:
        """(bones, 3): where each bone ends, in its own space. A last bone's skin may lie off its axis."""
        return self.reach[:, None] * rot.Y if self.found_tips is None else self.found_tips

    @cached_property
    def skin(self) -> Skin:
        """That of the meshes, or for a bare armature both ends of each bone."""
        if self.flesh:
            return self.flesh.skin
        bones = np.repeat(np.flatnonzero(self.deform | ~self.deform.any()), 2)
        places = self.tips[bones] * (np.arange(len(bones)) % 2)[:, None]
        return Skin(bones[:, None], np.c_[places, np.ones(len(bones))][:, None])

    @cached_property
    def levels(self) -> list[Ints]:
        """Bones grouped by how many ancestors they have."""
        depth = [0] * len(self)
        for bone, parent in enumerate(self.parents.tolist()):
            depth[bone] = depth[parent] + 1 if parent >= 0 else 0
        order = np.argsort(depth, kind="stable")
        return np.split(order, np.cumsum(np.bincount(depth))[:-1])

    @cached_property
    def offsets(self) -> Floats:
        """Each bone's rest pose in its parent's."""
        return rot.inverse(self.of_parents(self.rest, np.arange(len(self)))) @ self.rest

    def of_parents(self, pose: Floats, bones: Ints) -> Floats:
        """From a pose (..., bones, 4, 4), that of each of these bones' parent."""
        parents = self.parents[bones]
        result = pose.take(parents, axis=-3)
        if -1 in parents.tolist():
            result[..., parents < 0, :, :] = np.eye(4)
        return result

    def pose(self, channels: Channels) -> Floats:
        """(..., bones, 4, 4), as Blender computes it for a rig without constraints."""
        basis = rot.compose(*channels.parts())
        pose = np.empty_like(basis)
        for bones in self.levels:
            pose[..., bones, :, :] = self.place(bones, self.of_parents(pose, bones), basis[..., bones, :, :])
        return pose

    def place(self, bones: Ints, parent_pose: Floats, basis: Floats) -> Floats:
        """The pose of `bones`, given their parents' and their own channels as matrices."""
        turned, moved = self._frames(bones, parent_pose)
        pose = turned @ basis
        if turned is not moved or self.connected[bones].any():
            pose[..., :3, 3] = rot.move(moved, basis[..., :3, 3] * ~self.connected[bones, None])
        return pose

    def channels_for(self, bones: Ints, parent_pose: Floats, pose: Floats) -> tuple[Floats, Floats]:
        """The location and rotation that give `bones` this `pose` under their parents'."""
        turned, moved = self._frames(bones, parent_pose)
        location, rotation, _ = rot.decompose(rot.inverse(turned) @ pose)
        if turned is not moved:
            location = rot.move(rot.inverse(moved), pose[..., :3, 3])
        return location * ~self.connected[bones, None], rotation

    @property
    def tops(self) -> Bools:
        """The bones that no parent turns, and that together carry the rest."""
        return (self.parents < 0) | self.hinged

    @cached_property
    def _has_odd_frames(self) -> bool:
        return bool((self.hinged | self.parent_axes).any())

    def _frames(self, bones: Ints, parent_pose: Floats) -> tuple[Floats, Floats]:
        """The frames in which a bone's rotation, and its location, are keyed."""
        turned = moved = parent_pose @ self.offsets[bones]
        if self._has_odd_frames and (hinged := self.hinged[bones]).any():
            turned = moved.copy()
            turned[..., hinged, :3, :3] = self.rest[bones[hinged], :3, :3]
        if self._has_odd_frames and (parent_axes := self.parent_axes[bones]).any():
            moved = moved.copy()
            moved[..., parent_axes, :3, :3] = parent_pose[..., parent_axes, :3, :3]
        return turned, moved


def heads(pose: Floats) -> Floats:
    return pose[..., :3, 3]


def tails(pose: Floats, lengths: Floats) -> Floats:
    return pose[..., :3, 3] + pose[..., :3, 1] * np.asarray(lengths)[..., None]


def children_of(parents: Ints) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in parents]
    for bone, parent in enumerate(parents.tolist()):
        if parent >= 0:
            children[parent].append(bone)
    return children


def reachable(links: list[list[int]] | tuple[tuple[int, ...], ...], starts: list[int]) -> list[int]:
    """`starts` and everything that `links` lead to from them, nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for bone in found:
        for other in links[bone]:
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found
