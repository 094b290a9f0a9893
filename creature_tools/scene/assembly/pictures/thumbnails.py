"""A small picture of an item, for the picker."""

from __future__ import annotations

from pathlib import Path

import bpy
import numpy as np

from ....motion.math.rotations import Floats
from ....storage import folded
from ....wardrobe.format.items import Item, Variant
from ....wardrobe.format.paths import stamp
from ....wardrobe.format.wardrobe import Wardrobe
from ...materials import to_srgb
from ...render.images import as_bytes, write_png
from ..loading import part_cache, sources
from ..shading import Shading
from .portrait import TintedMesh, extent, portrait, turned

SIZE = 96  # pixels
_AZIMUTH = 25  # degrees from the front, as a sheet has it by default


def thumbnail(wardrobe: Wardrobe, item: Item, folder: Path) -> Path | None:
    """The picture's file in `folder`, drawn unless it is there. None for an item with nothing to show."""
    shown = [item, *filter(None, (wardrobe.items.get(folded(str(value))) for value in item.values.values()))]
    variants = [each.variants[0] for each in shown if each.variants and each.variants[0].meshes]
    paints = [paint for each in shown for paint in each.paints.values()]
    images = [file for each in paints if isinstance(each, str) and (file := wardrobe.file(each)).is_file()]
    swatches = [each for each in paints if isinstance(each, tuple)]
    if not variants and not swatches:
        return images[0] if images else None
    meshes = [(wardrobe.file(name.file), name.object) for each in variants for name in each.meshes]
    path = folder / f"{part_cache.key_of([(str(file), name, stamp(file)) for file, name in meshes], swatches)}.png"
    if not path.exists():
        write_png(path, _drawn(wardrobe, variants) if variants else _stripes(swatches))
    return path


def _drawn(wardrobe: Wardrobe, variants: list[Variant]) -> Floats:
    meshes, turn, colours = [], turned(_AZIMUTH, np.zeros(3)), Shading(2 * SIZE)
    for name in (name for each in variants for name in each.meshes):
        for each in sources.load(wardrobe.file(name.file)).named(name.object):
            mesh = part_cache.find(bpy.data.meshes, each.key)
            meshes.append(TintedMesh(mesh, turn @ each.matrix, mesh.materials, None, colours))
    return portrait(meshes, extent(meshes), (SIZE, SIZE))


def _stripes(colours: list[tuple[float, ...]]) -> Floats:
    row = to_srgb(np.array(colours)[np.arange(SIZE) * len(colours) // SIZE, :3])
    return np.tile(as_bytes(row), (SIZE, 1, 1))
