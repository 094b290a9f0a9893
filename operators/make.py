"""The first button: all that is missing between the active mesh or rig and a creature in a game."""

from __future__ import annotations

from typing import Any

import bpy

from ..creature_tools.jobs.job import Steps, share
from ..creature_tools.jobs.make import Settings
from ..creature_tools.jobs.selection import active_rig, current_rig, enter_object_mode, select_only
from ..creature_tools.jobs.settings import settings_of
from .buttons import AskingButton, folder_property
from .export import EXPORT, EXPORTED
from .skeleton import HINTS
from .ui_state.properties import from_property, property_for

_SETTINGS = {each.name: each for each in settings_of(Settings)}
PAGE = "creature_page"  # on the window manager: the last one that was written


class CREATURE_OT_make(AskingButton):
    """Do all that is missing: skeleton, gait, locomotion set, neck layers, export, and a page that shows the result"""

    bl_idname, bl_label = "creature.make", "Make Game Creature"
    topic = "make"
    __annotations__ = {name: property_for(each) for name, each in _SETTINGS.items()} | {"directory": folder_property()}
    _has_changed = False

    @staticmethod
    def disabled_reason(context: Any) -> str:
        return "Leave Edit Mode first" if context.mode.startswith("EDIT") else ""

    def known_path(self, context: Any) -> str:
        rig = active_rig(context)
        if rig and not self.properties.is_property_set("engine") and EXPORT.stored(rig).is_property_set("engine"):
            self.engine = EXPORT.shown(rig, "engine")
        return self.out or (EXPORT.shown(rig, "out") if rig else "")

    def take_answer(self, context: Any) -> None:
        self.out = self.properties.directory or self.out

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.label(text="Choose the folder for the game's files")
        layout.prop(self, "engine")

    def steps(self, context: Any) -> Steps[str]:
        from ..creature_tools.jobs.make import work
        from ..creature_tools.jobs.make.stages import Creature
        from ..creature_tools.jobs.skeleton.work import creature_meshes, meshes_around

        values = {name: from_property(each, getattr(self, name)) for name, each in _SETTINGS.items()}
        hints = (each for each in HINTS if self.options.is_invoke and not self.properties.is_property_set(each))
        values |= {name: getattr(context.window_manager.creature_skeleton, name) for name in hints}
        active = context.view_layer.objects.active
        picked = [each for each in context.selected_objects if each.type == "MESH"] or [active]
        is_bare = not (values["armature"] or active_rig(context)) and active and active.type == "MESH"
        rig = None if is_bare else current_rig(context, values["armature"])
        values["out"] = values["out"] or (EXPORT.shown(rig, "out") if rig else "")
        settings = Settings(**values)
        meshes = [] if rig else creature_meshes(settings.mesh) if settings.mesh else meshes_around(picked)
        is_alone = not any(each.type == "ARMATURE" and each != rig for each in context.scene.objects)
        name = (
            (rig and EXPORT.shown(rig, "name"))
            or (is_alone and bpy.path.display_name_from_filepath(bpy.data.filepath))
            or (rig or active).name
        )
        place, creature = work.place_of(settings, name), Creature(rig, settings)
        bpy.ops.ed.undo_push(message="Before Make")
        try:
            enter_object_mode(context)
            yield from share(creature.prepare(meshes), 0, 0.55)
            report = yield from share(work.delivered(creature, place), 0.55, 0.45)
        except BaseException:
            self._has_changed = creature.is_changed
            raise
        EXPORT.store(creature.rig, {"out": settings.out, "engine": settings.engine, "name": place.name})
        EXPORT.store(creature.rig, {"playground": settings.engine == "godot"})
        creature.rig[EXPORTED], context.window_manager[PAGE] = True, report.page
        select_only(context, creature.rig)
        return report.summary()

    def succeed(self, context: Any, text: str) -> set[Any]:
        self._take_back()
        return super().succeed(context, text)

    def fail(self, context: Any, error: Exception) -> set[Any]:
        self._take_back()
        return super().fail(context, error)

    def _take_back(self) -> None:
        """Its stages change the file one by one, so only Blender's undo can take all of them back."""
        if self._has_changed and bpy.context.preferences.edit.undo_steps:
            self._has_changed = False
            bpy.ops.ed.undo_push(message="Unfinished Make")
            bpy.ops.ed.undo()
