"""Bakes a set of hit reactions: random flicks of the torso, as layers."""

from __future__ import annotations

import bpy
import numpy as np

from ...motion import rotations as rot
from ...motion.acting import kicks, torso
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
        random, flick, made = np.random.default_rng(int(settings.seed)), kicks.flick(np.linspace(0, 1, len(frames))), []
        for number in range(count):
            way = 2 * np.pi * (number + random.random()) / count  # all round, so that no two are alike
            axis = rot.unit(np.array([np.cos(way), np.sin(way), random.uniform(-0.7, 0.7)]))
            degrees = settings.angle * random.uniform(0.6, 1)
            turn = np.radians(degrees) * axis * flick[:, None] / flick.max()
            trunk = torso.bent(acting.creature, acting.pose, turn, turn)
            feet = acting.feet_under(trunk)
            posed = acting.poser.solve(acting.poser.sinking(trunk, feet, acting.downs, 1)[:, None] @ trunk, feet)
            layer, _ = yield from share(acting.layer(results, posed, under, frames, first), number / count, 1 / count)
            set_role(layer, Role("flinch", False))
            results.add(layer, origin, f"_flinch_{number + 1}", "layer", f"flicks by {degrees:.0f}°", angle=degrees)
            made.append(layer)
        results.drop_leftovers(origin, "layer")
        results.install()
    study.keep()
    results.show(source, made[:1])
    return results.report


def run(rig: bpy.types.Object, settings: Settings) -> Report:
    return finish(steps(rig, settings))


JOB = Job(TOOL, "Bake seeded hit reactions, as additive layers", Settings, steps, changes_scene=True)
