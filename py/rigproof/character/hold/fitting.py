"""Fitting the hold to one character: its blade, the foregrip's place, the shoulder's pocket, the cheek, the hands."""

from collections.abc import Collection
from dataclasses import replace
from itertools import product

import numpy as np

from rigproof.character.character import Character
from rigproof.character.hold.arms import BACK, Arm, StagedRig, stage_rig
from rigproof.character.hold.hold import MAX_PITCH_DEG, MAX_YAW_DEG, Holder
from rigproof.character.hold.posing import Stance, reach, shoulder
from rigproof.character.hold.prop import SIGHT_M, Grip, Prop
from rigproof.character.hold.sockets import described_prop, described_sockets
from rigproof.maths.arrays import Floats, angle_deg, cross, length
from rigproof.maths.transforms import basis, moved, rigid, turn
from rigproof.model.mesh import MIN_WEIGHT

# From the easiest stance to the most that a body can do for a short arm: the blade, and the fraction of the slide.
EFFORTS = ((35.0, 0.0), (40.0, 0.25), (42.0, 0.5), (45.0, 0.75), (45.0, 1.0))
EASY_REACH = 0.93  # of the arm's length: the elbow is still clearly bent
POCKET_IN = (0.12, 0.08, 0.04, 0.0)  # from the shoulder joint, as fractions of the shoulders' width
POCKET_UP_M = 0.025
POCKET_DEPTH_M = (0.06, 0.1, 0.3)  # ahead of the joint: with no mesh, when snug, and the most that is still the chest
WRIST_GIVE, MAX_GIVE_DEG = 0.5, 25.0  # a hand sits askew on a handle, towards the line of its forearm
EYE_M = (-0.03, 0.07, 0.08)  # from the head's joint, where it has no bone
FACE_M = 0.03  # ahead of that joint; what hangs behind is hair, which gives way

_CORNERS = tuple(product((-MAX_YAW_DEG, MAX_YAW_DEG), (-MAX_PITCH_DEG, MAX_PITCH_DEG)))


def fit_hold(character: Character, prop: Prop | None = None) -> Holder:
    """Of `prop`, or else its sidecar's. Raises CannotHoldError, or InputError for a sidecar's prop or sockets."""
    body = stage_rig(character)
    prop, given = prop or described_prop(character, body), described_sockets(character, body)
    trunk = _surface(character, body, ("hips", *BACK, "neck", "rightShoulder", "leftShoulder", "rightUpperArm"))
    tried = []
    for blade_deg, slide in EFFORTS:
        stance, fitted = Stance(blade_deg, _pocket(body, trunk, blade_deg)), prop.set_back(slide * prop.slide)
        right, left = (given.get(index, _socket(body, stance, fitted, index)) for index in range(2))
        holder = Holder(body, fitted, stance, (right, left))
        tried.append((longest_reach(holder), holder))
        if tried[-1][0] <= EASY_REACH:
            break
    holder = min(tried, key=lambda each: each[0])[1]
    return replace(holder, stance=replace(holder.stance, bow=_cheek(holder, _surface(character, body, ("head",)))))


def longest_reach(holder: Holder) -> float:
    """The most that a corner of the sweep asks of either arm, over that arm's length."""
    asked = []
    for aim in _CORNERS:
        held = shoulder(holder.body, holder.stance, *aim)
        for arm, grip, socket in zip(holder.body.arms, holder.prop.grips, holder.sockets, strict=True):
            asked.append(reach(held, arm, held.prop @ rigid(np.eye(3), grip.at) @ np.linalg.inv(socket)))
    return max(asked)


def _socket(body: StagedRig, stance: Stance, prop: Prop, index: int) -> Floats:
    """The hand as the prop asks for it, and then eased towards where its forearm comes from at a level aim."""
    arm, grip, held = body.arms[index], prop.grips[index], shoulder(body, stance, 0.0, 0.0)
    asked = rigid(arm.hand_frame @ _hand_on(arm, grip).T, arm.handle)
    reach(held, arm, held.prop @ rigid(np.eye(3), grip.at) @ np.linalg.inv(asked))
    forearm = held.pose.transforms[arm.side + "LowerArm"][:3, :3] @ arm.lower_frame[:, 0]
    give = turn(cross(grip.fingers, forearm), min(WRIST_GIVE * angle_deg(grip.fingers, forearm), MAX_GIVE_DEG))
    return rigid(arm.hand_frame @ (give @ _hand_on(arm, grip)).T, arm.handle)


def _hand_on(arm: Arm, grip: Grip) -> Floats:
    return basis(grip.fingers, arm.outward * cross(grip.palm, grip.fingers))


def _pocket(body: StagedRig, trunk: Floats, blade_deg: float) -> Floats:
    """On the skin, as far in from the shoulder joint as lets the stock pass the chest, its armour or its bust."""
    held = shoulder(body, Stance(blade_deg, np.zeros(3)), 0.0, 0.0)
    chest = held.pose.transforms[held.chest]
    seen = moved(chest, trunk) - held.prop[:3, 3]
    least, snug, most = POCKET_DEPTH_M
    places = []
    for fraction in POCKET_IN:
        x = fraction * length(body.shoulders)
        depths = [depth for y in (-0.05, -0.025, 0.0, 0.03) for depth in _crossings(seen, x, POCKET_UP_M + y)]
        places.append((x, POCKET_UP_M, max([least, *(depth for depth in depths if depth < most)])))
    return np.asarray(min(places, key=lambda place: max(place[2], snug)) @ chest[:3, :3])


def _cheek(holder: Holder, head: Floats) -> tuple[float, float]:
    """The bow that brings the eye nearest to the sights, without the stock passing through the face."""
    body, (x, bore, _) = holder.body, holder.prop.muzzle
    if (node := body.roles.get("head")) is None:
        return 0.0, 0.0
    eye = body.at[body.roles["rightEye"]] if "rightEye" in body.roles else body.at[node] + EYE_M
    face = head[head[:, :, 2].min(axis=1) > body.at[node, 2] + FACE_M]
    moves = {}
    for bow in product((0.0, 0.33, 0.67, 1.0), repeat=2):
        held = shoulder(body, replace(holder.stance, bow=(bow[0], bow[1])), 0.0, 0.0)
        moves[bow[0], bow[1]] = np.linalg.inv(held.prop) @ held.pose.transforms["head"]
    nearest = sorted(moves, key=lambda bow: length(moved(moves[bow], eye)[:2] - (x, bore + SIGHT_M)))
    clear = (bow for bow in nearest if max(_crossings(moved(moves[bow], face), x, bore), default=0.0) <= 0)
    return next(clear, (0.0, 0.0))


def _crossings(triangles: Floats, x: float, y: float) -> list[float]:
    """The Z at which a line along Z passes through each of the (triangles, 3, 3) that it meets."""
    across, above = triangles[..., 0] - x, triangles[..., 1] - y
    weights = np.roll(across, -1, 1) * np.roll(above, -2, 1) - np.roll(across, -2, 1) * np.roll(above, -1, 1)
    met = ((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & (weights.sum(axis=1) != 0)
    return list((weights[met] * triangles[met, :, 2]).sum(axis=1) / weights[met].sum(axis=1))


def _surface(character: Character, body: StagedRig, roles: Collection[str]) -> Floats:
    """(triangles, 3, 3) on the stage, of these bones and of what hangs from them with no role and no spring."""
    skeleton, named = body.rig.skeleton, {node: role for role, node in body.roles.items()}
    chosen = np.zeros(len(skeleton.parents) + 1, dtype=bool)
    for node in skeleton.order:
        inherited = chosen[skeleton.parents[node]] and node not in character.document.spring_nodes
        chosen[node] = named[node] in roles if node in named else inherited
    parts = [np.zeros((0, 3, 3))]
    for mesh in character.rest.body_meshes:
        totals = mesh.weights.sum(axis=1)
        inside = (mesh.weights * chosen[mesh.joint_nodes[mesh.joints]]).sum(axis=1) > np.maximum(totals / 2, MIN_WEIGHT)
        if len(faces := mesh.triangles[inside[mesh.triangles].all(axis=1)]):
            parts.append(mesh.skinned(body.rest)[faces])
    return np.concatenate(parts)
