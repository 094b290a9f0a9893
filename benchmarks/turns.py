"""Times the turn baker beside Blender's own `nla.bake`, and shows how it grows. Exits 1 if a target is missed.

The real creatures are used where `../shared/assets` exists; the sample and a Rigify wolf always are.
"""

import platform
import sys
import time
import tracemalloc
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(CHECKOUT), str(CHECKOUT / "tests")]

import bpy  # noqa: E402

from creature_tools.exiting import exit_now  # noqa: E402
from creature_tools.jobs import turns  # noqa: E402
from creature_tools.scene import annotations, compat, files, lookup  # noqa: E402
from creature_tools.scene.keys import read_keys, write_keys  # noqa: E402
from creature_tools.scene.sample import add_sample  # noqa: E402
from creature_tools.silence import STDOUT, silenced  # noqa: E402
from support.rigify_wolf import add_rigify_wolf  # noqa: E402

CREATURES = CHECKOUT.parent / "shared" / "assets" / "creatures"


def best_of(repeats, work, rig):
    """The least time of a first click: what each run made is removed before the next."""
    times = []
    for _ in range(repeats):
        before = {*bpy.data.actions, *bpy.data.objects, *bpy.data.curves}
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        bpy.data.batch_remove({*bpy.data.actions, *bpy.data.objects, *bpy.data.curves} - before)
        rig.pop(annotations.ANATOMY, None)
    return min(times)


def five_nla_bakes(rig, action):
    first, last = map(round, action.frame_range)
    for _ in range(5):
        compat.assign(rig, action)
        bpy.ops.nla.bake(
            frame_start=first, frame_end=last, only_selected=False, visual_keying=True, bake_types={"POSE"}
        )


def beside_nla_bake(label, rig, name, most, repeats):
    action = lookup.find_action(rig, name)
    bpy.context.view_layer.objects.active = rig
    rig.select_set(True)
    ours = best_of(repeats, lambda: turns.run(rig, turns.Settings(action=name)), rig)
    theirs = best_of(repeats, lambda: five_nla_bakes(rig, action), rig)
    return f"{label:<24}{1000 * ours:9.0f} ms{1000 * theirs:9.0f} ms", ours / theirs, most


def opened(name, action):
    files.open_file(CREATURES / name, action)
    return lookup.find_rig()


def fresh(add):
    files.new_file()
    return add()


def with_more_frames(rig):
    for curve in compat.curves(bpy.data.actions["Walk"], rig):
        first, last = read_keys(curve)[[0, -1], 0].tolist()
        keys = [(first + step, curve.evaluate(first + step / 10)) for step in range(10 * round(last - first) + 1)]
        curve.keyframe_points.clear()
        write_keys(curve, keys)
    return rig


def with_more_bones(rig):
    """Nine small, keyed bones on each one."""
    names = rig.data.bones.keys()
    bpy.ops.object.mode_set(mode="EDIT")
    for name in names:
        parent = rig.data.edit_bones[name]
        for number in range(9):
            bone = rig.data.edit_bones.new(f"{name}_scale_{number}")
            bone.parent, bone.head, bone.tail = parent, parent.head, parent.head.lerp(parent.tail, 0.05)
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        for frame, angle in ((1, 0), (13, 0.2), (25, 0)) if bone.name not in names else ():
            bone.rotation_quaternion.x = angle
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    return rig


def cost(rig):
    def bake():
        turns.run(rig, turns.Settings(action="Walk"))

    seconds = best_of(5, bake, rig)
    tracemalloc.start()
    bake()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def measurements():
    yield beside_nla_bake("sample", fresh(add_sample), "Walk", 0.5, 7)
    if CREATURES.is_dir():
        yield beside_nla_bake("horse", opened("horse.glb", "Walk"), "Walk", 0.5, 7)
        yield beside_nla_bake("robot (constraints)", opened("red_robot.blend", ""), "Walk-cycle", 2, 3)
    yield beside_nla_bake("Rigify wolf (constraints)", fresh(add_rigify_wolf), "Walk", 2, 2)
    seconds, peak = cost(fresh(add_sample))
    for label, grow in (("frames", with_more_frames), ("bones", with_more_bones)):
        more_seconds, more_peak = cost(grow(fresh(add_sample)))
        yield (
            f"{'time, 10 x ' + label:<24}{1000 * more_seconds:9.0f} ms{1000 * seconds:9.0f} ms",
            more_seconds / seconds,
            12,
        )
        yield f"{'memory, 10 x ' + label:<24}{more_peak / 1e6:9.1f} MB{peak / 1e6:9.1f} MB", more_peak / peak, 12


def main():
    with silenced(STDOUT):
        rows = list(measurements())
    print(f"Turn sets in Blender {bpy.app.version_string}, {platform.machine()}")
    print(f"{'':<24}{'ours':>12}{'baseline':>12}{'ratio':>8}{'target':>8}")
    for figures, ratio, most in rows:
        print(f"{figures}{ratio:8.2f}{most:8g}{'' if ratio <= most else '  missed'}")
    return int(any(ratio > most for _, ratio, most in rows))


if __name__ == "__main__":
    exit_now(main())
