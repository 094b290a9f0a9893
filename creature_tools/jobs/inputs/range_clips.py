"""Lets any job name a range of a timeline as its clip. The range becomes an action, which goes if the job fails."""

from __future__ import annotations

import contextlib
import dataclasses
import re
from typing import Any

import bpy

from ... import storage
from ...errors import CreatureError, UnknownClip
from ...motion.model.clip import MOST_DRIFT, Cycle
from ...scene import lookup
from ...scene.clips.cutting import cut_out
from ...scene.clips.made import recipes
from ...scene.clips.reading import Reading
from ...scene.clips.writing import action_digest
from ...storage import folded
from ..gait_clip import is_gait
from ..job import Job
from ..rig_analysis import RigAnalysis
from ..selection import PICKED, picked_clip, source_clips
from ..settings import settings_of
from .timelines import ClipRange, all_ranges, ranges_of

_TOOL = "chop"  # whose clips these are, so that it replaces them
_TYPED = re.compile(r"(?:(.+?)_)?(-?\d{1,7})-(-?\d{1,7})")


class RangeClips:
    """A context. Its `settings` name actions alone, and its `notes` say which ranges those are."""

    def __init__(self, job: Job, rig: bpy.types.Object, settings: Any) -> None:
        self.settings, self.notes = settings, []
        self._job, self._rig, self._given = job, rig, settings
        self._added: list[bpy.types.Action] = []
        self._gait: bpy.types.Action | None = None  # to be picked in place of its timeline

    def __enter__(self) -> RangeClips:
        try:
            changes = {}
            for each in settings_of(type(self._given)):
                is_clip = each.picks == "clip" or (each.name == "action" and each.picks != "foreign")
                if is_clip and (value := getattr(self._given, each.name)):
                    wants_gait = self._job.wants_gait and each.name == "action"
                    names = tuple(self._clip(name, wants_gait) for name in (value if each.is_list else [value]))
                    changes[each.name] = names if each.is_list else names[0]
            if self.notes:
                self.settings = dataclasses.replace(self._given, **changes)
        except BaseException:
            bpy.data.batch_remove(self._added)
            raise
        return self

    def __exit__(self, error: Any, *_: Any) -> None:
        if self._added and (error or not self._job.changes_scene):
            bpy.data.batch_remove(self._added)
        elif self._gait and not error and self._job.changes_scene:
            self._rig[PICKED] = self._gait

    def _clip(self, name: str, wants_gait: bool) -> str:
        try:
            action = lookup.find_action(self._rig, name)
        except UnknownClip as error:
            ranges = all_ranges(self._rig)
            if wanted := _called(name, ranges) or self._typed(name):
                self.notes.append(f"'{wanted.name}' is {wanted.frames} of '{wanted.timeline}'.")
                return self._action_of(wanted).name
            if ranges:
                raise CreatureError(f"{error} On one timeline: {storage.listed(it.name for it in ranges)}.") from None
            return name
        except CreatureError:
            return name  # the job knows best what to say
        ranges = ranges_of(self._rig, action) if wants_gait else []
        return self._gait_of(action, ranges) if ranges and not self._has_own_cycle(action) else name

    def _typed(self, name: str) -> ClipRange | None:
        """Any frames of any clip, as `Take_10-40`."""
        if not (typed := _TYPED.fullmatch(name)):
            return None
        clips = [lookup.find_action(self._rig, typed[1])] if typed[1] else source_clips(self._rig)
        clips = [clip for clip in clips if typed[1] or not recipes.recipe_of(clip)]
        if len(clips) != 1:
            return None
        first, last, (start, end) = int(typed[2]), int(typed[3]), clips[0].frame_range
        if not start - 1 < first < last < end + 1:
            raise CreatureError(f"'{name}' is no range of '{clips[0].name}'. Give frames from {start:g} to {end:g}.")
        return ClipRange.of(clips[0], first, last)

    def _analysis(self) -> RigAnalysis:
        return RigAnalysis(self._rig, getattr(self._given, "anatomy", ""))

    def _has_own_cycle(self, action: bpy.types.Action) -> bool:
        """Whether the artist has said where its cycle is."""
        keys, own = action.curve_frame_range, action.frame_range
        return own[1] - own[0] < keys[1] - keys[0] - 1 or bool(self._analysis().notes(action).cycle)

    def _gait_of(self, timeline: bpy.types.Action, ranges: list[ClipRange]) -> str:
        reading = Reading(self._rig, timeline)
        cycles = {each: cycle for each in ranges if (cycle := self._gait_cycle(reading, each))}
        gaits = list(cycles)
        if len(gaits) > 1 and all(each.cut for each in cycles.values()):
            return timeline.name  # none was made as a loop, so it is one take, and its best cycle is cut out
        holds = f"'{timeline.name}' holds {len(ranges)} clips"
        if len(gaits) == 1:
            self.notes.append(f"{holds}. Took its one gait, {gaits[0].frames}, as '{gaits[0].name}'.")
            gait = self._action_of(gaits[0])
            self._gait = gait if picked_clip(self._rig) == timeline else None
            return gait.name
        rows = ", ".join(each.label + " (a gait)" * (each in gaits) for each in ranges)
        advice = (
            f"{holds}, and {len(gaits) or 'none'} of them are gaits: {rows}. Name one, or any other frames, as in "
            f"--action {(gaits or ranges)[0].label}. In the panel, press Split into Clips and pick one."
        )
        if self._job.changes_scene:
            raise CreatureError(advice)
        self.notes.append(advice)
        return ""

    def _gait_cycle(self, reading: Reading, piece: ClipRange) -> Cycle | None:
        made: list[bpy.types.Action] = []
        try:
            clip = cut_out(reading, (piece.first, piece.last), made)
            clip.name = "Creature walk"  # so that the legs are found from it before any other clip
            with contextlib.suppress(CreatureError):
                walk = self._analysis().walk(clip)
                clip.name = piece.name  # and it is judged as it will be called
                walk = dataclasses.replace(walk)
                return walk.cycle if is_gait(walk) and abs(walk.cycle.turn) < MOST_DRIFT else None
            return None
        finally:
            bpy.data.batch_remove(made)

    def _action_of(self, piece: ClipRange) -> bpy.types.Action:
        """The one that was cut before, if its timeline is as it was then."""
        rig, suffix, made = self._rig, f"_{piece.label}", []
        reading = Reading(rig, lookup.find_action(rig, piece.timeline))
        for action, recipe in recipes.made_from(reading.action, _TOOL):
            if (recipe.suffix, recipe.inputs) == (suffix, reading.digest):
                return action
        old = recipes.in_the_way(rig, reading.action, _TOOL, suffix, getattr(self._given, "replace", False))
        clip = cut_out(reading, (piece.first, piece.last), made)
        self._added += [] if old else made
        result = {"kind": "clip", "frames": [piece.first, piece.last], "loop": False}
        recipe = recipes.Recipe(_TOOL, piece.name, suffix, {}, reading.digest, action_digest(clip, rig), result)
        recipes.install(rig, clip, old, reading.action, recipe, is_plain=False)
        return clip


def _called(name: str, ranges: list[ClipRange]) -> ClipRange | None:
    names = [each.name for each in ranges]
    found = [each.name for each in ranges if folded(each.label) == folded(name)]
    found = found or (
        [each for each in names if each == name] if _TYPED.fullmatch(name) else lookup.matching_names(name, names)
    )
    if len(found) > 1:
        raise CreatureError(f"'{name}' fits several clips: {storage.listed(found)}. Give the whole name.")
    return ranges[names.index(found[0])] if found else None
