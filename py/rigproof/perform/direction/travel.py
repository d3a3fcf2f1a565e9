"""Directs walks and turns, and steers them to arrive on time."""

from math import dist, hypot, inf, pi, sqrt, tau
from typing import TYPE_CHECKING

from rigproof.maths.easing import clamp, smoothstep, wrap
from rigproof.perform.actor.state import TICK
from rigproof.perform.direction import handling
from rigproof.perform.direction.approach import spot_beside
from rigproof.perform.direction.journey import Journey
from rigproof.perform.direction.path import Route
from rigproof.perform.locomotion.muzzle import LAST_STEP
from rigproof.perform.locomotion.root_motion import top_speed
from rigproof.perform.locomotion.swing import RAMP_SECONDS
from rigproof.perform.places import heading_of, moves, point_of
from rigproof.perform.score import actions as do

if TYPE_CHECKING:
    from rigproof.perform.direction.director import Demand, Director

ELBOW_ROOM = 0.13  # metres, before `scale`, between a walker's front and the actor or prop that it walks up to


def walk(director: "Director", walk: do.Walk) -> None:
    walk = handling.laden(director, walk)
    director.set_off(ends_look=False)
    actor = director.state.actors[director.who]
    points = [point_of(place, director.scene, director.state.locate, "spine") for place in (*walk.via, walk.to)]
    spots = [(actor.x, actor.z), *((x, z) for x, _, z in points)]
    if isinstance(walk.to, str) and walk.to in director.scene.props:
        spots[-1] = director.scene.props[walk.to].approach(director.state.props[walk.to])
    if isinstance(walk.to, str) and (other := walk.to.partition(".")[0]) in director.scene.plans:
        spots[-1] = spot_beside(
            director.state, director.who, other, spots[-2], spots[-1], _room_from(director, walk.to)
        )
    elif moves(walk.to, director.scene):
        last = Route(spots[-2:])
        spots[-1] = last.at(max(0.0, last.length - _room_from(director, str(walk.to))))
    director.journey = Journey(director.who, spots, director.doors)
    director.speed = walk.speed
    director.change(speed=walk.speed, trot=walk.do == "trot", run=walk.do == "run", backwards=walk.backwards)
    director.open_demand("travel", walk, place=(spots[-1][0], 0.0, spots[-1][1]), length=director.journey.length)


def _room_from(director: "Director", place: str) -> float:
    """How far short of an actor or a prop the middle of this body stops."""
    plans = [director.scene.plans[name] for name in (director.who, place) if name in director.scene.plans]
    return ELBOW_ROOM * director.plan.scale + sum(sum(plan.locomotion.bumpers[-1][1:]) for plan in plans)


def steer_walk(director: "Director", demand: "Demand[do.Walk]", time: float) -> None:
    if director.journey is None:
        return
    walk, state, actor = demand.choice, director.state, director.state.actors[director.who]
    to, beyond, pace = director.journey.aim(state, _cruise(director))
    demand.length, demand.blocked_by = director.journey.length, director.journey.blocked_by
    way, speed = dist(to, (actor.x, actor.z)) + beyond, walk.speed
    if walk.until is not None:  # allow for the time lost in braking
        left = walk.until - time
        speed = way / (left - 0.6 * RAMP_SECONDS) if left > 1.5 * RAMP_SECONDS else director.speed
        speed = speed if speed is not None else way / max(0.5 * left, TICK)
        if walk.do == "run":
            speed = _cruising_speed(way, left, hypot(*actor.velocity), director.plan.locomotion.run.push)
        speed = min(speed, 2.5 * demand.length / (walk.until - walk.at))
    heading = None if walk.facing is None else heading_of(walk.facing, actor.x, actor.z, director.scene, state.locate)
    if (beyond == 0.0 and way < 0.004) or (actor.muzzle.in_reach and way < LAST_STEP * director.plan.scale):
        director.journey, demand.done = None, True
        director.change(to=None, heading=heading, trot=False, run=False, backwards=False)
    else:
        director.speed = speed
        director.change(to=to, beyond=beyond, speed=speed if pace == 1.0 else pace * _cruise(director), heading=heading)


def _cruise(director: "Director") -> float:
    """The speed of the walk in hand, with nobody in its way."""
    locomotion, gait = director.plan.locomotion, director.goals.gait
    return min(locomotion.gait(gait).speed if director.speed is None else director.speed, top_speed(locomotion, gait))


def turn(director: "Director", turn: do.Turn) -> None:
    director.set_off(ends_look=True)
    actor = director.state.actors[director.who]
    angle = wrap(heading_of(turn.to, actor.x, actor.z, director.scene, director.state.locate) - actor.heading)
    if turn.side is not None and abs(angle) > 1e-3:
        angle = angle % tau if turn.side == "left" else -(-angle % tau)
    director.open_demand("travel", turn, heading=actor.heading + angle, length=abs(angle))


def steer_turn(director: "Director", demand: "Demand[do.Turn]", time: float) -> None:
    """The rate falls off with the time that is left, so a turn starts quickly and ends softly."""
    turn, left, rate = demand.choice, demand.heading - director.state.actors[director.who].heading, None
    if abs(left) < 0.003:
        demand.done = True
        if director.goals.heading is not None:
            director.change(heading=None)
        return
    if turn.over:
        since = time + TICK - turn.at
        rate = 1.45 * abs(left) / max(turn.over - since, 0.1) * smoothstep(0.25 + since / (0.25 * turn.over))
    director.change(heading=demand.heading - left + clamp(left, 0.1 - pi, pi - 0.1), turn_rate=rate)


def _cruising_speed(way: float, seconds: float, speed: float, push: float) -> float:
    """The speed at which a body that takes time to gain it, and to stop, covers `way` in `seconds`."""
    half = (push * max(seconds, 0.0) + speed) / 2
    spare = half * half - push * way - speed * speed / 2
    return half - sqrt(spare) if spare > 0.0 else inf
