"""Matches the donor's body to the rig's, and keys each of its clips on the rig."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from .... import storage
from ....errors import CreatureError
from ....motion.analysis.figure import Figure
from ....motion.math.loops import SAME_FRAME
from ....motion.model.anatomy import ClipNotes
from ....motion.planners.gaits.timing import beat_of
from ....motion.planners.retargeting import channels_for_poses
from ....motion.planners.transfer.matching import Link, Match, match_bodies
from ....motion.planners.transfer.plan import Transfer
from ....motion.planners.transfer.twins import Twin
from ....motion.solver.posing import Poser
from ....scene import annotations
from ....scene.clips.keying import Posing
from ....scene.clips.made.edits import LONGEST_NAME
from ....scene.clips.sampling import Sampled, frame_rate
from ....scene.rigs import metres_per_unit
from ...gait_clip import doubts_of
from ...job import Steps, share
from ...report import MOST_SLIDE, Clips
from ...results import Results
from ...tables import table
from ..scales import scales_of
from . import Settings, match_file
from .donor import Donor, DonorClip, read_donor

_CADENCE = 0.7, 1.4  # times the donor's cycle: beyond these, a walk is another walk
_ROOM = 28  # bytes of a name that are left for the donor's, and for a made clip's suffix
_READING = 0.3  # of the work


@dataclass
class Retargeted(Clips):
    donor: str = ""
    is_copy: bool = False  # the two skeletons are one, so the clips came over exactly
    match: list[dict[str, Any]] = field(default_factory=list)

    def lines(self) -> list[str]:
        def ends(names: list[str]) -> str:
            return " .. ".join(dict.fromkeys((names[0], names[-1])))

        return [
            *table([(it["part"], ends(it["bones"]), "from", ends(it["from"])) for it in self.match]),
            "",
            *super().lines(),
        ]


def make(results: Results, settings: Settings) -> Steps[Retargeted]:
    rest = results.at_rest()
    body = results.analysis.body(rest)
    donor = read_donor(results.rig, body, settings)
    yield _READING
    poser = Poser(body, rest.clip.pose[0])
    figure = Figure(body, poser.rest)
    match, twin = _matched(results, figure, donor, settings)
    transfer, clips = Transfer(poser, figure, donor.figure, match, donor.root), []
    for clip in donor.clips:
        results.name_for(*_names(donor, clip))
    for number, clip in enumerate(donor.clips):
        work, size = _carry(results, rest, transfer, twin, donor, clip), (1 - _READING) / len(donor.clips)
        clips.append((yield from share(work, _READING + number * size, size)))
    if settings.save_match:
        storage.write_text(settings.save_match, storage.json_text(match_file.as_json(match, body, donor.figure.body)))
    if twin and any(
        100 * it.take.contacts.slide(donor.figure.body.legs, it.take.pose) > MOST_SLIDE for it in donor.clips
    ):
        results.report.warnings.append(
            "The skeletons are the same, so the feet slide as the donor's do. `plant` cures that."
        )
    if not twin:
        results.report.warnings += doubts_of(body.anatomy) + [f"The donor: {each}" for each in donor.doubts]
    results.show(clips[0])
    parts = match_file.parts_of(match, body, donor.figure.body)
    return Retargeted(**vars(results.report), donor=donor.name, is_copy=bool(twin), match=parts)


def _matched(results: Results, figure: Figure, donor: Donor, settings: Settings) -> tuple[Match, Twin | None]:
    """A copy of the donor's skeleton needs no anatomy to agree, until its match is corrected."""
    twin, bodies = donor.twin, (figure.body, donor.figure.body)
    try:
        match = match_bodies(figure, donor.figure)
    except CreatureError as error:
        if twin and not (settings.match or settings.save_match):
            return Match(
                {bone: Link("body", other, other) for bone, other in enumerate(twin.bones.tolist()) if other >= 0},
                [],
                [],
            ), twin
        raise CreatureError(
            f"The clips of '{donor.name}' cannot go to '{results.rig.name}': {error}. Use a donor of a like build, or "
            "make a gait. If legs were missed, correct them under Creature > Legs (--anatomy, --from-anatomy)."
        ) from None
    if not settings.match:
        return match, twin
    corrected = match_file.corrected(match, settings.match, *bodies)
    return corrected, twin if match_file.as_json(corrected, *bodies) == match_file.as_json(match, *bodies) else None


def _names(donor: Donor, clip: DonorClip) -> tuple[str, str]:
    name = (
        clip.name
        if len(clip.name.encode()) <= LONGEST_NAME
        else clip.name.encode()[: LONGEST_NAME - _ROOM].decode(errors="ignore")
    )
    return name, donor.name


def _carry(
    results: Results, rest: Sampled, transfer: Transfer, twin: Twin | None, donor: Donor, clip: DonorClip
) -> Steps[bpy.types.Action]:
    body, take = transfer.target.body, clip.take
    length, start, scales = clip.seconds * frame_rate(), round(clip.start), scales_of(body, rest.world)
    if twin and clip.keys:
        frames, contacts = start + clip.keys[0] * frame_rate(), None
        frames = np.where(np.abs(frames - frames.round()) < SAME_FRAME, frames.round(), frames)
        posed = transfer.copy(twin, clip.keys[1])
    else:
        metres = scales.up * metres_per_unit(bpy.context.scene)
        own, theirs = beat_of(transfer.target.height * metres), beat_of(donor.figure.height * donor.metres)
        if own and theirs and take.contacts.is_gait and not results.settings.keep_timing:
            length *= np.clip(own / theirs, *_CADENCE)
        frames = start + np.arange(max(round(length), 1) + 1.0)
        length = np.ptp(frames)
        posed, contacts = transfer.carry(take.resampled(len(frames)), frame_rate())
    channels = rest.clip.channels[np.zeros(len(frames), int)]
    if twin:  # a bone that is scaled stays so
        channels.scale[:] = channels_for_poses(body.skeleton, np.arange(len(body.skeleton)), posed.wanted).scale
    (action,), _, (poses,) = yield from results.key(rest, body.skeleton, Posing.of(frames, channels, posed, frames))
    for name, seconds in clip.markers:
        action.pose_markers.new(name).frame = round(frames[0] + seconds / clip.seconds * length)
    if (
        contacts
        and contacts.is_gait
        and contacts.stride
        and all(len(it.stances) == 1 for it in contacts.footfalls(body.legs))
    ):
        # A run's stances are too brief to tell the stride that its feet were planted for.
        annotations.store_notes(action, ClipNotes(stride=scales.length_of(contacts.stride)))
    slide = (
        contacts.slide(body.legs, body.frame @ poses)
        if contacts
        else take.contacts.slide(donor.figure.body.legs, take.pose)
    )
    about, figures = f"{np.ptp(frames):g} frames", {"frames": float(np.ptp(frames))}
    results.add_original(action, *_names(donor, clip), clip.digest, about, slide, not twin, **figures)
    return action
