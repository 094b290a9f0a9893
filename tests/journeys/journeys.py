"""Run by a real Blender with a window: a new user's first ten minutes. After `--` come the journey and its paths."""

import json
import os
import sys
import time
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from hands import EXTENSION, Hands, ours, play

hands = Hands(os.environ.get("CREATURE_PICTURES", ""))


def contents():
    rigs = [each for each in bpy.context.scene.objects if each.type == "ARMATURE"]
    return {
        "objects": sorted(bpy.context.scene.objects.keys()),
        "clips": sorted(bpy.data.actions.keys()),
        "bones": {rig.name: rig.data.bones.keys() for rig in rigs},
        "stored": {rig.name: {key: each for key, each in rig.items() if isinstance(each, str)} for rig in rigs},
        "tracks": {rig.name: rig.animation_data.nla_tracks.keys() for rig in rigs if rig.animation_data},
    }


def no_failure():
    failures = [notice.text for notice in ours("operators.ui_state.notices").latest.values() if notice.failed]
    assert not failures, failures


def step(name, *actions):
    """Does it, and then holds that one undo takes it back and one redo brings it again."""
    print("STEP", name, flush=True)
    before = contents()
    for action in actions:
        yield from action
    no_failure()
    after = contents()
    assert after != before, f"'{name}' changed nothing"
    yield from hands.picture(name)
    yield from hands.key("Z", ctrl=True)
    assert contents() == before, f"Undo did not take back '{name}'"
    yield from hands.key("Z", ctrl=True, shift=True)
    assert contents() == after, f"Redo did not bring back '{name}'"


def install(archive):
    yield from hands.key("A")
    yield from hands.key("DEL")
    yield from hands.key("SPACE", ctrl=True)
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        bpy.ops.extensions.package_install_files("INVOKE_DEFAULT")  # what Install from Disk calls
    yield from hands.choose_file(archive)
    while EXTENSION not in bpy.context.preferences.addons:
        yield
    yield from hands.open_tab()


def import_gltf(path):
    yield from hands.search("Import glTF")
    yield from hands.choose_file(path)


def active_rig():
    return ours("creature_tools.jobs.selection").active_rig(bpy.context)


def rename(owner, name):
    """As a field of the Properties editor does."""
    owner.name = name
    bpy.ops.ed.undo_push(message="Rename")
    yield from hands.settle()


def export(folder, *values):
    yield from hands.unfold("export")
    yield from hands.find("creature.export(", *values)
    yield from hands.press("LEFTMOUSE")
    hands.clicks += 2
    os.makedirs(folder)
    yield from hands.choose_file(f"{folder}/")
    no_failure()
    yield from hands.picture("export-all" if values else "export")


def save_and_reopen(folder):
    before = contents()
    yield from hands.key("S", ctrl=True)
    yield from hands.choose_file(f"{folder}/")
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath, load_ui=False)
    yield
    for stored in (each for each in before["stored"].values() if "creature_character" in each):
        record = json.loads(stored["creature_character"])  # the first save gives its wardrobe a relative path
        record["wardrobe"]["path"] = os.path.relpath(record["wardrobe"]["last_seen"], folder)
        stored["creature_character"] = json.dumps(record)
    assert contents() == before


def creature(archive, folder, file=""):
    yield from install(archive)
    yield from import_gltf(file) if file else hands.click("add_sample")
    if file:
        yield from step("detect", hands.click("detect"))
    name = active_rig().name
    yield from rename(active_rig().data.bones[json.loads(active_rig()["creature_anatomy"])["head"]], "Skull")
    yield from rename(next(each for each in bpy.data.actions if each.name.startswith("Walk")), "Walk on")
    yield from hands.unfold("rig")
    yield from step("rig", hands.click("rig"))
    yield from hands.unfold("animate")
    yield from hands.unfold("turns")
    yield from step("turns", hands.click("turns"))
    yield from hands.unfold("neck")
    yield from step("neck", hands.click("neck"))
    yield from hands.unfold("walking")
    yield from hands.unfold("follow")
    yield from step("hills", hands.click("add_hills"))
    yield from step("follow", hands.click("follow"))
    yield from step("drive", hands.click("drive", "record=True"), drive())
    bpy.ops.creature.add_sample_bird("EXEC_DEFAULT", True)
    bpy.context.view_layer.objects.active = bpy.data.objects[name]
    yield from export(f"{folder}/game")
    yield from save_and_reopen(folder)
    return contents()


def game(archive, folder, file="", donor=""):
    """The tutorial: one button, and before it perhaps another creature's clips."""
    yield from install(archive)
    yield from import_gltf(file) if file else hands.click("add_sample")
    yield from hands.picture("creature")
    hands.clicks, hands.waited = 0, 0.0
    if donor:
        for panel in ("animate", "motion", "retarget"):
            yield from hands.unfold(panel)
        yield from step("retarget", ask("retarget", donor))
        yield from hands.unfold("creature")
    os.makedirs(f"{folder}/game")
    if not file:
        before = contents()
        yield from ask("make", f"{folder}/game/", stop_when=lambda: "Walk_start" in bpy.data.actions)
        assert (contents(), os.listdir(f"{folder}/game")) == (before, [])
    yield from step("make", ask("make", f"{folder}/game/"))
    print("TOOK", hands.clicks, "clicks and", round(hands.waited), "seconds of work", flush=True)
    if not donor:
        yield from hands.click("unfold_clip", '"Walk"')
        yield from hands.click("play", '"Walk_0"')
        assert active_rig()["creature_playing"].name == "Walk_0"
        yield from hands.picture("clips")
        yield from hands.click("stop")
    yield from save_and_reopen(folder)
    return contents()


def ask(operator, path, stop_when=None):
    """A button that asks for a path."""
    yield from hands.find(f"creature.{operator}(")
    yield from hands.press("LEFTMOUSE")
    hands.clicks += 2
    yield from hands.choose_file(path, stop_when)


def drive():
    hands.send("W", "PRESS")
    hands.send("A", "PRESS")
    start, deadline = active_rig().location.copy(), time.monotonic() + 30
    while (active_rig().location - start).length < 1.3 and time.monotonic() < deadline:
        yield
    yield from hands.press("RET")
    yield from hands.settle()
    assert active_rig().location == start


def crowd(archive, folder, meshes=""):
    yield from install(archive)
    hands.clicks, hands.waited = 0, 0.0
    yield from hands.unfold("assemble")
    if meshes:
        yield from hands.click("wardrobe_new")
        hands.clicks += 2
        yield from hands.choose_file(f"{meshes}/")
    else:
        yield from hands.click("wardrobe_sample")
    no_failure()
    yield from hands.picture("wardrobe")
    yield from hands.unfold("assemble_tools")
    yield from step("crowd", hands.click("generate"), hands.confirm())
    hands.clicks += 1
    yield from export(f"{folder}/game", "every_armature=True")
    print("TOOK", hands.clicks, "clicks and", round(hands.waited), "seconds of work", flush=True)
    yield from save_and_reopen(folder)
    return contents()


name, *paths = sys.argv[sys.argv.index("--") + 1 :]
play({"creature": creature, "game": game, "crowd": crowd}[name](*paths), seconds=560)
