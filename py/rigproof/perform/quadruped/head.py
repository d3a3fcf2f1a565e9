"""A quadruped's neck, head, ears and eyelids."""

from math import asin, atan2, copysign, cos, hypot, pi, sin, sqrt, tau

from rigproof.maths.easing import beside, clamp, follow, mix, relative, smoothstep, wrap
from rigproof.maths.vectors import FORWARD, Quat, Vec, add, from_euler, multiply, rotate, sub
from rigproof.perform.actor.body_plan import HEAD_YAW, HEAD_YAW_BACK, SIDES
from rigproof.perform.actor.goals import MUZZLE
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.look_at import turn_head
from rigproof.perform.quadruped.posture import FORE, rolled
from rigproof.perform.quadruped.sprawl import PAWS_OVER

NECK_FRACTION = 0.55  # of the head's yaw, which the neck takes
HIGH = 0.70  # the neck's rise over its length, when the head is held high
HANG = 1.11  # by which that rise is below the one at ease, when the head hangs low
LOWEST_HANG = -0.66
LYING_RISE = 0.15  # more than at ease
LYING_HANG = 0.12  # less than at ease, at most, on a body that lies on its side
NECK_ROLL = 0.6  # of the roll of that body's chest, or the neck would be wrung at its root
MAX_TILT = 0.45  # radians, of a cocked head
JAW_SLOPE = 0.6  # radians, at most, from the head's joint down to a resting chin
INSIDE_LIMIT = 5e-4  # so that a limit still holds between ticks, and after rounding to 32 bits
WIDEST_GLANCE = 0.45  # radians
STRAIGHT_AHEAD = 0.1  # radians: within this, the body's bumpers keep the head clear
WHISKERS = 0.03  # metres before `scale`, within which a turning head slows down for a wall
NOD = (2.0, 0.2)  # of the neck's rise: for each metre that a forepaw is up, and either way in a gallop

BLINK_GAPS = (1.2, 3.4)  # seconds between blinks: at least, and at most
GLANCE_RATE = 0.9  # radians a second
EARS_ALOFT = (1.05, 1.9)  # radians back on a lowered head, out of what it smells: a slim head, and a broad one
EAR_FLICK_SECONDS = (5.3, 7.1)  # between the flicks of each ear


def pose_head(now: StepContext, chest: tuple[Vec, Quat]) -> None:
    actor, plan, goals, dt = now.actor, now.plan, now.goals, now.dt
    limits = plan.neck_rise
    assert limits
    lying = smoothstep((actor.front.value - 0.6) / 0.38)
    actor.head = actor.head.towards(goals.head, goals.carry_over, dt)
    actor.looking_back = actor.looking_back.towards(abs(goals.look_back), 0.2 if goals.look_back else 0.45, dt)
    actor.tilt = actor.tilt.towards(goals.tilt, goals.carry_over, dt)
    resting = goals.chin and goals.posture == "lie" and actor.front.value > 0.6
    actor.chin = actor.chin.towards(float(resting), goals.chin_over if resting else min(0.7 * goals.gaze_over, 0.5), dt)
    base, chest_yaw = add(chest[0], rotate(chest[1], plan.offset("neck"))), actor.heading + actor.bend[0] / 2
    head_height, neck = actor.head.value, plan.neck
    extreme = HIGH if head_height > 0.0 else mix(max(plan.neck_at_ease - HANG, LOWEST_HANG), 0.1, actor.front.value)
    rise = mix(min(plan.neck_at_ease + LYING_RISE * actor.front.value, HIGH), extreme, abs(head_height))
    rise -= 0.5 * actor.stoop[0] / plan.leg_scale / 0.1 * max(rise, 0.0)
    eye_x, eye_z = beside(base[0], base[2], chest_yaw, 0.0, 0.5 * neck)
    most_yaw = mix(HEAD_YAW, HEAD_YAW_BACK, max(lying, actor.looking_back.value)) - INSIDE_LIMIT
    turn_head(
        now,
        (eye_x, base[1] + rise * neck, eye_z),
        chest_yaw,
        most_yaw,
        0.25 * min(head_height, 0.0) - 0.1,
        WIDEST_GLANCE,
    )
    if abs(actor.head_yaw[0]) > STRAIGHT_AHEAD and (now.props or now.terrain.walls) and not goals.holds:
        _keep_off_walls(now, base, chest_yaw, rise)
    yaw, pitch = actor.head_yaw[0], actor.head_pitch[0]
    nod = _nod(now) * (1.0 - lying)
    rise = mix(rise + 0.22 * pitch + nod, HIGH, 0.8 * actor.looking_back.value)
    if plan.lies_on_its_side:  # a skinned neck that hung from a raised chest would fold into a hump
        rise = mix(rise, max(rise, min(plan.neck_at_ease, HIGH) - LYING_HANG), lying)
        pitch = mix(pitch, max(pitch, 0.2 * pitch), lying)
    rise, pitch = _above_the_floor(now, base, chest_yaw + NECK_FRACTION * yaw, rise, limits.highest, pitch)
    neck_yaw, weight = NECK_FRACTION * yaw * smoothstep(0.25 + 0.6 * abs(yaw)), actor.chin.value
    pitch += 0.3 * nod
    if weight:
        chin_yaw, chin_rise = _chin_on_paw(now, base, chest_yaw)
        neck_yaw, yaw = mix(neck_yaw, chin_yaw, weight), mix(yaw, chin_yaw, weight)
        rise, pitch = mix(rise, chin_rise, weight), mix(pitch, _resting_pitch(now), weight)
    lowest = mix(limits.lowest, limits.lowest_lying, lying)
    rise = clamp(rise, lowest + INSIDE_LIMIT, limits.highest - INSIDE_LIMIT)
    x, _, z = rotate(chest[1], FORWARD)
    swung = wrap(atan2(x, z) - chest_yaw)  # the shoulders swing with the steps, and the head does not
    head = from_euler(
        chest_yaw + clamp(yaw, swung - most_yaw, swung + most_yaw),
        pitch,
        -(0.06 * yaw + MAX_TILT * actor.tilt.value) * (1.0 - weight),
    )
    neck_turn = from_euler(chest_yaw + neck_yaw, asin(rise), NECK_ROLL * rolled(now, FORE))
    actor.rotations[3:7] = neck_turn, head, head, head
    _shut_mouth(now)
    _pose_ears(now, head)
    _pose_eyelids(now, head)


def _keep_off_walls(now: StepContext, base: Vec, chest_yaw: float, rise: float) -> None:
    """A head turns no farther than a wall, a door or a prop lets it."""
    actor, plan, (yaw, rate) = now.actor, now.plan, now.actor.head_yaw
    nose, soft = plan.offset("muzzle")[2], WHISKERS * plan.scale
    neck, height = plan.neck * sqrt(1.0 - min(rise * rise, 0.25)), base[1] + rise * plan.neck
    skull = beside(base[0], base[2], chest_yaw + NECK_FRACTION * yaw, 0.0, neck)
    for ahead, radius in ((0.3 * nose, plan.head_radius), (0.9 * nose, 0.15 * nose)):
        x, z = beside(*skull, chest_yaw + yaw, 0.0, ahead)
        move = now.push_out(x, z, radius + soft, max(height - radius, base[1]), height + radius)
        if depth := hypot(*move):
            back = -copysign(1.0, yaw) * relative(*move, atan2(x - base[0], z - base[2]))[0] / depth
            turn = max(back, 0.0) * (depth - 0.9 * min(depth, soft)) / (ahead + NECK_FRACTION * neck)
            rate *= 1.0 - min(depth / soft, 1.0) * (rate * yaw > 0.0 and back > 0.0)
            yaw -= copysign(min(turn, abs(yaw), 0.1), yaw)
    actor.head_yaw = yaw, rate


def _nod(now: StepContext) -> float:
    """The head drops as a forepaw takes the weight."""
    actor = now.actor
    lifted = (actor.feet[1].arc + actor.feet[3].arc) / now.plan.leg_scale
    stepping = NOD[0] * min(lifted, 0.09) / (1.0 + 20.0 * max(actor.stoop[0], 0.0) / now.plan.leg_scale)
    return mix(stepping, NOD[1] * cos(tau * (actor.cycle - 0.2)) - 0.1, actor.flight[0])


def _above_the_floor(
    now: StepContext, base: Vec, yaw: float, rise: float, highest: float, pitch: float
) -> tuple[float, float]:
    """Raise the neck until the skull clears the floor and the paws, then the muzzle until the nose does."""
    plan, neck = now.plan, now.plan.neck
    support = max(now.actor.feet[1].support, now.actor.feet[3].support)
    floor = now.terrain.height(*beside(base[0], base[2], yaw, 0.0, 1.4 * neck), neck)
    floor = clamp(floor, support, support + plan.locomotion.climb) + 2.0 * plan.legs[1].sole * now.actor.paws_out.value
    rise = max(rise, (floor + 0.085 * plan.head_scale - base[1]) / neck)
    room = base[1] + min(rise, highest) * neck - floor - 0.062 * plan.head_scale
    return rise, max(pitch, -asin(clamp(room / (0.225 * plan.head_scale), 0.0, 1.0)))


def _resting_pitch(now: StepContext) -> float:
    """A head that is carried steeply, as a horse's is, tips up to lie along its jaw."""
    _, below, ahead = now.plan.offset("chin")
    return max(atan2(-below, ahead) - JAW_SLOPE, 0.0)


def _chin_on_paw(now: StepContext, base: Vec, chest_yaw: float) -> tuple[float, float]:
    """The neck's yaw and rise that lay the chin on top of a forepaw, or on the pastern behind it."""
    upper = 1.0 if now.plan.chest_roll < PAWS_OVER else -1.0  # far over, that leg is too far aside, and too high
    side = upper * now.actor.sprawl_side or now.actor.head_side
    plan, paw, neck = now.plan, now.actor.feet[3 if side < 0.0 else 1], now.plan.neck
    (_, below, ahead), pitch = plan.offset("chin"), _resting_pitch(now)
    chin_up, chin_ahead = (
        below * cos(pitch) + ahead * sin(pitch),
        ahead * cos(pitch) - below * sin(pitch),
    )
    pillow = paw.point[1] + mix(1.9 * plan.legs[1].sole, 2.0 * plan.legs[1].paw_radius, paw.lying.value)
    rise = clamp((pillow - chin_up - base[1]) / neck, -1.0, 1.0)
    span = neck * sqrt(1.0 - rise * rise) + chin_ahead
    to_x, _, to_z = sub(paw.point if upper > 0.0 else paw.target, base)  # the upper one may lie close to a wall
    x, z = beside(to_x, to_z, paw.yaw, 0.0, min(span - hypot(to_x, to_z), plan.legs[1].sole))
    return wrap(atan2(x, z) - chest_yaw), rise


def _shut_mouth(now: StepContext) -> None:
    """To rest its chin or to touch something, and after each mouthful."""
    actor, goal = now.actor, now.goals.limbs.get(MUZZLE)
    bite = sin(pi * actor.muzzle.beats) ** 2 if goal and goal.manner == "eat" else 0.0
    actor.jaw = smoothstep(1.5 * max(actor.chin.value, actor.muzzle.weight.value)) * (1.0 - bite)


def _pose_ears(now: StepContext, head: Quat) -> None:
    actor, goals = now.actor, now.goals
    actor.ears = actor.ears.towards(goals.ears, 0.6 * goals.carry_over, now.dt)
    head_motion = 0.05 * abs(actor.head_yaw[1] + actor.turn_rate) + 0.12 * actor.head_pitch[1]
    actor.ear_lag = follow(actor.ear_lag, clamp(head_motion, -0.4, 0.5), 0.25, now.dt)
    mood = actor.ears.value
    back = 0.12 - mood * (0.25 if mood > 0.0 else 1.1) + actor.ear_lag[0]
    aloft = 0.0
    if reaching := actor.muzzle.weight.value:
        aloft = smoothstep(-actor.muzzle.aim[1] / (0.2 * now.plan.scale)) * smoothstep(1.6 * reaching)
        broad = clamp(10.0 * now.plan.head_radius / now.plan.scale - 0.8, 0.0, 1.0)
        back += max(mix(*EARS_ALOFT, broad) - back, 0.0) * aloft
    for (side, sign), period in zip(SIDES, EAR_FLICK_SECONDS, strict=True):
        since = (now.time + 0.5 * period) % period
        flick = 0.4 * (smoothstep(since / 0.12) - smoothstep((since - 0.14) / 0.3))
        spread = (0.26 - 0.14 * mood + flick) * (1.0 - 0.5 * aloft)
        actor.rotations[now.plan.roles[f"{side}Ear"]] = multiply(
            head, from_euler(0.0, back + 0.6 * flick, -sign * spread)
        )


def _pose_eyelids(now: StepContext, head: Quat) -> None:
    """A dog blinks as its head sets off, and now and then anyway. With its chin down its lids are heavy."""
    actor = now.actor
    actor.eyes = actor.eyes.towards(1.0 - now.goals.eyes, now.goals.carry_over, now.dt)
    actor.blink += now.dt
    glancing = abs(actor.head_yaw[1]) + abs(actor.head_pitch[1]) > GLANCE_RATE
    if actor.blink > BLINK_GAPS[0 if glancing else 1]:
        actor.blink = 0.0
    blink = smoothstep(actor.blink / 0.07) - smoothstep((actor.blink - 0.09) / 0.13)
    shut = mix(mix(0.45 * actor.chin.value, 1.0, actor.eyes.value), 1.0, blink)
    actor.rotations[now.plan.roles["eyelids"]] = multiply(head, from_euler(0.0, -shut * tau / 4))
