"""Soft shadows of boxes and capsules, worked out at the probes of each tile."""

from dataclasses import dataclass

import numpy as np

from rigproof.draw.boxes import Boxes
from rigproof.draw.lighting import Source
from rigproof.draw.tiles import Grid, Indices, Singles
from rigproof.kinematics.rotations import Floats

SHARPEST_M = 0.012  # half the width of a shadow's edge where it meets what throws it
CORNER_REACH_M = 0.22  # how far from a corner the sky begins to be shut out
CORNER_DARKNESS = 0.34
BLOCK = 5  # tiles along the side of a block, which is tested as a whole before its tiles are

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
        return cls(planes[lit.any(axis=1)].astype(np.float32), source.spread)  # a box round a lamp is its shade

    def light_at(self, points: Singles, blur_m: float = SHARPEST_M) -> Singles:
        """The share of the light that reaches (groups, n, 3) points. Each group's points lie close together."""
        low, high = points.min(axis=1), points.max(axis=1)
        flat = self.planes.reshape(-1, 4)
        least = np.hstack([flat, -np.abs(flat[:, :3])]) @ np.vstack(
            [(low + high).T / 2, np.ones_like(low.T[:1]), (high - low).T / 2]
        )
        least = least.reshape(len(self.planes), 9, len(points))
        behind = -least[:, :3].max(axis=1)
        touched = (behind > 0) & (least[:, 3:].max(axis=1) < blur_m + self.spread * behind)
        dark = np.zeros(points.shape[:2], dtype=np.float32)
        for box in np.flatnonzero(touched.any(axis=1)):
            groups = np.flatnonzero(touched[box])
            outside = self.planes[box, :, :3] @ points[groups].reshape(-1, 3).T + self.planes[box, :, 3:]
            behind = -outside[:3].max(axis=0)
            blur = blur_m + self.spread * np.abs(behind)
            # Shadows are added, so that two boxes which abut leave no bright seam between their soft edges.
            shade = np.clip(0.5 - outside[3:].max(axis=0) / (2 * blur), 0, 1) * (behind > 0)
            dark[groups] += shade.reshape(len(groups), -1)
        return _eased(1 - np.minimum(dark, 1))


def _planes(normals: Floats, points: Floats, wanted: np.ndarray, count: int) -> Floats:
    planes = np.concatenate([normals, -np.einsum("bpi,bpi->bp", normals, points)[..., None]], axis=-1)
    order = np.argsort(~wanted, axis=1, kind="stable")[:, :count, None]
    return np.take_along_axis(np.where(wanted[..., None], planes, _NO_PLANE), order, axis=1)


def _eased(share: Singles) -> Singles:
    return np.asarray(share * share * (3 - 2 * share), dtype=np.float32)


def open_sky(boxes: Boxes, points: Singles, normals: Singles) -> Singles:
    """1 in the open and less in corners, at (tiles, n, 3) points: by how near a box is to a point lifted off each."""
    lifted = points + normals * np.float32(CORNER_REACH_M)
    low, high = lifted.min(axis=1).T.copy(), lifted.max(axis=1).T.copy()
    bulk = np.minimum(np.sort(boxes.halves, axis=1)[:, 1] / CORNER_REACH_M * 2, 1)  # a stick shuts out little
    shut = np.zeros(points.shape[:2], dtype=np.float32)
    for box in np.flatnonzero(bulk > 0.3):
        centre, axes, half = (part[box].astype(np.float32) for part in (boxes.centres, boxes.axes, boxes.halves))
        extent = half @ np.abs(axes) + 0.98 * CORNER_REACH_M
        tiles = np.flatnonzero(((low < (centre + extent)[:, None]) & (high > (centre - extent)[:, None])).all(axis=0))
        local = axes @ lifted[tiles].reshape(-1, 3).T - (axes @ centre)[:, None]
        distance = np.sqrt((np.maximum(np.abs(local) - half[:, None], 0) ** 2).sum(axis=0))
        closeness = np.maximum(1 - distance / CORNER_REACH_M, 0).reshape(len(tiles), points.shape[1])
        shut[tiles] = np.maximum(shut[tiles], closeness * closeness * float(bulk[box]))
    return np.asarray(1 - CORNER_DARKNESS * shut, dtype=np.float32)


class Receivers:
    """The set's probes as one light sees them, ready to take the shadows of capsules."""

    def __init__(self, source: Source, grid: Grid) -> None:
        self.source = source
        self._probes = np.zeros((grid.count, 3, 16), dtype=np.float32)  # across, up, away
        self._bounds = np.zeros((5, grid.count + 1), dtype=np.float32)  # least across and up, most of all three
        self._bounds[:, -1] = _EMPTY
        rows, columns = -(-grid.rows // BLOCK), -(-grid.columns // BLOCK)
        numbers = np.full((rows * BLOCK, columns * BLOCK), grid.count)
        numbers[: grid.rows, : grid.columns] = np.arange(grid.count).reshape(grid.rows, grid.columns)
        self._members = numbers.reshape(rows, BLOCK, columns, BLOCK).transpose(0, 2, 1, 3).reshape(-1, BLOCK * BLOCK)

    def place(self, tiles: Indices, points: Singles, lit: np.ndarray) -> None:
        """Set these tiles' (tiles, 16, 3) probes. Only those that are `lit` can be shadowed."""
        probes = np.stack(self.source.chart(points)[:3], axis=1)
        self._probes[tiles] = probes
        by_probe, dark = probes.transpose(2, 1, 0).copy(), ~lit.T[:, None]
        self._bounds[:2, tiles] = np.where(dark, _FAR, by_probe[:, :2]).min(axis=0)
        self._bounds[2:, tiles] = np.where(dark, -_FAR, by_probe).max(axis=0)
        bounds = self._bounds[:, self._members]
        blocks = np.concatenate([bounds[:2].min(axis=2), bounds[2:].max(axis=2)])
        self._live = np.flatnonzero(blocks[4] > -_FAR)
        self._block_discs, self._tile_discs = _discs(blocks[:, self._live]), _discs(bounds[:, self._live])

    def shade(self, ends: Floats, radii: Floats) -> tuple[Indices, Singles]:
        """The tiles that capsules, (2, capsules, 3) and (2, capsules), darken, and how much at (tiles, 16) probes."""
        u, v, away, scale = self.source.chart(ends)
        du, dv, r = u[1] - u[0], v[1] - v[0], radii * scale
        inverse = 1 / (du * du + dv * dv + 1e-12)
        table = np.array(
            [u[0], v[0], du, dv, inverse, r[0], r[1] - r[0], away[0], away[1] - away[0], scale.mean(axis=0)],
            dtype=np.float32,
        )
        capsule, block = np.nonzero(self._may_shade(table[:, :, None], self._block_discs[:, None]))
        pair, member = np.nonzero(self._may_shade(table[:, capsule, None], self._tile_discs[:, block]))
        tile = self._members[self._live[block[pair]], member]
        order = np.argsort(tile.astype(np.int32), kind="stable")
        tile, capsule = tile[order], capsule[pair[order]]
        if not len(tile):
            return tile, np.zeros((0, 16), dtype=np.float32)
        dark = np.empty((16, len(tile)), dtype=np.float32)
        for at in range(0, len(tile), 1500):
            some = slice(at, at + 1500)
            probes = self._probes[tile[some]].transpose(1, 2, 0).copy()
            dark[:, some] = self._darkness(table[:, capsule[some]], probes)
        firsts = np.flatnonzero(np.diff(tile, prepend=-1))
        return tile[firsts], _eased(np.maximum.reduceat(dark, firsts, axis=1).T)

    def _edge(self, table: Singles, u: Singles, v: Singles, away: Singles) -> tuple[Singles, Singles, Singles, Singles]:
        """How far points are from a shadow's axis; its radius and blur there; how far they are behind the capsule."""
        u0, v0, du, dv, inverse, r0, dr, away0, deeper, scale = table
        u, v = u - u0, v - v0
        t = np.clip((u * du + v * dv) * inverse, 0, 1)
        u -= t * du
        v -= t * dv
        behind = away - away0 - t * deeper
        blur = (np.clip(behind, 0, 1.5) * self.source.spread + SHARPEST_M) * scale
        return np.sqrt(u * u + v * v), r0 + t * dr, blur, behind

    def _may_shade(self, table: Singles, discs: Singles) -> np.ndarray:
        distance, radius, blur, behind = self._edge(table, discs[0], discs[1], discs[2])
        return np.asarray((distance - discs[3] < radius + blur) & (behind > -np.abs(table[8])))

    def _darkness(self, table: Singles, probes: Singles) -> Singles:
        distance, radius, blur, behind = self._edge(table, *probes)
        inside = np.clip((radius - distance) / (2 * blur) + 0.5, 0, 1)
        faint = np.minimum(2 * radius / blur, 1)  # what is thinner than its blur cannot hide the whole light
        return np.asarray(inside * faint * (behind > 0), dtype=np.float32)


_FAR = np.float32(1e6)
_EMPTY = (_FAR, _FAR, -_FAR, -_FAR, -_FAR)


def _discs(bounds: Singles) -> Singles:
    """From rectangles: the centre of each, the farthest distance from the light in it, and its radius."""
    radius = np.hypot(bounds[2] - bounds[0], bounds[3] - bounds[1]) / 2
    return np.array([(bounds[0] + bounds[2]) / 2, (bounds[1] + bounds[3]) / 2, bounds[4], radius])
