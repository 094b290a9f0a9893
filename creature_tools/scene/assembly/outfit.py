"""Loads all that a solved character wears. Whatever can fail happens here, before the character is touched."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...errors import CreatureError
from ...storage import folded
from ...wardrobe.format.items import Item, MeshName, Variant
from ...wardrobe.format.paths import digest
from ...wardrobe.format.slots import Slot
from ...wardrobe.format.wardrobe import ONLY_BONE
from ...wardrobe.solver import Paints, Solution, paints_of
from ..garbage import gc_paused
from . import covering, parts
from .fitting import body_map, body_shapes, conforming
from .loading import sources
from .loading.importing import files_behind
from .loading.sources import Bone, Source

WHOLE, INTACT, PIECE = "", "intact", "piece"


@dataclass
class Worn:
    slot: Slot
    item: Item
    variant: Variant
    part: parts.Part
    role: str
    paints: Paints
    plain: parts.Part  # before it was given the body's shapes
    hidden: covering.Hidden | None = None


@dataclass
class Outfit:
    solution: Solution
    skeleton: Source
    worn: list[Worn] = field(default_factory=list)
    extra_bones: dict[str, Bone] = field(default_factory=dict)
    stamps: dict[str, str] = field(default_factory=dict)  # of every file that it comes from
    warnings: list[str] = field(default_factory=list)

    def bounds(self) -> np.ndarray:
        """(2, 3): the lowest and the highest corner, at rest."""
        heads = np.array([bone.head for bone in self.skeleton.bones.values()])
        points = np.concatenate([heads, *(each.part.geometry.bounds for each in self.worn)])
        return np.array([points.min(axis=0), points.max(axis=0)])


def forget_all() -> None:
    """Frees what was worked out for another file."""
    for module in (sources, parts, covering, body_map, body_shapes, conforming):
        module.forget()


@gc_paused()
def load_outfit(solution: Solution, built_from: Mapping[str, str] | None = None) -> Outfit:
    """`built_from` are the stamps of a character that exists. Its clips are only read again if its skeleton differs."""
    wardrobe, values = solution.wardrobe, solution.facts()
    outfit = Outfit(solution, skeleton_of(solution, built_from), warnings=list(solution.warnings))
    outfit.stamps |= outfit.skeleton.stamps
    for slot, item, variant in sorted(solution.worn(), key=lambda each: (not each[0].required, each[0].layer)):
        body = [each.part for each in outfit.worn if each.slot.required and each.slot.layer < slot.layer]
        paints = paints_of(wardrobe, item, values)
        images = (wardrobe.file(each) for table in paints.values() for each in table.values() if isinstance(each, str))
        outfit.stamps |= {str(file): digest(file) for file in images}
        named = [(name, INTACT if variant.pieces else WHOLE) for name in variant.meshes]
        try:
            pieces = {each.key for name in variant.pieces for each in _load(outfit, name).named(name.object)}
            for name, role in [*named, *((name, PIECE) for name in variant.pieces)]:
                source = _load(outfit, name)
                for mesh in source.named(name.object):
                    if role == PIECE or name.object or mesh.key not in pieces:
                        part = parts.part_for(source, mesh, outfit.skeleton, variant, body)
                        outfit.worn.append(Worn(slot, item, variant, part, role, paints, part))
                        outfit.extra_bones = part.extra_bones | outfit.extra_bones
        except CreatureError as error:
            raise CreatureError(f"'{item.path}', variant '{variant.name}': {error}") from None
    _follow_shapes(outfit)
    _hide(outfit)
    _report_weights(outfit)
    return outfit


def _load(outfit: Outfit, name: MeshName) -> Source:
    source = sources.load(outfit.solution.wardrobe.file(name.file))
    outfit.stamps |= source.stamps
    outfit.warnings += [f"'{source.path}': its texture '{each}' is missing." for each in source.missing_textures]
    return source


def skeleton_of(solution: Solution, built_from: Mapping[str, str] | None = None, adopt_rate: bool = False) -> Source:
    wardrobe = solution.wardrobe
    worn = sorted(solution.worn(), key=lambda each: not each[0].required)
    name = wardrobe.skeleton or next((name for _, _, variant in worn for name in variant.meshes), None)
    where = f"'{wardrobe.path}', key 'skeleton'" if wardrobe.skeleton or not name else f"'{worn[0][1].path}'"
    if not name:
        raise CreatureError(f"{where}: '{solution.name}' wears nothing, so it has no skeleton. Give it a body.")
    try:
        path = wardrobe.file(name.file)
        is_same = built_from and all(built_from.get(str(each)) == digest(each) for each in files_behind(path))
        source = sources.load(path, as_skeleton=True, with_clips=not is_same, adopt_rate=adopt_rate)
    except CreatureError as error:
        raise CreatureError(f"{where}: {error}") from None
    if wardrobe.skeleton and not source.bones:
        raise CreatureError(f"{where}: '{source.path}' has no armature. Name a file that has one.")
    return source if source.bones else _single_bone(source)


def _single_bone(source: Source) -> Source:
    """For a prop with no armature of its own."""
    upright = np.linalg.inv(parts.UP_ALONG_THE_BONE)  # or what sits on it would lie on its side
    bones = {ONLY_BONE: Bone("", upright, 0.2)}
    return Source(source.path, source.stamps, parts.NO_ARMATURE, bones=bones, unit=source.unit)


def _follow_shapes(outfit: Outfit) -> None:
    values = outfit.solution.numbers("shape_keys")
    builds = [name for name, value in outfit.solution.numbers("build").items() if value]
    for worn in outfit.worn:
        body = [each.plain for each in outfit.worn if each.slot.required and each.slot.layer < worn.slot.layer]
        worn.part = body_shapes.following(worn.plain, body, values, builds, outfit.skeleton)


def _hide(outfit: Outfit) -> None:
    bones = outfit.skeleton.bones | outfit.extra_bones
    heads = np.array([bone.head for bone in outfit.skeleton.bones.values()])
    reach = float(np.ptp(heads, axis=0).max())
    values = outfit.solution.numbers("shape_keys")
    shaped = [body_shapes.as_shaped(each.part, each.plain, values) for each in outfit.worn]
    coverers = [
        (each.slot.layer, part, () if each.role and not each.variant.hides else each.variant.hides)
        for each, part in zip(outfit.worn, shaped)
    ]
    bare = [(slot.layer, variant.hides) for slot, _, variant in outfit.solution.worn() if not variant.meshes]
    for worn, own in zip(outfit.worn, shaped):
        garments = [(part, regions) for layer, part, regions in coverers if layer > worn.slot.layer]
        garments += [(worn.part, regions) for layer, regions in bare if regions and layer > worn.slot.layer]
        if garments:
            worn.hidden = covering.hidden_under(own, garments, bones, max(reach, worn.part.geometry.size))


def _report_weights(outfit: Outfit) -> None:
    bones = outfit.skeleton.bones | outfit.extra_bones
    for worn in outfit.worn:
        part = worn.part
        if stray := [name for name in part.stray_groups if name not in bones]:
            variants = (each for item in outfit.solution.wardrobe.items.values() for each in item.variants)
            regions = {folded(name) for each in variants for name in each.hides or ()}
            outfit.warnings += [
                f"'{part.source.path}': '{part.name}' has weights for '{name}', which is no bone of the skeleton."
                for name in stray
                if folded(name) not in regions
            ]
        if 2 * len(part.extra_bones) > len(outfit.skeleton.bones) > 1 and set(part.geometry.bones) <= {
            *part.extra_bones
        }:
            outfit.warnings.append(
                f"'{part.source.path}': '{part.name}' only has weights for bones that the skeleton lacks, such as "
                f"'{next(iter(part.geometry.bones), '')}', so no clip bends it. Name its bones as the skeleton does."
            )
        if part.is_adrift or (not part.geometry.bones and len(bones) > 1):
            fault = "reaches below the feet, as a loose prop does" if part.is_adrift else "will not move"
            outfit.warnings.append(f"'{worn.item.path}': '{part.name}' has no weights and {fault}. Give it a 'bone'.")
