"""Writes each clip's mirror image, and measures how true it is as the rig plays it."""

from __future__ import annotations

from dataclasses import replace

import bpy
import numpy as np

from .... import storage
from ....errors import CreatureError
from ....motion.analysis.anatomy.mirror_pairs import MirrorPairs, mirror_pairs
from ....motion.math import rotations as rot
from ....motion.model.anatomy import ClipNotes
from ....motion.model.body import Body
from ....motion.model.skeleton import heads
from ....motion.planners.mirror import mirrored
from ....scene import annotations, lookup
from ....scene.clips import foreign, non_bone_curves
from ....scene.clips.keying import bones_to_key
from ....scene.clips.reading import Reading, read_curves
from ....scene.clips.sampling import Sampled, frames_of, sample_at, sample_whole
from ....scene.clips.shape_clips import has_path, shape_actions
from ....scene.clips.writing import Sheet
from ....scene.compat import curves
from ....scene.rigs import bone_path
from ...job import Steps
from ...layers.take import full_clip
from ...results import Results
from . import MIRRORED, Settings

_SEEN = 0.03  # of leg length: a joint that misses its image by more gets a warning
_FRAMES_CHECKED = 30


def make(results: Results, settings: Settings) -> Steps[None]:
    sources, clips = list(dict.fromkeys(full_clip(results.rig, name) for name in settings.action or ("",))), []
    results.analysis.anatomy(sources[0])
    body = results.analysis.body()
    pairs = mirror_pairs(body)
    limbs = (*body.legs, *body.arms, *body.wings)
    if alone := [body.skeleton.names[it.bones[0]] for it in limbs if pairs.twins[it.bones[0]] < 0]:
        raise CreatureError(
            f"'{results.rig.name}' is not symmetric: no limb on its other side is like {storage.listed(alone)}. "
            "If it is, correct its facing under Creature > Body."
        )
    skeleton, twins = body.skeleton, pairs.twins
    lone = [bone for bone in body.tree.bones if twins[bone] < 0 and twins[skeleton.parents[bone]] >= 0]
    if lone := [skeleton.names[bone] for bone in lone if skeleton.skinned[body.tree.below(bone)].sum() > 1]:
        results.report.warnings.append(f"The other side has nothing like {storage.listed(lone)}, so their keys stay.")
    for source in sources:
        results.check_room(source, results.tool, MIRRORED)
    for number, source in enumerate(sources):
        clips.append(_mirror(results, body, pairs, source))
        yield (number + 1) / len(sources)
    results.show(clips[0])


def _mirror(results: Results, body: Body, pairs: MirrorPairs, source: bpy.types.Action) -> bpy.types.Action:
    rig, skeleton, reading = results.rig, body.skeleton, results.read(source)
    sampled = sample_whole(reading, skeleton, frames_of(reading))
    frames, keyed = sampled.clip.frames, bones_to_key(sampled, skeleton)
    keyed |= keyed[pairs.twins] & (pairs.twins >= 0)
    twins = {name: skeleton.names[twin] for name, twin in zip(skeleton.names, pairs.twins, strict=True) if twin >= 0}
    others = _swapped(rig, non_bone_curves.other_curves(reading, frames, loop=False), twins)
    channels = mirrored(skeleton, pairs, sampled.clip.channels)
    clip = foreign.write_clip(rig, frames, channels, keyed, _shapes(reading, frames), results.made, others)
    non_bone_curves.copy_notes(source, clip, frames)
    annotations.store_notes(clip, _swapped_notes(body, pairs, results.analysis.notes(source)))
    clip.use_frame_range, clip.frame_start, clip.frame_end = (
        source.use_frame_range,
        source.frame_start,
        source.frame_end,
    )
    miss, bone = _miss(body, pairs, sampled, clip)
    origin, count = results.origin(source, reading.digest), int((pairs.twins > np.arange(len(skeleton))).sum())
    results.add(
        clip,
        origin,
        MIRRORED,
        "clip",
        f"{count} pairs of bones, true to {miss:.1%}",
        pairs=count,
        miss=round(100 * miss, 3),
    )
    if miss > _SEEN:
        results.report.warnings.append(
            f"'{bone}' misses its mirror image by {miss:.0%} of a leg in '{source.name}{MIRRORED}': "
            "the two sides of the rig differ there."
        )
    return clip


def _swapped(rig: bpy.types.Object, sheet: Sheet, twins: dict[str, str]) -> Sheet:
    """Each bone's switches go to its twin, where that has them too."""
    addresses, groups = [], []
    for (path, index), group in zip(sheet.addresses, sheet.groups, strict=True):
        bone = lookup.bone_of_path(path)
        other = path.replace(bone_path(bone), bone_path(twins.get(bone, bone)), 1)
        addresses.append((other if has_path(rig, other) else path, index))
        groups.append(twins.get(group, group))
    return replace(sheet, addresses=addresses, groups=groups)


def _swapped_notes(body: Body, pairs: MirrorPairs, notes: ClipNotes) -> ClipNotes:
    """Each leg's corrected stances go to its twin."""
    names = {leg.bones[0]: leg.name for leg in body.legs}
    twins = {name: names.get(int(pairs.twins[bone]), name) for bone, name in names.items()}
    return replace(notes, stances={twins.get(leg, leg): each for leg, each in notes.stances.items()})


def _shapes(reading: Reading, frames: np.ndarray) -> list[tuple[bpy.types.Key, foreign.Shapes]]:
    """A shape key has no place, so only its name can tell its twin."""
    found = []
    for keys, action in shape_actions(reading.rig, reading.action):
        blocks = keys.key_blocks
        paths = {
            it.path_from_id("value"): blocks.get(bpy.utils.flip_name(it.name), it).path_from_id("value")
            for it in blocks
        }
        rows = read_curves(curves(action, keys)).items()
        found.append(
            (keys, {(paths.get(path, path), index): it.sample(frames) + 0 * frames for (path, index), it in rows})
        )
    return found


def _miss(body: Body, pairs: MirrorPairs, source: Sampled, clip: bpy.types.Action) -> tuple[float, str]:
    """How far the worst joint is from its twin's image, in leg lengths, and its bone."""
    skeleton, some = body.skeleton, slice(None, None, len(source.clip.frames) // _FRAMES_CHECKED + 1)
    pose = sample_at(Reading(source.reading.rig, clip), skeleton, source.clip.frames[some]).clip.pose
    images = rot.move(pairs.plane, heads(source.clip.pose[some][:, pairs.twins]))
    misses = rot.norm(heads(pose) - images).max(axis=0) * (skeleton.skinned & (pairs.twins >= 0))
    return float(misses.max()) / body.size, skeleton.names[int(misses.argmax())]
