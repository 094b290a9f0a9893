import numpy as np
import pytest

from creature_tools.samples.creature import add_sample
from creature_tools.scene.rigs import read_skeleton


def flesh(rig):
    found = read_skeleton(rig).flesh
    return np.c_[found.centres, found.girths]


def keyed(block):
    block.keyframe_insert("value")


def driven(block):
    block.driver_add("value")


def muted(block):
    block.mute = True


def test_a_body_that_a_shape_key_gives_its_build_is_read_as_it_shows():
    rig = add_sample()
    usual, mesh = flesh(rig), rig.children[0]
    basis, build = mesh.shape_key_add(), mesh.shape_key_add()
    for vertex, point, shaped in zip(mesh.data.vertices, basis.data, build.data):
        shaped.co, vertex.co, point.co = point.co * 1.5, point.co / 2, point.co / 2
    build.value = 0.5
    assert flesh(rig) == pytest.approx(usual, abs=1e-3)


@pytest.mark.parametrize("change", [keyed, driven, muted])
def test_a_shape_key_that_comes_and_goes_is_no_part_of_the_body(change):
    rig = add_sample()
    usual, mesh = flesh(rig), rig.children[0]
    mesh.shape_key_add()
    puffed = mesh.shape_key_add()
    for point in puffed.data:
        point.co *= 1.2
    puffed.value = 1
    change(puffed)
    assert flesh(rig) == pytest.approx(usual)
