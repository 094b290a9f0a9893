"""Finds a bird's feather cards, and flutters them."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from .... import storage
from ....errors import CreatureError
from ....hints import hinted
from ....scene import lookup
from ....scene.bird import plumage
from ....scene.bird.plumage import Capsule, Plumage
from ....scene.level import surroundings
from ....storage import folded
from ...job import Steps
from ...report import Outcome
from ...results import Results
from . import Settings

_FEWEST = 3  # cards: fewer are stray pieces, and no plumage
_FINGERS = ("finger", "thumb", "index", "middle", "ring", "pinky", "little")
_PALM_END = 0.501  # of its length, from 0.5: a palm is a ball, but a capsule needs two ends
_FINGER_RADIUS = 0.35  # of a finger bone's length, which is about as thick as a gloved finger


def plumages(rig: bpy.types.Object, material: str) -> list[Plumage]:
    """Of each mesh, whether or not it has cards."""
    parts: list[Any] = list({each.data: each for each in lookup.meshes_of(rig)}.values())
    for part in parts:
        if part.mode == "EDIT" or part.library or part.data.library:
            raise CreatureError(f"'{part.name}' is linked or in Edit Mode. Make it local, and go to Object Mode.")
    known = {each.name for part in parts for each in part.data.materials if each}
    if material and folded(material) not in map(folded, known):
        raise CreatureError(f"'{rig.name}' has no material '{material}'. It has {storage.listed(sorted(known))}.")
    return [Plumage(part, material) for part in parts if part.data.polygons]


def _feathered(rig: bpy.types.Object, material: str) -> list[Plumage]:
    found = plumages(rig, material)
    if sum(len(each.cards) for each in found) < _FEWEST:
        raise CreatureError(f"'{rig.name}' has no feather cards. Model each feather as a small flat piece of its own.")
    return [each for each in found if len(each.cards)]


def make(results: Results, settings: Settings) -> Steps[Outcome]:
    rig = results.rig
    capsules = [
        it for name in settings.hand for it in _capsules(surroundings.find_object(results.objects, name, "a hand"))
    ]
    found = _feathered(rig, settings.material)
    for each in found:
        plumage.require_untouched(each.part, settings.replace)
    yield 0.7
    results.install()
    for number, each in enumerate(found):
        longest = float(each.cards.from_root.max())
        each.store(longest, int(settings.seed) + number)
        plumage.add_flutter(each.part, settings.amount / 100 * longest, settings.frequency, capsules)
    count = sum(len(each.cards) for each in found)
    return Outcome(rig.name, f"{count} feathers flutter.", {"feathers": count, "capsules": len(capsules)}, [])


def _capsules(hand: Any) -> list[Capsule]:
    """An armature's fingers and palms: bones that are called so, or all of them. Any other object is a ball."""
    scale, up = max(map(abs, hand.matrix_world.to_scale())), np.array([0.0, 1, 0])
    if hand.type != "ARMATURE":
        radius = hand.empty_display_size * scale if hand.type == "EMPTY" else max(hand.dimensions) / 2
        return [(hand, "", 0 * up, 1e-3 * radius / scale * up, radius)]
    bones = [each for each in hand.data.bones if each.use_deform]
    palms = [each for each in bones if hinted(each.name, "hand", "palm") and not hinted(each.name, *_FINGERS)]
    fingers = [each for each in bones if hinted(each.name, *_FINGERS) or set(each.parent_recursive) & set(palms)]
    if not (palms or fingers):
        palms, fingers = bones[:1], bones[1:]
    balls = [(hand, it.name, 0.5 * it.length * up, _PALM_END * it.length * up, 0.5 * it.length * scale) for it in palms]
    return balls + [
        (hand, it.name, 0 * up, it.length * up, _FINGER_RADIUS * it.length * scale) for it in fingers if it not in palms
    ]
