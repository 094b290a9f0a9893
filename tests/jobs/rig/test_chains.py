import bpy
import numpy as np
import pytest

from creature_tools.errors import CreatureError
from creature_tools.jobs import rig as rigging
from support import rig_measures as measures
from support.chain_rig import add_chain, bent_joints


def rigged(joints, **more):
    rig, names = add_chain(joints, **more)
    (limb,) = measures.limbs_of(rigging.run(rig, rigging.Settings(bones=names)))
    return rig, limb


def bends(rig, limb):
    segments = np.diff(measures.joints(rig, limb), axis=0)
    return np.degrees(
        np.arcsin(np.cross(*(s / np.linalg.norm(s, axis=1)[:, None] for s in (segments[:-1], segments[1:])))[:, 0])
    )


@pytest.mark.parametrize("count", [3, 10, 15])
@pytest.mark.parametrize("shape", ["curl", "zigzag"])
def test_a_chain_adds_the_same_bend_at_every_joint_on_the_side_that_it_rests_on(count, shape):
    sizes = np.random.default_rng(count).uniform(8, 12, count)
    rig, limb = rigged(bent_joints(sizes if shape == "curl" else 4 * sizes * (-1) ** np.arange(count), count))
    assert (limb["kind"], len(limb["offsets"])) == ("equal_angle", count + 2)
    miss, *angles = measures.over_grid(rig, limb, measures.numpy_chain(rig, limb))
    assert miss < 0.1
    assert max(angles) < 0.5
    was, (start, end) = bends(rig, limb), measures.rest_joints(rig, limb)[[0, -1]]
    measures.move(rig, limb["target"], start + 0.9 * (end - start))
    assert (np.sign(bends(rig, limb) - was) == np.sign(was)).all()


@pytest.mark.parametrize("angles", [(60, -60), (80, -35), (30, -95)])
def test_three_bones_keep_their_angle_and_stretch_as_far_as_their_helpers(angles):
    joints = bent_joints(angles)
    rig, limb = rigged(joints)
    a, b, c = np.diff(joints, axis=0)
    assert limb["kind"] == "helper"
    assert limb["max_stretch"] == pytest.approx(np.linalg.norm(a + c) + np.linalg.norm(b), rel=1e-5)
    measures.move(rig, limb["target"], joints[0] + (0, 1, -5))
    got = measures.joints(rig, limb)
    assert np.linalg.norm(got[-1] - got[0]) == pytest.approx(limb["max_stretch"], rel=1e-4)
    assert measures.angle(got[1] - got[0], got[3] - got[2]) == pytest.approx(measures.angle(a, c), abs=0.05)


@pytest.mark.parametrize(("count", "direction"), [(2, (0, 0, -1)), (3, (1, 0, 0)), (10, (0, -1, 0))])
def test_a_dead_straight_chain_rests_straight_and_bends_to_reach(count, direction):
    joints = np.arange(count + 1)[:, None] * np.array(direction) * 0.3 + (0, 0, 4)
    rig, limb = rigged(joints)
    assert np.abs(measures.joints(rig, limb) - joints).max() < 1e-5
    assert measures.over_grid(rig, limb, measures.numpy_chain(rig, limb), 3)[0] < 0.1


def test_any_name_is_text_and_sides_are_named_for_blenders_mirroring():
    rig, limb = rigged(bent_joints([50]), names=['Left "Thigh" é\\', "shin'); 1/0"])
    assert limb["target"].endswith(".L")
    assert measures.over_grid(rig, limb, measures.numpy_chain(rig, limb), 2)[0] < 0.1


def test_a_run_can_be_named_by_its_ends():
    rig, names = add_chain(bent_joints([20] * 4))
    (limb,) = measures.limbs_of(rigging.run(rig, rigging.Settings(bones="link1..link5")))
    assert tuple(limb["bones"]) == names


def constrain(rig):
    rig.pose.bones["link4"].constraints.new("IK").chain_count = 2


def collapse(rig):
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["link3"].head = rig.data.edit_bones["link2"].head
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.parametrize(
    ("bones", "spoil", "message"),
    [
        (["link2"], None, "'link2' alone is too short"),
        (["link1", "link2", "link4"], None, "broken between 'link2' and 'link4'. Select 'link3'"),
        (["link3..link1"], None, "'link1' does not hang from 'link3'"),
        (["link1", "lnk2"], None, "no bone 'lnk2'. Did you mean 'link2'"),
        (["link1..link4"], collapse, "'link2' has no length"),
        (["link1..link3"], constrain, "'link3' is already moved by a constraint"),
    ],
)
def test_a_chain_that_cannot_be_rigged_is_refused_by_its_bones_name(bones, spoil, message):
    rig, _ = add_chain(bent_joints([30, 30, 30]), connected=False)
    if spoil:
        spoil(rig)
    before = measures.snapshot(rig)
    with pytest.raises(CreatureError, match=message):
        rigging.run(rig, rigging.Settings(bones=bones))
    assert measures.snapshot(rig) == before
