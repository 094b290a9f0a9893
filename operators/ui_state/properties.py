"""Blender's property for each kind of setting, and the way back to the setting's value."""

from __future__ import annotations

import math
import re
from typing import Any

import bpy

from ...creature_tools.errors import CreatureError
from ...creature_tools.jobs.settings import LARGEST, Setting

_UNIT_IN_LABEL = re.compile(r"(.*) \((.*)\)")
_BLENDERS_UNITS = {"m/s": "VELOCITY", "m/s²": "ACCELERATION"}  # which it shows in the scene's own
_CHOICE_LABELS = {  # by setting and choice, where the choice alone does not say it
    ("engine", "any"): "Any Engine",
    ("format", "glb"): "glTF (.glb)",
    ("format", "fbx"): "FBX",
    ("weights", "4"): "4 Bones",
    ("weights", "8"): "8 Bones",
    ("place", "origin"): "At the Origin",
    ("place", "keep"): "As in the Scene",
    ("guides", "follow"): "Follow My Edits",
    ("guides", "off"): "None",
    ("reference", "clip"): "Base Clip",
    ("reference", "frame"): "One Pose",
    ("reference", "rest"): "Rest Pose",
    ("fire", "single"): "Single Shot",
}


def _label_and_unit(setting: Setting) -> tuple[str, str]:
    found = _UNIT_IN_LABEL.fullmatch(setting.label) if setting.kind == "number" else None
    return (found[1], found[2]) if found else (setting.label, "")


def panel_texts(setting: Setting) -> tuple[str, str]:
    """The label, and the unit for inside the field: the sidebar has no room for both before it."""
    label, unit = _label_and_unit(setting)
    return label, "" if unit in _BLENDERS_UNITS else unit.capitalize()


def _items(setting: Setting) -> list[tuple[str, str, str]]:
    return [(it, _CHOICE_LABELS.get((setting.name, it), it.replace("_", " ").title()), "") for it in setting.choices]


def property_for(setting: Setting, in_panel: bool = False, **more: Any) -> Any:
    """An operator takes degrees, like the command. A panel's property holds radians, which Blender shows as degrees."""
    has_switch = in_panel and setting.by_hand is not None
    label, unit = _label_and_unit(setting)
    more |= {"name": label if unit in _BLENDERS_UNITS else setting.label}
    more |= {"description": setting.help.partition(";")[0] if has_switch else setting.help}
    more |= {"soft_min": 0} if has_switch else {}
    more |= {"default": to_property(setting, setting.default, in_panel)}
    more["options"] = set() if in_panel else {"SKIP_SAVE"}
    if setting.kind == "bool":
        return bpy.props.BoolProperty(**more)
    if setting.kind == "choice":
        return bpy.props.EnumProperty(items=_items(setting), **more)
    if _is_toggles(setting, in_panel):
        more["options"] = {"ENUM_FLAG"}
        return bpy.props.EnumProperty(items=_items(setting), **more)
    if setting.whole:
        limits: Any = {"min": int(setting.least), "max": int(setting.most)} if in_panel else {}
        return bpy.props.IntProperty(**more, **limits)
    if setting.kind == "number":
        least, most = (to_property(setting, each, in_panel) for each in (setting.least, setting.most))
        looks: dict[str, Any] = {
            "degrees": {"subtype": "ANGLE", "precision": 2, "step": 100} if in_panel else {},
            "frames": {"precision": 1, "step": 100},
            "count": {"precision": 0, "step": 100},
            "percent": {"subtype": "PERCENTAGE", "precision": 0 if setting.most > 10 else 2},
            "length": {"subtype": "DISTANCE", "precision": 3},
        }.get(setting.unit, {})
        if unit in _BLENDERS_UNITS:
            looks = {"unit": _BLENDERS_UNITS[unit], "precision": 3}
        if in_panel:  # a script's value is refused when out of range, and not clamped in silence
            more |= {"min": max(least, -LARGEST), "max": min(most, LARGEST)}
        else:
            more |= {"soft_min": max(least, -LARGEST), "soft_max": min(most, LARGEST)}
        return bpy.props.FloatProperty(**looks, **more)
    if not setting.is_path:
        return bpy.props.StringProperty(**more)
    if in_panel and bpy.app.version >= (4, 5):
        more["options"] = {"PATH_SUPPORTS_BLEND_RELATIVE"}
    return bpy.props.StringProperty(subtype="DIR_PATH" if setting.kind == "folder_out" else "FILE_PATH", **more)


def automatic_switch(setting: Setting) -> Any:
    """A panel's tick for the value that means "automatic"."""

    def get(group: Any) -> bool:
        return setting.is_automatic(from_property(setting, getattr(group, setting.name), in_panel=True))

    def put(group: Any, is_on: bool) -> None:
        setattr(group, setting.name, to_property(setting, setting.default if is_on else setting.by_hand, in_panel=True))

    about = re.sub(r"; -?\d", ". Auto", setting.help)
    return bpy.props.BoolProperty(name="Auto", description=about, options=set(), get=get, set=put)


def _is_toggles(setting: Setting, in_panel: bool) -> bool:
    """Whether a panel shows it as a row of choices, of which several may be on."""
    return in_panel and setting.kind == "texts" and bool(setting.choices)


def to_property(setting: Setting, value: Any, in_panel: bool = False) -> Any:
    if _is_toggles(setting, in_panel):
        return set(value)
    if setting.kind == "numbers":
        return ", ".join(f"{each:g}" for each in value)
    if setting.kind == "texts":
        return "\n".join(value)
    if setting.whole:
        return int(value)
    if setting.kind == "number" and setting.unit == "degrees" and in_panel:
        return math.radians(value)
    return value


def from_property(setting: Setting, value: Any, in_panel: bool = False) -> Any:
    if _is_toggles(setting, in_panel):
        return tuple(each for each in setting.choices if each in value)
    if setting.kind == "numbers":
        try:
            return tuple(float(each) for each in value.replace(",", " ").replace("°", " ").split())
        except ValueError:
            name = setting.label if in_panel else setting.name
            raise CreatureError(f"'{name}' must be numbers with commas between, not {value!r}.") from None
    if setting.kind == "texts":
        return tuple(value.splitlines())
    if setting.kind == "number" and not setting.whole:
        number = math.degrees(value) if setting.unit == "degrees" and in_panel else value
        return float(f"{number:.6g}")  # Blender keeps single precision
    return bpy.path.abspath(value) if setting.is_path and value else value
