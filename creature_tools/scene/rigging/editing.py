"""Edit Mode on one armature, with the artist's mode and selection put back afterwards."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import bpy

from ...errors import CreatureError
from ..lookup import require_editable
from ..rigs import armature_of


def require_own_bones(rig: bpy.types.Object) -> None:
    """Refuses an armature to which bones cannot be added."""
    require_editable(rig)
    armature = armature_of(rig)
    if armature.library or armature.override_library or rig.override_library:
        raise CreatureError(f"The bones of '{rig.name}' come from a library. Rig it in that file, or make it local.")
    if others := [each.name for each in bpy.data.objects if each.data == armature and each != rig]:
        raise CreatureError(
            f"'{rig.name}' shares its bones with '{others[0]}'. Use Object > Relations > Make Single User first."
        )
    if rig.mode == "EDIT":
        raise CreatureError(f"'{rig.name}' is in Edit Mode. Leave it first.")


@contextlib.contextmanager
def edit_bones(rig: bpy.types.Object) -> Iterator[Any]:
    layer: Any = bpy.context.view_layer
    armature, top = armature_of(rig), bpy.context.scene.collection
    active, selected = layer.objects.active, list(layer.objects.selected)
    mode = active.mode if active else "OBJECT"
    with contextlib.ExitStack() as undo:
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
            undo.callback(bpy.ops.object.mode_set, mode=mode)
        undo.callback(setattr, layer.objects, "active", active)
        for each in selected:  # other armatures would come along into Edit Mode
            each.select_set(False)
            undo.callback(each.select_set, True)
        if not rig.visible_get():
            if rig not in top.objects.values():
                top.objects.link(rig)
                undo.callback(top.objects.unlink, rig)
            undo.callback(setattr, rig, "hide_viewport", rig.hide_viewport)
            rig.hide_viewport = False
            layer.update()
            undo.callback(rig.hide_set, rig.hide_get())
            rig.hide_set(False)
        undo.callback(setattr, armature, "use_mirror_x", armature.use_mirror_x)
        armature.use_mirror_x = False
        layer.objects.active = rig
        bpy.ops.object.mode_set(mode="EDIT")
        undo.callback(bpy.ops.object.mode_set, mode="OBJECT")
        yield armature.edit_bones
