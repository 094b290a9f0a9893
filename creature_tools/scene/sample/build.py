"""Puts the sample into the scene: armature, mesh, materials and actions."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ...motion.rotations import quat_continuous, quat_from_matrix
from .. import compat
from ..keys import add_curve, write_keys
from . import armour, clips
from .bones import BONES
from .posing import Performance, bases

FIRST_FRAME = 1


def add_sample() -> bpy.types.Object:
    """Adds the sample to the current collection, walking, and returns its armature, selected and active."""
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    rig = _add_armature()
    _add_body(rig)
    walk = _add_action(rig, "Walk", clips.walk())
    _add_action(rig, "Run", clips.run())
    _add_action(rig, "Idle", clips.idle())
    _add_action(rig, "Bite", clips.bite())
    compat.assign(rig, walk)
    bpy.context.view_layer.update()
    return rig


def _add_armature() -> bpy.types.Object:
    armature = bpy.data.armatures.new("Sample")
    armature.display_type = "STICK"
    rig = bpy.data.objects.new("Sample", armature)
    bpy.context.view_layer.update()  # moves the current collection off one that has just been hidden
    bpy.context.collection.objects.link(rig)
    for other in bpy.context.selected_objects:
        other.select_set(False)
    rig.select_set(True)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, bone in BONES.items():
        edited: Any = armature.edit_bones.new(name)
        edited.head, edited.tail = bone.head, bone.tail
        edited.align_roll(bone.matrix[:3, 2])
        edited.use_deform = bone.parent is not None
        if bone.parent:
            edited.parent = armature.edit_bones[bone.parent]
            edited.use_connect = bool(np.allclose(bone.head, BONES[bone.parent].tail))
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def _add_body(rig: bpy.types.Object) -> None:
    solids = armour.solids()
    starts = np.cumsum([0, *(solid.rings[..., 0].size for solid in solids)]).tolist()
    faces = [solid.faces(start) for solid, start in zip(solids, starts, strict=False)]
    mesh = bpy.data.meshes.new("Sample Body")
    vertices = np.concatenate([solid.rings.reshape(-1, 3) for solid in solids])
    mesh.from_pydata(vertices.tolist(), [], [face for group in faces for face in group])
    for name, finish in armour.FINISHES.items():
        mesh.materials.append(bpy.data.materials.get(name) or _add_material(name, finish))
    slots = [list(armour.FINISHES).index(solid.material) for solid in solids]
    mesh.polygons.foreach_set("material_index", np.repeat(slots, [len(group) for group in faces]).tolist())

    body = bpy.data.objects.new("Sample Body", mesh)
    bpy.context.collection.objects.link(body)
    body.parent = rig
    for solid, start, end in zip(solids, starts, starts[1:], strict=False):
        group = body.vertex_groups.get(solid.bone) or body.vertex_groups.new(name=solid.bone)
        group.add(range(start, end), 1, "REPLACE")
    modifier: Any = body.modifiers.new("Armature", "ARMATURE")
    modifier.object = rig


def _add_material(name: str, finish: armour.Finish) -> bpy.types.Material:
    material: Any = bpy.data.materials.new(name)
    colour = (*finish.colour, 1)
    material.diffuse_color, material.metallic, material.roughness = colour, finish.metallic, finish.roughness
    if material.node_tree is None:
        material.use_nodes = True
    inputs = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value = inputs["Emission Color"].default_value = colour
    inputs["Metallic"].default_value = finish.metallic
    inputs["Roughness"].default_value = finish.roughness
    inputs["Emission Strength"].default_value = finish.glow
    return material


def _add_action(rig: bpy.types.Object, name: str, performance: Performance) -> bpy.types.Action:
    action = bpy.data.actions.new(name)
    action.use_fake_user = True
    holder = compat.curve_holder(action, rig)
    frames = FIRST_FRAME + np.arange(len(performance.shift))
    for bone, basis in bases(performance).items():
        channels = {"rotation_quaternion": quat_continuous(quat_from_matrix(basis[:, :3, :3]))}
        if bone in ("root", "hips"):
            channels["location"] = basis[:, :3, 3]
        for channel, values in channels.items():
            for index, column in enumerate(values.T):
                curve = add_curve(holder, f'pose.bones["{bone}"].{channel}', index, bone)
                write_keys(curve, np.stack([frames, column], axis=-1))
    return action
