"""What an animator does with a built rig, and what the panel shows of it."""

from __future__ import annotations

from dataclasses import dataclass

import bpy

from ... import storage
from ...errors import CreatureError
from ...motion.planners.rigging.blueprint import IK
from ...motion.planners.rigging.matching import Built, bones_of, controls_of
from ...scene import compat, lookup
from ...scene.clips.layers import LAYER
from ...scene.clips.made import recipes
from ...scene.clips.reading import Reading
from ...scene.rigging import latch, snapping
from ...scene.rigging.looks import our_collections
from ...scene.rigging.record import RECORD, Record, clips_on_controls, working_record
from ...scene.rigs import armature_of, bone_path
from . import TOOL


@dataclass(frozen=True)
class Status:
    record: Record
    collections: list[str]  # of the bones that an animator may want to see
    wanted: dict[str, float]  # by target: the `ik` that the playing clip needs and has no key for
    stale: list[tuple[str, str]]  # the source and the suffix of each clip whose source has changed since


def status(rig: bpy.types.Object) -> Status | None:
    if RECORD not in rig:
        return None
    stale = []
    for clip in lookup.clips_of(rig):
        recipe, source = recipes.recipe_of(clip), recipes.source_of(clip)
        if recipe and recipe.tool == TOOL and source and Reading(rig, source).digest != recipe.inputs:
            stale.append((source.name, recipe.suffix))
    collections = [each.name for group, each in our_collections(rig).items() if group != "Mechanism"]
    return Status(working_record(rig), collections, _wanted(rig), stale)


def _wanted(rig: bpy.types.Object) -> dict[str, float]:
    if not (action := rig.animation_data.action if rig.animation_data else None):
        return {}
    paths = {curve.data_path for curve in compat.curves(action, rig)}
    switches = Reading(rig, action).switches
    return {name: value for name, value in switches.items() if f'{bone_path(name)}["{IK}"]' not in paths}


def clips_to_bake(rig: bpy.types.Object) -> tuple[str, ...]:
    """The names of those that use the controls, less the layers."""
    if not (names := tuple(clip.name for clip in clips_on_controls(rig) if LAYER not in clip)):
        raise CreatureError(f"No clip of '{rig.name}' keys its controls. Animate them, or convert a clip to IK.")
    return names


def suit_playing_clip(rig: bpy.types.Object) -> None:
    """Blender leaves a property where the last clip put it, so a clip from before the rig may find its legs in IK."""
    working_record(rig)
    for name, value in _wanted(rig).items():
        latch.set_switch(rig.pose.bones[name], value)
    rig.update_tag()


def snap(rig: bpy.types.Object, to_ik: bool, limb: str = "") -> list[str]:
    """Snaps the limb of this name; with none, those that have a bone selected, or else all. Returns their names."""
    lookup.require_editable(rig)
    limbs = working_record(rig).limbs
    chosen = [each for each in limbs if each[0].name == limb] if limb else _selected(rig, limbs) or limbs
    if not chosen:
        raise CreatureError(f"The rig has no limb '{limb}'. Limbs: {storage.listed(each.name for each, _ in limbs)}.")
    snapping.snap(rig, chosen, to_ik)
    return [each.name for each, _ in chosen]


def selection(rig: bpy.types.Object) -> list[str]:
    """The bones that are selected in Pose Mode, but for those in hidden collections, which Blender keeps selected."""
    bones = (armature_of(rig).bones[name] for name in (compat.selected_bones(rig) if rig.mode == "POSE" else ()))
    return [bone.name for bone in bones if not bone.collections or any(each.is_visible for each in bone.collections)]


def _selected(rig: bpy.types.Object, limbs: list[Built]) -> list[Built]:
    selected = set(selection(rig))
    return [each for each in limbs if not selected.isdisjoint(bones_of(*each) + controls_of(each[1]))]
