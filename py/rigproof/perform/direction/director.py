"""From a score to goals: takes one actor's choices as their times come, and follows each to its end."""

from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass, replace
from math import floor
from typing import Any, Generic, NamedTuple, TypeVar

from rigproof.maths.vectors import ZERO, Vec
from rigproof.perform.actor.goals import MUZZLE, Goals, LimbGoal, slot_of
from rigproof.perform.actor.state import TICK
from rigproof.perform.biped.hands import act_seconds
from rigproof.perform.direction import gestures, handling, reaching, travel
from rigproof.perform.direction.errand import Errand
from rigproof.perform.direction.journey import Journey
from rigproof.perform.direction.schedule import Schedule
from rigproof.perform.direction.seating import seat_meant, sit_on
from rigproof.perform.places import moves, point_of
from rigproof.perform.play.playback import Playback
from rigproof.perform.score import actions as do
from rigproof.perform.score.fields import Place
from rigproof.perform.stepper import State

GETTING_UP_SECONDS = 0.7  # of an actor who is told to move while it is down
PRE_ROLL_SECONDS = (1.0, 3.0)  # before the film: for a head or a hand to take its pose, and for a whole body
SWUNG = 0.05  # radians from its angle at which a gripped door has got there

Asked = TypeVar("Asked", bound=do.Choice)
# An action in stages yields a choice to carry out, seconds to wait, or None to wait for a tick. It ends with the last.
Stages = Iterator[do.Choice | float | None]


@dataclass
class Demand(Generic[Asked]):
    """What a choice asked for, kept so that the proofs can measure whether it was done."""

    choice: Asked
    who: str
    first: int  # frame
    last: int | None = None  # the last frame before another choice took over
    place: Vec = ZERO  # of a walk's end, or of a reach when it began
    length: float = 0.0  # metres of a walk, or radians of a turn
    heading: float = 0.0  # of a turn's end
    prop: str = ""  # that it handles or sits on
    blocked_by: str = ""  # what a walk can find no way round: an actor, a prop, or words for a part of the stage
    done: bool = False  # set when it has got there, by an action whose end is not known beforehand


class Director:
    """`ACTIONS`, below, says which method or function takes and steers each action."""

    def __init__(self, who: str, state: State, schedule: Schedule) -> None:
        self.who, self.scene, self.plan, self.goals = who, state.scene, state.scene.plans[who], Goals()
        self.state, self.time = state, 0.0
        self.schedule = schedule
        self.running: dict[int, Iterator[None]] = {}  # by index: the choices whose end is not yet known
        self.demands: list[Demand[Any]] = []
        self.open: dict[str, Demand[Any]] = {}  # by what it occupies: "travel", "head" or a limb
        self.journey: Journey | None = None
        used = {getattr(choice, "prop", "") for choice in self.scene.score.choices}
        self.doors = used & {*self.scene.doors}
        self.speed: float | None = None  # of its walk
        self.watching: Place | None = None
        self.pat_ends: dict[str, float] = {}
        self.takes = 0
        self.company: Mapping[str, Director] = {who: self}  # every actor's director
        self.errands: list[Errand] = []  # the first is under way
        self.is_preparing = False
        self.playback: Playback | None = None

    def prepare(self) -> float:
        """Take the choices with an `over` of 0, which set the opening pose. Returns the seconds of pre-roll needed."""
        made, self.is_preparing = [], True
        for index, choice in self.schedule.opening(self.who):
            made.append(choice)
            action = ACTIONS[type(choice)]
            over: dict[str, Any] = {"over": action.pre_roll_over}
            self.running[index] = self._carry_out(replace(choice, **over))
            self._go_on(index)
            self.schedule.end(index, 0.0)
        self.is_preparing = False
        slow = MUZZLE in self.open or any(
            ACTIONS[type(choice)].whole_body or getattr(choice, "angle", None) for choice in made
        )
        return PRE_ROLL_SECONDS[slow] if made else 0.0

    def goals_at(self, state: State, time: float) -> Goals:
        """For the tick that leaves `time`, in seconds of the film. Below 0 is the pre-roll."""
        self.state, self.time = state, time
        for index in list(self.running):
            self._go_on(index)
        for index, choice in self.schedule.due(self.who, time + TICK / 2):
            self.running[index] = self._carry_out(choice, index)
            self._go_on(index)
        for limb in [limb for limb, end in self.pat_ends.items() if end <= time]:
            self.set_limb(limb, LimbGoal(act="rest", over=0.35))
        for demand in self.open.values():
            if steer := ACTIONS[type(demand.choice)].steer:
                steer(self, demand, time)
        if self.playback:
            self.change(clip=self.playback.goal(state.actors[self.who]))
            if self.playback.has_ended:
                self.playback, self.open["clip"].done = None, True
                self.close("clip")
        if self.watching is not None and moves(self.watching, self.scene):
            self.change(gaze=point_of(self.watching, self.scene, state.locate))
        return self.goals

    def _go_on(self, index: int) -> None:
        if next(self.running[index], True):
            del self.running[index]

    def _carry_out(self, choice: do.Choice, index: int | None = None) -> Generator[None, None, bool]:
        """Yields each tick until the choice has ended, and returns whether it did so before another took over.

        A choice of the score has an `index`. The schedule is told its end as soon as that is known.
        """
        action, count = ACTIONS[type(choice)], len(self.demands)
        stages, finished = action.take(self, choice), True
        if stages is not None:
            finished = yield from self._in_stages(stages)
        elif (ends := action.ends(choice)) is not None:
            if index is None:
                return (yield from self._wait(ends, self.demands[count:]))
            self.schedule.end(index, ends)
            return True
        else:
            demand = self.demands[-1]
            while demand.last is None and not demand.done:
                yield None
            finished = demand.done
        if index is not None:  # a tick later, so that it is the same for actors who are directed sooner and later
            self.schedule.end(index, self.time + TICK)
        return finished

    def _in_stages(self, stages: Stages) -> Generator[None, None, bool]:
        for stage in stages:
            if stage is None:
                yield None
            elif isinstance(stage, float | int):
                yield from self._wait(self.time + stage, [])
            elif not (yield from self._carry_out(replace(stage, at=self.time, who=self.who))):
                return False
        return True

    def _wait(self, until: float, demands: list[Demand[Any]]) -> Generator[None, None, bool]:
        while self.time + TICK / 2 <= until:
            if any(demand.last is not None for demand in demands):
                return False
            yield None
        return True

    def change(self, **changes: Any) -> None:
        self.goals = self.goals.but(**changes)

    def close(self, slot: str) -> None:
        if slot in self.open:
            self.open.pop(slot).last = floor(self.time * self.scene.score.fps + 1e-6)

    def open_demand(self, slot: str, choice: do.Choice, **measures: Any) -> None:
        self.close(slot)
        self.open[slot] = Demand(choice, self.who, round(self.time * self.scene.score.fps), **measures)
        self.demands.append(self.open[slot])

    def halt(self) -> None:
        self.close("travel")
        self.goals = self.goals.halted()

    def set_off(self, ends_look: bool) -> None:
        """A move gets the actor up, frees its paws, and ends a look back or a rested chin."""
        self.halt()
        self.close("knee")
        if self.playback:
            self.playback.free_legs()
        if self.goals.posture in ("sit", "lie", "kneel"):
            self.change(posture="stand", posture_over=GETTING_UP_SECONDS)
        if ends_look or self.goals.look_back or self.goals.chin:
            self._watch(None, 0.4)
        for leg in self.plan.legs:
            if leg.name in self.open:
                self.set_limb(leg.name, LimbGoal(act="rest", over=0.2))
        if MUZZLE in self.open:
            self.set_limb(MUZZLE, LimbGoal(act="rest", over=0.6))

    def start_walk(self, walk: do.Walk) -> None:
        """For an errand, which cannot import `travel`: a walk asks `handling` what is carried."""
        travel.walk(self, walk)

    def posture(self, posture: do.Posture) -> Stages | None:
        if seat := seat_meant(self, posture):
            return sit_on(self, posture, seat)
        if posture.do == "stand" and self.goals.posture != "stand":
            reaching.end_strokes(self, posture.over)
        self.change(posture=posture.do, posture_over=posture.over, seat="")
        if self.playback and posture.do != "stand":
            self.playback.free_legs()
        if posture.do in ("sit", "lie", "kneel"):
            self.halt()
        self.close("knee")
        if posture.do == "kneel":
            self.change(knee=1 if posture.side == "left" else -1)
            self.open_demand("knee", posture)
        if posture.do != "lie" and self.goals.chin:
            self._watch(None, 0.4)
        return None

    def lean(self, lean: do.Lean) -> None:
        self.change(lean=(lean.forward, lean.left, lean.twist), lean_over=lean.over)

    def sigh(self, sigh: do.Sigh) -> None:
        self.change(sighs=self.goals.sighs + 1, sigh_over=sigh.over)

    def _watch(self, place: Place | None, over: float) -> None:
        self.close("head")
        self.watching = place
        gaze = None if place is None else point_of(place, self.scene, self.state.locate)
        self.change(gaze=gaze, gaze_over=over, look_back=0, chin=False, glances=True)

    def look(self, look: do.Look) -> None:
        self._watch(look.to, look.over)
        self.change(glances=False)

    def look_back(self, look: do.LookBack) -> None:
        self._watch(None, look.over)
        self.change(look_back=1 if look.side == "left" else -1, bend=look.bend)
        self.open_demand("head", look)

    def rest_chin(self, rest: do.RestChin) -> None:
        self._watch(None, rest.over)
        self.change(chin=True, chin_over=rest.over)
        self.open_demand("head", rest)

    def carry(self, carry: do.Carry) -> None:
        if carry.head is not None and self.goals.chin:
            self._watch(None, carry.over)
        levels = {part: getattr(carry, part) for part in ("head", "tail", "ears", "eyes", "tilt", "wag")}
        self.change(carry_over=carry.over, **{part: level for part, level in levels.items() if level is not None})

    def set_limb(self, limb: str, goal: LimbGoal) -> None:
        self.close(limb)
        self.takes += 1
        self.pat_ends.pop(limb, None)
        self.change(limbs={**self.goals.limbs, limb: replace(goal, take=self.takes)})

    def steer_limb(self, limb: str, goal: LimbGoal) -> None:
        """Change a limb's goal within one choice."""
        self.change(limbs={**self.goals.limbs, limb: goal})

    def place_limb(self, choice: do.OfLimb, goal: LimbGoal, over: float | None = None) -> None:
        """`over` is the seconds of getting there, if not the choice's own."""
        own: Any = choice
        self.set_limb(slot_of(own.limb), replace(goal, over=own.over if over is None else over))
        self.open_demand(slot_of(own.limb), own, place=goal.point or ZERO)

    def bear_weight(self, bear: do.BearWeight) -> None:
        self.place_limb(bear, LimbGoal(point_of(bear.to, self.scene, self.state.locate), "bear_weight"))

    def grip(self, grip: do.Grip) -> None:
        self.place_limb(grip, LimbGoal(act="grip", prop=grip.prop, angle=grip.angle))

    def steer_grip(self, demand: Demand[do.Grip], time: float) -> None:
        if (grip := demand.choice).angle is not None and time >= grip.at + grip.over:
            demand.done |= abs(self.state.props[grip.prop].angle - grip.angle) < SWUNG

    def push(self, push: do.Push) -> None:
        self.place_limb(push, LimbGoal(act="push", prop=push.prop, force=push.force, builds=push.builds))

    def pat(self, pat: do.Pat) -> None:
        self.set_limb(pat.limb, LimbGoal(act="pat", times=pat.times, over=pat.over))
        self.pat_ends[pat.limb] = self.time + act_seconds(self.goals.limbs[pat.limb]) * pat.times + TICK / 2

    def release(self, release: do.Release) -> None:
        handling.open_hand(self, release.limb)
        self.set_limb(slot_of(release.limb), LimbGoal(act="rest", over=release.over))

    def play(self, play: do.Play) -> None:
        """A clip for the whole body ends a walk, gets the actor up and frees its hands."""
        busy = self.goals.to is not None or self.goals.heading is not None or self.goals.posture != "stand"
        if whole := play.part == "whole" or not (play.part or busy):
            self.set_off(ends_look=True)
            self.journey = None
            self.change(posture="stand")
            for limb in self.goals.limbs:
                self.set_limb(limb, LimbGoal(act="rest"))
        self.takes += 1
        self.playback = Playback(play, self.scene.score.files.takes[self.who, play.clip, play.name], self.takes, whole)
        self.open_demand("clip", play)


def _when_over(choice: Any) -> float | None:
    return None if getattr(choice, "over", None) is None else float(choice.at + choice.over)


class Action(NamedTuple):
    take: Callable[[Director, Any], Stages | None]  # is given the choice when its time comes
    steer: Callable[[Director, Demand[Any], float], None] | None = None  # then its demand and the time, each tick
    pre_roll_over: float | None = 0.3  # the seconds that it takes before the film, in place of an `over` of 0
    whole_body: bool = False  # it then needs the longer pre-roll
    ends: Callable[[Any], float | None] = _when_over  # seconds of the film. None: when its demand is `done`.


ACTIONS: dict[type, Action] = {
    do.Walk: Action(travel.walk, travel.steer_walk, ends=lambda walk: walk.until),
    do.Turn: Action(travel.turn, travel.steer_turn, pre_roll_over=None, whole_body=True),
    do.Posture: Action(Director.posture, pre_roll_over=1.5, whole_body=True),
    do.Lean: Action(Director.lean),
    do.Sigh: Action(Director.sigh),
    do.Look: Action(Director.look),
    do.LookBack: Action(Director.look_back),
    do.RestChin: Action(Director.rest_chin),
    do.Carry: Action(Director.carry),
    do.Reach: Action(reaching.reach, reaching.steer_reach, ends=reaching.reach_ends),
    do.Stroke: Action(reaching.stroke, reaching.steer_stroke),
    do.PointAt: Action(gestures.point, gestures.steer_point),
    do.Wave: Action(gestures.wave, gestures.steer_wave),
    do.Jump: Action(gestures.jump),
    do.BearWeight: Action(Director.bear_weight),
    do.Grip: Action(
        Director.grip, Director.steer_grip, ends=lambda grip: _when_over(grip) if grip.angle is None else None
    ),
    do.Push: Action(Director.push, ends=lambda push: push.at + push.over + push.builds),
    do.Pat: Action(Director.pat),
    do.Release: Action(Director.release),
    do.PickUp: Action(handling.pick_up, whole_body=True),
    do.PutDown: Action(handling.put_down),
    do.Give: Action(handling.give),
    do.Drop: Action(handling.drop),
    do.Play: Action(Director.play),
}
