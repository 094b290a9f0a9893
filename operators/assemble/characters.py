"""Buttons for one character: adding it, changing its slots, saving and exporting it."""

from pathlib import Path
from typing import Any

import bpy

from ...creature_tools.jobs.job import Steps
from ...creature_tools.jobs.wardrobe.selection import active_character, current_wardrobe
from ..buttons import Button, DialogButton, FileButton, LongButton
from . import state
from .state import CharacterButton


class CREATURE_OT_character_add(LongButton):
    """Assemble this character in the scene"""

    bl_idname, bl_label, topic = "creature.character_add", "Add Character", state.TOPIC
    name: bpy.props.StringProperty(
        description="A character of the wardrobe; if empty, a new one", options={"SKIP_SAVE"}
    )

    def steps(self, context: Any) -> Steps[str]:
        from ...creature_tools.jobs.wardrobe import workbench

        wardrobe = current_wardrobe(context)
        path = wardrobe.item(self.name, wardrobe.name, "Add Character").path if self.name else None
        return (yield from workbench.show_characters(context, wardrobe, [path]))


class CREATURE_OT_slot_set(CharacterButton):
    """Give the slot this value"""

    bl_idname, bl_label = "creature.slot_set", "Set Slot"
    slot: bpy.props.StringProperty()
    value: bpy.props.StringProperty(description="An item or a value; if empty, nothing", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return f"Set {properties.slot} to {properties.value}" if properties.value else f"Empty {properties.slot}"

    def act(self, context: Any) -> None:
        from ...creature_tools.jobs.wardrobe import workbench

        kind = workbench.set_slot(context, self.slot, self.value)
        shading = getattr(context.space_data, "shading", None)
        if kind == "material" and shading and shading.type == "SOLID":
            shading.type = "MATERIAL"  # or nothing would seem to happen


class CREATURE_OT_slot_open(Button):
    """Pick an item for this slot, and see which of its variants the rules chose"""

    bl_idname, bl_label, topic, bl_options = "creature.slot_open", "Pick", state.TOPIC, {"INTERNAL"}
    slot: bpy.props.StringProperty()

    def act(self, context: Any) -> None:
        picker = getattr(context.window_manager, state.PICKER)
        picker.slot, picker.search = "" if picker.slot == self.slot else self.slot, ""


class CREATURE_OT_character_save(CharacterButton):
    """Write the changes into the character's own file"""

    bl_idname, bl_label = "creature.character_save", "Save"

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import live

        return f"Saved {live.save(active_character(context)).name}"


class CREATURE_OT_character_save_as(CharacterButton, DialogButton):
    """Save this as a new character of the wardrobe"""

    bl_idname, bl_label = "creature.character_save_as", "Save As"
    name: bpy.props.StringProperty(name="Name", description="The new character's name")

    def fill(self, context: Any) -> None:
        self.name = active_character(context).name

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import live

        return f"Saved {live.save(active_character(context), self.name.strip() or ' ').name}"


class CREATURE_OT_character_revert(CharacterButton):
    """Drop the changes that have not been saved"""

    bl_idname, bl_label = "creature.character_revert", "Revert"

    def act(self, context: Any) -> None:
        from ...creature_tools.jobs.wardrobe import workbench

        workbench.revert(active_character(context))


class CREATURE_OT_character_export(CharacterButton, FileButton):
    """Write the character as a .glb or .fbx file, without its covered faces"""

    bl_idname, bl_label = "creature.character_export", "Export Character"
    filter_glob: bpy.props.StringProperty(default="*.glb;*.fbx", options={"HIDDEN"})
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    merge: bpy.props.BoolProperty(
        name="Merge Parts", description="Join the parts into one mesh, with one texture atlas"
    )
    lods: bpy.props.BoolProperty(
        name="Levels of Detail", description="Add levels of detail, by each mesh's stored settings"
    )
    clips: bpy.props.BoolProperty(name="Clips", description="Include the skeleton's clips", default=True)

    def suggested_file(self, context: Any) -> str:
        return f"{bpy.path.clean_name(active_character(context).name)}.glb"

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.export import single_file

        path = Path(self.path())
        warnings = single_file.export_character(active_character(context), path, self.merge, self.lods, self.clips)
        return " ".join([f"Exported {path.name}.", *warnings[:1]])
