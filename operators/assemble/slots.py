"""Buttons that add, rename, move and remove a wardrobe's slots."""

from typing import Any

import bpy

from ..buttons import Button, DialogButton
from . import state
from .items import words

_KINDS = [
    ("mesh", "Part", "Takes an item with meshes"),
    ("enum", "Choice", "One of a few values, such as a gender, to which rules match tags"),
    ("boolean", "Switch", "On or off"),
    ("number", "Shape", "Sets the shape keys of its name, which clothes follow"),
    ("height", "Height", "Scales the whole character"),
    ("build", "Build", "Makes body and clothes heavier or slighter, with no shape keys of their own"),
    ("material", "Colours", "Takes a palette"),
    ("group", "Group", "Takes an item that sets the slots in it, such as a suit"),
]


class CREATURE_OT_slot_add(DialogButton):
    """Add a slot to the wardrobe: a place for a part, a choice, a shape or colours"""

    bl_idname, bl_label, topic = "creature.slot_add", "Add Slot", state.TOPIC
    name: bpy.props.StringProperty(name="Name", description="The new slot's name", options={"SKIP_SAVE"})
    kind: bpy.props.EnumProperty(name="Type", description="What the slot takes", items=_KINDS)
    group: bpy.props.StringProperty(
        name="In Group",
        description="The group that it belongs to, such as a suit; if empty, none",
        search=state.slot_names("group"),
        options={"SKIP_SAVE"},
    )
    required: bpy.props.BoolProperty(name="Required", description="Every character has one", options={"SKIP_SAVE"})
    layer: bpy.props.IntProperty(
        name="Layer", description="A part on a higher layer hides what it covers of a lower one", default=1
    )
    names: bpy.props.StringProperty(name="Names", description="The names of its values or colours, with commas between")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        own = {"mesh": ["required", "layer"][: 2 - self.required], "enum": ["names"], "material": ["names"]}
        for name in ("name", "kind", *own.get(self.kind, ()), "group"):
            layout.prop(self, name)

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import format_edits

        entry = format_edits.slot_entry(self.kind, self.required, self.layer, words(self.names))
        return format_edits.add_slot(context, self.name, entry, self.group)


class CREATURE_OT_slot_rename(DialogButton):
    """Rename the slot, in every item, character, rule and generator of the wardrobe"""

    bl_idname, bl_label, topic = "creature.slot_rename", "Rename Slot", state.TOPIC
    slot: bpy.props.StringProperty(options={"HIDDEN"})
    name: bpy.props.StringProperty(name="Name", description="The slot's new name")

    def fill(self, context: Any) -> None:
        self.name = self.slot

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import format_edits

        return format_edits.rename_slot(context, self.slot, self.name)


class CREATURE_OT_slot_move(Button):
    """Move the slot up or down in the list"""

    bl_idname, bl_label, topic = "creature.slot_move", "Move Slot", state.TOPIC
    tooltips = {("steps", -1): "Move the slot up the list", ("steps", 1): "Move the slot down the list"}
    slot: bpy.props.StringProperty()
    steps: bpy.props.IntProperty(description="Down the list; below 0, up")

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import format_edits

        return format_edits.move_slot(context, self.slot, self.steps)


class CREATURE_OT_slot_remove(Button):
    """Remove a slot that nothing uses"""

    bl_idname, bl_label, topic = "creature.slot_remove", "Remove Slot", state.TOPIC
    slot: bpy.props.StringProperty()

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_confirm(self, event)

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import format_edits

        return format_edits.remove_slot(context, self.slot)
