"""A quadruped's shoulder blade: it swings with its leg, and shrugs to keep a knee straight under the body's weight."""

from math import hypot

from rigproof.maths.easing import clamp, follow, mix, smoothstep
from rigproof.maths.vectors import (
    LEFT,
    Quat,
    Vec,
    add,
    cross,
    distance,
    dot,
    from_euler,
    length,
    multiply,
    rotate,
    sub,
    unrotate,
)
from rigproof.perform.actor.state import Foot
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.quadruped.posture import FORE, rolled

BLADE_AT_REST, BLADE_LYING = 0.56, 0.55  # radians that it leans, and leans more
STRAIGHT = 0.975  # of a leg's two bones
BRISK = 1.3  # times the walking speed: any faster, and so straight a knee would snap as it lifts
MAX_SHRUG = 0.7  # radians
SHRUG_SECONDS = 0.028  # by which one lags as it comes on
FULL_FOLD = 0.07  # metres before `leg_scale`, of a paw above the floor
SHORTEST_LEVER = 0.03  # likewise: a blade with less can hardly raise its shoulder


def fold(now: StepContext, foot: Foot) -> float:
    """Of a lifted leg: from 0 to about 1, with the paw's height. In a quick or short step it would flicker."""
    height = min(1.1, foot.arc / now.plan.leg_scale / FULL_FOLD)
    if foot.held or foot.fading_arc:
        return height
    stride = smoothstep(distance(foot.start, foot.landing) / now.plan.locomotion.stance[0])
    return height * stride * clamp(10.0 * foot.steps * now.dt - 1.4, 0.0, 1.0)


def follow_pace(now: StepContext) -> None:
    """A horse gives up its straight knees as it runs or trots, and takes them up again slowly."""
    actor = now.actor
    if now.plan.has_fore_knees:
        is_hurried = now.goals.run or hypot(*actor.velocity) > BRISK * now.plan.locomotion.walk_speed
        actor.hurry = follow(actor.hurry, float(is_hurried), 0.25 if is_hurried else 0.8, now.dt)


def pose_shoulder(now: StepContext, leg: int, chest: tuple[Vec, Quat], wrist: Vec, past: float) -> tuple[Vec, Vec]:
    """Returns where the leg's root is, and where it would be without a shrug."""
    actor, node, offsets = now.actor, now.plan.legs[leg].nodes.root, now.plan.bones.offsets
    top = add(chest[0], rotate(chest[1], offsets[node - 1]))
    upright = from_euler(actor.heading + actor.bend[0] / 2, 0.0, rolled(now, FORE))
    blade = multiply(upright, from_euler(0.0, _lean(now, past, chest[1])))
    root = unshrugged = add(top, rotate(blade, offsets[node]))
    if now.plan.has_fore_knees:
        foot = actor.feet[leg]
        foot.shrug = _eased(now, foot, _shrug(now, leg, unrotate(blade, sub(top, wrist))))
        blade = multiply(blade, from_euler(0.0, foot.shrug))
        root = add(top, rotate(blade, offsets[node]))
    actor.rotations[node - 1] = blade
    return root, unshrugged


def _eased(now: StepContext, foot: Foot, shrug: float) -> float:
    """It comes on gently, and goes gently over a leg in the air. Over a planted one, too much would lift the hoof."""
    share = 1.0 if foot.is_down or foot.held else smoothstep(1.3 * foot.done / foot.steps)
    grows = shrug * foot.shrug >= foot.shrug**2
    return mix(foot.shrug, shrug, min(share, now.dt / SHRUG_SECONDS) if grows else share)


def _lean(now: StepContext, past: float, chest: Quat) -> float:
    """Its swing gives a quarter of the stride. It slides on a chest that dips."""
    (x, y, z, w), past, swing = chest, clamp(past, -0.4, 0.5), now.plan.blade_swing
    rise = 2.0 * (y * z - w * x)  # of the chest's +Z
    carried = mix(rise if rise > 0.0 else 0.3 * rise, BLADE_LYING * swing, now.actor.front.value)
    return BLADE_AT_REST + carried + swing * past * (1.2 if past < 0.0 else 0.6)


def _shrug(now: StepContext, leg: int, top: Vec) -> float:
    """Radians more that take up the slack of a leg. `top` is the blade's joint from the wrist, in the blade's space."""
    limb, foot = now.plan.legs[leg], now.actor.feet[leg]
    blade = now.plan.bones.offsets[limb.nodes.root]
    span = max(length(add(top, blade)), 1e-9)
    slack = STRAIGHT * (limb.upper + limb.lower) - span - FULL_FOLD * now.plan.leg_scale * fold(now, foot)
    lever = dot(cross(blade, LEFT), top) / span
    if slack <= 0.0:
        return 0.0
    turn = clamp(slack * lever / (lever**2 + (SHORTEST_LEVER * now.plan.leg_scale) ** 2), -MAX_SHRUG, MAX_SHRUG)
    gained = length(add(top, rotate(from_euler(0.0, turn), blade))) - span
    upright = 1.0 - smoothstep(2.0 * now.actor.front.value)
    return upright * (1.0 - clamp(now.actor.hurry[0], 0.0, 1.0)) * turn * slack / max(gained, slack)
