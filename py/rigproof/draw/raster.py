"""Triangle meshes into the reports' pictures, seen without perspective, through a depth buffer.

It is NumPy, so that a check or a report compiles nothing. A film's meshes are drawn by `toon/meshes/`.
"""

import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rigproof.draw.tiles import runs
from rigproof.maths.arrays import Floats
from rigproof.model import Mesh

BATCH_PIXELS = 2**15  # triangles are filled in batches that cover about this many, which fit in the cache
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
    depth, colour = np.full(width * height, -np.inf), np.zeros(width * height, np.uint32)
    for part in parts:
        for spans in _spans(part.points, part.triangles, width, height):
            span, column = _runs(spans.first, spans.last)
            pixels, x = spans.row[span] * width + column, column.astype(np.float64) + 0.5
            z = _depths(part, spans, x)
            nearer = z > depth[pixels]
            if part.mesh.surface.cutoff:
                nearer[nearer] = _paint(part, spans, span[nearer], x[nearer])[3] >= part.mesh.surface.cutoff
            np.maximum.at(depth, pixels[nearer], z[nearer])
            seen = np.flatnonzero(nearer & (z == depth[pixels]))
            span, x, opaque = span[seen], x[seen], np.full((len(seen), 4), 255, np.uint8)
            lit = _paint(part, spans, span, x)[:3] * _light(part, spans, span, x)
            opaque[:, 0], opaque[:, 1], opaque[:, 2] = np.clip(lit * 255, 0, 255)
            colour[pixels[seen]] = opaque.view(np.uint32)[:, 0]  # the four bytes of a pixel at once
    _outline(colour.reshape(height, width), depth.reshape(height, width))
    return Image.fromarray(colour.view(np.uint8).reshape(height, width, 4))


def _outline(colour: NDArray[np.uint32], depth: Floats) -> None:
    """Darken the edges, which keeps a white model from fading into the paper."""
    width = colour.shape[1]
    thickness, (rows, columns) = max(round(OUTLINE * width), 1), (np.flatnonzero(colour.any(axis)) for axis in (1, 0))
    if len(rows):
        box = tuple(slice(max(own[0] - thickness, 0), own[-1] + thickness + 1) for own in (rows, columns))
        row, column = np.nonzero(_edges(depth[box], thickness, STEP * width))
        colour.view(np.uint8).reshape(-1, width, 4)[box][row, column, :3] //= 2


def _edges(depth: Floats, thickness: int, step: float) -> NDArray[np.bool_]:
    """Pixels that stand well in front of a neighbour."""
    behind, edges = depth - step, np.zeros(depth.shape, dtype=bool)
    near, far = slice(None, -thickness), slice(thickness, None)
    for here, there in ((near, far), (far, near)):
        edges[here] |= depth[there] < behind[here]
        edges[:, here] |= depth[:, there] < behind[:, here]
    return edges


class _Spans(NamedTuple):
    """Runs of pixels whose centres are inside a triangle. Along one, a corner's weight is `slope * x + offset`."""

    corners: NDArray[np.int32]  # (3, spans), as are the next two
    slope: Floats
    offset: Floats
    row: Pixels
    first: Pixels  # column
    last: Pixels  # not included

    def blended(self, values: Floats, span: Pixels, x: Floats) -> Floats:
        """(n, pixels), from (vertices, n)."""
        own = values.T[:, self.corners]
        slope, offset = (own * self.slope).sum(axis=1), (own * self.offset).sum(axis=1)
        return np.asarray(slope.take(span, axis=1) * x + offset.take(span, axis=1))


def _spans(points: Floats, triangles: NDArray[np.int32], width: int, height: int) -> Iterator[_Spans]:
    x, y = points[:, 0][triangles], points[:, 1][triangles]
    top, bottom = (np.clip(np.ceil(edge - 0.5), 0, height).astype(np.intp) for edge in (y.min(axis=1), y.max(axis=1)))
    doubled = (x[:, 1] - x[:, 0]) * (y[:, 2] - y[:, 0]) - (x[:, 2] - x[:, 0]) * (y[:, 1] - y[:, 0])
    shown = np.flatnonzero((bottom > top) & (np.abs(doubled) > 1e-9))
    load = np.cumsum(np.minimum(np.abs(doubled) / 2, width * height)[shown] + 2 * (bottom - top)[shown])
    for batch in np.split(shown, np.flatnonzero(np.diff(load // BATCH_PIXELS)) + 1):
        owner, row = _runs(top[batch], bottom[batch])
        face = batch[owner]
        corners, area = np.ascontiguousarray(triangles.take(face, axis=0).T), doubled[face]
        x1, x2, y1, y2 = (points[:, axis].take(corners[order]) for axis in (0, 1) for order in ([1, 2, 0], [2, 0, 1]))
        slope = (y1 - y2) / area
        offset = (x2 - x1) * (row + 0.5 - y1) / area - slope * x1
        crossing = -offset / np.where(slope == 0, 1.0, slope)
        left = np.where(slope > 0, crossing, -np.inf).max(axis=0)  # between these, all three weights are positive
        right = np.where(slope < 0, crossing, np.inf).min(axis=0)
        first, last = (np.clip(np.ceil(edge - 0.5), 0, width).astype(np.intp) for edge in (left - 1e-6, right + 1e-6))
        yield _Spans(corners, slope, offset, row, first, np.maximum(first, last))


def _runs(starts: Pixels, ends: Pixels) -> tuple[Pixels, Pixels]:
    """Every number of every range, with the index of its range."""
    owners, places = runs(ends - starts)
    return owners, starts[owners] + places


def _depths(part: Projected, spans: _Spans, x: Floats) -> Floats:
    """Of all the spans' pixels."""
    by_span = np.array([spans.slope, spans.offset, part.points[:, 2].take(spans.corners)])
    slope, offset, z = np.repeat(by_span, spans.last - spans.first, axis=2)
    terms = (slope * x + offset) * z
    return np.asarray(terms[0] + terms[2] + terms[1])


def _paint(part: Projected, spans: _Spans, span: Pixels, x: Floats) -> Floats:
    """(4, pixels)."""
    mesh, surface = part.mesh, part.mesh.surface
    paint = np.repeat(np.array(surface.tint, dtype=np.float64)[:, None], len(span), axis=1)
    if mesh.colours is not None:
        paint[:3] *= spans.blended(mesh.colours, span, x)
    if part.texture is not None and surface.uvs is not None:
        rows, columns = part.texture.shape[:2]
        u, v = spans.blended(surface.uvs, span, x) % 1.0
        paint *= part.texture[(v * rows).astype(np.intp) % rows, (u * columns).astype(np.intp) % columns].T / 255
    elif mesh.colours is None and min(surface.tint[:3]) > 0.95:
        paint[:3] = np.array(UNPAINTED)[:, None]
    return paint


def _light(part: Projected, spans: _Spans, span: Pixels, x: Floats) -> Floats:
    if part.normals is not None:
        return _brightness(spans.blended(part.normals, span, x))
    a, b, c = part.points[spans.corners]
    return np.asarray(_brightness(np.cross(b - a, c - a).T)[span])


def _brightness(normals: Floats) -> Floats:
    """Under (3, n) normals of any length."""
    x, y, z = normals
    normals = normals / np.copysign(np.sqrt(x * x + y * y + z * z) + 1e-30, z)
    return np.asarray(0.5 + 0.42 * np.maximum(_KEY_LIGHT @ normals, 0.0) + 0.16 * normals[2])
