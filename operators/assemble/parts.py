"""Buttons for a part's own file: editing it on the skeleton, and its LOD settings."""

from typing import Any

import bpy

from ...creature_tools.errors import CreatureError
from ...creature_tools.jobs.wardrobe.selection import active_character, edited_part
from ..buttons import Button, DialogButton
from . import state
from .state import CharacterButton


class CREATURE_OT_part_edit(CharacterButton):
    """Open the part's file on the skeleton, in a scene of its own"""

    bl_idname, bl_label = "creature.part_edit", "Edit Part"
    slot: bpy.props.StringProperty()

    def act(self, context: Any) -> None:
        from ...creature_tools.jobs.wardrobe import live

        window = context.window or context.window_manager.windows[0]
        window.scene = live.edit_part(active_character(context), self.slot)


class _EditingButton(Button):
    topic = state.TOPIC

    @staticmethod
    def disabled_reason(context: Any) -> str:
        return "" if edited_part(context.scene) else "No part is being edited"


class CREATURE_OT_part_save(_EditingButton):
    """Save the edit, beside the part's file if writing over that would lose anything. All who wear it follow"""

    bl_idname, bl_label = "creature.part_save", "Save Part"

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import workbench

        return workbench.save_part(context)


class CREATURE_OT_part_close(_EditingButton):
    """Go back to the characters. What has not been saved is dropped"""

    bl_idname, bl_label = "creature.part_close", "Close Part"

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_confirm(self, event, message="What has not been saved is dropped.")

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import workbench

        return workbench.close_part(context)


class CREATURE_OT_part_lods(CharacterButton, DialogButton):
    """Set how far this part is reduced at each level of detail"""

    bl_idname, bl_label = "creature.part_lods", "LOD Settings"
    slot: bpy.props.StringProperty(options={"HIDDEN"})
    levels: bpy.props.StringProperty(name="Triangles in %", description="One number for each level, such as 50, 25")

    def fill(self, context: Any) -> None:
        from ...creature_tools.jobs.wardrobe import workbench

        self.levels = ", ".join(f"{100 * each:g}" for each in workbench.lod_levels(context, self.slot))

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import workbench

        try:
            levels = [float(each) / 100 for each in self.levels.replace(",", " ").replace("%", " ").split()]
        except ValueError:
            raise CreatureError(f"'{self.levels}' is not a list of numbers. Write it like 50, 25.") from None
        return "Saved " + ", ".join(each.name for each in workbench.store_lod_levels(context, self.slot, levels))
