"""Materials as kits have them: in the atlas and on the sheet, against what Cycles renders."""

import bpy
import numpy as np
import pytest

from creature_tools import cli
from creature_tools.scene.assembly.game import atlas
from creature_tools.scene.assembly.pictures import portrait
from creature_tools.scene.assembly.shading import Shading
from creature_tools.scene.loading import files
from creature_tools.scene.materials import new_material, pixels_of
from support.characters import add, rework, worn

ORANGE, BLUE = (0.8, 0.3, 0.1, 1), (0.1, 0.4, 0.7, 1)
TEXELS = np.array([ORANGE, (*BLUE[:3], 0), (0.2, 0.9, 0.3, 0), (0.6, 0.6, 0.2, 1)])


def built(material, recipe):
    """`recipe` gets a function that makes nodes, and returns the surface's."""
    tree = material.node_tree

    def node(kind, *feeds, out=0, **settings):
        made = tree.nodes.new(f"ShaderNode{kind}")
        if kind == "TexImage":
            made.image, made.interpolation = bpy.data.images.new("Texels", 16, 16, alpha=True), "Closest"
            made.image.alpha_mode = "CHANNEL_PACKED"
            made.image.pixels = TEXELS.reshape(2, 2, 4).repeat(8, axis=0).repeat(8, axis=1).ravel()
            made.image.pack()
        if kind == "BsdfPrincipled":
            made.inputs["Specular IOR Level"].default_value = 0
        for name, value in settings.items():
            setattr(made, name, value)
        for socket, value in zip([each for each in made.inputs if each.enabled], feeds):
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, socket)
            elif value is not None:
                socket.default_value = value
        return [each for each in made.outputs if each.enabled][out]

    # The first Principled BSDF stays behind unconnected, as it does in many files.
    tree.nodes["Principled BSDF"].inputs["Specular IOR Level"].default_value = 0
    tree.links.new(recipe(node), tree.nodes["Material Output"].inputs[0])
    return material


def coloured(colour):
    return lambda n: n("BsdfPrincipled", colour(n))


def mixed(mode):
    return coloured(lambda n: n("Mix", 0.8, n("TexImage"), BLUE, data_type="RGBA", blend_type=mode))


FOLLOWED = {
    "ramp": coloured(lambda n: n("ValToRGB", n("TexImage"))),
    "hue": coloured(lambda n: n("HueSaturation", 0.8, 0.7, 0.9, 1, n("TexImage"))),
    "gamma": coloured(lambda n: n("Gamma", n("TexImage"), 0.5)),
    "contrast": coloured(lambda n: n("BrightContrast", n("TexImage"), 0.1, 0.3)),
    "grey": coloured(lambda n: n("RGBToBW", n("TexImage"))),
    "mapped": coloured(lambda n: n("TexImage", n("Mapping", n("TexCoord", out=2), (0.5, 0, 0)))),
    "clipped": coloured(lambda n: n("TexImage", n("Mapping", n("UVMap"), (0.5, 0, 0)), extension="CLIP")),
    "muted": coloured(lambda n: n("Invert", 1, n("TexImage"), mute=True)),
    **{mode: mixed(mode) for mode in ("SCREEN", "OVERLAY", "DARKEN", "LIGHTEN", "DIFFERENCE")},
    "hair": lambda n: n("MixShader", n("TexImage", out=1), n("BsdfTransparent"), n("BsdfPrincipled", ORANGE)),
    "holes": lambda n: n("MixShader", n("TexImage", out=1), n("BsdfDiffuse", n("TexImage")), n("BsdfTransparent")),
    "unlit": lambda n: n("TexImage"),
    "emission": lambda n: n("Emission", n("TexImage")),
    "painted": coloured(lambda n: n("VertexColor")),
    "tinted": coloured(lambda n: n("Mix", 1, n("TexImage"), n("VertexColor"), data_type="RGBA", blend_type="MULTIPLY")),
}


def swatches(recipes):
    made = []
    for number, (name, recipe) in enumerate(recipes.items()):
        bpy.ops.mesh.primitive_plane_add(size=1, location=(number - (len(recipes) - 1) / 2, 0, 0))
        made.append(each := bpy.context.object)
        each.data.materials.append(built(new_material(name), recipe))
        each.data.color_attributes.new("Col", "FLOAT_COLOR", "POINT").data.foreach_set("color", BLUE * 4)
        each.data.color_attributes.default_color_name = "Col"
    return made


def rendered(count, path):
    """(swatches, 4, 4): the middle of each quarter, under an even white sky."""
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = 1, 1, 1, 1
    scene.world.cycles.sampling_method = "NONE"
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
    scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = 10 * count, 10, str(path)
    scene.render.film_transparent, scene.render.image_settings.file_format = True, "OPEN_EXR"
    bpy.ops.object.camera_add(location=(0, 0, 5))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", count
    files.call_operator(bpy.ops.render.render, write_still=True)
    quarters = pixels_of(bpy.data.images.load(str(path)))[2::5, 2::5]
    return quarters.reshape(2, count, 2, 4).swapaxes(0, 1).reshape(count, 4, 4)


def unlike(found, wanted):
    return [name for name, a, b in zip(FOLLOWED, found, wanted) if np.abs(a - b).max() > 0.02]


def test_the_atlas_and_the_sheet_show_what_cycles_does(tmp_path):
    parts = swatches(FOLLOWED)
    before = rendered(len(parts), tmp_path / "before.exr")
    uv, faces = np.array([(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)]), np.zeros(4, int)
    drawn = np.array([each.paint(faces, uv) for each in portrait.meshes_of(parts[0], parts, 0, Shading(64))])
    warnings = atlas.pack([parts], one_channel_images=False)
    assert unlike(rendered(len(parts), tmp_path / "after.exr"), before) == []
    assert unlike(drawn[..., :3] * before[..., 3:], before[..., :3]) == []
    assert warnings == []


def test_the_atlas_names_each_material_that_it_cannot_follow():
    recipes = {
        "Checker Texture": coloured(lambda n: n("TexChecker")),
        "Toon BSDF": lambda n: n("BsdfToon", n("TexImage")),
        "Mix Shader": lambda n: n("MixShader", 0.3, n("BsdfDiffuse", ORANGE), n("Emission")),
        "Color Attribute": coloured(lambda n: n("Mix", n("VertexColor"), ORANGE, BLUE, data_type="RGBA")),
        "Texture Coordinate": coloured(lambda n: n("TexImage", n("TexCoord"))),
    }
    warnings = atlas.pack([swatches(recipes)], one_channel_images=False)
    assert [sum(each.count(f"'{name}'") for each in warnings) for name in recipes] == [2] * len(recipes)


@pytest.mark.parametrize("command", ["assemble", "export"])
def test_a_command_that_merges_passes_that_warning_on(own, tmp_path, capfd, command):
    def checked():
        built(bpy.data.objects["trousers"].active_material, coloured(lambda n: n("TexChecker")))

    rework(own / "meshes/legs/trousers.blend", checked)
    dna, out = own / "characters/farmer.json", tmp_path / "it.blend"
    assert cli.main(["assemble", str(dna), "--out", str(out), *["--merge"] * (command == "assemble")]) == 0
    if command == "export":
        assert cli.main(["export", str(out), "--merge", "--out", str(tmp_path / "game")]) == 0
    assert "'Checker Texture'" in "".join(capfd.readouterr())


def test_two_materials_of_one_name_stay_apart_if_they_read_other_vertex_colours(own):
    def painted(part, layer):
        mesh = bpy.data.objects[part].data
        mesh.color_attributes.new(layer, "FLOAT_COLOR", "POINT").data.foreach_set("color", BLUE * len(mesh.vertices))
        mesh.materials[0] = built(new_material("Paint"), coloured(lambda n: n("VertexColor", layer_name=layer)))

    rework(own / "meshes/legs/trousers.blend", lambda: painted("trousers", "Col"))
    rework(own / "meshes/feet/boots.blend", lambda: painted("boots", "Attribute"))
    rig = add(own, "wrestler", "feet=boots", "legs=trousers")
    trees = [worn(rig, slot)[0].material_slots[0].material.node_tree for slot in ("legs", "feet")]
    assert [each.nodes["Color Attribute"].layer_name for each in trees] == ["Col", "Attribute"]


@pytest.mark.skipif(bpy.app.version >= (5, 0), reason="Blender 5 cannot switch a material's nodes off")
def test_a_material_whose_nodes_are_switched_off_shows_its_own_colour_and_lends_it_to_no_other(own):
    def dyed(part, use_nodes):
        bpy.data.objects[part].data.materials[0] = material = built(new_material("Dye"), coloured(lambda _: ORANGE))
        material.diffuse_color, material.use_nodes = BLUE, use_nodes

    rework(own / "meshes/legs/trousers.blend", lambda: dyed("trousers", False))
    rework(own / "meshes/feet/boots.blend", lambda: dyed("boots", True))
    rig = add(own, "wrestler", "feet=boots", "legs=trousers")
    materials = [worn(rig, slot)[0].material_slots[0].material for slot in ("legs", "feet")]
    shown = [Shading(8).paint(each, None, np.zeros((1, 2)))[0, :3] for each in materials]
    assert np.array(shown) == pytest.approx(np.array([BLUE, ORANGE])[:, :3])
