"""Soft shadows of boxes, worked out at the probes of each tile."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rigproof.draw.lighting import Source
from rigproof.draw.tiles import Indices, Mask, Singles
from rigproof.draw.toon.boxes import Boxes
from rigproof.maths.arrays import Floats
from rigproof.maths.easing import smoothstep

SHARPEST_M = 0.012  # half the width of a shadow's edge where it meets what throws it
CORNER_REACH_M = 0.22  # how far from a corner the sky begins to be shut out
CORNER_DARKNESS = 0.34
BOXES_AT_ONCE = 128  # bounds the working memory of a large set

# A box's twelve edges: the two faces that meet there, and the axis along which it runs.
_EDGES = np.array([(a, b, 3 - a % 3 - b % 3) for a in range(6) for b in range(a + 1, 6) if a % 3 != b % 3])
_NO_PLANE = np.array([0.0, 0.0, 0.0, -1e3])


@dataclass(frozen=True, eq=False)
class BoxShadows:
    """Each box's shadow as a convex volume: behind its three lit faces, and within the six sides of its outline."""

    planes: Singles  # (boxes, 9, 4), positive outside
    spread: float

    @classmethod
    def of(cls, boxes: Boxes, source: Source) -> "BoxShadows":
        normals, halves = boxes.normals, np.tile(boxes.halves, 2)[..., None]
        middles = boxes.centres[:, None] + normals * halves
        lit = np.einsum("bfi,bfi->bf", normals, source.toward(middles)) > 0
        first, second, along = _EDGES.T
        outward = middles[:, first] + middles[:, second] - 2 * boxes.centres[:, None]
        on_edge = boxes.centres[:, None] + outward
        sides = np.cross(boxes.axes[:, along], source.toward(on_edge))
        sides /= np.linalg.norm(sides, axis=-1, keepdims=True) + 1e-12
        sides *= np.sign(np.einsum("bei,bei->be", sides, outward))[..., None]
        planes = np.hstack(
            [_planes(normals, middles, lit, 3), _planes(sides, on_edge, lit[:, first] != lit[:, second], 6)]
        )
        return cls(planes[lit.any(axis=1)].astype(np.float32), source.spread)  # a box that holds the lamp casts nothing

    def light_at(self, points: Singles, blurs_m: Singles) -> Singles:
        """The fraction of the light that reaches (groups, n, 3) points, given each group's least blur.

        A group's points lie close together, so that it can be culled as a whole.
        """
        dark = np.zeros(points.shape[:2], dtype=np.float32)
        for box, groups in self._touching(points, blurs_m):
            outside = self.planes[box, :, :3] @ points[groups].reshape(-1, 3).T + self.planes[box, :, 3:]
            behind = -outside[:3].max(axis=0)
            blur = np.repeat(blurs_m[groups], points.shape[1]) + self.spread * np.abs(behind)
            # Shadows are added, so that two boxes which abut leave no bright seam between their soft edges.
            shade = np.clip(0.5 - outside[3:].max(axis=0) / (2 * blur), 0, 1) * (behind > 0)
            dark[groups] += shade.reshape(len(groups), -1)
        return smoothstep(1 - np.minimum(dark, 1))

    def _touching(self, points: Singles, blurs_m: Singles) -> Iterator[tuple[int, Indices]]:
        """Each box whose shadow may fall on some groups, with those groups."""
        low, high = _bounds(points)
        bounds = np.vstack([(low + high) / 2, np.ones_like(low[:1]), (high - low) / 2])
        for first in range(0, len(self.planes), BOXES_AT_ONCE):
            flat = self.planes[first : first + BOXES_AT_ONCE].reshape(-1, 4)
            least = (np.hstack([flat, -np.abs(flat[:, :3])]) @ bounds).reshape(len(flat) // 9, 9, len(points))
            behind = -least[:, :3].max(axis=1)
            touched = (behind > 0) & (least[:, 3:].max(axis=1) < blurs_m + self.spread * behind)
            yield from ((first + int(box), np.flatnonzero(touched[box])) for box in np.flatnonzero(touched.any(axis=1)))


def _bounds(points: Singles) -> tuple[Singles, Singles]:
    """The (3, groups) least and greatest of (groups, n, 3) points."""
    by_axis = np.ascontiguousarray(points.transpose(1, 2, 0))
    return by_axis.min(axis=0, initial=1e6), by_axis.max(axis=0, initial=-1e6)


def _planes(normals: Floats, points: Floats, wanted: Mask, count: int) -> Floats:
    planes = np.concatenate([normals, -np.einsum("bpi,bpi->bp", normals, points)[..., None]], axis=-1)
    order = np.argsort(~wanted, axis=1, kind="stable")[:, :count, None]
    return np.take_along_axis(np.where(wanted[..., None], planes, _NO_PLANE), order, axis=1)


def open_sky(boxes: Boxes, points: Singles, normals: Singles) -> Singles:
    """1 in the open and less in corners, at (tiles, n, 3) points: by how near a box is to a point lifted off each."""
    lifted = points + normals * np.float32(CORNER_REACH_M)
    low, high = _bounds(lifted)
    bulk = np.minimum(np.sort(boxes.halves, axis=1)[:, 1] / CORNER_REACH_M * 2, 1)  # a thin box hides little sky
    shut = np.zeros(points.shape[:2], dtype=np.float32)
    extents = (np.einsum("bi,bij->bj", boxes.halves, np.abs(boxes.axes)) + 0.98 * CORNER_REACH_M)[..., None]
    middles = boxes.centres[..., None]
    near = ((low < (middles + extents).astype(np.float32)) & (high > (middles - extents).astype(np.float32))).all(
        axis=1
    )
    for box in np.flatnonzero((bulk > 0.3) & near.any(axis=1)):
        centre, axes, half = (part[box].astype(np.float32) for part in (boxes.centres, boxes.axes, boxes.halves))
        tiles = np.flatnonzero(near[box])
        local = axes @ lifted[tiles].reshape(-1, 3).T - (axes @ centre)[:, None]
        distance = np.sqrt((np.maximum(np.abs(local) - half[:, None], 0) ** 2).sum(axis=0))
        closeness = np.maximum(1 - distance / CORNER_REACH_M, 0).reshape(len(tiles), points.shape[1])
        shut[tiles] = np.maximum(shut[tiles], closeness * closeness * float(bulk[box]))
    return np.asarray(1 - CORNER_DARKNESS * shut, dtype=np.float32)
