"""A jump from a stand: gather, push, fly, land and rise. In the air, gravity alone moves the body."""

from dataclasses import replace
from math import atan2, hypot, pi, sin, sqrt

from rigproof.maths.easing import clamp, mix, smoothstep
from rigproof.maths.vectors import ZERO, Vec, add, lerp
from rigproof.perform.actor.state import Jump
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footholds import foothold
from rigproof.perform.locomotion.swing import lift

GRAVITY = 9.81  # metres a second squared
GATHER_SECONDS, RISE_SECONDS = 0.32, 0.4
SQUAT = 0.24  # of the height of the hips, as is the next: how far they sink before the push and after the landing
TAKE_OFF = 0.045  # and how far they are still sunk as the feet leave
TUCK = 0.45  # of the jump's height: how far the feet are drawn up
PITCH = 0.16  # radians by which a body on four legs points up as it leaves, and down as it lands
FARTHEST = {"person": 2.0, "dog": 1.8}  # metres before `leg_scale`, as are the next
HIGHEST, DEEPEST = 0.65, 1.5  # from the floor that it leaves to the one that it lands on


def advance_jump(now: StepContext) -> None:
    """Before the body's step. A jump begins once the actor stands still, and overrides its travel and its posture."""
    actor, goals = now.actor, now.goals
    if actor.jump is None:
        if goals.jump is None or goals.jump.take == actor.jumped or not _stands(now):
            return
        actor.jump, actor.jumped = _planned(now), goals.jump.take
    now.goals = goals.halted().but(posture="stand")
    jump = actor.jump = _timed(now, replace(actor.jump, elapsed=actor.jump.elapsed + now.dt))
    in_air = (jump.elapsed - GATHER_SECONDS - jump.push) / jump.flight
    if in_air > 0.0 and not jump.has_landed:
        _fly(now, jump, min(in_air, 1.0))
    elif 0.0 >= in_air > -now.dt / jump.flight:  # a tick before they move, so that no frame shows a plant that slides
        for leg, foot in enumerate(actor.feet):
            if foot.planted:
                lift(now, leg, 2)
    if jump.elapsed >= GATHER_SECONDS + jump.push + jump.flight + _braking(now, jump) + RISE_SECONDS:
        actor.jump = None


def _stands(now: StepContext) -> bool:
    actor = now.actor
    is_down = actor.rear.value or actor.front.value or actor.kneel.value or actor.crouch.value > 0.3
    is_still = hypot(*actor.velocity) < 0.02 and abs(actor.turn_rate) < 0.1
    return not is_down and is_still and all(foot.planted for foot in actor.feet) and actor.strain < 0.5


def _planned(now: StepContext) -> Jump:
    """As far towards its place as the legs and the walls allow. With no floor there, it jumps on the spot."""
    actor, size, goal = now.actor, now.plan.leg_scale, now.goals.jump
    assert goal
    floor = min(foot.support for foot in actor.feet)
    start, (x, z) = (actor.x, floor, actor.z), goal.to or (actor.x, actor.z)
    share = min(1.0, FARTHEST[now.plan.body] * size / max(hypot(x - actor.x, z - actor.z), 1e-9))
    x, _, z = lerp(start, (x, floor, z), share)
    top = max(floor, min(now.terrain.height(x, z), floor + HIGHEST * size)) + goal.height
    room = sum(now.plan.locomotion.bumpers[-1][1:])
    x, _, z = now.terrain.stop_at_walls((actor.x, top + room, actor.z), (x, top + room, z), room)
    end = x, now.terrain.height(x, z), z
    is_blocked = hypot(*now.bump(x, z, 0.5 * room, end[1] + 0.05, end[1] + now.plan.hip_height)) > 0.0
    if is_blocked or not -DEEPEST * size <= end[1] - floor <= HIGHEST * size:
        end, top = start, floor + goal.height
    up, down = (sqrt(2.0 * GRAVITY * (top - each[1])) for each in (start, end))
    move = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    soles = tuple(foot.point for foot in actor.feet)
    aims = [(add(sole, move), foot.yaw) for sole, foot in zip(soles, actor.feet, strict=True)]
    landings = tuple(foothold(now, aim[0], aim[2], yaw, aim) for aim, yaw in aims)
    push = 2.0 * (SQUAT - TAKE_OFF) * now.plan.hip_height / up
    return Jump(start, end, soles, landings, up, push, round((up + down) / GRAVITY / now.dt) * now.dt)


def _braking(now: StepContext, jump: Jump) -> float:
    """Seconds in which the legs take up the speed of the fall."""
    return 2.0 * (SQUAT - TAKE_OFF) * now.plan.hip_height / max(GRAVITY * jump.flight - jump.speed, 0.5)


def _timed(now: StepContext, jump: Jump) -> Jump:
    """Moves the body's middle, and returns the jump with the pose for its time."""
    deep, high = SQUAT * now.plan.hip_height, TAKE_OFF * now.plan.hip_height
    since, braking = jump.elapsed - GATHER_SECONDS, _braking(now, jump)
    pushed, flown = clamp(since / jump.push, 0.0, 1.0), clamp((since - jump.push) / jump.flight, 0.0, 1.0)
    braked = clamp((since - jump.push - jump.flight) / braking, 0.0, 1.0)
    risen = smoothstep((since - jump.push - jump.flight - braking) / RISE_SECONDS)
    slowed = 1.0 - (1.0 - braked) ** 2
    gone = 0.5 * jump.push * pushed**2 + jump.flight * flown + 0.5 * braking * slowed
    now.actor.x, _, now.actor.z = lerp(jump.start, jump.end, gone / (jump.flight + 0.5 * (jump.push + braking)))
    gathered = smoothstep(jump.elapsed / GATHER_SECONDS)
    rise = -deep * gathered + (deep - high) * (pushed**2 - slowed) + deep * risen
    rise += 0.5 * GRAVITY * jump.flight**2 * flown * (1.0 - flown)
    arms = -0.8 * gathered + 2.3 * smoothstep(since / (jump.push + 0.12)) - 0.9 * smoothstep(1.4 * flown - 0.4)
    ahead = atan2(hypot(jump.end[0] - jump.start[0], jump.end[2] - jump.start[2]), 0.3) / (pi / 2)
    pitch = PITCH * (smoothstep(pushed) - (1.0 + ahead) * smoothstep(flown) + ahead * smoothstep(braked))
    if now.plan.neck_rise:  # the end that is pitched up is no higher than its legs reach
        rise -= 0.5 * now.plan.spine * sin(PITCH) * (smoothstep(pushed) - smoothstep(braked))
    pitch += 2.0 * PITCH * ahead * sin(2.0 * pi * flown) * sin(pi * flown)
    return replace(jump, lift=rise, arms=arms * (1.0 - risen), pitch=pitch)


def _fly(now: StepContext, jump: Jump, fraction: float) -> None:
    actor, lands = now.actor, fraction > 1.0 - 1e-9
    floor, arc = mix(jump.start[1], jump.end[1], fraction), 0.5 * GRAVITY * jump.flight**2 * fraction * (1.0 - fraction)
    tuck = TUCK * min(jump.speed**2 / GRAVITY / 2, 0.4 * now.plan.hip_height) * sin(pi * fraction) ** 2
    for limb, foot, sole, landing in zip(now.plan.legs, actor.feet, jump.soles, jump.landings, strict=True):
        if foot.planted:
            lift(now, now.plan.legs.index(limb), 2)
        level = lerp(sole, landing, mix(fraction, smoothstep(fraction), 0.3))
        height = mix(sole[1], landing[1], fraction)
        foot.point = foot.landing = foot.start = _above_floor(now, (level[0], height + arc + tuck, level[2]))
        foot.steps, foot.done = 1000, max(1, round(1000 * fraction))  # a swing's pose goes by the fraction alone
        foot.support, foot.arc, foot.rocked = height, min(arc, tuck), ZERO
        if lands:
            foot.point, foot.planted, foot.arc, foot.heel, foot.done = landing, True, 0.0, 0.0, 0
            foot.landing = foot.start = landing
            now.report(limb.name, "plant", "floor", now.plan.locomotion.sounds[0], 0.9)
    actor.floors = ((floor, 0.0), (floor, 0.0))
    actor.jump = replace(jump, has_landed=lands)


def _above_floor(now: StepContext, point: Vec) -> Vec:
    x, y, z = point
    return x, max(y, now.terrain.height(x, z)), z
