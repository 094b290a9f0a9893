"""Makes each kind of gait that is asked for, and checks its feet as they were keyed."""

from __future__ import annotations

import bpy
import numpy as np

from .... import storage
from ....errors import CreatureError
from ....motion.analysis.figure import Figure
from ....motion.model.anatomy import ClipNotes
from ....motion.model.body import Body
from ....motion.planners.gaits.plan import MadeGait, make_gait
from ....motion.planners.gaits.slither import slither_timing
from ....motion.planners.gaits.timing import Manner, Speed, Timing, kinds_for, timing_of
from ....motion.solver.posing import Poser
from ....scene import annotations
from ....scene.clips.keying import Posing
from ....scene.clips.sampling import frame_rate
from ....scene.props import prop_corners
from ....scene.rigs import metres_per_unit
from ....storage import folded
from ...gait_clip import doubts_of, inputs_digest
from ...job import Steps, share
from ...results import Results
from ..scales import Scales, scales_of
from . import Settings

_MAKER = "gait"
_MOST_SLIDE, _TONED_BY = 0.045, 0.25  # of leg length, and of the settings


def make(results: Results, settings: Settings) -> Steps[None]:
    rest, kinds = results.at_rest(), settings.kinds()
    body = results.analysis.body(rest)
    poser, scales = Poser(body, rest.clip.pose[0]), scales_of(body, rest.world)
    figure, manner = Figure(body, poser.rest, prop_corners(results.rig)), _manner(body, settings)
    for kind in kinds:
        if kind not in (known := kinds_for(figure)):
            raise CreatureError(
                f"'{results.rig.name}' has {len(body.legs) or 'no'} legs, so it cannot {kind}. "
                f"Its kinds of gait: {storage.listed(known)}."
            )
        results.name_for(kind.title(), _MAKER)
    inputs = inputs_digest(rest.reading, body.skeleton, body.anatomy, ClipNotes())
    clips = []
    for number, kind in enumerate(kinds):
        timing, made = _within_limits(results, poser, figure, kind, manner, scales)
        frames = np.arange(timing.count + 1.0)
        posing = Posing.of(frames, rest.clip.channels[np.zeros(timing.count, int)], made.posed)
        keying = results.key(rest, body.skeleton, posing)
        (clip,), _, (poses,) = yield from share(keying, number / len(kinds), 1 / len(kinds))
        slide = made.slide(body.frame @ poses)
        stride, seconds = made.stride * scales.ahead, timing.count / frame_rate()
        if stride and not body.legs:  # no feet will tell it to the other tools
            annotations.store_notes(clip, ClipNotes(stride=stride))
        about = f"{timing.count} frames" + f", stride {stride:.3g}, speed {stride / seconds:.3g}" * bool(stride)
        figures = {"frames": timing.count, "stride": stride, "speed": stride / seconds, "duty": round(timing.duty, 3)}
        results.add_original(clip, kind.title(), _MAKER, inputs, about, slide, **figures)
        clips.append(clip)
    results.report.warnings += doubts_of(body.anatomy)
    results.show(clips[0])


def _within_limits(
    results: Results, poser: Poser, figure: Figure, kind: str, manner: Manner, scales: Scales
) -> tuple[Timing, MadeGait]:
    """Tones the manner down until the legs can follow it."""
    metres, rate, kept = scales.up * metres_per_unit(bpy.context.scene), frame_rate(), 1.0
    speed = Speed(results.settings.speed / scales.ahead, scales.ahead)
    while True:
        own = manner.toned_down(kept)
        timing = timing_of(figure, kind, own, metres, rate, speed)
        if not figure.stands:
            timing = slither_timing(figure, timing, own, rate, speed)
        made = make_gait(poser, figure, timing, own)
        if made.slide(poser.body.frame @ made.posed.wanted) < _MOST_SLIDE or own == manner.toned_down(0):
            if kept < 1:
                results.report.warnings.append(f"These legs cannot {kind} like that, so it went {kept:.0%} of the way.")
            return timing, made
        kept -= _TONED_BY


def _manner(body: Body, settings: Settings) -> Manner:
    shares = {name: getattr(settings, name) / 100 for name in Manner.__dataclass_fields__ if name != "sore"}
    if not (wanted := folded(settings.limp_leg)):
        return Manner(**shares)
    for number, leg in enumerate(body.legs):
        if wanted in (folded(it) for it in (leg.name, *(body.skeleton.names[it] for it in leg.bones + leg.toes))):
            return Manner(**shares, sore=number)
    legs = storage.listed(leg.name for leg in body.legs) if body.legs else "none"
    raise CreatureError(f"'{settings.limp_leg}' is no leg, and no bone of one. The legs: {legs}.")
