"""Buttons for a rigid prop: its bone, and its place on that."""

from typing import Any

import bpy

from ...creature_tools.jobs.selection import enter_object_mode, select_only
from ...creature_tools.jobs.wardrobe.selection import active_character
from ..buttons import DialogButton
from . import state
from .state import CharacterButton


class CREATURE_OT_prop_bone(CharacterButton, DialogButton):
    """Put this item on a bone, as a rigid prop, for everyone who wears it"""

    bl_idname, bl_label = "creature.prop_bone", "Bone"
    slot: bpy.props.StringProperty(options={"HIDDEN"})
    bone: bpy.props.StringProperty(
        name="Bone",
        description="The bone that carries it; if empty, it is bound as in its own file",
        search=state.bones,
    )
    stays: bpy.props.BoolProperty(
        name="Leave It Where It Is", description="Keep its place on the character. Otherwise it moves to the bone"
    )

    def fill(self, context: Any) -> None:
        from ...creature_tools.jobs.wardrobe import props

        self.bone = props.wearers(active_character(context), self.slot)[0].parent_bone

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import props, workbench

        path = props.set_bone(active_character(context), self.slot, self.bone, self.stays)
        return workbench.follow_files(context, f"Saved {path.name}")


class CREATURE_OT_prop_select(CharacterButton):
    """Select the prop, to move, turn and scale it in the viewport"""

    bl_idname, bl_label = "creature.prop_select", "Move"
    slot: bpy.props.StringProperty()

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import props

        first = props.wearers(active_character(context), self.slot)[0]
        enter_object_mode(context)
        select_only(context, first)
        return "Move it in the viewport, and then press Keep Place"


class CREATURE_OT_prop_place(CharacterButton):
    """Write the place that the prop has been moved to into its item, for everyone who wears it"""

    bl_idname, bl_label = "creature.prop_place", "Keep Place"
    slot: bpy.props.StringProperty()

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import props, workbench

        return workbench.follow_files(context, f"Saved {props.keep_place(active_character(context), self.slot).name}")
