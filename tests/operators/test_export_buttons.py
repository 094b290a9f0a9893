import tomllib

import bpy

from support.exports import manifest_of


def test_a_save_exports_again_only_if_that_is_preferred(addon, rig, tmp_path):
    rig.creature_export.engine, rig.creature_export.name = "godot", "it"
    bpy.ops.creature.export(directory=str(tmp_path / "game"))
    assert (tmp_path / "game/it.tree.tres").is_file()
    bpy.data.actions["Run"].name = "Dash"
    try:
        for preferred in (False, True):
            addon.preferences.export_on_save = preferred
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "it.blend"))
            assert ("Dash" in [each["name"] for each in manifest_of(tmp_path / "game")["clips"]]) == preferred
    finally:
        addon.preferences.export_on_save = False


def test_the_panels_settings_make_a_job_file_that_runs(rig, tmp_path):
    rig.creature_export.scale, rig.creature_turns.angles = 2, "45"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "it.blend"))
    bpy.ops.creature.save_job(filepath=str(tmp_path / "job.toml"))
    assert tomllib.loads((tmp_path / "job.toml").read_text())["job"][0]["file"] == "it.blend"
    bpy.ops.creature.batch(filepath=str(tmp_path / "job.toml"))
    manifest = manifest_of(tmp_path / "game/it")
    assert (manifest["scale"], "Walk_L45" in [each["name"] for each in manifest["clips"]]) == (2, True)
