"""A capsule fitted to the skin of one part of a body."""

import numpy as np

from rigproof.maths.arrays import Floats, lengths

SLICES = 6  # along a part, in each of which its girth is measured


def fit_capsule(points: Floats, axis: Floats) -> tuple[Floats, float]:
    """Its (2, 3) ends and its radius: through the middle of the points, and as thick as most of them."""
    along = points @ axis
    level = points - along[:, None] * axis
    across = np.linalg.svd(axis[None])[2][1:]
    middles, girths, heights = [], [], []
    for own in slices(along):
        flat = level[own] @ across.T
        middles.append((flat.min(axis=0) + flat.max(axis=0)) / 2 @ across)
        girths.append(lengths(level[own] - middles[-1]).max())
        heights.append(along[own].mean())
    radius = float(np.quantile(girths, 0.7))
    middle, half = (along.max() + along.min()) / 2, max(np.ptp(along) / 2 - 0.8 * radius, 0.0)
    ends = middle + np.array([-half, half])
    return fitted_line(np.array(heights), np.array(middles), ends) + ends[:, None] * axis, radius


def slices(along: Floats) -> list[np.ndarray]:
    places = np.minimum((along - along.min()) / max(float(np.ptp(along)), 1e-30) * SLICES, SLICES - 1).astype(np.intp)
    return [np.flatnonzero(places == place) for place in np.unique(places)]


def fitted_line(x: Floats, values: Floats, at: Floats) -> Floats:
    """The least-squares line through rows of values, read off at other places."""
    spread = x - x.mean()
    slope = spread @ (values - values.mean(axis=0)) / max(float(spread @ spread), 1e-30)
    return np.asarray(values.mean(axis=0) + (at - x.mean())[:, None] * slope)
