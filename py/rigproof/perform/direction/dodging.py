"""How a walker keeps out of the way of others who walk: the least change of course or pace that misses them all."""

from collections.abc import Callable, Sequence
from math import atan2, cos, dist, hypot, inf, sin
from typing import NamedTuple

from rigproof.maths.easing import beside, clamp, mix
from rigproof.maths.vectors import Vec
from rigproof.perform.direction.obstacles import WALKING, is_walking
from rigproof.perform.score.fields import Spot
from rigproof.perform.stepper import State, crowd_of

FORESIGHT_S = 2.0
FARTHEST_M = 6.0  # at which another walker is noticed
BRUSH_M = 0.04  # between bumpers: a course that leaves less is changed, since arms and legs swing out of them
BERTH_M = 0.2  # that the new course should leave
TRAILING_SECONDS = 0.25  # of its way, by which a foot on two legs trails the body
CLOSING_M = 0.02  # two who walk side by side and come no nearer than this are left alone
SWERVES = (0.0, -0.2, 0.2, -0.4, 0.4, -0.65, 0.65, -0.95, 0.95, -1.3, 1.3)  # radians to the left
PACES = (1.0, 0.55)
KEEP_RIGHT = 0.12  # the cost of a swerve to the left, so that two who meet head on choose opposite sides
WAITING = 1.5  # the cost of standing still; a swerve costs its radians
CRAMPED = 14.0  # the cost of each metre of the berth that is lacking
EASING = 0.15  # of the way to a new dodge, in a tick
STEADY = 0.5  # the cost of each radian from the course that it is on, which keeps it from dithering


class Mover(NamedTuple):
    bumpers: list[Vec]  # x, z and radius
    velocity: Spot
    seconds: float  # until it stops


class Dodge(NamedTuple):
    swerve: float = 0.0  # radians to the left
    pace: float = 1.0  # the fraction of its speed

    def turn(self, here: Spot, to: Spot) -> Spot:
        """Where it heads in place of `to`."""
        return beside(*here, self.swerve, to[0] - here[0], to[1] - here[1]) if self.swerve else to

    def eased(self, wanted: "Dodge") -> "Dodge":
        """A tick nearer to another, so that a walker in two minds does not twitch."""
        swerve, pace = (mix(own, other, EASING) for own, other in zip(self, wanted, strict=True))
        return wanted if abs(swerve - wanted.swerve) + abs(pace - wanted.pace) < 1e-3 else Dodge(swerve, pace)


def dodge(state: State, who: str, to: Spot, way: float, speed: float, is_open: Callable[[Spot], bool]) -> Dodge:
    """No change if the course to `to` meets nobody in `way` metres. `is_open`: can it walk straight to a spot?"""
    if not any(name != who and is_walking(other) for name, other in state.actors.items()):
        return Dodge()
    actor = state.actors[who]
    near = crowd_of(state).near(who, actor.x, actor.z, min(FARTHEST_M, FORESIGHT_S * (speed + 1.0)))
    others = [_mover(state, name) for name in near if is_walking(state.actors[name])]
    if not others:
        return Dodge()
    bearing, lead = atan2(to[0] - actor.x, to[1] - actor.z), dist(to, (actor.x, actor.z))
    bumpers, seconds = _bumpers(state, who), way / max(speed, 1e-3)

    def gap(swerve: float, pace: float) -> float:
        velocity = pace * speed * sin(bearing + swerve), pace * speed * cos(bearing + swerve)
        return _least_gap(Mover(bumpers, velocity, seconds if pace else inf), others)

    if gap(0.0, 1.0) >= BRUSH_M:
        return Dodge()
    moving, course = hypot(*actor.velocity) >= WALKING, atan2(*actor.velocity)
    options = [(WAITING + CRAMPED * max(0.0, BERTH_M - gap(0.0, 0.0)), 0.0, 0.0)]
    for swerve in SWERVES:
        change = STEADY * abs(2.0 * sin((bearing + swerve - course) / 2)) * moving
        for pace in PACES:
            cost = abs(swerve) + KEEP_RIGHT * (swerve > 0.0) + change + 1.0 - pace
            if cost < min(options)[0]:
                options.append((cost + CRAMPED * max(0.0, BERTH_M - gap(swerve, pace)), swerve, pace))
    for _, swerve, pace in sorted(options):
        if not swerve or is_open(beside(actor.x, actor.z, bearing + swerve, 0.0, min(way, 2.0 * lead))):
            return Dodge(swerve, pace)
    return Dodge()


def _bumpers(state: State, name: str) -> list[Vec]:
    actor = state.actors[name]
    plan = state.scene.plans[name]
    own = plan.locomotion.bumpers
    if plan.arms:  # the foot that is behind
        own += ((0.0, -TRAILING_SECONDS * hypot(*actor.velocity), own[-1][2]),)
    return [(*beside(actor.x, actor.z, actor.heading, left, ahead), radius) for left, ahead, radius in own]


def _mover(state: State, name: str) -> Mover:
    """At the pace that it is gathering."""
    actor = state.actors[name]
    speed, course = hypot(*actor.velocity), atan2(*actor.velocity) if any(actor.velocity) else actor.heading
    speed = max(speed, actor.pace)
    return Mover(_bumpers(state, name), (speed * sin(course), speed * cos(course)), actor.way_left / speed)


def _least_gap(own: Mover, others: Sequence[Mover]) -> float:
    """Metres between bumpers at their nearest, if everyone keeps on."""
    least = inf
    for other in others:
        way_x, way_z = other.velocity[0] - own.velocity[0], other.velocity[1] - own.velocity[1]
        seconds, squared = min(FORESIGHT_S, own.seconds, other.seconds), way_x * way_x + way_z * way_z or 1.0
        for x, z, radius in own.bumpers:
            for other_x, other_z, other_radius in other.bumpers:
                off_x, off_z = other_x - x, other_z - z
                when = clamp(-(off_x * way_x + off_z * way_z) / squared, 0.0, seconds)
                apart = hypot(off_x + when * way_x, off_z + when * way_z)
                if apart < hypot(off_x, off_z) - CLOSING_M:
                    least = min(least, apart - radius - other_radius)
    return least
