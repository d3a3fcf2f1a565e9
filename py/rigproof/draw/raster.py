"""Triangle meshes into the reports' pictures, seen without perspective, through a depth buffer.

It is NumPy, so that a check or a report compiles nothing. A film's meshes are drawn by `toon/meshes/`.
"""

import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rigproof.draw.tiles import runs
from rigproof.maths.arrays import Floats
from rigproof.model import Mesh

BATCH_PIXELS = 2**17  # triangles are filled in batches that cover about this many, to bound memory
MAX_TEXTURE_SIDE = 1024  # more than a still can show
MAX_TEXTURE_PIXELS = 8192**2  # as stored; a larger one is not decoded
OUTLINE = 0.0015  # of the picture's width
STEP = 0.025  # likewise: a jump in depth that is drawn as an edge
UNPAINTED = (0.8, 0.8, 0.82)  # pure white would show no shading

_KEY_LIGHT = np.array([-0.4, -0.55, 0.73])  # x right, y down, z towards the viewer

Texture = NDArray[np.uint8]
Pixels = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Projected:
    """A mesh in pixels: x to the right, y down, z towards the viewer."""

    mesh: Mesh
    points: Floats  # (vertices, 3)
    normals: Floats | None
    triangles: NDArray[np.int32]
    texture: Texture | None


def decode_texture(image: bytes, side: int = MAX_TEXTURE_SIDE, has_alpha: bool = True) -> Texture | None:
    """RGBA; None for a picture that cannot be decoded, as the mesh is worth seeing without it."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(image), formats=("PNG", "JPEG", "WEBP")) as stored,
        ):
            if stored.width * stored.height > MAX_TEXTURE_PIXELS:
                return None
            stored.draft("RGB", (side, side))
            picture = stored.convert("RGBA")
            if not has_alpha:
                picture.putalpha(255)  # or the colour of its clear texels would be lost as it is made smaller
            return np.asarray(picture.reduce(-(-max(stored.size) // side)))
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        return None


def render(parts: list[Projected], width: int, height: int) -> Image.Image:
    """RGBA, clear where nothing is drawn. Both sides of a triangle are shown."""
    depth, colour = np.full(width * height, -np.inf), np.zeros((width * height, 4), np.uint8)
    for part in parts:
        for faces, pixels, blend in _fragments(part.points, part.triangles, width, height):
            z = np.einsum("fc,fc->f", part.points[:, 2].take(faces), blend)
            nearer = z > depth[pixels]
            if part.mesh.surface.cutoff:
                nearer[nearer] = _paint(part, faces[nearer], blend[nearer])[:, 3] >= part.mesh.surface.cutoff
            np.maximum.at(depth, pixels[nearer], z[nearer])
            seen = np.flatnonzero(nearer & (z == depth[pixels]))
            faces, blend = faces.take(seen, axis=0), blend.take(seen, axis=0)  # for rows, faster than indexing
            lit = _paint(part, faces, blend) * _light(part, faces, blend)[:, None]
            opaque = np.clip(lit * 255, 0, 255).astype(np.uint8)
            opaque[:, 3] = 255
            colour.view(np.uint32)[pixels[seen], 0] = opaque.view(np.uint32)[:, 0]  # the four bytes of a pixel at once
    picture = colour.reshape(height, width, 4)
    picture[_edges(depth.reshape(height, width), round(OUTLINE * width), STEP * width), :3] //= 2
    return Image.fromarray(picture)


def _edges(depth: Floats, thickness: int, step: float) -> NDArray[np.bool_]:
    """Pixels that stand well in front of a neighbour. Darkened, they keep a white model from fading into the paper."""
    behind, edges = depth - step, np.zeros(depth.shape, dtype=bool)
    near, far = slice(None, -max(thickness, 1)), slice(max(thickness, 1), None)
    for here, there in ((near, far), (far, near)):
        edges[here] |= depth[there] < behind[here]
        edges[:, here] |= depth[:, there] < behind[:, here]
    return edges


def _fragments(
    points: Floats, triangles: NDArray[np.int32], width: int, height: int
) -> Iterator[tuple[NDArray[np.int32], Pixels, Floats]]:
    """For each pixel centre inside a triangle: its corners, the pixel's number, and the barycentric weights."""
    x, y = points[:, 0][triangles], points[:, 1][triangles]
    top, bottom = (np.clip(np.ceil(edge - 0.5), 0, height).astype(np.intp) for edge in (y.min(axis=1), y.max(axis=1)))
    doubled = (x[:, 1] - x[:, 0]) * (y[:, 2] - y[:, 0]) - (x[:, 2] - x[:, 0]) * (y[:, 1] - y[:, 0])
    shown = np.flatnonzero((bottom > top) & (np.abs(doubled) > 1e-9))
    load = np.cumsum(np.minimum(np.abs(doubled) / 2, width * height)[shown] + 2 * (bottom - top)[shown])
    for batch in np.split(shown, np.flatnonzero(np.diff(load // BATCH_PIXELS)) + 1):
        owner, row = _runs(top[batch], bottom[batch])
        face = batch[owner]
        # Along a row, each corner's weight is slope * x + offset; the row's span is where all three are positive.
        x1, x2, y1, y2 = (np.roll(values[face], shift, axis=1) for values in (x, y) for shift in (-1, -2))
        slope = (y1 - y2) / doubled[face, None]
        offset = (x2 - x1) * (row[:, None] + 0.5 - y1) / doubled[face, None] - slope * x1
        crossing = -offset / np.where(slope == 0, 1.0, slope)
        left, right = (
            np.where(slope > 0, crossing, -np.inf).max(axis=1),
            np.where(slope < 0, crossing, np.inf).min(axis=1),
        )
        first, last = (np.clip(np.ceil(edge - 0.5), 0, width).astype(np.intp) for edge in (left - 1e-6, right + 1e-6))
        span, column = _runs(first, np.maximum(first, last))
        blend = slope.take(span, axis=0) * (column[:, None] + 0.5) + offset.take(span, axis=0)
        yield triangles[face].take(span, axis=0), row[span] * width + column, blend


def _runs(starts: Pixels, ends: Pixels) -> tuple[Pixels, Pixels]:
    """Every number of every range, with the index of its range."""
    owners, places = runs(ends - starts)
    return owners, starts[owners] + places


def _blended(values: Floats, faces: NDArray[np.int32], blend: Floats) -> Floats:
    return np.asarray(np.einsum("fcv,fc->fv", values.take(faces, axis=0), blend))


def _paint(part: Projected, faces: NDArray[np.int32], blend: Floats) -> Floats:
    mesh, surface = part.mesh, part.mesh.surface
    paint = np.tile(surface.tint, (len(faces), 1))
    if mesh.colours is not None:
        paint[:, :3] *= _blended(mesh.colours, faces, blend)
    if part.texture is not None and surface.uvs is not None:
        rows, columns = part.texture.shape[:2]
        u, v = (_blended(surface.uvs, faces, blend) % 1.0).T
        paint *= part.texture[(v * rows).astype(np.intp) % rows, (u * columns).astype(np.intp) % columns] / 255
    elif mesh.colours is None and min(surface.tint[:3]) > 0.95:
        paint[:, :3] = UNPAINTED
    return paint


def _light(part: Projected, faces: NDArray[np.int32], blend: Floats) -> Floats:
    if part.normals is None:
        a, b, c = part.points[faces.T]
        normals = np.cross(b - a, c - a)
    else:
        normals = _blended(part.normals, faces, blend)
    normals /= np.copysign(np.sqrt(np.einsum("fi,fi->f", normals, normals)) + 1e-30, normals[:, 2])[:, None]
    return np.asarray(0.5 + 0.42 * np.maximum(normals @ _KEY_LIGHT, 0.0) + 0.16 * normals[:, 2])
