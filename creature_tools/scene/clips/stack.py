"""Keeps a clip and its layers on the rig as ordinary NLA tracks, of which one stack is heard at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import bpy

from .. import compat
from .playback import Layer, add_strip, fit_strip, play_plainly

_BASE, _LAYER = "Base: ", "Layer: "


def _tracks(rig: bpy.types.Object, kind: str | tuple[str, ...]) -> list[Any]:
    tracks = rig.animation_data.nla_tracks if rig.animation_data else ()
    return [track for track in tracks if track.name.startswith(kind) and track.strips and track.strips[0].action]


def shown_base(rig: bpy.types.Object) -> bpy.types.Action | None:
    """Cheap enough to draw."""
    return next((track.strips[0].action for track in _tracks(rig, _BASE) if not track.mute), None)


def layer_tracks(rig: bpy.types.Object, base: bpy.types.Action) -> list[Any]:
    """Those between the track of `base` and the next base's, lowest first. Cheap enough to draw."""
    found, under = [], None
    for track in _tracks(rig, (_BASE, _LAYER)):
        if track.name.startswith(_BASE):
            under = track.strips[0].action
        elif under == base:
            found.append(track)
    return found


def put(rig: bpy.types.Object, base: bpy.types.Action, layers: Sequence[bpy.types.Action]) -> list[Any]:
    """Makes the tracks that are missing, muted, and returns all. One that is there keeps its weight and its keys."""
    if not rig.animation_data:
        rig.animation_data_create()
    start, end = base.frame_range
    frames = start, max(end, start + 1)
    tracks = [_track(Layer(rig, base, frames), _BASE, _tracks(rig, _BASE), None)]
    for layer in layers:
        others = layer_tracks(rig, base)
        own = start, max(frames[1], layer.frame_range[1])
        tracks.append(_track(Layer(rig, layer, own, blend="COMBINE"), _LAYER, others, (others or tracks)[-1]))
    return tracks


def _track(layer: Layer, kind: str, choices: list[Any], after: Any) -> Any:
    if track := next((each for each in choices if each.strips[0].action == layer.action), None):
        fit_strip(track.strips[0], layer)
        return track
    track = add_strip(layer, kind + layer.action.name, after)
    track.mute = True
    if kind == _LAYER:
        set_weight(track.strips[0], 1)
    return track


def set_weight(strip: Any, weight: float) -> None:
    """Influence counts only when it is "animated", and the key that this inserts would override the slider."""
    strip.use_animated_influence = True
    strip.fcurves.find("influence").keyframe_points.clear()
    strip.influence = weight


def show(rig: bpy.types.Object, base: bpy.types.Action, layers: Sequence[bpy.types.Action]) -> list[str]:
    """Plays `base` with these layers and nothing else. Returns the names of the artist's tracks that it muted."""
    heard = put(rig, base, layers)
    muted = show_clip(rig, None)
    for track in heard:
        track.mute = False
    return muted


def show_again(rig: bpy.types.Object, base: bpy.types.Action) -> list[str]:
    """Plays `base` with its newest layer."""
    return show(rig, base, [track.strips[0].action for track in layer_tracks(rig, base)[-1:]])


def show_clip(rig: bpy.types.Object, clip: bpy.types.Action | None) -> list[str]:
    """Plays `clip` alone, as the active action."""
    data = rig.animation_data or rig.animation_data_create()
    muted = [each.name for each in data.nla_tracks if not each.mute and not each.name.startswith((_BASE, _LAYER))]
    if data.action and data.action != clip and not data.action.library:
        data.action.use_fake_user = True
    play_plainly(data)
    compat.assign(rig, clip)
    rig.update_tag(refresh={"TIME"})
    return muted


def heard(rig: bpy.types.Object) -> list[int]:
    """Changes when anything else plays."""
    data = rig.animation_data
    strips = [strip for track in data.nla_tracks if not track.mute for strip in track.strips] if data else []
    return [each.action.session_uid for each in (*strips, data) if each and each.action]
