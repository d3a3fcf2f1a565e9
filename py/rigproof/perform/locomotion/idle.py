"""What an actor does while it waits: it shifts its weight and glances about. Each keeps a time of its own."""

from math import sin, tanh, tau

from rigproof.maths.easing import smoothstep
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.score.fields import Spot

SHIFT_AFTER_SECONDS = 1.2
SHIFT_SECONDS = 9.0  # from one side to the other and back
GLANCE_AFTER_SECONDS = 2.0
GLANCE_EVERY_SECONDS = 4.3
GLANCE_HOLD = 0.3  # the fraction of that time for which the head stays turned
GLANCES = ((1.0, 0.0), (-0.7, -0.5), (-1.0, 0.2), (0.6, -0.7), (-0.8, 0.0))  # to the left and up, of the widest


def count_wait(now: StepContext) -> None:
    """An actor waits while it goes nowhere, keeps its posture, and has nothing to do with its limbs."""
    actor, goals = now.actor, now.goals
    moves = actor.pace or actor.turn_rate or actor.rear.left or actor.front.left or actor.crouch.left
    busy = bool(actor.jump or actor.knee or moves)
    busy = busy or any(goal.act != "rest" for goal in goals.limbs.values()) or any(goals.lean)
    actor.waited = 0.0 if busy else actor.waited + now.dt


def weight_shift(now: StepContext) -> float:
    """From -1, with the weight on the right, to 1."""
    if (since := now.actor.waited - SHIFT_AFTER_SECONDS) <= 0.0:
        return 0.0
    return smoothstep(0.5 * since) * tanh(2.5 * sin(tau * (now.time / SHIFT_SECONDS + _own_phase(now))))


def glance(now: StepContext) -> Spot:
    """To the left and up, from -1 to 1. Only for a head that has been given nothing to do."""
    goals, since = now.goals, now.actor.waited - GLANCE_AFTER_SECONDS - _own_phase(now)
    if since <= 0.0 or not goals.glances or goals.chin or goals.eyes < 1.0 or goals.tilt:
        return 0.0, 0.0
    count, fraction = divmod(since / GLANCE_EVERY_SECONDS, 1.0)
    began = now.time - since + 10.0 * _own_phase(now)
    return GLANCES[(int(count) + int(began + 0.123)) % len(GLANCES)] if fraction < GLANCE_HOLD else (0.0, 0.0)


def _own_phase(now: StepContext) -> float:
    """From 0 to 1, by its name, so that two who wait together do not move together."""
    return sum(now.name.encode()) * 0.381966 % 1.0
