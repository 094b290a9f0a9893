"""Starts a wardrobe from a kit of parts or a preset, or unpacks a sample."""

from __future__ import annotations

import importlib.util
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ... import outputs, storage
from ...errors import CreatureError
from ...silence import STDERR, STDOUT, silenced
from ...storage import relative
from ...wardrobe import editing
from ...wardrobe.format.documents import read_document, write_document
from ...wardrobe.format.items import MESH_ENDINGS
from ...wardrobe.format.paths import located
from ...wardrobe.format.wardrobe import Wardrobe
from ...wardrobe.generator import write_new
from ...wardrobe.sentences import sentence
from ..job import FileJob, Group, Steps, finish, share
from ..report import Report
from ..settings import JobSettings, setting
from ..tables import table
from . import items

SAMPLES = ("sample", "sample-armour")
KIT_SHEET, KIT_NOTES = "kit.png", "kit.txt"
PRESETS = ("humanoid", "quadruped", "prop", *SAMPLES)


class Settings(JobSettings):
    preset: str = setting(
        "humanoid", "choice", "The slots and rules to begin with. A sample comes with parts", choices=PRESETS
    )
    meshes: str = setting(
        "", "file_in", "A kit's folder, whose files decide the slots and items, and stay as they are", metavar="DIR"
    )


@dataclass
class NewWardrobe(Report):
    folder: Path
    preset: str
    made: items.NewItems | None = None  # of the meshes that were given
    kit: dict[str, Any] = field(default_factory=dict)  # what was found inside them

    def as_json(self) -> dict[str, Any]:
        made = self.made.as_json() if self.made else {}
        return {"wardrobe": str(self.folder / "wardrobe.json"), "preset": self.preset, **made, **self.kit}

    def headline(self) -> str:
        if not (self.made and self.kit):
            return self.made.headline() if self.made else self.lines()[-1]
        left = f" Left out {len(self.kit['left_out'])}: see {KIT_NOTES}." * bool(self.kit["left_out"])
        return f"Made {len(self.made.items)} items in {len(self.kit['slots'])} slots.{left}"

    def decisions(self) -> list[str]:
        made, kit = self.made.items if self.made else [], self.kit
        rows = [(slot, ", ".join(each.name for each in made if each.slot == slot)) for slot in kit["slots"]]
        skeleton = f"Skeleton: '{kit['skeleton']}', with {kit['clips']} clips."
        return [skeleton, *table(rows), *kit["rules"], *(self.made.notes if self.made else ())]

    def lines(self) -> list[str]:
        started = f"Started the wardrobe {self.folder}."
        if self.kit:
            return [*self.decisions(), f"{started} {KIT_SHEET} there shows each part. {self.headline()}"]
        if self.made:
            return [*self.made.lines(), started]
        advice = " Put mesh files into its folder 'meshes', and run 'creature items' on them."
        return [started + ("" if self.preset in SAMPLES else advice)]


def _meshes_folder(settings: Settings) -> Path | None:
    if not settings.meshes:
        return None
    if settings.preset in SAMPLES:
        raise CreatureError(f"The preset '{settings.preset}' has parts of its own. Leave out --meshes.")
    if not items.meshes_in(folder := Path(os.path.abspath(settings.meshes))):
        raise CreatureError(f"'{folder}' is no folder with {', '.join(MESH_ENDINGS)} files. Name the folder of parts.")
    return folder


def _make_items(made: Path, meshes: Path, folder: Path) -> items.NewItems:
    """Gives the wardrobe in `made`, which will move to `folder`, items and a generator for these meshes."""
    path = made / "wardrobe.json"
    data = read_document(path).value
    write_document(path, data | {"meshes": str(meshes)})
    report = finish(items.steps([str(meshes)], items.Settings(wardrobe=str(path))))
    if report.items:
        editing.generator_named(Wardrobe(path), "crowd")
    write_document(path, data | {"meshes": relative(meshes, folder)})
    return replace(report, items=[replace(each, path=folder / each.path.relative_to(made)) for each in report.items])


def has_blender() -> bool:
    return bool(sys.modules["bpy"] if "bpy" in sys.modules else importlib.util.find_spec("bpy"))


def _from_kit(made: Path, meshes: Path, folder: Path, preset: str) -> Steps[NewWardrobe]:
    """Fills `made`, which will move to `folder`. Where no body can be looked at, the preset's hints decide."""
    found: Any = ["Without Blender, the files' names alone have decided."] * (not has_blender())
    if has_blender() and preset != "prop":
        with silenced(STDOUT, STDERR):
            from .kit import read_kit
        found = yield from share(read_kit(meshes, items.meshes_in(meshes), folder), 0, 0.85)
        if isinstance(found, list):
            found.append("No file has a skeleton with a body on it, so the files' names have decided.")
    if isinstance(found, list):
        _copy_preset(preset, made)
        by_name = _make_items(made, meshes, folder)
        return NewWardrobe(folder, preset, replace(by_name, notes=[*found, *by_name.notes]))
    documents = {made / each.path.relative_to(folder): each.document() for each in found.items}
    documents |= {made / "wardrobe.json": found.wardrobe, made / "generators" / "crowd.json": found.generator}
    write_new(documents)
    notes = [
        f"'{each['file']}{'#' * bool(each['object'])}{each['object']}' is left out: {each['reason']}."
        for each in found.left_out
    ]
    fitted = sorted({it.worn[0].piece.file.source.path for _, it in found.shown if it.worn[0].fit.is_foreign})
    notes += [f"'{relative(each, meshes)}' has another skeleton, and is fitted to this one." for each in fitted]
    if not found.relations.required:
        notes.append("The kit has no body, so its parts are worn by nobody. Add a body's file to it, and start again.")
    facts = {"skeleton": found.skeleton, "clips": found.clips, "slots": list(found.relations.on)}
    facts |= {"rules": [sentence(each) for each in Wardrobe(made / "wardrobe.json").rules], "left_out": found.left_out}
    report = NewWardrobe(folder, preset, items.NewItems(found.items, notes, 0, True), facts)
    report.kit["sheet"] = str(folder / KIT_SHEET)
    storage.write_bytes(made / KIT_SHEET, (yield from share(found.sheet(), 0.85, 0.15)))
    storage.write_bytes(made / KIT_NOTES, "\n".join([*report.decisions(), ""]).encode(errors="backslashreplace"))
    return report


def _copy_preset(preset: str, made: Path) -> None:
    shutil.copytree(storage.SHIPPED / "wardrobes" / preset, made, dirs_exist_ok=True, copy_function=shutil.copyfile)


def _build_meshes(preset: str, folder: Path) -> None:
    try:
        from ...samples.wardrobe import build_meshes
    except ImportError as error:
        raise CreatureError(
            "A sample's meshes are built by Blender. Run 'pip install bpy', or use the extension."
        ) from error
    build_meshes(preset, folder)


def steps(path: str, settings: Settings) -> Steps[NewWardrobe]:
    folder = Path(os.path.abspath(path))
    if located(folder, "wardrobe.json").exists():
        raise CreatureError(f"'{folder}' is a wardrobe already. Choose another folder.")
    storage.check_writable(folder / "wardrobe.json")
    meshes = _meshes_folder(settings)
    yield 0.1
    with tempfile.TemporaryDirectory() as name:
        made, report = Path(name), NewWardrobe(folder, settings.preset)
        if meshes:
            report = yield from share(_from_kit(made, meshes, folder, settings.preset), 0.1, 0.9)
        else:
            _copy_preset(settings.preset, made)
        if settings.preset in SAMPLES:
            _build_meshes(settings.preset, made / "meshes")
        # wardrobe.json comes last, so that a folder is only a wardrobe once it is whole.
        files = sorted((each for each in made.rglob("*") if each.is_file()), key=lambda it: it.name == "wardrobe.json")
        targets = [folder / each.relative_to(made) for each in files]
        outputs.check_new(targets, "choose an empty folder")
        with storage.together():
            for file, target in zip(files, targets):
                with storage.replacing(target) as temporary:
                    shutil.copyfile(file, temporary)
    for each in ("items", "characters", "generators", *([] if meshes else ["meshes"])):
        if not os.path.lexists(folder / each):
            (folder / each).mkdir()
    return report


JOB = FileJob(
    "wardrobe",
    "Start a wardrobe from a kit of parts or a preset",
    Settings,
    steps,
    ("DIR", "Its folder, which may exist"),
    place=(Group.CHARACTERS, 0),
)
