"""The Turns panel."""

from typing import Any

import bpy

from ..operators.turns import TURNS
from .base import RigPanel, draw_main_button, draw_settings
from .presets import draw_presets

_MAIN = ("lead", "bend", "lean")


class CREATURE_PT_turns(RigPanel):
    bl_label = "Turns"

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        draw_presets(layout, TURNS, rig)
        draw_settings(layout, TURNS, rig, _MAIN)
        draw_main_button(layout, "turns", "creature.turns", "Bake")


class CREATURE_PT_turns_more(RigPanel):
    bl_label, bl_parent_id, bl_options = "More Settings", "CREATURE_PT_turns", {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        draw_settings(layout, TURNS, rig, (name for name in TURNS.kept if name not in _MAIN))


CLASSES = (CREATURE_PT_turns, CREATURE_PT_turns_more)
