"""The inside of any outlines, as trapezoids with level tops. One sweep serves holes, crossings and clipping.

Ear clipping would give fewer triangles, but it needs simple outlines, and artists' outlines cross themselves.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rigproof.errors import RigproofError
from rigproof.formats.stk import Ring

MAX_STEPS = 10_000_000  # edges looked at, in one drawing: each crossing of two costs a look at all that are beside them
TOUCH = 1e-7  # px


class TooIntricateError(RigproofError):
    """The drawing would take minutes, as a scribble does to fill."""


class Region(NamedTuple):
    rings: Sequence[Ring]
    rule: str = "nonzero"


class _Edge(NamedTuple):
    top: float
    bottom: float
    x_top: float
    slope: float
    winding: int
    region: int

    def x(self, y: float) -> float:
        return self.x_top + self.slope * (y - self.top)


Span = tuple[_Edge, _Edge]
Inside = Callable[[Sequence[bool]], bool]


class Filler:
    """Keeps count of the work done for one drawing."""

    def __init__(self) -> None:
        self._steps = 0

    def trapezoids(self, regions: Sequence[Region], inside: Inside = all) -> Iterator[Ring]:
        """Top left, bottom left, bottom right, top right. `inside` is told which of the regions a place lies in."""
        waiting = sorted(_edges(regions), reverse=True)
        levels = sorted({y for edge in waiting for y in (edge.top, edge.bottom)})
        active: list[_Edge] = []
        opened: dict[Span, float] = {}
        for y, next_level in pairwise(levels):
            active = [edge for edge in active if edge.bottom > y]
            while waiting and waiting[-1].top <= y:
                active.append(waiting.pop())
            while y < next_level:
                until = self._order(active, y, next_level)
                spans = {span: opened.pop(span, y) for span in _spans(active, regions, inside)}
                yield from _closed(opened, y)
                opened, y = spans, until
        yield from _closed(opened, levels[-1] if levels else 0.0)

    def _order(self, active: list[_Edge], top: float, bottom: float) -> float:
        """Sort the edges from left to right, and say down to where that order holds."""
        while True:
            self._steps += len(active)
            if self._steps > MAX_STEPS:
                raise TooIntricateError("its outlines cross one another too often to be filled")
            middle = (top + bottom) / 2
            active.sort(key=lambda edge: edge.x_top + edge.slope * (middle - edge.top))
            crossings = [
                y
                for left, right in pairwise(active)
                if left.slope != right.slope
                and top + TOUCH
                < (y := top + (right.x(top) - left.x(top)) / (left.slope - right.slope))
                < bottom - TOUCH
                and max(left.x(top) - right.x(top), left.x(bottom) - right.x(bottom)) > TOUCH
            ]
            if not crossings:
                return bottom
            bottom = min(crossings)


def _edges(regions: Sequence[Region]) -> Iterator[_Edge]:
    for index, region in enumerate(regions):
        for ring in region.rings:
            for start, end in pairwise((*ring, ring[0])):
                if start[1] != end[1]:
                    (x0, y0), (x1, y1), winding = (start, end, 1) if start[1] < end[1] else (end, start, -1)
                    yield _Edge(y0, y1, x0, (x1 - x0) / (y1 - y0), winding, index)


def _spans(active: list[_Edge], regions: Sequence[Region], inside: Inside) -> Iterator[Span]:
    windings, within, left = [0] * len(regions), [False] * len(regions), None
    for edge in active:
        winding = windings[edge.region] = windings[edge.region] + edge.winding
        within[edge.region] = bool(winding % 2 if regions[edge.region].rule == "evenodd" else winding)
        if inside(within):
            left = left or edge
        elif left:
            yield left, edge
            left = None


def _closed(spans: dict[Span, float], bottom: float) -> Iterator[Ring]:
    for (left, right), top in spans.items():
        corners = (left.x(top), top), (left.x(bottom), bottom), (right.x(bottom), bottom), (right.x(top), top)
        if bottom - top > TOUCH and max(corners[3][0] - corners[0][0], corners[2][0] - corners[1][0]) > TOUCH:
            yield corners


def stacked(trapezoids: Iterator[Ring]) -> list[Ring]:
    """Those that stand exactly on one another, joined into outlines."""
    piles: list[list[Ring]] = []
    by_bottom: dict[tuple[float, ...], list[Ring]] = {}
    for each in trapezoids:
        pile = by_bottom.pop(_level(each[0], each[3]), [])
        if not pile:
            piles.append(pile)
        pile.append(each)
        by_bottom[_level(each[1], each[2])] = pile
    return [
        (pile[0][0], *(each[1] for each in pile), *(each[2] for each in reversed(pile)), pile[0][3]) for pile in piles
    ]


def _level(left: Sequence[float], right: Sequence[float]) -> tuple[float, ...]:
    return round(left[0], 5), round(right[0], 5), round(left[1], 5)
