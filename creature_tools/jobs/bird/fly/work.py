"""Bakes a flight: the planned way, with the wings doing what it takes."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from .... import storage
from ....errors import CreatureError
from ....motion.math import loops
from ....motion.math import rotations as rot
from ....motion.math.ground_path import spaced
from ....motion.math.rotations import Floats
from ....motion.model.clip import Clip
from ....motion.model.skeleton import heads
from ....motion.planners.bird import flying
from ....motion.solver.mixing import Mixer, mixed
from ....scene.bird import call_sounds
from ....scene.bird.wound_materials import HEALTH
from ....scene.clips.made.roles import Role, set_role
from ....scene.clips.sampling import MOST_BONE_SAMPLES, frame_rate, sample_whole
from ....scene.level import marks
from ....scene.preview import PreviewClip
from ....scene.preview.capture import capture
from ...clip_editor import ClipEditor
from ...job import Steps, share
from ...results import Results
from ..clips import clip_that, looped, required_clip
from . import FLIGHT, Settings
from .journey import Build, Journey, Sky

GRAPH_VERSION = 1
_USUAL_SPEED, _LEAST_LIMIT = 14, 0.2  # radii of its wings in a second: with less, a flight would have no end
_USUAL_ACCELERATION, _USUAL_CLIMB = 1.5, 0.4  # of the speed, for each second; and of the speed
_TIGHT, _TUCK_WIDTH = 1.03, 5  # radii from a surface at which the wings tuck, and the frames in which they do
_WINGS_REACH, _WING_GAP = 1.2, 0.02  # radii: from a perch, and what they keep over it once they beat
_CLEAR_OF_PERCH = 0.99  # of `_airborne`: until then the surface that is near is the perch
# Efforts, as `flying.attitude` gives them: about the sine of the climb.
_GLIDES_BELOW, _DIVES_BELOW, _POSE_BLEND = 0.12, -0.25, 0.2  # each pose fades in over the last
_HURRIES_ABOVE, _MOST_HURRY = 0.3, 0.35  # from there the wings beat faster, by up to this share
_CALM_ABOVE, _HURT_ABOVE = 0.6, 0.25  # of full health, for the choice of call
_LINE_WIDTH = 0.025  # radii, of the drawn path
_DRAWN_NEAR, _STRAIGHT_EDGE = 1.2, 1.01  # spacings of the graph: one cell around the way, and no diagonals


def make(results: Results, settings: Settings) -> Steps[None]:
    rig = results.rig
    for path in call_sounds.sounds_of(rig).values():
        call_sounds.check_sound(path)
    flap, analysis = required_clip(rig, "flaps", settings.action), results.analysis
    glide = clip_that(rig, "glides", settings.glide) or flap
    clips = [
        flap,
        glide,
        clip_that(rig, "dives", settings.dive) or glide,
        clip_that(rig, "sits", settings.perched) or glide,
    ]
    sampled = {clip: sample_whole(results.read(clip), analysis.skeleton) for clip in clips}
    first = ClipEditor(results, sampled[flap])
    middle, build = _measured(first, clips)
    sky, limits = Sky(rig, results.objects, build, middle, settings), _limits(settings, build)
    yield 0.3
    journey = sky.plan(limits)
    if len(journey.places) * len(analysis.skeleton) > MOST_BONE_SAMPLES:
        raise CreatureError(
            f"The flight would take {len(journey.places)} frames, too many for this rig. Fly it in parts."
        )
    yield 0.6
    places, since = journey.places, np.arange(len(journey.places), dtype=float)
    ahead, airborne = rot.rotate(first.into_world, rot.X), _airborne(journey, build)
    facing = float(np.arctan2(ahead[1], ahead[0]))
    yaw, turned, effort = flying.attitude(places, facing, airborne, limits)
    tight = loops.open_envelope(
        1.0 * (sky.surface.distances(places, 2 * build.open) < _TIGHT * build.open) * (airborne > _CLEAR_OF_PERCH),
        _TUCK_WIDTH,
    )
    mixer = Mixer(first.body)
    packed = looped(mixer, sampled[flap], np.cumsum(1 + _MOST_HURRY * np.clip(effort - _HURRIES_ABOVE, 0, 1)))
    for clip, part in zip(clips[1:], _shares(first, journey, effort, airborne, tight)):
        packed = mixed(packed, looped(mixer, sampled[clip], since), np.clip(part, 0, 1))
    editor = ClipEditor(results, replace(first.sampled, clip=Clip(0 * since + first.frames[0], *mixer.unpack(packed))))
    goals = flying.flown(editor.body, editor.into_world, middle, places, yaw, turned)
    floors = _floors(journey, build, airborne)
    posed = editor.solver.solve(flying.off_the_ground(editor.body, editor.pose, goals, editor.into_world, floors))
    frames = since + bpy.context.scene.frame_start
    action, _ = yield from share(editor.clip(posed, frames), 0.7, 0.3)
    _mark(action, journey, frames, float(rig.get(HEALTH, 1)))
    set_role(action, Role("flight", False))
    length = float(rot.norm(np.diff(places, axis=0)).sum())
    figures = {
        "length": length,
        "landings": len(journey.legs),
        "dodges": sum(len(it.flight.dodges) for it in journey.legs),
    }
    figures |= {"speed": limits.speed * frame_rate(), "acceleration": limits.acceleration * frame_rate() ** 2}
    figures |= {"climb": limits.climb * frame_rate(), "radius": build.open, "nodes": len(sky.air.nodes)}
    results.add(
        action,
        editor.origin,
        FLIGHT,
        "clip",
        f"flies {length:.4g} in {len(frames) - 1} frames",
        **figures,
    )
    if settings.graph:
        graph = {
            "version": GRAPH_VERSION,
            "clearance": sky.air.clearance,
            "nodes": np.round(sky.air.nodes, 4).tolist(),
        }
        storage.write_text(settings.graph, json.dumps(graph | {"edges": sky.air.edges()}) + "\n")
    results.install()
    _draw(rig, sky, journey, build, settings.show_graph)
    call_sounds.play_calls(rig, action)
    results.show(action)


def _measured(editor: ClipEditor, clips: list[Any]) -> tuple[Floats, Build]:
    """The middle of the body where the bird is now, which lies over its root, and its sizes, from its skin."""
    body, rest = editor.body, heads(editor.body.frame @ editor.body.skeleton.rest)
    spine, roots = rest[body.numbers(body.anatomy.spine)].mean(axis=0), body.numbers(body.anatomy.roots)
    middle = np.r_[(rest[roots[0]] if len(roots) == 1 else spine)[:2], spine[2]]
    surfaces, world = capture(editor.analysis.rig, [PreviewClip("", each, np.eye(4), 1) for each in clips[:3]], 6)
    centre = rot.move(world @ rot.inverse(editor.body.frame), middle)
    flap, glide, dive = (max(float(rot.norm(each.points - centre).max()) for each in own) for own in surfaces)
    return rot.move(editor.into_world, middle), Build(float(middle[2]) * editor.scale, max(flap, glide, dive), dive)


def _limits(settings: Settings, build: Build) -> flying.Limits:
    speed, rate = settings.speed or _USUAL_SPEED * build.open, frame_rate()
    acceleration, climb = settings.acceleration or _USUAL_ACCELERATION * speed, settings.climb or _USUAL_CLIMB * speed
    if min(speed, acceleration, climb) < (least := _LEAST_LIMIT * build.open):
        raise CreatureError(f"Speed, acceleration and climb must each be at least {least:.3g}, or Auto, which is 0.")
    return flying.Limits(speed / rate, acceleration / rate**2, climb / rate, float(np.radians(settings.turn)) / rate)


def _airborne(journey: Journey, build: Build) -> Floats:
    """0 on a perch, and 1 once the wings have room."""
    share = np.zeros(len(journey.places))
    for leg in journey.legs:
        gone = np.r_[0, rot.norm(np.diff(leg.flight.places, axis=0)).cumsum()]
        share[leg.first : leg.first + len(gone)] = loops.smoothstep(np.minimum(gone, gone[-1] - gone) / build.open)
    return share


def _floors(journey: Journey, build: Build, airborne: Floats) -> Floats:
    """The height that wings must stay over, on each frame on which they can reach the perch before or after."""
    places, floors = journey.places, np.full(len(journey.places), -np.inf)
    for perch in (places[0], *(each.flight.places[-1] for each in journey.legs)):
        is_near = (rot.norm(places - perch) < _WINGS_REACH * build.open) & (places[:, 2] > perch[2] - build.height / 2)
        floors[is_near] = (perch[2] - build.height + _WING_GAP * build.open * np.minimum(10 * airborne, 1))[is_near]
    return floors


def _shares(editor: ClipEditor, journey: Journey, effort: Floats, airborne: Floats, tight: Floats) -> list[Floats]:
    """The weights of the glide, the dive and the perched pose, each blended over those before it."""
    flies = np.zeros(len(effort))
    for leg in journey.legs:
        flies[leg.first : leg.first + len(leg.flight.places)] = 1
    glide = np.maximum(loops.smoothstep((_GLIDES_BELOW - effort) / _POSE_BLEND), 1 - 2 * airborne)
    dive = np.maximum(loops.smoothstep((_DIVES_BELOW - effort) / _POSE_BLEND) * airborne, tight)
    is_leg = np.isin(
        np.arange(len(editor.body.skeleton)), [it for leg in editor.body.legs for it in leg.bones + leg.toes]
    )
    sits = np.where(np.tile(is_leg, 2), 1 - airborne[:, None], 1 - loops.open_blur(flies, 4)[:, None])
    return [glide[:, None], dive[:, None], sits]


def _mark(action: bpy.types.Action, journey: Journey, frames: Floats, health: float) -> None:
    mood = "calm" if health > _CALM_ABOVE else "hurt" if health > _HURT_ABOVE else "in_pain"
    for leg in journey.legs:
        lands, top = leg.first + len(leg.flight.places) - 1, leg.first + int(np.argmax(leg.flight.places[:, 2]))
        call, when = {"target": ("heard_you", leg.first), "prey": ("attacking", top), "idle": (mood, top)}[leg.purpose]
        calls = [(call, when), *[(mood, lands)] * (leg.purpose != "idle")]
        for name, frame in [
            ("take_off", leg.first),
            ("land", lands),
            *((call_sounds.MARKER + it, at) for it, at in calls),
        ]:
            action.pose_markers.new(name).frame = int(frames[frame])


def _draw(rig: Any, sky: Sky, journey: Journey, build: Build, graph: bool) -> None:
    """Draws the route and the path, and the graph's straight edges around them: all of it would hide the scene."""
    nodes, edges = np.array(sky.air.nodes), np.array(sky.air.edges(), int).reshape(-1, 2)
    way, width = spaced(journey.places, sky.air.spacing), _LINE_WIDTH * build.open
    near = np.array([rot.norm(way - each).min() < _DRAWN_NEAR * sky.air.spacing for each in nodes])
    lines = nodes[edges[near[edges].all(axis=1)]]
    lines = lines[rot.norm(lines[:, 1] - lines[:, 0]) < _STRAIGHT_EDGE * sky.air.spacing]
    looks = [
        it.flight.places[[max(at - round(frame_rate() / 2), 0), at]] for it in journey.legs for at in it.flight.dodges
    ]
    marks.draw_mark(rig, "Flight graph", list(lines) if graph else [], "plain", width / 5)
    marks.draw_mark(rig, "Flight route", [each.route for each in journey.legs], "room", width / 2)
    marks.draw_mark(rig, "Flight path", [each.flight.places for each in journey.legs], "good", width)
    marks.draw_mark(rig, "Flight look-ahead", looks, "bad", 2 * width)
