"""Turns an action into evenly spaced poses."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...errors import CreatureError
from ...motion.analysis.cycle import key_spacing, without_far_keys
from ...motion.math import rotations as rot
from ...motion.math.rotations import Floats
from ...motion.model.clip import Clip
from ...motion.model.skeleton import Mechanism, Skeleton
from ..mechanisms import has_mechanism, read_mechanism
from ..rigs import armature_of
from .evaluation import staged
from .reading import Reading

MOST_SAMPLES = 5000
MOST_BONE_SAMPLES = 1_000_000
_MOST_REPEATS = 4  # of the slowest curve, to meet the others: cycles of 24 and 16 frames meet after two
_ON_THE_FRAME = 2e-3  # frames: an importer's keys miss whole frames by rounding


@dataclass(frozen=True)
class Sampled:
    reading: Reading
    clip: Clip
    mechanism: Mechanism
    live: bool  # only Blender's evaluation can tell this rig's pose
    by_hand: bool  # the range is the artist's
    world: Floats  # (4, 4): where the object is when the clip starts


def sample(
    reading: Reading, skeleton: Skeleton, span: tuple[float, float] | None = None, known: Sampled | None = None
) -> Sampled:
    """For finding a cycle. What is `known` of the same clip is used, if it has the right frames among its own."""
    action = reading.action
    if not span and action.use_frame_range and action.frame_end > action.frame_start:
        # Importers set this range too, to the keys' own; only a narrower one is a choice.
        times = reading.key_times()
        if len(times) and (action.frame_start > times[0] + 0.5 or action.frame_end < times[-1] - 0.5):
            span = action.frame_start, action.frame_end
    frames = _frames(reading, span, len(skeleton))
    if known and np.ptp(reading.object_basis(frames), axis=0).max() <= 1e-6:
        clip = known.clip[np.searchsorted(known.clip.frames[:-1], frames - 1e-4)]
        if np.abs(clip.frames - frames).max() <= 1e-4:
            return replace(known, clip=clip, by_hand=span is not None)
    return replace(sample_whole(reading, skeleton, frames), by_hand=span is not None)


def sample_whole(reading: Reading, skeleton: Skeleton, frames: Floats | None = None) -> Sampled:
    """Samples `frames` or all of an action, with what is keyed on the object's transform given to its bones."""
    sampled = sample_at(reading, skeleton, even_frames(reading) if frames is None else frames)
    frames, channels, pose = sampled.clip.frames, sampled.clip.channels, sampled.clip.pose

    basis = reading.object_basis(frames)
    if np.ptp(basis, axis=0).max() > 1e-6:
        moves, tops = rot.inverse(basis[0]) @ basis, np.flatnonzero((skeleton.parents < 0) & ~sampled.mechanism.driven)
        growth = rot.norm(rot.unit(pose[:, tops, :3, :3].swapaxes(-1, -2)) @ moves[:, None, :3, :3].swapaxes(-1, -2))
        if np.abs(growth - 1).max(initial=0) > 1e-4:
            channels.scale[:, tops] *= growth
        pose = moves[:, None] @ pose
        channels.location[:, tops], channels.rotation[:, tops] = skeleton.channels_for(
            tops, skeleton.of_parents(pose, tops), pose[:, tops]
        )
    return replace(sampled, clip=Clip(frames, channels, pose))


def sample_at(reading: Reading, skeleton: Skeleton, frames: Floats) -> Sampled:
    """The bones on these very frames. Travel that is keyed on the object is left there."""
    rig, action = reading.rig, reading.action
    channels = reading.layout.channels(reading.table(frames))

    scaled = np.abs(channels.scale - 1).max() > 1e-4
    odd_scale = scaled and (
        skeleton.hinged.any() or any(bone.inherit_scale != "FULL" for bone in armature_of(rig).bones)
    )
    if has_mechanism(rig) or odd_scale:
        with staged(rig, reading.unkeyed, reading.switches) as stage:
            pose = stage.poses(action, frames)
            influences = stage.influences(action, frames[:: max(1, len(frames) // 4)])
    else:
        pose, influences = skeleton.pose(channels), {}
    mechanism = read_mechanism(rig, skeleton, reading.keyed_bones, influences)
    live = bool(mechanism.driven.any() or odd_scale)
    return Sampled(reading, Clip(frames, channels, pose), mechanism, live, True, reading.world(frames[:1])[0])


@contextlib.contextmanager
def rest_clip(rig: bpy.types.Object, skeleton: Skeleton) -> Iterator[Sampled]:
    """What a rig's constraints make of its rest pose, as one frame of an action with no keys."""
    blank = bpy.data.actions.new("Creature rest")
    try:
        reading = Reading(rig, blank)
        reading.unkeyed = reading.layout.at_rest()
        yield sample_at(reading, skeleton, np.zeros(1))
    finally:
        bpy.data.actions.remove(blank)


def _frames(reading: Reading, span: tuple[float, float] | None, bones: int) -> Floats:
    name, times = reading.action.name, reading.key_times()
    if len(times) < 2:
        raise CreatureError(f"'{name}' has no steps: nothing moves in it. Pick a walk or run cycle.")
    start, end = span or without_far_keys(times)
    spacing = key_spacing(times[(times >= start - 1e-3) & (times <= end + 1e-3)])
    steps = round((end - start) / spacing)
    if steps < 4:
        raise CreatureError(f"'{name}' is too short for a cycle: {steps + 1} frames. Pick a walk or run cycle.")
    most = min(MOST_SAMPLES, MOST_BONE_SAMPLES // bones)
    if steps > most and not span and len(times) > steps / 2:  # motion capture, of which any stretch holds a cycle
        return start + spacing * np.arange(most + 1)
    if steps > most:
        raise CreatureError(
            f"'{name}' has {steps} frames, and the limit for {bones} bones is {most}. "
            "Give the action a manual frame range around one cycle."
        )
    return np.linspace(start, end, steps + 1)


def frames_of(*readings: Reading, span: tuple[float, float] | None = None) -> Floats:
    """Every whole frame of the first clip, and every key that lies between two."""
    action = readings[0].action
    start, end = span or _whole_range(readings[0])
    end = max(end, start + 1)
    if end - start > (most := MOST_BONE_SAMPLES // len(readings[0].layout.modes)):
        raise CreatureError(
            f"'{action.name}' has {end - start:.0f} frames, and the limit for this rig is {most}. "
            "Delete any stray keys, or cut the clip in parts."
        )
    keys = np.concatenate([[start, end], *(each.key_times() for each in readings)])
    keys = np.where(np.abs(keys - keys.round()) < _ON_THE_FRAME, keys.round(), keys)
    frames = np.union1d(
        keys[(keys > start - _ON_THE_FRAME) & (keys < end + _ON_THE_FRAME)], np.arange(math.ceil(start), end)
    )
    return frames[np.r_[True, np.diff(frames) > 1e-3]]


def _whole_range(reading: Reading) -> tuple[float, float]:
    """The range from the first key to the last, or until curves with Cycles modifiers repeat together."""
    action = reading.action
    start, end = (f(action.frame_range[i], action.curve_frame_range[i]) for i, f in enumerate((min, max)))
    if not any(each.period for each in reading.curves.values() if each.moves):
        return start, end
    varying = [each for each in reading.curves.values() if len(each.keys) and np.ptp(each.keys[:, 1]) > 1e-6]
    periods = np.array([each.period for each in varying])
    if not periods.any():
        return start, end
    start = min(float(each.keys[0, 0]) for each in varying)
    once = max((float(each.keys[-1, 0]) for each in varying if not each.period), default=start)
    lengths = periods.max() * np.arange(1, _MOST_REPEATS + 1)
    repeats = lengths[:, None] / periods[periods > 0]
    fitting = lengths[np.abs(repeats - repeats.round()).max(axis=1) < 1e-3]
    return start, max(once, start + float(fitting[0])) if len(fitting) else end


def frame_rate() -> float:
    render = bpy.context.scene.render
    return render.fps / render.fps_base


def even_frames(reading: Reading) -> Floats:
    """The action's range, at the spacing of its keys."""
    first, last = frames_of(reading, span=(reading.action.frame_range[0], reading.action.frame_range[1]))[[0, -1]]
    return np.linspace(first, last, max(round((last - first) / key_spacing(reading.key_times())), 1) + 1)
