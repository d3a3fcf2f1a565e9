"""Floors that rise: a flight of stairs is level treads, and a ramp is one plane."""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

from rigproof.maths.easing import clamp, mix
from rigproof.perform.score.score import Floor

BOARD_RISE = 0.008  # metres from one board of a ramp to the next: it is drawn within half of this
MAX_RAMP_BOARDS = 250


class Ramp(NamedTuple):
    west: float
    east: float
    north: float
    south: float
    along_x: bool
    first: float  # its height at the west or the north end
    last: float

    @classmethod
    def of(cls, floor: Floor) -> "Ramp":
        ends = floor.top, floor.top if floor.rises_to is None else floor.rises_to
        return cls(*floor.x, *floor.z, "x" in floor.towards, *(ends if "+" in floor.towards else (ends[1], ends[0])))

    @property
    def slope(self) -> float:
        return abs(self.last - self.first) / (self.east - self.west if self.along_x else self.south - self.north)

    def covers(self, x: float, z: float, margin: float) -> bool:
        return self.west - margin <= x <= self.east + margin and self.north - margin <= z <= self.south + margin

    def height(self, x: float, z: float) -> float:
        at, low, high = (x, self.west, self.east) if self.along_x else (z, self.north, self.south)
        return mix(self.first, self.last, clamp((at - low) / (high - low), 0.0, 1.0))


def is_ramp(floor: Floor) -> bool:
    return floor.rises_to is not None and floor.steps is None


def treads(floor: Floor, board_rise: float = BOARD_RISE) -> list[Floor]:
    """As level floors: itself, its steps, or the narrow boards that show a ramp."""
    if floor.rises_to is None:
        return [floor]
    rise, axis = floor.rises_to - floor.top, floor.towards[1]
    count = floor.steps or min(MAX_RAMP_BOARDS, ceil(rise / board_rise))
    low, high = getattr(floor, axis)[:: 1 if "+" in floor.towards else -1]
    pieces = []
    for step in range(count):
        first, last = sorted(mix(low, high, (step + end) / count) for end in (0, 1))
        up = rise * (step + (1.0 if floor.steps else 0.5)) / count
        level = replace(floor, top=floor.top + up, thickness=floor.thickness + up, rises_to=None, steps=None)
        pieces.append(replace(level, x=(first, last)) if axis == "x" else replace(level, z=(first, last)))
    return pieces
