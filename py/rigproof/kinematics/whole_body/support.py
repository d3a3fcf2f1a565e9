"""The convex outline of the points that a body stands on, and the way back into it."""

from collections.abc import Sequence

import numpy as np

from rigproof.kinematics.lanes import TINY, choose, clamp, sqrt
from rigproof.kinematics.rotations import Floats

ROUNDING = 1e-9  # relative: a point this near an edge is on it

Flat = tuple[float, float]


def outline(points: Floats) -> Floats:
    """(..., k, 2) points to k edges, (..., k, 4), which hold the convex hull. A point inside gives an edge to itself."""
    steps = points[..., None, :, :] - points[..., :, None, :]  # [from, to]
    lengths = np.sqrt((steps * steps).sum(axis=-1))
    left = steps[..., :, None, 0] * steps[..., None, :, 1] - steps[..., :, None, 1] * steps[..., None, :, 0]
    on_hull = left.min(axis=-1) >= -ROUNDING * lengths * lengths.max(axis=-1, keepdims=True)
    ends = np.take_along_axis(points, np.argmax(lengths * on_hull + TINY * (lengths == 0), axis=-1)[..., None], axis=-2)
    return np.concatenate([points, ends], axis=-1)


def way_in(edges: Sequence[Sequence[float]], x: float, y: float) -> tuple[Flat, bool]:
    """From a point to the nearest one inside the outline, and whether that is a corner."""
    best: tuple[float, float, float, float] = (1e300, 0.0, 0.0, 0.0)
    for ax, ay, bx, by in edges:
        run, rise = bx - ax, by - ay
        share = clamp(((x - ax) * run + (y - ay) * rise) / (run * run + rise * rise + TINY), 0.0, 1.0)
        dx, dy = ax + run * share - x, ay + rise * share - y
        square = dx * dx + dy * dy
        best = choose(square < best[0], (square, dx, dy, share), best)
    square, dx, dy, share = best
    outside, slack = square > ROUNDING**2, square - ROUNDING * sqrt(square)
    for ax, ay, _, _ in edges:  # outside, the whole outline lies beyond its nearest point
        outside = outside & ((ax - x) * dx + (ay - y) * dy >= slack * 0.999999 - 1e-14)
    return choose(outside, (dx, dy), (0.0, 0.0)), (share <= 0.0) | (share >= 1.0)
