"""Puts the sample bird into the scene: armature, mesh and actions."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ...motion.rotations import Floats, quat_continuous, quat_from_matrix
from .. import compat
from ..keys import add_curve, write_keys
from . import body, looks
from .bones import BONES
from .clips import CLIPS, Performance

NAME = "Sample Bird"


def add_sample_bird() -> bpy.types.Object:
    """Adds the bird to the current collection, perched, and returns its armature, selected and active."""
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    rig = _add_armature()
    _add_body(rig)
    actions = [_add_action(rig, name, perform()) for name, perform in CLIPS.items()]
    compat.assign(rig, actions[0])
    bpy.context.view_layer.update()
    return rig


def _add_armature() -> bpy.types.Object:
    armature = bpy.data.armatures.new(NAME)
    armature.display_type = "STICK"
    rig = bpy.data.objects.new(NAME, armature)
    bpy.context.view_layer.update()
    bpy.context.collection.objects.link(rig)
    for other in bpy.context.selected_objects:
        other.select_set(False)
    rig.select_set(True)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, bone in BONES.items():
        edited: Any = armature.edit_bones.new(name)
        edited.head, edited.tail, edited.use_deform = bone.head, bone.tail, bone.parent is not None
        edited.align_roll(bone.matrix[:3, 2])
        edited.parent = armature.edit_bones.get(bone.parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def _quads(corners: Floats) -> Floats:
    """(quads, 4, ...) from a value at each corner (rows, columns, ...)."""
    quads = np.stack([corners[:-1, :-1], corners[:-1, 1:], corners[1:, 1:], corners[1:, :-1]], axis=2)
    return quads.reshape(-1, *quads.shape[2:])


def _add_body(rig: bpy.types.Object) -> None:
    grids = body.grids()
    faces, uvs, slots, rows, start = [], [], [], [], 0
    for grid in grids:
        index = start + np.arange(grid.points[..., 0].size).reshape(grid.points.shape[:2])
        start += index.size
        rows += zip(index.tolist(), grid.weights, strict=True)
        if grid.feather is None:
            index = np.hstack([index, index[:, :1]])[:, ::-1]
        u, v = np.meshgrid(np.linspace(0, 1, index.shape[1]), np.linspace(0, 1, index.shape[0]))
        if grid.feather is not None:
            u = (grid.feather + u) / looks.KINDS
        faces += _quads(index).tolist()
        uvs.append(_quads(np.dstack([u, v])))
        slots += [list(looks.COLOURS).index(grid.material)] * len(uvs[-1])

    mesh: Any = bpy.data.meshes.new(f"{NAME} Body")
    mesh.from_pydata(np.concatenate([grid.points.reshape(-1, 3) for grid in grids]).tolist(), [], faces)
    mesh.uv_layers.new(name="UVMap").data.foreach_set("uv", np.concatenate(uvs).ravel())
    for part in looks.COLOURS:
        mesh.materials.append(looks.material(part))
    mesh.polygons.foreach_set("material_index", slots)
    mesh.shade_smooth()

    skin = bpy.data.objects.new(mesh.name, mesh)
    bpy.context.collection.objects.link(skin)
    skin.parent = rig
    for vertices, weights in rows:
        for bone, weight in weights.items():
            if weight:
                (skin.vertex_groups.get(bone) or skin.vertex_groups.new(name=bone)).add(vertices, weight, "REPLACE")
    modifier: Any = skin.modifiers.new("Armature", "ARMATURE")
    modifier.object = rig


def _add_action(rig: bpy.types.Object, name: str, performance: Performance) -> bpy.types.Action:
    action = bpy.data.actions.new(name)
    action.use_fake_user = True
    holder, frames = compat.curve_holder(action, rig), 1 + np.arange(len(performance.phase))
    for bone, basis in performance.bases().items():
        channels = {"rotation_quaternion": quat_continuous(quat_from_matrix(basis[:, :3, :3]))}
        if bone in ("root", "hips"):
            channels["location"] = basis[:, :3, 3]
        for channel, values in channels.items():
            for index, column in enumerate(values.T):
                keys = np.stack([frames, column], axis=-1)
                curve = add_curve(holder, f'pose.bones["{bone}"].{channel}', index, bone)
                write_keys(curve, keys if np.ptp(column) > 1e-9 else keys[[0, -1]])
    return action
