"""Soft shadows of boxes and capsules, worked out at the probes of each tile."""

from dataclasses import dataclass

import numpy as np

from rigproof.draw.boxes import Boxes
from rigproof.draw.lighting import Source
from rigproof.draw.tiles import Grid, Indices, Singles, order_of
from rigproof.kinematics.rotations import Floats

SHARPEST_M = 0.012  # half the width of a shadow's edge where it meets what throws it
SOFTEST_M = 0.1
CORNER_REACH_M = 0.22  # how far from a corner the sky begins to be shut out
CORNER_DARKNESS = 0.34
LONGEST_BLUR_M = np.float32(1.5)  # a shadow grows no softer beyond this distance from a figure
UNSEEN = 0.07  # a shadow fainter than this changes no level of the picture
PAIRS_AT_ONCE = 1024
BLOCK = 4  # tiles along the side of a block, which is tested as a whole before its tiles are

# A box's twelve edges: the two faces that meet there, and the axis along which it runs.
_EDGES = np.array([(a, b, 3 - a % 3 - b % 3) for a in range(6) for b in range(a + 1, 6) if a % 3 != b % 3])
_ZERO, _ONE, _FAR = np.float32(0), np.float32(1), np.float32(1e6)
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

    def light_at(self, points: Singles, blurs_m: Singles) -> Singles:
        """The share of the light that reaches (groups, n, 3) points, given each group's least blur.

        A group's points lie close together, so that it can be passed over whole.
        """
        low, high = _bounds(points)
        flat = self.planes.reshape(-1, 4)
        least = np.hstack([flat, -np.abs(flat[:, :3])]) @ np.vstack(
            [(low + high) / 2, np.ones_like(low[:1]), (high - low) / 2]
        )
        least = least.reshape(len(self.planes), 9, len(points))
        behind = -least[:, :3].max(axis=1)
        touched = (behind > 0) & (least[:, 3:].max(axis=1) < blurs_m + self.spread * behind)
        dark = np.zeros(points.shape[:2], dtype=np.float32)
        for box in np.flatnonzero(touched.any(axis=1)):
            groups = np.flatnonzero(touched[box])
            outside = self.planes[box, :, :3] @ points[groups].reshape(-1, 3).T + self.planes[box, :, 3:]
            behind = -outside[:3].max(axis=0)
            blur = np.repeat(blurs_m[groups], points.shape[1]) + self.spread * np.abs(behind)
            # Shadows are added, so that two boxes which abut leave no bright seam between their soft edges.
            shade = np.clip(0.5 - outside[3:].max(axis=0) / (2 * blur), 0, 1) * (behind > 0)
            dark[groups] += shade.reshape(len(groups), -1)
        return _eased(1 - np.minimum(dark, 1))


def probe_blurs(points: Singles) -> Singles:
    """The least blur that (tiles, 16, 3) probes can show: a sharper edge, or a thinner ray, would break into dashes."""
    lattice = points.reshape(-1, 4, 4, 3)
    steps = [np.linalg.norm(np.diff(line, axis=1), axis=2).min(axis=1) for line in (lattice[:, 1], lattice[:, :, 1])]
    return np.asarray(np.clip(0.8 * np.maximum(*steps), SHARPEST_M, SOFTEST_M), dtype=np.float32)


def _bounds(points: Singles) -> tuple[Singles, Singles]:
    """The (3, groups) least and greatest of (groups, n, 3) points."""
    by_axis = np.ascontiguousarray(points.transpose(1, 2, 0))
    return by_axis.min(axis=0, initial=_FAR), by_axis.max(axis=0, initial=-_FAR)


def _planes(normals: Floats, points: Floats, wanted: np.ndarray, count: int) -> Floats:
    planes = np.concatenate([normals, -np.einsum("bpi,bpi->bp", normals, points)[..., None]], axis=-1)
    order = np.argsort(~wanted, axis=1, kind="stable")[:, :count, None]
    return np.take_along_axis(np.where(wanted[..., None], planes, _NO_PLANE), order, axis=1)


def _eased(share: Singles) -> Singles:
    return np.asarray(share * share * (3 - 2 * share), dtype=np.float32)


def open_sky(boxes: Boxes, points: Singles, normals: Singles) -> Singles:
    """1 in the open and less in corners, at (tiles, n, 3) points: by how near a box is to a point lifted off each."""
    lifted = points + normals * np.float32(CORNER_REACH_M)
    low, high = _bounds(lifted)
    bulk = np.minimum(np.sort(boxes.halves, axis=1)[:, 1] / CORNER_REACH_M * 2, 1)  # a stick shuts out little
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


class Receivers:
    """The set's probes as one light sees them, ready to take the shadows of capsules.

    A probe is as dark as the darkest shadow on it. So blocks of tiles, and then tiles, keep only the capsules
    that could be the darkest somewhere in them.
    """

    def __init__(self, source: Source, grid: Grid) -> None:
        self.source = source
        self._probes = np.zeros((grid.count, 3, 16), dtype=np.float32)  # across, up, away
        self._low = np.full((3, grid.count + 1), _FAR)  # of each tile's lit probes; the last tile is nowhere
        self._high = -self._low
        rows, columns = -(-grid.rows // BLOCK), -(-grid.columns // BLOCK)
        numbers = np.full((rows * BLOCK, columns * BLOCK), grid.count)
        numbers[: grid.rows, : grid.columns] = np.arange(grid.count).reshape(grid.rows, grid.columns)
        self._blocks = numbers.reshape(rows, BLOCK, columns, BLOCK).transpose(1, 3, 0, 2).reshape(BLOCK * BLOCK, -1)
        self._bounds: tuple[Indices, Singles, Singles] | None = None

    def place(self, tiles: Indices, points: Singles, lit: np.ndarray) -> None:
        """Set these tiles' (tiles, 16, 3) probes. Only those that are `lit` can be shadowed."""
        probes = np.array([values.T for values in self.source.chart(points)[:3]])
        unlit = np.ascontiguousarray(~lit.T) * _FAR
        self._probes[tiles] = probes.transpose(2, 0, 1)
        self._low[:, tiles], self._high[:, tiles] = (probes + unlit).min(axis=1), (probes - unlit).max(axis=1)
        self._bounds = None

    def shade(self, ends: Floats, radii: Floats) -> tuple[Indices, Singles]:
        """The tiles that capsules, (2, capsules, 3) and (2, capsules), darken, and how much at (tiles, 16) probes."""
        nothing = np.zeros(0, dtype=np.intp), np.zeros((0, 16), dtype=np.float32)
        if not radii.size:
            return nothing
        members, blocks, tiles = self._bounds = self._bounds or self._bounded()
        table = self._charted(ends, radii)
        near = np.flatnonzero(self._contenders(_around(table), blocks)[0] > 0)
        most, least = self._contenders(table[:, :, None], blocks[:, None, near])
        block, capsule = np.nonzero((most >= least.max(axis=0, initial=UNSEEN)).T)
        if not len(block):
            return nothing

        firsts, block = _starts(block), near[block]
        most, least = self._contenders(table[:, None, capsule], np.take(tiles, block, axis=2))
        surest = np.maximum(np.maximum.reduceat(least, firsts, axis=1), UNSEEN)
        member, pair = np.nonzero(most >= np.repeat(surest, np.diff(firsts, append=len(block)), axis=1))
        tile = members[member, block[pair]]  # the pairs of one tile are side by side
        return self._darkest(table, tile, capsule[pair]) if len(tile) else nothing

    def _darkest(self, table: Singles, tile: Indices, capsule: Indices) -> tuple[Indices, Singles]:
        """Of pairs in runs by tile. They are taken a layer at a time: each tile's first, then each tile's second."""
        firsts = _starts(tile)
        counts = np.diff(firsts, append=len(tile))
        firsts = firsts[order_of(counts)[::-1]]  # the tiles that reach any layer are then the first so many
        tiles, widths = tile[firsts], np.cumsum(np.bincount(counts)[:0:-1])[::-1]
        probes = np.take(self._probes, tiles, axis=0).transpose(1, 2, 0).copy()
        dark, layer = np.zeros_like(probes[0]), 0
        while layer < len(widths):
            width = widths[layer]
            layers = np.arange(layer, min(layer + max(1, PAIRS_AT_ONCE // width), len(widths)))[:, None]
            pairs = firsts[:width] + np.where(np.arange(width) < widths[layers], layers, 0)
            inside, _, faint, behind = self._edge(table[:, capsule[pairs][:, None]], *probes[..., :width])
            shade = inside.clip(_ZERO, _ONE) * faint * (behind > 0)
            np.maximum(dark[:, :width], shade.max(axis=0), out=dark[:, :width])
            layer += len(layers)
        return tiles, _eased(dark).T

    def _bounded(self) -> tuple[Indices, Singles, Singles]:
        """The tiles of the blocks that have light, and the discs that hold those blocks and those tiles."""
        members = self._blocks[:, self._high[2, self._blocks].max(axis=0) > -_FAR / 2]
        low, high = np.take(self._low, members, axis=1), np.take(self._high, members, axis=1)
        return members, _discs(low.min(axis=1), high.max(axis=1)), _discs(low, high)

    def _charted(self, ends: Floats, radii: Floats) -> Singles:
        u, v, away, scale = self.source.chart(ends)
        du, dv, r = u[1] - u[0], v[1] - v[0], radii * scale
        line = [u[0], v[0], du, dv, 1 / (du * du + dv * dv + 1e-12), r[0], r[1] - r[0]]
        return np.array([*line, away[0], away[1] - away[0], 2 * scale.mean(axis=0)], dtype=np.float32)

    def _edge(self, table: Singles, u: Singles, v: Singles, away: Singles) -> tuple[Singles, Singles, Singles, Singles]:
        """How far points are inside a shadow, in widths of its blur; one over that width; the shadow's greatest
        darkness; and how far the points are behind the capsule."""
        u0, v0, du, dv, inverse, r0, dr, away0, deeper, scale = table
        u, v = u - u0, v - v0
        t = ((u * du + v * dv) * inverse).clip(_ZERO, _ONE)
        u -= t * du
        v -= t * dv
        behind = away - away0 - t * deeper
        sharpness = 1 / ((behind.clip(_ZERO, LONGEST_BLUR_M) * self.source.spread + SHARPEST_M) * scale)
        radius = (r0 + t * dr) * sharpness
        faint = (4 * radius).clip(_ZERO, _ONE)  # what is thinner than its blur cannot hide the whole light
        return radius - np.sqrt(u * u + v * v) * sharpness + 0.5, sharpness, faint, behind

    def _contenders(self, table: Singles, discs: Singles) -> tuple[Singles, Singles]:
        """The most and the least that each capsule darkens each disc."""
        u, v, farthest, deep, radius = discs
        inside, sharpness, faint, behind = self._edge(table, u, v, farthest)
        sharpness *= radius
        lengthwise = np.abs(table[8])
        most = (inside + sharpness).clip(_ZERO, _ONE) * faint * (behind > -lengthwise)
        return most, (inside - sharpness).clip(_ZERO, _ONE) * faint * (behind - deep > lengthwise)


def _around(table: Singles) -> Singles:
    """One fat capsule whose shadow holds those of all the others."""
    ends = np.hstack([table[:2], table[:2] + table[2:4]])
    middle, half = (ends.max(axis=1) + ends.min(axis=1)) / 2, np.ptp(ends, axis=1) / 2
    along = half * (half == half.max())
    radius = half.min() + np.maximum(table[5], table[5] + table[6]).max()
    nearest = np.minimum(table[7], table[7] + table[8]).min() - LONGEST_BLUR_M
    line = [*(middle - along), *(2 * along), 1 / (4 * along @ along + 1e-12), radius, 0]
    return np.array([*line, nearest, 0, table[9].max()], dtype=np.float32)


def _starts(numbers: Indices) -> Indices:
    return np.flatnonzero(np.diff(numbers, prepend=-1))


def _discs(low: Singles, high: Singles) -> Singles:
    """From boxes in a light's chart: the centre of each, its far side, its depth and its radius."""
    size = np.maximum(high - low, 0)
    return np.array([*(low[:2] + high[:2]) / 2, high[2], size[2], np.hypot(size[0], size[1]) / 2])
