"""What the Assemble panel keeps between clicks: its status, sliders, item picker and the last lint's findings."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from ...creature_tools.errors import CreatureError
from ...creature_tools.jobs.selection import active_rig
from ...creature_tools.jobs.wardrobe.selection import active_character, current_wardrobe
from ..buttons import Button
from ..ui_state import notices, watching

if TYPE_CHECKING:
    from ...creature_tools.jobs.wardrobe.status import Status

TOPIC = "assemble"
SLIDERS, PICKER = "creature_sliders", "creature_picker"

findings: dict[Path, list[Any]] = {}  # of the last lint, by wardrobe
_numbers: dict[str, float] = {}
_statuses: list["Status"] = []


def _status(rig: Any) -> "Status":
    from ...creature_tools.jobs.wardrobe.status import status_of

    _statuses[:] = [status := status_of(rig)]
    shapes, sliders = status.solution.shapes() if status.solution else {}, getattr(bpy.context.scene, SLIDERS)
    _numbers.update(shapes)
    for name in shapes.keys() - sliders.keys():
        sliders.add().name = name
    return status


STATUS = watching.Watched(_status)


def last_status() -> "Status | None":
    """Unlike `STATUS.get`, this asks for no new one."""
    return _statuses[0] if _statuses else None


def notify(text: str, failed: bool = False) -> None:
    rig = active_rig(bpy.context)
    notices.latest[TOPIC] = notices.Notice(text, failed, rig.name if rig else "")
    watching.changed()


def slot_names(*kinds: str) -> Any:
    """What a text field offers."""

    def search(_owner: Any, context: Any, _typed: str) -> list[str]:
        with contextlib.suppress(CreatureError):
            return [name for name, slot in current_wardrobe(context).slots.items() if not kinds or slot.kind in kinds]
        return []

    return search


def bones(_owner: Any, context: Any, _typed: str) -> list[str]:
    """What a bone's field offers: those of the active character, or else of any."""
    rigs = (each for each in (active_character(context), *context.scene.objects) if each and each.type == "ARMATURE")
    return next((each.data.bones.keys() for each in rigs), [])


class CharacterButton(Button):
    topic = TOPIC

    @staticmethod
    def disabled_reason(context: Any) -> str:
        if context.mode.startswith("EDIT"):
            return "Leave Edit Mode first"
        return "" if active_character(context) else "Select a character, or add one"


def _slide(slider: Any, value: float) -> None:
    from ...creature_tools.jobs.wardrobe import workbench

    if rig := active_character(bpy.context):
        try:
            slot = current_wardrobe(bpy.context).slots.get(slider.name)
            value = min(max(round(value, 3), slot.least), slot.most) if slot else value
            workbench.change(rig, {slider.name: value})
            _numbers[slider.name] = value
        except CreatureError as error:
            notify(str(error), failed=True)


def _slider(name: str, description: str, least: float, most: float) -> Any:
    return bpy.props.FloatProperty(
        name=name,
        description=description,
        soft_min=least,
        soft_max=most,
        options=set(),
        get=lambda slider: _numbers.get(slider.name, 0.0),
        set=_slide,
    )


class CREATURE_PG_slider(bpy.types.PropertyGroup):
    value: _slider("Shape", "Moves the shape keys of this name. Parts that have none follow the body", 0, 1)
    height: _slider("Height", "As a share of the height that it was modelled at", 0.8, 1.2)
    build: _slider("Build", "Heavier above 0, and slighter below", -1, 1.5)


class CREATURE_PG_picker(bpy.types.PropertyGroup):
    slot: bpy.props.StringProperty()
    generator: bpy.props.StringProperty()
    search: bpy.props.StringProperty(
        name="Search", description="Show only the items whose names have these words", options={"TEXTEDIT_UPDATE"}
    )


class CREATURE_PG_folder(bpy.types.PropertyGroup):
    path: bpy.props.StringProperty(
        name="Folder",
        description="A wardrobe, or a folder of wardrobes",
        subtype="DIR_PATH",
        update=lambda _folder, _context: watching.changed(),
    )
