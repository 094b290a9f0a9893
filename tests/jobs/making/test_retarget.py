import json

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from creature_tools.errors import CreatureError
from creature_tools.jobs import batch, turns
from creature_tools.jobs import rig as rigging
from creature_tools.jobs.making import gait, retarget
from creature_tools.samples.creature import add_sample
from creature_tools.scene import lookup
from creature_tools.scene.loading import files
from support import rigify_wolf
from support.disguises import disguise
from support.extension import CHECKOUT
from support.playing import contents, degrees_between, hide_meshes, play
from support.steps import PERSON_LEGS, Steps, add_person, ends, key, without_clips
from support.walkers import add_walker


@pytest.fixture(scope="module")
def donors(tmp_path_factory):
    """A person in a T-pose, who walks, points, claps and makes a fist. And the sample."""
    folder = tmp_path_factory.mktemp("donors")
    files.new_file()
    rig = add_person(fingers=True)
    gait.run(rig)
    poses = {
        "Point": {"arm.L": (0, 40, -70), "forearm.L": (0, 0, -50), "head": (0, 0, 40)},
        "Clap": {"arm.L": (0, 0, -109), "arm.R": (0, 0, 109)},
        "Fist": {f"f{finger}0.L": (0, 70, 0) for finger in (1, 2, 3)},
    }
    for name, turned in poses.items():
        rig.animation_data.action = None
        for bone in rig.pose.bones:
            key(rig, bone.name, 1)
            key(rig, bone.name, 12, turned.get(bone.name, (0, 0, 0)))
        rig.animation_data.action.name, rig.animation_data.action.use_fake_user = name, True
    bpy.data.actions["Clap"].pose_markers.new("clap").frame = 12
    files.save_blend(folder / "person.blend")
    files.new_file()
    add_sample()
    files.save_blend(folder / "sample.blend")
    return {each.stem: str(each) for each in folder.glob("*.blend")}


def carried(rig, donor, *clips, **settings):
    return retarget.run(rig, retarget.Settings(donor, clips, **settings))


def opened(path):
    files.open_file(path)
    return lookup.find_rig()


def line(played, bone):
    return (played.tail(bone) - played.head(bone))[-1]


def test_an_a_pose_with_more_bones_and_another_facing_points_as_the_t_pose_did(donors):
    was = play(opened(donors["person"]), "Point")
    files.new_file()
    rig = add_person(arms=45, spine=4, legs=0.7, size=100, yaw=np.pi / 2)
    assert [each.action for each in carried(rig, donors["person"]).clips] == ["Clap", "Fist", "Point", "Walk"]
    now, back = play(rig, "Point"), np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    for bone in ("arm.L", "forearm.L", "hand.L", "arm.R", "thigh.L"):
        assert degrees_between(back @ line(now, bone), line(was, bone)) < 6, bone
    assert degrees_between(now.axes("head")[0, :, 0], now.axes("head")[-1, :, 0]) == pytest.approx(40, abs=1)


def test_hands_that_meet_still_meet_on_wider_shoulders_and_markers_come_along(donors):
    files.new_file()
    rig = add_person(shoulders=0.33, fingers=True)
    carried(rig, donors["person"], "clap")
    played = play(rig, "Clap")
    assert np.linalg.norm(played.tail("hand.L") - played.tail("hand.R"), axis=1)[-1] < 0.08
    assert [(each.name, each.frame) for each in bpy.data.actions["Clap"].pose_markers] == [("clap", 12)]


def test_fingers_come_along_with_no_names(donors):
    files.new_file()
    rig = add_person(arms=40, fingers=True, legs=1.2)
    carried(rig, donors["person"], "Fist")
    played = play(rig, "Fist")
    bent = [degrees_between(line(played, f"f{finger}0.L"), line(played, "hand.L")) for finger in range(4)]
    assert np.allclose(bent, (0, 70, 70, 70), atol=3)
    assert line(played, "f10.L")[2] < 0


def test_a_walk_suits_the_new_size_and_does_not_slide(donors):
    was = Steps(opened(donors["person"]), "Walk", PERSON_LEGS)
    files.new_file()
    rig = add_person(legs=0.55, arms=30)
    carried(rig, donors["person"], "Walk")
    now = Steps(rig, "Walk", PERSON_LEGS)
    assert now.slide < 0.03
    assert now.seam < 1e-3
    assert abs(now.heights.min() * now.leg - 0.01) < 0.005
    assert abs(now.stride) * now.leg / (abs(was.stride) * was.leg) == pytest.approx(0.57, abs=0.04)
    assert now.down.shape[1] / was.down.shape[1] == pytest.approx(0.77, abs=0.05)
    assert not turns.run(rig, turns.Settings("Walk")).as_json()["sets"][0]["warnings"]
    carried(rig, donors["person"], "Walk", keep_timing=True)
    assert Steps(rig, "Walk", PERSON_LEGS).down.shape == was.down.shape


@pytest.mark.parametrize("seed", [1, 2])
def test_a_renamed_rerolled_and_rescaled_copy_gets_its_clip_back(donors, seed):
    files.new_file()
    rig = add_sample()
    copy = disguise(rig, bpy.data.actions["Run"], seed, ("names", "roll", "scale", "turn"))
    hide_meshes()
    truth = Steps(copy.rig, copy.action, ends(copy.rig))
    assert carried(without_clips(copy.rig), donors["sample"], "Run").is_copy
    assert np.linalg.norm(play(copy.rig, "Run").heads() - truth.played.heads(), axis=-1).max() < 0.002 * truth.leg


def test_the_artists_clips_stay_and_a_second_run_replaces_only_its_own(donors):
    files.new_file()
    rig = add_person(arms=20)
    key(rig, "head", 1, (10, 0, 0))
    own = rig.animation_data.action
    own.name, own.use_fake_user = "Point", True
    blocks = contents()[0]
    for _ in range(2):
        carried(rig, donors["person"], "Point", "Clap", replace=True)
    assert contents()[0] == blocks | {"actions": ["Clap", "Point", "Point_person"]}
    assert bpy.data.actions["Point"] == own


def test_the_donor_may_stand_in_the_same_file(donors):
    opened(donors["person"])
    rig = add_person("Short", legs=0.6)
    for bone in rig.data.bones:
        bone.name = f"short {bone.name}"
    assert carried(rig, "", "Walk", from_armature="person").clips[0].action == "Walk_Person"
    assert Steps(rig, "Walk_Person", [[f"short {it}" for it in leg] for leg in PERSON_LEGS]).slide < 0.03


def test_the_match_is_saved_and_its_corrections_count(donors, tmp_path):
    files.new_file()
    rig, path = add_person(arms=30), tmp_path / "match é.json"
    report = carried(rig, donors["person"], "Point", save_match=str(path))
    assert {"part": "head", "bones": ["head"], "from": ["head"]} in report.as_json()["match"]
    data = json.loads(path.read_text("utf-8"))
    assert data["bones"]["forearm.R"] == "forearm.R"
    assert data["legs"] == {"leg.L": "leg.L", "leg.R": "leg.R"}
    data["bones"]["head"] = None
    path.write_text(json.dumps(data), "utf-8-sig", newline="\r\n")
    carried(rig, donors["person"], "Point", match=str(path))
    assert np.ptp(play(rig, "Point").axes("head"), axis=0).max() < 1e-3
    path.write_text(json.dumps({"version": 1, "bones": {"head": "haed"}}))
    with pytest.raises(CreatureError, match=r"'haed' is not a bone of the donor\. Did you mean 'head'"):
        carried(rig, donors["person"], "Point", match=str(path))


@pytest.mark.parametrize(
    ("donor", "clips", "words"),
    [("person", (), "it has 2 legs, and this one 8"), ("person", ("Wlak",), "no clip 'Wlak'"), ("", (), "--from")],
)
def test_a_refusal_says_why_and_leaves_nothing(donors, donor, clips, words):
    files.new_file()
    rig = add_walker(pairs=4)[0]
    before = contents()
    with pytest.raises(CreatureError, match=words):
        carried(rig, donors.get(donor, ""), *clips)
    assert contents() == before


def test_our_control_rig_takes_a_clip_as_the_bare_skeleton_does(donors):
    files.new_file()
    rig = add_person(arms=35, legs=0.8)
    bones = rig.pose.bones.keys()
    carried(rig, donors["person"], "Walk", "Point")
    plain = [play(rig, name, only=bones).heads() for name in ("Walk", "Point")]
    rigging.run(without_clips(rig))
    carried(rig, donors["person"], "Walk", "Point")
    for name, heads in zip(("Walk", "Point"), plain):
        assert np.abs(play(rig, name, only=bones).heads() - heads).max() < 0.03


@pytest.mark.thorough
def test_a_rigify_rig_takes_a_walk_on_its_controls(donors):
    rig = without_clips(rigify_wolf.add_rigify_wolf())
    carried(rig, donors["sample"], "Walk")
    steps = Steps(rig, "Walk", ends(rig))
    assert steps.slide < 0.05
    assert abs(steps.stride) > 0.6


@pytest.mark.thorough
def test_a_job_file_names_the_donor_with_from(donors, tmp_path):
    files.new_file()
    add_person(arms=30)
    files.save_blend(tmp_path / "in.blend")
    table = {"run": "retarget", "file": "in.blend", "from": donors["person"], "action": "Clap", "out": "out.blend"}
    lines = ["version = 1", "[[job]]", *(f"{name} = {json.dumps(value)}" for name, value in table.items())]
    (tmp_path / "job.toml").write_text("\n".join(lines))
    assert not batch.JOB.run(str(tmp_path / "job.toml"), batch.Settings()).failed
    opened(tmp_path / "out.blend")
    assert bpy.data.actions.keys() == ["Clap"]


def test_a_match_of_version_1_still_counts(donors):
    files.new_file()
    rig = add_person(arms=30)
    carried(rig, donors["person"], "Point", match=str(CHECKOUT / "tests/released/version_1/match.json"))
    assert np.ptp(play(rig, "Point").axes("head"), axis=0).max() < 1e-3


def test_motion_capture_whose_rest_pose_hangs_from_the_origin_stands_on_the_ground(tmp_path):
    rig = add_person()
    rig.data.transform(Matrix.Translation((0, 0, -0.92)))
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.remove(rig.data.edit_bones["root"])
    bpy.ops.object.mode_set(mode="OBJECT")
    for frame, aside in ((1, 0), (20, 0.1)):
        key(rig, "hips", frame, shift=(aside, 0, 0.92))
    bpy.ops.export_anim.bvh(filepath=str(tmp_path / "sway.bvh"), frame_start=1, frame_end=20, root_transform_only=True)
    files.new_file()
    rig = add_person(legs=0.7, arms=30)
    steps = Steps(rig, carried(rig, str(tmp_path / "sway.bvh")).clips[0].action, PERSON_LEGS, on_the_spot=False)
    assert np.abs(steps.heights).max() < 0.03
    assert steps.slide < 0.01


@pytest.mark.parametrize("names", [("mixamo.com", "Take 001"), ("Wave", "Wave:BaseAnimation")])
def test_clips_whose_plain_names_would_be_alike_keep_their_own(tmp_path, names):
    rig = add_person()
    for last, name in zip((9, 15), names):
        rig.animation_data_create().action = None
        key(rig, "arm.L", 1)
        key(rig, "arm.L", last, (0, -70, 0))
        rig.animation_data.action.name, rig.animation_data.action.use_fake_user = name, True
    files.save_blend(tmp_path / "donor.blend")
    files.new_file()
    rig = add_person(legs=1.3)
    for _ in range(2):
        carried(rig, str(tmp_path / "donor.blend"))
    assert {each.name: len(play(rig, each).heads()) for each in bpy.data.actions} == dict(zip(names, (9, 15)))
