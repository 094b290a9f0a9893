"""Finds what carries each vertex of each part."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...motion.analysis.game.skinning import Weights, strongest
from ...motion.analysis.game.weight_fit import CANDIDATES
from ...motion.math.rotations import Floats, Ints
from .. import links
from ..clips.evaluation import Stage
from ..geometry import instances
from ..geometry.weights import read_weights
from .carriers import Carriers
from .object_motion import Carrier, Motion
from .skins import Skin, skin_at_rest
from .stage import at_rest, follow_render_switches, show
from .weight_probing import LEAST_PROBED, probed_weights

# After the Armature modifier, these leave each vertex with the bones that its groups name.
_NO_EFFECT = {"TRIANGULATE", "EDGE_SPLIT", "WEIGHTED_NORMAL", "NORMAL_EDIT", "UV_PROJECT", "UV_WARP", "MASK"}
_NO_EFFECT |= {"DATA_TRANSFER", "PARTICLE_SYSTEM"}
_FOLLOWING = {"SUBSURF", "MULTIRES", "SOLIDIFY", "BEVEL", "WIREFRAME", "WELD", "DECIMATE", "DISPLACE", "NODES"}
_FOLLOWING |= {"SMOOTH", "CORRECTIVE_SMOOTH", "LAPLACIANSMOOTH"}


def bind(stage: Stage, motion: Motion, parts: Sequence[Any], most: int, made: list[Any]) -> tuple[list[Skin], Carriers]:
    """A skin for each part that has faces, with at most `most` weights to a vertex. Adds what it makes to `made`."""
    for part in parts:
        if any(path.endswith(("_viewport", "show_render")) for it in motion.keyed[part].values() for path in it):
            follow_render_switches(stage.copies[part])
    show(stage, [each for each in stage.copies if each.id_type == "OBJECT"])
    with at_rest(stage):
        carriers, joined = Carriers(stage), instances.instancers(stage.graph, [stage.copies[each] for each in parts])
        shown = (each for each in parts if not stage.shown(each).hide_render or "hide_render" in motion.varying(each))
        found = [skin_at_rest(stage, each, stage.copies[each] in joined, made) for each in list(shown)]
        skins = [each for each in found if each]
        for skin in skins:
            skin.may_hide = "hide_render" in motion.varying(skin.part)
        stage.graph.update()
        unknown = [each for each in skins if not _bind_plainly(each, motion, carriers, most)]
        armatures = [each for each in links.upstream(it.part for it in unknown) if each.type == "ARMATURE"]
        bones = [carriers.number(Carrier(each, bone)) for each in armatures for bone in each.data.bones.keys()]  # noqa: SIM118
        own = [[_own_carrier(each, motion, carriers, it) for it in (False, each.may_hide)] for each in unknown]
    probed = probed_weights(stage.rig, unknown, armatures) if unknown else []
    for skin, (vertices, found_bones, weights), (idle, alone) in zip(unknown, probed, own):
        skin.is_live, skin.is_rigid = True, not len(vertices)
        # What the bones leave of a vertex stays with the object.
        lack = 1 - np.bincount(vertices, weights, len(skin.holder.data.vertices))
        short = np.flatnonzero(lack > LEAST_PROBED)
        numbers = np.r_[np.array(bones, int)[found_bones], np.full(len(short), alone if skin.is_rigid else idle)]
        _set_weights(skin, np.r_[vertices, short], numbers, np.r_[weights, lack[short]], most, idle)
    for skin in skins:
        skin.is_live |= motion.changes_shape(skin.part) or (not skin.shapes and motion.has_moving_keys(skin.part))
        skin.doubts += _doubts(skin, motion, carriers)
    return skins, carriers


def _bind_plainly(skin: Skin, motion: Motion, carriers: Carriers, most: int) -> bool:
    """Binds a skin as a rigid prop, or by its vertex groups. False if only probing can tell what carries it."""
    part, count = skin.part, len(skin.holder.data.vertices)
    if not motion.is_deformed(part):
        carrier = _own_carrier(skin, motion, carriers, skin.may_hide)
        skin.weights, skin.is_rigid = Weights.rigid(count, carrier), True
        if not skin.is_joined and carrier >= carriers.first_extra and not carriers[carrier].bone:
            skin.place = carriers.place_under(part, carrier, skin.place)
        return True
    via, armature, after = _skinning(part, motion)
    if not armature or skin.is_joined or motion.is_deformed(part, but=via):
        return False
    bones = armature.data.bones
    reweighs = any(each.type == "DATA_TRANSFER" and each.use_vert_data for each in after)
    if reweighs or any(each.type not in _NO_EFFECT | _FOLLOWING for each in after):
        return False
    if motion.anchor(part) != motion.anchor(armature) or any(each.use_envelope_multiply for each in bones):
        return False
    vertices, groups, weights = read_weights(skin.holder.data)
    names = skin.holder.vertex_groups.keys()
    numbers = np.full(max(len(names), groups.max(initial=0) + 1), -1)
    for group in (each for each in np.unique(groups).tolist() if each < len(names)):
        if names[group] in bones and bones[names[group]].use_deform:
            numbers[group] = carriers.number(Carrier(armature, names[group]))
    counts = numbers[groups] >= 0
    _set_weights(
        skin, vertices[counts], numbers[groups][counts], weights[counts], most, carriers.number(Carrier(armature))
    )
    return True


def _skinning(part: Any, motion: Motion) -> tuple[Any, Any, list[Any]]:
    """What skins a mesh by its vertex groups alone, if anything does: the link, the armature, the modifiers after."""
    modifiers = motion.modifiers(part)
    if part.parent and part.parent_type == "ARMATURE":
        return links.PARENT, part.parent, modifiers
    for number, each in enumerate(modifiers):
        if each.type == "ARMATURE" and each.object:
            is_plain = (
                each.use_vertex_groups and not each.use_bone_envelopes and each.vertex_group not in part.vertex_groups
            )
            is_keyed = any(path.startswith(each.path_from_id()) for it in motion.keyed[part].values() for path in it)
            return each, each.object if is_plain and not is_keyed else None, modifiers[number + 1 :]
    return None, None, []


def _own_carrier(skin: Skin, motion: Motion, carriers: Carriers, blinks: bool) -> int:
    """The number of the carrier that moves the part's object as a whole."""
    part, anchor = skin.part, motion.anchor(skin.part)
    if blinks:
        return carriers.number(Carrier(part, blinks=True))
    if anchor == motion.anchor(carriers.rig):
        return carriers.number(Carrier(carriers.rig))
    return carriers.number(anchor if anchor.owner else Carrier(part))


def _set_weights(skin: Skin, vertices: Ints, carriers: Ints, weights: Floats, most: int, idle: int) -> None:
    count = len(skin.holder.data.vertices)
    skin.weights, dropped = strongest(count, vertices, carriers, weights, most, idle)
    if dropped:
        skin.painted = strongest(count, vertices, carriers, weights, CANDIDATES, idle)[0]
        advice = ", where an export can keep 8 (--weights)" * (most < 8)
        skin.doubts.append(f"more than {most} weights on a vertex{advice}")


def _doubts(skin: Skin, motion: Motion, carriers: Carriers) -> list[str]:
    modifiers, found = motion.modifiers(skin.part), []
    if any(each.type == "ARMATURE" and each.use_deform_preserve_volume for each in modifiers):
        found.append("Preserve Volume")
    used = (carriers[each] for each in skin.weights.used.tolist())
    if not skin.is_rigid and any(it.bone and it.owner.data.bones[it.bone].bbone_segments > 1 for it in used):
        found.append("bendy bones")
    after = [each.name for each in _skinning(skin.part, motion)[2] if each.type not in _NO_EFFECT]
    found += [f"the modifier '{name}' after the armature" for name in after]
    shaping = [each.name for each in modifiers if each.type not in {"ARMATURE", *_NO_EFFECT} and each.name not in after]
    if shaping and skin.shapes:
        found.append(f"shape keys under the modifier '{shaping[0]}'")
    if skin.is_live and not found:
        found.append("a deformation that morph targets only come near")
    return found
