"""A turn of one joint as a rotation vector in each frame, and the search for one that takes points out of a body."""

from collections.abc import Callable
from itertools import product

import numpy as np

from rigproof.contacts.grounding.curves import Curves
from rigproof.maths.arrays import Floats, lengths, units
from rigproof.maths.quaternions import from_axis_angle, to_matrix
from rigproof.retarget.blocks import depths

SMOOTH_SECONDS = 0.1  # each way, of each round's change
PRESS = 0.002  # of the height: a limb may lie this deep, as flesh and cloth give way
WELL_INSIDE = 0.012  # of the height: a point this deep costs 1, and one that is deeper little more
FLOOR_COST = 2.0  # a depth below the floor counts this many times one in the body
SEARCH_DEG = (24.0, 14.0, 8.0)  # the step of each round
TURN_COST = 0.02  # for a radian, squared
ALIKE = 0.003  # steps whose costs are this near are blended, so that the choice does not flicker

_WAYS = np.concatenate([np.zeros((1, 3)), np.eye(3), -np.eye(3), units(np.array([*product((-1.0, 1.0), repeat=3)]))])


def matrices(turns: Floats) -> Floats:
    return to_matrix(from_axis_angle(units(turns), lengths(turns)))


def at_most(turns: Floats, degrees: float) -> Floats:
    return np.asarray(turns / np.maximum(lengths(turns) / np.radians(degrees), 1.0)[..., None])


def filled(curves: Curves, steps: Floats) -> Floats:
    """Smoothed, but nearly as large at its peaks: a plain mean would leave a brief contact deep."""
    smooth, sizes = curves.smooth(steps, SMOOTH_SECONDS), lengths(steps)
    gain = curves.above(sizes, SMOOTH_SECONDS) / np.maximum(curves.smooth(sizes, SMOOTH_SECONDS), 1e-9)
    return np.asarray(smooth * np.minimum(curves.smooth(np.minimum(gain, 2.0), SMOOTH_SECONDS), 2.0)[:, None])


def deepest(planes: Floats, points: Floats) -> Floats:
    """(tries, frames, points): metres inside any block, of (tries, frames, points, 3)."""
    tries, frames = points.shape[:2]
    table = depths(planes, points.swapaxes(0, 1).reshape(frames, -1, 3)).max(axis=1)
    return np.asarray(table.reshape(frames, tries, -1).swapaxes(0, 1))


def cost_of(depth: Floats) -> Floats:
    """Nearly the fraction of points that are inside. `depth`, (..., points), is in heights."""
    return np.asarray((np.clip((depth - PRESS) / (WELL_INSIDE - PRESS), 0, 1) + np.maximum(depth, 0)).mean(axis=-1))


def search(turns: Floats, curves: Curves, cost: Callable[[Floats], Floats], fit: Callable[[Floats], Floats]) -> Floats:
    """Tries a step each way, so it gets out of a crease in which every point pushes against another.

    `cost` takes (tries, frames, 3) to (tries, frames). `fit` cuts (frames, 3) down to what is allowed.
    """
    least = cost(turns[None]).mean()
    for degrees in SEARCH_DEG:
        steps = np.radians(degrees) * _WAYS
        costs = cost(tried := turns + steps[:, None]) + TURN_COST * lengths(tried) ** 2
        weights = np.exp((costs.min(axis=0) - costs) / ALIKE)
        new = fit(turns + filled(curves, (weights / weights.sum(axis=0)).T @ steps))
        if (now := cost(new[None]).mean()) < least:
            turns, least = new, now
    return turns
