"""The stand-in dog, fitted to a character on four legs."""

from itertools import pairwise
from math import atan2, cos, sin

import numpy as np

from rigproof.maths.arrays import Floats, length, unit
from rigproof.maths.easing import clamp
from rigproof.maths.vectors import Vec, from_euler
from rigproof.perform.actor.body_plan import SIDES, BodyPlan, Scales, Tail
from rigproof.perform.cast.fit_head import fit_face, fit_jaw, fit_neck, head_skin
from rigproof.perform.cast.fit_legs import FORE, HIND, fit_leg, leg_nodes, lie, stand
from rigproof.perform.cast.standing import TINY_M, CannotActError, Fit, Seat, Standing, thickness
from rigproof.perform.quadruped import dog
from rigproof.perform.quadruped.shoulder import BLADE_AT_REST
from rigproof.perform.score.fields import Span

BUILT_IN_LEG = (0.49, 0.44)  # metres: its height, and the least length of bones that can take its stride
EAR_AT_REST = (0.12, 0.26)  # radians back, and out
NECK_AT_EASE = (0.0, 0.62)  # its rise, at least and at most: it must have room to go lower and higher
MUZZLE_DROOP = 0.5
CHIN_AHEAD = 0.65  # of the way to the nose: nearer, it would rest on its ruff with its nose hanging past its paws
STRAIGHT_OUT = (
    0.3  # of its length: a straight tail whose tip is this near to level was laid out for skinning, and not posed
)
TAIL_CLEARANCE = 0.2  # of the height of its root: left under such a tail when it hangs at ease
HIP_ROLL = 0.9  # radians, lying on one side: a back that twisted more would wring its skin
CHEST_ROLL = (0.2, 0.7)  # at least and at most: it rolls until its lower shoulder would prop it up
FLAT_OUT = 1.1  # of both, with no elbows to lie on: a high neck then reaches the floor with no hump
UNDER_A_SHOULDER = 0.055  # metres before `scale`, at least, from its joint to the floor that it lies on
ELBOW_ROOM = 0.03  # metres before `scale`, between the skin and its bumper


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
    fores, hinds = ([leg_nodes(body, leg) for leg in body.pair(part)] for part in ("Hand", "Foot"))
    pelvis, shoulders = (body.at[[leg[0] for leg in legs]].mean(axis=0) for legs in (hinds, fores))
    blades = [_blade(body, leg, fores[1 - index][0]) for index, leg in enumerate(fores)]
    blade = min(float(body.at[node, 1] - shoulders[1]) if node is not None else 0.0 for node in blades)
    blade = clamp(blade, TINY_M, 0.25 * float(shoulders[1]))
    middle = np.array([0.0, pelvis[1], shoulders[2] - blade * sin(BLADE_AT_REST)])
    hips, chest = _back(fit, fores, hinds, pelvis, middle)
    bones = _to_the_skull(body)
    neck = body.at[bones[-1]] - body.at[bones[0]] if bones else np.zeros(3)
    fit_neck(fit, chest, from_euler(0.0, atan2(neck[1], neck[2])), bones)
    fit_face(fit, fit_jaw(fit), CHIN_AHEAD, MUZZLE_DROOP)
    _ears(fit)
    whole, spine = withers(body) / dog.HEIGHT, float(middle[2] - pelvis[2])
    tail = _tail(fit, pelvis, [node for leg in fores + hinds for node in leg], whole)
    belly, seat = _depths(fit, fores + hinds, pelvis, middle, whole)
    prints = []
    for (side, _), fore, hind, node in zip(SIDES, fores, hinds, blades, strict=True):
        if node is not None and blade > TINY_M:
            fit.joint(node, f"{side}Shoulder", from_euler(0.0, BLADE_AT_REST), chest)
        else:
            fit.seats[f"{side}Shoulder"] = Seat(
                chest, body.at[fore[0]] + (0.0, TINY_M, 0.0), from_euler(0.0, BLADE_AT_REST)
            )
        carrier, under = node if node in fit.drives else chest, float(middle[1]) - belly
        prints.append(fit_leg(fit, hind, [side + part for part in HIND], hips, pelvis, under))
        prints.append(fit_leg(fit, fore, [side + part for part in FORE], carrier, middle, under))
    shortest = min(sum(limb.sizes[key] for key in ("upper", "lower", "pastern")) for limb in fit.limbs.values())
    leg = min(float(pelvis[1] + shoulders[1]) / 2 / BUILT_IN_LEG[0], shortest / BUILT_IN_LEG[1])
    sizes = fit.limbs["left_fore"].sizes
    elbows = float(middle[1] - shoulders[1]) + max(1.5 * sizes["middle_radius"], 0.45 * sizes["upper"])
    under_shoulder = max(belly, elbows) + float(shoulders[1] - middle[1])
    hip_roll, chest_roll = _rolls(fit, under_shoulder - max(1.5 * sizes["middle_radius"], UNDER_A_SHOULDER * whole))
    head = head_skin(fit)
    fit.sizes |= {
        "hip_height": stand(fit, "hind", pelvis),
        "chest_height": stand(fit, "fore", middle),
        "seat_height": seat + 0.012 * whole,
        "pelvis_radius": seat,
        "flank": _flank(fit, pelvis, seat, spine, hip_roll),
        "hip_roll": hip_roll,
        "chest_roll": chest_roll,
        "chest_radius": max(belly, elbows),
        "spine": spine,
        "neck": max(length(neck), TINY_M) if "neck" in fit.seats else dog.NECK * whole,
        "neck_at_ease": clamp(sin(atan2(neck[1], neck[2])), *NECK_AT_EASE),
        "head_radius": float(np.ptp(head[:, 0])) / 2 if len(head) else 0.0,
        "flex": float(hips != chest),
        "shoulder_blade": blade,
        "blade_swing": float(unit(fit.seats["leftShoulder"].at - fit.seats["leftUpperArm"].at)[1]) ** 2,
        "shoulder_up": float(shoulders[1] - middle[1]),
        "shoulder_ahead": float(shoulders[2] - middle[2]),
    }
    lie(fit, middle, leg, whole * dog.HEIGHT)
    width = float(np.mean([body.at[legs[0][0], 0] - body.at[legs[1][0], 0] for legs in (fores, hinds)]))
    skull = float(np.ptp(head[:, 2])) / 0.3 if len(head) else whole
    scales = Scales(whole, leg, spine / dog.SPINE, width / 0.14, skull)
    behind, ahead = np.max(prints, axis=0).tolist()
    return scales, tail, (behind, ahead)


def quadruped_bumpers(fit: Fit, plan: BodyPlan) -> tuple[Vec, ...]:
    """As wide as its trunk and legs, and the front one as wide as its head and at its nose."""
    (_, hips, least), (_, chest, _), (_, ahead, head) = plan.locomotion.bumpers
    nose = float(fit.seats["muzzle"].at[2] - fit.seats["spine"].at[2]) if "muzzle" in fit.seats else ahead + head
    skin = fit.body.skin([*fit.back, *(node for limb in fit.limbs.values() for node in limb.nodes)])
    trunk = max(least, float(np.abs(skin[:, 0]).max(initial=0.0)) + ELBOW_ROOM * plan.scale)
    head = max(head, fit.sizes["head_radius"])
    return (0.0, hips, trunk), (0.0, chest, trunk), (0.0, max(nose - 0.9 * head, chest), head)


def _to_the_skull(body: Standing) -> tuple[int, ...]:
    """The neck's bones. One that carries ears or horns beside the head is the skull: they must turn together."""
    bones = tuple(body.rig.neck)
    for count, node in enumerate(bones[1:-1], 2):
        skin = body.skin_below(*(child for child in body.rest.skeleton.children[node] if child not in bones))
        if len(skin) and skin[:, 2].mean() > body.at[bones[-1], 2]:
            return bones[:count]
    return bones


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


def _nearest_driven(fit: Fit, node: int) -> int | None:
    return next((each for each in (node, *fit.body.rest.above(node)) if each in fit.drives), None)


def _depths(fit: Fit, legs: list[list[int]], pelvis: Floats, chest: Floats, whole: float) -> tuple[float, float]:
    """From the chest's middle and the pelvis down to the belly."""
    body = fit.body
    tops = [*(node for leg in legs for node in leg), *body.rig.neck[-1:]]
    away = {node for top in tops for node in body.rest.below(top)} | {
        node for node, each in fit.drives.items() if "tail" in each.role
    }
    trunk = body.skin(set(range(len(body.at))) - away)
    trunk = trunk[np.abs(trunk[:, 0] - pelvis[0]) < 0.6 * abs(body.at[legs[-1][0], 0] - pelvis[0])]
    depths = (
        place[1] - trunk[np.abs(trunk[:, 2] - place[2]) < 0.4 * (chest[2] - pelvis[2]), 1] for place in (chest, pelvis)
    )
    belly, seat = (float(each.max(initial=0.05 * whole)) for each in depths)
    return belly, seat


def _rolls(fit: Fit, room: float) -> Span:
    """Of the pelvis and the chest of a body on its side. Its lower shoulder has `room` to go down."""
    if fit.seats["hips"].node == fit.seats["chest"].node:
        return HIP_ROLL, HIP_ROLL
    if fit.limbs["left_fore"].sizes["bends"] > 0.0:
        return FLAT_OUT, FLAT_OUT
    return HIP_ROLL, clamp(room / max(abs(float(fit.seats["leftUpperArm"].at[0])), TINY_M), *CHEST_ROLL)


def _flank(fit: Fit, pelvis: Floats, seat: float, spine: float, roll: float) -> float:
    """From the pelvis down to the floor, when it has rolled onto one hip."""
    x, y, z = (fit.body.vertices - pelvis).T
    haunch = (y > -0.6 * seat) & (z > -0.1 * spine) & (z < 0.4 * spine)
    return float((np.abs(x) * sin(roll) - y * cos(roll))[haunch].max(initial=0.5 * seat))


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


def _tail(fit: Fit, pelvis: Floats, legs: list[int], whole: float) -> Tail:
    """The bones that lead to the hindmost skin of no leg. Each follows the stand-in's link at its middle."""
    body = fit.body
    taken = {*fit.drives, *(node for top in legs for node in body.rest.below(top))}
    free = [node for node in range(len(body.at)) if node not in taken and _nearest_driven(fit, node) in fit.back]
    tips = {node: skin[skin[:, 2].argmin()] for node in free if len(skin := body.skin([node]))}
    last = min(tips, key=lambda node: tips[node][2], default=None)
    if last is None or body.at[last, 2] >= pelvis[2]:
        return Tail(dog.TAIL_LINKS, TINY_M, TINY_M, dog.TAIL_AT_EASE)
    line = [node for node in (last, *body.rest.above(last)) if node in free and body.at[node, 2] < pelvis[2]]
    first = [node for node in line if node == last or not _is_rump(body.skin([node]), pelvis)][-1]
    skin = body.skin_below(first)
    tip = skin[np.linalg.norm(skin - body.at[first], axis=1).argmax()]
    last = max((node for node in body.rest.below(first) if node in tips), key=lambda node: len(body.rest.above(node)))
    nodes = [node for node in reversed((last, *body.rest.above(last))) if first in (node, *body.rest.above(node))]
    bones = np.diff([*body.at[nodes], tip], axis=0)
    spans = np.linalg.norm(bones, axis=1)
    radii, rises = [0.01 * whole], np.unwrap(np.arctan2(bones[:, 1], -bones[:, 2]))
    for node, bone, span, middle in zip(nodes, bones, spans, np.cumsum(spans) - spans / 2, strict=True):
        link = min(int(middle / spans.sum() * dog.TAIL_LINKS), dog.TAIL_LINKS - 1)
        fit.drive(node, f"tail{link}", from_euler(0.0, -atan2(bone[1], -bone[2])))
        radii.append(thickness(body.skin([node]), body.at[node] + bone / 2, unit(bone), span) if node in tips else 0.0)
    link_length = float(spans.sum()) / dog.TAIL_LINKS
    on = np.searchsorted(np.cumsum(spans), (np.arange(dog.TAIL_LINKS) + 0.5) * link_length).clip(0, len(nodes) - 1)
    for link, node in enumerate(np.take(nodes, on).tolist()):  # each lies on the bone at its middle
        fit.seats[f"tail{link}"] = Seat(node, body.at[node if link else first], fit.drives[node].rotation)
    fit.offsets |= {f"tail{link}": (0.0, 0.0, -link_length) for link in range(1, dog.TAIL_LINKS)}
    radius = min(1.1 * max(radii), 1.6 * float(np.median(radii[1:])) + radii[0])
    at_ease, chord = rises[on], unit(tip - body.at[first])
    if abs(chord[1]) < STRAIGHT_OUT and length(tip - body.at[first]) > 0.9 * spans.sum():
        room = (1.0 - TAIL_CLEARANCE) * float(body.at[first, 1]) - radius
        at_ease = np.multiply(dog.TAIL_AT_EASE, clamp(-room / link_length / sum(dog.TAIL_AT_EASE), 0.0, 1.0))
    return Tail(dog.TAIL_LINKS, link_length, radius, tuple(at_ease.tolist()))


def _is_rump(skin: Floats, pelvis: Floats) -> bool:
    """Does a bone behind the hips carry the skin over them?"""
    return bool(len(skin) and skin[:, 2].max() - pelvis[2] > 0.5 * (pelvis[2] - skin[:, 2].min()))
