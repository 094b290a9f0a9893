"""The buttons that find, correct, save and load the anatomy."""

from typing import Any

import bpy

from ..creature_tools.jobs.selection import (
    active_rig,
    current_rig,
    enter_object_mode,
    picked_clip,
    select_only,
    selected_bones,
)
from .buttons import Button, DialogButton, FileButton
from .ui_state.watching import Watched

AXES = {"+X": (1, 0, 0), "-X": (-1, 0, 0), "+Y": (0, 1, 0), "-Y": (0, -1, 0), "+Z": (0, 0, 1), "-Z": (0, 0, -1)}
_PARTS = [(part, part.title(), "") for part in ("roots", "spine", "neck", "head", "tail", "leg", "foot", "arm", "hand")]


def _overview(rig: bpy.types.Object) -> Any:
    from ..creature_tools.jobs.anatomy.overview import overview

    return overview(rig, picked_clip(rig))


def _armatures(_rig: None) -> list[str]:
    return [each.name for each in bpy.context.view_layer.objects if each.type == "ARMATURE"]


def _special_cases(rig: bpy.types.Object) -> Any:
    from ..creature_tools.jobs.anatomy.special_cases import special_cases

    return special_cases(rig)


SPECIAL_CASES = Watched(_special_cases)
OVERVIEW, ARMATURES = Watched(_overview), Watched(_armatures)


def leg_property() -> Any:
    return bpy.props.StringProperty(
        name="Leg", description="The leg's name, or the arm's side", options={"SKIP_SAVE", "HIDDEN"}
    )


def _needs_selection(context: Any) -> str:
    rig = active_rig(context)
    return "" if rig and rig.mode == "POSE" else "Select the bones in Pose Mode first"


class CREATURE_OT_pick_armature(Button):
    """Make this armature the active object"""

    bl_idname, bl_label, bl_options = "creature.pick_armature", "Pick Armature", {"UNDO", "INTERNAL"}
    topic = "creature"
    armature: bpy.props.StringProperty(name="Armature", options={"SKIP_SAVE"})

    def act(self, context: Any) -> None:
        rig = current_rig(context, self.armature)
        enter_object_mode(context)
        select_only(context, rig)


class CREATURE_OT_detect(Button):
    """Find root, facing, ground, legs, spine, neck, head and tail, in place of any corrections"""

    bl_idname, bl_label = "creature.detect", "Detect"
    topic = "creature"

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.anatomy import corrections

        rig = current_rig(context)
        count = len(corrections.detect(rig, picked_clip(rig)).legs)
        return f"Found {count or 'no'} leg{'s' * (count != 1)}"


class CREATURE_OT_follow_renames(Button):
    """Give all clips, and the anatomy, the new names of renamed bones"""

    bl_idname, bl_label = "creature.follow_renames", "Update Clips"
    topic = "creature"

    def act(self, context: Any) -> str:
        current_rig(context)  # as every button does
        return "The clips use the bones' new names"


class _PartButton(Button):
    part: bpy.props.EnumProperty(name="Part", items=_PARTS, default="spine", options={"SKIP_SAVE"})
    leg: leg_property()

    @property
    def topic(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        return "arms" if self.part in ("arm", "hand") else "legs" if self.leg else "body"


class CREATURE_OT_select_part(_PartButton):
    """Select the bones of this part, in Pose Mode"""

    bl_idname, bl_label = "creature.select_part", "Select Bones"

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.anatomy import corrections

        corrections.select_part(current_rig(context), self.part, self.leg)


class CREATURE_OT_set_part(_PartButton):
    """Make the selected bones, and those between them, this part. With none selected, the creature has no such part"""

    bl_idname, bl_label = "creature.set_part", "Set from Selected Bones"
    disabled_reason = staticmethod(_needs_selection)

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.anatomy import corrections

        rig = current_rig(context)
        anatomy = corrections.set_part(rig, self.part, selected_bones(rig), self.leg)
        bones = corrections.bones_of(anatomy, self.part, self.leg)
        return f"{self.part.title()}{self.leg and ' of '}{self.leg}: {', '.join(bones) or 'none'}"


class CREATURE_OT_add_leg(Button):
    """Make a leg of the selected bones, from the hip to the toe"""

    bl_idname, bl_label = "creature.add_leg", "Add Leg from Selected"
    topic = "legs"
    disabled_reason = staticmethod(_needs_selection)

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.anatomy import corrections

        rig = current_rig(context)
        return f"Added {corrections.add_leg(rig, selected_bones(rig)).name}"


class CREATURE_OT_remove_leg(Button):
    """This is no leg: carry its bones along with the body"""

    bl_idname, bl_label = "creature.remove_leg", "Remove Leg"
    topic = "legs"
    leg: leg_property()

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.anatomy import corrections

        corrections.remove_leg(current_rig(context), self.leg)
        return f"Removed {self.leg}"


class CREATURE_OT_rename_leg(DialogButton):
    """Give this leg another name"""

    bl_idname, bl_label, bl_property = "creature.rename_leg", "Rename Leg", "name"
    topic = "legs"
    leg: leg_property()
    name: bpy.props.StringProperty(name="Name", description="The leg's new name", options={"SKIP_SAVE"})

    def fill(self, context: Any) -> None:
        self.name = self.leg

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.anatomy import corrections

        corrections.rename_leg(current_rig(context), self.leg, self.name)


class CREATURE_OT_flip_facing(Button):
    """Correct a creature that was found back to front. Legs swap their names, and a level body swaps head and tail"""

    bl_idname, bl_label = "creature.flip_facing", "Flip Facing"
    topic = "body"

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.anatomy import corrections

        corrections.flip(current_rig(context))


class CREATURE_OT_set_axis(Button):
    """Use the armature's axis that is nearest to this direction in the world"""

    bl_idname, bl_label = "creature.set_axis", "Set Axis"
    topic = "body"
    axis: bpy.props.EnumProperty(name="Axis", items=[("facing", "Facing", ""), ("up", "Up", "")])
    direction: bpy.props.EnumProperty(name="Direction", items=[(name, name, "") for name in AXES])

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.anatomy import corrections

        axis: dict[str, Any] = {self.axis: AXES[self.direction]}
        corrections.set_axes(current_rig(context), **axis)


class CREATURE_OT_set_ground(DialogButton):
    """Say how high the ground is"""

    bl_idname, bl_label = "creature.set_ground", "Set Ground"
    topic = "body"
    height: bpy.props.FloatProperty(
        name="Height", description="The height of the ground in the world", subtype="DISTANCE", precision=3
    )

    def fill(self, context: Any) -> None:
        if (found := OVERVIEW.get(current_rig(context))) and found.body:
            self.height = found.body.ground

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.anatomy import corrections

        corrections.set_axes(current_rig(context), ground=self.height)


class _AnatomyFileButton(FileButton):
    topic = "body"
    filepath: bpy.props.StringProperty(name="File", subtype="FILE_PATH")  # which Blender remembers for the next time
    filter_glob: bpy.props.StringProperty(default="*.json", options={"HIDDEN"})

    def suggested_file(self, context: Any) -> str:
        return f"{bpy.path.clean_name(rig.name)}_anatomy.json" if (rig := active_rig(context)) else ""


class CREATURE_OT_save_anatomy(_AnatomyFileButton):
    """Write the anatomy, and the corrections to each clip, to a file"""

    bl_idname, bl_label, bl_options = "creature.save_anatomy", "Save Anatomy", set()
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.anatomy import corrections

        corrections.save(current_rig(context), path := self.path(".json"))
        return f"Saved {bpy.path.basename(path)}"


class CREATURE_OT_load_anatomy(_AnatomyFileButton):
    """Take the anatomy, and the corrections to each clip, from a file"""

    bl_idname, bl_label = "creature.load_anatomy", "Load Anatomy"

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.anatomy import corrections

        corrections.load(current_rig(context), self.path())
        return f"Loaded {bpy.path.basename(self.filepath)}"
