"""A biped on a seat: where on it the hips go, and where the feet stand."""

from math import acos, atan2, hypot, sin
from typing import NamedTuple

from rigproof.maths.easing import beside, clamp, relative
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.actor.state import Foot, Seated
from rigproof.perform.carry.grips import trunk_depths
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.stage.seat import SeatProp

SIT_IN = (0.02, 0.24)  # metres, before `leg_scale`, from the front edge to the hips: perched, and at ease
CALF_ROOM = 0.02  # metres between the seat and the bumpers of someone who stands with their back to it
BACK_ROOM = 0.015
HIGHEST = 0.72  # of the height of the hips: from a higher seat the feet could not stay on the floor


class Perch(NamedTuple):
    """Metres from the seat's front edge."""

    stands: float  # ahead, to the middle of the body before it sits
    sits: float  # back, to the hips


def perch_on(plan: BodyPlan, seat: SeatProp) -> Perch:
    """As far back as the thighs clear the edge and the back clears the backrest."""
    leg, (_, height, depth) = plan.legs[0], seat.size
    least, most = (each * plan.leg_scale for each in SIT_IN)
    behind = trunk_depths(plan)[0] + seat.back_depth + BACK_ROOM if seat.back_depth else 0.4 * depth
    room = CALF_ROOM + max(radius - ahead for _, ahead, radius in plan.locomotion.bumpers)
    above_ankles = height + plan.seat_height - plan.instep[0] - leg.sole
    for tenth in range(10, -1, -1):
        sits = max(least, min(most, depth - behind) * tenth / 10)
        stands = max(room, 0.95 * leg.upper - sits)
        span = hypot(stands + sits - 0.03 * plan.leg_scale, above_ankles)
        bend = acos(clamp((leg.upper**2 + span**2 - leg.lower**2) / (2.0 * leg.upper * span), -1.0, 1.0))
        slope = atan2(above_ankles, stands + sits) - bend
        if plan.seat_height - sits * sin(slope) >= plan.thigh_radius and span < 0.97 * (leg.upper + leg.lower):
            break
    return Perch(stands, sits)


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
    actor.seat = Seated(seat.name, seat.ground.top, ahead - seat.size[2] / 2 + perch_on(now.plan, seat).sits)


def _stand_at(now: StepContext, x: float, z: float, heading: float) -> None:
    """Before the film."""
    actor, floor = now.actor, now.terrain.height(x, z)
    actor.x, actor.z, actor.heading, actor.floors = x, z, heading, ((floor, 0.0),) * 2
    spots = (beside(x, z, heading, *home) for home in actor.homes)
    yaws = (heading + leg.side * now.plan.locomotion.toes_out for leg in now.plan.legs)
    actor.feet = tuple(Foot((x, floor, z), yaw, support=floor) for (x, z), yaw in zip(spots, yaws, strict=True))
