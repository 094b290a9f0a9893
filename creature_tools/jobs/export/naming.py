"""Which clips are exported, and what each is called in the engine and on disk."""

from __future__ import annotations

from dataclasses import dataclass

import bpy

from ... import storage
from ...scene import lookup
from ...scene.assembly.loading import shelf
from ...scene.clips import layers, playback, recipes
from .engines import Engine


@dataclass(frozen=True)
class Named:
    name: str
    file: str  # its part of a file's name


def clips_to_export(rig: bpy.types.Object, asked: tuple[str, ...]) -> list[bpy.types.Action]:
    """A layer brings its base. Polish goes out merged into its clip."""
    if asked:
        clips = [lookup.find_action(rig, name) for name in asked]
        clips += filter(None, map(layers.base_of, list(clips)))
    else:
        clips = [clip for clip in lookup.clips_of(rig) if not clip.name.lower().endswith(("-noexp", "_noexp"))]
    whole = (clip for clip in dict.fromkeys(clips) if layers.LAYER not in clip or layers.ADDITIVE in clip)
    return sorted((clip for clip in whole if playback.SCRATCH not in clip), key=lambda clip: clip.name)


def plain_names(rig: bpy.types.Object) -> dict[bpy.types.Action, str]:
    """Each clip's name without what an importer added to it."""
    clips, objects = lookup.clips_of(rig), set(bpy.data.objects.keys())
    sources = [clip for clip in clips if recipes.SOURCE not in clip and layers.LAYER not in clip]
    suffix = f"_{rig.name}" if len(sources) > 1 and all(each.name.endswith(f"_{rig.name}") for each in sources) else ""
    names = {}
    for clip in clips:
        words = str(clip.get(shelf.NAME, clip.name)).split("|")
        while len(words) > 1 and words[0] in objects:
            words.pop(0)
        names[clip] = "".join("|".join(words).rsplit(suffix, 1)) if suffix else "|".join(words)
    return names


def named(plain: dict[bpy.types.Action, str], engine: Engine) -> dict[bpy.types.Action, Named]:
    """Over all the rig's clips, so that one has the same name whichever others are exported."""
    names = storage.apart(engine.clip_name(name) for name in plain.values())
    return dict(zip(plain, map(Named, names, storage.apart(map(storage.file_name, names)))))
