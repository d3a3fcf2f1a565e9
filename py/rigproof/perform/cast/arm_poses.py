"""Changes to one arm of a stand-in, in many frames at once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rigproof.kinematics import two_bone
from rigproof.maths.arrays import Floats, crosses, dots, lengths, units
from rigproof.maths.easing import smoothstep
from rigproof.maths.quaternions import from_axis_angle, from_matrix, rotate
from rigproof.maths.series import Flags
from rigproof.maths.transforms import LEFT, UP
from rigproof.perform.actor.body_plan import SHOULDER_MIDDLE, SHOULDER_SWING, WRIST_BEND, BodyPlan, LimbPlan
from rigproof.perform.cast.grounding import Poses

INSIDE_LIMIT = 0.025  # radians, so that a limit holds on the character's own arm
STRAIGHT = 0.05  # radians: an elbow that bends less is hinged as its upper arm is, and any other as it lies
NEARLY_LOCKED = 0.25  # radians of bend, at which a millimetre's move of a shoulder turns the forearm by about 1°
LIMIT_PASSES = 8  # a hand that stays where it is undoes part of each


class Solved(NamedTuple):
    elbow: Floats
    wrist: Floats
    upper: Floats  # the turn of each bone
    lower: Floats


@dataclass(frozen=True, eq=False)
class Arm:
    """Its methods change `poses` in place. Vectors are (frames, 3), in the world."""

    plan: BodyPlan
    limb: LimbPlan
    poses: Poses

    @property
    def wrist(self) -> Floats:
        return self.poses.places[:, self.limb.nodes.wrist].copy()

    @property
    def contact(self) -> Floats:
        return self.poses.places[:, self.limb.nodes.end].copy()

    @property
    def is_strained(self) -> Flags:
        """Where the wrist is so near to its limit that the character's own might be past it."""
        return np.asarray(self._wrist_turns().any(axis=1))

    def solved(self, wrist: Floats) -> Solved:
        """With the elbow hinged as it is. Neither bone rolls against that hinge."""
        nodes, root = self.limb.nodes, self.poses.places[:, self.limb.nodes.root]
        old = self._way(nodes.root), self._way(nodes.middle)
        hinge = crosses(*old) + STRAIGHT * self.limb.bends * rotate(self.poses.rotations[:, nodes.root], LEFT)
        new = two_bone(root, wrist, pole := crosses(wrist - root, hinge), self.limb.upper, self.limb.lower)
        turned, bones = crosses(pole, wrist - root), (new.middle - root, new.end - new.middle)
        upper, lower = (from_matrix(_axes(b, turned) @ _axes(a, hinge).mT) for a, b in zip(old, bones, strict=True))
        return Solved(new.middle, new.end, upper, lower)

    def move_shoulder(self, move: Floats) -> None:
        """The hand stays."""
        self.poses.places[:, self.limb.nodes.root] += move
        self._reach(self.wrist)

    def swing(self, move: Floats) -> None:
        """Moves the wrist. The hand turns with the forearm."""
        nodes, palm = self.limb.nodes, self.contact - self.wrist
        lower = self._reach(wrist := self.wrist + move)
        self.poses.places[:, nodes.end] = wrist + rotate(lower, palm)
        self.poses.turn([nodes.wrist, nodes.end], lower)

    def shift(self, move: Floats) -> None:
        """Moves the hand, which does not turn."""
        self._reach(self.wrist + move)
        self.poses.places[:, self.limb.nodes.end] += move

    def tip(self, turns: Floats) -> None:
        """Turns the hand about its contact point, by rotation vectors."""
        turns = from_axis_angle(units(turns), lengths(turns))
        self._reach(self.contact + rotate(turns, self.wrist - self.contact))
        self.poses.turn([self.limb.nodes.wrist, self.limb.nodes.end], turns)

    def keep_within_limits(self, free: Floats, chosen: Flags) -> None:
        """Of the shoulder and the wrist, in the chosen frames. The hand gives way as far as it is `free`, 0 to 1."""
        nodes, chest = self.limb.nodes, self.poses.rotations[:, self.plan.roles["chest"]]
        middle = rotate(chest, np.multiply(SHOULDER_MIDDLE, (self.limb.side, 1.0, 1.0)))
        for _ in range(LIMIT_PASSES):
            if (swings := _back_within(self._way(nodes.root), middle, SHOULDER_SWING) * chosen[:, None]).any():
                turns, root = from_axis_angle(units(swings), lengths(swings)), self.poses.places[:, nodes.root]
                self.poses.turn([nodes.root, nodes.middle], turns)
                self.swing((root + rotate(turns, self.wrist - root) - self.wrist) * free)
            if (bends := self._wrist_turns() * chosen[:, None]).any():
                self.tip(bends)
            elif not swings.any():
                break

    def _wrist_turns(self) -> Floats:
        """Back within its limit. The character's own forearm may lie otherwise, the more so the straighter the arm."""
        upper, lower, hand = map(self._way, (self.limb.nodes.root, self.limb.nodes.middle, self.limb.nodes.wrist))
        doubt = (
            2.0
            * INSIDE_LIMIT
            * smoothstep(2.0 - lengths(crosses(upper, lower)) / NEARLY_LOCKED)
            * (dots(upper, lower) > 0.0)
        )
        return _back_within(hand, lower, WRIST_BEND - doubt)

    def _way(self, node: int) -> Floats:
        return rotate(self.poses.rotations[:, node], -UP)

    def _reach(self, wrist: Floats) -> Floats:
        """Returns the turn of the forearm. The wrist is left where it is asked for, even out of reach."""
        nodes, solved = self.limb.nodes, self.solved(wrist)
        self.poses.places[:, nodes.middle], self.poses.places[:, nodes.wrist] = solved.elbow, wrist
        self.poses.turn([nodes.root], solved.upper)
        self.poses.turn([nodes.middle], solved.lower)
        return solved.lower


def _axes(bones: Floats, hinges: Floats) -> Floats:
    along, across = units(bones), units(crosses(bones, hinges))
    return np.stack([along, across, crosses(along, across)], axis=-1)


def _back_within(bones: Floats, middles: Floats, limit: float | Floats) -> Floats:
    """The rotation vectors that bring unit vectors back within `limit` radians of others."""
    excess = np.arccos(np.clip(dots(bones, middles), -1.0, 1.0)) - limit + INSIDE_LIMIT
    return np.asarray(units(crosses(bones, middles)) * (excess * (excess > INSIDE_LIMIT / 4))[:, None])
