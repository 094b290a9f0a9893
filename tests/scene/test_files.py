import json
import os
import re
import signal
from pathlib import Path

import bpy
import pytest

from creature_tools.errors import CreatureError
from creature_tools.jobs import export, on_file
from creature_tools.scene import lookup
from creature_tools.scene.assembly.loading import importing
from creature_tools.scene.level import surroundings
from creature_tools.scene.loading import files
from creature_tools.wardrobe.gltf_files import gltf_document, gltf_with
from creature_tools.wardrobe.mesh_contents import gltf_contents
from support import echo_job, textures
from support.exports import manifest_of
from support.stick_rig import add_clip, add_stick_rig, save


def exported(path):
    """A rig with one 50 fps clip, from frame 1 to 11."""
    bpy.context.scene.render.fps = 50
    add_clip(add_stick_rig(), "Walk")
    if path.suffix == ".blend":
        save(path)
    elif path.suffix == ".bvh":
        bpy.context.view_layer.objects.active = bpy.data.objects["Rig"]
        bpy.ops.export_anim.bvh(filepath=str(path))
    elif path.suffix == ".fbx":
        bpy.ops.export_scene.fbx(filepath=str(path))
    else:
        bpy.ops.export_scene.gltf(filepath=str(path), export_format="GLB" if path.suffix == ".glb" else "GLTF_SEPARATE")
    files.new_file()
    return path


@pytest.mark.parametrize("ending", [each for each in files.ENDINGS if each != ".bvh"])  # which has no skin
def test_every_format_opens_in_silence_at_its_own_rate_with_nothing_added(tmp_path, capfd, ending):
    path = exported(tmp_path / f"a{ending}").rename(tmp_path / f"Bär{ending.upper()}")
    add_stick_rig("Left over")
    capfd.readouterr()
    files.open_file(path)
    assert capfd.readouterr() == ("", "")
    assert sorted(bpy.data.objects.keys()) == ["Rig", "RigSkin"]
    assert bpy.context.scene.render.fps == 50
    assert tuple(lookup.find_action(lookup.find_rig(), "Walk").frame_range) == pytest.approx((1, 11), abs=1e-3)


@pytest.mark.parametrize(("name", "rate", "frames"), [("horse.glb", 30, (1, 29)), ("fox.glb", 24, (0, 17))])
def test_the_scene_takes_the_rate_and_range_of_the_asked_clip(assets, name, rate, frames):
    files.open_file(assets / "creatures" / name, "walk")
    scene = bpy.context.scene
    assert (scene.render.fps, (scene.frame_start, scene.frame_end)) == (rate, frames)


@pytest.mark.parametrize("ending", files.ENDINGS)
def test_a_cut_off_file_is_named_as_such_in_one_line(tmp_path, ending):
    path = exported(tmp_path / f"a{ending}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(CreatureError, match=rf"a\{ending}'.*cut off") as raised:
        files.open_file(path)
    assert "\n" not in str(raised.value)


def test_a_gltf_without_its_buffer_names_the_buffer(tmp_path):
    path = exported(tmp_path / "a.gltf")
    (tmp_path / "a.bin").unlink()
    with pytest.raises(CreatureError, match=r"a\.bin"):
        files.open_file(path)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.glb", None, "does not exist"),
        ("a.blend", b"", "is empty"),
        ("a.obj", b"v 0 0 0", r"only \.blend, \.glb"),
        ("a.blend", b"hello", r"not a \.blend file"),
        ("a.fbx", b"glTF", r"looks like a \.glb"),
        ("a.fbx", b"; FBX 7.4.0 project file", "ASCII"),
        ("a.glb", b"version https://git-lfs", "git lfs pull"),
    ],
)
def test_a_wrong_file_is_refused_before_the_open_one_is_lost(tmp_path, name, content, words):
    add_stick_rig()
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(CreatureError, match=words):
        files.open_file(tmp_path / name)
    assert "Rig" in bpy.data.objects


def test_a_files_scripts_never_run_even_if_the_user_allows_them(tmp_path, monkeypatch):
    script = bpy.data.texts.new("on_load.py")
    script.write(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    script.use_module = True
    path = save(tmp_path / "a.blend")
    monkeypatch.setattr(bpy.context.preferences.filepaths, "use_scripts_auto_execute", True)
    files.open_file(path)
    assert not (tmp_path / "ran").exists()


def test_saving_twice_leaves_one_file_with_the_clips_that_nothing_plays(tmp_path):
    rig = add_stick_rig()
    add_clip(rig, "Walk").use_fake_user = False
    add_clip(rig, "Run")
    files.save_blend(tmp_path / "out.blend")
    files.save_blend(tmp_path / "out.blend")
    assert os.listdir(tmp_path) == ["out.blend"]
    files.open_file(tmp_path / "out.blend")
    assert bpy.data.actions.keys() == ["Run", "Walk"]


def test_all_imported_clips_survive_the_save(assets, tmp_path):
    files.open_file(assets / "creatures" / "trex.fbx")
    files.save_blend(tmp_path / "out.blend")
    files.open_file(tmp_path / "out.blend")
    assert len(lookup.clips_of(lookup.find_rig())) == 6


def add_texture(path):
    image = bpy.data.images.new("Skin", 1, 1)
    image.source, image.filepath, image.use_fake_user = "FILE", path, True


def test_a_relative_texture_is_still_found_from_another_folder(tmp_path):
    (tmp_path / "skin.png").touch()
    add_texture("//skin.png")
    files.open_file(save(tmp_path / "in.blend", relative_remap=False))
    files.save_blend(tmp_path / "far" / "away" / "out.blend")
    files.open_file(tmp_path / "far" / "away" / "out.blend")
    assert Path(bpy.path.abspath(bpy.data.images["Skin"].filepath)).resolve() == tmp_path / "skin.png"


def test_a_texture_that_cannot_be_packed_does_not_stop_the_save(tmp_path):
    add_texture(str(tmp_path / "gone.png"))
    bpy.data.use_autopack = True
    files.save_blend(tmp_path / "out.blend")
    files.open_file(tmp_path / "out.blend")
    assert "Skin" in bpy.data.images


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_open_file_is_not_saved_over_through_a_link(tmp_path, link):
    files.open_file(exported(tmp_path / "in.blend"))
    link(tmp_path / "in.blend", tmp_path / "out.blend")
    with pytest.raises(CreatureError, match="it is an input"):
        files.save_blend(tmp_path / "out.blend")


def as_saved_by_the_next_blender(path, compressed):
    raw = path.read_bytes()
    raw = re.sub(rb"(?<=v)\d{3,4}", lambda it: b"%0*d" % (len(it[0]), int(it[0]) + 1), raw, count=1)
    path.write_bytes(pytest.importorskip("zstandard").compress(raw) if compressed else raw)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("use", ["input", "library", "scene", "part"])
def test_a_file_of_a_newer_blender_is_refused_by_name(tmp_path, use, compressed):
    add_stick_rig()
    newer = save(tmp_path / "newer.blend", compress=False)
    with bpy.data.libraries.load(str(newer), link=True) as (_, wanted):
        wanted.objects = ["Rig"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    save(tmp_path / "linking.blend")
    files.new_file()
    as_saved_by_the_next_blender(newer, compressed)
    read = {
        "input": lambda: files.open_file(newer),
        "library": lambda: files.open_file(tmp_path / "linking.blend"),
        "scene": lambda: surroundings.objects_with(str(newer)).__enter__(),
        "part": lambda: importing.bring_in(newer, clips=False),
    }[use]
    major, minor, _ = bpy.app.version
    with pytest.raises(CreatureError, match=rf"newer\.blend' was saved by Blender {major}\.{minor + 1}"):
        read()
    assert use == "library" or not [*bpy.data.objects, *bpy.data.armatures, *bpy.data.libraries]


def test_looking_into_a_compressed_library_leaves_what_is_linked_from_it(tmp_path):
    add_stick_rig()
    library = save(tmp_path / "library.blend", compress=True)
    files.new_file()
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.meshes = ["RigSkin"]
    before = set(bpy.data.user_map())
    assert files.checked_ending(library) == ".blend"
    assert set(bpy.data.user_map()) == before


@pytest.mark.parametrize("ending", [".glb", ".fbx"])
def test_ctrl_c_inside_an_importer_is_no_fault_of_the_file(tmp_path, monkeypatch, ending):
    path = exported(tmp_path / f"a{ending}")
    inner = "io_scene_fbx.import_fbx.load" if ending == ".fbx" else "io_scene_gltf2.ImportGLTF2.unit_import"
    monkeypatch.setattr(inner, lambda *_, **__: signal.raise_signal(signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            files.open_file(path)
    finally:
        assert signal.signal(signal.SIGINT, signal.SIG_DFL if before is None else before) is signal.default_int_handler


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1251", "utf-16"])
def test_a_gltf_file_is_utf_8_with_or_without_a_byte_order_mark(tmp_path, encoding):
    path = exported(tmp_path / "a.gltf")
    path.write_bytes(path.read_text().replace("RigSkin", "Волк").encode(encoding))
    if encoding == "utf-8-sig":
        files.open_file(path)
        assert "Волк" in bpy.data.objects
    else:
        with pytest.raises(CreatureError, match=r"a\.gltf' is not UTF-8"):
            files.open_file(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("folder", ["Da\u0308ta 1\\", "DA\u0308TA%201/", "D\u00e4ta 1/"])
def test_a_gltf_files_buffer_and_texture_are_found_as_on_the_system_that_wrote_it(tmp_path, folder, encoding):
    bpy.context.scene.render.fps = 50
    add_clip(add_stick_rig(), "Walk")
    (data := tmp_path / "Da\u0308ta 1").mkdir()
    textures.add_texture(bpy.data.objects["RigSkin"], tmp_path / "skin.png")
    bpy.ops.export_scene.gltf(filepath=str(data / "a.gltf"), export_format="GLTF_SEPARATE")
    document = json.loads((data / "a.gltf").read_text())
    for each in (*document["buffers"], *document["images"]):
        each["uri"] = folder + each["uri"]
    (path := tmp_path / "a.gltf").write_text(json.dumps(document), encoding)
    files.open_file(path)
    assert (bpy.context.scene.render.fps, bpy.data.actions[0].frame_range[:]) == (50, pytest.approx((1, 11)))
    assert bpy.data.images["skin"].packed_file.data == (data / "skin.png").read_bytes()
    assert gltf_contents(path).missing_textures == []
    with pytest.raises(CreatureError, match="it is an input, or is read by one"):
        files.check_output(data / "a.bin", [path])


def test_a_glb_files_texture_is_found_in_another_letter_case(tmp_path):
    add_stick_rig()
    textures.add_texture(bpy.data.objects["RigSkin"], tmp_path / "skin.png")
    bpy.ops.export_scene.gltf(filepath=str(path := tmp_path / "a.glb"))
    document = gltf_document(path) | {"images": [{"name": "skin", "uri": "Skin.PNG"}]}
    path.write_bytes(gltf_with(path.read_bytes(), document))
    files.open_file(path)
    assert bpy.data.images["skin"].packed_file.data == (tmp_path / "skin.png").read_bytes()
    assert len(bpy.data.objects["RigSkin"].data.polygons) > 0


def test_a_command_works_in_the_rigs_scene_and_saves_the_active_one(tmp_path):
    add_clip(add_stick_rig(), "Walk", frames=(0, 50))
    home = bpy.context.scene
    home.render.fps, home.unit_settings.scale_length = 50, 0.01
    (bpy.context.window or bpy.context.window_manager.windows[0]).scene = bpy.data.scenes.new("Menu")
    path, seen = str(save(tmp_path / "it.blend")), []

    def make(results, settings):
        seen.append((bpy.context.scene.render.fps, bpy.context.scene.unit_settings.scale_length))
        return echo_job.JOB.make(results, settings)

    on_file.run_on_file(echo_job.JOB._replace(make=make), echo_job.Settings(), path, out=str(tmp_path / "out.blend"))
    assert seen == [(50, pytest.approx(0.01))]
    files.open_file(tmp_path / "out.blend")
    assert bpy.context.scene.name == "Menu"
    on_file.run_on_file(export.JOB, export.Settings(str(tmp_path)), path)
    assert (manifest_of(tmp_path)["frame_rate"], manifest_of(tmp_path)["clips"][0]["length"]) == (50, 1)
