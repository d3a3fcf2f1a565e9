"""What lies beyond the set: sky, stars and two ranks of far trees."""

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.lighting import Lighting
from rigproof.draw.tiles import LOCAL_X, LOCAL_Y, SAMPLES, SIDE, TILES_IN_CACHE, Singles, samples_of

SKY_HEIGHT = 0.11  # tangent of the elevation over which the horizon's colour gives way to the zenith's
TREES = (-0.001, 0.051)  # tangents of the lowest and the highest that a treetop can be
STAR_CELL_PX = 32  # each cell of the sky holds at most one star


def backdrop(lens: Lens, lighting: Lighting, centres: Singles) -> Singles:
    """(tiles, 96) samples of the tiles with these (2, tiles) centres."""
    _, _, rise = _rays(lens, centres[0], centres[1])
    slack = SIDE / lens.focal_px * (1 + rise * rise)  # more than the rise differs by within a tile
    above, below = rise - slack > TREES[1], rise + slack < TREES[0] - 2 / lens.focal_px
    samples = np.empty((len(rise), SAMPLES), dtype=np.float32)
    samples[below] = _painted(lens, lighting, centres[:, below][:, :1], trees=True)  # haze, the same everywhere
    for tiles, trees in ((np.flatnonzero(above), False), (np.flatnonzero(~above & ~below), True)):
        for first in range(0, len(tiles), TILES_IN_CACHE):
            some = tiles[first : first + TILES_IN_CACHE]
            samples[some] = _painted(lens, lighting, centres[:, some], trees)
    return samples


def _rays(lens: Lens, px: Singles, py: Singles) -> tuple[Singles, Singles, Singles]:
    """The x and z of the rays through these pixels, and the tangent of their elevation."""
    x, y, z = (row[0] * px + row[1] * py + row[2] for row in lens.rays.astype(np.float32))
    return x, z, y / (np.sqrt(x * x + z * z) + 1e-6)


def _painted(lens: Lens, lighting: Lighting, centres: Singles, trees: bool) -> Singles:
    x, z, rise = _rays(lens, centres[0][:, None] + LOCAL_X, centres[1][:, None] + LOCAL_Y)
    zenith, horizon, haze = (
        np.array(colour, dtype=np.float32)[:, None, None]
        for colour in (lighting.zenith, lighting.horizon, lighting.haze)
    )
    height = 1 - np.exp(-np.maximum(rise - 0.02, 0) / SKY_HEIGHT)
    rgb = horizon + (zenith - horizon) * height
    if not (trees or lighting.stars):
        return samples_of(rgb)
    bearing = np.arctan2(x, -z)
    if lighting.stars:
        rgb += _stars(bearing, rise, lens.focal_px) * (lighting.stars * height * height)
    if trees:
        far = 0.030 + 0.012 * np.sin(7 * bearing + 1) + 0.006 * np.sin(19 * bearing) + _crowns(bearing, 61, 0.003)
        near = 0.008 + 0.009 * np.sin(11 * bearing + 4) + _crowns(bearing, 23, 0.012) + _crowns(bearing, 74, 0.004)
        for top, colour in ((far, (haze + horizon) / 2 * 0.8 + zenith * 0.2), (near, haze)):
            rgb += (colour - rgb) * np.clip((top - rise) * (lens.focal_px / 2), 0, 1)
    return samples_of(rgb)


def _crowns(bearing: Singles, count: int, height: float) -> Singles:
    """A row of rounded treetops of uneven width."""
    return np.asarray(height * np.abs(np.sin(count * bearing + 1.3 * np.sin((count // 3) * bearing))))


def _stars(bearing: Singles, rise: Singles, focal_px: float) -> Singles:
    u, v = bearing * (focal_px / STAR_CELL_PX), np.arctan(rise) * (focal_px / STAR_CELL_PX)
    column, row = np.floor(u), np.floor(v)
    seed = (column.astype(np.int32) * 7919 + row.astype(np.int32) * 104729) % 9973
    seed = seed * seed % 9973
    du, dv = u - column - (0.2 + seed % 61 / 100), v - row - (0.2 + seed % 59 / 100)
    disc = np.clip(1.5 - np.sqrt(du * du + dv * dv) * STAR_CELL_PX, 0, 1)
    return np.asarray(disc * np.maximum(seed % 17 - 12, 0) / 4, dtype=np.float32)
