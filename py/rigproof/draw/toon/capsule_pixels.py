"""Capsules on the screen, solved and blended at each pixel of a tile. This is where a film's time goes."""

import numpy as np

from rigproof.draw.tiles import LOCAL_X, LOCAL_Y, PIXELS, Indices, Singles
from rigproof.draw.toon.compiled import (
    FAR,
    ONE,
    ZERO,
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

MERGE_DEPTH = single(0.55)  # of a capsule's radius: how far under the surface it still bends the normal
MARKING_BLEND_PX = single(0.55)  # the depth over which one colour gives way to another
OWN_THIRDS = single(3)  # of a radius: the gap that a rim needs to be inked against its own group
CAP_FADE = 0.12  # of a capsule's length: how far beyond its end its weight in the normal has halved
GROUP_BITS = 0xFF  # these low bits of a depth carry its group through the depth test; they are far below a pixel

COLOUR, NORMAL, COVER, INKED, NEARNESS, CARRIED = 0, 3, 6, 7, 8, 9  # the first channel of each

_TWO, _NEARLY_NONE = single(2), single(1e-9)


def draw_tiles(
    table: Singles, colours: Singles, blended: Singles, capsules: Indices, firsts: Indices, at: Singles, reach: float
) -> Singles:
    """(channels, tiles, 64). `capsules[firsts[n] : firsts[n + 1]]` may show in the tile whose centre is `at[:, n]`.

    table: for each capsule, what `_solve` unpacks. `colours` and `blended` are those of `capsules._Flat`.
    reach: the pixels beyond a rim that ink reaches.
    """
    channels = np.empty((CARRIED + blended.shape[2] - 4, len(firsts) - 1, PIXELS), dtype=np.float32)
    layers = rows_of(int(np.diff(firsts).max()), "t", "overshoot", "outside", "height", "near", "paint", "weight")
    tile, sums = rows_of(1, "front", "near", "ink", "outside"), rows_of(1 + blended.shape[2] // 4, of=4)
    _draw(table, colours, blended, capsules, firsts, at, single(reach), layers, tile, sums, channels)
    return channels


@compiled
def _draw(
    table: Singles,
    colours: Singles,
    blended: Singles,
    capsules: Indices,
    firsts: Indices,
    centres: Singles,
    reach: Single,
    layers: Rows,
    tiles: Rows,
    sums: Rows,
    channels: Singles,
) -> None:
    """`sums` are weighted, in fours: first the colours, then what is blended."""
    tile, pixels = tiles[0], channels.shape[2]
    for row in range(len(firsts) - 1):
        own, x, y = capsules[firsts[row] : firsts[row + 1]], centres[0, row], centres[1, row]
        for p in range(pixels):
            tile.front[p], tile.near[p], tile.ink[p], tile.outside[p] = -FAR * FAR, -FAR * FAR, ZERO, reach
        for four in range(len(sums)):
            total = sums[four].of
            for p in range(pixels):
                total[0, p] = total[1, p] = total[2, p] = total[3, p] = ZERO
        for n in range(len(own)):
            _solve(table[own[n]], x, y, reach, layers[n], tile)
        for n in range(len(own)):
            _weigh(table[own[n]], reach, layers[n], tile)
            _add(colours[own[n]], layers[n].paint, sums[0])
        for end in range(2):
            for n in range(len(own)):
                layer = layers[n]
                for four in range(1, len(sums)):
                    _add(blended[end, own[n], 4 * four - 4 :], layer.t if end else layer.weight, sums[four])
        _finish(tile, sums, x, y, reach, channels, row)


@inlined
def _solve(capsule: Singles, centre_x: Single, centre_y: Single, reach: Single, layer: Rows, tile: Rows) -> None:
    """The sphere at `t` along a capsule stands the root of `c + t * (b - a * t)` pixels high over a pixel.

    `b`, `c`, the `t` at which that is greatest and the square of the step from there to the nearest surface are
    polynomials in the pixel's place.
    """
    x, y, r, dx, dy, dr = centre_x - capsule[0], centre_y - capsule[1], capsule[2], capsule[3], capsule[4], capsule[5]
    lean, a, start, nearer, group = capsule[6], capsule[7], capsule[8], capsule[9], np.int32(capsule[11])
    b, c = x * dx + y * dy + r * dr, r * r - x * x - y * y
    step_0, step_x, step_y = (b * b + a * c) * lean, _TWO * (b * dx - a * x) * lean, _TWO * (b * dy - a * y) * lean
    step_xx, step_xy, step_yy = (dx * dx - a) * lean, _TWO * dx * dy * lean, (dy * dy - a) * lean
    per_px = -ONE / (_TWO * (r + dr * saturate(b / a)) + single(1.5))  # height squared to pixels outside the rim
    for p in range(PIXELS):
        u, v = LOCAL_X[p], LOCAL_Y[p]
        step = multiply_add(step_xx, u * u, _linear(step_0, step_x, step_y, u, v))
        step = multiply_add(step_yy, v * v, multiply_add(step_xy, u * v, step))
        free_t = _linear(b / a, dx / a, dy / a, u, v) + np.sqrt(larger(step, ZERO))
        t = saturate(free_t)
        squared = _linear(c, -_TWO * x, -_TWO * y, u, v) - u * u - v * v
        squared += (_linear(_TWO * b, _TWO * dx, _TWO * dy, u, v) - t * a) * t
        outside, height = smaller(larger(squared * per_px, ZERO), reach), np.sqrt(larger(squared, ZERO))
        near = start + t * nearer + height  # minus the depth
        # The nearest body wins a pixel. Where there is none, the nearest rim does.
        key = np.int32(np.float32(near - outside * FAR).view(np.int32) & ~GROUP_BITS | group).view(np.float32)
        tile.front[p], tile.outside[p] = larger(tile.front[p], key), smaller(tile.outside[p], outside)
        tile.near[p] = larger(tile.near[p], near - (FAR if outside == reach else ZERO))
        layer.t[p], layer.overshoot[p], layer.outside[p] = t, free_t - t, outside
        layer.height[p], layer.near[p] = height, near


@inlined
def _linear(constant: Single, per_x: Single, per_y: Single, x: Single, y: Single) -> Single:
    return multiply_add(per_y, y, multiply_add(per_x, x, constant))


@inlined
def _weigh(capsule: Singles, reach: Single, layer: Rows, tile: Rows) -> None:
    """Ink the layer's rim, and weigh its colour and its normal. `t` becomes the weight of the change along it."""
    per_size, group = capsule[10], capsule[11]
    for p in range(PIXELS):
        front, outside, overshoot = tile.front[p], layer.outside[p], layer.overshoot[p]
        after = single(np.int32(np.float32(front).view(np.int32) & GROUP_BITS)) - group
        lead_px = layer.near[p] - front
        lead = per_size * lead_px  # in radii
        laps = (after == ONE) | (after == -single(GROUP_BITS))  # over the next bone; an end cap, further
        allowance = (ONE if overshoot == ZERO else _TWO) if laps else (-OWN_THIRDS if after == ZERO else ZERO)
        gap = allowance + lead * single(3) + single(1.2)  # from the rim back to the nearest body, in thirds of a radius
        tile.ink[p] = larger(tile.ink[p], smaller(smaller(reach - outside, outside), saturate(gap)))
        body = saturate(ONE - outside)
        layer.paint[p] = smaller(larger(lead_px + MARKING_BLEND_PX, ZERO), single(4) * MARKING_BLEND_PX) * body
        merged = smaller(larger(lead + MERGE_DEPTH, ZERO), MERGE_DEPTH)
        # End caps get little weight, or a tail would look like beads.
        weight = merged * merged * (layer.height[p] + body) / (overshoot * overshoot + single(CAP_FADE**2))
        layer.weight[p], layer.t[p] = weight, weight * layer.t[p]


@inlined
def _add(values: Singles, weights: Singles, sums: Rows) -> None:
    a, b, c, d, total = values[0], values[1], values[2], values[3], sums.of
    for p in range(PIXELS):
        weight = weights[p]
        total[0, p], total[1, p] = multiply_add(a, weight, total[0, p]), multiply_add(b, weight, total[1, p])
        total[2, p], total[3, p] = multiply_add(c, weight, total[2, p]), multiply_add(d, weight, total[3, p])


@inlined
def _finish(tile: Rows, sums: Rows, x: Single, y: Single, reach: Single, channels: Singles, row: int) -> None:
    """The normal is that of the sphere whose centre and radius have been blended."""
    colour, sphere, pixels = sums[0].of, sums[1].of, channels.shape[2]
    for part in range(3):
        for p in range(pixels):
            channels[COLOUR + part, row, p] = colour[part, p] / (colour[3, p] + _NEARLY_NONE)
    for part in range(len(channels) - CARRIED):
        own, channel = sums[2 + part // 4].of[part % 4], channels[CARRIED + part, row]
        for p in range(pixels):
            channel[p] = own[p] / (sphere[0, p] + _NEARLY_NONE)
    for p in range(pixels):
        weight = sphere[0, p] + _NEARLY_NONE
        radius = sphere[3, p] / weight + single(1e-3)
        right = smaller(larger((x + LOCAL_X[p] - sphere[1, p] / weight) / radius, -ONE), ONE)
        down = smaller(larger((y + LOCAL_Y[p] - sphere[2, p] / weight) / radius, -ONE), ONE)
        channels[NORMAL, row, p], channels[NORMAL + 1, row, p] = right, down
        channels[NORMAL + 2, row, p] = np.sqrt(saturate(ONE - right * right - down * down))
    for p in range(pixels):
        # On the silhouette's inner edge, a rim that lies just under another must not thicken the line.
        outside = tile.outside[p]
        channels[INKED, row, p] = smaller(tile.ink[p], ONE if outside == ZERO else outside)
        channels[COVER, row, p], channels[NEARNESS, row, p] = saturate(reach - outside), tile.near[p]
