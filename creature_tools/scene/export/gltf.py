"""Adds clips to a .glb file that has a skeleton and meshes."""

from __future__ import annotations

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

from ...motion import rotations as rot
from ...motion.game.tracks import Tracks, thinned
from ...motion.rotations import Floats

_Y_UP = rot.quat_from_vector(-np.pi / 2 * rot.X)
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
_FLOAT = 5126


class GltfModel:
    def __init__(self, path: Path, names: dict[str, str], joints: tuple[str, ...]) -> None:
        raw = path.read_bytes()
        length = struct.unpack_from("<I", raw, 12)[0]
        self._document, self._binary = json.loads(raw[20 : 20 + length]), raw[28 + length :]
        nodes = self._document["nodes"]
        number_of = {node.get("name"): number for number, node in enumerate(nodes)}
        self._joints = [number_of[name] for name in joints]
        self._parts = {name: number_of[stand_in] for stand_in, name in names.items() if stand_in in number_of}
        for each in (each for kind in ("nodes", "meshes", "skins") for each in self._document.get(kind, ())):
            each["name"] = names.get(each.get("name"), each.get("name", ""))
        self._document["scenes"][0] = {"name": "Scene", "nodes": self._document["scenes"][0]["nodes"]}

    def with_clips(self, clips: dict[str, Tracks]) -> bytes:
        document, store = dict(self._document), _Store(self._document)
        if clips:
            document["animations"] = [self._animation(name, tracks, store) for name, tracks in clips.items()]
            view = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(store.data)}
            document["bufferViews"] = [*document.get("bufferViews", ()), view]
            document["accessors"] = store.accessors
        binary = self._binary + store.data
        if binary:
            document["buffers"] = [{"byteLength": len(binary)}]
        text = json.dumps(document, separators=(",", ":")).encode()
        chunks = [(text + b" " * (-len(text) % 4), b"JSON"), (binary, b"BIN\0")]
        body = b"".join(struct.pack("<I", len(data)) + kind + data for data, kind in chunks if data)
        return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body

    def _animation(self, name: str, tracks: Tracks, store: _Store) -> dict[str, Any]:
        location, rotation, scale = tracks.local.copy().parts()
        location[:, 0] = rot.rotate(rot.quat_to_matrix(_Y_UP), location[:, 0])
        rotation[:, 0] = rot.quat_multiply(_Y_UP, rotation[:, 0])
        rotation = np.roll(rot.quat_continuous(rot.unit(rotation)), -1, axis=-1)
        curves = [
            (node, path, values[:, joint])
            for path, values in (("translation", location), ("rotation", rotation), ("scale", scale))
            for joint, node in enumerate(self._joints)
        ]
        samplers, channels = [], []
        for node, path, values in curves + self._weights(tracks):
            keys = thinned(values)
            output = values[keys].reshape(-1, 1) if path == "weights" else values[keys]
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            samplers.append({"input": store.add(tracks.times[keys, None], True), "output": store.add(output)})
        return {"name": name, "channels": channels, "samplers": samplers}

    def _weights(self, tracks: Tracks) -> list[tuple[int, str, Floats]]:
        curves = []
        for part in sorted({part for part, _ in tracks.shapes} & self._parts.keys()):
            mesh = self._document["meshes"][self._document["nodes"][self._parts[part]]["mesh"]]
            if shapes := mesh.get("extras", {}).get("targetNames"):
                still: list[float] = mesh.get("weights", [0] * len(shapes))
                rows = [
                    tracks.shapes.get((part, shape), value) + 0 * tracks.times for shape, value in zip(shapes, still)
                ]
                curves.append((self._parts[part], "weights", np.array(rows).T))
        return curves


class _Store:
    """The clips' numbers. Curves that are alike share an accessor."""

    def __init__(self, document: dict[str, Any]) -> None:
        self.accessors = list(document.get("accessors", ()))
        self.data = bytearray()
        self._view = len(document.get("bufferViews", ()))
        self._known: dict[tuple[bytes, int, bool], int] = {}

    def add(self, values: Floats, are_times: bool = False) -> int:
        values = values.astype("<f4")
        key = values.tobytes(), values.shape[1], are_times
        if key not in self._known:
            self._known[key] = len(self.accessors)
            place = {"bufferView": self._view, "byteOffset": len(self.data), "componentType": _FLOAT}
            limits = {"min": values[0].tolist(), "max": values[-1].tolist()} if are_times else {}
            self.accessors.append(place | {"count": len(values), "type": _TYPES[values.shape[1]]} | limits)
            self.data += key[0]
        return self._known[key]
