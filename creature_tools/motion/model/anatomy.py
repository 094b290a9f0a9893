"""The one description of a creature that every tool reads, and its stored form."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ... import storage
from ...errors import CreatureError
from ...validation import Field
from ..math import rotations as rot
from ..math.rotations import Floats

VERSION = 1
_LARGEST = 1e9  # of a stored number: far beyond any scene, and its square still fits single precision
Vector = tuple[float, float, float]
Names = tuple[str, ...]
SIDES = ("left", "right")
SURE = 0.75  # a part that is less sure is marked as doubtful


def as_vector(values: Floats) -> Vector:
    x, y, z = (values.round(6) + 0.0).tolist()
    return x, y, z


@dataclass(frozen=True)
class Leg:
    name: str
    bones: Names  # those that fold, from the hip down
    foot: Names = ()  # those that are planted, from the ankle on; none for a leg that ends in a point


@dataclass(frozen=True)
class Arm:
    name: str  # "left" or "right"
    bones: Names  # those that fold, from the shoulder to the wrist
    hand: str | None = None  # the bone that starts at the wrist, if there is one


@dataclass(frozen=True)
class Anatomy:
    """Directions and heights are in armature space. Chains run away from the hips."""

    up: Vector
    facing: Vector
    ground: float
    roots: Names
    spine: Names
    neck: Names = ()
    head: str | None = None
    tail: Names = ()
    legs: tuple[Leg, ...] = ()
    corrected: bool = False  # an artist has changed it, so it is never found anew unasked
    rest_turn: Vector = (0, 0, 0)  # axis times degrees: what turns the rest pose to stand and face as the clips do
    sure: dict[str, float] = field(default_factory=dict, compare=False)  # from 0 to 1, for each part that was found
    arms: tuple[Arm, ...] | None = field(default=None, compare=False)  # None: they are found from the rest

    @property
    def doubtful(self) -> list[str]:
        return [part for part, chance in self.sure.items() if chance < SURE]

    @property
    def rest_up(self) -> Floats:
        return rot.unit(np.array(self.up)) @ self.rest_to_clips()[:3, :3]

    def rest_to_clips(self) -> Floats:
        """(4, 4): `rest_turn` as a transform."""
        return rot.transform(rot.from_vector(np.radians(self.rest_turn)), np.zeros(3))

    def chains(self) -> dict[str, Names]:
        body = {"spine": self.spine, "neck": self.neck, "head": (self.head,) if self.head else (), "tail": self.tail}
        return body | {f"leg '{leg.name}'": leg.bones + leg.foot for leg in self.legs}

    def frame(self, ahead: Floats | None = None) -> Floats:
        """(4, 4) from armature space to one with x ahead, y to the left and the ground at z = 0."""
        up = rot.unit(np.array(self.up))
        left = rot.unit(rot.cross(up, np.array(self.facing) if ahead is None else ahead))
        return rot.transform(np.array([rot.cross(left, up), left, up]), -self.ground * rot.Z)

    def check(self, bones: Names, where: str) -> None:
        """Refuses a description that does not fit an armature with these `bones`."""
        owner: dict[str, str] = {}
        known = set(bones)
        arms = {f"{it.name} arm": it.bones + (it.hand,) * bool(it.hand) for it in self.arms or ()}
        if len(arms) < len(self.arms or ()) or not all(it.bones and it.name in SIDES for it in self.arms or ()):
            raise CreatureError(f"{where}: there can be one arm called 'left' and one 'right', each with some bones.")
        for part, names in {"roots": self.roots, **self.chains(), **arms}.items():
            for name in names:
                if name not in known:
                    near = storage.suggestion(name, bones)
                    raise CreatureError(
                        f"{where}: the armature lacks the bone '{name}', which is in the {part}.{near} "
                        "Correct it, or detect the anatomy again."
                    )
                if name in owner and part not in arms:  # an arm that has been made a leg is just left out
                    raise CreatureError(f"{where}: '{name}' is in the {owner[name]} and in the {part}. Keep it in one.")
                if part != "roots":
                    owner[name] = part
        if not self.spine:
            raise CreatureError(f"{where}: the spine has no bones. Give it at least the hips.")
        if len({leg.name for leg in self.legs}) < len(self.legs):
            raise CreatureError(f"{where}: two legs have the same name. Give each its own.")
        for leg in self.legs:
            if not leg.bones:
                raise CreatureError(f"{where}: leg '{leg.name}' has no bones. Give it some, or remove it.")
        if rot.norm(rot.cross(rot.unit(np.array(self.up)), rot.unit(np.array(self.facing)))) < 0.1:
            raise CreatureError(f"{where}: 'facing' and 'up' must be two different directions.")

    def as_json(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "corrected": self.corrected,
            "up": list(self.up),
            "facing": list(self.facing),
            "ground": self.ground,
            "roots": list(self.roots),
            "spine": list(self.spine),
            "neck": list(self.neck),
            "head": self.head,
            "tail": list(self.tail),
            "legs": [{"name": leg.name, "bones": list(leg.bones), "foot": list(leg.foot)} for leg in self.legs],
            **({"rest_turn": list(self.rest_turn)} if any(self.rest_turn) else {}),
            **({} if self.arms is None else {"arms": [vars(it) | {"bones": list(it.bones)} for it in self.arms]}),
        }

    @staticmethod
    def from_json(data: dict[str, Any], where: str) -> Anatomy:
        entry = Field({"up": [0, 0, 1], "ground": 0} | data, where).versioned(VERSION)
        entry.only("version", "clips", *Anatomy.__dataclass_fields__)
        legs = [each.only(*Leg.__dataclass_fields__) for each in entry.get("legs", []).each()]
        arms = tuple(
            Arm(storage.folded(arm["name"].string()), arm["bones"].strings(), arm.get("hand", "").string() or None)
            for arm in (each.only(*Arm.__dataclass_fields__) for each in entry.get("arms", []).each())
        )
        return Anatomy(
            arms=arms if "arms" in entry else None,
            up=entry["up"].vector(3, _LARGEST),
            facing=entry["facing"].vector(3, _LARGEST),
            ground=float(entry["ground"].number(-_LARGEST, _LARGEST)),
            head=entry.get("head", "").string() or None,
            legs=tuple(
                Leg(
                    leg.get("name", str(number)).string(), leg.get("bones", []).strings(), leg.get("foot", []).strings()
                )
                for number, leg in enumerate(legs, 1)
            ),
            corrected=entry.get("corrected", True).flag(),
            rest_turn=entry.get("rest_turn", [0, 0, 0]).vector(3, _LARGEST),
            sure={part: float(entry["sure"][part].number(0, 1)) for part in entry.get("sure", {}).table()},
            **{chain: entry.get(chain, []).strings() for chain in ("roots", "spine", "neck", "tail")},
        )


@dataclass(frozen=True)
class ClipNotes:
    """An artist's corrections to what is found in one clip. What is left out is found."""

    cycle: tuple[float, float] | None = None  # first frame and closing frame
    stride: float | None = None  # in the scene's units
    stances: dict[str, tuple[tuple[float, float], ...]] = field(default_factory=dict)  # leg: (down, up) frames

    def as_json(self) -> dict[str, Any]:
        stances = {leg: [list(stance) for stance in each] for leg, each in self.stances.items()}
        data = {"cycle": self.cycle and list(self.cycle), "stride": self.stride, "stances": stances}
        return {key: value for key, value in data.items() if value}

    @staticmethod
    def from_json(data: Any, where: str) -> ClipNotes:
        entry = Field(data, where).only("version", *ClipNotes.__dataclass_fields__)
        cycle = entry["cycle"].vector(2, _LARGEST) if "cycle" in entry else None
        if cycle and cycle[1] <= cycle[0]:
            raise CreatureError(f"{where}: 'cycle' must end after it starts.")
        stride = float(entry["stride"].number(-_LARGEST, _LARGEST)) if "stride" in entry else None
        if stride is not None and stride <= 0:
            raise CreatureError(f"{where}: 'stride' must be more than 0.")
        legs = entry.get("stances", {})
        stances = {leg: tuple(each.vector(2, _LARGEST) for each in legs.get(leg, []).each()) for leg in legs.table()}
        return ClipNotes(cycle, stride, stances)


def clip_notes_from_json(data: dict[str, Any], where: str) -> dict[str, ClipNotes]:
    clips = Field(data, where).get("clips", {}).table()
    return {name: ClipNotes.from_json(notes, f"{where}, clip '{name}'") for name, notes in clips.items()}
