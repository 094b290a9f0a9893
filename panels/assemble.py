"""The Assemble panel: wardrobe, character and the tree of slots."""

from typing import Any

import bpy

from ..creature_tools.jobs.wardrobe.selection import active_character, edited_part
from ..operators.assemble import background, state
from .widgets.base import (
    SidePanel,
    draw_button,
    draw_error,
    draw_main_button,
    draw_notice,
    draw_progress,
    draw_text,
    labelled,
)

_MOST_SHOWN = 12  # items in the picker, and findings: about what fits a screen
_MOST_WARNINGS = 3  # so that the panels below stay in sight
_ICONS = {
    "mesh": "MESH_DATA",
    "enum": "PRESET",
    "boolean": "CHECKBOX_HLT",
    "number": "SHAPEKEY_DATA",
    "material": "MATERIAL",
    "group": "OUTLINER_COLLECTION",
}


def _status(context: Any) -> Any:
    return state.STATUS.get(active_character(context))


def _title(name: str) -> str:
    return name[:1].upper() + name[1:].replace("_", " ")


class CREATURE_MT_wardrobes(bpy.types.Menu):
    """The folder of parts and rules to build characters from"""

    bl_label = "Wardrobe"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for path in getattr(_status(context), "wardrobes", ()):
            draw_button(layout, "creature.wardrobe_open", {"directory": str(path.parent)}, text=path.parent.name)
        layout.separator()
        layout.operator("creature.wardrobe_open", text="Open Folder…", icon="FILE_FOLDER")
        layout.operator("creature.wardrobe_new", text="Start from a Folder of Meshes…", icon="ADD")
        draw_button(layout, "creature.wardrobe_sample", {"preset": "sample"}, text="Sample: People")
        draw_button(layout, "creature.wardrobe_sample", {"preset": "sample-armour"}, text="Sample: Creature Armour")


class CREATURE_MT_characters(bpy.types.Menu):
    """Add a character of the wardrobe to the scene, or a new one"""

    bl_label, bl_options = "Character", {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        status = _status(context)
        layout.operator("creature.character_add", text="New Character", icon="ADD")
        for name in status.items.get(status.wardrobe.name, ()) if status and status.wardrobe else ():
            draw_button(layout, "creature.character_add", {"name": name}, text=name, translate=False)


class CREATURE_UL_choices(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, data: Any, item: Any, icon: Any, holder: Any, name: Any) -> None:  # type: ignore[override]
        layout.active = item.weight > 0
        layout.label(text="Nothing" if item.name == "null" else item.name, translate=False)
        layout.prop(item, "weight", text="")


class CREATURE_PT_assemble(SidePanel):
    bl_label = "Assemble"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if part := edited_part(context.scene):
            draw_text(layout, f"Editing {part}", "EDITMODE_HLT")
            draw_main_button(layout, state.TOPIC, "creature.part_save", "Save Part", "FILE_TICK")
            layout.operator("creature.part_close", icon="BACK")
            return
        status, rig = _status(context), active_character(context)
        if not status:
            return
        column = layout.column(align=True)
        name = status.wardrobe.folder.name if status.wardrobe else "Choose"
        labelled(column, "Wardrobe", 0.32).menu("CREATURE_MT_wardrobes", text=name, translate=False)
        draw_error(layout, status.error)
        if not status.wardrobe:
            draw_main_button(layout, state.TOPIC, "creature.wardrobe_sample", "Try the Sample Wardrobe")
            layout.operator("creature.wardrobe_new", text="Start from a Folder of Meshes…")
            return
        name = f"{rig.name}{' *' * status.is_changed}" if rig else "Add"
        labelled(column, "Character", 0.32).menu("CREATURE_MT_characters", text=name, translate=False)
        draw_progress(layout, state.TOPIC)
        if status.solution:
            _draw_slots(context, layout.column(align=True), status)
            _draw_saving(context, layout, status)
        draw_notice(layout, state.TOPIC)
        for warning in status.warnings[:_MOST_WARNINGS]:
            draw_text(layout, status.short(warning), "INFO")


def _draw_saving(context: Any, layout: Any, status: Any) -> None:
    row = layout.row(align=True)
    for operator, is_ready in (
        ("save", status.is_changed and status.has_file),
        ("save_as", True),
        ("revert", status.is_changed and status.has_file),
    ):
        cell = row.row(align=True)
        cell.enabled = is_ready
        cell.operator(f"creature.character_{operator}")
    shading = context.space_data.shading
    if shading.type == "SOLID" and any(item.materials for _, item, _ in status.solution.worn()):
        layout.prop_enum(shading, "type", "MATERIAL", text="Show Colours")


def _draw_slots(context: Any, layout: Any, status: Any) -> None:
    picker = getattr(context.window_manager, state.PICKER)
    for name, choice in status.solution.choices.items():
        slot, claim = choice.slot, choice.claims[0]
        is_overridden = claim.level in slot.groups and claim.by.slot == claim.level
        split = layout.split(factor=0.38, align=True)
        split.label(text="   " * len(slot.groups) + _title(name), translate=False)
        row = split.row(align=True)
        row.active = not is_overridden
        if slot.kind == "enum":
            cells = row.grid_flow(columns=2 if len(slot.values) != 3 else 3, row_major=True, align=True)
            for value in slot.values:
                draw_button(
                    cells,
                    "creature.slot_set",
                    {"slot": name, "value": value},
                    text=_title(value),
                    depress=value == choice.value,
                )
        elif slot.kind == "boolean":
            values = {"slot": name, "value": "false" if choice.value else "true"}
            draw_button(row, "creature.slot_set", values, text="On" if choice.value else "Off", depress=choice.value)
        elif slot.kind == "number":
            if slider := getattr(context.scene, state.SLIDERS).get(name):
                row.prop(slider, slot.drives.replace("shape_keys", "value"), text="", slider=True)
        else:
            is_off = any(rule.effect == "empty" for each in choice.candidates for rule in each.struck_by)
            row.alert, row.active = (
                bool(choice.candidates and not choice.variant and not is_off),
                row.active and not is_off,
            )
            icon = background.icon(status.wardrobe, choice.item.name) if choice.item else 0
            looks = {
                "text": choice.value or "–",
                "icon_value": icon,
                "depress": picker.slot == name,
                "translate": False,
            }
            draw_button(row, "creature.slot_open", {"slot": name}, **looks)
        if is_overridden:
            draw_button(row, "creature.slot_open", {"slot": name}, text="", icon="DECORATE_OVERRIDE")
        if picker.slot == name:
            _draw_picker(layout.box(), status, choice, picker, is_overridden)


def _draw_picker(box: Any, status: Any, choice: Any, picker: Any, is_overridden: bool) -> None:
    slot, claim = choice.slot, choice.claims[0]
    if is_overridden:
        lost = ", ".join(f"{each.value or 'nothing'} from {each.by.name}" for each in choice.claims[1:])
        draw_text(box, f"Set by {claim.by.name}" + (f", over {lost}" if lost else ""), "DECORATE_OVERRIDE")
    if slot.kind in ("enum", "boolean", "number"):
        return
    row = box.row(align=True)
    row.prop(picker, "search", text="", icon="VIEWZOOM")
    if not slot.required:
        draw_button(row, "creature.slot_set", {"slot": slot.name}, text="None")
    if slot.kind != "mesh":
        draw_button(row, "creature.item_values", {"slot": slot.name}, text="", icon="ADD")
    words = picker.search.casefold().split()
    names = [name for name in status.items.get(slot.name, ()) if all(word in name.casefold() for word in words)]
    grid = box.grid_flow(columns=2, row_major=True, even_columns=True)
    for name in names[:_MOST_SHOWN]:
        cell = grid.column(align=True)
        cell.template_icon(background.icon(status.wardrobe, name), scale=3.5)
        draw_button(
            cell,
            "creature.slot_set",
            {"slot": slot.name, "value": name},
            text=name,
            depress=name == choice.value,
            translate=False,
        )
    if not names or names[_MOST_SHOWN:]:
        box.label(text=f"{len(names) - _MOST_SHOWN} more: search for them" if names else "No items")
    for candidate in choice.candidates:
        row, variant = box.row(), candidate.variant
        draw_text(
            row, f"{variant.name}: {choice.verdict(candidate)}", "CHECKMARK" if variant is choice.variant else "X", 60
        )
        values = {"slot": slot.name, "item": choice.item.name, "variant": variant.name}
        draw_button(row, "creature.item_tags", values, text="", icon="BOOKMARKS")
    if choice.variant:
        row = box.row(align=True)
        draw_button(row, "creature.part_edit", {"slot": slot.name})
        draw_button(row, "creature.part_lods", {"slot": slot.name}, text="LODs")
        row = box.row(align=True)
        draw_button(
            row,
            "creature.prop_bone",
            {"slot": slot.name},
            text=status.rigid.get(slot.name, "Put on a Bone"),
            icon="BONE_DATA",
        )
        if slot.name in status.rigid:
            row = box.row(align=True)
            draw_button(row, "creature.prop_select", {"slot": slot.name})
            draw_button(row, "creature.prop_place", {"slot": slot.name})


class _WardrobePanel(SidePanel):
    bl_parent_id = "CREATURE_PT_assemble"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not edited_part(context.scene) and bool(getattr(_status(context), "wardrobe", None))


class CREATURE_PT_assemble_tools(_WardrobePanel):
    bl_label = "Wardrobe"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        column, status = layout.column(align=True), _status(context)
        column.operator("creature.item_new", icon="ADD")
        column.operator("creature.items", icon="FILE_NEW")
        column.operator("creature.generate", icon="COMMUNITY")
        column.operator("creature.character_export", icon="EXPORT")
        column.operator("creature.lint", icon="CHECKMARK")
        if status.kit_sheet:
            draw_button(
                column, "wm.path_open", {"filepath": status.kit_sheet}, text="Show the Kit's Parts", icon="IMAGE"
            )
        findings = state.findings.get(status.wardrobe.path, [])
        for finding in findings[:_MOST_SHOWN]:
            draw_text(layout, status.short(finding.message), "ERROR" if finding.severity == "error" else "INFO")
        if findings[_MOST_SHOWN:]:
            layout.label(text=f"And {len(findings) - _MOST_SHOWN} more")


class CREATURE_PT_assemble_rules(_WardrobePanel):
    bl_label, bl_options = "Rules", {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for index, sentence in _status(context).rules.items():
            row = layout.row(align=True)
            draw_text(row, sentence, inset=44)
            draw_button(row, "creature.rule_write", {"index": index}, text="", icon="GREASEPENCIL", emboss=False)
            draw_button(row, "creature.rule_remove", {"index": index}, text="", icon="X", emboss=False)
        row = layout.row(align=True)
        row.operator("creature.rule_write", icon="ADD")
        row.operator("creature.rule_add", text="From Lists")


class CREATURE_PT_assemble_slots(_WardrobePanel):
    bl_label, bl_options = "Slots", {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        column = layout.column(align=True)
        for name, slot in _status(context).wardrobe.slots.items():
            row = column.row(align=True)
            for _ in slot.groups:
                row.label(icon="BLANK1")
            draw_button(row, "creature.slot_rename", {"slot": name}, text=name, icon=_ICONS[slot.kind], translate=False)
            for steps, icon in ((-1, "TRIA_UP"), (1, "TRIA_DOWN")):
                draw_button(row, "creature.slot_move", {"slot": name, "steps": steps}, text="", icon=icon)
            draw_button(row, "creature.slot_remove", {"slot": name}, text="", icon="X")
        layout.operator("creature.slot_add", icon="ADD")


class CREATURE_PT_assemble_generator(_WardrobePanel):
    bl_label, bl_options = "Generator", {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        status, shown = _status(context), getattr(context.window_manager, state.PICKER).generator
        shown, row = shown if shown in status.offers else next(iter(status.offers), ""), layout.row(align=True)
        for name in status.offers:
            draw_button(
                row, "creature.generator_open", {"name": name}, text=name, depress=name == shown, translate=False
            )
        row.operator("creature.generator_open", text="" if shown else "New Generator", icon="ADD")
        if isinstance(offers := status.offers.get(shown, {}), str):
            draw_error(layout, status.short(offers))
            return
        column = layout.column(align=True)
        for slot, offer in offers.items():
            split = column.split(factor=0.38, align=True)
            split.label(text=_title(slot), translate=False)
            draw_button(
                split, "creature.generator_slot", {"generator": shown, "slot": slot}, text=offer, translate=False
            )


def draw_folders(layout: Any, preferences: Any) -> None:
    layout.label(text="Wardrobe Folders")
    for index, folder in enumerate(preferences.wardrobe_folders):
        row = layout.row(align=True)
        row.prop(folder, "path", text="")
        draw_button(row, "creature.wardrobe_folder", {"remove": index}, text="", icon="X")
    layout.operator("creature.wardrobe_folder", text="Add Folder", icon="ADD")
