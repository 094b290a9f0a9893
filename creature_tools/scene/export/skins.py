"""A creature's meshes as a game gets them: modifiers applied, and few weights."""

from __future__ import annotations

import contextlib
from typing import Any

import bmesh
import bpy
import numpy as np

from ...motion.rotations import Bools
from ..assembly.dressing import ROLE
from ..assembly.game.meshes import LOD
from ..lookup import meshes_of
from ..preview import meshes
from ..rigs import holder_bone

SHADER_ONLY = "creature_shader_only"  # marks a node group whose work an engine's shader does
FOR_EXPORT, TEXTURE = "creature_for_export", "creature_texture"  # on such a material: its plain one, and its image


def game_meshes(rig: bpy.types.Object) -> list[Any]:
    """Those that render, and the levels of detail and broken props that wait their turn."""
    found = [each for each in meshes_of(rig) if each.users_scene and each.data.polygons]  # type: ignore[union-attr]
    return [each for each in found if not each.hide_render or LOD in each or ROLE in each]


def used_bones(rig: Any, parts: list[Any], names: tuple[str, ...]) -> Bools:
    used = set()
    for part in parts:
        if bone := holder_bone(part, rig):
            used.add(bone)
            continue
        weighted = {each.group for vertex in part.data.vertices for each in vertex.groups if each.weight > 0}
        mirrors = any(each.type == "MIRROR" for each in part.modifiers)
        groups = (each.name for each in part.vertex_groups if mirrors or each.index in weighted)
        used |= {name for name in groups if name in rig.data.bones and rig.data.bones[name].use_deform}
    return np.array([name in used for name in names])


def final_mesh(part: Any, made: list[Any]) -> Any:
    """A new object in the current scene, with a mesh of its own and no modifiers. What it adds goes into `made`."""
    copy = part.copy()
    made.append(copy)
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.parent, copy.hide_viewport, copy.hide_render, copy.show_only_shape_key = None, False, False, False
    copy.data = part.data.copy()
    made.append(copy.data)
    bpy.context.scene.collection.objects.link(copy)
    for number, material in enumerate(copy.data.materials):
        copy.data.materials[number] = material and material.get(FOR_EXPORT, material)
    if keys := copy.data.shape_keys:
        keys.animation_data_clear()
    for modifier in list(copy.modifiers):
        is_ours = SHADER_ONLY in (getattr(modifier, "node_group", None) or ())
        if modifier.type in ("ARMATURE", "CLOTH", "SOFT_BODY", "COLLISION") or is_ours or not modifier.show_viewport:
            copy.modifiers.remove(modifier)
    if copy.modifiers:
        _apply_modifiers(copy, made)
    return copy


def _apply_modifiers(copy: Any, made: list[Any]) -> None:
    """Each shape key goes through them too. One that would change the number of vertices is left out."""

    def evaluated(shape: int) -> Any:
        copy.active_shape_key_index = shape
        copy.update_tag(refresh={"DATA"})
        graph = bpy.context.evaluated_depsgraph_get()
        shown = copy.evaluated_get(graph)
        made.append(bpy.data.meshes.new_from_object(shown, preserve_all_data_layers=True, depsgraph=graph))
        return made[-1]

    blocks = list(getattr(copy.data.shape_keys, "key_blocks", ()))
    copy.show_only_shape_key = bool(blocks)
    mesh, shapes = evaluated(0), [meshes.points(evaluated(number)) for number in range(len(blocks))]
    copy.modifiers.clear()
    copy.data, copy.show_only_shape_key = mesh, False
    for block, points in zip(blocks, shapes):
        if len(points) == len(mesh.vertices):
            shape = copy.shape_key_add(name=block.name, from_mix=False)
            shape.data.foreach_set("co", points.astype(np.float32).ravel())
            shape.slider_min, shape.slider_max, shape.value = block.slider_min, block.slider_max, block.value


def limit_weights(copy: Any, bones: set[str], root: str, most: int) -> None:
    """Leaves each vertex its `most` strongest `bones`, adding up to 1. One that has none goes with the root."""
    for group in [each for each in copy.vertex_groups if each.name not in bones]:
        copy.vertex_groups.remove(group)
    fallback = (copy.vertex_groups.get(root) or copy.vertex_groups.new(name=root)).index
    with contextlib.ExitStack() as undo:
        editable: Any = bmesh.new()
        undo.callback(editable.free)
        editable.from_mesh(copy.data)
        layer = editable.verts.layers.deform.verify()
        for vertex in editable.verts:
            weights = vertex[layer]
            strongest = sorted(((weight, group) for group, weight in weights.items() if weight > 0), reverse=True)[
                :most
            ]
            total = sum(weight for weight, _ in strongest)
            if len(strongest) < len(weights) or abs(total - 1) > 1e-5:
                weights.clear()
                for weight, group in strongest or [(1, fallback)]:
                    weights[group] = weight / (total or 1)
        editable.to_mesh(copy.data)


def loose_textures(parts: list[Any]) -> list[bytes]:
    """PNG files that an engine's shader needs, and that no exported material holds."""
    materials = (each for part in parts for each in part.data.materials if each and TEXTURE in each)
    return [
        bytes(image.packed_file.data) for image in dict.fromkeys(it[TEXTURE] for it in materials) if image.packed_file
    ]
