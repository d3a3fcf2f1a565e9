"""A seat as a prop. It never moves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from rigproof.maths.easing import beside
from rigproof.maths.vectors import Quat, Vec, add, from_euler, rotate
from rigproof.model import Box
from rigproof.perform.actor.state import Copyable
from rigproof.perform.score.fields import Spot
from rigproof.perform.score.props import Seat
from rigproof.perform.stage.footprint import Footprint
from rigproof.perform.stage.furnishing import Furnishing, on_the_floor, size_of, yaw_of
from rigproof.perform.stage.shapes import COLOURS, backrest, on_legs
from rigproof.perform.stage.terrain import Terrain


@dataclass
class SeatState(Copyable):
    pass


@dataclass(frozen=True)
class SeatProp(Furnishing[SeatState]):
    """`bounds` end at the sitting surface."""

    seat: Seat
    ground: Footprint

    @classmethod
    def of(cls, name: str, seat: Seat, node: int, terrain: Terrain) -> Self:
        (width, height, depth), base, yaw = size_of(name, seat), on_the_floor(seat, terrain), yaw_of(seat)
        bounds = (-width / 2, 0.0, -depth / 2), (width / 2, height, depth / 2)
        corners = ((x * width / 2, y, z * depth / 2) for x in (-1, 1) for y, z in ((0.0, 1), (height + seat.back, -1)))
        outline = tuple(add(base, rotate(from_euler(yaw), corner)) for corner in corners)
        ground = Footprint(base[0], base[2], yaw, width / 2, depth / 2, base[1], base[1] + height)
        size = width, height, depth
        return cls(name, node, node + 1, bounds, outline, size, base, yaw, seat, ground)

    @property
    def back_depth(self) -> float:
        return min(self.seat.back_depth, self.size[2] / 2) if self.seat.back else 0.0

    @cached_property
    def backrest(self) -> Footprint:
        x, z = beside(*self.ground[:3], 0.0, (self.back_depth - self.size[2]) / 2)
        return self.ground._replace(x=x, z=z, half_depth=self.back_depth / 2, top=self.ground.top + self.seat.back)

    def nodes(self) -> list[tuple[str, int, Vec]]:
        return [(self.name, -1, self.base), (f"{self.name}_top", self.node, (0.0, self.size[1], 0.0))]

    def solids(self) -> list[Box]:
        painted = self.seat.colour or COLOURS["seat"], self.node, self.name
        back = backrest(self.size, self.seat.back, self.back_depth, *painted) if self.seat.back else []
        return on_legs(self.size, *painted) + back

    def start(self) -> SeatState:
        return SeatState()

    def push_out(self, state: SeatState, x: float, z: float, radius: float, low: float, high: float) -> Spot:
        if self.ground.top <= low < self.backrest.top:
            return self.backrest.push_out(x, z, radius)
        return super().push_out(state, x, z, radius, low, high)

    def rotations(self, state: SeatState) -> list[Quat]:
        return [from_euler(self.yaw)] * 2

    def locate(self, state: SeatState) -> Vec:
        return self.base[0], self.ground.top, self.base[2]

    def footprint(self, state: SeatState) -> Footprint:
        return self.ground
