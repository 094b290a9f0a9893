import json

import bpy
import numpy as np
import pytest

from creature_tools.scene import compat, lookup
from support.extension import extension_module
from support.stick_rig import add_clip, add_stick_rig

ops = bpy.ops.creature
NEW = 'Unterschenkel "ä"'


def shin(rig):
    return json.loads(rig["creature_anatomy"])["legs"][0]["bones"][1]


def played(rig, clip, bone):
    compat.assign(rig, bpy.data.actions[clip])
    poses = []
    for frame in (2, 6, 11):
        bpy.context.scene.frame_set(frame)
        poses.append(np.array(rig.pose.bones[bone].matrix))
    return np.array(poses)


@pytest.mark.parametrize("playing", ["Walk", "Walk_L90"])
def test_every_clip_plays_as_before_and_bakes_again(rig, playing):
    ops.turns(action="Walk", angles="90")
    ops.set_ground(height=0)
    old = shin(rig)
    before = {clip: played(rig, clip, old) for clip in ("Run", "Walk", "Walk_L90", "Walk_R90")}
    compat.assign(rig, bpy.data.actions[playing])
    rig.data.bones[old].name = NEW
    assert extension_module("creature_tools.jobs.anatomy.overview").overview(rig, None).renamed == (old,)
    ops.follow_renames()
    assert shin(rig) == NEW
    for clip, poses in before.items():
        assert played(rig, clip, NEW) == pytest.approx(poses, abs=1e-6)
    assert ops.turns(action="Walk", angles="90") == {"FINISHED"}  # nothing counts as edited


def test_a_built_rig_is_built_again_after_a_rename(rig):
    ops.rig()
    count = len(rig.data.bones)
    rig.data.bones[shin(rig)].name = NEW
    ops.rig()
    assert len(rig.data.bones) == count
    assert json.dumps(NEW) in rig["creature_rigging"]


def test_another_creatures_clip_keeps_a_name_that_both_had(rig):
    old = shin(rig)
    other = add_stick_rig("Other", old)
    wave = add_clip(other, "Wave")
    bpy.context.view_layer.objects.active = rig
    rig.data.bones[old].name = NEW
    ops.follow_renames()
    assert lookup.keyed_bones(wave, other) == {old}
    assert old not in lookup.keyed_bones(bpy.data.actions["Run"], rig)


def test_a_shared_name_does_not_make_another_creatures_clips_ours(rig):
    other = add_stick_rig("Other", shin(rig))
    add_clip(other, "Wave")
    assert [clip.name for clip in lookup.clips_of(other)] == ["Wave"]
