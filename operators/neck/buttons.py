"""The buttons of the Neck panel."""

from dataclasses import replace
from typing import Any

import bpy

from ...creature_tools.errors import CreatureError
from ...creature_tools.jobs.job import Steps
from ...creature_tools.jobs.layers import look_at
from ...creature_tools.jobs.selection import LOOKER, clip_for_layers, clip_under_layers, current_rig, selected_bones
from ..buttons import Button, DialogButton, LongButton
from ..clips import action_property
from ..job_buttons import JobButton
from ..ui_state.tools import TOOLS
from ..ui_state.watching import Watched
from . import live

NECK = TOOLS["neck"]
LOOK = TOOLS["look-at"]
STABILISE = TOOLS["stabilise"]
ADDITIVE = TOOLS["additive"]


def _status(rig: bpy.types.Object) -> Any:
    from ...creature_tools.jobs.layers.status import status_of

    return status_of(rig, clip_under_layers(rig))


STATUS = Watched(_status)


class CREATURE_OT_neck(JobButton):
    tool = NECK
    tooltips = {("all", True): "Take the yaw out of the neck in every clip, each into an additive layer"}

    def implied(self, rig: bpy.types.Object) -> dict[str, Any]:
        return {} if getattr(self.properties, "all", False) else super().implied(rig)


def _look(rig: bpy.types.Object, settings: Any) -> Steps[Any]:
    from ...creature_tools.jobs.layers.look_at import work

    report = yield from look_at.JOB.steps(rig, settings)
    if target := work.find_target(rig, settings):
        LOOK.store(rig, {"target": target.name})
        if not target.library:
            target[LOOKER] = rig.name
    return report


class CREATURE_OT_look_at(JobButton):
    tool = LOOK
    tooltips = {("poses", True): "Bake the look, and a grid of additive look poses for an engine to blend"}

    def run(self, rig: bpy.types.Object, settings: Any) -> Steps[Any]:
        return _look(rig, settings)


class CREATURE_OT_live_look(LongButton):
    """Keep the look on the target while you drag it or change these settings"""

    bl_idname, bl_label = "creature.live_look", "Live Look"
    topic = live.TOPIC
    replace: LOOK.property_of("replace")

    def steps(self, context: Any) -> Steps[str]:
        rig = current_rig(context)
        if live.is_on(rig):
            live.stop(rig)
            return "The look stays as it is now"
        settings = look_at.Settings(**LOOK.chosen(rig))
        yield from _look(rig, replace(settings, action=clip_for_layers(rig).name, replace=self.replace))
        context.view_layer.update()
        live.start(rig)
        return f"Drag '{LOOK.shown(rig, 'target')}', and the head follows"


class CREATURE_OT_additive(JobButton):
    tool = ADDITIVE

    def implied(self, rig: bpy.types.Object) -> dict[str, Any]:
        selected = selected_bones(rig) if self.is_click() else ()
        return super().implied(rig) | {"bones": tuple(selected)}


class CREATURE_OT_merge(JobButton):
    topic = "neck"
    tool = TOOLS["merge"]

    def run(self, rig: bpy.types.Object, settings: Any) -> Steps[Any]:
        return self.tool.job.steps(rig, settings)  # with nothing set aside: what plays is its input


class CREATURE_OT_show_layers(Button):
    """Play this clip, through its layers if it has any"""

    bl_idname, bl_label = "creature.show_layers", "Show Clip"
    topic = "neck"
    action: action_property()

    def act(self, context: Any) -> None:
        from ...creature_tools.jobs.layers.status import show

        rig = current_rig(context)
        show(rig, clip_for_layers(rig, self.action))


class CREATURE_OT_neck_chain(Button):
    bl_idname, bl_label = "creature.neck_chain", "Set Neck Chain"
    topic = "neck"
    clear: bpy.props.BoolProperty(name="Clear", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "Use the anatomy's neck and head" if properties.clear else "Use the selected bones as neck and head"

    def act(self, context: Any) -> None:
        rig = current_rig(context)
        bones = [] if self.clear else selected_bones(rig)
        if not self.clear and not bones:
            raise CreatureError("Select the neck's bones and the head in Pose Mode first.")
        for tool in (NECK, LOOK, STABILISE):
            tool.store(rig, {"bones": bones})


class CREATURE_OT_joint_weight(DialogButton):
    """Give one bone its own share of the look, or take that back"""

    bl_idname, bl_label = "creature.joint_weight", "One Bone's Share"
    topic = live.TOPIC
    bone: bpy.props.StringProperty(
        name="Bone", description="A bone of the spine, the neck or the head", options={"SKIP_SAVE"}
    )
    weight: bpy.props.FloatProperty(
        name="Share",
        description="Its share of the turn toward the target",
        default=10,
        min=0,
        max=100,
        subtype="PERCENTAGE",
        precision=0,
    )
    clear: bpy.props.BoolProperty(name="Clear", options={"SKIP_SAVE", "HIDDEN"})

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return self.execute(context) if self.clear else super().invoke(context, event)

    def fill(self, context: Any) -> None:
        self.bone = self.bone or (context.active_bone.name if context.active_bone else "")

    def draw(self, context: Any) -> None:
        self.layout.prop_search(self, "bone", current_rig(context).pose, "bones")
        self.layout.prop(self, "weight")

    def act(self, context: Any) -> None:
        rig = current_rig(context)
        if not self.clear and self.bone not in rig.pose.bones:
            raise CreatureError(f"'{rig.name}' has no bone '{self.bone}'. Pick one of its spine, neck or head.")
        others = [each for each in LOOK.shown(rig, "joint") if each.rpartition("=")[0] != self.bone]
        LOOK.store(rig, {"joint": others + [f"{self.bone}={self.weight:.4g}"] * (not self.clear)})
        live.follow(settle=True)


class CREATURE_OT_mark_look(DialogButton):
    """Mark frames in which the look gives way to the clip's own yaw, as for a bite"""

    bl_idname, bl_label = "creature.mark_look", "Mark Range"
    topic = live.TOPIC
    start: bpy.props.IntProperty(name="First Frame", description="Where the look gives way", options={"SKIP_SAVE"})
    end: bpy.props.IntProperty(name="Last Frame", description="Where the look takes over again", options={"SKIP_SAVE"})

    def fill(self, context: Any) -> None:
        self.start, self.end = context.scene.frame_current, context.scene.frame_current + 10

    def act(self, context: Any) -> None:
        from ...creature_tools.jobs.layers.look_at.following import add_range

        add_range(clip_for_layers(current_rig(context)), self.start, self.end)
        live.follow(settle=True, afresh=True)


class CREATURE_OT_unmark_look(Button):
    """Let the look go on through this range"""

    bl_idname, bl_label = "creature.unmark_look", "Remove Range"
    topic = live.TOPIC
    frame: bpy.props.IntProperty(name="Frame", description="Any frame of the range", options={"SKIP_SAVE"})

    def act(self, context: Any) -> None:
        from ...creature_tools.jobs.layers.look_at.following import remove_range

        remove_range(clip_for_layers(current_rig(context)), self.frame)
        live.follow(settle=True, afresh=True)
