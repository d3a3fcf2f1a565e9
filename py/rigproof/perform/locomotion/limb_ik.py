"""Poses one limb: two bones by IK to a wrist that is set from the paw, foot or hand."""

from collections.abc import Callable
from math import acos, atan, atan2, copysign, cos, exp, hypot, pi, sin, tau

from rigproof.kinematics.two_bone_core import MAX_EXTENSION, LimbPoints, place_limb
from rigproof.maths.easing import clamp, smoothstep
from rigproof.maths.vectors import (
    UP,
    Quat,
    Vec,
    add,
    along,
    between,
    cross,
    distance,
    dot,
    from_axes,
    from_axis_angle,
    from_euler,
    lerp,
    multiply,
    rotate,
    scale,
    slerp,
    sub,
    unit,
)
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.actor.state import Foot
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.locomotion.footfalls import release
from rigproof.perform.locomotion.footsteps import report_heel, report_plant
from rigproof.perform.locomotion.swing import land_later

DOWN: Vec = (0.0, -1.0, 0.0)
MAX_LOCK_ERROR = 1e-5  # metres: a leg that misses its lock by more has lost it
SOFT_ZONE = 0.05  # of the length of a leg in mid-swing
JOINT_PADDING = 1.25  # times a middle joint's radius: the muscle around it needs room too
MAX_SPLAY = 1.45  # radians that a joint swings out to stay off the floor; at a right angle it would be inverted
FLARE_RATES = (6.0, 15.0)  # radians a second that an eased joint swings back, and out
SWINGS_ACROSS = 0.4  # about so many radians from straight down

Ankle = tuple[Vec, Quat, Quat]  # the wrist's place, the pastern's rotation and the paw's


def ankle(limb: LimbPlan, foot: Foot, tilt: float, toes_down: float) -> Ankle:
    """`tilt` leans the top of the pastern forward from upright, and `toes_down` tips the paw about its contact."""
    paw, pastern, (x, y, z) = from_euler(foot.yaw, -toes_down), from_euler(foot.yaw, -tilt), foot.target
    if not foot.stretch:
        ahead = limb.sole * sin(toes_down) + limb.pastern * sin(tilt) - limb.toe_pad * cos(toes_down)
        up = limb.sole * cos(toes_down) + limb.pastern * cos(tilt) + limb.toe_pad * sin(toes_down)
        return (x + ahead * sin(foot.yaw), y + up, z + ahead * cos(foot.yaw)), pastern, paw
    middle = add(foot.point, rotate(paw, (0.0, limb.sole, 0.0)))
    in_line = multiply(between(rotate(pastern, UP), unit(sub(foot.root, middle), UP)), pastern)
    pastern = slerp(pastern, in_line, foot.stretch)
    return add(middle, rotate(pastern, (0.0, limb.pastern, 0.0))), pastern, paw


def on_the_slope(now: StepContext, limb: LimbPlan, foot: Foot, tilt: float, toes_down: float) -> Ankle:
    """`ankle`, with the toes and the heel along a ramp."""
    if now.terrain.ramps:
        (x, _, z), (behind, ahead) = foot.point, now.plan.locomotion.footprint
        toes_down -= now.terrain.pitch(x, z, foot.yaw, ahead)
        tilt -= now.terrain.pitch(x, z, foot.yaw, -behind)
    return ankle(limb, foot, tilt, toes_down)


def pose_leg(
    now: StepContext, leg: int, root: Vec, left: Vec, splay: float, placed: Ankle, again: Callable[[], Ankle]
) -> LimbPoints:
    """Bend a leg in the plane normal to `left`, opened outward by `splay`. `again` places a foot forced to lift."""
    limb, foot = now.plan.legs[leg], now.actor.feet[leg]
    wrist = placed[0]
    if not (foot.planted or foot.held) and 0 < foot.done < foot.air:
        wrist = _kept_soft(limb, root, wrist, sin(pi * foot.done / foot.air))
    solved = _solve_leg(now, leg, root, wrist, left, splay)
    fade = playing.fade if (playing := now.actor.playing) and playing.moves_legs else None  # it solves the leg again
    if foot.planted and solved.residual > MAX_LOCK_ERROR and not fade:
        if foot.done and now.actor.seat:  # it dangles, and tries again in the next tick
            foot.planted, foot.done = False, foot.done - 1
        elif foot.done:
            land_later(now, foot)
        else:
            release(now, leg)
            placed = again()
            solved = _solve_leg(now, leg, root, placed[0], left, splay)
    if foot.planted and foot.done:
        scrabbles = now.goals.backwards or abs(now.actor.turn_rate) > 1.5 * now.plan.locomotion.turn_rate
        report_plant(now, limb, foot, _step_strength(now, foot), scrabbles)
        foot.done, foot.landed = 0, True
    elif not foot.planted and now.plan.locomotion.toes_up:
        report_heel(now, limb, foot, foot.rock > 0 and foot.done >= foot.air, _step_strength(now, foot))
    wrist, pastern, paw = placed
    rotations = now.actor.rotations
    rotations[limb.nodes.wrist], rotations[limb.nodes.end - 1], rotations[limb.nodes.end] = pastern, paw, paw
    shown = fade.shown * (not foot.planted) if fade else 1.0
    foot.end, foot.root = along(foot.target, sub(solved.end, wrist), shown), root
    return solved


def _kept_soft(limb: LimbPlan, root: Vec, wrist: Vec, fraction: float) -> Vec:
    """A leg in the air is drawn in before it is straight, or its knee would snap into and out of the lock."""
    full, far = MAX_EXTENSION * (limb.upper + limb.lower), distance(root, wrist)
    zone = SOFT_ZONE * fraction * full
    return wrist if far <= full - zone else lerp(root, wrist, (full - zone * exp((full - far) / zone - 1.0)) / far)


def _solve_leg(now: StepContext, leg: int, root: Vec, wrist: Vec, left: Vec, splay: float) -> LimbPoints:
    limb, line = now.plan.legs[leg], sub(wrist, root)
    pole = along(scale(unit(cross(line, left)), limb.bends), left, limb.side * splay)
    pole = swivelled(now, limb, root, wrist, pole)
    outward, most = scale(left, limb.side * copysign(1.0, splay)), MAX_SPLAY - atan(abs(splay))
    if now.actor.feet[leg].lying.value and leg % 2 == 0:  # a stifle that swings across rises on the nearer side
        outward, most = UP, most * smoothstep(abs(dot(pole, unit(cross(line, UP)))) / SWINGS_ACROSS)
    eased = now.actor.feet[leg] if now.plan.lies_on_its_side else None
    return pose_bones(now, limb, root, wrist, pole, outward, most, eased)


def swivelled(now: StepContext, limb: LimbPlan, root: Vec, wrist: Vec, pole: Vec) -> Vec:
    """The limb's own pole, turned about the line from its root to its wrist by what the goals ask."""
    angle = now.goals.swivels.get(limb.name)
    return rotate(from_axis_angle(unit(sub(wrist, root), DOWN), angle), pole) if angle else pole


def _step_strength(now: StepContext, foot: Foot) -> float:
    speed = distance(foot.start, foot.point) / (foot.steps * now.dt)
    return clamp(0.2 + 0.18 * speed / now.plan.locomotion.walk_speed, 0.0, 1.0)


def pose_bones(
    now: StepContext, limb: LimbPlan, root: Vec, wrist: Vec, pole: Vec, out: Vec, most: float, eased: Foot | None = None
) -> LimbPoints:
    """Turn the upper and lower bones. A middle joint that would be in the floor swings `out` by at most `most`.

    `eased` is the foot of a leg that folds so tightly that its joint would snap from side to side.
    """
    solved = place_limb(root, wrist, pole, limb.upper, limb.lower)
    x, y, z = solved.middle
    lowest = (
        min(now.terrain.height(x, z, limb.middle_radius), root[1], wrist[1] - 0.5 * limb.sole)
        + JOINT_PADDING * (1.0 - now.actor.kneel.value) * limb.middle_radius
    )
    flare = 0.0
    if y < lowest:
        if now.plan.neck_rise:  # a swing about an upright line lifts nothing, and would flip from side to side
            most *= smoothstep(3.0 * hypot(solved.plane.axis[0], solved.plane.axis[2]) - 0.6)
        flare = _flare(solved, root, lowest, out, most)
    if eased:
        flare = eased.flare = _eased_flare(now, eased, flare)
    if flare:
        axis, bend = solved.plane.axis, solved.plane.bend
        pole = along(scale(bend, cos(flare)), cross(axis, bend), sin(flare))
        solved = place_limb(root, wrist, pole, limb.upper, limb.lower)
    upper, lower = sub(solved.middle, root), sub(solved.end, solved.middle)
    hinge = scale(cross(solved.plane.bend, solved.plane.axis), limb.bends)
    x, y, z, w = now.actor.rotations[limb.nodes.root] = from_axes(hinge, scale(upper, -1.0 / limb.upper))
    half_flex = 0.5 * acos(clamp(dot(upper, lower) / (limb.upper * limb.lower), -1.0, 1.0))
    sine, cosine = limb.bends * sin(half_flex), cos(half_flex)  # of a turn about the upper bone's own X
    now.actor.rotations[limb.nodes.middle] = (
        x * cosine + w * sine, y * cosine + z * sine, z * cosine - y * sine, w * cosine - x * sine
    )  # fmt: skip
    return solved


def _eased_flare(now: StepContext, foot: Foot, wanted: float) -> float:
    """It goes farther out quickly, to stay off the floor. It comes back slowly, as it changes side in a roll."""
    was = wanted if foot.flare is None else foot.flare
    most = FLARE_RATES[wanted * was >= was * was and not foot.lies] * now.dt
    return clamp(wanted, was - most, was + most)


def _flare(solved: LimbPoints, root: Vec, lowest: float, outward: Vec, most: float) -> float:
    """Radians about the line from the root to the wrist that just lift the middle joint to `lowest`."""
    axis, bend = solved.plane.axis, solved.plane.bend
    out = cross(axis, bend)
    way = -1.0 if dot(out, outward) < 0.0 else 1.0
    out = scale(out, way)
    radius = dot(sub(solved.middle, root), bend)
    needed = bend[1] + (lowest - solved.middle[1]) / max(radius, 1e-9)
    highest_at = atan2(out[1], bend[1])
    highest_at += tau if highest_at < -MAX_SPLAY else 0.0
    half = acos(clamp(needed / max(hypot(bend[1], out[1]), 1e-9), -1.0, 1.0))
    turn = highest_at - half if highest_at > 0.0 else highest_at + half
    return way * clamp(turn, -most, most)
