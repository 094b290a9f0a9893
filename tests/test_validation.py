import pytest

from creature_tools.errors import CreatureError
from creature_tools.motion.model.anatomy import Anatomy
from creature_tools.motion.planners.rigging.description import Description
from creature_tools.validation import parse_versioned


def test_a_rig_descriptions_keywords_are_read_in_any_letter_case_and_its_bones_as_they_are():
    limb = {"part": " Leg", "bones": ["Thigh "]}
    corrective = {"kind": "Driven", "bone": "Shin", "axis": "Z", "channel": "Scale_X"}
    read = Description.from_json({"version": 1, "limbs": [limb], "correctives": [corrective]}, "It")
    assert [(it.part, it.bones) for it in read.limbs] == [("leg", ("Thigh ",))]
    assert [(it.kind, it.bone, it.axis, it.channel) for it in read.correctives] == [("driven", "Shin", "z", "scale_x")]


def test_an_arms_side_is_read_in_any_letter_case():
    data = {"version": 1, "facing": [0, -1, 0], "arms": [{"name": "Left", "bones": ["Arm"]}]}
    assert [arm.name for arm in Anatomy.from_json(data, "It").arms] == ["left"]


def test_a_backslash_that_json_took_for_an_escape_is_named():
    data = parse_versioned(r'{"version": 1, "skeleton": "meshes\body.glb"}', "It", 1)
    with pytest.raises(CreatureError, match=r"key 'skeleton': .*meshes\\body\.glb.*Write a path with /"):
        data["skeleton"].text()
