"""Tapered capsules drawn as inked and cel-shaded figures, with a depth for every pixel.

Each capsule is solved exactly along the line of sight. Surfaces that lie close in depth blend their normals, which
merges a chain of capsules into one volume. Ink lies just outside a capsule's rim, and shows where that rim is in
front of something else: at once against another group, and only across a real gap against its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rigproof.draw.camera import NEAREST_M, Lens
from rigproof.draw.tiles import HALF_DIAGONAL_PX, SIDE, TILES_IN_CACHE, Grid, Indices, Mask, Singles, by_tile, runs
from rigproof.draw.toon.capsule_pixels import (
    CARRIED,
    COLOUR,
    COVER,
    GROUP_BITS,
    INKED,
    MERGE_DEPTH,
    NEARNESS,
    NORMAL,
    draw_tiles,
)
from rigproof.draw.toon.ink import ink_width_px
from rigproof.maths.arrays import Floats

SMALLEST_FORM_PX = 7  # a thinner capsule is inked and merged as if it were this thick, or fingers become scribble

_LEAST_A = 0.5  # keeps a capsule that is seen exactly along its own side from dividing by zero


@dataclass(frozen=True, eq=False)
class Capsules:
    """In the world."""

    ends: Floats  # (2, capsules, 3)
    radii: Floats  # (2, capsules)
    colours: Floats  # (capsules, 3)
    groups: Indices  # a group is outlined over the one whose number is next, so number others two apart
    carried: Floats  # (2, capsules, n): any values, in fours, to be blended over the surface as its normal is


@dataclass(frozen=True, eq=False)
class Surface:
    """What some tiles show of capsules or of meshes. The last two axes of each array are (tiles, 64)."""

    tiles: Indices
    colour: Singles  # 3
    normal: Singles  # 3: right, down, and towards the eye
    carried: Singles  # n
    cover: Singles  # the fraction of the pixel that is body or ink
    ink: Singles  # the fraction that is ink
    distance: Singles  # metres from the eye


class Projection:
    """Capsules through a lens."""

    def __init__(self, capsules: Capsules, lens: Lens, grid: Grid) -> None:
        self._flat, self._lens, self._grid = _Flat.of(capsules, lens), lens, grid
        self._tile, self._capsule = self._flat.touching(grid, ink_width_px(lens.height) + 1)
        self.pairs = self._tile, self._flat.numbers[self._capsule]  # each tile with each capsule that may show in it

    def surfaces(self, wanted: Mask) -> Iterator[Surface]:
        """Of the wanted tiles, those in which anything may show."""
        keep = np.flatnonzero(wanted[self._tile])
        flat, lens, (tiles, firsts, order) = self._flat, self._lens, by_tile(self._tile[keep])
        table, capsules, reach = flat.table(), self._capsule[keep[order]], ink_width_px(lens.height) + 1
        for first in range(0, len(tiles), TILES_IN_CACHE):
            some, starts = tiles[first : first + TILES_IN_CACHE], firsts[first : first + TILES_IN_CACHE + 1]
            centres = np.take(self._grid.centres, some, axis=1)
            drawn = draw_tiles(table, flat.colours, flat.blended, capsules, starts, centres, reach)
            distance = np.exp((drawn[NEARNESS] * np.float32(-1 / lens.focal_px)).clip(np.float32(-9), np.float32(9)))
            distance *= np.float32(lens.focus_m)
            colour, normal, carried = drawn[COLOUR:NORMAL], drawn[NORMAL:COVER], drawn[CARRIED:]
            yield Surface(some, colour, normal, carried, drawn[COVER], drawn[INKED], distance)


@dataclass(frozen=True, eq=False)
class _Flat:
    """Capsules on the screen. Depth is logarithmic, which makes its unit the size of a pixel at every distance."""

    shape: Floats  # (8, capsules): x, y, radius and depth at the start, then their changes to the end
    colours: Singles  # (capsules, 4): with a one, which counts the weights
    blended: Singles  # (2, capsules, 4 + n): a one, x, y, radius and what is carried; at the start, and the change
    groups: Indices
    numbers: Indices  # among all capsules, of which those behind the eye are left out

    @classmethod
    def of(cls, capsules: Capsules, lens: Lens) -> "_Flat":
        seen = lens.project(capsules.ends)
        ahead = np.flatnonzero((seen[..., 2] - capsules.radii).min(axis=0) > NEAREST_M)
        radii = capsules.radii * lens.focal_px / np.maximum(seen[..., 2], NEAREST_M)
        # Along the line of sight, not the lens's axis: near the frame's edge a face would sink into its own skull.
        metres = np.maximum(np.linalg.norm(capsules.ends - lens.eye, axis=-1), NEAREST_M)
        depths = lens.focal_px * np.log(metres / lens.focus_m)
        ends = np.dstack([np.ones_like(radii), seen[..., :2], radii, capsules.carried, depths])[:, ahead]
        ends = np.where((ends[0, :, -1] < ends[1, :, -1])[:, None], ends[::-1], ends)  # the far end first
        dx, dy, dr, dz = (ends[1] - ends[0]).T[[1, 2, 3, -1]]
        a = dx * dx + dy * dy - dr * dr
        ball = (a + dz * dz < 1) | ((a < _LEAST_A) & (dr > 0))  # one end hides the rest
        ends[:, ball] = np.where((dr > 0)[ball, None], ends[1, ball], ends[0, ball])
        ends = np.where((a <= -_LEAST_A)[:, None], ends[::-1], ends)  # seen point first, the root has the other sign
        ends[1] -= ends[0]
        shape = np.vstack(list(ends[..., [1, 2, 3, -1]].transpose(0, 2, 1)))
        colours = np.column_stack([capsules.colours[ahead], np.ones(len(ahead))])
        blended = np.ascontiguousarray(ends[..., :-1], dtype=np.float32)
        return cls(shape, colours.astype(np.float32), blended, capsules.groups[ahead], ahead)

    def table(self) -> Singles:
        """A row for each capsule, of what its pixels are solved from."""
        x, y, r, z, dx, dy, dr, dz = self.shape
        a = dx * dx + dy * dy - dr * dr
        a = np.where(np.abs(a) < _LEAST_A, _LEAST_A, a)
        lean = dz * dz / (a * a * (a + dz * dz))
        size = np.maximum(np.maximum(r, r + dr), SMALLEST_FORM_PX)
        columns = [x, y, r, dx, dy, dr, lean, a, -z, -dz, 1 / size, self.groups & GROUP_BITS]
        return np.array(columns, dtype=np.float32).T.copy()

    def touching(self, grid: Grid, margin_px: float) -> tuple[Indices, Indices]:
        """(tile, capsule) pairs that may show."""
        tile, capsule = self._boxed(grid, margin_px)
        x, y, r, z, dx, dy, dr, dz = np.take(self.shape.astype(np.float32), capsule, axis=1)
        x, y = grid.centres[0][tile] - x, grid.centres[1][tile] - y
        squared = dx * dx + dy * dy + 1e-6
        lean = np.abs(x * dy - y * dx) * dr / np.sqrt(np.maximum(squared - dr * dr, 1e-6))
        t = np.clip((x * dx + y * dy + lean) / squared, 0, 1)
        off_axis, radius = np.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2), r + t * dr
        near = off_axis < radius + (HALF_DIAGONAL_PX + margin_px)

        # Leave out what lies deep behind a capsule that fills the tile.
        spare, depth = radius * radius - (off_axis + HALF_DIAGONAL_PX) ** 2, z + t * dz
        fills = np.flatnonzero(spare > 0)
        wall = np.full(grid.count, np.inf, dtype=np.float32)
        np.minimum.at(wall, tile[fills], depth[fills] - np.sqrt(spare[fills]))
        widest = np.maximum(r, r + dr)
        tallest = np.sqrt(np.maximum(widest**2 - np.maximum(off_axis - radius + widest - HALF_DIAGONAL_PX, 0) ** 2, 0))
        sloped = depth - np.abs(dz) * (tallest + HALF_DIAGONAL_PX) / np.sqrt(squared)
        nearest = np.maximum(sloped, z + np.minimum(dz, 0)) - tallest
        keep = np.flatnonzero(near & (nearest - MERGE_DEPTH * np.maximum(widest, SMALLEST_FORM_PX) < wall[tile]))
        return tile[keep], capsule[keep]

    def _boxed(self, grid: Grid, margin_px: float) -> tuple[Indices, Indices]:
        """The tiles of each capsule's bounding box."""
        x, y, r, _, dx, dy, dr, _ = self.shape
        spans = []
        for start, step, count in ((x, dx, grid.columns), (y, dy, grid.rows)):
            low, high = np.minimum(start - r, start + step - r - dr), np.maximum(start + r, start + step + r + dr)
            first = np.clip((low - margin_px) // SIDE, 0, count).astype(np.intp)
            spans.append((first, np.clip((high + margin_px) // SIDE + 1, 0, count).astype(np.intp) - first))
        (left, columns), (top, rows) = spans
        capsule, row = runs(rows)
        line, column = runs(columns[capsule])
        return ((top[capsule] + row) * grid.columns + left[capsule])[line] + column, capsule[line]
