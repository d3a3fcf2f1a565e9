"""Which joints of a biped's limbs the stand-in moves, where the bones with those roles would not serve."""

from dataclasses import replace

from rigproof.maths.arrays import across, length, unit
from rigproof.model import Marker
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.rig import Limb, Rig
from rigproof.rig.roles import FINGERS

CLEAR_KNEE = 0.1  # of the way from hip to ankle: a joint that lies so far ahead of that line is a knee
ONE_PLACE = 0.1  # of a forearm: bones that begin so near to each other share a joint


def for_acting(rest: RestPose, rig: Rig) -> Rig:
    if rig.body != "biped":
        return rig
    roles = dict(rig.roles)
    limbs = [_with_knee(rest, rig, limb) if limb.bears_weight else _with_wrist(rest, roles, limb) for limb in rig.limbs]
    return replace(rig, skeleton=replace(rig.skeleton, roles=roles), limbs=tuple(limbs))


def _with_knee(rest: RestPose, rig: Rig, leg: Limb) -> Limb:
    """A leg of three bones has a knee above its hock. It bends there, so that it can sit and kneel."""
    if leg.knee_side >= 0 or not leg.middle:
        return leg
    hip, line = rest.at[leg.hip], leg.end.placed(rest.world) - rest.at[leg.hip]
    for node in leg.nodes[1 : leg.middle]:
        if across(rest.at[node] - hip, unit(line)) @ rig.facing > CLEAR_KNEE * length(line):
            return replace(leg, knee=node, knee_side=1)
    return leg


def _with_wrist(rest: RestPose, roles: dict[str, int], arm: Limb) -> Limb:
    """Fingers that fan out from one place on a forearm begin with the bones of the palm. Changes `roles`."""
    side = arm.role.removesuffix("Hand")
    fingers = [[side + joint for joint in joints if side + joint in roles] for joints in FINGERS.values()]
    fingers = [finger for finger in fingers if finger]
    bases = [roles[finger[0]] for finger in fingers]
    if arm.ankle is not None or arm.knee is None or len(bases) < 2:
        return arm
    wrist = bases[(len(bases) - 1) // 2]
    forearm = length(rest.at[wrist] - rest.at[arm.knee])
    if any(length(rest.at[node] - rest.at[wrist]) >= ONE_PLACE * forearm for node in bases):
        return arm
    for finger in fingers:
        nodes = [roles.pop(role) for role in finger]
        roles.update(zip(finger, nodes[1:], strict=False))
    roles[arm.role] = wrist
    return replace(arm, ankle=wrist, nodes=(*arm.nodes, wrist), end=Marker(wrist), paw=Marker(wrist))
