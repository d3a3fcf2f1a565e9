"""A pose given by role, in the body's own axes, and its transfer to a rig's local transforms.

Such a pose does not depend on bone roll, on helper bones between the roles, or on how the bones are parented.
"""

from collections.abc import Callable, Mapping

import numpy as np

from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import from_matrix, multiply
from rigproof.maths.transforms import moved, moved_each
from rigproof.rig.rig import Rig

ROOT = "root"  # in place of a role: the body as a whole


class RolePose:
    """Each role's rigid transform from its rest pose, (..., 4, 4), in body space. Leading axes are frames."""

    def __init__(self, joints: Mapping[str, Floats], root: Floats) -> None:
        """`joints` has each role's position at rest. `root` is the transform of the body as a whole."""
        self.joints, self.transforms, self.parents = joints, {ROOT: root}, dict[str, str]()

    def joint(self, role: str, parent: str) -> Floats:
        """Where the parent's transform takes the role's joint."""
        transform = self.transforms[parent]
        return np.asarray(transform[..., :3, :3] @ self.joints[role] + transform[..., :3, 3])

    def rotate(self, role: str, parent: str, rotation: Floats) -> str:
        """Give a role its (..., 3, 3) rotation from rest, in body space, with its joint kept on its parent.

        Returns the parent for the next bone: this role, or `parent` if the rig has no such bone.
        """
        if role not in self.joints:
            return parent
        transform = np.zeros((*rotation.shape[:-2], 4, 4))
        transform[..., :3, :3], transform[..., 3, 3] = rotation, 1.0
        transform[..., :3, 3] = self.joint(role, parent) - rotation @ self.joints[role]
        self.put(role, parent, transform)
        return role

    def put(self, role: str, parent: str, transform: Floats) -> None:
        self.transforms[role], self.parents[role] = transform, parent


class PoseTransfer:
    """Prepared once for a rig, it turns any pose with the same `parents` into local transforms.

    `to_body`, (4, 4), takes the file's space to body space. It may scale evenly, and mirror. `bones` gives the node of
    each name in `parents`, where they are not just the rig's roles under the file's roots.
    """

    def __init__(
        self, rig: Rig, to_body: Floats, parents: Mapping[str, str], bones: Mapping[str, int] | None = None
    ) -> None:
        skeleton = self._skeleton = rig.skeleton
        roles = _by_node(rig, parents) if bones is None else {node: name for name, node in bones.items()}
        above = {-1: ""}  # the role of each node, or of its nearest ancestor that is posed
        for node in skeleton.order:
            above[node] = roles.get(node, above[skeleton.parents[node]])
        self.nodes = list(roles)  # the only ones that a pose changes
        parent_nodes = [skeleton.parents[node] for node in self.nodes]
        self._own, self._inherited = list(roles.values()), [above[parent] for parent in parent_nodes]
        # Other bones keep their translations. These cannot: such as a foot that is not parented to its leg.
        pairs = enumerate(zip(self._own, self._inherited, strict=True))
        self._translated = [at for at, (own, above) in pairs if own in (ROOT, "hips") or parents[own] != above]
        self.translated = [self.nodes[at] for at in self._translated]
        rest = to_body @ np.concatenate([rig.rest, np.eye(4)[None]])
        left, _, right = np.linalg.svd(rest[parent_nodes, :3, :3])
        parent_axes, self._into_parents = left @ right, np.linalg.pinv(rest[parent_nodes])
        self._places = rest[self.nodes, :3, 3]
        self._joints = dict(zip(self._own, self._places, strict=True)) | {"": np.zeros(3)}
        # From a rotation in body space to a local one is linear in its quaternion, whose axis a mirror reverses.
        into_parent = np.tile(np.eye(4), (len(self.nodes), 1, 1))
        into_parent[:, :3, :3] = parent_axes * np.sign(np.linalg.det(parent_axes))[:, None, None]
        self._to_local = multiply(into_parent, skeleton.rotations[self.nodes, None])

    def local(self, pose: RolePose) -> tuple[Floats, Floats]:
        """Translations, (..., nodes, 3), and rotations, (..., nodes, 4), of the whole skeleton."""
        rotations = {role: transform[..., :3, :3] for role, transform in pose.transforms.items()}
        return self.placed(rotations, lambda role: moved_each(pose.transforms[role], self._joints[role]))

    def placed(self, rotations: Mapping[str, Floats], joint: Callable[[str], Floats]) -> tuple[Floats, Floats]:
        """`local`, from each bone's (..., 3, 3) rotation from rest and the position of its joint."""
        skeleton, shape = self._skeleton, rotations[self._own[0]].shape
        rotations = {**rotations, "": np.broadcast_to(np.eye(3), shape)}
        relative = np.empty((len(self.nodes), *shape))
        for each, own, inherited in zip(relative, self._own, self._inherited, strict=True):
            np.matmul(rotations[inherited].mT, rotations[own], out=each)
        turns = from_matrix(relative).reshape(len(self.nodes), -1, 4) @ self._to_local
        translations, turned = (
            np.tile(each, (*shape[:-2], 1, 1)) for each in (skeleton.translations, skeleton.rotations)
        )
        turned[..., self.nodes, :] = turns.swapaxes(0, 1).reshape(*shape[:-2], -1, 4)
        for at in self._translated:
            own, above = self._own[at], self._inherited[at]
            place = joint(own) + rotations[own] @ (self._places[at] - self._joints[own])  # a role may have two nodes
            offset = np.einsum("...ji,...j->...i", rotations[above], place - (joint(above) if above else 0.0))
            translations[..., self.nodes[at], :] = moved(self._into_parents[at], offset + self._joints[above])
        return translations, turned


def _by_node(rig: Rig, parents: Mapping[str, str]) -> dict[int, str]:
    roles = {node: ROOT for node, parent in enumerate(rig.skeleton.parents) if parent < 0}
    if {"hips", "leftUpperLeg"} <= set(parents) and (pelvis := rig.skeleton.parents[rig.roles["leftUpperLeg"]]) >= 0:
        roles[pelvis] = "hips"  # in many rigs the thighs hang from a bone beside the hips, or above them
    return roles | {rig.roles[role]: role for role in parents}
