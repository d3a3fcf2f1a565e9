"""Measures of points that move, whatever made them move: a performed score, a glTF animation or a BVH file."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from rigproof.contacts.events import Plant
from rigproof.kinematics.rotations import Floats

POP_DISTANCE_M = 0.02  # in one frame
POP_RATIO = 3.0  # against the frames on both sides


def slip(points: Floats, plants: Iterable[Plant]) -> Floats:
    """For one node's (frames, 3) path: how far it is from where each plant began, and 0 between plants."""
    distances = np.zeros(len(points))
    for plant in plants:
        held = slice(plant.first, plant.last + 1)
        distances[held] = np.linalg.norm(points[held] - points[plant.first], axis=-1)
    return distances


def pops(points: Floats) -> NDArray[np.bool_]:
    """For (frames, nodes, 3) paths: which nodes jump on their way into each frame."""
    moves = np.linalg.norm(np.diff(points, axis=0), axis=-1)
    popped = np.zeros(points.shape[:2], dtype=np.bool_)
    popped[2:-1] = (moves[1:-1] > POP_DISTANCE_M) & (moves[1:-1] > POP_RATIO * np.maximum(moves[:-2], moves[2:]))
    return popped
