"""From file to folder: decides what has changed, prepares the creature, and writes all its files at once."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from ... import outputs, storage
from ...errors import CreatureError
from ...scene import renames, scenes
from ...scene.loading import files
from .. import export, on_file, pages
from ..export.earlier import INSTEAD
from ..inputs import rigid
from ..job import Steps, share
from ..report import Report
from ..selection import enter_object_mode
from ..skeleton.work import creature_meshes
from ..tables import table
from . import Settings
from .page import page_of
from .record import Place, Record
from .stages import KEPT, MADE, Creature, Stage

_TAKE_8_WEIGHTS = "godot", "unreal"  # with no import setting changed
_NOT_IMPORTED = ".gdignore"  # Godot passes over a folder that holds this, and Unity one whose name ends in "~"


@dataclass
class Made(Report):
    armature: str
    gaits: list[str]
    idle: str | None
    stages: list[Stage]
    warnings: list[str]
    blend: str = ""
    page: str = ""
    files: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        rows = table([(each.stage, each.status, each.about) for each in self.stages])
        return [*rows, *[f"Work on in {self.blend}"] * bool(self.blend), f"See the result in {self.page}"]

    def headline(self) -> str:
        made = [each.about for each in self.stages if each.status == MADE or each.stage == "gait"]
        return " ".join(made) if any(each.status == MADE for each in self.stages) else "All is up to date."


def make(file: str, settings: Settings) -> Steps[Made]:
    """Replaces whatever is open in Blender."""
    files.checked_ending(file)
    place = place_of(settings, Path(file).stem)
    record = Record(place, file, settings)
    goes_on = record.is_own_input or record.is_edited or record.is_baked
    if record.is_edited and not (record.is_own_input or record.is_from_same_input):
        raise CreatureError(
            f"Both '{file}' and '{place.blend}' have changed since that was made. To go on with your work there, give "
            "it as the file. To start anew, move or delete it."
        )
    if not goes_on:
        outputs.check_apart([place.blend], [file])
        outputs.check_derived(place.blend, record.claim(), INSTEAD)
    elif record.is_delivered:
        return _as_before(record.last, place)
    opened = str(place.blend) if goes_on else file
    files.open_file(opened, next(iter(settings.action), ""))
    reads = [storage.relative(it, Path(file).parent) for it in files.in_use([file]) if not storage.same_file(it, file)]
    with storage.together():
        with files.working_on([opened, file]):
            creature = yield from share(_prepared(opened, settings), 0, 0.55)
            blend = "" if goes_on else files.save_blend(place.blend)
        with files.working_on([str(place.blend), file]), scenes.working_in(scenes.scene_of(creature.rig)):
            is_shown = goes_on and not (creature.is_changed or record.is_edited or record.is_own_input)
            report = yield from share(delivered(creature, place, is_shown and place.page.exists()), 0.55, 0.45)
        if goes_on and creature.is_changed:
            report.warnings.append(f"What was baked anew is in the export alone, since '{place.blend}' is yours now.")
        report.blend, told = (
            str(place.blend),
            {it: getattr(report, it) for it in ("armature", "gaits", "idle", "warnings")},
        )
        storage.write_text(place.record, record.text(blend, sorted(set(reads)), list(map(Path, report.files)), told))
        if not (place.source / _NOT_IMPORTED).exists():
            storage.write_text(place.source / _NOT_IMPORTED, "")
    return report


def place_of(settings: Settings, usual_name: str) -> Place:
    """Refuses a folder that the page could not go to, before any work is done."""
    if not settings.out:
        raise CreatureError("Choose a folder for the files (--out).")
    place = Place(Path(settings.out), storage.file_name(settings.name or usual_name), settings.engine)
    storage.check_writable(place.page)
    outputs.check_derived(place.page, pages.is_ours, INSTEAD)
    return place


def delivered(creature: Creature, place: Place, keeps_page: bool = False) -> Steps[Made]:
    """Exports a creature that is prepared, and writes its page."""
    engine = creature.settings.engine
    weights = "8" if engine in _TAKE_8_WEIGHTS else "4"
    asked = export.Settings(str(place.folder), engine, weights=weights, name=place.name, playground=engine == "godot")
    with storage.together():
        sent = yield from share(export.JOB.steps(creature.rig, asked), 0, 0.5)
        creature.stages.append(Stage("export", MADE if sent.written else KEPT, sent.headline()))
        creature.warnings = creature.readable([*creature.warnings, *sent.warnings])
        if not keeps_page:
            text = yield from share(page_of(creature, place.name), 0.5, 0.5)
            outputs.deliver({place.page: text.encode()}, {place.page: pages.is_ours}, files.in_use(), INSTEAD)
    idle = creature.named([creature.idle])[0] if creature.idle else None
    told = creature.rig.name, creature.named(creature.gaits), idle, creature.stages, creature.warnings
    return Made(*told, page=str(place.page), files=[*sent.files, str(place.page)])


def _prepared(file: str, settings: Settings) -> Steps[Creature]:
    enter_object_mode(bpy.context)  # it may have been saved in the middle of modelling
    if not (any(each.type == "ARMATURE" for each in bpy.data.objects) or rigid.character_names()):
        creature = Creature(None, settings)
        try:
            yield from creature.prepare(creature_meshes(settings.mesh))
        except CreatureError as error:
            raise CreatureError(f"'{file}': {error}") from None
        return creature
    rig, notes = on_file.rig_in(file, settings.armature, settings)
    creature = Creature(rig, settings, stages=[Stage("armature", MADE, each) for each in notes])
    with scenes.working_in(scenes.scene_of(rig)):
        bpy.context.view_layer.update()
        renames.follow_renames(rig)
        yield from creature.prepare()
    return creature


def _as_before(last: dict[str, Any], place: Place) -> Made:
    stages, paths = [Stage("all", KEPT, "Nothing has changed.")], [str(place.folder / it) for it in last["files"]]
    return Made(**last["told"], stages=stages, blend=str(place.blend), page=str(place.page), files=paths)
