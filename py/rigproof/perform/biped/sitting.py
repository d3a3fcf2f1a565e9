"""A biped that sits: on the floor, with the help of a hand; or on a seat, with the places of its hips and feet."""

from math import acos, atan2, hypot, sin
from typing import NamedTuple

from rigproof.kinematics.two_bone_core import nearest_reach
from rigproof.maths.easing import beside, clamp, mix, relative
from rigproof.maths.vectors import Vec
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.actor.state import Foot, Seated
from rigproof.perform.carry.grips import trunk_depths
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footholds import LEVEL
from rigproof.perform.stage.seat import SeatProp

SIT_IN = (0.02, 0.24)  # metres, before `leg_scale`, from the front edge to the hips: perched, and at ease
CALF_ROOM = 0.02  # metres between the seat and the bumpers of someone who stands with their back to it
BACK_ROOM = 0.015
SIT_BACK = 0.34  # metres before `leg_scale`: on the floor, the hips land this far behind where they stood
GATHERING = 0.28  # of the time to get up from the floor, in which the feet come in and a hand goes down
PROPS_FROM = (0.7, 0.3)  # of the way down, below which a hand seeks the floor: getting up, and sitting down
PROPPING_ARM = 1  # the right
PROP_AT = (0.13, -0.17)  # metres before the plan's scales: outside the shoulder, and ahead of the body's middle
HIGHEST = 0.9  # of the height of the hips: a higher seat would have to be climbed
DANGLES_FROM = 0.8  # of a leg's two bones: with its hips higher above its ankles, a sitter would all but stand


class Perch(NamedTuple):
    """Metres from the seat's front edge."""

    stands: float  # ahead, to the middle of the body before it sits
    sits: float  # back, to the hips
    dangles: bool = False  # the feet leave the floor


def perch_on(plan: BodyPlan, seat: SeatProp) -> Perch:
    """As far back as the thighs clear the edge and the back clears the backrest."""
    leg, (_, height, depth) = plan.legs[0], seat.size
    least, most = (each * plan.leg_scale for each in SIT_IN)
    behind = trunk_depths(plan)[0] + seat.back_depth + BACK_ROOM if seat.back_depth else 0.4 * depth
    room = CALF_ROOM + max(radius - ahead for _, ahead, radius in plan.locomotion.bumpers)
    above_ankles = height + plan.seat_height - plan.instep[0] - leg.sole
    if above_ankles > DANGLES_FROM * (leg.upper + leg.lower):
        room = max(room, abs(plan.bones.offsets[leg.nodes.root][0]) + plan.thigh_radius + CALF_ROOM)  # to turn its hips
        return Perch(room, max(least, min(most, depth - behind, leg.upper - 1.5 * leg.middle_radius)), dangles=True)
    for tenth in range(10, -1, -1):
        sits = max(least, min(most, depth - behind) * tenth / 10)
        stands = max(room, 0.95 * leg.upper - sits)
        span = hypot(stands + sits - 0.03 * plan.leg_scale, above_ankles)
        bend = acos(clamp((leg.upper**2 + span**2 - leg.lower**2) / (2.0 * leg.upper * span), -1.0, 1.0))
        slope = atan2(above_ankles, stands + sits) - bend
        if plan.seat_height - sits * sin(slope) >= plan.thigh_radius and span < 0.97 * (leg.upper + leg.lower):
            break
    return Perch(stands, sits)


def sit_or_rise(now: StepContext, over: float) -> None:
    """On the floor the feet go out once the weight is off them, and come in before it returns."""
    actor, sits, dt = now.actor, now.goals.posture == "sit", now.dt
    if not (sits or actor.rear.value or actor.propped.value):
        return
    wait = 0.0 if sits else GATHERING * over * actor.paws_out.value
    actor.rear = actor.rear.towards(float(sits), over - wait, dt, wait)
    seated = sits and not actor.seat
    actor.paws_out = actor.paws_out.towards(float(seated), 0.9 if seated else 0.25 * over, dt, 0.92 * over * seated)
    now.report_weight("hips", actor.rear.value, over)
    is_low = actor.rear.left and not actor.seat and actor.rear.value > PROPS_FROM[sits]
    props = bool(is_low and actor.hands and actor.hands[PROPPING_ARM].act == "rest" and _has_room_to_prop(now))
    actor.propped = actor.propped.towards(
        float(props), max(0.3 * over, 0.3) if props else 0.5, dt, 0.1 * sits * (not props)
    )


def hips_behind(now: StepContext) -> float:
    """Metres behind the body's middle. On the way to the floor it squats over its feet, and only then rocks back."""
    plan, leg, seat, seated = now.plan, now.plan.legs[0], now.actor.seat, now.actor.rear.value
    if seat:
        return seat.back * seated
    folded = nearest_reach(leg.upper, leg.lower) + plan.locomotion.slack  # a knee folds no tighter
    above = mix(plan.hip_height, plan.seat_height, seated) - plan.instep[0] - leg.sole
    return max(SIT_BACK * plan.leg_scale * (0.6 * seated + 0.4 * seated**8), min(1.5 * folded - above, folded) * seated)


def propping_spot(now: StepContext) -> Vec:
    """On the floor beside the hips."""
    actor, plan = now.actor, now.plan
    arm = plan.arms[PROPPING_ARM]
    too_long = max(0.0, arm.upper + arm.lower - plan.seat_height - 1.5 * plan.spine)  # to go straight down
    aside = abs(plan.bones.offsets[arm.nodes.root][0]) + PROP_AT[0] * plan.scale + 1.5 * too_long
    x, z = beside(actor.x, actor.z, actor.heading, -aside, PROP_AT[1] * plan.leg_scale)
    return x, actor.floors[0][0], z


def _has_room_to_prop(now: StepContext) -> bool:
    (x, y, z), hand = propping_spot(now), now.plan.hand_length * now.plan.scale
    elbow = beside(x, z, now.actor.heading, 0.0, -0.6 * hand)
    is_level = abs(now.terrain.height(x, z, hand) - y) < LEVEL
    return is_level and not any(now.bump(*elbow, 1.5 * hand, y + LEVEL, y + 3.0 * hand))


def take_seat(now: StepContext) -> None:
    """Note the seat that the hips are going to, and forget it once they are up again."""
    actor, goals = now.actor, now.goals
    if actor.rear.value > 0.0:
        return
    seat = now.props.get(goals.seat) if goals.posture == "sit" else None
    if not isinstance(seat, SeatProp):
        actor.seat = None
        return
    if goals.starts_at is not None:
        _stand_at(now, *goals.starts_at, seat.yaw)
    ahead = relative(actor.x - seat.base[0], actor.z - seat.base[2], seat.yaw)[1]
    perch = perch_on(now.plan, seat)
    actor.seat = Seated(seat.name, seat.ground.top, ahead - seat.size[2] / 2 + perch.sits, perch.dangles)


def _stand_at(now: StepContext, x: float, z: float, heading: float) -> None:
    """Before the film."""
    actor, floor = now.actor, now.terrain.height(x, z)
    actor.x, actor.z, actor.heading, actor.floors = x, z, heading, ((floor, 0.0),) * 2
    spots = (beside(x, z, heading, *home) for home in actor.homes)
    yaws = (heading + leg.side * now.plan.locomotion.toes_out for leg in now.plan.legs)
    actor.feet = tuple(Foot((x, floor, z), yaw, support=floor) for (x, z), yaw in zip(spots, yaws, strict=True))
