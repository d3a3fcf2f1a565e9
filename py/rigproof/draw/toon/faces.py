"""The faces of boxes on the screen, and which of them each pixel sees."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.tiles import LOCAL_X, LOCAL_Y, PIXELS, PROBE_PIXELS, SAMPLES, Grid, Indices, Singles, by_tile
from rigproof.draw.toon.boxes import FARTHEST_M, SUBPIXELS, Boxes
from rigproof.draw.toon.compiled import (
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
from rigproof.draw.toon.painting import add_chromas
from rigproof.maths.arrays import Floats

EDGE_DARKNESS = 0.30  # of the pencil line along a face's edge
LATER_WINS = 4e-7  # relative depth by which each box is brought forward, so that faces in one plane do not fight
HAZE_M = 22.0  # beyond what the camera looks at: the distance over which the ground fades into the backdrop


@dataclass(frozen=True, eq=False)
class Faces:
    """The faces that a camera sees. On the screen, each edge and the inverse depth are linear in (x, y, 1)."""

    edges: Floats  # (faces, 4, 3): pixels inside the edge
    nearness: Floats  # (faces, 3): one over the depth
    normals: Floats  # (faces, 3)
    centres: Floats
    colours: Floats

    @classmethod
    def seen(cls, boxes: Boxes, lens: Lens) -> "Faces":
        """Edges are planes through the eye, so a face that reaches behind the camera needs no clipping."""
        corners, normals = boxes.corners.reshape(-1, 4, 3) - lens.eye, boxes.normals.reshape(-1, 3)
        height = np.einsum("fi,fi->f", normals, corners[:, 0])
        front = np.flatnonzero(height < -1e-6)
        corners, normals = corners[front], normals[front]
        edges = np.cross(np.roll(corners, -1, axis=1), corners) @ lens.rays
        edges /= np.linalg.norm(edges[..., :2], axis=-1, keepdims=True) + 1e-12
        nearness = normals @ lens.rays / height[front, None] * (1 + LATER_WINS * (front[:, None] // 6))
        return cls(edges, nearness, normals, corners.mean(axis=1) + lens.eye, boxes.colours[front // 6])

    def touching(self, centres: Singles) -> tuple[Indices, Indices]:
        """(tile, face) pairs that may overlap, among the tiles with these (2, tiles) centres."""
        reach = self.edges[..., 2] + 4 * np.abs(self.edges[..., :2]).sum(axis=-1)
        low, high = centres.min(axis=1), centres.max(axis=1)
        most = reach + self.edges[..., :2] @ ((low + high) / 2) + np.abs(self.edges[..., :2]) @ ((high - low) / 2)
        near = np.flatnonzero(most.min(axis=1) > -1)  # to the box round all the tiles
        edges = np.concatenate([self.edges[..., :2], reach[..., None]], axis=-1)[near].astype(np.float32)
        edges, points = edges.transpose(1, 0, 2), np.vstack([centres, np.ones_like(centres[:1])])
        step = max(1, 50_000 // max(1, len(near)))
        inside = [(edges @ points[:, at : at + step]).min(axis=0) > 0 for at in range(0, points.shape[1], step)]
        face, tile = np.divmod(np.flatnonzero(np.hstack(inside)), points.shape[1])
        return tile, near[face]

    def before(self, centres: Singles, depths: Singles) -> Indices:
        """The tiles in which a face may show in front of these depths."""
        tile, face = self.touching(centres)
        a, b, c = self.nearness[face].T
        nearest = a * centres[0, tile] + b * centres[1, tile] + c + 4 * (np.abs(a) + np.abs(b))
        return np.compress(nearest * depths[tile] > 1, tile)


class Drawn(NamedTuple):
    """By tile."""

    paint: Singles  # (lights, tiles, 96): surfaces in full light
    beyond: Singles  # (tiles, 96): what shows of the backdrop
    depths: Singles  # (tiles, 4, 64): metres, at four places in each pixel
    normals: Singles  # (tiles, 16, 3), at the probes
    probe_depths: Singles  # (tiles, 16)


def draw_faces(faces: Faces, paints: Singles, lens: Lens, grid: Grid, tiles: Indices, drawn: Drawn) -> None:
    """Rasterise these tiles with four samples a pixel. `paints` are (lights, faces, 96)."""
    centres = np.take(grid.centres, tiles, axis=1)
    row, face = faces.touching(centres)
    touched, firsts, order = by_tile(row)
    bare = np.delete(tiles, touched)
    drawn.paint[:, bare], drawn.beyond[bare], drawn.depths[bare] = 0, 1, FARTHEST_M
    drawn.normals[bare], drawn.probe_depths[bare] = 0, FARTHEST_M
    if not len(touched):
        return
    lines = np.concatenate([faces.edges, faces.nearness[:, None]], axis=1)
    layers = rows_of(int(np.diff(firsts).max()), "fraction", "pencil", nearness=4)
    room = layers, rows_of(1, "total", "haze", nearest=4), np.empty(SAMPLES, dtype=np.float32)
    sizes = single(max(0.6, grid.height / 720) + 0.3), single(lens.focus_m)
    _draw(lines, faces.normals, paints, face[order], firsts, tiles[touched], grid.centres, sizes, room, drawn)


@compiled
def _draw(
    lines: Floats,
    normals: Floats,
    paints: Singles,
    faces: Indices,
    firsts: Indices,
    tiles: Indices,
    centres: Singles,
    sizes: tuple[Single, Single],
    room: tuple[Rows, Rows, Singles],
    drawn: Drawn,
) -> None:
    """`lines` are each face's four edges and its nearness. `sizes` are the pencil's in pixels, and the lens's focus."""
    (pencil_px, focus_m), layers, pixels, weights = sizes, room[0], room[1][0], room[2]
    for row in range(len(tiles)):
        tile = tiles[row]
        x, y = centres[0, tile], centres[1, tile]
        own = faces[firsts[row] : firsts[row + 1]]
        own = own[: _unhidden(lines, own, x, y)]
        for p in range(drawn.depths.shape[2]):
            pixels.total[p] = ZERO
            pixels.nearest[0, p] = pixels.nearest[1, p] = pixels.nearest[2, p] = pixels.nearest[3, p] = 1 / FARTHEST_M
        for n in range(len(own)):
            _rasterise(lines[own[n]], x, y, pencil_px, layers[n], pixels)
        _share(layers[: len(own)], pixels, focus_m, drawn.depths[tile])
        _probe(lines, normals, own, layers, pixels, x, y, drawn.normals[tile], drawn.probe_depths[tile])
        _fill(paints, own, layers, pixels, weights, drawn, tile)


@inlined
def _from_centre(line: Floats, x: Single, y: Single) -> tuple[float, float]:
    """A line's value at a tile's centre, and the most by which it differs from that in the tile."""
    return line[2] + (line[0] * x + line[1] * y), 4 * (abs(line[0]) + abs(line[1]))


@inlined
def _unhidden(lines: Floats, faces: Indices, x: Single, y: Single) -> int:
    """How many of the faces are not wholly behind one that fills the tile. Those are moved to the start."""
    wall, kept = 0.0, 0
    for face in faces:
        fills = True
        for edge in range(4):
            inside, swing = _from_centre(lines[face, edge], x, y)
            fills &= inside - swing > 0
        nearness, swing = _from_centre(lines[face, 4], x, y)
        wall = larger(wall, nearness - swing) if fills else wall
    for face in faces:
        nearness, swing = _from_centre(lines[face, 4], x, y)
        faces[kept] = face
        kept += nearness + swing >= wall
    return kept


@inlined
def _local(line: Floats, x: Single, y: Single) -> tuple[Single, Single, Single]:
    return single(line[0]), single(line[1]), single(_from_centre(line, x, y)[0])


@inlined
def _at(line: tuple[Single, Single, Single], x: Single, y: Single) -> Single:
    return multiply_add(line[1], y, line[0] * x) + line[2]


@inlined
def _rasterise(lines: Floats, x: Single, y: Single, pencil_px: Single, layer: Rows, pixels: Rows) -> None:
    """Set a face's nearness at each sample that it covers, and its pencil: 1, and less along its edges."""
    a, b, c, d = _local(lines[0], x, y), _local(lines[1], x, y), _local(lines[2], x, y), _local(lines[3], x, y)
    plane = _local(lines[4], x, y)
    for sample in range(4):
        own, nearest, right, down = (
            layer.nearness[sample],
            pixels.nearest[sample],
            SUBPIXELS[sample, 0],
            SUBPIXELS[sample, 1],
        )
        for p in range(PIXELS):
            u, v = LOCAL_X[p] + right, LOCAL_Y[p] + down
            inside = smaller(smaller(_at(a, u, v), _at(b, u, v)), smaller(_at(c, u, v), _at(d, u, v)))
            own[p] = _at(plane, u, v) if inside > single(-0.01) else ZERO
            nearest[p] = larger(nearest[p], own[p])
    for p in range(PIXELS):
        u, v = LOCAL_X[p], LOCAL_Y[p]
        inside = smaller(smaller(_at(a, u, v), _at(b, u, v)), smaller(_at(c, u, v), _at(d, u, v)))
        layer.pencil[p] = ONE - single(EDGE_DARKNESS) * saturate(pencil_px - inside)


@inlined
def _share(layers: Rows, pixels: Rows, focus_m: Single, depths: Singles) -> None:
    """Set the fraction of each pixel that each face covers, the depths, and how much is left in the haze."""
    nearest, count = pixels.nearest, depths.shape[1]
    for n in range(len(layers)):
        layer = layers[n]
        own = layer.nearness
        for p in range(count):
            won = (ONE if own[0, p] == nearest[0, p] else ZERO) + (ONE if own[1, p] == nearest[1, p] else ZERO)
            won += (ONE if own[2, p] == nearest[2, p] else ZERO) + (ONE if own[3, p] == nearest[3, p] else ZERO)
            layer.fraction[p] = won
            pixels.total[p] += won
    for n in range(len(layers)):
        layer = layers[n]
        for p in range(count):
            layer.fraction[p] /= larger(pixels.total[p], single(4))
    for p in range(count):
        a, b, c, d = ONE / nearest[0, p], ONE / nearest[1, p], ONE / nearest[2, p], ONE / nearest[3, p]
        depths[0, p], depths[1, p], depths[2, p], depths[3, p] = a, b, c, d
        clear = saturate(ONE - (smaller(smaller(a, b), smaller(c, d)) - focus_m - single(4)) / single(HAZE_M))
        pixels.haze[p] = clear * clear


@inlined
def _probe(
    lines: Floats,
    normals: Floats,
    faces: Indices,
    layers: Rows,
    pixels: Rows,
    x: Single,
    y: Single,
    normal: Singles,
    depth: Singles,
) -> None:
    """Set the normal and depth of the face that covers most of each probe's pixel."""
    for probe in range(len(depth)):
        p, face, most = PROBE_PIXELS[probe] & PIXELS - 1, faces[0], ZERO
        for n in range(len(faces)):
            if layers[n].fraction[p] > most:
                face, most = faces[n], layers[n].fraction[p]
        plane, own = lines[face, 4], pixels.nearest
        nearness = plane[0] * (x + LOCAL_X[p]) + plane[1] * (y + LOCAL_Y[p]) + plane[2] if most > 0 else 0.0
        nearness = larger(nearness, 1 / FARTHEST_M)
        # In a corner the face's plane may already be inside its neighbour at the pixel's centre.
        nearest = np.float64(larger(larger(own[0, p], own[1, p]), larger(own[2, p], own[3, p])))
        depth[probe] = 1 / (larger(nearest, nearness) if nearest < 1.02 * nearness else nearness)
        normal[probe, 0], normal[probe, 1], normal[probe, 2] = normals[face, 0], normals[face, 1], normals[face, 2]


@inlined
def _fill(
    paints: Singles, faces: Indices, layers: Rows, pixels: Rows, weights: Singles, drawn: Drawn, tile: int
) -> None:
    beyond, count = drawn.beyond[tile], drawn.depths.shape[2]
    for p in range(count):
        beyond[p] = ZERO
    for n in range(len(faces)):
        layer = layers[n]
        for p in range(count):
            fraction = layer.fraction[p] * pixels.haze[p]
            beyond[p], weights[p] = beyond[p] + fraction, fraction * layer.pencil[p]
        add_chromas(weights)
        for light in range(len(paints)):
            paint, colour = drawn.paint[light, tile], paints[light, faces[n]]
            for s in range(len(paint)):
                paint[s] = (paint[s] if n else ZERO) + colour[s] * weights[s]
    for p in range(count):
        beyond[p] = larger(ONE - beyond[p], ZERO)
    add_chromas(beyond)
