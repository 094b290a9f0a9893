"""The add-on's preferences."""

from typing import Any

import bpy

from ..creature_tools.jobs.preferences import DEFAULT_PRESET, EXTENSION
from ..operators.assemble.state import CREATURE_PG_folder
from ..operators.presets import PRESETS
from ..operators.ui_state import watching
from .assemble import draw_folders

_COLOURS = {
    "roots": (0.9, 0.9, 0.9),
    "spine": (1.0, 0.8, 0.15),
    "neck": (0.35, 0.9, 0.35),
    "head": (0.1, 0.95, 0.8),
    "tail": (0.75, 0.45, 1.0),
    "legs": (0.2, 0.6, 1.0),
    "arms": (0.75, 0.75, 0.95),
    "feet": (1.0, 0.3, 0.45),
    "ground": (0.85, 0.85, 0.85),
    "doubt": (1.0, 0.45, 0.0),
}


def _changed(_preferences: Any, _context: Any) -> None:
    watching.changed()


def _preset_names(_preferences: Any, _context: Any, _typed: str) -> list[str]:
    return sorted({name for names in (PRESETS.get(None) or {}).values() for name in names})


class CREATURE_AP_preferences(bpy.types.AddonPreferences):
    bl_idname = EXTENSION

    preset_folder: bpy.props.StringProperty(
        name="Preset Folder",
        description="Where your own presets are kept; if empty, in the extension's user folder",
        subtype="DIR_PATH",
        update=_changed,
    )
    default_preset: bpy.props.StringProperty(
        name="Default Preset",
        description="The preset that gives each tool the settings that you have not changed",
        default=DEFAULT_PRESET,
        search=_preset_names,
        update=_changed,
    )
    show_overlay: bpy.props.BoolProperty(
        name="Show Anatomy",
        description="Draw the chains, the facing and the ground in the viewport while the Creature tab is open",
        default=True,
        update=_changed,
    )
    export_on_save: bpy.props.BoolProperty(
        name="Export on Save", description="Whenever you save, export again each creature that you have exported"
    )
    wardrobe_folders: bpy.props.CollectionProperty(type=CREATURE_PG_folder)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        PRESETS.get(None)  # so that the names are there when the field is clicked
        for name in ("preset_folder", "default_preset", "export_on_save", "show_overlay"):
            layout.prop(self, name)
        column = layout.column(align=True)
        column.label(text="Anatomy Colours")
        for part in _COLOURS:
            column.prop(self, f"{part}_colour")
        draw_folders(layout.box(), self)


for _part, _colour in _COLOURS.items():
    CREATURE_AP_preferences.__annotations__[f"{_part}_colour"] = bpy.props.FloatVectorProperty(
        name="In Doubt" if _part == "doubt" else _part.title(),
        description=f"The viewport's colour for {'a part that is in doubt' if _part == 'doubt' else f'the {_part}'}",
        subtype="COLOR_GAMMA",
        default=_colour,
        min=0,
        max=1,
        update=_changed,
    )


def preferences() -> Any:
    """None while Blender loads its factory settings."""
    addon = bpy.context.preferences.addons.get(EXTENSION)
    return addon.preferences if addon else None


def colour_of(part: str) -> tuple[float, ...]:
    return (*getattr(preferences(), f"{part}_colour", _COLOURS[part]), 1.0)
