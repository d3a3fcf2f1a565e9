"""The shortest way round obstacles: A* over their corners.

An obstacle's corners join the search only once it has been found in the way, so the cost depends on what lies between
the two spots and not on the size of the stage.
"""

from collections.abc import Sequence
from heapq import heappop, heappush
from math import dist
from typing import NamedTuple

from rigproof.perform.direction.obstacles import Obstacle, Walker, corners_of
from rigproof.perform.score.fields import Spot
from rigproof.perform.stage.terrain import NO_FLOOR

SQUEEZE_M = 0.4  # a corner is passed closely only where that saves this much of the way
MOST_TRIES = 20_000  # straight stretches, after which it is taken that there is no way


class Way(NamedTuple):
    spots: list[Spot]  # after the start, and with the end
    blocker: Obstacle | None = None  # where there is no way. The spots then lead up to it.


def find_way(walker: Walker, obstacles: Sequence[Obstacle], start: Spot, end: Spot) -> Way:
    """With no way, it is the one that only a door, a prop or an actor closes; failing that, a straight one."""
    if spots := _search(walker, obstacles, start, end):
        return Way(spots)
    fixed = [obstacle for obstacle in obstacles if obstacle.is_fixed]
    spots = (_search(walker, fixed, start, end) if len(fixed) < len(obstacles) else None) or [end]
    stretches = zip([start, *spots], spots, strict=False)
    return Way(spots, next(filter(None, (_first_met(walker, obstacles, *each) for each in stretches)), None))


def _first_met(walker: Walker, obstacles: Sequence[Obstacle], start: Spot, end: Spot) -> Obstacle | None:
    met = [each for each in obstacles if walker.meets(each, start, end, each.room.least)]
    while (
        len(met) > 1 and dist(start, end) > walker.half_width
    ):  # halve the way, keeping the half where it is first met
        middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        sooner = [each for each in met if walker.meets(each, start, middle, each.room.least)]
        met, start, end = (sooner, start, middle) if sooner else (met, middle, end)
    return met[0] if met else None


def _search(walker: Walker, obstacles: Sequence[Obstacle], start: Spot, end: Spot) -> list[Spot] | None:
    """A stretch is tested only when it is the most promising."""
    if start == end:
        return [end]
    if _is_out_of_bounds(walker, obstacles, end):
        return None
    tolls, reached = {end: 0.0}, {start: (0.0, start)}  # of each corner; and its cost with the spot before it
    queue, known, unknown = [(0.0, dist(start, end), start, end)], list[Obstacle](), list(obstacles)

    def offer(origin: Spot, corner: Spot) -> None:
        cost = reached[origin][0] + dist(origin, corner) + tolls[corner]
        heappush(queue, (round(cost + dist(corner, end), 9), cost, origin, corner))

    for _ in range(MOST_TRIES):
        while queue and queue[0][3] in reached and queue[0][1] >= reached[queue[0][3]][0] - 1e-9:
            heappop(queue)
        if not queue:
            break
        _, cost, origin, corner = heappop(queue)
        if any(walker.meets(each, origin, corner, each.room.least) for each in known):
            continue
        met = [each for each in unknown if walker.meets(each, origin, corner, each.room.least)]
        met = met or [each for each in unknown if corner != end and walker.is_crowded(each, corner)]
        for obstacle in met:
            known.append(obstacle)
            unknown.remove(obstacle)
            for spot, toll in _corners(walker, obstacle):
                if spot not in tolls:
                    tolls[spot] = toll
                    for each in reached:
                        offer(each, spot)
        if met or (corner != end and any(walker.is_crowded(each, corner) for each in known)):
            continue
        reached[corner] = cost, origin
        if corner == end:
            spots = [end]
            while (before := reached[spots[-1]][1]) != start:
                spots.append(before)
            return spots[::-1]
        for spot in tolls:
            offer(corner, spot)
    return None


def _is_out_of_bounds(walker: Walker, obstacles: Sequence[Obstacle], spot: Spot) -> bool:
    """Off the floor or inside a box. The search would try every corner before it found that out."""
    boxes = (each.outline for each in obstacles if each.parts == (each.outline,))
    return walker.terrain.height(*spot) == NO_FLOOR or any(
        box.covers(*spot) and walker.is_level_with(box, spot) for box in boxes
    )


def _corners(walker: Walker, obstacle: Obstacle) -> list[tuple[Spot, float]]:
    _, least, easy = (room * walker.half_width for room in obstacle.room)
    wide = [(spot, 0.0) for spot in corners_of(obstacle.outline, easy + walker.swing)]
    return wide + [(spot, SQUEEZE_M) for spot in corners_of(obstacle.outline, 1.02 * least)]
