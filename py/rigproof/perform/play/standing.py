"""Puts a body that a clip has posed on its own feet, with no heel, knee or hand in the floor."""

from math import exp, hypot, pi, sin

from rigproof.kinematics.two_bone_core import MAX_EXTENSION, nearest_reach
from rigproof.maths.easing import clamp, smoothstep
from rigproof.maths.vectors import (
    LEFT,
    UP,
    ZERO,
    Vec,
    add,
    along,
    cross,
    distance,
    from_axis_angle,
    from_euler,
    length,
    multiply,
    rotate,
    scale,
    sub,
    unit,
    unrotate,
)
from rigproof.perform.actor.body_plan import BodyPlan, LimbPlan
from rigproof.perform.actor.state import Foot
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.limb_ik import MAX_SPLAY, pose_bones
from rigproof.perform.sampling import place_of, put_end_at

PRESSED_M = 0.003  # by which a heel, a knee or a hand may be in the floor
SOFT_ZONE = 0.03  # of the length of a leg, in the middle of a blend
TOE_CAP = (0.0, 0.04, 0.016)  # metres before `leg_scale` from the contact: it keeps a rigid foot from standing on end
PASSES = 4  # a knee rises by less than its hip does


def stand_on_feet(now: StepContext) -> None:
    """Brings the body as near to each planted foot as its leg needs, and bends each leg in the plane that it has."""
    actor, plan = now.actor, now.plan
    for leg, foot in zip(plan.legs, actor.feet, strict=True) if plan.body == "person" else ():
        _raise_heel(now, leg, foot)
    wrists = [_wrist(now, leg, foot) for leg, foot in zip(plan.legs, actor.feet, strict=True)]
    reaches = [_reach(now, leg, wrist) for leg, wrist in zip(plan.legs, wrists, strict=True)]
    _solve_legs(now, wrists, reaches)
    for _ in range(PASSES if plan.kneecap else 0):
        depth = max(_depth(now, place_of(plan, actor, leg.nodes.middle)) for leg in plan.legs) + plan.kneecap
        if depth > PRESSED_M:
            actor.root = along(actor.root, UP, depth)
            _solve_legs(now, wrists, reaches)
    for arm in plan.arms:  # to raise the body for a hand would drag it towards a planted foot
        if (depth := _hand_depth(now, arm)) > 0.0:
            put_end_at(plan, actor, arm, along(place_of(plan, actor, arm.nodes.end), UP, depth))


def _wrist(now: StepContext, leg: LimbPlan, foot: Foot) -> Vec:
    """A foot that is up goes high enough for the tips of its toes."""
    has_left = not foot.planted and hypot(foot.arc, *foot.coast) > 1e-9  # in the tick that it lifts, it is still there
    tip = rotate(now.actor.rotations[leg.nodes.end], (0.0, 0.0, now.plan.locomotion.footprint[1]))
    wrist = along(foot.end, UP, max(foot.support - foot.end[1] - tip[1], 0.0) * has_left)
    for node in range(leg.nodes.wrist, leg.nodes.end):
        wrist = sub(wrist, rotate(now.actor.rotations[node], now.plan.bones.offsets[node + 1]))
    return wrist


def _reach(now: StepContext, leg: LimbPlan, wrist: Vec) -> float:
    """The most that a leg may span. In a blend it is kept from being straight, or its knee would snap out of that."""
    fade, full = now.actor.playing and now.actor.playing.fade, (MAX_EXTENSION - 1e-4) * (leg.upper + leg.lower)
    zone = SOFT_ZONE * full * sin(pi * fade.elapsed / fade.over) if fade else 0.0
    far = distance(wrist, place_of(now.plan, now.actor, leg.nodes.root))
    return full - zone * exp(min((full - far) / zone - 1.0, 0.0)) if zone > 0.0 else full


def _solve_legs(now: StepContext, wrists: list[Vec], reaches: list[float]) -> None:
    actor, plan = now.actor, now.plan
    planted_last = sorted(zip(plan.legs, actor.feet, wrists, reaches, strict=True), key=lambda each: each[1].planted)
    for leg, foot, wrist, reach in planted_last * 2:
        way = sub(wrist, place_of(plan, actor, leg.nodes.root))
        nearest = (nearest_reach(leg.upper, leg.lower) + 1e-4) * foot.planted
        short = 1.0 - clamp(length(way), nearest, reach) / length(way)
        actor.root = along(actor.root, way, short * (1.0 - smoothstep(foot.arc / (0.1 * plan.leg_scale))))
    for leg, foot, wrist in zip(plan.legs, actor.feet, wrists, strict=True):
        foot.root, hinge = place_of(plan, actor, leg.nodes.root), rotate(actor.rotations[leg.nodes.root], LEFT)
        pole = scale(unit(cross(sub(wrist, foot.root), hinge)), leg.bends)
        pose_bones(now, leg, foot.root, wrist, pole, scale(hinge, leg.side), MAX_SPLAY * (plan.body != "person"))


def _raise_heel(now: StepContext, leg: LimbPlan, foot: Foot) -> None:
    """Turns a foot about its ball until the rest of it is out of the floor."""
    rotations, nodes = now.actor.rotations, leg.nodes
    ball = sub(foot.end, rotate(rotations[nodes.end - 1], now.plan.bones.offsets[nodes.end]))
    for offset, radius in _balls(now.plan, leg) * 2:
        lever = rotate(rotations[nodes.wrist], offset)
        if (depth := min(foot.support, foot.end[1]) + radius - ball[1] - lever[1] - PRESSED_M) > 0.0:
            angle = depth / max(hypot(lever[0], lever[2]), depth)
            rotations[nodes.wrist] = multiply(from_axis_angle(unit(cross(lever, UP)), angle), rotations[nodes.wrist])


def _balls(plan: BodyPlan, leg: LimbPlan) -> list[tuple[Vec, float]]:
    """The heel, the ankle and any toe cap: from the ball, in the foot bone's space, with radii."""
    behind, radius = plan.heel
    flat, ankle = from_euler(0.0, -leg.rest_tilt), min(leg.wrist_radius, plan.instep[0] + leg.sole)
    balls = [(unrotate(flat, (0.0, radius - leg.sole, leg.toe_pad - behind)), radius), ((0.0, leg.pastern, 0.0), ankle)]
    return [*balls, (cap, 0.0)] if (cap := toe_cap(plan, leg)) else balls


def toe_cap(plan: BodyPlan, leg: LimbPlan) -> Vec | None:
    """Of a person's foot that has no toes: from its ball, in its bone's space."""
    is_rigid = plan.body == "person" and leg.sole < PRESSED_M
    return unrotate(from_euler(0.0, -leg.rest_tilt), scale(TOE_CAP, plan.leg_scale)) if is_rigid else None


def _hand_depth(now: StepContext, arm: LimbPlan) -> float:
    """Of its wrist, its palm or its fingertips."""
    actor, plan = now.actor, now.plan
    wrist, turn = place_of(plan, actor, arm.nodes.wrist), actor.rotations[arm.nodes.wrist]
    levers = ZERO, plan.bones.offsets[arm.nodes.end], (0.0, -plan.hand_length * plan.scale, 0.0)
    return max(_depth(now, add(wrist, rotate(turn, each))) for each in levers)


def _depth(now: StepContext, point: Vec) -> float:
    """In the floor that the feet are on. Over an edge there is none."""
    return min(now.terrain.height(point[0], point[2]), *(foot.support for foot in now.actor.feet)) - point[1]
