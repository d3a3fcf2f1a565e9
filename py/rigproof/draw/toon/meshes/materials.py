"""Materials and their textures as flat arrays, and reading a colour from them."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rigproof.draw.raster import decode_texture
from rigproof.draw.tiles import Bytes
from rigproof.draw.toon.meshes.compiled import inlined
from rigproof.model.mesh import Surface

TEXTURE_SIDE = 2048  # a face that fills the frame needs this much of a whole body's texture
MAX_TEXELS = 8 * TEXTURE_SIDE**2  # in all, as each worker holds them: more textures than this allows are made smaller
SMALLEST_LEVEL = 16  # texels along a side: below this the patches of an atlas or a palette run together
TEXELS_A_PIXEL = 2.5  # by area: beyond this a texture would shimmer, and its half-size copy is read
OPAQUE, CUT_OUT, BLENDED = 0, 1, 2
CLAMP, MIRROR = 1, 2
# How far a normal is turned to the eye. Such materials have their shading painted in, and take only the light's colour.
FLATNESS = {"lit": 0.0, "toon": 0.5, "unlit": 0.75}

_WRAPS = {"repeat": 0, "clamp": CLAMP, "mirror": MIRROR}
_MATERIAL = np.dtype(
    [(name, np.int32) for name in ("alpha", "double_sided", "wrap_u", "wrap_v", "nearest", "first_level", "levels")]
    + [(name, np.float32) for name in ("cutoff", "flatness")]
)


class Materials(NamedTuple):
    table: NDArray[Any]  # of _MATERIAL; one with no `levels` has no texture
    levels: NDArray[np.int64]  # (levels, 3): the first texel, the width and the height. Each is half the one before.
    texels: Bytes  # (texels, 4)


def pack_materials(surfaces: Sequence[Surface]) -> Materials:
    """A texture that cannot be decoded is left out, and its mesh has the material's own colour."""
    pictures, spans, rows = [np.zeros((1, 1, 4), np.uint8)], dict[object, tuple[int, int]](), []
    side = TEXTURE_SIDE
    while len({surface.image for surface in surfaces} - {None}) * side**2 > MAX_TEXELS:
        side //= 2
    for surface in surfaces:
        alpha = BLENDED if surface.blended else CUT_OUT if surface.cutoff else OPAQUE
        key = image, has_alpha = (None if surface.uvs is None else surface.image), alpha != OPAQUE
        if key not in spans:
            own = _levels(image, side, has_alpha) if image else []
            spans[key] = len(pictures), len(own)
            pictures += own
        sampling = (*(_WRAPS[wrap] for wrap in surface.wrap), surface.nearest, *spans[key])
        rows.append((alpha, surface.double_sided, *sampling, surface.cutoff, FLATNESS[surface.shading]))
    heights, widths = np.array([picture.shape[:2] for picture in pictures], dtype=np.int64).T
    levels = np.column_stack([np.cumsum(heights * widths) - heights * widths, widths, heights])
    return Materials(np.array(rows, _MATERIAL), levels, np.concatenate([each.reshape(-1, 4) for each in pictures]))


def _levels(image: bytes, side: int, has_alpha: bool) -> list[Bytes]:
    texture = decode_texture(image, side, has_alpha)
    levels = [] if texture is None else [texture]
    while levels and min(levels[-1].shape[:2]) >= 2 * SMALLEST_LEVEL:
        levels.append(np.asarray(Image.fromarray(levels[-1]).reduce(2)))
    return levels


@inlined
def _wrapped(texel: int, count: int, wrap: int) -> int:
    if 0 <= texel < count:
        return texel
    if wrap == CLAMP:
        return 0 if texel < 0 else count - 1
    if wrap == MIRROR:
        texel %= 2 * count
        return min(texel, 2 * count - 1 - texel)
    return texel % count


@inlined
def texture_at(materials: Materials, material: Any, u: float, v: float, area: float) -> tuple[float, ...]:
    """RGBA from 0 to 1. `area` is the fraction of the texture that a pixel covers."""
    if material.levels == 0:
        return 1.0, 1.0, 1.0, 1.0
    levels, level = materials.levels, material.first_level
    while level + 1 < material.first_level + material.levels:
        if area * levels[level, 1] * levels[level, 2] < TEXELS_A_PIXEL:
            break
        level += 1
    first, width, height = levels[level, 0], levels[level, 1], levels[level, 2]
    x, y = u * width - 0.5, v * height - 0.5
    if material.nearest and level == material.first_level:
        x, y = np.floor(x + 0.5), np.floor(y + 0.5)
    column, row = math.floor(x), math.floor(y)
    x, y = x - column, y - row
    left, right = _wrapped(column, width, material.wrap_u), _wrapped(column + 1, width, material.wrap_u)
    upper = first + width * _wrapped(row, height, material.wrap_v)
    lower = first + width * _wrapped(row + 1, height, material.wrap_v)
    places = upper + left, upper + right, lower + left, lower + right
    weights = (1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y
    texels, red, green, blue, alpha = materials.texels, 0.0, 0.0, 0.0, 0.0
    for corner in range(4):
        place, weight = np.uint64(places[corner]), weights[corner] * (1 / 255)
        red, green = red + weight * texels[place, 0], green + weight * texels[place, 1]
        blue, alpha = blue + weight * texels[place, 2], alpha + weight * texels[place, 3]
    return red, green, blue, alpha
