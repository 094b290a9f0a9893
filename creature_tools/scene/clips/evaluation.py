"""Plays actions through Blender's own evaluation, on a stand-in, so that the user's scene never changes."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...motion.rigging.blueprint import IK
from ...motion.rotations import Floats
from .. import compat
from ..rigs import armature_of, read_matrices
from .reading import Address, Layout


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

    def driven_shapes(self, action: bpy.types.Action, frames: Floats, keys: Any, rig: Any) -> dict[str, Floats]:
        """The values of the shape `keys` that follow drivers on the original `rig`, by name."""
        drivers = {each.data_path: each for each in keys.animation_data.drivers if not each.mute}
        blocks = [block for block in keys.key_blocks if block.path_from_id("value") in drivers]
        mesh = bpy.data.meshes.new("Creature shapes")
        holder = bpy.data.objects.new("Creature shapes", mesh)
        try:
            mesh.vertices.add(1)
            for block in keys.key_blocks:
                twin = holder.shape_key_add(name=block.name)
                twin.slider_min, twin.slider_max, twin.value = block.slider_min, block.slider_max, block.value
            data: Any = mesh.shape_keys.animation_data_create()
            for driver in drivers.values():
                variables = data.drivers.from_existing(src_driver=driver).driver.variables
                for target in (each for variable in variables for each in variable.targets if each.id == rig):
                    target.id = self._rig
            self._scene.collection.objects.link(holder)
            rows = []
            for _ in self._play(action, frames):
                graph: Any = self._scene.view_layers[0].depsgraph
                shown: Any = mesh.shape_keys.evaluated_get(graph)
                rows.append([shown.key_blocks[block.name].value for block in blocks])
            return {block.name: values for block, values in zip(blocks, np.array(rows).T)}
        finally:
            bpy.data.batch_remove([holder, mesh])

    def _play(self, action: bpy.types.Action, frames: Floats) -> Iterator[Any]:
        compat.assign(self._rig, action)
        return _evaluated(self._scene, self._rig, frames)


def _evaluated(scene: bpy.types.Scene, shown: bpy.types.Object, frames: Floats) -> Iterator[Any]:
    for frame in frames.tolist():
        whole = math.floor(frame + 1e-4)
        scene.frame_set(whole, subframe=max(0.0, frame - whole))
        graph: Any = scene.view_layers[0].depsgraph
        yield shown.evaluated_get(graph)


@contextlib.contextmanager
def stand_in(original: bpy.types.Object) -> Iterator[tuple[bpy.types.Scene, bpy.types.Object, list[Any]]]:
    """A copy in a scene of its own, and the list of what is removed afterwards."""
    scene, copy = bpy.data.scenes.new("Creature stage"), original.copy()
    made: list[Any] = [scene, copy]
    try:
        copy.hide_viewport = False
        scene.collection.objects.link(copy)
        yield scene, copy, made
    finally:
        bpy.data.batch_remove(made)


def path_of(shown: bpy.types.Object, frames: Floats) -> Floats:
    """(frames, 3): where an object is in the world, by its keys, parents and constraints."""
    return matrices_of(shown, frames)[:, :3, 3]


def matrices_of(shown: bpy.types.Object, frames: Floats) -> Floats:
    with stand_in(shown) as (scene, copy, _):
        return np.array([np.array(each.matrix_world) for each in _evaluated(scene, copy, frames)])


def mixed_values(scene: bpy.types.Scene, copy: bpy.types.Object, addresses: list[Address], frames: Floats) -> Floats:
    """(addresses, frames): what the NLA of a stand-in makes of these channels."""

    def value(owner: Any, path: str, index: int) -> float:
        found = owner.path_resolve(path)
        return float(found if isinstance(found, int | float) else found[index])

    return np.array([[value(each, *address) for address in addresses] for each in _evaluated(scene, copy, frames)]).T


@contextlib.contextmanager
def staged(rig: bpy.types.Object, unkeyed: Floats, switches: dict[str, float] | None = None) -> Iterator[Stage]:
    """`unkeyed` (bones, SLOTS) is the pose that shows where an action has no keys; likewise `Reading.switches`."""
    with stand_in(rig) as (scene, copy, made):
        if armature_of(rig).pose_position == "REST":
            copy.data = armature_of(rig).copy()
            made.append(copy.data)
            armature_of(copy).pose_position = "POSE"
        data: Any = copy.animation_data or copy.animation_data_create()
        data.use_nla, data.action_blend_type, data.action_influence, data.action_extrapolation = (
            False,
            "REPLACE",
            1,
            "HOLD",
        )
        Layout.of_bones(copy).take(unkeyed)
        for name, value in (switches or {}).items():
            copy.pose.bones[name][IK] = value
        _bring_targets(rig, copy, made)
        yield Stage(scene, copy)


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
