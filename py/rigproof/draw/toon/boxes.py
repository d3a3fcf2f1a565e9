"""Boxes in the world, and which of their faces each pixel sees."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from rigproof.draw.camera import Lens
from rigproof.draw.tiles import LOCAL_X, LOCAL_Y, PIXELS, Grid, Indices, Singles, batches
from rigproof.maths.arrays import Floats
from rigproof.model.solids import Box, srgb

EDGE_DARKNESS = 0.30  # of the pencil line along a face's edge
LATER_WINS = 4e-7  # relative depth by which each box is brought forward, so that faces in one plane do not fight
FARTHEST_M = 1e4
SAME_PLACE_M = 1e-6

SUBPIXELS = np.array([(-0.125, -0.375), (0.375, -0.125), (0.125, 0.375), (-0.375, 0.125)], dtype=np.float32)
_PIXEL_BASIS = np.array([LOCAL_X, LOCAL_Y, np.ones(PIXELS)], dtype=np.float32)
_SUBPIXEL_BASES = _PIXEL_BASIS + np.pad(SUBPIXELS, ((0, 0), (0, 1)))[:, :, None]
_NORMALS = np.concatenate([np.eye(3), -np.eye(3)])
_ACROSS = np.roll(_NORMALS, 1, axis=1)
_ALONG = np.cross(_NORMALS, _ACROSS)
_CORNERS = np.stack([_NORMALS + a * _ACROSS + b * _ALONG for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))], axis=1)


@dataclass(frozen=True, eq=False)
class Boxes:
    centres: Floats  # (boxes, 3)
    axes: Floats  # (boxes, 3, 3): each box's own axes, as rows
    halves: Floats  # (boxes, 3)
    colours: Floats  # (boxes, 3)

    @classmethod
    def posed(cls, boxes: Sequence[Box], world: Floats) -> "Boxes":
        matrices = world[np.array([box.node for box in boxes], dtype=np.intp)]
        local, sizes, colours = (
            np.array(rows, dtype=np.float64).reshape(-1, 3)
            for rows in ([b.centre for b in boxes], [b.size for b in boxes], [srgb(b.colour) for b in boxes])
        )
        centres = np.einsum("bij,bj->bi", matrices[:, :3, :3], local) + matrices[:, :3, 3]
        return cls(centres, matrices[:, :3, :3].transpose(0, 2, 1), sizes / 2, colours)

    def joined(self, other: "Boxes") -> "Boxes":
        return Boxes(*(np.concatenate([getattr(self, part.name), getattr(other, part.name)]) for part in fields(self)))

    def fused(self) -> "Boxes":
        """The same volume in fewer boxes: each run of boards that lie side by side becomes one."""
        kept: list[int] = []
        centres, halves = self.centres.copy(), self.halves.copy()
        for box in range(len(centres)):
            if kept and np.array_equal(self.axes[box], self.axes[last := kept[-1]]):
                apart = self.axes[box] @ (centres[box] - centres[last])
                along = np.abs(apart) > SAME_PLACE_M
                wanted = np.where(along, np.abs(apart) - halves[last], halves[last])
                if along.sum() == 1 and np.abs(wanted - halves[box]).max() < SAME_PLACE_M:
                    centres[last] += (np.sign(apart) * along * halves[box]) @ self.axes[box]
                    halves[last] += along * halves[box]
                    continue
            kept.append(box)
        return Boxes(centres[kept], self.axes[kept], halves[kept], self.colours[kept])

    @cached_property
    def normals(self) -> Floats:
        """(boxes, 6, 3)."""
        return _NORMALS @ self.axes

    @cached_property
    def corners(self) -> Floats:
        """(boxes, 6, 4, 3), anticlockwise round each face as seen from outside."""
        return np.asarray((_CORNERS * self.halves[:, None, None]) @ self.axes[:, None] + self.centres[:, None, None])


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
        edges = np.concatenate([self.edges[..., :2], reach[..., None]], axis=-1).astype(np.float32).transpose(1, 0, 2)
        points = np.vstack([centres, np.ones_like(centres[:1])])
        step = max(1, 50_000 // max(1, len(reach)))
        inside = [(edges @ points[:, at : at + step]).min(axis=0) > 0 for at in range(0, points.shape[1], step)]
        face, tile = np.nonzero(np.hstack(inside))
        return tile, face

    def before(self, centres: Singles, depths: Singles) -> Indices:
        """The tiles in which a face may show in front of these depths."""
        tile, face = self.touching(centres)
        a, b, c = self.nearness[face].T
        nearest = a * centres[0, tile] + b * centres[1, tile] + c + 4 * (np.abs(a) + np.abs(b))
        return np.compress(nearest * depths[tile] > 1, tile)


@dataclass(frozen=True, eq=False)
class Coverage:
    """What some tiles show of some faces."""

    tiles: Indices
    faces: Indices  # (layers, tiles)
    fractions: Singles  # (layers, tiles, 64): the part of each pixel that a face covers
    pencil: Singles  # (layers, tiles, 64): 1, and less along the face's edges
    nearness: Singles  # (4, tiles, 64): one over the depth, at four places in each pixel


def cover(faces: Faces, grid: Grid, tiles: Indices) -> list[Coverage]:
    """Rasterise with four samples a pixel. A tile that no face touches is left out."""
    index, face = faces.touching(grid.centres[:, tiles])
    lines = np.concatenate([faces.edges, faces.nearness[:, None]], axis=1)[face]
    lines[..., 2] += np.einsum("pli,ip->pl", lines[..., :2], grid.centres[:, tiles[index]])
    keep = _unhidden(lines, index, len(tiles))
    nowhere = np.tile([0.0, 0.0, -1.0], (1, 5, 1))
    table = np.concatenate([lines[keep], nowhere]).astype(np.float32).transpose(1, 0, 2)
    face = np.append(face[keep], 0)
    line_px = max(0.6, grid.height / 720)
    return [_rasterise(table[:, pairs], tiles[some], face[pairs], line_px) for some, pairs in batches(index[keep])]


def _unhidden(lines: Floats, index: Indices, count: int) -> Indices:
    """The pairs that are not wholly behind a face that fills their tile."""
    swing = 4 * np.abs(lines[..., :2]).sum(axis=-1)
    least, most = lines[..., 2] - swing, lines[..., 2] + swing
    fills = least[:, :4].min(axis=1) > 0
    wall = np.zeros(count)
    np.maximum.at(wall, index[fills], least[fills, 4])
    return np.flatnonzero(most[:, 4] >= wall[index])


def _rasterise(lines: Singles, tiles: Indices, faces: Indices, line_px: float) -> Coverage:
    shape, flat = (5, *faces.shape, PIXELS), lines.reshape(-1, 3)
    fractions = np.zeros(shape[1:], dtype=np.float32)
    nearest = np.empty((4, *shape[2:]), dtype=np.float32)
    for sample, basis in enumerate(_SUBPIXEL_BASES):
        values = (flat @ basis).reshape(shape)
        nearness = values[4] * (values[:4].min(axis=0) > -0.01)
        nearest[sample] = np.maximum(nearness.max(axis=0), 1 / FARTHEST_M)
        fractions += nearness == nearest[sample]
    fractions /= np.maximum(fractions.sum(axis=0), 4)
    inside_px = (flat @ _PIXEL_BASIS).reshape(shape)[:4].min(axis=0)
    pencil = 1 - EDGE_DARKNESS * np.clip(line_px + 0.3 - inside_px, 0, 1)
    return Coverage(tiles, faces, fractions, pencil.astype(np.float32), nearest)
