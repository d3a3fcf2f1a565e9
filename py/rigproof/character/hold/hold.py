"""A hold that has been fitted to one character, and its pose for any aim."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigproof.character.hold.arms import BACK, HOLDING, StagedRig
from rigproof.character.hold.fingers import closed_fingers
from rigproof.character.hold.posing import Stance, reach, shoulder
from rigproof.character.hold.prop import Prop
from rigproof.maths.arrays import Floats, length
from rigproof.maths.transforms import heading, moved, rigid, squared_up
from rigproof.model import Mesh, Skeleton, mesh_of
from rigproof.rig.retarget import PoseTransfer

MAX_YAW_DEG, MAX_PITCH_DEG = 60.0, 45.0
MAX_ROUNDS = 8  # under an uneven scale a bone changes length as it turns, and the miss is fed back
SETTLED_M = 1e-4


@dataclass(frozen=True, eq=False)
class HoldPose:
    """In the file's own space, but for `gaps_m`."""

    translations: Floats  # (nodes, 3), local
    rotations: Floats  # (nodes, 4), local
    world: Floats  # (nodes, 4, 4), by forward kinematics of those
    prop: Floats  # (4, 4), for `Holder.prop_mesh`: placed from the shoulder and the aim, wherever the hands got to
    gaps_m: tuple[float, float]  # from the right hand to the grip, and from the left to the foregrip


@dataclass(frozen=True, eq=False)
class Holder:
    """It can be pickled, and holds no mesh."""

    body: StagedRig
    prop: Prop
    stance: Stance
    sockets: tuple[Floats, Floats]  # (4, 4), on the stage at rest: the prop's axes, at the middle of each hand's handle

    def pose(self, yaw_deg: float, pitch_deg: float) -> HoldPose:
        """Yaw is towards the supporting arm, and pitch upwards."""
        body = self.body
        held = shoulder(body, self.stance, yaw_deg, pitch_deg)
        goals = [held.prop @ rigid(np.eye(3), grip.at) for grip in self.prop.grips]
        for _ in range(MAX_ROUNDS):
            for index, arm in enumerate(body.arms):
                reach(held, arm, goals[index] @ np.linalg.inv(self.sockets[index]))
                for role, parent, closed in self._fingers[index]:
                    held.pose.put(role, parent, held.pose.transforms[arm.side + "Hand"] @ closed)
            translations, rotations = self._transfer.local(held.pose)
            world = body.rig.skeleton.world(translations, rotations)
            prop = rigid(held.prop[:3, :3], self.pocket(world))
            wanted = [prop @ rigid(np.eye(3), grip.at) for grip in self.prop.grips]
            got = [self.socket(world, index) for index in range(2)]
            solved = [
                held.pose.transforms[side + "Hand"] @ socket for side, socket in zip(HOLDING, self.sockets, strict=True)
            ]
            fresh = [each @ np.linalg.inv(true) @ goal for each, true, goal in zip(solved, got, wanted, strict=True)]
            if np.abs(np.subtract(fresh, goals)).max() < SETTLED_M:
                break
            goals = fresh
        right, left = (length((a - b)[:3, 3]) * body.true_size for a, b in zip(got, wanted, strict=True))
        return HoldPose(translations, rotations, world, self.from_stage @ prop, (right, left))

    def transform_of(self, world: Floats, node: int) -> Floats:
        """A bone's transform from rest, on the stage."""
        return np.asarray(self.body.to_stage @ world[node] @ np.linalg.inv(self.body.rest[node]))

    def socket(self, world: Floats, index: int) -> Floats:
        """On the stage, as the posed hand carries it."""
        return squared_up(self.transform_of(world, self.body.arms[index].nodes[2]) @ self.sockets[index])

    def pocket(self, world: Floats) -> Floats:
        """On the stage: where the posed shoulder takes the butt."""
        joint = moved(self.body.to_stage, world[self.body.arms[0].nodes[0], :3, 3])
        return np.asarray(joint + self.transform_of(world, self.chest)[:3, :3] @ self.stance.pocket)

    def direction(self, yaw_deg: float, pitch_deg: float) -> Floats:
        """An aim as a unit vector in the file's space."""
        ahead = self.from_stage[:3, :3] @ heading(yaw_deg, pitch_deg)[:, 2]
        return np.asarray(ahead / length(ahead))

    def aim_along(self, direction: Floats) -> tuple[float, float]:
        """The yaw and pitch within the sweep that are nearest to a direction in the file's space."""
        x, y, z = self.body.to_stage[:3, :3] @ direction
        yaw, pitch = math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))
        return min(max(yaw, -MAX_YAW_DEG), MAX_YAW_DEG), min(max(pitch, -MAX_PITCH_DEG), MAX_PITCH_DEG)

    @property
    def nodes(self) -> list[int]:
        """The only ones that a pose changes."""
        return self._transfer.nodes

    @cached_property
    def prop_mesh(self) -> Mesh:
        return mesh_of(self.prop.name, self.prop.solids(), Skeleton.from_offsets(["prop"], [-1], [0, 0, 0]))

    @cached_property
    def from_stage(self) -> Floats:
        return np.asarray(np.linalg.inv(self.body.to_stage))

    @cached_property
    def _fingers(self) -> list[list[tuple[str, str, Floats]]]:
        return [list(closed_fingers(self.body, arm)) for arm in self.body.arms]

    @cached_property
    def chest(self) -> int:
        """The top bone of the back, or the root."""
        roles = self.body.roles
        return next((roles[role] for role in reversed(BACK) if role in roles), self.body.rig.skeleton.order[0])

    @cached_property
    def _transfer(self) -> PoseTransfer:
        held = shoulder(self.body, self.stance, 0.0, 0.0)
        for arm in self.body.arms:
            reach(held, arm, np.eye(4))
        fingers = {role: parent for hand in self._fingers for role, parent, _ in hand}
        return PoseTransfer(self.body.rig, self.body.to_stage, held.pose.parents | fingers)
