"""Each engine's conventions, from `presets/engines`, and what it makes of a name."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ... import storage
from ...validation import read_versioned

VERSION = 1


@dataclass(frozen=True)
class Engine:
    format: str
    additive: str  # "rest", "first_frame" or "full": docs/export.md tells them apart
    fbx_up: str
    fbx_units_per_metre: float
    at_origin: bool
    lod_files: bool  # each level of detail is a file of its own
    spares_joints: bool  # it would rename a joint that is called as a mesh is
    tints_fbx: bool  # it multiplies every material of an FBX mesh by the first vertex colours
    not_in_names: str  # a pattern: each match becomes "_"
    loop_hint: str  # a pattern for what the engine would take out of a name
    loop_suffix: str  # on a track's name, it makes the engine loop it

    def clip_name(self, name: str) -> str:
        name = re.sub(self.loop_hint, "", name) if self.loop_hint else name
        return (re.sub(self.not_in_names, "_", name) if self.not_in_names else name) or "_"


def engine_named(name: str) -> Engine:
    return Engine(**read_versioned(storage.SHIPPED / "engines" / f"{name}.json", VERSION)["settings"].table())
