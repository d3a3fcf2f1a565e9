"""What a walker has to go round, seen from above: walls, ledges, doors, props and actors who stand still."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise, product
from math import dist, hypot, inf
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rigproof.maths.easing import beside, clamp, relative
from rigproof.perform.actor.state import ActorState
from rigproof.perform.locomotion.crowd import half_width
from rigproof.perform.scene import Scene
from rigproof.perform.score.fields import Span, Spot
from rigproof.perform.stage.door import THICKNESS, DoorProp
from rigproof.perform.stage.footprint import Footprint
from rigproof.perform.stage.terrain import NO_FLOOR, Terrain
from rigproof.perform.stepper import State, crowd_of

WALKING = 0.12  # metres a second above which an actor is dodged, and no longer walked round
FLUSH_M = 0.02  # what is no higher than this above the floor is walked over
ASIDE_M = 1e-3  # each side of a floor's edge, where the heights are compared
FINEST_M = 0.05  # to which the end of a ledge beside a ramp is found
SAME_M = 1e-4
EDGE, HIGH_STEP = "the edge of the floor", "a step higher than the {:.2f} m that it can climb"


class Room(NamedTuple):
    """From the middle of a walker's way to a thing, in half widths of the walker."""

    free: float  # with less, the way is in need of a detour
    least: float  # on a detour
    easy: float  # on a detour, where there is room


WALL, LEDGE, THING = Room(0.85, 1.0, 1.4), Room(0.4, 0.6, 1.3), Room(1.05, 1.25, 1.8)


class Obstacle(NamedTuple):
    name: str  # of an actor or a prop. Of the stage, words for a message.
    room: Room
    outline: Footprint  # round all of its parts
    parts: Sequence[Footprint]
    is_fixed: bool = False  # it belongs to the stage


_STAGES = WeakKeyDictionary[Terrain, dict[float, list[Obstacle]]]()  # by the height that a walker climbs


class Walker(NamedTuple):
    half_width: float
    swing: float  # metres more that a long body takes round a corner
    height: float  # under which it cannot pass
    terrain: Terrain
    spots: Sequence[Spot]  # that it is at or is sent to. It may pass a thing as closely as these lie to it.

    @classmethod
    def of(cls, scene: Scene, who: str, spots: Sequence[Spot]) -> "Walker":
        plan = scene.plans[who]
        swing = max(0.0, plan.locomotion.turn_radius - half_width(plan))
        return cls(half_width(plan), swing, 1.8 * plan.hip_height, scene.terrain, spots)

    def meets(self, obstacle: Obstacle, start: Spot, end: Spot, room: float) -> bool:
        """On the straight way between two spots, with `room` half widths to its side."""
        outline, needed = obstacle.outline, room * self.half_width
        if gap_to_way((outline.x, outline.z), start, end) > needed + outline.half_width + outline.half_depth:
            return False
        return any(self._meets(part, start, end, needed) for part in obstacle.parts)

    def is_crowded(self, obstacle: Obstacle, spot: Spot) -> bool:
        """Is it too near to a spot for the walker to pass there?"""
        room = obstacle.room.least * self.half_width
        return obstacle.outline.covers(*spot, room) and any(
            part.covers(*spot, room) and self.is_level_with(part, spot) for part in obstacle.parts
        )

    def is_level_with(self, part: Footprint, spot: Spot) -> bool:
        """A lintel is above a walker, and a wall under a terrace is below."""
        floor = self.terrain.height(*spot)
        return floor == NO_FLOOR or (part.top > floor + FLUSH_M and part.bottom < floor + self.height)

    def _meets(self, part: Footprint, start: Spot, end: Spot, needed: float) -> bool:
        if part.is_round:
            corners, needed = [(part.x, part.z)], needed + part.half_width
        elif (crossing := _crossing(part, start, end)) and self.is_level_with(part, crossing):
            return True
        else:
            corners = corners_of(part, 0.0)
        for corner in corners:
            nearest = nearest_on_way(corner, start, end)
            is_near = (gap := dist(corner, nearest)) < needed and self.is_level_with(part, nearest)
            if is_near and all(gap < dist(corner, spot) - SAME_M for spot in self.spots):
                return True
        return False


def nearest_on_way(spot: Spot, start: Spot, end: Spot) -> Spot:
    x, z = end[0] - start[0], end[1] - start[1]
    fraction = clamp(((spot[0] - start[0]) * x + (spot[1] - start[1]) * z) / (x * x + z * z or 1.0), 0.0, 1.0)
    return start[0] + fraction * x, start[1] + fraction * z


def gap_to_way(spot: Spot, start: Spot, end: Spot) -> float:
    return dist(spot, nearest_on_way(spot, start, end))


def corners_of(box: Footprint, margin: float) -> list[Spot]:
    left, ahead = box.half_width + margin, box.half_depth + margin
    return [beside(box.x, box.z, box.yaw, side * left, end * ahead) for side in (-1, 1) for end in (-1, 1)]


def _crossing(box: Footprint, start: Spot, end: Spot) -> Spot | None:
    """Where a straight way enters a box. A way that begins inside it may leave."""
    first, last = (relative(x - box.x, z - box.z, box.yaw) for x, z in (start, end))
    enter, leave = -inf, inf
    for half, origin, goal in zip((box.half_width, box.half_depth), first, last, strict=True):
        if abs(goal - origin) > 1e-12:
            near, far = sorted(((-half - origin) / (goal - origin), (half - origin) / (goal - origin)))
            enter, leave = max(enter, near), min(leave, far)
        elif abs(origin) > half:
            return None
    if not 0.0 <= enter <= min(leave, 1.0):
        return None
    return start[0] + enter * (end[0] - start[0]), start[1] + enter * (end[1] - start[1])


def stage_obstacles(scene: Scene, who: str) -> list[Obstacle]:
    """The walls, and each edge at which the floor ends or changes by more than this actor can climb."""
    known, climb = _STAGES.setdefault(scene.terrain, {}), scene.plans[who].locomotion.climb
    if climb not in known:
        walls = [
            (f'the wall "{wall.name}"' if wall.name else "a wall", WALL, _box(wall.x, wall.z, wall.y))
            for wall in scene.stage.walls
        ]
        ledges = [(name, LEDGE, box) for name, box in _ledges(scene, climb)]
        known[climb] = [Obstacle(name, room, box, (box,), is_fixed=True) for name, room, box in walls + ledges]
    return known[climb]


def _box(x: Span, z: Span, y: Span) -> Footprint:
    return Footprint(sum(x) / 2, sum(z) / 2, 0.0, (x[1] - x[0]) / 2, (z[1] - z[0]) / 2, *y)


def _ledges(scene: Scene, climb: float) -> Iterator[tuple[str, Footprint]]:
    spans = [(floor.x, floor.z) for floor in scene.stage.floors]
    for own, axis in product(spans, (0, 1)):
        for across in own[1 - axis]:
            beside_it = (other[axis] for other in spans if other[1 - axis][0] <= across <= other[1 - axis][1])
            cuts = sorted({clamp(cut, *own[axis]) for span in beside_it for cut in span})
            name_at = partial(_ledge_at, scene.terrain, climb, axis, across)
            pieces = (piece for low, high in pairwise(cuts) for piece in _pieces(name_at, low, high))
            for name, run in groupby(pieces, key=lambda piece: piece[0]):
                ends = [end for _, *both in run for end in both]
                along, line = (ends[0], ends[-1]), (across, across)
                if name:
                    yield name, _box(line, along, (-inf, inf)) if axis else _box(along, line, (-inf, inf))


def _ledge_at(terrain: Terrain, climb: float, axis: int, across: float, along: float) -> str:
    """Empty where one can step across."""
    sides = (across - ASIDE_M, across + ASIDE_M)
    low, high = sorted(terrain.height(side, along) if axis else terrain.height(along, side) for side in sides)
    return EDGE if low == NO_FLOOR else HIGH_STEP.format(climb) if high - low > climb + SAME_M else ""


def _pieces(name_at: Callable[[float], str], low: float, high: float) -> list[tuple[str, float, float]]:
    """Beside a ramp, a ledge begins part of the way along an edge."""
    middle = (low + high) / 2
    if high - low < FINEST_M or name_at(low + ASIDE_M) == name_at(middle) == name_at(high - ASIDE_M):
        return [(name_at(middle), low, high)]
    return _pieces(name_at, low, middle) + _pieces(name_at, middle, high)


def prop_obstacles(state: State) -> Iterator[Obstacle]:
    """A door that swings, or that a hand is on, is left out: it may be anywhere by the time that the walker is."""
    in_hand = {hand.prop for actor in state.actors.values() for hand in actor.hands} if state.scene.doors else ()
    for name, prop in state.scene.props.items():
        own = state.props[name]
        if not isinstance(prop, DoorProp):
            if footprint := prop.footprint(own):
                yield Obstacle(name, THING, footprint, (footprint,))
        elif own.stuck and name not in in_hand:
            yaw, half = prop.yaw(own.angle), prop.width / 2
            x, z = beside(*prop.door.hinge, yaw, 0.0, half)
            leaf = Footprint(x, z, yaw, THICKNESS / 2, half, prop.bottom, prop.bottom + prop.height)
            yield Obstacle(name, WALL, leaf, (leaf,))


def is_walking(actor: ActorState) -> bool:
    """Or setting off."""
    return max(hypot(*actor.velocity), actor.pace) >= WALKING


def actor_obstacles(state: State, who: str, within: float) -> Iterator[Obstacle]:
    """Those who stand, sit or lie within so many metres. Who is farther off may have left by then."""
    crowd, own = crowd_of(state), state.actors[who]
    for name in crowd.near(who, own.x, own.z, within):
        actor = state.actors[name]
        if not is_walking(actor):
            parts = crowd.parts(name)
            spots = [(*relative(part.x - actor.x, part.z - actor.z, actor.heading), part.half_width) for part in parts]
            left, ahead = (
                (min(spot[axis] - spot[2] for spot in spots), max(spot[axis] + spot[2] for spot in spots))
                for axis in (0, 1)
            )
            box = _box(left, ahead, (min(part.bottom for part in parts), max(part.top for part in parts)))
            x, z = beside(actor.x, actor.z, actor.heading, box.x, box.z)
            yield Obstacle(name, THING, box._replace(x=x, z=z, yaw=actor.heading), parts)
