import bpy
import numpy as np
import pytest

from creature_tools.errors import CreatureError
from creature_tools.jobs import rig as rigging
from creature_tools.jobs.making import gait, mirror, plant
from creature_tools.motion.model.anatomy import ClipNotes
from creature_tools.samples.creature import add_sample
from creature_tools.scene import annotations, compat
from support.disguises import disguise
from support.playing import contents, hide_meshes, play
from support.steps import PERSON_LEGS, Steps, add_person, key
from support.walkers import add_walker


def add_clip(rig, name, keys):
    for bone, frame, *change in keys:
        key(rig, bone, frame, *change)
    rig.animation_data.action.name, rig.animation_data.action.use_fake_user = name, True


def test_feet_that_drift_with_the_hips_stay_and_the_upper_body_is_left_alone():
    rig, still = add_person(), (0, 0, 0)
    sway = [("hips", 1), ("hips", 12, still, (0.08, -0.12, 0)), ("hips", 24), ("arm.L", 1), ("arm.L", 24, (0, 50, 0))]
    add_clip(rig, "Sway", sway)
    figures = plant.run(rig, plant.Settings("Sway")).clips[0].figures
    was, now = (Steps(rig, name, PERSON_LEGS, on_the_spot=False) for name in ("Sway", "Sway_planted"))
    assert was.slide > 0.25
    assert now.slide < 0.005
    assert figures["slide_before"] > 25
    assert np.abs(now.played.heads()[[0, -1]] - was.played.heads()[[0, -1]]).max() < 2e-3
    assert np.abs(now.played.head("hand.L") - was.played.head("hand.L")).max() < 0.04
    assert np.abs(now.played.axes("hand.L") - was.played.axes("hand.L")).max() < 1e-4


def test_a_foot_that_is_dragged_far_takes_a_step():
    rig, still = add_person(), (0, 0, 0)
    keys = [(bone, frame, (side * turn, 0, 0), (0, 0, 0)) for frame, turn in ((1, 12), (8, 12), (14, -12), (22, -12))
            for bone, side in (("thigh.L", 1), ("foot.L", -1))]  # fmt: skip
    add_clip(rig, "Lunge", [*keys, ("hips", 1, still, (0, 0, -0.015))])
    plant.run(rig, plant.Settings("Lunge"))
    was, now = (play(rig, name).head("toe.L") for name in ("Lunge", "Lunge_planted"))
    assert np.abs(now[-1] - was[-1]).max() < 0.01
    assert now[10, 2] > was[10, 2] + 0.04


def test_a_walk_whose_feet_change_speed_gets_one_ground_and_still_loops():
    rig, legs = add_walker(pairs=2)
    for frame, shift in ((1, 0), (6, 0.07), (11, 0), (16, -0.07), (21, 0)):
        key(rig, "1", frame, shift=(shift, shift, 0))
    plant.run(rig, plant.Settings("Cycle"))
    was, now = (Steps(rig, name, legs) for name in ("Cycle", "Cycle_planted"))
    assert was.slide > 0.1
    assert now.slide < 0.02
    assert now.seam < 1e-3


def test_a_clip_that_does_not_slide_is_not_changed():
    rig = add_person()
    gait.run(rig, gait.Settings(("walk", "idle")))
    plant.run(rig, plant.Settings(("Walk", "Idle")))
    for name in ("Walk", "Idle"):
        assert np.abs(play(rig, name).heads() - play(rig, f"{name}_planted").heads()).max() < 0.012


def mirrored_twice(rig, name):
    mirror.run(rig, mirror.Settings(name))
    mirror.run(rig, mirror.Settings(f"{name}_mirrored"))
    return [play(rig, name + suffix) for suffix in ("", "_mirrored", "_mirrored_mirrored")]


def other_side(name):
    return name[:-1] + {"L": "R", "R": "L"}[name[-1]] if name[-2:] in (".L", ".R") else name


@pytest.mark.parametrize("kinds", [("names",), ("names", "roll", "scale")])
def test_the_image_needs_no_names_or_matching_rolls_and_twice_is_the_clip_itself(kinds):
    rig = add_person(fingers=True, arms=30)
    keys = [("hips", 9, (5, 10, 30), (0.2, -0.1, -0.1)), ("arm.L", 9, (20, 40, -70)), ("f10.R", 9, (0, -60, 0))]
    add_clip(rig, "Wave", [*((bone, 1) for bone, *_ in keys), *keys, ("shin.R", 9, (60, 0, 0))])
    copy = disguise(rig, bpy.data.actions["Wave"], 3, kinds)
    was, image, again = mirrored_twice(copy.rig, "Wave")
    now, size = {old: new for new, old in copy.was.items()}, np.ptp(was.heads())
    for old, new in now.items():
        assert np.abs(image.tail(new) - was.tail(now[other_side(old)]) * (-1, 1, 1)).max() < 1e-4 * size, old
        assert np.abs(again.matrices[new] - was.matrices[new]).max() < 1e-4 * max(size, 1)


def test_scale_that_is_keyed_on_the_object_is_kept():
    rig = add_person()
    add_clip(rig, "Grow", [("arm.L", 1), ("arm.L", 12, (0, 50, 0))])
    for frame, size in ((1, 1), (12, 1.5)):
        rig.scale = size, size, size
        rig.keyframe_insert("scale", frame=frame)
    assert mirror.run(rig, mirror.Settings("Grow")).warnings == []
    was, image = (play(rig, name) for name in ("Grow", "Grow_mirrored"))
    assert np.abs(image.tail("arm.R") - was.tail("arm.L") * (-1, 1, 1)).max() < 1e-3


def test_a_control_rig_is_mirrored_on_its_controls():
    rig = add_sample()
    hide_meshes()
    bones = [bone.name for bone in rig.data.bones if bone.use_deform]
    rigging.run(rig)
    gait.run(rig, gait.Settings("gallop"))
    was, image, again = mirrored_twice(rig, "Gallop")
    assert max(np.abs(image.head(it) - was.head(other_side(it)) * (-1, 1, 1)).max() for it in bones) < 2e-3
    assert np.abs(again.heads() - was.heads()).max() < 1e-3
    assert len(compat.curves(bpy.data.actions["Gallop_mirrored"], rig)) == len(
        compat.curves(bpy.data.actions["Gallop"], rig)
    )


def without(rig, *bones):
    bpy.ops.object.mode_set(mode="EDIT")
    for name in bones:
        rig.data.edit_bones.remove(rig.data.edit_bones[name])
    bpy.ops.object.mode_set(mode="OBJECT")
    add_clip(rig, "Nod", [("head", 1), ("head", 9, (20, 0, 0))])
    return rig


def test_a_part_on_one_side_only_is_named():
    rig = without(add_person(), "hand.R", "forearm.R", "arm.R")
    assert "nothing like 'arm.L'" in mirror.run(rig, mirror.Settings("Nod")).warnings[0]


@pytest.mark.parametrize(("tool", "clip", "words"), [(mirror, "Nod", "not symmetric"), (plant, "Wav", "no clip 'Wav'")])
def test_a_refusal_says_why_and_leaves_nothing(tool, clip, words):
    rig, legs = add_walker(pairs=2, name=lambda number: "head" if number == 16 else str(number))
    without(rig, *legs[0])
    before = contents()
    with pytest.raises(CreatureError, match=words):
        tool.run(rig, tool.Settings(clip))
    assert contents() == before


def test_corrections_to_a_clip_come_along_as_far_as_they_still_hold():
    rig = add_person()
    gait.run(rig)
    annotations.store_notes(bpy.data.actions["Walk"], ClipNotes((0, 24), 1.3, {"leg.L": ((0, 14),)}))
    for tool in (mirror, plant):
        tool.run(rig, tool.Settings("Walk"))
    image, planted = (annotations.stored_notes(bpy.data.actions[f"Walk_{each}"]) for each in ("mirrored", "planted"))
    assert (image, planted) == (ClipNotes((0, 24), 1.3, {"leg.R": ((0, 14),)}), ClipNotes((0, 24)))
    assert np.ptp(play(rig, "Walk_mirrored").head("toe.R")[3:12, 2]) < 0.01
