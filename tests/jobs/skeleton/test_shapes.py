"""Skeletons for shapes of clay, whose joints are known, and refusals for things that are no creature."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from creature_tools.errors import CreatureError
from creature_tools.jobs import skeleton
from creature_tools.scene import annotations
from support import clay

thorough = pytest.mark.thorough


def rigged(parts, place=None, voxel=0.018, **settings):
    mesh = clay.add_clay(parts, voxel=voxel)
    mesh.matrix_world = place or Matrix()
    report = skeleton.run([mesh], skeleton.Settings(**settings))
    return report, annotations.stored_anatomy(report.rig)


def joint(report, bone):
    return np.array(report.rig.matrix_world @ report.rig.data.bones[bone].head_local)


def outside(report):
    """The bones that start outside the mesh."""
    mesh, found = report.rig.children[0], []
    for bone in (each for each in report.rig.data.bones if each.use_deform):
        place = mesh.matrix_world.inverted() @ report.rig.matrix_world @ bone.head_local
        _, nearest, normal, _ = mesh.closest_point_on_mesh(place)
        found += [bone.name] * ((place - nearest).dot(normal) > 0)
    return found


@pytest.mark.parametrize(
    "hand",
    [pytest.param((0.82, 0, 1.42), marks=thorough), (0.58, 0, 0.92), pytest.param((0.3, 0, 0.78), marks=thorough)],
)
def test_a_persons_joints_are_where_the_clay_was_jointed(hand):
    report, anatomy = rigged(clay.person(hand))
    assert (report.kind, report.facing, report.warnings, outside(report)) == ("humanoid", "-Y", [], [])
    shoulder = np.array([0.19, 0, 1.42])
    elbow, wrist = (shoulder + share * (hand - shoulder) for share in (0.42, 0.78))
    known = {"thigh": (0.095, 0, 0.93), "shin": (0.13, 0, 0.5), "foot": (0.13, 0.01, 0.09)}
    for bone, place in (known | {"upper_arm": shoulder, "forearm": elbow, "hand": wrist}).items():
        assert np.linalg.norm(joint(report, f"{bone}.L") - place) < 0.07, bone
    assert 1.5 < joint(report, "head")[2] < 1.66
    assert [(leg.bones, leg.foot) for leg in anatomy.legs] == [
        ((f"thigh.{side}", f"shin.{side}"), (f"foot.{side}", f"toe.{side}")) for side in "LR"
    ]
    hip, knee, ankle, heel, toe = (joint(report, f"{each}.L") for each in ("thigh", "shin", "foot", "heel", "toe"))
    assert knee[1] < (hip[1] + ankle[1]) / 2 - 0.01
    assert heel[1] > ankle[1] > toe[1] + 0.06


def test_a_beast_at_any_place_size_and_facing_has_a_clean_skeleton():
    place = Matrix.Translation((300, -40, 7)) @ Matrix.Rotation(2.2, 4, "Z") @ Matrix.Scale(100, 4)
    report, anatomy = rigged(clay.beast(), place)
    bones = report.rig.data.bones
    assert (report.kind, report.warnings, outside(report)) == ("quadruped", [], [])
    assert np.allclose(report.rig.matrix_world.to_3x3(), place.to_3x3().normalized(), atol=2e-3)
    assert [each.name for each in bones if not each.parent] == ["root"]
    assert joint(report, "root")[2] == pytest.approx(7, abs=1)
    assert [leg.name for leg in anatomy.legs] == ["front.L", "front.R", "hind.L", "hind.R"]
    assert (anatomy.head, bool(anatomy.neck), len(anatomy.tail) > 2, anatomy.arms) == ("head", True, True, ())
    for bone, known in {"shin.L": (0.12, 0.33, 0.46), "hind_cannon.L": (0.12, 0.48, 0.25)}.items():
        assert np.linalg.norm(np.array(place.inverted()) @ [*joint(report, bone), 1] - [*known, 1]) < 0.05, bone
    assert bones["forearm.L"].head_local.y > max(bones[it].head_local.y for it in ("upper_arm.L", "front_cannon.L"))
    flip = np.diag([-1, 1, 1, 1])
    for left in (each for each in bones if each.name.endswith(".L")):
        right = bones[left.name[:-1] + "R"]
        assert left.head_local.x > 0
        assert np.allclose(flip @ np.array(left.matrix_local) @ flip, right.matrix_local, atol=1e-3), left.name
    assert min(each.matrix_local[0][0] for each in bones) > 0.95  # all fold about their own X


@thorough
@pytest.mark.parametrize(
    ("parts", "settings", "expected"),
    [
        (clay.bug(3), {}, ("insect", 6, 0)),
        (clay.bug(8), {}, ("insect", 16, 0)),
        (clay.lizard(), {}, ("quadruped", 4, 0)),
        (clay.centaur(), {}, ("quadruped", 4, 2)),
        (clay.beast(((0, 0.7, 0.6, 0.04), (0, 0.8, 0.03, 0.03))), {}, ("quadruped", 4, 0)),
        (clay.snake(), {}, ("legless", 0, 0)),
        (clay.tripod(), {"legs": 3, "facing": "-Y"}, ("quadruped", 3, 0)),
    ],
    ids=["six legs", "sixteen legs", "lizard", "centaur", "tail on the ground", "winding snake", "tripod"],
)
def test_any_number_of_legs(parts, settings, expected):
    report, _ = rigged(parts, **settings)
    assert ((report.kind, report.legs, report.arms), report.facing, outside(report)) == (expected, "-Y", [])


@thorough
def test_legs_in_mid_stride_are_paired_and_each_keeps_its_own_joints():
    def swung(x, y, z, radius):
        return x, y + 0.4 * np.sign(x * y) * max(0.7 - z, 0) * (abs(x) > 0.11), z, radius

    report, _ = rigged([(swung(*start), swung(*end)) for start, end in clay.beast()])
    assert (report.legs, report.facing, outside(report)) == (4, "-Y", [])
    assert joint(report, "front_foot.R")[1] - joint(report, "front_foot.L")[1] > 0.4


@thorough
def test_a_tail_that_curls_aside_is_followed_to_its_tip():
    report, anatomy = rigged(clay.beast(((0.05, 0.8, 0.8, 0.03), (0.3, 1, 0.8, 0.025), (0.55, 0.8, 0.8, 0.015))))
    tip = report.rig.matrix_world @ report.rig.data.bones[anatomy.tail[-1]].tail_local
    assert np.linalg.norm(np.subtract(tip, (0.55, 0.8, 0.8))) < 0.06


@thorough
@pytest.mark.parametrize("voxel", [0.014, 0.018])
def test_arms_that_lie_against_the_body_start_at_the_shoulder_and_get_a_warning(voxel):
    report, _ = rigged(clay.person((0.235, 0, 0.78), feet=0.05), voxel=voxel)
    assert np.linalg.norm(joint(report, "upper_arm.L") - (0.19, 0, 1.42)) < 0.08
    assert [each.name for each in report.rig.data.bones if each.name.startswith("hand")] == ["hand.L", "hand.R"]
    assert "arms touch its body" in report.warnings[0]


@thorough
def test_a_robe_is_refused_with_the_flag_that_settles_it():
    with pytest.raises(CreatureError, match=r"'Clay' shows no legs.*humanoid in a robe \(--kind\)"):
        rigged(clay.robed())
    report = skeleton.run([], skeleton.Settings(kind="humanoid"))
    assert (report.legs, report.arms) == (2, 2)
    assert joint(report, "thigh.L")[2] == pytest.approx(0.9, abs=0.1)


@thorough
def test_a_creature_with_no_front_is_refused_until_it_is_given_one():
    parts = [rod for rod in clay.bug() if rod[1][0] or abs(rod[1][1]) < 0.4]
    with pytest.raises(CreatureError, match=r"may face \+Y or -Y.*\(--facing\)"):
        rigged(parts)
    report = skeleton.run([], skeleton.Settings(facing="+y"))
    assert (report.facing, report.legs) == ("+Y", 6)
    assert joint(report, "head")[1] > joint(report, "hips")[1]
    assert joint(report, "leg_1_femur.L")[0] < 0


@thorough
def test_limbs_that_end_just_above_the_ground_are_in_doubt_until_they_are_counted():
    parts = clay.bug() + clay.both(
        clay.rods((0.05, -0.42, 0.3, 0.03), (0.25, -0.8, 0.5, 0.03), (0.3, -1.1, 0.14, 0.02))
    )
    with pytest.raises(CreatureError, match=r"may have 6 or 8 legs.*\(--legs\)"):
        rigged(parts)
    assert [skeleton.run([], skeleton.Settings(legs=count, facing="-Y")).legs for count in (6, 8)] == [6, 8]
    with pytest.raises(CreatureError, match="shows 8 legs, and not 10"):
        skeleton.run([], skeleton.Settings(legs=10))


@pytest.mark.parametrize(
    ("thing", "words"),
    [
        ("crate", "shows no legs"),
        ("plane", "is flat"),
        ("village", "several things that lie apart"),
        *(
            pytest.param(*each, marks=thorough)
            for each in {
                "level": "shows no legs",
                "plank": "front and its back are alike",
                "table": "a board on legs",
                "chair": "a board on legs",
                "arch": "neither arms nor a head",
                "car": "may be wheels",
            }.items()
        ),
    ],
)
def test_what_is_no_creature_is_refused_and_left_as_it_was(thing, words):
    mesh = clay.add_boxes(clay.THINGS[thing])
    with pytest.raises(CreatureError, match=f"^'Thing' .*{words}"):
        skeleton.run()
    assert (list(bpy.data.objects), len(bpy.data.armatures), len(mesh.vertex_groups)) == ([mesh], 0, 0)


def test_hints_that_contradict_each_other_are_refused():
    with pytest.raises(CreatureError, match="'quadruped' has 4 legs, and not 6"):
        skeleton.Settings(kind="quadruped", legs=6)


def test_a_wrong_odd_number_of_legs_is_refused_with_the_right_one():
    with pytest.raises(CreatureError, match="shows 4 legs, and not 3"):
        rigged(clay.beast(), voxel=0.03, legs=3)
