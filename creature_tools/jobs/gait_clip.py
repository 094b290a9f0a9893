"""A clip with the cycle and the gait that were found in it."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property

import bpy
import numpy as np

from ..hints import ACT_WORDS, BACK_WORDS, GAIT_WORDS, ONCE_WORDS, SIDE_WORDS, WALK_WORDS, hinted
from ..motion.analysis.contacts import on_frames
from ..motion.analysis.footing import Footing
from ..motion.math import rotations as rot
from ..motion.math.rotations import Floats
from ..motion.model.anatomy import Anatomy, ClipNotes
from ..motion.model.body import Body
from ..motion.model.clip import Cycle
from ..motion.model.gait import Footfall, Gait
from ..motion.model.skeleton import Skeleton, heads
from ..scene.clips.reading import Reading
from ..scene.clips.sampling import Sampled
from ..storage import listed

MOST_GAP = 0.6  # of how far the pose ever gets: a clip that ends further from its start is no cycle
_ASKEW = 20  # degrees between its facing and its travel, from which a clip that is not named for that gets a warning
_LEAST_STRIDE, _SHUFFLES = 0.25, 0.5  # leg lengths: of any gait, and of one that is worth cutting out of a take
_ALOFT = 0.5  # leg lengths over the ground


@dataclass(frozen=True)
class GaitClip:
    """A sampled clip with its detected cycle and gait."""

    sampled: Sampled
    body: Body
    cycle: Cycle
    gait: Gait
    notes: ClipNotes
    stored: Anatomy  # the rig's. The body's is another if this clip did not fit that

    @property
    def action(self) -> bpy.types.Action:
        return self.sampled.reading.action

    @property
    def scale(self) -> float:
        """Scene units for each of the armature's."""
        ground = self.sampled.world[:3, :3] @ self.gait.frame[:2, :3].T
        return float(np.sqrt(rot.norm(rot.cross(ground[:, 0], ground[:, 1]))))

    @property
    def stride_scale(self) -> float:
        """The same along its way, which differs on an unevenly scaled object."""
        return float(rot.norm(rot.rotate(self.sampled.world, self.gait.frame[0, :3])))

    @property
    def stride(self) -> float:
        """In scene units."""
        return self.gait.stride * self.stride_scale

    @property
    def handedness(self) -> int:
        """-1 for a mirrored object, whose left in the world is its armature's right."""
        return 1 if np.linalg.det(self.sampled.world) > 0 else -1

    @property
    def steps(self) -> bool:
        return self.gait.stride > 0 and any(footfall.stances for footfall in self.gait.footfalls)

    @property
    def lies_down(self) -> bool:
        return bool(rot.unit(rot.rotate(self.sampled.world, np.array(self.body.anatomy.up)))[2] < 0.5)

    @cached_property
    def is_aloft(self) -> bool:
        """Whether the feet keep well above all that may be the ground: the armature's, the world's and the bones'."""
        up, world = self.gait.frame[2, :3], self.sampled.world
        if not self.steps or self.footing.floor < _ALOFT * self.body.size:
            return False
        lowest = (heads(self.body.skeleton.rest) @ self.body.anatomy.rest_up).min()
        return self.footing.floor > max(lowest, rot.inverse(world)[:3, 3] @ up) + _ALOFT * self.body.size

    @cached_property
    def is_other_act(self) -> bool:
        """Whether its legs swing in a swim, a flight or a fight. That takes two signs, of which its name may be one."""
        if hinted(self.action.name, *WALK_WORDS, *GAIT_WORDS):
            return False
        shuffles = self.cycle.cut and self.gait.stride < _SHUFFLES * self.body.size
        is_named = hinted(self.action.name, *ACT_WORDS, *ONCE_WORDS)
        return self.footing.oddities + self.is_aloft + shuffles + is_named > 1

    @property
    def is_corrected(self) -> bool:
        return self.stored.corrected or bool(self.notes.stances or self.notes.stride)

    @property
    def doubts(self) -> list[str]:
        """What a user should know of how this clip was read."""
        anatomy, name, heading = self.body.anatomy, self.action.name, abs(np.degrees(self.gait.heading))
        found = [f"In '{name}', {sign}. If that shows, {correction}." for sign, correction in self.footing.misreadings]
        found += doubts_of(anatomy)
        if heading > _ASKEW and self.gait.stride and not hinted(name, *BACK_WORDS, *SIDE_WORDS):
            way = "backward" if heading > 180 - _ASKEW else f"{heading:.0f}° off its facing"
            found.append(f"'{name}' goes {way}. If it should not, correct the facing under Creature > Body.")
        if self.is_aloft:
            legs = listed(leg.bones[0] for leg in anatomy.legs)
            found.append(f"'{name}' steps in the air, on {legs}. If those are no legs, see Creature > Legs.")
        if anatomy.legs != self.stored.legs:
            legs = listed(leg.bones[0] for leg in anatomy.legs)
            found.append(f"'{name}' does not walk on the legs of the rig's anatomy, so its own were planted: {legs}.")
        if self.lies_down and not self.stored.corrected:
            found.append(f"'{self.sampled.reading.rig.name}' lies on its side, and walks so. Turn the object upright.")
        if self.cycle.cut:
            first, last = self.cycle.frames[[0, -1]]
            found.append(f"'{name}' is no loop. Its best cycle, frames {first:g} to {last:g}, was cut out and closed.")
        return found

    @property
    def inputs(self) -> str:
        return inputs_digest(self.sampled.reading, self.body.skeleton, self.stored, self.notes)

    @cached_property
    def footing(self) -> Footing:
        return Footing(self.body, self.gait, self.gait.frame @ self.cycle.pose)

    def footfalls(self, frames: Floats) -> tuple[Footfall, ...]:
        return on_frames(self.cycle, self.gait, frames)

    def frame_of(self, sample: int) -> float:
        return round(float(self.cycle.frames[sample % len(self.cycle)]), 3)


def doubts_of(anatomy: Anatomy) -> list[str]:
    parts = ", ".join(f"{part} ({anatomy.sure[part]:.0%} sure)" for part in anatomy.doubtful)
    return [f"In doubt: {parts}. Check that under Creature > Body and Legs, or with `inspect`."] * bool(parts)


def is_gait(walk: GaitClip) -> bool:
    """Whether a clip loops, and most of the legs take real steps in it."""
    stepping = [footfall for footfall in walk.gait.footfalls if footfall.stances]
    enough = walk.steps and walk.gait.stride > _LEAST_STRIDE * min(footfall.leg.length for footfall in stepping)
    enough = enough and walk.gait.steady and walk.cycle.gap < MOST_GAP and 2 * len(stepping) > len(walk.gait.footfalls)
    return enough and not walk.is_other_act


def with_stride(walk: GaitClip, stride: float) -> GaitClip:
    """`stride` is in scene units; 0 keeps what was found."""
    return replace(walk, gait=replace(walk.gait, stride=stride / walk.stride_scale)) if stride else walk


def inputs_digest(
    reading: Reading, skeleton: Skeleton, anatomy: Anatomy, notes: ClipNotes, but: tuple[str, ...] = ()
) -> str:
    """Changes whenever a clip that is made from these would, `but` for markers of some names."""
    action = reading.action
    described = {key: value for key, value in anatomy.as_json().items() if key not in ("corrected", "arms")}
    markers = [(marker.name, marker.frame) for marker in action.pose_markers if marker.name not in but]
    span = action.use_frame_range and (action.frame_start, action.frame_end)
    text = json.dumps([reading.digest, skeleton.names, described, notes.as_json(), markers, span])
    return hashlib.blake2b(text.encode() + (skeleton.rest.round(4) + 0).tobytes(), digest_size=12).hexdigest()
