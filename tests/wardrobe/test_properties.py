"""Random wardrobes, against a solver that reads the format literally and a list of every combination."""

import itertools
import random

import pytest

from creature_tools.wardrobe.format.items import Item
from creature_tools.wardrobe.generator import plan_crowd
from creature_tools.wardrobe.solver import solve
from support.wardrobes import MESHES, SLOTS, at_random, brute_force, make, write

SEEDS = range(25)


def outcome(wardrobe, own, changes=None):
    solution = solve(wardrobe, Item("someone", wardrobe.path, "person", values=own), changes, strict=False)
    return solution.values(), {slot: getattr(solution.choices[slot].variant, "name", None) for slot in MESHES}


def some_dnas(chance, choices):
    return [{slot: chance.choice(values) for slot, values in choices.items()} for _ in range(30)]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_solver_agrees_with_brute_force_whatever_the_order_of_the_rules(tmp_path, seed):
    items, rules, choices = at_random(chance := random.Random(seed))
    wardrobes = [
        make(tmp_path, SLOTS, items if not turn else {}, chance.sample(rules, len(rules))) for turn in range(4)
    ]
    for own in some_dnas(chance, choices):
        values, winners, _ = brute_force(items, rules, own)
        for wardrobe in wardrobes:
            assert outcome(wardrobe, own) == (values, {slot: each and each["name"] for slot, each in winners.items()})


@pytest.mark.parametrize("seed", SEEDS)
def test_taking_an_override_off_restores_what_was_there(tmp_path, seed):
    items, rules, choices = at_random(chance := random.Random(seed))
    wardrobe = make(tmp_path, SLOTS, items, rules)
    for own, group in itertools.product(some_dnas(chance, choices), ("team", "suit")):
        without = {slot: value for slot, value in own.items() if slot != group}
        assert outcome(wardrobe, own | {group: f"{group}0"}, {group: None}) == outcome(wardrobe, without)


@pytest.mark.parametrize("seed", SEEDS)
def test_counts_are_exact_and_every_look_is_drawn_once(tmp_path, seed):
    items, rules, choices = at_random(chance := random.Random(seed))
    choices = {slot: chance.sample(values, 2) for slot, values in choices.items()}
    weights = {"hat": [3, 1], "dye": [1, 9]} if seed % 2 else {}
    wardrobe, generator = (
        make(tmp_path, SLOTS, items, rules),
        write(tmp_path / "g.json", choices=choices, weights=weights),
    )
    every = (dict(zip(choices, values)) for values in itertools.product(*choices.values()))
    looks = [look for own in every if (look := brute_force(items, rules, own)[2])]
    crowd = plan_crowd(wardrobe, generator, 1000, seed, tmp_path / "out")
    drawn = [brute_force(items, rules, each["values"])[2] for each in crowd.new.values()]
    assert (crowd.possible, crowd.distinct, len(drawn)) == (len(looks), len(set(looks)), len(set(looks)))
    assert set(drawn) == set(looks)
