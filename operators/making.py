"""Making a gait, which Blender's redo panel then adjusts while it plays."""

from __future__ import annotations

from typing import Any

from ..creature_tools.errors import CreatureError
from ..creature_tools.jobs.selection import current_rig
from .job_buttons import JobButton
from .ui_state.properties import from_property, to_property
from .ui_state.tools import TOOLS

GAIT = TOOLS["gait"]
_SLIDERS = [name for name, each in GAIT.stored_settings.items() if each.kind == "number"]


class CREATURE_OT_gait(JobButton):
    tool = GAIT
    bl_options = {"REGISTER", "UNDO"}

    def invoke(self, context: Any, event: Any) -> set[Any]:
        """The panel's values become the operator's own, since a redo has only those. It is too quick to need Esc."""
        properties: Any = self.properties
        try:
            shown = GAIT.all_shown(current_rig(context, properties.armature))
        except CreatureError as error:
            return self.fail(context, error)
        for name, value in shown.items():
            setting = GAIT.settings[name]
            if not (properties.is_property_set(name) or (properties.preset and setting.in_presets)):
                setattr(properties, name, to_property(setting, value))
        return self.execute(context)

    def act(self, context: Any) -> str:
        text, properties = super().act(context), self.properties
        if self.options.is_repeat:  # so that the next click starts from what was dialled in
            rig = current_rig(context, self.properties.armature)
            values = {name: from_property(GAIT.settings[name], getattr(properties, name)) for name in _SLIDERS}
            GAIT.store(rig, {name: value for name, value in values.items() if value != GAIT.shown(rig, name)})
        return text

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        for name in _SLIDERS:
            if not GAIT.settings[name].is_automatic(getattr(self, name)):
                layout.prop(self, name)
