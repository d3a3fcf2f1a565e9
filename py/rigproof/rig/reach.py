"""Two-bone IK on a `Posed` body, in every frame at once."""

from itertools import pairwise
from typing import Any

import numpy as np

from rigproof.kinematics.two_bone_core import place_limb
from rigproof.maths.arrays import Floats, dots, length, lengths, turn_between, units
from rigproof.maths.quaternions import from_axis_angle, to_matrix
from rigproof.rig.posed import Posed, turned

STRAIGHT = 0.15  # of the upper bone: a middle joint this near the line from root to end shows no side of its own
CRAMPED = 0.3  # of the shorter bone: this near to fully folded, a small move of the end swings the limb far
TIGHTEST_FOLD = np.radians(5)  # a copied pose may fold farther than a solver would by itself


def limb_length(posed: Posed, role: str) -> float:
    """From its root to its end when it is straight, in metres."""
    return sum(_spans(posed, role))


def folded_length(posed: Posed, role: str) -> float:
    """Likewise, when it is folded as far as it goes without being cramped."""
    spans = _spans(posed, role)
    return min(abs(2 * spans[0] - sum(spans)) + CRAMPED * min(spans), sum(spans))


def _spans(posed: Posed, role: str) -> list[float]:
    bones = posed.bones
    joints = [*(bones[name].joint for name in bones.of_limb(role) if name != role), bones.ends[role]]
    return [length(end - start) for start, end in pairwise(joints)]


def reach_limb(posed: Posed, role: str, goal: Floats, swivel: Floats | None = None) -> None:
    """Bring the limb that ends in this hand or foot to `goal`, (frames, 3), or as near as it goes.

    It goes on bending to the side that it does, turned by `swivel`, (frames,) in radians, about the line to the goal.
    The hand or foot keeps its rotation in the world. A limb with no middle joint points at the goal.
    """
    upper, *lower = (name for name in posed.bones.of_limb(role) if name != role)
    root, end = posed.joint(upper), posed.end(role)
    line, new_line = units(end - root), units(goal - root)
    swing = turn_between(line, new_line)
    if swivel is not None:
        swing = to_matrix(from_axis_angle(new_line, swivel)) @ swing
    if not lower:
        posed.put(upper, swing @ posed.rotations[upper])
        return
    first, second = (middle := posed.joint(lower[0])) - root, end - middle
    side = _bend_side(units(first), line, turned(posed.rotations[upper], posed.bones.bends[role]))
    batch: list[Any] = [*(tuple(each.T) for each in (root, goal, turned(swing, side))), lengths(first), lengths(second)]
    solved = place_limb(*batch, max_extension=1.0, min_fold=TIGHTEST_FOLD)  # type: ignore[misc]
    joints = np.array([root.T, solved.middle, solved.end]).mT
    turns = turn_between(turned(swing, units(np.array([first, second]))), units(np.diff(joints, axis=0))) @ swing
    for name, turn in zip((upper, lower[0]), turns, strict=True):
        posed.put(name, turn @ posed.rotations[name])


def _bend_side(bone: Floats, line: Floats, usual: Floats) -> Floats:
    """The side of `line` that the middle joint is on. Near straight it is the usual side, so it never flips."""
    shown = bone - dots(bone, line)[:, None] * line
    usual = units(usual - dots(usual, line)[:, None] * line)
    doubt = np.maximum(1 - lengths(shown) / STRAIGHT, 0.0)
    backward = np.minimum(dots(shown, usual), 0.0) * np.clip(3 - lengths(shown) / STRAIGHT, 0.0, 1.0)
    return np.asarray(shown + (STRAIGHT * doubt**2 - 2 * backward)[:, None] * usual)
