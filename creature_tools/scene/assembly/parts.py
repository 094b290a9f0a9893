"""A mesh of a file, made ready for one skeleton. All characters with that skeleton share it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix

from ...errors import CreatureError
from ...motion.math.rotations import Floats, X, about, inverse, move, transform
from ...storage import listed, suggestion
from ...wardrobe.bone_names import bone_called
from ...wardrobe.format.items import Variant
from ...wardrobe.format.wardrobe import ONLY_BONE
from ..geometry import editing, meshes
from ..geometry.modifiers import steady_keys
from ..geometry.weights import weight_table
from .fitting import conforming, rest_pose_fit
from .fitting.conforming import Conformed
from .geometry import Geometry, Weights
from .loading import part_cache, sources
from .loading.sources import Bone, Source, SourceMesh

UP_ALONG_THE_BONE = transform(about(X, np.array(-np.pi / 2)), np.zeros(3))
NO_ARMATURE = "one bone"  # the key of the skeleton that such a prop is given
_MOST_INFLUENCES = 4


@dataclass
class Part:
    key: str
    mesh_key: str
    name: str
    source: Source
    geometry: Geometry
    matrix: Floats = field(default_factory=lambda: np.eye(4))  # at rest, in the world
    bone: str = ""  # that a rigid part hangs from
    is_loose: bool = False
    extra_bones: dict[str, Bone] = field(default_factory=dict)
    stray_groups: list[str] = field(default_factory=list)  # weighted, but no bone
    is_adrift: bool = False  # it took the body's weights, but was not modelled on it
    keeps_volume: bool = False
    saved_shapes: dict[str, float] = field(default_factory=dict)  # the shape keys that are on in its file
    weight_table: Floats | None = None  # of its mesh, until that has been stamped

    def mesh(self) -> Any:
        return part_cache.find(bpy.data.meshes, self.mesh_key)


_parts: dict[tuple[str, Path], Part] = {}  # copies of one file share a key
_conformed: dict[tuple[str, Path, str, bool], tuple[Conformed, SourceMesh]] = {}


def forget() -> None:
    _parts.clear()
    _conformed.clear()


def part_for(source: Source, mesh: SourceMesh, skeleton: Source, variant: Variant, body: Sequence[Part]) -> Part:
    """A mesh with neither bone nor weights takes the weights of `body`."""
    if (pairing := (mesh.key, source.path, skeleton.key, bool(variant.bone))) not in _conformed:
        fit = conforming.conformed(source, mesh, skeleton, bool(variant.bone))
        _conformed[pairing] = fit, fit.mesh(mesh)
    fit, mesh = _conformed[pairing]
    source = fit.source
    if not variant.bone and skeleton.key != NO_ARMATURE:
        _check_bones(source, mesh, skeleton)
    is_skinned = any(each in skeleton.bones or each in source.bones for each in mesh.groups)
    donors = (
        []
        if is_skinned or variant.bone or mesh.bone
        else [each for each in body if not each.bone and each.geometry.bones]
    )
    placing = (variant.bone, variant.offset, variant.rotation) if variant.bone else ()
    placing += (variant.scale,) if placing and variant.scale != 1 else ()
    key = part_cache.key_of(mesh.key, skeleton.key, skeleton.unit, placing, [each.key for each in donors])
    if not (part := _parts.get((key, source.path))) or not part.mesh():
        if variant.bone or (mesh.bone and not is_skinned):
            part = _rigid(key, fit, mesh, skeleton, variant)
        else:
            part = _skinned(key, fit, mesh, skeleton, donors)
        part.keeps_volume = mesh.keeps_volume
        part.saved_shapes = {it.name: it.value for it in steady_keys(part_cache.find(bpy.data.meshes, mesh.key))}
        _parts[key, source.path] = part
    return part


def try_fit(file: Path, name: str, skeleton_file: Path) -> None:
    """Refuses what `part_for` would for its bones."""
    source, skeleton = sources.load(file), sources.load(skeleton_file)
    for mesh in source.named(name):
        fit = conforming.conformed(source, mesh, skeleton)
        _check_bones(fit.source, fit.mesh(mesh), skeleton)


def _check_bones(source: Source, mesh: SourceMesh, skeleton: Source) -> None:
    if mesh.is_bound_to(source.bones) and source.bones.keys().isdisjoint(skeleton.bones):
        ours, theirs = (listed(list(each.bones)[:3]) for each in (source, skeleton))
        raise CreatureError(
            f"'{source.path}': none of the bones of '{mesh.name}' ({ours}, …) is in the skeleton '{skeleton.path}' "
            f"({theirs}, …). Bind it to the skeleton, or give the variant a 'bone'."
        )


def _extra_bones(names: Sequence[str], source: Source, skeleton: Source, moves: dict[str, Floats]) -> dict[str, Bone]:
    """Those of `names` that only the part's file has, with the bones that lead to them. Parents first."""
    wanted = set()
    for name in names:
        while name in source.bones and name not in skeleton.bones:
            wanted.add(name)
            name = source.bones[name].parent
    return {
        name: Bone(bone.parent, rest_pose_fit.rigid(moves[name], bone.head) @ bone.matrix, bone.length)
        for name, bone in source.bones.items()
        if name in wanted
    }


def into_bone(source: Source, mesh: SourceMesh) -> Floats:
    """From a prop's file to the axes of its bone. One that hangs from a bone there sits the same way on this one."""
    return np.linalg.inv(source.bones[mesh.bone].matrix) if mesh.bone in source.bones else UP_ALONG_THE_BONE


def placing_matrix(variant: Variant) -> Floats:
    turn = Euler(np.radians(variant.rotation).tolist())
    return np.array(Matrix.LocRotScale(variant.offset, turn, [variant.scale] * 3))


def placing_keys(matrix: Floats) -> dict[str, Any]:
    """The keys of a variant whose `placing_matrix` this is, less those that have their default."""
    offset, turn, scale = Matrix(matrix.tolist()).decompose()
    keys = {
        "offset": [round(each, 4) + 0.0 for each in offset[:]],
        "rotation": [round(float(each), 1) + 0.0 for each in np.degrees(turn.to_euler()[:])],
        "scale": float(f"{np.mean(np.abs(scale[:])):.4g}"),
    }
    return {key: value for key, value in keys.items() if value not in (1, [0, 0, 0])}


def placing_for(
    source: Source,
    mesh: SourceMesh,
    skeleton: Source,
    bone: str,
    place: Floats | None,
    more: Mapping[str, Bone] | None = None,
) -> dict[str, Any]:
    """The keys of a variant that put `mesh` on `bone` and at `place`, or for None where its file has it."""
    fit, bones = conforming.conformed(source, mesh, skeleton, is_placed=True), {**(more or {}), **skeleton.bones}
    if bone not in bones:
        raise CreatureError(f"The skeleton '{skeleton.path}' has no bone '{bone}'.{suggestion(bone, bones)}")
    own = into_bone(fit.source, fit.mesh(mesh)) @ fit.place @ mesh.matrix
    place = conforming.conformed(source, mesh, skeleton).place @ mesh.matrix if place is None else place
    return {"bone": bone} | placing_keys(inverse(bones[bone].matrix) @ place @ inverse(own))


def _rigid(key: str, fit: Conformed, mesh: SourceMesh, skeleton: Source, variant: Variant) -> Part:
    source, moves = fit.source, fit.moves
    bones = {**source.bones, **skeleton.bones}
    wanted = variant.bone or mesh.bone
    bone = wanted if wanted in bones else bone_called(wanted, skeleton.bones) or bone_called(wanted, source.bones)
    if not bone:
        raise CreatureError(f"The skeleton '{skeleton.path}' has no bone '{wanted}'.{suggestion(wanted, bones)}")
    extra = _extra_bones([bone], source, skeleton, moves)
    if variant.bone:
        matrix = (
            (extra.get(bone) or bones[bone]).matrix @ placing_matrix(variant) @ into_bone(source, mesh) @ mesh.matrix
        )
    else:
        matrix = (
            rest_pose_fit.rigid(moves[bone], source.bones[bone].head) @ mesh.matrix if bone in moves else mesh.matrix
        )
    original = part_cache.find(bpy.data.meshes, mesh.key)
    mesh_key = part_cache.key_of(mesh.key, "rigid")
    if not part_cache.find(bpy.data.meshes, mesh_key):
        part_cache.keep(bpy.data.meshes, original.copy(), mesh_key, mesh.name, source.path.stem, source.stamps)
    points = move(matrix, meshes.points(original))
    weights = Weights.of(_weights_of(original), mesh.groups)
    triangles = meshes.triangles(original)[:, :: -1 if np.linalg.det(matrix) < 0 else 1]
    geometry = Geometry(points, triangles, weights, [bone], np.zeros(len(points), int))
    return Part(key, mesh_key, mesh.name, source, geometry, matrix, bone, bool(variant.bone), extra)


def _skinned(key: str, fit: Conformed, mesh: SourceMesh, skeleton: Source, donors: Sequence[Part]) -> Part:
    source, moves = fit.source, fit.moves
    original = part_cache.find(bpy.data.meshes, mesh.key)
    rows = _weights_of(original)
    weights, count = Weights.of(rows, mesh.groups), len(original.vertices)
    bones = [name for name in weights.used() if name in skeleton.bones or name in source.bones]
    stray = [name for name in weights.used() if name not in bones]
    table = weights.dense(count, bones)
    matrices = np.array([moves.get(name, np.eye(4)) for name in bones]).reshape(-1, 4, 4)
    carry = np.eye(4) if np.allclose(matrices, np.eye(4), atol=1e-5) else rest_pose_fit.vertex_moves(table, matrices)
    points, triangles = move(carry @ mesh.matrix, meshes.points(original)), meshes.triangles(original)
    extra = _extra_bones(bones, source, skeleton, moves)
    if donors:
        bones, table = _borrowed_weights(points, donors)
    if not part_cache.find(bpy.data.meshes, key):
        made = original.copy()
        if not fit.is_foreign:
            conforming.rename_groups(made, mesh.groups)
        if not np.allclose(mesh.matrix, np.eye(4), atol=1e-6):
            editing.transform(made, mesh.matrix)
        if not np.allclose(carry, np.eye(4), atol=1e-6):
            for block in made.shape_keys.key_blocks if made.shape_keys else ():
                block.data.foreach_set("co", move(carry, meshes.read(block.data, "co", 3)).astype(np.float32).ravel())
            made.vertices.foreach_set("co", points.astype(np.float32).ravel())
            made.update()
        if donors or fit.is_foreign:
            _write_weights(made, bones, table, fit.is_foreign)
        elif not bones and skeleton.key == NO_ARMATURE:
            _write_weights(made, [ONLY_BONE], np.ones((count, 1)))
        part_cache.keep(bpy.data.meshes, made, key, mesh.name, source.path.stem, source.stamps | skeleton.stamps)
    triangles = triangles[:, ::-1] if np.linalg.det(mesh.matrix) < 0 else triangles
    strongest = table.argmax(axis=1) if bones else np.zeros(count, int)
    geometry = Geometry(points, triangles, weights, bones, strongest)
    floor = min((each.geometry.bounds[0, 2] - 0.04 * each.geometry.size for each in donors), default=-np.inf)
    is_adrift = bool(geometry.bounds[0, 2] < min(floor, 0))
    part = Part(key, key, mesh.name, source, geometry, extra_bones=extra, stray_groups=stray, is_adrift=is_adrift)
    part.weight_table = rows if bones and not (donors or fit.is_foreign) else None
    return part


def _weights_of(mesh: Any) -> Floats:
    """From a copy without UVs, colours and normals, which would be half the time that it takes."""
    bare = mesh.copy()
    for name in [each.name for each in bare.attributes if each.domain == "CORNER" and not each.is_internal]:
        bare.attributes.remove(bare.attributes[name])
    table = weight_table(bare)
    bpy.data.meshes.remove(bare)
    return table


def _borrowed_weights(points: Floats, donors: Sequence[Part]) -> tuple[list[str], Floats]:
    """Each point's are those of the nearest spot on any donor."""
    bones = list(dict.fromkeys(bone for each in donors for bone in each.geometry.bones))
    table, best = np.zeros((len(points), len(bones)), np.float32), np.full(len(points), np.inf)
    for body in (each.geometry for each in donors if len(each.geometry.triangles) and len(points)):
        corners, shares, distances = body.nearest(points)
        blended = np.einsum("nc,ncb->nb", shares, body.weights.dense(len(body.points), bones)[corners])
        table[distances < best] = blended[distances < best]
        best = np.minimum(best, distances)
    np.put_along_axis(table, np.argsort(-table, axis=1)[:, _MOST_INFLUENCES:], 0, axis=1)
    return bones, table / np.maximum(table.sum(axis=1, keepdims=True), 1e-12)


def _write_weights(mesh: Any, bones: Sequence[str], table: Floats, alone: bool = False) -> None:
    holder = bpy.data.objects.new("Holder", mesh)  # vertex groups are only reached through an object
    if alone:
        holder.vertex_groups.clear()
    for bone, column in zip(bones, table.T):
        if column.any():
            group = holder.vertex_groups.new(name=bone)
            for vertex in np.flatnonzero(column).tolist():
                group.add([vertex], float(column[vertex]), "REPLACE")
    bpy.data.objects.remove(holder)
