"""Saves the panel's settings as a job file, and runs one while the artist works on."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy

from ..creature_tools.errors import CreatureError, explain
from ..creature_tools.jobs.selection import current_rig, picked_clip
from .buttons import Button, FileButton
from .export import EXPORT
from .turns import TURNS
from .ui_state import notices, watching

_POLL_EVERY = 0.1  # seconds between two looks at the workers, so that the progress bar moves smoothly


class BackgroundRun:
    """The job file that runs in the background, its share done, and the page of the last one's report."""

    work: Any = None
    done = 0.0
    page = ""


class _JobFileButton(FileButton):
    topic = "batch"
    filter_glob: bpy.props.StringProperty(default="*.toml", options={"HIDDEN"})

    def suggested_file(self, context: Any) -> str:
        return str(Path(bpy.data.filepath or "job").with_suffix(".toml"))


class CREATURE_OT_save_job(_JobFileButton):
    """Write a job file that bakes this file's turns and exports them, with the panel's settings"""

    bl_idname, bl_label, bl_options = "creature.save_job", "Save Job File", set()

    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})

    @staticmethod
    def disabled_reason(context: Any) -> str:
        return "" if bpy.data.filepath else "Save the .blend file first: the job reads it"

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.batch.job_file import save_turns_and_export

        rig, path = current_rig(context), Path(self.path(".toml"))
        save_turns_and_export(path, rig, picked_clip(rig), TURNS.all_shown(rig), EXPORT.all_shown(rig))
        return f"Saved {path.name}"


class CREATURE_OT_batch(_JobFileButton):
    """Run a job file in the background. It reads the files as they were last saved"""

    bl_idname, bl_label, bl_options = "creature.batch", "Run Job File", set()

    force: bpy.props.BoolProperty(
        name="Redo Everything", description="Also run what is up to date", options={"SKIP_SAVE"}
    )

    @staticmethod
    def disabled_reason(context: Any) -> str:
        return "A job file is running" if BackgroundRun.work else ""

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs import batch

        path, settings = self.path(), batch.Settings(force=self.force)
        if bpy.app.background:
            if (report := batch.run(path, settings)).failed:
                raise CreatureError(report.as_text())
            return report.summary()
        BackgroundRun.work, BackgroundRun.done, BackgroundRun.page = batch.JOB.steps(path, settings), 0.0, ""
        bpy.app.timers.register(_advance, persistent=True)
        return ""


class CREATURE_OT_stop_batch(Button):
    """Stop the job file. The next run goes on from here"""

    bl_idname, bl_label, bl_options = "creature.stop_batch", "Stop", {"INTERNAL"}
    topic = "batch"

    def act(self, context: Any) -> str:
        stop()
        return "Stopped. What was finished is kept"


def _advance() -> float | None:
    try:
        BackgroundRun.done = next(BackgroundRun.work)
        watching.redraw("UI")
        return _POLL_EVERY
    except StopIteration as end:
        BackgroundRun.page = end.value.page
        notice = notices.Notice(end.value.tally(), end.value.failed, notices.ANY_RIG)
    except Exception as error:
        notice = notices.Notice(notices.without_flags(explain(error)), True, notices.ANY_RIG)
    BackgroundRun.work, notices.latest["batch"] = None, notice
    watching.show_in_status_bar(notice.text)
    return None


def stop() -> None:
    watching.stop_timers(_advance)
    if BackgroundRun.work:
        BackgroundRun.work.close()
    BackgroundRun.work = None
