"""Makes a character's objects match its outfit, touching only those that differ."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...motion.math.rotations import translation
from ...storage import folded, relative
from .. import compat, grips, ownership
from . import armatures, painting
from .artists_work import meshes, wearers
from .artists_work.meshes import MASK as MASK
from .artists_work.meshes import TUCK as TUCK
from .covering import Hidden
from .loading import part_cache
from .outfit import INTACT, Outfit, Worn
from .stored.record import FILE as FILE

PART, SLOT, ITEM, ROLE = "creature_part", "creature_slot", "creature_item", "creature_role"
OBJECT = "creature_object"


def parts_of(rig: Any) -> list[Any]:
    return [each for each in rig.children if PART in each]


def switch_name(slot: str) -> str:
    """The armature's property that breaks the prop in `slot`."""
    return f"broken_{slot}".encode()[:63].decode(errors="ignore")


def rename_switch(rig: Any, part: Any, old: str, new: str) -> None:
    """For a breakable prop whose slot is renamed. Keys on the switch go along."""
    before, after = (f'["{bpy.utils.escape_identifier(switch_name(each))}"]' for each in (old, new))
    if switch_name(old) in rig:
        rig[switch_name(new)] = rig.pop(switch_name(old))
        for curve in (it for each in bpy.data.actions for it in compat.all_curves(each) if it.data_path == before):
            curve.data_path = after
    drivers = part.animation_data.drivers if part.animation_data else ()
    for target in (it for each in drivers for variable in each.driver.variables for it in variable.targets):
        target.data_path = after if target.data_path == before else target.data_path


@dataclass
class Change:
    """What one part of an outfit is worn by."""

    worn: Worn
    mesh: Any
    wearer: Any = None  # an object that the character has
    keeps_mesh: bool = False  # since the artist has edited it
    is_unedited: bool = False  # as far as is known


def plan_dressing(outfit: Outfit, present: list[Any], is_as_it_was: Callable[[Worn], bool]) -> dict[str, Change]:
    """An object that is `present` goes on to its slot's next part, with all that the artist has done to it.

    Stops where an edited mesh would be lost. `is_as_it_was` tells whether a part's files are those it was made from.
    """
    wanted = {part_cache.key_of(each.slot.name, each.part.key, each.role): each for each in outfit.worn}
    kept = _from_version_1(present, wanted) | {each[PART]: each for each in present if each[PART] in wanted}
    free, shapes = [each for each in present if each not in kept.values()], _shapes(outfit)
    for by_name, (key, worn) in itertools.product((True, False), wanted.items()) if free else ():
        fitting = (each for each in free if (each[SLOT], each.get(ROLE, "")) == (worn.slot.name, worn.role))
        if key not in kept and (
            found := next((it for it in fitting if not by_name or it[OBJECT] == worn.part.name), None)
        ):
            kept[key] = free.pop(free.index(found))
    changes = {key: Change(worn, _shaped(worn, shapes), kept.get(key)) for key, worn in wanted.items()}
    for change in (each for each in changes.values() if each.wearer and each.wearer.data != each.mesh):
        wearer, worn = change.wearer, change.worn
        is_same = (wearer[OBJECT], PureWindowsPath(wearer[FILE]).stem) == (worn.part.name, worn.part.source.path.stem)
        if is_same and wearer.parent:
            is_known = ownership.AS_MADE in wearer.data or is_as_it_was(worn)
            change.keeps_mesh = meshes.stays_on(wearer, change.mesh, str(worn.part.source.path), is_known)
            change.is_unedited = is_known and not change.keeps_mesh
    return changes


def dress(rig: Any, outfit: Outfit, collection: Any, present: list[Any], changes: dict[str, Change]) -> list[str]:
    """`present` are the parts that it has now. Returns warnings."""
    warnings, staying = list(outfit.warnings), {each.wearer for each in changes.values()}
    going = [each for each in present if each not in staying]
    warnings += [warning for each in going for warning in meshes.take_off(each)] + wearers.take_off(going, rig)
    _set_switches(rig, outfit)
    armatures.set_height(rig, outfit.solution.height())
    for key, change in changes.items():
        worn, wearer = change.worn, change.wearer or _put_on(rig, change.worn, change.mesh, collection)
        if change.keeps_mesh:
            meshes.make_own(wearer, change.mesh)
            _set_shapes(wearer.data, _shape_values(wearer.data, _shapes(outfit)))
        elif wearer.data != change.mesh:
            warnings += [] if change.is_unedited else meshes.take_off(wearer)
            wearer.data = change.mesh
        if is_back := bool(change.wearer and not wearer.parent):
            wearers.bring_back(wearer, rig, collection)
        if wearer.get(PART) != key or is_back:
            _fit(wearer, rig, worn, change.is_unedited or change.keeps_mesh)
        wearer[PART], wearer[ITEM] = key, worn.item.name
        wearer[FILE] = relative(worn.part.source.path, outfit.solution.wardrobe.folder)
        if worn.variant.grips or grips.GRIPS in wearer:
            _set_grips(wearer, worn)
        _hide(wearer, worn.hidden)
        faults = painting.paint(wearer, worn.paints, outfit.solution.wardrobe.file)
        warnings += [f"'{worn.item.path}': {each}" for each in faults]
    return list(dict.fromkeys(warnings))


def _from_version_1(present: list[Any], wanted: dict[str, Worn]) -> dict[str, Any]:
    """The objects that stay, by their new keys. Their old ones were made from whole paths."""
    old = {
        (each[SLOT], file.name, each[OBJECT], each.get(ROLE, ""), each.parent_bone): each
        for each in present
        if (file := PureWindowsPath(each[FILE])).root
    }
    facts = {
        key: (each.slot.name, each.part.source.path.name, each.part.name, each.role, each.part.bone)
        for key, each in wanted.items()
    }
    return {key: old.pop(each) for key, each in facts.items() if each in old}


def _name(rig: Any, worn: Worn, own: Any = None) -> str:
    return part_cache.free_name(bpy.data.objects, f"{rig.name} {worn.part.name}", worn.slot.name, own)


def _put_on(rig: Any, worn: Worn, mesh: Any, collection: Any) -> Any:
    wearer = bpy.data.objects.new(_name(rig, worn), mesh)
    wearer[SLOT], wearer[OBJECT], wearer.parent = worn.slot.name, worn.part.name, rig
    if worn.role:
        wearer[ROLE] = worn.role
        for field in ("hide_viewport", "hide_render"):
            curve: Any = wearer.driver_add(field)
            variable = curve.driver.variables.new()
            variable.name, variable.targets[0].id = "broken", rig
            variable.targets[0].data_path = f'["{bpy.utils.escape_identifier(switch_name(worn.slot.name))}"]'
            curve.driver.expression = "broken" if worn.role == INTACT else "not broken"
    collection.objects.link(wearer)
    return wearer


def _fit(wearer: Any, rig: Any, worn: Worn, is_same_part: bool) -> None:
    """Names, binds and places an object for a part that is new to it."""
    part, made = worn.part, ownership.as_made(wearer) or {}
    if wearer[OBJECT] != part.name and wearer.name.startswith(f"{rig.name} {wearer[OBJECT]}"[:40]):
        wearer.name = _name(rig, worn, wearer)
    wearer[OBJECT], wearer.parent_bone, wearer.parent_type = part.name, part.bone, "BONE" if part.bone else "OBJECT"
    binding = next((each for each in wearer.modifiers if each.type == "ARMATURE" and each.object in (rig, None)), None)
    if part.bone and binding:
        wearer.modifiers.remove(binding)
    elif not part.bone:
        if not binding:
            binding = wearer.modifiers.new("Armature", "ARMATURE")
            wearer.modifiers.move(len(wearer.modifiers) - 1, sum(name in wearer.modifiers for name in (MASK, TUCK)))
        binding.object = rig
        if made.get("keeps volume", False) != part.keeps_volume:
            binding.use_deform_preserve_volume = part.keeps_volume
            ownership.restamp(wearer, {"keeps volume": part.keeps_volume})
    holder = armatures.rest_place(rig)
    if part.bone:
        bone = rig.data.bones[part.bone]
        holder = holder @ np.array(bone.matrix_local) @ translation(np.array([0, bone.length, 0]))
    wearers.place(wearer, Matrix(holder.tolist()).inverted_safe() @ Matrix(part.matrix.tolist()), is_same_part)


def _set_grips(wearer: Any, worn: Worn) -> None:
    """Those that the artist has stored stay, unless the item has its own."""
    if worn.variant.grips or wearer.get(grips.GRIPS, "") == (ownership.as_made(wearer) or {}).get("grips"):
        wearer.pop(grips.GRIPS, None)
        grips.set_places(wearer, dict(worn.variant.grips))
        ownership.restamp(wearer, {"grips": wearer.get(grips.GRIPS, "")})


def _set_switches(rig: Any, outfit: Outfit) -> None:
    choices = outfit.solution.choices
    switches = {switch_name(each.slot.name): each.variant.switch for each in outfit.worn if each.role}
    for name in [name for name in map(switch_name, choices) if name in rig and name not in switches]:
        del rig[name]
    for name, slot in switches.items():
        if slot or name not in rig:
            rig[name] = bool(slot and choices[slot].value)
            rig.update_tag()


def _shapes(outfit: Outfit) -> dict[str, float]:
    return outfit.solution.numbers("shape_keys") | outfit.solution.numbers("build")


def _shaped(worn: Worn, shapes: dict[str, float]) -> Any:
    """Blender keeps shape key values in the mesh, so each body shape needs a copy."""
    mesh = worn.part.mesh()
    meshes.stamp(mesh, worn.part.weight_table)
    worn.part.weight_table = None
    values = _shape_values(mesh, shapes) if shapes else {}
    if not values:
        return mesh
    key = part_cache.key_of(worn.part.mesh_key, values)
    if shaped := part_cache.find(bpy.data.meshes, key):
        return shaped
    _set_shapes(shaped := mesh.copy(), values)
    shaped.use_fake_user = False
    title = ", ".join(f"{name} {value:.0%}" for name, value in values.items())
    return part_cache.keep_variation(bpy.data.meshes, shaped, key, f"{mesh.name} ({title})")


def _shape_values(mesh: Any, shapes: dict[str, float]) -> dict[str, float]:
    """Those that differ from the mesh's, by its own names."""
    by_name: Any = {folded(name): value for name, value in shapes.items()}
    blocks = mesh.shape_keys.key_blocks[1:] if mesh.shape_keys else ()
    return {it.name: value for it in blocks if (value := by_name.get(folded(it.name), it.value)) != it.value}


def _set_shapes(mesh: Any, values: dict[str, float]) -> None:
    for name, value in values.items():
        block = mesh.shape_keys.key_blocks[name]
        block.slider_min, block.slider_max = min(block.slider_min, value), max(block.slider_max, value)
        block.value = value


def _hide(wearer: Any, hidden: Hidden | None) -> None:
    """The shared mesh only gains a vertex group. Each wearer's own modifiers decide what shows."""
    mask = _modifier(wearer, MASK, "MASK", 0, hidden is not None)
    tuck = _modifier(wearer, TUCK, "DISPLACE", 1, hidden is not None and len(hidden.rim) > 0)
    if not hidden:
        return
    if mask.vertex_group != (name := f"{MASK} {hidden.key}") or name not in wearer.vertex_groups:
        if name not in wearer.vertex_groups:
            wearer.vertex_groups.new(name=name).add(hidden.vertices, 1, "REPLACE")
        mask.vertex_group, mask.invert_vertex_group = name, True
    if tuck and (tuck.vertex_group != (name := f"{TUCK} {hidden.key}") or name not in wearer.vertex_groups):
        deepest = float(hidden.depths.max())
        if name not in wearer.vertex_groups:
            group = wearer.vertex_groups.new(name=name)
            for vertex, depth in zip(hidden.rim.tolist(), hidden.depths.tolist()):
                group.add([vertex], depth / deepest, "REPLACE")
        tuck.vertex_group, tuck.direction, tuck.mid_level = name, "NORMAL", 0
        tuck.strength = -deepest / max(wearer.matrix_basis.median_scale if wearer.parent_bone else 1, 1e-9)


def _modifier(wearer: Any, name: str, kind: str, place: int, wanted: bool) -> Any:
    """New ones go first, so that the armature has less to move."""
    modifier = wearer.modifiers.get(name)
    if modifier and not wanted:
        wearer.modifiers.remove(modifier)
    elif wanted and not modifier:
        modifier = wearer.modifiers.new(name, kind)
        wearer.modifiers.move(len(wearer.modifiers) - 1, place)
    return modifier if wanted else None
