"""Gives bare meshes a skeleton and a skin."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import bpy
import numpy as np

from ... import outputs, storage
from ...errors import CreatureError, WouldLoseWork
from ...motion.analysis.binding.segments import Joints
from ...motion.analysis.binding.weights import bind
from ...motion.analysis.shape.proposal import Hints, Proposal, propose
from ...motion.analysis.shape.terms import AUTO
from ...motion.math import rotations as rot
from ...scene import lookup
from ...scene.loading import files
from ...scene.skinning import armatures, choosing, groups, marks
from ...scene.skinning.shapes import read_shape, require_paired
from ..job import Steps, share
from ..report import Report
from ..selection import enter_object_mode
from ..skin.work import about, install
from . import Settings


@dataclass
class SkeletonReport(Report):
    armature: str
    kind: str
    facing: str
    legs: int
    arms: int
    wings: int
    bones: int
    meshes: list[str]
    vertices: int
    rigid_pieces: int
    warnings: list[str]
    out: str = ""

    rig = cast("Any", None)  # the new armature object; no field of the dataclass

    def headline(self) -> str:
        counts = {"legs": self.legs, "arms": self.arms, "wings": self.wings}
        limbs = "".join(f"{count} {name}, " for name, count in counts.items() if count)
        return f"Made '{self.armature}': {self.kind}, facing {self.facing}, {limbs}{self.bones} bones."

    def lines(self) -> list[str]:
        bound = f"Bound {self.vertices:,} vertices of {storage.listed(self.meshes)}."
        return [self.headline(), bound + f" {self.rigid_pieces} pieces are rigid." * (self.rigid_pieces > 1)]

    def as_text(self) -> str:
        return super().as_text() + f"\nSaved {self.out}" * bool(self.out)


def make(file: str, settings: Settings) -> Steps[SkeletonReport]:
    """From file to file. Replaces whatever is open in Blender."""
    storage.check_readable(file)
    files.check_blend_output(settings.out)
    outputs.check_named([settings.out], [file])
    files.open_file(file)
    with files.working_on([file]):
        files.check_output(settings.out)
        enter_object_mode(bpy.context)  # it may have been saved in the middle of modelling
        try:
            report = yield from rig_meshes(creature_meshes(settings.mesh), settings)
        except CreatureError as error:
            raise CreatureError(f"'{file}': {error}") from None
        files.save_blend(settings.out)
    report.out = settings.out
    return report


def creature_meshes(names: Sequence[str] = ()) -> list[Any]:
    """The named meshes, or else all that the scene shows but a floor: those with no armature, if there are any."""
    bpy.context.view_layer.update()
    if names:
        return choosing.named_meshes(names)
    shown = choosing.shown_meshes()
    return [each for each in shown if not choosing.rig_of(each)] or shown


def meshes_around(picked: Sequence[Any]) -> list[Any]:
    """What a click means: an armature's meshes, several selected ones, or one with all that touches it."""
    if picked[0].type == "ARMATURE":
        return choosing.meshes_of(picked[0])
    own = choosing.named_meshes([each.name for each in picked])
    if len(picked) > 1:
        return own
    others = [each for each in choosing.shown_meshes() if choosing.rig_of(each) == choosing.rig_of(own[0])]
    box = choosing.bounds(np.concatenate([choosing.box_of(each) for each in own]))
    return list(dict.fromkeys(own + choosing.touching(box, others)))


def rig_meshes(meshes: Sequence[Any], settings: Settings) -> Steps[SkeletonReport]:
    """Works on the open file, and changes nothing before its last step. It ignores the settings `mesh` and `out`."""
    if not meshes:
        raise CreatureError("There is no mesh to give a skeleton. Use a file that shows the creature's mesh.")
    meshes = sorted(meshes, key=lambda each: (-np.prod(each.dimensions), each.name))
    old_rigs = list(dict.fromkeys(filter(None, map(choosing.rig_of, meshes))))
    for mesh in meshes:
        groups.require_bindable(mesh)
        rig = choosing.rig_of(mesh)
        if (
            rig
            and not settings.replace
            and not (armatures.is_spare(rig) and not groups.has_others_weights(mesh, rig.data.bones))
        ):
            raise WouldLoseWork(f"'{mesh.name}' is already skinned to '{rig.name}'", "Use that skeleton as it is")
    shape = read_shape(meshes)
    hints = Hints(
        None if settings.legs < 0 else int(settings.legs),
        *(each * (each != AUTO) for each in (settings.facing, settings.kind)),
    )
    proposal = yield from about(meshes, share(propose(shape.surface, hints), 0, 0.45))
    joints = _joints(proposal)
    for mesh in meshes if not settings.replace else ():
        if groups.has_others_weights(mesh, joints.names) and not choosing.rig_of(mesh):
            taken = storage.listed(name for name in joints.names if name in mesh.vertex_groups)
            raise WouldLoseWork(f"'{mesh.name}' has weights in groups called {taken}", "Rename those to keep them")
    frame = rot.inverse(proposal.place)
    binding = yield from about(meshes, share(bind(shape.surface, joints, frame), 0.45, 0.5))
    require_paired(shape, joints.names, binding)

    stems = {each.name.rpartition("_")[0] for each in meshes[:3]}  # of Knight_Head and Knight_Body
    name = f"{(len(meshes) > 1 == len(stems) and stems.pop()) or meshes[0].name}_rig"
    stale = {*joints.names, *(bone.name for each in old_rigs for bone in each.data.bones)}
    rig = armatures.build(proposal, name, meshes[0])
    warnings = proposal.warnings + install(rig, meshes, shape, joints, binding, stale)
    warnings += [f"'{each.name}' no longer moves these meshes." for each in old_rigs if not _dropped(each)]
    rig.name = rig.data.name = name
    legs, arms, vertices = (
        len(proposal.anatomy.legs),
        len(proposal.anatomy.arms or ()),
        sum(len(each.data.vertices) for each in meshes),
    )
    report = SkeletonReport(
        rig.name,
        proposal.kind,
        proposal.facing,
        legs,
        arms,
        proposal.wings,
        len(proposal.bones),
        [each.name for each in meshes],
        vertices,
        binding.rigid_pieces,
        warnings,
    )
    report.rig = rig
    return report


def _joints(proposal: Proposal) -> Joints:
    names = tuple(each.name for each in proposal.bones)
    parents = np.array([names.index(each.parent) if each.parent else -1 for each in proposal.bones])
    heads, tails = rot.move(proposal.place, np.array([(each.head, each.tail) for each in proposal.bones])).swapaxes(
        0, 1
    )
    return Joints(names, parents, heads, tails, np.array([each.deforms for each in proposal.bones]))


def _dropped(rig: Any) -> bool:
    """Removes an earlier skeleton of ours, unless it is animated or something still hangs from it."""
    if not marks.is_found(rig) or rig.animation_data or rig.children or lookup.meshes_of(rig):
        return False
    bpy.data.batch_remove([rig, *[rig.data] * (rig.data.users == 1)])
    return True
