"""Lighting a figure's pixels, and laying them over the set as the samples of `draw.tiles`."""

import numpy as np

from rigproof.draw.lighting import Lighting
from rigproof.draw.tiles import OFFSETS, PIXELS, RGB_TO_YUV, SAMPLES, SIDE, Bytes, Grid, Indices, Mask, Singles
from rigproof.draw.toon.capsules import Surface
from rigproof.draw.toon.compiled import (
    ONE,
    Rows,
    Single,
    compiled,
    inlined,
    larger,
    multiply_add,
    rows_of,
    saturate,
    single,
    smaller,
)
from rigproof.draw.toon.ink import INK

KEY_DIRECTION = np.array([0.42, -0.72, 0.55], dtype=np.float32)  # right, down, towards the eye
SHEEN = single(0.03)  # even black fur has one
GROUND_SHADE = single(0.58)  # the fraction of the light that a figure takes from the ground under it

_TO_YUV = RGB_TO_YUV.astype(np.float32)


def lit(lighting: Lighting, surface: Surface) -> Singles:
    """(3, tiles, 64) colours, inked, and times the cover."""
    lights = np.array([lighting.ambient, lighting.fill, *(each.colour for each in lighting.sources)], dtype=np.float32)
    parts = (surface.normal, surface.carried, surface.colour, surface.cover[None], surface.ink[None])
    normal, *others = (np.ascontiguousarray(part).reshape(len(part), surface.cover.size) for part in parts)
    rgb = np.empty(surface.colour.shape, dtype=np.float32)
    _shade(lights, KEY_DIRECTION @ normal, normal, others[0], rgb.reshape(3, -1))
    _tint(others[1], others[2][0], others[3][0], rgb.reshape(3, -1))
    return rgb


@compiled
def _shade(lights: Singles, facing: Singles, normal: Singles, carried: Singles, rgb: Singles) -> None:
    """Two tones from the key, a soft gradient from the sky, and a bright side towards each source."""
    for part in range(3):
        ambient, fill, light = lights[0, part], lights[1, part], rgb[part]
        for p in range(len(light)):
            key = smaller(larger(facing[p] * single(2.4) + single(0.45), single(0.45)), ONE)
            light[p] = multiply_add(fill, key, ambient * (single(0.80) + single(0.14) * facing[p]))
    for source in range(len(lights) - 2):
        own, red, green, blue = (
            carried[4 * source :],
            lights[2 + source, 0],
            lights[2 + source, 1],
            lights[2 + source, 2],
        )
        for p in range(len(facing)):
            strength, toward = own[0, p], own[1, p] * normal[0, p] + own[2, p] * normal[1, p] + own[3, p] * normal[2, p]
            amount = larger(toward * single(1.3) + strength * single(0.3), strength * single(0.12))
            amount = smaller(amount, strength * single(0.72))
            rgb[0, p], rgb[1, p] = multiply_add(red, amount, rgb[0, p]), multiply_add(green, amount, rgb[1, p])
            rgb[2, p] = multiply_add(blue, amount, rgb[2, p])


@compiled
def _tint(colour: Singles, cover: Singles, ink: Singles, rgb: Singles) -> None:
    for part in range(3):
        for p in range(len(cover)):
            rgb[part, p] = saturate(rgb[part, p] * (colour[part, p] + SHEEN)) * (cover[p] - ink[p]) + INK[part] * ink[p]


def store(tiles: Indices, rgb: Singles, cover: Singles, paint: Singles, through: Singles) -> None:
    """Set these tiles' samples: the figure's paint, and the fraction of the set that shows."""
    _store(tiles, rgb, np.ascontiguousarray(cover), rows_of(1, "u", "v"), paint, through)


@compiled
def _store(tiles: Indices, rgb: Singles, cover: Singles, chromas: Rows, paint: Singles, through: Singles) -> None:
    chroma = chromas[0]
    for row in range(len(tiles)):
        painted, shown = paint[tiles[row]], through[tiles[row]]
        for p in range(cover.shape[1]):
            red, green, blue = rgb[0, row, p], rgb[1, row, p], rgb[2, row, p]
            painted[p], chroma.u[p] = _mixed(_TO_YUV[0], red, green, blue), _mixed(_TO_YUV[1], red, green, blue)
            chroma.v[p], shown[p] = _mixed(_TO_YUV[2], red, green, blue), ONE - cover[row, p]
        for n in range(16):
            painted[PIXELS + n], painted[PIXELS + 16 + n] = halved(chroma.u, n), halved(chroma.v, n)
        add_chromas(shown)


@inlined
def _mixed(weights: Singles, red: Single, green: Single, blue: Single) -> Single:
    return multiply_add(weights[2], blue, multiply_add(weights[1], green, weights[0] * red))


@inlined
def halved(pixels: Singles, sample: int) -> Single:
    """The mean of the four pixels under one of a tile's 16 samples of chroma."""
    first = (sample >> 2 & 3) * 2 * SIDE + (sample & 3) * 2
    return (pixels[first] + pixels[first + 1] + pixels[first + SIDE] + pixels[first + SIDE + 1]) * single(0.25)


@inlined
def add_chromas(samples: Singles) -> None:
    """Spread one number for each pixel, at the start of a tile's samples, over the rest."""
    for n in range(16):
        samples[PIXELS + n] = samples[PIXELS + 16 + n] = halved(samples, n)


@compiled
def darken(samples: Singles, rows: Indices, dark: Singles, light: Singles, tiles: Indices, soft: bool) -> None:
    """Take from some rows of samples a fraction, `dark`, of a layer of light; or of all that is left, if `soft`."""
    for n in range(len(rows)):
        own, layer = samples[rows[n]], light[tiles[rows[n]]]
        if soft:
            for s in range(len(own)):
                own[s] -= own[s] * GROUND_SHADE * dark[n, s]
        else:
            for s in range(len(own)):
                own[s] -= layer[s] * dark[n, s]


@compiled
def lay_over(samples: Singles, tiles: Indices, covered: Mask, paint: Singles, through: Singles, levels: Bytes) -> None:
    """Set these tiles' levels: their samples, under the figures' paint."""
    for row in range(len(tiles)):
        tile, own = tiles[row], samples[row]
        if covered[tile]:
            shown, painted = through[tile], paint[tile]
            for s in range(len(own)):
                own[s] = own[s] * shown[s] + painted[s]
        to_levels(own, levels[tile])


@inlined
def to_levels(samples: Singles, levels: Bytes) -> None:
    for s in range(len(samples)):
        levels[s] = np.int32(smaller(larger(samples[s] + OFFSETS[s], single(16)), single(240)))


def planes_of(grid: Grid, levels: Bytes) -> Bytes:
    """(tiles, 96) levels as one yuv420p picture, (height * 3 / 2, width)."""
    whole = np.empty(grid.count * SAMPLES, dtype=np.uint8)
    y = whole[: grid.count * PIXELS].reshape(grid.rows * SIDE, -1)
    uv = whole[grid.count * PIXELS :].reshape(2, grid.rows * SIDE // 2, -1)
    _untile(levels.view(np.uint64), levels.view(np.uint32), y.view(np.uint64), uv.view(np.uint32))
    if y.shape != (grid.height, grid.width):
        cropped = (y[: grid.height, : grid.width], uv[:, : grid.height // 2, : grid.width // 2])
        whole = np.concatenate([plane.ravel() for plane in cropped])
    return whole.reshape(-1, grid.width)


@compiled
def _untile(eights: Bytes, fours: Bytes, y: Bytes, uv: Bytes) -> None:
    """A line of a tile is moved as one number: eight levels of luma, or four of chroma."""
    columns = y.shape[1]
    for row in range(len(y) // SIDE):
        for column in range(columns):
            luma, chroma = eights[row * columns + column], fours[row * columns + column]
            for line in range(SIDE):
                y[row * SIDE + line, column] = luma[line]
                uv[line >> 2, row * 4 + (line & 3), column] = chroma[PIXELS // 4 + line]
