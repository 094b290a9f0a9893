import itertools
import math

import bpy
import numpy as np
import pytest

from creature_tools.errors import CreatureError
from creature_tools.jobs.layers import stabilise
from support.layered import apart, as_it_is, stacked, whole_frames
from support.neck_rig import NECK, add_acting, add_neck_rig
from support.playing import contents, degrees_between


def held(hips, frames=49, scale=1, **settings):
    """The report, and the clip before and after, for a body that moves as `hips` says."""
    rig = add_neck_rig()
    rig.scale = (scale,) * 3
    add_acting(rig, "Move", lambda time: (0, 0, 0), frames, hips)
    report = stabilise.run(rig, stabilise.Settings("Move", **{"box": 0.05 * scale, "poses": False} | settings))
    return report, stacked(rig, "Move"), as_it_is(rig, whole_frames("Move"))


def speeds(played):
    return 24 * np.linalg.norm(np.diff(played.head("head"), axis=0), axis=1)


def sway(time):
    return 0.03 * math.sin(2 * math.pi * time), 0.04 * math.cos(2 * math.pi * time), 0.02 * math.sin(4 * math.pi * time)


@pytest.mark.parametrize("scale", [1, 100])
def test_the_head_stands_still_while_the_body_sways_inside_the_box(scale):
    _, before, after = held(sway, scale=scale)
    assert np.ptp(after.head("head"), axis=0).max() < 2e-4 * scale
    assert max(apart(before, after, ["hips", "chest"])) < 1e-3
    assert apart(before, after, ["head"])[0] < 0.1


def test_every_joint_of_the_neck_folds_by_the_same_angle():
    _, before, after = held(lambda time: (0, 0, 0.04 * math.sin(2 * math.pi * time)))

    def bends(played):
        segments = np.diff([played.head(bone) for bone in (*NECK, "head")], axis=0)
        return degrees_between(segments[:-1], segments[1:])

    first, second = bends(after) - bends(before)
    assert np.abs(first).max() > 5
    assert first == pytest.approx(second, abs=0.1)


def test_a_walking_head_holds_and_then_catches_up_at_its_speed_inside_the_box():
    report, before, after = held(lambda time: (0.3 * time, 0, 0), speed=0.6)
    offsets = after.head("head") - before.head("head")
    assert 0.035 < np.abs(offsets).max() < 0.0501
    assert 0.4 < speeds(after).max() < 0.61
    assert (speeds(after) < 0.01).mean() > 0.4
    assert offsets[0] == pytest.approx(offsets[-1], abs=1e-4)
    assert report.warnings == []


def test_a_body_that_outruns_the_head_carries_it_along_and_the_report_says_so():
    report, before, after = held(lambda time: (2 * time, 0, 0), speed=0.2)
    assert np.abs(after.head("head") - before.head("head")).max() < 0.0501
    assert "outruns" in report.warnings[0]


def test_when_the_body_rests_the_head_takes_a_new_centre():
    _, before, after = held(lambda time: (0.04 * min(1, max(0, 8 * time - 4)), 0, 0), frames=97)
    behind = (before.head("head") - after.head("head"))[:, 0]
    assert behind[62] == pytest.approx(0.04, abs=0.002)
    assert abs(behind[-1]) < 1e-4


def test_the_27_poses_put_the_head_on_the_corners_edges_and_faces_of_the_box():
    report, before, _ = held(sway, box=0.04, poses=True)
    poses = {each.action: each.figures["offset"] for each in report.clips if each.kind == "pose"}
    assert sorted(map(tuple, poses.values())) == list(itertools.product((-0.04, 0, 0.04), repeat=3))
    assert poses["Move_steady_FRU"] == [0.04, -0.04, 0.04]
    rig = bpy.data.objects["Rig"]
    for name, offset in poses.items():
        moved = stacked(rig, "Move", name, frames=[1]).head("head")[0] - before.head("head")[0]
        assert moved == pytest.approx(offset, abs=3e-4)


def test_a_real_birds_head_sways_far_less_and_its_box_suits_its_neck(real):
    rig = real("bird")
    report = stabilise.run(rig, stabilise.Settings("Walk"))
    name = report.clips[0].source
    before, after = (
        np.ptp(each.head("head"), axis=0).max() for each in (stacked(rig, name), as_it_is(rig, whole_frames(name)))
    )
    assert after < 0.2 * before
    assert 0.06 < report.clips[0].figures["box"] < 0.12


def test_no_neck_is_refused_and_a_still_head_makes_nothing():
    rig = add_neck_rig()
    add_acting(rig, "Stand", lambda time: (0, 0, 0))
    before = contents()
    with pytest.raises(CreatureError, match="'head' has no neck"):
        stabilise.run(rig, stabilise.Settings("Stand", bones="head"))
    assert "nothing to hold" in stabilise.run(rig, stabilise.Settings("Stand")).as_text()
    assert contents() == before
