"""Brings a file's data into the open file, in a scene of its own and under the names that it has in the file."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from ....errors import CreatureError
from ....silence import STDERR, STDOUT, silenced
from ....wardrobe.gltf_files import gltf_document, gltf_files, is_gltf
from ...loading import files
from ...scenes import scratch_scene
from .lighter_gltf import lighter
from .part_cache import NAME, free_name

MUTED = "creature_muted"
GIVEN = "creature_given_name"  # in place of the one in its file, which was taken
NAMED = ("objects", "materials", "actions")  # what items and clips refer to by name
KINDS = (*NAMED, "meshes", "armatures", "images", "node_groups", "collections", "scenes", "worlds", "cameras", "lights")
KINDS += ("curves", "lattices", "texts", "textures", "linestyles", "fonts", "particles", "brushes", "palettes")
KINDS += (
    "metaballs",
    "volumes",
    "sounds",
    "speakers",
    "movieclips",
    "masks",
    "lightprobes",
    "hair_curves",
    "libraries",
)


@dataclass
class Imported:
    data: dict[str, list[Any]] = field(default_factory=dict)  # by kind
    names: dict[Any, str] = field(default_factory=dict)  # as they are in the file
    rate: tuple[int, float] | None = None  # the file's `fps` and `fps_base`, if it says
    key_rate: float | None = None  # frames to a second in the clips as they came
    unit: float | None = None  # metres, if the file says


@contextlib.contextmanager
def names_set_aside(others: list[Any]) -> Iterator[None]:
    """Frees the names of `others`. Whatever takes one meanwhile has to give it up before the end."""
    names = [(each, each.name) for each in others if not each.library]
    for number, (each, _) in enumerate(names):
        each.name = f"~aside {number}"
    try:
        yield
    finally:
        for each, name in names:
            each.name = name


def bring_in(path: Path, clips: bool, whole: bool = False) -> Imported:
    """Into the current scene, which takes an imported file's rate. `whole` takes all that a .blend file holds."""
    before = _present()
    named = KINDS[:-1] if whole else NAMED
    # A character's objects carry its name, so they are no rivals, and there may be thousands.
    rivals = [each for kind in named for each in before[kind] if kind != "objects" or not _is_worn(each)]
    with names_set_aside(rivals if clips else [each for each in rivals if each.id_type != "ACTION"]):
        result = _import(path, clips, whole, before)
        for each in (each for kind in named for each in result.data[kind] if not each.library):
            result.names[each] = each.name
            each.name = f"~new {len(result.names)}"
    rigs = [result.names.get(each) for each in result.data["objects"] if each.type == "ARMATURE"]
    for action, rig in itertools.product(result.data["actions"] if is_gltf(path) else (), rigs):
        result.names[action] = result.names[action].removesuffix(f"_{rig}")  # older importers append the object's name
    return result


@contextlib.contextmanager
def borrowed(path: Path, clips: bool = True, normals: bool = True) -> Iterator[Imported]:
    """A file's objects and clips under their own names, in a scratch scene. All that is added meanwhile goes again."""
    before = _present()
    with scratch_scene(), names_set_aside([each for kind in NAMED for each in before[kind]]):
        try:
            yield _import(path, clips, False, before, normals)
        finally:
            bpy.data.batch_remove([each for added in _added(before).values() for each in added])


def _present() -> dict[str, set[Any]]:
    return {kind: set(getattr(bpy.data, kind)) for kind in KINDS}


def _added(before: dict[str, set[Any]]) -> dict[str, list[Any]]:
    scene = bpy.context.scene
    return {kind: [it for it in getattr(bpy.data, kind) if it not in before[kind] and it != scene] for kind in KINDS}


def _import(path: Path, clips: bool, whole: bool, before: dict[str, set[Any]], normals: bool = True) -> Imported:
    ending, result = files.checked_ending(path), Imported()
    try:
        if ending == ".blend":
            _append(path, clips, whole)
        elif ending == ".fbx":
            files.import_file(path, use_anim=clips, use_custom_normals=normals)
        elif ending == ".bvh":
            files.import_file(path, adopt_rate=True)
        else:
            if clips:
                files.adopt_gltf_rate(path, "")
            bpy.context.scene.render.fps_base = 1  # the importer multiplies by it, where it should divide
            shading = "NORMALS" if normals else "SMOOTH"  # which sets no normals, and is quicker than "FLAT"
            with lighter(path, clips, normals) as stand_in:
                files.import_file(path, stand_in, import_pack_images=False, import_shading=shading)
    except BaseException:
        bpy.data.batch_remove([each for added in _added(before).values() for each in added])
        raise
    result.data = _added(before)
    _measure(result, ending)
    for each in result.data["objects"]:
        if ending == ".blend" and each.name not in bpy.context.scene.collection.objects:
            bpy.context.scene.collection.objects.link(each)
    _mute_scripts(result)
    return result


def _measure(imported: Imported, ending: str) -> None:
    """Notes the file's frame rate and unit. Those of a .blend file are its armature's scene's."""
    scene = bpy.context.scene
    if ending == ".blend":
        scene = max(imported.data["scenes"], key=_armatures_and_objects, default=None)
    if scene:
        render = scene.render
        imported.rate = render.fps, render.fps_base
        # The FBX importer places keys by the rounded rate.
        imported.key_rate = render.fps / (1 if ending == ".fbx" else render.fps_base)
        # Version 1 wrote parts in the skeleton's unit, whatever that was, into a scene of this name.
        is_unsaid = ending == ".blend" and scene.name.startswith("Creature Tools") and unit_of(scene) == 1
        imported.unit = None if is_unsaid else unit_of(scene)


def _armatures_and_objects(scene: Any) -> tuple[int, int]:
    return sum(each.type == "ARMATURE" for each in scene.objects), len(scene.objects)


def unit_of(scene: Any) -> float:
    """In metres."""
    return 1.0 if scene.unit_settings.system == "NONE" else float(f"{scene.unit_settings.scale_length:.6g}")


def name_freely(imported: Imported) -> None:
    """For data that stays as it came. Each remembers the name that it has in its file."""
    for kind in KINDS[:-1]:
        for each in filter(imported.names.__contains__, imported.data[kind]):
            each[NAME] = imported.names[each]
            each.name = free_name(getattr(bpy.data, kind), imported.names[each], "in its file")
            each[GIVEN] = each.name


def _is_worn(candidate: Any) -> bool:
    return "creature_part" in candidate


def _append(path: Path, clips: bool, whole: bool) -> None:
    try:
        loading: Any = bpy.data.libraries.load(str(path), link=False)
        with silenced(STDOUT, STDERR), loading as (held, wanted):
            for kind in KINDS[:-1] if whole else ("objects", "scenes", *(["actions"] if clips else [])):
                setattr(wanted, kind, list(getattr(held, kind)))
    except (OSError, ValueError) as error:
        raise CreatureError(
            f"Cannot read '{path}': it is damaged, too new for this Blender, or the file that is open. "
            "Save it again, or work in another file."
        ) from error


def _mute_scripts(imported: Imported) -> None:
    """A driver's Python would run if the user trusts the open file."""
    owners = [each for kind in KINDS for each in imported.data[kind]]
    owners += [inner for each in owners for name in ("shape_keys", "node_tree") if (inner := getattr(each, name, None))]
    for owner in owners:
        drivers = getattr(getattr(owner, "animation_data", None), "drivers", ())
        for index, curve in enumerate(drivers):
            if curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression and not curve.mute:
                curve.mute = True
                owner[MUTED] = [*owner.get(MUTED, []), index]


def files_behind(path: Path) -> list[Path]:
    """The file itself, and for glTF its buffers and textures."""
    document = gltf_document(path) if is_gltf(path) else {}
    return [path, *gltf_files(path, document, "buffers"), *gltf_files(path, document, "images")]
