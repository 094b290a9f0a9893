"""What all our buttons share: one undo step, and results and errors in the panel and the status bar."""

from __future__ import annotations

import time
import traceback
from typing import Any, ClassVar

import bpy

from ..creature_tools.errors import CreatureError, WouldLoseWork
from ..creature_tools.jobs.job import Steps, finish
from ..creature_tools.jobs.selection import active_rig
from ..creature_tools.outputs import with_ending
from .ui_state import notices, watching

_SLICE = 0.05  # seconds of work between two looks at the keyboard, so that Esc feels immediate
_WORK_PER_REDRAW, _LONGEST_SLICE = 4, 0.6  # where a scene is slow to draw, a slice is so many times that, up to this
_GAP = 0.01  # seconds between two slices at the least, in which Blender redraws


class Button(bpy.types.Operator):
    """Quick work. A subclass gives `topic` and `act`, and may add to `disabled_reason`."""

    bl_options = {"UNDO"}
    topic = ""  # the panel that shows its notices
    tooltips: ClassVar[dict[tuple[str, Any], str]] = {}  # by a property and its value, where that makes another button

    @staticmethod
    def disabled_reason(context: Any) -> str:
        """Why the button is disabled, if it is. This runs on every redraw."""
        return ""

    def act(self, context: Any) -> str | None:
        """Does the work or raises a CreatureError, and returns a line about it, or nothing."""
        raise NotImplementedError

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return next((text for (name, value), text in cls.tooltips.items() if getattr(properties, name) == value), "")

    @classmethod
    def poll(cls, context: Any) -> bool:
        if reason := cls.disabled_reason(context):
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Any) -> set[Any]:
        try:
            return self.succeed(context, self.act(context) or "")
        except Exception as error:
            return self.fail(context, error)

    def succeed(self, context: Any, text: str) -> set[Any]:
        self._post(context, text, failed=False)
        if text:
            self.report({"INFO"}, text)
        return {"FINISHED"}

    def fail(self, context: Any, error: Exception) -> set[Any]:
        text = notices.without_flags(str(error))
        if not isinstance(error, CreatureError):
            traceback.print_exception(error)
            text = f"A fault in Creature Tools: {error!r}. Please report it, with the console's output."
        can_replace = isinstance(error, WouldLoseWork) and hasattr(self.properties, "replace")
        self._post(context, text, failed=True, retry=self._replacing() if can_replace else None)
        # An error is a pop-up after a click, and the exception that a script needs.
        self.report({"WARNING" if self.options.is_invoke else "ERROR"}, text)
        return {"CANCELLED"}

    def _replacing(self) -> tuple[str, dict[str, Any]]:
        properties: Any = self.properties
        names = (each.identifier for each in properties.bl_rna.properties if not each.is_readonly)
        given = {name: getattr(properties, name) for name in names if properties.is_property_set(name)}
        return type(self).bl_idname, given | {"replace": True}

    def _post(self, context: Any, text: str, failed: bool, retry: Any = None) -> None:
        rig = active_rig(context)
        notices.latest[self.topic] = notices.Notice(text, failed, rig.name if rig else "", retry)
        watching.changed()


class DialogButton(Button):
    """Asks for its properties first, which `fill` starts off."""

    width = 300  # pixels

    def fill(self, context: Any) -> None:
        pass

    def title(self) -> str:
        return self.bl_label

    def invoke(self, context: Any, event: Any) -> set[Any]:
        try:
            self.fill(context)
        except Exception as error:
            return self.fail(context, error)
        return context.window_manager.invoke_props_dialog(self, width=self.width, title=self.title())


class FileButton(Button):
    """Asks for its `filepath` in the file browser first, which starts at `suggested_file`."""

    filepath: bpy.props.StringProperty(name="File", subtype="FILE_PATH", options={"SKIP_SAVE"})

    def suggested_file(self, context: Any) -> str:
        raise NotImplementedError

    def invoke(self, context: Any, event: Any) -> set[Any]:
        self.filepath = self.filepath or self.suggested_file(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def path(self, ending: str = "") -> str:
        """Absolute, and with `ending` for a file that is to be written."""
        if not bpy.path.basename(self.filepath):
            raise CreatureError("No file was named. Choose one.")
        path = bpy.path.abspath(self.filepath)
        return with_ending(path, ending) if ending else path


class LongButton(Button):
    """Work in `steps`: with progress and Esc after a click, and straight through for a script."""

    _has_asked = False  # a click opened a dialog or the file browser, which then calls `execute` or `cancel`
    _timer: Any = None  # while the work runs

    def steps(self, context: Any) -> Steps[str]:
        raise NotImplementedError

    @staticmethod
    def disabled_reason(context: Any) -> str:
        return "Leave Edit Mode first" if context.mode == "EDIT_ARMATURE" else ""

    def act(self, context: Any) -> str:
        return finish(self.steps(context))

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return self._start(context)

    def execute(self, context: Any) -> set[Any]:
        return self._start(context) if self._has_asked else super().execute(context)

    def _start(self, context: Any) -> set[Any]:
        self._work = self.steps(bpy.context)
        self._timer = context.window_manager.event_timer_add(_GAP, window=context.window)
        context.window_manager.modal_handler_add(self)
        context.window.cursor_modal_set("WAIT")
        self._show_progress(context, 0)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        """Keeps every other event to itself: the work holds data that an edit or an undo would free."""
        if event.type == "ESC":
            self.cancel(context)
            self.succeed(context, "Stopped. Nothing was changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        try:
            away = time.monotonic() - self._paused
            until, done = time.monotonic() + min(max(_SLICE, _WORK_PER_REDRAW * away), _LONGEST_SLICE), next(self._work)
            while time.monotonic() < until:
                done = next(self._work)
        except StopIteration as stop:
            self.cancel(context)
            return self.succeed(context, stop.value)
        except Exception as error:
            self.cancel(context)
            return self.fail(context, error)
        self._show_progress(context, done)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        if not self._timer:
            return
        notices.progress.pop(self.topic, None)
        context.window_manager.event_timer_remove(self._timer)
        if context.window:
            context.window.cursor_modal_restore()
            context.workspace.status_text_set(None)
        self._work.close()

    def _show_progress(self, context: Any, done: float) -> None:
        notices.progress[self.topic], self._paused = done, time.monotonic()
        context.workspace.status_text_set(f"{self.bl_label}: {done:.0%}. Esc stops it")
        watching.redraw("UI")


class LongDialogButton(DialogButton, LongButton):
    """Asks for its properties, and then works with progress and Esc."""

    def invoke(self, context: Any, event: Any) -> set[Any]:
        self._has_asked = True
        return super().invoke(context, event)


class AskingButton(LongButton):
    """Long work that needs a path: a click asks for it in the file browser first, unless it is known."""

    def known_path(self, context: Any) -> str:
        raise NotImplementedError

    def take_answer(self, context: Any) -> None:
        """Keeps what the file browser put into the subclass's `directory` or `filepath`."""

    def invoke(self, context: Any, event: Any) -> set[Any]:
        try:
            if self.known_path(context):
                return super().invoke(context, event)
        except CreatureError as error:
            return self.fail(context, error)
        self._has_asked = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[Any]:
        self.take_answer(context)
        return super().execute(context)


def folder_property() -> Any:
    return bpy.props.StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
