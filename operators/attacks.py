"""What the Attacks and Weapons panels have besides their jobs' own buttons."""

from __future__ import annotations

import os
from typing import Any

import bpy

from ..creature_tools import storage
from ..creature_tools.jobs.selection import clip_on_show, current_rig
from .anatomy import AXES
from .buttons import Button
from .job_buttons import JobButton
from .ui_state.tools import TOOLS


def readability_picture(rig: bpy.types.Object) -> str:
    """The file that the panel names, or else a temporary one."""
    temporary = os.path.join(bpy.app.tempdir, f"{storage.file_name(rig.name)} readability.png")
    return TOOLS["readability"].shown(rig, "out") or temporary


class CREATURE_OT_readability(JobButton):
    tool = TOOLS["readability"]

    def implied(self, rig: bpy.types.Object) -> dict[str, Any]:
        return super().implied(rig) | {"out": readability_picture(rig)}


class CREATURE_OT_store_grips(Button):
    """Store on the weapon where the hands are on it now"""

    bl_idname, bl_label = "creature.store_grips", "Store Grips"
    topic = "aim"

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.weapons.aim.work import store_grips_of_pose

        rig = current_rig(context)
        return store_grips_of_pose(rig, clip_on_show(rig).name, TOOLS["aim"].shown(rig, "weapon"))


class CREATURE_OT_set_barrel(Button):
    """Say along which of its own axes the weapon points, and show that as a red line"""

    bl_idname, bl_label = "creature.set_barrel", "Barrel"
    topic = "aim"
    way: bpy.props.EnumProperty(
        name="Direction",
        description="The weapon's own axis along which it points",
        items=[("FOUND", "From Its Shape", ""), *((it, it, "") for it in AXES)],
    )

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.weapons.aim.work import set_barrel

        rig = current_rig(context)
        return set_barrel(rig, clip_on_show(rig).name, TOOLS["aim"].shown(rig, "weapon"), AXES.get(self.way))
