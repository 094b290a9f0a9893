"""Plays actions through Blender's own evaluation, on a stand-in, so that the user's scene never changes."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...motion.rotations import Floats
from .. import compat
from ..rigs import armature_of, read_matrices
from .reading import Layout, rotation_path


class Stage:
    """A copy of a rig, alone in a scene: with no meshes to deform, a frame costs little."""

    def __init__(self, scene: bpy.types.Scene, rig: bpy.types.Object) -> None:
        self._scene, self._rig = scene, rig
        self._order = [rig.pose.bones.find(name) for name in armature_of(rig).bones.keys()]  # noqa: SIM118

    def poses(self, action: bpy.types.Action, frames: Floats) -> Floats:
        """(frames, bones, 4, 4) in armature space."""
        return np.array([read_matrices(rig.pose.bones, "matrix") for rig in self._play(action, frames)])[:, self._order]

    def influences(self, action: bpy.types.Action, frames: Floats) -> dict[str, float]:
        """The most influence that each keyed or driven constraint has on these frames, by its data path."""
        curves = [*self._rig.animation_data.drivers, *compat.curves(action, self._rig)]
        most = {curve.data_path: 0.0 for curve in curves if curve.data_path.endswith("].influence")}
        for rig in self._play(action, frames) if most else ():
            for path in most:
                with contextlib.suppress(ValueError):  # a curve may outlive its constraint
                    most[path] = max(most[path], rig.path_resolve(path))
        return most

    def _play(self, action: bpy.types.Action, frames: Floats) -> Iterator[Any]:
        compat.assign(self._rig, action)
        for frame in frames.tolist():
            whole = math.floor(frame + 1e-4)
            self._scene.frame_set(whole, subframe=max(0.0, frame - whole))
            graph: Any = self._scene.view_layers[0].depsgraph
            yield self._rig.evaluated_get(graph)


@contextlib.contextmanager
def staged(rig: bpy.types.Object, unkeyed: Floats) -> Iterator[Stage]:
    """`unkeyed` (bones, SLOTS) is the pose that shows where an action has no keys."""
    scene, copy = bpy.data.scenes.new("Creature stage"), rig.copy()
    made: list[Any] = [scene, copy]
    try:
        if armature_of(rig).pose_position == "REST":
            copy.data = armature_of(rig).copy()
            made.append(copy.data)
            armature_of(copy).pose_position = "POSE"
        copy.hide_viewport = False
        scene.collection.objects.link(copy)
        data: Any = copy.animation_data or copy.animation_data_create()
        data.use_nla, data.action_blend_type, data.action_influence, data.action_extrapolation = (
            False,
            "REPLACE",
            1,
            "HOLD",
        )
        layout = Layout.of_bones(copy)
        for number in np.flatnonzero((layout.current() != unkeyed).any(axis=1)):
            bone, row = layout.owners[number], unkeyed[number]
            rotation = getattr(bone, rotation_path(bone.rotation_mode))
            bone.location, rotation[:], bone.scale = row[:3], row[3 : 3 + len(rotation)], row[7:]
        _bring_targets(rig, copy, made)
        yield Stage(scene, copy)
    finally:
        bpy.data.batch_remove(made)


def _bring_targets(rig: bpy.types.Object, copy: bpy.types.Object, made: list[Any]) -> None:
    """Objects that hang from the rig and steer it must hang from the copy."""
    copies: dict[bpy.types.Object, bpy.types.Object] = {}
    for bone in copy.pose.bones:
        for constraint in bone.constraints:
            for name in ("target", "pole_target"):
                target = getattr(constraint, name, None)
                if target and target.parent == rig:
                    if target not in copies:
                        twin = copies[target] = target.copy()
                        made.append(twin)
                        twin.parent, twin.parent_type, twin.parent_bone = copy, target.parent_type, target.parent_bone
                        twin.matrix_parent_inverse = target.matrix_parent_inverse
                    setattr(constraint, name, copies[target])
