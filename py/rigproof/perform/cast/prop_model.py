"""A model that plays a prop or scenery: its size, what it is most like, and its nodes in a performance."""

from dataclasses import replace
from math import pi

import numpy as np

from rigproof.maths.arrays import Floats, crosses, lengths
from rigproof.maths.vectors import Vec, add, from_euler, multiply, rotate, scale
from rigproof.model.mesh import join
from rigproof.perform.cast.casting import Placement
from rigproof.perform.cast.model_file import ModelFile
from rigproof.perform.score.props import SIZES_M, Item, Seat, SetPiece, Shape, Standing

LEVEL = 0.9  # the upward part of the normal of a face that something could rest on
LAYERS = 40  # into which its height is cut, to find a seat
BACKREST = 0.25  # of the seat's height: what rises less above it is a rim or a cushion
ROUND = 1.12  # a round thing's farthest point from its axis, over half its width; a square's is 1.41


def corners_of(file: ModelFile) -> Floats:
    """(triangles, 3, 3), as it stands in its file."""
    meshes = [mesh for mesh in file.model.meshes if len(mesh.triangles)]
    if not meshes:
        return np.zeros((0, 3, 3))
    whole = join(meshes)
    return np.asarray(whole.blended(file.model.skeleton.world())[whole.triangles])


def fit_item(item: Item, corners: Floats) -> tuple[Item, Placement]:
    size, placement = _placed(item, corners, 0.0)
    shape = item.shape or _most_like(corners - _base(corners))
    return replace(item, size=size, height=None, shape=shape), placement


def fit_set_piece(piece: SetPiece, corners: Floats) -> Placement:
    return _placed(piece, corners, 0.0)[1]


def fit_seat(seat: Seat, corners: Floats) -> tuple[Seat, Placement]:
    """It is turned so that its backrest is behind."""
    corners, base = corners - _base(corners), _base(corners)
    level = _sitting_height(corners)
    above = corners.reshape(-1, 3)[
        corners[..., 1].ravel() > level + max(BACKREST * level, 0.5 * (corners[..., 1].max() - level))
    ]
    x, _, z = (above.min(axis=0) + above.max(axis=0)) / 2 if len(above) else (0.0, 0.0, -1.0)
    turn = -round(float(np.arctan2(-x, -z)) / (pi / 2)) * pi / 2
    (width, height, depth), placement = _placed(seat, corners + base, turn, level)
    if not len(above):
        return replace(seat, size=(width, height, depth), height=None), placement
    front = max(rotate(from_euler(turn), point)[2] for point in above.tolist()) * placement.scale
    back, back_depth = (float(above[:, 1].max()) - level) * placement.scale, max(0.005, front + depth / 2)
    return replace(seat, size=(width, height, depth), height=None, back=back, back_depth=back_depth), placement


def moved_to(placement: Placement, base: Vec, yaw: float) -> Placement:
    turn = from_euler(yaw)
    return Placement(
        add(base, rotate(turn, placement.translation)), multiply(turn, placement.rotation), placement.scale
    )


def _base(corners: Floats) -> Floats:
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    return np.asarray(low + (high - low) * (0.5, 0.0, 0.5))


def _placed(described: Standing, corners: Floats, turn: float, height: float = 0.0) -> tuple[Vec, Placement]:
    """Its size, and what puts the middle of its base at the origin. `height` counts in place of its own."""
    width, own, depth = np.maximum(np.ptp(corners, axis=(0, 1)), 1e-9).tolist()
    size = (depth, height or own, width) if round(turn / (pi / 2)) % 2 else (width, height or own, depth)
    factor = described.height / size[1] if described.height else 1.0
    if room := getattr(described, "size", None):
        factor = room[1] / size[1] if height else min(most / each for most, each in zip(room, size, strict=True))
    x, y, z = (max(SIZES_M[0], factor * each) for each in size)
    rotation = from_euler(turn)
    return (x, y, z), Placement(scale(rotate(rotation, _base(corners).tolist()), -factor), rotation, factor)


def _upward_areas(corners: Floats) -> Floats:
    normals = crosses(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return np.where(normals[:, 1] > LEVEL * lengths(normals), normals[:, 1], 0.0)


def _sitting_height(corners: Floats) -> float:
    """Of the highest layer that has nearly the most level surface."""
    areas, heights, top = _upward_areas(corners), corners[..., 1].mean(axis=1), float(corners[..., 1].max())
    layers = np.minimum(heights / max(top, 1e-9) * LAYERS, LAYERS - 1).astype(np.intp)
    totals = np.convolve(np.bincount(layers, areas, LAYERS), np.ones(2))[:LAYERS]
    best = np.flatnonzero(totals >= 0.6 * totals.max())[-1]
    own = ((layers == best) | (layers == best - 1)) & (areas > 0.0)
    return max(float(np.average(heights[own], weights=areas[own])), 0.05 * top) if own.any() else top


def _most_like(corners: Floats) -> Shape:
    """`corners` are from the middle of its base."""
    points, (width, height, depth) = corners.reshape(-1, 3), np.ptp(corners, axis=(0, 1))
    away = lengths(points[:, ::2])
    if away.max() <= ROUND * min(width, depth) / 2:
        if np.abs(lengths(points - (0.0, height / 2, 0.0)) / (width / 2) - 1.0).max() < ROUND - 1.0:
            return "ball"
        if _upward_areas(corners)[corners[..., 1].min(axis=1) > 0.75 * height].sum() < 0.5 * pi * width**2 / 2:
            return "bowl" if height < width else "box"
    sides = lengths(crosses(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, ::2]).sum() / 2
    has_top = _upward_areas(corners)[corners[..., 1].min(axis=1) > 0.9 * height].sum() / 2 > 0.7 * width * depth
    return "table" if has_top and sides < 0.8 * 2 * (width + depth) * height and height > 0.3 else "box"
