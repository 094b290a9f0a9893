import math

import bpy
import numpy as np
import pytest
from mathutils import Euler

from creature_tools.jobs import rig as rigging
from creature_tools.jobs.rig import posing
from creature_tools.scene import compat
from support import rig_measures as measures


def skeleton(rig):
    return measures.matrices(rig, [bone.name for bone in rig.data.bones if bone.use_deform])


@pytest.mark.parametrize("name", ["hind.R", "neck"])
def test_no_sweep_flips_or_twists_a_limb(sample, limbs, name):
    for label, (control, path) in measures.sweeps(sample, limbs[name], 120).items():
        step, twist = measures.worst_step(sample, limbs[name], control, path)
        assert step < 30, label
        assert twist < 30 or control == limbs[name]["pole"], label


def test_a_knee_slows_down_as_the_leg_nears_its_stretch(sample, limbs):
    limb = limbs["front.L"]
    hip, line = measures.rest_joints(sample, limb)[0], measures.axes(sample, limb)[1]
    knee, spans = [], []
    for distance in np.linspace(0.95, 1.2, 51) * limb["max_stretch"]:
        measures.move(sample, limb["target"], hip + distance * line)
        joints = measures.joints(sample, limb)
        knee.append(measures.angle(*np.diff(joints, axis=0)))
        spans.append(np.linalg.norm(joints[-1] - hip))
    assert np.abs(np.diff(knee)).max() < 3  # with a hard limit, the last such step is 11°
    assert max(spans) <= limb["max_stretch"] * (1 + 1e-6)
    assert spans[-1] > 0.999 * limb["max_stretch"]


def test_the_hock_leaves_the_parallel_and_the_foot_and_the_bones_lengths_stay(sample, limbs):
    limb = limbs["hind.L"]
    was = measures.joints(sample, limb)
    sample.pose.bones[limb["hock"]].rotation_quaternion = Euler((math.radians(20), 0, 0)).to_quaternion()
    measures.update(sample)
    now = measures.joints(sample, limb)
    assert measures.angle(now[2] - now[3], was[2] - was[3]) == pytest.approx(20, abs=0.05)
    assert np.abs(now[[0, 3]] - was[[0, 3]]).max() < 1e-4
    assert np.linalg.norm(np.diff(now, axis=0), axis=1) == pytest.approx(
        np.linalg.norm(np.diff(was, axis=0), axis=1), abs=3e-4
    )


def test_an_offset_moves_its_own_joint_alone(sample, limbs):
    bones = [*limbs["neck"]["bones"], "head"]
    was = measures.heads(bones)(sample)
    measures.move(sample, limbs["neck"]["offsets"][3], was[3] + (0.03, 0, 0))
    was[3, 0] += 0.03
    off = np.linalg.norm(measures.heads(bones)(sample) - was, axis=1)
    assert off.max() < 0.01  # the sample's bones are connected, so they keep their lengths


def test_roll_lifts_the_heel_over_a_flat_toe_and_the_toe_over_the_heel(sample, limbs):
    toe, foot, target = (sample.pose.bones[name] for name in ("hind_toe.L", "hind_foot.L", limbs["hind.L"]["target"]))
    flat, ankle = np.array(toe.matrix), foot.head.z
    target["roll"] = 0.6
    measures.update(sample)
    assert foot.head.z > ankle + 0.01
    assert np.abs(np.array(toe.matrix) - flat).max() < 1e-3
    target["roll"] = -0.4
    measures.update(sample)
    assert toe.tail.z > flat[2, 3] + 0.04


def test_the_body_moves_over_planted_feet_and_the_root_carries_all(sample, limbs):
    feet = measures.heads([limb["tip"] for name, limb in limbs.items() if "." in name])
    body, was = rigging.run(sample).as_json()["controls"], feet(sample)
    measures.move(sample, body["hips"], np.add(sample.pose.bones[body["hips"]].head, (0.03, 0, -0.1)))
    sample.pose.bones[body["chest"]].rotation_quaternion = Euler((0, 0, 0.15)).to_quaternion()
    measures.update(sample)
    assert np.abs(feet(sample) - was).max() < 5e-4
    assert measures.degrees_between(measures.turns(sample, ["chest"])[0], np.eye(3)) == pytest.approx(8.6, abs=0.1)
    measures.move(sample, body["root"], (1, 2, 0))
    assert np.abs(feet(sample) - was - (1, 2, 0)).max() < 5e-4


def test_blenders_flipped_paste_mirrors_a_leg(sample, limbs):
    left, bones = limbs["hind.L"], sample.pose.bones
    bones[left["target"]].location, bones[left["pole"]].location = (0.1, -0.1, 0.2), (0.2, 0, 0)
    bones[left["hock"]].rotation_quaternion = Euler((0.2, 0.1, 0.2)).to_quaternion()
    bpy.ops.object.mode_set(mode="POSE")
    compat.select_bones(sample, [left[role] for role in ("target", "pole", "hock")])
    bpy.ops.pose.copy()
    bpy.ops.pose.paste(flipped=True)
    measures.update(sample)
    assert np.abs(measures.joints(sample, left) * (-1, 1, 1) - measures.joints(sample, limbs["hind.R"])).max() < 1e-4


@pytest.mark.parametrize("scale", [(0.01,) * 3, (-2, 2, 2), (1, 2, 3)])
def test_the_objects_own_transform_changes_nothing(sample, limbs, scale):
    sample.scale, sample.rotation_euler, sample.location = scale, (0.1, 0.2, 2), (3, 4, 5)
    measures.update(sample)
    miss, *angles = measures.over_grid(sample, limbs["hind.L"], measures.numpy_chain(sample, limbs["hind.L"]), 2)
    assert miss < 0.1
    assert max(angles) < 0.5


@pytest.mark.parametrize("mode", ["ZXY", "AXIS_ANGLE"])
def test_snapping_either_way_keeps_the_pose(sample, limbs, mode):
    random = np.random.default_rng(3)
    for name in (bone for limb in limbs.values() for bone in limb["bones"]):
        sample.pose.bones[name].rotation_quaternion = Euler(random.uniform(-0.3, 0.3, 3)).to_quaternion()
        sample.pose.bones[name].rotation_mode = mode
    measures.switch(sample, limbs.values(), 0)
    was = skeleton(sample)
    posing.snap(sample, to_ik=True)
    assert {sample.pose.bones[limb["target"]]["ik"] for limb in limbs.values()} == {1}
    assert np.abs(skeleton(sample) - was).max() < 1e-3

    target = sample.pose.bones[limbs["hind.L"]["target"]]
    target.location.z, target["roll"] = target.location.z + 0.15, 0.5
    measures.update(sample)
    was = skeleton(sample)
    posing.snap(sample, to_ik=False, limb="hind.L")
    assert target["ik"] == 0
    assert np.abs(skeleton(sample) - was).max() < 1e-3


def test_snapping_in_a_playing_clip_keeps_the_pose_and_auto_keying_keeps_the_snap(sample, limbs):
    measures.switch(sample, limbs.values(), 0)
    compat.assign(sample, bpy.data.actions["Walk"])
    bpy.context.scene.frame_set(7)
    was = skeleton(sample)
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    posing.snap(sample, to_ik=True, limb="hind.L")
    measures.rest(sample)
    measures.switch(sample, limbs.values(), 0)
    compat.assign(sample, bpy.data.actions["Walk"])
    bpy.context.scene.frame_set(7)
    assert sample.pose.bones[limbs["hind.L"]["target"]]["ik"] == 1
    assert np.abs(skeleton(sample) - was).max() < 1e-3


def test_halfway_between_fk_and_ik_a_leg_keeps_its_lengths(sample):
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in sample.data.edit_bones:
        bone.use_connect = False
    bpy.ops.object.mode_set(mode="OBJECT")
    leg = rigging.run(sample).as_json()["legs"][2]
    measures.rest(sample)
    sample.pose.bones[leg["target"]].location = (0, -0.3, 0.3)
    measures.switch(sample, [leg], 0.5)
    was, now = measures.rest_joints(sample, leg), measures.heads([*leg["bones"], leg["tip"]])(sample)
    assert 0.1 < np.linalg.norm(now[-1] - was[-1]) < 0.35
    assert np.linalg.norm(np.diff(now, axis=0), axis=1) == pytest.approx(
        np.linalg.norm(np.diff(was, axis=0), axis=1), abs=2e-4
    )
