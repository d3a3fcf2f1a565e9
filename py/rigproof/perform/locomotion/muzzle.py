"""A reach with the muzzle or the brow. The body steps up and lowers itself, and the neck and the head do the rest."""

from dataclasses import replace
from math import asin, atan2, cos, hypot, inf, pi, sin, sqrt, tau

from rigproof.kinematics.two_bone_core import place_limb
from rigproof.maths.easing import beside, clamp, follow, mix, relative, smoothstep, wrap
from rigproof.maths.vectors import (
    FORWARD,
    IDENTITY,
    UP,
    Quat,
    Vec,
    add,
    along,
    between,
    distance,
    from_euler,
    inverse,
    length,
    lerp,
    multiply,
    rotate,
    scale,
    slerp,
    sub,
    turn_towards,
    unit,
    unrotate,
)
from rigproof.perform.actor.body_plan import HEAD_YAW, BodyPlan
from rigproof.perform.actor.goals import MUZZLE, LimbGoal
from rigproof.perform.actor.state import Muzzle
from rigproof.perform.locomotion.context import PARTED_M, TOUCH_M, StepContext
from rigproof.perform.sampling import place_of

STEP_UP = 1.5  # metres before `scale`: from farther than this a body does not go to its target
LAST_STEP = 0.6  # likewise: of its way, in which other bodies do not stop it
EASY_YAW = 0.3  # radians to one side at which a target needs no turn of the body
EASY_EXTENSION = (0.93, 0.95)  # of the neck and the head together: to a level target, and to a steep one
BROW_EXTENSION = 0.955  # at which the nose hangs just behind the brow
EASY_DROP = (0.56, 0.86)  # the sines of the line from the neck's base to the nose: with ease, and before a deep crouch
EASY_SINK = 0.27  # of the height of a dog's chest: it lowers that so far before its neck hangs more steeply
RISING_SECONDS = 1.1  # a dog turns away from what it smelled before it is up, since someone may be leaning over it
KNEES_SECONDS = 0.65  # of a chest over knees that point ahead: the hooves must first go out in front
JAW_TIP = 0.7  # of the chin's distance behind the nose: the front of the jaw, which is lowest on a head that is down
BRAKING_SECONDS = 0.2  # of its way, in which a walker stops
MAX_DROP = 0.58  # of the height of a dog's chest, by which it lowers that
MAX_BOW = 1.25  # radians that a person bends, before the knees do more
BOW_GAIN = 3.2  # radians more, for each metre that the nose is too high
STEEPEST = 1.45  # radians that a head points down
NECK_GIVE = 0.45  # radians by which a person's neck and head leave the pose that their gaze gives them
INSIDE_LIMIT = 0.03  # radians, or of the neck's rise, so that a limit holds between ticks and on a character's bones
BROW = {"dog": (0.0, 0.074, 0.045), "person": (0.0, 0.14, 0.094)}  # from the head's joint, before `head_scale`
BEATS = {"sniff": 0.42, "eat": 0.5, "nudge": 0.7}  # seconds from one sound or push to the next
NUDGE = (0.07, 0.55)  # metres before `scale` that the nose draws back, and metres a second that it gives a prop
OVER_FINGERS = 0.06  # metres
NUDGES = 2


def tip_of(plan: BodyPlan, brow: bool) -> Vec:
    """The contact point, in the head's space."""
    return scale(BROW[plan.body], plan.head_scale) if brow else plan.offset("muzzle")


def approach(now: StepContext) -> None:
    """Before the body's step: take up the goal, and ask of the body what brings its target within the neck's range."""
    muzzle, goal = now.actor.muzzle, now.goals.limbs.get(MUZZLE)
    wanted = goal if goal and goal.act != "rest" else None
    if not (wanted or muzzle.weight.value or muzzle.sink[0]):
        return
    over = max(goal.over if goal else 0.5, 0.25)
    if wanted and wanted.take != muzzle.take:
        start = muzzle.end if muzzle.weight.value else None
        muzzle = replace(muzzle, take=wanted.take, elapsed=0.0, start=start, brow=wanted.brow)
    muzzle = replace(
        muzzle, weight=muzzle.weight.towards(float(bool(wanted)), over, now.dt), elapsed=muzzle.elapsed + now.dt
    )
    sink, in_reach, kneels = 0.0, False, now.plan.has_fore_knees
    if wanted and wanted.point:
        sink, far = (_place_dog if now.plan.neck_rise else _place_person)(now, muzzle, wanted.point)
        in_reach = bool(now.plan.neck_rise) and far <= BRAKING_SECONDS * hypot(*now.actor.velocity)
        sink *= 1.0 - smoothstep(far / now.plan.scale - 0.3)
        if kneels:  # it would walk on its knees, so it steps up first
            sink *= 1.0 - 0.6 * smoothstep(12.0 * far / now.plan.scale)
        beyond = along(wanted.point, rotate(from_euler(now.actor.heading), (0.0, -0.5, 1.0)), now.plan.scale)
        now.goals = now.goals.but(gaze=beyond, look_back=0, chin=False, ears=-1.0 if wanted.brow else now.goals.ears)
    over = max(0.8 * over, 0.4 if wanted or now.plan.arms else RISING_SECONDS, KNEES_SECONDS * kneels)
    now.actor.muzzle = replace(muzzle, sink=follow(muzzle.sink, sink, over, now.dt), in_reach=in_reach)


def _place_dog(now: StepContext, muzzle: Muzzle, point: Vec) -> tuple[float, float]:
    """Returns the metres by which the chest should sink, and those that the body has yet to go."""
    plan, head = now.plan, length(tip_of(now.plan, muzzle.brow))
    base = place_of(plan, now.actor, plan.roles["neck"])
    below = base[1] + muzzle.sink[0] * (1.0 - now.actor.front.value) - point[1]
    easy, most = ((plan.neck + head) * drop * (not muzzle.brow) for drop in EASY_DROP)  # a brow leads only a level neck
    easy_sink = EASY_SINK * plan.chest_height * (not plan.has_fore_knees)  # which would buckle
    sink = clamp(max(min(below - easy, easy_sink), below - most), 0.0, MAX_DROP * plan.chest_height)
    steep = min(abs(below - sink) / (plan.neck + head), 0.95)
    span = (plan.neck + head) * mix(*EASY_EXTENSION, smoothstep((steep if below > 0.0 else 3.0 * steep) / 0.8))
    span = BROW_EXTENSION * (plan.neck + head) if muzzle.brow else span
    ahead = sqrt(max(span**2 - (below - sink) ** 2, (0.35 * span) ** 2))
    if (pitch := _flattest(now, point)) < 0.0:
        _, up, out = rotate(from_euler(0.0, pitch - INSIDE_LIMIT), tip_of(plan, False))
        ahead = min(ahead, out + sqrt(max(plan.neck**2 - (below - sink + up) ** 2, 0.0)))
    if (goal := now.goals.limbs[MUZZLE]).manner == "eat" and muzzle.on:  # the shoulders work with each mouthful
        sink += 0.02 * plan.scale * (1.0 - cos(tau * (muzzle.elapsed - goal.over) / BEATS["eat"]))
    return sink, _step_up(now, base, point, ahead)


def _flattest(now: StepContext, point: Vec) -> float:
    """The highest pitch of a dog's head that keeps its jaw off the floor, with its nose on `point`."""
    _, below, behind = sub(now.plan.offset("muzzle"), now.plan.offset("chin"))
    behind *= JAW_TIP
    room, jaw = point[1] - now.terrain.height(point[0], point[2]), hypot(below, behind)
    return inf if now.actor.muzzle.brow or not abs(room) < jaw else asin(room / jaw) - atan2(below, behind)


def _place_person(now: StepContext, muzzle: Muzzle, point: Vec) -> tuple[float, float]:
    """Returns the radians of a bow, which is corrected by what the last one left, and the metres yet to go."""
    plan, actor = now.plan, now.actor
    nose = muzzle.unaided if muzzle.weight.value > 1e-2 else place_of(plan, actor, plan.roles["muzzle"])
    bow = clamp(muzzle.sink[0] + BOW_GAIN * (nose[1] - point[1]) / plan.scale, 0.0, 2.0 * MAX_BOW)
    ahead = relative(nose[0] - actor.x, nose[2] - actor.z, actor.heading)[1]
    return bow, _step_up(now, (actor.x, 0.0, actor.z), point, ahead, easy_yaw=0.0)


def _step_up(now: StepContext, base: Vec, point: Vec, ahead: float, easy_yaw: float = EASY_YAW) -> float:
    """Have a body that is going nowhere else bring `base` to `ahead` metres from `point`. Returns the way left."""
    actor, goals, (x, _, z) = now.actor, now.goals, sub(point, base)
    left = hypot(x, z) - ahead
    is_free = goals.to is None and goals.heading is None and goals.posture in ("stand", "crouch")
    if is_free and left < STEP_UP * now.plan.scale:
        bearing = atan2(point[0] - actor.x, point[2] - actor.z)
        heading = bearing + clamp(wrap(actor.heading - bearing), -0.5 * easy_yaw, 0.5 * easy_yaw)
        way = hypot(point[0] - actor.x, point[2] - actor.z) - hypot(base[0] - actor.x, base[2] - actor.z) - ahead
        to = beside(actor.x, actor.z, bearing, 0.0, way if abs(wrap(bearing - actor.heading)) > easy_yaw else left)
        speed = min(0.8 * now.plan.locomotion.walk_speed, 4.0 * abs(left) + 0.02)
        if now.plan.neck_rise and hypot(*actor.velocity) > 0.15 * now.plan.locomotion.walk_speed:
            speed = (
                0.7 * now.plan.locomotion.walk_speed
            )  # asked for much less, it would brake too gently, and overshoot
        now.goals = goals.but(to=to, heading=heading, speed=speed)
    if max(left, actor.way_left) < LAST_STEP * now.plan.scale:  # the room that bodies keep would stop the nose short
        now.goals = now.goals.but(keeps_clear=False)
    return max(left, 0.0)


def pose_muzzle(now: StepContext) -> None:
    """After the body's step: turn the neck and the head from their own pose to the target."""
    actor, plan, muzzle = now.actor, now.plan, now.actor.muzzle
    if not (muzzle.weight.value or muzzle.on):
        return
    goal, neck, head = now.goals.limbs.get(MUZZLE), plan.roles["neck"], plan.roles["head"]
    base, tip, body = place_of(plan, actor, neck), tip_of(plan, muzzle.brow), from_euler(actor.heading)
    unaided = add(place_of(plan, actor, head), rotate(actor.rotations[head], tip))
    target = _target(now, goal) if goal and goal.point and goal.act != "rest" else None
    point = target or add(base, rotate(body, muzzle.aim))  # once it lets go, its aim goes with the body
    actor.rotations[neck], turned = (_dog_neck if plan.neck_rise else _person_neck)(now, base, point, tip)
    change = multiply(slerp(actor.rotations[head], turned, muzzle.weight.value), inverse(actor.rotations[head]))
    for node, parent in enumerate(plan.bones.parents):
        if head in (node, parent):
            actor.rotations[node] = multiply(change, actor.rotations[node])
    end = add(place_of(plan, actor, head), rotate(actor.rotations[head], tip))
    actor.muzzle = replace(muzzle, aim=unrotate(body, sub(point, base)), end=end, unaided=unaided)
    _update_contact(now, goal if target else None)


def _target(now: StepContext, goal: LimbGoal) -> Vec:
    """The goal's point; or on the way there from the last one, or drawn back from it for a nudge."""
    muzzle, point = now.actor.muzzle, goal.point
    assert point
    if muzzle.start:
        point = lerp(muzzle.start, point, smoothstep(muzzle.elapsed / max(goal.over, 0.08)))
    if goal.on and goal.on.part.endswith("_hand") and not muzzle.on:  # over the fingers, and down onto the palm
        away = hypot(point[0] - muzzle.end[0], point[2] - muzzle.end[2])
        point = along(point, UP, clamp(0.5 * away - PARTED_M, 0.0, OVER_FINGERS))
    if goal.manner == "nudge" and 0.0 < muzzle.beats < NUDGES - 1:
        back = unit(add(rotate(from_euler(now.actor.heading), (0.0, 0.6, -1.0)), goal.normal or (0.0, 0.0, 0.0)))
        point = along(point, back, NUDGE[0] * now.plan.scale * sin(pi * muzzle.beats**1.5) ** 2)
    return point


def _dog_neck(now: StepContext, base: Vec, point: Vec, tip: Vec) -> tuple[Quat, Quat]:
    """The neck's rotation, which is already blended in, and the head's. The neck arches over the line to the point."""
    actor, plan, limits, muzzle = now.actor, now.plan, now.plan.neck_rise, now.actor.muzzle
    assert limits
    x, _, z = rotate(actor.rotations[plan.roles["chest"]], FORWARD)
    chest_yaw, most = atan2(x, z), HEAD_YAW - 5.0 * INSIDE_LIMIT
    left, ahead = relative(point[0] - base[0], point[2] - base[2], chest_yaw)
    yaw = chest_yaw + clamp(atan2(left, max(ahead, 0.2 * plan.neck)), -most, most)
    out, up = max(hypot(left, max(ahead, 0.0)), 0.4 * plan.neck), point[1] - base[1]
    middle = place_limb((0.0, 0.0, 0.0), (0.0, up, out), (0.0, out, -up), plan.neck, length(tip), softness=0.02).middle
    rise = clamp(middle[1] / plan.neck, limits.lowest + INSIDE_LIMIT, limits.highest - INSIDE_LIMIT)
    pitch = atan2(up - rise * plan.neck, out - plan.neck * sqrt(1.0 - rise * rise)) - atan2(tip[1], tip[2])
    if pitch > (flattest := _flattest(now, point)):  # the neck arches more, and the nose waits for the body
        pitch, rise = flattest, max(rise, (up - rotate(from_euler(0.0, flattest), tip)[1]) / plan.neck)
        rise = min(rise, limits.highest - INSIDE_LIMIT)
    was_x, was_rise, was_z = rotate(actor.rotations[plan.roles["neck"]], FORWARD)
    was_yaw, weight = atan2(was_x, was_z), muzzle.weight.value
    neck = from_euler(was_yaw + weight * wrap(yaw - was_yaw), asin(mix(was_rise, rise, weight)))
    head = from_euler(yaw, clamp(pitch, -STEEPEST, 1.0))
    manner = now.goals.limbs[MUZZLE].manner if MUZZLE in now.goals.limbs else "touch"
    roll = {"sniff": 0.07, "eat": 0.13}.get(manner, 0.0) * sin(pi * muzzle.beats)  # about the nose, which stays put
    way = unit(rotate(head, tip))  # a character's neck is never quite in its middle plane, so aim once more
    line = unit(sub(point, add(base, rotate(from_euler(yaw, asin(rise)), plan.offset("head")))), way)
    way, head = (aimed := turn_towards(way, line, 2.0 * INSIDE_LIMIT, UP)), multiply(between(way, aimed), head)
    return neck, multiply((*scale(way, sin(roll / 2)), cos(roll / 2)), head)


def _person_neck(now: StepContext, base: Vec, point: Vec, tip: Vec) -> tuple[Quat, Quat]:
    plan, rotations, weight = now.plan, now.actor.rotations, now.actor.muzzle.weight.value
    neck, head = rotations[plan.roles["neck"]], rotations[plan.roles["head"]]
    upper, lower = rotate(neck, plan.offset("head")), rotate(head, tip)
    solved = place_limb(base, point, sub(unit(upper), unit(lower)), length(upper), length(lower), softness=0.02)
    neck_turn, head_turn = (
        between(unit(old), turn_towards(unit(old), unit(new), NECK_GIVE, UP))
        for old, new in ((upper, sub(solved.middle, base)), (lower, sub(solved.end, solved.middle)))
    )
    return multiply(slerp(IDENTITY, neck_turn, weight), neck), multiply(head_turn, head)


def _update_contact(now: StepContext, goal: LimbGoal | None) -> None:
    """Begin or end the contact, and sound each sniff, mouthful and nudge."""
    muzzle, on, beats = now.actor.muzzle, "", 0.0
    if goal and goal.point and goal.act != "hold" and muzzle.elapsed > now.dt:
        nudging = goal.manner == "nudge" and muzzle.on and muzzle.beats < NUDGES - 1
        if nudging or distance(muzzle.end, goal.point) < (PARTED_M if muzzle.on else TOUCH_M):
            on = goal.touches
    part = "head" if muzzle.brow else MUZZLE
    if muzzle.on and on != muzzle.on:
        now.report(part, "release", muzzle.on)
    if goal and on:
        beats = muzzle.beats + now.dt / BEATS[goal.manner] if goal.manner in BEATS else 0.0
        if not muzzle.on or (int(beats) > int(muzzle.beats) and (goal.manner != "nudge" or beats < NUDGES)):
            _sound(now, goal, part, on)
    now.actor.muzzle = replace(muzzle, on=on, beats=beats if on else muzzle.beats * (muzzle.elapsed > now.dt))


def _sound(now: StepContext, goal: LimbGoal, part: str, on: str) -> None:
    if goal.manner == "sniff" or goal.manner == "eat":
        now.report(part, "touch", on, "sniff" if goal.manner == "sniff" else "chew", 0.6)
        return
    now.report(part, "touch", on, "pat", 0.4 if goal.manner == "nudge" else 0.1)
    if goal.manner == "nudge" and on in now.props:
        prop, state = now.props[on], now.prop_states[on]
        now.events += prop.nudge(state, rotate(from_euler(now.actor.heading), (0.0, 0.0, NUDGE[1])))
