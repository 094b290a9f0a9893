import json
import math

import bpy
import numpy as np
import pytest

from creature_tools import cli
from creature_tools.errors import CreatureError, WouldLoseWork
from creature_tools.jobs import export, presets, turns
from creature_tools.jobs import rig as rigging
from creature_tools.jobs.layers import neck
from creature_tools.jobs.making import gait, mirror
from creature_tools.jobs.selection import picked_clip
from creature_tools.jobs.walking import locomotion
from creature_tools.samples.creature import add_sample
from creature_tools.scene import compat
from creature_tools.scene.loading import files
from support import rigify_wolf
from support.exports import manifest_of
from support.playing import contents, degrees_between, hide_meshes, play
from support.saved import reopen
from support.steps import PERSON_LEGS, Steps, add_person, ends, key, without_clips
from support.walkers import add_walker


def bare_sample():
    reopen(add_sample)
    return without_clips(next(each for each in bpy.data.objects if each.type == "ARMATURE"))


def walked(rig=None, legs=PERSON_LEGS, **settings):
    rig = rig or bpy.data.objects.get("Person") or add_person()
    return Steps(rig, gait.run(rig, gait.Settings(**settings)).clips[0].action, legs)


def apart(a, b):
    return abs((a - b + 0.5) % 1 - 0.5)


@pytest.mark.parametrize(
    "build",
    [
        {"pairs": 1},
        {"pairs": 2, "yaw": 2.1, "size": 150, "roll": 1.1, "mode": "ZXY"},
        {"pairs": 3, "size": 0.05, "mode": "AXIS_ANGLE", "root": False},
        {"pairs": 4, "yaw": -0.7, "name": "骨 [{}] \\".format},
    ],
)
def test_any_number_of_legs_walks_the_way_it_faces_in_a_closed_loop_without_sliding(build):
    rig, legs = add_walker(**build)
    steps = walked(without_clips(rig), legs)
    assert steps.slide < 0.02
    assert steps.seam < 1e-4
    assert abs(np.angle(steps.stride / (-1j * np.exp(1j * build.get("yaw", 0))))) < 0.02
    assert abs(steps.stride) > 0.4
    assert np.ptp(steps.heights, axis=1).min() > 0.03
    assert steps.down.any(axis=0).all()


def test_four_legs_walk_in_lateral_sequence_trot_on_diagonals_and_gallop_with_a_flight():
    rig, legs = add_walker(pairs=2)
    gait.run(without_clips(rig), gait.Settings(("walk", "trot", "gallop")))
    walk, trot, gallop = (Steps(rig, name, legs) for name in ("Walk", "Trot", "Gallop"))
    hind_left, hind_right, fore_left, fore_right = walk.middles
    assert np.allclose((np.array([fore_left, hind_right, fore_right]) - hind_left) % 1, (0.25, 0.5, 0.75), atol=0.07)
    assert apart(trot.middles[0], trot.middles[3]) < 0.04
    assert apart(*trot.middles[:2]) > 0.44
    assert apart(*gallop.middles[:2]) < 0.2
    assert not gallop.down.any(axis=0).all()
    assert abs(walk.stride) < abs(trot.stride) < abs(gallop.stride)


def test_a_person_in_a_t_pose_lowers_the_arms_swings_them_against_the_legs_and_has_weight():
    steps = walked()
    played = steps.played
    assert degrees_between(played.tail("arm.L") - played.head("arm.L"), np.array([0, 0, -1])).max() < 30
    assert np.corrcoef(played.head("hand.L")[:, 1], played.head("foot.L")[:, 1])[0, 1] < -0.8
    hips, left = played.head("hips")[:-1], steps.down[0] & ~steps.down[1]
    assert 0.02 < np.ptp(hips[:, 2]) < 0.07
    assert hips[left, 0].mean() > 0.008
    assert abs(hips[:, 2].argmax() % 12 / 24 - steps.middles[0] % 0.5) < 0.1  # highest over the standing foot
    knee = np.diff([played.head(each) for each in PERSON_LEGS[0][:3]], axis=0)
    bend = degrees_between(*knee)
    assert bend[:-1][steps.down[0]].min() < 20
    assert 55 < bend.max() < 85
    assert np.abs(np.diff(bend)).max() < 27
    assert played.head("foot.L")[:-1][steps.down[0], 2].max() > 0.11  # the heel peels off


def test_longer_legs_take_longer_and_slower_strides_and_an_exact_speed_is_met():
    small, large = (gait.run(add_person(str(size), size=size)).clips[0].figures for size in (0.6, 1.8))
    assert large["stride"] / small["stride"] == pytest.approx(3, rel=0.06)
    assert large["frames"] / small["frames"] == pytest.approx(math.sqrt(3), rel=0.1)
    steps = walked(speed=1.1)
    assert abs(steps.stride) * steps.leg * 24 / steps.down.shape[1] == pytest.approx(1.1, rel=0.01)


def test_each_setting_does_what_it_says():
    def hips(steps):
        return steps.played.head("hips")

    usual = walked()
    assert hips(walked(crouch=20))[:, 2].mean() < hips(usual)[:, 2].mean() - 0.14
    assert np.ptp(hips(walked(bounce=300))[:, 2]) > 1.8 * np.ptp(hips(usual)[:, 2])
    assert np.ptp(walked(step_height=300).heights) > 1.8 * np.ptp(usual.heights)
    assert abs(walked(pace=50).stride) < 0.8 * abs(usual.stride)
    heavy = walked(heaviness=100)
    assert heavy.down.shape[1] > 1.2 * usual.down.shape[1]
    assert np.ptp(hips(heavy)[:, 0]) > 1.8 * np.ptp(hips(usual)[:, 0])
    limping = walked(limp=100, limp_leg="SHIN.r")
    assert limping.down[1].sum() < 0.8 * limping.down[0].sum()
    assert limping.slide < 0.03


@pytest.mark.parametrize("preset", presets.preset_names("gait"))
def test_a_preset_keeps_its_feet_planted(preset):
    assert walked(**vars(presets.settings_with(gait.JOB, preset, {}))).slide < 0.03


def test_an_idle_breathes_and_shifts_its_weight_on_feet_that_stay():
    rig = add_person()
    gait.run(rig, gait.Settings("idle"))
    steps = Steps(rig, "Idle", PERSON_LEGS, on_the_spot=False)
    assert np.ptp(steps.feet, axis=1).max() < 1e-3
    assert steps.seam < 1e-4
    assert np.ptp(steps.played.head("hips")[:, 0]) > 0.03
    assert np.ptp(steps.played.head("head")[:, 1]) > 0.005


def add_snake():
    rig = bpy.data.objects.new("Snake", bpy.data.armatures.new("Snake"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for number in range(16):
        bone = rig.data.edit_bones.new("head" if number == 15 else str(number))
        bone.head, bone.tail = (0, -0.1 * number, 0.02), (0, -0.1 * number - 0.1, 0.02)
        bone.parent = rig.data.edit_bones.get(str(number - 1))
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def test_a_body_with_no_legs_slithers_in_its_own_track():
    rig = add_snake()
    stride, joints = gait.run(rig).clips[0].figures["stride"], play(rig, "Walk").heads()[:, 2:12]
    joints[..., 1] -= np.linspace(0, stride, len(joints))[:, None]
    along, goes = joints[1:-1, 2:] - joints[1:-1, :-2], joints[2:, 1:-1] - joints[:-2, 1:-1]
    assert np.ptp(joints[..., 0]) > 0.1
    assert degrees_between(along, goes).mean() < 12
    assert turns.run(rig, turns.Settings("Walk")).as_json()["sets"][0]["stride"] == pytest.approx(stride, rel=1e-3)


def test_made_clips_serve_the_other_tools_as_an_artists_do(tmp_path):
    rig = bare_sample()
    gait.run(rig, gait.Settings(("walk", "idle")))
    assert picked_clip(rig).name == "Walk"
    assert not locomotion.run(rig, locomotion.Settings("Walk", directions=False, turn_sets=False, jumps=False)).warnings
    start, idle = (play(rig, name, 2).heads()[0] for name in ("Walk_start", "Idle"))
    assert np.abs(start - idle).max() < 1e-3
    assert neck.run(rig, neck.Settings(("Walk",))).clips
    export.run(rig, export.Settings(str(tmp_path), name="it"))
    clips = {each["name"]: each for each in manifest_of(tmp_path)["clips"]}
    assert clips["Walk"]["loop"]
    assert clips["Idle"]["loop"]
    assert "Walk_L90" in clips


def test_an_artists_clip_is_never_replaced_and_ours_is_unless_it_was_edited():
    rig = add_person()
    key(rig, "head", 1, (10, 0, 0))
    own = rig.animation_data.action
    own.name, own.use_fake_user = "Walk", True
    for _ in range(2):
        assert gait.run(rig, gait.Settings(replace=True)).clips[0].action == "Walk_gait"
    assert bpy.data.actions.keys() == ["Walk", "Walk_gait"]
    assert bpy.data.actions["Walk"] == own
    compat.curves(bpy.data.actions["Walk_gait"], rig)[0].keyframe_points[0].co.y += 1
    with pytest.raises(WouldLoseWork):
        gait.run(rig)
    assert gait.run(add_person("Other")).clips[0].action == "Walk_gait2"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kind": ("walk", "gallop")}, "has 2 legs, so it cannot gallop"),
        ({"kind": "wlak"}, "'walk'"),
        ({"speed": 40}, "cannot walk so fast"),
        ({"speed": 1e-12}, "cannot walk so slowly"),
        ({"speed": 1, "kind": "walk run"}, "one by one"),
        ({"limp": 50, "limp_leg": "head"}, "'leg.L', 'leg.R'"),
    ],
)
def test_a_refusal_says_why_and_leaves_nothing(settings, words):
    rig = add_person()
    before = contents()
    with pytest.raises(CreatureError, match=words):
        gait.run(rig, gait.Settings(**settings))
    assert contents() == before


def test_the_command_takes_several_kinds_in_any_spelling(tmp_path, capfd):
    add_person()
    files.save_blend(tmp_path / "in.blend")
    call = ["gait", "--kind", "Walk", "run", str(tmp_path / "in.blend"), "--kind", "trot,idle"]
    capfd.readouterr()
    assert cli.main([*call, "--out", str(tmp_path / "out.blend"), "--json"]) == 0
    assert [each["action"] for each in json.loads(capfd.readouterr().out)["clips"]] == ["Walk", "Run", "Trot", "Idle"]


@pytest.mark.parametrize("build", [bare_sample, add_person])
def test_our_control_rig_walks_as_the_bare_skeleton_does(build):
    rig = build()
    hide_meshes()
    legs, bones = ends(rig), rig.pose.bones.keys()
    plain = walked(rig, legs)
    rigging.run(without_clips(rig))
    rigged = walked(rig, legs)
    assert rigged.slide < 0.02
    assert max(np.abs(rigged.played.head(it) - plain.played.head(it)).max() for it in bones) < 0.04 * plain.leg


@pytest.mark.thorough
def test_a_rigify_rig_walks_on_its_controls():
    rig = without_clips(rigify_wolf.add_rigify_wolf())
    steps = walked(rig, ends(rig))
    assert steps.slide < 0.03
    assert abs(steps.stride) > 0.7
    moving = {it.group.name for it in compat.curves(bpy.data.actions["Walk"], rig) if len(it.keyframe_points) > 1}
    assert {"torso", "foot_ik.L", "front_foot_ik.R"} <= moving
    assert not [name for name in moving if name.startswith(("DEF-", "ORG-", "MCH-"))]


def test_a_body_with_no_legs_meets_an_exact_speed_in_its_own_track():
    rig = add_snake()
    usual = gait.run(rig).clips[0].figures["stride"]
    for speed in (0.3, 1):
        figures = gait.run(rig, gait.Settings(speed=speed)).clips[0].figures
        assert figures["speed"] == pytest.approx(speed)
        assert (len(play(rig, "Walk").heads()) - 1) / 24 * speed == pytest.approx(usual, rel=0.04)
    for speed, words in ((40, "so fast"), (1e-9, "so slowly")):
        with pytest.raises(CreatureError, match=words):
            gait.run(rig, gait.Settings(speed=speed))


def test_the_mirror_image_of_a_slither_keeps_its_stride():
    rig = add_snake()
    stride = gait.run(rig).clips[0].figures["stride"]
    mirror.run(rig, mirror.Settings("Walk"))
    made = turns.run(rig, turns.Settings("Walk_mirrored")).as_json()
    assert made["sets"][0]["stride"] == pytest.approx(stride, rel=1e-3)


@pytest.mark.parametrize("scale", [(1, 2, 1), (1, 1, 2)])
def test_an_exact_speed_is_met_by_a_rig_that_is_scaled_unevenly(scale):
    rig = add_person()
    rig.scale = scale
    figures = gait.run(rig, gait.Settings(speed=1.5)).clips[0].figures
    steps = Steps(rig, "Walk", PERSON_LEGS)
    assert abs(steps.stride) * steps.leg * 24 / figures["frames"] == pytest.approx(1.5, rel=0.01)
    stride = 1.5 * figures["frames"] / 24
    for settings in (turns.Settings("Walk"), turns.Settings("Walk", stride=stride)):
        assert turns.run(rig, settings).as_json()["sets"][0]["stride"] == pytest.approx(stride, rel=0.01)
        assert np.ptp(play(rig, "Walk_0").head("root")[:, 1]) == pytest.approx(stride, rel=0.01)


def test_the_top_speed_is_told_in_the_scenes_units_and_can_be_typed_back():
    rig = add_person(size=100)
    bpy.context.scene.unit_settings.scale_length = 0.01
    with pytest.raises(CreatureError, match="so fast") as refusal:
        gait.run(rig, gait.Settings(speed=9000))
    most = float(str(refusal.value).split("up to ")[1].split(",")[0])
    assert 300 < most < 400
    assert gait.run(rig, gait.Settings(speed=most)).clips[0].figures["speed"] == pytest.approx(most)
