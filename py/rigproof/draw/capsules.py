"""Tapered capsules drawn as inked and cel-shaded figures, with a depth for every pixel.

Each capsule is solved exactly along the line of sight. Surfaces that lie close in depth share their normals, which
merges a chain of capsules into one volume. Ink lies just outside a capsule's rim, and shows where that rim is in
front of something else: at once against another group, and only across a real gap against its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rigproof.draw.lens import NEAREST_M, Lens
from rigproof.draw.tiles import HALF_DIAGONAL_PX, LOCAL_X, LOCAL_Y, PIXELS, SIDE, Grid, Indices, Singles, batches, runs
from rigproof.kinematics.rotations import Floats

INK_PX_AT_720 = 1.9
MERGE_DEPTH = 0.55  # of a capsule's radius: how far under the surface it still bends the normal
MARKING_BLEND_PX = 0.8  # the depth over which one colour gives way to another

_BASIS = np.array([np.ones(PIXELS), LOCAL_X, LOCAL_Y, LOCAL_X**2, LOCAL_X * LOCAL_Y, LOCAL_Y**2], dtype=np.float32)
_GROUP_BITS = 0x7F  # of a depth's mantissa carry its group through the depth test; they are worth under 0.2 mm


@dataclass(frozen=True, eq=False)
class Capsules:
    """In the world."""

    ends: Floats  # (2, capsules, 3)
    radii: Floats  # (2, capsules)
    colours: Floats  # (capsules, 3)
    groups: Indices
    carried: Floats  # (2, capsules, n): any values, to be blended over the surface as its normal is


@dataclass(frozen=True, eq=False)
class Surface:
    """What some tiles show of the capsules. The last two axes of each array are (tiles, 64)."""

    tiles: Indices
    colour: Singles  # 3
    normal: Singles  # 3: right, down, and towards the eye
    carried: Singles  # n
    cover: Singles  # the share of the pixel that is body or ink
    ink: Singles  # the share that is ink
    depth: Singles  # metres


def ink_width_px(height: int) -> float:
    return max(1.0, INK_PX_AT_720 * height / 720)


def surfaces(capsules: Capsules, lens: Lens, grid: Grid) -> Iterator[Surface]:
    ink_px = ink_width_px(lens.height)
    flat = _Flat.of(capsules, lens)
    tile, capsule = flat.touching(grid, ink_px + 1)
    pairs = _Pairs.of(flat, capsule, grid.centres[:, tile])
    for tiles, chosen in batches(tile):
        yield _surface(pairs, chosen, tiles, grid.centres[:, tiles, None], ink_px)


@dataclass(frozen=True, eq=False)
class _Flat:
    """Capsules on the screen, each from its far end to its near end. Lengths are in pixels, depths in metres."""

    shape: Floats  # (9, capsules): x, y, radius and depth at the start; their changes to the end; metres per pixel
    colours: Singles  # (capsules, 4): with a one, which counts the weights
    blended: Singles  # (2, capsules, 4 + n): a one, x, y, radius and what is carried; at the start, and the change
    groups: Indices

    @classmethod
    def of(cls, capsules: Capsules, lens: Lens) -> "_Flat":
        seen = lens.project(capsules.ends)
        ahead = np.flatnonzero((seen[..., 2] - capsules.radii).min(axis=0) > NEAREST_M)
        radii = capsules.radii * lens.focal_px / np.maximum(seen[..., 2], NEAREST_M)
        ends = np.dstack([np.ones_like(radii), seen[..., :2], radii, capsules.carried, seen[..., 2]])[:, ahead]
        ends = np.where((ends[0, :, -1] < ends[1, :, -1])[:, None], ends[::-1], ends)
        metres = ends[..., -1].mean(axis=0) / lens.focal_px
        dx, dy, dr, dz = (ends[1] - ends[0]).T[[1, 2, 3, -1]]
        flat_squared = dx * dx + dy * dy - dr * dr
        ball = (flat_squared + (dz / metres) ** 2 < 1) | ((flat_squared < 0.5) & (dr > 0))  # one end hides the rest
        ends[:, ball] = np.where((dr > 0)[ball, None], ends[1, ball], ends[0, ball])
        ends[1] -= ends[0]
        shape = np.vstack([*ends[..., [1, 2, 3, -1]].transpose(0, 2, 1), metres])
        colours = np.pad(capsules.colours[ahead], ((0, 0), (0, 1)), constant_values=1)
        return cls(shape, colours.astype(np.float32), ends[..., :-1].astype(np.float32), capsules.groups[ahead])

    def touching(self, grid: Grid, margin_px: float) -> tuple[Indices, Indices]:
        """(tile, capsule) pairs that may show."""
        x, y, r, _, dx, dy, dr, _, _ = self.shape
        spans = []
        for start, step, count in ((x, dx, grid.columns), (y, dy, grid.rows)):
            low, high = np.minimum(start - r, start + step - r - dr), np.maximum(start + r, start + step + r + dr)
            first = np.clip((low - margin_px) // SIDE, 0, count).astype(np.intp)
            spans += [first, np.clip((high + margin_px) // SIDE + 1, 0, count).astype(np.intp) - first]
        capsule, place = runs(spans[1] * spans[3])
        row, column = np.divmod(place, spans[1][capsule])
        tile = (spans[2][capsule] + row) * grid.columns + spans[0][capsule] + column

        x, y, r, z, dx, dy, dr, dz, metres = np.take(self.shape.astype(np.float32), capsule, axis=1)
        x, y = grid.centres[0][tile] - x, grid.centres[1][tile] - y
        squared = dx * dx + dy * dy + 1e-6
        lean = np.abs(x * dy - y * dx) * dr / np.sqrt(np.maximum(squared - dr * dr, 1e-6))
        t = np.clip((x * dx + y * dy + lean) / squared, 0, 1)
        off_axis, radius = np.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2), r + t * dr
        near = off_axis < radius + (HALF_DIAGONAL_PX + margin_px)

        # Leave out what lies deep behind a capsule that fills the tile.
        spare = radius * radius - (off_axis + HALF_DIAGONAL_PX) ** 2
        fills = np.flatnonzero(spare > 0)
        wall = np.full(grid.count, np.inf, dtype=np.float32)
        np.minimum.at(wall, tile[fills], (z + t * dz - np.sqrt(np.abs(spare)) * metres)[fills])
        widest = np.maximum(r, r + dr)
        tallest = np.sqrt(np.maximum(widest**2 - np.maximum(off_axis - radius + widest - HALF_DIAGONAL_PX, 0) ** 2, 0))
        ahead = np.minimum(t + (tallest + HALF_DIAGONAL_PX) / np.sqrt(squared), 1)
        keep = np.flatnonzero(near & (z + ahead * dz - (tallest + MERGE_DEPTH * widest) * metres < wall[tile]))
        return tile[keep], capsule[keep]


@dataclass(frozen=True, eq=False)
class _Pairs:
    """For each (tile, capsule) pair, and for one more that shows nothing.

    The sphere at `t` along a capsule stands the root of `c + t * (b - a * t)` pixels high over a pixel. `b`, `c`,
    the `t` at which that is greatest and the square of the step from there to the nearest surface are polynomials
    in the pixel's place, so one matrix product gives all four.
    """

    polynomials: Singles  # (4, pairs, 6)
    scalars: Singles  # (8, pairs)
    groups: np.ndarray
    capsules: Indices
    flat: _Flat

    @classmethod
    def of(cls, flat: _Flat, capsule: Indices, centres: Singles) -> "_Pairs":
        x, y, r, z, dx, dy, dr, dz, metres = flat.shape
        a = dx * dx + dy * dy - dr * dr
        a = np.where(np.abs(a) < 0.5, 0.5, a)
        rise = dz / metres
        lean = rise * rise / (a * a * (a + rise * rise))
        widest = np.maximum(r, r + dr)
        scalars = [a, np.sign(a), -z, -dz, metres, 1 / (MERGE_DEPTH * widest * metres), widest * metres]
        rows = np.take(np.array([x, y, r, dx, dy, dr, lean, *scalars], dtype=np.float32), capsule, axis=1)
        x, y, r, dx, dy, dr, lean, a = rows[:8]
        x, y = centres[0] - x, centres[1] - y
        b, c = x * dx + y * dy + r * dr, r * r - x * x - y * y
        terms = np.zeros((4, 6, len(capsule) + 1), dtype=np.float32)
        terms[0, :3, :-1] = 2 * b, 2 * dx, 2 * dy
        terms[1, :3, :-1] = c, -2 * x, -2 * y
        terms[1, 3], terms[1, 5], terms[1, 0, -1] = -1, -1, -1e6
        terms[2, :3, :-1] = terms[0, :3, :-1] / (2 * a)
        terms[3, :, :-1] = (
            b * b + a * c,
            2 * (b * dx - a * x),
            2 * (b * dy - a * y),
            dx * dx - a,
            2 * dx * dy,
            dy * dy - a,
        )
        terms[3, :, :-1] *= lean
        per_px = -1 / (2 * (r + dr * np.clip(b / a, 0, 1)) + 1.5)  # turns height squared into pixels outside the rim
        table = np.hstack([np.vstack([rows[7:], per_px]), np.array([[1, 1, -1e4, 0, 0, 1, 1, -1]], np.float32).T])
        capsule = np.append(capsule, 0)
        groups = (flat.groups[capsule] & _GROUP_BITS).astype(np.int32) if len(flat.groups) else capsule
        return cls(terms.transpose(0, 2, 1).copy(), table, groups, capsule, flat)


def _surface(pairs: _Pairs, chosen: Indices, tiles: Indices, centres: Singles, ink_px: float) -> Surface:
    """Arrays are (layers, tiles, 64), and are worked on in place: this is where a film's time goes."""
    a, sign, start, nearer, metres, per_merge, size, per_px = np.take(pairs.scalars, chosen, axis=1)[..., None]
    group = pairs.groups[chosen][..., None]
    terms = np.take(pairs.polynomials, chosen.ravel(), axis=1)
    b, c, t, step = (terms @ _BASIS).reshape(4, *chosen.shape, PIXELS)
    np.sqrt(_clip(step, 0, np.inf), out=step)
    step *= sign
    t += step
    _clip(t, 0, 1)
    b -= np.multiply(t, a, out=step)
    b *= t
    c += b
    outside = _clip(np.multiply(c, per_px, out=b), 0, ink_px + 1)  # pixels beyond the rim
    height = np.sqrt(_clip(c, 0, np.inf), out=c)
    near = t * nearer  # minus the depth
    near += start
    near += np.multiply(height, metres, out=step)

    key = np.multiply(outside, -1e4, out=step)
    key += near
    bits = key.view(np.int32)
    bits &= ~_GROUP_BITS
    bits |= group
    front = key.max(axis=0)
    own = (front.view(np.int32) & _GROUP_BITS) == group
    lead = near - front  # metres in front of the nearest body

    within = _clip(np.subtract(ink_px + 1, outside, out=step), 0, 1)
    cover = within.max(axis=0)
    depth = -(near - (within == 0) * np.float32(1e4)).max(axis=0)
    shows = np.divide(lead, size, out=near)
    shows -= own
    shows *= 3
    shows += 1.2
    ink = np.minimum(within, outside, out=within)
    ink *= _clip(shows, 0, 1)
    body = _clip(np.subtract(1, outside, out=outside), 0, 1)

    flat, capsule = pairs.flat, pairs.capsules[chosen.T]
    share = np.multiply(lead, 1 / (MARKING_BLEND_PX * metres + 1e-9), out=shows)
    share += 1
    _clip(share, 0, 4)
    share *= body
    colour = _weighted(flat.colours[capsule], share)
    lead *= per_merge
    lead += 1
    _clip(lead, 0, 1)
    lead *= lead
    height += body
    lead *= height
    t *= lead
    blended = _weighted(flat.blended[0][capsule], lead) + _weighted(flat.blended[1][capsule], t)
    blended = blended[1:] / (blended[0] + 1e-9)
    return Surface(
        tiles, colour[:3] / (colour[3] + 1e-9), _normal(blended, centres), blended[3:], cover, ink.max(axis=0), depth
    )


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
