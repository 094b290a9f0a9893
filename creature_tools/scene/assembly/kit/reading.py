"""Reads a kit's file into arrays, and leaves nothing of it in Blender."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ....motion.math.rotations import Floats, cross, move, norm
from ....wardrobe.format.paths import digest, stamp
from ....wardrobe.gltf_files import gltf_document, is_gltf
from ...garbage import gc_paused
from ...geometry import meshes
from ...geometry.modifiers import steady_keys
from ...materials import Colours
from ...render.surface import Surface
from ..loading import part_cache
from ..loading.importing import borrowed
from ..loading.skin_sample import SkinSample
from ..loading.sources import Source, SourceMesh, read_objects
from ..shading import Shading, triangle_tints

_TEXELS = 128  # across: enough for one colour a triangle
_FBX_CLIP = re.compile(rb"([^\x00-\x1f]{0,200})\x00\x01AnimStack")


@dataclass(eq=False)
class Piece:
    """One mesh object, as it lies in its file."""

    file: KitFile
    mesh: SourceMesh
    surface: Surface
    skin: SkinSample
    materials: list[str]
    shapes: dict[str, float]  # its shape keys, with the values that they stay at
    textures: frozenset[str]  # their digests
    marks: Floats  # its mean UV and vertex colour, by which two parts of one shape may differ

    @cached_property
    def areas(self) -> Floats:
        a, b, c = self.surface.points[self.surface.triangles.T]
        return norm(cross(b - a, c - a)) / 2

    @cached_property
    def bounds(self) -> Floats:
        return np.array([self.surface.points.min(axis=0), self.surface.points.max(axis=0)], float)


@dataclass(eq=False)
class KitFile:
    source: Source
    clips: list[str]
    pieces: list[Piece] = field(default_factory=list)


class KitColours(Shading):
    """Knows an image again in the next file."""

    def __init__(self) -> None:
        super().__init__(_TEXELS)

    def key_of(self, image: Any) -> Any:
        return (
            hashlib.sha1(image.packed_file.data).hexdigest()
            if image.packed_file
            else digest(bpy.path.abspath(image.filepath))
        )

    def _thinned(self, image: Any) -> Floats:
        """From a shrunk copy: as floats, a texture of 8,192 pixels a side would take a gigabyte."""
        small = image.copy()
        try:
            if (step := max(small.size) // self.detail) > 1:
                small.scale(*(max(each // step, 1) for each in small.size))
            return super()._thinned(small)
        finally:
            bpy.data.images.remove(small)


def tree_of(surface: Surface) -> Any:
    return BVHTree.FromPolygons(surface.points.tolist(), surface.triangles.tolist(), all_triangles=True)


@gc_paused()
def read_file(path: Path, colours: KitColours) -> KitFile:
    def take(mesh: SourceMesh, data: Any) -> None:
        if len((skin := file.source.skin_of(mesh, data)).points):
            shapes = dict.fromkeys(data.shape_keys.key_blocks.keys()[1:] if data.shape_keys else [], 0.0)
            shapes |= {each.name: each.value for each in steady_keys(data)}
            materials = [each.name for each in data.materials if each]
            nodes = (node for each in data.materials if each and each.node_tree for node in each.node_tree.nodes)
            textures = frozenset(colours.key_of(each.image) for each in nodes if getattr(each, "image", None))
            file.pieces.append(
                Piece(file, mesh, _surface(data, mesh.matrix, colours), skin, materials, shapes, textures, _marks(data))
            )

    with borrowed(path, clips=False, normals=False) as imported:
        file = KitFile(Source(path, {}, part_cache.key_of(str(path), stamp(path)), unit=imported.unit), [])
        read_objects(file.source, imported, take)
    file.clips = _clip_names(path) if file.source.bones else []
    return file


def _marks(mesh: Any) -> Floats:
    marks, corners = np.ones(5), meshes.triangle_corners(mesh).ravel()
    for layer in mesh.uv_layers[:1]:
        marks[:2] = meshes.read(layer.uv, "vector", 2)[corners].mean(axis=0, dtype=float)
    for layer in mesh.color_attributes[:1]:
        marks[2:] = meshes.read(layer.data, "color", 4).mean(axis=0, dtype=float)[:3]
    return marks


def _surface(mesh: Any, place: Floats, colours: Colours) -> Surface:
    triangles, slots = meshes.triangles(mesh), meshes.triangle_slots(mesh)
    uv, paint = np.zeros((len(triangles), 2), np.float32), np.zeros((len(triangles), 4), np.float16)
    if layer := next((each for each in mesh.uv_layers if each.active_render), None):
        uv = meshes.read(layer.uv, "vector", 2)[meshes.triangle_corners(mesh)].mean(axis=1)
    for slot in np.unique(slots).tolist():
        material = mesh.materials[slot] if slot < len(mesh.materials) else None
        paint[slots == slot] = colours.paint(material, None, uv[slots == slot])
    if mesh.color_attributes:
        paint *= triangle_tints(mesh, mesh.materials)
    return Surface(move(place, meshes.points(mesh)).astype(np.float32), triangles, paint)


def _clip_names(path: Path) -> list[str]:
    """Without importing them, which would be most of the time that a kit takes."""
    if is_gltf(path):
        clips = gltf_document(path).get("animations")
        return [str(each.get("name")) for each in clips if isinstance(each, dict)] if isinstance(clips, list) else []
    if path.suffix.lower() == ".fbx":
        content = path.read_bytes()
        ends = (each.end() for each in re.finditer(rb"\x00\x01AnimStack", content))
        names = (_FBX_CLIP.findall(content[max(end - 220, 0) : end])[-1] for end in ends)
        return [each.decode(errors="replace").split("|")[-1] for each in names]
    loading: Any = bpy.data.libraries.load(str(path))
    before = set(bpy.data.libraries)
    with loading as (held, _):
        clips = list(held.actions)
    bpy.data.batch_remove([each for each in bpy.data.libraries if each not in before])
    return clips
