"""The buttons that pick a clip, and correct its cycle, stride and contacts."""

from typing import Any, NamedTuple

import bpy

from ..creature_tools.jobs.selection import PICKED, current_clip, current_rig, picked_clip, source_clips
from .anatomy import OVERVIEW, leg_property
from .buttons import Button, DialogButton
from .ui_state.watching import Watched


class Clips(NamedTuple):
    names: dict[str, str]  # as they read, by action
    picked: str


def _clips(rig: bpy.types.Object) -> Clips:
    from ..creature_tools.jobs.clips.listing import names_of

    clips = source_clips(rig)
    names = names_of(rig, clips)
    picked = picked_clip(rig, clips)
    return Clips({clip.name: names[clip] for clip in clips}, names[picked] if picked else "")


CLIPS = Watched(_clips)


def action_property(about: str = "The clip; if empty, the one that is picked") -> Any:
    return bpy.props.StringProperty(name="Action", description=about, options={"SKIP_SAVE", "HIDDEN"})


def _footfalls(context: Any) -> Any:
    found = OVERVIEW.get(current_rig(context))
    return found.footfalls if found else None


class CREATURE_OT_pick_clip(Button):
    """Work on this clip"""

    bl_idname, bl_label = "creature.pick_clip", "Pick Clip"
    topic = "turns"
    action: action_property()

    def act(self, context: Any) -> None:
        rig = current_rig(context)
        rig[PICKED] = current_clip(rig, self.action)


class CREATURE_OT_set_cycle(DialogButton):
    """Correct the clip's cycle or its stride"""

    bl_idname, bl_label = "creature.set_cycle", "Set Cycle and Stride"
    topic = "legs"
    action: action_property()
    first: bpy.props.FloatProperty(
        name="First Frame", description="The frame on which the cycle starts", step=100, options={"SKIP_SAVE"}
    )
    closing: bpy.props.FloatProperty(
        name="Closing Frame", description="The frame that repeats the first pose", step=100, options={"SKIP_SAVE"}
    )
    stride: bpy.props.FloatProperty(
        name="Stride",
        description="Distance covered in one cycle of the clip",
        subtype="DISTANCE",
        min=0,
        precision=3,
        options={"SKIP_SAVE"},
    )

    def fill(self, context: Any) -> None:
        found = _footfalls(context)
        self.first, self.closing = found.report.cycle if found else current_clip(current_rig(context)).frame_range
        self.stride = found.report.stride if found else 0
        self._offered = (self.first, self.closing), self.stride

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.anatomy import contacts

        rig, is_set, changes = current_rig(context), self.properties.is_property_set, {}
        # What a dialog offered and the artist left alone is no correction.
        cycle, stride = getattr(self, "_offered", (None, None))
        if (is_set("first") or is_set("closing")) and (self.first, self.closing) != cycle:
            changes["cycle"] = round(self.first, 3), round(self.closing, 3)
        if is_set("stride") and self.stride != stride:
            changes["stride"] = float(f"{self.stride:.6g}") or None
        contacts.correct(rig, current_clip(rig, self.action), **changes)


class CREATURE_OT_set_stances(DialogButton):
    """Type the frames on which this foot lands and lifts"""

    bl_idname, bl_label, bl_property = "creature.set_stances", "Set Stances", "frames"
    topic = "legs"
    action: action_property()
    leg: leg_property()
    frames: bpy.props.StringProperty(
        name="Down on Frames",
        description="Such as: 3 to 14, 20 to 28. If empty, the foot never touches the ground",
        options={"SKIP_SAVE"},
    )

    def title(self) -> str:
        return f"Stances of {self.leg}"

    def fill(self, context: Any) -> None:
        from ..creature_tools.jobs.anatomy import contacts

        if found := _footfalls(context):
            self.frames = contacts.stances_as_text(contacts.stances_of(found.report, self.leg))

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.anatomy import contacts

        rig = current_rig(context)
        contacts.set_stances(rig, current_clip(rig, self.action), self.leg, contacts.stances_from_text(self.frames))


class CREATURE_OT_mark_contact(Button):
    bl_idname, bl_label = "creature.mark_contact", "Mark Contact"
    topic = "legs"
    action: action_property()
    leg: leg_property()
    lands: bpy.props.BoolProperty(name="Lands", description="It lands, and does not lift", default=True)

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return f"This foot {'lands' if properties.lands else 'lifts'} on the current frame"

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.anatomy import contacts

        rig = current_rig(context)
        contacts.mark(rig, current_clip(rig, self.action), self.leg, context.scene.frame_current, self.lands)


class CREATURE_OT_reset_clip(Button):
    """Forget the corrections to this clip, and find its cycle, stride and stances again"""

    bl_idname, bl_label = "creature.reset_clip", "Forget Corrections"
    topic = "legs"
    action: action_property()

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.anatomy import contacts

        rig = current_rig(context)
        contacts.forget_corrections(rig, current_clip(rig, self.action))
