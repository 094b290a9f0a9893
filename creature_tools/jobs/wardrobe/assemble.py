"""Builds characters from their DNA files, and saves or exports them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..job import FileJob, Group, Steps, share
from ..report import Report
from ..settings import setting
from ..tables import table
from .inputs import DNA_FILES, DnaSettings, check_output, solve_files, wardrobe_files, warnings_of

ENDINGS = (".blend", ".glb", ".fbx")


class Settings(DnaSettings):
    out: str = setting("", "file_out", "Where to save them: a .blend, .glb or .fbx file", choices=ENDINGS)
    merge: bool = setting(
        False, "bool", "Join each character's parts into one mesh, with its textures and colours in an atlas"
    )
    lods: bool = setting(False, "bool", "Add levels of detail, by the settings stored beside each mesh file")
    clips: bool = setting(True, "bool", "Put the skeleton's clips into a .glb or .fbx file")


@dataclass
class LineUp(Report):
    characters: list[dict[str, Any]]
    warnings: list[str]
    out: str

    def lines(self) -> list[str]:
        rows = [(each["name"], f"{each['bones']} bones", ", ".join(each["items"].values())) for each in self.characters]
        return [*table(rows), f"Saved {self.out}"]


def steps(paths: Sequence[str], settings: Settings) -> Steps[LineUp]:
    """Replaces whatever is open in Blender."""
    from ...scene.assembly.character import record_of
    from ...scene.assembly.loading import part_cache
    from ...scene.loading import files
    from ..export import single_file
    from . import finishing, live

    solved = solve_files(paths, settings)
    check_output(settings.out, wardrobe_files(each.solution.wardrobe for each in solved))
    live.start_file(solved)
    rigs = yield from share(live.add_characters(solved), 0, 0.5)
    records = [record_of(rig) for rig in rigs]
    check_output(settings.out, [path for each in records for path in each.stamps])
    characters = [
        {
            "name": rig.name,
            "bones": len(rig.data.bones),
            "items": {slot.name: item.name for slot, item, _ in each.solution.worn()},
        }
        for rig, each in zip(rigs, solved)
    ]
    out, warnings = Path(settings.out), [each for record in records for each in record.warnings]
    is_blend = out.suffix.lower() == ".blend"
    if settings.merge or settings.lods or not is_blend:
        warnings += yield from share(finishing.make_final(rigs, settings.merge, settings.lods, out), 0.5, 0.1)
    if is_blend:
        part_cache.tidy(everything=True)
        finishing.show_first_levels()
        files.save_blend(out)
    else:
        warnings += yield from share(single_file.export_line_up(rigs, out, settings.clips), 0.6, 0.4)
    return LineUp(characters, warnings_of(solved, warnings), settings.out)


JOB = FileJob(
    "assemble",
    "Build characters from their DNA",
    Settings,
    steps,
    DNA_FILES,
    place=(Group.CHARACTERS, 6),
    many=True,
    needs_blender=True,
    required=("out",),
)
