"""What each mesh file holds, read once. Blender's data is only referred to by key, since undo frees it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ....errors import CreatureError
from ....motion.math.rotations import Floats
from ....storage import folded, listed, suggestion
from ....wardrobe.bone_names import matched, may_differ
from ....wardrobe.format.paths import digest
from ....wardrobe.mesh_contents import Contents
from ...geometry.modifiers import as_rendered
from ...ownership import AS_MADE
from ...rigs import read_matrices
from ...scenes import scratch_scene
from ..stored.moving import CLIP_OF as CLIP_OF
from . import clips, part_cache, sharing
from .finished_meshes import binding_of, carrier_of, finished_mesh, place_of
from .importing import KINDS, Imported, bring_in, files_behind
from .skin_sample import SkinSample, sampled


@dataclass(frozen=True)
class Bone:
    parent: str
    matrix: Floats  # at rest, in the world, without scale
    length: float

    @property
    def head(self) -> Floats:
        return self.matrix[:3, 3]


@dataclass(frozen=True)
class SourceMesh:
    key: str
    name: str
    matrix: Floats  # at rest, in the world
    bone: str  # that it hangs from, if any
    groups: tuple[str, ...]
    materials: tuple[str, ...]
    keeps_volume: bool
    is_hidden: bool  # in renders, as a Boolean's cutter is

    def is_bound_to(self, bones: Container[str]) -> bool:
        return any(each in bones for each in (self.bone, *self.groups))


@dataclass
class Source:
    path: Path
    stamps: dict[str, str]  # the digests of the file, its buffers and its textures
    key: str
    meshes: dict[str, SourceMesh] = field(default_factory=dict)
    bones: dict[str, Bone] = field(default_factory=dict)  # parents first
    missing_textures: list[str] = field(default_factory=list)
    unit: float | None = None  # metres, if the file says
    clips_at: float = 0  # the frame rate at which its clips were kept, if they were
    skins: dict[str, SkinSample] = field(default_factory=dict)  # of the meshes, once asked for
    others: dict[str, Source] = field(default_factory=dict)  # by mesh: for one on a further armature, that alone

    def skin_of(self, mesh: SourceMesh, data: Any = None) -> SkinSample:
        """`data` is Blender's mesh, for a file that is not kept."""
        if mesh.name not in self.skins:
            bones = [each if each in self.bones or not self.bones else "" for each in mesh.groups]
            data = data or part_cache.find(bpy.data.meshes, mesh.key)
            self.skins[mesh.name] = sampled(data, mesh.matrix, bones, mesh.bone) if data else SkinSample.joined(())
        return self.skins[mesh.name]

    def named(self, name: str) -> list[SourceMesh]:
        """For no name, all that show."""
        fitting = [each for each in self.meshes.values() if not name or folded(each.name) == folded(name)]
        if not fitting:
            what = f"no mesh object '{name}'.{suggestion(name, self.meshes)}" if name else "no meshes."
            raise CreatureError(f"'{self.path}' has {what} It has: {listed(self.meshes)}.")
        return (
            [self.meshes[name]] if name in self.meshes else [each for each in fitting if not each.is_hidden] or fitting
        )

    @cached_property
    def bind(self) -> tuple[object, ...]:
        """Equal for files with the same rest pose."""
        matrices = np.array([each.matrix for each in self.bones.values()]).round(6) + 0.0
        return tuple((name, each.parent) for name, each in self.bones.items()), matrices.tobytes(), self.unit

    @property
    def is_mirrored(self) -> bool:
        """Its armature has a negative scale."""
        return bool(self.bones) and bool(np.linalg.det(next(iter(self.bones.values())).matrix) < 0)

    def rig(self) -> Any:
        """The file's armature, in no scene, from which each character's is copied."""
        return part_cache.find(bpy.data.objects, self.key)


_sources: dict[Path, Source] = {}


def forget() -> None:
    _sources.clear()


def load(path: Path, as_skeleton: bool = False, with_clips: bool = False, adopt_rate: bool = False) -> Source:
    """`with_clips` keeps a skeleton's clips, at the scene's rate. `adopt_rate` first gives it the file's."""
    known, scene = _sources.get(path), bpy.context.scene
    if (
        known
        and all(digest(file) == then for file, then in known.stamps.items())
        and all(part_cache.find(bpy.data.meshes, each.key) for each in known.meshes.values())
        and (not as_skeleton or not known.bones or known.rig())
        and (not with_clips or not known.bones or known.clips_at == clips.rate_of(scene))
    ):
        return known
    stamps = {str(file): digest(file) for file in files_behind(path)}
    with scratch_scene():
        imported = bring_in(path, clips=with_clips)
        try:
            found, missing = sharing.share(imported, path)
            stamps |= {file: digest(file) for file in (*found, *missing)}
            source = Source(
                path, stamps, part_cache.key_of(*stamps.values()), missing_textures=missing, unit=imported.unit
            )
            rig = read_objects(source, imported, lambda mesh, data: _keep_mesh(source, mesh, data))
            if rig and as_skeleton and not source.rig():
                _keep_rig(source, rig)
            if rig and with_clips:
                if adopt_rate and imported.rate and imported.data["actions"]:
                    scene.render.fps, scene.render.fps_base = imported.rate
                _keep_clips(source, rig, imported, clips.rate_of(scene))
        finally:
            _remove_rest(imported)
    _sources[path] = source
    return source


def contents(path: Path) -> Contents:
    source = load(path)
    objects = {name: list(each.materials) for name, each in source.meshes.items()}
    groups = [group for each in source.meshes.values() for group in each.groups]
    bound = [name for name, each in source.meshes.items() if each.is_bound_to(source.bones)]
    return Contents(objects, list(source.bones), groups, source.missing_textures, bound)


def read_objects(source: Source, imported: Imported, take: Callable[[SourceMesh, Any], None]) -> Any:
    """Fills `source`, and hands each finished mesh to `take`. Returns the file's armature, if it has one."""
    objects = imported.data["objects"]
    rigs = [each for each in objects if each.type == "ARMATURE"]
    shapes = {bone.custom_shape for rig in rigs if rig.pose for bone in rig.pose.bones}
    parts = [each for each in objects if each.type == "MESH" and each not in shapes]
    for each in objects:
        each.hide_viewport = False
        as_rendered(each)
    for each in rigs:
        each.data.pose_position = "REST"
    bpy.context.view_layer.update()
    graph = bpy.context.evaluated_depsgraph_get()
    rig = max(
        rigs, key=lambda rig: (sum(each.find_armature() == rig for each in parts), len(rig.data.bones)), default=None
    )
    if rig:
        source.bones = bones_of(rig.data, np.array(rig.matrix_world))
    others: dict[Any, Source] = {}
    for part in parts:
        name = str(imported.names.get(part, part.name))
        key = part_cache.key_of(source.key, name)
        materials = tuple(each.material.get(sharing.SOURCE_NAME, "") for each in part.material_slots if each.material)
        mesh, groups = finished_mesh(part, graph)
        keeps_volume = bool((binding := binding_of(part)) and binding.use_deform_preserve_volume)
        place, bone = place_of(part), carrier_of(part)
        source.meshes[name] = SourceMesh(key, name, place, bone, groups, materials, keeps_volume, part.hide_render)
        if (own := _armature_of(part)) and own != rig and _is_like(own, source.bones):
            if own not in others:
                bones = bones_of(own.data, np.array(own.matrix_world))
                others[own] = replace(source, key=f"{source.key} {len(others)}", bones=bones, meshes={}, others={})
            source.others[name], others[own].meshes[name] = others[own], source.meshes[name]
        take(source.meshes[name], mesh)
    return rig


def _armature_of(part: Any) -> Any:
    own = part.find_armature()
    while not own and (part := part.parent):
        own = part if part.type == "ARMATURE" else None
    return own


def _is_like(rig: Any, bones: Collection[str]) -> bool:
    """As in a row of characters, and unlike a bow's own rig."""
    own = rig.data.bones.keys()
    return 2 * len(own) > len(bones) and not may_differ(len(own), len(bones), len(matched(set(own), bones)))


def _keep_mesh(source: Source, mesh: SourceMesh, data: Any) -> None:
    if part_cache.find(bpy.data.meshes, mesh.key):
        bpy.data.meshes.remove(data)
    else:
        part_cache.keep(
            bpy.data.meshes, data, mesh.key, f"{mesh.name} (as in its file)", source.path.stem, source.stamps
        )


def bones_of(armature: Any, world: Floats) -> dict[str, Bone]:
    matrices = world @ read_matrices(armature.bones, "matrix_local")
    scales = np.maximum(np.linalg.norm(matrices[:, :3, :3], axis=1), 1e-12)
    matrices[:, :3, :3] /= scales[:, None]
    return {
        bone.name: Bone(bone.parent.name if bone.parent else "", matrix, bone.length * scale)
        for bone, matrix, scale in zip(armature.bones, matrices, scales[:, 1].tolist())
    }


def resting_copy(rig: Any) -> Any:
    """In no scene, and with no parent, clip or pose."""
    copy = rig.copy()
    copy.parent, copy.use_fake_user = None, False
    if copy.animation_data:
        copy.animation_data.action = None
        for track in list(copy.animation_data.nla_tracks):
            copy.animation_data.nla_tracks.remove(track)
    for bone in copy.pose.bones:
        bone.matrix_basis = np.eye(4)
    return copy


def _keep_rig(source: Source, rig: Any) -> None:
    template = resting_copy(rig)
    template.data, template.matrix_world = rig.data.copy(), rig.matrix_world
    template.data.pose_position = "POSE"
    template.data.pop(AS_MADE, None)  # one that came with the file
    part_cache.keep(bpy.data.armatures, template.data, f"{source.key} bones", source.path.stem, files=source.stamps)
    part_cache.keep(bpy.data.objects, template, source.key, f"{source.path.stem} (skeleton)", files=source.stamps)


def _keep_clips(source: Source, rig: Any, imported: Imported, rate: float) -> None:
    actions = filter(imported.names.__contains__, imported.data["actions"])
    named = {imported.names[each]: each for each in actions}
    rates = {
        clips.rate_of(each) for each in bpy.data.scenes if each not in (bpy.context.scene, *imported.data["scenes"])
    }
    clips.keep_clips(source.path, named, rig, imported.key_rate or rate, rate, rates - {rate})
    source.clips_at = rate


def _remove_rest(imported: Imported) -> None:
    """Keeps what we shelved, and the shapes that the skeleton's controls are drawn with."""
    new = [each for kind in KINDS for each in imported.data[kind]]
    templates = (each for each in bpy.data.objects if each.type == "ARMATURE" and part_cache.KEY in each and each.pose)
    shapes = {bone.custom_shape for rig in templates for bone in rig.pose.bones} & set(imported.data["objects"])
    for shape in shapes:
        shape.name = part_cache.free_name(bpy.data.objects, imported.names.get(shape, shape.name))
    kept = shapes | {shape.data for shape in shapes}
    for kind in ("materials", "images", "node_groups", "actions"):
        kept |= {each for each in imported.data[kind] if part_cache.KEY in each or each.library}
    kept |= {each for each in imported.data["images"] if each.source != "FILE"}
    kept |= {each.library for each in kept if each}
    bpy.data.batch_remove([each for each in new if each not in kept])
