"""An object as a prop. `perform/carry/` moves it, once the hands have moved."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import atan2, prod
from typing import Any, NamedTuple, Self

from rigproof.maths.vectors import FORWARD, IDENTITY, ZERO, Quat, Vec, add, from_euler, lerp, rotate, slerp
from rigproof.model import Solid
from rigproof.perform.actor.state import Contact, Copyable
from rigproof.perform.score.props import Item, Shape
from rigproof.perform.stage.footprint import Footprint
from rigproof.perform.stage.furnishing import Furnishing, on_the_floor, size_of, support_under, tops_of, yaw_of
from rigproof.perform.stage.prop import Prop
from rigproof.perform.stage.shapes import BOWL_FILL, COLOURS, item_solids
from rigproof.perform.stage.terrain import Terrain

DENSITY = 120.0  # kilograms for each cubic metre of its box, where the score gives no mass
MAX_GUESSED_KG = 20.0
NUDGED_KG = 8.0  # the most that a nose can shift
RESTS_WITHIN = 0.01  # metres: a height that is typed this near to a support means that support

Pose = tuple[Vec, Quat]


class Grip(NamedTuple):
    """Of one hand or mouth, in the object's space."""

    actor: str
    limb: str
    point: Vec
    rotation: Quat  # of the hand
    facing: float  # the holder's heading
    ahead: float  # metres from the holder's chest to the object's middle, as it is carried
    closed: bool = False  # until then, the hand is on its way


@dataclass
class ItemState(Copyable):
    position: Vec
    rotation: Quat
    on: str = ""  # what it rests on: "floor", a prop, or nothing while it is held or falls
    velocity: Vec = ZERO  # metres a second
    grips: tuple[Grip, ...] = ()  # it follows the first that is closed
    wanted: Pose = (ZERO, IDENTITY)  # where its holders mean it to be
    move: tuple[str, int] = ("", 0)  # the actor and the take of the goal that is moving it
    start: Pose = (ZERO, IDENTITY)  # of that move, in that actor's heading space
    progress: float = 0.0  # of that move, from 0 to 1
    level: tuple[float, float] = (0.0, 0.0)  # a spring: the height at which it is carried
    riding: Pose | None = None  # in the space of an object that it rests on

    @property
    def held(self) -> list[Grip]:
        return [grip for grip in self.grips if grip.closed]

    @property
    def yaw(self) -> float:
        x, _, z = rotate(self.rotation, FORWARD)
        return atan2(x, z)

    def is_held_by(self, actor: str) -> bool:
        own = [grip.closed for grip in self.grips if grip.actor == actor]
        return bool(own) and all(own)


@dataclass(frozen=True)
class ItemProp(Furnishing[ItemState]):
    item: Item
    shape: Shape
    mass: float
    support: str = ""  # that it starts on

    @classmethod
    def of(cls, name: str, item: Item, node: int, terrain: Terrain) -> Self:
        """On the floor. `stacked` then puts it on whatever else is there."""
        size, base = size_of(name, item), on_the_floor(item, terrain)
        bounds = (-size[0] / 2, 0.0, -size[2] / 2), (size[0] / 2, size[1], size[2] / 2)
        mass = mass_of(item)
        return cls(name, node, node + 1, bounds, (), size, base, yaw_of(item), item, item.shape or "box", mass)

    @property
    def is_round(self) -> bool:
        return self.shape in ("bowl", "ball")

    @property
    def handle_height(self) -> float:
        return self.size[1] * (BOWL_FILL if self.shape == "bowl" else 1.0)

    def nodes(self) -> list[tuple[str, int, Vec]]:
        return [(self.name, -1, self.base), (f"{self.name}_top", self.node, (0.0, self.handle_height, 0.0))]

    def solids(self) -> list[Solid]:
        return item_solids(self.shape, self.size, self.item.colour or COLOURS[self.shape], self.node, self.name)

    def start(self) -> ItemState:
        return ItemState(self.base, from_euler(self.yaw), self.support)

    def between(self, before: ItemState, after: ItemState, fraction: float) -> ItemState:
        state = before.copy()
        if (before.position, before.rotation) != (after.position, after.rotation):
            state.position = lerp(before.position, after.position, fraction)
            state.rotation = slerp(before.rotation, after.rotation, fraction)
        return state

    def nudge(self, state: ItemState, velocity: Vec) -> list[Contact]:
        """A light one slides or rolls off."""
        if state.on and not state.held and self.mass <= NUDGED_KG:
            state.velocity = velocity[0], 0.0, velocity[2]
        return []

    def origin(self, state: ItemState) -> Vec:
        return state.position

    def rotations(self, state: ItemState) -> list[Quat]:
        return [state.rotation] * 2

    def locate(self, state: ItemState) -> Vec:
        return add(state.position, rotate(state.rotation, (0.0, self.handle_height, 0.0)))

    def outline_at(self, position: Vec, yaw: float) -> Footprint:
        (x, y, z), (width, height, depth) = position, self.size
        return Footprint(x, z, yaw, width / 2, depth / 2, y, y + height, self.is_round)

    def footprint(self, state: ItemState) -> Footprint | None:
        return self.outline_at(state.position, state.yaw) if state.on else None

    def top(self, state: ItemState) -> Footprint | None:
        own = None if self.shape == "ball" else self.footprint(state)
        return own and own._replace(top=own.bottom + self.handle_height)


def mass_of(item: Item) -> float:
    return item.mass or min(DENSITY * prod(item.size or ZERO), MAX_GUESSED_KG)


def stacked(props: Mapping[str, Prop[Any]], terrain: Terrain) -> dict[str, Prop[Any]]:
    """Each object on what is under it. The widest are set down first, so the order in the score does not matter."""
    done = {name: prop for name, prop in props.items() if not isinstance(prop, ItemProp)}
    items = [prop for prop in props.values() if isinstance(prop, ItemProp)]
    for prop in sorted(items, key=lambda each: -each.size[0] * each.size[2]):
        (x, y, z), is_typed = prop.base, len(prop.item.position) == 3
        tops = tops_of(done, {name: each.start() for name, each in done.items()})
        height, on = support_under(terrain, tops, x, z, y + RESTS_WITHIN if is_typed else None)
        y, on = (y, "") if is_typed and y > height + RESTS_WITHIN else (height, on)
        done[prop.name] = replace(prop, base=(x, y, z), support=on, outline=((x, y, z), (x, y + prop.size[1], z)))
    return {name: done[name] for name in props}
