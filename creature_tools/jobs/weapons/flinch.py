"""Bakes a set of hit reactions: random flicks of the torso, as layers."""

from __future__ import annotations

from dataclasses import replace

import bpy
import numpy as np

from ...motion import rotations as rot
from ...motion.acting import kicks, torso
from ...motion.rotations import Floats
from ...motion.solving.posing import Posed
from ...scene.clips import layers
from ...scene.clips.roles import Role, set_role
from ...scene.clips.sampling import sample_at
from ..acting import Acting
from ..job import Job, Steps, finish, share
from ..layers.take import full_clip
from ..results import Report, Results
from ..study import Study
from .settings import FlinchSettings as Settings

TOOL = "flinch"


def steps(rig: bpy.types.Object, settings: Settings) -> Steps[Report]:
    with Results(rig, settings.replace) as results:
        source, study = full_clip(rig, settings.action), Study(rig, settings.anatomy)
        reading, first, count = results.read(source), source.frame_range[0], int(settings.count)
        frames = first + np.arange(settings.length + 1.0)
        acting = Acting(study, sample_at(reading, study.skeleton, np.full(len(frames), first)))
        under, origin = layers.strip_table(reading, acting.frames), acting.origin(TOOL, settings)
        angles, turns = _flicks(settings, len(frames))
        made = []
        for number, (degrees, posed) in enumerate(zip(angles, _posed(acting, turns), strict=True)):
            layer, _ = yield from share(acting.layer(results, posed, under, frames, first), number / count, 1 / count)
            set_role(layer, Role("flinch", False))
            results.add(layer, origin, f"_flinch_{number + 1}", "layer", f"flicks by {degrees:.0f}°", angle=degrees)
            made.append(layer)
        results.drop_leftovers(origin, "layer")
        results.install()
    study.keep()
    results.show(source, made[:1])
    return results.report


def _flicks(settings: Settings, frames: int) -> tuple[list[float], list[Floats]]:
    """Each flick's angle in degrees, and its rotation vector on every frame."""
    random, flick = np.random.default_rng(int(settings.seed)), kicks.flick(np.linspace(0, 1, frames))
    angles, turns = [], []
    for number in range(int(settings.count)):
        way = 2 * np.pi * (number + random.random()) / settings.count  # all round, so that no two are alike
        axis = rot.unit(np.array([np.cos(way), np.sin(way), random.uniform(-0.7, 0.7)]))
        angles.append(settings.angle * random.uniform(0.6, 1))
        turns.append(np.radians(angles[-1]) * axis * flick[:, None] / flick.max())
    return angles, turns


def _posed(acting: Acting, turns: list[Floats]) -> list[Posed]:
    """Solved as one clip of them all in a row, since each call of the leg solver costs more than its frames do."""
    count, turn = len(turns), np.concatenate(turns)
    poser, downs = acting.poser.repeated(count), [np.tile(each, count) for each in acting.downs]
    trunk = torso.bent(acting.creature, poser.pose, turn, turn)
    feet = torso.feet_under(acting.creature, acting.feet, poser.pose, trunk)
    whole = poser.solve(poser.sinking(trunk, feet, downs, 0)[:, None] @ trunk, feet)
    parts = zip(np.split(whole.wanted, count), np.split(whole.short, count), strict=True)
    return [replace(whole, wanted=wanted, short=short) for wanted, short in parts]


def run(rig: bpy.types.Object, settings: Settings) -> Report:
    return finish(steps(rig, settings))


JOB = Job(TOOL, "Bake seeded hit reactions, as additive layers", Settings, steps, changes_scene=True)
