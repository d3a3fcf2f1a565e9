"""How a body takes an object: with which limbs, and where on it."""

from collections.abc import Iterator
from math import asin, cos, pi, sin

from rigproof.maths.easing import clamp, wrap
from rigproof.maths.vectors import IDENTITY, Quat, Vec, distance, from_euler, multiply, rotate
from rigproof.perform.actor.body_plan import BodyPlan, LimbPlan
from rigproof.perform.actor.goals import MUZZLE
from rigproof.perform.stage.item import Grip, ItemProp
from rigproof.perform.stage.prop import hand_rotation
from rigproof.perform.stage.shapes import bowl_wall

ONE_HAND_KG = 2.0  # for a body of scale 1, as are the weights and lengths below
ONE_HAND_SPAN = {"box": 0.16, "table": 0.16, "ball": 0.16, "bowl": 0.22}  # metres. A bowl is held by its rim.
MAX_KG = {"person": 35.0, "dog": 4.0}
MOUTH_SPAN = 0.45
ARM_SPAN = 1.5  # times an arm's length: the widest thing that two hands can take between them
ARMED = 1.3  # times the extent of the other hand
HALF_HAND = 0.048  # metres from the middle of a palm to its edge, with a little to spare
HIGHEST_GRIP = 0.32  # metres above the base
HAND_OVER = 0.09  # metres between the heights of a giver's hands and a taker's
CLOSES_WITHIN = 0.004  # metres between a palm or a mouth and its place on the object
NEAR_EDGE = 0.05  # metres from it to the middle of a palm
OVER_THE_EDGE = 0.72  # of the way from there back to the wrist: no more of a hand lies on a box
FINGERS_DOWN = 0.4  # radians: halfway between a forearm that reaches down and one that carries
CUPPED = 0.42  # radians by which two hands on a round thing come towards their owner
END_ON = 0.78  # radians above the level, at which the end of a forearm meets a ball: between reaching and carrying
KNEE_ROOM = 0.33  # metres, before `leg_scale`, from the middle of a body to the near edge of what it bends to
BELLY_ROOM = 0.07  # metres between the trunk and what it carries
FOREARM_OUT = 0.85  # of its length: the least by which a carrying palm is ahead of the chest


def limbs_for(plan: BodyPlan, prop: ItemProp, hand: str = "right_hand") -> tuple[str, ...]:
    """`hand` is the one to use if one is enough."""
    if plan.body == "dog":
        return (MUZZLE,)
    width, height, depth = prop.size
    span = ONE_HAND_SPAN[prop.shape] * plan.scale
    is_small = min(width, depth) <= span and max(width, height, depth) <= 2.5 * span
    return (hand,) if is_small and prop.mass <= ONE_HAND_KG * plan.scale**2 else tuple(arm.name for arm in plan.arms)


def is_armed(plan: BodyPlan, arm: LimbPlan) -> bool:
    """Was the character modelled with something in this hand, and not in the other?"""
    return arm.extent > ARMED * min(each.extent for each in plan.arms)


def widest(plan: BodyPlan) -> float:
    return ARM_SPAN * (plan.arms[0].upper + plan.arms[0].lower) if plan.arms else MOUTH_SPAN * plan.scale


def heaviest(plan: BodyPlan) -> float:
    return MAX_KG[plan.body] * plan.scale**2


def trunk_depths(plan: BodyPlan) -> tuple[float, float]:
    """Metres that a biped's trunk, with all that it wears, extends behind its spine and ahead of it."""
    nodes = {plan.roles[role] for role in ("hips", "spine", "chest")}
    balls = [
        (end[2], radius)
        for solid in plan.solids(plan, None)
        if solid.node in nodes
        for end, radius in ((solid.start, solid.start_radius), (solid.end, solid.end_radius))
    ] or [(0.0, plan.chest_radius)]
    return max(radius - z for z, radius in balls), max(radius + z for z, radius in balls)


def squared_up(prop: ItemProp, facing: float) -> tuple[float, float, float]:
    """For a holder whose heading in the object's space is `facing`: the side taken, and half its width and depth."""
    width, _, depth = prop.size
    if prop.is_round:
        return facing, width / 2, width / 2
    quarters = round(wrap(facing) / (pi / 2))
    return (quarters * pi / 2, depth / 2, width / 2) if quarters % 2 else (quarters * pi / 2, width / 2, depth / 2)


def choose_grips(
    actor: str, plan: BodyPlan, prop: ItemProp, limbs: tuple[str, ...], facing: float, shared: bool = False
) -> Iterator[Grip]:
    facing, half_width, half_depth = squared_up(prop, facing)
    turn = from_euler(facing)
    if limbs == (MUZZLE,):
        yield Grip(actor, MUZZLE, rotate(turn, _bite(prop, half_depth)), IDENTITY, facing, 0.0)
    for arm in (arm for arm in plan.arms if arm.name in limbs):
        point, rotation = _palm(plan, arm, prop, half_width, half_depth, CUPPED * (len(limbs) > 1))
        least = FOREARM_OUT * arm.lower + 0.5 * max(0.0, arm.lower - arm.upper)  # or a short upper arm is far back
        ahead = max(trunk_depths(plan)[1] + BELLY_ROOM * plan.scale + half_depth, least - point[2])
        if shared:  # two cannot step back in order to put it down
            ahead = max(ahead, 1.1 * KNEE_ROOM * plan.leg_scale + half_depth)
        yield Grip(actor, arm.name, rotate(turn, point), multiply(turn, rotation), facing, ahead)


def beside_other_hands(grip: Grip, plan: BodyPlan, prop: ItemProp) -> Grip:
    """Two hands that take a box from two others go lower on its sides, or higher."""
    x, y, z = grip.point
    if prop.shape != "box" or grip.limb == MUZZLE or y == prop.size[1]:
        return grip
    lower, higher = max(y - HAND_OVER * plan.scale, _edge(plan) + 0.03), min(y + HAND_OVER * plan.scale, prop.size[1])
    return grip._replace(point=(x, lower if y - lower >= higher - y else higher, z))


def clear_of(other: Grip, grip: Grip, plan: BodyPlan, prop: ItemProp) -> Grip:
    """For a hand or a mouth that would take a thing just where one other hand holds it: the side, or else the top."""
    if other.limb == MUZZLE or distance(grip.point, other.point) > _edge(plan):
        return grip
    (_, half_width, half_depth), height = squared_up(prop, grip.facing), prop.size[1]
    if grip.limb == MUZZLE:  # the near side, under the fingers
        return grip._replace(point=rotate(from_euler(grip.facing), (0.0, height / 2, -half_depth)))
    point, palm = (0.0, height, 0.0), (0.0, -1.0, 0.0)
    if prop.shape == "bowl":  # its top is the near rim
        point = _bite(prop, half_depth)
    elif grip.point[1] == height:
        side = next(arm.side for arm in plan.arms if arm.name == grip.limb)
        point, palm = (side * half_width, clamp(height - _edge(plan), 0.0, height / 2), 0.0), (-side, 0.0, 0.0)
    turn = from_euler(grip.facing)
    return grip._replace(point=rotate(turn, point), rotation=multiply(turn, hand_rotation((0.0, 0.0, 1.0), palm)))


def overhang(grip: Grip, plan: BodyPlan, prop: ItemProp) -> float:
    """Metres by which a hand on the side of a low thing reaches below its base."""
    is_on_top = grip.limb == MUZZLE or grip.point[1] > prop.size[1] / 2 + CLOSES_WITHIN
    return 0.0 if is_on_top else max(0.0, _edge(plan) - grip.point[1])


def _edge(plan: BodyPlan) -> float:
    return max(HALF_HAND * plan.scale, plan.hand_edge)


def _inset(plan: BodyPlan, arm: LimbPlan) -> float:
    """Of a palm from the near edge of a box. The wrist stays behind that edge, as a forearm is thicker than a hand."""
    return clamp(OVER_THE_EDGE * arm.pastern, 0.2 * NEAR_EDGE * plan.scale, NEAR_EDGE * plan.scale)


def _bite(prop: ItemProp, half_depth: float) -> Vec:
    """The top of a ball, or the near edge of any other top."""
    if prop.shape == "ball":
        return 0.0, 2.0 * half_depth, 0.0
    return 0.0, prop.size[1], -half_depth + (bowl_wall(half_depth, prop.size[1]) if prop.shape == "bowl" else 0.0)


def _palm(
    plan: BodyPlan, arm: LimbPlan, prop: ItemProp, half_width: float, half_depth: float, cupped: float
) -> tuple[Vec, Quat]:
    """For a holder who faces +Z. The palm is on the side, or on top of what is too low for that."""
    height, edge = prop.size[1], _edge(plan)
    near = 0.0 if prop.is_round else min(0.0, _inset(plan, arm) - half_depth)
    y = {"ball": height / 2, "bowl": height - bowl_wall(half_width, height)}.get(prop.shape, max(0.6 * height, edge))
    if prop.shape == "table":
        y = height - 0.02
    elif prop.shape == "box":
        y = min(y, max(HIGHEST_GRIP * plan.scale, height - HIGHEST_GRIP * plan.scale))
    if prop.shape == "ball" and plan.hand_length * plan.scale < 0.1 * arm.girth and not cupped:  # an arm with no hand
        return (0.0, y + y * sin(END_ON), -y * cos(END_ON)), hand_rotation((0.0, 0.0, 1.0), (0.0, -1.0, 0.0))
    if not edge <= y <= height:
        inset = bowl_wall(half_width, height) if prop.shape == "bowl" else edge / 2 if cupped else half_width
        aside = arm.side * max(0.0, half_width - inset)
        return (aside, height, near), hand_rotation((0.0, 0.0, 1.0), (0.0, -1.0, 0.0))
    fingers = plan.hand_length * plan.scale - arm.pastern
    down = min(FINGERS_DOWN, asin(clamp((y - edge) / fingers, 0.0, 1.0)))
    round_by = cupped * prop.is_round
    out, along = (arm.side * cos(round_by), -sin(round_by)), (arm.side * sin(round_by), cos(round_by))
    rotation = hand_rotation((along[0] * cos(down), -sin(down), along[1] * cos(down)), (-out[0], 0.0, -out[1]))
    return (half_width * out[0], y, near + half_width * out[1]), rotation
