"""An armature that is one chain of bones, hung from a base."""

import bpy
import numpy as np

from .stick_rig import add_object


def add_chain(joints, names=None, connected=True):
    rig = add_object("Chain", bpy.data.armatures.new("Chain"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    above = rig.data.edit_bones.new("base")
    above.head, above.tail = np.add(joints[0], (0, 0.3, 0.1)), joints[0]
    names = names or [f"link{number}" for number in range(1, len(joints))]
    for number, name in enumerate(names):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.roll = joints[number], joints[number + 1], 0.7 * number
        bone.parent, bone.use_connect, above = above, connected, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig, tuple(names)


def bent_joints(bends, seed=0):
    """Bones of unequal length, with these degrees at the joints between them, and a little out of their plane."""
    random = np.random.default_rng(seed)
    headings = np.radians(np.cumsum([10, *bends]))
    segments = np.stack([random.uniform(-0.02, 0.02, len(headings)), np.sin(headings), -np.cos(headings)], axis=1)
    return np.cumsum([(0, 0, 3), *(segments * random.uniform(0.2, 0.4, (len(headings), 1)))], axis=0)
