"""Gives a part's file the skeleton's bone names, units and facing, and says how each of its bones then moves."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ....errors import CreatureError
from ....motion.math import rotations as rot
from ....motion.math.rotations import Floats
from ....wardrobe.bone_names import matched, may_differ
from ..loading.sources import Bone, Source, SourceMesh
from . import other_skeletons
from .body_map import BodyMap, body_of
from .rest_pose_fit import bone_moves

_OTHER_BUILD = 1.5  # a skeleton up to this many times as large has other proportions, and beyond it other units
_UNIFORM = 0.01  # how far bones may differ in their ratio, if one skeleton is only the other scaled
_SHORTEST_SPAN = 0.02  # of the longest distance between joints: a shorter one gives no reliable ratio
_SAME_SCALE = 1 + 1e-4  # a ratio below this is rounding
_TURNED = np.radians(20)  # another rest pose, such as an A for a T, seems to turn the whole by less
_IN_LINE = 0.15  # of their length: joints that spread less across it do not tell how they are turned about it
_FLAT = 1e-6  # of their spread: joints with less depth lie in one plane


class OtherSkeleton(CreatureError):
    def __init__(self, source: Source, mesh: SourceMesh, skeleton: Source, difference: str) -> None:
        super().__init__(
            f"'{source.path}': '{mesh.name}' is bound to another skeleton than '{skeleton.path}': {difference}. "
            "Bind it to that skeleton, or give the variant a 'bone'."
        )
        self.difference = difference


@dataclass(frozen=True)
class Conformed:
    source: Source  # with its bones under the skeleton's names, and moved by `place`
    names: dict[str, str]  # the skeleton's bone for each of the file's that has one
    place: Floats  # (4, 4)
    moves: dict[str, Floats]  # from there to the skeleton's rest pose
    is_foreign: bool = False  # its bones were paired through its Body

    def mesh(self, mesh: SourceMesh) -> SourceMesh:
        # A group that is no bone in its file must not take the name of one that becomes a bone's.
        taken = {new for old, new in self.names.items() if old != new and old in mesh.groups}
        groups = tuple(self.names.get(each, f"{each} (group)" if each in taken else each) for each in mesh.groups)
        return replace(mesh, matrix=self.place @ mesh.matrix, bone=self.names.get(mesh.bone, mesh.bone), groups=groups)


_Fit = tuple[Floats, dict[str, Bone], dict[str, Floats]]
_by_name: dict[tuple[object, ...], _Fit] = {}  # most files of a kit have one of a few rest poses


def forget() -> None:
    _by_name.clear()


def conformed(source: Source, mesh: SourceMesh, skeleton: Source, is_placed: bool = False) -> Conformed:
    """A mesh that `is_placed` on a bone by its item keeps the axes of its file."""
    source = source.others.get(mesh.name, source)
    names = matched(source.bones or mesh.groups, skeleton.bones)
    counts = len(source.bones), len(skeleton.bones), len(names)
    own = body_of(source) if not is_placed and len(names) < min(counts[:2]) else None
    if own and other_skeletons.is_another(own, body_of(skeleton), names, may_differ(*counts)):
        try:
            return _through_bodies(source, own, skeleton)
        except CreatureError as error:
            if mesh.is_bound_to(source.bones):
                raise OtherSkeleton(source, mesh, skeleton, str(error)) from None
    key = (source.bind, skeleton.key, skeleton.unit, tuple(names), is_placed)
    if key not in _by_name:
        _by_name[key] = _matched_by_name(source, skeleton, names, is_placed)
    place, bones, moves = _by_name[key]
    return Conformed(replace(source, bones=bones), names, place, moves)


def _matched_by_name(source: Source, skeleton: Source, names: Mapping[str, str], is_placed: bool) -> _Fit:
    scale = source.unit / skeleton.unit if source.unit and skeleton.unit else 1.0
    scale = _measured_scale(source.bones, skeleton.bones, names, scale)
    pairs = [
        (bone.head * scale, skeleton.bones[names[name]].head) for name, bone in source.bones.items() if name in names
    ]
    pairs = np.array(pairs).reshape(-1, 2, 3)
    side = -1 if not is_placed and source.is_mirrored != skeleton.is_mirrored and _is_reflection(pairs) else 1
    pairs = pairs * np.array([(side, 1, 1), (1, 1, 1)])
    place = (np.eye(4) if is_placed else _alignment(pairs)) @ np.diag([side * scale, scale, scale, 1])
    bones = {
        names.get(name, name): _moved(bone, place, names.get(bone.parent, bone.parent))
        for name, bone in source.bones.items()
    }
    return place, bones, bone_moves(bones, skeleton.bones)


def _moved(bone: Bone, place: Floats, parent: str) -> Bone:
    scale, matrix = float(np.linalg.norm(place[:3, 0])), place @ bone.matrix
    matrix[:3, :3] /= scale
    return Bone(parent, matrix, bone.length * scale)


def _through_bodies(source: Source, own: BodyMap, skeleton: Source) -> Conformed:
    theirs: Any = body_of(skeleton)
    joints, names = other_skeletons.paired(own, theirs)
    linear, hips = theirs.axes.T @ own.axes * theirs.size / own.size, next(iter(own.parents))
    place = rot.pivoted(linear, source.bones[hips].head, skeleton.bones[joints[hips]].head)
    bones = {
        joints[name]: _moved(
            source.bones[name], place, joints.get(other_skeletons.joint_above(own, parent, joints), "")
        )
        for name, parent in own.parents.items()
        if name in joints
    }
    targets = dict(skeleton.bones)
    for chain in (each for each in theirs.chains if each.kind == "foot" and each in own.chains):
        # One skeleton has its ankles at the ground and another well above it, but both stand on their soles.
        ours, ankle = [rot.move(place, own.spans[each][0])[2] for each in own.chains[chain]], theirs.chains[chain][0]
        sole = min(theirs.spans[each][0, 2] for each in theirs.chains[chain])
        lift = sole + ours[0] - min(ours) - targets[ankle].head[2]
        targets[ankle] = _moved(targets[ankle], rot.translation(lift * rot.Z), targets[ankle].parent)
    moves = bone_moves(bones, targets, by_joints=True)
    for name in (each for each in bones if theirs.chain_of(each).kind in ("head", "foot")):  # these stay level
        ankle = theirs.chains[theirs.chain_of(name)][0]
        moves[name] = rot.translation(targets[ankle].head - bones[ankle].head)
    return Conformed(replace(source, bones=bones), names, place, moves, is_foreign=True)


def _alignment(pairs: Floats) -> Floats:
    """(4, 4) that turns a file's joints to face as the skeleton's do. `pairs` (joints, 2, 3) has both."""
    if len(pairs) < 3:
        return np.eye(4)
    middles = pairs.mean(axis=0)
    own, theirs = (pairs - middles).swapaxes(0, 1)
    left, spread, right = np.linalg.svd(theirs.T @ own)
    turn = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
    if spread[1] <= _IN_LINE**2 * spread[0] or _angle(turn) < _TURNED:
        return np.eye(4)
    # Files differ by a turn about the vertical and a swap of axes. The rest is the pose.
    lying = rot.swing(np.round(turn[2]), rot.Z) if np.abs(turn[2]).max() > np.cos(_TURNED) else turn
    return rot.pivoted(rot.about_z(rot.twist_about_z(turn @ lying.T)) @ lying, *middles)


def _is_reflection(pairs: Floats) -> bool:
    """Whether a mirror fits the joints as well as any turn does, which would put a part on back to front."""
    if len(pairs) < 3:
        return False
    own, theirs = (pairs - pairs.mean(axis=0)).swapaxes(0, 1)
    spread = np.linalg.svd(product := theirs.T @ own, compute_uv=False)
    return bool(spread[1] > _IN_LINE**2 * spread[0] and (np.linalg.det(product) < 0 or spread[2] < _FLAT * spread[0]))


def _angle(turn: Floats) -> float:
    return float(np.arccos(np.clip((np.trace(turn) - 1) / 2, -1, 1)))


def _measured_scale(
    own: Mapping[str, Bone], skeleton: Mapping[str, Bone], names: Mapping[str, str], declared: float
) -> float:
    """The scale from a part to the skeleton. Distances between joints overrule `declared` units, often wrong."""
    pairs = [(name, bone.parent) for name, bone in own.items() if name in names and bone.parent in names]
    spans = np.array(
        [(own[a].head - own[b].head, skeleton[names[a]].head - skeleton[names[b]].head) for a, b in pairs]
    ).reshape(-1, 2, 3)
    lengths = np.linalg.norm(spans, axis=2)
    lengths = lengths[(lengths > _SHORTEST_SPAN * lengths.max(axis=0, initial=0)).all(axis=1)]
    if not len(lengths):
        return declared
    ratios = lengths[:, 1] / lengths[:, 0]
    ratio = float(np.median(ratios))
    off = max(ratio / declared, declared / ratio)
    is_uniform = len(ratios) > 2 and np.ptp(ratios) < _UNIFORM * ratio
    return ratio if off > _OTHER_BUILD or (is_uniform and off > _SAME_SCALE) else declared


def rename_groups(mesh: Any, names: tuple[str, ...]) -> None:
    holder = bpy.data.objects.new("Holder", mesh)  # vertex groups are only reached through an object
    changed = [(group, group.name, name) for group, name in zip(holder.vertex_groups, names) if group.name != name]
    for index, (group, _, _) in enumerate(changed):
        group.name = f"~aside {index}"
    for group, _, name in changed:
        group.name = name
    renamed = {old: new for _, old, new in changed}
    for block in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        block.vertex_group = renamed.get(block.vertex_group, block.vertex_group)
    bpy.data.objects.remove(holder)
