"""One step of a quadruped: its posture, its feet, its trunk over them, and its legs between the two."""

from math import acos, asin, atan2, cos, exp, hypot, inf, sin, sqrt, tau

from rigproof.maths.easing import beside, clamp, follow, mix, relative, smoothstep
from rigproof.maths.vectors import LEFT, Quat, Vec, add, from_euler, rotate, sub
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footfalls import lift_feet, move_feet, past_home
from rigproof.perform.locomotion.idle import count_wait, weight_shift
from rigproof.perform.locomotion.limb_ik import Ankle, on_the_slope, pose_leg
from rigproof.perform.locomotion.root_motion import move_root
from rigproof.perform.quadruped.head import pose_head
from rigproof.perform.quadruped.posture import (
    CROUCH_DROP,
    FLAT,
    FORE,
    HIND,
    LYING_SHIFT,
    SITTING_ARCH,
    bend_back,
    bowed,
    chest_height,
    choose_sides,
    dozing_tip,
    girdles,
    homes,
    make_room_to_lie,
    ready_to_roll,
    rolled,
    seat_height,
    sitting_shoulder,
    take_posture,
)
from rigproof.perform.quadruped.shoulder import fold, follow_pace, pose_shoulder
from rigproof.perform.quadruped.sprawl import choose_sprawl, laid_over, leg_plane, sprawl
from rigproof.perform.quadruped.tail import pose_tail
from rigproof.perform.score.fields import Spot

USABLE_EXTENSION = 0.98  # of a leg's two bones: the trunk sinks before a leg is stretched further
MAX_DIP = 0.12  # metres before the plan's scales, as are the lengths below
DIP_RATE = 0.4  # metres a second: a trunk that dropped any faster would seem to jump
TURN_LAG = 0.015  # a trunk that is this much too high for its legs all but stops a turn
BACK_SWING = (0.3, 0.22)  # radians that the pelvis and the chest turn, for each metre that one of their paws leads
GALLOP_DROP, GALLOP_BOUNCE = 0.02, 0.028
GALLOP_LOWEST = (0.64, 0.18)  # when in the cycle the front is lowest, and the rear: each over its own paws
GALLOP_ARCH = (0.08, 0.24, 0.93)  # radians that the back arches: on average, either way, and when it is most gathered
STRIDING_STOOP = 0.012  # of the stoop that comes with speed: by then, straight legs have bent enough to stride
MAX_STOOP = 0.27  # of a leg's two bones: folded further, its knee would whip round in a step
PROPPED_PITCH = 0.2  # radians that a lying chest points up, until the chin is rested
LOINS_ROLL = 0.5  # of the roll of a pelvis that lies on one hip, which the middle of the back takes
LYING_SPLAY = (0.8, -0.4)  # towards the side to which the legs lie: of both elbows, and of both knees
ROLLING_TILTS = (-1.3, -0.9)  # of the pastern below a stifle and below a knee, of a body that is about to roll over
BOW_ARCH = 0.45  # radians that the back rounds, for each spine's length that the chest sinks for the nose
BOW_TIP = (1.3, 2.5)  # and that the chest tips: over elbows, and over knees
TIPS_FOR = 0.35  # of the height of a chest over knees: of what it should sink, it makes up so much by tipping alone
BREATH_SECONDS = 2.9
SIGH_PEAK = 0.38  # the fraction of a sigh that breathes in


def step_quadruped(now: StepContext) -> None:
    actor = now.actor
    choose_sides(now)
    choose_sprawl(now)
    take_posture(now)
    move_root(now, 1.0 - smoothstep(1.6 * max(actor.front.value, actor.rear.value)))
    count_wait(now)
    make_room_to_lie(now)
    sprawl(now)
    bend_back(now)
    follow_pace(now)
    heights = _nominal_heights(now)
    pitch = _pitch(now, *heights)
    move_feet(now, homes(now, pitch))
    pasts = [past_home(now, leg) for leg in range(4)]
    ankles = [_ankle(now, leg, pasts[leg]) for leg in range(4)]
    lag = _dip(now, heights, ankles)
    chest, pelvis = _pose_trunk(now, *actor.heights, pasts)
    for leg in range(4):
        _pose_leg(now, leg, chest if leg in FORE else pelvis, ankles[leg], pasts[leg])
    lift_feet(now)
    if lag and now.goals.turn_rate and not actor.stepping:  # a quick turn waits for a trunk that has yet to sink
        actor.strain = max(actor.strain, 1.0 + lag / (TURN_LAG * now.plan.leg_scale))
    pose_head(now, chest)
    pose_tail(now)


def _nominal_heights(now: StepContext) -> Spot:
    """Of the chest's middle and the pelvis', before they sink to keep the feet in reach."""
    actor, plan, dt = now.actor, now.plan, now.dt
    feet, leg_scale = actor.feet, plan.leg_scale
    ends = zip((FORE, HIND), (1.0, -1.0), (actor.front.value, actor.rear.value), actor.floors, strict=True)
    floors = []
    for (left, right), end, lowered, floor in ends:
        low, high = sorted((feet[left].support, feet[right].support))
        under = mix(low, high, 0.35)
        if lowered:
            spot = beside(actor.x, actor.z, actor.heading, 0.0, end * plan.spine / 2 - LYING_SHIFT * plan.trunk_scale)
            lies_on = clamp(now.terrain.height(*spot, 0.1 * plan.scale), low, low + plan.locomotion.climb)
            under = mix(under, lies_on, lowered)
        floors.append(follow(floor, under, 0.22, dt))
    actor.floors = (floors[0], floors[1])
    sunk = _sunk(now)
    front = plan.chest_height - sunk[0] + 0.022 * leg_scale * min(actor.head.value, 0.0)
    if actor.rear.value:  # the forelegs stay straight, though the chest tips up over them
        front += actor.rear.value * (plan.shoulder_up - sitting_shoulder(plan)[0] - 0.012 * leg_scale)
    front += _bounce(now, FORE, GALLOP_LOWEST[0])
    sink = actor.muzzle.sink[0]
    front -= mix(sink, max(sink - TIPS_FOR * plan.chest_height, 0.0), plan.flex * plan.has_fore_knees)
    rear = plan.hip_height - sunk[1] - 0.3 * actor.muzzle.sink[0] + _bounce(now, HIND, GALLOP_LOWEST[1])
    if jump := actor.jump:
        tip = 0.5 * plan.spine * sin(jump.pitch)
        front, rear = front + jump.lift + tip, rear + jump.lift - tip
    if actor.front.value:
        front = mix(front, chest_height(now), actor.front.value)
    if actor.rear.value:
        rear = mix(rear, seat_height(now), actor.rear.value)
    return floors[0][0] + front, floors[1][0] + rear


def _sunk(now: StepContext) -> list[float]:
    """Metres by which the front and the rear are lowered: to crouch, and to give the legs room to step."""
    actor, plan, locomotion = now.actor, now.plan, now.plan.locomotion
    spin = max(abs(actor.turn_rate), min(now.goals.turn_rate or 0.0, 3.0 * abs(actor.turn_left)))
    pace = (hypot(*actor.velocity) + 1.8 * spin * locomotion.turn_radius) / locomotion.gait("trot").speed
    spinning = smoothstep(0.4 * (spin / locomotion.turn_rate - 1.0))  # its legs must reach sideways
    stoop = (0.032 * min(pace, 1.6) + 0.065 * spinning) * plan.leg_scale
    over = 0.25 if stoop > actor.stoop[0] else 0.5  # it comes up after the last step
    actor.stoop = follow(actor.stoop, stoop, over, now.dt)
    striding = 0.0
    if plan.legs[0].stride_sink or plan.legs[1].stride_sink:
        striding = stoop / (STRIDING_STOOP * plan.leg_scale)
        actor.striding = follow(actor.striding, min(striding, 1.0) + 0.1 * striding, over, now.dt)
        striding = actor.striding[0] * (1.0 - 0.7 * actor.flight[0])  # a gallop has its own drop
    stoop, crouch = max(actor.stoop[0], 0.0), actor.crouch.value * plan.leg_scale
    return [
        clamp(stoop + striding * leg.stride_sink, 0.5 * stoop, MAX_STOOP * (leg.upper + leg.lower)) + drop * crouch
        for leg, drop in zip(plan.legs[1::-1], CROUCH_DROP[plan.has_fore_knees], strict=True)
    ]


def _bounce(now: StepContext, legs: tuple[int, int], lowest_at: float) -> float:
    """Metres that one end of the body rises: over each of its planted paws, or once in each cycle of a gallop."""
    actor = now.actor
    stepping = 0.16 * (actor.feet[legs[0]].arc + actor.feet[legs[1]].arc)
    if not actor.flight[0]:
        return stepping
    galloping = -GALLOP_DROP - GALLOP_BOUNCE * cos(tau * (actor.cycle - lowest_at))
    return mix(stepping, galloping * now.plan.leg_scale, actor.flight[0])


def _pitch(now: StepContext, front: float, rear: float) -> float:
    return asin(clamp((front - rear) / now.plan.spine, -0.92, 0.92))


def _ankle(now: StepContext, leg: int, past: float) -> Ankle:
    """The pastern leans with the leg, folds back in a swing, and lies flat when its end of the body is down."""
    actor, limb, foot, fore = now.actor, now.plan.legs[leg], now.actor.feet[leg], leg in FORE
    past, lowered = clamp(past, -0.3, 0.3), actor.front.value if fore else actor.rear.value
    folded = fold(now, foot) * (1.0 - lowered) if foot.arc else 0.0
    tilt = limb.rest_tilt - (0.0 if fore else 0.4 * actor.crouch.value)
    tilt -= past * (2.0 if past < 0.0 else 1.3 if fore else 2.2)
    if fore and now.plan.has_fore_knees and actor.muzzle.sink[0]:
        x, y, z = sub(foot.root, foot.point)
        tilt += 0.8 * bowed(now) * atan2(relative(x, z, actor.heading)[1], y)  # in line with a leg that is out in front
    tilt = min(tilt + (1.0 if fore else 0.35) * folded, 1.3)
    if lowered:
        flat = mix(FLAT, ROLLING_TILTS[fore], ready_to_roll(now)) if limb.bends > 0.0 else FLAT
        tilt = mix(tilt, flat, smoothstep(1.12 * lowered))
        x, y, z = foot.point
        under = now.terrain.height(*beside(x, z, foot.yaw, 0.0, -limb.pastern), limb.wrist_radius)
        tilt = max(tilt, -acos(clamp((under - y) / limb.pastern, 0.0, 1.0)))
    toes_down = min(0.8 * folded, 0.55 * foot.arc / now.plan.locomotion.footprint[1])  # long toes must clear the floor
    rocks_back = limb.lying_tip * (1.0 - 0.6 * abs(actor.sprawl_side))  # less on a body that will roll over
    toes_down = toes_down * (not foot.clears) - rocks_back * smoothstep(2.0 * lowered - 1.0)
    placed = on_the_slope(now, limb, foot, tilt, toes_down * (1.0 - foot.stretch))
    return laid_over(now, leg, placed) if foot.lying.value else placed


def _dip(now: StepContext, heights: Spot, ankles: list[Ankle]) -> float:
    """Each end sinks quickly as far as its legs need, and comes up again gently. Returns the metres left to sink."""
    actor, size, dips, lag = now.actor, now.plan.leg_scale, [], 0.0
    ends = zip((FORE, HIND), (actor.front.value, actor.rear.value), heights, actor.heights, actor.dips, strict=True)
    for legs, lowered, height, was, old in ends:
        dip = old * exp(-now.dt / 0.2)
        if lowered < 1.0 and was:
            dip = max(dip, *[_too_high(now, leg, ankles[leg][0]) + height - was for leg in legs])
        sunk = old + DIP_RATE * (3.0 if actor.running else 1.0) * min(size, 1.0) * now.dt
        if 0.0 < lowered < 1.0:  # one that is getting up waits for its paws
            sunk += max(0.0, height - was - old)
        dips.append(min(dip, mix(old, dip, 0.5), sunk, MAX_DIP * size * (1.0 - lowered)))
        lag = max(lag, dip - dips[-1])
    actor.dips, actor.heights = (dips[0], dips[1]), (heights[0] - dips[0], heights[1] - dips[1])
    return lag


def _too_high(now: StepContext, leg: int, wrist: Vec) -> float:
    """Metres by which a leg's root, moving on as it is, will be too high for it to reach its wrist."""
    actor, limb, foot = now.actor, now.plan.legs[leg], now.actor.feet[leg]
    if foot.held or foot.lies or not (foot.planted or foot.done > 0.5 * foot.steps or foot.landing[1] < foot.start[1]):
        return -inf
    (x, y, z), (wrist_x, wrist_y, wrist_z) = foot.root, wrist
    move_x = now.dt * (actor.velocity[0] + actor.turn_rate * (z - actor.z))
    move_z = now.dt * (actor.velocity[1] - actor.turn_rate * (x - actor.x))
    away = hypot(x + move_x - wrist_x, z + move_z - wrist_z)
    if foot.planted:  # start down for the next ticks too, or the trunk could not sink in time
        ticks = 2.5 if actor.running else 2.5 + 8.0 * actor.flight[0]  # out of a gallop, paws are left far behind
        away = max(away, hypot(x + ticks * move_x - wrist_x, z + ticks * move_z - wrist_z))
    elif foot.landing[1] < foot.start[1]:  # and for a step down
        wrist_y -= (foot.point[1] - foot.landing[1]) * smoothstep(1.5 * foot.done / foot.steps)
    return y - wrist_y - sqrt(max((USABLE_EXTENSION * (limb.upper + limb.lower)) ** 2 - away**2, 0.0))


def _breath(now: StepContext) -> float:
    """Radians that the back arches."""
    actor, goals = now.actor, now.goals
    if goals.sighs != actor.sighs:
        actor.sighs, actor.sigh = goals.sighs, 0.0
    before, actor.sigh = actor.sigh, min(1.0, actor.sigh + now.dt / max(goals.sigh_over, 0.5))
    if before < SIGH_PEAK <= actor.sigh:
        now.report("breath", "release", "", "sigh", 0.7)
    sigh = smoothstep(actor.sigh / SIGH_PEAK) - smoothstep((actor.sigh - SIGH_PEAK) / (1.0 - SIGH_PEAK))
    return 0.012 * (1.0 - cos(tau * now.time / (BREATH_SECONDS * sqrt(now.plan.scale)))) + 0.1 * sigh


def _pose_trunk(
    now: StepContext, front: float, rear: float, pasts: list[float]
) -> tuple[tuple[Vec, Quat], tuple[Vec, Quat]]:
    """The positions and rotations of the chest and the pelvis."""
    actor, plan, feet, leg_scale = now.actor, now.plan, now.actor.feet, now.plan.leg_scale
    standing, arch = 1.0 - max(actor.front.value, actor.rear.value), _breath(now)
    pitch = _pitch(now, front + 0.12 * arch * plan.scale * (1.0 - standing), rear)
    bow = actor.muzzle.sink[0] / plan.spine * standing
    arch += 0.1 * actor.crouch.value + BOW_ARCH * bow + SITTING_ARCH * actor.rear.value * (1.0 - actor.front.value)
    grounded, (mean, range_, gathered_at) = standing * (1.0 - actor.flight[0]), GALLOP_ARCH
    arch += actor.flight[0] * (mean + range_ * cos(tau * (actor.cycle - gathered_at)))
    arch += 0.5 * grounded * (feet[0].arc + feet[2].arc) / leg_scale  # the loins round as a hind leg is drawn under
    off_lifted = (feet[2].arc + feet[3].arc - feet[0].arc - feet[1].arc) * 0.35
    idle = plan.scale * (0.003 * sin(now.time * 1.07) + 0.008 * weight_shift(now))
    actor.sway = follow(actor.sway, (off_lifted + idle) * grounded, 0.3, now.dt)
    arch, supple = arch * plan.flex, grounded * plan.flex
    hip_swing = BACK_SWING[0] * supple * clamp(pasts[2] - pasts[0], -0.5, 0.5)
    shoulder_swing = BACK_SWING[1] * supple * clamp(pasts[3] - pasts[1], -0.5, 0.5)
    shoulder_swing *= min(1.0, hypot(*actor.velocity) / (0.3 * plan.locomotion.walk_speed))
    left, _, ahead = girdles(now, pitch, actor.rear.value)
    x, z = beside(actor.x, actor.z, actor.heading, left + actor.sway[0] - 0.25 * plan.spine * hip_swing, ahead)
    rear_yaw, front_yaw = actor.heading - actor.bend[0] / 2, actor.heading + actor.bend[0] / 2
    chest_over, hips_over = rolled(now, FORE), rolled(now, HIND)
    hip_roll = 0.9 * (feet[0].arc - feet[2].arc) / leg_scale * supple + hips_over
    hips = from_euler(rear_yaw + hip_swing, pitch + arch, hip_roll)
    spine = from_euler(front_yaw - 0.5 * hip_swing, pitch - arch, mix(chest_over, hips_over, LOINS_ROLL))
    tipped = PROPPED_PITCH * actor.front.value * (1.0 - actor.chin.value) - BOW_TIP[plan.has_fore_knees] * bow
    tipped -= dozing_tip(now)
    tipped -= 0.4 * arch * actor.flight[0]
    tipped += 0.25 * min(actor.head.value, 0.0) * standing * max(0.0, 1.0 - 4.0 * bow)  # a low neck takes the withers
    chest = from_euler(
        front_yaw + shoulder_swing,
        pitch + plan.flex * (tipped - 0.4 * pitch),
        1.1 * (feet[3].arc - feet[1].arc) / leg_scale * supple + chest_over,
    )
    actor.root = (x, rear, z)
    actor.rotations[0:3] = hips, spine, chest
    middle = add(actor.root, rotate(hips, plan.bones.offsets[1]))
    return (add(middle, rotate(spine, plan.bones.offsets[2])), chest), (actor.root, hips)


def _pose_leg(now: StepContext, leg: int, girdle: tuple[Vec, Quat], placed: Ankle, past: float) -> None:
    actor, limb, foot = now.actor, now.plan.legs[leg], now.actor.feet[leg]
    place, rotation = girdle
    if leg in FORE:
        root, unshrugged = pose_shoulder(now, leg, girdle, placed[0], past)
        lying = LYING_SPLAY[now.plan.has_fore_knees] * limb.side * actor.sprawl_side or 0.25
        splay = 0.06 + lying * actor.front.value
        splay += 0.2 * actor.crouch.value * (1.0 - abs(actor.sprawl_side) * min(1.0, 4.0 * actor.front.value))
    else:
        root = unshrugged = add(place, rotate(rotation, now.plan.bones.offsets[limb.nodes.root]))
        splay = 0.12 + 0.2 * actor.crouch.value + 0.25 * actor.rear.value
        uphill = (actor.floors[0][0] - actor.floors[1][0]) / now.plan.locomotion.climb
        splay += clamp(uphill - 0.2, 0.0, 0.9)  # to keep the stifle clear of a riser
        if foot.lying.value:
            rotation, splay = leg_plane(now, leg, rotation, splay)
    pose_leg(now, leg, root, rotate(rotation, LEFT), splay, placed, lambda: _ankle(now, leg, past_home(now, leg)))
    foot.root = unshrugged  # or the trunk would sink for a leg that only keeps itself straight
