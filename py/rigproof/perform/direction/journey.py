"""One walk, from tick to tick. It keeps to the curve that was asked for until something is in the way."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise
from math import dist, hypot
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rigproof.maths.easing import beside
from rigproof.perform.direction.dodging import Dodge, dodge
from rigproof.perform.direction.obstacles import (
    WALKING,
    Obstacle,
    Walker,
    actor_obstacles,
    prop_obstacles,
    stage_obstacles,
)
from rigproof.perform.direction.path import Route
from rigproof.perform.direction.wayfinding import find_way
from rigproof.perform.score.fields import Spot
from rigproof.perform.stage.terrain import Terrain
from rigproof.perform.stepper import State

LEAD = 0.45  # metres, before `scale`, that a walker's goal runs ahead of it along its route
RUNNING_LEAD_SECONDS = 0.25  # a runner looks this much farther ahead
LOOK_EVERY = 8  # ticks between looks at what lies ahead
SETTING_OFF, BRISK = 15, 0.9  # ticks in which a walker gets going, unless it is already faster than this, in m/s
NOTICE = (1.0, 0.9)  # metres, and seconds of its way: how far ahead it minds those who stand there
LOOK_AHEAD_M = 8.0  # for props and doors that have been moved into its way since it set off
RETRY_M = 0.5  # that a dragged body goes before it looks again for a way that it did not find
BRAKING_SECONDS = 0.25  # of its way, which a walker takes to stop
TOE_ROOM = 0.24  # metres, before `scale`, that it leaves before a prop which it cannot get round


class Aim(NamedTuple):
    to: Spot
    beyond: float  # metres of the way after it
    pace: float = 1.0  # the fraction of its speed: 0 while it waits


# By stage: the last goal to which there was no way, from where, and why. Such a search is the slowest kind.
_DEAD_ENDS = WeakKeyDictionary[Terrain, tuple[object, Spot, Obstacle | None]]()


class Journey:
    """`spots` begin with the walker's own. The `doors` are left out of its plans until it is near them."""

    def __init__(self, who: str, spots: Sequence[Spot], doors: Collection[str] = ()) -> None:
        self.who, self.doors, self.route = who, doors, Route(spots)
        self.stops = list(spots[1:])  # that it has yet to pass
        self.length = self.route.length  # with the detours so far
        self.blocker: Obstacle | None = None  # of which it knows no way round
        self.blocked_by = ""  # that, or what it has come to a stand against
        self._ticks, self._strayed, self._gone = 0, False, 0.0
        self._dodge = Dodge()
        self._marks = self.route.marks[1:]  # metres along the route to each stop
        self._obstacles: list[Obstacle] = []

    def aim(self, state: State, speed: float) -> Aim:
        """Call it once a tick, with the speed at which the walker means to go."""
        actor, plan = state.actors[self.who], state.scene.plans[self.who]
        here = actor.x, actor.z
        lead = LEAD * plan.scale + RUNNING_LEAD_SECONDS * hypot(*actor.velocity) * actor.flight[0]
        while len(self.stops) > 1 and self._marks[0] <= self.route.travelled:
            del self.stops[0], self._marks[0]
        if self._ticks % LOOK_EVERY == 0:
            self._look(state, here, speed, lead)
        self._ticks += 1
        to, beyond = self.route.lead(here, lead)
        if _must_wait(state, self.who, self.blocker):
            return Aim(to, beyond, 0.0)
        is_open = partial(_is_open, state, self.who, self._obstacles)
        if self._minds_others(state):
            self._dodge = self._dodge.eased(dodge(state, self.who, to, dist(here, to) + beyond, speed, is_open))
        self._strayed |= self._dodge.swerve != 0.0
        return Aim(self._dodge.turn(here, to), beyond, self._dodge.pace)

    def _minds_others(self, state: State) -> bool:
        """Not in its first step from a stand, for they may be setting off too."""
        return self._ticks > SETTING_OFF or hypot(*state.actors[self.who].velocity) > BRISK

    def _look(self, state: State, here: Spot, speed: float, lead: float) -> None:
        notice = NOTICE[0] + NOTICE[1] * speed
        props = [
            each for each in prop_obstacles(state) if each.name not in self.doors or each.outline.covers(*here, lead)
        ]
        movable = [*props, *(actor_obstacles(state, self.who, notice) if self._minds_others(state) else ())]
        everything = [*stage_obstacles(state.scene, self.who), *movable]
        changed, self._obstacles = _places(everything) != _places(self._obstacles), everything
        walker = Walker.of(state.scene, self.who, [here, *self.stops])
        ahead = [here, *self.route.ahead(LOOK_AHEAD_M if self._ticks else self.route.length)]
        if self._strayed or (
            changed if self.blocker else _is_barred(walker, movable if self._ticks else everything, ahead)
        ):
            self._plan(walker, here)
        actor = state.actors[self.who]
        self.blocked_by = self.blocker.name if self.blocker else ""
        if not self.blocker and hypot(*actor.velocity) < WALKING:
            reach = sum(state.scene.plans[self.who].locomotion.bumpers[-1][1:]) + walker.half_width
            against = (each for each in everything if walker.is_crowded(each, self.route.at(self.route.travelled)))
            self.blocked_by = next((each.name for each in against if each.outline.covers(*here, reach + lead)), "")

    def _plan(self, walker: Walker, here: Spot) -> None:
        """From where it is, through the stops that are left. One that lies inside something is passed by."""
        self.stops[:-1] = [
            stop
            for stop in self.stops[:-1]
            if not any(each.outline.covers(*stop) and walker.is_crowded(each, stop) for each in self._obstacles)
        ]
        walker, spots, ends, self.blocker = walker._replace(spots=[here, *self.stops]), [here], [], None
        for stop in self.stops:
            way = find_way(walker, self._obstacles, spots[-1], stop)
            spots += way.spots
            ends.append(len(spots) - 1)
            self.blocker = self.blocker or way.blocker
        self._gone += max(0.0, self.route.travelled - dist(here, self.route.at(self.route.travelled)))
        self.route, self._strayed = Route(spots, curved=False), False
        self._marks, self.length = [self.route.marks[end] for end in ends], self._gone + self.route.length


def aim_now(state: State, who: str, end: Spot, speed: float) -> tuple[Aim, Obstacle | None]:
    """For a goal that may move in any tick, as a dragged one does. With no way it goes straight on, and says why."""
    here = state.actors[who].x, state.actors[who].z
    actors = actor_obstacles(state, who, min(dist(here, end), NOTICE[0] + NOTICE[1] * speed))
    obstacles = [*stage_obstacles(state.scene, who), *prop_obstacles(state), *actors]
    asked = who, end, _places(obstacles)
    known, where, blocker = _DEAD_ENDS.get(state.scene.terrain, (None, here, None))
    if known != asked or dist(where, here) > RETRY_M:
        spots, blocker = find_way(Walker.of(state.scene, who, [here, end]), obstacles, here, end)
        _DEAD_ENDS[state.scene.terrain] = blocker and asked, here, blocker
    to, *others = [end] if blocker else spots
    beyond, lead = sum(dist(*pair) for pair in pairwise([to, *others])), LEAD * state.scene.plans[who].scale
    if others and dist(here, to) < lead:  # it rounds a corner, or a long nose would go on into the wall
        to, beyond = Route([here, *spots], curved=False).lead(here, lead)
    if _must_wait(state, who, blocker):
        return Aim(to, beyond, 0.0), blocker
    walker = Walker.of(state.scene, who, [])
    if not blocker and not state.actors[who].pace:
        nose = beside(*here, state.actors[who].heading, 0.0, sum(state.scene.plans[who].locomotion.bumpers[-1][1:]))
        blocker = next((each for spot in (nose, end) for each in obstacles if walker.is_crowded(each, spot)), None)
    swerve = dodge(state, who, to, dist(here, to) + beyond, speed, partial(_is_open, state, who, obstacles))
    return Aim(swerve.turn(here, to), beyond, swerve.pace), blocker


def _is_open(state: State, who: str, obstacles: Sequence[Obstacle], spot: Spot) -> bool:
    here = state.actors[who].x, state.actors[who].z
    walker = Walker.of(state.scene, who, [here])
    return not any(
        walker.meets(each, here, spot, each.room.least) or walker.is_crowded(each, spot) for each in obstacles
    )


def _must_wait(state: State, who: str, blocker: Obstacle | None) -> bool:
    """It does not shove at someone who bars the way. And a bumper passes over a low prop, without stopping the feet."""
    if not blocker or blocker.is_fixed or blocker.name in state.scene.doors:
        return False
    actor, plan = state.actors[who], state.scene.plans[who]
    if blocker.name in state.actors:
        room = sum(plan.locomotion.bumpers[-1][1:]) + BRAKING_SECONDS * hypot(*actor.velocity) + TOE_ROOM / 2
        return any(part.covers(actor.x, actor.z, room) for part in blocker.parts)
    room = plan.locomotion.turn_radius + TOE_ROOM * plan.scale + BRAKING_SECONDS * hypot(*actor.velocity)
    return blocker.outline.covers(actor.x, actor.z, room)


def _places(obstacles: Sequence[Obstacle]) -> list[tuple[float, float, float]]:
    """Roughly, so that an actor who only breathes has not moved."""
    movable = (each.outline for each in obstacles if not each.is_fixed)
    return [(round(box.x, 1), round(box.z, 1), round(box.yaw, 1)) for box in movable]


def _is_barred(walker: Walker, obstacles: Sequence[Obstacle], spots: Sequence[Spot]) -> bool:
    return any(walker.meets(each, *stretch, each.room.free) for stretch in pairwise(spots) for each in obstacles)
