"""Soft shadows of capsules, worked out at the probes of each tile."""

import numpy as np

from rigproof.draw.lighting import SKYLIGHT, Source
from rigproof.draw.tiles import Grid, Indices, Mask, Singles
from rigproof.draw.toon.box_shadows import SHARPEST_M
from rigproof.draw.toon.compiled import FAR, ONE, ZERO, Single, compiled, inlined, larger, saturate, single, smaller
from rigproof.maths.arrays import Floats

LONGEST_BLUR_M = np.float32(1.5)  # a shadow grows no softer beyond this distance from a figure
CONTACT_REACH_M = 0.04  # the sky's shade spreads this far round a foot, which would otherwise hide it and seem to float
SKY_HALF_M = 0.9  # at this height a capsule's shade is half as dark, so that the darkest place is at the foot
UNSEEN = 0.07  # a shadow fainter than this changes no level of the picture
BLOCK = 4  # tiles along the side of a block, which is tested as a whole before its tiles are

Softness = tuple[Single, Single, bool]  # of a light: its spread, its least blur in metres, and whether it is the sky


class Receivers:
    """The set's probes as one light sees them, ready to take the shadows of capsules.

    A probe is as dark as the darkest shadow on it. So blocks of tiles, and then tiles, keep only the capsules
    that could be the darkest somewhere in them.
    """

    def __init__(self, source: Source, grid: Grid) -> None:
        self.source, self._halo_m = source, CONTACT_REACH_M if source is SKYLIGHT else 0.0
        self._softness = (single(source.spread), single(SHARPEST_M + self._halo_m / 2), source is SKYLIGHT)
        self.probes = np.empty((grid.count, 3, 16), dtype=np.float32)  # across, up, away
        self._low = np.full((3, grid.count + 1), FAR)  # of each tile's lit probes; the last tile is nowhere
        self._high = -self._low
        rows, columns = -(-grid.rows // BLOCK), -(-grid.columns // BLOCK)
        numbers = np.full((rows * BLOCK, columns * BLOCK), grid.count)
        numbers[: grid.rows, : grid.columns] = np.arange(grid.count).reshape(grid.rows, grid.columns)
        self._blocks = numbers.reshape(rows, BLOCK, columns, BLOCK).transpose(1, 3, 0, 2).reshape(BLOCK * BLOCK, -1)
        self._bounds: tuple[Indices, Singles, Singles] | None = None

    def place(self, tiles: Indices, points: Singles, lit: Mask) -> None:
        """Set these tiles' (tiles, 16, 3) probes. Only those that are `lit` can be shadowed."""
        for axis, values in enumerate(self.source.chart(points)[:3]):
            _place(tiles, values, lit, axis, self.probes, self._low[axis], self._high[axis])
        self._bounds = None

    def clear(self, tiles: Indices) -> None:
        """No shadow can fall in these tiles."""
        self._low[:, tiles], self._high[:, tiles], self._bounds = FAR, -FAR, None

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
        near = np.flatnonzero(self._contest(_around(table), blocks)[0][0] > 0)
        most, surest = self._contest(table, np.take(blocks, near, axis=1))
        contenders = np.zeros((blocks.shape[1], len(table)), dtype=bool)
        contenders[near] = (most >= surest).T
        return table, contenders

    def darken(self, table: Singles, contenders: Mask, blocks: Indices, falls: Mask, dark: Singles) -> Indices:
        """Redo `falls` and `dark` in these blocks, and give the tiles that are or were darkened."""
        members, _, discs = self._bounds or self._bounded()
        changed, room = np.zeros(self.count, dtype=bool), _room(len(table), BLOCK * BLOCK)
        _darken(table, self._softness, contenders, blocks, members, discs, self.probes, room, falls, dark, changed)
        return np.flatnonzero(changed)

    def _contest(self, table: Singles, discs: Singles) -> tuple[Singles, Singles]:
        capsules, most, surest = _room(len(table), discs.shape[1])
        _contest(table, self._softness, capsules, discs, most, surest)
        return most, surest

    def _bounded(self) -> tuple[Indices, Singles, Singles]:
        """The tiles of the blocks that have light, and the discs that hold those blocks and those tiles."""
        members = self._blocks[:, self._high[2, self._blocks].max(axis=0) > -FAR / 2]
        low, high = np.take(self._low, members, axis=1), np.take(self._high, members, axis=1)
        return members.T.copy(), _discs(low.min(axis=1), high.max(axis=1)), _discs(low, high).transpose(2, 0, 1).copy()

    def _charted(self, ends: Floats, radii: Floats) -> Singles:
        u, v, away, scale = self.source.chart(ends)
        du, dv, r = u[1] - u[0], v[1] - v[0], (radii + self._halo_m) * scale
        line = [u[0], v[0], du, dv, 1 / (du * du + dv * dv + 1e-12), r[0], r[1] - r[0]]
        return np.array([*line, away[0], away[1] - away[0], 2 * scale.mean(axis=0)], dtype=np.float32).T.copy()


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
        return self._receivers.darken(table, now, blocks, self.falls, self.dark)


def _around(table: Singles) -> Singles:
    """One fat capsule whose shadow holds those of all the others."""
    table = table.T
    ends = np.hstack([table[:2], table[:2] + table[2:4]])
    middle, half = (ends.max(axis=1) + ends.min(axis=1)) / 2, np.ptp(ends, axis=1) / 2
    along = half * (half == half.max())
    radius = half.min() + np.maximum(table[5], table[5] + table[6]).max()
    nearest = np.minimum(table[7], table[7] + table[8]).min() - LONGEST_BLUR_M
    line = [*(middle - along), *(2 * along), 1 / (4 * along @ along + 1e-12), radius, 0]
    return np.array([[*line, nearest, 0, table[9].max()]], dtype=np.float32)


def _room(capsules: int, discs: int) -> tuple[Indices, Singles, Singles]:
    """The arrays of a contest between all the capsules."""
    return np.arange(capsules), np.empty((capsules, discs), dtype=np.float32), np.empty(discs, dtype=np.float32)


def _discs(low: Singles, high: Singles) -> Singles:
    """From boxes in a light's chart: the centre of each, its far side, its depth and its radius."""
    size = np.maximum(high - low, 0)
    return np.array([*(low[:2] + high[:2]) / 2, high[2], size[2], np.hypot(size[0], size[1]) / 2])


@compiled
def _place(tiles: Indices, values: Singles, lit: Mask, axis: int, probes: Singles, low: Singles, high: Singles) -> None:
    for row in range(len(tiles)):
        least, most, own = FAR * FAR, -FAR * FAR, probes[tiles[row], axis]
        for p in range(len(own)):
            own[p], aside = values[row, p], ZERO if lit[row, p] else FAR
            least, most = smaller(least, values[row, p] + aside), larger(most, values[row, p] - aside)
        low[tiles[row]], high[tiles[row]] = least, most


@inlined
def _unpacked(own: Singles) -> tuple[Single, ...]:
    """A capsule's row of the table, read once and not again for each point."""
    return own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7], own[8], own[9]


@inlined
def _edge(capsule: tuple[Single, ...], softness: Softness, u: Single, v: Single, away: Single) -> tuple[Single, ...]:
    """How far a point is inside a shadow, in widths of its blur; one over that width; the shadow's greatest
    darkness; and how far the point is behind the capsule."""
    u0, v0, du, dv, inverse, r0, dr, away0, deeper, scale = capsule
    spread, least_blur_m, is_sky = softness
    t = saturate(((u - u0) * du + (v - v0) * dv) * inverse)
    across, up, behind = u - u0 - t * du, v - v0 - t * dv, away - away0 - t * deeper
    gap = smaller(larger(behind, ZERO), LONGEST_BLUR_M)
    sharpness = ONE / ((gap * spread + least_blur_m) * scale)
    radius = (r0 + t * dr) * sharpness
    faint = saturate(single(4) * radius)  # what is thinner than its blur cannot hide the whole light
    faint *= single(SKY_HALF_M) / (gap + single(SKY_HALF_M)) if is_sky else ONE
    return radius - np.sqrt(across * across + up * up) * sharpness + single(0.5), sharpness, faint, behind


@compiled
def _contest(
    table: Singles, softness: Softness, capsules: Indices, discs: Singles, most: Singles, surest: Singles
) -> None:
    """Set the most that each capsule may darken each disc, and how dark each disc is sure to be."""
    for n in range(len(surest)):
        surest[n] = UNSEEN
    for row in range(len(capsules)):
        capsule = _unpacked(table[capsules[row]])
        lengthwise = abs(capsule[8])
        for n in range(len(surest)):
            inside, sharpness, faint, behind = _edge(capsule, softness, discs[0, n], discs[1, n], discs[2, n])
            slack, nearest = sharpness * discs[4, n], behind - discs[3, n]
            most[row, n] = saturate(inside + slack) * faint if behind > -lengthwise else ZERO
            surest[n] = larger(surest[n], saturate(inside - slack) * faint if nearest > lengthwise else ZERO)


@compiled
def _darken(
    table: Singles,
    softness: Softness,
    contenders: Mask,
    blocks: Indices,
    members: Indices,
    discs: Singles,
    probes: Singles,
    room: tuple[Indices, Singles, Singles],
    falls: Mask,
    dark: Singles,
    changed: Mask,
) -> None:
    capsules, most, surest = room
    for block in blocks:
        count = 0
        for number in range(len(table)):
            capsules[count] = number
            count += contenders[block, number]
        _contest(table, softness, capsules[:count], discs[block], most, surest)
        for member in range(members.shape[1]):
            tile = members[block, member]
            if tile < len(falls):
                own, darkened = dark[tile], False
                for p in range(len(own)):
                    own[p] = ZERO
                for row in range(count):
                    if most[row, member] >= surest[member]:
                        _cast(_unpacked(table[capsules[row]]), softness, probes[tile], own)
                        darkened = True
                for p in range(len(own) if darkened else 0):
                    own[p] = own[p] * own[p] * (single(3) - single(2) * own[p])  # a smoothstep
                changed[tile], falls[tile] = falls[tile] | darkened, darkened


@inlined
def _cast(capsule: tuple[Single, ...], softness: Softness, probes: Singles, dark: Singles) -> None:
    for p in range(len(dark)):
        inside, _, faint, behind = _edge(capsule, softness, probes[0, p], probes[1, p], probes[2, p])
        dark[p] = larger(dark[p], saturate(inside) * faint if behind > ZERO else ZERO)
