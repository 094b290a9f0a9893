"""Starts a wardrobe from a preset, or unpacks a sample."""

from __future__ import annotations

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ... import storage
from ...errors import CreatureError
from ...wardrobe.format.paths import located
from ..job import FileJob, Steps
from ..settings import Checked, setting

SAMPLES = ("sample", "sample-armour")
PRESETS = ("humanoid", "quadruped", "prop", *SAMPLES)


@dataclass(frozen=True)
class Settings(Checked):
    preset: str = setting(
        "humanoid", "choice", "The slots and rules to begin with. A sample comes with parts", choices=PRESETS
    )


@dataclass(frozen=True)
class Report:
    folder: Path
    preset: str

    def as_json(self) -> dict[str, Any]:
        return {"wardrobe": str(self.folder / "wardrobe.json"), "preset": self.preset}

    def as_text(self) -> str:
        advice = (
            ""
            if self.preset in SAMPLES
            else " Put mesh files into its folder 'meshes', and run 'creature items' on them."
        )
        return f"Started the wardrobe {self.folder}.{advice}"


def _build_meshes(preset: str, folder: Path) -> None:
    try:
        from ...scene.sample_wardrobe import build_meshes
    except ImportError as error:
        raise CreatureError(
            "A sample's meshes are built by Blender. Run 'pip install bpy', or use the extension."
        ) from error
    build_meshes(preset, folder)


def steps(path: str, settings: Settings) -> Steps[Report]:
    folder = Path(os.path.abspath(path))
    if located(folder, "wardrobe.json").exists():
        raise CreatureError(f"'{folder}' is a wardrobe already. Choose another folder.")
    storage.check_writable(folder / "wardrobe.json")
    yield 0.1
    with tempfile.TemporaryDirectory() as name:
        made = Path(name)
        shutil.copytree(
            storage.SHIPPED / "wardrobes" / settings.preset, made, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
        if settings.preset in SAMPLES:
            _build_meshes(settings.preset, made / "meshes")
        # wardrobe.json comes last, so that a folder is only a wardrobe once it is whole.
        files = sorted((each for each in made.rglob("*") if each.is_file()), key=lambda each: each.parent == made)
        targets = [folder / each.relative_to(made) for each in files]
        if taken := next((each for each in targets if os.path.lexists(each)), None):
            raise CreatureError(f"'{taken}' exists already. Choose an empty folder.")
        for file, target in zip(files, targets):
            with storage.replacing(target) as temporary:
                shutil.copyfile(file, temporary)
    for each in ("meshes", "items", "characters", "generators"):
        if not os.path.lexists(folder / each):
            (folder / each).mkdir()
    return Report(folder, settings.preset)


JOB = FileJob("wardrobe", "Start a wardrobe from a preset", Settings, steps, ("DIR", "Its folder, which may exist"))
