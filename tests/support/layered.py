"""Plays layers through Blender's own NLA, and measures a neck with none of the product's code."""

import math

import bpy
import numpy as np
from mathutils import Matrix

from .playing import Played, degrees_between

UP = np.array([0.0, 0, 1])


def whole_frames(action):
    start, end = bpy.data.actions[action].frame_range
    return np.arange(math.ceil(start - 1e-3), math.floor(end + 1e-3) + 1)


def as_it_is(rig, frames):
    """Whatever the rig's action and tracks give. A frame of None is the scene as it stands."""
    poses = []
    for frame in frames:
        if frame is not None:
            bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
        matrices = np.empty((len(rig.pose.bones), 4, 4), np.float32)
        rig.pose.bones.foreach_get("matrix", matrices.ravel())
        poses.append(np.array(rig.matrix_world) @ matrices.swapaxes(1, 2))
    bones = rig.pose.bones
    return Played(dict(zip(bones.keys(), np.swapaxes(poses, 0, 1))), {bone.name: bone.bone.length for bone in bones})


def stacked(rig, base, *layers, weight=1, frames=None):
    """Plays a clip and layers on tracks that are made here, on a copy of the rig."""
    copy = rig.copy()
    bpy.context.scene.collection.objects.link(copy)
    copy.hide_viewport = False
    for bone in copy.pose.bones:
        bone.matrix_basis = Matrix()
    data = copy.animation_data_create()
    data.action, data.use_nla = None, True
    for track in list(data.nla_tracks):
        data.nla_tracks.remove(track)
    for name in (base, *layers):
        action = bpy.data.actions[name]
        strip = data.nla_tracks.new().strips.new(name, math.floor(action.frame_range[0]), action)
        strip.frame_start_ui = action.frame_range[0]
        if name != base:
            strip.blend_type, strip.use_animated_influence = "COMBINE", True
            strip.fcurves[0].keyframe_points.clear()
            strip.influence = weight
    played = as_it_is(copy, whole_frames(base) if frames is None else frames)
    bpy.data.objects.remove(copy)
    return played


def turned(a, b):
    """Degrees between rotations (..., 3, 3)."""
    return np.degrees(2 * np.arcsin(np.minimum(np.linalg.norm(a - b, axis=(-2, -1)) / 8**0.5, 1)))


def apart(a, b, bones=None):
    """The most that any bone differs by: in degrees, and in % of the creature's size."""
    bones = list(a.matrices) if bones is None else bones
    size = np.linalg.norm(np.ptp(a.heads()[0], axis=0))
    angle = max(turned(a.axes(bone), b.axes(bone)).max() for bone in bones)
    return angle, 100 * max(np.linalg.norm(a.head(bone) - b.head(bone), axis=-1).max() for bone in bones) / size


def steps(played, bone):
    """Degrees that a bone turns by from each frame to the next."""
    return turned(played.axes(bone)[1:], played.axes(bone)[:-1])


def carried(rig, played, bone, facing):
    """(frames, 3, 3): the creature's ahead, left and up in the world, as a bone carries them."""
    rest = np.array(Matrix(rig.data.bones[bone].matrix_local).to_3x3())
    return played.axes(bone) @ rest.T @ np.array([facing, np.cross(UP, facing), UP]).T


def chest_of(rig, played, anatomy):
    """That of a legless body has its pitch taken out."""
    chest = carried(rig, played, anatomy.spine[-1], anatomy.facing)
    for frame, axes in enumerate([] if anatomy.legs else chest):
        chest[frame] = axes @ np.array(Matrix.Rotation(math.asin(min(axes[2, 0], 1)), 3, "Y"))
    return chest


def head_angles(rig, played, anatomy):
    """Heading, pitch and tilt of the head against the chest, in degrees."""
    chest, head = chest_of(rig, played, anatomy), carried(rig, played, anatomy.head, anatomy.facing)
    m = chest.swapaxes(1, 2) @ head
    return np.degrees([np.arctan2(m[:, 1, 0], m[:, 0, 0]), np.arcsin(m[:, 2, 0]), np.arctan2(m[:, 2, 1], m[:, 2, 2])])


def aim(rig, played, base, anatomy, target):
    """Degrees by which the head misses `target`, and whether that is within the default limits of the base's chest."""
    way = np.asarray(target) - played.head(anatomy.head)
    x, y, z = np.einsum("fji,fj->if", chest_of(rig, base, anatomy), way)
    yaw, pitch = np.abs(np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))
    return degrees_between(carried(rig, played, anatomy.head, anatomy.facing)[..., 0], way), (yaw < 100) & (pitch < 55)


def place_from(rig, base, anatomy, yaw, pitch, distance):
    """A place at these degrees from the chest half way through a clip, and so many body sizes from the head."""
    middle, (yaw, pitch) = len(base.heads()) // 2, np.radians([yaw, pitch])
    way = np.array([np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch)])
    size = np.linalg.norm(np.ptp(base.heads()[0], axis=0))
    return base.head(anatomy.head)[middle] + chest_of(rig, base, anatomy)[middle] @ way * size * distance
