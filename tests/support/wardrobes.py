"""Small wardrobes on disk: written by hand, or at random with an independent solver to check them."""

import itertools
import json
import math

from creature_tools.wardrobe.format.wardrobe import Wardrobe


def write(path, **data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"version": 1, **data}), encoding="utf-8")
    return path


def edit(path, change):
    data = json.loads(path.read_text(encoding="utf-8"))
    change(data)
    path.write_text(json.dumps(data), encoding="utf-8")


def variant(name, *tags, **more):
    return {"name": name, "meshes": [f"{name}.glb"], "tags": list(tags), **more}


def make(folder, slots, items, rules=(), **more):
    for name, item in items.items():
        write(folder / "items" / f"{name}.json", **item)
    return Wardrobe(write(folder / "wardrobe.json", name="person", slots=slots, rules=list(rules), **more))


MESHES, TAGS, GENDERS = ("body", "hat", "top", "legs"), ("a", "b", "c"), ("f", "m")
GROUPS = {"team": ("suit", "top", "legs", "dye"), "suit": ("top", "legs", "dye")}
_MESH, _DYE = {"type": "mesh"}, {"type": "material", "parameters": {"main": "number"}}
SLOTS = {
    "gender": {"type": "enum", "values": list(GENDERS)},
    "up": {"type": "boolean"},
    "hat": _MESH,
    "body": {"type": "mesh", "required": True},
    "team": {
        "type": "group",
        "slots": {"suit": {"type": "group", "slots": {"top": _MESH, "legs": _MESH, "dye": _DYE}}},
    },
}


def at_random(chance):
    """Items, rules without circles, and each slot's choices."""
    choices = {slot: [f"{slot}0", f"{slot}1", None] for slot in (*MESHES, "dye", *GROUPS)}
    items = {f"dye{number}": {"slot": "dye", "values": {"main": number}} for number in range(2)}
    for slot, number in itertools.product(MESHES, range(2)):
        variants = [
            {
                **variant(f"v{each}", *chance.sample(TAGS + GENDERS, chance.randint(0, 3))),
                "meshes": [f"{chance.randrange(5)}.glb"],
            }
            for each in range(chance.randint(1, 3))
        ]
        dyed = {"materials": {"M": {"Roughness": "$dye.main"}}} if chance.random() < 0.4 else {}
        items[f"{slot}{number}"] = {"slot": slot, "variants": variants, **dyed}
    for (group, below), number in itertools.product(GROUPS.items(), range(2)):
        values = {slot: chance.choice(choices[slot]) for slot in chance.sample(below, chance.randint(1, 3))}
        items[f"{group}{number}"] = {"slot": group, "values": values}
    choices |= {"gender": list(GENDERS), "up": [False, True]}
    order, rules = chance.sample(MESHES, len(MESHES)), [{"require_enum": "gender"}]
    for _ in range(chance.randint(1, 6)):
        place, effect = chance.randrange(len(order)), chance.choice(["require", "reject", "reject", "bonus", "bonus"])
        rule = {effect: chance.choice(TAGS), "in": order[place], "score": chance.choice([0.1, 0.2, 0.3, -1])}
        asked = chance.choice(list(choices))
        tests = [None, {"slot": asked, "is": chance.choice(choices[asked])}]
        tests += [{"slot": earlier, "has": chance.choice(TAGS)} for earlier in order[:place]]
        rules.append(rule | ({"if": test} if (test := chance.choice(tests)) else {}))
    return items, rules, choices


def brute_force(items, rules, own):
    """The format read literally: each slot's value, each mesh slot's winner, and the look (None if impossible)."""
    values = dict(own)
    for slot in GROUPS["team"]:
        for group in ("suit", "team"):  # the higher one last
            if slot in GROUPS[group] and values.get(group):
                values[slot] = items[values[group]]["values"].get(slot, values.get(slot))

    def won(slot):
        scores = {}
        for index, each in enumerate(items[values[slot]]["variants"] if values.get(slot) else []):
            tags, mine = set(each["tags"]), [rule for rule in rules if rule.get("in") == slot and holds(rule.get("if"))]
            fits = values["gender"] in tags or not tags & set(GENDERS)
            if fits and not any(
                rule.get("reject") in tags or rule.get("require", "") not in {"", *tags} for rule in mine
            ):
                scores[index] = math.fsum(rule["score"] for rule in mine if rule.get("bonus") in tags)
        return items[values[slot]]["variants"][max(scores, key=scores.get)] if scores else None

    def holds(test):
        if test and "has" in test:
            return test["has"] in (won(test["slot"]) or {"tags": []})["tags"]
        return not test or values.get(test["slot"]) == test["is"]

    winners = {slot: won(slot) for slot in MESHES}
    if not winners["body"] or any(values.get(slot) and not winners[slot] for slot in MESHES):
        return values, winners, None
    dyes = {
        slot: values.get("dye") if each and "materials" in items[values[slot]] else None
        for slot, each in winners.items()
    }
    return values, winners, tuple(each and (each["meshes"][0], dyes[slot]) for slot, each in winners.items())
