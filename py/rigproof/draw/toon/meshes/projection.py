"""Triangles through a lens, and sorted into the tiles that they touch.

No triangle is clipped. Over the picture each corner has a weight that is linear in x and y: a pixel is inside where
all three are positive, they add up to one over the depth, and in proportion they are the perspective-correct blend of
the corners. That holds when corners are behind the eye too (Olano and Greer's homogeneous rasterisation).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rigproof.draw.camera import NEAREST_M, Lens
from rigproof.draw.tiles import SIDE, Grid, Indices, Mask
from rigproof.draw.toon.meshes.compiled import compiled, inlined
from rigproof.draw.toon.meshes.geometry import Posed, Triangles, U, V
from rigproof.maths.arrays import Floats

SAMPLE_REACH_PX = 0.376  # from a pixel's centre to its farthest sample, along x or y
TEXTURE_AREA, FACING = 9, 10  # in `Projected.planes`


class Projected(NamedTuple):
    # (triangles, 11): each corner's weight as a * x + b * y + c; the fraction of the texture in a pixel at a depth
    # of 1 m; and 1 for a front, -1 for a back
    planes: Floats
    boxes: NDArray[np.int32]  # (triangles, 4): the pixels from left to right and top to bottom; empty if not seen

    @classmethod
    def empty(cls, triangles: Triangles) -> "Projected":
        return cls(np.zeros((len(triangles.corners), 11)), np.zeros((len(triangles.corners), 4), np.int32))


def project(
    triangles: Triangles, posed: Posed, moved: Mask, lens: Lens, margin_px: int, projected: Projected, stale: Mask
) -> None:
    """Project the triangles that have a moved vertex. Tiles within the margin of where they were or are go stale."""
    seen = (posed.points - lens.eye) @ np.linalg.inv(lens.rays).T  # x and y in pixels times the depth, and the depth
    tiles = stale.reshape(-1, Grid(lens.width, lens.height).columns)
    _project(triangles, seen, posed.mirrored, moved, margin_px, projected, tiles)


def binned(projected: Projected, wanted: Mask, columns: int) -> tuple[Indices, NDArray[np.uint32]]:
    """Triangles in runs by tile, and where each of the grid's tiles' runs begins, with the end of the last."""
    starts = np.zeros(len(wanted) + 2, np.intp)
    _bin(projected.boxes, wanted, columns, starts[2:], np.zeros(0, np.uint32))
    np.cumsum(starts, out=starts)
    listed = np.empty(starts[-1], np.uint32)
    _bin(projected.boxes, wanted, columns, starts[1:], listed)
    return starts[:-1], listed


@compiled
def _bin(boxes: NDArray[np.int32], wanted: Mask, columns: int, places: Indices, listed: NDArray[np.uint32]) -> None:
    """With nowhere to list them, it only counts."""
    for face in range(len(boxes)):
        if boxes[face, 1] > boxes[face, 0]:
            for row in range(boxes[face, 2] // SIDE, (boxes[face, 3] - 1) // SIDE + 1):
                for column in range(boxes[face, 0] // SIDE, (boxes[face, 1] - 1) // SIDE + 1):
                    tile = row * columns + column
                    if wanted[tile]:
                        if len(listed):
                            listed[places[tile]] = face
                        places[tile] += 1


@compiled
def _project(
    triangles: Triangles, seen: Floats, mirrored: Mask, moved: Mask, margin: int, projected: Projected, stale: Mask
) -> None:
    planes, boxes, paint = projected.planes, projected.boxes, triangles.paint
    for face in range(len(planes)):
        a, b, c = corners = triangles.corners[face, 0], triangles.corners[face, 1], triangles.corners[face, 2]
        if not (moved[a] or moved[b] or moved[c]):
            continue
        _mark(boxes, face, margin, stale)
        boxes[face, 1] = 0
        for corner in range(3):
            one, other = corners[(corner + 1) % 3], corners[(corner + 2) % 3]
            planes[face, 3 * corner] = seen[one, 1] * seen[other, 2] - seen[one, 2] * seen[other, 1]
            planes[face, 3 * corner + 1] = seen[one, 2] * seen[other, 0] - seen[one, 0] * seen[other, 2]
            planes[face, 3 * corner + 2] = seen[one, 0] * seen[other, 1] - seen[one, 1] * seen[other, 0]
        volume = planes[face, 0] * seen[a, 0] + planes[face, 1] * seen[a, 1] + planes[face, 2] * seen[a, 2]
        front = (volume < 0) != mirrored[a]
        if abs(volume) > 1e-7 and (front or triangles.materials.table[triangles.material[face]].double_sided):
            for cell in range(9):
                planes[face, cell] *= 1 / volume
            across = (paint[b, U] - paint[a, U]) * (paint[c, V] - paint[a, V])
            across -= (paint[c, U] - paint[a, U]) * (paint[b, V] - paint[a, V])
            planes[face, TEXTURE_AREA], planes[face, FACING] = abs(across / volume), 1.0 if front else -1.0
            _bound(seen, corners, stale.shape[1] * SIDE, stale.shape[0] * SIDE, boxes, face)
            _mark(boxes, face, margin, stale)


@inlined
def _bound(
    seen: Floats, corners: tuple[int, ...], width: int, height: int, boxes: NDArray[np.int32], face: int
) -> None:
    """The box of the part of a triangle that is beyond the near plane."""
    left, right, top, bottom = np.inf, -np.inf, np.inf, -np.inf
    for corner in range(3):
        one, other = corners[corner], corners[(corner + 1) % 3]
        if seen[one, 2] >= NEAREST_M:
            x, y = seen[one, 0] / seen[one, 2], seen[one, 1] / seen[one, 2]
            left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
        if (seen[one, 2] >= NEAREST_M) != (seen[other, 2] >= NEAREST_M):
            t = (NEAREST_M - seen[one, 2]) / (seen[other, 2] - seen[one, 2])
            x = (seen[one, 0] + t * (seen[other, 0] - seen[one, 0])) / NEAREST_M
            y = (seen[one, 1] + t * (seen[other, 1] - seen[one, 1])) / NEAREST_M
            left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    before, after = -0.5 - SAMPLE_REACH_PX, -0.5 + SAMPLE_REACH_PX
    left, right = max(np.ceil(left + before), 0.0), min(np.floor(right + after) + 1, width)
    top, bottom = max(np.ceil(top + before), 0.0), min(np.floor(bottom + after) + 1, height)
    if left < right and top < bottom:
        boxes[face, 0], boxes[face, 1], boxes[face, 2], boxes[face, 3] = left, right, top, bottom


@inlined
def _mark(boxes: NDArray[np.int32], face: int, margin: int, stale: Mask) -> None:
    if boxes[face, 1] > boxes[face, 0]:
        left, right = max(boxes[face, 0] - margin, 0) // SIDE, (boxes[face, 1] - 1 + margin) // SIDE + 1
        top, bottom = max(boxes[face, 2] - margin, 0) // SIDE, (boxes[face, 3] - 1 + margin) // SIDE + 1
        for row in range(top, min(bottom, stale.shape[0])):
            for column in range(left, min(right, stale.shape[1])):
                stale[row, column] = True
