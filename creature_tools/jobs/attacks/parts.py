"""An attack's three parts, kept as two markers on its action."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np

from ...errors import CreatureError
from ...hints import hinted
from ...motion.acting import timing
from ..acting import Acting

PARTS = ("anticipation", "strike", "settle")
_TAIL = 0.4  # how much its speed counts: a tail whips about in any attack


@dataclass(frozen=True)
class Attack:
    bounds: tuple[float, ...]  # the first frame, the strike's, the settle's, and the last
    suggested: bool
    striker: int

    def mark(self, action: bpy.types.Action) -> None:
        for name, frame in zip(PARTS[1:], self.bounds[1:]) if self.suggested and not action.library else ():
            action.pose_markers.new(name).frame = round(frame)


def attack_in(acting: Acting, bone: str) -> Attack:
    action, frames, tips = acting.action, acting.frames, acting.tips()
    if np.ptp(frames) < 4 or np.ptp(tips, axis=0).max() < 1e-4 * acting.poser.size:
        raise CreatureError(f"'{action.name}' is too short or too still for an attack. Pick another clip.")
    skeleton = acting.study.skeleton
    bones = np.flatnonzero(skeleton.skinned & acting.creature.tree.member)
    tail = acting.creature.numbers(acting.creature.anatomy.tail[:1])
    whips = np.isin(bones, acting.creature.tree.below(tail[0]) if tail and not hinted(action.name, "tail") else [])
    weighed = tips[:, bones] * np.where(whips, _TAIL, 1)[:, None]
    striker = acting.bone(bone) if bone else int(bones[timing.striker(weighed)])
    marked = [[it.frame for it in action.pose_markers if it.name.strip().casefold() == name] for name in PARTS[1:]]
    if not any(marked):
        whole = np.arange(np.ceil(frames[0] - 1e-3), frames[-1] + 1e-3)
        path = np.stack([np.interp(whole, frames, each) for each in tips[:, striker].T], axis=1)
        return Attack((frames[0], *whole[list(timing.strike_of(path))], frames[-1]), True, striker)
    for name, found in zip(PARTS[1:], marked):
        if len(found) != 1:
            raise CreatureError(
                f"'{action.name}' has {len(found) or 'no'} markers called '{name}'. It needs one 'strike' and one "
                "'settle', or neither to have them suggested."
            )
    bounds = frames[0], marked[0][0], marked[1][0], frames[-1]
    if min(np.diff(bounds)) <= 0:
        raise CreatureError(
            f"In '{action.name}', 'strike' is on frame {bounds[1]} and 'settle' on {bounds[2]}. Put them in that "
            f"order, between frames {bounds[0]:.6g} and {bounds[3]:.6g}."
        )
    return Attack(bounds, False, striker)
