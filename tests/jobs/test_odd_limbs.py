"""Limbs that are legs though they do not look it, and the other way round."""

import math

import bpy
import pytest
from mathutils import Vector

from creature_tools.jobs import inspect
from support import walkers


def add_limb(rig, name, points, parent):
    bpy.ops.object.mode_set(mode="EDIT")
    for number in range(len(points) - 1):
        bone = rig.data.edit_bones.new(f"{name}{number}")
        bone.head, bone.tail, bone.parent = points[number], points[number + 1], rig.data.edit_bones[parent]
        parent = bone.name
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig.pose.bones[f"{name}0"]


@pytest.mark.parametrize("count", [3, 4, 5])
def test_a_sprawling_leg_on_the_midline_is_no_head(count):
    rig = bpy.data.objects.new("Pod", bpy.data.armatures.new("Pod"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    body = rig.data.edit_bones.new("body")
    body.head, body.tail = (0, 0, 0.5), (0, 0, 0.8)
    for number in range(count):
        out = Vector((math.sin(math.tau * number / count), -math.cos(math.tau * number / count), 0))
        points = [out * far + Vector((0, 0, high)) for far, high in ((0.15, 0.5), (0.55, 0.6), (0.7, 0))]
        add_limb(rig, f"{number}.", points, "body")
        knee = rig.pose.bones[f"{number}.1"]
        for frame in range(walkers.FRAMES + 1):
            angle = math.tau * (frame / walkers.FRAMES + number / count)
            step = Vector((0, 0.15 * math.cos(angle), 0.08 * max(math.sin(angle), 0)))
            knee.location = knee.bone.matrix_local.to_3x3().inverted() @ step
            knee.keyframe_insert("location", frame=frame + 1)
    found = inspect.run(rig, inspect.Settings(action=rig.animation_data.action.name)).anatomy
    assert (len(found.legs), found.head, found.tail) == (count, None, ())


@pytest.mark.parametrize("swing", [0, 0.35])
def test_arms_that_hang_below_the_knees_are_no_legs(swing):
    rig, legs = walkers.add_walker(pairs=1)
    for side in (1, -1):
        points = [(0.4 * side, -0.4, 1.2), (0.5 * side, -0.35, 0.8), (0.5 * side, -0.4, 0.4), (0.5 * side, -0.4, 0.25)]
        arm = add_limb(rig, f"{side}.", points, "1")
        arm.rotation_mode = "XYZ"
        for frame in range(walkers.FRAMES + 1):
            arm.rotation_euler.x = side * swing * math.cos(math.tau * frame / walkers.FRAMES)
            arm.keyframe_insert("rotation_euler", frame=frame + 1)
    found = inspect.run(rig, inspect.Settings(action="Cycle")).anatomy
    assert sorted([*leg.bones, *leg.foot] for leg in found.legs) == sorted(legs)
