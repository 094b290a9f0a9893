"""An assembled character's items go out final: plain materials, levels of detail, and merged if asked."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...scene.assembly import character, dressing
from ...scene.assembly.game.materials import plain_material
from ...scene.export.binding import bind
from ...scene.export.object_motion import Motion
from ...scene.export.skins import Skin
from ...scene.export.stage import staged_whole
from ..wardrobe import finishing
from .building import Builder, Built
from .clips import GameClip


@contextlib.contextmanager
def finished(built: Built, builder: Builder) -> Iterator[Built]:
    """Any other creature stays as it is. So does what the user has added to a character, or made move otherwise."""
    rig, settings, form = built.rig, builder.settings, builder.form
    if character.RECORD not in rig:
        yield built
        return
    if settings.lods and not Path(home := character.record_of(rig).wardrobe).exists():
        builder.warnings.append(f"'{home}' is missing, so the LODs are the default ones. Put the wardrobe back.")
    items = [each for each in built.figure.skins if each.part in dressing.parts_of(rig)]
    worn = [each for each in items if _is_as_put_on(each, built)]
    slots = {each.name: each.part.get(dressing.SLOT) for each in worn}
    parts = [each.part for each in worn]
    model = Path(f"model{form.ending}")
    with finishing.final_copy(rig, parts, settings.merge, settings.lods, model, builder.warnings) as copy:
        for skin in (each for each in items if each not in worn):
            materials = skin.holder.data.materials
            for number, material in enumerate(materials):
                materials[number] = plain_material(material, skin.part, form.ending == ".fbx")
        final = sorted(copy.children, key=lambda each: each.name)
        with staged_whole(copy, final) as stage:
            skins, _ = bind(stage, Motion(stage, []), final, form.weights, builder.made)
        sources = {it.name: [k for k, v in slots.items() if it.holder.get(dressing.SLOT, v) == v] for it in skins}
        skins = sorted([*skins, *(each for each in built.figure.skins if each not in worn)], key=lambda it: it.name)
        clips = {action: _with_shapes_of(clip, sources) for action, clip in built.clips.items()}
        try:
            yield replace(built, figure=replace(built.figure, skins=skins), clips=clips)
        finally:
            builder.clear()  # or the plain materials would have users, and stay in the file


def _is_as_put_on(skin: Skin, built: Built) -> bool:
    is_plain = not (skin.is_live or skin.is_joined or skin.may_hide or skin.part.constraints)
    ours = (dressing.MASK, dressing.TUCK)
    is_bare = all(each.type == "ARMATURE" or each.name in ours for each in skin.part.modifiers)
    is_held = not skin.is_rigid or skin.weights.used.max() < built.first_extra
    return is_plain and is_bare and is_held and skin.weights.used.max() <= built.first_extra


def _with_shapes_of(clip: GameClip, sources: dict[str, list[str]]) -> GameClip:
    """Each final mesh gets the curves of the parts that it was made from."""
    shapes = clip.tracks.shapes
    more = {(name, key): it for name, parts in sources.items() for (part, key), it in shapes.items() if part in parts}
    return replace(clip, tracks=replace(clip.tracks, shapes=more | shapes))
