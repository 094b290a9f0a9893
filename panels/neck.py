"""The Neck panel."""

from typing import Any

import bpy

from ..creature_tools.jobs.now_playing import LayerRow, layer_stack
from ..creature_tools.jobs.selection import active_rig
from ..operators.neck import live
from ..operators.neck.buttons import ADDITIVE, LOOK, NECK, STABILISE, STATUS
from .job_panels import JobPanel
from .widgets.base import RigPanel, draw_button, draw_error, draw_main_button, draw_settings, draw_text, labelled


class CREATURE_MT_neck_clips(bpy.types.Menu):
    """The clip to work on, which is the one that plays"""

    bl_label, bl_options = "Clips", {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Any) -> None:
        status = STATUS.get(rig) if (rig := active_rig(context)) else None
        for name in status.clips if status else ():
            draw_button(self.layout, "creature.show_layers", {"action": name}, text=name, translate=False)


class CREATURE_PT_neck(RigPanel):
    bl_label, bl_parent_id, bl_options = "Neck", "CREATURE_PT_animate", {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        status, chosen = STATUS.get(rig), NECK.shown(rig, "bones")
        picked = (status.picked or "No clips") if status else "…"
        labelled(layout, "Clip").menu("CREATURE_MT_neck_clips", text=picked, icon="ACTION", translate=False)
        chain, row = chosen or (status.chain if status else ()), labelled(layout, "Chain")
        ends = " … ".join(dict.fromkeys(chain[:1] + chain[-1:])) or "Anatomy"
        row.operator("creature.neck_chain", text=ends, icon="RESTRICT_SELECT_OFF", translate=False)
        if chosen:
            draw_button(row, "creature.neck_chain", {"clear": True}, text="", icon="X")
        draw_settings(layout, NECK, rig, NECK.main)
        draw_main_button(layout, "neck", NECK.operator, NECK.button)
        draw_button(layout, "creature.neck", {"all": True}, text="Strip All Clips")
        base, layers = layer_stack(rig)
        if layers:
            _draw_layers(layout.box(), base, layers)
        for reason in status.stale if status and not live.is_on(rig) else ():
            draw_text(layout, reason, "FILE_REFRESH")
        draw_error(layout, STATUS.error(rig))


def _draw_layers(layout: Any, base: str, layers: list[LayerRow]) -> None:
    layout.use_property_split = False
    column = layout.column(align=True)
    for name, track in layers:
        row, strip = column.row(align=True), track.strips[0]
        row.prop(track, "mute", text="", icon="HIDE_ON" if track.mute else "HIDE_OFF", invert_checkbox=True)
        weight = row.row(align=True)
        weight.active = not track.mute
        weight.prop(strip, "influence", text=name, slider=True, translate=False)
    column.label(text=base, icon="NLA", translate=False)
    layout.operator("creature.merge", text="Merge Layers")


class CREATURE_PT_look(RigPanel):
    bl_label, bl_parent_id = "Look At", "CREATURE_PT_neck"

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        layout.prop_search(LOOK.stored(rig), "target", context.scene, "objects")
        draw_settings(layout, LOOK, rig, LOOK.main)
        layout.operator("creature.live_look", text="Live", icon="CON_TRACKTO", depress=live.is_on(rig))
        draw_main_button(layout, "look-at", LOOK.operator, LOOK.button)


class CREATURE_PT_look_more(RigPanel):
    bl_label, bl_parent_id, bl_options = "Shares and Speed", "CREATURE_PT_look", {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        draw_settings(layout, LOOK, rig, ["head", "neck", "chest", "spine"])
        for joint in LOOK.shown(rig, "joint"):
            bone, _, weight = joint.rpartition("=")
            row = labelled(layout, bone)
            draw_button(row, "creature.joint_weight", {"bone": bone}, text=f"{weight}%")
            draw_button(row, "creature.joint_weight", {"bone": bone, "clear": True}, text="", icon="X")
        labelled(layout, "").operator("creature.joint_weight", text="One Bone's Share", icon="ADD")
        draw_settings(layout, LOOK, rig, ["speed", "smoothing", "nods", "strip"])


class CREATURE_PT_look_markup(RigPanel):
    bl_label, bl_parent_id, bl_options = "Ranges with No Look", "CREATURE_PT_look", {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        status = STATUS.get(rig)
        for start, end in status.ranges if status else ():
            row = layout.row(align=True)
            row.label(text=f"Off from {start} to {end}", icon="PMARKER_ACT")
            draw_button(row, "creature.unmark_look", {"frame": start}, text="", icon="X")
        layout.operator("creature.mark_look", icon="ADD")
        draw_settings(layout, LOOK, rig, ["blend"])


class CREATURE_PT_look_poses(RigPanel):
    bl_label, bl_parent_id, bl_options = "Poses for Engines", "CREATURE_PT_look", {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        draw_settings(layout, LOOK, rig, ["yaw_poses", "pitch_poses"])
        draw_button(layout, "creature.look_at", {"poses": True}, text="Bake Look and Poses")


class CREATURE_PT_stabilise(JobPanel):
    bl_label, bl_parent_id, bl_options, tool = "Stabilise", "CREATURE_PT_neck", {"DEFAULT_CLOSED"}, STABILISE


class CREATURE_PT_additive(RigPanel):
    bl_label, bl_parent_id, bl_options = "Additive", "CREATURE_PT_neck", {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        layout.prop_search(ADDITIVE.stored(rig), "base", bpy.data, "actions")
        draw_settings(layout, ADDITIVE, rig, ["reference", "frame", "children"])
        text = "Make Selected Additive" if context.mode == "POSE" and context.selected_pose_bones else ADDITIVE.button
        draw_main_button(layout, "additive", "creature.additive", text)
