"""From a rig in a scene to a figure and its clips: bind the parts, record, convert, and measure."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ... import storage
from ...errors import CreatureError
from ...motion.analysis.game.skeleton import game_skeleton
from ...motion.analysis.game.weight_fit import fitted, pose_products
from ...motion.math import rotations as rot
from ...motion.math.rotations import Bools, Floats
from ...motion.model.body import Body
from ...motion.model.body_tree import size_of
from ...scene.assembly import character
from ...scene.clips import layers
from ...scene.clips.made import recipes
from ...scene.export.binding import bind
from ...scene.export.carriers import Carriers
from ...scene.export.clip_recorder import Recorder
from ...scene.export.model import Figure, Form
from ...scene.export.object_motion import Motion
from ...scene.export.parts import parts_of
from ...scene.export.skins import Skin
from ...scene.export.stage import staged_whole
from ...scene.rigging.record import lost_control
from ...scene.rigs import bone_numbers, metres_per_unit, scale_of
from ..job import Steps, share
from ..rig_analysis import RigAnalysis
from . import SOCKET, Settings, naming, omissions
from .accuracy import Gauge
from .clips import Converter, GameClip
from .engines import Engine
from .joints import holders_of, with_loose_joints
from .report import Approximated

_TOLERANCE = 1e-4  # of the creature's size: a fifth of a millimetre on a person
_LEAST_OF_MESH = 0.1  # of the largest mesh's size: one short bone may carry a large mesh


@dataclass(frozen=True)
class Built:
    rig: Any
    parts: list[Any]
    figure: Figure
    converter: Converter
    known: list[bpy.types.Action]  # all the rig's clips
    clips: dict[bpy.types.Action, GameClip]  # those that go out
    first_extra: int  # the number of the first carrier that is no bone
    skin_error: float
    approximated: list[Approximated]


class Builder:
    """A context: the figures' meshes last until it ends.

    Rigs with one armature and the same joints share their clips, so they must be posed alike, as a fresh crowd is.
    """

    keeps_all_bones = False

    def __init__(self, settings: Settings, engine: Engine, warnings: list[str], others: Collection[Any] = ()) -> None:
        self.settings, self.warnings, self._engine, self._others = settings, warnings, engine, others
        ending = f".{engine.format if settings.format == 'auto' else settings.format}"
        units = engine.fbx_units_per_metre if ending == ".fbx" else 1
        self.form = Form(ending, int(settings.weights), engine.fbx_up, units, engine.spares_joints, engine.tints_fbx)
        self.metres = settings.scale * metres_per_unit(bpy.context.scene)
        self.made: list[Any] = []
        self._analyses: dict[Any, tuple[RigAnalysis, Body, list[bpy.types.Action]]] = {}
        self._converted: dict[Any, tuple[Converter, dict[bpy.types.Action, GameClip]]] = {}

    def __enter__(self) -> Builder:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def clear(self) -> None:
        bpy.data.batch_remove(self.made)
        self.made.clear()

    def build(self, rig: Any, with_clips: bool = True, stand: Floats | None = None, effort: float = 1) -> Steps[Built]:
        """`stand` takes the place of the object's own matrix. `effort` is this figure's share of the measuring."""
        settings, parts = self.settings, parts_of(rig, self._others)
        if rig.data not in self._analyses:
            analysis = RigAnalysis(rig, settings.anatomy)
            self._analyses[rig.data] = analysis, analysis.body(), naming.all_clips(rig, parts)
        analysis, body, known = self._analyses[rig.data]
        asked = self._playable(rig, naming.clips_to_export(rig, known, settings.action)) if with_clips else []
        # A clip in a file of its own must fit the joints and morph targets that the others have.
        along = naming.clips_to_export(rig, known, ()) if settings.split and settings.action else []
        played = [each for each in sorted({*asked, *along}, key=lambda it: it.name) if layers.ADDITIVE not in each]
        with staged_whole(rig, parts) as stage:
            motion = Motion(stage, played)
            skins, carriers = bind(stage, motion, parts, self.form.weights, self.made)
            recorder = Recorder(stage, motion, skins, carriers)
            for number, action in enumerate(played):
                yield 0.2 * number / len(played)
                recorder.record(action)
            tolerance = _TOLERANCE * _size(body, skins)
            recorder.add_morphs(tolerance)
            skins = omissions.checked(parts, skins, recorder.takes.values(), self.warnings)
            holders, used = holders_of(carriers, recorder, skins, tolerance)
            converter, clips = self._converter(analysis, body, used, carriers, recorder, stand)
            # Morph targets were made for the weights that a live skin has now.
            crowded = [each for each in skins if each.painted and not each.is_live]
            needed = list(dict.fromkeys([*asked, *played * bool(holders or crowded)]))
            for number, action in enumerate(needed):
                yield 0.2 + 0.6 * number / len(needed)
                clips[action] = clips.get(action) or converter.convert(action)
            tolerance *= scale_of(converter.game.into_game)
            game, joint_of, clips = with_loose_joints(converter, carriers, holders, clips, tolerance)
            figure = Figure(game, skins, joint_of)
            if crowded and played:
                _fit_weights(figure, crowded, [clips[each] for each in played], self.form.weights)
            clips = {action: clips[action] for action in asked}
            gauge = Gauge(stage, figure, recorder.takes, tolerance, effort)
            yield from share(gauge.measure([it for it in clips.values() if it.action in played]), 0.8, 0.2)
        error, approximated = gauge.results(1 / self.form.units_per_metre)
        self.warnings += [each.as_words() for each in approximated]
        return Built(rig, parts, figure, converter, known, clips, carriers.first_extra, error, approximated)

    def _playable(self, rig: Any, clips: list[bpy.types.Action]) -> list[bpy.types.Action]:
        stranded = [each for each in clips if any(lost_control(rig, it) for it in {each, layers.base_of(each) or each})]
        if stranded:
            self.warnings.append(
                f"Left out {_some(stranded)}, whose controls are gone. Build the rig again to export them."
            )
        if outdated := [each for each in clips if recipes.OUTDATED in each and each not in stranded]:
            self.warnings.append(f"{_some(outdated)} came from an earlier bake of their source. Make them again.")
        return [each for each in clips if each not in stranded]

    def _converter(
        self,
        analysis: RigAnalysis,
        body: Body,
        used: Bools,
        carriers: Carriers,
        recorder: Recorder,
        stand: Floats | None,
    ) -> tuple[Converter, dict[bpy.types.Action, GameClip]]:
        rig, names, settings, form = carriers.rig, analysis.skeleton.names, self.settings, self.form
        if abs(np.linalg.det(carriers.world)) < 1e-24:
            raise CreatureError(f"'{rig.name}' is scaled to nothing as its clip starts. Give it a size.")
        sockets = np.array([bool(rig.pose.bones[name].get(SOCKET)) for name in names]) | self.keeps_all_bones
        sockets[bone_numbers(rig, names, settings.socket)] = True
        # A file of DNA says nothing of where its character stands in a line-up.
        is_for_game = self._engine.at_origin or character.RECORD in rig
        at_origin = settings.place == "origin" or (settings.place == "auto" and is_for_game)
        upright = np.eye(3) if form.ending == ".fbx" and form.up == "Z" else rot.about(rot.X, np.pi / 2)
        world = np.diag([*[self.metres * form.units_per_metre] * 3, 1]) @ (carriers.world if stand is None else stand)
        game = game_skeleton(body, used, sockets, world, at_origin, upright)
        converter = Converter(analysis, body, game, self._engine.additive, carriers.world, at_origin, recorder.takes)
        return self._converted.setdefault((rig.data, game.names, game.rest.tobytes()), (converter, {}))


def _fit_weights(figure: Figure, skins: list[Skin], clips: list[GameClip], most: int) -> None:
    products = pose_products(figure.moves(each.tracks.local) for each in clips)
    for skin in skins:
        skin.weights = fitted(skin.painted or skin.weights, skin.points({}), products, most)


def _size(body: Body, skins: list[Skin]) -> float:
    """The creature's size in armature space, which tolerances are shares of."""
    spans = (float(rot.norm(np.ptp(each.points({}), axis=0))) for each in skins)
    return max(size_of(body.skeleton, body.tree.bones), _LEAST_OF_MESH * max(spans, default=0))


def _some(clips: list[bpy.types.Action]) -> str:
    return storage.listed(each.name for each in clips[:5]) + f" and {len(clips) - 5} more" * (len(clips) > 5)
