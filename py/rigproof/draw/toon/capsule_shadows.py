"""Soft shadows of capsules, worked out at the probes of each tile."""

import numpy as np

from rigproof.draw.lighting import SKYLIGHT, Source
from rigproof.draw.tiles import Grid, Indices, Mask, Singles, order_of
from rigproof.draw.toon.box_shadows import SHARPEST_M
from rigproof.maths.arrays import Floats
from rigproof.maths.easing import smoothstep

LONGEST_BLUR_M = np.float32(1.5)  # a shadow grows no softer beyond this distance from a figure
CONTACT_REACH_M = 0.04  # the sky's shade spreads this far round a foot, which would otherwise hide it and seem to float
SKY_HALF_M = 0.9  # at this height a capsule's shade is half as dark, so that the darkest place is at the foot
UNSEEN = 0.07  # a shadow fainter than this changes no level of the picture
PAIRS_AT_ONCE = 1024
BLOCK = 4  # tiles along the side of a block, which is tested as a whole before its tiles are

_ZERO, _ONE, _FAR = np.float32(0), np.float32(1), np.float32(1e6)


class Receivers:
    """The set's probes as one light sees them, ready to take the shadows of capsules.

    A probe is as dark as the darkest shadow on it. So blocks of tiles, and then tiles, keep only the capsules
    that could be the darkest somewhere in them.
    """

    def __init__(self, source: Source, grid: Grid) -> None:
        self.source, self._halo_m = source, CONTACT_REACH_M if source is SKYLIGHT else 0.0
        self.probes = np.zeros((grid.count, 3, 16), dtype=np.float32)  # across, up, away
        self._low = np.full((3, grid.count + 1), _FAR)  # of each tile's lit probes; the last tile is nowhere
        self._high = -self._low
        rows, columns = -(-grid.rows // BLOCK), -(-grid.columns // BLOCK)
        numbers = np.full((rows * BLOCK, columns * BLOCK), grid.count)
        numbers[: grid.rows, : grid.columns] = np.arange(grid.count).reshape(grid.rows, grid.columns)
        self._blocks = numbers.reshape(rows, BLOCK, columns, BLOCK).transpose(1, 3, 0, 2).reshape(BLOCK * BLOCK, -1)
        self._bounds: tuple[Indices, Singles, Singles] | None = None

    def place(self, tiles: Indices, points: Singles, lit: Mask) -> None:
        """Set these tiles' (tiles, 16, 3) probes. Only those that are `lit` can be shadowed."""
        probes = np.array([values.T for values in self.source.chart(points)[:3]])
        unlit = np.ascontiguousarray(~lit.T) * _FAR
        self.probes[tiles] = probes.transpose(2, 0, 1)
        self._low[:, tiles], self._high[:, tiles] = (probes + unlit).min(axis=1), (probes - unlit).max(axis=1)
        self._bounds = None

    @property
    def count(self) -> int:
        return len(self.probes)

    def within(self, low: Floats, high: Floats, away: float) -> Indices:
        """The tiles that have light inside a box of the chart, and beyond a distance."""
        (left, bottom, _), (right, top, farthest) = self._low, self._high
        return np.flatnonzero(
            (left < high[0]) & (right > low[0]) & (bottom < high[1]) & (top > low[1]) & (farthest > away)
        )

    def candidates(self, ends: Floats, radii: Floats) -> tuple[Singles, Mask]:
        """Project capsules, (2, capsules, 3) and (2, capsules), and mark which may be darkest: (blocks, capsules)."""
        _, blocks, _ = self._bounds = self._bounds or self._bounded()
        table = self._charted(ends, radii)
        near = np.flatnonzero(self._darkness_bounds(_around(table), blocks)[0] > 0)
        most, least = self._darkness_bounds(table[:, :, None], blocks[:, None, near])
        contenders = np.zeros((blocks.shape[1], table.shape[1]), dtype=bool)
        contenders[near] = (most >= least.max(axis=0, initial=UNSEEN)).T
        return table, contenders

    def tiles_of(self, blocks: Indices) -> Indices:
        members, _, _ = self._bounds or self._bounded()
        tiles = members[:, blocks].ravel()
        return np.compress(tiles < self.count, tiles)

    def darkness(self, table: Singles, block: Indices, capsule: Indices) -> tuple[Indices, Singles]:
        """From (block, capsule) pairs in order of block: the tiles that are darkened, and their (tiles, 16) probes."""
        members, _, tiles = self._bounds or self._bounded()
        firsts = _starts(block)
        most, least = self._darkness_bounds(table[:, None, capsule], np.take(tiles, block, axis=2))
        surest = np.maximum(np.maximum.reduceat(least, firsts, axis=1), UNSEEN)
        member, pair = np.nonzero(most >= np.repeat(surest, np.diff(firsts, append=len(block)), axis=1))
        tile = members[member, block[pair]]  # the pairs of one tile are side by side
        return self._darkest(table, tile, capsule[pair])

    def _darkest(self, table: Singles, tile: Indices, capsule: Indices) -> tuple[Indices, Singles]:
        """Of pairs in runs by tile. They are taken a layer at a time: each tile's first, then each tile's second."""
        firsts = _starts(tile)
        counts = np.diff(firsts, append=len(tile))
        firsts = firsts[order_of(counts)[::-1]]  # the tiles that reach any layer are then the first so many
        tiles, widths = tile[firsts], np.cumsum(np.bincount(counts)[:0:-1])[::-1]
        probes = np.take(self.probes, tiles, axis=0).transpose(1, 2, 0).copy()
        dark, layer = np.zeros_like(probes[0]), 0
        while layer < len(widths):
            width = widths[layer]
            layers = np.arange(layer, min(layer + max(1, PAIRS_AT_ONCE // width), len(widths)))[:, None]
            pairs = firsts[:width] + np.where(np.arange(width) < widths[layers], layers, 0)
            inside, _, faint, behind = self._edge(table[:, capsule[pairs][:, None]], *probes[..., :width])
            shade = inside.clip(_ZERO, _ONE) * faint * (behind > 0)
            np.maximum(dark[:, :width], shade.max(axis=0), out=dark[:, :width])
            layer += len(layers)
        return tiles, smoothstep(dark).T

    def _bounded(self) -> tuple[Indices, Singles, Singles]:
        """The tiles of the blocks that have light, and the discs that hold those blocks and those tiles."""
        members = self._blocks[:, self._high[2, self._blocks].max(axis=0) > -_FAR / 2]
        low, high = np.take(self._low, members, axis=1), np.take(self._high, members, axis=1)
        return members, _discs(low.min(axis=1), high.max(axis=1)), _discs(low, high)

    def _charted(self, ends: Floats, radii: Floats) -> Singles:
        u, v, away, scale = self.source.chart(ends)
        du, dv, r = u[1] - u[0], v[1] - v[0], (radii + self._halo_m) * scale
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
        gap = behind.clip(_ZERO, LONGEST_BLUR_M)
        sharpness = 1 / ((gap * self.source.spread + (SHARPEST_M + self._halo_m / 2)) * scale)
        radius = (r0 + t * dr) * sharpness
        faint = (4 * radius).clip(_ZERO, _ONE)  # what is thinner than its blur cannot hide the whole light
        if self._halo_m:
            faint *= SKY_HALF_M / (gap + SKY_HALF_M)
        return radius - np.sqrt(u * u + v * v) * sharpness + 0.5, sharpness, faint, behind

    def _darkness_bounds(self, table: Singles, discs: Singles) -> tuple[Singles, Singles]:
        """The most and the least that each capsule darkens each disc."""
        u, v, farthest, deep, radius = discs
        inside, sharpness, faint, behind = self._edge(table, u, v, farthest)
        sharpness *= radius
        lengthwise = np.abs(table[8])
        most = (inside + sharpness).clip(_ZERO, _ONE) * faint * (behind > -lengthwise)
        return most, (inside - sharpness).clip(_ZERO, _ONE) * faint * (behind - deep > lengthwise)


class Shade:
    """The shadow of some capsules in one light. The receivers must hold still while it is in use."""

    def __init__(self, receivers: Receivers, radii: Floats) -> None:
        self._receivers, self._radii = receivers, radii
        self._contenders: Mask | None = None
        self.falls = np.zeros(receivers.count, dtype=bool)
        self.dark = np.empty((receivers.count, 16), dtype=np.float32)  # from 0 to 1, in the tiles where it falls

    def cast(self, ends: Floats, moved: Mask) -> Indices:
        """Redo the blocks in which a moved capsule is or was a candidate, and give the tiles that may differ."""
        table, now = self._receivers.candidates(ends, self._radii)
        ever, self._contenders = now if self._contenders is None else now | self._contenders, now
        blocks = np.flatnonzero(ever[:, moved].any(axis=1))
        tiles, (block, capsule) = self._receivers.tiles_of(blocks), np.nonzero(now[blocks])
        fell, self.falls[tiles] = self.falls[tiles], False
        if len(block):
            darkened, dark = self._receivers.darkness(table, blocks[block], capsule)
            self.falls[darkened], self.dark[darkened] = True, dark
        return np.compress(fell | self.falls[tiles], tiles)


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
