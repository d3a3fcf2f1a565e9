"""The line along which a hand slides."""

from collections.abc import Sequence
from itertools import pairwise
from math import hypot
from typing import NamedTuple

from rigproof.maths.easing import clamp
from rigproof.maths.vectors import Vec, lerp, sub, unit
from rigproof.perform.score.score import Score


class OnRail(NamedTuple):
    point: Vec
    way: Vec  # of the rail there, from its first point to its last
    beyond: float  # metres past an end, seen from above


def rail_of(score: Score, along: str | Sequence[Vec]) -> Sequence[Vec]:
    """A named block stands for the middle of its top, along its longer side."""
    if not isinstance(along, str):
        return along
    if rail := next((rail for rail in score.stage.rails if rail.name == along), None):
        return rail.points
    block = next(block for block in (*score.stage.walls, *score.stage.scenery) if block.name == along)
    (west, east), (_, top), (north, south) = block.x, block.y, block.z
    if east - west > south - north:
        return (west, top, (north + south) / 2), (east, top, (north + south) / 2)
    return ((west + east) / 2, top, north), ((west + east) / 2, top, south)


def nearest_on(rail: Sequence[Vec], x: float, z: float) -> OnRail:
    """Seen from above."""
    found = []
    for index, (start, end) in enumerate(pairwise(rail)):
        way = sub(end, start)
        run = max(hypot(way[0], way[2]), 1e-9)
        gone = ((x - start[0]) * way[0] + (z - start[2]) * way[2]) / run
        point = lerp(start, end, clamp(gone / run, 0.0, 1.0))
        beyond = max(0.0, -gone * (index == 0), (gone - run) * (index == len(rail) - 2))
        found.append((hypot(point[0] - x, point[2] - z), OnRail(point, unit(way), beyond)))
    return min(found)[1]
