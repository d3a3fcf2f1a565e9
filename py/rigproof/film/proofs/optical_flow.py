"""How far a region of the picture moved between two frames (Lucas and Kanade's method)."""

import numpy as np
from PIL import Image

from rigproof.draw.tiles import Bytes
from rigproof.maths.arrays import Floats

CELLS = 30  # along the longer side of a region, whatever its size in pixels
REFINEMENTS = 4
NO_DRIFT = np.zeros(2)
FAINTEST_EDGE = 0.5  # levels per cell: a region with less detail than this is taken not to have moved


def flow(before: Bytes, after: Bytes, discs: Floats, drift: Floats = NO_DRIFT) -> Floats:
    """Pixels right and down, of what lies in these (n, 3) discs of the first of two luma planes, beyond `drift`."""
    size = np.array(before.shape[::-1])
    low, high = (discs[:, :2] - discs[:, 2:]).min(axis=0), (discs[:, :2] + discs[:, 2:]).max(axis=0)
    cell = max(1.5, float((high - low).max()) / CELLS)
    low, high = np.maximum(low - 3 * cell, np.maximum(-drift, 0)), np.minimum(high + 3 * cell, size - drift.clip(0))
    if ((high - low) < 5 * cell).any():
        return np.zeros(2)
    first, second = _patch(before, low, high, cell), _patch(after, low, high, cell, drift)
    rows, columns = first.shape
    step = (high - low) / (columns, rows)
    x, y = low[0] + (np.arange(columns) + 0.5) * step[0], low[1] + (np.arange(rows)[:, None] + 0.5) * step[1]
    u, v, radius = discs.astype(np.float32).T[..., None, None]
    row, column = np.nonzero(((x - u) ** 2 + (y - v) ** 2 < (radius + cell) ** 2).any(axis=0))
    if len(row) < 8:
        return np.zeros(2)
    down, right = np.array(np.gradient(first))
    wanted = first[row, column]
    # The last two terms take up a change of light, which is not a movement.
    terms = np.array([right[row, column], down[row, column], wanted - wanted.mean(), np.ones(len(row))])
    solver = np.linalg.solve(terms @ terms.T + np.eye(4) * len(row) * FAINTEST_EDGE**2, terms)[:2]
    moved = np.zeros(2)
    for _ in range(REFINEMENTS):
        moved = np.clip(moved - solver @ (_sampled(second, column + moved[0], row + moved[1]) - wanted), -6, 6)
    return np.asarray(moved * step)


def _patch(luma: Bytes, low: Floats, high: Floats, cell: float, shift: Floats = NO_DRIFT) -> Floats:
    columns, rows = np.round((high - low) / cell).astype(int)
    low, high = (low + shift).clip(0), np.minimum(high + shift, luma.shape[::-1])
    (left, top), (right, bottom) = low.astype(int), np.ceil(high).astype(int)
    crop = Image.fromarray(np.ascontiguousarray(luma[top:bottom, left:right]))
    box = (low[0] - left, low[1] - top, high[0] - left, high[1] - top)
    patch = np.array(crop.resize((columns, rows), Image.Resampling.BILINEAR, box, reducing_gap=3), dtype=np.float64)
    patch[1:-1] = (patch[:-2] + 2 * patch[1:-1] + patch[2:]) / 4
    patch[:, 1:-1] = (patch[:, :-2] + 2 * patch[:, 1:-1] + patch[:, 2:]) / 4
    return patch


def _sampled(patch: Floats, x: Floats, y: Floats) -> Floats:
    x, y = x.clip(0, patch.shape[1] - 1.001), y.clip(0, patch.shape[0] - 1.001)
    column, row = x.astype(np.intp), y.astype(np.intp)
    x, y = x - column, y - row
    upper = patch[row, column] * (1 - x) + patch[row, column + 1] * x
    return np.asarray(upper * (1 - y) + (patch[row + 1, column] * (1 - x) + patch[row + 1, column + 1] * x) * y)
