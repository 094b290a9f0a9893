"""Bakes one clip of a creature that walks a path, over ground."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ....errors import CreatureError
from ....motion.math import ground_path, loops
from ....motion.math import rotations as rot
from ....motion.math.ground_path import spaced
from ....motion.math.loops import spans
from ....motion.math.plane import from_plane, to_plane
from ....motion.math.rotations import Floats
from ....motion.model.skeleton import heads, tails
from ....motion.planners.locomotion import mover
from ....motion.planners.locomotion.gait_set import Straight
from ....motion.planners.locomotion.reaching import walked_within_reach
from ....motion.planners.locomotion.terrain import NoFoothold
from ....motion.planners.turns.bake import bake
from ....scene.clips.made.roles import Role
from ....scene.clips.sampling import MOST_BONE_SAMPLES, frame_rate
from ....scene.level import marks, surroundings
from ...gait_clip import GaitClip
from ...job import Steps, share
from ...layers import look_at
from ...layers.take import require_head
from ...results import Results
from ...turns import work as turns
from ...turns.source import straight_walk
from ..gaits import Walker, require_legs, turn_settings, why_out_of_step
from ..ground import Terrain
from . import FOLLOW, Settings

_RING = np.exp(2j * np.pi * np.linspace(0, 1, 49))
_MOST_NOTED = 5  # places of one kind in the warnings
_SHORTEST_PATH = 0.25  # strides: less has no room for a step
_SKIN = 0.1  # leg lengths that the body is taken to be wider than its joints
_GRADE_NOISE = 0.005  # rise over run: a ramp built just at the limit gets no warning
_LINE_WIDTH = 0.008  # leg lengths, of the drawn path


def make(results: Results, settings: Settings) -> Steps[None]:
    rig = results.rig
    if not settings.path:
        raise CreatureError("Draw a curve for the creature to walk, and pick it as the path (--path).")
    analysis = results.analysis
    walker = _walker(results, settings)
    target = settings.target and surroundings.find_object(results.objects, settings.target, "the target")
    if target:
        require_head(analysis, walker.walk.body.anatomy.head, ", or give no target")
    trip = _Trip(walker, results.objects, settings)
    yield 0.2
    try:
        solved = walked_within_reach(walker.gait_set, trip.course, replace(walker.manner, ground=trip.ground))
    except NoFoothold as lost:
        assert trip.terrain
        where = f"On frame {trip.frames[lost.frame]:.0f} a foot misses '{settings.ground}'"
        raise trip.terrain.missing(where, lost.place) from None
    yield 0.5
    places = trip.trouble()
    length = trip.length
    figures = {"length": length, "tightest_radius": trip.inner * walker.walk.scale, **places}
    work = walker.add(
        results,
        solved,
        FOLLOW,
        Role("follow", False),
        f"walks {length:.4g} in {len(trip.frames) - 1} frames",
        **figures,
    )
    action = yield from share(work, 0.5, 0.5)
    results.report.warnings.extend(trip.warnings(places))
    results.install()
    trip.draw(rig)
    results.show(action)
    if target:
        looked = look_at.run(rig, look_at.Settings(action.name, target.name, strip=False, replace=settings.replace))
        results.report.clips.extend(looked.clips)


def _walker(results: Results, settings: Settings) -> Walker:
    analysis = results.analysis

    def planted(source: bpy.types.Action) -> tuple[GaitClip, Straight]:
        asked = turn_settings(source, settings if source == sources[0] else replace(settings, stride=0))
        own = straight_walk(analysis, source, asked.stride)
        turned = bake(own.body, own.cycle, own.gait, [ground_path.arc(own.gait.stride, 0)], asked.style())
        return own, Straight.of(own.gait, own.cycle, turned)

    sources = turns.sources_of(analysis.rig, settings.action)
    require_legs(analysis.rig, analysis.anatomy(sources[0]).legs)
    walker = Walker.of(results, *planted(sources[0]))
    for other, straight in map(planted, sources[1:]):
        if fault := why_out_of_step(walker.walk, other):
            raise CreatureError(fault)
        walker.gait_set.add_gait(straight)
    return walker


class _Trip:
    """The way that a walker takes along a path. All is in its ground frame, but for what is shown."""

    def __init__(self, walker: Walker, objects: dict[str, Any], settings: Settings) -> None:
        walk, gait_set = walker.walk, walker.gait_set
        self._walker, self._settings, self._stride = walker, settings, walk.gait.stride
        self._into_world = walk.sampled.world @ rot.inverse(walk.gait.frame)
        self.inner = mover.TIGHTEST * self._stride
        self._drawn = self._read_path(objects)
        self.taken = mover.steer(to_plane(self._drawn), self._stride)
        self.terrain = Terrain.named(objects, settings.ground, self._into_world, gait_set.length)
        self.ground = self.terrain and self.terrain.heights
        self._levels = np.zeros(len(self.taken.places))
        if self.terrain:
            self._levels = self.terrain.trace(self.taken.places, self._drawn[0, 2], mover.STEPS // 10, "The path")
        self._obstacles = [
            surroundings.find_object(objects, each, "an obstacle", ("MESH",)) for each in settings.obstacle
        ]
        rate = frame_rate() / float(np.diff(walker.frames(2))[0])
        pace = mover.Pace(self._root, self._levels, rate, settings.variation / 100, int(settings.seed))
        self.course, self._at = mover.course_along(gait_set, self.taken, pace)
        self._check_length(len(self._at))
        self.frames = walker.frames(len(self._at))

    @property
    def length(self) -> float:
        """Of the way taken, over level ground, in scene units."""
        return float(rot.norm(rot.rotate(self._into_world, from_plane(np.diff(self.taken.places)))).sum())

    def _read_path(self, objects: dict[str, Any]) -> Floats:
        path = [surroundings.find_object(objects, name, "the path") for name in self._settings.path]
        line = rot.move(rot.inverse(self._into_world), surroundings.path_line(path))
        strides = float(np.abs(np.diff(to_plane(line))).sum()) / self._stride
        if not strides >= _SHORTEST_PATH:
            fault = "is too short to walk" if strides > 1e-3 else "has no length to walk"
            where = f", at {surroundings.spot(rot.move(self._into_world, line[0]))}" if len(line) else ""
            raise CreatureError(
                f"The path '{path[0].name}' {fault}{where}: one stride of this creature is "
                f"{self._walker.walk.stride:.3g}. Make it at least a quarter of that, as seen from above."
            )
        self._check_length(strides * min(map(len, self._walker.gait_set.gaits)) / 3)
        return spaced(line, self._stride / mover.STEPS, least=2, from_above=True)

    def _check_length(self, frames: float) -> None:
        if frames > (most := MOST_BONE_SAMPLES // len(self._walker.walk.body.skeleton)):
            raise CreatureError(f"The path would take over {most} frames, which is this rig's limit. Walk it in parts.")

    @property
    def _root(self) -> complex:
        root = self._walker.gait_set.root
        return root if abs(root) < 0.5 * self._stride else 0j

    def _body(self) -> tuple[Floats, float]:
        """Points (n, 3) along its trunk, and half its width."""
        body, pose = self._walker.walk.body, self._walker.gait_set.gaits[0].pose
        points = np.r_[heads(pose[0, body.trunk]), tails(pose[0, body.trunk], body.skeleton.reach[body.trunk])]
        widest = max(np.abs(leg.joints(pose)[..., 1]).max() for leg in body.legs)
        return points, float(widest + _SKIN * self._walker.gait_set.length)

    def _steep(self) -> list[tuple[int, int]]:
        grade = np.gradient(loops.open_blur(self._levels, mover.STEPS / 2)) / self.taken.step
        return spans(np.abs(grade) > self._settings.slope_limit / 100 + _GRADE_NOISE)

    def trouble(self) -> dict[str, list[dict[str, Any]]]:
        """The frame and the place in the world of each."""
        along = np.maximum.accumulate(self.taken.along)
        tight = [
            (np.searchsorted(along, at), self._drawn[at]) for at in mover.too_tight(to_plane(self._drawn), self._stride)
        ]
        points = from_plane(self.taken.places) + self._levels[:, None] * rot.Z
        found = {"too_tight": tight, "too_steep": [(at, points[at]) for at, _ in self._steep()], "blocked": []}
        if self._obstacles:
            (body, half), some = self._body(), slice(None, None, 4)
            spin = np.exp(1j * self.taken.headings[some, None])
            swept = points[some, None] + from_plane(spin * (to_plane(body) - self._root)) + body * rot.Z
            room = surroundings.Surface(self._obstacles, rot.inverse(self._into_world)).distances(swept, 2 * half)
            found["blocked"] = [(4 * at, points[4 * at]) for at, _ in spans(room.min(axis=1) < half)]
        return {
            kind: [
                {
                    "frame": round(float(np.interp(at, self._at, self.frames))),
                    "place": rot.move(self._into_world, point).tolist(),
                }
                for at, point in each
            ]
            for kind, each in found.items()
        }

    def warnings(self, trouble: dict[str, list[dict[str, Any]]]) -> list[str]:
        radius = self.inner * self._walker.walk.scale
        words = {
            "too_tight": f"It leaves the path, which bends inside its tightest radius of {radius:.3g},",
            "too_steep": f"The ground is steeper than {self._settings.slope_limit:g}%",
            "blocked": "An obstacle leaves it no room",
        }
        return [
            f"{words[kind]} at {surroundings.spot(np.array(each['place']))}, on frame {each['frame']}."
            for kind, places in trouble.items()
            for each in places[:_MOST_NOTED]
        ]

    def draw(self, rig: bpy.types.Object) -> None:
        walk, (body, half) = self._walker.walk, self._body()
        width, name = _LINE_WIDTH * self._walker.gait_set.length, walk.action.name + FOLLOW
        line = rot.move(self._into_world, from_plane(self.taken.places) + (self._levels[:, None] + 2 * width) * rot.Z)
        marks.draw_mark(rig, f"{name} taken", [line[::2]], "good", width * walk.scale)
        marks.draw_mark(
            rig, f"{name} too steep", [line[a : b + 2] for a, b in self._steep()], "bad", 3 * width * walk.scale
        )
        outer = float(np.hypot(self.inner + half, np.abs(body[:, 0]).max()))
        anatomy = walk.body.anatomy
        for label, radius, kind in (("inner", self.inner, "plain"), ("outer", outer, "room")):
            rings = [
                from_plane(self._root + side * self.inner + radius * _RING) + 4 * width * rot.Z for side in (1j, -1j)
            ]
            rings = [rot.move(rot.inverse(walk.gait.frame), each) for each in rings]
            marks.draw_mark(rig, f"{label.title()} circles", rings, kind, width / 2, (anatomy.roots + anatomy.spine)[0])
