"""Chooses the scene in which work is done."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterator
from typing import Any, TypeVar

import bpy

T = TypeVar("T")


def scene_of(rig: bpy.types.Object) -> Any:
    """The scene whose frame rate and units count for a rig: the current one if it holds the rig, else one that does."""
    if len(bpy.data.scenes) == 1:  # `users_scene` goes through every object
        return bpy.context.scene
    scenes = sorted(rig.users_scene, key=lambda scene: (scene != bpy.context.scene, scene.name))
    return scenes[0] if scenes else bpy.context.scene


@contextlib.contextmanager
def working_in(scene: bpy.types.Scene) -> Iterator[None]:
    """Operators only act in a window's scene."""
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    before, layer = window.scene, window.view_layer
    window.scene = scene
    try:
        # A script that calls us may have overridden these two, and they would not follow the window.
        with bpy.context.temp_override(window=window, scene=scene, view_layer=window.view_layer):
            yield
    finally:
        window.scene, window.view_layer = before, layer


@contextlib.contextmanager
def scratch_scene() -> Iterator[bpy.types.Scene]:
    """Leaves the user's mode and selection alone, and spares each operator from evaluating their scene."""
    scene, render = bpy.data.scenes.new("Creature Tools"), bpy.context.scene.render
    scene.render.fps, scene.render.fps_base = render.fps, render.fps_base
    try:
        with working_in(scene):
            yield scene
    finally:
        bpy.data.scenes.remove(scene)


@contextlib.contextmanager
def in_edit_mode(data: Any) -> Iterator[None]:
    """Opens a mesh or an armature in Edit Mode, on a temporary object in a scratch scene."""
    with scratch_scene() as scene:
        holder = bpy.data.objects.new("Creature edit", data)
        try:
            scene.collection.objects.link(holder)
            bpy.context.view_layer.objects.active = holder
            holder.select_set(True)
            with bpy.context.temp_override(active_object=holder, object=holder, edit_object=holder):
                bpy.ops.object.mode_set(mode="EDIT")
                try:
                    yield
                finally:
                    bpy.ops.object.mode_set(mode="OBJECT")
        finally:
            bpy.data.objects.remove(holder)


def within(steps: Generator[float, None, T], scene: bpy.types.Scene) -> Generator[float, None, T]:
    """Takes each of `steps` in `scene`. Between them, the user has their own."""
    if scene == bpy.context.scene:
        return (yield from steps)
    try:
        while True:
            with working_in(scene):
                try:
                    done = next(steps)
                except StopIteration as stop:
                    return stop.value
            yield done
    finally:
        steps.close()
