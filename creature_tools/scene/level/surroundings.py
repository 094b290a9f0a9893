"""What is around a creature: paths, ground and obstacles, in this file or brought from another."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ... import storage
from ...errors import CreatureError
from ...motion.math import rotations as rot
from ...motion.math.rotations import Floats, Ints
from ...storage import folded
from .. import fingerprints, ownership
from ..geometry import meshes
from ..loading import files
from ..rigs import metres_per_unit
from .guides import line_of

_BROUGHT = "creature_brought"  # on a collection: the name of the file that it came from
_DOWN = (0.0, 0.0, -1.0)
_SAME_UNITS = 1e-4  # the relative difference between two scenes' units that is only rounding
_MOST_LISTED = 20  # names in a message
_POINTS_PER_LEG = 33  # between two waypoints: enough for a smooth heading
_NUDGE, _NUDGE_SLANT = 1e-5, 0.7  # of a coordinate, just over single precision; and off any axis or diagonal


@contextlib.contextmanager
def objects_with(path: str, replace: bool = False) -> Iterator[dict[str, Any]]:
    """The scene's objects by name, and over them those of the file at `path`. If the work fails, those go again.

    They take the place of what that file brought before. What the artist has put beside those stays.
    """
    scene, name = bpy.context.scene, os.path.basename(path)
    earlier = [each for each in scene.collection.children if path and each.get(_BROUGHT) == name]
    replaced = {each for collection in earlier for each in _brought_into(collection, replace)}
    found = {each.name: each for each in scene.objects if each not in replaced}
    if not path:
        yield found
        return
    before, names = set(bpy.data.user_map()), {each.name: each for each in replaced}
    for number, each in enumerate(replaced):  # or those that take their place would be numbered
        each.name = f"~replaced {number}"
    try:
        home = bpy.data.collections.new(name)
        scene.collection.children.link(home)
        brought = _bring(path)
        for each in brought.values():
            for other in each.users_collection:
                other.objects.unlink(each)
            home.objects.link(each)
        bpy.context.view_layer.update()
        yield found | brought
    except BaseException:
        bpy.data.batch_remove(list(set(bpy.data.user_map()) - before))
        for old, each in names.items():
            each.name = old
        raise
    for old in names.keys() & brought.keys():
        names[old].user_remap(brought[old])
    if any(ownership.AS_MADE not in each for each in earlier):  # with no stamps, only a namesake is known to be ours
        for old in names.keys() - brought.keys():
            replaced.remove(names[old])
            names[old].name = old
    for collection in earlier:
        for each in {*collection.objects} - replaced - {*home.objects}:
            home.objects.link(each)
        for child in collection.children:
            home.children.link(child)
    bpy.data.batch_remove([*replaced, *earlier])
    home.name, home[_BROUGHT] = name, name
    ownership.stamp(home, {})
    for each in brought.values():
        ownership.stamp(each, fingerprints.of_object(each) | {"name": each.name})


def _brought_into(collection: Any, replace: bool) -> list[Any]:
    """The objects that a file brought, less copies and renamed ones. In an unstamped collection, all of them."""
    if ownership.as_made(collection) is None:
        return list(collection.objects)
    found = [
        (each, made) for each in collection.objects if (made := ownership.as_made(each)) and made["name"] == each.name
    ]
    for each, made in found:
        changes = ownership.changed(made, fingerprints.of_object(each) | {"name": each.name})
        ownership.require_ours(each.name, changes, replace, f"Rename it to keep it, or change '{collection[_BROUGHT]}'")
    return [each for each, _ in found]


def _bring(path: str) -> dict[str, Any]:
    if files.checked_ending(path) != ".blend":
        before = set(bpy.data.objects)
        files.import_file(path)
        return {each.name: each for each in bpy.data.objects if each not in before}
    if storage.same_file(path, bpy.data.filepath):
        return {}
    try:
        load: Any = bpy.data.libraries.load
        with load(os.path.abspath(path), link=False) as (offered, wanted):
            names = list(offered.objects)
            wanted.objects, wanted.scenes = list(names), list(offered.scenes[:1])
    except OSError as error:
        raise CreatureError(f"Cannot read '{path}': it is damaged, or too new for this Blender.") from error
    brought = {name: each for name, each in zip(names, wanted.objects) if each}
    for scene in filter(None, wanted.scenes):
        size = metres_per_unit(scene) / metres_per_unit(bpy.context.scene)
        bpy.data.batch_remove([scene, *scene.collection.children_recursive])
        if abs(size - 1) > _SAME_UNITS:
            units = bpy.data.objects.new("Units", None)
            units.scale = (size,) * 3
            for each in (each for each in brought.values() if not each.parent):
                each.parent = units
            brought[units.name] = units
    return brought


def find_object(objects: dict[str, Any], name: str, purpose: str, kinds: tuple[str, ...] = ()) -> Any:
    found = objects.get(name) or next((it for key, it in objects.items() if folded(key) == folded(name)), None)
    fitting = [key for key, each in objects.items() if not kinds or each.type in kinds]
    if found is None:
        hint = storage.suggestion(name, fitting) or f" There are: {storage.listed(fitting[:_MOST_LISTED])}."
        raise CreatureError(f"There is no object '{name}' for {purpose}.{hint}")
    if kinds and found.type not in kinds:
        raise CreatureError(f"'{name}' is no {kinds[0].lower()}, so it cannot be {purpose}. Pick one that is.")
    return found


def path_line(path: Sequence[Any]) -> Floats:
    """Dense points in the world: along a curve, or smoothly through waypoints, which may be one object's children."""
    first = path[0]
    if len(path) == 1 and first.type == "CURVE":
        if len(first.data.splines) != 1:
            raise CreatureError(f"'{first.name}' has {len(first.data.splines)} splines. A path must be one curve.")
        line = line_of(first.data)
        line = np.r_[line, line[:1]] if first.data.splines[0].use_cyclic_u else line
        return rot.move(np.array(first.matrix_world), line)
    waypoints = path if len(path) > 1 else sorted(first.children, key=lambda each: (len(each.name), each.name))
    if len(waypoints) < 2:
        raise CreatureError(f"'{first.name}' is no path. Pick a curve, or an empty whose children are the waypoints.")
    points = np.array([each.matrix_world.translation for each in waypoints])
    lengths, t = rot.norm(np.diff(points, axis=0))[:, None, None], np.linspace(0, 1, _POINTS_PER_LEG)[:, None]
    ways = rot.unit(np.diff(points, axis=0))
    ways = rot.unit(np.r_[ways[:1], ways[1:] + ways[:-1], ways[-1:]])[:, None]
    straight = points[:-1, None] + t * t * (3 - 2 * t) * np.diff(points, axis=0)[:, None]
    return (straight + lengths * t * (1 - t) * (ways[:-1] * (1 - t) - ways[1:] * t)).reshape(-1, 3)


def triangles_of(objects: Sequence[Any], into: Floats) -> tuple[Floats, Ints]:
    """Their evaluated surfaces as one, taken from the world `into` another space."""
    graph, count = bpy.context.evaluated_depsgraph_get(), 0
    points, triangles = [np.zeros((0, 3))], [np.zeros((0, 3), int)]
    for each in objects:
        shown = each.evaluated_get(graph)
        if mesh := shown.to_mesh():
            points.append(rot.move(into @ np.array(shown.matrix_world), meshes.points(mesh).astype(float)))
            triangles.append(meshes.triangles(mesh) + count)
            count += len(points[-1])
        shown.to_mesh_clear()
    return np.concatenate(points), np.concatenate(triangles)


class Surface:
    """Some meshes, to cast rays at."""

    def __init__(self, objects: Sequence[Any], into: Floats) -> None:
        self.points, self.triangles = triangles_of(objects, into)
        self.tree: Any = BVHTree.FromPolygons(self.points.tolist(), self.triangles.tolist(), all_triangles=True)

    def below(self, x: float, y: float, z: float) -> float:
        """The height of the first face under a point, or NaN. A ray can slip through between two faces."""
        nudge = _NUDGE * (1 + abs(x) + abs(y))
        hit = (
            self.tree.ray_cast((x, y, z), _DOWN)[0]
            or self.tree.ray_cast((x + nudge, y + _NUDGE_SLANT * nudge, z), _DOWN)[0]
        )
        return hit.z if hit else np.nan

    def heights(self, places: Floats, near: Floats, reach: float) -> Floats:
        """The ground's height at complex `places`, or NaN if not within `reach` of `near`: higher faces are roofs."""
        tops = np.broadcast_to(near + reach, places.shape)
        rays = zip(places.real.ravel().tolist(), places.imag.ravel().tolist(), tops.ravel().tolist())
        found = np.array([self.below(*each) for each in rays]).reshape(places.shape)
        return np.where(found < tops - 2 * reach, np.nan, found)

    def distances(self, points: Floats, most: float) -> Floats:
        found = (self.tree.find_nearest(point, most)[3] for point in points.reshape(-1, 3).tolist())
        return np.array([most if each is None else each for each in found]).reshape(points.shape[:-1])


def spot(point: Floats) -> str:
    """A place in the world, for a message."""
    return "({:.4g}, {:.4g}, {:.4g})".format(*(np.round(point, 2) + 0.0))
