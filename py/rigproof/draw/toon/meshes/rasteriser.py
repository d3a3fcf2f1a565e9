"""Projected triangles into tiles, with four samples a pixel: first what each sample sees, and then its colour."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rigproof.draw.camera import NEAREST_M
from rigproof.draw.tiles import LOCAL_X, LOCAL_Y, PIXELS, SIDE, Grid, Indices, Singles
from rigproof.draw.toon.boxes import SUBPIXELS
from rigproof.draw.toon.meshes.compiled import compiled, inlined
from rigproof.draw.toon.meshes.geometry import ALPHA, BLUE, GREEN, RED, Posed, Triangles, U, V
from rigproof.draw.toon.meshes.materials import BLENDED, OPAQUE, texture_at
from rigproof.draw.toon.meshes.projection import FACING, TEXTURE_AREA, Projected

COVER, COLOUR, NORMAL, CARRIED = 0, 1, 4, 7  # the channels of what is drawn
VEILS = 4  # see-through surfaces at one sample: the nearest are kept
CLEAR, SOLID = 0.02, 0.98  # a blended surface with less alpha is not there, and with more it is opaque
OVERLAP_PX = 1e-4  # by which a triangle is grown, so that rounding leaves no crack beside its neighbour
COPLANAR = 1 - 2e-6  # of two surfaces as near as this the later one shows, as a decal must

# Samples from the middle of their tile. They are where the set's are, so the two hide each other exactly.
_X, _Y = ((local[:, None] + SUBPIXELS[:, axis]).ravel() for axis, local in enumerate((LOCAL_X, LOCAL_Y)))
_ROW = 4 * SIDE


class Drawn(NamedTuple):
    # (7 + n, tiles, 64): the fraction of the pixel that is covered, and there the mean colour, the mean normal in the
    # world and the carried values
    channels: Singles
    nearness: Singles  # (tiles, 64, 4): one over the depth of the opaque mesh at each sample, or 0
    depth: Singles  # (tiles, 64): of the nearest mesh of any kind


class _Tile(NamedTuple):
    """What each of one tile's samples sees."""

    nearness: Singles
    face: NDArray[np.int32]  # or -1
    veils: NDArray[np.int32]  # how many see-through surfaces there are
    veil: NDArray[np.float64]  # (samples, VEILS + 1, 3): the nearness, face and alpha of each, nearest first


def rasterise(
    triangles: Triangles,
    posed: Posed,
    carried: Singles,
    projected: Projected,
    bins: tuple[Indices, NDArray[np.uint32]],
    grid: Grid,
    tiles: Indices,
    behind: Singles,
    toward_eye: NDArray[np.float64],
) -> Drawn:
    """`carried` is (vertices, n), of any values. `behind` is the set's depth, (all tiles, 4, 64)."""
    count, samples = len(tiles), 4 * PIXELS
    drawn = Drawn(
        np.zeros((CARRIED + carried.shape[1], count, PIXELS), np.float32),
        np.zeros((count, PIXELS, 4), np.float32),
        np.empty((count, PIXELS), np.float32),
    )
    counters = np.empty(samples, np.int32), np.empty(samples, np.int32)
    tile = _Tile(np.empty(samples, np.float32), *counters, np.empty((samples, VEILS + 1, 3)))
    _rasterise(triangles, posed, carried, projected, *bins, grid.centres, tiles, behind, toward_eye, tile, drawn)
    return drawn


@compiled
def _rasterise(
    triangles: Triangles,
    posed: Posed,
    carried: Singles,
    projected: Projected,
    starts: Indices,
    listed: NDArray[np.uint32],
    centres: Singles,
    tiles: Indices,
    behind: Singles,
    toward_eye: NDArray[np.float64],
    tile: _Tile,
    drawn: Drawn,
) -> None:
    for place, number in enumerate(tiles):
        x, y = float(centres[0, number]), float(centres[1, number])
        for pixel in range(PIXELS):
            for own in range(4):
                tile.nearness[4 * pixel + own] = np.float32(1) / behind[number, own, pixel]
        for sample in range(4 * PIXELS):
            tile.face[sample], tile.veils[sample] = -1, 0
        for entry in range(starts[number], starts[number + 1]):
            _fill(triangles, projected, listed[entry], x, y, tile)
        for pixel in range(PIXELS):
            _resolve(triangles, posed, carried, projected, toward_eye, x, y, tile, drawn, place, pixel)


@inlined
def _local(planes: NDArray[np.float64], face: int, corner: int, x: float, y: float) -> tuple[Any, Any, Any]:
    a, b = planes[face, 3 * corner], planes[face, 3 * corner + 1]
    c = a * x + b * y + planes[face, 3 * corner + 2] + OVERLAP_PX * (abs(a) + abs(b))
    return np.float32(a), np.float32(b), np.float32(c)


@inlined
def _fill(triangles: Triangles, projected: Projected, face: int, x: float, y: float, tile: _Tile) -> None:
    """The depth test of one triangle in the tile whose middle is (x, y)."""
    planes, top = projected.planes, int(y) - SIDE // 2
    a0, b0, c0 = _local(planes, face, 0, x, y)
    a1, b1, c1 = _local(planes, face, 1, x, y)
    a2, b2, c2 = _local(planes, face, 2, x, y)
    a, b = planes[face, 0] + planes[face, 3] + planes[face, 6], planes[face, 1] + planes[face, 4] + planes[face, 7]
    c = np.float32(a * x + b * y + planes[face, 2] + planes[face, 5] + planes[face, 8])
    a, b, nearest, tie = np.float32(a), np.float32(b), np.float32(1 / NEAREST_M), np.float32(COPLANAR)
    first = np.uint64(_ROW * max(projected.boxes[face, 2] - top, 0))
    last = np.uint64(_ROW * min(projected.boxes[face, 3] - top, SIDE))
    material, zero = triangles.materials.table[triangles.material[face]], np.float32(0)
    if material.alpha == OPAQUE:  # this loop has no branch, and is compiled to vector instructions
        for sample in range(first, last):
            u, v, held = _X[sample], _Y[sample], tile.nearness[sample]
            inside = (a0 * u + b0 * v + c0 >= zero) & (a1 * u + b1 * v + c1 >= zero) & (a2 * u + b2 * v + c2 >= zero)
            near = a * u + b * v + c
            wins = inside & (near > held * tie) & (near < nearest)
            tile.nearness[sample] = near if wins else held
            tile.face[sample] = np.int32(face) if wins else tile.face[sample]
        return
    for sample in range(first, last):
        u, v = _X[sample], _Y[sample]
        w0, w1, w2, near = a0 * u + b0 * v + c0, a1 * u + b1 * v + c1, a2 * u + b2 * v + c2, a * u + b * v + c
        if w0 >= 0 and w1 >= 0 and w2 >= 0 and tile.nearness[sample] * tie < near < nearest:
            alpha = alpha_at(triangles, face, w0, w1, w2)
            if alpha >= (SOLID if material.alpha == BLENDED else material.cutoff):
                tile.nearness[sample], tile.face[sample] = near, face
            elif material.alpha == BLENDED and alpha > CLEAR:
                _add_veil(tile, sample, near, face, alpha)


@inlined
def _mixed(values: Any, corners: tuple[int, ...], weights: tuple[Any, ...], column: int) -> Any:
    a, b, c = corners
    return weights[0] * values[a, column] + weights[1] * values[b, column] + weights[2] * values[c, column]


@inlined
def alpha_at(triangles: Triangles, face: int, w0: Any, w1: Any, w2: Any) -> Any:
    """Where a triangle's corners have weights in this proportion."""
    corners = triangles.corners[face, 0], triangles.corners[face, 1], triangles.corners[face, 2]
    total, paint, materials = w0 + w1 + w2, triangles.paint, triangles.materials
    weights = w0 / total, w1 / total, w2 / total
    u, v = _mixed(paint, corners, weights, U), _mixed(paint, corners, weights, V)
    texel = texture_at(materials, materials.table[triangles.material[face]], float(u), float(v), 0.0)
    return texel[3] * _mixed(paint, corners, weights, ALPHA)


@inlined
def _add_veil(tile: _Tile, sample: int, near: float, face: int, alpha: float) -> None:
    veil, at = tile.veil, tile.veils[sample]
    tile.veils[sample] = min(at + 1, VEILS)
    while at > 0 and veil[sample, at - 1, 0] * COPLANAR < near:
        for part in range(3):
            veil[sample, at, part] = veil[sample, at - 1, part]
        at -= 1
    veil[sample, at, 0], veil[sample, at, 1], veil[sample, at, 2] = near, face, alpha


@inlined
def _resolve(
    triangles: Triangles,
    posed: Posed,
    carried: Singles,
    projected: Projected,
    toward_eye: NDArray[np.float64],
    x: float,
    y: float,
    tile: _Tile,
    drawn: Drawn,
    place: int,
    pixel: int,
) -> None:
    """Average a pixel's samples. Those that see the same opaque triangle are painted once, at their middle."""
    channels, nearest, waiting, across, down = drawn.channels, 0.0, 0.0, 0.0, 0.0
    for own in range(4):
        sample, through = 4 * pixel + own, 0.25
        for layer in range(tile.veils[sample] + 1):
            if layer < tile.veils[sample]:
                near, face = tile.veil[sample, layer, 0], int(tile.veil[sample, layer, 1])
                if near < tile.nearness[sample] * COPLANAR:
                    continue
                share, u, v = through * tile.veil[sample, layer, 2], float(_X[sample]), float(_Y[sample])
                through -= share
                nearest = max(nearest, near)
            else:
                face = tile.face[sample]
                if face < 0:
                    continue
                drawn.nearness[place, pixel, own] = tile.nearness[sample]
                nearest, waiting = max(nearest, tile.nearness[sample]), waiting + through
                across, down = across + through * _X[sample], down + through * _Y[sample]
                if own < 3 and tile.face[sample + 1] == face:
                    continue
                share, u, v = waiting, across / waiting, down / waiting
                waiting = across = down = 0.0
            _paint(triangles, posed, carried, projected, toward_eye, face, x + u, y + v, share, channels, place, pixel)
    drawn.depth[place, pixel] = 1 / (nearest + 1e-9)
    if 0 < channels[COVER, place, pixel] < 1:
        for channel in range(COLOUR, CARRIED):
            channels[channel, place, pixel] /= channels[COVER, place, pixel]


@inlined
def _paint(
    triangles: Triangles,
    posed: Posed,
    carried: Singles,
    projected: Projected,
    toward_eye: NDArray[np.float64],
    face: int,
    x: float,
    y: float,
    share: float,
    channels: Singles,
    place: int,
    pixel: int,
) -> None:
    """Add a share of a triangle's colour and normal at (x, y) to a pixel."""
    planes, paint, normals = projected.planes, triangles.paint, posed.normals
    corners = triangles.corners[face, 0], triangles.corners[face, 1], triangles.corners[face, 2]
    w0 = planes[face, 0] * x + planes[face, 1] * y + planes[face, 2]
    w1 = planes[face, 3] * x + planes[face, 4] * y + planes[face, 5]
    w2 = planes[face, 6] * x + planes[face, 7] * y + planes[face, 8]
    depth = 1 / (w0 + w1 + w2)
    weights = np.float32(w0 * depth), np.float32(w1 * depth), np.float32(w2 * depth)
    material = triangles.materials.table[triangles.material[face]]
    u, v = _mixed(paint, corners, weights, U), _mixed(paint, corners, weights, V)
    texel = texture_at(triangles.materials, material, float(u), float(v), planes[face, TEXTURE_AREA] * depth**3)
    channels[COLOUR, place, pixel] += share * texel[0] * _mixed(paint, corners, weights, RED)
    channels[COLOUR + 1, place, pixel] += share * texel[1] * _mixed(paint, corners, weights, GREEN)
    channels[COLOUR + 2, place, pixel] += share * texel[2] * _mixed(paint, corners, weights, BLUE)
    nx, ny = float(_mixed(normals, corners, weights, 0)), float(_mixed(normals, corners, weights, 1))
    nz = float(_mixed(normals, corners, weights, 2))
    if nx == 0 and ny == 0 and nz == 0:
        nx, ny, nz = _face_normal(posed, corners)
    lit = share * (1 - material.flatness) * planes[face, FACING] / np.sqrt(nx * nx + ny * ny + nz * nz + 1e-60)
    flat = share * material.flatness
    channels[NORMAL, place, pixel] += lit * nx + flat * toward_eye[0]
    channels[NORMAL + 1, place, pixel] += lit * ny + flat * toward_eye[1]
    channels[NORMAL + 2, place, pixel] += lit * nz + flat * toward_eye[2]
    if channels[COVER, place, pixel] == 0:  # these change slowly, so one sample serves
        for column in range(carried.shape[1]):
            channels[CARRIED + column, place, pixel] = _mixed(carried, corners, weights, column)
    channels[COVER, place, pixel] += share


@inlined
def _face_normal(posed: Posed, corners: tuple[int, ...]) -> tuple[float, float, float]:
    (a, b, c), points = corners, posed.points
    ux, uy, uz = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
    vx, vy, vz = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
    side = -1.0 if posed.mirrored[a] else 1.0
    return side * (uy * vz - uz * vy), side * (uz * vx - ux * vz), side * (ux * vy - uy * vx)
