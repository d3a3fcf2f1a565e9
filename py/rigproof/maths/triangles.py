"""Points against triangles: how far from them, and whether inside them."""

import numpy as np

from rigproof.maths.arrays import Floats, crosses, dots, lengths, units
from rigproof.maths.graph import Ints

MAX_PAIRS = 2**19  # of a point and a triangle at a time, to bound memory


def nearest_triangles(points: Floats, corners: Floats, beyond: float = 0.0) -> tuple[Floats, Ints]:
    """For each point, the offset to it from the nearest place on `corners`, (triangles, 3, 3); and that triangle.

    A point that is plainly nearer than `beyond` is not worked out, and gets no offset.
    """
    origin = points[0]
    points, corners = points - origin, corners - origin
    centres = (corners[:, 0] + corners[:, 1] + corners[:, 2]) / 3
    spokes = corners - centres[:, None]
    radii, squares = np.sqrt(np.maximum.reduce(list(dots(spokes, spokes).T))), dots(centres, centres)
    offsets, nearest = np.zeros_like(points), np.zeros(len(points), np.intp)
    for batch in _batches(len(points), len(corners)):
        places = np.arange(len(points))[batch]
        apart = points[batch] @ (-2 * centres.T)
        apart += squares
        apart += dots(points[batch], points[batch])[:, None]
        most = np.sqrt(np.abs(apart.min(axis=1)))
        far = np.flatnonzero(most > beyond)
        rows, columns = np.nonzero(apart[far] <= (most[far, None] + radii) ** 2 * (1 + 1e-9))
        if len(rows):
            found = from_triangle(points[places[far[rows]]], corners[columns])
            best = np.lexsort((dots(found, found), rows))[np.flatnonzero(np.diff(rows, prepend=-1))]
            offsets[places[far[rows[best]]]], nearest[places[far[rows[best]]]] = found[best], columns[best]
    return offsets, nearest


def enclosure(points: Floats, corners: Floats) -> Floats:
    """The winding number, unsigned: 1 inside a closed surface, 0 outside, and about a half in the mouth of a hole."""
    found = np.empty(len(points))
    for batch in _batches(len(points), 4 * len(corners)):
        a, b, c = (corners[:, corner] - points[batch, None] for corner in range(3))
        la, lb, lc = lengths(a), lengths(b), lengths(c)
        below = la * lb * lc + dots(a, b) * lc + dots(b, c) * la + dots(c, a) * lb
        found[batch] = np.abs(np.arctan2(dots(a, crosses(b, c)), below).sum(axis=1)) / (2 * np.pi)
    return found


def normals_of(corners: Floats) -> Floats:
    """As long as twice the triangle's area."""
    return crosses(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def cells(points: Floats, side: float, kinds: Ints | None = None) -> tuple[Ints, Ints]:
    """One point for each cube of a grid, and for each kind in it; and for every point, the place of its own."""
    keys = np.floor(points / side + 0.5).astype(np.int64)
    keys = keys if kinds is None else np.column_stack([keys, kinds])
    order = np.lexsort(keys.T)
    fresh = np.ones(len(points), dtype=bool)
    fresh[1:] = (keys[order[1:]] != keys[order[:-1]]).any(axis=1)
    places = np.empty(len(points), np.intp)
    places[order] = np.cumsum(fresh) - 1
    return order[fresh], places


def _batches(points: int, triangles: int) -> list[slice]:
    size = max(MAX_PAIRS // triangles, 1)
    return [slice(first, first + size) for first in range(0, points, size)]


def from_triangle(points: Floats, corners: Floats) -> Floats:
    """For each point, the offset to it from the nearest place on its own triangle."""
    edges, offsets = corners[:, [1, 2, 0]] - corners, points[:, None] - corners
    shares = np.clip(dots(offsets, edges) / np.maximum(dots(edges, edges), 1e-30), 0, 1)
    from_edges = offsets - shares[..., None] * edges
    from_rim = from_edges[np.arange(len(points)), dots(from_edges, from_edges).argmin(axis=1)]
    normals = units(crosses(edges[:, 0], edges[:, 1]))
    over = dots(crosses(edges, offsets), normals[:, None]).min(axis=1) > 0
    return np.where(over[:, None], normals * dots(offsets[:, 0], normals)[:, None], from_rim)
