"""Buttons that make and change items."""

from typing import Any

import bpy

from ...creature_tools.jobs.wardrobe.selection import active_character, current_wardrobe
from ..buttons import DialogButton
from . import state
from .state import CharacterButton


def words(text: str) -> list[str]:
    return list(dict.fromkeys(word.strip() for word in text.split(",") if word.strip()))


def _selected_meshes(context: Any) -> list[Any]:
    return [each for each in context.selected_objects if each.type == "MESH"]


class CREATURE_OT_item_new(DialogButton):
    """Save the selected meshes into the wardrobe, as a new item or as another variant of one"""

    bl_idname, bl_label, topic = "creature.item_new", "New Item from Selected", state.TOPIC
    name: bpy.props.StringProperty(name="Name", description="The item's name. One that exists gains a variant")
    slot: bpy.props.StringProperty(name="Slot", description="Where it is worn", search=state.slot_names("mesh"))
    bone: bpy.props.StringProperty(
        name="Bone",
        description="For a rigid prop; if empty, it bends with the body",
        search=state.bones,
        options={"SKIP_SAVE"},
    )
    tags: bpy.props.StringProperty(name="Tags", description="Words for the rules to go by, with commas between")

    @staticmethod
    def disabled_reason(context: Any) -> str:
        if context.mode != "OBJECT":
            return "Switch to Object Mode first"
        return "" if _selected_meshes(context) else "Select the meshes of the part"

    def fill(self, context: Any) -> None:
        from ...creature_tools.jobs.wardrobe import authoring

        self.name, slot, tags = authoring.suggested_item(current_wardrobe(context), _selected_meshes(context)[0].name)
        self.slot, self.tags = slot or self.slot, ", ".join(tags)

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import authoring, workbench

        meshes = _selected_meshes(context)
        wardrobe, rig = current_wardrobe(context), active_character(context) or authoring.nearest_character(meshes[0])
        path = authoring.item_from_meshes(
            wardrobe, meshes, rig, self.name.strip(), self.slot, words(self.tags), self.bone
        )
        return workbench.follow_files(context, f"Saved {path.name}")


class CREATURE_PG_parameter(bpy.types.PropertyGroup):
    kind: bpy.props.StringProperty()
    color: bpy.props.FloatVectorProperty(
        name="Colour",
        description="The colour that this item gives",
        subtype="COLOR_GAMMA",
        default=(1, 1, 1),
        min=0,
        max=1,
    )
    number: bpy.props.FloatProperty(name="Value", description="The value that this item gives")
    image: bpy.props.StringProperty(name="Image", description="The path of an image file")


class CREATURE_OT_item_values(CharacterButton, DialogButton):
    """Make an item for this slot: a set of colours and images, or for a group, a suit of what is now worn in it"""

    bl_idname, bl_label = "creature.item_values", "New Item"
    slot: bpy.props.StringProperty(options={"HIDDEN"})
    name: bpy.props.StringProperty(name="Name", description="The new item's name", options={"SKIP_SAVE"})
    parameters: bpy.props.CollectionProperty(type=CREATURE_PG_parameter, options={"SKIP_SAVE"})

    def fill(self, context: Any) -> None:
        for name, kind in current_wardrobe(context).slots[self.slot].parameters.items():
            row = self.parameters.add()
            row.name, row.kind = name, kind

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        layout.prop(self, "name")
        for row in self.parameters:
            layout.prop(row, row.kind, text=row.name, translate=False)

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import authoring, workbench

        rig, values, images = active_character(context), {}, {}
        for row in self.parameters:
            if row.kind == "color":
                values[row.name] = "#" + bytes(round(255 * each) for each in row.color).hex()
            elif row.kind == "number":
                values[row.name] = round(row.number, 4)
            elif row.image:
                images[row.name] = bpy.path.abspath(row.image)
        path = authoring.item_from_values(rig, self.name.strip(), self.slot, values, images)
        workbench.change(rig, {self.slot: path.stem})
        return f"Saved {path.name}"


class CREATURE_OT_item_tags(CharacterButton, DialogButton):
    """Change the tags of one of the item's variants, which the rules look at"""

    bl_idname, bl_label = "creature.item_tags", "Tags"
    item: bpy.props.StringProperty(options={"HIDDEN"})
    slot: bpy.props.StringProperty(options={"HIDDEN"})
    variant: bpy.props.StringProperty(options={"HIDDEN"})
    tags: bpy.props.StringProperty(name="Tags", description="Words for the rules to go by, with commas between")

    def title(self) -> str:
        return f"Tags of {self.item}: {self.variant}"

    def fill(self, context: Any) -> None:
        item = current_wardrobe(context).item(self.item, self.slot, "Tags")
        self.tags = ", ".join(sorted(tag for each in item.variants if each.name == self.variant for tag in each.tags))

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import workbench

        return workbench.set_tags(context, self.item, self.slot, self.variant, words(self.tags))
