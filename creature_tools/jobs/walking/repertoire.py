"""Reads a baked set as moves on the spot, for the player that Drive steers."""

from __future__ import annotations

import bpy
import numpy as np

from ...motion.analysis.travel import yaw_of
from ...motion.math import ground_path
from ...motion.math import rotations as rot
from ...motion.math.plane import on_ground, to_plane
from ...motion.math.rotations import Floats
from ...motion.model.skeleton import Channels, heads
from ...motion.planners.locomotion.driving import Move, Repertoire
from ...motion.planners.turns.bake import bake
from ...motion.solver.controls import steer
from ...scene.clips.keying import Posing, first_guess
from ...scene.clips.made import recipes
from ...scene.clips.made.roles import role_of
from ...scene.clips.reading import Reading
from ...scene.clips.sampling import frame_rate
from ..gait_clip import GaitClip
from ..rig_analysis import RigAnalysis
from ..selection import idle_clip
from ..turns.source import straight_walk
from . import follow
from .gaits import turn_settings

_TURNS = np.radians([-180, -90, 0, 90, 180])


class Reader:
    def __init__(self, rig: bpy.types.Object, source: bpy.types.Action) -> None:
        self._rig, self._analysis = rig, RigAnalysis(rig)
        self.walk = self._walk_of(source)

    def gaits(self) -> list[Repertoire]:
        """The source's, and that of the gait that it has a transition to."""
        source = self.walk.action
        roles = (role_of(clip) for clip, _ in recipes.made_from(source, "locomotion"))
        others = (bpy.data.actions.get(it.details.get("to", "")) for it in roles if it and it.kind == "transition")
        other = next(filter(None, others), None)
        return [self._repertoire(self.walk), *([self._repertoire(self._walk_of(other))] if other else [])]

    def idle(self) -> Move | None:
        return self._move(idle) if (idle := idle_clip(self._rig)) else None

    def _walk_of(self, source: bpy.types.Action) -> GaitClip:
        return straight_walk(self._analysis, source, turn_settings(source, follow.Settings()).stride)

    def _repertoire(self, walk: GaitClip) -> Repertoire:
        made = {recipe.suffix: clip for clip, recipe in recipes.made_from(walk.action, "locomotion")}

        def of_kind(kind: str) -> list[Move]:
            return [self._move(clip) for clip in made.values() if (role := role_of(clip)) and role.kind == kind]

        def in_parts(name: str) -> list[Move]:
            parts = [made.get(f"_{name}_{part}") for part in ("takeoff", "air", "landing")]
            return [self._move(each) for each in parts if each] * all(parts)

        found = {"sidesteps": of_kind("direction"), **{f"{it}s": of_kind(it) for it in ("start", "stop", "spot")}}
        found |= {name: in_parts(name) for name in ("jump", "leap")}
        return Repertoire(self._turns(walk), **found, change=next(iter(of_kind("transition")), None))

    def _turns(self, walk: GaitClip) -> list[Move]:
        """Baked here, so that a creature can be driven before it has any clip of ours."""
        paths, style = (
            [ground_path.arc(walk.gait.stride, it) for it in _TURNS],
            turn_settings(walk.action, follow.Settings()),
        )
        turned = bake(walk.body, walk.cycle, walk.gait, paths, style.style(), in_place=True)
        clips = first_guess(
            walk.sampled, walk.body.skeleton, Posing.of(walk.cycle.frames, turned.channels, turned.posed)
        )
        seconds = float(np.ptp(walk.cycle.frames)) / frame_rate()
        return [Move(clips[number], *self._way(carry), seconds) for number, carry in enumerate(turned.carry)]

    def _move(self, clip: bpy.types.Action) -> Move:
        first, last = clip.frame_range
        frames, role = np.linspace(first, last, max(round(last - first), 1) + 1), role_of(clip)
        reading, path = Reading(self._rig, clip), role.path(frames) if role else None
        channels: Channels = reading.layout.channels(reading.table(frames))
        places, headings = self._way(np.tile(np.eye(4), (len(frames), 1, 1)) if path is None else path)
        if path is not None:
            skeleton, frame = self._analysis.skeleton, self.walk.gait.frame
            back = rot.inverse(frame) @ rot.inverse(on_ground(places, headings)) @ frame
            tops = skeleton.tops & self.walk.sampled.mechanism.control
            steer(skeleton, channels, back[:, None] @ skeleton.pose(channels), np.flatnonzero(tops))
        entry = role.details.get("phase", 0.0) if role else 0.0
        return Move(channels, places, headings, max(last - first, 1) / frame_rate(), entry)

    def _way(self, carry: Floats) -> tuple[Floats, Floats]:
        """The places and headings on the ground of moves in armature space."""
        on_floor = self.walk.gait.frame @ carry @ rot.inverse(self.walk.gait.frame)
        return to_plane(heads(on_floor)), np.unwrap(yaw_of(on_floor))
