"""Merged characters, as Cycles renders them and as their files say."""

import math

import bpy
import numpy as np
import pytest
from mathutils.kdtree import KDTree

from creature_tools import cli
from creature_tools.scene.loading import files
from creature_tools.scene.materials import pixels_of
from support import engines
from support.characters import points, rework
from support.textures import add_vertex_colours

PASSES = ("Base Color", "Roughness", "Metallic", "Emission Color", "Normal")


def assemble(dna, out, *more):
    assert cli.main(["assemble", str(dna), "--out", str(out), "--no-clips", *more]) == 0
    return out


def rendered(path, size=96):
    """From the front, unlit: each of a shader's inputs in turn."""
    files.open_file(path)
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    scene.render.resolution_x = scene.render.resolution_y = size
    scene.render.film_transparent, scene.render.image_settings.file_format = True, "OPEN_EXR"
    scene.render.threads_mode, scene.render.threads = "FIXED", 1
    bpy.ops.object.camera_add(location=(0, -5, 0.95), rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2
    pictures = []
    for name in PASSES:
        for tree in (each.node_tree for each in bpy.data.materials if each.users and each.node_tree):
            show(tree, name)
        scene.render.filepath = str(path.with_name(f"{path.stem}{name}.exr"))
        files.call_operator(bpy.ops.render.render, write_still=True)
        pictures.append(pixels_of(bpy.data.images.load(scene.render.filepath)))
    return np.array(pictures)


def show(tree, name):
    def feed(target, source):
        if source.is_linked:
            tree.links.new(source.links[0].from_socket, target)
        elif target.type == "VALUE":
            target.default_value = source.default_value
        else:
            target.default_value = [*np.resize(np.array(source.default_value), 3), 1]

    shader = next(each for each in tree.nodes if each.type == "BSDF_PRINCIPLED")
    light, clear, mix = (tree.nodes.new(f"ShaderNode{each}") for each in ("Emission", "BsdfTransparent", "MixShader"))
    feed(light.inputs[0], shader.inputs[name])
    feed(mix.inputs[0], shader.inputs["Alpha"])
    if name == "Normal" and not shader.inputs[name].is_linked:
        tree.links.new(tree.nodes.new("ShaderNodeNewGeometry").outputs["Normal"], light.inputs[0])
    if name == "Emission Color":
        feed(light.inputs[1], shader.inputs["Emission Strength"])
    tree.links.new(clear.outputs[0], mix.inputs[1])
    tree.links.new(light.outputs[0], mix.inputs[2])
    tree.links.new(mix.outputs[0], next(each for each in tree.nodes if each.type == "OUTPUT_MATERIAL").inputs[0])


def differences(before, after):
    """For each pass, the mean over the figure."""
    figure = before[0, ..., 3] > 0
    assert figure.mean() > 0.08
    return np.abs(before - after)[:, figure].mean(axis=(1, 2))


def glassy_glowing_and_woven():
    trousers = bpy.data.objects["trousers"]
    tree = trousers.active_material.node_tree
    inputs, weave = tree.nodes["Principled BSDF"].inputs, tree.nodes.new("ShaderNodeTexImage")
    inputs["Alpha"].default_value, inputs["Metallic"].default_value = 0.5, 0.7
    inputs["Emission Strength"].default_value = 3
    weave.image = bpy.data.images.new("Weave", 64, 64)
    weave.image.generated_type = "COLOR_GRID"
    weave.image.pixels[0] = 0
    weave.image.pack()
    tree.links.new(weave.outputs[0], inputs["Emission Color"])
    for corner in trousers.data.uv_layers[0].uv:
        corner.vector = corner.vector * 2.5 - corner.vector.__class__((3, 1))


def test_a_merged_character_is_two_draw_calls_and_looks_the_same(own, tmp_path):
    rework(own / "meshes/legs/trousers.blend", glassy_glowing_and_woven)
    dna, changes = (
        own / "characters/red_guard.json",
        ("--set", "suit=null", "team=null", "shield=null", "legs=trousers"),
    )
    changes += ("top=tabard", "logo=sun", "palette=red", "hat=helmet")
    before = rendered(assemble(dna, tmp_path / "parts.blend", *changes))
    document = engines.document_of(assemble(dna, tmp_path / "merged.glb", "--merge", *changes))
    assert [len(each["primitives"]) for each in document["meshes"]] == [2]
    assert sorted(each.get("alphaMode", "OPAQUE") for each in document["materials"]) == ["BLEND", "OPAQUE"]
    assert before[PASSES.index("Emission Color"), ..., :3].max() > 1
    assert differences(before, rendered(tmp_path / "merged.glb")).max() < 0.004


def test_cloth_that_fades_by_its_vertex_colours_does_so_when_merged(own, tmp_path):
    def fading():
        trousers = bpy.data.objects["trousers"]
        colours = [(1, 0.5, 0, np.clip(each.co.z - 0.2, 0, 1)) for each in trousers.data.vertices]
        add_vertex_colours(trousers, "Hem", colours, feeds=["Alpha"])

    def painted():
        add_vertex_colours(next(each for each in bpy.data.objects if each.type == "MESH"), "Dye", (0.1, 0.2, 0.9, 0.5))

    rework(own / "meshes/legs/trousers.blend", fading)
    for each in (own / "meshes/tops").glob("*shirt.blend"):
        rework(each, painted)
    before = rendered(assemble(own / "characters/farmer.json", tmp_path / "parts.blend"))
    merged = assemble(own / "characters/farmer.json", tmp_path / "merged.glb", "--merge")
    assert sorted(it.get("alphaMode", "") for it in engines.document_of(merged)["materials"]) == ["", "BLEND"]
    assert differences(before, rendered(merged)).max() < 0.004


def test_skin_is_tucked_under_a_hem_as_it_is_before_merging(shared, tmp_path):
    def places(name, *more):
        changes = ("--set", "gender=male", "top=ranger_top", "beard=full_beard")
        files.open_file(
            assemble(shared / "wardrobes/villagers/characters/farmer.json", tmp_path / name, *more, *changes)
        )
        return np.concatenate([points(each) for each in bpy.context.scene.objects if each.type == "MESH"])

    before, after = places("parts.blend"), places("merged.blend", "--merge")
    tree = KDTree(len(before))
    for number, each in enumerate(before):
        tree.insert(each, number)
    tree.balance()
    assert max(tree.find(each)[2] for each in after) < 1e-5


def test_no_colour_bleeds_into_another_down_to_the_fourth_mip_level(sample, tmp_path):
    def sampled(pixels, uv):
        place = uv * pixels.shape[1::-1] - 0.5
        corners = [
            np.clip(np.floor(place).astype(int) + it, 0, np.subtract(pixels.shape[1::-1], 1)) for it in np.ndindex(2, 2)
        ]
        return np.array([pixels[each[:, 1], each[:, 0]] for each in corners])

    files.open_file(assemble(sample / "characters/trapper.json", tmp_path / "it.glb", "--merge"))
    (mesh,) = (each.data for each in bpy.data.objects if each.type == "MESH")
    shader = mesh.materials[0].node_tree.nodes["Principled BSDF"]
    pixels, uv = (
        pixels_of(shader.inputs[0].links[0].from_node.image),
        np.array([it.vector for it in mesh.uv_layers[0].uv]),
    )
    sharp = sampled(pixels, uv)
    assert len(np.unique(sharp[0], axis=0)) > 4
    for _ in range(4):
        pixels = pixels.reshape(len(pixels) // 2, 2, -1, 2, 4).mean(axis=(1, 3))
        assert np.abs(sampled(pixels, uv) - sharp).max() < 1e-5


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["villagers/characters/red_scout", "adventurers/characters/thief"])
def test_a_real_character_looks_the_same_in_every_channel(shared, tmp_path, name):
    dna = shared / f"wardrobes/{name}.json"
    before = rendered(assemble(dna, tmp_path / "parts.blend"), 200)
    (mesh,) = engines.document_of(assemble(dna, tmp_path / "merged.glb", "--merge"))["meshes"]
    found = differences(before, rendered(tmp_path / "merged.glb", 200))
    assert (len(mesh["primitives"]), found.max() < 0.004) == (1, True)
