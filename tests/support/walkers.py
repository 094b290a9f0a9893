"""Bare armatures of any build that walk, keyed without any of the product's code."""

import math

import bpy
from mathutils import Matrix, Vector

FRAMES, STRIDE, DUTY, THIGH = 20, 1.0, 0.6, 0.5


def add_walker(pairs=2, yaw=0.0, size=1.0, roll=0.0, mode="QUATERNION", name=str, travels=False, root=True):
    """Faces -Y turned by `yaw`. `name` makes a bone's name from a number. Returns the rig and each leg's bones."""
    rig = bpy.data.objects.new("Walker", bpy.data.armatures.new("Walker"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    place = Matrix.Rotation(yaw, 4, "Z") @ Matrix.Scale(size, 4)
    bpy.ops.object.mode_set(mode="EDIT")

    def bone(head, tail, parent):
        made = rig.data.edit_bones.new(name(len(rig.data.edit_bones)))
        made.head, made.tail, made.roll = place @ Vector(head), place @ Vector(tail), roll * len(rig.data.edit_bones)
        made.parent = rig.data.edit_bones[parent] if parent else None
        return made.name

    last = bone((0, 0, 0), (0, 0.3, 0), None) if root else None
    top, back, legs, spine = last, 0.5 * (pairs - 1), [], []
    for number in range(max(pairs, 1)):
        last = bone((0, back - number, 0.9), (0, back - number - 0.5, 0.95), last)
        spine.append(last)
        for side in (1, -1) if pairs else ():
            hip = Vector((0.25 * side, back - number, 0.85))
            knee, ankle = _knee(hip, hip + Vector((0, 0, -0.8))), hip + Vector((0, 0, -0.8))
            thigh = bone(hip, knee, last)
            shin = bone(knee, ankle, thigh)
            foot = bone(ankle, ankle + Vector((0, -0.15, -0.03)), shin)
            legs.append(([thigh, shin, foot], hip, (0.5 * (side < 0) + 0.25 * number) % 1))
    front = back - max(pairs, 1) + 0.5
    for step in range(2):
        last = bone((0, front - 0.3 * step, 0.95 + 0.2 * step), (0, front - 0.3 * step - 0.3, 1.15 + 0.2 * step), last)
    last = spine[0]
    for step in range(3):
        last = bone((0, back + 0.1 + 0.25 * step, 0.9), (0, back + 0.35 + 0.25 * step, 0.9), last)
    bpy.ops.object.mode_set(mode="OBJECT")

    for each in rig.pose.bones:
        each.rotation_mode = mode
    for frame in range(FRAMES + 1):
        time = frame / FRAMES
        if travels:
            carrier = rig.pose.bones[top or spine[0]]
            carrier.location = carrier.bone.matrix_local.to_3x3().inverted() @ (
                place.to_3x3() @ Vector((0, -STRIDE * time, 0))
            )
            carrier.keyframe_insert("location", frame=frame + 1)
        _turn(rig.pose.bones[last], place.to_3x3() @ Vector((0, 0, 1)), 0.2 * math.sin(2 * math.pi * time), frame)
        for bones, hip, phase in legs:
            ankle = hip + _foot((time - phase) % 1)
            knee, rest_knee = _knee(hip, ankle), _knee(hip, hip + Vector((0, 0, -0.8)))
            upper = _pitch(knee - hip) - _pitch(rest_knee - hip)
            lower = _pitch(ankle - knee) - _pitch(hip + Vector((0, 0, -0.8)) - rest_knee)
            for each, angle in zip(bones, (upper, lower - upper, -lower), strict=True):
                _turn(rig.pose.bones[each], place.to_3x3() @ Vector((1, 0, 0)), angle, frame)
    rig.animation_data.action.name = "Cycle"
    return rig, [bones for bones, _, _ in legs]


def _foot(time):
    sweep = STRIDE * DUTY
    if time <= DUTY + 1e-9:
        return Vector((0, sweep * (time / DUTY - 0.5), -0.8))
    swing = (time - DUTY) / (1 - DUTY)
    return Vector((0, sweep * 0.5 * math.cos(math.pi * swing), -0.8 + 0.15 * math.sin(math.pi * swing)))


def _knee(hip, ankle):
    line = ankle - hip
    return hip + line / 2 + Vector((0, line.z, -line.y)).normalized() * math.sqrt(THIGH**2 - line.length_squared / 4)


def _pitch(direction):
    return math.atan2(direction.y, -direction.z)


def _turn(bone, axis, angle, frame):
    turned = Matrix.Rotation(angle, 3, (bone.bone.matrix_local.to_3x3().inverted() @ axis).normalized())
    if bone.rotation_mode == "QUATERNION":
        bone.rotation_quaternion, path = turned.to_quaternion(), "rotation_quaternion"
    elif bone.rotation_mode == "AXIS_ANGLE":
        bone.rotation_axis_angle, path = (
            (angle, *(bone.bone.matrix_local.to_3x3().inverted() @ axis).normalized()),
            "rotation_axis_angle",
        )
    else:
        bone.rotation_euler, path = turned.to_euler(bone.rotation_mode, bone.rotation_euler), "rotation_euler"
    bone.keyframe_insert(path, frame=frame + 1)
