"""Finds the frame rate that a glTF file was animated at. The format itself only has seconds."""

from __future__ import annotations

import statistics
import struct
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from ...wardrobe.gltf_files import GLTF_FLOAT, buffers_of, split_gltf

USUAL_RATES = (24, 30, 25, 48, 50, 60, 120)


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
