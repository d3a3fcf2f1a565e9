"""Tapered capsules drawn as inked and cel-shaded figures, with a depth for every pixel.

Each capsule is solved exactly along the line of sight. Surfaces that lie close in depth blend their normals, which
merges a chain of capsules into one volume. Ink lies just outside a capsule's rim, and shows where that rim is in
front of something else: at once against another group, and only across a real gap against its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rigproof.draw.camera import NEAREST_M, Lens
from rigproof.draw.tiles import (
    HALF_DIAGONAL_PX,
    LOCAL_X,
    LOCAL_Y,
    PIXELS,
    SIDE,
    Grid,
    Indices,
    Mask,
    Singles,
    batches,
    runs,
)
from rigproof.maths.arrays import Floats

INK_PX_AT_720 = 1.9
INK_LIFT_PX = 14  # ink is drawn this much nearer than it is, so that the floor does not cut a paw's outline
MERGE_DEPTH = 0.55  # of a capsule's radius: how far under the surface it still bends the normal
MARKING_BLEND_PX = 0.55  # the depth over which one colour gives way to another
SMALLEST_FORM_PX = 7  # a thinner capsule is inked and merged as if it were this thick, or fingers become scribble
OWN_THIRDS = 3  # of a radius: the gap that a rim needs to be inked against its own group
CAP_FADE = 0.12  # of a capsule's length: how far beyond its end its weight in the normal has halved

_LEAST_A = 0.5  # keeps a capsule that is seen exactly along its own side from dividing by zero
_FAR_PX = 1e6
_BASIS = np.array([np.ones(PIXELS), LOCAL_X, LOCAL_Y, LOCAL_X**2, LOCAL_X * LOCAL_Y, LOCAL_Y**2], dtype=np.float32)
_GROUP_BITS = 0xFF  # these low bits of a depth carry its group through the depth test; they are far below a pixel


@dataclass(frozen=True, eq=False)
class Capsules:
    """In the world."""

    ends: Floats  # (2, capsules, 3)
    radii: Floats  # (2, capsules)
    colours: Floats  # (capsules, 3)
    groups: Indices  # a group is outlined over the one whose number is next, so number others two apart
    carried: Floats  # (2, capsules, n): any values, to be blended over the surface as its normal is


@dataclass(frozen=True, eq=False)
class Surface:
    """What some tiles show of capsules or of meshes. The last two axes of each array are (tiles, 64)."""

    tiles: Indices
    colour: Singles  # 3
    normal: Singles  # 3: right, down, and towards the eye
    carried: Singles  # n
    cover: Singles  # the fraction of the pixel that is body or ink
    ink: Singles  # the fraction that is ink
    distance: Singles  # metres from the eye


def ink_width_px(height: int) -> float:
    return max(1.0, INK_PX_AT_720 * height / 720)


class Projection:
    """Capsules through a lens."""

    def __init__(self, capsules: Capsules, lens: Lens, grid: Grid) -> None:
        self._flat, self._lens, self._grid = _Flat.of(capsules, lens), lens, grid
        self._tile, self._capsule = self._flat.touching(grid, ink_width_px(lens.height) + 1)
        self.pairs = self._tile, self._flat.numbers[self._capsule]  # each tile with each capsule that may show in it

    def surfaces(self, wanted: Mask) -> Iterator[Surface]:
        """Of the wanted tiles, those in which anything may show."""
        keep = np.flatnonzero(wanted[self._tile])
        if len(keep):
            tile = self._tile[keep]
            pairs = _Pairs.of(self._flat, self._capsule[keep], np.take(self._grid.centres, tile, axis=1))
            for tiles, chosen in batches(tile):
                yield _surface(pairs, chosen, tiles, self._grid, self._lens)


@dataclass(frozen=True, eq=False)
class _Flat:
    """Capsules on the screen. Depth is logarithmic, which makes its unit the size of a pixel at every distance."""

    shape: Floats  # (8, capsules): x, y, radius and depth at the start, then their changes to the end
    colours: Singles  # (capsules, 4): with a one, which counts the weights
    blended: Singles  # (2, capsules, 4 + n): a one, x, y, radius and what is carried; at the start, and the change
    groups: Indices
    numbers: Indices  # among all capsules, of which those behind the eye are left out

    @classmethod
    def of(cls, capsules: Capsules, lens: Lens) -> "_Flat":
        seen = lens.project(capsules.ends)
        ahead = np.flatnonzero((seen[..., 2] - capsules.radii).min(axis=0) > NEAREST_M)
        radii = capsules.radii * lens.focal_px / np.maximum(seen[..., 2], NEAREST_M)
        # Along the line of sight, not the lens's axis: near the frame's edge a face would sink into its own skull.
        metres = np.maximum(np.linalg.norm(capsules.ends - lens.eye, axis=-1), NEAREST_M)
        depths = lens.focal_px * np.log(metres / lens.focus_m)
        ends = np.dstack([np.ones_like(radii), seen[..., :2], radii, capsules.carried, depths])[:, ahead]
        ends = np.where((ends[0, :, -1] < ends[1, :, -1])[:, None], ends[::-1], ends)  # the far end first
        dx, dy, dr, dz = (ends[1] - ends[0]).T[[1, 2, 3, -1]]
        a = dx * dx + dy * dy - dr * dr
        ball = (a + dz * dz < 1) | ((a < _LEAST_A) & (dr > 0))  # one end hides the rest
        ends[:, ball] = np.where((dr > 0)[ball, None], ends[1, ball], ends[0, ball])
        ends = np.where((a <= -_LEAST_A)[:, None], ends[::-1], ends)  # seen point first, the root has the other sign
        ends[1] -= ends[0]
        shape = np.vstack(list(ends[..., [1, 2, 3, -1]].transpose(0, 2, 1)))
        colours = np.column_stack([capsules.colours[ahead], np.ones(len(ahead))])
        return cls(shape, colours.astype(np.float32), ends[..., :-1].astype(np.float32), capsules.groups[ahead], ahead)

    def touching(self, grid: Grid, margin_px: float) -> tuple[Indices, Indices]:
        """(tile, capsule) pairs that may show."""
        tile, capsule = self._boxed(grid, margin_px)
        x, y, r, z, dx, dy, dr, dz = np.take(self.shape.astype(np.float32), capsule, axis=1)
        x, y = grid.centres[0][tile] - x, grid.centres[1][tile] - y
        squared = dx * dx + dy * dy + 1e-6
        lean = np.abs(x * dy - y * dx) * dr / np.sqrt(np.maximum(squared - dr * dr, 1e-6))
        t = np.clip((x * dx + y * dy + lean) / squared, 0, 1)
        off_axis, radius = np.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2), r + t * dr
        near = off_axis < radius + (HALF_DIAGONAL_PX + margin_px)

        # Leave out what lies deep behind a capsule that fills the tile.
        spare, depth = radius * radius - (off_axis + HALF_DIAGONAL_PX) ** 2, z + t * dz
        fills = np.flatnonzero(spare > 0)
        wall = np.full(grid.count, np.inf, dtype=np.float32)
        np.minimum.at(wall, tile[fills], depth[fills] - np.sqrt(spare[fills]))
        widest = np.maximum(r, r + dr)
        tallest = np.sqrt(np.maximum(widest**2 - np.maximum(off_axis - radius + widest - HALF_DIAGONAL_PX, 0) ** 2, 0))
        sloped = depth - np.abs(dz) * (tallest + HALF_DIAGONAL_PX) / np.sqrt(squared)
        nearest = np.maximum(sloped, z + np.minimum(dz, 0)) - tallest
        keep = np.flatnonzero(near & (nearest - MERGE_DEPTH * np.maximum(widest, SMALLEST_FORM_PX) < wall[tile]))
        return tile[keep], capsule[keep]

    def _boxed(self, grid: Grid, margin_px: float) -> tuple[Indices, Indices]:
        """The tiles of each capsule's bounding box."""
        x, y, r, _, dx, dy, dr, _ = self.shape
        spans = []
        for start, step, count in ((x, dx, grid.columns), (y, dy, grid.rows)):
            low, high = np.minimum(start - r, start + step - r - dr), np.maximum(start + r, start + step + r + dr)
            first = np.clip((low - margin_px) // SIDE, 0, count).astype(np.intp)
            spans.append((first, np.clip((high + margin_px) // SIDE + 1, 0, count).astype(np.intp) - first))
        (left, columns), (top, rows) = spans
        capsule, row = runs(rows)
        line, column = runs(columns[capsule])
        return ((top[capsule] + row) * grid.columns + left[capsule])[line] + column, capsule[line]


@dataclass(frozen=True, eq=False)
class _Pairs:
    """For each (tile, capsule) pair, and last for one that shows nothing.

    The sphere at `t` along a capsule stands the root of `c + t * (b - a * t)` pixels high over a pixel. `b`, `c`,
    the `t` at which that is greatest and the square of the step from there to the nearest surface are polynomials
    in the pixel's place, so one matrix product gives all four.
    """

    polynomials: Singles  # (4, pairs, 6)
    scalars: Singles  # (6, pairs)
    capsules: Indices
    flat: _Flat

    @classmethod
    def of(cls, flat: _Flat, capsule: Indices, centres: Singles) -> "_Pairs":
        x, y, r, z, dx, dy, dr, dz = flat.shape
        a = dx * dx + dy * dy - dr * dr
        a = np.where(np.abs(a) < _LEAST_A, _LEAST_A, a)
        lean = dz * dz / (a * a * (a + dz * dz))
        size = np.maximum(np.maximum(r, r + dr), SMALLEST_FORM_PX)
        rows = [x, y, r, dx, dy, dr, lean, a, -z, -dz, 1 / size, flat.groups & _GROUP_BITS]
        paired = np.take(np.array(rows, dtype=np.float32), capsule, axis=1)
        x, y, r, dx, dy, dr, lean, a = paired[:8]
        x, y = centres[0] - x, centres[1] - y
        b, c = x * dx + y * dy + r * dr, r * r - x * x - y * y
        terms = np.zeros((4, 6, len(capsule) + 1), dtype=np.float32)
        terms[0, :3, :-1] = 2 * b, 2 * dx, 2 * dy
        terms[1, :3, :-1] = c, -2 * x, -2 * y
        terms[1, 3], terms[1, 5], terms[1, 0, -1] = -1, -1, -1e6
        terms[2, :3, :-1] = terms[0, :3, :-1] / (2 * a)
        terms[3, :3, :-1] = b * b + a * c, 2 * (b * dx - a * x), 2 * (b * dy - a * y)
        terms[3, 3:, :-1] = dx * dx - a, 2 * dx * dy, dy * dy - a
        terms[3, :, :-1] *= lean
        per_px = -1 / (2 * (r + dr * np.clip(b / a, 0, 1)) + 1.5)  # turns height squared into pixels outside the rim
        nothing = np.array([1, -_FAR_PX, 0, 1, 0, -1], dtype=np.float32)
        scalars = np.column_stack([np.vstack([paired[7:], per_px]), nothing])
        scalars.view(np.int32)[4] = scalars[4].astype(np.int32)
        return cls(terms.transpose(0, 2, 1).copy(), scalars, np.append(capsule, 0), flat)


def _surface(pairs: _Pairs, chosen: Indices, tiles: Indices, grid: Grid, lens: Lens) -> Surface:
    """Arrays are (layers, tiles, 64), and are worked on in place: this is where a film's time goes."""
    shape, reach = (*chosen.shape, PIXELS), ink_width_px(lens.height) + 1
    # NumPy is several times faster on arrays of one shape than when it broadcasts along the last axis.
    scalars = np.repeat(np.take(pairs.scalars, chosen.ravel(), axis=1), PIXELS, axis=1).reshape(-1, *shape)
    a, near, nearer, per_size, group, per_px = scalars
    b, c, free_t, step = (np.take(pairs.polynomials, chosen.ravel(), axis=1) @ _BASIS).reshape(4, *shape)
    free_t += np.sqrt(_clip(step, 0, np.inf), out=step)
    t = free_t.clip(np.float32(0), np.float32(1))
    b -= np.multiply(t, a, out=step)
    b *= t
    c += b
    outside = _clip(np.multiply(c, per_px, out=b), 0, reach)  # pixels beyond the rim
    height = np.sqrt(_clip(c, 0, np.inf), out=c)
    near += np.multiply(t, nearer, out=nearer)  # minus the depth
    near += height

    # The nearest body wins a pixel. Where there is none, the nearest rim does.
    key = np.multiply(outside, -_FAR_PX, out=step)
    key += near
    bits, group = key.view(np.int32), group.view(np.int32)
    bits &= ~_GROUP_BITS
    bits |= group
    front = key.max(axis=0)
    after = np.subtract(front.view(np.int32) & _GROUP_BITS, group, out=bits).astype(np.int8)
    lead = np.subtract(near, front, out=nearer)
    near -= np.multiply(outside == np.float32(reach), np.float32(_FAR_PX), out=step)
    depth = np.exp(_clip(near.max(axis=0) * np.float32(-1 / lens.focal_px), -9, 9)) * np.float32(lens.focus_m)
    per_size *= lead  # now the lead in radii
    laps = (after == 1).view(np.int8) * ((t != free_t).view(np.int8) + 1)  # over the next bone; an end cap, further
    allowance = (laps - (after == 0).view(np.int8) * OWN_THIRDS).astype(np.float32)
    allowance += np.multiply(per_size, 3, out=near)
    cover, ink = _outline(outside, allowance, reach)

    flat, capsule = pairs.flat, pairs.capsules[chosen.T]
    body = _clip(np.subtract(1, outside, out=outside), 0, 1)
    lead += MARKING_BLEND_PX
    colour = _weighted(flat.colours[capsule], np.multiply(_clip(lead, 0, 4 * MARKING_BLEND_PX), body, out=lead))
    height += body
    free_t -= t
    _merging(per_size, height, free_t)
    np.multiply(per_size, t, out=scalars[4])  # beside its weight in memory, so that one product takes both
    values = np.take(flat.blended, capsule, axis=1).transpose(1, 0, 2, 3).reshape(len(tiles), 2 * len(chosen), -1)
    blended = _weighted(values, scalars[3:5].reshape(-1, *shape[1:]))
    blended = blended[1:] / (blended[0] + 1e-9)
    normal = _normal(blended, grid.centres[:, tiles, None])
    return Surface(tiles, colour[:3] / (colour[3] + 1e-9), normal, blended[3:], cover, ink, depth)


def _outline(outside: Singles, gap: Singles, reach: float) -> tuple[Singles, Singles]:
    """Each pixel's cover and ink. `gap` is from a rim back to the nearest body, in thirds of a radius."""
    gap += 1.2
    ink = np.minimum(reach - outside, outside)
    ink = np.minimum(ink, _clip(gap, 0, 1), out=ink).max(axis=0)
    least = outside.min(axis=0)
    # On the silhouette's inner edge, a rim that lies just under another must not thicken the line.
    return _clip(reach - least, 0, 1), np.minimum(ink, least + (least == 0), out=ink)


def _merging(lead: Singles, height: Singles, overshoot: Singles) -> None:
    """Turn `lead` into a surface's weight in the normal. End caps get little, or a tail would look like beads."""
    lead += MERGE_DEPTH
    _clip(lead, 0, MERGE_DEPTH)
    lead *= lead
    lead *= height
    overshoot *= overshoot
    overshoot += CAP_FADE**2
    lead /= overshoot


def _clip(values: Singles, low: float, high: float) -> Singles:
    return values.clip(np.float32(low), np.float32(high), out=values)


def _weighted(values: Singles, weights: Singles) -> Singles:
    """Sum (tiles, layers, n) values under (layers, tiles, 64) weights, as (n, tiles, 64)."""
    total = np.empty((values.shape[2], *weights.shape[1:]), dtype=np.float32)
    if len(weights) == 1:
        return np.multiply(values[:, 0].T[..., None], weights, out=total)
    np.matmul(values.transpose(0, 2, 1), weights.transpose(1, 0, 2), out=total.transpose(1, 0, 2))
    return total


def _normal(blended: Singles, centres: Singles) -> Singles:
    """Of the sphere whose centre and radius have been blended."""
    normal = np.empty((3, *blended.shape[1:]), dtype=np.float32)
    np.subtract(centres[0] + LOCAL_X, blended[0], out=normal[0])
    np.subtract(centres[1] + LOCAL_Y, blended[1], out=normal[1])
    normal[:2] /= blended[2] + 1e-3
    _clip(normal[:2], -1, 1)
    np.sqrt(_clip(1 - normal[0] ** 2 - normal[1] ** 2, 0, 1), out=normal[2])
    return normal
