import bpy
import pytest

from creature_tools.scene.geometry import meshes


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_each_triangle_has_its_faces_material(mode):
    bpy.ops.mesh.primitive_cube_add()
    mesh = bpy.context.object.data
    for _ in range(2):
        mesh.materials.append(None)
    mesh.polygons[2].material_index = 1
    bpy.ops.object.mode_set(mode=mode)
    assert meshes.triangle_slots(mesh).tolist() == [0] * 4 + [1] * 2 + [0] * 6
