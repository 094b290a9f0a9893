"""What a job works with, and what it makes: held until all of it is ready, and then put in the file at once."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy

from .. import storage
from ..motion.model.skeleton import Skeleton
from ..scene import lookup, ownership
from ..scene.clips import hand_pose, non_bone_curves, playback, stack
from ..scene.clips.keying import Keyed, Posing, key_poses
from ..scene.clips.layers import LAYER
from ..scene.clips.made import polish, recipes, roles
from ..scene.clips.reading import Layout, Reading
from ..scene.clips.sampling import Sampled, rest_clip
from ..scene.clips.writing import action_digest
from ..scene.level import surroundings
from ..scene.rigging import latch
from .job import Job, Steps
from .paths import check_outputs
from .report import MOST_SLIDE, Clips, Kind, Made, slide_warning
from .rig_analysis import RigAnalysis
from .settings import settings_of

_NOT_IN_RECIPE = ("action", "all", "replace", "at", "off")
_MOST_NAMESAKES = 20  # clips of one name, as for so many armatures in one file


@dataclass(frozen=True)
class Origin:
    """What the clips of one recipe have in common."""

    tool: str
    source: bpy.types.Action
    settings: Any
    inputs: str  # a digest of all that they were made from


def recipe_settings(settings: Any) -> dict[str, Any]:
    """Less the paths to read and write, which belong to one run."""
    paths = [each.name for each in settings_of(type(settings)) if each.is_path]
    return {name: value for name, value in vars(settings).items() if name not in (*_NOT_IN_RECIPE, *paths)}


def clear_leftovers(reading: Reading) -> None:
    """Blender leaves each channel that a clip does not key where the last clip put it."""
    hand_pose.remember(reading.rig, reading.layout)
    reading.layout.take(reading.unkeyed)
    for name, value in reading.switches.items():
        latch.set_switch(reading.rig.pose.bones[name], value)


class Results:
    """A context. Unless `install` is reached, it removes every action in `made` and all that `--scene` brought."""

    def __init__(self, job: Job, rig: bpy.types.Object, settings: Any) -> None:
        check_outputs(settings)
        if job.changes_scene:
            lookup.require_editable(rig)
            # These refuse what is of a later version, before anything is made.
            roles.sections_of(rig)
            ownership.stored(rig, hand_pose.HAND_POSE, hand_pose.VERSION)
            for each in (rig, bpy.context.scene):
                ownership.as_made(each)
        self.rig, self.tool, self.settings, self.report = rig, job.name, settings, Clips(rig.name)
        self.made: list[bpy.types.Action] = []
        self._replace, self._undo = getattr(settings, "replace", False), contextlib.ExitStack()
        self._waiting: list[tuple[Any, ...]] = []
        self._rooms: dict[tuple[Any, str, str], list[bpy.types.Action]] = {}
        self._names: dict[tuple[str, str], tuple[str, list[bpy.types.Action]]] = {}
        self._keyed: dict[bpy.types.Action, tuple[str, bool]] = {}  # each one's digest, and whether it is unthinned
        self._readings: dict[bpy.types.Action, Reading] = {}
        self._leftovers: list[bpy.types.Action] = []

    def __enter__(self) -> Results:
        brought = surroundings.objects_with(getattr(self.settings, "scene", ""), self._replace)
        self.objects = self._undo.enter_context(brought)  # by name
        return self

    def __exit__(self, *error: Any) -> None:
        if self.made:
            bpy.data.batch_remove(self.made)
        self._undo.__exit__(*error)

    @cached_property
    def analysis(self) -> RigAnalysis:
        return RigAnalysis(self.rig, getattr(self.settings, "anatomy", ""))

    def read(self, clip: bpy.types.Action) -> Reading:
        self._readings[clip] = Reading(self.rig, clip)
        return self._readings[clip]

    def origin(self, source: bpy.types.Action, inputs: str) -> Origin:
        return Origin(self.tool, source, self.settings, inputs)

    def check_room(self, source: bpy.types.Action, tool: str, suffix: str) -> list[bpy.types.Action]:
        """The actions that a clip would replace. Refuses if one is an artist's work, so a slow tool asks first."""
        if (key := (source, tool, suffix)) not in self._rooms:
            self._rooms[key] = recipes.in_the_way(self.rig, *key, self._replace)
        return self._rooms[key]

    def key(self, source: Sampled, skeleton: Skeleton, posing: Posing) -> Steps[Keyed]:
        """A new action for each clip of `posing`, with the source's other curves, markers and properties."""
        keyed = yield from key_poses(source, skeleton, posing, self.made)
        action, frames, at = source.reading.action, posing.frames, posing.source_frames
        shapes = non_bone_curves.copy_shapes(self.rig, action, keyed.actions, frames, at is None, at)
        self.made += [companion for _, companion in shapes]
        for each, digest in zip(keyed.actions, keyed.digests, strict=True):
            non_bone_curves.copy_notes(action, each, frames, at)
            self._keyed[each] = digest, not posing.tolerance
        return keyed

    def discard_since(self, count: int) -> None:
        """Removes all but the first `count` actions that were made."""
        bpy.data.batch_remove(self.made[count:])
        del self.made[count:]

    def hold(self, action: bpy.types.Action, origin: Origin, suffix: str, result: dict[str, Any]) -> None:
        """Makes `action` wait for `install`, which calls it `<source><suffix>`. Its recipe keeps `result`."""
        source, old = origin.source, self.check_room(origin.source, origin.tool, suffix)
        keys, is_plain = self._keyed.get(action) or (action_digest(action, self.rig), LAYER in action)
        asked = recipe_settings(origin.settings)
        recipe = recipes.Recipe(origin.tool, source.name + suffix, suffix, asked, origin.inputs, keys, result)
        self._waiting.append((action, old, source, recipe, is_plain))

    def add(self, action: Any, origin: Origin, suffix: str, kind: Kind, about: str, **figures: Any) -> None:
        """Holds `action`, and gives it a row in the report."""
        self.hold(action, origin, suffix, {"kind": kind, **figures})
        self.report.clips.append(Made(origin.source.name + suffix, kind, origin.source.name, about, figures))

    def add_clip(self, action: Any, origin: Origin, suffix: str, about: str, slide: float, **figures: Any) -> None:
        """`slide` is in leg lengths. More than a little gets a warning."""
        slide = self._judged(origin.source.name + suffix, slide)
        self.add(action, origin, suffix, "clip", f"{about}, slide {slide:.2f}%", slide=slide, **figures)

    def _judged(self, name: str, slide: float) -> float:
        slide = round(100 * float(slide), 3)
        if slide > MOST_SLIDE:
            self.report.warnings.append(slide_warning(name, slide))
        return slide

    def name_for(self, wanted: str, maker: str) -> str:
        """What a clip with no source will be called: as `wanted`, or with its `maker` where another clip is."""
        if (wanted, maker) not in self._names:
            names = [
                wanted,
                f"{wanted}_{maker}",
                *(f"{wanted}_{maker}{number}" for number in range(2, _MOST_NAMESAKES)),
            ]
            free = [name for name in names if name not in (each for each, _ in self._names.values())]
            self._names[wanted, maker] = recipes.room_for(self.rig, self.tool, free, maker, self._replace)
        return self._names[wanted, maker][0]

    def add_original(
        self,
        action: Any,
        wanted: str,
        maker: str,
        inputs: str,
        about: str,
        slide: float,
        is_ours: bool = True,
        **figures: Any,
    ) -> None:
        """Holds a clip that has no source among the rig's. A `slide` that `is_ours` to answer for may get a warning."""
        self.name_for(wanted, maker)
        (name, old), (keys, is_plain) = self._names[wanted, maker], self._keyed[action]
        figures["slide"] = self._judged(name, slide) if is_ours else round(100 * slide, 3)
        result = {"kind": "clip", "maker": maker, "armature": self.rig.name, **figures}
        recipe = recipes.Recipe(self.tool, name, "", recipe_settings(self.settings), inputs, keys, result)
        self._waiting.append((action, old, None, recipe, is_plain))
        self.report.clips.append(Made(name, "clip", "", f"{about}, slide {figures['slide']:.2f}%", figures))
        if name != wanted and not old:
            self.report.warnings.append(f"There is a clip '{wanted}' already, so the new one is called '{name}'.")

    def at_rest(self) -> Sampled:
        """The rest pose as a clip of one frame, to key new clips over."""
        return self._undo.enter_context(rest_clip(self.rig, self.analysis.skeleton))

    def drop_leftovers(self, origin: Origin, kind: str) -> None:
        """Drops the clips of an earlier, larger set, unless the artist has edited or used them."""
        names = {each.action for each in self.report.clips}
        for action, recipe in recipes.made_from(origin.source, origin.tool):
            is_left = recipe.result.get("kind") == kind and action.name not in names
            if is_left and recipes.is_spare(action, recipe, self.rig):
                self._leftovers.append(action)
        if self._leftovers:
            self.report.warnings.append(f"Removed {len(self._leftovers)} clips of an earlier, larger set.")

    def install(self) -> None:
        """Puts the results in the scene, after which the job must not fail. It runs after `make` at the latest."""
        waiting, leftovers = self._waiting, self._leftovers
        self.made, self._waiting, self._leftovers = [], [], []
        self._undo.close()
        if waiting:
            polish.stop_playback()
            hand_pose.remember(self.rig, Layout.of_bones(self.rig))
            if "analysis" in vars(self):
                self.analysis.keep()
        for source in {each[2] for each in waiting} - {None}:
            non_bone_curves.remember_shapes(self.rig, source)
        for each in waiting:
            recipes.install(self.rig, *each)
        for action in leftovers:
            recipes.discard(action, self.rig)

    def show(self, base: bpy.types.Action, layers: list[bpy.types.Action] | None = None) -> None:
        """Installs, and plays `base` under `layers`. With none it is the active action, and the timeline fits it."""
        self.install()
        if base not in self._keyed:
            clear_leftovers(self._readings.get(base) or Reading(self.rig, base))
        if layers is None:
            playback.fit_timeline(base)
        if muted := stack.show_clip(self.rig, base) if layers is None else stack.show(self.rig, base, layers):
            self.report.warnings.append(f"Muted the NLA tracks {storage.listed(muted)}, to show the result.")
