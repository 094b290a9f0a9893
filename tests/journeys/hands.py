"""A user at a real Blender window: mouse and keys, as simulated events. Each action is a generator to `yield from`.

Blender does not tell Python where a button lies. So the mouse runs down the sidebar, and asks for the command of
whatever is under it. A panel's heading has no command, so each gets a blank button at its right end as a landmark.
"""

import json
import os
import subprocess
import sys
import time
import traceback

import bpy

EXTENSION = "bl_ext.user_default.creature_tools"
_ROW = 13  # pixels, less than a button's height
_COLUMNS = (0.78, 0.3, 0.55, 0.69, 0.12)  # across the sidebar
_SHOWN_FRAMES, _ZOOMS = {"follow": 330}, {"follow": 4, "crowd": 2}


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    return max(window().screen.areas, key=lambda area: area.width * area.height)


def region(kind):
    return next(each for each in viewport().regions if each.type == kind)


def ours(name):
    return sys.modules[f"{EXTENSION}.{name}"]


def wait(seconds):
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        yield


class Hands:
    def __init__(self, pictures=""):
        self.pictures, self.place, self.drawn = pictures, (0, 0), set()
        self.clicks, self.waited = 0, 0.0

    def send(self, kind, value, **more):
        window().event_simulate(kind, value, x=self.place[0], y=self.place[1], **more)

    def move(self, x, y):
        self.place = round(x), round(y)
        self.send("MOUSEMOVE", "NOTHING")
        yield

    def press(self, key, **modifiers):
        for value in ("PRESS", "RELEASE"):
            self.send(key, value, **modifiers)
            yield
        yield

    def type(self, text):
        for letter in text:
            self.send("A", "PRESS", unicode=letter)
            self.send("A", "RELEASE")
        yield
        yield

    def over_viewport(self):
        main = region("WINDOW")
        for shift in (0, 3):
            yield from self.move(main.x + main.width * 0.3 + shift, main.y + main.height * 0.5)

    def key(self, key, **modifiers):
        """A shortcut, over the 3D view."""
        yield from self.over_viewport()
        yield from self.press(key, **modifiers)
        yield from self.settle()

    def search(self, words):
        """One of Blender's own commands, through F3."""
        yield from self.key("F3")
        yield from self.type(words)
        yield from self.press("RET")
        yield from self.settle()

    def choose_file(self, path, stop_when=None):
        """In the file browser, which has just opened. The work that follows gets an Esc once `stop_when` holds."""
        while viewport().type != "FILE_BROWSER":
            yield
        yield from wait(0.3)
        yield from self.over_viewport()
        yield from self.press("L", ctrl=True)
        yield from self.type(str(path))
        yield from self.press("RET")
        while viewport().type == "FILE_BROWSER":
            yield from wait(0.3)
            if viewport().type == "FILE_BROWSER":
                yield from self.over_viewport()
                yield from self.press("RET")
        start = time.monotonic()
        while stop_when and not stop_when():
            yield
        if stop_when:
            yield from self.press("ESC")
        yield from self.settle()
        self.waited += time.monotonic() - start

    def settle(self):
        """Until no work is running, and the panels show what was last found."""
        for _ in range(3):
            yield
            while f"{EXTENSION}.operators.ui_state.watching" in sys.modules and (
                ours("operators.ui_state.notices").progress
                or bpy.app.timers.is_registered(ours("operators.ui_state.watching")._when_quiet)
            ):
                yield

    def open_tab(self):
        self._add_landmarks()
        if not viewport().spaces.active.show_region_ui:
            yield from self.key("N")
            yield from wait(0.3)
        sidebar = region("UI")
        for y in range(sidebar.y + sidebar.height - 10, sidebar.y, -30):
            if sidebar.active_panel_category == "Creature":
                return (yield from self.settle())
            yield from self.move(sidebar.x + sidebar.width - 10, y)
            yield from self.press("LEFTMOUSE")
        raise AssertionError("The sidebar has no tab called Creature")

    def _add_landmarks(self):
        classes = ours("panels").CLASSES
        panels = [each for each in classes if issubclass(each, bpy.types.Panel)]
        for each in reversed(panels):
            bpy.utils.unregister_class(each)
        for each in panels:
            each.draw_header_preset, each.draw = _landmark, self._watched(each.draw)
            bpy.utils.register_class(each)

    def _watched(self, draw):
        def watched(panel, context):
            self.drawn.add(type(panel).__name__)
            draw(panel, context)

        return watched

    def _command_here(self):
        with bpy.context.temp_override(window=window(), area=viewport(), region=region("UI")):
            if not bpy.ops.ui.copy_python_command_button.poll():
                return ""
            bpy.ops.ui.copy_python_command_button()
        return bpy.context.window_manager.clipboard

    def _is_on(self, parts):
        return (command := self._command_here()) and all(part in command for part in parts)

    def _stay_on(self, parts):
        """In a list, Blender tells of a button only once the mouse has passed it."""
        x, y = self.place
        for back in range(0, 3 * _ROW, 4):
            for _ in range(3):
                yield from self.move(x, y + back)
            if self._is_on(parts):
                return
        raise AssertionError(f"The button that does {parts} has moved")

    def find(self, *parts):
        """Leaves the mouse on the first button whose command holds all `parts`. Scrolls if it must."""
        sidebar = region("UI")
        for column in _COLUMNS:
            x, top, last = sidebar.x + sidebar.width * column, sidebar.y + sidebar.height - 8, None
            yield from self.move(sidebar.x + 12, top - 30)
            yield from self.press("HOME")
            while last != (last := sidebar.view2d.region_to_view(0, 0)[1]):
                for y in range(top, sidebar.y, -_ROW):
                    yield from self.move(x, y)
                    if self._is_on(parts):
                        return (yield from self._stay_on(parts))
                yield from self.move(sidebar.x + 12, top - 30)
                yield from self.press("PAGE_DOWN")
        raise AssertionError(f"No button in the sidebar is enabled and does {parts}")

    def unfold(self, name):
        """Opens a panel, and closes the others of its level, as Ctrl and a click on its heading do."""
        panel = f"CREATURE_PT_{name}"
        for _ in range(2):
            yield from self.find(f'"{panel}"')
            yield from self.move(region("UI").x + 80, self.place[1])
            yield from self.press("LEFTMOUSE", ctrl=True)
            self.drawn.clear()
            yield from wait(0.4)
            ours("operators.ui_state.watching").redraw("UI")
            yield from self.settle()
            if panel in self.drawn:
                self.clicks += 1
                return
        raise AssertionError(f"{panel} does not open")

    def click(self, operator, *values):
        yield from self.find(f"creature.{operator}(", *values)
        yield from self.press("LEFTMOUSE")
        yield from self.settle()

    def confirm(self):
        """The dialog that has just opened under the mouse."""
        yield from wait(0.3)
        for _ in range(3):  # up to its title: over a field, Enter would edit that
            yield from self.move(self.place[0], self.place[1] + 10)
        yield from self.press("RET")
        start = time.monotonic()
        yield from self.settle()
        self.clicks, self.waited = self.clicks + 1, self.waited + time.monotonic() - start

    def picture(self, name):
        if self.pictures:
            scene, frame = bpy.context.scene, bpy.context.scene.frame_current
            scene.frame_set(_SHOWN_FRAMES.get(name, frame))
            yield from self.key("HOME")
            for _ in range(_ZOOMS.get(name, 0)):
                yield from self.key("WHEELUPMOUSE")
            yield from wait(0.5)
            _screenshot(self.pictures, name)
            scene.frame_set(frame)


def _screenshot(folder, name):
    """By ImageMagick, since Blender's own is black on a virtual screen."""
    subprocess.run(["import", "-window", "root", os.path.join(folder, f"{name}.png")], check=False)


def _landmark(panel, _context):
    row = panel.layout.row()
    row.ui_units_x = 3
    row.operator("wm.call_panel", text=" ", emboss=False).name = type(panel).__name__


def play(journey, seconds):
    """Runs `journey` in Blender's main loop, prints what it returns as JSON, and ends Blender."""
    deadline = time.monotonic() + seconds

    def step():
        try:
            if time.monotonic() > deadline:
                journey.throw(TimeoutError("The journey got stuck"))
            next(journey)
            return 0.0
        except StopIteration as stop:
            print("ARRIVED", json.dumps(stop.value), flush=True)
        except Exception:
            traceback.print_exc()
            if folder := os.environ.get("CREATURE_PICTURES"):
                _screenshot(folder, "stuck")
        sys.stderr.flush()
        return os._exit(0)

    preferences = bpy.context.preferences
    preferences.view.show_splash, preferences.view.show_tooltips, preferences.view.smooth_view = False, False, 0
    preferences.view.filebrowser_display_type = "SCREEN"  # a virtual screen has no window manager
    preferences.system.viewport_aa, preferences.system.use_region_overlap = "OFF", False
    bpy.app.timers.register(step, first_interval=0.2, persistent=True)
