"""How a character's arms hang: from shoulders that have come down out of a T-pose, and clear of the ground."""

import numpy as np

from rigproof.maths.arrays import unit
from rigproof.maths.easing import clamp
from rigproof.maths.transforms import plain
from rigproof.maths.vectors import add, from_euler, inverse, multiply, rotate, sub, unrotate
from rigproof.perform.actor.body_plan import SIDES
from rigproof.perform.biped.arm_swing import ELBOW
from rigproof.perform.cast.standing import Fit

COLLAR_DROP, COLLAR_AHEAD = 0.15, 0.1  # radians that a collar bone turns as its arm comes down from the level
HAND_CLEARS = 0.3  # metres before `scale`, over the floor: two stairs
MAX_CARRIED_BEND = 1.2  # radians


def relax_collars(fit: Fit, chest: int) -> None:
    """Call it once the arms are fitted. A body that was modelled with its arms out would otherwise shrug for ever."""
    body, girdle = fit.body, fit.drives[chest].rotation
    for side, sign in SIDES:
        collar, limb = body.roles.get(f"{side}Shoulder"), fit.limbs.get(f"{side}_hand")
        if not limb or collar is None or collar in fit.drives or collar not in body.rest.above(limb.nodes[0]):
            continue
        arm, elbow = limb.nodes[:2]
        raised = clamp(1.0 + float(unit(body.at[elbow] - body.at[arm])[1]), 0.0, 1.0)
        turn = from_euler(-sign * COLLAR_AHEAD * raised, 0.0, -sign * COLLAR_DROP * raised)
        fit.drive(collar, "chest", multiply(girdle, inverse(turn)), chest)
        own = {node: fit.drives.pop(node) for node in limb.nodes}  # each must come after its carrier
        fit.drives |= own | {arm: own[arm]._replace(carrier=collar)}
        joint, shoulder = (unrotate(girdle, plain(body.at[node] - fit.seats["chest"].at)) for node in (collar, arm))
        fit.offsets[f"{side}UpperArm"] = add(joint, rotate(turn, sub(shoulder, joint)))


def hold_hands_up(fit: Fit, scale: float) -> None:
    """Call it once the sizes are known. An arm that would trail its knuckles or its gun is carried bent."""
    body, lift = fit.body, fit.sizes["hip_height"] - fit.seats["hips"].at[1]
    for side, _ in SIDES:
        if limb := fit.limbs.get(f"{side}_hand"):
            shoulder, elbow, wrist = (fit.seats[side + part] for part in ("UpperArm", "LowerArm", "Hand"))
            own = body.laden(body.below(elbow.node)) - elbow.at
            reach = (own @ unit(wrist.at - elbow.at)).max(initial=limb.sizes["lower"])
            room = shoulder.at[1] + lift - limb.sizes["upper"] - HAND_CLEARS * scale
            bend = float(np.arccos(np.clip(room / reach, 0.0, 1.0)))
            limb.sizes["carried_bend"] = clamp(bend - ELBOW[0], 0.0, MAX_CARRIED_BEND)
