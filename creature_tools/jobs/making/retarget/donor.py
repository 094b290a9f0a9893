"""Reads the donor's body and clips into arrays, and leaves nothing of its file behind."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from .... import storage
from ....errors import CreatureError
from ....motion.analysis.figure import Figure
from ....motion.math import rotations as rot
from ....motion.math.rotations import Floats
from ....motion.model.body import Body
from ....motion.planners.transfer.plan import Take
from ....motion.planners.transfer.twins import Twin, find_twin
from ....motion.solver.posing import Poser
from ....scene import lookup
from ....scene.assembly.loading.importing import borrowed
from ....scene.clips.layers import LAYER
from ....scene.clips.reading import Reading
from ....scene.clips.sampling import frame_rate, frames_of, rest_clip, sample_whole
from ....scene.loading import files
from ....scene.loading.clip_files import by_plain_name
from ....scene.loading.object_clips import rigid_characters
from ....scene.loading.rigid_rig import rig_character
from ....scene.rigs import metres_per_unit
from ....storage import folded
from ...gait_clip import doubts_of
from ...rig_analysis import RigAnalysis
from ..contacts import with_contacts
from ..scales import scales_of
from . import Settings

_NO_NAME = "mixamo.com", "take 001", "unreal take"  # what programs call every clip
_TAKE_LAYER = ":BaseAnimation"  # what MotionBuilder ends a take's name with
_HANGS = 0.3  # of the hips' height, between the rest pose's soles and the world's floor
_STANDS = 0.25  # the quantile of the lowest foot's heights in a walk at which it stands


class DonorClip(NamedTuple):
    name: str
    take: Take
    start: float  # its first frame
    seconds: float
    markers: list[tuple[str, float]]  # each with the seconds since its start
    digest: str
    keys: tuple[Floats, Floats] | None  # for a twin: the seconds since its start at which it has keys, and those poses


@dataclass(frozen=True)
class Donor:
    name: str  # of its file, or else of its armature
    figure: Figure
    root: int | None  # its bone that stays on the ground
    metres: float  # in one of its armature's units
    clips: list[DonorClip]
    doubts: list[str]
    twin: Twin | None  # if the target is a copy of it


def read_donor(target: bpy.types.Object, body: Body, settings: Settings) -> Donor:
    if not settings.from_:
        if not settings.from_armature:
            raise CreatureError(
                "Name the file that has the clips (--from), or an armature in this one (--from-armature)."
            )
        if (rig := lookup.find_rig(settings.from_armature)) == target:
            raise CreatureError(f"'{rig.name}' cannot be its own donor. Name another armature.")
        actions = by_plain_name(lookup.clips_of(rig), rig)
        return _read(body, rig.name, rig, actions, settings, frame_rate(), metres_per_unit(bpy.context.scene))
    path = Path(os.path.abspath(settings.from_))
    files.checked_ending(path)
    storage.check_readable(path)
    with borrowed(path) as imported:
        try:
            rig, actions = _rig_among(imported.data, settings.from_armature, path)
            return _read(body, path.stem, rig, actions, settings, imported.key_rate or frame_rate(), imported.unit or 1)
        except CreatureError as error:
            raise CreatureError(f"'{settings.from_}': {error}") from None


def _rig_among(data: dict[str, list[Any]], name: str, path: Path) -> tuple[Any, dict[str, Any]]:
    """The armature that is named, or else the one that has clips and skin."""
    rigs = [each for each in data["objects"] if each.type == "ARMATURE"]
    if not rigs:
        if characters := rigid_characters(bpy.context.scene):
            return rig_character(characters[0], [], str(path))[:2]
        raise CreatureError("There is no armature, and so no clip. Export it with its skeleton.")
    bpy.context.view_layer.update()
    clips, names = {rig: lookup.clips_of(rig, data["actions"]) for rig in rigs}, storage.listed(it.name for it in rigs)
    if name and not (rigs := [rig for rig in rigs if folded(rig.name) == folded(name)]):
        raise CreatureError(f"There is no armature '{name}'. Armatures: {names}.")
    ranks = {rig: (bool(clips[rig]), bool(lookup.meshes_of(rig))) for rig in rigs}
    rig, *rivals = (each for each in rigs if ranks[each] == max(ranks.values()))
    if any(clips[each] != clips[rig] for each in rivals):
        raise CreatureError(f"There are several armatures: {names}. Name one (--from-armature).")
    return rig, by_plain_name(clips[rig], rig)


def _chosen(rig: Any, actions: dict[str, Any], wanted: tuple[str, ...]) -> dict[str, Reading]:
    actions = {name: each for name, each in actions.items() if LAYER not in each}
    if not actions:
        raise CreatureError(f"'{rig.name}' has no clips: nothing keys its bones. Export it with its animation.")
    whole, names = {each.name: name for name, each in actions.items()}, []
    for name in wanted:
        found = lookup.matching_names(name, list(actions)) or [
            whole[it] for it in lookup.matching_names(name, list(whole))
        ]
        if len(found) > 1:
            raise CreatureError(f"'{name}' fits several clips: {storage.listed(found)}. Give the whole name.")
        if not found:
            hint = storage.suggestion(name, list(actions))
            raise CreatureError(f"'{rig.name}' has no clip '{name}'.{hint} Its clips: {storage.listed(actions)}.")
        names += found
    readings = {name: Reading(rig, actions[name]) for name in names or actions}
    # Mixamo's files have a second take, in which nothing moves.
    moving = {name: each for name, each in readings.items() if len(readings) == 2 and len(each.key_times())}
    return moving if len(moving) == 1 and not wanted and folded(next(iter(moving))) in _NO_NAME else readings


def _read(
    target: Body, name: str, rig: Any, actions: dict[str, Any], settings: Settings, rate: float, unit: float
) -> Donor:
    readings = _chosen(rig, actions, settings.action)
    analysis = RigAnalysis(rig, settings.from_anatomy, among=list(actions.values()))
    with rest_clip(rig, analysis.skeleton) as rest:
        body = analysis.body(rest)
        poser = Poser(body, rest.clip.pose[0])
    figure, world, clips = Figure(body, poser.rest), analysis.usual_world, []
    walk, twin = analysis.usual_cycle, find_twin(target, body)
    floor = _floor(figure, body.frame @ walk) if len(walk) > 1 else figure.floor
    called = _new_names(list(readings), name)
    for own, reading in readings.items():
        sampled, keys = sample_whole(reading, body.skeleton), None
        frames, into = sampled.clip.frames, body.frame @ rot.inverse(world) @ sampled.world
        if twin:
            at = frames_of(reading, span=(frames[0], frames[-1]))
            exact = sampled if np.array_equal(at, frames) else sample_whole(reading, body.skeleton, at)
            keys = (at - at[0]) / rate, into @ exact.clip.pose
        pose = into @ sampled.clip.pose
        if len(walk) == 1 and body.legs:
            pose = _set_down(figure, pose, float(rot.move(body.frame @ rot.inverse(world), np.zeros(3))[2]))
        pose, contacts = with_contacts(analysis, body, sampled, pose, rate)
        span = (frames[1] - frames[0]) * (len(pose) - 1)
        markers = [(each.name, (each.frame - frames[0]) / rate) for each in reading.action.pose_markers]
        take = Take(pose, contacts, _floor(figure, pose) if contacts.is_gait else floor)
        clips.append(DonorClip(called[own], take, frames[0], span / rate, markers, reading.digest, keys))
        analysis.forget(reading.action)
    roots = [bone for bone in body.tree.path(body.trunk[len(body.anatomy.tail)]) if poser.leaders[bone] < 0]
    roots = roots or [bone for bone in body.numbers(body.anatomy.roots) if poser.leaders[bone] < 0][:1]
    return Donor(
        name,
        figure,
        roots[-1] if roots else None,
        scales_of(body, world).up * unit,
        clips,
        doubts_of(body.anatomy),
        twin,
    )


def _new_names(names: list[str], donor: str) -> dict[str, str]:
    """Without what programs call a take, unless two clips would then be alike."""
    plain = [donor if folded(each) in _NO_NAME else each.removesuffix(_TAKE_LAYER) for each in names]
    return {own: new if plain.count(new) == 1 else own for own, new in zip(names, plain, strict=True)}


def _floor(figure: Figure, pose: Floats) -> float:
    """Where a clip has its ground, if it mostly stands on it."""
    moves = pose @ rot.inverse(figure.rest)
    ends = [(it, it.leg.foot or it.leg.bones[-1:]) for it in figure.stands]
    heights = [it.lowest(moves[:, foot[0]], moves[:, foot[-1]]) for it, foot in ends]
    return float(np.quantile(np.min(heights, axis=0), _STANDS)) if heights else figure.floor


def _set_down(figure: Figure, pose: Floats, level: float) -> Floats:
    """Motion capture stands on the world's floor, at `level`, while its rest pose hangs from the origin."""
    floor = _floor(figure, pose)
    if abs(level - figure.floor) < _HANGS * figure.height or abs(floor - level) > abs(floor - figure.floor):
        return pose
    return rot.translation((figure.floor - min(floor, level + _HANGS * figure.height)) * rot.Z) @ pose
