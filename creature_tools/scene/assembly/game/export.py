"""Writes the current scene as glTF or FBX."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import bpy

from ....errors import CreatureError
from ....silence import STDERR, STDOUT, silenced
from ....storage import replacing
from ... import compat, files, lookup
from ..dressing import ROLE
from ..loading import shelf
from ..loading.sources import CLIP_OF


def export_characters(rigs: Sequence[Any], path: Path, clips: bool) -> None:
    """The scene holds nothing else, and its characters are final. Both states of a breakable prop go out."""
    for each in bpy.context.scene.objects:
        if ROLE in each:
            each.animation_data_clear()
            each.hide_viewport = each.hide_render = False
    for rig in rigs if clips else ():
        data = rig.animation_data or rig.animation_data_create()
        for action in (each for each in lookup.clips_of(rig) if CLIP_OF in each):
            track = data.nla_tracks.new()
            track.name = action.get(shelf.NAME, action.name)
            strip = track.strips.new(track.name, int(action.frame_range[0]), action)
            compat.assign(rig, action, strip)
            track.mute = path.suffix.lower() != ".fbx"
    options = {"bake_anim_use_all_actions": False}
    if path.suffix.lower() != ".fbx":
        options = {"export_anim_single_armature": False, "export_force_sampling": any(map(_needs_sampling, rigs))}
    with replacing(path) as temporary, without_our_notes():
        write_scene(temporary, path, clips, **options)


def _needs_sampling(rig: Any) -> bool:
    """Otherwise the keys go out as they are, which is many times faster."""
    data = rig.animation_data
    if not data:
        return False
    strips = (strip for track in data.nla_tracks for strip in track.strips)
    curves = (curve for strip in strips for curve in compat.all_curves(strip.action))
    is_curved = any(
        len(each.keyframe_points) > 1 and each.keyframe_points[0].interpolation not in ("LINEAR", "CONSTANT")
        for each in curves
    )
    return (
        is_curved
        or bool(data.drivers)
        or any(bone.constraints or bone.rotation_mode != "QUATERNION" for bone in rig.pose.bones)
    )


@contextlib.contextmanager
def without_our_notes() -> Iterator[None]:
    """Exporters write custom properties, and ours hold keys and paths of this computer."""
    data = bpy.data
    owners = [*data.meshes, *data.materials, *data.armatures, *data.actions, *data.images]
    with contextlib.ExitStack() as undo:
        for owner in (each for each in owners if not each.library):
            for key, value in list(owner.items()):
                if key.startswith("creature_") and isinstance(value, str):
                    undo.callback(owner.__setitem__, key, owner.pop(key))
        yield


def write_scene(temporary: Path, path: Path, clips: bool, **options: Any) -> None:
    """`path` is what `temporary` will become."""
    if path.suffix.lower() == ".fbx":
        files.enable("io_scene_fbx")
        operator = bpy.ops.export_scene.fbx
        options = {
            "add_leaf_bones": False,
            "apply_scale_options": "FBX_SCALE_ALL",
            "use_mesh_modifiers": False,  # applying them would drop the shape keys
            "use_custom_props": True,
            "path_mode": "COPY",
            "embed_textures": True,
            "bake_anim": clips,
        } | options
    else:
        files.enable("io_scene_gltf2")
        operator = bpy.ops.export_scene.gltf
        options = {
            "export_format": "GLB",
            "use_active_scene": True,
            "export_extras": True,
            "export_animations": clips,
            "export_animation_mode": "ACTIONS",
            "export_anim_slide_to_zero": True,
        } | options
    try:
        with silenced(STDOUT, STDERR):
            operator(filepath=str(temporary), **options)
    except RuntimeError as error:
        raise CreatureError(f"Cannot write '{path}': {files.blenders_words(error)}.") from error
