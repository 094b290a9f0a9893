from unicodedata import normalize

import bpy
import pytest

from creature_tools.errors import CreatureError
from creature_tools.scene import lookup
from support.stick_rig import add_clip, add_object, add_stick_rig, add_triangle, save


def test_the_skinned_armature_is_picked_unless_another_is_named():
    bare, skinned = add_stick_rig("Bare", skinned=False), add_stick_rig("Skinned")
    assert lookup.find_rig() == skinned
    assert lookup.find_rig("bare") == bare


def test_no_armature_is_said_plainly():
    add_triangle("Rock")
    with pytest.raises(CreatureError, match="no armature"):
        lookup.find_rig()


@pytest.mark.parametrize("name", ["", "Cow"])
def test_a_missing_or_ambiguous_armature_lists_them_all(name):
    add_stick_rig("Horse")
    add_stick_rig("Rider")
    with pytest.raises(CreatureError, match="'Horse', 'Rider'"):
        lookup.find_rig(name)


@pytest.mark.parametrize(
    ("asked", "names", "meant"),
    [
        ("Walk", ["Rig|Walk", "Walk", "Slow Walk"], "Walk"),
        ("walk", ["Walk", "walk"], "walk"),
        ("WALK", ["Rig|Rig|Walk", "Slow Walk"], "Rig|Rig|Walk"),
        ("walk", ["Walk_Rig", "Slow Walk", "Walk_L90"], "Walk_Rig"),
        ("walk", ["Rig|TRex_Walk", "Rig|TRex_Run"], "Rig|TRex_Walk"),
        ("walk", ["TRex_Walk_Rig", "TRex_Run_Rig"], "TRex_Walk_Rig"),
        ("Walk", ["Other|Walk", "Rig|Walk"], "Rig|Walk"),
    ],
)
def test_a_clip_is_found_by_the_first_rule_that_fits(asked, names, meant):
    rig = add_stick_rig()
    for name in names:
        add_clip(rig, name)
    assert lookup.find_action(rig, asked).name == meant


@pytest.mark.parametrize("asked", ["Walk", "Gallop", ""])
def test_a_missing_or_ambiguous_clip_lists_the_names(asked):
    rig = add_stick_rig()
    add_clip(rig, "Fast Walk")
    add_clip(rig, "Rig|Slow Walk")
    with pytest.raises(CreatureError, match=r"'Fast Walk', 'Rig\|Slow Walk'"):
        lookup.find_action(rig, asked)


def test_another_rigs_clip_is_never_taken():
    horse, rider = add_stick_rig("Horse", bone='odd "bone"]'), add_stick_rig("Rider", bone="hips")
    own = add_clip(horse, "Horse Walk")
    add_clip(rider, "Walk")
    add_clip(rider, "Wave")
    assert lookup.clips_of(horse) == [own]
    assert lookup.find_action(horse, "Walk") == own
    with pytest.raises(CreatureError, match="'Wave' is not made for 'Horse'"):
        lookup.find_action(horse, "Wave")


def test_a_rigs_meshes_are_its_skin_and_whatever_hangs_from_its_bones():
    rig = add_stick_rig()
    socket = add_object("Socket")
    socket.parent, socket.parent_type, socket.parent_bone = rig, "BONE", "spine"
    add_triangle("Hat").parent = socket
    add_triangle("Ground")
    assert {mesh.name for mesh in lookup.meshes_of(rig)} == {"RigSkin", "Hat"}


def test_a_linked_rig_is_read_only_until_it_has_an_editable_override(tmp_path):
    add_stick_rig(skinned=False)
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.objects = ["Rig"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    with pytest.raises(CreatureError, match=r"'Rig' is linked from .*library\.blend"):
        lookup.require_editable(lookup.find_rig())

    override = wanted.objects[0].override_create(remap_local_usages=True)
    assert lookup.find_rig("Rig") == override
    override.override_library.is_system_override = True
    with pytest.raises(CreatureError, match="read-only library override"):
        lookup.require_editable(override)
    override.override_library.is_system_override = False
    lookup.require_editable(override)


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_name_is_found_however_its_accents_are_stored(stored, typed):
    rig = add_stick_rig(normalize(stored, "Bête"))
    add_stick_rig("Other")
    clip = add_clip(rig, normalize(stored, "Pas de côté"))
    assert lookup.find_rig(normalize(typed, "bête")) == rig
    assert {lookup.find_action(rig, normalize(typed, each)) for each in ("pas de côté", "Côté")} == {clip}
