"""Ink round meshes, as capsules have it: just outside every edge that stands well in front of what lies beside it.

It is found in the picture, so it follows a cut-out's edge and needs nothing of the mesh's topology.
"""

import math

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.tiles import PIXELS, SIDE, Grid, Indices, Singles
from rigproof.draw.toon.capsules import INK_LIFT_PX, ink_width_px
from rigproof.draw.toon.meshes.compiled import compiled
from rigproof.draw.toon.meshes.rasteriser import COVER, Drawn

INK_WIDTH = 0.75  # of a capsule's: a mesh has finer parts
GAP_PX = 7  # in pixels for each pixel of ink: a step in depth begins to be inked here, and at twice this it is in full
NOTHING_M = np.float32(1e6)


class Outline:
    """It keeps the whole picture's depths, since ink crosses into tiles that are not being drawn."""

    def __init__(self, lens: Lens, grid: Grid) -> None:
        self._width_px, self._grid = max(1.0, INK_WIDTH * ink_width_px(lens.height)), grid
        self.margin_px = math.ceil(self._width_px)
        self._gap, self._lift = GAP_PX * self._width_px / lens.focal_px, 1 - INK_LIFT_PX / lens.focal_px
        # For each pixel: the depth of its nearest surface, how much of it that covers, and the depth of the rest.
        shape = (grid.rows * SIDE + 2 * self.margin_px, grid.columns * SIDE + 2 * self.margin_px)
        self._depth, self._share, self._rest = (np.full(shape, NOTHING_M) for _ in range(3))

    def ink(self, tiles: Indices, drawn: Drawn, behind: Singles) -> Singles:
        """The fraction of each pixel that is ink. The cover and the depth of `drawn` grow to hold it."""
        pictures, ink = (self._depth, self._share, self._rest), np.zeros((len(tiles), PIXELS), np.float32)
        _note(tiles, self._grid.columns, self.margin_px, drawn.nearness, self._gap, *pictures)
        sizes = self._grid.columns, self.margin_px, self._width_px, self._gap, self._lift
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
    width: float,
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
        for pixel in range(PIXELS):
            y, x = top + pixel // SIDE, left + pixel % SIDE
            front, back, over_front, over_back = depth[y, x], rest[y, x], 0.0, 0.0
            nearest = front
            for step in range(
                -margin, margin + 1
            ):  # an edge that is near enough shows in this cross, or in its corners
                row, column = np.uint64(y + step), np.uint64(x + step)
                nearest = min(nearest, depth[np.uint64(y), column], depth[row, np.uint64(x)])
                nearest = min(nearest, depth[row, column], depth[row, np.uint64(x - step)])
            if nearest * (1 + gap) >= back:
                continue
            for down in range(-margin, margin + 1):
                for across in range(-margin, margin + 1):
                    there = depth[y + down, x + across]
                    if there * (1 + gap) < back:
                        reach = min(width + share[y + down, x + across] - np.sqrt(down * down + across * across), 1.0)
                        over_front = max(over_front, reach * min(max((front / there - 1) / gap - 1, 0.0), 1.0))
                        over_back = max(over_back, reach * min((back / there - 1) / gap - 1, 1.0))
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
