import bpy
import pytest

from creature_tools.errors import CreatureError
from creature_tools.jobs.layers import additive, merge, neck
from creature_tools.scene import compat
from support.layered import apart, as_it_is, head_angles, stacked, whole_frames
from support.neck_rig import ANATOMY, NECK, add_acting, add_neck_rig, glancing
from support.playing import contents


def add_rig(mode="QUATERNION"):
    rig = add_neck_rig(mode=mode)
    add_acting(rig, "Nod", lambda time: (10, 30 * time, 5), hips=lambda time: (time, 0, 0))
    add_acting(rig, "Look", glancing, hips=lambda time: (0, time, 0))
    for frame, size in ((1, 1), (25, 1.5)):
        rig.pose.bones["head"].scale = (size,) * 3
        rig.pose.bones["head"].keyframe_insert("scale", frame=frame)
    return rig


@pytest.mark.parametrize("mode", ["QUATERNION", "XZY", "AXIS_ANGLE"])
def test_a_clip_made_additive_against_a_base_gives_itself_back_over_it(mode):
    rig = add_rig(mode)
    additive.run(rig, additive.Settings("Look", base="Nod"))
    played, source = stacked(rig, "Nod", "Look_additive"), stacked(rig, "Look")
    assert max(apart(played, source)) < 0.05
    assert played.tail("head") == pytest.approx(source.tail("head"), abs=1e-3)


@pytest.mark.parametrize(("settings", "held"), [({"frame": 6}, 0.25), ({"reference": "rest"}, None)])
def test_against_a_pose_it_gives_itself_back_over_that_pose(settings, held):
    rig = add_neck_rig()
    add_acting(rig, "Look", glancing)
    add_acting(rig, "Pose", lambda time: glancing(held) if held else (0, 0, 0))
    additive.run(rig, additive.Settings("Look", **settings))
    assert max(apart(stacked(rig, "Pose", "Look_additive"), stacked(rig, "Look"))) < 0.05


@pytest.mark.parametrize(("children", "moved"), [(False, {NECK[2]}), (True, {NECK[2], "head"})])
def test_the_layer_keys_the_chosen_bones_alone(children, moved):
    additive.run(add_rig(), additive.Settings("Look", base="Nod", bones=NECK[2], children=children))
    assert {curve.group.name for curve in compat.all_curves(bpy.data.actions["Look_additive"])} == moved


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
def test_merging_gives_one_clip_that_plays_as_the_layers_did_with_their_keyed_weights(mode):
    rig = add_rig(mode)
    neck.run(rig, neck.Settings("Look"))
    strip = rig.animation_data.nla_tracks[1].strips[0]
    for frame, weight in ((1, 0), (25, 1)):
        strip.influence = weight
        strip.keyframe_insert("influence", frame=frame)
    layered = as_it_is(rig, whole_frames("Look"))
    assert apart(layered, stacked(rig, "Look"))[0] > 20
    merge.run(rig, merge.Settings())
    assert rig.animation_data.action.name == "Look_merged"
    assert max(apart(stacked(rig, "Look_merged"), layered)) < 0.01


def test_any_layer_can_be_merged_into_any_clip_at_a_weight():
    rig = add_rig()
    add_acting(rig, "Stand", lambda time: (0, 0, 0))
    add_acting(rig, "Turn", lambda time: (80 * time, 0, 0))
    neck.run(rig, neck.Settings(all=True))
    merge.run(rig, merge.Settings("Stand", layer="Turn_neck_yaw", weights=(0.25,)))
    assert head_angles(rig, stacked(rig, "Stand_merged"), ANATOMY)[0, -1] == pytest.approx(20, abs=0.05)
    merge.run(rig, merge.Settings("Look"))
    assert max(apart(stacked(rig, "Look_merged"), stacked(rig, "Look"))) < 0.05


@pytest.mark.parametrize(
    ("job", "settings", "words"),
    [
        (additive, {"action": "Look_neck_yaw"}, "is an additive layer"),
        (additive, {"action": "Look", "reference": "clip"}, "less itself"),
        (additive, {"action": "Look", "frame": 99}, "24 frames long"),
        (merge, {"action": "Nod"}, "no layers to merge"),
        (merge, {"action": "Nod", "layer": "Look"}, "no layer"),
        (merge, {"weights": (1, 1)}, "one weight for each"),
    ],
)
def test_a_wrong_request_is_refused_with_nothing_changed(job, settings, words):
    rig = add_rig()
    neck.run(rig, neck.Settings("Look"))
    before = contents()
    with pytest.raises(CreatureError, match=words):
        job.run(rig, job.Settings(**settings))
    assert contents() == before
