"""What objects and seats have in common: a size, a place, and a top that other things can rest on."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import atan2, inf
from typing import Any, NamedTuple

from rigproof.errors import ArgumentError
from rigproof.maths.vectors import Vec
from rigproof.perform.score.fields import AXES, Spot
from rigproof.perform.score.props import Sized, Standing
from rigproof.perform.stage.footprint import Footprint
from rigproof.perform.stage.prop import Prop, PropState
from rigproof.perform.stage.terrain import NO_FLOOR, Terrain

HIGHEST_TOP = 1.5  # metres above the floor: a place given as [x, z] is on a table, and not on a roof


class Support(NamedTuple):
    height: float
    name: str  # a prop's, or "floor" for any part of the stage


@dataclass(frozen=True)
class Furnishing(Prop[PropState]):
    """Its node is at the middle of its base, and its handle at the middle of its top."""

    size: Vec
    base: Vec  # where it starts
    yaw: float

    def top(self, state: PropState) -> Footprint | None:
        """What another thing can rest on."""
        return self.footprint(state)

    def approach(self, state: PropState) -> Spot:
        x, _, z = self.locate(state)
        return x, z

    def push_out(self, state: PropState, x: float, z: float, radius: float, low: float, high: float) -> Spot:
        own = self.footprint(state)
        return (0.0, 0.0) if own is None or own.top <= low or own.bottom >= high else own.push_out(x, z, radius)


def size_of(name: str, described: Sized) -> Vec:
    if described.size is None:
        raise ArgumentError(f'the model of "{name}" is not loaded: pass the score through `load_files`')
    return described.size


def yaw_of(described: Standing) -> float:
    facing, (x, z) = described.facing, described.spots[0]
    if isinstance(facing, str):
        return atan2(*AXES[facing])
    return atan2(facing[0] - x, facing[1] - z) if isinstance(facing, tuple) else facing


def on_the_floor(described: Standing, terrain: Terrain) -> Vec:
    if len(described.position) == 3:
        return described.position
    x, z = described.position
    return x, 0.0 if (floor := terrain.height(x, z)) == NO_FLOOR else floor, z


def tops_of(
    props: Mapping[str, Prop[Any]], states: Mapping[str, Any], but: str = ""
) -> Iterator[tuple[str, Footprint]]:
    for name, prop in props.items():
        if name != but and isinstance(prop, Furnishing) and (top := prop.top(states[name])):
            yield name, top


def support_under(
    terrain: Terrain, tops: Iterable[tuple[str, Footprint]], x: float, z: float, below: float | None = None
) -> Support:
    """The highest thing at a spot that is not above `below`. Past the edge of the stage it is the land."""
    floor = terrain.height(x, z)
    floor = terrain.land if floor == NO_FLOOR else floor
    below = floor + HIGHEST_TOP if below is None else below
    ledges = (top for west, east, north, south, top in terrain.ledges if west <= x <= east and north <= z <= south)
    found = [Support(max(floor, max((top for top in ledges if top <= below), default=-inf)), "floor")]
    found += [Support(top.top, name) for name, top in tops if top.top <= below and top.covers(x, z)]
    return max(found)
