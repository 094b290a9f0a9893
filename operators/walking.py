"""Following the scene's path, and driving a creature with the keyboard."""

from __future__ import annotations

import time
from typing import Any

import bpy

from ..creature_tools.jobs.selection import current_clip, current_rig, only_drawn_curve
from .buttons import Button
from .job_buttons import JobButton
from .ui_state.tools import TOOLS

FOLLOW = TOOLS["follow"]
_TICK = 1 / 60  # seconds: a game's frame
_LONGEST_TICK = 0.1  # seconds, so that the creature does not leap after a stall
_GENTLE_TURN = 0.5  # of the wheel without Ctrl, which is the 90° clip
_WAY = {"W": 1, "UP_ARROW": 1, "S": -1, "DOWN_ARROW": -1, "Q": 1j, "E": -1j}
_WHEEL = {"A": 1, "LEFT_ARROW": 1, "D": -1, "RIGHT_ARROW": -1}
_KEYS = "W, S: go. A, D: turn, tighter with Ctrl. Q, E: sidestep. Shift: run. Space: jump. Esc or Enter ends it"


class CREATURE_OT_follow(JobButton):
    tool = FOLLOW

    def implied(self, rig: bpy.types.Object) -> dict[str, Any]:
        return super().implied(rig) | {"path": FOLLOW.shown(rig, "path") or only_drawn_curve(bpy.context.scene)}


class CREATURE_OT_drive(Button):
    """Steer the whole set with the keyboard, as a game would: starts, turns, sidesteps, runs, stops and jumps"""

    bl_idname, bl_label = "creature.drive", "Drive"
    topic = "drive"
    tooltips = {("record", True): "Steer with the keyboard, then keep the way as a path and bake a walk along it"}

    record: bpy.props.BoolProperty(
        name="Record", description="Keep the way as a path, and bake a walk along it", options={"SKIP_SAVE"}
    )

    @staticmethod
    def disabled_reason(context: Any) -> str:
        return "It needs a window" if bpy.app.background else ""

    def invoke(self, context: Any, event: Any) -> set[Any]:
        from ..creature_tools.jobs.walking.drive import Driver

        try:
            self._rig = current_rig(context)
            self._driver = Driver(self._rig, current_clip(self._rig))
        except Exception as error:
            return self.fail(context, error)
        self._held, self._last = set(), time.monotonic()
        self._timer = context.window_manager.event_timer_add(_TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        context.workspace.status_text_set(_KEYS)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if event.type in ("ESC", "RET", "RIGHTMOUSE") and event.value == "PRESS":
            self.cancel(context)
            return self._keep(context)
        if event.type in (*_WAY, *_WHEEL, "SPACE"):
            (self._held.add if event.value == "PRESS" else self._held.discard)(event.type)
        elif event.type == "TIMER":
            seconds, self._last = time.monotonic() - self._last, time.monotonic()
            way, wheel = (sum({keys.get(each, 0) for each in self._held}) for keys in (_WAY, _WHEEL))
            wheel *= 1 if event.ctrl else _GENTLE_TURN
            self._driver.advance(min(seconds, _LONGEST_TICK), way, wheel.real, event.shift, "SPACE" in self._held)
        elif event.type.startswith(("MIDDLEMOUSE", "WHEEL", "TRACKPAD")):
            return {"PASS_THROUGH"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)
        self._driver.stop()

    def _keep(self, context: Any) -> set[Any]:
        if not (path := self.record and self._driver.recorded_path()):
            return {"CANCELLED"}
        FOLLOW.store(self._rig, {"path": (path.name,)})
        try:
            settings = FOLLOW.job.settings(**FOLLOW.chosen(self._rig) | FOLLOW.implied(self._rig))
            return self.succeed(context, FOLLOW.job.run(self._rig, settings).summary())
        except Exception as error:
            self.fail(context, error)
            return {"FINISHED"}  # the path stays
