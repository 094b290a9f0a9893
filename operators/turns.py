"""The buttons of the Turns panel."""

from typing import Any

import bpy

from ..creature_tools.jobs.turns.settings import Settings
from .active import clip_in_hand
from .base import JobButton
from .tools import Tool

TURNS = Tool("turns", Settings, not_stored=("action", "replace", "anatomy"))


class CREATURE_OT_turns(JobButton):
    """Bake straight, 90° and 180° cycles with planted feet from one walk"""

    bl_label = "Bake Turns"
    tool = TURNS

    def implied(self, rig: bpy.types.Object) -> dict[str, Any]:
        return {"action": clip_in_hand(rig).name}


CLASSES = (CREATURE_OT_turns,)
