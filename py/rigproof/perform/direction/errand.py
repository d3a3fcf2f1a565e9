"""What the actions that go to a prop first have in common: going there, waiting, and being cut short.

They are generators that yield once a tick. A walk, a turn or a posture takes the body from an errand. Another errand
waits for its turn.
"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from itertools import zip_longest
from math import dist, hypot, sqrt
from typing import TYPE_CHECKING, Any

from rigproof.maths.easing import beside, wrap
from rigproof.maths.vectors import Vec
from rigproof.perform.actor.goals import HoldGoal, LimbGoal
from rigproof.perform.actor.state import TICK, ActorState
from rigproof.perform.carry.stations import Station
from rigproof.perform.locomotion.crowd import half_width
from rigproof.perform.places import point_of
from rigproof.perform.score import actions as do
from rigproof.perform.score.fields import Spot

if TYPE_CHECKING:
    from rigproof.perform.direction.director import Demand, Director

LAST_STEPS = 0.45  # metres, before `leg_scale`, that are taken straight to a station, turning on the way
SIDE_ROOM = 0.08  # metres between its side and what it has come to
THERE = (0.02, 0.05)  # metres and radians from a station
NEAR_ENOUGH = 0.25  # metres from a station that it could not quite get to
LAST_STEPS_SECONDS = 4.0
HELD_UP = (0.01, 0.4)  # a body that gains fewer metres than this, in these seconds, will get no nearer
PATIENCE_SECONDS = 2.0  # for a limb or an object, after its own time

Ticks = Generator[None, None, bool]  # it returns whether it was carried through


class Errand:
    """One actor's part in a choice."""

    demand: "Demand[Any]"
    station: Station | None = None

    def __init__(self, director: "Director", choice: do.Choice) -> None:
        self.director, self.who, self.plan, self.choice = director, director.who, director.plan, choice
        self.is_opening = director.is_preparing  # it has an `over` of 0, and sets the pose in which the film begins
        self._has_body: Demand[Any] | None = None  # until another choice closes it

    @property
    def actor(self) -> ActorState:
        return self.director.state.actors[self.who]

    @property
    def spot(self) -> Spot:
        return self.actor.x, self.actor.z

    @property
    def is_cut_short(self) -> bool:
        return self._has_body is not None and self._has_body.last is not None

    def begin(self, prop: str = "") -> Iterator[None]:
        director = self.director
        director.errands.append(self)
        while director.errands[0] is not self:
            yield
        director.open_demand("errand", self.choice, prop=prop)
        self.demand = director.open["errand"]

    def end(self) -> None:
        self.director.close("errand")
        self.director.errands.remove(self)
        self.glance(None)

    def change(self, **changes: Any) -> None:
        self.director.change(**changes)

    def stay(self) -> None:
        """Stop where it is, and have the body until another choice takes it."""
        self.director.halt()
        self._has_body = self.director.open["travel"] = replace(self.demand, choice=do.Look(do="look"), last=None)

    def go_to(self, station: Station, looks_at: str | Vec | None, backs_in: bool = False) -> Ticks:
        """Walk until it is near, then step and turn into place."""
        director, size, self.station = self.director, self.plan.leg_scale, station
        if self._is_at(station) and not self.actor.rear.value:
            self.stay()
            return (yield from self._settled())
        director.set_off(ends_look=False)
        if dist(self.spot, station[:2]) > LAST_STEPS * size:
            lead_in = self._lead_in if backs_in else -self._lead_in
            near, height = beside(*station, 0.0, lead_in), director.scene.terrain.height
            to = near if abs(height(*near) - height(*station[:2])) < 0.01 else station[:2]
            director.start_walk(do.Walk(do="walk", to=to, at=director.time, who=self.who))
            walk = self._has_body = director.open["travel"]
            director.demands.remove(walk)

            def is_near() -> bool:
                self.demand.blocked_by = walk.blocked_by
                return walk.done or dist(self.spot, to) < 0.25 * size

            yield from self.until(is_near, director.scene.score.seconds)
            self.demand.blocked_by = ""
            if self.is_cut_short:
                return False
        self.stay()
        self.glance(looks_at)
        self.change(to=station[:2], heading=station.heading, speed=0.55 * sqrt(size))
        yield from self._last_steps(station)
        if self.is_cut_short:
            return False
        self.stay()
        return dist(self.spot, station[:2]) < NEAR_ENOUGH and (yield from self._settled())

    @property
    def _lead_in(self) -> float:
        """Metres short of a station at which a walk ends. A body that is wider than it is deep may come side on."""
        plan = self.plan
        side_on = half_width(plan) - sum(plan.locomotion.bumpers[-1][1:]) + SIDE_ROOM
        return max(0.3 * LAST_STEPS * plan.leg_scale, side_on) if plan.arms else 0.8 * LAST_STEPS * plan.leg_scale

    def _last_steps(self, station: Station) -> Iterator[None]:
        """Until it is there, or is near enough and something keeps it from getting nearer."""
        for _ in range(round(LAST_STEPS_SECONDS / HELD_UP[1])):
            before = dist(self.spot, station[:2])
            if (yield from self.until(lambda: self._is_at(station), HELD_UP[1])) or self.is_cut_short:
                return
            gap, is_turned = dist(self.spot, station[:2]), abs(wrap(station.heading - self.actor.heading)) < THERE[1]
            if is_turned and before - HELD_UP[0] < gap < NEAR_ENOUGH and not self.actor.rear.value:
                return

    def step_back(self, metres: float) -> Iterator[None]:
        if not self.is_cut_short:
            to = beside(*self.spot, self.actor.heading, 0.0, -metres)
            self.change(to=to, heading=self.actor.heading, backwards=True)
            yield from self.until(lambda: dist(self.spot, to) < THERE[0], PATIENCE_SECONDS)
        if not self.is_cut_short:
            self.stay()

    def _is_at(self, station: Station) -> bool:
        return dist(self.spot, station[:2]) < THERE[0] and abs(wrap(station.heading - self.actor.heading)) < THERE[1]

    def _settled(self) -> Ticks:
        def is_still() -> bool:
            actor = self.actor
            return not actor.rear.value and all(foot.planted for foot in actor.feet) and hypot(*actor.velocity) < 0.02

        yield from self.until(is_still, PATIENCE_SECONDS)
        return not self.is_cut_short

    def until(self, test: Callable[[], object], most: float, least: float = 0.0) -> Ticks:
        """Wait for from `least` to `most` seconds."""
        for tick in range(round(most / TICK)):
            if self.is_cut_short:
                break
            if tick * TICK >= least and test():
                return True
            yield
        return False

    def pause(self, seconds: float) -> Ticks:
        return (yield from self.until(lambda: True, seconds + 2 * TICK, seconds))

    def glance(self, place: str | Vec | None) -> None:
        """It watches what it does, unless the score has it look elsewhere."""
        director = self.director
        if director.watching is None and not director.goals.look_back:
            self.change(gaze=point_of(place, director.scene, director.state.locate) if place else None, gaze_over=0.6)

    def hold(self, goal: HoldGoal) -> None:
        director = self.director
        for limb in (limb for limb in goal.limbs if limb in director.goals.limbs):
            director.set_limb(limb, LimbGoal(act="rest", over=0.5))
        director.takes += 1
        others = tuple(hold for hold in director.goals.holds if hold.prop != goal.prop)
        self.change(holds=(*others, replace(goal, take=director.takes)))

    def move(self, prop: str, place: Vec | None, over: float) -> None:
        """What it holds goes to a place, or back to where it is carried."""
        for hold in [hold for hold in self.director.goals.holds if hold.prop == prop]:
            self.hold(replace(hold, at_once=False, place=place, over=over))

    def take(self, goal: HoldGoal) -> Ticks:
        if any(limb in hold.limbs for hold in self.director.goals.holds for limb in goal.limbs):
            return False
        self.hold(goal)
        self.glance(goal.prop)
        return (yield from self.until(lambda: self.holds(goal.prop), goal.over + PATIENCE_SECONDS))

    def holds(self, prop: str) -> bool:
        return bool(self.director.state.props[prop].is_held_by(self.who))

    def held(self, prop: str | None) -> HoldGoal | None:
        """Without a name, what it took last."""
        holds = (hold for hold in reversed(self.director.goals.holds) if prop in (None, hold.prop))
        return next((hold for hold in holds if self.holds(hold.prop)), None)


def let_go(director: "Director", prop: str) -> None:
    director.change(holds=tuple(hold for hold in director.goals.holds if hold.prop != prop))


def together(*parts: Ticks) -> Ticks:
    results: list[bool] = []

    def noted(part: Ticks) -> Iterator[None]:
        results.append((yield from part))

    for _ in zip_longest(*map(noted, parts)):
        yield
    return all(results)
