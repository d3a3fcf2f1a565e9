"""The stand-in dog's legs, fitted to a character's: their bones, how they bend, and where they stand and lie."""

from math import acos, asin, atan2, cos, hypot, sqrt

import numpy as np

from rigproof.kinematics.two_bone_core import nearest_reach
from rigproof.maths.arrays import Floats, across, length, unit
from rigproof.maths.easing import clamp
from rigproof.maths.transforms import LEFT, plain
from rigproof.maths.vectors import IDENTITY, from_euler, rotate
from rigproof.perform.actor.body_plan import SIDES
from rigproof.perform.cast.standing import TINY_M, Fit, FittedLimb, Seat, Standing
from rigproof.perform.locomotion.limb_ik import JOINT_PADDING
from rigproof.perform.quadruped.shoulder import BLADE_LYING
from rigproof.perform.score.fields import Span
from rigproof.rig.rig import Limb

FORE, HIND = ("UpperArm", "LowerArm", "Hand", "Fingers", "_fore"), ("UpperLeg", "LowerLeg", "Foot", "Toes", "_hind")
PAW_HEIGHT = 0.2  # of a leg's, as are the next three: a joint below this carries the paw, which stays flat on the floor
FLAT = 0.03  # vertices this near to the lowest are the sole
HOME_RANGE = (-0.17, 0.06)  # how far ahead of its root a paw may stand, and still have room to stride both ways
STRIDE_ROOM = 0.12  # ahead of or behind its root, where a paw is at `STRIDING_EXTENSION`
CLEAR_BEND = 0.04  # of a leg's length: a joint this far out of line shows which way it bends
SHORTEST_THIGH = 0.1  # likewise: a bone that drops less only joins the leg to the spine
AT_THE_BELLY = 1.2  # times the belly's height: a foreleg whose first joint is lower begins at the elbow
STANDING_EXTENSION = 0.972  # of a leg's two bones: just short of where the trunk would sink for it
STRIDING_EXTENSION = 0.94  # with less bend it has no room for a stride
LYING_EXTENSION = 0.85  # which leaves it room to look back, and to settle
FOLD_ROOM = 1.25  # times the nearest that a leg can reach
THICKEST_ELBOW = 1.5  # times the wrist's radius: any more is the chest beside it
FLAT_ELBOW = 1.15  # likewise, over a paw that rocks back: the whole forearm then lies on the floor
THICKEST_STIFLE = 0.27  # times the shank's length, likewise
TOES_UP = 1.05  # of the height of its wrist: the most that the toes rise, of a paw that rocks back
MAX_PROP = 0.14  # of the withers: how far a lying body raises its chest on its elbows


def leg_nodes(body: Standing, leg: Limb) -> list[int]:
    """From the hip down. Where a hind leg's "knee" points back it is the hock, and the thigh is the bone above."""
    assert leg.knee is not None
    nodes = [leg.hip, leg.knee] + ([] if leg.ankle is None else [leg.ankle])
    hip, knee, end = *body.at[nodes[:2]], leg.paw.placed(body.world) if leg.ankle is None else body.at[leg.ankle]
    thigh = body.rest.skeleton.parents[leg.hip]
    is_own = thigh >= 0 and all(thigh not in body.rest.above(other.hip) for other in body.rig.legs if other is not leg)
    is_thigh = is_own and body.at[thigh, 1] - hip[1] > SHORTEST_THIGH * length(end - hip)
    if leg.role.endswith("Foot") and is_thigh and _out_of_line(hip, knee, end) < -0.1:
        nodes.insert(0, thigh)
    if leg.sole[0].is_joint and nodes[-1] in (line := body.rest.above(leg.sole[0].node)):
        nodes += [*reversed(line[: line.index(nodes[-1])]), leg.sole[0].node]
    paw = next((node for node in nodes[2:] if body.at[node, 1] < PAW_HEIGHT * body.at[nodes[0], 1]), None)
    return nodes[:3] if paw is None or paw == nodes[2] else [*nodes[:3], paw]


def _out_of_line(root: Floats, middle: Floats, end: Floats) -> float:
    """How far ahead a middle joint is, as a fraction of the leg's length."""
    return float(across(middle - root, unit(end - root))[2]) / length(end - root)


def _bends(root: Floats, middle: Floats, end: Floats, is_fore: bool, belly: float) -> float:
    """As `LimbPlan.bends`. A horse's legs often begin at the belly, and bend only at the knee and the hock."""
    if abs(ahead := _out_of_line(root, middle, end)) > CLEAR_BEND:
        return float(np.sign(ahead))
    return -1.0 if is_fore and root[1] > AT_THE_BELLY * belly else 1.0


def fit_leg(fit: Fit, nodes: list[int], roles: list[str], carrier: int | None, girdle: Floats, belly: float) -> Span:
    """Returns its footprint. The contact is on the sole, as nearly under the paw's joint as may be."""
    body, last, is_fore = fit.body, nodes[-1], roles[-1].endswith("fore")
    root, skin = body.at[nodes[0]], body.skin_below(*nodes)
    height, skin = float(root[1]), skin if len(skin) else body.at[[last]] * (1, 0, 1)
    sole, paw = (skin[skin[:, 1] <= skin[:, 1].min() + share * height] for share in (FLAT, PAW_HEIGHT / 2))
    contact = (sole.min(axis=0) + sole.max(axis=0)) / 2
    contact[1] = sole[:, 1].min()
    wrist = body.at[nodes[2]] if len(nodes) > 2 else contact
    has_paw = len(nodes) > 2 and body.at[last, 1] < PAW_HEIGHT * height
    if has_paw:
        contact[2] += clamp(
            float(body.at[last, 2] - contact[2]), *(0.4 * float(np.ptp(sole[:, 2])) * way for way in (-1, 1))
        )
    rocks = is_fore and has_paw and len(nodes) == 3  # with no pastern to lay flat, it rocks back on its heel
    if rocks:
        contact[2] = sole[:, 2].min()
    ball = body.at[last] if has_paw else contact
    sizes = fit.two_bones((roles[0], roles[1]), (nodes[0], nodes[1]), wrist, LEFT, carrier)
    _, up, ahead = wrist - ball
    tilt = atan2(ahead, up) if up > TINY_M else 0.0
    fit.seats[roles[2]] = Seat(nodes[:3][-1], wrist, from_euler(0.0, -tilt))
    if len(nodes) == 4 or (len(nodes) == 3 and not has_paw):
        fit.drive(nodes[2], roles[2], from_euler(0.0, -tilt), nodes[1])
    if has_paw:
        fit.drive(last, roles[3], IDENTITY, nodes[-2])
    fit.seats[roles[3]], fit.seats[roles[4]] = Seat(last, ball), Seat(last, contact)
    thickest = (
        (FLAT_ELBOW if rocks else THICKEST_ELBOW) * sizes["wrist_radius"]
        if is_fore
        else THICKEST_STIFLE * sizes["lower"]
    )
    sizes["middle_radius"] = min(sizes["middle_radius"], thickest)
    sizes |= {
        "pastern": max(hypot(up, ahead), TINY_M),
        "sole": max(float(ball[1] - contact[1]), TINY_M),
        "paw_radius": float(np.ptp(paw[:, 0])) / 2,
        "rest_tilt": clamp(tilt, -0.5, 0.2),
        "bends": _bends(root, body.at[nodes[1]], wrist, is_fore, belly),
        "home_aside": max(abs(float(contact[0])), 0.8 * abs(float(root[0]))),
        "home_ahead": float(root[2] - girdle[2]) + height * clamp(float(contact[2] - root[2]) / height, *HOME_RANGE),
    }
    if rocks and sizes["bends"] < 0.0:
        toes = max(float(np.ptp(sole[:, 2])), TINY_M)
        flat = acos(min(sizes["wrist_radius"] / sizes["sole"], 1.0))
        sizes["lying_tip"] = min(flat, asin(min(TOES_UP * sizes["sole"] / toes, 1.0)))
    fit.limbs[roles[4]] = FittedLimb(nodes, sizes)
    return float(contact[2] - paw[:, 2].min()) + 0.01 * height, float(paw[:, 2].max() - contact[2]) + 0.01 * height


def stand(fit: Fit, end: str, girdle: Floats) -> float:
    """The standing height of the girdle over the "fore" or the "hind" legs. It gives each leg its `stride_sink`."""
    legs, sinks = [limb for name, limb in fit.limbs.items() if name.endswith(end)], []
    for nodes, leg in legs:
        aside, height, ahead = fit.body.at[nodes[0]].tolist()
        bones, wrist = leg["upper"] + leg["lower"], leg["pastern"] * cos(leg["rest_tilt"]) + leg["sole"]
        away = hypot(leg["home_aside"] - abs(aside), float(girdle[2]) + leg["home_ahead"] - ahead)
        reaches = (
            _level(STANDING_EXTENSION * bones, away),
            _level(STRIDING_EXTENSION * bones, away + STRIDE_ROOM * height),
        )
        sinks.append([height - reach - wrist for reach in reaches])
    standing, striding = np.max(sinks, axis=0).tolist()
    standing = max(standing, 0.0)
    for limb in legs:
        limb.sizes["stride_sink"] = striding - standing
    return float(girdle[1] - standing)


def lie(fit: Fit, chest: Floats, leg_scale: float, withers: float) -> None:
    """The forepaws go out until the forearms lie flat, and the chest is propped on the elbows."""
    fore, seats, lowest = fit.limbs["left_fore"].sizes, fit.seats, fit.sizes["chest_radius"]
    top, lean = seats["leftShoulder"].at, from_euler(0.0, BLADE_LYING * fit.sizes["blade_swing"])
    _, up, ahead = (top - chest + rotate(lean, plain(seats["leftUpperArm"].at - top))).tolist()
    for side, _ in SIDES:
        shoulder, hip = (float(seats[side + role].at[0]) for role in (FORE[0], HIND[0]))
        fit.limbs[f"{side}_fore"].sizes.update(root_aside=shoulder, root_up=up, root_ahead=ahead)
        fit.limbs[f"{side}_hind"].sizes.update(root_aside=hip)
    wrist, longest = fore["sole"] * cos(fore.get("lying_tip", 0.0)), LYING_EXTENSION * (fore["upper"] + fore["lower"])
    drop = lowest + up - wrist
    most = _level(longest, drop + 0.25 * MAX_PROP * withers)
    _fold_hinds(fit, leg_scale)
    if fore["bends"] > 0.0:  # it has no elbows to lie on, and is only kept from bowing
        out = most - (0.15 if fit.sizes["flex"] else 0.35) * fore["lower"]  # a rigid back brings the chest down late
        propped = 0.6 * max(0.0, fit.sizes["seat_height"] - lowest)
    else:
        least = _level(FOLD_ROOM * nearest_reach(fore["upper"], fore["lower"]), drop)
        flat = fore["lower"] + _level(fore["upper"], lowest + up - JOINT_PADDING * fore["middle_radius"])
        out = clamp(flat, min(least, most), most)
        elbow_down = _level(fore["upper"], out - fore["lower"]) + fore["middle_radius"]
        propped = clamp(min(elbow_down, _level(longest, out) + wrist) - up - lowest, 0.0, MAX_PROP * withers)
    fit.sizes |= {"lying_fores": ahead + out + fore["pastern"], "propped": propped}


def _fold_hinds(fit: Fit, leg_scale: float) -> None:
    """No tighter than they can be. One that bends only at its hock lies with its thigh back, and its shank sloping."""
    hind = fit.limbs["left_hind"].sizes
    nearest = nearest_reach(hind["upper"], hind["lower"])
    if hind["bends"] < 0.0:
        seat = fit.sizes["seat_height"] = max(fit.sizes["seat_height"], 0.53 * hind["lower"] + hind["sole"])
        hock = max(_level(1.08 * nearest, seat - hind["sole"]), 0.15 * hind["lower"])
    else:
        hock = -_level(FOLD_ROOM * nearest, fit.sizes["seat_height"] - hind["sole"])
    fit.sizes["lying_hinds"] = min(0.125 * leg_scale, hind["pastern"] + hock)


def _level(length: float, drop: float) -> float:
    """How far a line of this length reaches along the floor, if it falls by `drop`."""
    return sqrt(max(length**2 - drop**2, 0.0))
