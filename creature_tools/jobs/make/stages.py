"""Brings the open file's creature as far as a game needs it, and leaves out each stage that is done."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import bpy

from ... import storage
from ...errors import CreatureError, WouldLoseWork
from ...scene import lookup
from ...scene.clips import layers
from ...scene.clips.made import recipes
from ...scene.clips.made.polish import stop_playback
from ...scene.export.parts import parts_of
from ...scene.skinning.choosing import rig_of, shown_meshes
from .. import presets, skeleton, skin, turns
from ..attacks import chop
from ..clips.listing import names_of
from ..clips.marks import Marker
from ..inputs.timelines import all_ranges
from ..job import Job, Steps, share
from ..layers import neck, status
from ..layers.take import made
from ..making import gait
from ..report import MOST_SLIDE, slide_warning
from ..rig_analysis import RigAnalysis
from ..selection import PICKED, idle_clip, source_clips
from ..skeleton.work import rig_meshes
from ..walking import locomotion
from . import Settings, choosing

MADE, KEPT, SKIPPED = "made", "kept", "skipped"


@dataclass(frozen=True)
class Stage:
    stage: str
    status: str
    about: str


@dataclass
class Creature:
    """`rig` is None until a bare mesh has its skeleton."""

    rig: Any
    settings: Settings
    gaits: list[bpy.types.Action] = field(default_factory=list)
    idle: bpy.types.Action | None = None
    stages: list[Stage] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def is_changed(self) -> bool:
        return any(each.status == MADE for each in self.stages)

    def prepare(self, meshes: Sequence[Any] = ()) -> Steps[None]:
        """Unlike a job, it changes the file as it goes. Whoever calls it takes that back if it fails."""
        stop_playback()
        yield from share(self._skeleton(meshes), 0, 0.15)
        yield from share(self._gaits(), 0.15, 0.1)
        yield from share(self._idle(), 0.25, 0.05)
        yield from share(self._locomotion(), 0.3, 0.5)
        yield from share(self._neck(), 0.8, 0.2)
        if self.is_changed:
            self.rig[PICKED] = self.gaits[0]
            status.show(self.rig, self.gaits[0])

    def named(self, clips: Sequence[bpy.types.Action]) -> list[str]:
        names = names_of(self.rig, lookup.clips_of(self.rig))
        return [names[each] for each in clips]

    def readable(self, messages: list[str]) -> list[str]:
        """With each clip called as in the browser and the game."""
        for clip, name in names_of(self.rig, lookup.clips_of(self.rig)).items():
            messages = [each.replace(f"'{clip.name}'", f"'{name}'") for each in messages]
        return messages

    def baked(self) -> list[bpy.types.Action]:
        tools = "turns", "locomotion"
        return [clip for source in self.gaits for tool in tools for clip, _ in recipes.made_from(source, tool)]

    def _note(self, stage: str, status: str, about: str) -> None:
        self.stages.append(Stage(stage, status, about))

    def _run(self, job: Job, **values: Any) -> Steps[Any]:
        report = yield from job.steps(
            self.rig,
            presets.settings_with(
                job, "", values | {"anatomy": self.settings.anatomy, "replace": self.settings.replace}
            ),
        )
        sliding = {it.action: it.figures["slide"] for it in getattr(report, "clips", ()) if "slide" in it.figures}
        sliding = {name: each for name, each in sliding.items() if each > MOST_SLIDE}
        told = {*self.warnings, *(slide_warning(*each) for each in sliding.items())}
        self.warnings += [each for each in dict.fromkeys(getattr(report, "warnings", ())) if each not in told]
        if sliding:
            worst = max(sliding, key=sliding.__getitem__)
            self.warnings.append(
                f"A leg cannot reach in {len(sliding)} of the clips. In the worst, '{worst}', its foot slides by "
                f"{sliding[worst]:.1f}% of it."
            )
        return report

    def _skeleton(self, meshes: Sequence[Any]) -> Steps[None]:
        if self.rig:
            lookup.require_editable(self.rig)
            if not parts_of(self.rig) and any(not rig_of(each) for each in shown_meshes()):
                yield from self._if_possible("skin", self._bind)
            return self._note("skeleton", KEPT, f"'{self.rig.name}', with {len(self.rig.data.bones)} bones.")
        hints = {name: getattr(self.settings, name) for name in ("legs", "facing", "kind")}
        report = yield from rig_meshes(meshes, skeleton.Settings(**hints))
        self.rig = report.rig
        self.warnings += report.warnings
        return self._note("skeleton", MADE, report.headline())

    def _bind(self) -> Steps[str]:
        return (yield from skin.JOB.steps(self.rig, skin.Settings(self.settings.mesh))).headline()

    def _gaits(self) -> Steps[None]:
        rig, fault = self.rig, ""
        if len(own := source_clips(rig)) == 1 and all_ranges(rig):
            report = yield from self._run(chop.JOB, action=own[0].name, ranges=True)
            self._note("clips", MADE, f"Split its timeline into {len(report.clips)} clips.")
        self.gaits = [lookup.find_action(rig, name) for name in self.settings.action]
        if not self.gaits:
            analysis = RigAnalysis(rig, self.settings.anatomy)
            self.gaits, fault = choosing.gaits_of(analysis)
            # A walk that is there is never passed over in silence. With no legs, no clip can tell its speed.
            if fault and analysis.anatomy().legs:
                self.warnings.append(f"Its own clip was passed over. {fault}")
        if self.gaits:
            return self._note("gait", KEPT, f"Goes by {storage.listed(self.named(self.gaits))}.")
        self.gaits = yield from self._made_gaits("walk", "run")
        why = "None of its clips is a straight walk or run. " * bool(own)
        return self._note("gait", MADE, f"{why}Made {storage.listed(self.named(self.gaits))} from the rest pose.")

    def _made_gaits(self, *kinds: str) -> Steps[list[bpy.types.Action]]:
        report = yield from self._run(gait.JOB, kind=kinds)
        return [bpy.data.actions[each.action] for each in report.clips]

    def _idle(self) -> Steps[None]:
        asked = self.settings.idle
        self.idle = lookup.find_action(self.rig, asked) if asked else idle_clip(self.rig)
        if self.idle:
            return self._note("idle", KEPT, f"Stands in '{self.named([self.idle])[0]}'.")

        def make() -> Steps[str]:
            (self.idle,) = yield from self._made_gaits("idle")
            return f"Made '{self.idle.name}' from the rest pose."

        return (yield from self._if_possible("idle", make))

    def _locomotion(self) -> Steps[None]:
        has_legs, marker = (
            bool(RigAnalysis(self.rig, self.settings.anatomy).anatomy(self.gaits[0]).legs),
            Marker(self.rig),
        )
        job, baked = locomotion.JOB if has_legs else turns.JOB, self.baked()
        sets = [recipes.made_from(source, job.name) for source in self.gaits]
        values = {"idle": self.settings.idle} if self.settings.idle and has_legs else {}
        last = sets[0][0][1].values_for(job.settings) if sets[0] else {}
        is_as_asked = all(sets) and values.items() <= last.items() and not self.settings.anatomy
        if is_as_asked and not any(map(marker.why_stale, baked)):
            return self._note("locomotion", KEPT, f"Its {len(baked)} clips are up to date.")
        values = last | values
        try:
            yield from self._run(job, **values | {"action": tuple(each.name for each in self.gaits)})
        except CreatureError as error:
            if len(self.gaits) == 1 or self.settings.action or isinstance(error, WouldLoseWork):
                raise
            self.warnings.append(f"The faster gait got no set of its own. {error}")
            self.gaits = self.gaits[:1]
            return (yield from self._locomotion())
        kinds = "turns, starts, stops, sidesteps, slopes and jumps" if has_legs else "turns"
        return self._note("locomotion", MADE, f"Baked {len(self.baked())} clips: {kinds}.")

    def _neck(self) -> Steps[None]:
        """Only what plays as the creature looks about. With nothing baked anew, those with no layer have no yaw."""
        clips = [each for each in (*self.baked(), self.idle) if each and layers.LAYER not in each]
        bases, marker = {clip: made(clip, neck.TOOL, neck.BASE) for clip in clips}, Marker(self.rig)
        is_begun = any(bases.values()) and not self.is_changed
        wanted = [clip for clip, base in bases.items() if (marker.why_stale(base) if base else not is_begun)]
        if not wanted:
            return self._note("neck", KEPT, f"Its {sum(map(bool, bases.values()))} layers are up to date.")

        def strip() -> Steps[str]:
            report = yield from self._run(neck.JOB, action=tuple(each.name for each in wanted))
            count = sum(each.kind == "layer" for each in report.clips)
            return f"Took the head's yaw out of {count} clips, into layers." * bool(count)

        return (yield from self._if_possible("neck", strip, "No clip turns its head."))

    def _if_possible(self, stage: str, work: Callable[[], Steps[str]], nothing: str = "") -> Steps[None]:
        """For a stage that a game can do without."""
        try:
            about = yield from work()
            self._note(stage, MADE if about else SKIPPED, about or nothing)
        except WouldLoseWork:
            raise
        except CreatureError as error:
            self._note(stage, SKIPPED, str(error))
