"""`version_1/kit_wardrobe` is for the sample's meshes. `version_2/characters.blend` is its giant, from Blender 4.2."""

import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

from creature_tools.jobs.job import finish
from creature_tools.jobs.wardrobe import generate, live, wardrobe
from creature_tools.scene.assembly import character
from creature_tools.scene.loading import files
from support.characters import add, points, worn

STORED = Path(__file__).parent


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    finish(wardrobe.steps(str(folder / "people"), wardrobe.Settings("sample")))
    return shutil.copytree(STORED / "version_1/kit_wardrobe", folder / "town")


def shapes(rig):
    bpy.context.view_layer.update()
    return {each["creature_slot"]: points(each) - rig.location for each in rig.children}


def test_a_character_is_the_same_from_its_wardrobe_and_from_its_file(town):
    rig = add(town, "giant")
    fresh = shapes(rig)
    assert (fresh.keys(), rig.scale.z) == ({"body", "top", "off_hand"}, 1.25)
    assert [0, 0, 1, 1] in [list(it) for name, it in worn(rig, "top")[0].items() if name.startswith("paint_")]
    assert len(bpy.data.actions) == 1
    files.open_file(shutil.copy(STORED / "version_2/characters.blend", town.parent))
    rig = bpy.data.objects["giant"]
    assert Path(character.record_of(rig).dna) == town / "characters/giant.json"
    for slot, stored in shapes(rig).items():
        assert np.allclose(stored, fresh[slot], atol=1e-4), slot
    live.change(rig, {"off_hand": None})
    assert (shapes(rig).keys(), rig.scale.z) == ({"body", "top", "hair"}, 1.25)


def test_a_generator_keeps_to_its_ranges_and_avoids_its_pair(town):
    finish(generate.steps(str(town / "generators/crowd.json"), generate.Settings(count=9)))
    made = [json.loads(each.read_text())["values"] for each in town.glob("characters/crowd*.json")]
    assert {(it.get("hair"), it.get("hat")) for it in made} == {("long", None), (None, "helmet"), (None, None)}
    assert all(0.9 <= each["height"] <= 0.95 for each in made)
