"""The stand-in person, fitted to a character on two legs."""

from dataclasses import replace
from math import asin, atan2, hypot
from typing import NamedTuple

import numpy as np

from rigproof.maths.arrays import Floats, cross, length, unit
from rigproof.maths.easing import clamp
from rigproof.maths.quaternions import rotate
from rigproof.maths.transforms import AHEAD, LEFT, UP
from rigproof.maths.vectors import IDENTITY, from_axis_angle, from_euler, multiply
from rigproof.perform.actor.body_plan import SIDES, Scales
from rigproof.perform.biped import person
from rigproof.perform.cast.fit_arms import fit_arms
from rigproof.perform.cast.fit_hanging import hold_hands_up, relax_collars
from rigproof.perform.cast.fit_head import fit_face, fit_neck, head_skin
from rigproof.perform.cast.fit_sitting import sitting_heights
from rigproof.perform.cast.standing import TINY_M, Fit, FittedLimb, Seat, squaring, thickness
from rigproof.perform.score.fields import Span
from rigproof.rig.rig import Limb

FLAT = 0.012  # of a leg: vertices this near to the lowest are the sole
LOW_HEEL = 0.025  # of a leg: a heel that is lower than the forefoot by less is raised, so that both stand
FOOT_HEIGHT = 0.12  # of a leg: those below this are the foot, for its length
MAX_TURN_OUT = 0.8  # radians, of a foot at rest
HEEL_RISES = np.array([[0.15], [0.4], [0.7]])  # radians, through which a rigid foot rolls
HEEL_STRIKE = 0.365  # the slope of a sole as it lands: a rounded heel then touches short of its end
TOE_BEND = 0.9  # radians, at toe-off
MAX_TOE_SINK = 0.008  # of a leg: a sole that bends so far into the floor is kept rigid
HOCKS_OUT = 0.6  # as `BodyPlan.legs_out`: a hock that went farther would be in the floor
NOD_DROP = 0.17  # metres before `scale`, that the front of a face may sink in a nod
PRESSED = 0.002  # of a leg, as are the next two: skin that is this near to the lowest bears weight with it
PAD_MARGIN, MAX_TOE_PAD = 0.008, 0.04  # the contact point is so far inside that skin, and no farther from the toe joint


class Foot(NamedTuple):
    instep: Span  # the ankle is this far above and behind the ball
    footprint: Span  # behind and ahead of the ball
    heel: float  # metres from the ball back to where the sole leaves the floor


def fit_biped(fit: Fit) -> tuple[Scales, Foot]:
    legs, arms = fit.body.pair("Foot"), fit.body.pair("Hand")
    hips, chest = _trunk(fit, legs, arms)
    fit_neck(fit, chest)
    fit_face(fit, head_skin(fit), 0.3)
    has_toes = all(_toe_joint(fit, leg) is not None for leg in legs)  # or it would limp
    feet = [_leg(fit, leg, side, hips, has_toes) for leg, (side, _) in zip(legs, SIDES, strict=True)]
    fit_arms(fit, chest)
    relax_collars(fit, chest)
    (left, right), instep = feet, np.mean([foot.instep for foot in feet], axis=0).tolist()
    behind, ahead = map(max, left.footprint, right.footprint)
    foot = Foot((instep[0], instep[1]), (behind, ahead), max(left.heel, right.heel))
    scales = _sizes(fit, foot)
    hold_hands_up(fit, scales.whole)
    return scales, foot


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


def _leg(fit: Fit, leg: Limb, side: str, hips: int, has_toes: bool) -> Foot:
    """A foot rolls on its toe joint. With none it is rigid, and rolls on the front of its sole."""
    body, name = fit.body, f"{side}_foot"
    leg = _on_a_peg(fit, leg)
    assert leg.knee is not None
    last = leg.knee if leg.ankle is None else leg.ankle
    skin, sole, floor, size = _sole(fit, leg)
    ankle = sole.mean(axis=0) + 2 * TINY_M * UP if leg.ankle is None else body.at[leg.ankle]
    toes = _toe_joint(fit, leg) if has_toes else None
    floor = floor if toes is None else float(body.skin_below(toes)[:, 1].min())
    x, _, z = ((skin.min(axis=0) + skin.max(axis=0)) / 2 if toes is None else body.at[toes]) - ankle
    yaw = clamp(atan2(x, z), -MAX_TURN_OUT, MAX_TURN_OUT) if z > 0.04 * size else 0.0
    ahead = np.sin(yaw) * LEFT + np.cos(yaw) * AHEAD
    behind = max(float(((sole - ankle) @ ahead).max() if toes is None else (body.at[toes] - ankle) @ ahead), TINY_M)
    if toes is None and leg.ankle is not None:
        behind = max(
            _pivot((body.skin_below(last) - ankle) @ ahead, body.skin_below(last)[:, 1] - floor, behind), TINY_M
        )
    thick = TINY_M if toes is None else max(float(body.at[toes, 1]) - floor, TINY_M)
    pad = 0.0 if toes is None else _toe_pad(fit, toes, ahead, size)
    contact = ankle + (behind + pad) * ahead + (floor - ankle[1]) * UP
    above = float(ankle[1]) - floor - thick
    tip = sole[(sole @ ahead) > (sole @ ahead).max() - 2 * TINY_M] - contact if toes is None else np.zeros((1, 3))
    sideways = tip @ cross(UP, ahead)
    aside = clamp(0.0, sideways.min(), sideways.max()) * cross(UP, ahead)  # to pivot on its own skin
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
        Seat(nodes[-1], contact + thick * UP - pad * ahead, flat),
        Seat(nodes[-1], contact + aside, flat),
    )
    bends = -1.0 if leg.knee_side < 0 else 1.0
    sizes |= {"pastern": hypot(above, behind), "sole": thick, "toe_pad": pad, "rest_tilt": tilt, "bends": bends}
    fit.limbs[name] = FittedLimb(nodes, sizes)
    reach = (skin - contact) @ ahead
    margin = 0.01 * size
    heel = max(-float(((sole - contact) @ ahead + (sole[:, 1] - sole[:, 1].min()) / HEEL_STRIKE).min()), behind + pad)
    return Foot((above, behind), (margin - float(reach.min()), margin + max(float(reach.max()), 0.0)), heel)


def _pivot(along: Floats, heights: Floats, sole_ends: float) -> float:
    """Where along a rigid foot it rolls with its skin nearest to the floor: by the end of its flat, or its tip."""
    places = np.linspace(0.7 * sole_ends, along.max(initial=sole_ends), 41)[:, None, None]
    lowest = (heights * np.cos(HEEL_RISES) - (along - places) * np.sin(HEEL_RISES)).min(axis=2, initial=np.inf)
    return float(places[np.abs(lowest).max(axis=1).argmin(), 0, 0]) if len(along) else sole_ends


def _on_a_peg(fit: Fit, leg: Limb) -> Limb:
    """A foot bone that moves none of the mesh is no foot: the leg stands on the end of its shin."""
    body = fit.body
    is_peg = leg.ankle is not None and not len(body.skin_below(leg.ankle)) and len(body.skin_below(leg.hip))
    return replace(leg, ankle=None) if is_peg else leg


def _sole(fit: Fit, leg: Limb) -> tuple[Floats, Floats, float, float]:
    """The skin of a foot, that of its sole, the height that it stands on, and about the length of its leg."""
    assert leg.knee is not None
    skin = _foot_skin(fit, leg, leg.knee if leg.ankle is None else leg.ankle)
    floor, size = float(skin[:, 1].min()), length(fit.body.at[leg.hip] - fit.body.at[leg.knee]) * 2
    forefoot = float(skin[skin[:, 2] >= skin[:, 2].min() + 0.6 * np.ptp(skin[:, 2]), 1].min())
    floor = forefoot if forefoot < floor + LOW_HEEL * size else floor
    return skin, skin[skin[:, 1] <= floor + FLAT * size], floor, size


def _foot_skin(fit: Fit, leg: Limb, last: int) -> Floats:
    """The lowest of the leg's mesh, whichever bone it follows. With no mesh there, a point under the last joint."""
    body = fit.body
    skin = body.skin_below(leg.hip, last)
    if not len(skin):
        return np.asarray(body.at[[last]] * (1, 0, 1))
    return np.asarray(skin[skin[:, 1] <= skin[:, 1].min() + FOOT_HEIGHT * (body.at[leg.hip, 1] - skin[:, 1].min())])


def _toe_joint(fit: Fit, leg: Limb) -> int | None:
    """Only one that keeps the front of the sole on the floor as the heel rises is of use."""
    body, toes = fit.body, fit.body.roles.get(leg.role.replace("Foot", "Toes"))
    if toes is None or leg.ankle not in body.rest.above(toes) or not len(body.skin_below(toes)):
        return None
    _, sole, _, size = _sole(fit, leg)
    if body.skin_below(toes)[:, 1].min() > sole[:, 1].min() + MAX_TOE_SINK * size:
        return None
    if not sole[:, 2].max() > body.at[toes, 2] > body.at[leg.ankle, 2]:
        return None
    lowest = body.at[toes, 1] + _at_toe_off(fit, toes, np.ptp(sole[:, 2]) / 2)[:, 1].min(initial=0.0)
    return toes if lowest > sole[:, 1].min() - MAX_TOE_SINK * size else None


def _at_toe_off(fit: Fit, toes: int, within: float) -> Floats:
    """The skin that is `within` so many metres of a toe joint, from there, with the heel up and the toes flat."""
    body = fit.body
    bent = body.posed({toes: multiply(body.local(toes), from_axis_angle(body.into(toes, LEFT), -TOE_BEND))})
    near = bent[np.linalg.norm(body.posed({}) - body.at[toes], axis=1) < within] - body.at[toes]
    return rotate(np.array(from_axis_angle((1.0, 0.0, 0.0), TOE_BEND)), near)


def _toe_pad(fit: Fit, toes: int, ahead: Floats, size: float) -> float:
    """Metres from a toe joint ahead to skin that stays down as the heel rises. On any other, a pivot would skate."""
    skin = _at_toe_off(fit, toes, 2.0 * MAX_TOE_PAD * size)
    if not len(down := skin[skin[:, 1] < skin[:, 1].min(initial=0.0) + PRESSED * size] @ ahead):
        return 0.0
    return clamp(min(float(down.min()) + PAD_MARGIN * size, float(down.mean())), 0.0, MAX_TOE_PAD * size)


def _kneecap(fit: Fit) -> float:
    """Less than it is at rest, since the skin of a bent knee flattens. Skin in a floor is raised later."""
    knee, sizes = fit.seats["leftLowerLeg"], fit.limbs["left_foot"].sizes
    skin = fit.body.skin([fit.seats["leftUpperLeg"].node, knee.node]) - knee.at
    near = skin[np.abs(skin[:, 1]) < 0.12 * sizes["lower"]]
    return clamp(0.6 * float(near[:, 2].max(initial=0.0)), 0.1 * sizes["middle_radius"], sizes["middle_radius"])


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
    hip, thigh = seats["leftUpperLeg"], seats["leftLowerLeg"].at - seats["leftUpperLeg"].at
    on_a_seat, on_a_floor = sitting_heights(fit, whole)
    has_hocks = legs[0]["bends"] < 0 or seats["leftLowerLeg"].node != body.roles.get("leftLowerLeg")
    fit.sizes |= {
        "hip_height": min(standing, float(hips[1])) if has_hocks else standing,
        "chest_height": standing + float(seats["chest"].at[1] - hips[1]),
        "seat_height": on_a_seat,
        "legs_out": HOCKS_OUT if has_hocks else 1.0,
        "floor_sink": on_a_seat - on_a_floor,
        "thigh_radius": thickness(body.skin([hip.node]), hip.at + 0.25 * thigh, unit(thigh), 0.25 * length(thigh)),
        "kneecap": _kneecap(fit),
        "pelvis_radius": radius,
        "chest_radius": radius,
        "hand_length": fit.sizes.get("hand_length", 0.0) / whole,
    }
    if arm := fit.limbs.get("left_hand"):
        usual, has = base.arms[0], fit.sizes["holding"] * (arm.sizes["upper"] + arm.sizes["lower"])
        fit.sizes["reach_lacking"] = max((usual.upper + usual.lower) * whole - has, 0.0)
    face = float(head[:, 2].max() - seats["head"].at[2]) if len(head) and "head" in seats else 0.0
    fit.sizes["nod"] = min(base.nod, asin(NOD_DROP * whole / max(face, NOD_DROP * whole)))
    skull = float(np.ptp(head[:, 1])) / 0.24 if len(head) else whole
    return Scales(whole, full / (own.upper + own.lower), trunk, max(girth, 0.6 * whole), skull)
