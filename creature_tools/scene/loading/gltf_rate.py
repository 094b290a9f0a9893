"""Finds the frame rate that a glTF file was animated at. The format itself only has seconds."""

from __future__ import annotations

import base64
import json
import statistics
import struct
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...wardrobe.mesh_contents import gltf_file

USUAL_RATES = (24, 30, 25, 48, 50, 60, 120)
GLTF_FLOAT = 5126


def key_intervals(path: Path) -> dict[str, list[float]]:
    """For each clip, the seconds between the keys of its densest sampler. Empty if they cannot be read."""
    try:
        document, embedded = split_gltf(path.read_bytes())
        buffers = buffers_of(document, embedded, path.parent)
        found = {}
        for index, clip in enumerate(document.get("animations", [])):
            inputs = [document["accessors"][sampler["input"]] for sampler in clip["samplers"]]
            if inputs:
                times = _times(max(inputs, key=lambda each: each["count"]), document, buffers)
                found[str(clip.get("name", f"Anim_{index}"))] = [
                    b - a for a, b in pairwise(times) if 1e-4 < b - a < 1e6
                ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error):
        return {}  # the importer is the judge of a broken file
    return found


def split_gltf(raw: bytes) -> tuple[dict[str, Any], memoryview]:
    return json.loads(raw[20 : _text_end(raw)] if raw.startswith(b"glTF") else raw), binary_of(raw)


def binary_of(raw: bytes) -> memoryview:
    """The buffer inside a .glb file."""
    return memoryview(raw)[_text_end(raw) + 8 :] if raw.startswith(b"glTF") else memoryview(b"")


def _text_end(raw: bytes) -> int:
    return 20 + struct.unpack_from("<I", raw, 12)[0]


def buffers_of(document: dict[str, Any], embedded: memoryview, folder: Path) -> list[bytes | memoryview]:
    return [_buffer(each.get("uri"), embedded, folder) for each in document.get("buffers", [])]


def _buffer(uri: str | None, embedded: memoryview, folder: Path) -> bytes | memoryview:
    if uri is None:
        return embedded
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    file = gltf_file(folder, uri)
    return file.read_bytes() if file.is_file() else b""


def _times(accessor: dict[str, Any], document: dict[str, Any], buffers: list[bytes | memoryview]) -> Sequence[float]:
    if accessor["componentType"] != GLTF_FLOAT or "bufferView" not in accessor:
        return ()
    view = document["bufferViews"][accessor["bufferView"]]
    start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
    return struct.unpack_from(f"<{accessor['count']}f", buffers[view["buffer"]], start)


def frame_rate(intervals: Sequence[float], fallback: int) -> int:
    """The rate at which keys so far apart fall on whole frames. Sparse keys fit many: `fallback` comes first."""
    if not intervals:
        return fallback
    measured = round(1 / statistics.median(intervals))
    for rate in ([measured] if 20 <= measured <= 240 else []) + [fallback, *USUAL_RATES]:
        frames = [interval * rate for interval in intervals]
        if sum(round(each) >= 1 and abs(each - round(each)) < 0.03 for each in frames) >= 0.9 * len(frames):
            return rate
    return fallback
