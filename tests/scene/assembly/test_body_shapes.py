"""Clothes and props on bodies of other shapes, builds and heights."""

import shutil

import bpy
import numpy as np
import pytest

from creature_tools.jobs.wardrobe import live
from creature_tools.scene.loading import files
from support import kits
from support.characters import add, points, rework, tree, triangles, walking, worn
from support.wardrobes import edit

SHIRT = ("top=shirt", "gender=male")


def drop_shapes():
    for each in (each for each in bpy.data.objects if each.type == "MESH"):
        each.shape_key_clear()


def bursts(rig):
    """The share of the trunk's skin, hidden or not, that lies outside the shirt."""
    body, shirt = worn(rig, "body")[0], worn(rig, "top")[0]
    for each in body.modifiers:
        each.show_viewport = each.type == "ARMATURE"
    skin, cloth = points(body), tree(shirt)
    low, high = np.quantile(points(shirt)[:, 2], (0.1, 0.4))
    trunk = skin[(skin[:, 2] > low) & (skin[:, 2] < high) & [abs(it.co.x) < 0.22 for it in body.data.vertices]]
    assert len(trunk) > 10
    return np.mean([not cloth.ray_cast(each, (each - trunk.mean(axis=0)) * (1, 1, 0))[0] for each in trunk])


def girth(rig, slot):
    return np.ptp(points(worn(rig, slot)[0])[:, 1])


def test_a_shirt_with_no_shape_keys_follows_a_heavy_body_as_its_makers_own_key_does(own):
    rig = add(own, "wrestler", *SHIRT, "weight=1")
    expected, shown = points(worn(rig, "top")[0]), triangles(worn(rig, "body")[0])
    rework(own / "meshes/tops/male_shirt.blend", drop_shapes)
    rig = add(own, "wrestler", *SHIRT, "weight=0")
    growth = np.abs(points(worn(rig, "top")[0]) - expected).max()
    live.change(rig, {"weight": 1})
    assert np.abs(points(worn(rig, "top")[0]) - expected).max() < 0.3 * growth
    assert triangles(worn(rig, "body")[0]) == pytest.approx(shown, rel=0.03)
    assert bursts(rig) == 0


def saved_heavy():
    for keys in (each for each in bpy.data.shape_keys if "weight" in each.key_blocks):
        keys.key_blocks["weight"].value = 1


def made_heavy():
    saved_heavy()
    for each in (each for each in bpy.data.objects if each.type == "MESH"):
        places = [it.co.copy() for it in each.shape_key_add(from_mix=True).data]
        each.shape_key_clear()
        each.data.vertices.foreach_set("co", np.ravel(places))


@pytest.mark.parametrize(("tailor", "made_for"), [(made_heavy, 1), (drop_shapes, 0)])
def test_on_a_body_that_is_saved_heavy_a_shirt_follows_from_the_shape_that_it_was_made_for(own, tailor, made_for):
    rigs = [add(own, "wrestler", *SHIRT, f"weight={each}") for each in (0, 1)]
    expected = [(points(worn(each, "top")[0]), triangles(worn(each, "body")[0])) for each in rigs]
    growth = np.abs(expected[1][0] - expected[0][0]).max()
    rework(own / "meshes/body/male.blend", saved_heavy)
    rework(own / "meshes/tops/male_shirt.blend", tailor)
    for weight, (cloth, shown) in enumerate(expected):
        rig = add(own, "wrestler", *SHIRT, f"weight={weight}")
        assert np.abs(points(worn(rig, "top")[0]) - cloth).max() < (1e-5 if weight == made_for else 0.3 * growth)
        assert triangles(worn(rig, "body")[0]) == pytest.approx(shown, rel=0.03)
        assert bursts(rig) == 0


def test_a_kits_body_keeps_the_shape_that_it_was_saved_in(own, tmp_path):
    rework(own / "meshes/body/male.blend", saved_heavy)
    (kit := tmp_path / "kit").mkdir()
    files.open_file(shutil.copy(own / "meshes/body/male.blend", kit))
    expected = points(bpy.data.objects["male"])
    files.new_file()
    kits.start(tmp_path / "made", kit, count=1)
    (dna,) = (tmp_path / "made/characters").iterdir()
    assert points(worn(add(tmp_path / "made", dna.stem), "body")[0]) == pytest.approx(expected, abs=1e-4)


def test_hiding_goes_by_a_shape_key_that_is_on_in_the_parts_file(own):
    def modelled_elsewhere():
        for part in (each for each in bpy.data.objects if each.type == "MESH"):
            part.shape_key_clear()
            basis, tailored = part.shape_key_add(), part.shape_key_add(name="Tailored")
            tailored.value = 1
            for point in (*basis.data, *part.data.vertices):
                point.co.y += 1

    shown = triangles(worn(add(own, "wrestler", *SHIRT, "weight=0"), "body")[0])
    rework(own / "meshes/tops/male_shirt.blend", modelled_elsewhere)
    assert triangles(worn(add(own, "wrestler", *SHIRT, "weight=0"), "body")[0]) == pytest.approx(shown, rel=0.01)


@pytest.mark.parametrize("is_rigid", [False, True])
def test_a_helmet_grows_with_the_head_and_hair_goes_along(own, is_rigid):
    def big_head():
        body = bpy.data.objects["male"]
        for point in body.data.shape_keys.key_blocks["weight"].data:
            if point.co.z > 1.36:
                point.co.xy *= 1.3
                point.co.z += 0.05

    rework(own / "meshes/body/male.blend", big_head)
    for name in ("hats/helmet", "hair/beard"):
        rework(own / f"meshes/{name}.blend", drop_shapes)
    if is_rigid:
        edit(own / "items/helmet.json", lambda data: data["variants"][0].update(bone="head", offset=[0, -1.33, 0]))
    slight, heavy = (add(own, "wrestler", "gender=male", "hat=helmet", "beard=beard", f"weight={it}") for it in (0, 1))
    growth = np.ptp([girth(each, "hat") for each in (slight, heavy)])
    assert growth == pytest.approx(0.3 * (girth(slight, "hat") if is_rigid else 0.24), rel=0.15)  # 0.24 is the head's
    for slot in ("hat", "beard"):
        tops = [points(worn(each, slot)[0])[:, 2].max() for each in (slight, heavy)]
        assert tops[1] - tops[0] == pytest.approx(0.05, abs=0.01)


@pytest.fixture
def varied(own):
    numbers = {name: {"type": "number", "drives": name} for name in ("height", "build")}
    edit(own / "wardrobe.json", lambda data: data["slots"].update(numbers))
    return own


def test_build_needs_no_shape_key_and_keeps_the_skin_inside_the_clothes(varied):
    rigs = [add(varied, "wrestler", *SHIRT, "weight=0", f"build={each}") for each in (-1, 0, 1.5)]
    slight, usual, heavy = (girth(each, "top") for each in rigs)
    assert slight < 0.92 * usual < 1.2 * usual < heavy
    assert np.ptp([points(worn(each, "body")[0])[:, 2].max() for each in rigs]) < 1e-4
    assert list(map(bursts, rigs)) == [0, 0, 0]


def test_height_scales_the_walk_and_keeps_the_artists_own_scale(varied):
    rig = add(varied, "wrestler")
    usual = walking(rig, "body")
    live.change(rig, {"height": 1.2})
    assert walking(rig, "body") == pytest.approx(1.2 * usual, abs=1e-4)
    rig.scale *= 2
    live.change(rig, {"height": None})
    assert walking(rig, "body") == pytest.approx(2 * usual, abs=1e-4)
