"""Choosing and saving a tool's presets."""

import contextlib
from typing import Any

import bpy

from ..creature_tools.errors import CreatureError
from ..creature_tools.jobs.selection import current_rig
from .buttons import Button
from .ui_state.tools import TOOLS, Tool
from .ui_state.watching import Watched


def _read_presets(_rig: Any) -> dict[str, dict[str, dict[str, Any]]]:
    """By tool, then by name. A broken file has no values, and says what is wrong when it is chosen."""
    from ..creature_tools.jobs import presets

    found = {}
    for tool in TOOLS.values():
        found[tool.name] = {name: {} for name in presets.preset_names(tool.name)}
        for name in found[tool.name]:
            with contextlib.suppress(CreatureError):
                found[tool.name][name] = _values_of(tool, name)
        with contextlib.suppress(CreatureError):
            tool.preferred = _values_of(tool, "") if found[tool.name] else {}
    return found


def _values_of(tool: Tool, preset: str) -> dict[str, Any]:
    from ..creature_tools.jobs.presets import settings_with

    settings = settings_with(tool.job, preset, {})
    return {name: getattr(settings, name) for name, each in tool.stored_settings.items() if each.in_presets}


PRESETS = Watched(_read_presets)


class _PresetButton(Button):
    bl_options = {"UNDO", "INTERNAL"}

    @property
    def topic(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self.tool

    tool: bpy.props.StringProperty(name="Tool", default="turns", options={"HIDDEN"})
    name: bpy.props.StringProperty(name="Name", description="The preset's name", options={"SKIP_SAVE"})

    def known_tool(self) -> Tool:
        if self.tool not in TOOLS:
            raise CreatureError(f"There is no tool '{self.tool}'. Tools: {', '.join(TOOLS)}.")
        return TOOLS[self.tool]


class CREATURE_OT_use_preset(_PresetButton):
    """Take the settings of this preset"""

    bl_idname, bl_label = "creature.use_preset", "Use Preset"

    def act(self, context: Any) -> None:
        tool = self.known_tool()
        tool.store(current_rig(context), _values_of(tool, self.name))


class CREATURE_OT_save_preset(_PresetButton):
    """Save these settings as a preset of your own"""

    bl_idname, bl_label = "creature.save_preset", "Save Preset"
    bl_options = {"INTERNAL"}
    bl_property = "name"

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Save")

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.presets import save_preset, settings_with

        tool = self.known_tool()
        path = save_preset(tool.job, self.name, settings_with(tool.job, "", tool.chosen(current_rig(context))))
        return f"Saved the preset '{path.stem}' in {path.parent}"
