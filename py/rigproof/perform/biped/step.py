"""One step of a biped: feet, hips over them, a trunk that leans to help the hands, and the head."""

from math import atan2, cos, hypot, pi, sin, tau

from rigproof.maths.easing import clamp, follow, mix, relative, smoothstep, wrap
from rigproof.maths.vectors import Quat, Vec, add, from_euler, multiply, rotate, sub
from rigproof.perform.actor.body_plan import HEAD_YAW, bowed_over
from rigproof.perform.biped.dangling import dangle_feet
from rigproof.perform.biped.feet import homes, roll_foot
from rigproof.perform.biped.hands import begin_acts
from rigproof.perform.biped.hips import SEAT_RADIUS, place_hips, shift_weight, sway_hips
from rigproof.perform.biped.kneeling import take_knee
from rigproof.perform.biped.leaning import lean_trunk, squat_for_hands
from rigproof.perform.biped.sitting import sit_or_rise, take_seat
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footfalls import lift_feet, move_feet
from rigproof.perform.locomotion.idle import count_wait
from rigproof.perform.locomotion.limb_ik import Ankle, pose_leg
from rigproof.perform.locomotion.look_at import turn_head
from rigproof.perform.locomotion.muzzle import MAX_BOW
from rigproof.perform.locomotion.root_motion import move_root, shuffle_clear

SEAT_ROOM = (0.22, 0.28)  # metres before the plan's scales that a sitter needs: to each side, and behind
COUNTERWEIGHT = 0.42  # the hips go back by this fraction of the distance that the shoulders go forward
BREATH_SECONDS = 3.8
COUNTER_TURN = 0.5  # the shoulders turn against the pelvis by this fraction of its turn
LEANS = (0.02, 0.13, 0.035)  # radians forward: in a walk, more in a run, and for each metre a second squared
KNEE_FOLLOWS = 0.5  # the fraction of a foot's turn from the body that its knee takes
SLOUCH = 0.24  # radians by which the pelvis tips back and the chest forward, in a crouch or idle on the floor
PROPPED_LEAN = 0.2  # radians that the trunk leans and turns to a hand on the floor
SETTING_OFF = 0.24  # radians of lean, as a run begins
WIDEST_GLANCE = 0.6  # radians


def step_biped(now: StepContext) -> None:
    actor, goals, dt = now.actor, now.goals, now.dt
    over = max(goals.posture_over, 0.4)
    squat, squat_over = squat_for_hands(now) if goals.posture != "sit" else (0.0, over)
    if bow := actor.muzzle.sink[0]:
        squat = max(squat, round(1.4 * smoothstep((bow - MAX_BOW) / MAX_BOW), 2))
    if now.squat and now.squat[0] > squat and goals.posture != "sit":
        squat, squat_over = now.squat
    elif now.squat:  # it rises with what it lifts
        over = now.squat[1] if actor.crouch.value and goals.posture == "stand" else over
    take_seat(now)
    crouches = goals.posture == "crouch"
    actor.crouch = actor.crouch.towards(max(float(crouches), squat), squat_over if squat > crouches else over, dt)
    sit_or_rise(now, over)
    forward, left, twist = (
        old.towards(new, goals.lean_over, dt) for old, new in zip(actor.lean, goals.lean, strict=True)
    )
    actor.lean = forward, left, twist
    take_knee(now, max(over, 0.7))
    speed = hypot(*actor.velocity)
    move_root(now, shift_weight(now) * (1.0 - smoothstep(2.0 * max(actor.rear.value, actor.kneel.value))))
    _lean_into_travel(now, (hypot(*actor.velocity) - speed) / dt)
    count_wait(now)
    _make_room_to_sit(now)
    if not (ankles := dangle_feet(now)):
        move_feet(now, homes(now))
        ankles = [roll_foot(now, leg) for leg in range(2)]
    _turn_trunk(now, *sway_hips(now))
    actor.root = place_hips(now, ankles)
    begin_acts(now)
    now.chest = lean_trunk(now)
    _keep_balance(now, sub(add(now.chest[0], rotate(now.chest[1], now.plan.bones.offsets[3])), actor.root))
    _pose_legs(now, ankles)
    lift_feet(now)
    _pose_head(now, now.chest)


def _pose_legs(now: StepContext, ankles: list[Ankle]) -> None:
    """A knee points partly the way of its foot, and opens as the hips go down."""
    actor = now.actor
    for leg, limb in enumerate(now.plan.legs):
        hip = add(actor.root, rotate(actor.rotations[0], now.plan.bones.offsets[limb.nodes.root]))
        yaw = actor.heading + KNEE_FOLLOWS * sin(actor.feet[leg].yaw - actor.heading)
        sideways = cos(yaw), 0.0, -sin(yaw)
        splay = 0.04 - 0.07 * actor.striding[0] + max(0.3 * actor.crouch.value, 0.24 * actor.rear.value)
        splay *= 1.0 - actor.kneel.value * (actor.knee == limb.side)
        solved = pose_leg(now, leg, hip, sideways, splay, ankles[leg], lambda leg=leg: roll_foot(now, leg))  # type: ignore[misc]
        now.thighs += ((hip, solved.middle),)


def _make_room_to_sit(now: StepContext) -> None:
    """Someone who stands against a wall steps out from it, to leave room for their legs and elbows."""
    rear, plan = now.actor.rear, now.plan
    if rear.rate > 0.0 and not now.actor.seat:
        fraction = min(1.0, 4.0 * rear.value)
        for side in (1.0, -1.0):
            spot = side * SEAT_ROOM[0] * plan.scale * fraction, -SEAT_ROOM[1] * plan.leg_scale * fraction
            shuffle_clear(now, spot, SEAT_RADIUS * plan.girth_scale)


def _lean_into_travel(now: StepContext, acceleration: float) -> None:
    actor, (walking, running, pushing) = now.actor, LEANS
    lean = walking * actor.striding[0] + running * actor.flight[0] + pushing * clamp(acceleration, -2.0, 4.0)
    if now.goals.run and (actor.shifting or acceleration > 0.0) and actor.way_left > now.plan.leg_scale:
        lean += SETTING_OFF * (1.0 - min(1.0, hypot(*actor.velocity) / now.plan.locomotion.gait("run").speed))
    lean += 0.3 * sin(pi * actor.kneel.value) + 0.12 * actor.propped.value
    lean += 0.0 if now.goals.holds else min(0.12 * abs(actor.crouch.rate), 0.2)  # down or up, the hips go first
    if actor.jump:  # it folds at the hips as the knees bend
        lean = 0.1 + 2.8 * max(0.0, -actor.jump.lift) / now.plan.leg_scale
    actor.stoop = follow(actor.stoop, lean, 0.16 if actor.jump else 0.45, now.dt)


def _turn_trunk(now: StepContext, swing: float, listing: float) -> None:
    """The pelvis turns by `swing` and tips by `listing`, and the shoulders answer both."""
    actor, seated = now.actor, now.actor.rear.value
    forward, left, twist = (tween.value for tween in actor.lean)
    forward += min(actor.muzzle.sink[0], MAX_BOW) * (1.0 - 0.45 * actor.crouch.value)
    forward += actor.stoop[0] + 0.6 * actor.bob[0] / now.plan.leg_scale + 0.55 * actor.crouch.value
    forward += _lean_to_sit(now) if seated else 0.0
    breath = 0.016 * sin(tau * now.time / BREATH_SECONDS)
    actor.bend = follow(actor.bend, 0.16 * clamp(actor.turn_left, -1.5, 1.5), 0.4, now.dt)
    twist += actor.bend[0]
    counter = (COUNTER_TURN + 0.6 * actor.flight[0]) * swing
    actor.slouch = follow(actor.slouch, seated * (actor.waited > 0.0 and not actor.seat), 0.7, now.dt)
    crouch = smoothstep(actor.crouch.value) * smoothstep(3.5 - 2.5 * actor.crouch.value)  # a deeper one is for a reach
    slouch = SLOUCH * max(actor.slouch[0], crouch)
    left -= PROPPED_LEAN * actor.propped.value
    twist -= PROPPED_LEAN * actor.propped.value
    hips = from_euler(actor.heading + swing, slouch - 0.5 * forward, listing)
    spine = from_euler(
        actor.heading, -0.9 * forward - 0.3 * breath, (0.6 - 0.4 * actor.striding[0]) * listing - 0.8 * left
    )
    chest = from_euler(actor.heading, breath - slouch - 1.12 * forward, -0.5 * listing - 1.15 * left)
    actor.rotations[0:3] = hips, multiply(spine, from_euler(0.5 * twist)), multiply(chest, from_euler(twist - counter))


def _lean_to_sit(now: StepContext) -> float:
    """Radians forward, which keep the weight over the feet. A hand that holds or bears some of it spares that."""
    actor, seated = now.actor, now.actor.rear.value
    is_upright = now.goals.holds or (actor.seat and actor.seat.dangles)
    spared = 1.0 if is_upright else max([hand.bracing[0] for hand in actor.hands], default=0.0)
    return mix(0.75, 0.35, spared) * sin(pi * (seated if actor.seat else seated**1.8)) + 0.04 * seated


def _keep_balance(now: StepContext, hips_to_neck: Vec) -> None:
    actor = now.actor
    fraction = -COUNTERWEIGHT * (1.0 - smoothstep(2.0 * max(actor.rear.value, actor.crouch.value)))
    fraction *= 1.0 - actor.striding[0]  # a walker leans in order to fall forward
    left, ahead = relative(hips_to_neck[0], hips_to_neck[2], actor.heading)
    actor.balance = (
        follow(actor.balance[0], 0.6 * fraction * left, 0.25, now.dt),
        follow(actor.balance[1], fraction * ahead, 0.25, now.dt),
    )


def _pose_head(now: StepContext, chest: tuple[Vec, Quat]) -> None:
    actor, plan = now.actor, now.plan
    ahead = rotate(chest[1], (0.0, 0.0, 1.0))
    x, _, z = rotate(chest[1], (0.0, bowed_over(ahead[1], rotate(chest[1], (0.0, 1.0, 0.0))[1]), 1.0))
    chest_yaw, chest_pitch = atan2(x, z), atan2(ahead[1], hypot(ahead[0], ahead[2]))
    eye = add(chest[0], rotate(chest[1], (0.0, plan.offset("neck")[1] + 0.19 * plan.head_scale, 0.0)))
    steady = wrap(actor.heading + actor.lean[2].value + actor.bend[0] - chest_yaw) * actor.striding[0]
    rest_pitch = (0.4 * chest_pitch - 0.05) * (1.0 - 0.6 * actor.striding[0])  # a traveller watches the way
    turn_head(now, eye, chest_yaw + steady, HEAD_YAW - 1e-3, rest_pitch, WIDEST_GLANCE)
    yaw, pitch = actor.head_yaw[0], clamp(actor.head_pitch[0], chest_pitch - plan.nod, chest_pitch + 0.8)
    most = HEAD_YAW - 1e-3 - 0.04 * chest_pitch**2  # a bowed chest's heading strays between two ticks
    yaw = clamp(yaw + steady, -most, most)  # the head does not swing with the shoulders
    head = from_euler(chest_yaw + yaw, pitch)
    actor.rotations[3:7] = from_euler(chest_yaw + 0.4 * yaw, mix(chest_pitch, pitch, 0.5) - 0.1), head, head, head
