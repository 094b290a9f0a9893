"""Assembles characters, and measures them as Blender evaluates them."""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from creature_tools.jobs.job import finish
from creature_tools.jobs.wardrobe import inputs, live


def add(wardrobe, name, *changes):
    solved = inputs.solve_files([str(wardrobe / "characters" / f"{name}.json")], inputs.DnaSettings(set=changes))
    return finish(live.add_characters(solved))[0]


def worn(rig, slot):
    """The largest first."""
    return sorted(
        (each for each in rig.children if each.get("creature_slot") == slot), key=lambda each: -len(each.data.vertices)
    )


def evaluated(part):
    return part.evaluated_get(bpy.context.evaluated_depsgraph_get())


def points(part):
    done = evaluated(part)
    return np.array([done.matrix_world @ each.co for each in done.data.vertices]).reshape(-1, 3)


def triangles(part):
    return sum(len(each.vertices) - 2 for each in evaluated(part).data.polygons)


def tree(part):
    return BVHTree.FromPolygons(points(part).tolist(), [each.vertices[:] for each in evaluated(part).data.polygons])


def numbered_copies():
    kinds = ("objects", "meshes", "materials", "images", "actions", "armatures", "collections")
    return [
        each.name
        for kind in kinds
        for each in getattr(bpy.data, kind)
        if each.name[-4:-3] == "." and each.name[-3:].isdigit()
    ]
