"""A creature's call set, and the sound strips that play a clip's calls."""

from __future__ import annotations

import os
from typing import Any

import bpy

from ... import storage
from ...errors import CreatureError
from ..clips.roles import set_section

CALLS = ("calm", "heard_you", "attacking", "hurt", "in_pain")
MARKER = "call:"  # starts the name of a marker that is a call
_SOUND, _STRIP = "creature_call_", "creature_call_of"


def _strips(scene: Any) -> Any:
    editor = scene.sequence_editor or scene.sequence_editor_create()
    return editor.strips if hasattr(editor, "strips") else editor.sequences


def check_sound(path: str) -> None:
    storage.check_readable(path)
    with open(path, "rb") as file:  # Blender takes any file, and plays silence
        if not file.read(4).startswith((b"RIFF", b"OggS", b"fLaC", b"ID3", b"\xff", b"FORM")):
            raise CreatureError(f"Blender cannot play '{path}'. Use a .wav, .ogg, .flac or .mp3 file.")


def sounds_of(rig: bpy.types.Object) -> dict[str, str]:
    """Each call's file."""
    found = {call: rig.get(_SOUND + call) for call in CALLS}
    return {
        call: bpy.path.abspath(it.filepath, library=it.library)
        for call, it in found.items()
        if isinstance(it, bpy.types.Sound)
    }


def set_sounds(rig: bpy.types.Object, paths: dict[str, str]) -> None:
    for call, path in paths.items():
        rig[_SOUND + call] = bpy.data.sounds.load(os.path.abspath(path), check_existing=True)
    set_section(rig, "calls", {call: os.path.basename(path) for call, path in sounds_of(rig).items()})


def play_calls(rig: bpy.types.Object, clip: bpy.types.Action) -> int:
    """Lays the clip's calls on the timeline, in place of the creature's earlier ones. Returns how many."""
    if not bpy.app.build_options.audaspace:  # the 4.2 wheel has no sound
        return 0
    sounds, scene = sounds_of(rig), bpy.context.scene
    calls = [(it.name.removeprefix(MARKER), it.frame) for it in clip.pose_markers if it.name.startswith(MARKER)]
    calls = [(call, frame) for call, frame in calls if call in sounds]
    if calls or scene.sequence_editor:
        strips = _strips(scene)
        for old in [each for each in strips if each.get(_STRIP) == rig.name]:
            strips.remove(old)
        first = max((each.channel for each in strips), default=0) + 1
        for call, frame in calls:
            strips.new_sound(call, sounds[call], min(first + CALLS.index(call), 128), frame)[_STRIP] = rig.name
    return len(calls)
