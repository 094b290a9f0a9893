"""Makes characters final for a game."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import bpy

from ...scene.assembly import character, dressing
from ...scene.assembly.game import atlas
from ...scene.assembly.game import meshes as game
from ...scene.assembly.loading import part_cache
from ...scene.assembly.loading.importing import names_set_aside
from ...scene.scenes import scratch_scene
from ...wardrobe.format.lods import DEFAULT_LEVELS, levels_of
from ..job import Steps, finish
from .live import open_wardrobe


def make_final(rigs: Sequence[Any], merge: bool, lods: bool, out: Path) -> Steps[list[str]]:
    """Returns warnings."""
    is_fbx, worn = out.suffix.lower() == ".fbx", []
    for index, rig in enumerate(rigs):
        yield index / len(rigs) / 2
        worn.append(game.settle(rig, own_meshes=merge, bake_tints=is_fbx and not merge))
    warnings = atlas.pack(worn, one_channel_images=is_fbx) if merge else []
    for index, (rig, parts) in enumerate(zip(rigs, worn)):
        yield (1 + index / len(rigs)) / 2
        home = Path(character.record_of(rig).wardrobe)
        default = open_wardrobe(home).lods if home.exists() else DEFAULT_LEVELS
        levels = (lambda file, default=default: levels_of(file, default)) if lods else None
        game.make_final(rig, parts, merge, levels)
    return warnings


def show_first_levels() -> None:
    bpy.context.view_layer.update()
    for each in bpy.context.scene.objects:
        if each.get(game.LOD):
            each.animation_data_clear()
            each.hide_render = True
            each.hide_set(True)


@contextlib.contextmanager
def final_copy(
    rig: Any, parts: Sequence[Any], merge: bool, lods: bool, out: Path, warnings: list[str]
) -> Iterator[Any]:
    """The character in these `parts`, as a game gets it in a file like `out`, under its own names, in a scene that
    is current. Adds to `warnings`."""
    names = {each: each.name for each in (rig, *dressing.parts_of(rig))}
    bones = rig.data.copy()  # merging makes a prop's bone deform
    with names_set_aside(list(names)), scratch_scene() as scene:
        try:
            copy = character.add_copy(rig, names)
            copy.data = bones
            bpy.data.batch_remove([scene.objects[name] for it, name in names.items() if it not in (rig, *parts)])
            warnings += [each for each in finish(make_final([copy], merge, lods, out)) if each not in warnings]
            bpy.context.view_layer.update()
            yield copy
        finally:
            bpy.data.batch_remove([*scene.objects, bones])
    part_cache.tidy()
