"""Twist bones, which spread a limb's roll along it so that its skin does not wring at one joint."""

import numpy as np

from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import from_axis_angle, from_matrix, to_matrix
from rigproof.rig.posed import Posed

FULLEST = np.radians(120)  # a roll beyond this is shared less and less, so that none is left to flip at half a turn


def share_twist(posed: Posed) -> None:
    """Poses the twist bones. It comes after everything else that turns a limb."""
    bones, unrolled = posed.bones, dict(posed.rotations)
    for name, twist in bones.twists.items():
        host = bones[name].parent
        roll = _roll(unrolled[host].mT @ unrolled[twist.towards], twist.axis)
        posed.put(name, unrolled[host])
        posed.put(
            host if twist.takes_over else name,
            unrolled[host] @ to_matrix(from_axis_angle(twist.axis, twist.fraction * roll)),
        )


def _roll(relative: Floats, axis: Floats) -> Floats:
    """(frames,): how far (frames, 3, 3) rotations turn about an axis, once their swing is taken out."""
    rotations = from_matrix(relative)
    along, scalar = rotations[:, :3] @ axis, rotations[:, 3]
    roll = 2 * np.arctan2(along * np.where(scalar < 0, -1, 1), np.abs(scalar))
    fading = np.minimum(np.abs(roll), FULLEST * (np.pi - np.abs(roll)) / (np.pi - FULLEST))
    sure = np.minimum(2 * np.hypot(along, scalar), 1.0)  # a swing of half a turn has no roll to tell
    return np.asarray(np.sign(roll) * fading * sure)
