"""Where in the world each tile's probes are."""

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.tiles import LOCAL_X, LOCAL_Y, PROBE_PIXELS, Mask, Singles
from rigproof.draw.toon.box_shadows import SHARPEST_M
from rigproof.draw.toon.compiled import FAR, Single, compiled, inlined, larger, multiply_add, single, smaller

OFF_SURFACE_M = single(0.004)  # probes float by this much, so that a face does not shadow itself
SOFTEST_M = single(0.1)

_X, _Y = LOCAL_X[PROBE_PIXELS], LOCAL_Y[PROBE_PIXELS]
_APART = np.hypot(_X[:, None] - _X, _Y[:, None] - _Y)


def probes_of(lens: Lens, centres: Singles, normals: Singles, depths: Singles) -> tuple[Singles, Singles]:
    """The (tiles, 16, 3) probes of the tiles with these (2, tiles) centres, and the least blur that each tile can show.

    A sharper edge of a shadow, or a thinner ray, would break into dashes.
    """
    points, blurs = np.empty_like(normals), np.empty(len(normals), dtype=np.float32)
    _locate(lens.rays.astype(np.float32), np.array(lens.eye, dtype=np.float32), centres, normals, depths, points, blurs)
    return points, blurs


@compiled
def _locate(
    rays: Singles, eye: Singles, centres: Singles, normals: Singles, depths: Singles, points: Singles, blurs: Singles
) -> None:
    for tile in range(len(points)):
        own = points[tile]
        for p in range(len(own)):
            depth = depths[tile, p]
            x, y = (centres[0, tile] + _X[p]) * depth, (centres[1, tile] + _Y[p]) * depth
            for axis in range(3):
                ray = multiply_add(depth, rays[axis, 2], multiply_add(y, rays[axis, 1], x * rays[axis, 0]))
                own[p, axis] = ray + eye[axis] + normals[tile, p, axis] * OFF_SURFACE_M
        spacing = larger(_least_step(own, 4, 1), _least_step(own, 1, 4))  # along the second row, and the second column
        blurs[tile] = smaller(larger(single(0.8) * spacing, single(SHARPEST_M)), SOFTEST_M)


@inlined
def _least_step(points: Singles, first: int, step: int) -> Single:
    least = FAR * FAR
    for n in range(3):
        a, b = points[first + n * step], points[first + (n + 1) * step]
        x, y, z = b[0] - a[0], b[1] - a[1], b[2] - a[2]
        least = smaller(least, x * x + y * y + z * z)
    return np.sqrt(least)


def moved_onto(points: Singles, wanted: Mask) -> Singles:
    """Put each of the (tiles, 16, 3) probes where the nearest wanted one of its tile is.

    A probe on a face that a light cannot reach would otherwise bleed its darkness onto the lit face beside it.
    """
    mixed, moved = np.flatnonzero(wanted.any(axis=1) & ~wanted.all(axis=1)), points.copy()
    nearest = (_APART + ~wanted[mixed, None] * np.float32(100)).argmin(axis=2)
    moved[mixed] = points[mixed[:, None], nearest]
    return moved
