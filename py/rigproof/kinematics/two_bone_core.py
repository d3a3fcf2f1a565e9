"""Where the joints of a two-bone limb go, in closed form."""

import math
from typing import NamedTuple

from rigproof.kinematics.bend_plane import BendPlane, bend_plane
from rigproof.maths.scalars import TINY, anywhere, choose, clamp, exp, larger, sin, smaller, sqrt
from rigproof.maths.vectors import Vec, along, distance, length, sub

MAX_EXTENSION = 0.999  # of the limb's length: a straight limb has no bend side
MIN_FOLD = math.radians(18)  # the smallest angle between the bones: the limb's own volume prevents less
EXACT = 1e-9  # of the limb's length: a closed form misses a reachable target by rounding alone


class LimbPoints(NamedTuple):
    middle: Vec
    end: Vec
    residual: float
    plane: BendPlane


def place_limb(
    root: Vec,
    target: Vec,
    pole: Vec,
    upper: float,
    lower: float,
    previous: BendPlane | None = None,
    max_extension: float = MAX_EXTENSION,
    min_fold: float = MIN_FOLD,
    softness: float = 0.0,
) -> LimbPoints:
    """`two_bone` on plain tuples, unchecked: for callers that solve every frame."""
    offset = sub(target, root)
    wanted, full = length(offset), upper + lower
    nearest = nearest_reach(upper, lower, min_fold)
    farthest = full * max_extension
    if anywhere(softness > 0.0):
        wanted = _soften(wanted, farthest, smaller(softness * full, farthest - nearest))
    reach = clamp(wanted, nearest, farthest)
    plane = bend_plane(offset, pole, nearest, previous)
    forward, sideways = _apex(upper, lower, reach)
    end = along(root, plane.axis, reach)
    middle = along(along(root, plane.axis, forward), plane.bend, sideways)
    return LimbPoints(middle, end, distance(end, target), plane)


def nearest_reach(upper: float, lower: float, min_fold: float = MIN_FOLD) -> float:
    """From the root to the end of a limb that is folded as far as it goes."""
    half_fold = sin(min_fold * 0.5)
    return sqrt((upper - lower) * (upper - lower) + 4.0 * upper * lower * half_fold * half_fold)


def _soften(wanted: float, farthest: float, zone: float) -> float:
    """Soft IK: within `zone` of full reach the end lags the target, so the middle joint does not pop straight."""
    depth = larger(wanted - (farthest - zone), 0.0)
    return choose((zone > 0.0) & (depth > 0.0), farthest - zone * exp(-depth / larger(zone, TINY)), wanted)


def _apex(upper: float, lower: float, reach: float) -> tuple[float, float]:
    """The middle joint's distance along the root-to-end line, and from it. Heron's form is exact near straight."""
    full, difference = upper + lower, upper - lower
    slant = difference / (reach + TINY)
    sideways = 0.5 * sqrt(larger((full - reach) * (full + reach) * (1.0 - slant) * (1.0 + slant), 0.0))
    return 0.5 * (reach + full * slant), sideways
