"""A biped on a seat that is high for its legs: it hitches itself up and back, and its feet hang."""

from math import cos, pi, sin

from rigproof.maths.easing import beside, smoothstep
from rigproof.maths.vectors import ZERO, Vec, lerp
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.actor.state import ActorState, Foot, Seated
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.limb_ik import Ankle, ankle

LEAVES_AT = 0.1  # of the way onto the seat, where the feet leave the floor
HITCH = 0.05  # metres before `leg_scale` by which the hips rise over the seat's edge
LEAST_HANG = 0.03  # likewise, between a hanging sole and the floor
THIGH_SLOPE, SHIN_AHEAD, TOES_DOWN = 0.1, 0.2, 0.2  # radians from the level, the vertical and the level
SETTLE_RATE = 15.0  # a second: at which a step that was under way is finished


def hanging(actor: ActorState) -> float:
    """From 0 to 1: how far the feet have gone from the floor to where they hang."""
    if not (actor.seat and actor.seat.dangles):
        return 0.0
    return smoothstep((actor.rear.value - LEAVES_AT) / (1.0 - LEAVES_AT))


def hitch(now: StepContext) -> float:
    """Metres that the hips are above their straight way to the seat."""
    actor, plan = now.actor, now.plan
    if not (actor.seat and (share := hanging(actor))):
        return 0.0
    rise = max(0.0, actor.seat.top + plan.seat_height - actor.floors[0][0] - plan.hip_height)
    return HITCH * plan.leg_scale * sin(pi * share) + rise * (smoothstep(2.0 * share) - share)


def dangle_feet(now: StepContext) -> list[Ankle]:
    """Moves the feet and returns their ankles, or none if the feet are the footfall planner's."""
    actor, share, ankles = now.actor, hanging(now.actor), []
    if not (actor.seat and actor.seat.dangles):
        return []
    for limb, foot in zip(now.plan.legs, actor.feet, strict=True):
        if share:
            if not foot.held:
                _leave(now, limb, foot)
            foot.start = lerp(foot.start, foot.landing, SETTLE_RATE * now.dt)
            x, y, z = lerp(foot.start, _hanging_spot(now, actor.seat, limb, foot), share)
            foot.point, foot.arc = (x, y + hitch(now), z), y + hitch(now) - foot.support
            droop = min(TOES_DOWN * share, 0.5 * foot.arc / now.plan.locomotion.footprint[1])
            ankles.append(ankle(limb, foot, limb.rest_tilt + droop, droop))
        elif foot.held:
            foot.point, foot.arc, foot.heel, foot.planted, foot.held = foot.landing, 0.0, 0.0, True, False
            now.report(limb.name, "plant", "floor", now.plan.locomotion.sounds[0], 0.4)
    return ankles


def _leave(now: StepContext, limb: LimbPlan, foot: Foot) -> None:
    if foot.planted:
        now.report(limb.name, "lift", "floor")
        foot.landing = foot.point
    foot.start, foot.rocked, foot.planted, foot.landed, foot.held = foot.target, ZERO, False, False, True
    foot.steps, foot.done, foot.rock = 1, 0, 0


def _hanging_spot(now: StepContext, seat: Seated, limb: LimbPlan, foot: Foot) -> Vec:
    actor, plan = now.actor, now.plan
    ahead = limb.upper * cos(THIGH_SLOPE) + limb.lower * sin(SHIN_AHEAD) + plan.instep[1] - seat.back
    drop = limb.upper * sin(THIGH_SLOPE) + limb.lower * cos(SHIN_AHEAD) + plan.instep[0] + limb.sole
    x, z = beside(actor.x, actor.z, actor.heading, 1.2 * plan.bones.offsets[limb.nodes.root][0], ahead)
    return x, max(seat.top + plan.seat_height - drop, foot.support + LEAST_HANG * plan.leg_scale), z
