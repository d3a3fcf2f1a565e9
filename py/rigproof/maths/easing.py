"""Easing: smoothstep, springs and tweens, and offsets along a heading. It imports no NumPy."""

from math import cos, exp, pi, sin, tau
from typing import Any, NamedTuple, TypeVar

SETTLED = 4.7  # a critically damped spring has gone 95% of the way after this many time constants

Numbers = TypeVar("Numbers")  # a float, or an array of them
Spring = tuple[float, float]  # a value and its rate


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def smoothstep(fraction: Numbers) -> Numbers:
    """From 0 to 1, at rest at both ends and flat beyond them."""
    t: Any = fraction
    plain = type(t) is float or isinstance(t, (float, int))
    t = (0.0 if t < 0.0 else 1.0 if t > 1.0 else t) if plain else t.clip(0.0, 1.0)
    eased: Numbers = t * t * (3.0 - 2.0 * t)
    return eased


def mix(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


def wrap(angle: float) -> float:
    """The same direction, from -pi to pi."""
    return (angle + pi) % tau - pi


def follow(spring: Spring, goal: float, over: float, dt: float) -> Spring:
    """One exact step of a spring that all but reaches a goal in `over` seconds. For goals that keep moving."""
    gap, rate = spring[0] - goal, spring[1]
    if -1e-12 < gap < 1e-12 and -1e-12 < rate < 1e-12:
        return goal, 0.0
    stiffness = SETTLED / over
    push, decay = rate + stiffness * gap, exp(-stiffness * dt)
    return goal + (gap + push * dt) * decay, (rate - stiffness * push * dt) * decay


class Tween(NamedTuple):
    """A value that arrives exactly and on time. A new goal on the way keeps its speed. For goals that jump."""

    value: float = 0.0
    rate: float = 0.0
    goal: float = 0.0
    wait: float = 0.0  # seconds before it sets off
    left: float = 0.0  # seconds of travel after that

    def towards(self, goal: float, over: float, dt: float, wait: float = 0.0) -> "Tween":
        """`over` and `wait` count only when the goal is new."""
        value, rate, old_goal, old_wait, left = self
        if goal == old_goal:
            if left == 0.0:
                return self
            wait = old_wait
        elif rate == 0.0:
            left = over
        else:
            wait, left = 0.0, over + wait
        if wait > 0.5 * dt:
            return Tween(value, rate, goal, wait - dt, left)
        if left <= dt * 1.001:
            return Tween(goal, 0.0, goal)
        gap = goal - value
        rate = clamp(rate, -3.0 * abs(gap) / left, 3.0 * abs(gap) / left)  # any faster and the cubic overshoots
        speeding, jerk = (6.0 * gap - 4.0 * rate * left) / left**2, (6.0 * rate * left - 12.0 * gap) / left**3
        value += dt * (rate + dt * (speeding / 2.0 + dt * jerk / 6.0))
        return Tween(value, rate + dt * (speeding + dt * jerk / 2.0), goal, 0.0, left - dt)


def beside(x: float, z: float, yaw: float, left: float, ahead: float) -> tuple[float, float]:
    """The spot that lies to the left of, and ahead of, someone at x, z who faces `yaw`."""
    sine, cosine = sin(yaw), cos(yaw)
    return x + left * cosine + ahead * sine, z - left * sine + ahead * cosine


def relative(x: float, z: float, yaw: float) -> tuple[float, float]:
    """How far an offset goes to the left of, and ahead of, someone who faces `yaw`."""
    sine, cosine = sin(yaw), cos(yaw)
    return x * cosine - z * sine, x * sine + z * cosine
