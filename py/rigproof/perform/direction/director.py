"""From a score to goals: takes one actor's choices as their times come, and steers moves to arrive on time."""

from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass, replace
from math import dist, floor, hypot, inf, pi, sqrt, tau
from typing import Any, Generic, NamedTuple, TypeVar

from rigproof.maths.easing import clamp, smoothstep, wrap
from rigproof.maths.vectors import ZERO, Vec
from rigproof.perform.actor.goals import MUZZLE, Goals, LimbGoal, slot_of
from rigproof.perform.actor.state import TICK
from rigproof.perform.biped.hands import act_seconds
from rigproof.perform.direction import gestures, handling, reaching
from rigproof.perform.direction.approach import spot_beside
from rigproof.perform.direction.errand import Errand
from rigproof.perform.direction.journey import Journey
from rigproof.perform.direction.path import Route
from rigproof.perform.direction.schedule import Schedule
from rigproof.perform.direction.seating import seat_meant, sit_on
from rigproof.perform.locomotion.root_motion import top_speed
from rigproof.perform.locomotion.swing import RAMP_SECONDS
from rigproof.perform.places import heading_of, moves, point_of
from rigproof.perform.play.playback import Playback
from rigproof.perform.score import actions as do
from rigproof.perform.score.fields import Place
from rigproof.perform.stepper import State

ELBOW_ROOM = 0.13  # metres, before `scale`, between a walker's front and the actor or prop that it walks up to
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
    """`ACTIONS`, below, says which of its methods take and steer each action."""

    def __init__(self, who: str, state: State, schedule: Schedule) -> None:
        self.who, self.scene, self.plan, self.goals = who, state.scene, state.scene.plans[who], Goals()
        self.state, self.time = state, 0.0
        self.schedule = schedule
        self.running: dict[int, Iterator[None]] = {}  # by index: the choices whose end is not yet known
        self.demands: list[Demand[Any]] = []
        self.open: dict[str, Demand[Any]] = {}  # by what it occupies: "travel", "head" or a limb
        self.journey: Journey | None = None
        self.doors = {getattr(choice, "prop", "") for choice in self.scene.score.choices} & {
            *self.scene.doors
        }  # that it uses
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
            self._set_limb(limb, LimbGoal(act="rest", over=0.35))
        for demand in self.open.values():
            if steer := ACTIONS[type(demand.choice)].steer:
                steer(self, demand, time)
        if self.playback:
            self._change(clip=self.playback.goal(state.actors[self.who]))
            if self.playback.has_ended:
                self.playback, self.open["clip"].done = None, True
                self._close("clip")
        if self.watching is not None and moves(self.watching, self.scene):
            self._change(gaze=point_of(self.watching, self.scene, state.locate))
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

    def _change(self, **changes: Any) -> None:
        self.goals = self.goals.but(**changes)

    def _close(self, slot: str) -> None:
        if slot in self.open:
            self.open.pop(slot).last = floor(self.time * self.scene.score.fps + 1e-6)

    def _demand(self, slot: str, choice: do.Choice, **measures: Any) -> None:
        self._close(slot)
        self.open[slot] = Demand(choice, self.who, round(self.time * self.scene.score.fps), **measures)
        self.demands.append(self.open[slot])

    def _halt(self) -> None:
        self._close("travel")
        self.goals = self.goals.halted()

    def _set_off(self, ends_look: bool) -> None:
        """A move gets the actor up, frees its paws, and ends a look back or a rested chin."""
        self._halt()
        self._close("knee")
        if self.playback:
            self.playback.free_legs()
        if self.goals.posture in ("sit", "lie", "kneel"):
            self._change(posture="stand", posture_over=GETTING_UP_SECONDS)
        if ends_look or self.goals.look_back or self.goals.chin:
            self._watch(None, 0.4)
        for leg in self.plan.legs:
            if leg.name in self.open:
                self._set_limb(leg.name, LimbGoal(act="rest", over=0.2))
        if MUZZLE in self.open:
            self._set_limb(MUZZLE, LimbGoal(act="rest", over=0.6))

    def walk(self, walk: do.Walk) -> None:
        walk = handling.laden(self, walk)
        self._set_off(ends_look=False)
        actor = self.state.actors[self.who]
        points = [point_of(place, self.scene, self.state.locate, "spine") for place in (*walk.via, walk.to)]
        spots = [(actor.x, actor.z), *((x, z) for x, _, z in points)]
        if isinstance(walk.to, str) and walk.to in self.scene.props:
            spots[-1] = self.scene.props[walk.to].approach(self.state.props[walk.to])
        if isinstance(walk.to, str) and (other := walk.to.partition(".")[0]) in self.scene.plans:
            spots[-1] = spot_beside(self.state, self.who, other, spots[-2], spots[-1], self._room_from(walk.to))
        elif moves(walk.to, self.scene):
            last = Route(spots[-2:])
            spots[-1] = last.at(max(0.0, last.length - self._room_from(str(walk.to))))
        self.journey = Journey(self.who, spots, self.doors)
        self.speed = walk.speed
        self._change(speed=walk.speed, trot=walk.do == "trot", run=walk.do == "run", backwards=walk.backwards)
        self._demand("travel", walk, place=(spots[-1][0], 0.0, spots[-1][1]), length=self.journey.length)

    def _room_from(self, place: str) -> float:
        """How far short of an actor or a prop the middle of this body stops."""
        plans = [self.scene.plans[name] for name in (self.who, place) if name in self.scene.plans]
        return ELBOW_ROOM * self.plan.scale + sum(sum(plan.locomotion.bumpers[-1][1:]) for plan in plans)

    def steer_walk(self, demand: Demand[do.Walk], time: float) -> None:
        if self.journey is None:
            return
        walk, state, actor = demand.choice, self.state, self.state.actors[self.who]
        to, beyond, pace = self.journey.aim(state, self.cruise)
        demand.length, demand.blocked_by = self.journey.length, self.journey.blocked_by
        way, speed = dist(to, (actor.x, actor.z)) + beyond, walk.speed
        if walk.until is not None:  # allow for the time lost in braking
            left = walk.until - time
            speed = way / (left - 0.6 * RAMP_SECONDS) if left > 1.5 * RAMP_SECONDS else self.speed
            speed = speed if speed is not None else way / max(0.5 * left, TICK)
            if walk.do == "run":
                speed = _cruising_speed(way, left, hypot(*actor.velocity), self.plan.locomotion.run.push)
            speed = min(speed, 2.5 * demand.length / (walk.until - walk.at))
        heading = None if walk.facing is None else heading_of(walk.facing, actor.x, actor.z, self.scene, state.locate)
        if beyond == 0.0 and way < 0.004:
            self.journey, demand.done = None, True
            self._change(to=None, heading=heading, trot=False, run=False, backwards=False)
        else:
            self.speed = speed
            self._change(to=to, beyond=beyond, speed=speed if pace == 1.0 else pace * self.cruise, heading=heading)

    @property
    def cruise(self) -> float:
        """The speed of the walk in hand, with nobody in its way."""
        locomotion, gait = self.plan.locomotion, self.goals.gait
        return min(locomotion.gait(gait).speed if self.speed is None else self.speed, top_speed(locomotion, gait))

    def turn(self, turn: do.Turn) -> None:
        self._set_off(ends_look=True)
        actor = self.state.actors[self.who]
        angle = wrap(heading_of(turn.to, actor.x, actor.z, self.scene, self.state.locate) - actor.heading)
        if turn.side is not None and abs(angle) > 1e-3:
            angle = angle % tau if turn.side == "left" else -(-angle % tau)
        self._demand("travel", turn, heading=actor.heading + angle, length=abs(angle))

    def steer_turn(self, demand: Demand[do.Turn], time: float) -> None:
        """The rate falls off with the time that is left, so a turn starts quickly and ends softly."""
        turn, left, rate = demand.choice, demand.heading - self.state.actors[self.who].heading, None
        if abs(left) < 0.003:
            demand.done = True
            if self.goals.heading is not None:
                self._change(heading=None)
            return
        if turn.over:
            since = time + TICK - turn.at
            rate = 1.45 * abs(left) / max(turn.over - since, 0.1) * smoothstep(0.25 + since / (0.25 * turn.over))
        self._change(heading=demand.heading - left + clamp(left, 0.1 - pi, pi - 0.1), turn_rate=rate)

    def posture(self, posture: do.Posture) -> Stages | None:
        if seat := seat_meant(self, posture):
            return sit_on(self, posture, seat)
        if posture.do == "stand" and self.goals.posture != "stand":
            reaching.end_strokes(self, posture.over)
        self._change(posture=posture.do, posture_over=posture.over, seat="")
        if self.playback and posture.do != "stand":
            self.playback.free_legs()
        if posture.do in ("sit", "lie", "kneel"):
            self._halt()
        self._close("knee")
        if posture.do == "kneel":
            self._change(knee=1 if posture.side == "left" else -1)
            self._demand("knee", posture)
        if posture.do != "lie" and self.goals.chin:
            self._watch(None, 0.4)
        return None

    def lean(self, lean: do.Lean) -> None:
        self._change(lean=(lean.forward, lean.left, lean.twist), lean_over=lean.over)

    def sigh(self, sigh: do.Sigh) -> None:
        self._change(sighs=self.goals.sighs + 1, sigh_over=sigh.over)

    def _watch(self, place: Place | None, over: float) -> None:
        self._close("head")
        self.watching = place
        gaze = None if place is None else point_of(place, self.scene, self.state.locate)
        self._change(gaze=gaze, gaze_over=over, look_back=0, chin=False, glances=True)

    def look(self, look: do.Look) -> None:
        self._watch(look.to, look.over)
        self._change(glances=False)

    def look_back(self, look: do.LookBack) -> None:
        self._watch(None, look.over)
        self._change(look_back=1 if look.side == "left" else -1, bend=look.bend)
        self._demand("head", look)

    def rest_chin(self, rest: do.RestChin) -> None:
        self._watch(None, rest.over)
        self._change(chin=True, chin_over=rest.over)
        self._demand("head", rest)

    def carry(self, carry: do.Carry) -> None:
        if carry.head is not None and self.goals.chin:
            self._watch(None, carry.over)
        levels = {part: getattr(carry, part) for part in ("head", "tail", "ears", "eyes", "tilt", "wag")}
        self._change(carry_over=carry.over, **{part: level for part, level in levels.items() if level is not None})

    def _set_limb(self, limb: str, goal: LimbGoal) -> None:
        self._close(limb)
        self.takes += 1
        self.pat_ends.pop(limb, None)
        self._change(limbs={**self.goals.limbs, limb: replace(goal, take=self.takes)})

    def steer_limb(self, limb: str, goal: LimbGoal) -> None:
        """Change a limb's goal within one choice."""
        self._change(limbs={**self.goals.limbs, limb: goal})

    def place_limb(self, choice: do.OfLimb, goal: LimbGoal, over: float | None = None) -> None:
        """`over` is the seconds of getting there, if not the choice's own."""
        own: Any = choice
        self._set_limb(slot_of(own.limb), replace(goal, over=own.over if over is None else over))
        self._demand(slot_of(own.limb), own, place=goal.point or ZERO)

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
        self._set_limb(pat.limb, LimbGoal(act="pat", times=pat.times, over=pat.over))
        self.pat_ends[pat.limb] = self.time + act_seconds(self.goals.limbs[pat.limb]) * pat.times + TICK / 2

    def release(self, release: do.Release) -> None:
        handling.open_hand(self, release.limb)
        self._set_limb(slot_of(release.limb), LimbGoal(act="rest", over=release.over))

    def play(self, play: do.Play) -> None:
        """A clip for the whole body ends a walk, gets the actor up and frees its hands."""
        busy = self.goals.to is not None or self.goals.heading is not None or self.goals.posture != "stand"
        if whole := play.part == "whole" or not (play.part or busy):
            self._set_off(ends_look=True)
            self.journey = None
            self._change(posture="stand")
            for limb in self.goals.limbs:
                self._set_limb(limb, LimbGoal(act="rest"))
        self.takes += 1
        self.playback = Playback(play, self.scene.score.files.takes[self.who, play.clip, play.name], self.takes, whole)
        self._demand("clip", play)


def _cruising_speed(way: float, seconds: float, speed: float, push: float) -> float:
    """The speed at which a body that takes time to gain it, and to stop, covers `way` in `seconds`."""
    half = (push * max(seconds, 0.0) + speed) / 2
    spare = half * half - push * way - speed * speed / 2
    return half - sqrt(spare) if spare > 0.0 else inf


def _when_over(choice: Any) -> float | None:
    return None if getattr(choice, "over", None) is None else float(choice.at + choice.over)


class Action(NamedTuple):
    take: Callable[[Director, Any], Stages | None]  # is given the choice when its time comes
    steer: Callable[[Director, Demand[Any], float], None] | None = None  # then its demand and the time, each tick
    pre_roll_over: float | None = 0.3  # the seconds that it takes before the film, in place of an `over` of 0
    whole_body: bool = False  # it then needs the longer pre-roll
    ends: Callable[[Any], float | None] = _when_over  # seconds of the film. None: when its demand is `done`.


ACTIONS: dict[type, Action] = {
    do.Walk: Action(Director.walk, Director.steer_walk, ends=lambda walk: walk.until),
    do.Turn: Action(Director.turn, Director.steer_turn, pre_roll_over=None, whole_body=True),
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
