import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from PIL import Image

from creature_tools.errors import CreatureError
from creature_tools.jobs import export
from creature_tools.jobs.bird import feathers, wounds
from creature_tools.samples.bird import add_sample_bird, body
from creature_tools.samples.creature import add_sample
from creature_tools.scene import lookup
from creature_tools.scene.assembly import painting
from creature_tools.scene.geometry import meshes
from creature_tools.scene.render import raster
from support import engines
from support.birds import bird, skin_at, skin_of
from support.playing import contents, play
from support.saved import open_rig


def cards():
    """Each card's vertices (rows, columns), from its root, as the sample was built."""
    grids = body.grids()
    starts = np.cumsum([0, *(each.points[..., 0].size for each in grids)])
    return [
        start + np.arange(it.points[..., 0].size).reshape(it.points.shape[:2])
        for start, it in zip(starts, grids)
        if it.feather is not None
    ]


def flutter(part, frames=range(1, 17)):
    """(frames, vertices, 3): what the modifier adds to the skinning."""
    moved = np.array([skin_at(part, each) for each in frames])
    part.modifiers["Feathers"].show_viewport = False
    plain = np.array([skin_at(part, each) for each in frames])
    part.modifiers["Feathers"].show_viewport = True
    return moved - plain


def test_roots_stay_and_long_feathers_move_most():
    rig = add_sample_bird()
    play(rig, "Flap")
    for _ in range(2):
        assert feathers.run(rig, feathers.Settings()).figures["feathers"] == len(cards())
    part = skin_of(rig)
    assert [each.type for each in part.modifiers] == ["ARMATURE", "NODES"]
    moved, points = np.linalg.norm(flutter(part), axis=-1).max(axis=0), meshes.points(part.data)
    assert moved[np.concatenate([each[0] for each in cards()])].max() < 1e-7
    assert not np.delete(moved, np.concatenate([each.ravel() for each in cards()])).any()
    lengths = [np.linalg.norm(points[each[-1]].mean(axis=0) - points[each[0]].mean(axis=0)) for each in cards()]
    assert np.corrcoef(lengths, [moved[each[-1]].mean() for each in cards()])[0, 1] > 0.97
    assert moved.max() == pytest.approx(0.06 * max(lengths), rel=0.15)


@pytest.mark.parametrize("modifier", ["", "MIRROR", "SUBSURF"])
def test_feathers_flutter_across_their_own_plane_whatever_comes_before_the_skinning(modifier):
    rig = add_sample_bird()
    play(rig, "Flap")
    feathers.run(rig, feathers.Settings())
    part = skin_of(rig)
    if modifier:
        part.modifiers.new("Later", modifier)
        part.modifiers.move(2, 0)
    moved = flutter(part, [5])[0]
    part.modifiers["Feathers"].show_viewport = False
    shown = part.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    along = (moved * meshes.read(shown.vertex_normals, "vector", 3)).sum(axis=1)
    # The sines along the normal hold 0.58 of 0.67 of the power.
    assert (along**2).sum() / (moved**2).sum() > 0.75


@pytest.mark.parametrize("kind", ["ball", "finger"])
def test_a_touched_feather_stops_and_lies_flatter(kind):
    rig = add_sample_bird()
    rig.data.pose_position = "REST"
    part = skin_of(rig)
    back = max(
        (it for it in cards() if it.max() < 2000),
        key=lambda it: skin_at(part, 1)[it[-1], 2].mean() - abs(skin_at(part, 1)[it[-1], 1].mean()),
    )
    place = skin_at(part, 1)[back[-1]].mean(axis=0)
    if kind == "ball":
        bpy.ops.object.empty_add(location=place, radius=0.02)
    else:
        bpy.ops.object.armature_add(location=place - (0, 0, 0.04), radius=0.05)
        bpy.context.object.data.bones[0].name = "Index Finger"
    hand = bpy.context.object
    feathers.run(rig, feathers.Settings(hand=hand.name))
    moved = flutter(part)
    assert (
        np.ptp(moved[:, back.ravel()], axis=0).max() < 1e-7 < 1e-3 < np.ptp(moved[:, cards()[-1].ravel()], axis=0).max()
    )
    of_cards = set(np.concatenate([each.ravel() for each in cards()]).tolist())
    faces = [each.vertices[:] for each in part.data.polygons if each.vertices[0] not in of_cards]
    skin = BVHTree.FromPolygons(skin_at(part, 1).tolist(), faces)
    assert skin.find_nearest(place + moved[0, back[-1]].mean(axis=0))[3] < skin.find_nearest(place)[3] - 2e-4
    hand.location.z += 1
    assert np.ptp(flutter(part)[:, back.ravel()], axis=0).max() > 1e-3


def rendered(rig, health, path):
    scene = bpy.context.scene
    if not scene.camera:
        bpy.ops.object.camera_add(location=(0, 0.03, 2))
        scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("White")
        scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 1.05
        bpy.ops.object.light_add(type="SUN")
        bpy.context.object.data.energy = 3
        scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
        scene.render.resolution_x, scene.render.resolution_y, scene.render.film_transparent = 640, 320, True
        scene.view_settings.view_transform = "Standard"
    if health is not None:
        rig["health"] = health
    rig.update_tag()
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    picture = np.array(Image.open(path)) / 255
    return picture[..., 3].sum(), ((picture[..., 0] > 2.5 * picture[..., 1] + 0.1) & (picture[..., 3] > 0.9)).sum()


def test_health_brings_stray_barbs_and_blood_by_degrees(tmp_path):
    rig = add_sample_bird()
    play(rig, "Glide")
    before = rendered(rig, None, tmp_path / "before.png")
    wounds.run(rig, wounds.Settings())
    assert rendered(rig, None, tmp_path / "whole.png")[1] == 0
    wounds.run(rig, wounds.Settings())
    assert not [
        name for name in [*bpy.data.materials.keys(), *bpy.data.images.keys()] if ".00" in name and "wounded" in name
    ]
    (whole, clean), (half, some), (ragged, bloody) = (
        rendered(rig, it, tmp_path / f"{it}.png") for it in (1.0, 0.5, 0.0)
    )
    print(tmp_path, before, whole, half, ragged, clean, some, bloody)
    assert (whole, clean) == pytest.approx(before, rel=0.01, abs=5)
    assert whole <= half < ragged > 1.02 * whole
    assert clean + 50 < some < bloody / 2
    rig["health"] = 1.0
    part = skin_of(rig)
    assert painting.paint(part, {each.name: {"health": 0.0} for each in part.data.materials}, str) == []
    assert rendered(rig, 1.0, tmp_path / "painted.png")[1] == pytest.approx(bloody, rel=0.02)


def test_the_export_has_the_attribute_and_both_maps_and_the_second_has_no_overlaps(tmp_path):
    rig = add_sample_bird()
    feathers.run(rig, feathers.Settings())
    wounds.run(rig, wounds.Settings(health=0.3))
    wounds.run(rig, wounds.Settings())
    assert rig["health"] == 0.3
    mesh = skin_of(rig).data
    corners, uvs = (
        meshes.read(mesh.loop_triangles, "loops", 3, np.int32),
        meshes.read(mesh.uv_layers["Wounds"].data, "uv", 2),
    )
    a, b = np.diff(uvs[corners] @ (1, 1j), axis=1).T
    assert raster.covered(1024 * uvs, corners, (1024, 1024)).mean() == pytest.approx(
        np.abs((a * b.conj()).imag).sum() / 2, rel=0.01
    )
    export.run(rig, export.Settings(str(tmp_path), name="it"))
    engines.in_three(tmp_path / "it.glb")
    document = engines.document_of(tmp_path / "it.glb")
    for primitive in document["meshes"][0]["primitives"]:
        assert {"TEXCOORD_0", "TEXCOORD_1", "COLOR_1"} <= set(primitive["attributes"])
    assert [each.get("alphaMode") for each in document["materials"]].count("MASK") == 1
    assert Image.open(tmp_path / "it.blood.png").size == (512, 512)
    stored = meshes.read(mesh.attributes["feather"].data, "color", 4)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "it.glb"))
    back = next(
        each.data
        for each in bpy.context.selected_objects
        if each.type == "MESH" and len(each.data.color_attributes) > 1
    )
    assert meshes.read(back.color_attributes[1].data, "color", 4)[:, :2].max(axis=0) == pytest.approx(
        stored[:, :2].max(axis=0), abs=0.01
    )


def test_with_no_cards_nothing_flutters_and_nothing_changes(request):
    rig = bird(request, "bird")
    mesh = skin_of(rig).data
    before = contents(), mesh.attributes.keys(), bpy.data.materials.keys()
    with pytest.raises(CreatureError, match="no feather cards"):
        feathers.run(rig, feathers.Settings())
    assert (contents(), mesh.attributes.keys(), bpy.data.materials.keys()) == before


@pytest.mark.parametrize("file", ["", "creatures/horse.glb", "creatures/wolf.fbx", "kits/men/Swat.glb"])
def test_any_creature_can_be_wounded_with_or_without_cards_maps_and_materials(request, file):
    rig = open_rig(request.getfixturevalue("assets") / file) if file else add_sample()
    parts = lookup.meshes_of(rig)
    if not file:
        parts[0].data.materials.clear()
        while parts[0].data.uv_layers:
            parts[0].data.uv_layers.remove(parts[0].data.uv_layers[0])
    assert wounds.run(rig, wounds.Settings(health=0.3)).warnings == []
    bloody = []
    for part in parts:
        (image,) = {material["creature_texture"] for material in part.data.materials}
        uvs = meshes.read(part.data.uv_layers["Wounds"].data, "uv", 2)[
            [list(it.loop_indices)[:3] for it in part.data.polygons]
        ]
        x, y = (uvs.mean(axis=1) * image.size[0]).astype(int).T
        arrives = np.array(image.pixels).reshape(*image.size, 4)[y, x, 0]
        bloody += zip(arrives > 0.3, (face.area for face in part.data.polygons))
    assert 0.02 < np.average([it for it, _ in bloody], weights=[it for _, it in bloody]) < 0.6
