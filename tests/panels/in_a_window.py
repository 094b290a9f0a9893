"""Run by a real Blender with a window: clicks through the tab, and prints what was drawn as JSON."""

import json
import os
import sys
import time
import traceback
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).resolve().parents[1]))
from support import clay
from support.extension import enabled_extension, extension_module

window = bpy.context.window_manager.windows[0]
area = next(each for each in window.screen.areas if each.type == "VIEW_3D")
sidebar = next(each for each in area.regions if each.type == "UI")
drawn, seen = set(), {}


def watch(owner, name, label):
    draw = getattr(owner, name)

    def watched(self, context):
        draw(self, context)
        drawn.add(label)

    setattr(owner, name, watched)


def click(name, **values):
    with bpy.context.temp_override(window=window, area=area, region=sidebar):
        return getattr(bpy.ops.creature, name)("INVOKE_DEFAULT", True, **values)


def settle():
    """Until no work is running, and the panels have drawn what was last found."""
    watching, notices = extension_module("operators.ui_state.watching"), extension_module("operators.ui_state.notices")
    for _ in range(2):
        yield
        while notices.progress or bpy.app.timers.is_registered(watching._when_quiet):
            yield


def visit():
    classes = extension_module("panels").CLASSES
    panels = [each for each in classes if issubclass(each, bpy.types.Panel)]
    seen["panels"] = sorted(each.__name__ for each in panels)
    for each in reversed(panels):
        bpy.utils.unregister_class(each)
    for each in panels:
        each.bl_options = set()
        watch(each, "draw", each.__name__)
        bpy.utils.register_class(each)
    overlay, notices = extension_module("panels.viewport.overlay"), extension_module("operators.ui_state.notices")
    draw_lines = overlay.draw_lines
    overlay.draw_lines = lambda lines, part, width: (draw_lines(lines, part, width), drawn.add(part))
    bpy.data.batch_remove(list(bpy.data.objects))
    area.spaces.active.show_region_ui = True
    while sidebar.is_property_readonly("active_panel_category") or sidebar.active_panel_category == "UNSUPPORTED":
        yield
    sidebar.active_panel_category = "Creature"
    area.tag_redraw()
    yield from settle()
    bpy.context.view_layer.objects.active = bare = clay.add_boxes(clay.THINGS["crate"])
    yield from settle()
    bpy.data.objects.remove(bare)
    bpy.context.window_manager.creature_browser.shows_all_tools = True
    click("add_sample")
    yield from settle()

    click("turns")
    window.event_simulate("ESC", "PRESS")
    yield from settle()
    seen["after Esc"] = sorted(bpy.data.actions.keys())

    click("turns", action="Idle")
    yield from settle()
    seen["error"] = notices.latest["turns"].text

    bpy.context.view_layer.objects.active.creature_turns.angles = "60"
    click("turns")
    yield from settle()
    seen["after Bake"] = sorted(bpy.data.actions.keys())
    click("polish", action="Walk_L60")
    click("remove_leg", leg="hind.L")
    yield from settle()
    with bpy.context.temp_override(window=window, area=area):
        for _ in range(3):
            bpy.ops.ed.undo()
    yield from settle()
    seen["after three undos"] = sorted(bpy.data.actions.keys())

    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    click("export")
    for wanted in ("FILE_BROWSER", "VIEW_3D"):  # Esc closes it
        while wanted not in [each.type for each in window.screen.areas]:
            yield
        for number, key in enumerate([("MOUSEMOVE", "NOTHING")] * 2 + [("ESC", "PRESS"), ("ESC", "RELEASE")]):
            window.event_simulate(*key, x=400 + number, y=300)
            yield

    click("rig")
    yield from settle()
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.object.mode_set(mode="POSE")
    click("rig_snap", to="IK")
    extension_module("panels.viewport.stretch").draw_lines = lambda *line: (draw_lines(*line), drawn.add("stretch"))
    yield from settle()
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.object.mode_set(mode="OBJECT")
    click("wardrobe_sample")
    yield from settle()
    click("slot_open", slot="hood")
    yield from settle()

    with bpy.context.temp_override(window=window, area=area, region=sidebar):
        for each in classes:
            if issubclass(each, bpy.types.Menu):
                bpy.ops.wm.call_menu(name=each.__name__)
    yield
    seen["drawn"] = sorted(drawn)


def step():
    try:
        if time.monotonic() < deadline:
            next(work)
            return 0.03
    except StopIteration:
        print("SEEN", json.dumps(seen), flush=True)
    except Exception:
        traceback.print_exc()
    sys.stderr.flush()
    return os._exit(0)


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.system.viewport_aa = "OFF"
extension = enabled_extension(Path(sys.argv[-1]))
extension.__enter__()
work, deadline = visit(), time.monotonic() + 90
bpy.app.timers.register(step, persistent=True)
