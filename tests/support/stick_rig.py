"""The smallest rig that has a skin and clips, for tests of files and names."""

import bpy

from creature_tools.scene import compat


def add_stick_rig(name="Rig", bone="spine", skinned=True):
    rig = add_object(name, bpy.data.armatures.new(name))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new(bone).tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    if skinned:
        skin = add_triangle(f"{name}Skin")
        skin.parent = rig
        skin.vertex_groups.new(name=bone).add([0, 1, 2], 1, "REPLACE")
        skin.modifiers.new("Armature", "ARMATURE").object = rig
    return rig


def add_object(name, data=None):
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    return made


def add_triangle(name):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 0, 1)], [], [(0, 1, 2)])
    return add_object(name, mesh)


def add_clip(rig, name, frames=(1, 11)):
    action = bpy.data.actions.new(name)
    action.use_fake_user = True
    curve = compat.curve_holder(action, rig).fcurves.new(rig.pose.bones[0].path_from_id("location"), index=0)
    for frame in frames:
        curve.keyframe_points.insert(frame, frame / 10)
    compat.assign(rig, action)
    return action


def save(path, **options):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, **options)
    return path
