"""Prints where ufbx has each bone of an .fbx file, for the clips and times that standard input asks for."""

import gc
import json
import os
import sys

import ufbx

gc.disable()
scene = ufbx.load_file(sys.argv[1], target_axes=ufbx.axes_right_handed_z_up, target_unit_meters=1)
stacks = {stack.name: stack for stack in scene.anim_stacks}
answer, alive = {}, []
for clip, times in json.load(sys.stdin).items():
    for time in times:
        alive.append(ufbx.evaluate_scene(scene, stacks[clip].anim, time))
        alive.append(list(alive[-1].nodes))
        for node in alive[-1]:
            if node.attrib_type == ufbx.ElementType.BONE:
                answer.setdefault(clip, {}).setdefault(node.name, []).append(list(node.node_to_world.c3))
print(json.dumps(answer), flush=True)
os._exit(0)
