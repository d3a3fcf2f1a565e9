"""The pose of an actor at a frame that falls between two of the stepper's ticks."""

from math import hypot

from rigproof.kinematics.two_bone_core import place_limb
from rigproof.maths.easing import mix
from rigproof.maths.vectors import Quat, Vec, add, between, lerp, multiply, rotate, sub, unit
from rigproof.perform.actor.body_plan import BodyPlan, LimbPlan
from rigproof.perform.actor.state import ActorState


def actor_between(plan: BodyPlan, before: ActorState, after: ActorState, fraction: float) -> ActorState:
    """What shows is blended, and the rest is as `before` has it. A limb that is in contact stays exactly so."""
    actor = before.copy()
    actor.x, actor.z = mix(before.x, after.x, fraction), mix(before.z, after.z, fraction)
    actor.heading, actor.root = mix(before.heading, after.heading, fraction), lerp(before.root, after.root, fraction)
    actor.rotations = [_blend(a, b, fraction) for a, b in zip(before.rotations, after.rotations, strict=True)]
    for limb, foot, later in zip(plan.legs, actor.feet, after.feet, strict=True):
        foot.planted &= later.point == foot.point
        foot.point, foot.end = lerp(foot.point, later.point, fraction), lerp(foot.end, later.end, fraction)
        foot.rocked = lerp(foot.rocked, later.rocked, fraction)
        if foot.planted or foot.done >= foot.air:
            put_end_at(plan, actor, limb, foot.end)
    for limb, hand, coming in zip(plan.arms, actor.hands, after.hands, strict=True):
        hand.point, hand.end = lerp(hand.point, coming.point, fraction), lerp(hand.end, coming.end, fraction)
        if hand.touching:
            put_end_at(plan, actor, limb, hand.end)
    return actor


def place_of(plan: BodyPlan, actor: ActorState, node: int) -> Vec:
    """Metres in the world."""
    place, bones = actor.root, plan.bones
    while (parent := bones.parents[node]) >= 0:
        node, place = parent, add(place, rotate(actor.rotations[parent], bones.offsets[node]))
    return place


def _blend(start: Quat, end: Quat, fraction: float) -> Quat:
    """A normalised lerp: over one tick it is as good as a slerp, at a fifth of the cost."""
    if start == end:
        return start
    (ax, ay, az, aw), (bx, by, bz, bw) = start, end
    a, b = 1.0 - fraction, fraction if ax * bx + ay * by + az * bz + aw * bw >= 0.0 else -fraction
    x, y, z, w = a * ax + b * bx, a * ay + b * by, a * az + b * bz, a * aw + b * bw
    size = hypot(x, y, z, w)
    return x / size, y / size, z / size, w / size


def put_end_at(plan: BodyPlan, actor: ActorState, limb: LimbPlan, end: Vec) -> None:
    """Blended rotations carry a limb's end along an arc, which would be seen as a slide."""
    nodes, rotations, offsets = limb.nodes, actor.rotations, plan.bones.offsets
    root = place_of(plan, actor, nodes.root)
    upper = rotate(rotations[nodes.root], offsets[nodes.middle])
    lower = rotate(rotations[nodes.middle], offsets[nodes.wrist])
    for node in range(nodes.wrist, nodes.end):
        end = sub(end, rotate(rotations[node], offsets[node + 1]))
    solved = place_limb(root, end, sub(unit(upper), unit(lower)), limb.upper, limb.lower)
    for node, old, new in (
        (nodes.root, upper, sub(solved.middle, root)),
        (nodes.middle, lower, sub(solved.end, solved.middle)),
    ):
        rotations[node] = multiply(between(unit(old), unit(new)), rotations[node])
