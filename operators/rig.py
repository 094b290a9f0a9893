"""The buttons of the Rig panel."""

import math
from typing import Any

import bpy

from ..creature_tools.errors import CreatureError
from ..creature_tools.jobs.job import Steps, finish
from ..creature_tools.jobs.rig import Settings, editing
from ..creature_tools.jobs.selection import active_rig, current_clip, current_rig
from .buttons import Button, DialogButton, FileButton, LongButton
from .clips import action_property
from .job_buttons import JobButton
from .ui_state.tools import TOOLS
from .ui_state.watching import Watched

RIG = TOOLS["rig"]
_UNSAVED: Any = {"SKIP_SAVE"}


def _status(rig: bpy.types.Object) -> Any:
    from ..creature_tools.jobs.rig import posing

    return posing.status(rig)


STATUS = Watched(_status)


def _without_rig(context: Any) -> str:
    rig = active_rig(context)
    return LongButton.disabled_reason(context) or ("Build the rig first" if rig and not editing.is_rigged(rig) else "")


class CREATURE_OT_rig(JobButton):
    tool = RIG

    def run(self, rig: bpy.types.Object, settings: Any) -> Steps[Any]:
        return editing.rig_steps(rig, settings)


class _RigButton(LongButton):
    """Runs the job with the settings that a subclass gives in `settings_for`."""

    topic = "rig"
    disabled_reason = staticmethod(_without_rig)

    def settings_for(self, rig: bpy.types.Object) -> Settings:
        raise NotImplementedError

    def steps(self, context: Any) -> Steps[str]:
        rig = current_rig(context)
        return (yield from editing.rig_steps(rig, self.settings_for(rig))).summary()


class CREATURE_OT_rig_selected(_RigButton):
    """Rig each chain of selected bones, and keep what is rigged already"""

    bl_idname, bl_label = "creature.rig_selected", "Rig Selected Bones"
    replace: RIG.property_of("replace")

    @staticmethod
    def disabled_reason(context: Any) -> str:
        return "" if context.mode == "POSE" and context.selected_pose_bones else "Select a chain of bones in Pose Mode"

    def settings_for(self, rig: bpy.types.Object) -> Settings:
        from ..creature_tools.jobs.rig import posing

        if not (bones := tuple(posing.selection(rig))):
            raise CreatureError(f"No bone of '{rig.name}' is selected. Select a chain of them.")
        return Settings(bones=bones, soft=RIG.shown(rig, "soft"), replace=self.replace)


class CREATURE_OT_rig_convert(_RigButton):
    """Make a copy of the clip that is keyed on the controls"""

    bl_idname, bl_label = "creature.rig_convert", "Convert to IK"
    action: action_property()
    replace: RIG.property_of("replace")

    def settings_for(self, rig: bpy.types.Object) -> Settings:
        clip, all_limbs = current_clip(rig, self.action), RIG.shown(rig, "convert_all_limbs")
        return Settings(convert=(clip.name,), convert_all_limbs=all_limbs, replace=self.replace)


class CREATURE_OT_rig_bake(_RigButton):
    """Make a copy of each clip that uses the controls, keyed on the skeleton alone"""

    bl_idname, bl_label = "creature.rig_bake", "Bake to Skeleton"
    tooltips = {("remove", True): "Bake each clip that uses the controls to the skeleton, and then take the rig out"}
    action: action_property("The clip; if empty, all that use the controls")
    remove: RIG.property_of("remove")
    replace: RIG.property_of("replace")

    def settings_for(self, rig: bpy.types.Object) -> Settings:
        from ..creature_tools.jobs.rig import posing

        names = (self.action,) if self.action else posing.clips_to_bake(rig)
        return Settings(bake=names, remove=self.remove, replace=self.replace)


class CREATURE_OT_rig_remove(_RigButton):
    """Give back the armature as it was before the rig. No clip is deleted"""

    bl_idname, bl_label = "creature.rig_remove", "Remove Rig"
    replace: RIG.property_of("replace")

    def settings_for(self, rig: bpy.types.Object) -> Settings:
        return Settings(remove=True, replace=self.replace)


class CREATURE_OT_rig_file(FileButton):
    bl_idname, bl_label = "creature.rig_file", "Rig Description"
    topic = "correctives"
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})
    save: bpy.props.BoolProperty(options={"SKIP_SAVE", "HIDDEN"})
    check_existing: bpy.props.BoolProperty(options={"SKIP_SAVE", "HIDDEN"})
    replace: RIG.property_of("replace")

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return RIG.settings["save_description" if properties.save else "description"].help

    def suggested_file(self, context: Any) -> str:
        self.check_existing = self.save
        return "rig.json"

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.rig.order import save_description

        rig = current_rig(context)
        if not self.save:
            return finish(editing.rig_steps(rig, Settings(description=self.path(), replace=self.replace))).summary()
        if reason := _without_rig(context):
            raise CreatureError(f"{reason}.")
        save_description(rig, path := self.path(".json"))
        return f"Saved {bpy.path.basename(path)}"


class CREATURE_OT_rig_snap(Button):
    bl_idname, bl_label = "creature.rig_snap", "Snap"
    disabled_reason = staticmethod(_without_rig)
    topic = "limbs"
    to: bpy.props.EnumProperty(name="To", items=[("IK", "IK", ""), ("FK", "FK", "")], options=_UNSAVED)
    limb: bpy.props.StringProperty(name="Limb", description="If empty, those selected, or else all", options=_UNSAVED)

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return f"Switch {properties.limb or 'the selected limbs, or else all,'} to {properties.to}, and keep the pose"

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.rig import posing

        posing.snap(current_rig(context), self.to == "IK", self.limb)


class CREATURE_OT_rig_suit_clip(Button):
    """Put each limb in IK or in FK, as the playing clip was animated"""

    bl_idname, bl_label = "creature.rig_suit_clip", "Switch to Suit the Clip"
    topic = "limbs"

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.rig import posing

        posing.suit_playing_clip(current_rig(context))


_KINDS = {
    "twist": "A joint along the bone that takes a share of its child's twist",
    "half_angle": "A joint that turns part of the way with the bone, to keep a knee's or an elbow's volume",
    "muscle": "A joint that stretches and bulges between two bones",
    "look_at": "A joint on one bone that points at another, as a piston does",
    "driven": "The bone's bend drives a shape key, or moves another bone",
}


def _items(key: str) -> list[tuple[str, str, str]]:
    return [(name, name.replace("_", " ").title(), _KINDS.get(name, "")) for name in editing.CORRECTIVE_CHOICES[key]]


def _point(name: str, of: str) -> Any:
    about = f"A place on the {of}, along its own axes and in its lengths: 0, 0.5, 0 is its middle"
    return bpy.props.FloatVectorProperty(name=name, description=about, default=(0, 0.5, 0), options=_UNSAVED)


class CREATURE_OT_add_corrective(DialogButton):
    """Add a joint that mends the skin or moves a part, on the active bone. One of the same name is replaced"""

    bl_idname, bl_label = "creature.add_corrective", "Add Corrective"
    topic = "correctives"
    kind: bpy.props.EnumProperty(name="Kind", description="What the new joint does", items=_items("kind"))
    name: bpy.props.StringProperty(name="Name", description="If empty, it is named after the bone", options=_UNSAVED)
    bone: bpy.props.StringProperty(name="Bone", description="The bone that it follows", options=_UNSAVED)
    target: bpy.props.StringProperty(
        name="Target", description="The child that twists, the other end, or the bone to drive", options=_UNSAVED
    )
    share: bpy.props.FloatProperty(
        name="Share",
        description="How much of the bone's turn or twist it takes",
        default=0.5,
        min=-1,
        max=1,
        options=_UNSAVED,
    )
    start: _point("Start", "bone")
    end: _point("End", "target")
    bulge: bpy.props.FloatProperty(
        name="Bulge",
        description="How much it thickens as it shortens. At 1 it keeps its volume",
        default=1,
        min=0,
        max=10,
    )
    axis: bpy.props.EnumProperty(
        name="Axis", description="The bone's own axis about which it bends", items=_items("axis")
    )
    angle: bpy.props.FloatProperty(
        name="At Angle",
        description="The bend at which the value is reached",
        subtype="ANGLE",
        default=math.pi / 2,
        min=-math.pi,
        max=math.pi,
    )
    value: bpy.props.FloatProperty(
        name="Value",
        description="What is reached at that angle: a shape key's value, bone lengths, degrees or added scale",
        default=1,
    )
    shape_key: bpy.props.StringProperty(
        name="Shape Key", description="The shape key to drive; if empty, a bone is driven", options=_UNSAVED
    )
    channel: bpy.props.EnumProperty(
        name="Channel", description="What is driven on the target bone", items=_items("channel"), default="location_z"
    )
    replace: RIG.property_of("replace")
    disabled_reason = staticmethod(LongButton.disabled_reason)

    def fill(self, context: Any) -> None:
        from ..creature_tools.jobs.rig import posing

        self.bone = context.active_bone.name if context.active_bone else ""
        self.target = next((name for name in posing.selection(current_rig(context)) if name != self.bone), "")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        for key in editing.corrective_keys(self.kind):
            if key in ("bone", "target"):
                layout.prop_search(self, key, current_rig(context).data, "bones")
            else:
                for name in ("angle", "value") if key == "keys" else (key,):
                    layout.prop(self, name)

    def act(self, context: Any) -> str:
        special = {"keys": sorted([(0, 0), (math.degrees(self.angle), self.value)])}
        special |= {"start": list(self.start), "end": list(self.end)}
        entry = {key: special.get(key) or getattr(self, key) for key in editing.corrective_keys(self.kind)}
        return editing.add_corrective(current_rig(context), entry, self.replace).summary()


class CREATURE_OT_remove_corrective(Button):
    """Remove this corrective. Its vertex group stays"""

    bl_idname, bl_label = "creature.remove_corrective", "Remove Corrective"
    topic = "correctives"
    name: bpy.props.StringProperty(name="Name", options=_UNSAVED)
    replace: RIG.property_of("replace")
    disabled_reason = staticmethod(_without_rig)

    def act(self, context: Any) -> None:
        editing.replace_corrective(current_rig(context), self.name, self.replace)
