"""Finds the rig, clip and meshes that a user means."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import bpy

from ..errors import CreatureError, UnknownClip
from ..storage import folded, listed, suggestion
from . import compat

_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')
# The FBX importer ends a clip's name with its take's layer, which every program calls in one of these ways.
FBX_LAYER = re.compile(r"\|(?:Base ?|Anim(?:ation)? ?)?Layer ?\d*(?![a-z])|\|BaseAnimation", re.IGNORECASE)
_SHARE_OF_RIVAL = 0.6  # unrelated skeletons share a few names, such as "Head"; relatives share most


def find_rig(name: str = "", any_will_do: bool = False) -> bpy.types.Object:
    """The armature called `name`; with no name, the only one, or else the only one that is skinned."""
    rigs = [each for each in bpy.data.objects if each.type == "ARMATURE"]
    if not rigs:
        raise CreatureError(
            "There is no armature. Export the creature with its skeleton, or make one with 'creature skeleton'."
        )
    # An override shares its name with the linked original, which is in no scene.
    rigs = _narrowed(rigs, lambda rig: rig.library is None or bool(rig.users_scene))
    names = [rig.name for rig in rigs]
    if name:
        named = [rig for rig in rigs if folded(rig.name) == folded(name)]
        if not named:
            raise CreatureError(f"There is no armature '{name}'.{suggestion(name, names)} Armatures: {listed(names)}.")
        rigs = _narrowed(named, lambda rig: rig.name == name)
        rigs = _narrowed(rigs, lambda rig: rig.library is None)
    else:
        rigs = _narrowed(rigs, lambda rig: bpy.context.scene in rig.users_scene)
        rigs = _narrowed(rigs, lambda rig: any(_is_skinned_to(mesh, rig) for mesh in meshes_of(rig)))
        rigs = _narrowed(rigs, lambda rig: bool(meshes_of(rig)))
    if len(rigs) > 1 and not any_will_do:
        choices = listed(rig.name for rig in rigs)
        raise CreatureError(f"There are several armatures: {choices}. Select one (--armature).")
    return rigs[0]


def _narrowed(rigs: list[bpy.types.Object], wanted: Callable[[bpy.types.Object], bool]) -> list[bpy.types.Object]:
    return [rig for rig in rigs if wanted(rig)] or rigs


def meshes_of(rig: bpy.types.Object) -> list[bpy.types.Object]:
    """The meshes that are skinned to `rig`, or hang from one of its bones."""
    meshes = (each for each in bpy.data.objects if each.type == "MESH")
    return [mesh for mesh in meshes if _is_skinned_to(mesh, rig) or _hangs_from_bone(mesh, rig)]


def _is_skinned_to(mesh: bpy.types.Object, rig: bpy.types.Object) -> bool:
    if mesh.parent == rig and mesh.parent_type == "ARMATURE":
        return True
    return any(isinstance(each, bpy.types.ArmatureModifier) and each.object == rig for each in mesh.modifiers)


def _hangs_from_bone(child: bpy.types.Object, rig: bpy.types.Object) -> bool:
    while child.parent and child.parent != rig:
        child = child.parent
    return child.parent == rig and child.parent_type == "BONE"


def bone_of_path(path: str) -> str:
    """The bone that a curve's data path is about, if any."""
    found = _BONE_PATH.match(path)
    return bpy.utils.unescape_identifier(found[1]) if found else ""


def keyed_bones(action: bpy.types.Action, rig: bpy.types.Object) -> set[str]:
    return set(map(bone_of_path, {curve.data_path for curve in compat.curves(action, rig)})) - {""}


def other_skeletons(rig: bpy.types.Object) -> set[frozenset[str]]:
    """The names of the bones of each other armature."""
    used = {each.data for each in bpy.data.objects if each.type == "ARMATURE"} - {rig.data}
    return {frozenset(each.bones.keys()) for each in bpy.data.armatures if each in used}


def clips_of(rig: bpy.types.Object, among: Iterable[bpy.types.Action] | None = None) -> list[bpy.types.Action]:
    """The actions that key bones of `rig`, less those that fit another armature far better. Reads no keys."""
    bones = set(rig.pose.bones.keys()) if rig.pose else set()
    rivals = [each for each in other_skeletons(rig) if each & bones and not each <= bones]

    def is_ours(action: bpy.types.Action) -> bool:
        home = compat.slot_home(action, compat.slot_for(action, rig))  # listing its curves would take most of the time
        if not (home and any(bone_of_path(curve.data_path) in bones for curve in home.fcurves)):
            return False
        keyed = keyed_bones(action, rig) if rivals else set()
        return all(len(keyed & bones) >= _SHARE_OF_RIVAL * len(keyed & each) for each in rivals)

    return [action for action in (bpy.data.actions if among is None else among) if is_ours(action)]


def find_action(rig: bpy.types.Object, name: str) -> bpy.types.Action:
    """The clip of `rig` that `name` means, by the rules of `matching_names`."""
    if exact := clips_of(rig, [each for each in bpy.data.actions if each.name == name and not each.library]):
        return exact[0]
    clips = clips_of(rig)
    names = list(dict.fromkeys(clip.name for clip in clips))
    objects = [each.name for each in bpy.data.objects]
    found = matching_names(name, names, objects)
    if len(found) > 1:
        # The FBX importer makes "<object>|<take>" for each object, and older glTF ones "<clip>_<object>".
        own = [each for each in found if each.startswith(f"{rig.name}|") or each.endswith(f"_{rig.name}")]
        if len(own) != 1 or _short_forms(own[0], objects).isdisjoint([folded(name)]):
            raise CreatureError(f"'{name}' fits several clips: {listed(found)}. Give the whole name.")
        found = own
    if found:
        return min((clip for clip in clips if clip.name == found[0]), key=lambda clip: clip.library is not None)
    if not clips:
        raise CreatureError(f"'{rig.name}' has no clips: no action keys its bones. Animate it, or import a clip.")
    if strangers := matching_names(name, [action.name for action in bpy.data.actions], objects):
        raise UnknownClip(f"'{strangers[0]}' is not made for '{rig.name}'. Pick one of its clips: {listed(names)}.")
    raise UnknownClip(f"'{rig.name}' has no clip '{name}'.{suggestion(name, names)} Its clips: {listed(names)}.")


def _take(name: str) -> str:
    return name.rpartition("|")[2]


def _without_object(name: str, objects: Sequence[str]) -> list[str]:
    return [name.removesuffix(f"_{each}") for each in objects if name.endswith(f"_{each}")]


def _short_forms(name: str, objects: Sequence[str]) -> set[str]:
    return {folded(form) for form in [_take(name), *_without_object(name, objects)]}


def matching_names(wanted: str, names: Sequence[str], objects: Sequence[str] = ()) -> list[str]:
    """The names that the first rule to fit any gives: whole, after the last `|`, without `_<object>`, an ending.

    Letter case, and how an accent is stored, only break ties.
    """
    composed = partial(unicodedata.normalize, "NFC")
    rules: list[Callable[[str], list[str]]] = [
        lambda name: [name],
        lambda name: [_take(name), _take(FBX_LAYER.sub("", name))],
        lambda name: _without_object(name, objects) + _without_object(_take(name), objects),
        lambda name: [composed(form)[-len(composed(wanted)) :] for form in [name, *_without_object(name, objects)]],
    ]
    for forms in rules if wanted else []:
        fitting = [name for name in names if folded(wanted) in map(folded, forms(name))]
        if fitting:
            return [name for name in fitting if wanted in forms(name)] or fitting
    return []


def require_editable(rig: bpy.types.Object) -> None:
    """Refuses a rig on which a new action or property would be lost when the file is saved."""
    if rig.library:
        raise CreatureError(
            f"'{rig.name}' is linked from '{rig.library.filepath}', so it is read-only. "
            "Use Object > Library Override > Make, or work in that file."
        )
    if rig.override_library and rig.override_library.is_system_override:
        raise CreatureError(
            f"'{rig.name}' is a read-only library override. Select it and use Object > Library Override > Make."
        )
    if rig.animation_data and rig.animation_data.use_tweak_mode:
        raise CreatureError(f"'{rig.name}' has an NLA strip in tweak mode. Press Tab in the NLA editor to leave it.")
