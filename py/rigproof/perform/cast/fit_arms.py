"""The stand-in person's arms and hands, fitted to a character's; and its fingers."""

from collections.abc import Iterator

import numpy as np

from rigproof.maths.arrays import Floats, cross, crosses, lengths, unit
from rigproof.maths.quaternions import to_matrix
from rigproof.maths.transforms import AHEAD, LEFT, UP, plain, twist_deg
from rigproof.maths.vectors import Vec, from_axis_angle, inverse, multiply
from rigproof.perform.actor.body_plan import SIDES
from rigproof.perform.cast.fit_palm import laid_flat
from rigproof.perform.cast.puppet import Finger
from rigproof.perform.cast.standing import TINY_M, Fit, FittedLimb, Seat, Standing, bone_rotation, quat
from rigproof.rig.rig import Limb
from rigproof.rig.roles import FINGERS

PALM_AT = (0.42, 0.34, 0.5)  # of the way from the wrist to the fingertips
HOLLOW = 0.03  # of the same length: by so much the middle of a palm may lie within its edges
MAX_PALM_DEPTH = 0.7  # likewise: skin that is farther off the bone is not the hand's
HEEL = 0.4  # of its radius: a wrist is at least this far off what its palm lies on, since a forearm stands aslant
CUFF = 0.25  # of a forearm: so much of it lies on a floor with the back of the hand
SPREAD = (0.1, 0.55)  # radians, of an arm at rest: at least, and at most
MAX_GIRTH = 0.4  # of a forearm's length: any more is a sleeve or a fin
BULK_POINTS, BULK_SPACING_M = 20, 0.05  # that stand for a hand: at most so many, and at least so far apart
BACK_LEAN = 0.7  # radians: its arms may be shorter than those that a score was written for
HOLDING = 0.92
HUNG = 0.2  # radians from the vertical, of an arm that cannot bend
# Of each bone from the plane of the hand: flat, closed round an edge, and with its tip pressed on a face.
FINGER_DEG = ((0.0, 60.0, -35.0), (0.0, 108.0, 35.0), (0.0, 145.0, 75.0))
THUMB_SPLAY_DEG = 30.0  # from the fingers, at most: hands are modelled spread, and do not hang so
THUMB_DEG = ((-10.0, -10.0, -10.0), (-10.0, -10.0, -10.0), (-10.0, 10.0, 20.0))  # it rises from below the palm


def fit_arms(fit: Fit, chest: int) -> None:
    """Unless it has two arms with elbows, they only hang."""
    arms = fit.body.pair("Hand")
    if len(arms) < 2 or not all(arm.knee is not None and arm.can_be_posed for arm in arms):
        for arm in arms:
            _stiff_arm(fit, arm, SIDES[arm.role == "rightHand"][1], chest)
        return
    fit.fingers += _fingers(fit.body)
    flat = fit.body.posed(
        {each.node: multiply(each.rest, from_axis_angle(each.axis, each.flat)) for each in fit.fingers}
    )
    for arm, (side, sign) in zip(arms, SIDES, strict=True):
        _arm(fit, arm, side, sign, chest, flat)
    fit.sizes |= {"arm_spread": _spread(fit, arms), "back_lean": BACK_LEAN, "holding": HOLDING}


def _spread(fit: Fit, arms: list[Limb]) -> float:
    """Radians by which an arm must hang out for its forearm and hand to pass the hips."""
    body, arm, shoulder = fit.body, fit.limbs["left_hand"].sizes, fit.seats["leftUpperArm"].at
    tops = [*(each.hip for each in arms), *body.rig.neck[:1]]
    skin = body.skin(set(range(len(body.at))).difference(*map(body.rest.below, tops)))
    below, out = shoulder[1] - skin[:, 1], np.abs(skin[:, 0]) - abs(shoulder[0]) + arm["wrist_radius"]
    beside = (below > arm["upper"]) & (below < arm["upper"] + arm["lower"] + arm["pastern"])
    return float(np.clip(np.arctan2(out[beside], below[beside]).max(initial=0.0), *SPREAD))


def _fingers(body: Standing) -> Iterator[Finger]:
    """Each bone turns in the plane of its finger and the palm's normal: to lie flat with the hand, or to close."""
    for hand, (side, sign) in enumerate(SIDES):
        frame = body.frames.get(f"{side}Hand", body.frames[f"{side}LowerArm"])
        palm, along = frame @ -UP, frame @ (sign * LEFT)
        for name, joints in FINGERS.items():
            way, angles = (unit(sign * LEFT + AHEAD), THUMB_DEG) if name == "Thumb" else (sign * LEFT, FINGER_DEG)
            roles = {
                side + joint: own for joint, own in zip(joints, angles, strict=True) if side + joint in body.frames
            }
            axis, before = (
                unit(cross(body.frames[next(iter(roles))] @ way, palm)) if roles else np.zeros(3),
                np.zeros(3),
            )
            for role, wanted in roles.items() if axis.any() else ():
                turns = np.radians(np.subtract(wanted, twist_deg(cross(palm, axis), body.frames[role] @ way, axis)))
                node, splay = body.roles[role], twist_deg(along, body.frames[role] @ way, palm)
                excess = np.radians(splay - np.clip(splay, -THUMB_SPLAY_DEG, THUMB_SPLAY_DEG))
                closing = -float(excess) * (name == "Thumb" and role == next(iter(roles)))
                rest = multiply(body.local(node), from_axis_angle(body.into(node, palm), closing))
                yield Finger(node, hand, rest, body.into(node, axis), *(turns - before).tolist())
                before = turns


def _arm(fit: Fit, arm: Limb, side: str, sign: float, chest: int, flat: Floats) -> None:
    """`flat` are the vertices with the fingers flat. An arm with no wrist touches things with its far end."""
    body, name = fit.body, f"{side}_hand"
    assert arm.knee is not None
    wrist = body.at[arm.ankle] if arm.ankle is not None else _far_end(fit, arm)
    hinge = -sign * body.frames[f"{side}UpperArm"] @ UP
    sizes = fit.two_bones((f"{side}UpperArm", f"{side}LowerArm"), (arm.hip, arm.knee), wrist, -hinge, chest)
    forearm = (np.vstack([body.skin([arm.knee]), wrist]) - wrist) @ to_matrix(fit.seats[f"{side}LowerArm"].rotation)
    sizes["girth"] = min(float(np.ptp(forearm[:, ::2], axis=0).max()) / 2, MAX_GIRTH * sizes["lower"])
    if arm.ankle is None:
        fit.seats[f"{side}Hand"] = fit.seats[name] = Seat(arm.knee, wrist, fit.seats[f"{side}LowerArm"].rotation)
        fit.limbs[name] = FittedLimb([arm.hip, arm.knee], sizes | {"pastern": TINY_M / 10, "sole": TINY_M / 10})
        fit.sizes |= {"hand_length": TINY_M, "hand_edge": sizes["girth"]}
        return
    mesh, strongest = body.mesh, body.mesh.strongest
    own = np.isin(strongest, body.below(arm.ankle)) & mesh.weighted
    own &= lengths(flat - wrist) < 2 * sizes["lower"]  # beyond that is something that it carries
    skin, corners = flat[own] - wrist, flat[mesh.triangles[own[mesh.triangles].any(axis=1)]] - wrist
    frame = body.frames[f"{side}Hand"] @ np.stack([sign * LEFT, AHEAD, -UP], axis=1)
    along, _, palm = frame.T
    reach = max(float((skin @ along).max(initial=0.0)), 0.2 * sizes["lower"])
    bases = [
        body.roles[role]
        for name, joints in FINGERS.items()
        if name != "Thumb" and (role := side + joints[0]) in body.roles
    ]
    knuckles = float(((body.at[bases] - wrist) @ along).min(initial=0.75 * reach))
    contact = _contact(skin[skin @ along < 0.9 * knuckles], corners, along, palm, min(reach, knuckles / 0.55))
    groups = body.below(arm.ankle), [node for each in fit.fingers for node in body.rest.below(each.node)]
    shares = np.array(
        [(mesh.weights * np.isin(mesh.joint_nodes, each)[mesh.joints])[own].sum(axis=1) for each in groups]
    )
    cuff = ((flat[strongest == arm.knee] - wrist) @ unit(wrist - body.at[arm.knee])).max(
        initial=HEEL * sizes["wrist_radius"]
    )
    frame, contact = laid_flat(skin, shares, min(float(cuff), 0.5 * reach), frame, contact, reach)
    along, _, palm = frame.T
    pastern, depth = max(float(contact @ along), TINY_M), max(float(contact @ palm), TINY_M)
    rotation = quat(np.stack([cross(along, palm), -along, -palm], axis=1))
    fit.joint(arm.ankle, f"{side}Hand", rotation, arm.knee)
    fit.seats[name] = Seat(arm.ankle, wrist + contact, rotation)
    fit.limbs[name] = FittedLimb([arm.hip, arm.knee, arm.ankle], sizes | {"pastern": pastern, "sole": depth})
    fit.sizes["hand_length"] = reach
    edge = float(((skin - contact) @ cross(along, sign * palm)).max(initial=0.0))
    fit.sizes["hand_edge"] = max(edge, fit.sizes.get("hand_edge", 0.0))
    fit.bulks[name] = _bulk((body.laden(body.below(arm.ankle)) - wrist) @ to_matrix(rotation))
    cuff = flat[(strongest == arm.knee) & (lengths(flat - wrist) < CUFF * sizes["lower"])] - wrist
    fit.sizes["hand_back"] = float(((contact - np.concatenate([skin, cuff])) @ palm).max(initial=0.0))
    if bases:
        fit.sizes["knuckles"] = knuckles - pastern


def _bulk(skin: Floats) -> tuple[Vec, ...]:
    """Each point is the farthest from the wrist and from those before it, so that some lie all along a blade."""
    gaps, points = lengths(skin), list[Vec]()
    while len(points) < BULK_POINTS and gaps.max(initial=0.0) > BULK_SPACING_M:
        points.append(plain(skin[gaps.argmax()]))
        gaps = np.minimum(gaps, lengths(skin - points[-1]))
    return tuple(points)


def _contact(skin: Floats, corners: Floats, along: Floats, palm: Floats, reach: float) -> Floats:
    """From the wrist: the middle of the palm; or its heel or the ball of its thumb, if those would touch first."""
    distance, depth = _palm(corners, along, palm, reach)
    near = skin[skin @ along > 0.0]
    skin = near if len(near) else skin
    if len(skin) and (not depth or (skin @ palm).max() > depth + HOLLOW * reach):
        return np.asarray(skin[(skin @ palm - 0.05 * lengths(skin - distance * along)).argmax()])
    return np.asarray(distance * along + depth * palm)


def _palm(corners: Floats, along: Floats, palm: Floats, reach: float) -> tuple[float, float]:
    """How far along the hand, and how far off its bone: where the skin of the palm's middle line stands out most."""
    flat, best = corners - (corners @ palm)[..., None] * palm, (PALM_AT[0] * reach, 0.0)
    for distance in (share * reach for share in PALM_AT):
        spokes = flat - distance * along
        areas = crosses(np.roll(spokes, -1, axis=1), np.roll(spokes, -2, axis=1)) @ palm  # facing each corner
        hit = ((areas >= 0).all(axis=1) | (areas <= 0).all(axis=1)) & areas.any(axis=1)
        depths = (areas[hit] * (corners[hit] @ palm)).sum(axis=1) / areas[hit].sum(axis=1)
        if (depth := float(depths[depths < MAX_PALM_DEPTH * reach].max(initial=0.0))) > best[1]:
            best = distance, depth
    return best


def _far_end(fit: Fit, arm: Limb) -> Floats:
    body, last = fit.body, arm.nodes[-1]
    end, skin = arm.end.placed(body.world), body.skin_below(last)
    return np.asarray(skin[(skin @ (end - body.at[last])).argmax()]) if len(skin) else end


def _stiff_arm(fit: Fit, arm: Limb, sign: float, chest: int) -> None:
    """It hangs from the chest."""
    if arm.can_be_posed:
        hanging = np.array([sign * np.sin(HUNG), -np.cos(HUNG), 0.0])
        resting, hung = (bone_rotation(way, AHEAD) for way in (_far_end(fit, arm) - fit.body.at[arm.hip], hanging))
        fit.drive(arm.hip, "chest", multiply(resting, inverse(hung)), chest)
