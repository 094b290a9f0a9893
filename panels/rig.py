"""The Rig panel."""

from typing import Any

import bpy

from ..creature_tools.jobs.rig import CONVERTED
from ..operators.rig import RIG, STATUS
from .widgets.base import RigPanel, draw_button, draw_error, draw_main_button, draw_notice, draw_settings, draw_text
from .widgets.clips import draw_clip_picker

_SWITCHED = 0.999  # of the IK slider: only a limb that is wholly the other way is pointed out, and no blend


class CREATURE_PT_rig(RigPanel):
    bl_label, bl_options = "Rig", {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        status, error = STATUS.get(rig), STATUS.error(rig)
        draw_main_button(layout, "rig", "creature.rig", "Build Again" if status or error else "Build", "ARMATURE_DATA")
        row = layout.row(align=True)
        row.operator("creature.rig_selected", text="Rig Selected Bones")
        row.operator("creature.rig_remove", text="", icon="TRASH")
        draw_error(layout, error)
        if not status:
            return
        _draw_limbs(layout, rig, status)
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.use_property_split = False
        collections = rig.data.collections_all  # type: ignore[union-attr]
        for name in status.collections:
            if name in collections:
                grid.prop(collections[name], "is_visible", text=name, toggle=True, translate=False)
        draw_clip_picker(layout, rig)
        column = layout.column(align=True)
        column.operator("creature.rig_convert")
        column.operator("creature.rig_bake")
        for source, suffix in status.stale:
            draw_text(layout, f"{source} has changed since {source}{suffix} was made.", "FILE_REFRESH")
            again = "creature.rig_convert" if suffix == CONVERTED else "creature.rig_bake"
            draw_button(layout, again, {"action": source}, text="Make Again")


def _draw_limbs(layout: Any, rig: bpy.types.Object, status: Any) -> None:
    column = layout.column(align=True)
    column.use_property_split = False
    bones: Any = rig.pose.bones
    active = rig.data.bones.active  # type: ignore[union-attr]
    for limb, controls in status.record.limbs:
        if "ik" not in bones.get(controls.target, ()):
            continue
        split = column.split(factor=0.64, align=True)
        split.prop(bones[controls.target], '["ik"]', text=limb.name, slider=True, translate=False)
        _draw_snaps(split.row(align=True), limb.name)
        if active and active.name == controls.target and "roll" in bones[active.name]:
            column.prop(bones[active.name], '["roll"]', text="Foot Roll")
    if status.record.limbs:
        split = column.split(factor=0.64, align=True)
        split.label(text="Selected, or all")
        _draw_snaps(split.row(align=True), "")
    draw_notice(layout, "limbs")
    if any(
        abs(bones[name].get("ik", value) - value) > _SWITCHED for name, value in status.wanted.items() if name in bones
    ):
        layout.operator("creature.rig_suit_clip", icon="INFO")


def _draw_snaps(row: Any, limb: str) -> None:
    for to in ("FK", "IK"):
        draw_button(row, "creature.rig_snap", {"to": to, "limb": limb}, text=to)


class CREATURE_PT_correctives(RigPanel):
    bl_label, bl_parent_id, bl_options = "Correctives", "CREATURE_PT_rig", {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        status, column = STATUS.get(rig), layout.column(align=True)
        for each in status.record.description.correctives if status else ():
            row = column.row(align=True)
            row.label(text=each.name, icon="SHAPEKEY_DATA" if each.shape_key else "BONE_DATA", translate=False)
            draw_button(row, "creature.remove_corrective", {"name": each.name}, text="", icon="X", emboss=False)
        layout.operator("creature.add_corrective", icon="ADD")
        row = layout.row(align=True)
        draw_button(row, "creature.rig_file", {"save": False}, text="Load", icon="IMPORT")
        draw_button(row, "creature.rig_file", {"save": True}, text="Save", icon="EXPORT")
        draw_notice(layout, "correctives")


class CREATURE_PT_rig_more(RigPanel):
    bl_label, bl_parent_id, bl_options = "More Settings", "CREATURE_PT_rig", {"DEFAULT_CLOSED"}

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        draw_settings(layout, RIG, rig, RIG.stored_settings)
        draw_button(layout, "creature.rig_bake", {"remove": True}, text="Bake and Remove Rig")
