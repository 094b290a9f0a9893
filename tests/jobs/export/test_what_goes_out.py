"""Which meshes an export takes, from which scene and with which settings, and what it says of the rest."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

from creature_tools.errors import CreatureError
from creature_tools.jobs import export
from creature_tools.scene.loading import files
from support import engines
from support.puppet_check import check
from support.puppet_features import MOUNTS, SHAPINGS
from support.puppets import Puppet
from support.textures import add_texture


@pytest.fixture
def puppet():
    return Puppet()


def exported(puppet, folder, **settings):
    return export.run(puppet.rig, export.Settings(str(folder), name="it", **settings))


def move_to(part, collection):
    bpy.context.scene.collection.objects.unlink(part)
    collection.objects.link(part)


def test_rate_and_units_are_those_of_the_rigs_scene_and_not_of_the_active_one(puppet, tmp_path):
    home, other = bpy.context.scene, bpy.data.scenes.new("Lighting")
    home.render.fps, home.unit_settings.scale_length = 60, 0.1
    truth = puppet.shown()
    with bpy.context.temp_override(scene=other, view_layer=other.view_layers[0]):
        check(puppet, tmp_path, truth=truth)


def test_what_its_scene_does_not_render_stays_behind(puppet, tmp_path):
    scene = bpy.context.scene
    old, unrendered, eyed = (bpy.data.collections.new(name) for name in ("Old", "Unrendered", "Eyed"))
    for each in (old, unrendered, eyed):
        scene.collection.children.link(each)
    for home in (old, unrendered, bpy.data.scenes.new("Other").collection):
        MOUNTS["skinned"](puppet, part := puppet.box(f"In {home.name}", goes_out=False))
        move_to(part, home)
    puppet.hang(puppet.box("Proxy", goes_out=False)).hide_render = True
    puppet.box("Floor", goes_out=False)
    watcher = puppet.box("Turret", (2, 0, 0), goes_out=False)
    puppet.constrain(watcher, "DAMPED_TRACK", "head")
    move_to(hat := puppet.hang(puppet.box("Hat")), eyed)
    bpy.context.view_layer.layer_collection.children["Old"].exclude = unrendered.hide_render = True
    truth = puppet.shown()
    eyed.hide_viewport = hat.hide_viewport = True
    check(puppet, tmp_path, truth=truth)


def test_modifiers_go_out_as_they_render(puppet, tmp_path):
    smooth, thick, twin = (puppet.before_armature(puppet.body, it) for it in ("SUBSURF", "SOLIDIFY", "ARRAY"))
    smooth.levels = smooth.render_levels = 1
    thick.show_viewport = thick.show_render = False
    truth = puppet.shown()
    smooth.levels, thick.show_viewport, twin.show_viewport = 0, True, False
    puppet.body.modifiers["Armature"].show_viewport = False
    check(puppet, tmp_path, truth=truth)


def test_curves_text_and_instanced_collections_go_out_as_meshes(puppet, tmp_path):
    cord = bpy.data.curves.new("Cord", "CURVE")
    cord.dimensions, cord.bevel_depth, cord.bevel_resolution = "3D", 0.02, 0
    cord.splines.new("POLY").points.add(1)
    cord.splines[0].points[1].co = 0.3, 0, 0.2, 1
    label = bpy.data.curves.new("Label", "FONT")
    label.body, label.size = "I", 0.2
    kit = bpy.data.collections.new("Kit")
    move_to(puppet.box("Buckle", goes_out=False), kit)
    parts = [puppet.add("Cord", cord), puppet.add("Label", label), puppet.add("Kit")]
    parts[2].instance_type, parts[2].instance_collection = "COLLECTION", kit
    puppet.parts += map(puppet.hang, parts)
    check(puppet, tmp_path)


def test_a_shape_key_moves_only_its_own_mesh_though_another_has_one_of_its_name(puppet, tmp_path):
    MOUNTS["skinned"](puppet, other := puppet.box("Other"))
    puppet.shape(other, "Smile")
    puppet.key(
        puppet.body.data.shape_keys or puppet.shape(puppet.body, "Smile").id_data, 'key_blocks["Smile"].value', 0.5, 0.5
    )
    check(puppet, tmp_path)


def test_shape_keys_survive_a_mirror_that_welds_its_seam(puppet, tmp_path):
    body = puppet.body
    for vertex in body.data.vertices:
        vertex.co.x += 0.15
    block = puppet.shape(body, "Puff")
    for point, vertex in zip(block.data, body.data.vertices):
        point.co.x *= vertex.co.x > 1e-4
    puppet.key(block.id_data, block.path_from_id("value"), 0.5, 0.5)
    puppet.before_armature(body, "MIRROR")
    check(puppet, tmp_path)
    assert engines.document_of(tmp_path / "glb/it.glb")["meshes"][0]["extras"]["targetNames"] == ["Puff"]


@pytest.mark.parametrize("mount", ["skinned", "on_a_bone"])
def test_custom_normals_keep_their_way_on_a_mirrored_object(puppet, tmp_path, mount):
    def normals():
        part = bpy.data.objects["Plate"]
        turn = np.linalg.inv(np.array(part.matrix_world)[:3, :3])
        found = np.array([each.vector for each in part.data.corner_normals]) @ turn
        return found / np.linalg.norm(found, axis=1, keepdims=True)

    MOUNTS[mount](puppet, plate := puppet.box("Plate"))
    plate.scale = -1, 1, 1
    plate.data.shade_smooth()
    plate.data.normals_split_custom_set_from_vertices([Vector((1, 2, 3)).normalized()] * len(plate.data.vertices))
    puppet.rig.data.pose_position = "REST"
    bpy.context.view_layer.update()
    wanted = normals()[0]
    exported(puppet, tmp_path)
    files.open_file(tmp_path / "it.glb")
    bpy.data.armatures[0].pose_position = "REST"
    bpy.context.view_layer.update()
    assert (normals() @ wanted).min() > np.cos(np.radians(2))


def preserve_volume(puppet):
    puppet.body.modifiers["Armature"].use_deform_preserve_volume = True


def bendy_bones(puppet):
    puppet.rig.data.bones["chest"].bbone_segments = 6


def five_weights(puppet):
    for bone in ("head", "arm.R"):
        puppet.group(puppet.body, bone)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (preserve_volume, "Preserve Volume"),
        (bendy_bones, "bendy bones"),
        (five_weights, "more than 4 weights on a vertex, where an export can keep 8 (--weights)"),
    ],
)
def test_what_no_file_can_hold_is_reported_with_the_error_that_a_reader_finds(puppet, tmp_path, change, cause):
    change(puppet)
    (found,) = check(puppet, tmp_path, [cause]).creatures[0].approximated
    assert (found.mesh, found.causes) == ("Body", [cause])


def test_a_missing_texture_is_named(puppet, tmp_path):
    add_texture(puppet.body, tmp_path / "fur.png")
    assert exported(puppet, tmp_path / "whole").warnings == []
    (tmp_path / "fur.png").unlink()
    bpy.data.images["fur.png"].reload()
    (warning,) = exported(puppet, tmp_path / "bald").warnings
    assert "fur.png' is missing" in warning


def test_a_simulation_is_named(puppet, tmp_path):
    puppet.body.modifiers.new("Cape", "CLOTH")
    (warning,) = exported(puppet, tmp_path).warnings
    assert "'Body' goes out without its simulation 'Cape'" in warning


@pytest.mark.parametrize("owner", ["bone", "shape"])
def test_a_driver_that_needs_scripts_stops_the_export_by_name(puppet, tmp_path, owner):
    expression = "wobble(x)"
    if owner == "bone":
        puppet.drive(puppet.rig.pose.bones["arm.L"], "location", expression, 1)
    else:
        SHAPINGS["keyed_shapes"](puppet, puppet.body)
        puppet.drive(puppet.shape(puppet.body, "Bulge"), "value", expression)
    files.save_blend(tmp_path / "driven.blend")
    files.open_file(tmp_path / "driven.blend")
    with pytest.raises(CreatureError, match=r"(arm\.L|Bulge).* needs scripts"):
        export.run(bpy.data.objects["Puppet"], export.Settings(str(tmp_path / "game")))
    assert not (tmp_path / "game").exists()


@pytest.mark.parametrize("mount", ["on_a_bone", "skinned"])
def test_linked_duplicates_both_play_their_shape_keys(puppet, tmp_path, mount):
    MOUNTS[mount](puppet, eye := puppet.box("Eye"))
    SHAPINGS["keyed_shapes"](puppet, eye)
    puppet.parts.append(twin := eye.copy())
    bpy.context.scene.collection.objects.link(twin)
    twin.location.x -= 0.5
    check(puppet, tmp_path)


def test_a_mesh_whose_nodes_put_the_creature_in_its_place_goes_out(puppet, tmp_path):
    tree = bpy.data.node_groups.new("Shell", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    info, result = map(tree.nodes.new, ("GeometryNodeObjectInfo", "NodeGroupOutput"))
    info.inputs["Object"].default_value, info.transform_space = puppet.body, "RELATIVE"
    tree.links.new(info.outputs["Geometry"], result.inputs[0])
    puppet.box("Shell").modifiers.new("Shell", "NODES").node_group = tree
    check(puppet, tmp_path)
