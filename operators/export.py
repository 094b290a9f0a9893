"""The buttons of the Export panel, and the export that follows a save."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import bpy

from ..creature_tools.errors import CreatureError
from ..creature_tools.jobs import preferences
from ..creature_tools.jobs.export import SOCKET, Settings
from ..creature_tools.jobs.job import Steps, finish
from ..creature_tools.jobs.selection import current_rig, selected_bones
from .buttons import AskingButton, Button, folder_property
from .job_buttons import JobButton
from .ui_state import notices, watching
from .ui_state.tools import TOOLS

EXPORT = TOOLS["export"]
EXPORTED = "creature_exported"  # on an armature that a save exports again


def _export(rig: bpy.types.Object, settings: Settings) -> Steps[Any]:
    from ..creature_tools.jobs.clips import showing

    others = [each for each in bpy.context.scene.objects if each.type == "ARMATURE" and each != rig]
    if others and not settings.name:  # two creatures in one file must not write over each other
        settings = replace(settings, name=rig.name)
    with showing.set_aside(rig):
        return (yield from EXPORT.job.steps(rig, settings))


class CREATURE_OT_export(AskingButton, JobButton):
    tool = EXPORT
    tooltips = {("every_armature", True): "Export every armature of the scene, each under its own name"}
    directory: folder_property()

    def known_path(self, context: Any) -> str:
        return self.properties.out or EXPORT.shown(current_rig(context), "out")

    def draw(self, context: Any) -> None:
        self.layout.label(text="Choose the folder for the files")

    def take_answer(self, context: Any) -> None:
        if self.directory:
            EXPORT.store(current_rig(context), {"out": self.directory})

    def is_click(self) -> bool:
        return super().is_click() or bool(self.directory)

    def run(self, rig: bpy.types.Object, settings: Any) -> Steps[Any]:
        report = yield from _export(rig, settings)
        if self.is_click() and not rig.library:
            rig[EXPORTED] = True
        return report


class CREATURE_OT_mark_socket(Button):
    """Keep the selected bones in the export, for a game to hang things on"""

    bl_idname, bl_label = "creature.mark_socket", "Mark as Socket"
    topic = "export"
    tooltips = {("keep", False): "The selected bones are no longer sockets"}

    keep: bpy.props.BoolProperty(name="Keep", default=True, options={"SKIP_SAVE"})

    @staticmethod
    def disabled_reason(context: Any) -> str:
        return "" if context.mode == "POSE" else "Select bones in Pose Mode first"

    def act(self, context: Any) -> str:
        rig = current_rig(context)
        if not (names := selected_bones(rig)):
            raise CreatureError("No bone is selected. Select those that a game hangs things on.")
        for name in names:
            rig.pose.bones[name][SOCKET] = self.keep
        return f"{', '.join(names)}: {'kept as sockets' if self.keep else 'no longer sockets'}"


@bpy.app.handlers.persistent
def _after_save(path: str = "", *_: Any) -> None:
    if not preferences.export_on_save() or path != bpy.data.filepath or notices.progress:
        return
    for rig in [each for each in bpy.context.scene.objects if EXPORTED in each]:
        try:
            notice = notices.Notice(finish(_export(rig, Settings(**EXPORT.chosen(rig)))).summary(), rig=rig.name)
        except CreatureError as error:
            notice = notices.Notice(notices.without_flags(str(error)), True, rig.name)
        notices.latest["export"] = notice
        watching.show_in_status_bar(f"{rig.name}: {notice.text}")


def register() -> None:
    bpy.app.handlers.save_post.append(_after_save)


def unregister() -> None:
    bpy.app.handlers.save_post.remove(_after_save)
