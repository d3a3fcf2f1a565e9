"""A biped as VRM wants it: only the bones that have roles, resting in a T-pose on the ground and facing +Z."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats, turn_between, units
from rigproof.maths.quaternions import IDENTITY, from_matrix
from rigproof.maths.transforms import UP, moved
from rigproof.model import Clip, Skeleton
from rigproof.rig.bones import PELVIS, Bones, limb_roles
from rigproof.rig.motion import read_motion
from rigproof.rig.rig import Rig
from rigproof.rig.roles import FINGERS, SIDES, TRUNK

LIMBS = tuple(side + end for end in ("Foot", "Hand") for side in SIDES)
MADE_HEAD = 0.3  # of a leg, above the shoulders: where a body that has no head bone is given one


def why_no_humanoid(rig: Rig) -> str:
    """Empty if it is one."""
    if rig.body != "biped" or len(rig.legs) != 2:
        return "its body is not a biped"
    limbs = {limb.role for limb in rig.limbs if limb.can_be_posed}
    return "" if limbs.issuperset(LIMBS) else "its body lacks an arm or a leg"


@dataclass(frozen=True, eq=False)
class _Joint:
    parent: str
    bone: str  # of `Bones`, whose rotation it takes
    place: Floats  # at rest, in body space
    node: int | None = None  # in the file; None for a joint that VRM requires and the body lacks


class Humanoid:
    """Its nodes are unrotated at rest. `numbers` has the one that stands for each of the file's."""

    def __init__(self, bones: Bones) -> None:
        self._bones, self._joints = bones, dict[str, _Joint]()
        chest = self._trunk()
        for role in LIMBS:
            self._limb(role, "hips" if role.endswith("Foot") else chest)
        self.skeleton = self._in_t_pose()
        self.numbers = {each.node: at for at, each in enumerate(self._joints.values()) if each.node is not None}

    def clip(self, clip: Clip) -> Clip:
        """Between the thighs it keeps its path. A bone that stands for several points at the joint beyond them."""
        motion, skeleton, roles = read_motion(self._bones, clip), self.skeleton, self.skeleton.roles
        turns = {role: motion.rotations[each.bone] for role, each in self._joints.items()}
        for role, onward in pairwise(role for role in TRUNK[1:] if role in roles):
            own, other = self._joints[role], self._joints[onward]
            if role != self._chest and None not in (own.node, other.node):
                way = motion.joints[other.bone] - motion.joints[own.bone]
                if (offset := skeleton.translations[roles[onward]]).any():
                    turns[role] = turn_between(turns[role] @ units(offset), units(way)) @ turns[role]
        translations, rotations = (
            np.tile(skeleton.translations, (clip.frames, 1, 1)),
            np.tile(IDENTITY, (clip.frames, len(skeleton.names), 1)),
        )
        for role, each in self._joints.items():
            rotations[:, roles[role]] = from_matrix(turns[each.parent].mT @ turns[role] if each.parent else turns[role])
        thighs = skeleton.translations[[roles[side + "UpperLeg"] for side in SIDES]].mean(axis=0)
        translations[:, roles["hips"]] = motion.hips - turns["hips"] @ thighs
        return Clip(clip.name, clip.fps, translations, rotations)

    def _take(self, role: str, parent: str, bone: str) -> str:
        """Returns the parent for the next joint."""
        if bone not in self._bones:
            return parent
        self._joints[role] = _Joint(parent, bone, self._bones[bone].joint, self._bones[bone].node)
        return role

    def _make(self, role: str, parent: str, place: Floats) -> str:
        self._joints[role] = _Joint(parent, self._joints[parent].bone, place)
        return role

    def _trunk(self) -> str:
        """Returns the joint that carries the arms. A long spine keeps its first bone, its last and one between."""
        bones = self._bones
        last = self._take("hips", "", PELVIS if PELVIS in bones else "hips")
        spine = ["hips"] * (PELVIS in bones) + list(bones.chains["spine"].names)
        spine = spine if len(spine) <= 3 else [spine[0], spine[len(spine) // 2], spine[-1]]
        for role, bone in zip(TRUNK[1:], spine, strict=False):
            last = self._take(role, last, bone)
        shoulders = np.mean([bones[side + "UpperArm"].joint for side in SIDES], axis=0)
        self._chest = last = last if spine else self._make("spine", last, (bones["hips"].joint + shoulders) / 2)
        for bone in bones.chains["neck"].names[:1]:
            last = self._take("neck", last, bone)
        if self._take("head", last, "head") != "head":
            self._make("head", last, shoulders + MADE_HEAD * bones.rig.leg_length * UP)
        return self._chest

    def _limb(self, role: str, parent: str) -> None:
        bones, side, (upper, lower, _) = self._bones, role[:-4], limb_roles(role)
        if role.endswith("Hand"):
            parent = self._take(side + "Shoulder", parent, side + "Shoulder")
        parent = self._take(upper, parent, upper)
        for name, place in ((lower, (bones[upper].joint + bones.ends[role]) / 2), (role, bones.ends[role])):
            parent = self._take(name, parent, name) if name in bones else self._make(name, parent, place)
        for joints in FINGERS.values() if role.endswith("Hand") else [("Toes",)]:
            above = role
            for joint in joints:
                above = self._take(side + joint, above, side + joint)

    def _in_t_pose(self) -> Skeleton:
        """The points of each sole follow the roles, so that a reader finds the same feet."""
        bones, joints, rig = self._bones, self._joints, self._bones.rig
        roles = {role: number for number, role in enumerate(joints)}
        names = [role if each.node is None else rig.skeleton.names[each.node] or role for role, each in joints.items()]
        points = [(each.parent, each.place) for each in joints.values()]
        taken = {each.node: role for role, each in joints.items() if each.node is not None}
        for leg in rig.legs:
            for marker in leg.sole:
                if marker.is_joint and marker.node not in taken and leg.ankle is not None:
                    above = [taken[node] for node in lineage(rig.skeleton.parents, marker.node) if node in taken]
                    names.append(rig.label(marker.node))
                    points.append((above[-1] if above else leg.role, moved(bones.to_body, marker.placed(rig.rest))))
        offsets = [
            (place - joints[up].place) @ bones[joints[up].bone].frame if up else np.zeros(3) for up, place in points
        ]
        skeleton = Skeleton.from_offsets(names, [roles.get(up, -1) for up, _ in points], offsets, roles)
        skeleton.translations[roles["hips"]] = self._hips_height(skeleton) * UP
        return skeleton

    def _hips_height(self, skeleton: Skeleton) -> float:
        """Players scale the path of the hips by it. A mesh shows how far an ankle is above the ground."""
        rig, heights = self._bones.rig, skeleton.world()[:, 1, 3]
        if rig.floor is None:
            return float(-heights.min() + (rig.legs[0].clearance or 0.0))
        return float(
            np.mean([self._bones.ends[role][1] - rig.floor - heights[skeleton.roles[role]] for role in LIMBS[:2]])
        )
