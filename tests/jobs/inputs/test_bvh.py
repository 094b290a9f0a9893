"""A .bvh file opens as Blender's own importer has it, however it was saved, and a broken one is refused by name."""

import json
import re

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from creature_tools import cli
from creature_tools.errors import CreatureError
from creature_tools.jobs import turns
from creature_tools.samples.creature import add_sample
from creature_tools.scene import lookup
from creature_tools.scene.level.surroundings import objects_with
from creature_tools.scene.loading import bvh, files
from support.playing import degrees_between, play

SMALL = """HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Knee
  {
    OFFSET 0 -40 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0 -40 0
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.008333
0 80 0 0 0 0 0 0 0
0 80 5 0 0 0 0 45 0
0 80 10 0 0 0 0 90 0
"""


def opened(path, text):
    path.write_bytes(text.encode())
    files.open_file(path)
    return lookup.find_rig()


def rate():
    return bpy.context.scene.render.fps / bpy.context.scene.render.fps_base


def export_bvh(rig, action, path):
    play(rig, action, samples=1)
    bpy.context.view_layer.objects.active = rig
    first, last = map(round, action.frame_range)
    bpy.ops.export_anim.bvh(filepath=str(path), frame_start=first, frame_end=last)


def test_a_real_take_has_the_frames_axes_and_scale_that_blender_gives_it_and_turns(assets, tmp_path):
    files.open_file(assets / "strangers/cmu_walk.fbx")
    rig = lookup.find_rig()
    rig.data.transform(Matrix.Rotation(-np.pi / 2, 4, "X"))  # a take has Y up, and the exporter keeps the rig's axes
    export_bvh(rig, bpy.data.actions[0], path := tmp_path / "take.bvh")
    files.new_file()
    bpy.ops.import_anim.bvh(filepath=str(path), update_scene_fps=True)
    theirs = play(bpy.context.object, "take", samples=20)
    files.open_file(path)
    ours = play(lookup.find_rig(), "take", samples=20)
    assert (rate(), bpy.data.actions["take"].frame_range[:], bpy.context.scene.frame_end) == (120, (1, 317), 317)
    assert list(ours.matrices) == list(theirs.matrices)
    assert np.allclose(list(ours.matrices.values()), list(theirs.matrices.values()), atol=1e-5)
    turns.run(lookup.find_rig(), turns.Settings("take", angles=(45,)))
    travel = np.diff(play(lookup.find_rig(), "take_0", samples=2).head("Hips"), axis=0)[0]
    assert degrees_between(travel, np.array([0, -1, 0])) < 5


def test_a_batch_exports_the_takes_that_its_pattern_fits(tmp_path, capfd):
    rig = add_sample()
    export_bvh(rig, bpy.data.actions["Walk"], tmp_path / "Walk.BVH")
    (tmp_path / "job.toml").write_text('version = 1\n[[job]]\nrun = "export"\nfile = "*.bvh"\nout = "game"')
    capfd.readouterr()
    assert cli.main(["batch", str(tmp_path / "job.toml"), "--json"]) == 0, capfd.readouterr()
    assert [clip["name"] for clip in json.loads((tmp_path / "game/Walk.manifest.json").read_text())["clips"]] == [
        "Walk"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        SMALL.replace("\n", "\r").replace(" ", "\t"),
        re.sub(r"\n\s*{", " {", SMALL).replace("Frames: ", "Frames : ").replace("\n", " \n\n"),
        SMALL.replace("Hips", "1").replace("Knee", 'Genou "é" 左'),
        re.sub(r" 0 (\d+) 0\n(?=0|$)", r" \1\n", SMALL).replace("3 Zrotation Xrotation Yrotation", "1 Xrotation"),
    ],
    ids=["windows", "tabs", "braces", "names", "hinge"],
)
def test_it_plays_alike_however_it_is_spelt(text, tmp_path):
    rig = opened(tmp_path / "Pas de côté.BVH", text)
    hips, knee = rig.data.bones.keys()
    assert (hips, knee) in [("Hips", "Knee"), ("1", 'Genou_"é"_左')]
    assert np.allclose(play(rig, "Pas de côté").tail(knee)[[0, -1]], [(0, 0, 0), (0, 30, 40)], atol=1e-3)


@pytest.mark.parametrize(
    ("seconds", "fps"),
    [("0.0083", 120), ("8.33E-03", 120), ("3.33e-002", 30), (".0333667", 29.97), ("0.08", 12.5), ("1e-2", 100)],
)
def test_the_scene_takes_its_rate(seconds, fps, tmp_path):
    opened(tmp_path / "take.bvh", SMALL.replace("0.008333", seconds))
    assert rate() == pytest.approx(fps, rel=1e-5)
    assert bpy.data.actions["take"].frame_range[:] == (1, 3)


def test_as_a_scene_it_keeps_its_seconds_and_leaves_the_rate(tmp_path):
    (path := tmp_path / "falconer.bvh").write_text(SMALL)
    bpy.context.scene.render.fps = 60
    with objects_with(str(path)) as objects:
        assert (rate(), objects["falconer"].animation_data.action.frame_range[:]) == (60, (1, 2))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (SMALL[:150], "is cut off"),
        (SMALL[:-8], "line 21: the frame has 6 numbers"),
        (SMALL.replace("Frames: 3", "Frames: 900000000"), "3 of its 900000000 frames"),
        (SMALL.replace("45", "4,5"), "line 20: '4,5' is not a number"),
        (SMALL.replace("45", "nan"), "line 20: 'nan' is not a number"),
        (SMALL.replace("0.008333", "0"), "line 18: the frame time is 0"),
        (SMALL.replace("}\nMOTION", "MOTION"), "'Hips' has no closing"),
        (SMALL.replace("3 Zrotation", "3 Wrotation"), "line 9: 'Wrotation'"),
        (SMALL + "0\n" * 500_000, "the limit for 2 joints is 500000"),
        ("HIERARCHY\n" + "JOINT a {\n" * 6000 + SMALL[SMALL.index("MOTION") :], "over 5000 joints"),
        ("a,b\n1,2\n", "is not a .bvh file inside"),
    ],
    ids=range(11),
)
def test_a_broken_file_is_refused_by_name(text, fault, tmp_path):
    with pytest.raises(CreatureError, match=rf"take\.bvh'.*{re.escape(fault)}"):
        opened(tmp_path / "take.bvh", text)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "take.bvh").open("w") as file:
        file.write(SMALL)
        file.truncate(bvh.MOST_BYTES + 1)
    with pytest.raises(CreatureError, match=r"take\.bvh' is too big"):
        files.open_file(path)
