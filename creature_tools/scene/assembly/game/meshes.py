"""Makes a character's meshes final: covered faces deleted, parts merged, and LODs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np

from ...geometry import editing, meshes
from ...scenes import scratch_scene
from .. import dressing
from ..character import RECORD, file_of
from ..loading import part_cache
from ..painting import PREFIX
from .materials import plain_material

LOD = "creature_lod"

Levels = Callable[[Path], Sequence[float]]  # for a mesh file


def settle(rig: Any, own_meshes: bool, bake_tints: bool) -> list[Any]:
    """The first step: plain materials, and no covered faces. Returns the parts that have any left."""
    parts = dressing.parts_of(rig)
    with scratch_scene() as scene:
        for each in (rig, *parts):
            scene.collection.objects.link(each)
        for part in list(parts):
            _settle(part, bake_tints, own_meshes)
            if not part.data.polygons:
                parts.remove(part)
                bpy.data.objects.remove(part)
    return parts


def make_final(rig: Any, parts: list[Any], merge: bool, levels: Levels | None) -> None:
    """For settled `parts`. The character no longer follows its files after this."""
    collection = rig.users_collection[0]
    shares: dict[Any, Any] = {each: tuple(levels(file_of(each))) if levels else () for each in parts}
    del rig[RECORD]
    with scratch_scene() as scene:
        for each in (rig, *parts):
            scene.collection.objects.link(each)
        depth = max((len(shares[each]) for each in parts), default=0)
        tiers = [parts]
        for level in range(depth):
            tiers.append([_reduced(each, shares[each][: level + 1][-1], scene, collection, merge) for each in parts])
        names = [each.name for each in parts]
        for level, tier in enumerate(tiers):
            named = dict(zip(tier, names))
            if merge and (whole := [each for each in tier if dressing.ROLE not in each]):
                named = {each: name for each, name in named.items() if each not in whole}
                named[_merged(rig, whole)] = f"{rig.name} mesh"
            for each, name in named.items():
                each.name = part_cache.free_name(
                    bpy.data.objects, f"{name[:56]}_LOD{level}" if depth else name, own=each
                )
                if merge:
                    each.data.name = part_cache.free_name(bpy.data.meshes, each.name, own=each.data)
                for key in (dressing.PART, dressing.FILE, dressing.OBJECT):
                    each.pop(key, None)
                if depth:
                    each[LOD] = level


def _settle(part: Any, bake_tints: bool, own_mesh: bool) -> None:
    """Characters that look alike in this part go on sharing its mesh."""
    materials = [plain_material(slot.material, part, bake_tints) for slot in part.material_slots]
    mask, tuck = (part.modifiers.get(name) for name in (dressing.MASK, dressing.TUCK))
    key = part_cache.key_of(
        part.data.get(part_cache.KEY), mask and mask.vertex_group, [each and each.name for each in materials]
    )
    mesh = None if own_mesh else part_cache.find(bpy.data.meshes, key)
    for slot in part.material_slots:
        slot.link = "DATA"
    if mesh:
        part.data = mesh
    else:
        name = f"{part.data.name} of {part.parent.name}"
        part.data = part_cache.keep_variation(
            bpy.data.meshes, part.data.copy(), f"{key} own" if own_mesh else key, name
        )
        for index, material in enumerate(materials):
            part.data.materials[index] = material
        if mask:
            _delete_group(part.data, part.vertex_groups[mask.vertex_group].index)
        if tuck:  # in the modifiers' order, since it goes along the normals of what is left
            _apply_tuck(part, tuck)
        for group in [each for each in part.vertex_groups if each.name not in part.parent.data.bones]:
            part.vertex_groups.remove(group)
    for modifier in filter(None, (mask, tuck)):
        part.modifiers.remove(modifier)
    for key in [key for key in part.keys() if key.startswith(PREFIX)]:  # noqa: SIM118
        del part[key]


def _evaluated(part: Any, only: Any) -> Any:
    """With one modifier, or none."""
    for modifier in part.modifiers:
        modifier.show_viewport = modifier == only
    graph = bpy.context.evaluated_depsgraph_get()
    mesh = bpy.data.meshes.new_from_object(part.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph)
    for modifier in part.modifiers:
        modifier.show_viewport = True
    return mesh


def _apply_tuck(part: Any, tuck: Any) -> None:
    after, before = _evaluated(part, tuck), _evaluated(part, None)
    shift = meshes.points(after) - meshes.points(before)
    bpy.data.batch_remove([after, before])
    _move_points(part.data, lambda points: points + shift)


def _move_points(mesh: Any, moved: Callable[[Any], Any]) -> None:
    for points in (mesh.vertices, *(block.data for block in getattr(mesh.shape_keys, "key_blocks", ()))):
        points.foreach_set("co", moved(meshes.read(points, "co", 3)).astype(np.float32).ravel())
    mesh.update()


def _edit(mesh: Any, change: Callable[[Any], Any]) -> None:
    with editing.normals_kept(mesh):
        editable = bmesh.new()
        editable.from_mesh(mesh)
        change(editable)
        editable.to_mesh(mesh)
        editable.free()


def _delete_group(mesh: Any, group: int) -> None:
    def delete(editable: Any) -> None:
        weights = editable.verts.layers.deform.verify()
        faces = {face for vertex in editable.verts if group in vertex[weights] for face in vertex.link_faces}
        bmesh.ops.delete(editable, geom=[face for face in editable.faces if face in faces], context="FACES")

    _edit(mesh, delete)


def _reduced(part: Any, share: float, scene: Any, collection: Any, own_mesh: bool) -> Any:
    """Shape keys are fixed at their values, since Blender cannot reduce them."""
    lesser = part.copy()
    for holder in (scene.collection, collection):
        holder.objects.link(lesser)
    key = part_cache.key_of(part.data[part_cache.KEY], share)
    if not own_mesh and (mesh := part_cache.find(bpy.data.meshes, key)):
        lesser.data = mesh
        return lesser
    welded = _evaluated(part, None) if part.data.shape_keys and not part.hide_viewport else part.data.copy()
    near = 1e-5 * float(np.ptp(meshes.points(welded), axis=0).max())
    # Seams would open if their two sides were reduced apart.
    _edit(welded, lambda editable: bmesh.ops.remove_doubles(editable, verts=editable.verts[:], dist=near))
    holder = bpy.data.objects.new("Holder", welded)
    scene.collection.objects.link(holder)
    decimate: Any = holder.modifiers.new("Decimate", "DECIMATE")
    decimate.ratio, decimate.use_collapse_triangulate = share, True
    _guard_borders(holder, decimate)
    mesh = _evaluated(holder, decimate)
    bpy.data.batch_remove([holder, welded])
    for index, material in enumerate(part.data.materials):
        mesh.materials[index] = material
    mesh.validate()
    mesh["lod_share"] = share
    lesser.data = part_cache.keep_variation(bpy.data.meshes, mesh, key, f"{part.data.name[:50]} at {share:.0%}")
    lesser.vertex_groups.remove(lesser.vertex_groups[-1])
    return lesser


def _guard_borders(holder: Any, decimate: Any) -> None:
    """An open edge is where skin meets a sleeve. If it moved, there would be a gap."""
    mesh = holder.data
    uses = np.bincount(meshes.read(mesh.loops, "edge_index", 1, np.int32)[:, 0], minlength=len(mesh.edges))
    border = np.unique(meshes.edges(mesh)[uses == 1])
    group = holder.vertex_groups.new(name="Borders")
    group.add(border.tolist(), 0.5, "REPLACE")
    decimate.vertex_group, decimate.invert_vertex_group, decimate.vertex_group_factor = group.name, True, 0.002


def _merged(rig: Any, parts: Sequence[Any]) -> Any:
    for part in parts:
        _bind_in_place(rig, part)
    shapes = {each.name: each.value for part in parts for each in getattr(part.data.shape_keys, "key_blocks", ())}
    bpy.context.view_layer.update()
    if len(parts) > 1:
        with bpy.context.temp_override(active_object=parts[0], selected_editable_objects=list(parts)):
            bpy.ops.object.join()
        bpy.data.batch_remove(parts[1:])  # the join only takes them out of this scene
    for block in getattr(parts[0].data.shape_keys, "key_blocks", ()):
        block.value = shapes.get(block.name, 0)
    for key in (dressing.SLOT, dressing.ITEM):
        parts[0].pop(key, None)
    return parts[0]


def _bind_in_place(rig: Any, part: Any) -> None:
    """A rigid prop becomes a mesh whose every vertex follows its bone."""
    if not part.parent_bone:
        return
    bone = rig.data.bones[part.parent_bone]
    holder = np.array(bone.matrix_local)
    holder[:3, 3] = bone.tail_local
    editing.transform(part.data, holder @ np.array(part.matrix_basis))
    if not bone.use_deform:
        bone.use_deform = True
    part.vertex_groups.clear()
    part.vertex_groups.new(name=bone.name).add(range(len(part.data.vertices)), 1, "REPLACE")
    part.parent_type, part.parent_bone, part.matrix_basis = "OBJECT", "", np.eye(4)
    part.modifiers.new("Armature", "ARMATURE").object = rig
