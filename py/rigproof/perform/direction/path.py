"""A smooth path through a list of spots, and how far along it a walker has come."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, compress, pairwise
from math import dist

from rigproof.maths.easing import smoothstep
from rigproof.perform.score.fields import Spot

PIECES = 12  # straight segments between each two spots


class Route:
    def __init__(self, spots: Sequence[Spot], curved: bool = True) -> None:
        is_new = [dist(*pair) > 1e-6 for pair in pairwise(spots)]
        distinct = [spots[0], *compress(spots[1:], is_new)]
        pieces = PIECES if curved and len(distinct) > 2 else 1
        self.points = _curve(distinct) if pieces > 1 else distinct
        self.distances = list(accumulate((dist(*pair) for pair in pairwise(self.points)), initial=0.0))
        self.length = self.distances[-1]
        self.marks = [self.distances[pieces * count] for count in accumulate(is_new, initial=0)]  # metres to each spot
        self.travelled = 0.0

    def ahead(self, metres: float) -> list[Spot]:
        """The next stretch, from the spot that leads the walker."""
        start, end = self.travelled, self.travelled + metres
        between = self.points[bisect_right(self.distances, start) : bisect_right(self.distances, end)]
        return [self.at(start), *between, self.at(end)]

    def at(self, distance: float) -> Spot:
        if distance >= self.length:
            return self.points[-1]
        index = bisect_right(self.distances, distance) - 1
        (x, z), (next_x, next_z) = self.points[index : index + 2]
        fraction = (distance - self.distances[index]) / (self.distances[index + 1] - self.distances[index])
        return x + (next_x - x) * fraction, z + (next_z - z) * fraction

    def lead(self, walker: Spot, by: float) -> tuple[Spot, float]:
        """The spot that leads a walker by `by` metres, and the length of the way beyond it. It never moves back."""
        for _ in range(4):
            gap = dist(walker, self.at(self.travelled))
            self.travelled = min(self.length, self.travelled + max(0.0, by - gap))
        return self.at(self.travelled), self.length - self.travelled


def _curve(spots: Sequence[Spot]) -> list[Spot]:
    """A cubic spline. The tangent at each spot is parallel to the line between its neighbours, so it cannot loop."""
    padded = [spots[0], *spots, spots[-1]]
    points = [spots[0]]
    for before, start, end, after in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        stretch = dist(start, end)
        leaving, arriving = stretch / (dist(before, start) + stretch), stretch / (stretch + dist(end, after))
        for piece in range(1, PIECES + 1):
            t = piece / PIECES
            blend, out, back = smoothstep(t), leaving * t * (1 - t) ** 2, arriving * t * t * (t - 1)
            x, z = (
                start[i] + (end[i] - start[i]) * blend + (end[i] - before[i]) * out + (after[i] - start[i]) * back
                for i in (0, 1)
            )
            points.append((x, z))
    return points
