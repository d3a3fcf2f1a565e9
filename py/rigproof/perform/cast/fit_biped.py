"""The stand-in person, fitted to a character on two legs."""

from math import atan2, hypot
from typing import NamedTuple

import numpy as np

from rigproof.maths.arrays import Floats, cross, crosses, length
from rigproof.maths.easing import clamp
from rigproof.maths.transforms import AHEAD, LEFT, UP
from rigproof.maths.vectors import IDENTITY, from_euler, inverse, multiply
from rigproof.perform.actor.body_plan import SIDES, Scales
from rigproof.perform.biped import person
from rigproof.perform.cast.fit_head import fit_face, fit_neck, head_skin
from rigproof.perform.cast.standing import TINY_M, Fit, FittedLimb, Seat, bone_rotation, quat, squaring
from rigproof.perform.score.fields import Span
from rigproof.rig.rig import Limb

FLAT = 0.012  # of a leg: vertices this near to the lowest are the sole
FOOT_HEIGHT = 0.12  # of a leg: those below this are the foot, for its length
MAX_TURN_OUT = 0.8  # radians, of a foot at rest
PALM_AT = (0.42, 0.34, 0.5)  # of the way from the wrist to the fingertips
MAX_PALM_DEPTH = 0.7  # of the same length: skin that is farther off the bone is not the hand's
HUNG = 0.2  # radians from the vertical, of an arm that cannot bend


class Foot(NamedTuple):
    instep: Span  # the ankle is this far above and behind the ball
    footprint: Span  # behind and ahead of the ball
    heel: float  # metres from the ball back to where the sole leaves the floor


def fit_biped(fit: Fit) -> tuple[Scales, Foot]:
    legs, arms = fit.body.pair("Foot"), fit.body.pair("Hand")
    hips, chest = _trunk(fit, legs, arms)
    fit_neck(fit, chest)
    fit_face(fit, 0.3)
    feet = [_leg(fit, leg, side, sign, hips) for leg, (side, sign) in zip(legs, SIDES, strict=True)]
    can_act = len(arms) == 2 and all(arm.middle is not None and arm.can_be_posed for arm in arms)
    for arm in arms:
        side, sign = SIDES[arm.role == "rightHand"]
        (_arm if can_act else _stiff_arm)(fit, arm, side, sign, chest)
    (left, right), instep = feet, np.mean([foot.instep for foot in feet], axis=0).tolist()
    behind, ahead = map(max, left.footprint, right.footprint)
    foot = Foot((instep[0], instep[1]), (behind, ahead), max(left.heel, right.heel))
    return _sizes(fit, foot), foot


def _trunk(fit: Fit, legs: list[Limb], arms: list[Limb]) -> tuple[int, int]:
    """The nodes that carry the legs and the arms. With too few bones in the back, one takes the place of several."""
    body, roles = fit.body, fit.body.roles
    left, right = body.at[[leg.hip for leg in legs]]
    back = [roles[role] for role in ("spine", "chest") if role in roles]
    hips = body.common(*(leg.hip for leg in legs), *back, roles.get("hips", legs[0].hip))
    hips = roles.get("hips", legs[0].hip) if hips is None else hips
    back = [node for node in back if all(node not in body.rest.above(leg.hip) for leg in legs)]
    shoulders = squaring(*body.at[[arm.hip for arm in arms]]) if len(arms) == 2 else IDENTITY
    fit.seats["hips"] = Seat(hips, (left + right) / 2, squaring(left, right))
    fit.drive(hips, *(("hips", squaring(left, right)) if back else ("chest", shoulders)))
    if len(back) == 2:
        fit.joint(back[0], "spine", carrier=hips)
    else:
        fit.seats["spine"] = Seat(hips, body.at[back[0]] - TINY_M * UP if back else (left + right) / 2 + TINY_M * UP)
    if back:
        fit.joint(back[-1], "chest", shoulders, back[0] if len(back) == 2 else hips)
    else:
        fit.seats["chest"] = Seat(hips, (left + right) / 2 + 2 * TINY_M * UP, shoulders)
    return hips, back[-1] if back else hips


def _leg(fit: Fit, leg: Limb, side: str, sign: float, hips: int) -> Foot:
    """A foot rolls on its toe joint. With none it is rigid, and rolls on the front of its sole."""
    body, name = fit.body, f"{side}_foot"
    assert leg.knee is not None
    last = leg.knee if leg.ankle is None else leg.ankle
    skin = _foot_skin(fit, leg, last)
    floor, size = float(skin[:, 1].min()), length(body.at[leg.hip] - body.at[leg.knee]) * 2
    sole = skin[skin[:, 1] <= floor + FLAT * size]
    ankle = sole.mean(axis=0) + 2 * TINY_M * UP if leg.ankle is None else body.at[leg.ankle]
    toes = _toe_joint(fit, leg, sole)
    x, _, z = ((skin.min(axis=0) + skin.max(axis=0)) / 2 if toes is None else body.at[toes]) - ankle
    yaw = clamp(atan2(x, z), -MAX_TURN_OUT, MAX_TURN_OUT) if z > 0.04 * size else 0.0
    ahead = np.sin(yaw) * LEFT + np.cos(yaw) * AHEAD
    behind = max(float(((sole - ankle) @ ahead).max() if toes is None else (body.at[toes] - ankle) @ ahead), TINY_M)
    thick = TINY_M if toes is None else max(float(body.at[toes, 1]) - floor, TINY_M)
    contact = ankle + behind * ahead + (floor - ankle[1]) * UP
    above = float(ankle[1]) - floor - thick
    roles, nodes = (f"{side}UpperLeg", f"{side}LowerLeg"), [leg.hip, leg.knee]
    sizes = fit.two_bones(roles, (leg.hip, leg.knee), contact if leg.ankle is None else ankle, cross(UP, ahead), hips)
    tilt, flat = -atan2(behind, above), from_euler(yaw)
    if leg.ankle is not None:
        fit.joint(leg.ankle, f"{side}Foot", from_euler(yaw, -tilt), leg.knee)
        nodes.append(leg.ankle)
    else:
        fit.seats[f"{side}Foot"] = Seat(leg.knee, contact, flat)
        above = behind = TINY_M
    if toes is not None:
        fit.drive(toes, f"{side}Toes", flat, last)
        nodes.append(toes)
    fit.seats[f"{side}Toes"], fit.seats[name] = (
        Seat(nodes[-1], contact + thick * UP, flat),
        Seat(nodes[-1], contact, flat),
    )
    bends = -1.0 if leg.knee_side < 0 else 1.0
    sizes |= {"pastern": hypot(above, behind), "sole": thick, "rest_tilt": tilt, "bends": bends}
    fit.limbs[name] = FittedLimb(nodes, sizes)
    reach = (skin - contact) @ ahead
    margin = 0.01 * size
    heel = max(-float(((sole - contact) @ ahead).min()), behind)
    return Foot((above, behind), (margin - float(reach.min()), margin + max(float(reach.max()), 0.0)), heel)


def _foot_skin(fit: Fit, leg: Limb, last: int) -> Floats:
    """The lowest of the leg's mesh, whichever bone it follows. With no mesh there, a point under the last joint."""
    body = fit.body
    skin = body.skin_below(leg.hip, last)
    if not len(skin):
        return np.asarray(body.at[[last]] * (1, 0, 1))
    return np.asarray(skin[skin[:, 1] <= skin[:, 1].min() + FOOT_HEIGHT * (body.at[leg.hip, 1] - skin[:, 1].min())])


def _toe_joint(fit: Fit, leg: Limb, sole: Floats) -> int | None:
    """Only one that moves the front of the sole is of use."""
    body, toes = fit.body, fit.body.roles.get(leg.role.replace("Foot", "Toes"))
    if toes is None or leg.ankle not in body.rest.above(toes) or not len(own := body.skin_below(toes)):
        return None
    return toes if own[:, 2].max() >= sole[:, 2].max() > body.at[toes, 2] > body.at[leg.ankle, 2] else None


def _arm(fit: Fit, arm: Limb, side: str, sign: float, chest: int) -> None:
    """An arm with no wrist touches things with its far end."""
    body, name = fit.body, f"{side}_hand"
    assert arm.knee is not None
    wrist = body.at[arm.ankle] if arm.ankle is not None else _far_end(fit, arm)
    hinge = -sign * body.frames[f"{side}UpperArm"] @ UP
    sizes = fit.two_bones((f"{side}UpperArm", f"{side}LowerArm"), (arm.hip, arm.knee), wrist, -hinge, chest)
    if arm.ankle is None:
        fit.seats[f"{side}Hand"] = fit.seats[name] = Seat(arm.knee, wrist, fit.seats[f"{side}LowerArm"].rotation)
        fit.limbs[name] = FittedLimb([arm.hip, arm.knee], sizes | {"pastern": TINY_M / 10, "sole": TINY_M / 10})
        fit.sizes["hand_length"] = TINY_M
        return
    skin = body.skin_below(arm.ankle) - wrist
    skin = skin[np.linalg.norm(skin, axis=1) < 2 * sizes["lower"]]  # beyond that is something that it carries
    frame = body.frames[f"{side}Hand"] @ np.stack([sign * LEFT, AHEAD, -UP], axis=1)
    along, _, palm = frame.T
    reach = max(float((skin @ along).max(initial=0.0)), 0.2 * sizes["lower"])
    pastern, depth = _palm(fit, wrist, along, palm, reach)
    rotation = quat(np.stack([cross(along, palm), -along, -palm], axis=1))
    fit.joint(arm.ankle, f"{side}Hand", rotation, arm.knee)
    fit.seats[name] = Seat(arm.ankle, wrist + pastern * along + depth * palm, rotation)
    fit.limbs[name] = FittedLimb([arm.hip, arm.knee, arm.ankle], sizes | {"pastern": pastern, "sole": depth})
    fit.sizes["hand_length"] = reach


def _palm(fit: Fit, wrist: Floats, along: Floats, palm: Floats, reach: float) -> tuple[float, float]:
    """How far along the hand, and how far off its bone: where the skin of the palm's middle line stands out most."""
    corners = fit.body.triangles - wrist
    corners = corners[np.linalg.norm(corners, axis=2).min(axis=1) < reach]
    flat, best = corners - (corners @ palm)[..., None] * palm, (PALM_AT[0] * reach, 0.0)
    for distance in (share * reach for share in PALM_AT):
        spokes = flat - distance * along
        areas = crosses(np.roll(spokes, -1, axis=1), np.roll(spokes, -2, axis=1)) @ palm  # facing each corner
        hit = ((areas >= 0).all(axis=1) | (areas <= 0).all(axis=1)) & areas.any(axis=1)
        depths = (areas[hit] * (corners[hit] @ palm)).sum(axis=1) / areas[hit].sum(axis=1)
        if (depth := float(depths[depths < MAX_PALM_DEPTH * reach].max(initial=0.0))) > best[1]:
            best = distance, depth
    return best[0], best[1] or 0.1 * reach


def _far_end(fit: Fit, arm: Limb) -> Floats:
    body, last = fit.body, arm.nodes[-1]
    end, skin = arm.end.placed(body.world), body.skin_below(last)
    return np.asarray(skin[(skin @ (end - body.at[last])).argmax()]) if len(skin) else end


def _stiff_arm(fit: Fit, arm: Limb, _side: str, sign: float, chest: int) -> None:
    """It hangs from the chest."""
    if arm.can_be_posed:
        hanging = np.array([sign * np.sin(HUNG), -np.cos(HUNG), 0.0])
        resting, hung = (bone_rotation(way, AHEAD) for way in (_far_end(fit, arm) - fit.body.at[arm.hip], hanging))
        fit.drive(arm.hip, "chest", multiply(resting, inverse(hung)), chest)


def _sizes(fit: Fit, foot: Foot) -> Scales:
    body, seats, base = fit.body, fit.seats, person.person_sized(Scales(1.0, 1.0, 1.0, 1.0, 1.0))
    own, legs = base.legs[0], [fit.limbs[f"{side}_foot"].sizes for side, _ in SIDES]
    full, hips = min(leg["upper"] + leg["lower"] for leg in legs), seats["hips"].at
    whole, head = float(np.ptp(body.vertices[:, 1])) / person.HEIGHT, head_skin(fit)
    straight = (base.hip_height - base.instep[0] - own.sole) / (own.upper + own.lower)
    standing = straight * full + foot.instep[0] + legs[0]["sole"]
    top = seats["neck"].at[1] if "neck" in seats else body.vertices[:, 1].max()
    trunk = max(float(top - hips[1]), 0.1 * whole) / sum(base.offset(role)[1] for role in ("spine", "chest", "neck"))
    girth = length(seats["leftUpperLeg"].at - hips) / base.offset("leftUpperLeg")[0]
    seat = body.skin(body.rest.below(seats["hips"].node)) - hips
    seat = seat[np.abs(seat[:, 1]) < 0.15 * full]
    radius = clamp(-float(np.quantile(seat[:, 2], 0.03)) if len(seat) else 0.0, 0.06 * whole, 0.5 * full)
    fit.sizes |= {
        "hip_height": min(standing, float(hips[1])) if legs[0]["bends"] < 0 else standing,
        "chest_height": standing + float(seats["chest"].at[1] - hips[1]),
        "seat_height": radius,
        "pelvis_radius": radius,
        "chest_radius": radius,
        "hand_length": fit.sizes.get("hand_length", 0.0) / whole,
    }
    skull = float(np.ptp(head[:, 1])) / 0.24 if len(head) else whole
    return Scales(whole, full / (own.upper + own.lower), trunk, max(girth, 0.6 * whole), skull)
