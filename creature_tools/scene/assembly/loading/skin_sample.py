"""A few hundred of a mesh's vertices, which is enough to tell where it lies and what carries it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ....motion.math.rotations import Floats, cross, move, norm
from ...geometry import meshes

_SAMPLED = 400  # weights can only be read one by one


class SkinSample(NamedTuple):
    """Vertices spread evenly over a surface, at rest in the world, each with its strongest bone if it has one."""

    points: Floats
    bones: tuple[str, ...]

    @staticmethod
    def joined(samples: Iterable[SkinSample]) -> SkinSample:
        samples = [SkinSample(np.zeros((0, 3)), ()), *samples]
        return SkinSample(np.concatenate([it.points for it in samples]), tuple(b for it in samples for b in it.bones))


def sampled(mesh: Any, place: Floats, bones: Sequence[str], carrier: str) -> SkinSample:
    """`bones` has the bone of each vertex group, or nothing. A vertex with no weights has the `carrier`.

    A mesh with no surface gives none.
    """
    points, triangles, vertices = move(place, meshes.points(mesh)), meshes.triangles(mesh), mesh.vertices
    if not len(triangles) or not np.isfinite(points).all():
        return SkinSample.joined(())
    a, b, c = points[triangles.T]
    areas, steps = norm(cross(b - a, c - a)).cumsum(), np.arange(_SAMPLED)
    if not areas[-1]:
        return SkinSample.joined(())
    chosen = triangles[np.searchsorted(areas, (steps + 0.5) / _SAMPLED * areas[-1]), steps % 3].tolist()
    named = {number: name for number, name in enumerate(bones) if name}

    def strongest(vertex: int) -> str:
        weights = [(it.weight, named[it.group]) for it in vertices[vertex].groups if it.group in named]
        return max(weights, default=(0, carrier))[1]

    found = {vertex: strongest(vertex) for vertex in set(chosen)}
    return SkinSample(points[chosen], tuple(found[each] for each in chosen))
