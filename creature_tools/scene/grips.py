"""Where hands hold a weapon. That is stored on the weapon, so a new weapon needs no new animation."""

from __future__ import annotations

import json
from typing import Any

from .. import storage
from ..errors import CreatureError

VERSION = 1
GRIPS = "creature_grips"
Grips = dict[str, dict[str, list[float]]]  # by hand: its "place" in the weapon's space, and perhaps its "rotation"


def grips_of(weapon: Any) -> Grips:
    text, where = weapon.get(GRIPS), f"'{GRIPS}' of '{weapon.name}'"
    if not isinstance(text, str):
        return {}
    data = storage.parse_json(text, where)
    storage.check_version(data, where, VERSION)
    storage.check_keys(data, ("version", "left", "right"), where)
    grips = {hand: grip for hand, grip in data.items() if hand != "version"}
    for grip in grips.values():
        fits = isinstance(grip, dict) and _are_numbers(grip.get("place"), 3)
        if not (fits and _are_numbers(grip.get("rotation", [1, 0, 0, 0]), 4)):
            raise CreatureError(f"{where} is damaged. Store the grips again.")
    return grips


def _are_numbers(values: Any, count: int) -> bool:
    return isinstance(values, list) and len(values) == count and all(type(each) in (int, float) for each in values)


def store_grips(weapon: Any, grips: Grips) -> None:
    weapon[GRIPS] = json.dumps({"version": VERSION, **grips})


def set_places(weapon: Any, places: dict[str, tuple[float, ...]]) -> None:
    """Leaves the weapon as it is if there are none."""
    if places:
        store_grips(weapon, {hand: {"place": list(place)} for hand, place in places.items()})
