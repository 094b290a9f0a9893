"""Picks the file whose skeleton most of a kit's parts are bound to, and the files that add clips to it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ....wardrobe.bone_names import matched, may_differ
from ..fitting.body_map import body_of
from .reading import KitFile

_MOST_TRIED = 6  # of each kind of candidate: comparing all with all would grow with the square of the files
_NEARLY = 0.9  # of the best skeleton's share of the kit's bones: one that lacks only a cape's bones is as good
_ON_GROUND = 0.25  # of its size, from its lowest joint to the origin
_USUAL_SIZE = 0.3, 10.0  # metres


def skeleton_file(files: Sequence[KitFile]) -> KitFile | None:
    rigged = [each for each in files if each.source.bones]
    if not rigged:
        return None
    votes: Counter[tuple[str, ...]] = Counter()
    for each in rigged:
        bound = sum(it.mesh.is_bound_to(each.source.bones) for it in each.pieces)
        votes[tuple(each.source.bones)] += bound**0.5 + 0.01  # a file of clips has hardly a say
    with_clips = sorted((each for each in rigged if each.clips), key=lambda each: (not each.pieces, -len(each.clips)))
    tried = [names for names, _ in votes.most_common(_MOST_TRIED)] + sorted(votes, key=len)[-_MOST_TRIED:]
    tried += [tuple(each.source.bones) for each in with_clips[:_MOST_TRIED]]
    scores = {it: sum(vote * len(matched(own, it)) / len(own) for own, vote in votes.items()) for it in set(tried)}
    binds: dict[tuple[object, ...], list[KitFile]] = defaultdict(list)
    for each in rigged:
        if scores.get(tuple(each.source.bones), 0) >= _NEARLY * max(scores.values()):
            binds[each.source.bind].append(each)
    finalists = [(max(each, key=_contents), len(each)) for each in binds.values()]
    finalists.sort(key=lambda each: (_contents(each[0]), each[1]), reverse=True)
    return max(finalists[: 2 * _MOST_TRIED], key=lambda each: (_manners(each[0]), _contents(each[0]), each[1]))[0]


def _contents(file: KitFile) -> tuple[bool, bool, int]:
    """Whether it has meshes, whether they make a whole figure, and its clips."""
    skin = [each.bounds[:, 2] for each in file.pieces if each.mesh.is_bound_to(file.source.bones)]
    joints = [each.head[2] for each in file.source.bones.values()]
    return bool(file.pieces), bool(skin and np.ptp(skin) > _NEARLY * np.ptp(joints)), len(file.clips)


def _manners(file: KitFile) -> tuple[bool, ...]:
    """Whether it stands at the origin, in a likely unit, faces as Blender's characters do, and is no mount."""
    if not (body := body_of(file.source)):
        return ()
    joints = np.array([span[0] for span in body.spans.values()])
    stands = bool(body.limbs("leg")) and abs(joints[:, 2].min()) < _ON_GROUND * body.size
    is_usual = _USUAL_SIZE[0] < body.size * (file.source.unit or 1) < _USUAL_SIZE[1]
    return bool(stands), is_usual, bool(body.axes[0, 1] < -0.9), bool(body.limbs("arm")), not file.source.is_mirrored


def with_most_clips(files: Sequence[KitFile], skeleton: KitFile) -> KitFile:
    """Of the files with the same rest pose. Where each clip has a file, it is better named after that."""
    best = max((each for each in files if each.source.bind == skeleton.source.bind), key=lambda each: len(each.clips))
    is_library = len(best.clips) > 1 or sum(bool(each.clips) for each in files) == 1
    return best if is_library and len(best.clips) > len(skeleton.clips) else skeleton


def clip_files(files: Sequence[KitFile], skeleton: KitFile) -> list[KitFile]:
    """Those of the same skeleton with no parts, or with clips that no earlier file has."""
    known, found, bones = set(skeleton.clips), [], skeleton.source.bones
    stems = {skeleton.source.path.stem}
    for each in files:
        own, is_new = each.source.bones, not (each.pieces and known.issuperset(each.clips))
        is_wanted = each.clips and is_new and each.source.path.stem not in stems
        if is_wanted and not may_differ(len(own), len(bones), len(matched(own, bones))):
            found.append(each)
            known.update(each.clips)
            stems.add(each.source.path.stem)
    return found
