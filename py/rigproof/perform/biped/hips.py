"""A biped's pelvis: over which foot it is, how it turns with the stride, and how high the legs let it ride."""

from math import cos, hypot, sqrt, tanh, tau

from rigproof.kinematics.two_bone_core import nearest_reach
from rigproof.maths.easing import beside, clamp, follow, mix, relative, smoothstep
from rigproof.maths.vectors import Vec, rotate
from rigproof.perform.actor.body_plan import BodyPlan, LimbPlan
from rigproof.perform.biped.dangling import hitch
from rigproof.perform.biped.feet import landed_ankle, step_phase
from rigproof.perform.biped.kneeling import kneeling_height
from rigproof.perform.biped.sitting import hips_behind
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footfalls import past_home
from rigproof.perform.locomotion.idle import weight_shift
from rigproof.perform.locomotion.limb_ik import Ankle
from rigproof.perform.locomotion.swing import travel

SEAT_RADIUS = 0.135  # metres before the plan's scales, as are the lengths below: between the hips and a wall
CROUCH_DROP = 0.40
HAUNCHES_DROP = 0.17  # more, for each crouch's depth beyond the first: it sinks on its heels, and need bow less
SWAY = (0.045, 0.03)  # over the foot that carries the body: from a stand, and in full stride
WAITING_SWAY = 0.032
WALK_TALL = 0.002  # the knees straighten more than in a stand
BOB = 0.09  # by which the hips sink in a step, times the cube of its length
LOWEST_AT = (0.7, 0.85)  # the `step_phase` at which they are lowest: when creeping, and in full stride
SHUFFLE_DROP = 0.016  # and bend for short steps, in which straight ones would jerk
RUNNING_DROP, RUNNING_BOUNCE = 0.06, 0.036
KNEE_SOFTNESS = 0.004  # the hips begin to sink this much early, or a knee would snap straight
MAX_DIP = 0.25
USABLE_EXTENSION = 0.998  # of a leg's two bones: the hips sink before a leg is stretched further
BEND_KEPT = 0.55  # the square of the fraction of its bend that a knee keeps from one tick to the next
SINKING = 4.0  # metres a second squared: the most by which the hips start down for a landing, at an easy pace
FASTEST_DROP = 1.0  # metres a second: a foot that would need the hips down any sooner lands later
RISE_SECONDS = 0.3  # in which the hips come up again after a step
SHIFT_SECONDS = 0.2  # that a body takes to get its weight off the foot that steps first
SWING = 0.24  # radians that the pelvis turns with a long stride
LIST = 1.9  # radians that it drops on the free side, for each metre of sway


def shift_weight(now: StepContext) -> float:
    """Before it sets off, a body moves over one foot. Returns its freedom to go: 0 until it has."""
    actor, goals = now.actor, now.goals
    if goals.to is None or actor.velocity != (0.0, 0.0) or not all(foot.planted for foot in actor.feet):
        actor.shifting *= goals.to is not None and not actor.stepping
        return 1.0
    left, ahead = relative(goals.to[0] - actor.x, goals.to[1] - actor.z, actor.heading)
    way = (hypot(left, ahead) + goals.beyond) / now.plan.leg_scale
    if way < now.plan.locomotion.slack / now.plan.leg_scale:
        actor.shifting = 0.0
        return 1.0
    if not actor.shifting:  # the foot on the side that it goes to, or else the one that is behind
        behind = (past_home(now, 1) - past_home(now, 0)) * ahead
        actor.next_leg = 0 if 0.3 * left + behind > 0.01 else 1
    actor.shifting += now.dt
    return float(actor.shifting > SHIFT_SECONDS * sqrt(now.plan.leg_scale) * smoothstep(way))


def sway_hips(now: StepContext) -> tuple[float, float]:
    """Move the hips over the feet. Returns the radians by which the pelvis turns left, and its left side rises."""
    actor, size, standing = now.actor, now.plan.leg_scale, 1.0 - now.actor.rear.value
    forward = relative(*actor.velocity, actor.heading)[1] / now.plan.locomotion.walk_speed
    actor.striding = follow(actor.striding, clamp(forward, 0.0, 1.0), 0.5, now.dt)
    left_up, right_up = (not foot.planted and foot.done < 0.85 * foot.air for foot in actor.feet)
    side = (right_up - left_up) or (2 * actor.next_leg - 1 if actor.shifting or actor.stepping else 0)
    over = mix(*SWAY, actor.striding[0]) * side * (1.0 - 0.6 * actor.flight[0]) + WAITING_SWAY * weight_shift(now)
    actor.sway = follow(actor.sway, over * size * standing, mix(0.35, 0.6, actor.striding[0]) if side else 0.7, now.dt)
    stance = (actor.homes[1][1] - actor.homes[0][1]) / size * actor.apart  # the homes of a kneeler jump apart
    swing = SWING * tanh(0.9 * (past_home(now, 1) - past_home(now, 0) + stance)) * standing
    return swing, LIST * actor.sway[0] / size * (1.0 + 0.2 * actor.striding[0] - 0.5 * actor.unlocked[0])


def place_hips(now: StepContext, ankles: list[Ankle]) -> Vec:
    """The pelvis must have its rotation already."""
    actor, plan, size = now.actor, now.plan, now.plan.leg_scale
    seated, crouch = actor.rear.value, actor.crouch.value
    back = hips_behind(now) if seated else 0.0
    back += 0.13 * crouch * size
    treads = (1.0 - actor.stride[0]) * actor.stepping * (past_home(now, 0) + past_home(now, 1) + 0.1) * size
    actor.over_feet = follow(actor.over_feet, 0.9 * treads, 1.0, now.dt)  # on stairs the treads say where the feet go
    actor.bob = follow(actor.bob, _bob(now), 0.1, now.dt)
    ahead = actor.balance[1][0] + actor.over_feet[0] - back
    x, z = beside(actor.x, actor.z, actor.heading, actor.sway[0] + actor.balance[0][0], ahead)
    low, high = sorted(foot.support for foot in actor.feet)
    if back:  # stop the hips at walls first, or they could be pushed out on the far side of a thin one
        y = high + plan.locomotion.climb
        x, _, z = now.terrain.stop_at_walls((actor.x, y, actor.z), (x, y, z), 0.01)
        away_x, away_z = now.terrain.push_out(x, z, SEAT_RADIUS * plan.girth_scale, y, high + size)
        x, z = x + away_x, z + away_z
    floor = _carrying_floor(now)
    if seated and not actor.seat:
        seat = now.terrain.height(x, z, plan.pelvis_radius)
        floor = mix(floor, clamp(seat, low - plan.locomotion.climb, high + plan.locomotion.climb), seated)
    actor.floors = (follow(actor.floors[0], floor, 0.25, now.dt),) * 2
    sitting = plan.seat_height + (actor.seat.top - actor.floors[0][0] if actor.seat else -plan.floor_sink)
    height = actor.floors[0][0] + mix(_standing_height(now), sitting, seated**1.3 if actor.seat else seated)
    if actor.knee:
        height = kneeling_height(now, x, z, height, [ankle[0] for ankle in ankles])
    height += actor.jump.lift if actor.jump else hitch(now)
    needed = 0.0 if seated == 1.0 else _dip_for_legs(now, (x, height, z), ankles)
    coasting = min(actor.dip[1], 0.25 * size)  # it sinks on for a moment, which rounds the bottom of each step
    dip, rate = follow((actor.dip[0], coasting), 0.0, RISE_SECONDS, now.dt)
    if needed > dip:
        dip, rate = needed, min((needed - actor.dip[0]) / now.dt, 0.6 * sqrt(size))
    actor.dip = min(dip, MAX_DIP * size * (1.0 - seated)), rate
    return x, height - actor.dip[0], z


def _carrying_floor(now: StepContext) -> float:
    """On stairs the hips are up as soon as the upper foot has the weight, and come down with the lower one."""
    feet = now.actor.feet
    heights = [
        foot.support if foot.planted else max(foot.support, min(other.support, foot.landing[1]))
        for foot, other in zip(feet, reversed(feet), strict=True)
    ]
    descends = any(foot.landing[1] < foot.start[1] for foot in feet)
    return mix(min(heights), max(heights), 0.6 * (not descends) if now.actor.stepping else 0.3)


def _standing_height(now: StepContext) -> float:
    """A runner is lowest over each foot, and highest in flight."""
    actor, run = now.actor, now.plan.locomotion.run
    steps = actor.shifting or actor.turn_rate or not all(foot.planted for foot in actor.feet)
    strides = min(actor.striding[0], actor.pace / now.plan.locomotion.walk_speed)
    shuffles = max(1.0 - smoothstep(2.0 * strides), 0.5 * abs(actor.turn_rate), 3.0 - 3.0 * actor.stride[0])
    shuffles = min(shuffles + now.goals.run * (1.0 - actor.flight[0]), 1.0) if steps else 0.0
    actor.unlocked = follow(actor.unlocked, shuffles, 0.3 if shuffles > actor.unlocked[0] else 0.8, now.dt)
    lower = CROUCH_DROP * actor.crouch.value + HAUNCHES_DROP * max(0.0, actor.crouch.value - 1.0)
    lower += mix(-WALK_TALL * actor.striding[0], SHUFFLE_DROP, actor.unlocked[0])
    if flight := actor.flight[0]:
        mid_stance = 0.38 * min(actor.stance / run.cycle, 0.4)
        lower += flight * (RUNNING_DROP + RUNNING_BOUNCE * cos(2.0 * tau * (actor.cycle - mid_stance)))
    height = now.plan.hip_height - lower * now.plan.leg_scale - actor.bob[0]
    return max(height, _lowest_squat(now.plan)) if actor.crouch.value else height


def _lowest_squat(plan: BodyPlan) -> float:
    """Of the hips: the knees fold no tighter, and the seat stays off the floor."""
    leg = plan.legs[0]
    folded = plan.instep[0] + leg.sole + nearest_reach(leg.upper, leg.lower) + 0.7 * plan.locomotion.slack
    return min(max(folded, 1.2 * plan.seat_height), 0.8 * plan.hip_height)


def _bob(now: StepContext) -> float:
    """Metres. A walker vaults over each foot, and is lowest just after the other lands: the knee gives as it loads."""
    actor, locomotion = now.actor, now.plan.locomotion
    if not actor.stepping:
        return 0.0
    step = mix(*locomotion.stance, min(1.0, hypot(*actor.velocity) / locomotion.full_stride)) * actor.stride[0]
    depth = BOB * (step / now.plan.leg_scale) ** 3 * now.plan.leg_scale * smoothstep(2.0 * actor.striding[0])
    return float(depth * (0.5 + 0.5 * cos(tau * (step_phase(actor) - mix(*LOWEST_AT, actor.striding[0])))) ** 1.8)


def _dip_for_legs(now: StepContext, hips: Vec, ankles: list[Ankle]) -> float:
    """Metres that the hips must sink: for each foot that is down, and in good time for each that is about to be."""
    actor, plan, dip = now.actor, now.plan, 0.0
    for limb, foot, (wrist, _, _) in zip(plan.legs, actor.feet, ankles, strict=True):
        left, up, ahead = rotate(actor.rotations[0], plan.bones.offsets[limb.nodes.root])
        x, y, z = hips[0] + left, hips[1] + up, hips[2] + ahead
        if foot.planted or foot.done >= foot.air:
            needed = _sink_for(now, limb, (x, y, z), wrist, _next_extension(now, limb))
            dip = max(dip, min(needed, actor.dip[0] + FASTEST_DROP * now.dt) if foot.done else needed)
        elif foot.done:
            move_x, move_z = travel(actor, (foot.air - foot.done) * now.dt)
            hip = x + move_x, y, z + move_z
            landed = landed_ankle(now, limb, foot)
            early = 0.25 if foot.landing[1] < foot.start[1] else 0.55 if foot.rock and actor.stepping else 0.4
            nearness = smoothstep((foot.done / foot.air - early) / (1.05 - early))
            hurry = max(1.0, 0.85 * hypot(*actor.velocity) / plan.locomotion.walk_speed) ** 3 if actor.stepping else 1.0
            soonest = actor.dip[0] + (max(actor.dip[1], 0.0) + hurry * SINKING * now.dt) * now.dt
            dip = max(dip, min(_sink_for(now, limb, hip, landed, USABLE_EXTENSION) * nearness, soonest))
    return dip


def _next_extension(now: StepContext, limb: LimbPlan) -> float:
    """How far a leg may stretch in this tick. A knee loses only a part of its bend, or it would snap straight."""
    (ax, ay, az, aw), (bx, by, bz, bw) = now.actor.rotations[limb.nodes.root : limb.nodes.wrist]
    bent = 1.0 - (ax * bx + ay * by + az * bz + aw * bw) ** 2  # the square of the sine of half its last bend
    return USABLE_EXTENSION if now.actor.jump else min(USABLE_EXTENSION, sqrt(1.0 - BEND_KEPT * bent))


def _sink_for(now: StepContext, limb: LimbPlan, hip: Vec, wrist: Vec, extension: float) -> float:
    """Metres that a hip must come down for its leg to reach an ankle."""
    square = (extension * (limb.upper + limb.lower)) ** 2 - (hip[0] - wrist[0]) ** 2 - (hip[2] - wrist[2]) ** 2
    short = hip[1] - wrist[1] - sqrt(max(square, 0.0))
    return 0.5 * (short + hypot(short, KNEE_SOFTNESS * now.plan.leg_scale))
