"""Plays any clip with its layers, a turn around its circle, and opens the animator's layer over it."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...errors import CreatureError
from ...motion.math.ground_path import blend_along
from ...motion.math.rotations import Floats
from ...motion.solver.controls import steer
from ...scene import compat, lookup
from ...scene.clips import hand_pose, non_bone_curves, playback, stack
from ...scene.clips.layers import LAYER, OVER, base_of, combined, reference_frame, strip_table
from ...scene.clips.made import recipes
from ...scene.clips.made.polish import polish_of, stop_playback
from ...scene.clips.made.roles import original_of
from ...scene.clips.playback import Layer
from ...scene.clips.reading import Reading
from ...scene.clips.writing import bone_sheet, write_actions
from ...scene.mechanisms import read_mechanism
from ...scene.rigs import armature_of, read_skeleton
from ..results import clear_leftovers


def play(rig: bpy.types.Object, clip: bpy.types.Action) -> None:
    """A layer plays over its base, and a stripped base under its yaw."""
    _require_playable(rig)
    base, over = _stack_of(clip)
    turn = _as_turn(base)
    laps = _laps_layer(rig, base, turn) if turn else None
    stop_playback()
    count = turn.result["laps"] if turn else 1
    layers = _layers(rig, base, count)
    if over and any(reference_frame(each) is not None for each in over):  # each was made against one pose
        layers = [
            each._replace(frames=_frames(max([base, *over], key=lambda it: it.frame_range[1]))) for each in layers
        ]
    layers += [Layer(rig, each, layers[0].frames, count, "COMBINE") for each in (polish_of(base), *over) if each]
    if laps:
        laps.action.name, laps.action[playback.SCRATCH], laps.action[LAYER] = "Creature laps", True, True
    _show(rig, clip, base, [*layers, *filter(None, [laps])])


def _stack_of(clip: bpy.types.Action) -> tuple[bpy.types.Action, list[bpy.types.Action]]:
    if base := base_of(clip):
        return base, [*filter(None, [clip.get(OVER)]), clip]
    recipe, source = recipes.recipe_of(clip), recipes.source_of(clip)
    siblings = recipes.made_from(source, "neck") if recipe and source and recipe.tool == "neck" else []
    return clip, [each for each, _ in siblings if base_of(each) == clip]


def _as_turn(clip: bpy.types.Action) -> recipes.Recipe | None:
    """The recipe that has its laps, if it is a baked turn or moves as one."""
    if original := original_of(clip):
        return _as_turn(original[0])
    recipe = recipes.recipe_of(clip, any_name=True)
    return recipe if recipe and "lap" in recipe.result else None


def _show(rig: Any, clip: bpy.types.Action, base: Any, layers: list[Layer], editing: Layer | None = None) -> None:
    """Blender would leave what the clip does not key where the last clip put it."""
    reading = Reading(rig, base)
    hand_pose.remember(rig, reading.layout)
    playback.show(rig, clip, layers, editing)
    reading.layout.take(reading.unkeyed)
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)


def run_timeline(context: Any, running: bool) -> None:
    if bpy.app.background or not context.screen or context.screen.is_animation_playing == running:
        return
    if running:
        bpy.ops.screen.animation_play()
    else:
        bpy.ops.screen.animation_cancel(restore_frame=False)


def stop(context: Any) -> None:
    run_timeline(context, False)
    stop_playback()


def make_active(rig: bpy.types.Object, clip: bpy.types.Action) -> None:
    """In place of the active action, which stays in the file. With none, or during playback, nothing changes."""
    old = rig.animation_data.action if rig.animation_data else None
    if old and old != clip and not playback.is_on(rig):
        old.use_fake_user = old.use_fake_user or not old.library
        clear_leftovers(Reading(rig, clip))
        compat.assign(rig, clip)


def polish(rig: bpy.types.Object, clip: bpy.types.Action) -> bpy.types.Action:
    """Shows one cycle, with new keys going into the clip's polish layer, which is returned."""
    _require_playable(rig)
    if LAYER in clip or clip.library:
        what = "linked from another file" if clip.library else "a layer"
        raise CreatureError(f"'{clip.name}' is {what}, so it takes no polish. Polish a whole clip of this file.")
    stop_playback()
    layer = polish_of(clip) or bpy.data.actions.new(f"{clip.name}_polish")
    clip[recipes.POLISH], layer[LAYER] = layer, True
    if not compat.all_curves(layer):
        compat.curve_holder(layer, rig)
    layers = _layers(rig, clip, 1)
    _show(rig, clip, clip, layers, Layer(rig, layer, layers[0].frames, blend="COMBINE"))
    return layer


@contextlib.contextmanager
def set_aside(rig: bpy.types.Object, unless_replaced: bool = False) -> Iterator[None]:
    """The rig as the artist left it. Afterwards the clip of the same name is shown again, at the same frame,
    `unless_replaced` by a tool's own result."""
    clip, scene = playback.playing(rig), bpy.context.scene
    if clip is None:
        yield
        return
    lookup.require_editable(rig)
    name, frame, show = clip.name, scene.frame_current, polish if playback.is_editing(rig) else play
    stop_playback()
    before = stack.heard(rig)
    try:
        yield
    finally:
        is_replaced = unless_replaced and stack.heard(rig) != before
        if not is_replaced and (clip := bpy.data.actions.get(name)):
            show(rig, clip)
            scene.frame_set(frame)


def _require_playable(rig: bpy.types.Object) -> None:
    lookup.require_editable(rig)
    if armature_of(rig).pose_position == "REST":
        raise CreatureError(f"'{rig.name}' is held in its rest position. Choose Pose Position in its Armature tab.")


def _frames(clip: bpy.types.Action) -> tuple[float, float]:
    start, end = clip.frame_range
    return start, max(end, start + 1)


def _layers(rig: bpy.types.Object, clip: bpy.types.Action, laps: int) -> list[Layer]:
    shapes = [(keys, action) for keys, action in non_bone_curves.shape_actions(rig, clip) if not keys.library]
    return [Layer(owner, action, _frames(clip), laps) for owner, action in [(rig, clip), *shapes]]


def _laps_layer(rig: bpy.types.Object, clip: bpy.types.Action, recipe: recipes.Recipe) -> Layer:
    """Keys for the bones that carry the rest, on every frame of every lap."""
    skeleton, reading, (start, end) = read_skeleton(rig), Reading(rig, clip), _frames(clip)
    frames = np.arange(math.floor(start), math.ceil(start + (end - start) * recipe.result["laps"]) + 1, dtype=float)
    cycles = np.maximum(frames - start, 0) / (end - start)
    laps = np.floor(cycles + 1e-6)
    phase = np.maximum(cycles - laps, 0)
    table = _polished(reading, start + phase * (end - start))
    lap = np.array(recipe.result["lap"])
    carry = np.array([np.linalg.matrix_power(lap, int(each)) for each in laps])
    if recipe.result["carry"]:
        carry = carry @ blend_along(np.array(recipe.result["carry"]), phase)

    channels = reading.layout.channels(table)
    control = read_mechanism(rig, skeleton, reading.keyed_bones, {}).control
    tops = skeleton.tops & control
    steer(skeleton, channels, carry[:, None] @ skeleton.pose(channels), np.flatnonzero(tops))
    made: list[bpy.types.Action] = []
    write_actions(
        rig, bone_sheet(reading.layout, reading.layout.table(channels, table[0])[:, None], tops), frames, made
    )
    return Layer(rig, made[0], (frames[0], frames[-1]))


def _polished(reading: Reading, frames: Floats) -> Floats:
    """The clip's table with its polish combined, so that an offset on a root turns with each lap."""
    table, layer = reading.table(frames), polish_of(reading.action)
    if layer is None:
        return table
    return combined(reading.layout, table, strip_table(Reading(reading.rig, layer), frames))
