"""The bones that carry a body's pose, each with the rotation that takes a T-pose to its rest pose.

Those rotations are built from where the joints are, so they hold for any bone roll and for any rest pose: T, A, arms
down, or a frame of a capture. A T-pose here stands on +Y, faces +Z and has its palms down.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats
from rigproof.maths.transforms import moved
from rigproof.rig.rig import Rig
from rigproof.rig.roles import ARM, LEG

PELVIS = "pelvis"  # a bone above the hips that the thighs hang from
LOW_ROOT = 0.5  # of the hips' height: a root bone lies below it


@dataclass(frozen=True, eq=False)
class Bone:
    node: int
    parent: str  # the bone that carries its joint, whatever its node is parented to
    joint: Floats  # (3,), at rest, in body space
    frame: Floats  # (3, 3), from the T-pose to its rest pose


@dataclass(frozen=True, eq=False)
class Chain:
    """A spine, a neck or a tail, of any number of bones."""

    names: tuple[str, ...]
    stations: Floats  # the middle of each bone, as a fraction of the chain's length


@dataclass(frozen=True, eq=False)
class Twist:
    """A bone that rolls about the one that it lies along."""

    towards: str  # the bone whose roll it shares
    fraction: float
    axis: Floats  # at rest
    takes_over: bool  # the limb goes on from it, so it keeps the whole roll and the bone above it has less


@dataclass(frozen=True, eq=False)
class Bones:
    """Body space is in metres with +Y up, and the body at rest faces +Z. It has the file's origin."""

    rig: Rig
    to_body: Floats  # (4, 4), from the file's space
    by_name: Mapping[str, Bone]  # parents first. A name is a role, `PELVIS`, or as "spine.0"
    chains: Mapping[str, Chain]  # "spine", "neck" and "tail"
    ends: Mapping[str, Floats]  # where each limb ends at rest, by its role
    bends: Mapping[str, Floats]  # the way that its knee or elbow points at rest
    twists: Mapping[str, Twist]  # by name, as "leftLowerArm.0"
    strays: tuple[str, ...]  # bones that move the mesh but hang outside the body: each follows the nearest one
    bird_legs: frozenset[str]  # the roles of legs that bend the other way: a knee backward, an elbow forward
    leg: float  # the length that its strides are in proportion to

    def __getitem__(self, name: str) -> Bone:
        return self.by_name[name]

    def __contains__(self, name: str) -> bool:
        return name in self.by_name

    @property
    def heading(self) -> Floats:
        """(3, 3): the rotation from body space to the rig's metres with Y up."""
        return np.asarray(self.rig.basis @ self.to_body[:3, :3].T * self.rig.metre**2)

    @property
    def origin(self) -> Floats:
        """The point that it stands over at rest, at a height of zero. A capture's rest pose is nowhere."""
        hips = moved(self.to_body, self.rig.rest[[leg.hip for leg in self.rig.legs[:2]], :3, 3]).mean(axis=0)
        return np.asarray(hips * (1, 0, 1) * (self.rig.floor is not None or self.rig.legs[0].clearance is not None))

    @property
    def chest(self) -> str:
        """The bone that carries the arms."""
        return ("hips", *self.chains["spine"].names)[-1]

    def below(self, name: str) -> list[str]:
        """The bone, and those that it carries."""
        return self._below[name]

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        below = {name: [name] for name in self.by_name}
        for name, bone in reversed(list(self.by_name.items())):
            below.get(bone.parent, []).extend(below[name])
        return below

    def of_limb(self, role: str) -> list[str]:
        """The upper, lower and end bone of a limb, as far as it has them."""
        return [name for name in limb_roles(role) if name in self]


def limb_roles(role: str) -> tuple[str, ...]:
    """Of the limb that ends in that hand or foot."""
    return tuple(role[:-4] + part for part in (ARM if role.endswith("Hand") else LEG))


def root_bone(rig: Rig) -> int | None:
    """What carries root motion: the top joint, if it lies under the hips and carries every limb; or else its parent."""
    parents, hips = rig.skeleton.parents, rig.roles.get("hips", rig.legs[0].hip)
    ends = [node for limb in rig.limbs for node in (limb.hip, limb.ankle) if node is not None]
    shared = [node for node in shared_ancestors(parents, [hips, *ends]) if node != hips]
    heights = (rig.rest[:, :3, 3] - rig.legs[0].sole[0].placed(rig.rest)) @ rig.up
    low = [node for node in shared if node in rig.nodes and heights[node] < LOW_ROOT * heights[rig.legs[0].hip]]
    return next(iter(low + [node for node in reversed(shared) if node not in rig.nodes]), None)


def shared_ancestors(parents: Sequence[int], nodes: Sequence[int]) -> list[int]:
    """The nodes that all of these hang from or are, from the top down."""
    lines = [lineage(parents, node) for node in nodes]
    return [node for node in lines[0] if all(node in line for line in lines[1:])]
