"""The stand-in dog, fitted to a character on four legs."""

from itertools import pairwise
from math import atan2, cos, hypot, sin, sqrt

import numpy as np

from rigproof.kinematics.two_bone_core import nearest_reach
from rigproof.maths.arrays import Floats, across, length, unit
from rigproof.maths.easing import clamp
from rigproof.maths.transforms import LEFT
from rigproof.maths.vectors import IDENTITY, from_euler
from rigproof.perform.actor.body_plan import SIDES, Scales, Tail
from rigproof.perform.cast.fit_head import fit_face, fit_neck, head_skin
from rigproof.perform.cast.standing import TINY_M, CannotActError, Fit, FittedLimb, Seat, Standing, thickness
from rigproof.perform.quadruped import dog
from rigproof.perform.score.fields import Span
from rigproof.rig.rig import Limb

FORE, HIND = ("UpperArm", "LowerArm", "Hand", "Fingers", "_fore"), ("UpperLeg", "LowerLeg", "Foot", "Toes", "_hind")
PAW_HEIGHT = 0.2  # of a leg's: a joint below this carries the paw, which stays flat on the floor
FLAT = 0.03  # of a leg's height: vertices this near to the lowest are the sole
STANDING_EXTENSION = 0.925  # of a leg's two bones: with less bend it has no room for a stride
BUILT_IN_LEG = (0.49, 0.44)  # metres: its height, and the least length of bones that can take its stride
LYING_EXTENSION = 0.9
FOLD_ROOM = 1.25  # times the nearest that a leg can reach
BLADE_AT_REST = 0.56  # radians that a shoulder blade leans
EAR_AT_REST = (0.12, 0.26)  # radians back, and out


def withers(body: Standing) -> float:
    """The height of the back over the forelegs."""
    fore, hind = (body.at[[leg.hip for leg in body.pair(part)], 2].mean() for part in ("Hand", "Foot"))
    neck = body.rest.below(body.rig.neck[0]) if body.rig.neck else ()
    skin = body.skin(set(range(len(body.at))) - set(neck))
    away = np.abs(skin[:, 2] - (0.85 * fore + 0.15 * hind))
    return float(skin[away <= max(0.15 * abs(fore - hind), 2 * away.min()), 1].max())


def fit_quadruped(fit: Fit) -> tuple[Scales, Tail, Span]:
    """With its tail, and its footprint."""
    body = fit.body
    fores, hinds = ([_leg_nodes(body, leg) for leg in body.pair(part)] for part in ("Hand", "Foot"))
    pelvis, shoulders = (body.at[[leg[0] for leg in legs]].mean(axis=0) for legs in (hinds, fores))
    blades = [_blade(body, leg, fores[1 - index][0]) for index, leg in enumerate(fores)]
    blade = min(float(body.at[node, 1] - shoulders[1]) if node is not None else 0.0 for node in blades)
    blade = clamp(blade, TINY_M, 0.25 * float(shoulders[1]))
    middle = np.array([0.0, pelvis[1], shoulders[2] - blade * sin(BLADE_AT_REST)])
    hips, chest = _back(fit, fores, hinds, pelvis, middle)
    neck = body.at[body.rig.neck[-1]] - body.at[body.rig.neck[0]] if body.rig.neck else np.zeros(3)
    fit_neck(fit, chest, from_euler(0.0, atan2(neck[1], neck[2])))
    fit_face(fit, 0.45)
    _ears(fit)
    prints, sinks = [], []
    for (side, _), fore, hind, node in zip(SIDES, fores, hinds, blades, strict=True):
        top = body.at[fore[0]] + blade * np.array([0.0, cos(BLADE_AT_REST), -sin(BLADE_AT_REST)])
        fit.seats[f"{side}Shoulder"] = Seat(chest, top, from_euler(0.0, BLADE_AT_REST))
        if node is not None and blade > TINY_M:
            fit.drive(node, f"{side}Shoulder", from_euler(0.0, BLADE_AT_REST), chest)
        for nodes, parts, carrier in ((hind, HIND, hips), (fore, FORE, node if node in fit.drives else chest)):
            prints.append(_leg(fit, nodes, [side + part for part in parts], carrier))
            sinks.append(_sink(fit.limbs[side + parts[-1]].sizes, float(body.at[nodes[0], 1])))
    whole, spine = withers(body) / dog.HEIGHT, float(middle[2] - pelvis[2])
    shortest = min(sum(limb.sizes[key] for key in ("upper", "lower", "pastern")) for limb in fit.limbs.values())
    leg = min(float(pelvis[1] + shoulders[1]) / 2 / BUILT_IN_LEG[0], shortest / BUILT_IN_LEG[1])
    tail = _tail(fit, pelvis, whole)
    belly, seat = _lying_heights(fit, pelvis, middle, whole)
    fit.sizes |= {
        "hip_height": float(pelvis[1]) - max(sinks[::2]),
        "chest_height": float(pelvis[1]) - max(sinks[1::2]),
        "seat_height": seat + 0.012 * whole,
        "pelvis_radius": seat,
        "chest_radius": belly,
        "spine": spine,
        "neck": max(length(neck), TINY_M) if "neck" in fit.seats else dog.NECK * whole,
        "shoulder_blade": blade,
    }
    _lying_homes(fit, middle, leg)
    head, width = (
        head_skin(fit),
        float(np.mean([body.at[legs[0][0], 0] - body.at[legs[1][0], 0] for legs in (fores, hinds)])),
    )
    skull = float(np.ptp(head[:, 2])) / 0.3 if len(head) else whole
    scales = Scales(whole, leg, spine / dog.SPINE, width / 0.14, skull)
    behind, ahead = np.max(prints, axis=0).tolist()
    return scales, tail, (behind, ahead)


def _leg_nodes(body: Standing, leg: Limb) -> list[int]:
    """From the hip down. Where a hind leg's "knee" points back it is the hock, and the thigh is the bone above."""
    assert leg.knee is not None
    nodes = [leg.hip, leg.knee] + ([] if leg.ankle is None else [leg.ankle])
    hip, knee, end = *body.at[nodes[:2]], leg.paw.placed(body.world) if leg.ankle is None else body.at[leg.ankle]
    thigh = body.rest.skeleton.parents[leg.hip]
    is_own = thigh >= 0 and all(thigh not in body.rest.above(other.hip) for other in body.rig.legs if other is not leg)
    points_back = across(knee - hip, unit(end - hip))[2] < -0.1 * length(end - hip)
    if leg.role.endswith("Foot") and points_back and is_own and body.at[thigh, 1] > hip[1]:
        nodes.insert(0, thigh)
    if leg.sole[0].is_joint and nodes[-1] in (line := body.rest.above(leg.sole[0].node)):
        nodes += [*reversed(line[: line.index(nodes[-1])]), leg.sole[0].node]
    paw = next((node for node in nodes[2:] if body.at[node, 1] < PAW_HEIGHT * body.at[nodes[0], 1]), None)
    return nodes[:3] if paw is None or paw == nodes[2] else [*nodes[:3], paw]


def _blade(body: Standing, leg: list[int], twin: int) -> int | None:
    parent = body.rest.skeleton.parents[leg[0]]
    return parent if parent >= 0 and parent not in body.rest.above(twin) else None


def _back(fit: Fit, fores: list[list[int]], hinds: list[list[int]], pelvis: Floats, middle: Floats) -> tuple[int, int]:
    """The nodes that carry the hind legs and the forelegs. Each bone between follows the half that it lies in."""
    body = fit.body
    hips, chest = (body.common(*(leg[0] for leg in legs)) for legs in (hinds, fores))
    top = None if hips is None or chest is None else body.common(hips, chest)
    if hips is None or chest is None or top is None:
        raise CannotActError("its legs do not hang from one skeleton", "Parent them to its spine, and export it again.")
    line = {top: top}  # each node between them, and the next on the way to a girdle
    for end in (hips, chest):
        down = [end, *body.rest.above(end)]
        line |= dict(pairwise([*reversed(down[: down.index(top) + 1]), end]))
    halfway, centre = (pelvis + middle) / 2, hips
    for node, onward in line.items():
        in_front = node != hips and body.at[[node, onward], 2].mean() > halfway[2] and node != top
        fit.drive(node, "chest" if node == chest != top else "spine" if in_front else "hips")
        centre = node if in_front and centre == hips and node != chest else centre
    fit.back = [node for node in line if node != chest] + [chest]
    fit.seats |= {"hips": Seat(hips, pelvis), "spine": Seat(centre, halfway), "chest": Seat(chest, middle)}
    return hips, chest


def _leg(fit: Fit, nodes: list[int], roles: list[str], carrier: int | None) -> Span:
    """Returns its footprint. The contact is on the sole, as nearly under the paw's joint as may be."""
    body, last = fit.body, nodes[-1]
    height, skin = float(body.at[nodes[0], 1]), body.skin_below(*nodes)
    skin = skin if len(skin) else body.at[[last]] * (1, 0, 1)
    sole, paw = (skin[skin[:, 1] <= skin[:, 1].min() + share * height] for share in (FLAT, PAW_HEIGHT / 2))
    contact = (sole.min(axis=0) + sole.max(axis=0)) / 2
    contact[1] = sole[:, 1].min()
    wrist = body.at[nodes[2]] if len(nodes) > 2 else contact
    has_paw = len(nodes) > 2 and body.at[last, 1] < PAW_HEIGHT * height
    if has_paw:
        contact[2] += clamp(
            float(body.at[last, 2] - contact[2]), *(0.4 * float(np.ptp(sole[:, 2])) * way for way in (-1, 1))
        )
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
    sizes |= {"pastern": max(hypot(up, ahead), TINY_M), "sole": max(float(ball[1] - contact[1]), TINY_M)}
    fit.limbs[roles[4]] = FittedLimb(nodes, sizes | {"rest_tilt": clamp(tilt, -0.5, 0.2)})
    return float(contact[2] - paw[:, 2].min()) + 0.01 * height, float(paw[:, 2].max() - contact[2]) + 0.01 * height


def _sink(leg: dict[str, float], height: float) -> float:
    """Metres that a leg's root stands below its height at rest."""
    reach = _level(STANDING_EXTENSION * (leg["upper"] + leg["lower"]), 0.12 * height)
    return max(0.0, height - reach - leg["pastern"] * cos(leg["rest_tilt"]) - leg["sole"])


def _nearest_driven(fit: Fit, node: int) -> int | None:
    return next((each for each in (node, *fit.body.rest.above(node)) if each in fit.drives), None)


def _lying_heights(fit: Fit, pelvis: Floats, chest: Floats, whole: float) -> tuple[float, float]:
    """Of the chest's middle and the pelvis over the floor: each clears its belly, and the front its elbows too."""
    body, seats = fit.body, fit.seats
    tops = [*(node for limb in fit.limbs.values() for node in limb.nodes), *body.rig.neck[-1:]]
    away = {node for top in tops for node in body.rest.below(top)} | {
        node for node, each in fit.drives.items() if "tail" in each.role
    }
    trunk = body.skin(set(range(len(body.at))) - away)
    trunk = trunk[np.abs(trunk[:, 0] - pelvis[0]) < 0.6 * abs(seats["leftUpperLeg"].at[0] - pelvis[0])]
    depths = (
        place[1] - trunk[np.abs(trunk[:, 2] - place[2]) < 0.4 * (chest[2] - pelvis[2]), 1] for place in (chest, pelvis)
    )
    belly, seat = (float(each.max(initial=0.05 * whole)) for each in depths)
    elbows = float(chest[1] - seats["leftUpperArm"].at[1]) + 1.5 * fit.limbs["left_fore"].sizes["middle_radius"]
    return max(belly, elbows), seat


def _lying_homes(fit: Fit, chest: Floats, leg: float) -> None:
    """The forepaws lie under the chin if they reach so far. A hind leg is folded no tighter than it can be."""
    fore, hind, seats = fit.limbs["left_fore"].sizes, fit.limbs["left_hind"].sizes, fit.seats
    shoulder = seats["leftUpperArm"].at - chest
    drop = fit.sizes["chest_radius"] + float(shoulder[1]) - fore["sole"]
    most = float(shoulder[2]) + _level(LYING_EXTENSION * (fore["upper"] + fore["lower"]), drop) + fore["pastern"]
    least = float(shoulder[2]) + _level(FOLD_ROOM * nearest_reach(fore["upper"], fore["lower"]), drop) + fore["pastern"]
    chin = most
    if "chin" in seats:
        chin = (
            float(seats["neck"].at[2] - chest[2] + seats["chin"].at[2] - seats["head"].at[2]) + 0.9 * fit.sizes["neck"]
        )
    hock = _level(FOLD_ROOM * nearest_reach(hind["upper"], hind["lower"]), fit.sizes["seat_height"] - hind["sole"])
    fit.sizes |= {
        "lying_fores": clamp(chin, min(least, most), most),
        "lying_hinds": min(0.125 * leg, hind["pastern"] - hock),
    }


def _level(length: float, drop: float) -> float:
    """How far a line of this length reaches along the floor, if it falls by `drop`."""
    return sqrt(max(length**2 - drop**2, 0.0))


def _ears(fit: Fit) -> None:
    """On each side, the head's child that carries skin highest above its joint."""
    if "head" not in fit.seats:
        return
    body, (head, at, _) = fit.body, fit.seats["head"]
    skins = {node: skin for node in body.rest.skeleton.children[head] if len(skin := body.skin_below(node))}
    crown = body.skin([head])[:, 1].max(initial=at[1])
    for side, sign in SIDES:
        own = [node for node, skin in skins.items() if (sign * (skin[:, 0] - at[0]) > 0).all()]
        if own and skins[ear := max(own, key=lambda node: skins[node][:, 1].max())][:, 1].max() > crown:
            fit.joint(ear, f"{side}Ear", from_euler(0.0, EAR_AT_REST[0], -sign * EAR_AT_REST[1]))


def _tail(fit: Fit, pelvis: Floats, whole: float) -> Tail:
    """The bones that lead to the hindmost skin of no leg. Each follows the stand-in's link at its middle."""
    body = fit.body
    free = [node for node in range(len(body.at)) if node not in fit.drives and _nearest_driven(fit, node) in fit.back]
    tips = {node: skin[skin[:, 2].argmin()] for node in free if len(skin := body.skin([node]))}
    last = min(tips, key=lambda node: tips[node][2], default=None)
    if last is None or body.at[last, 2] >= pelvis[2]:
        return Tail(dog.TAIL_LINKS, TINY_M, TINY_M)
    first = [node for node in (last, *body.rest.above(last)) if node in free and body.at[node, 2] < pelvis[2]][-1]
    skin = body.skin_below(first)
    tip = skin[np.linalg.norm(skin - body.at[first], axis=1).argmax()]
    last = max((node for node in body.rest.below(first) if node in tips), key=lambda node: len(body.rest.above(node)))
    nodes = [node for node in reversed((last, *body.rest.above(last))) if first in (node, *body.rest.above(node))]
    bones = np.diff([*body.at[nodes], tip], axis=0)
    spans = np.linalg.norm(bones, axis=1)
    radii = [0.01 * whole]
    for node, bone, span, middle in zip(nodes, bones, spans, np.cumsum(spans) - spans / 2, strict=True):
        link = min(int(middle / spans.sum() * dog.TAIL_LINKS), dog.TAIL_LINKS - 1)
        fit.drive(node, f"tail{link}", from_euler(0.0, -atan2(bone[1], -bone[2])))
        radii.append(thickness(body.skin([node]), body.at[node] + bone / 2, unit(bone), span) if node in tips else 0.0)
    link_length = float(spans.sum()) / dog.TAIL_LINKS
    for link in range(dog.TAIL_LINKS):  # each lies on the bone at its middle
        node = nodes[int(np.searchsorted(np.cumsum(spans), (link + 0.5) * link_length).clip(0, len(nodes) - 1))]
        fit.seats[f"tail{link}"] = Seat(node, body.at[node if link else first], fit.drives[node].rotation)
    fit.offsets |= {f"tail{link}": (0.0, 0.0, -link_length) for link in range(1, dog.TAIL_LINKS)}
    return Tail(dog.TAIL_LINKS, link_length, 1.2 * max(radii))
