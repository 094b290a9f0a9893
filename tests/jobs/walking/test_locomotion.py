from itertools import combinations

import bpy
import numpy as np
import pytest

from creature_tools.errors import CreatureError
from creature_tools.jobs import export
from creature_tools.jobs.attacks import chop
from creature_tools.jobs.job import finish
from creature_tools.jobs.rig_analysis import RigAnalysis
from creature_tools.jobs.walking import locomotion
from creature_tools.samples.creature import add_sample
from creature_tools.scene import lookup
from creature_tools.scene.clips.made.roles import role_of
from support import real_walks, trails
from support.exports import manifest_of
from support.playing import contents, hide_meshes, lap_of, play, yaw_of

WAYS = {"forward_left": 45, "left": 90, "back_left": 135, "back": 180, "back_right": -135, "right": -90}
LOOPS = [*WAYS, "forward_right", "slow", "fast", "up", "down", "vary_L", "vary_R"]
OTHERS = ["start", "stop", "spot_L90", "spot_R90", "spot_L180", "spot_R180"]
CREATURES = [
    "sample",
    *(pytest.param(it, marks=pytest.mark.thorough) for it in ("horse", "fox", "spider", "kaiju", "knight")),
]


def opened(request, name):
    rig, action = (
        (add_sample(), "Walk") if name == "sample" else real_walks.open_walk(request.getfixturevalue("shared"), name)
    )
    hide_meshes()
    return rig, action, RigAnalysis(rig).walk(bpy.data.actions[action])


def aligned(a, b):
    """How far two poses (bones, 3) are apart at worst, once their travel is taken out."""
    return np.linalg.norm(a - b - (a - b).mean(axis=0) * (1, 1, 0), axis=1).max()


def leg_gap(played, legs):
    lines = [played.joints(leg) for leg in legs]
    points = [
        np.concatenate([it[:, 1:-1] + share * np.diff(it[:, 1:], axis=1) for share in np.linspace(0, 1, 6)], 1)
        for it in lines
    ]
    return min(np.linalg.norm(a[:, :, None] - b[:, None], axis=-1).min() for a, b in combinations(points, 2))


@pytest.mark.parametrize("name", CREATURES)
def test_every_clip_holds_its_feet_and_does_what_it_is_called(request, name):
    rig, action, walk = opened(request, name)
    locomotion.run(rig, locomotion.Settings(action=action))
    clips = {each: play(rig, f"{action}_{each}") for each in ["0", *LOOPS, *OTHERS]}
    anatomy, leg = walk.body.anatomy, walk.gait.footfalls[0].leg.length
    body, root = [*anatomy.spine, *(each.bones[0] for each in anatomy.legs)], anatomy.roots[0]
    travel = {each: np.diff(played.head(root)[[0, -1]], axis=0)[0] for each, played in clips.items()}
    ahead = travel["0"] / np.linalg.norm(travel["0"])
    for each, played in clips.items():
        slope = {"up": 0.3, "down": -0.3}.get(each, 0) * ahead[:2]
        slide, _, sunk, down = trails.feet(played, walk, slope=slope).T
        print(name, each, slide.max().round(2), sunk.max().round(2))
        assert (slide.max() <= 2, sunk.max() <= 2, down.min() > 0) == (True,) * 3, each
    for each in [*LOOPS, *OTHERS[2:]]:
        assert leg_gap(clips[each], anatomy.legs) > min(0.03 * leg, 0.5 * leg_gap(clips["0"], anatomy.legs)), each
    for each in LOOPS:
        ends = clips[each].heads()[[0, -1]]
        assert np.linalg.norm(ends[1] - ends[0] - travel[each], axis=1).max() < 0.002 * leg, each
    for each, degrees in WAYS.items():
        way = complex(*travel[each][:2]) / complex(*travel["0"][:2])
        assert abs(way / abs(way) - np.exp(1j * np.radians(degrees))) < 0.01 < 0.08 < abs(way), each
    for each, share in (("slow", 0.6), ("fast", 1.4)):
        speeds = [np.linalg.norm(travel[it]) / (len(clips[it].head(root)) - 1) for it in (each, "0")]
        assert speeds[0] / speeds[1] == pytest.approx(share, rel=0.01)
    assert travel["up"][2] / (travel["up"] @ ahead) == pytest.approx(0.3, abs=0.01)
    assert travel["up"] @ ahead < 0.8 * travel["0"] @ ahead
    for each, degrees in (("spot_L90", 90), ("spot_R90", -90), ("spot_L180", 180), ("spot_R180", -180)):
        lap, miss = lap_of(clips[each], body)
        assert (abs((yaw_of(lap) - degrees + 180) % 360 - 180) < 0.1, miss < 0.01 * leg) == (True, True)

    cycle, start, stop = (clips[each].heads() for each in ("0", "start", "stop"))
    skinned = walk.body.skeleton.skinned[[walk.body.skeleton.index[each] for each in clips["0"].matrices]]
    cycle, start, stop = (each[:, skinned] for each in (cycle, start, stop))
    pairs = [(start[-1], cycle[0]), (stop[0], cycle[0]), (start[0], stop[-1])]
    if name != "fox":  # it has no idle
        pairs.append((start[0], play(rig, lookup.find_action(rig, "Idle")).heads()[0, skinned]))
    assert max(aligned(*pair) for pair in pairs) < 0.01 * leg
    assert np.abs(start[-1] - start[-2] - (cycle[-1] - cycle[-2])).max() < 0.01 * leg
    assert np.abs(stop[1] - stop[0] - (cycle[1] - cycle[0])).max() < 0.01 * leg
    for resting in (clips["start"].head(root)[:2], clips["stop"].head(root)[-2:]):
        assert np.linalg.norm(np.diff(resting, axis=0)) < 0.001 * leg


def test_the_head_turns_first_on_the_spot_and_the_variations_tilt_apart(request):
    rig, _, _ = opened(request, "sample")
    locomotion.run(rig, locomotion.Settings(action="Walk", directions=False, slopes=False))
    assert not {"Walk_left", "Walk_up"} & set(bpy.data.actions.keys())
    turn = play(rig, "Walk_spot_L90")
    head, hips = (np.argmax(yaw_of(turn.axes(bone) @ turn.axes(bone)[0].T) > 20) for bone in ("head", "hips"))
    assert 0 < head <= hips - 6
    left, right = (play(rig, f"Walk_vary_{side}") for side in "LR")
    for bone in ("chest", "hind_foot.L", "hind_foot.R"):
        assert (left.head(bone) - right.head(bone))[:, 0].mean() > 0.03
    assert yaw_of(
        (left.axes("hips") @ right.axes("hips").swapaxes(1, 2))[:, [2, 0]][..., [2, 0]]
    ).mean() == pytest.approx(8, abs=1)


def test_several_gaits_are_put_in_step_and_all_reach_the_manifest(request, tmp_path):
    rig, _, _ = opened(request, "sample")
    for _ in range(2):
        locomotion.run(rig, locomotion.Settings(action=("Walk", "Run")))
    assert not [name for name in bpy.data.actions.keys() if "." in name]  # noqa: SIM118
    export.run(rig, export.Settings(str(tmp_path), name="it"))
    manifest = manifest_of(tmp_path)
    spaces = {name: [each["clip"] for each in space["points"]] for name, space in manifest["blend_spaces"].items()}
    assert spaces["Walk_speed"] == ["Walk_slow", "Walk_0", "Walk_fast", "Run_aligned"]
    assert (len(spaces["Walk_direction"]), spaces["Walk_slope"]) == (8, ["Walk_down", "Walk_0", "Walk_up"])
    clips = {each["name"]: each for each in manifest["clips"]}
    assert clips["Walk_left"]["sideways_speed"] > 0.1 > abs(clips["Walk_left"]["forward_speed"])
    assert (clips["Walk_start"]["loop"], clips["Walk_start"]["root_motion"]) == (False, True)

    def middles(name):
        times = {(each["leg"], each["kind"]): each["time"] / clips[name]["length"] for each in clips[name]["events"]}
        return np.array(
            [
                down + (times[leg, "foot_up"] - down) % 1 / 2
                for (leg, kind), down in sorted(times.items())
                if kind == "foot_down"
            ]
        )

    misses = [(((middles(name) - middles("Walk_0") + 0.5) % 1 - 0.5) ** 2).sum() for name in ("Run_aligned", "Run_0")]
    assert misses[0] < misses[1]


def test_a_refusal_or_esc_changes_nothing():
    rig = add_sample()
    before = contents()
    with pytest.raises(CreatureError, match="no clip 'Nap'"):
        locomotion.run(rig, locomotion.Settings(action="Walk", idle="Nap"))
    work = locomotion.JOB.steps(rig, locomotion.Settings(action="Walk"))
    while next(work) < 0.5:
        pass
    work.close()
    assert contents() == before
    finish(locomotion.JOB.steps(rig, locomotion.Settings(action="Walk")))
    assert contents() != before


def test_a_set_stands_in_an_idle_that_was_cut_from_a_take():
    rig = add_sample()
    take = bpy.data.actions["Idle"]
    take.name = "Take"
    take.pose_markers.new("Idle").frame = int(take.frame_range[0])
    (cut,) = chop.run(rig, chop.Settings("Take")).clips
    locomotion.run(rig, locomotion.Settings(action="Walk", directions=False, turn_sets=False, jumps=False))
    assert role_of(bpy.data.actions["Walk_start"]).details["idle"] == cut.action


@pytest.mark.thorough
def test_a_run_whose_feet_only_touch_down_gets_its_set(shared):
    rig, _ = real_walks.open_walk(shared, "beastie")
    report = locomotion.run(rig, locomotion.Settings(action="run-loop", directions=False, turn_sets=False))
    assert {"run-loop_fast", "run-loop_slow"} <= {each.action for each in report.clips}
