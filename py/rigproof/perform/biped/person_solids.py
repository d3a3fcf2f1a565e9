"""The person's shapes and colours. The stepper keeps the radii of the plan off the floor, so stay within them.

The trunk runs up +Y and limb bones down -Y, and a palm faces -Z.
"""

from rigproof.maths.vectors import from_euler, unrotate
from rigproof.model import Capsule
from rigproof.perform.actor.body_plan import SIDES, BodyPlan, LimbPlan
from rigproof.perform.actor.capsules import CapsuleBuilder, mix_colours

TOP, TROUSERS, SKIN, HAIR, SHOES, EYES = "#5b9099", "#46506b", "#dca886", "#4a3026", "#58402f", "#1c1614"


def person_solids(plan: BodyPlan, colour: str | None) -> list[Capsule]:
    """Nodes are numbered as in the plan."""
    top = colour or TOP
    solids: list[Capsule] = []
    _trunk(solids, plan, top)
    _head(solids, plan, top)
    for leg in plan.legs:
        _leg(solids, plan, leg)
    for arm in plan.arms:
        _arm(solids, plan, arm, top)
    return solids


def _trunk(solids: list[Capsule], plan: BodyPlan, top: str) -> None:
    node, girth, tall = plan.roles, plan.girth_scale, plan.trunk_scale / plan.girth_scale
    pelvis, ribs, collar = plan.pelvis_radius / girth, plan.offset("chest")[1] / girth, plan.offset("neck")[1] / girth
    CapsuleBuilder(solids, node["hips"], girth, "body").add(TROUSERS, (-0.05, 0, 0, pelvis), (0.05, 0, 0, pelvis))
    for _, sign in SIDES:
        spine, chest = (CapsuleBuilder(solids, node[role], girth, "body", side=sign) for role in ("spine", "chest"))
        spine.add(top, (0.036, -0.025, 0, 0.116), (0.036, ribs, 0, 0.11))
        chest.add(top, (0.036, 0, 0, 0.11), (0.045, collar - 0.11 * tall, 0, 0.108))
        chest.add(top, (0.02, collar - 0.075 * tall, -0.006, 0.09), (0.16, 0.135 * tall, 0, 0.055))


def _head(solids: list[Capsule], plan: BodyPlan, top: str) -> None:
    size = plan.head_scale
    CapsuleBuilder(solids, plan.roles["neck"], size, "neck").add(SKIN, (0, 0.02, 0, 0.044), (0, 0.1, 0.008, 0.042))
    CapsuleBuilder(solids, plan.roles["neck"], size, "collar").add(top, (0, 0.005, -0.006, 0.066))
    head = CapsuleBuilder(solids, plan.roles["head"], size, "head")
    head.add(SKIN, (0, 0.108, 0.014, 0.086), (0, 0.042, 0.046, 0.052))
    head.add(HAIR, (0, 0.124, -0.002, 0.089), (0, 0.085, -0.028, 0.072))
    head.add(HAIR, (-0.03, 0.172, 0.055, 0.036), (0.052, 0.152, 0.056, 0.027))
    head.add(mix_colours(SKIN, "#c8705a", 0.2), (0, 0.104, 0.095, 0.007), (0, 0.08, 0.106, 0.012))
    for _, sign in SIDES:
        half = CapsuleBuilder(solids, plan.roles["head"], size, "head", side=sign)
        half.add(mix_colours(SKIN, "#7c3a34", 0.7), (0, 0.047, 0.0975, 0.004), (0.019, 0.052, 0.0935, 0.0035))
        half.add(EYES, (0.036, 0.108, 0.0895, 0.008), (0.036, 0.101, 0.0905, 0.008))
        half.add(HAIR, (0.024, 0.137, 0.0915, 0.0036), (0.051, 0.124, 0.0825, 0.003))
        half.add(SKIN, (0.08, 0.098, 0.004, 0.015), (0.074, 0.078, 0.01, 0.011))


def _leg(solids: list[Capsule], plan: BodyPlan, leg: LimbPlan) -> None:
    nodes, size = leg.nodes, plan.leg_scale
    upper, lower, instep, sole = (length / size for length in (leg.upper, leg.lower, leg.pastern, leg.sole))
    knee, ankle, hip = leg.middle_radius / size, leg.wrist_radius / size, 0.08 * plan.girth_scale / size
    behind, radius = (length / size for length in plan.heel)
    _, heel_y, heel_z = unrotate(from_euler(0.0, -leg.rest_tilt), (0.0, radius - sole, -behind))
    ball = 0, -instep, 0, 0.8 * sole  # it turns in place as the heel rises, so only the toes may touch the floor
    heel = 0, heel_y - instep, heel_z, radius
    CapsuleBuilder(solids, nodes.root, size, leg.name).add(TROUSERS, (0, 0, 0, hip), (0, -upper, 0, knee))
    CapsuleBuilder(solids, nodes.middle, size, leg.name).add(TROUSERS, (0, 0, 0, knee), (0, -lower, 0, ankle))
    CapsuleBuilder(solids, nodes.wrist, size, leg.name).add(SHOES, heel, ball)
    CapsuleBuilder(solids, nodes.wrist, size, leg.name).add(SHOES, (0, -0.01, -0.008, 0.038), ball)
    CapsuleBuilder(solids, nodes.end, size, leg.name).add(SHOES, (0, sole, 0, sole), (0, 0.024, 0.05, 0.024))


def _arm(solids: list[Capsule], plan: BodyPlan, arm: LimbPlan, top: str) -> None:
    nodes, size = arm.nodes, plan.scale
    upper, lower, palm, skin = (length / size for length in (arm.upper, arm.lower, arm.pastern, arm.sole))
    elbow, wrist = arm.middle_radius / size, arm.wrist_radius / size
    CapsuleBuilder(solids, nodes.root, size, arm.name).add(top, (0, -0.018, 0, 0.052), (0, -upper, 0, elbow))
    forearm = CapsuleBuilder(solids, nodes.middle, size, arm.name)
    forearm.add(top, (0, 0, 0, elbow), (0, -0.45 * lower, 0, elbow * 0.92))
    forearm.add(SKIN, (0, -0.45 * lower, 0, elbow * 0.8), (0, -lower, 0, wrist * 0.95))
    hand = CapsuleBuilder(solids, nodes.end, size, arm.name, side=arm.side)
    for across in (-0.013, 0.013):
        hand.add(SKIN, (across * 0.4, palm - 0.02, skin, skin), (across * 1.4, -0.015, skin, skin * 0.85))
    hand.add(SKIN, (0, palm - 0.02, skin, skin), (0, 0, skin, skin * 0.95))
    for across, short in ((-0.027, 0.008), (-0.009, 0.0), (0.009, 0.005), (0.027, 0.02)):
        tip = (across * 0.95, palm - plan.hand_length + 0.008 + short, 0.011, 0.008)
        hand.add(SKIN, (across, -0.02, skin, 0.0105), tip)
    hand.add(SKIN, (-0.018, palm - 0.035, skin, 0.015), (-0.047, -0.026, 0.011, 0.009))
