"""A quadruped's tail: raised or tucked, wagged, trailing through turns, and kept off the floor and the walls."""

from math import asin, atan2, copysign, cos, exp, hypot, pi, sin, sqrt, tau

from rigproof.maths.easing import beside, clamp, follow, mix, relative, smoothstep
from rigproof.maths.vectors import add, from_euler, rotate
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.quadruped.posture import HIND, rolled

TUCKED = (-0.95, -1.45, -1.85, -2.15, -2.35, -2.5, -2.55)  # radians above straight back, link by link
HIGH = (0.2, 0.2, 0.3, 0.45, 0.65, 0.9, 1.1)
WAGS_A_SECOND = 2.1
TRAIL_SECONDS = 0.028  # that each link lags the one before it
MAX_TRAIL = 0.2  # radians from one link to the next
CURL = (0.22, 0.18)  # radians a link, round to the side, when it lies on the floor: a short tail, and a long one
CURLED_UP = 0.6  # radians: a link that is higher at ease stays up when the body lies
LONG_TAIL = 0.9  # of the height of the hips: such a tail could not pass under the body
HANGING = -0.35  # as `Goals.tail`: as low as that one goes


def pose_tail(now: StepContext) -> None:
    actor, plan, goals, dt = now.actor, now.plan, now.goals, now.dt
    is_long = plan.tail.links * plan.tail.link > LONG_TAIL * plan.hip_height
    actor.tail = actor.tail.towards(max(goals.tail, HANGING) if is_long else goals.tail, goals.carry_over, dt)
    actor.wag = actor.wag.towards(goals.wag, goals.carry_over, dt)
    first, lying, link = plan.roles["tail0"], actor.rear.value, plan.tail.link
    x, y, z = add(actor.root, rotate(actor.rotations[0], plan.bones.offsets[first]))
    backed, crowded = _crowding(now, x, y, z)
    mood = actor.tail.value + 7.0 * max(actor.stoop[0], 0.0) / plan.leg_scale * (1.0 - abs(actor.tail.value))
    mood = mix(mood, min(mood, -0.62), backed)
    extreme, fraction = (HIGH, mood) if mood > 0.0 else (TUCKED, -mood * (1.0 - smoothstep(lying / 0.4)))
    own_floor, climb = actor.floors[1][0], plan.locomotion.climb
    floor = clamp(now.terrain.height(x, z, plan.tail.links * link), own_floor - climb, own_floor + climb)
    phase, sweep = tau * WAGS_A_SECOND * now.time / sqrt(plan.scale), 0.5 * actor.wag.value * (1.0 - crowded)
    along_wall = _along_wall(now, x, y, z) if backed else 0.0
    curl = CURL[is_long] * actor.tail_side * lying * (1.0 - crowded)
    slack = (
        smoothstep(2.0 * lying - 1.0) * (1.0 - max(mood, 0.0)) * (plan.tail.at_ease[-1] > -1.0)
    )  # one that is carried out behind sinks
    at_ease, touches, time = plan.tail.at_ease, plan.tail.radius, 1.3 * now.time
    roll = rolled(now, HIND)  # with the pelvis, or its root would be wrung thin
    leader, keep, trail = actor.heading - actor.bend[0] / 2, exp(-dt / TRAIL_SECONDS), []
    for index, old in enumerate(actor.tail_trail):
        lag = (old - leader) * keep
        leader += lag if -MAX_TRAIL < lag < MAX_TRAIL else copysign(MAX_TRAIL, lag)
        trail.append(leader)
        yaw = leader + index * (0.03 * sin(time - 0.4 * index) + curl)
        if sweep or along_wall:
            yaw += sweep * sin(phase - 0.42 * index) * (0.6 + 0.13 * index) + along_wall * min(1.0, 0.6 + 0.2 * index)
        under = floor if floor <= own_floor else min(floor, now.terrain.height(x, z, 2.0 * link))
        least = (under + touches - y) * 0.6 / link  # the sine of its rise: it levels off early
        rise = at_ease[index] + (extreme[index] - at_ease[index]) * fraction
        if slack and -1.0 < at_ease[index] < CURLED_UP:
            rise -= slack * (at_ease[index] + 1.0)
        if sin(rise) < least:
            least = asin(min(least, 0.9))
            rise = least if rise > -pi / 2 else -pi - least
        actor.rotations[first + index] = from_euler(yaw, -rise, roll)
        if floor > own_floor:
            x, z = beside(x, z, yaw, 0.0, -link * cos(rise))
        y += link * sin(rise)
    actor.tail_trail = tuple(trail)


def _along_wall(now: StepContext, x: float, y: float, z: float) -> float:
    """Radians that a tail on the floor swings aside, to lie along a wall behind it."""
    actor = now.actor
    away_x, away_z = now.push_out(x, z, (now.plan.tail.links + 2) * now.plan.tail.link, y, y)
    left, ahead = relative(away_x, away_z, actor.heading)
    to_parallel = clamp(pi / 2 + actor.tail_side * atan2(left, ahead), 0.0, 2.0) if left or ahead else 0.0
    return actor.tail_side * to_parallel * actor.crowding[0][0] * smoothstep(actor.rear.value / 0.7)


def _crowding(now: StepContext, x: float, y: float, z: float) -> tuple[float, float]:
    """From 0 to 1, how near a wall or a prop is to the root of the tail: behind it, and on any side."""
    actor, length = now.actor, (now.plan.tail.links + 2) * now.plan.tail.link
    away_x, away_z = now.push_out(x, z, length, y, y)
    behind = relative(away_x, away_z, actor.heading)[1]
    wanted = clamp(2.0 * behind / length, 0.0, 1.0), min(1.0, 2.0 * hypot(away_x, away_z) / length)
    over = 0.2 if now.time > 0.0 else 1e-3  # at the start it is clear at once
    backed, crowded = (follow(old, new, over, now.dt) for old, new in zip(actor.crowding, wanted, strict=True))
    actor.crowding = backed, crowded
    return backed[0], crowded[0]
