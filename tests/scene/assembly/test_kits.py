"""From a folder of parts to a crowd."""

import json
import math
import shutil
from collections import Counter

import bpy
import numpy as np
import pytest

from creature_tools import cli
from creature_tools.errors import CreatureError
from creature_tools.jobs.job import finish
from creature_tools.jobs.wardrobe import lint
from creature_tools.scene import compat, lookup
from creature_tools.scene.assembly.kit import reading
from creature_tools.scene.loading import files
from support import kits
from support.characters import add, contents_of, export_as, points, rework, tree, walking, worn
from support.textures import add_vertex_colours
from support.wardrobes import edit, write

thorough = pytest.mark.thorough
MEN = {"Body": "top", "Legs": "legs", "Pants": "legs", "Feet": "feet", "Head": "head", "Backpack": "back"}


def box(*parts):
    found = np.concatenate([points(each) - each.parent.location for each in parts])
    return np.array([found.min(axis=0), found.max(axis=0)])


def dressed(folder, **values):
    write(folder / "characters/it.json", slot="character", values=values)
    return add(folder, "it")


def item_of(report, mesh):
    return next(item.name for item in report.made.items for each in item.variants if mesh in each["meshes"])


def errors(folder):
    return [
        each.message for each in finish(lint.steps(str(folder), lint.Settings())).findings if each.severity == "error"
    ]


def test_parts_with_numbers_for_names_find_their_slots_and_a_broken_file_is_named(sample, tmp_path):
    parts = {"body/male": "body", "tops/male_shirt": "top", "legs/trousers": "legs", "feet/boots": "feet"}
    parts |= {"hats/helmet": "hat", "hats/straw_hat": "hat", "hair/beard": "beard"}
    (kit := tmp_path / "kït 1").mkdir()
    for number, name in enumerate(parts):
        shutil.copyfile(sample / f"meshes/{name}.blend", kit / f"{number}.blend")
        rework(
            kit / f"{number}.blend", lambda: [setattr(it, "name", "x") for it in bpy.data.objects if it.type == "MESH"]
        )
    shutil.copyfile(sample / "meshes/skeleton.blend", kit / "9.blend")
    (kit / "cut.glb").write_bytes(b"glTF")
    before = contents_of(kit)
    report = kits.start(tmp_path / "w", kit, 6)
    assert kits.slots_by_mesh(report) == {f"{number}.blend": slot for number, slot in enumerate(parts.values())}
    assert [(each["file"], "cut off" in each["reason"]) for each in report.as_json()["left_out"]] == [("cut.glb", True)]
    assert contents_of(kit) == before
    assert not [*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.libraries]
    assert errors(tmp_path / "w") == []
    rig = add(tmp_path / "w", "crowd_0001")
    assert np.abs(walking(rig, "feet") - walking(add(sample, "wrestler", "feet=boots"), "feet")).max() < 2e-3
    assert bpy.data.images.load(report.as_json()["sheet"]).size[0] > 7 * 100


@pytest.mark.parametrize("turn", [(0, 0, math.pi), (0, 0, 1), (math.pi / 2, 0, math.pi / 2)])
def test_a_part_that_is_bound_facing_another_way_fits_all_the_same(own, turn):
    def turned():
        for each in (each for each in bpy.data.objects if not each.parent):
            each.rotation_euler, each.location = turn, (1, 2, -5)

    expected = points(worn(add(own, "wrestler", "feet=boots"), "feet")[0])
    rework(own / "meshes/feet/boots.blend", turned)
    assert points(worn(add(own, "wrestler", "feet=boots"), "feet")[0]) == pytest.approx(expected, abs=1e-4)


def test_one_file_with_a_row_of_characters_gives_the_parts_of_each(sample, tmp_path):
    for number, name in enumerate(("body/male", "tops/male_shirt", "legs/trousers", "feet/boots")):
        with bpy.data.libraries.load(str(sample / f"meshes/{name}.blend")) as (held, wanted):
            wanted.objects = held.objects
        for each in wanted.objects:
            bpy.context.scene.collection.objects.link(each)
            each.location.x += 2 * number * (not each.parent)
    files.save_blend(tmp_path / "kit/all.blend")
    files.new_file()
    assert [each.slot for each in kits.start(tmp_path / "w", tmp_path / "kit", 1).made.items] == [
        "body",
        "top",
        "legs",
        "feet",
    ]
    rig = add(tmp_path / "w", "crowd_0001")
    assert [box(*worn(rig, slot))[:, 0].mean() for slot in ("body", "top", "legs", "feet")] == pytest.approx(
        [0] * 4, abs=0.01
    )


def test_a_four_legged_creatures_part_is_refused_by_name(own, tmp_path):
    assert cli.main(["wardrobe", str(tmp_path / "beast"), "--preset", "sample-armour"]) == 0
    beast = json.loads((tmp_path / "beast/items/creature.json").read_text())["variants"][0]["meshes"][0]
    edit(own / "items/trousers.json", lambda data: data["variants"][0].update(meshes=[f"../../beast/meshes/{beast}"]))
    with pytest.raises(CreatureError, match=r"trousers\.json.*another skeleton.*4 legs"):
        add(own, "wrestler")
    assert ["4 legs" in each for each in errors(own) if "skeleton" in each] == [True]


@thorough
def test_the_men_mix_whatever_their_names_units_prefixes_and_facing(assets, tmp_path):
    were = kits.disguised(assets / "kits/men", tmp_path / "kit", split=True, moved=True)
    report = kits.start(tmp_path / "w", tmp_path / "kit", 20)
    assert kits.slots_by_mesh(report) == {file: MEN[was.replace("#", "_").split("_")[-1]] for file, was in were.items()}
    for number in range(1, 21):
        rig = add(tmp_path / "w", f"crowd_{number:04}")
        (feet, legs, top, head) = (box(*worn(rig, slot)) for slot in ("feet", "legs", "top", "head"))
        assert all(lower[1, 2] > upper[0, 2] for lower, upper in ((feet, legs), (legs, top), (top, head)))
        assert (feet[0, 2], np.ptp(top[:, 0]), feet[0, 1]) == pytest.approx((0, 1.68, -0.285), abs=0.015)


@thorough
def test_the_adventurer_faces_as_the_other_men_do(assets, tmp_path):
    kits.start(tmp_path, assets / "kits/men")
    parts = {"top": "adventurer_body", "legs": "adventurer_legs", "feet": "adventurer_feet", "head": "adventurer_head"}
    rig = dressed(tmp_path, **parts, back="backpack")
    for each in (each for part in rig.children for each in part.modifiers):
        each.show_viewport = each.type == "ARMATURE"
    ours = np.concatenate([points(each) for each in rig.children])
    files.open_file(assets / "kits/men/Adventurer.glb")  # whose own pose stands it up
    theirs = np.concatenate([points(each) for each in bpy.data.objects if each.type == "MESH"])
    assert np.sort(ours, axis=0) == pytest.approx(np.sort(theirs, axis=0), abs=2e-3)


@thorough
@pytest.mark.parametrize("is_disguised", [False, True])
def test_the_knight_wears_each_helmet_and_holds_each_weapon(assets, tmp_path, is_disguised):
    kit, names = assets / "kits/knight", {each.stem: each.name for each in sorted((assets / "kits/knight").iterdir())}
    if is_disguised:
        (kit := tmp_path / "kit").mkdir()
        for number, (stem, name) in enumerate(names.items()):
            names[stem], scale = f"{number}.glb", 1 if "Knight" in stem else (1, 100, 0.01)[number % 3]
            kits.converted(assets / "kits/knight" / name, kit / names[stem], scale, number * math.pi / 2)
    report = kits.start(tmp_path / "w", kit)
    assert Counter(each.slot for each in report.made.items) == {"body": 1, "hat": 3, "shoulders": 1, "weapon": 4}
    for hat, weapon, length in (("Helmet1", "Sword", 4.35), ("Helmet2", "Katana", 3.77), ("Helmet3", "Club", 2.83)):
        chosen = {"body": "KnightCharacter", "hat": hat, "weapon": weapon}
        rig = dressed(tmp_path / "w", **{slot: item_of(report, names[stem]) for slot, stem in chosen.items()})
        assert np.ptp(box(*worn(rig, "weapon")), axis=0).max() == pytest.approx(length, rel=0.02)
        helmet, bones = worn(rig, "hat")[0], rig.pose.bones
        head = np.array([it.co for it in worn(rig, "body")[0].data.vertices if it.co.z > 4.9]) + rig.location
        bare = {(*each,) for each in head.tolist() if not tree(helmet).ray_cast(each, (0.01, 0.01, 1), 1)[0]}
        assert len(bare) == 0 < len(head)
        ahead = (
            np.array((bones["Foot.L_end"].head - bones["Foot.L"].head).normalized())
            @ np.array(rig.matrix_world)[:3, :3].T
        )
        corners = points(helmet)
        assert (corners[corners[:, 2].argmin()] - corners.mean(axis=0)) @ ahead > 0.3  # each hangs lowest in front
        if not is_disguised:
            compat.assign(rig, lookup.find_action(rig, "swordAttackJump"))
            bpy.context.scene.frame_set(12)
        assert tree(worn(rig, "weapon")[0]).find_nearest(rig.matrix_world @ bones["Fingers.R"].head)[3] < 0.3


@thorough
def test_the_adventurers_limbs_go_in_pairs_and_each_part_comes_once(assets, tmp_path):
    report = kits.start(tmp_path, assets / "adventurers", 20)
    counts = {"top": 4, "legs": 4, "arms": 4, "head": 5, "hat": 3, "back": 5, "weapon": 11, "off_hand": 10}
    assert Counter(each.slot for each in report.made.items) == counts
    assert {len(it.variants[0]["meshes"]) for it in report.made.items if it.slot in ("arms", "legs")} == {2}
    assert (report.as_json()["clips"], errors(tmp_path)) == (76, [])
    crowd = [json.loads(each.read_text())["values"] for each in (tmp_path / "characters").iterdir()]
    assert len(crowd) == 20
    assert not [each for each in crowd if (each["head"], each["hat"]) == ("rogue_head_hooded", "knight_helmet")]


@thorough
def test_nameless_villagers_keep_to_the_clothes_of_their_own_body(assets, tmp_path):
    were = kits.disguised(assets / "villagers", tmp_path / "kit")
    was = {name.partition("#")[0]: old.partition("#")[0] for name, old in were.items()}
    report = kits.start(tmp_path / "w", tmp_path / "kit", 20)
    files_of = {each.name: was[each.variants[0]["meshes"][0]] for each in report.made.items}
    for path in (tmp_path / "w/characters").iterdir():
        values = json.loads(path.read_text())["values"]
        gender = files_of[values["body"]].split("_")[1]
        kinds = [files_of[values[slot]].split("_")[:3:2] for slot in ("top", "arms", "legs", "feet")]
        assert kinds == [[gender, each] for each in ("Body", "Arms", "Legs", "Feet")]
        assert gender == "Male" or not values["beard"]


@thorough
def test_the_villagers_keep_their_own_skeletons_and_get_a_clip_that_lies_in_a_garments_file(assets, tmp_path):
    report = kits.start(tmp_path, assets / "villagers", 20)
    assert (len(report.made.items), report.as_json()["left_out"], errors(tmp_path)) == (14, [], [])
    rigs = [dressed(tmp_path, body="superhero_full_body", gender=each) for each in ("female", "male")]
    assert [np.ptp(box(*each.children)[:, 0]) for each in rigs] == pytest.approx([1.66, 1.86], abs=0.01)
    assert len(bpy.data.actions) == 1


@thorough
def test_boots_of_another_skeleton_stand_on_the_ground_and_strangers_are_named(assets, tmp_path):
    strangers = ["creatures/horse.glb", "creatures/snake.glb", "adventurers/Mage.glb", "bare/human_mesh.glb"]
    (kit := tmp_path / "kit").mkdir()
    for name in (*strangers, *(f"kits/men/{each}.glb" for each in ("Farmer", "Punk", "Suit"))):
        shutil.copyfile(assets / name, kit / name.split("/")[-1])
    for ending in (".gltf", ".bin"):
        shutil.copyfile(assets / f"villagers/outfits/Male_Peasant_Feet{ending}", kit / f"Male_Peasant_Feet{ending}")
    report = kits.start(tmp_path / "w", kit)
    assert {each["file"] for each in report.as_json()["left_out"]} == {each.split("/")[-1] for each in strangers}
    rig = dressed(tmp_path / "w", top="suit_body", legs="suit_legs", feet="male_peasant_feet", head="suit_head")
    (boots,) = worn(rig, "feet")
    assert (len(rig.data.bones), box(boots)[0, 2]) == (49, pytest.approx(0, abs=0.02))
    rig.pose.bones["UpperLeg.L"].rotation_quaternion = (0.8, 0.6, 0, 0)
    bpy.context.view_layer.update()
    assert tree(boots).find_nearest(rig.matrix_world @ rig.pose.bones["Foot.L"].head)[3] < 0.06


@pytest.mark.parametrize("tint", [1, 0.25])
def test_a_gltf_part_is_read_with_its_strongest_bones_and_its_vertex_colours(own, tint):
    blend = own / "meshes/legs/trousers.blend"
    rework(blend, lambda: add_vertex_colours(bpy.data.objects["trousers"], "Dye", (tint, 1, 1, 1)))
    export_as(blend, ".glb")
    (piece,) = reading.read_file(blend.with_suffix(".glb"), reading.KitColours()).pieces
    files.open_file(blend)
    places = points(whole := bpy.data.objects["trousers"])
    for place, bone in zip(*piece.skin):
        vertex = whole.data.vertices[np.abs(places - place).sum(axis=1).argmin()]
        weights = {whole.vertex_groups[each.group].name: each.weight for each in vertex.groups}
        assert weights[bone] == pytest.approx(max(weights.values()), abs=1e-4)
    assert len(set(piece.skin.bones)) > 2
    assert piece.surface.paint[0, :3] == pytest.approx([tint, 1, 1], abs=0.01)


def test_a_mesh_with_no_surface_is_named_and_the_crowd_does_without(sample, tmp_path):
    (kit := tmp_path / "kit").mkdir()
    shutil.copyfile(sample / "meshes/body/male.blend", kit / "body.blend")
    spoilers = {
        "Helmet": lambda it: setattr(it, "scale", (0, 0, 0)),
        "Sword": lambda it: it.data.vertices.foreach_set("co", np.zeros(24)),
        "Axe": lambda it: setattr(it.data.vertices[0], "co", (math.nan, 0, 0)),
    }
    for name, spoil in spoilers.items():
        files.new_file()
        bpy.ops.mesh.primitive_cube_add()
        spoil(bpy.context.object)
        bpy.ops.wm.save_as_mainfile(filepath=str(kit / f"{name}.blend"), copy=True)
    files.new_file()
    left_out = kits.start(tmp_path / "w", kit, 1).as_json()["left_out"]
    assert {each["file"] for each in left_out if "no surface" in each["reason"]} == {f"{it}.blend" for it in spoilers}
    assert errors(tmp_path / "w") == []


@pytest.mark.parametrize("scale", [(-1, 1, 1), (-2, -2, -2)])
def test_a_part_whose_armature_has_a_negative_scale_is_not_worn_backwards(own, scale):
    def mirrored():
        for each in (each for each in bpy.data.objects if not each.parent):
            each.scale = scale

    expected = points(worn(add(own, "wrestler", "feet=boots"), "feet")[0])
    rework(own / "meshes/feet/boots.blend", mirrored)
    (boots,) = worn(add(own, "wrestler", "feet=boots"), "feet")
    assert points(boots) == pytest.approx(expected, abs=1e-4)
    assert sum(each.area * each.normal.dot(each.center) for each in boots.data.polygons) > 0


def test_a_rider_and_not_his_mount_is_the_character(assets, tmp_path):
    (kit := tmp_path / "kit").mkdir()
    for name in ("creatures/horse.glb", "kits/knight/KnightCharacter.fbx"):
        shutil.copy(assets / name, kit)
    assert kits.slots_by_mesh(kits.start(tmp_path / "made", kit)) == {"KnightCharacter.fbx": "body"}


def test_a_kit_of_hats_alone_makes_no_empty_character_and_says_that_it_has_no_body(sample, tmp_path):
    report = kits.start(tmp_path / "made", sample / "meshes/hats", count=9)
    hats = [json.loads(each.read_text())["values"].get("hat") for each in (tmp_path / "made/characters").iterdir()]
    assert sorted(map(str, hats)) == ["fur_hat", "helmet", "straw_hat"]
    assert "no body" in " ".join(report.lines())
