"""What the tools tell an engine. Each stores its facts here, and the export copies them into its manifest."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import bpy
import numpy as np

from ... import storage
from ...motion import rotations as rot
from ...motion.rotations import Floats
from .belongings import OURS

VERSION = 1
ROLE, SECTIONS = f"{OURS}role", f"{OURS}sections"


@dataclass(frozen=True)
class Role:
    """What a clip is for. Unlike a recipe, it stays when the clip is renamed or edited."""

    kind: str  # such as "start", "slope" or "recoil"
    loop: bool
    # Its position in each blend space, by the kind of space: "direction", "speed", "slope"...
    # Clips share a space when they also have the same `creature_source`.
    spaces: dict[str, list[float]] = field(default_factory=dict)
    # Plain JSON. A length or speed is in the scene's units, under a key that ends in "_length" or "_speed",
    # so that an export can resize it.
    details: dict[str, Any] = field(default_factory=dict)

    def on_path(self, moves: Floats) -> Role:
        """With the way over the ground (frames, 4, 4) in armature space, which a rig with no root cannot show."""
        place, turn, _ = rot.decompose(moves)
        return replace(self, details=self.details | {"path": (np.c_[place, turn].round(6) + 0).tolist()})

    def path(self, frames: int) -> Floats | None:
        """None if it has none, or if the clip has been given another length since."""
        rows = np.array(self.details.get("path", ()), float)
        return rot.compose(rows[:, :3], rot.unit(rows[:, 3:]), np.ones(3)) if len(rows) == frames else None


def set_role(clip: bpy.types.Action, role: Role) -> None:
    clip[ROLE] = json.dumps({"version": VERSION, **asdict(role)})


def role_of(clip: bpy.types.Action) -> Role | None:
    data = _stored(clip, ROLE)
    return Role(**{name: data[name] for name in Role.__dataclass_fields__}) if data else None


def set_section(rig: bpy.types.Object, name: str, facts: dict[str, Any]) -> None:
    """Facts about the whole creature, such as its calls. Lengths are marked as in a role's details."""
    rig[SECTIONS] = json.dumps({"version": VERSION, "sections": sections_of(rig) | {name: facts}})


def sections_of(rig: bpy.types.Object) -> dict[str, dict[str, Any]]:
    return _stored(rig, SECTIONS).get("sections", {})


def _stored(owner: bpy.types.ID, key: str) -> dict[str, Any]:
    text, where = owner.get(key), f"'{key}' of '{owner.name}'"
    if not isinstance(text, str):
        return {}
    data = storage.parse_json(text, where)
    storage.check_version(data, where, VERSION)
    return data
