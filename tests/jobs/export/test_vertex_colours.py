"""Each material of a mesh goes out with the vertex colours that it uses, and with no others."""

import itertools

import bpy
import numpy as np
import pytest

from creature_tools.jobs import export
from creature_tools.scene.materials import new_material
from support import engines
from support.godot import Project
from support.puppets import Puppet
from support.textures import add_vertex_colours

LAYERS = {"Dye": (0.1, 0.2, 0.9, 0.5), "Dirt": (0.6, 0.4, 0.2, 0.25)}
# A material's layer, what it takes from it, and the tint that this gives.
USES = {
    "Plain": ("Dye", (), (1, 1, 1, 1)),
    "Dyed": ("Dye", ("Color",), (0.1, 0.2, 0.9, 1)),
    "Dirty": ("Dirt", ("Color",), (0.6, 0.4, 0.2, 1)),
    "Veil": ("Dye", ("Color", "Alpha"), (0.1, 0.2, 0.9, 0.5)),
    "Hem": ("Dirt", ("Alpha",), (1, 1, 1, 0.25)),
}


def painted(uses):
    puppet = Puppet()
    for name in uses:
        puppet.body.data.materials.append(material := new_material(name))
        add_vertex_colours(puppet.body, USES[name][0], LAYERS[USES[name][0]], material, USES[name][1])
    for face in puppet.body.data.polygons:
        face.material_index = face.index % len(uses)
    return puppet


@pytest.mark.parametrize(
    "uses", [*itertools.permutations(USES, 1), *itertools.permutations(USES, 2), USES], ids="-".join
)
def test_a_material_is_tinted_as_in_blender_whatever_its_neighbours_use(uses, tmp_path):
    export.run(painted(uses).rig, export.Settings(str(tmp_path), name="it"))
    tints = engines.tints_in(tmp_path / "it.glb")
    modes = {
        each["name"]: each.get("alphaMode", "OPAQUE") for each in engines.document_of(tmp_path / "it.glb")["materials"]
    }
    for name in uses:
        shown = 4 if "Alpha" in USES[name][1] else 3
        assert (modes[name] != "OPAQUE") == (shown == 4)
        assert np.abs(tints[name] - USES[name][2])[:, :shown].max() < 0.001, name


@pytest.mark.thorough
@pytest.mark.parametrize("ending", ["glb", "fbx"])
def test_godot_tints_each_material_so(godot, ending, tmp_path):
    project = Project(godot, tmp_path)
    export.run(painted(USES).rig, export.Settings(str(tmp_path), name="it", engine="godot", format=ending))
    tints = project.load().tints(f"res://it.{ending}")
    assert tints == {name: pytest.approx(tint, abs=0.005) for name, (_, _, tint) in USES.items()}


def as_a_mask(tree, source, _):
    (mix := tree.nodes.new("ShaderNodeMix")).data_type = "RGBA"
    tree.links.new(source.outputs["Color"], mix.inputs[0])
    tree.links.new(mix.outputs[2], tree.nodes["Principled BSDF"].inputs["Base Color"])


def through_a_group(tree, source, _):
    (group := tree.nodes.new("ShaderNodeGroup")).node_tree = inner = bpy.data.node_groups.new("Look", "ShaderNodeTree")
    for side in ("INPUT", "OUTPUT"):
        inner.interface.new_socket("Color", in_out=side, socket_type="NodeSocketColor")
    inner.links.new(inner.nodes.new("NodeGroupInput").outputs[0], inner.nodes.new("NodeGroupOutput").inputs[0])
    tree.links.new(source.outputs["Color"], group.inputs[0])
    tree.links.new(group.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])


def cut_out(tree, source, _):
    (edge := tree.nodes.new("ShaderNodeMath")).operation = "ROUND"
    tree.links.new(source.outputs["Alpha"], edge.inputs[0])
    tree.links.new(edge.outputs[0], tree.nodes["Principled BSDF"].inputs["Alpha"])


def on_byte_corners(tree, source, mesh):
    layer = mesh.color_attributes.new("Bytes", "BYTE_COLOR", "CORNER")
    layer.data.foreach_set("color", (1, 0, 1, 1) * len(mesh.loops))
    source.layer_name = layer.name


@pytest.mark.parametrize(
    ("rewire", "tint"),
    [
        (as_a_mask, (1, 1, 1, 1)),
        (through_a_group, (0.6, 0.4, 0.2, 1)),
        (cut_out, (0.6, 0.4, 0.2, 0.25)),
        (on_byte_corners, (1, 0, 1, 1)),
    ],
)
def test_a_tint_is_followed_through_other_nodes_and_a_mask_is_none(rewire, tint, tmp_path):
    puppet, tree = painted(["Dyed", "Dirty"]), bpy.data.materials["Dirty"].node_tree
    rewire(tree, next(each for each in tree.nodes if each.type == "VERTEX_COLOR"), puppet.body.data)
    puppet.body.data.attributes.new("_wetness", "INT", "POINT")
    layers = puppet.body.data.color_attributes.keys()
    export.run(puppet.rig, export.Settings(str(tmp_path), name="it"))
    tints = engines.tints_in(tmp_path / "it.glb")
    assert np.abs(tints["Dirty"] - tint).max() < 0.001
    assert np.abs(tints["Dyed"] - USES["Dyed"][2]).max() < 0.001
    assert "_WETNESS" not in str(engines.document_of(tmp_path / "it.glb"))
    assert puppet.body.data.color_attributes.keys() == layers


def test_faces_with_no_material_keep_the_default_colours_beside_plain_ones(tmp_path):
    mesh = (puppet := painted(["Plain", "Dirty"])).body.data
    mesh.materials[1], mesh.color_attributes.default_color_name = None, "Dirt"
    export.run(puppet.rig, export.Settings(str(tmp_path), name="it"))
    tints = engines.tints_in(tmp_path / "it.glb")
    assert np.abs(tints.pop("Plain") - 1).max() < 0.001
    assert np.abs(tints.popitem()[1] - LAYERS["Dirt"]).max() < 0.001
