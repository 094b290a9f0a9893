"""A generated Rigify wolf, with a walk keyed on its controls as an animator would."""

import math

import bpy
from mathutils import Vector

LEGS = [[f"DEF-{end}thigh.{side}", f"DEF-{end}toe.{side}"] for end in ("front_", "") for side in "LR"]
_PHASES = {"foot_ik.L": 0, "front_foot_ik.L": 0.25, "foot_ik.R": 0.5, "front_foot_ik.R": 0.75}
FRAMES, STRIDE, DUTY = 16, 0.75, 0.625


def add_rigify_wolf():
    bpy.ops.preferences.addon_enable(module="rigify")
    try:
        bpy.ops.object.armature_wolf_metarig_add()
        metarig = bpy.context.object
        bpy.ops.pose.rigify_generate()
        rig = bpy.context.object
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.data.objects.remove(metarig)
    finally:
        bpy.ops.preferences.addon_disable(module="rigify")
    for frame in range(FRAMES + 1):
        time = frame / FRAMES
        _key(rig.pose.bones["torso"], frame, (0, 0, -0.04 + 0.008 * math.cos(4 * math.pi * time)))
        for name, phase in _PHASES.items():
            _key(rig.pose.bones[name], frame, _foot((time - phase) % 1))
    rig.animation_data.action.name = "Walk"
    return rig


def _foot(time):
    sweep = STRIDE * DUTY
    if time <= DUTY:
        return 0, sweep * (time / DUTY - 0.5), 0
    swing = (time - DUTY) / (1 - DUTY)
    return 0, sweep * 0.5 * math.cos(math.pi * swing), 0.09 * math.sin(math.pi * swing)


def _key(bone, frame, offset):
    local = bone.bone.use_local_location
    bone.location = bone.bone.matrix_local.to_3x3().inverted() @ Vector(offset) if local else offset
    bone.keyframe_insert("location", frame=frame + 1)
