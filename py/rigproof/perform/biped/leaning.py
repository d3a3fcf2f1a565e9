"""How a biped's trunk helps its hands: it squats, leans and twists until each can reach its target."""

from collections.abc import Callable
from math import acos, atan2, copysign, hypot

from rigproof.maths.easing import clamp, mix, smoothstep
from rigproof.maths.vectors import (
    FORWARD,
    LEFT,
    UP,
    ZERO,
    Quat,
    Vec,
    add,
    along,
    angle_between,
    cross,
    distance,
    dot,
    from_axis_angle,
    from_euler,
    from_rotation_vector,
    length,
    lerp,
    multiply,
    rotate,
    scale,
    sub,
    unit,
    unrotate,
)
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.actor.goals import LimbGoal
from rigproof.perform.actor.state import Hand
from rigproof.perform.biped.arm import COMFORT, shoulder_middle
from rigproof.perform.biped.hands import AT_REST
from rigproof.perform.locomotion.context import StepContext
from rigproof.perform.score.fields import Spot

MAX_LEAN = 1.0  # radians that the hands may ask of the trunk
MAX_FOLD = 0.4  # radians more that the hips give
SQUARE_LEAN = 1.1  # makes up for the roll that two hands on one object forgo
MAX_TWIST = 0.6  # radians that the trunk turns for a hand behind the back
MAX_SHOVE_TWIST = 1.15  # and for one that shoves there
ABREAST = 0.12  # radians behind the line of the shoulders
SKIN_COMFORT = 0.85  # of the arm's length, on a body: a character's skin may be farther than its capsules
MAX_SQUAT = 1.4
OUT_OF_REACH_LEAN = 0.6  # radians, towards a target that no lean could reach
SKULL = (0.18, 0.11)  # metres before `head_scale`: its middle above the base of the neck, and its radius
WALL_ROOM = 0.065  # metres before `scale` at which a leaning body begins to give way
SHY_GAIN = 4.0  # it gives way by this many times the room that it still lacks
MAX_SHY = 0.45  # radians
SHY_RATE = 4.0  # a second
FOLLOW = 0.85  # of what its arms lack
FOLLOW_SECONDS = 0.15  # for which a trunk goes on following a shove once its force has built
TETHER = 0.965  # of the arm's length: the trunk gives way before a hand that holds on is farther
TETHER_RATE = 20.0  # a second: how quickly the trunk gives way to a hand that holds on


def squat_for_hands(now: StepContext) -> tuple[float, float]:
    """How deep a crouch, with 1 for the usual one, brings a low target within reach; and the seconds to get there."""
    actor, size, deepest = now.actor, now.plan.leg_scale, (0.0, 1.0)
    for goal in (now.goals.limbs.get(arm.name, AT_REST) for arm in now.plan.arms):
        if goal.point is not None and not goal.fingers and goal.act in ("reach", "bear_weight", "push"):
            x, y, z = goal.point
            near = 1.0 - smoothstep(hypot(x - actor.x, z - actor.z) / size - 0.8)
            below = 0.72 + (now.plan.reach_lacking - y + actor.feet[0].support) / size
            depth = clamp(below / 0.48, 0.0, MAX_SQUAT) * near
            deepest = max(deepest, (round(depth, 2), max(goal.over, 0.5)))
    return deepest


def lean_trunk(now: StepContext) -> tuple[Vec, Quat]:
    """Turn the back to help the hands, and away from walls. Returns the chest's place and rotation."""
    actor, offsets = now.actor, now.plan.bones.offsets
    hips, spine, chest = actor.rotations[0:3]
    waist = add(actor.root, rotate(hips, offsets[1]))
    lean = _lean_for_hands(now, waist, add(waist, rotate(spine, offsets[2])), chest)
    is_bent = actor.crouch.value or any(each.value for each in actor.lean) or any(hand.prop for hand in actor.hands)
    if lean == ZERO == actor.shying and not is_bent:
        return add(waist, rotate(spine, offsets[2])), chest
    if (excess := (tilt := hypot(lean[0], lean[2])) - MAX_LEAN) > 0.0:  # the hips fold too, about their joints' line
        left, lean = rotate(hips, LEFT), scale(lean, MAX_LEAN / tilt)
        fold = from_axis_angle(left, min(excess, MAX_FOLD) * dot(lean, left) / MAX_LEAN)
        hips, spine, chest = (multiply(fold, each) for each in (hips, spine, chest))
    lean = add(lean, actor.shying)
    spine = multiply(from_rotation_vector(scale(lean, 0.85)), spine)
    chest = multiply(from_rotation_vector(scale(lean, 1.15)), chest)
    actor.rotations[0:3] = hips, spine, chest
    place = add(add(actor.root, rotate(hips, offsets[1])), rotate(spine, offsets[2]))
    _shy_from_walls(now, place, add(place, rotate(chest, offsets[3])))
    return place, chest


def _lean_for_hands(now: StepContext, waist: Vec, chest: Vec, rotation: Quat) -> Vec:
    """The rotation of the trunk about the waist, as a rotation vector, that brings each hand's target within reach.

    A hand that holds on has the last word: the other reaches only as far as that one lets it.
    """
    total, arms = ZERO, [*zip(now.plan.arms, now.actor.hands, strict=True)]
    for limb, hand in arms[::-1] if arms and _holds_on(arms[0][1]) else arms:
        goal, needed = now.goals.limbs.get(limb.name, AT_REST), ZERO
        target = _target(now, hand, goal)
        if target is None and hand.lean == ZERO:
            continue
        body, on_skin = from_euler(now.actor.heading), bool(goal.on and goal.on.on_skin)
        if target is not None:
            shoulder = sub(add(chest, rotate(rotation, now.plan.bones.offsets[limb.nodes.root])), waist)
            if hand.stroke:
                needed = _side_on(limb, rotation, sub(target, waist))
            else:
                needed = _twist_towards(limb, rotation, sub(sub(target, waist), shoulder))
            shoulder = rotate(from_rotation_vector(add(total, needed)), shoulder)
            wrist = sub(sub(target, sub(hand.pivot, hand.shoulder)), waist)
            back = now.plan.back_lean + _holds_on(hand) * max(0.0, unrotate(body, total)[0])
            needed = add(needed, _lean_towards(body, shoulder, wrist, _easy_reach(now, limb, hand, on_skin), back))
        if all(each.act == "hold" for each in now.actor.hands):  # two hands on one thing bend the trunk squarely
            needed = scale(left := rotate(body, LEFT), SQUARE_LEAN * dot(needed, left))
        if _holds_on(hand):
            hand.lean = lerp(hand.lean, needed, TETHER_RATE * now.dt)
        elif on_skin and hand.progress == 1.0:  # the arm has slack for each small move
            hand.lean = lerp(hand.lean, needed, 7.0 * now.dt)
        elif hand.act == "bear_weight" and hand.progress == 1.0:  # or a big hand that tips would rock the trunk
            hand.lean = lerp(hand.lean, needed, 0.5)
        else:
            hand.lean = lerp(rotate(body, hand.start_lean), needed, hand.progress)
        total = add(total, hand.lean)
    return total


def _target(now: StepContext, hand: Hand, goal: LimbGoal) -> Vec | None:
    """What a hand leans for. A short arm makes up its stroke with the trunk, as the force of a shove builds."""
    if _holds_on(hand):
        return hand.point
    if hand.act == "push" and hand.touching:
        stroke = FOLLOW * now.plan.reach_lacking * smoothstep(hand.pressed / (hand.builds + FOLLOW_SECONDS))
        return along(hand.aim, rotate(hand.rotation, FORWARD), -stroke)
    return hand.aim if hand.prop else goal.point if hand.act in ("reach", "bear_weight", "hold") else None


def _easy_reach(now: StepContext, limb: LimbPlan, hand: Hand, on_skin: bool) -> float:
    """Metres from the shoulder to the wrist, beyond which the trunk helps."""
    full = limb.upper + limb.lower
    if _holds_on(hand):  # the lean is reckoned roughly, so it also answers to the stretch of the last tick
        reach = (COMFORT if hand.swings else TETHER) * full
        return reach - 2.0 * max(0.0, distance(hand.pivot, hand.point) - reach)
    return (SKIN_COMFORT if on_skin else COMFORT) * full * (now.plan.holding if hand.act == "hold" else 1.0)


def _shy_from_walls(now: StepContext, chest: Vec, neck: Vec) -> None:
    """From the next tick on, lean to make room for the head, the chest, and an arm that is on a prop or leaves one."""
    actor, plan, room = now.actor, now.plan, WALL_ROOM * now.plan.scale
    head = along(neck, rotate(actor.rotations[4], UP), SKULL[0] * plan.head_scale)

    def away(ball: Vec, radius: float, push_out: Callable[..., Spot] = now.terrain.push_out) -> Vec:
        x, z = push_out(ball[0], ball[2], radius + room, ball[1], ball[1])
        return x, 0.0, z

    aways = [
        away(head, SKULL[1] * plan.head_scale, now.push_out),
        away(lerp(chest, neck, 0.5), 1.2 * plan.chest_radius),
    ]
    for limb, hand in zip(plan.arms, actor.hands, strict=True):
        if hand.prop or (hand.detour != ZERO and hand.progress < 1.0):
            elbow = rotate(actor.rotations[limb.nodes.root], plan.bones.offsets[limb.nodes.middle])
            aways.append(away(hand.shoulder, 1.5 * limb.middle_radius))
            ways = [away(along(hand.shoulder, elbow, at), (1.5 - at / 2) * limb.middle_radius) for at in (0.5, 1.0)]
            aways.append(_across_arm(now, hand, max(ways, key=length)))
    wanted = cross(UP, max(aways, key=length))
    wanted = scale(unit(wanted, ZERO), min(length(wanted) * SHY_GAIN / plan.spine, MAX_SHY))
    shying = lerp(actor.shying, wanted, SHY_RATE * now.dt)
    actor.shying = shying if length(shying) > 1e-4 else ZERO


def _across_arm(now: StepContext, hand: Hand, way: Vec) -> Vec:
    """As far as `way`, but across the arm and towards a door's hinge: a lean along it would only bend the elbow."""
    across = unit(cross(sub(hand.end, hand.shoulder), UP), ZERO)
    if not hand.prop or way == ZERO:
        return scale(across, dot(way, across))
    return scale(across, copysign(length(way), dot(sub(now.props[hand.prop].outline[0], hand.end), across)))


def _holds_on(hand: Hand) -> bool:
    return hand.act == "grip" and hand.touching


def _twist_towards(limb: LimbPlan, chest: Quat, line: Vec) -> Vec:
    """The trunk turns to what is behind the shoulder, which spares that joint. `line` runs from the shoulder."""
    behind = 0.25 - dot(unit(line), shoulder_middle(chest, limb.side))
    x, _, z = unrotate(chest, unit(line))
    own_side = smoothstep(1.5 + 1.5 * limb.side * x) * smoothstep(-3.0 * z)
    return rotate(chest, (0.0, limb.side * MAX_TWIST * smoothstep(behind / 0.9) * own_side, 0.0))


def _side_on(limb: LimbPlan, chest: Quat, line: Vec) -> Vec:
    """Likewise, until the target is nearly abreast of the chest. `line` runs from the waist."""
    x, _, z = unrotate(chest, line)
    behind = atan2(-z, limb.side * x) - ABREAST
    return rotate(chest, (0.0, limb.side * clamp(behind, 0.0, MAX_SHOVE_TWIST), 0.0))


def _lean_towards(body: Quat, shoulder: Vec, target: Vec, reach: float, back: float) -> Vec:
    """Both are measured from the waist: trunk, arm and the line to the target make a triangle.

    It leans backwards by `back` radians at most.
    """
    if distance(shoulder, target) <= reach:
        return ZERO
    trunk, far = length(shoulder), max(length(target), 1e-9)
    allowed = acos(clamp((trunk * trunk + far * far - reach * reach) / (2.0 * trunk * far), -1.0, 1.0))
    most = mix(MAX_LEAN + MAX_FOLD, OUT_OF_REACH_LEAN, smoothstep((far - trunk - reach) / reach))
    angle = min(angle_between(shoulder, target) - allowed, most)
    forward, twist, right = unrotate(body, scale(unit(cross(shoulder, target)), max(angle, 0.0)))
    return rotate(body, (max(forward, -back), twist, right))
