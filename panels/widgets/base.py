"""What every panel of the Creature tab is built from."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import blf
import bpy

from ...creature_tools.jobs.selection import active_rig
from ...operators.ui_state import notices
from ...operators.ui_state.properties import panel_texts
from ...operators.ui_state.tools import Tool

_MAIN_BUTTON_HEIGHT = 1.4  # rows, so that it stands out
_LINE_HEIGHT = 0.8  # rows, so that wrapped lines read as one text
_MARGINS, _ICON_WIDTH = 62, 24  # pixels at a scale of 1; the margins are the tabs' and those of a box in a panel


class SidePanel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Creature"


class RigPanel(SidePanel):
    """Shown when an armature, or something of one, is active. A subclass gives `draw_rig`, or only holds others."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_rig(context) is not None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        if rig := active_rig(context):
            self.draw_rig(context, layout, rig)

    def draw_rig(self, context: Any, layout: Any, rig: bpy.types.Object) -> None:
        pass


def labelled(layout: Any, label: str, share: float = 0.4) -> Any:
    """A row beside a label, in line with the properties."""
    split = layout.split(factor=share)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    return split.row(align=True)


def draw_settings(layout: Any, tool: Tool, rig: bpy.types.Object, names: Iterable[str]) -> None:
    column = layout.column(align=True)
    stored = tool.stored(rig)
    owners = {"clip": (bpy.data, "actions"), "bone": (rig.data, "bones"), "object": (bpy.context.scene, "objects")}
    for name in names:
        setting = tool.stored_settings[name]
        label, unit = panel_texts(setting)
        if offered := owners.get(setting.picks):
            column.prop_search(stored, name, *offered)
        elif setting.by_hand is not None:
            draw_automatic(labelled(column, label), stored, name, unit)
        elif unit:
            row = labelled(column, label)
            row.use_property_split = False
            row.prop(stored, name, text=unit)
        else:
            column.prop(stored, name)


def draw_automatic(row: Any, stored: Any, name: str, unit: str = "") -> None:
    row.use_property_split = False
    is_on = getattr(stored, f"auto_{name}")
    if not is_on:
        row.prop(stored, name, text=unit)
    row.prop(stored, f"auto_{name}", text="Auto" * is_on, icon="CHECKBOX_HLT" if is_on else "LOOP_BACK", toggle=True)


def draw_button(layout: Any, operator: str, values: dict[str, Any], **looks: Any) -> None:
    button = layout.operator(operator, **looks)
    for name, value in values.items():
        setattr(button, name, value)


def draw_main_button(layout: Any, topic: str, operator: str, text: str, icon: str = "NONE") -> None:
    """The button, or its progress while it works, and under it what it last had to say."""
    row = layout.row()
    row.scale_y = _MAIN_BUTTON_HEIGHT
    if not draw_progress(row, topic):
        row.operator(operator, text=text, icon=icon)
    draw_notice(layout, topic)


def draw_progress(layout: Any, topic: str) -> bool:
    """Whether there is any."""
    if topic in notices.progress:
        layout.progress(factor=notices.progress[topic], text="Esc stops it")
    return topic in notices.progress


def draw_notice(layout: Any, topic: str) -> None:
    notice, rig = notices.latest.get(topic), active_rig(bpy.context)
    if (
        notice
        and notice.text
        and notice.rig in (rig.name if rig else "", notices.ANY_RIG)
        and topic not in notices.progress
    ):
        if notice.failed:
            draw_error(layout, notice.text)
            if notice.retry:
                draw_button(layout, notice.retry[0], notice.retry[1], text="Replace", icon="TRASH")
        else:
            draw_text(layout, notice.text, "CHECKMARK")


def draw_error(layout: Any, text: str) -> None:
    if text:
        draw_text(layout.box(), notices.without_flags(text), "ERROR")


def draw_text(layout: Any, text: str, icon: str = "NONE", inset: int = 0) -> None:
    """Labels do not wrap, so this breaks `text` to the sidebar's width, less `inset` pixels."""
    column = layout.column(align=True)
    column.scale_y = _LINE_HEIGHT
    for number, line in enumerate(_lines(text, inset + _MARGINS + _ICON_WIDTH * (icon != "NONE"))):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon)


def _lines(text: str, margins: int) -> list[str]:
    preferences = bpy.context.preferences
    scale = preferences.system.ui_scale
    room = bpy.context.region.width - margins * scale
    blf.size(0, preferences.ui_styles[0].widget.points * scale)
    lines: list[str] = []
    for word in text.split():
        if lines and blf.dimensions(0, f"{lines[-1]} {word}")[0] <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
