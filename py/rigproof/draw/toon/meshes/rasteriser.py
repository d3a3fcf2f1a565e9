"""Projected triangles into tiles, with four samples a pixel: first what each sample sees, and then its colour."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rigproof.draw.camera import NEAREST_M
from rigproof.draw.lighting import Reals
from rigproof.draw.tiles import LOCAL_X, LOCAL_Y, PIXELS, SIDE, Grid, Indices, Singles
from rigproof.draw.toon.boxes import FARTHEST_M, SUBPIXELS
from rigproof.draw.toon.meshes.compiled import compiled, inlined
from rigproof.draw.toon.meshes.fragments import alpha_at, colour_at, mixed, normal_at, weights_at
from rigproof.draw.toon.meshes.geometry import Posed, Triangles
from rigproof.draw.toon.meshes.materials import BLENDED, OPAQUE
from rigproof.draw.toon.meshes.projection import Projected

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
    seen_face: NDArray[np.int32]  # the surfaces in one pixel
    seen: Singles  # for each: where it is painted, its share of the pixel, and its nearness


def rasterise(
    triangles: Triangles,
    posed: Posed,
    carried: Singles,
    projected: Projected,
    bins: tuple[Indices, NDArray[np.uint32]],
    grid: Grid,
    tiles: Indices,
    behind: Singles,
    toward_eye: Reals,
) -> Drawn:
    """`carried` is (vertices, n), of any values. `behind` is the set's depth, (all tiles, 4, 64)."""
    count, samples = len(tiles), 4 * PIXELS
    drawn = Drawn(
        np.zeros((CARRIED + carried.shape[1], count, PIXELS), np.float32),
        np.zeros((count, PIXELS, 4), np.float32),
        np.full((count, PIXELS), FARTHEST_M, np.float32),
    )
    counters = np.empty(samples, np.int32), np.empty(samples, np.int32)
    seen = np.empty(4 * (VEILS + 1), np.int32), np.empty((4 * (VEILS + 1), 4), np.float32)
    tile = _Tile(np.empty(samples, np.float32), *counters, np.empty((samples, VEILS + 1, 3)), *seen)
    eye = toward_eye.astype(np.float32)
    _rasterise(triangles, posed, carried, projected, *bins, grid.centres, tiles, behind, eye, tile, drawn)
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
    toward_eye: Reals,
    tile: _Tile,
    drawn: Drawn,
) -> None:
    for place, number in enumerate(tiles):
        if starts[number] == starts[number + 1]:
            continue
        x, y = float(centres[0, number]), float(centres[1, number])
        for pixel in range(PIXELS):
            for own in range(4):
                tile.nearness[4 * pixel + own] = np.float32(1) / behind[number, own, pixel]
        for sample in range(4 * PIXELS):
            tile.face[sample], tile.veils[sample] = -1, 0
        for entry in range(starts[number], starts[number + 1]):
            _fill(triangles, projected, listed[entry], x, y, tile)
        for pixel in range(PIXELS):
            at, which = np.uint64(place), np.uint64(pixel)  # unsigned indices need no test for a negative
            _resolve(triangles, posed, carried, projected, toward_eye, x, y, tile, drawn, at, which)


@inlined
def _local(planes: NDArray[np.float64], face: int, corner: int, x: float, y: float) -> tuple[Any, Any, Any]:
    a, b = planes[face, 3 * corner], planes[face, 3 * corner + 1]
    c = a * x + b * y + planes[face, 3 * corner + 2] + OVERLAP_PX * (abs(a) + abs(b))
    return np.float32(a), np.float32(b), np.float32(c)


@inlined
def _most(a: Any, b: Any, c: Any) -> Any:
    """Of a corner's weight anywhere in the tile."""
    return c + np.float32(SIDE / 2) * (abs(a) + abs(b))


@inlined
def _fill(triangles: Triangles, projected: Projected, face: int, x: float, y: float, tile: _Tile) -> None:
    """The depth test of one triangle in the tile whose middle is (x, y)."""
    planes, top = projected.planes, int(y) - SIDE // 2
    a0, b0, c0 = _local(planes, face, 0, x, y)
    a1, b1, c1 = _local(planes, face, 1, x, y)
    a2, b2, c2 = _local(planes, face, 2, x, y)
    if min(_most(a0, b0, c0), _most(a1, b1, c1), _most(a2, b2, c2)) < 0:
        return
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
    toward_eye: Reals,
    x: float,
    y: float,
    tile: _Tile,
    drawn: Drawn,
    place: Any,
    pixel: Any,
) -> None:
    """Average what a pixel's samples see."""
    count, cover, nearest = _gather(tile, pixel, drawn.nearness, place), np.float32(0), np.float32(0)
    red = green = blue = nx = ny = nz = np.float32(0)
    if count == 0:
        return
    for seen in range(count):
        share, near = tile.seen[seen, 2], tile.seen[seen, 3]
        where = np.uint32(tile.seen_face[seen]), x + tile.seen[seen, 0], y + tile.seen[seen, 1]
        corners, weights, area = weights_at(triangles, projected, *where)
        r, g, b = colour_at(triangles, where[0], corners, weights, area)
        u, v, w = normal_at(triangles, posed, projected, toward_eye, where[0], corners, weights)
        red, green, blue, cover = red + share * r, green + share * g, blue + share * b, cover + share
        nx, ny, nz, nearest = nx + share * u, ny + share * v, nz + share * w, max(nearest, near)
    channels, mean = drawn.channels, np.float32(1) / cover
    channels[COVER, place, pixel], drawn.depth[place, pixel] = cover, np.float32(1) / nearest
    channels[COLOUR, place, pixel], channels[NORMAL, place, pixel] = red * mean, nx * mean
    channels[COLOUR + 1, place, pixel], channels[NORMAL + 1, place, pixel] = green * mean, ny * mean
    channels[COLOUR + 2, place, pixel], channels[NORMAL + 2, place, pixel] = blue * mean, nz * mean
    for column in range(carried.shape[1]):  # these change slowly, so one sample serves
        channels[np.uint64(CARRIED + column), place, pixel] = mixed(carried, corners, weights, np.uint64(column))


@inlined
def _gather(tile: _Tile, pixel: Any, nearness: Singles, place: Any) -> Any:
    """List the surfaces in a pixel, and count them. Samples of one opaque triangle are one entry, at their middle."""
    first, count, seen, faces = np.uint64(4) * pixel, np.uint64(0), tile.seen, tile.seen_face
    one, two, three = first + np.uint64(1), first + np.uint64(2), first + np.uint64(3)
    face, veiled = tile.face[first], tile.veils[first] | tile.veils[one] | tile.veils[two] | tile.veils[three]
    if not veiled and face == tile.face[one] and face == tile.face[two] and face == tile.face[three]:
        if face < 0:
            return 0
        for own in range(4):
            nearness[place, pixel, own] = tile.nearness[first + np.uint64(own)]
        faces[0], seen[0, 0], seen[0, 1] = face, LOCAL_X[pixel], LOCAL_Y[pixel]
        seen[0, 2], seen[0, 3] = 1, tile.nearness[first]
        return 1
    for own in range(4):
        sample, through = first + np.uint64(own), np.float32(0.25)
        for layer in range(tile.veils[sample]):
            if tile.veil[sample, layer, 0] >= tile.nearness[sample] * COPLANAR:
                faces[count], seen[count, 0], seen[count, 1] = tile.veil[sample, layer, 1], _X[sample], _Y[sample]
                seen[count, 2], seen[count, 3] = through * tile.veil[sample, layer, 2], tile.veil[sample, layer, 0]
                through, count = through - seen[count, 2], count + np.uint64(1)
        if tile.face[sample] >= 0:
            nearness[place, pixel, own], at = tile.nearness[sample], np.uint64(0)
            while at < count and (veiled or faces[at] != tile.face[sample]):
                at += np.uint64(1)
            if at == count:
                faces[at], seen[at, 0], seen[at, 1] = tile.face[sample], _X[sample], _Y[sample]
                seen[at, 2], seen[at, 3], count = through, tile.nearness[sample], count + np.uint64(1)
            else:
                seen[at, 2] += through
                seen[at, 0] += (_X[sample] - seen[at, 0]) * through / seen[at, 2]
                seen[at, 1] += (_Y[sample] - seen[at, 1]) * through / seen[at, 2]
    return np.int64(count)
