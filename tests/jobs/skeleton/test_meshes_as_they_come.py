"""Shape keys, modifiers, constraints and collections, as a mesh has them before anyone thinks of a skeleton."""

import bpy
import numpy as np
import pytest

from creature_tools.errors import CreatureError
from creature_tools.jobs import skeleton, skin
from creature_tools.scene.geometry import meshes as arrays
from creature_tools.scene.loading import files
from support import bare, clay
from support.playing import contents
from support.saved import reopen


def add_beast():
    return clay.add_clay(clay.beast(), "Body", 0.03)


def add_object(name, data=None):
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    return made


def add_bound_half():
    import bmesh

    files.new_file()
    body, editable = add_beast(), bmesh.new()
    editable.from_mesh(body.data)
    whole = [*editable.verts, *editable.edges, *editable.faces]
    bmesh.ops.bisect_plane(editable, geom=whole, plane_no=(1, 0, 0), clear_inner=True)
    editable.to_mesh(body.data)
    body.modifiers.new("Mirror", "MIRROR")
    skeleton.run()


@pytest.fixture
def half():
    reopen(add_bound_half)
    return bpy.data.objects["Body"]


def assert_one_leg_moves(body, size=(1, 1, 1)):
    """In the clay's own measures, which the body shows `size` times as large."""
    rig, before = body.parent, bare.shown_points([body])
    hock = np.array(rig.matrix_world @ rig.data.bones["hind_cannon.L"].head_local) / size
    rig.pose.bones["thigh.L"].rotation_quaternion = 0.92, 0.39, 0, 0
    moved, (x, y, z) = np.linalg.norm(bare.shown_points([body]) - before, axis=1), (before / size).T
    assert np.linalg.norm(hock - (0.12, 0.48, 0.25)) < 0.08
    assert moved[(x > 0) & (y > 0) & (z < 0.3)].min() > 0.2
    assert moved[((x < 0) & (z < 0.4)) | (y < 0) | (y > 0.9)].max() < 1e-4


def by_a_shape_key(body):
    body.shape_key_add(name="Basis")
    large = body.shape_key_add(name="Large")
    large.data.foreach_set("co", (arrays.points(body.data) * 1.5).ravel())
    large.value = 1


def by_a_lattice(body):
    cage = add_object("Cage", bpy.data.lattices.new("Cage"))
    cage.scale = 4, 4, 4
    cage.data.interpolation_type_u = cage.data.interpolation_type_v = cage.data.interpolation_type_w = "KEY_LINEAR"
    for point in cage.data.points:
        point.co_deform = point.co_deform * 1.5
    body.modifiers.new("Lattice", "LATTICE").object = cage


@pytest.mark.parametrize(("enlarge", "smooth"), [(by_a_shape_key, False), (by_a_lattice, True)])
def test_bones_and_weights_fit_the_shape_that_is_shown(enlarge, smooth):
    enlarge(body := add_beast())
    if smooth:
        body.modifiers.new("Smooth", "SUBSURF").levels = 1
    names = {kind: getattr(bpy.data, kind).keys() for kind in ("meshes", "shape_keys")}
    skeleton.run()
    assert names == {kind: getattr(bpy.data, kind).keys() for kind in names}
    assert_one_leg_moves(body, 1.5)


def remeshed(body):
    body.modifiers.new("Culprit", "REMESH").voxel_size = 0.04


def with_a_hump(body):
    hump = clay.add_boxes([((0, 0, 0.95), (0.1, 0.3, 0.3))], "Hump")
    joined = body.modifiers.new("Culprit", "BOOLEAN")
    joined.object, joined.operation, joined.solver, hump.hide_render = hump, "UNION", "EXACT", True


def held(body):
    holder = body.constraints.new("CHILD_OF")
    holder.name, holder.target = "Culprit", add_object("Holder")


@pytest.mark.parametrize("spoil", [remeshed, with_a_hump, held])
def test_what_would_leave_skin_behind_is_refused_by_name(spoil):
    spoil(body := add_beast())
    before = contents(), bpy.data.meshes.keys()
    with pytest.raises(CreatureError, match=r"'Culprit' of 'Body' .* Apply it first"):
        skeleton.run()
    assert (contents(), bpy.data.meshes.keys()) == before
    assert not body.vertex_groups


def test_nodes_that_keep_the_weights_are_no_obstacle(half):
    half.modifiers.remove(half.modifiers["Armature"])
    tree = bpy.data.node_groups.new("Through", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    half.modifiers.new("Nodes", "NODES").node_group = tree
    skin.run(half.parent)
    assert set(half.vertex_groups.keys()) < set(half.parent.data.bones.keys())
    assert_one_leg_moves(half)


def test_a_mesh_that_a_strip_moves_is_refused():
    body = add_beast()
    body.keyframe_insert("location")
    data = body.animation_data
    data.nla_tracks.new().strips.new("Move", 1, data.action)
    data.action = None
    with pytest.raises(CreatureError, match="'Body' is animated as an object"):
        skeleton.run()


def test_the_armature_goes_where_the_scene_shows_it_and_a_lost_parent_is_named():
    body = add_beast()
    bpy.data.collections.new("In no scene").objects.link(body)
    body.parent = add_object("Turntable")
    body.parent.keyframe_insert("rotation_euler")
    report = skeleton.run()
    assert report.rig.visible_get()
    assert [each for each in report.warnings if "'Turntable' no longer moves" in each]
    assert_one_leg_moves(body)


def test_a_hidden_mesh_is_bound_where_it_would_show(half, tmp_path):
    weights = bare.weight_table(half)
    half.hide_viewport = True
    half.parent.location.x += 3
    files.save_blend(tmp_path / "hidden.blend")
    files.open_file(tmp_path / "hidden.blend")
    body = bpy.data.objects["Body"]
    skin.run(body.parent)
    assert body.hide_viewport
    assert max(np.abs(each - weights[name]).max() for name, each in bare.weight_table(body).items()) < 0.02


def test_a_mirror_is_refused_where_names_do_not_pair_the_bones(half):
    for bone in list(half.parent.data.bones):
        bone.name = bone.name.replace(".L", " one").replace(".R", " two")
    with pytest.raises(CreatureError, match=r"'Mirror' of 'Body' would give no weights to the bone '\w+ two'"):
        skin.run(half.parent, skin.Settings(replace=True))


def test_a_mesh_that_went_by_envelopes_goes_by_its_new_weights(half):
    half.modifiers["Armature"].use_vertex_groups, half.modifiers["Armature"].use_bone_envelopes = False, True
    skin.run(half.parent)
    assert_one_leg_moves(half)


def test_a_mesh_that_its_parent_bends_is_bound_at_rest_and_a_pose_that_has_no_keys_yet_stays(half):
    rig, weights, inverse = half.parent, bare.weight_table(half), half.matrix_parent_inverse.copy()
    half.modifiers.remove(half.modifiers["Armature"])
    half.parent_type, half.matrix_parent_inverse = "ARMATURE", inverse
    hips = rig.pose.bones["hips"]
    hips.keyframe_insert("location")
    bpy.context.view_layer.update()
    hips.location.z = 0.5
    skin.run(rig)
    assert hips.location.z == 0.5
    assert max(np.abs(each - weights[name]).max() for name, each in bare.weight_table(half).items()) < 0.02


def test_a_curve_that_shows_on_the_body_is_named_and_a_path_is_not():
    add_beast()
    for name, depth in (("Whisker", 0.02), ("Path", 0)):
        bpy.ops.curve.primitive_bezier_curve_add(radius=0.2, location=(0, 0, 0.7))
        bpy.context.object.name, bpy.context.object.data.bevel_depth = name, depth
    assert [each.split()[0] for each in skeleton.run().warnings if "no mesh" in each] == ["'Whisker'"]
