"""Two who carry one thing keep their distance: when either walks or turns, the other goes along."""

from collections.abc import Mapping
from math import atan2, cos, hypot, pi
from typing import Any

from rigproof.maths.easing import beside, clamp
from rigproof.perform.actor.goals import Goals
from rigproof.perform.actor.state import ActorState
from rigproof.perform.stage.item import ItemState

TOP_SPEED = 0.5  # metres a second: one of them goes backwards or sideways
TURN_RATE = 0.3  # radians a second: the other has to walk round
CATCHING_UP = 3.0  # metres a second faster, for each metre behind
CLOSE_ENOUGH = 0.04  # metres


def in_step(
    goals: Mapping[str, Goals], actors: Mapping[str, ActorState], props: Mapping[str, Any]
) -> Mapping[str, Goals]:
    for name, own in goals.items():
        for hold in own.holds:
            pair = _carriers(props[hold.prop]) if hold.shared else {}
            if len(pair) == 2 and name == next(iter(pair)) and all(each in goals for each in pair):
                leader, other = sorted(pair, key=lambda each: goals[each].to is None and goals[each].heading is None)
                led = _slowed(goals[leader], actors[leader])
                follows = _following(goals[other], actors[other], led, actors[leader], sum(pair.values()))
                goals = {**goals, leader: led, other: follows}
    return goals


def _carriers(state: ItemState) -> dict[str, float]:
    """By actor, how far ahead it carries the object's middle. None until that is off its support."""
    return {grip.actor: grip.ahead for grip in state.held} if state.move[0] else {}


def _slowed(goals: Goals, actor: ActorState) -> Goals:
    if goals.to is None and goals.heading is None:
        return goals
    heading = actor.heading if goals.heading is None else goals.heading
    speed, backwards = min(goals.speed or TOP_SPEED, TOP_SPEED), _backs(goals.to, actor)
    return goals.but(heading=heading, speed=speed, run=False, backwards=backwards, turn_rate=TURN_RATE)


def _following(goals: Goals, actor: ActorState, led: Goals, leader: ActorState, apart: float) -> Goals:
    x, z = beside(leader.x, leader.z, leader.heading + 0.3 * leader.turn_rate, 0.0, apart)
    off_x, off_z, heading = x - actor.x, z - actor.z, leader.heading + pi
    if led.to is None or led.speed is None:
        is_busy = led.heading is not None or hypot(off_x, off_z) > CLOSE_ENOUGH or actor.velocity != (0.0, 0.0)
        to = (x, z) if is_busy and not actor.crouch.value else None
        return goals.halted().but(to=to, heading=heading, speed=TOP_SPEED, backwards=_backs(to, actor))
    way_x, way_z = led.to[0] - leader.x, led.to[1] - leader.z
    behind = (off_x * way_x + off_z * way_z) / max(hypot(way_x, way_z), 1e-6)
    to, speed = (x + way_x, z + way_z), led.speed * clamp(1.0 + CATCHING_UP * behind / led.speed, 0.3, 1.5)
    return goals.halted().but(to=to, beyond=led.beyond, speed=speed, heading=heading, backwards=_backs(to, actor))


def _backs(to: tuple[float, float] | None, actor: ActorState) -> bool:
    return to is not None and cos(atan2(to[0] - actor.x, to[1] - actor.z) - actor.heading) < -0.5
