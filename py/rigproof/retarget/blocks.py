"""The trunk, head and thighs as a few convex blocks that follow the skin, and how deep a point lies in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rigproof.maths.arrays import Floats, dots, lengths, units
from rigproof.maths.graph import Mask
from rigproof.maths.series import median, quantile
from rigproof.maths.transforms import basis
from rigproof.retarget.skin import Patch, Placed
from rigproof.rig.rig import Limb, Rig

SLICES = {"trunk": 4, "head": 2, "leftUpperLeg": 1, "rightUpperLeg": 1}  # so that a waist or a neck stays narrow
OVERLAP = 0.02  # of the height, each way: a point between two slices is deep in one of them
STRAY = 0.004  # the fraction of a slice's points that may lie beyond each face: a horn or a buckle is not its bulk
LEVELS = 10  # at which a part's radius is measured: a belly is wide at several in a row, and a brim at one or two
BULK = 1.5  # times the usual radius near its level: what stands out farther is no part of a block
_BATCH = 8  # frames, so that their points against every face stay in the cache


def _ring(count: int, rise: float) -> Floats:
    turns = np.arange(count) * 2 * np.pi / count
    return np.column_stack([np.cos(turns), np.full(count, rise), np.sin(turns)])


_FACES = units(np.concatenate([_ring(12, 0.0), _ring(8, 0.8), _ring(8, -0.8), [(0, 1, 0), (0, -1, 0)]]))


@dataclass(frozen=True, eq=False)
class Block:
    part: str
    node: int  # that turns its faces
    normals: Floats  # (faces, 3), in that node's frame; unit in the world
    corners: Patch  # for each face, the point of the skin that it passes through


def fit_blocks(rig: Rig, clouds: Mapping[str, Patch], height: float) -> tuple[Block, ...]:
    """`clouds` are points of each part's surface."""
    rest, blocks = Placed.at_rest(rig), []
    axes = basis(rig.basis @ rig.axes[0], rig.basis @ rig.up).T
    for part in (part for part in SLICES if part in clouds):
        points = rest.points(clouds[part])[0] @ axes.T
        bulk = _bulk(points)
        edges = np.linspace(points[:, 1].min(), points[:, 1].max(), SLICES[part] + 1)
        for low, high in zip(edges[:-1] - OVERLAP * height, edges[1:] + OVERLAP * height, strict=True):
            own = np.flatnonzero((points[:, 1] >= low) & (points[:, 1] <= high) & bulk)
            if len(own) < 8:
                continue
            normals = units(_FACES / np.sqrt(np.maximum(np.ptp(points[own], axis=0), OVERLAP * height)))
            corners = own[np.argsort(normals @ points[own].T, axis=1)[:, -1 - int(STRAY * len(own))]]
            node = int(clouds[part].nodes[clouds[part].rows[own, :, 3].sum(axis=0).argmax()])
            local = normals @ axes @ np.linalg.pinv(rest.axes(node)[0]).T
            blocks.append(Block(part, node, local, clouds[part].chosen(corners)))
    return tuple(blocks)


def _bulk(points: Floats) -> Mask:
    """Without a brim, a wing or a tail: a convex block round one would be mostly air."""
    aside = lengths(points[:, ::2] - median(points[:, ::2]))
    heights = (points[:, 1] - points[:, 1].min()) / (np.ptp(points[:, 1]) + 1e-9)
    present, levels = np.unique((heights * LEVELS).astype(np.intp), return_inverse=True)
    radii = np.array([quantile(aside[levels == level], 0.8) for level in range(len(present))])
    usual = np.array([median(radii[max(level - 2, 0) : level + 3]) for level in range(len(present))])
    return np.asarray(aside < BULK * usual[levels])


def obstacles(blocks: Sequence[Block], limb: Limb) -> slice:
    """Which of them a limb must clear: a thigh, only the trunk and the head."""
    return slice(sum(not (limb.bears_weight and block.part.endswith("Leg")) for block in blocks))


def faces_of(blocks: Sequence[Block], placed: Placed) -> Floats:
    """(frames, faces, blocks, 4): each face's outward normal, and the offset that makes it 0 on the face."""
    planes = np.empty((len(placed), len(_FACES), len(blocks), 4), np.float32)
    for place, block in enumerate(blocks):
        normals = block.normals @ placed.axes(block.node).mT
        planes[:, :, place, :3], planes[:, :, place, 3] = normals, -dots(normals, placed.points(block.corners))
    return np.asarray(planes)


def depths(planes: Floats, points: Floats) -> Floats:
    """(frames, blocks, points): metres inside each block, or below 0 outside it, of (frames, points, 3)."""
    frames, faces, blocks, _ = planes.shape
    columns, found = np.ones((frames, 4, points.shape[1]), np.float32), np.empty((frames, blocks * points.shape[1]))
    columns[:, :3], rows = points.mT, planes.reshape(frames, faces * blocks, 4)
    for first in range(0, frames, _BATCH):
        heights = rows[first : first + _BATCH] @ columns[first : first + _BATCH]
        found[first : first + _BATCH] = heights.reshape(len(heights), faces, found.shape[1]).max(axis=1)
    return -found.reshape(frames, blocks, points.shape[1])
