"""Builds game skeletons and their meshes in a scene of their own, and has Blender's exporter write them."""

from __future__ import annotations

import copy
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...motion.analysis.game.skeleton import GameSkeleton
from ...motion.math import rotations as rot
from ...motion.math.rotations import Floats, Ints
from ...motion.model.skeleton import Channels
from ..geometry import editing
from ..geometry.weights import write_weights
from ..scenes import in_edit_mode, scratch_scene
from .formats.exporters import write_scene
from .formats.fbx import FbxModel
from .formats.gltf import GltfModel
from .skins import Skin
from .temporary_names import TemporaryNames
from .tints import add_tints

Model = GltfModel | FbxModel
# Blender drops a bone that is too short, and rounds the direction of one that is nearly so.
_SHORTEST_BONE, _SHORTEST_EVER = 0.02, 1e-3  # of the skeleton's extent, plus this in its units


@dataclass(frozen=True)
class Form:
    ending: str
    weights: int
    up: str  # of an FBX file
    units_per_metre: float
    spares_joints: bool = False  # a mesh gets another name than any joint's, or the engine would rename the joint
    tints_fbx: bool = False  # the engine multiplies every material of an FBX mesh by its first vertex colours


@dataclass(frozen=True)
class Figure:
    """One creature in a file."""

    game: GameSkeleton
    skins: Sequence[Skin]
    joint_of: Ints  # for each carrier that the skins use
    name: str = "Armature"
    location: tuple[float, ...] = (0.0, 0.0, 0.0)  # in a line-up, in game space

    def moves(self, local: Channels) -> Floats:
        """(frames, carriers, 4, 4): from armature space at rest to where these keys of the joints have it."""
        return (self.game.world(local) @ rot.inverse(self.game.rest) @ self.game.into_game)[:, self.joint_of]


def write_model(figures: Sequence[Figure], form: Form) -> Model:
    """A file of skeletons and meshes, to which clips can be added. It changes the skins' meshes, so call it once."""
    temporary, made = TemporaryNames(), []
    with scratch_scene() as scene, tempfile.TemporaryDirectory(prefix="creature-") as folder:
        try:
            scene.unit_settings.scale_length = 1 / form.units_per_metre
            for figure, armature in zip(figures, _add_armatures(figures, made)):
                temporary.add_armature(armature, figure.name, figure.game.names)
                armature.location = figure.location
                for skin in figure.skins:
                    temporary.add_mesh(_add_skin(figure, armature, skin), skin.name)
            tinted = [_tint(it.holder.data, form) for each in figures for it in each.skins]
            bpy.context.view_layer.update()
            path = Path(folder) / f"model{form.ending}"
            write_scene(path, **_options(form, any(tinted)))
        finally:
            bpy.data.batch_remove(made)
        return FbxModel(path, temporary) if form.ending == ".fbx" else GltfModel(path, temporary, form.spares_joints)


def write_copies(figure: Figure, form: Form) -> Model:
    """As `write_model`, but the skins stay as they are, for a further file."""
    skins = list(map(copy.copy, figure.skins))
    for skin in skins:
        skin.holder = skin.holder.copy()
        skin.holder.data = skin.holder.data.copy()
    try:
        return write_model([replace(figure, skins=skins)], form)
    finally:
        bpy.data.batch_remove([each for skin in skins for each in (skin.holder, skin.holder.data)])


def _tint(mesh: Any, form: Form) -> bool:
    return add_tints(mesh, always=form.ending == ".fbx") if form.ending == ".glb" or form.tints_fbx else False


def _options(form: Form, is_tinted: bool) -> dict[str, Any]:
    if form.ending == ".fbx":
        return {
            "axis_up": form.up,
            "axis_forward": "-Z" if form.up == "Y" else "Y",
            "prioritize_active_color": is_tinted,
        }
    return {
        "export_influence_nb": form.weights,
        "export_all_influences": form.weights > 4,
        "export_attributes": is_tinted,
    }


def _add_armatures(figures: Sequence[Figure], made: list[Any]) -> list[Any]:
    """An armature object for each figure. Edit Mode is slow, so figures that share a skeleton get copies."""
    built: dict[int, Any] = {}
    for figure in figures:
        built[id(figure.game)] = built.get(id(figure.game)) or _armature_of(figure.game, made)
    armatures = [bpy.data.objects.new("Creature skeleton", built[id(each.game)].copy()) for each in figures]
    made += [*armatures, *(each.data for each in armatures)]
    for each in armatures:
        bpy.context.scene.collection.objects.link(each)
    return armatures


def _armature_of(game: GameSkeleton, made: list[Any]) -> Any:
    data = bpy.data.armatures.new("Creature game skeleton")
    made.append(data)
    lengths = np.maximum(game.lengths, _SHORTEST_BONE * np.abs(game.rest[:, :3, 3]).max() + _SHORTEST_EVER)
    with in_edit_mode(data):
        bones = [data.edit_bones.new(name) for name in game.names]
        for bone, parent, rest, length in zip(bones, game.parents, game.rest, lengths):
            bone.tail = (0, length, 0)
            bone.matrix, bone.parent = Matrix(rest.tolist()), bones[parent] if parent >= 0 else None
    return data


def _add_skin(figure: Figure, armature: Any, skin: Skin) -> Any:
    holder, game, joints = skin.holder, figure.game, figure.joint_of[skin.weights.carriers]
    place = game.into_game @ skin.place
    bpy.context.scene.collection.objects.link(holder)
    holder.parent = armature
    if skin.is_rigid:
        holder.parent_type, holder.parent_bone = "BONE", game.names[joints[0, 0]]
        holder.vertex_groups.clear()
        holder.location.y = -armature.data.bones[holder.parent_bone].length
        place = rot.inverse(game.rest[joints[0, 0]]) @ place
    else:
        write_weights(holder, game.names, joints, skin.weights.shares)
        holder.modifiers.new("Armature", "ARMATURE").object = armature
    if skin.shapes and not holder.data.uv_layers:
        holder.data.uv_layers.new()  # without, Godot logs an error for each morph target
    editing.transform(holder.data, place)
    editing.add_shapes(holder, {k: v._replace(offsets=rot.rotate(place, v.offsets)) for k, v in skin.shapes.items()})
    return holder
