"""Reads meshes, as their shape keys and modifiers show them and as they stand at rest, into one surface."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...errors import CreatureError
from ...motion.analysis.binding.weights import Binding
from ...motion.analysis.volume.surface import Surface
from ...motion.math.rotations import Floats, Ints
from ..geometry import meshes as arrays
from ..geometry.modifiers import nearest
from ..geometry.weights import read_weights
from ..links import copy_together
from ..skins import holder_bone, rest_place
from .choosing import bounds, rig_of

MOST_VERTICES = 2_000_000
_COPIED_FAR = 0.15  # of the size: what a modifier adds so far from a mesh's own vertices cannot share their weights
_UNPAIRED = 0.02  # of a mirrored mesh's vertices, that may lie on bones to which the mirror gives no weights
# These move a mesh's own vertices, and make no others.
_BENDERS = (
    *("CAST", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM", "LAPLACIANSMOOTH", "LATTICE"),
    *("MESH_DEFORM", "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SURFACE_DEFORM", "WARP", "WAVE"),
)
_REBUILDERS = "REMESH", "BOOLEAN", "NODES"  # may make vertices that are in no group, the likeliest first


class Shape(NamedTuple):
    surface: Surface  # welded, in the world
    vertices: dict[Any, Ints]  # for each mesh: the surface's vertex that stands for each of its own
    shown: dict[Any, Ints]  # likewise, for each that its modifiers show
    places: dict[Any, Floats]  # each mesh's matrix in the world


class _Part(NamedTuple):
    place: Floats
    points: Floats  # in the world, as it is shown
    triangles: Ints
    cage: Floats  # where its own vertices are in that shape


def read_shape(meshes: Sequence[Any], worn: Sequence[Any] = ()) -> Shape:
    """The `worn` meshes only add to the surface, and will get no weights."""
    everything = list(dict.fromkeys([*meshes, *worn]))
    _require_few(sum(len(each.data.vertices) for each in everything))
    parts = _parts(everything, meshes)
    corners = [bounds(each.points) for each in parts.values() if len(each.points)]
    size = np.ptp(np.concatenate(corners or [np.zeros((1, 3))]), axis=0).max()
    points, triangles, vertices, shown, count = [], [], {}, {}, 0
    for mesh, (_, own, faces, cage) in parts.items():
        is_used = np.bincount(faces.ravel(), minlength=len(own)) > 0
        numbers = np.cumsum(is_used) - 1
        if mesh in meshes:
            if not (len(faces) and size > 0):
                raise CreatureError(f"'{mesh.name}' shows no faces, or is scaled to nothing. Leave it out (--mesh).")
            if _builders(mesh):
                _require_no_far_copies(mesh, cage, own, size)
                vertices[mesh] = nearest(own[is_used], cage) + count
            else:
                if not is_used.all():
                    numbers[~is_used] = nearest(own[is_used], own[~is_used])
                vertices[mesh] = numbers + count
            shown[mesh] = np.arange(is_used.sum()) + count
        points.append(own[is_used])
        triangles.append(numbers[faces] + count)
        count += len(points[-1])
    surface, merged = Surface(np.concatenate(points), np.concatenate(triangles)).welded()
    if not surface.areas.sum() > 0:
        raise CreatureError(f"'{meshes[0].name}' has no area. Pick the creature's mesh (--mesh).")
    vertices, shown = ({mesh: merged[own] for mesh, own in each.items()} for each in (vertices, shown))
    return Shape(surface, vertices, shown, {mesh: each.place for mesh, each in parts.items()})


def require_paired(shape: Shape, names: Sequence[str], binding: Binding) -> None:
    """A Mirror modifier weights its half by the bones' names, so without twins in name both halves move as one."""
    flipped = np.array([bpy.utils.flip_name(each) for each in names])
    for mesh, own in shape.vertices.items():
        if mirrors := [each for each in _builders(mesh) if each.type == "MIRROR"]:
            used, wanted = np.unique(binding.bones[own][binding.weights[own] > 0]), binding.bones[shape.shown[mesh], 0]
            is_given = np.isin(np.arange(len(names)), used) | np.isin(names, flipped[used])
            if len(lost := wanted[~is_given[wanted]]) > _UNPAIRED * len(wanted):
                bone = names[int(np.bincount(lost).argmax())]
                raise CreatureError(
                    f"The modifier '{mirrors[0].name}' of '{mesh.name}' would give no weights to the bone "
                    f"'{bone}'. Apply it first, or end twin bones' names in .L and .R."
                )


def _parts(meshes: Sequence[Any], to_bind: Sequence[Any]) -> dict[Any, _Part]:
    """Read from copies, since Blender evaluates nothing that is hidden."""
    probed, made = [each for each in to_bind if _rebuilders(each)], []
    try:
        copies = copy_together(meshes, probed.__contains__, made)
        for mesh in meshes:
            bpy.context.scene.collection.objects.link(copy := copies[mesh])
            _show_at_rest(copy)
            if mesh in probed:
                copy.vertex_groups.new().add(range(len(copy.data.vertices)), 1, "REPLACE")
        graph = bpy.context.evaluated_depsgraph_get()
        shown = {each: copies[each].evaluated_get(graph) for each in meshes}
        _require_few(sum(len(each.data.vertices) for each in shown.values()))
        parts = {}
        for mesh, own in shown.items():
            if mesh in probed:
                _require_groups_kept(mesh, own.data)
            place = _place(mesh, own)
            points = _points(mesh, own.data, place)
            parts[mesh] = _Part(place, points, arrays.triangles(own.data), points)
        built = [each for each in to_bind if _builders(each)]
        for copy in map(copies.__getitem__, built):
            for modifier in _builders(copy):
                copy.modifiers.remove(modifier)
        graph.update()
        for mesh in built:
            cage = _points(mesh, copies[mesh].evaluated_get(graph).data, parts[mesh].place)
            parts[mesh] = parts[mesh]._replace(cage=cage)
        return parts
    finally:
        bpy.data.batch_remove(made)


def _show_at_rest(copy: Any) -> None:
    copy.hide_viewport = False
    for skin in [each for each in copy.modifiers if each.type == "ARMATURE"]:
        copy.modifiers.remove(skin)
    if copy.parent_type == "ARMATURE":  # which bends it as a modifier does
        inverse, copy.parent_type = copy.matrix_parent_inverse.copy(), "OBJECT"
        copy.matrix_parent_inverse = inverse


def _require_few(count: int) -> None:
    if count > MOST_VERTICES:
        raise CreatureError(
            f"The meshes have {count:,} vertices, and at most {MOST_VERTICES:,} are taken. Decimate them."
        )


def _builders(mesh: Any) -> list[Any]:
    """The modifiers that may show other vertices than its own."""
    return [each for each in mesh.modifiers if each.show_viewport and each.type not in ("ARMATURE", *_BENDERS)]


def _rebuilders(mesh: Any) -> list[Any]:
    """Those that could lose weights before an armature uses them."""
    before = list(takewhile(lambda each: not (each.type == "ARMATURE" and each.object), mesh.modifiers))
    return [each for kind in _REBUILDERS for each in before if each.type == kind and each.show_viewport]


def _require_groups_kept(mesh: Any, shown: Any) -> None:
    """`shown` was made from vertices that are all in a group."""
    if len(np.unique(read_weights(shown)[0])) < len(shown.vertices):
        raise _unweighted(mesh, _rebuilders(mesh)[0])


def _unweighted(mesh: Any, modifier: Any) -> CreatureError:
    return CreatureError(
        f"The modifier '{modifier.name}' of '{mesh.name}' makes parts that cannot have weights of their own. "
        "Apply it first."
    )


def _place(mesh: Any, shown: Any) -> Floats:
    rig = rig_of(mesh)
    if rig and holder_bone(mesh, rig):
        return np.array(rig.matrix_world) @ rest_place(mesh, rig)
    return np.array(shown.matrix_world)


def _points(mesh: Any, data: Any, place: Floats) -> Floats:
    points = arrays.points(data) @ place[:3, :3].T + place[:3, 3]
    if not np.isfinite(points).all():
        raise CreatureError(f"'{mesh.name}' has vertices that are at no place. Delete them, or export it again.")
    return points


def _require_no_far_copies(mesh: Any, base: Floats, shown: Floats, size: float) -> None:
    """One mirror that swaps left and right groups is fine."""
    mirrors = [each for each in _builders(mesh) if each.type == "MIRROR"]
    is_plain = len(mirrors) == 1 and sum(mirrors[0].use_axis) == 1 and mirrors[0].use_mirror_vertex_groups
    makers = [each for each in _builders(mesh) if each.type in ("ARRAY", "NODES", "SCREW")] + mirrors * (not is_plain)
    beyond = np.sort(((bounds(shown) - bounds(base)) * [[-1], [1]]).max(axis=0))
    if makers and beyond[-1 - is_plain] > _COPIED_FAR * size:
        raise _unweighted(mesh, makers[0])
