import base64
import io
import re
import shutil

import bpy
import pytest
from PIL import Image

from creature_tools.errors import CreatureError
from creature_tools.jobs import make
from creature_tools.jobs.make import choosing
from creature_tools.jobs.make.stages import Creature
from creature_tools.jobs.rig_analysis import RigAnalysis
from creature_tools.samples.creature import add_sample
from creature_tools.scene import lookup
from creature_tools.scene.loading import files
from support import real_walks, scratch
from support.disk import holding, snapshot
from support.exports import manifest_of
from support.godot import Project
from support.stick_rig import add_clip, add_triangle, save


def made(file, folder, **settings):
    report = make.run(str(file), make.Settings(str(folder), **settings))
    return report, {each.stage: each.status for each in report.stages}


@pytest.fixture(scope="module")
def first():
    folder = scratch.new_folder()
    files.new_file()
    add_sample()
    bpy.data.batch_remove([bpy.data.actions[name] for name in ("Run", "Idle")])
    bpy.data.actions["Walk"].name = "<i>Walk"
    return folder, made(save(folder / "it.blend"), folder / "game")


@pytest.fixture
def home(first, tmp_path):
    return shutil.copytree(first[0], tmp_path / "moved")


def test_it_does_what_is_missing_and_says_what_it_chose(first):
    folder, (report, stages) = first
    assert (report.gaits, report.idle) == (["<i>Walk"], "Idle")
    assert [name for name, status in stages.items() if status == "made"] == ["idle", "locomotion", "neck", "export"]
    steering = manifest_of(folder / "game")["steering"]
    assert steering["gaits"][0]["starts"]
    assert "<i>Walk_L90" in steering["bases"]
    assert sorted(each.name for each in (folder / "game/source").iterdir()) == [".gdignore", "it.blend", "it.make.json"]


def test_its_page_has_moving_pictures_and_footprints_and_needs_no_other_file(first):
    page = (first[0] / "game/it.html").read_text()
    assert "<i>" not in page
    sources = re.findall(r'src="([^;]*);base64,([^"]*)"', page)
    assert [kind for kind, _ in sources] == ["data:image/gif", "data:image/gif", "data:image/svg+xml"]
    assert Image.open(io.BytesIO(base64.b64decode(sources[0][1]))).n_frames > 20
    assert re.search(r"Walk_stop</td><td>[\d.]+ s</td><td>[\d.]+%", page)


def test_again_it_redoes_only_what_has_changed(home):
    before = snapshot(home)
    assert made(home / "it.blend", home / "game")[1] == {"all": "kept"}
    assert snapshot(home) == before
    (home / "game/it.tscn").unlink()
    assert [it for it, status in made(home / "it.blend", home / "game")[1].items() if status == "made"] == ["export"]
    assert snapshot(home).keys() == before.keys()
    assert all(snapshot(home)[each] == before[each] for each in ("game/source/it.blend", "game/it.html"))


@pytest.mark.thorough
def test_work_in_the_saved_file_goes_out_and_is_never_replaced(home):
    files.open_file(saved := home / "game/source/it.blend")
    add_clip(lookup.find_rig(), "Wave")
    bpy.ops.wm.save_mainfile()
    edited = saved.read_bytes()
    for file in (home / "it.blend", saved):
        assert made(file, home / "game")[1].get("locomotion", "kept") == "kept"
        assert "Wave" in [each["name"] for each in manifest_of(home / "game")["clips"]]
    files.open_file(home / "it.blend")
    add_clip(lookup.find_rig(), "Bow")
    bpy.ops.wm.save_mainfile()
    with pytest.raises(CreatureError, match=r"Both .* have changed"):
        made(home / "it.blend", home / "game")
    assert saved.read_bytes() == edited
    saved.unlink()
    assert made(home / "it.blend", home / "game")[1]["locomotion"] == "made"


@pytest.mark.parametrize("file", ["it.html", "source/it.make.json", "source/it.blend"])
def test_a_file_of_the_users_under_one_of_its_names_stops_it(first, tmp_path, file):
    (tmp_path / "source").mkdir()
    (tmp_path / file).write_text("Mine")
    with pytest.raises(CreatureError, match=f"Cannot write .*{file[-8:]}"):
        made(first[0] / "it.blend", tmp_path)
    assert snapshot(tmp_path) == {file: b"Mine"}


def test_a_failure_leaves_the_folder_as_it_was(home, monkeypatch):
    shutil.copytree(home, home.parent / "other", ignore=shutil.ignore_patterns("game"))
    add_triangle("Shard")
    save(home / "shard.blend")
    before = snapshot(home)
    with pytest.raises(CreatureError, match="was made from"):
        made(home.parent / "other/it.blend", home / "game")
    with pytest.raises(CreatureError, match=r"shard.blend"):
        made(home / "shard.blend", home / "new")
    with pytest.raises(CreatureError, match="no clip 'Crawl'"):
        made(home / "it.blend", home / "game", action="Crawl")
    with holding(monkeypatch, home / "game/source/it.make.json"), pytest.raises(CreatureError, match="Another program"):
        made(home / "it.blend", home / "game", engine="unity")
    assert snapshot(home) == before


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "gaits"),
    [("horse", "Walk Run"), ("knight", "Walking_A Running_A"), ("fox", "Walk Run"), ("ant", "running")],
)
def test_it_picks_the_plainest_walk_and_run(shared, name, gaits):
    assert [it.name for it in choosing.gaits_of(RigAnalysis(real_walks.open_walk(shared, name)[0]))[0]] == gaits.split()


@pytest.mark.thorough
@pytest.mark.parametrize("file", ["bare/horse_mesh.glb", "bare/dog_rigged.glb", "creatures/snake.glb"])
def test_a_mesh_or_a_rig_with_no_gait_ends_under_the_keys_in_godot(assets, godot, tmp_path, file):
    report, stages = made(assets / file, tmp_path)
    assert (stages["skeleton"], stages["gait"]) == ("made" if "mesh" in file else "kept", "made")
    assert manifest_of(tmp_path, (assets / file).stem)["steering"]["gaits"][0]["name"] == report.gaits[0]
    Project(godot, tmp_path).load().check_playground()
    assert not list(tmp_path.rglob("*.blend.import"))


def test_a_skeleton_with_no_skin_gets_the_mesh_round_it():
    rig = add_sample()
    (mesh,) = rig.children
    mesh.parent = None
    mesh.modifiers.clear()
    mesh.vertex_groups.clear()
    work = Creature(rig, make.Settings()).prepare()
    while next(work) < 0.3:
        pass
    work.close()
    assert lookup.meshes_of(rig) == [mesh]
    assert all(each.groups for each in mesh.data.vertices)


@pytest.mark.thorough
def test_godot_gets_all_the_weights_that_it_can_take_and_warnings_call_clips_as_the_game_does(assets, godot, tmp_path):
    report, _ = made(assets / "strangers/man.fbx", tmp_path, action=("Man_Run",))
    assert not [each for each in report.warnings if "weights" in each or "|" in each]
    assert any("'Man_Run_" in each for each in report.warnings)
    assert b"WEIGHTS_1" in (tmp_path / "man.glb").read_bytes()
    Project(godot, tmp_path).load().check_playground()
