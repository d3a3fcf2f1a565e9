"""Where the joints of a two-bone limb go, in closed form."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from rigproof.kinematics.arguments import Arguments, pack, pack_lane
from rigproof.kinematics.lanes import TINY, anywhere, choose, clamp, exp, larger, sin, smaller, sqrt
from rigproof.kinematics.rotations import Floats
from rigproof.kinematics.steering import Heading, steer
from rigproof.kinematics.vectors import Vec, along, distance, length, sub

MAX_EXTENSION = 0.999  # of the limb's length: a straight limb has no bend side
MIN_FOLD = math.radians(18)  # between the bones at the middle joint: flesh is in the way of less
EXACT = 1e-9  # of the limb's length: a closed form misses a reachable target by rounding alone


class LimbPoints(NamedTuple):
    middle: Vec
    end: Vec
    residual: float
    heading: Heading


@dataclass(frozen=True, eq=False, slots=True)
class TwoBone:
    middle: Floats  # (..., 3)
    end: Floats  # (..., 3)
    residual: Any  # (...), from the end to the target
    reached: Any  # (...)
    memory: Heading = field(repr=False)  # what the next frame needs of this one


def two_bone(
    root: ArrayLike,
    target: ArrayLike,
    pole: ArrayLike,
    upper: ArrayLike,
    lower: ArrayLike,
    *,
    max_extension: ArrayLike = MAX_EXTENSION,
    min_fold: ArrayLike = MIN_FOLD,
    softness: ArrayLike = 0.0,
    previous: TwoBone | None = None,
) -> TwoBone:
    """Put the end of a limb on `target`, or as near as it goes, with its middle joint on the side of `pole`.

    `root` and `target` are (..., 3) points, `pole` is a direction, `upper` and `lower` are the bones' lengths.
    `softness` is the share of the limb's length, before full reach, over which it eases into being straight.
    In an animation pass the last frame's result as `previous`: the limb then passes smoothly through the pole's
    direction and through its own root, where no answer without a memory can.
    """
    given = Arguments()
    start, goal, side = given.vector("root", root), given.vector("target", target), given.vector("pole", pole)
    first, second = given.number("upper", upper, 0.0), given.number("lower", lower, 0.0)
    limits = read_reach_limits(given, max_extension, min_fold, softness)
    last = given.memory(previous, Heading)
    middle, end, residual, heading = place_limb(start, goal, side, first, second, last, *limits)
    shape, reached = given.shape, residual <= EXACT * (first + second)
    return TwoBone(
        pack(middle, shape), pack(end, shape), pack_lane(residual, shape), pack_lane(reached, shape), heading
    )


def read_reach_limits(given: Arguments, extension: Any, fold: Any, softness: Any) -> tuple[float, float, float]:
    return (
        given.number("max_extension", extension, 0.0, 1.0),
        given.number("min_fold", fold, 0.0, math.pi),
        given.number("softness", softness, 0.0, 1.0),
    )


def place_limb(
    root: Vec,
    target: Vec,
    pole: Vec,
    upper: float,
    lower: float,
    previous: Heading | None = None,
    max_extension: float = MAX_EXTENSION,
    min_fold: float = MIN_FOLD,
    softness: float = 0.0,
) -> LimbPoints:
    """`two_bone` on plain tuples, unchecked: for callers that solve every frame."""
    offset = sub(target, root)
    wanted, full = length(offset), upper + lower
    half_fold = sin(min_fold * 0.5)
    nearest = sqrt((upper - lower) * (upper - lower) + 4.0 * upper * lower * half_fold * half_fold)
    farthest = full * max_extension
    reach = clamp(_soften(wanted, farthest, smaller(softness * full, farthest - nearest)), nearest, farthest)
    heading = steer(offset, pole, nearest, previous)
    forward, sideways = _apex(upper, lower, reach)
    end = along(root, heading.axis, reach)
    middle = along(along(root, heading.axis, forward), heading.bend, sideways)
    return LimbPoints(middle, end, distance(end, target), heading)


def _soften(wanted: float, farthest: float, zone: float) -> float:
    """Within `zone` of full reach, fall behind the target, so that the middle joint slows as the limb straightens."""
    if not anywhere(zone > 0.0):
        return wanted
    depth = larger(wanted - (farthest - zone), 0.0)
    return choose((zone > 0.0) & (depth > 0.0), farthest - zone * exp(-depth / larger(zone, TINY)), wanted)


def _apex(upper: float, lower: float, reach: float) -> tuple[float, float]:
    """The middle joint along the line from root to end, and off it. Heron's product stays exact for flat triangles."""
    full, difference = upper + lower, upper - lower
    slant = difference / (reach + TINY)
    sideways = 0.5 * sqrt(larger((full - reach) * (full + reach) * (1.0 - slant) * (1.0 + slant), 0.0))
    return 0.5 * (reach + full * slant), sideways
