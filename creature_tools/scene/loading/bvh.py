"""Reads and checks a .bvh file, and spells it again in the one layout that Blender's importer understands."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NoReturn

import numpy as np

from ...errors import CreatureError
from ...motion.math.rotations import Floats
from ...storage import PathLike, read_text
from ..clips.sampling import MOST_BONE_SAMPLES
from ..rigs import MOST_BONES
from .gltf_rate import USUAL_RATES

MOST_BYTES = 96 * 2**20  # enough for `MOST_BONE_SAMPLES` with six channels each
_LARGEST = 1e9  # of any number: beyond it, single precision holds no pose
_FRAME_TIMES = 1e-4, 1.0  # seconds
_ROUNDED_RATE = 0.011  # the share by which a frame time of few digits may miss its rate: 0.033 is 30 fps
_ROTATIONS = ("zrotation", "xrotation", "yrotation")
_CHANNELS = ("xposition", "yposition", "zposition", *_ROTATIONS)
_MOTION = re.compile(r"(?<!\S)MOTION\s+Frames\s*:\s*(\S+)\s+Frame\s*Time\s*:\s*(\S+)", re.IGNORECASE)
# A joint's name is the rest of its line, since it may have spaces.
_WORD = re.compile(r"(ROOT|JOINT|End[ \t]+Site)(?![^\s{])([^\n{]*)|[{}]|[^\s{}]+", re.IGNORECASE)


@dataclass
class Joint:
    name: str
    depth: int
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: list[str] = field(default_factory=list)
    is_end: bool = False  # an End Site, which is only its parent's tail


@dataclass(frozen=True)
class Take:
    joints: list[Joint]  # in the file's order
    rate: float  # frames a second
    values: Floats  # (frames, channels)

    @property
    def names(self) -> list[str]:
        return [joint.name for joint in self.joints if not joint.is_end]

    def as_text(self, frame_time: float) -> str:
        """ASCII, with each joint called by its number among `names`, and with all three rotations or none."""
        lines, depth, number, column, columns = ["HIERARCHY"], 0, 0, 0, []
        for joint in self.joints:
            lines += ["}"] * (depth - joint.depth)
            lines += ["End Site" if joint.is_end else f"{'JOINT' if joint.depth else 'ROOT'} {number}", "{"]
            lines.append("OFFSET {!r} {!r} {!r}".format(*joint.offset))
            depth = joint.depth + 1
            if not joint.is_end:
                missing = [each for each in _ROTATIONS if each not in joint.channels]
                missing = missing if len(missing) < len(_ROTATIONS) else []
                lines.append(" ".join(["CHANNELS", str(len(joint.channels + missing)), *joint.channels, *missing]))
                columns += [*range(column, column + len(joint.channels)), *[-1] * len(missing)]
                number, column = number + 1, column + len(joint.channels)
        lines += [*["}"] * depth, "MOTION", f"Frames: {len(self.values)}", f"Frame Time: {frame_time!r}"]
        rows = np.pad(self.values, ((0, 0), (0, 1)))[:, columns]
        return "\n".join([*lines, *(" ".join(map(repr, row)) for row in rows.tolist()), ""])


def read_take(path: PathLike) -> Take:
    text = read_text(path, MOST_BYTES)
    if not (motion := _MOTION.search(text)):
        raise CreatureError(
            f"'{path}' is cut off or damaged: it lacks 'MOTION', 'Frames:' or 'Frame Time:'. Copy or export it again."
        )
    source = _Source(path, text)
    joints = source.joints(motion.start())
    source.place = motion.start(1)
    count = source.number(motion[1])
    if count < 0 or count % 1:
        source.refuse(f"'{motion[1]}' is no number of frames")
    source.place = motion.start(2)
    if not _FRAME_TIMES[0] <= source.number(motion[2]) <= _FRAME_TIMES[1]:
        source.refuse(f"the frame time is {motion[2]}, and must be in seconds, such as 0.008333 for 120 fps")
    rows = [(number, row) for number, row in enumerate(text[motion.end() :].split("\n")) if row.strip()]
    bones = sum(not joint.is_end for joint in joints)
    if len(rows) > MOST_BONE_SAMPLES // bones:
        raise CreatureError(
            f"'{path}' has {len(rows)} frames, and the limit for {bones} joints is {MOST_BONE_SAMPLES // bones}. "
            "Cut the take in parts."
        )
    if len(rows) < count:
        raise CreatureError(
            f"'{path}' is cut off: it has {len(rows)} of its {count:.0f} frames. Copy or export it again, or correct "
            "its line 'Frames:'."
        )
    return Take(joints, _rate(motion[2]), source.table(rows, sum(len(joint.channels) for joint in joints)))


def _rate(frame_time: str) -> float:
    """A usual rate where the frame time is that rate's, as far as its digits go. 29.97 stays what it is."""
    seconds, last_digit = float(frame_time), 10.0 ** int(Decimal(frame_time).as_tuple().exponent)
    usual = min((*USUAL_RATES, round(1 / seconds)), key=lambda rate: abs(1 / rate - seconds) > last_digit)
    is_rounded = abs(1 / usual - seconds) <= min(last_digit, _ROUNDED_RATE * seconds)
    return usual if is_rounded else 1 / seconds


class _Source:
    """The file's text, and the `place` in it that a refusal names."""

    def __init__(self, path: PathLike, text: str) -> None:
        self.path, self.text, self.place = path, text, 0

    def refuse(self, fault: str, lines_on: int = 0) -> NoReturn:
        line = self.text.count("\n", 0, self.place) + 1 + lines_on
        raise CreatureError(f"'{self.path}', line {line}: {fault}. Correct it, or export the file again.")

    def number(self, word: str, lines_on: int = 0) -> float:
        try:
            value = float(word)
        except ValueError:
            value = math.nan
        if not abs(value) < _LARGEST:
            self.refuse(f"'{word[:40]}' is not a number such as -12.5", lines_on)
        return value

    def _words(self, end: int) -> Iterator[re.Match[str]]:
        for word in _WORD.finditer(self.text, 0, end):
            self.place = word.start()
            yield word

    def joints(self, end: int) -> list[Joint]:
        joints: list[Joint] = []
        inside: list[Joint] = []
        words, bones = self._words(end), 0

        def following() -> str:
            return next(words, [""])[0]

        following()  # HIERARCHY
        for word in words:
            key = word[0].lower()
            if word[1]:
                is_end = key.startswith("end")
                if following() != "{":
                    self.refuse(f"'{{' must follow '{word[0].strip()[:40]}'")
                if inside[-1].is_end if inside else is_end:
                    self.refuse("an End Site must be in a joint, and hold only an OFFSET")
                joints.append(Joint("_".join(word[2].split()) or "Joint", len(inside), is_end=is_end))
                inside.append(joints[-1])
                if (bones := bones + (not is_end)) > MOST_BONES:
                    raise CreatureError(f"'{self.path}' has over {MOST_BONES} joints. Export only the creature's own.")
            elif inside and key == "}":
                inside.pop()
            elif inside and key == "offset":
                inside[-1].offset = [self.number(following()) for _ in range(3)]
            elif inside and key == "channels" and inside[-1] is joints[-1] and not inside[-1].is_end:
                for _ in range(int(self.number(following()))):
                    if (name := following()).lower() not in set(_CHANNELS) - set(inside[-1].channels):
                        self.refuse(f"'{name[:40]}' is repeated, or is no channel such as Xposition or Zrotation")
                    inside[-1].channels.append(name.lower())
            else:
                self.refuse(f"'{word[0][:40]}' does not belong there")
        if inside or not joints:
            self.refuse(f"'{inside[-1].name}' has no closing '}}'" if inside else "there is no ROOT")
        return joints

    def table(self, rows: list[tuple[int, str]], width: int) -> Floats:
        """`rows` are the frames, each after how many lines it lies past `place`."""
        values = np.empty((len(rows), width))
        for frame, (line, row) in enumerate(rows):
            if len(words := row.split()) != width:
                self.refuse(
                    f"the frame has {len(words)} numbers for {width} channels, so it is cut off or damaged", line
                )
            values[frame] = [self.number(word, line) for word in words]
        return values
