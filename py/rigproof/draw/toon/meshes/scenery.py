"""Meshes that never move. They are drawn into the plate, so they are lit as the set is and shadows fall on them."""

from typing import NamedTuple

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.tiles import Grid, Indices, Singles
from rigproof.draw.toon.meshes.geometry import Geometry
from rigproof.draw.toon.meshes.projection import Projected, binned, project
from rigproof.draw.toon.meshes.rasteriser import CARRIED, COLOUR, COVER, NORMAL, rasterise
from rigproof.maths.arrays import Floats


class Seen(NamedTuple):
    """The last two axes of each array are (tiles, 64)."""

    tiles: Indices
    cover: Singles
    colour: Singles  # 3
    normal: Singles  # 3, in the world
    points: Singles  # 3
    depths: Singles  # 4: at each sample, and far where no opaque mesh is


class Scenery:
    def __init__(self, geometry: Geometry, lens: Lens, world: Floats) -> None:
        self.geometry, self.posed, self._lens, self._grid = (
            geometry,
            geometry.unposed(),
            lens,
            Grid(lens.width, lens.height),
        )
        self._projected, self._touched = Projected.empty(geometry.triangles), np.zeros(self._grid.count, bool)
        palette = geometry.palette(world)
        moved = geometry.pose(palette, np.ones(len(palette), bool), self.posed)
        project(geometry.triangles, self.posed, moved, lens, 0, self._projected, self._touched)
        self._points = self.posed.points.astype(np.float32)

    def seen(self, tiles: Indices, behind: Singles) -> Seen:
        """What shows in some of these tiles, in front of the boxes' depths."""
        tiles, wanted = tiles[self._touched[tiles]], np.zeros_like(self._touched)
        wanted[tiles] = True
        meshes = self.geometry.triangles, self.posed, self._points, self._projected
        bins = binned(self._projected, wanted, self._grid.columns)
        channels, nearness, _ = rasterise(*meshes, bins, self._grid, tiles, behind, -self._lens.axes[2])
        depths = 1 / (nearness.transpose(2, 0, 1) + np.float32(1e-9))
        return Seen(
            tiles, channels[COVER], channels[COLOUR:NORMAL], channels[NORMAL:CARRIED], channels[CARRIED:], depths
        )
