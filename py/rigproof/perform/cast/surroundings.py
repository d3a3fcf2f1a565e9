"""The stage and its props through a recording, as solids that a cast actor's skin is kept out of."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from rigproof.maths.arrays import Floats, units
from rigproof.maths.graph import Ints
from rigproof.maths.quaternions import to_matrix
from rigproof.maths.transforms import UP
from rigproof.perform.performance import Performance
from rigproof.perform.proofs.clearance import BOTTOMLESS, box_distance, local_distance, stage_boxes
from rigproof.perform.stage.item import ItemProp
from rigproof.perform.stage.seat import SeatProp

NUDGE_M = 1e-4  # by which a point is moved to find the way out
SAME_FLOOR_M = 1e-3
JUST_SUNK_M = 0.06  # what is farther below the top of a step is beside it
FACES = np.array([(0, 1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)], dtype=float)  # of a box, but its bottom

Distance = Callable[[Floats], Floats]  # from (3, ...) points in a solid's space to its surface; negative inside


class Solid(NamedTuple):
    distance: Distance
    low: Floats  # the corners of its box
    high: Floats
    top: float  # what may lie on it is at this height: a seat's is below its backrest
    node: int | None  # of a prop
    is_table: bool = False


class Deepest(NamedTuple):
    """Of some points in each frame. Where none is in anything, `depths` is not above 0."""

    depths: Floats  # (frames,)
    points: Floats  # (frames, 3)
    ways: Floats  # (frames, 3): the direction out
    each: Floats  # (frames, vertices): the depth of every point


def _by_one_face(solid: Solid, local: Floats) -> tuple[Floats, Floats]:
    """The distances of points to the one face of a solid's box by which they all leave it soonest, and its normal.

    An arm that hangs through a table's top is nearest to the upper or the under side, but neither would free it.
    """
    reaches = np.maximum(FACES * solid.low, FACES * solid.high).sum(axis=1)
    beyond = FACES @ local - reaches[:, None]  # (frames, faces, vertices)
    outside = beyond.max(axis=1, keepdims=True)
    distances = np.where(outside < 0.0, beyond, outside)
    best = distances.min(axis=2).argmax(axis=1)
    return distances[np.arange(len(local)), best], FACES[best]


class Surroundings:
    """Points are (frames, 3, vertices) in the world, and `frames` number them in the recording.

    `floors` are the heights of the lowest floor that the actor stands on, which is taken to have no edge.
    """

    def __init__(self, bare: Performance) -> None:
        self.bare, self.solids = bare, list[Solid]()
        for _, low, high in stage_boxes(bare.scene):
            self.solids.append(
                Solid(partial(box_distance, low=low, high=high), np.array(low), np.array(high), high[1], None)
            )
        for prop in bare.scene.props.values():
            (least, most), back = np.array(prop.bounds), prop.seat.back if isinstance(prop, SeatProp) else 0.0
            high, is_table = most + back * UP, isinstance(prop, ItemProp) and prop.shape == "table"
            self.solids.append(Solid(partial(local_distance, prop), least, high, most[1], prop.node, is_table))

    def deepest(self, points: Floats, frames: Ints, floors: Floats, climbs: float = 0.0) -> Deepest:
        """The way out of a step is up, and not back through its riser, where that is less than `climbs` metres."""
        rows = np.arange(len(points))
        found = points[rows, :, points[:, 1].argmin(axis=1)]
        deepest = Deepest(floors - found[:, 1], found, np.tile(UP, (len(points), 1)), floors[:, None] - points[:, 1])
        for solid, near, local, axes in self._met(points, frames, floors):
            distances = solid.distance(local.transpose(1, 0, 2))
            rises = np.where(distances < 0.0, solid.top - local[:, 1], -distances)
            is_low = (np.maximum(rises.max(axis=1), 0.0) < climbs) & (solid.low[1] <= BOTTOMLESS)
            distances[is_low] = -rises[is_low]
            is_across, faces = np.zeros_like(is_low), np.zeros((len(near), 3))
            if solid.is_table and climbs:
                is_across = (distances.min(axis=1) < 0.0) & (local[:, 1].max(axis=1) > solid.top)
                distances[is_across], faces[is_across] = _by_one_face(solid, local[is_across])
            own, depths = distances.argmin(axis=1), -distances.min(axis=1)
            place = local[rows[: len(near)], :, own].T[..., None]
            probes = place + NUDGE_M * np.eye(3)[:, None]
            ways = np.einsum("fij,fj->fi", axes, units(solid.distance(probes) - solid.distance(place)))
            ways[is_low], ways[is_across] = UP, np.einsum("fij,fj->fi", axes[is_across], faces[is_across])
            deeper = depths > deepest.depths[near]
            deepest.each[near] = np.maximum(deepest.each[near], -distances)
            for old, new in zip(deepest, (depths, points[near, :, own], ways), strict=False):
                old[near[deeper]] = new[deeper]
        return deepest

    def under(self, points: Floats, frames: Ints, floors: Floats, ceilings: Floats) -> Floats:
        """(frames, vertices): how far each point is below the top of what it is in, of tops below `ceilings`."""
        depths = floors[:, None] - points[:, 1]
        for solid, near, local, _ in self._met(points, frames, floors):
            down, inside = solid.top - local[:, 1], solid.distance(local.transpose(1, 0, 2)) < 0.0
            inside &= points[near, 1] + down < ceilings[near, None]
            depths[near] = np.maximum(depths[near], np.where(inside, down, -np.inf))
        return np.asarray(depths)

    def ground(self, points: Floats, floors: Floats) -> Floats:
        """(frames, vertices): the height of the floor or the step that each point is over, or has just sunk into."""
        heights, (x, y, z) = np.repeat(floors[:, None], points.shape[2], axis=1), points.transpose(1, 0, 2)
        for _, low, high, top, node, _ in self.solids:
            if node is None and top > floors.min():
                over = (low[0] <= x) & (x <= high[0]) & (low[2] <= z) & (z <= high[2]) & (y > top - JUST_SUNK_M)
                heights[over] = np.maximum(heights[over], top)
        return heights

    def _met(self, points: Floats, frames: Ints, floors: Floats) -> Iterator[tuple[Solid, Ints, Floats, Floats]]:
        """Each solid above the floor, the rows whose box meets its own, their points in its space, and its axes."""
        low, high = points.min(axis=2), points.max(axis=2)
        middles, halves = (low + high) / 2, (high - low) / 2
        for solid in self.solids:
            axes, origins = self._placed(solid.node, frames)
            own, size = np.einsum("fji,fj->fi", axes, middles - origins), np.einsum("fji,fj->fi", abs(axes), halves)
            meets = ((own + size > solid.low) & (own - size < solid.high)).all(axis=1)
            if len(near := np.flatnonzero(meets & (solid.high[1] + origins[:, 1] > floors + SAME_FLOOR_M))):
                yield solid, near, axes[near].mT @ (points[near] - origins[near, :, None]), axes[near]

    def _placed(self, node: int | None, frames: Ints) -> tuple[Floats, Floats]:
        if node is None:
            return np.broadcast_to(np.eye(3), (len(frames), 3, 3)), np.zeros((len(frames), 3))
        clip = self.bare.clip  # a prop's first node has no parent
        return to_matrix(clip.rotations[frames, node]), clip.translations[frames, node]
