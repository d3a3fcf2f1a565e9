"""The footfall planner: when each foot lifts, where it lands, and the path between.

Every foot has a home under the body. A leg lifts when its home, predicted a moment ahead, has left its lock, and lands
a little past where home will be. While the body travels, the legs take their turns in the gait's order.
"""

from collections.abc import Sequence
from math import hypot, pi, sin
from typing import NamedTuple

from rigproof.kinematics.vectors import Vec, distance, lerp
from rigproof.perform.easing import beside, clamp, ease, mix, wrap
from rigproof.perform.keys import Spot
from rigproof.perform.moment import Moment
from rigproof.perform.plan import Gait
from rigproof.perform.state import Foot

LOOK_AHEAD_SECONDS = 0.12
MIN_SWING_STEPS = 3  # any fewer reads as a pop
MAX_STANCE_SECONDS = 1.3
LANDING_LEAD = 0.45  # of the stance: how far past home a foot lands
MAX_FOOT_TWIST = 0.6  # radians between a planted foot and the body
LEVEL = 0.004  # metres: floors that differ by less are one floor to a foot
MIN_CLEARANCE = 0.012  # metres over anything that a swing passes
LOWEST_ARC = 0.014  # metres, at the top of a swing
SCRABBLE_SHARE = 0.6  # of the usual stride, when backing away


class Rhythm(NamedTuple):
    stance: float  # seconds
    swing_steps: int
    gaps: tuple[float, ...]  # for each leg, the share of a cycle since the leg before it


def shortest_swing(gait: Gait, dt: float) -> float:
    return max(MIN_SWING_STEPS, round(gait.swing[0] / dt)) * dt


def step_feet(now: Moment, homes: tuple[Spot, ...]) -> None:
    """Advance the swings, then lift whichever legs are due. `homes` are left of and ahead of the body's middle."""
    actor, gait = now.actor, now.plan.gait
    drifts = [
        ((new[0] - old[0]) / now.dt, (new[1] - old[1]) / now.dt) for new, old in zip(homes, actor.homes, strict=True)
    ]
    actor.homes = homes
    speed, spin = hypot(*actor.velocity), abs(actor.turn_rate) * gait.turn_radius
    rhythm = _rhythm(now, max(speed, 0.9 * actor.pace), spin, max(hypot(*drift) for drift in drifts))
    for leg, foot in enumerate(actor.feet):
        if foot.held:
            _hold(now, leg)
        elif not foot.planted:
            _swing(now, leg, rhythm.stance, drifts[leg])
    errors = [_error(now, leg, drifts[leg]) for leg in range(len(homes))]
    actor.strain = max(errors) / (0.55 * gait.stance[1] + (speed + spin) * LOOK_AHEAD_SECONDS)
    if now.goals.limbs:
        _take_up(now)
    travelling = speed + spin > 0.08 * gait.walk_speed
    if travelling:
        _lift_in_turn(now, rhythm, errors, speed + spin)
    else:
        _settle(now, rhythm, errors)
    actor.stepping = travelling


def release(now: Moment, leg: int) -> None:
    """The leg can no longer hold its foot, so the foot goes at once, whatever the others are doing."""
    foot, swing = now.actor.feet[leg], shortest_swing(now.plan.gait, now.dt)
    _begin_swing(foot, round(swing / now.dt) + 1)
    _swing(now, leg, swing, (0.0, 0.0))
    now.report(now.plan.legs[leg].name, "release", "floor")
    now.actor.next_leg, now.actor.beat = (leg + 1) % len(now.actor.feet), 0.0


def _rhythm(now: Moment, speed: float, spin: float, drift: float) -> Rhythm:
    gait, goals, dt = now.plan.gait, now.goals, now.dt
    pace = max(speed + spin, drift, 1e-6)
    stride = mix(*gait.stance, min(1.0, pace / (1.15 * gait.walk_speed)))
    turning = spin / pace
    stride *= SCRABBLE_SHARE if goals.backwards else 1.0 - 0.3 * turning
    stance = min(stride / pace, MAX_STANCE_SECONDS)
    longest = mix(gait.swing[1], gait.swing[0], 0.75 if pace < 0.05 else min(1.0, 1.6 * turning + 0.65 * drift / pace))
    four = len(gait.clashes) > 2
    share = 0.7 if not four else 0.9 if goals.trot else mix(0.33, 0.7, clamp(pace / gait.walk_speed - 0.7, 0.0, 1.0))
    swing_steps = round(max(min(longest, share * stance), shortest_swing(gait, dt)) / dt)
    stance = max(stance, swing_steps * dt)
    if not four:
        return Rhythm(stance, swing_steps, (0.5, 0.5))
    fore_after_hind = 0.5 if goals.trot else max(0.25, swing_steps * dt / (swing_steps * dt + stance))
    return Rhythm(stance, swing_steps, (0.5 - fore_after_hind, fore_after_hind) * 2)


def _home(now: Moment, leg: int, seconds: float, drift: Spot) -> tuple[float, float, float]:
    """Where a home will be, and the body's heading then, if the body keeps on as it is until it reaches its goal."""
    actor = now.actor
    (left, ahead), (speed_x, speed_z) = actor.homes[leg], actor.velocity
    turn = actor.turn_rate * seconds
    if turn * actor.turn_left >= 0.0 and (now.goals.heading is not None or now.goals.to is None):
        turn = clamp(turn, -abs(actor.turn_left), abs(actor.turn_left))
    turn = clamp(turn, -1.2, 1.2)
    speed = hypot(speed_x, speed_z)
    moving = min(seconds, actor.way_left / speed) if speed else 0.0
    drifting = min(seconds, LOOK_AHEAD_SECONDS)
    left, ahead = left + drift[0] * drifting, ahead + drift[1] * drifting
    x, z = beside(actor.x + speed_x * moving, actor.z + speed_z * moving, actor.heading + turn, left, ahead)
    return x, z, actor.heading + turn


def _error(now: Moment, leg: int, drift: Spot) -> float:
    """Metres from a planted foot to where it would be put now. A twisted foot counts as a misplaced one."""
    foot, gait = now.actor.feet[leg], now.plan.gait
    if not foot.planted:
        return 0.0
    x, z, heading = _home(now, leg, LOOK_AHEAD_SECONDS, drift)
    error = hypot(x - foot.point[0], z - foot.point[2])
    if error > gait.slack and not now.actor.stepping:  # home may be on an edge, where no foot can stand
        x, _, z = foothold(now, x, z, heading, foot.point)
        error = hypot(x - foot.point[0], z - foot.point[2])
    return max(error, gait.slack * abs(wrap(heading - foot.yaw)) / MAX_FOOT_TWIST)


def _is_free(now: Moment, leg: int) -> bool:
    feet = now.actor.feet
    just_landed = feet[leg].done > 0
    return feet[leg].planted and not just_landed and all(feet[other].planted for other in now.plan.gait.clashes[leg])


def _lift_in_turn(now: Moment, rhythm: Rhythm, errors: Sequence[float], pace: float) -> None:
    actor, gait, count = now.actor, now.plan.gait, len(errors)
    if not actor.stepping:  # set off with the foot that is farthest behind; from a square stand, with a forefoot
        actor.next_leg = max(range(count), key=lambda leg: errors[leg] + 0.2 * gait.slack * (leg % 2))
        actor.beat = rhythm.gaps[actor.next_leg]
    comfortable = pace * ((1.0 - LANDING_LEAD) * rhythm.stance + LOOK_AHEAD_SECONDS)
    hurry = (
        1.0 + 4.0 * max(0.0, max(errors) / max(comfortable, 2.0 * gait.slack) - 1.0) + 3.0 * max(0.0, actor.strain - 1)
    )
    tick = now.dt / (rhythm.stance + rhythm.swing_steps * now.dt)
    actor.beat += tick * hurry
    for _ in range(count):
        leg = actor.next_leg
        if actor.beat < rhythm.gaps[leg] - 0.5 * tick:
            break
        if actor.feet[leg].planted:
            waits = errors[leg] < 0.5 * gait.slack
            if not _is_free(now, leg) or (waits and max(errors) < gait.slack):
                break
            if not waits:
                _lift(now, leg, rhythm.swing_steps)
        actor.beat = clamp(actor.beat - rhythm.gaps[leg], -0.5 * tick, 0.5 * tick) if hurry < 1.5 else 0.25
        actor.next_leg = (leg + 1) % count


def _settle(now: Moment, rhythm: Rhythm, errors: Sequence[float]) -> None:
    for leg in sorted(range(len(errors)), key=lambda leg: -errors[leg]):
        if errors[leg] > now.plan.gait.slack and _is_free(now, leg):
            _lift(now, leg, rhythm.swing_steps)


def _lift(now: Moment, leg: int, steps: int) -> None:
    _begin_swing(now.actor.feet[leg], steps)
    now.report(now.plan.legs[leg].name, "lift", "floor")


def _begin_swing(foot: Foot, steps: int) -> None:
    foot.start = foot.landing = foot.point
    foot.fading_arc = 0.0
    foot.planted, foot.held, foot.steps, foot.done = False, False, steps, 0


def _swing(now: Moment, leg: int, stance: float, drift: Spot) -> None:
    foot, gait = now.actor.feet[leg], now.plan.gait
    foot.done += 1
    x, z, heading = _home(now, leg, (foot.steps - foot.done) * now.dt + LANDING_LEAD * stance, drift)
    yaw = foot.yaw + wrap(heading - foot.yaw)
    share, before = foot.done / foot.steps, (foot.done - 1) / foot.steps
    if foot.done == 1:
        foot.landing = foothold(now, x, z, yaw, (x, foot.support, z))
    elif foot.done < foot.steps:  # the nearer it is to landing, the less it changes its mind
        x, _, z = lerp((x, 0.0, z), foot.landing, ease(before))
        foot.landing = foothold(now, x, z, yaw, foot.landing)
    if foot.done == foot.steps:
        foot.point, foot.support, foot.arc, foot.planted = foot.landing, foot.landing[1], 0.0, True
        return
    of_the_rest = (ease(share) - ease(before)) / (1.0 - ease(before))
    x, _, z = lerp(foot.point, foot.landing, of_the_rest)
    foot.yaw = mix(foot.yaw, yaw, min(1.0, 1.3 * of_the_rest))
    rise = foot.landing[1] - foot.start[1]
    base = foot.start[1] + rise * ease(share if foot.fading_arc else 1.8 * share - 0.8 * (rise < 0.0))
    foot.arc = _arc(gait, foot, now.dt) * max(0.5, 1.0 - 2.0 * abs(rise) / gait.climb)
    under = now.terrain.height(x, z, gait.footprint[1])
    if under > foot.support + gait.climb * 1.5:
        under = base
    foot.support += (foot.landing[1] - foot.support) / (foot.steps - foot.done + 1)
    if under > min(foot.start[1], foot.landing[1]) + LEVEL and (under != foot.landing[1] or share < 0.75):
        under += MIN_CLEARANCE
    foot.point = (x, max(base + foot.arc, under + 0.5 * foot.arc), z)
    foot.arc = max(foot.arc, foot.fading_arc * (1.0 - ease(share)))


def _arc(gait: Gait, foot: Foot, dt: float) -> float:
    """A quick step is low. One of three frames peaks on the second: between two, it would jump up, wait and drop."""
    skew = 1.7 if foot.steps == MIN_SWING_STEPS else clamp(1.2 - 0.05 * foot.steps, 0.8, 1.0)
    lift = max(LOWEST_ARC, gait.lift * min(1.0, foot.steps * dt / gait.swing[1]))
    return (lift + 0.075 * distance(foot.start, foot.landing)) * sin(pi * (foot.done / foot.steps) ** skew) ** 2


def foothold(now: Moment, x: float, z: float, yaw: float, near: Vec) -> Vec:
    """The spot itself, or one close by where the whole foot has room. Of several, the nearest to `near`."""
    terrain, gait = now.terrain, now.plan.gait
    if terrain.is_level(x, z, max(gait.footprint)) and abs(terrain.height(x, z) - near[1]) <= 1.5 * gait.climb:
        return x, terrain.height(x, z), z
    pitch = 0.4 * gait.footprint[1]
    for ring in range(16):
        shifts = ((0, ring), (0, -ring), (ring, 0), (-ring, 0)) if ring else ((0, 0),)
        spots = [beside(x, z, yaw, left * pitch, ahead * pitch) for left, ahead in shifts]
        found = [(at_x, terrain.height(at_x, at_z), at_z) for at_x, at_z in spots]
        found = [point for point in found if _has_room(now, point, yaw, near[1])]
        if found:
            best = min(found, key=lambda point: distance(point, near))
            stays = best[1] != near[1] and ring > 0 and _has_room(now, near, yaw, near[1])
            return near if stays and hypot(near[0] - x, near[2] - z) < sum(gait.footprint) * 1.5 else best
    return x, near[1], z


def _has_room(now: Moment, point: Vec, yaw: float, from_height: float) -> bool:
    """Nothing rises under the foot, and its contact point is not on a brink. The heel may overhang."""
    (x, y, z), (behind, ahead), height = point, now.plan.gait.footprint, now.terrain.height
    if abs(y - from_height) > 1.5 * now.plan.gait.climb:
        return False
    margin = 0.6 * ahead
    if any(height(*beside(x, z, yaw, 0.0, along), margin) > y + LEVEL for along in (margin - behind, 0.0, 0.6 * ahead)):
        return False
    brink = 0.2 * ahead
    return all(height(x + dx, z + dz) > y - LEVEL for dx, dz in ((brink, brink), (-brink, -brink)))


def _take_up(now: Moment) -> None:
    """A paw that a goal wants is lifted as soon as the others can carry the body."""
    for leg, foot in enumerate(now.actor.feet):
        goal = now.goals.limbs.get(now.plan.legs[leg].name)
        if goal is None or goal.act != "reach" or goal.point is None or (foot.held and foot.take == goal.take):
            continue
        if foot.planted:
            if not _is_free(now, leg):
                continue
            now.report(now.plan.legs[leg].name, "lift", "floor")
        _begin_swing(foot, max(MIN_SWING_STEPS, round(goal.over / now.dt)))
        foot.start, foot.held, foot.take = foot.end, True, goal.take


def _hold(now: Moment, leg: int) -> None:
    foot, goal = now.actor.feet[leg], now.goals.limbs.get(now.plan.legs[leg].name)
    if goal is None or goal.act != "reach" or goal.point is None:
        foot.point = foot.end
        _begin_swing(foot, max(MIN_SWING_STEPS + 1, round((goal.over if goal else 0.25) / now.dt)))
        foot.fading_arc = foot.arc
        return
    foot.done = min(foot.done + 1, foot.steps)
    share, gait = foot.done / foot.steps, now.plan.gait
    target = goal.point
    if share < 1.0:  # set off for as far as the leg goes, or a distant target would snatch the paw
        target = lerp(foot.start, target, min(1.0, 2.0 * gait.stance[1] / max(distance(foot.start, target), 1e-9)))
    x, y, z = lerp(foot.start, target, ease(share))
    floor = min(now.terrain.height(x, z), foot.support + gait.climb)
    foot.point, foot.yaw = (x, max(y + gait.lift * sin(pi * share), floor), z), now.actor.heading
    foot.arc = clamp(foot.point[1] - foot.support, 0.0, 2.5 * gait.lift)
