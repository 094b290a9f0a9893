"""The closed Bird panel. Its tools are sub-panels, whose `bl_parent_id` is "CREATURE_PT_bird"."""

from typing import Any

from ...operators.active import active_rig
from ..base import SidePanel, draw_text


class CREATURE_PT_bird(SidePanel):
    bl_label, bl_options = "Bird", {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if active_rig(context) is None:
            draw_text(layout, "Select a bird's armature or mesh, or try the tools on ours.")
            layout.operator("creature.add_sample_bird", icon="ADD")


CLASSES = (CREATURE_PT_bird,)
