"""Keeps a pose from jumping when its goals have hardly moved.

Limits make that possible: a target that circles a shoulder is followed to one end of its range, and then the closest
pose is at the other. The body then goes over at a bounded speed, and is short of its goals on the way.
"""

from typing import Any

import numpy as np

from rigproof.kinematics.rotations import Floats

# Radians of a joint, against the goals' movement in body sizes.
JUMP = 8.0  # times its root: a straight limb of a third of the body's size unbends by 5 such
CATCH_UP = 6.0  # times the movement, while going over
LEAST_PACE = 0.04  # for each solve, so that it arrives although the goals have stopped


def allowed_turn(wanted: Floats, moved: Floats, behind: Any) -> Floats:
    """How far any joint may go, if one wants to go `wanted`. `behind` says that the last frame did not get there."""
    jumps = behind | (wanted > JUMP * np.sqrt(moved) + LEAST_PACE)
    return np.where(jumps, CATCH_UP * moved + LEAST_PACE, np.inf)
