"""Ink round meshes, as capsules have it: just outside every edge that stands well in front of what lies beside it.

It is found in the picture, so it follows a cut-out's edge and needs nothing of the mesh's topology.
"""

import math

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.tiles import PIXELS, SIDE, Grid, Indices, Singles
from rigproof.draw.toon.ink import INK_LIFT_PX, ink_width_px
from rigproof.draw.toon.meshes.compiled import compiled
from rigproof.draw.toon.meshes.rasteriser import COVER, Drawn
from rigproof.maths.arrays import Floats

INK_WIDTH = 0.75  # of a capsule's: a mesh has finer parts
GAP_PX = 7  # in pixels for each pixel of ink: a step in depth begins to be inked here, and at twice this it is in full
NOTHING_M = np.float32(1e6)


class Outline:
    """It keeps the whole picture's depths, since ink crosses into tiles that are not being drawn."""

    def __init__(self, lens: Lens, grid: Grid) -> None:
        self._width_px, self._grid = max(1.0, INK_WIDTH * ink_width_px(lens.height)), grid
        self.margin_px = math.ceil(self._width_px)
        self._gap, self._lift = GAP_PX * self._width_px / lens.focal_px, 1 - INK_LIFT_PX / lens.focal_px
        steps = np.indices((2 * self.margin_px + 1,) * 2).reshape(2, -1).T - self.margin_px
        reaches = self._width_px - np.hypot(*steps.T)  # how far the ink of an edge at each neighbour's near side comes
        self._taps, self._reaches = steps[reaches > -0.9], reaches[reaches > -0.9]
        # For each pixel: the depth of its nearest surface, how much of it that covers, and the depth of the rest.
        shape = (grid.rows * SIDE + 2 * self.margin_px, grid.columns * SIDE + 2 * self.margin_px)
        self._depth, self._share, self._rest = (np.full(shape, NOTHING_M) for _ in range(3))

    def ink(self, tiles: Indices, drawn: Drawn, behind: Singles) -> Singles:
        """The fraction of each pixel that is ink. The cover and the depth of `drawn` grow to hold it."""
        pictures, ink = (self._depth, self._share, self._rest), np.zeros((len(tiles), PIXELS), np.float32)
        _note(tiles, self._grid.columns, self.margin_px, drawn.nearness, self._gap, *pictures)
        beside = np.empty((SIDE + 2 * self.margin_px, SIDE), np.float32)  # the nearest depth along each row
        sizes = self._grid.columns, self.margin_px, self._taps, self._reaches, beside, self._gap, self._lift
        _ink(tiles, *sizes, *pictures, behind, drawn.channels[COVER], drawn.depth, ink)
        return ink


@compiled
def _note(
    tiles: Indices,
    columns: int,
    margin: int,
    nearness: Singles,
    gap: float,
    depth: Singles,
    share: Singles,
    rest: Singles,
) -> None:
    for place, tile in enumerate(tiles):
        top, left = tile // columns * SIDE + margin, tile % columns * SIDE + margin
        for pixel in range(PIXELS):
            nearest, farthest, count = np.float32(0), NOTHING_M, 0
            for own in range(4):
                near = nearness[place, pixel, own]
                nearest, farthest = max(nearest, near), min(farthest, near)
            for own in range(4):
                count += nearness[place, pixel, own] * (1 + gap) > nearest
            y, x = np.uint64(top + pixel // SIDE), np.uint64(left + pixel % SIDE)
            depth[y, x] = 1 / nearest if nearest else NOTHING_M
            share[y, x], rest[y, x] = count / 4, 1 / farthest if farthest else NOTHING_M


@compiled
def _ink(
    tiles: Indices,
    columns: int,
    margin: int,
    taps: Indices,
    reaches: Floats,
    beside: Singles,
    gap: float,
    lift: float,
    depth: Singles,
    share: Singles,
    rest: Singles,
    behind: Singles,
    cover: Singles,
    distance: Singles,
    ink: Singles,
) -> None:
    for place, tile in enumerate(tiles):
        top, left = tile // columns * SIDE + margin, tile % columns * SIDE + margin
        for row in range(SIDE + 2 * margin):
            for column in range(SIDE):
                least = NOTHING_M
                for step in range(2 * margin + 1):
                    least = min(least, depth[np.uint64(top - margin + row), np.uint64(left - margin + column + step)])
                beside[row, column] = least
        for pixel in range(PIXELS):
            y, x, nearest = top + pixel // SIDE, left + pixel % SIDE, NOTHING_M
            for step in range(2 * margin + 1):
                nearest = min(nearest, beside[np.uint64(pixel // SIDE + step), np.uint64(pixel % SIDE)])
            front, back = depth[np.uint64(y), np.uint64(x)], rest[np.uint64(y), np.uint64(x)]
            if nearest * (1 + gap) >= back:
                continue
            over_front = over_back = 0.0
            for tap in range(len(taps)):
                tapped = np.uint64(y + taps[tap, 0]), np.uint64(x + taps[tap, 1])
                there, reach = depth[tapped], min(share[tapped] + reaches[tap], 1.0)
                if there * (1 + gap) < back and reach > 0:
                    per_gap = 1 / (there * gap)
                    over_front = max(over_front, reach * min((front - there) * per_gap - 1, 1.0))
                    over_back = max(over_back, reach * min((back - there) * per_gap - 1, 1.0))
            unhidden = 0.0
            for own in range(4):
                unhidden += 0.25 * (nearest * lift < behind[tile, own, pixel])
            bare = 1 - cover[place, pixel]
            beyond = min(bare, unhidden) * over_back
            within = share[y, x] * over_front + max(1 - share[y, x] - bare, 0.0) * over_back
            ink[place, pixel], cover[place, pixel] = beyond + within, cover[place, pixel] + beyond
            if beyond + within > 0.3:
                distance[place, pixel] = min(distance[place, pixel], nearest)
            elif bare == 1:
                distance[place, pixel] = nearest
