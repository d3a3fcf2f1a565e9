"""Meshes that move, over a plate that holds still: what the renderer asks of them."""

from collections.abc import Iterator

import numpy as np

from rigproof.draw.tiles import PIXELS, TILES_IN_CACHE, Indices, Mask, Singles
from rigproof.draw.toon.actors import FIGURE_HOLD_PX, GROUND_SHADE_HOLD_PX, SHADOW_HOLD_PX, LastDrawn
from rigproof.draw.toon.capsules import Surface
from rigproof.draw.toon.meshes.compiled import compiled
from rigproof.draw.toon.meshes.geometry import Geometry
from rigproof.draw.toon.meshes.outline import Outline
from rigproof.draw.toon.meshes.projection import Projected, binned, project
from rigproof.draw.toon.meshes.rasteriser import CARRIED, COLOUR, COVER, NORMAL, rasterise
from rigproof.draw.toon.meshes.shadows import MeshShade
from rigproof.draw.toon.plate import Plate
from rigproof.maths.arrays import Floats

LIGHT_STEP_M = 0.1  # light is worked out on a lattice as fine as this, and a vertex takes it from the points round it
LIGHT_SPARE = 2  # steps by which a lattice is larger than its figure, so that it serves for many frames
MAX_LIGHT_POINTS = 20_000  # a giant's lattice is coarser


class MovingMeshes:
    """As with capsules, a joint stays where it was drawn until it has moved enough to show."""

    def __init__(self, geometry: Geometry, plate: Plate, world: Floats) -> None:
        self._geometry, self._plate, self._outline = geometry, plate, Outline(plate.lens, plate.grid)
        self._palette, self._posed = geometry.palette(world), geometry.unposed()
        self._projected = Projected.empty(geometry.triangles)
        self._carried = np.zeros((len(self._posed.points), 4 * len(plate.lighting.sources)), np.float32)
        self._lattices = [_Lattice(plate) for _ in geometry.vertices]
        extents, joints = geometry.extents(self._palette), np.arange(len(self._palette))
        figures = np.repeat(np.arange(len(geometry.joints)), [own.stop - own.start for own in geometry.joints])
        self._hold = LastDrawn(extents, joints, plate.lens, FIGURE_HOLD_PX)
        self.shades = [MeshShade(receivers, geometry, scenery=False) for receivers in plate.receivers]
        self._shade_holds = [
            LastDrawn(extents, figures, plate.lens, SHADOW_HOLD_PX if layer else GROUND_SHADE_HOLD_PX)
            for layer in range(len(self.shades))
        ]
        self._drawn = False

    def follow(self, world: Floats, stale: Mask) -> Indices:
        geometry, palette = self._geometry, self._geometry.palette(world)
        extents, first, self._drawn = geometry.extents(palette), not self._drawn, True
        if (joints := self._hold.follow(extents) | first).any():
            self._palette[joints] = palette[joints]
            moved, margin = geometry.pose(self._palette, joints, self._posed), self._outline.margin_px
            project(geometry.triangles, self._posed, moved, self._plate.lens, margin, self._projected, stale)
            for lattice, own in zip(self._lattices, geometry.vertices, strict=True):
                if self._carried.shape[1] and moved[own].any():
                    lattice.light(self._posed.points[own], moved[own], self._carried[own])
        shaded = [np.zeros(0, np.intp)]
        for shade, hold in zip(self.shades, self._shade_holds, strict=True):
            strayed = hold.follow(extents) | first
            if figures := [figure for figure, own in enumerate(geometry.joints) if strayed[own.start]]:
                shaded.append(shade.cast(self._posed, figures))
        return np.concatenate(shaded)

    def surfaces(self, wanted: Mask) -> Iterator[Surface]:
        plate, axes, tiles = self._plate, self._plate.lens.axes, np.flatnonzero(wanted)
        bins = binned(self._projected, wanted, plate.grid.columns)
        meshes = self._geometry.triangles, self._posed, self._carried, self._projected
        drawn = rasterise(*meshes, bins, plate.grid, tiles, plate.depths, -axes[2])
        ink = self._outline.ink(tiles, drawn, plate.depths)
        to_view = (axes * [[1], [1], [-1]]).astype(np.float32)
        for first in range(0, len(tiles), TILES_IN_CACHE):
            rows = slice(first, first + TILES_IN_CACHE)
            channels = drawn.channels[:, rows]
            normal = (to_view @ channels[NORMAL:CARRIED].reshape(3, -1)).reshape(3, -1, PIXELS)
            distance, cover = drawn.depth[rows] / plate.cosines[tiles[rows]], channels[COVER]
            yield Surface(tiles[rows], channels[COLOUR:NORMAL], normal, channels[CARRIED:], cover, ink[rows], distance)


class _Lattice:
    """The light round one figure. Its points are fixed in the world, so the light does not swim as it is renewed."""

    def __init__(self, plate: Plate) -> None:
        self._plate, self._step_m = plate, LIGHT_STEP_M
        self._low = self._high = np.zeros(3)  # in steps
        self._values = np.zeros((0, 0, 0, 0), np.float32)

    def light(self, points: Floats, wanted: Mask, carried: Singles) -> None:
        across = np.ascontiguousarray(points.T)
        low, high = across.min(axis=1), across.max(axis=1)
        if (low <= self._low * self._step_m).any() or (high >= self._high * self._step_m).any():
            self._step_m = LIGHT_STEP_M
            while np.prod((high - low) / self._step_m + 2 * LIGHT_SPARE + 2) > MAX_LIGHT_POINTS:
                self._step_m *= 2
            self._low, self._high = (
                np.floor(low / self._step_m) - LIGHT_SPARE,
                np.ceil(high / self._step_m) + LIGHT_SPARE,
            )
            lattice = (np.indices((self._high - self._low + 1).astype(int)).T + self._low) * self._step_m
            values = self._plate.light_on(lattice.reshape(-1, lattice.shape[2], 3))
            self._values = values.reshape(*lattice.shape[:3], -1).astype(np.float32)
        _interpolate(self._values, self._low, self._step_m, points, wanted, carried)


@compiled
def _interpolate(values: Singles, low: Floats, step: float, points: Floats, wanted: Mask, carried: Singles) -> None:
    """`values` is (z, y, x, n)."""
    for vertex in range(len(points)):
        if wanted[vertex]:
            x, y = points[vertex, 0] / step - low[0], points[vertex, 1] / step - low[1]
            z = points[vertex, 2] / step - low[2]
            i, j, k = min(int(x), values.shape[2] - 2), min(int(y), values.shape[1] - 2), min(int(z), len(values) - 2)
            for first in range(0, carried.shape[1], 4):  # a source's four values
                strength = across = down = ahead = 0.0
                for corner in range(8):
                    a, b, c = i + (corner & 1), j + (corner >> 1 & 1), k + (corner >> 2)
                    weight = (1 - abs(x - a)) * (1 - abs(y - b)) * (1 - abs(z - c))
                    own = values[np.uint64(c), np.uint64(b), np.uint64(a), first:]
                    strength, across = strength + weight * own[0], across + weight * own[1]
                    down, ahead = down + weight * own[2], ahead + weight * own[3]
                carried[vertex, first], carried[vertex, first + 1] = strength, across
                carried[vertex, first + 2], carried[vertex, first + 3] = down, ahead
