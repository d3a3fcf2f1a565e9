"""Soft shadows of meshes, worked out at the probes of each tile from a small map of each figure in each light."""

from functools import lru_cache

import numpy as np

from rigproof.draw.lighting import SKYLIGHT
from rigproof.draw.tiles import Indices, Mask, Singles
from rigproof.draw.toon.box_shadows import SHARPEST_M
from rigproof.draw.toon.capsule_shadows import CONTACT_REACH_M, LONGEST_BLUR_M, UNSEEN, Receivers
from rigproof.draw.toon.meshes.compiled import compiled, inlined
from rigproof.draw.toon.meshes.fragments import alpha_at
from rigproof.draw.toon.meshes.geometry import Geometry, Posed, Triangles
from rigproof.draw.toon.meshes.materials import OPAQUE
from rigproof.maths.arrays import Floats
from rigproof.maths.easing import smoothstep

TEXEL_M, SKY_TEXEL_M = 0.008, 0.02
MAP_SIDE = 512  # at most: a larger figure has larger texels
SKY_REACH_M, SKY_HEIGHT_M = 0.36, 2.0  # a figure shuts out the sky this far round it, and less the higher it is
CONTACT_HEIGHT_M = 0.05  # above the floor, over which the tight shade under a foot fades
SUNK_M = 0.02  # a sole this far into the floor still shades it
OWN_SHADOW_M = 0.12  # scenery takes shadows, so its lit faces cast theirs from this far behind themselves
CELL = 8  # texels along the side of a cell, in which the blur is as wide throughout
EMPTY = np.float32(1e9)

# The broad shade under a whole figure, and the tight one round what touches the floor: reach, height and strength.
_SKY_SHADES = ((SKY_REACH_M, SKY_HEIGHT_M, 0.8), (3 * CONTACT_REACH_M, CONTACT_HEIGHT_M, 3.0))
_TURNS, _RADII = np.arange(12) * np.pi * (3 - np.sqrt(5)), np.sqrt((np.arange(12) + 0.5) / 12)
_TAPS = np.column_stack([_RADII * np.cos(_TURNS), _RADII * np.sin(_TURNS)]).astype(np.float32)  # even in a unit disc


class MeshShade:
    """The shadows of some figures in one light, as `Shade` has those of capsules."""

    def __init__(self, receivers: Receivers, geometry: Geometry, scenery: bool) -> None:
        self._receivers, self._geometry, self._bias_m = receivers, geometry, OWN_SHADOW_M * scenery
        self._each: dict[int, tuple[Indices, Singles]] = {}
        self.falls = np.zeros(receivers.count, dtype=bool)
        self.dark = np.empty((receivers.count, 16), dtype=np.float32)

    def cast(self, posed: Posed, figures: list[int]) -> Indices:
        """Redo these figures' shadows, and give the tiles that may differ."""
        stale = np.zeros_like(self.falls)
        for figure in figures:
            if figure in self._each:
                stale[self._each[figure][0]] = True
            self._each[figure] = self._shadow(posed, figure)
            stale[self._each[figure][0]] = True
        self.falls[stale], self.dark[stale] = False, 0
        for tiles, dark in self._each.values():
            rows = np.flatnonzero(stale[tiles])
            self.falls[tiles[rows]], self.dark[tiles[rows]] = True, np.maximum(self.dark[tiles[rows]], dark[rows])
        return np.flatnonzero(stale)

    def _shadow(self, posed: Posed, figure: int) -> tuple[Indices, Singles]:
        receivers, vertices, faces = self._receivers, self._geometry.vertices[figure], self._geometry.faces[figure]
        source, sky = receivers.source, receivers.source is SKYLIGHT
        u, v, away, scales = source.chart(posed.points[vertices].astype(np.float32))
        scale = float(scales.mean())
        blur_m = SKY_REACH_M if sky else SHARPEST_M + source.spread * float(LONGEST_BLUR_M)
        low, high = np.array([u.min(), v.min()]) - blur_m * scale, np.array([u.max(), v.max()]) + blur_m * scale
        tiles = receivers.within(low, high, float(away.min()) - 2 * SUNK_M)
        if not len(tiles):
            return tiles, np.zeros((0, 16), np.float32)
        texel = max((SKY_TEXEL_M if sky else TEXEL_M) * scale, float((high - low).max()) / MAP_SIDE)
        columns, rows = np.ceil((high - low) / texel / CELL).astype(int) * CELL
        depths, probes = np.full((rows, columns), EMPTY), receivers.probes[tiles]
        probes[:, :2] = (probes[:, :2] - low[:, None].astype(np.float32)) / np.float32(texel)
        # From the sky it is the underside that counts: how near the floor a figure is.
        charted = np.array([(u - low[0]) / texel, (v - low[1]) / texel, -away if sky else away], np.float32)
        bias_m = 0.0 if sky else self._bias_m
        _map(self._geometry.triangles, faces.start, faces.stop, vertices.start, charted, bias_m, depths)
        dark = np.zeros((len(tiles), 16), np.float32)
        if sky:
            _sky_shade(_sky_maps(depths, texel, float(away.max())), float(away.max()), probes, dark)
        else:
            cells = np.full((rows // CELL, columns // CELL), -EMPTY)
            _last_blockers(depths, int(np.ceil(blur_m * scale / texel / CELL)), cells)
            _light_shade(depths, cells, probes, scale / texel, source.spread, dark)
        falls: Mask = dark @ np.ones(16, np.float32) > UNSEEN
        return tiles[falls], smoothstep(dark[falls])


@compiled
def _map(
    triangles: Triangles, first: int, last: int, offset: int, charted: Singles, bias: float, depths: Singles
) -> None:
    """The least depth at each texel. `charted` is x, y and depth of the vertices from `offset` on."""
    x, y, z = charted[0], charted[1], charted[2]
    for face in range(first, last):
        a, b = np.uint64(triangles.corners[face, 0] - offset), np.uint64(triangles.corners[face, 1] - offset)
        c = np.uint64(triangles.corners[face, 2] - offset)
        left, right = int(min(x[a], x[b], x[c]) + 0.5), min(int(max(x[a], x[b], x[c]) + 0.5), depths.shape[1])
        top, bottom = int(min(y[a], y[b], y[c]) + 0.5), min(int(max(y[a], y[b], y[c]) + 0.5), depths.shape[0])
        area = (x[b] - x[a]) * (y[c] - y[a]) - (x[c] - x[a]) * (y[b] - y[a])
        if left >= right or top >= bottom or not abs(area) > 1e-6:
            continue
        cut_out = triangles.materials.table[triangles.material[face]].alpha != OPAQUE
        cutoff = triangles.materials.table[triangles.material[face]].cutoff
        back = np.float32(bias if area < 0 else bias / 4)
        ux, uy, vx, vy = (y[c] - y[a]) / area, (x[a] - x[c]) / area, (y[a] - y[b]) / area, (x[b] - x[a]) / area
        for row in range(max(top, 0), bottom):
            for column in range(max(left, 0), right):
                across, down = np.float32(column + 0.5) - x[a], np.float32(row + 0.5) - y[a]
                w1, w2 = ux * across + uy * down, vx * across + vy * down
                w0 = np.float32(1) - w1 - w2
                if min(w0, w1, w2) > -1e-4 and not (cut_out and alpha_at(triangles, face, w0, w1, w2) < cutoff):
                    depths[row, column] = min(depths[row, column], w0 * z[a] + w1 * z[b] + w2 * z[c] + back)


@compiled
def _last_blockers(depths: Singles, reach: int, cells: Singles) -> None:
    """The greatest depth in the map within `reach` cells of each cell."""
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            last = -EMPTY
            for y in range(row * CELL, (row + 1) * CELL):
                for x in range(column * CELL, (column + 1) * CELL):
                    last = max(last, depths[y, x] if depths[y, x] < EMPTY else -EMPTY)
            for y in range(max(row - reach, 0), min(row + reach + 1, cells.shape[0])):
                for x in range(max(column - reach, 0), min(column + reach + 1, cells.shape[1])):
                    cells[y, x] = max(cells[y, x], last)


@inlined
def _depth_at(depths: Singles, x: np.float32, y: np.float32) -> np.float32:
    inside = x >= 0 and y >= 0 and x < depths.shape[1] and y < depths.shape[0]
    return depths[np.uint32(y), np.uint32(x)] if inside else EMPTY


@compiled
def _light_shade(depths: Singles, cells: Singles, probes: Singles, per_m: float, spread: float, dark: Singles) -> None:
    """The fraction of a disc round each probe that is blocked. It is wider the farther the probe is behind."""
    for tile in range(len(probes)):
        for probe in range(16):
            x, y, away = probes[tile, 0, probe], probes[tile, 1, probe], probes[tile, 2, probe]
            last = _depth_at(cells, x / np.float32(CELL), y / np.float32(CELL))
            if abs(last) < EMPTY:
                radius = np.float32((SHARPEST_M + spread * min(max(away - last, 0.0), LONGEST_BLUR_M)) * per_m)
                blocked = 0
                for tap in range(len(_TAPS)):
                    blocked += _depth_at(depths, x + radius * _TAPS[tap, 0], y + radius * _TAPS[tap, 1]) < away
                dark[tile, probe] = blocked / len(_TAPS)


def _sky_maps(depths: Singles, texel_m: float, lowest: float) -> Floats:
    """(2, 2, rows, columns): for the broad shade and the tight, the blurred cover, and that weighted by lowness.

    The weight falls exponentially with height, so one factor later makes it a weight by height above any floor.
    """
    covered, maps = depths < EMPTY, np.zeros((2, 2, *depths.shape))
    heights = depths[covered].astype(np.float64) + lowest
    for own, (reach_m, height_m, _) in zip(maps, _SKY_SHADES, strict=True):
        own[0], own[1, covered] = covered, np.exp(-heights / height_m)
        down, across = (_blur(count, round(reach_m / texel_m, 2)) for count in depths.shape)
        own[:] = down @ own @ across
    return maps


@lru_cache(maxsize=32)
def _blur(count: int, reach: float) -> Floats:
    """The matrix that blurs a row of texels, with a bell that ends at `reach`."""
    bell = np.maximum(1 - (np.arange(count) / max(reach, 1)) ** 2, 0) ** 2
    return np.asarray(bell[np.abs(np.arange(count)[:, None] - np.arange(count))] / (2 * bell.sum() - 1))


@inlined
def _between(values: Floats, x: float, y: float) -> float:
    column, row = np.uint32(x), np.uint32(y)
    upper = values[row, column] + (x - column) * (values[row, column + 1] - values[row, column])
    lower = values[row + 1, column] + (x - column) * (values[row + 1, column + 1] - values[row + 1, column])
    return float(upper + (y - row) * (lower - upper))


@compiled
def _sky_shade(maps: Floats, lowest: float, probes: Singles, dark: Singles) -> None:
    for tile in range(len(probes)):
        for probe in range(16):
            x, y, floor = probes[tile, 0, probe] - 0.5, probes[tile, 1, probe] - 0.5, lowest - probes[tile, 2, probe]
            if not (0 <= x < maps.shape[3] - 1 and 0 <= y < maps.shape[2] - 1):
                continue
            for kind in range(2):
                _, height_m, gain = _SKY_SHADES[kind]
                cover = _between(maps[kind, 0], x, y)
                if gain * cover > UNSEEN / 4:
                    shut = _between(maps[kind, 1], x, y) / cover * np.exp(min(floor / height_m, 600.0))
                    if shut > 1:  # the figure lies below this probe
                        shut = min(max(2 - height_m * np.log(shut) / SUNK_M, 0.0), 1.0)
                    dark[tile, probe] = min(dark[tile, probe] + gain * cover * shut, 1.0)
