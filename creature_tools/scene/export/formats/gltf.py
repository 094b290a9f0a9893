"""Adds clips to a .glb file that has a skeleton and meshes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ....motion.analysis.game.tracks import Clips, Tracks, thinned
from ....motion.math import rotations as rot
from ....motion.math.rotations import Floats
from ....motion.model.skeleton import reachable
from ....wardrobe.gltf_files import GLTF_FLOAT, glb_of, split_gltf
from ..temporary_names import TemporaryNames
from ..tints import use_tints

_Y_UP = rot.quat_from_vector(-np.pi / 2 * rot.X)
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
_APART = "_mesh"
_VIEW_BYTES = 8192  # Godot copies a whole buffer view for each accessor that it reads from it
_PATHS = ("translation", "rotation", "scale")


class GltfModel:
    def __init__(self, path: Path, temporary: TemporaryNames, spares_joints: bool) -> None:
        self._document, binary = split_gltf(path.read_bytes())
        self._binary = bytes(binary)
        for primitive in (each for mesh in self._document.get("meshes", ()) for each in mesh["primitives"]):
            use_tints(primitive["attributes"])
        nodes, names = self._document["nodes"], temporary.names
        children, tops = [node.get("children", []) for node in nodes], {it.get("name"): n for n, it in enumerate(nodes)}
        self._joints: list[list[int]] = []
        self._parts = [{names[each]: tops[each] for each in meshes} for meshes in temporary.meshes]
        for armature, joints in temporary.joints.items():
            below = {nodes[number].get("name"): number for number in reachable(children, [tops[armature]])[1:]}
            self._joints.append([below[name] for name in joints])
        taken = {name for joints in temporary.joints.values() for name in joints} if spares_joints else set()
        names = {number: name + _APART * (name in taken) for number, name in names.items()}
        for each in (each for kind in ("nodes", "meshes", "skins") for each in self._document.get(kind, ())):
            each["name"] = names.get(each.get("name"), each.get("name", ""))
        self._document["scenes"][0] = {"name": "Scene", "nodes": self._document["scenes"][0]["nodes"]}

    def with_clips(self, clips: Clips) -> bytes:
        document, store = dict(self._document), _Store(self._document, len(self._binary))
        if clips:
            document["animations"] = [self._animation(name, tracks, store) for name, tracks in clips.items()]
            document["bufferViews"], document["accessors"] = store.views, store.accessors
        binary = self._binary + store.data
        if binary:
            document["buffers"] = [{"byteLength": len(binary)}]
        return glb_of(document, binary)

    def _animation(self, name: str, figures: Mapping[int, Tracks], store: _Store) -> dict[str, Any]:
        samplers: list[dict[str, int]] = []
        channels, firsts = [], {}

        def add(times: Floats, path: str, values: Floats) -> None:
            keys = thinned(values)
            output = values[keys].reshape(-1, 1) if path == "weights" else values[keys]
            samplers.append({"input": store.add(times[keys, None], True), "output": store.add(output)})

        for figure, tracks in figures.items():
            targets = [(node, path) for path in _PATHS for node in self._joints[figure]] * tracks.moves_joints
            if targets and id(tracks) not in firsts:  # the characters of a crowd share their curves
                firsts[id(tracks)] = len(samplers)
                for path, values in zip(_PATHS, _in_gltf_terms(tracks)):
                    for joint in range(values.shape[1]):
                        add(tracks.times, path, values[:, joint])
            channels += [(firsts[id(tracks)] + number, *target) for number, target in enumerate(targets)]
            for node, values in self._weights(self._parts[figure], tracks):
                channels.append((len(samplers), node, "weights"))
                add(tracks.times, "weights", values)
        links = [{"sampler": sampler, "target": {"node": node, "path": path}} for sampler, node, path in channels]
        return {"name": name, "channels": links, "samplers": samplers}

    def _weights(self, parts: dict[str, int], tracks: Tracks) -> Iterator[tuple[int, Floats]]:
        for part in sorted({part for part, _ in tracks.shapes} & parts.keys()):
            mesh = self._document["meshes"][self._document["nodes"][parts[part]]["mesh"]]
            if shapes := mesh.get("extras", {}).get("targetNames"):
                still: list[float] = mesh.get("weights", [0] * len(shapes))
                rows = [tracks.shapes.get((part, it), value) + 0 * tracks.times for it, value in zip(shapes, still)]
                yield parts[part], np.array(rows).T


def _in_gltf_terms(tracks: Tracks) -> tuple[Floats, Floats, Floats]:
    location, rotation, scale = tracks.local.copy().parts()
    location[:, 0] = rot.rotate(rot.quat_to_matrix(_Y_UP), location[:, 0])
    rotation[:, 0] = rot.quat_multiply(_Y_UP, rotation[:, 0])
    return location, np.roll(rot.quat_continuous(rot.unit(rotation)), -1, axis=-1), scale


class _Store:
    """The accessors and binary data of the clips. Curves that are alike share an accessor."""

    def __init__(self, document: dict[str, Any], start: int) -> None:
        self.accessors = list(document.get("accessors", ()))
        self.data = bytearray()
        self.views = list(document.get("bufferViews", ()))
        self._start = start
        self._known: dict[tuple[bytes, int, bool], int] = {}

    def add(self, values: Floats, are_times: bool = False) -> int:
        values = values.astype("<f4")
        key = values.tobytes(), values.shape[1], are_times
        if key not in self._known:
            self._known[key] = len(self.accessors)
            if not self.data or self.views[-1]["byteLength"] > _VIEW_BYTES:
                self.views.append({"buffer": 0, "byteOffset": self._start + len(self.data), "byteLength": 0})
            view = self.views[-1]
            place = {"bufferView": len(self.views) - 1, "byteOffset": view["byteLength"], "componentType": GLTF_FLOAT}
            view["byteLength"] += len(key[0])
            limits = {"min": values[0].tolist(), "max": values[-1].tolist()} if are_times else {}
            self.accessors.append(place | {"count": len(values), "type": _TYPES[values.shape[1]]} | limits)
            self.data += key[0]
        return self._known[key]
