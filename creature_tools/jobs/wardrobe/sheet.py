"""Renders characters side by side, with their names."""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from ... import outputs, storage
from ...errors import CreatureError
from ..job import FileJob, Group, Steps, share
from ..report import Report
from ..settings import setting
from .inputs import DNA_FILES, DnaSettings, check_output, solve_files, wardrobe_files, warnings_of

_MOST_PIXELS = 200_000_000
_NARROWEST, _WIDEST = 0.6, 1.6  # a portrait's width, in heights: room for a name, and none for a lance
_DEFAULT_OUT = "sheet.png"
_END = 12  # bytes: a PNG file's last chunk


class Settings(DnaSettings):
    out: str = setting("", "file_out", f"The picture; if empty, {_DEFAULT_OUT}", choices=(".png",))
    size: float = setting(360, "number", "Each portrait's height in pixels", least=64, most=2048, whole=True)
    columns: float = setting(0, "number", "Portraits in a row; 0 chooses", least=0, most=100, whole=True)
    angle: float = setting(
        25.0, "number", "Where the camera stands, from the front", unit="degrees", least=-360, most=360
    )
    action: str = setting("", "text", "Pose them with this clip of the skeleton")
    phase: float = setting(25.0, "number", "How far into the clip", unit="percent", least=0, most=100)


@dataclass
class ContactSheet(Report):
    characters: list[str]
    warnings: list[str]
    out: str

    def lines(self) -> list[str]:
        return [f"Saved {self.out}: {len(self.characters)} characters"]


def steps(paths: Sequence[str], settings: Settings) -> Steps[ContactSheet]:
    """Replaces whatever is open in Blender."""
    import bpy
    import numpy as np

    from ...scene import compat, lookup
    from ...scene.assembly.character import record_of
    from ...scene.assembly.dressing import parts_of
    from ...scene.assembly.outfit import skeleton_of
    from ...scene.assembly.pictures import portrait
    from ...scene.assembly.shading import Shading
    from ...scene.loading import files
    from ...scene.render.images import png
    from . import live

    solved, height = solve_files(paths, settings), int(settings.size)
    if len(solved) * height**2 > _MOST_PIXELS:
        raise CreatureError(f"The sheet would have over {_MOST_PIXELS:,} pixels. Lower --size, or make several.")
    out = settings.out or _DEFAULT_OUT
    live.start_file(solved)
    check_output(out, [*(str(each.path) for each in solved), *wardrobe_files(it.solution.wardrobe for it in solved)])
    if not settings.out:
        outputs.check_derived(out, _is_our_sheet, "name the picture (--out)")
    rigs = yield from share(live.add_characters(solved), 0, 0.4)
    records = [record_of(rig) for rig in rigs]
    files.check_output(out, [path for each in records for path in each.stamps])
    for rig in rigs if settings.action else ():
        action = lookup.find_action(rig, settings.action)
        compat.assign(rig, action)
    if settings.action:
        first, last = rigs[0].animation_data.action.frame_range
        bpy.context.scene.frame_set(round(first + (last - first) * settings.phase / 100))
    angle = settings.angle + portrait.facing_of(skeleton_of(solved[0].solution))
    colours, parts = Shading(2 * height), [parts_of(rig) for rig in rigs]
    # One frame for all, so that sizes compare.
    frame = np.concatenate([portrait.extent(portrait.meshes_of(*it, angle, colours)) for it in zip(rigs, parts)])
    wide, _, high = np.ptp(frame, axis=0)
    width, tiles = round(height * np.clip(wide / max(high, 1e-9), _NARROWEST, _WIDEST)), []
    for index, (rig, each) in enumerate(zip(rigs, solved)):
        yield 0.4 + 0.6 * index / len(rigs)
        meshes = portrait.meshes_of(rig, parts[index], angle, colours)
        tiles.append(portrait.with_name(portrait.portrait(meshes, frame, (width, height)), each.solution.name))
    rows = max(1, round(math.sqrt(len(tiles) * width / height / 2)))
    picture = portrait.sheet(tiles, int(settings.columns) or math.ceil(len(tiles) / rows))
    storage.write_bytes(out, _sealed(png(picture)))
    warnings = warnings_of(solved, [each for record in records for each in record.warnings])
    return ContactSheet([each.solution.name for each in solved], warnings, out)


def _seal(png: bytes) -> bytes:
    """A text chunk with the digest of the picture, by which the next run knows it as ours."""
    chunk = f"tEXtCreature Tools\0{outputs.SEAL} {outputs.digest(png)}".encode()
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))


def _sealed(png: bytes) -> bytes:
    return png[:-_END] + _seal(png) + png[-_END:]


def _is_our_sheet(content: bytes) -> bool:
    return content == _sealed(content[: -_END - len(_seal(b""))] + content[-_END:])


JOB = FileJob(
    "sheet",
    "Render a contact sheet of characters",
    Settings,
    steps,
    DNA_FILES,
    place=(Group.CHARACTERS, 5),
    many=True,
    needs_blender=True,
)
