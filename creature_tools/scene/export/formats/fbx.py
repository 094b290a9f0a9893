"""Adds clips to an .fbx file that has a skeleton and meshes, and takes out what differs from run to run."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ....motion.analysis.game.tracks import Clips, Tracks, thinned
from ....motion.math import eulers
from ....motion.math.rotations import Floats, Ints
from ....motion.model.skeleton import reachable
from ...clips.sampling import frame_rate
from ...garbage import gc_paused
from ..temporary_names import NUMBERED, TemporaryNames
from .fbx_binary import FbxFile, Node, node, packed

_TICKS = 46186158000  # in a second
_KEY_VERSION, _LINEAR = node(b"KeyVer", "I", 4008), node(b"KeyAttrFlags", "i", [0x6104])
_NO_TANGENTS = node(b"KeyAttrDataFloat", "f", [0.0] * 4)
_FIRST_OBJECT, _FIRST_CLIP_OBJECT = 1_000_000, 10_000_000  # ids: apart from each other, and from the root's 0
_CLASS = b"\0\1"  # stands between an object's name and its class
_NUMBERED = re.compile(NUMBERED.pattern.encode())
_NEW_YEAR = {b"Year": 2000, b"Month": 1, b"Day": 1, b"Hour": 0, b"Minute": 0, b"Second": 0, b"Millisecond": 0}


def _child(parent: Node, name: bytes) -> Node:
    return next(each for each in parent.children if each.name == name)


def _all(top: Node) -> Iterator[Node]:
    yield top
    for each in top.children:
        yield from _all(each)


class FbxModel:
    def __init__(self, path: Path, temporary: TemporaryNames) -> None:
        self._file = FbxFile(path.read_bytes())
        self._top = self._file.top
        objects = _child(self._top, b"Objects").children
        labels = [each.value(1).partition(_CLASS)[0].decode() for each in objects]
        self._make_repeatable(objects, temporary.names, str(path.parent).encode())
        place = {each.value(0): number for number, each in enumerate(objects)}
        inside: list[list[int]] = [[] for _ in objects]
        for child, parent in ((each.value(1), each.value(2)) for each in _child(self._top, b"Connections").children):
            # A skin's clusters lead back to the joints.
            if child in place and parent in place and objects[place[child]].value(2) != b"Skin":
                inside[place[parent]].append(place[child])
        models = [number for number, each in enumerate(objects) if each.name == b"Model"]
        tops = {labels[number]: number for number in models}
        self._joints: list[list[int]] = []
        self._shapes: list[dict[tuple[str, str], int]] = []
        for (armature, joints), meshes in zip(temporary.joints.items(), temporary.meshes):
            below = {labels[it]: it for it in reachable(inside, [tops[armature]])[1:] if objects[it].name == b"Model"}
            self._joints.append([objects[below[name]].value(0) for name in joints])
            self._shapes.append(
                {
                    (temporary.names[part], labels[each]): objects[each].value(0)
                    for part in meshes
                    for each in reachable(inside, [tops[part]])
                    if objects[each].value(2) == b"BlendShapeChannel"
                }
            )

    def _make_repeatable(self, objects: Sequence[Node], names: dict[str, str], folder: bytes) -> None:
        """Replaces what differs from run to run: the ids of objects, the time and our paths. Gives the real names."""
        documents = [each for each in _child(self._top, b"Documents").children if each.name == b"Document"]
        numbers = {each.value(0): number for number, each in enumerate([*documents, *objects], _FIRST_OBJECT)}
        for each in _all(self._top):
            for place, value in enumerate(each.values):
                if value.startswith(b"L") and each.value(place) in numbers:
                    each.values[place] = packed("L", numbers[each.value(place)])
                elif value.startswith(b"S"):
                    text = each.value(place).replace(folder, b".")
                    each.values[place] = packed("S", _NUMBERED.sub(lambda it: names[it[0].decode()].encode(), text))
            if each.name == b"P" and each.value(0) == b"Original|ApplicationNativeFile":
                each.values[-1] = packed("S", b"")
            elif each.name in _NEW_YEAR:
                each.values[0] = packed("I", _NEW_YEAR[each.name])

    @gc_paused()
    def with_clips(self, clips: Clips) -> bytes:
        takes = _Takes()
        for name, figures in clips.items():
            takes.begin(name.encode(), max(each.times[-1] for each in figures.values()))
            for figure, tracks in figures.items():
                self._animate(takes, figure, tracks)
        counts = Counter(each.name for each in takes.objects)
        kinds = [node(b"ObjectType", "S", kind, children=[node(b"Count", "I", n)]) for kind, n in counts.items()]
        added = {b"Objects": takes.objects, b"Connections": takes.links, b"Takes": takes.takes, b"Definitions": kinds}
        top = node(
            b"", children=[it._replace(children=[*it.children, *added.get(it.name, ())]) for it in self._top.children]
        )
        definitions: Any = _child(top, b"Definitions").children
        total = _child(_child(top, b"Definitions"), b"Count")
        definitions[definitions.index(total)] = node(b"Count", "I", total.value(0) + len(takes.objects))
        return self._file.written_with(top.children)

    def _animate(self, takes: _Takes, figure: int, tracks: Tracks) -> None:
        joints, shapes, ticks = self._joints[figure], self._shapes[figure], _ticks(tracks.times)
        location, rotation, scale = tracks.local.parts()
        angles = np.degrees(eulers.from_quats(rotation, "XYZ", np.zeros((len(joints), 3))))
        for joint, model in enumerate(joints * tracks.moves_joints):
            takes.animate(model, b"T", b"Lcl Translation", ticks, location[:, joint])
            takes.animate(model, b"R", b"Lcl Rotation", ticks, angles[:, joint])
            takes.animate(model, b"S", b"Lcl Scaling", ticks, scale[:, joint])
        for shape in sorted(tracks.shapes.keys() & shapes.keys()):
            takes.animate(shapes[shape], b"DeformPercent", b"DeformPercent", ticks, 100 * tracks.shapes[shape][:, None])


def _ticks(times: Floats) -> Ints:
    frames = times * frame_rate()  # engines want keys exactly on their frames
    return np.round(frames.round(4) * (_TICKS / frame_rate())).astype(np.int64)


class _Takes:
    def __init__(self) -> None:
        self.objects: list[Node] = []
        self.links: list[Node] = []
        self.takes: list[Node] = []
        self._numbers = itertools.count(_FIRST_CLIP_OBJECT)
        self._layer = 0
        self._times: dict[bytes, tuple[Node, Node]] = {}

    def _add(self, kind: bytes, name: bytes, inside: Any = ()) -> int:
        number, label = next(self._numbers), name + _CLASS + kind.replace(b"Animation", b"Anim")
        self.objects.append(node(kind, "LSS", number, label, b"", children=inside))
        return number

    def begin(self, name: bytes, seconds: float) -> None:
        end = int(_ticks(np.array(seconds)))
        limits = {b"LocalStart": 0, b"LocalStop": end, b"ReferenceStart": 0, b"ReferenceStop": end}
        times = [node(b"P", "SSSSL", each, b"KTime", b"Time", b"", tick) for each, tick in limits.items()]
        stack = self._add(b"AnimationStack", name, [node(b"Properties70", children=times)])
        self._layer = self._add(b"AnimationLayer", name)
        self.links.append(node(b"C", "SLL", b"OO", self._layer, stack))
        spans = [node(each, "LL", 0, end) for each in (b"LocalTime", b"ReferenceTime")]
        self.takes.append(node(b"Take", "S", name, children=[node(b"FileName", "S", name + b".tak"), *spans]))

    def animate(self, owner: int, name: bytes, field: bytes, ticks: Ints, values: Floats) -> None:
        axes = (b"d|X", b"d|Y", b"d|Z") if values.shape[1] == 3 else (b"d|" + field,)
        firsts = [node(b"P", "SSSSD", axis, b"Number", b"", b"A", v) for axis, v in zip(axes, values[0].tolist())]
        group = self._add(b"AnimationCurveNode", name, [node(b"Properties70", children=firsts)])
        self.links += [node(b"C", "SLL", b"OO", group, self._layer), node(b"C", "SLLS", b"OP", group, owner, field)]
        keys = thinned(values)
        if (own := ticks[keys].tobytes()) not in self._times:  # most of a clip's curves share theirs
            self._times[own] = node(b"KeyTime", "l", ticks[keys]), node(b"KeyAttrRefCount", "i", [len(keys)])
        times, count = self._times[own]
        for axis, column in zip(axes, values[keys].T):
            default, numbers = node(b"Default", "D", column[0]), node(b"KeyValueFloat", "f", column)
            inside = [default, _KEY_VERSION, times, numbers, _LINEAR, _NO_TANGENTS, count]
            self.links.append(node(b"C", "SLLS", b"OP", self._add(b"AnimationCurve", b"", inside), group, axis))
