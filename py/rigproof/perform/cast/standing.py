"""A character at rest in metres, on a floor at 0 and facing +Z, and what is found of it as a stand-in is fitted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rigproof.errors import RigproofError
from rigproof.maths.arrays import Floats, length, unit
from rigproof.maths.graph import Ints
from rigproof.maths.quaternions import from_matrix
from rigproof.maths.transforms import LEFT, basis, moved, plain
from rigproof.maths.vectors import IDENTITY, ZERO, Quat, Vec, unrotate
from rigproof.model.mesh import Mesh, join
from rigproof.perform.cast.casting import Placement
from rigproof.perform.cast.puppet import Finger
from rigproof.rig.bones import Bones
from rigproof.rig.measure_bones import measure_bones
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.rig import Limb, Rig
from rigproof.rig.roles import SIDES

TINY_M = 1e-3  # in place of a bone that the character lacks


class CannotActError(RigproofError):
    """The body cannot be an actor: why, and what would put that right."""

    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(cause, cure)
        self.cause, self.cure = cause, cure


@dataclass(frozen=True, eq=False)
class Standing:
    rest: RestPose
    rig: Rig
    matrix: Floats  # (4, 4), from the file's space

    @classmethod
    def of(cls, rest: RestPose, rig: Rig, metres: float) -> "Standing":
        """With `metres` for each of the file's units, and the middle of its hip joints over the origin."""
        matrix = np.eye(4)
        matrix[:3, :3] = rig.axes * metres
        turned = cls(rest, rig, matrix.copy())
        x, _, z = turned.at[[leg.hip for leg in rig.legs[:2]]].mean(axis=0)
        tops = [top for leg in rig.legs for top in (leg.hip, leg.ankle) if top is not None]
        matrix[:3, 3] = -x, -turned.skin_below(*tops)[:, 1].min(initial=turned.at[tops, 1].min() + metres), -z
        return cls(rest, rig, matrix)

    @property
    def placement(self) -> Placement:
        metres = length(self.matrix[0, :3])
        return Placement(ZERO, quat(self.matrix[:3, :3] / metres), metres)

    @cached_property
    def world(self) -> Floats:
        return self.matrix @ self.rest.world

    @cached_property
    def at(self) -> Floats:
        return self.world[:, :3, 3]

    @cached_property
    def vertices(self) -> Floats:
        return moved(self.matrix, self.rest.vertices)

    @cached_property
    def _everything(self) -> tuple[Floats, Ints]:
        mesh = join(self.rest.model.meshes)
        return mesh.blended(self.world)[mesh.weighted], mesh.strongest[mesh.weighted].astype(np.intp)

    def laden(self, nodes: Iterable[int]) -> Floats:
        """As `skin`, with the rigid things that they carry: a weapon, a helmet or a pack."""
        points, owners = self._everything
        return np.asarray(points[np.isin(owners, list(nodes))])

    @cached_property
    def mesh(self) -> Mesh:
        return join(self.rest.body_meshes)

    def posed(self, rotations: Mapping[int, Quat]) -> Floats:
        """Where every vertex of `mesh` is, once these nodes have these local rotations."""
        local = self.rest.skeleton.rotations.copy()
        local[list(rotations)] = np.reshape(list(rotations.values()), (-1, 4))
        return self.mesh.blended(self.matrix @ self.rest.skeleton.world(rotations=local))

    def local(self, node: int) -> Quat:
        x, y, z, w = self.rest.skeleton.rotations[node].tolist()
        return x, y, z, w

    def into(self, node: int, direction: Floats) -> Vec:
        """An axis of rotation in a node's own space."""
        return unrotate(rotation_of(self.world[node]), plain(direction))

    @property
    def roles(self) -> Mapping[str, int]:
        return self.rig.roles

    def skin(self, nodes: Iterable[int]) -> Floats:
        """The vertices that these nodes move most."""
        return np.asarray(self.vertices[np.isin(self.rest.vertex_owners, list(nodes))])

    def skin_below(self, *tops: int) -> Floats:
        return self.skin(node for top in tops for node in self.below(top))

    def below(self, top: int) -> list[int]:
        """A node with all that hangs from it: in the file, or in the body alone, as a shoe on an IK handle does."""
        bones = self.bones
        names = [name for own, bone in bones.by_name.items() if bone.node == top for name in bones.below(own)]
        return sorted({node for each in {top, *(bones[name].node for name in names)} for node in self.rest.below(each)})

    @cached_property
    def bones(self) -> Bones:
        return measure_bones(self.rig, self.rest)

    @cached_property
    def frames(self) -> dict[str, Floats]:
        """By role, the rotation that takes a T-pose with its palms down to the rest pose."""
        bones = self.bones
        turn = self.matrix[:3, :3] @ np.linalg.inv(bones.to_body[:3, :3])
        return {name: turn / length(turn[0]) @ bone.frame for name, bone in bones.by_name.items()}

    def pair(self, part: str) -> list[Limb]:
        """The limbs that end in a "Foot" or a "Hand", the left one first."""
        return [limb for side in SIDES for limb in self.rig.limbs if limb.role == side + part]

    def common(self, *nodes: int) -> int | None:
        """The lowest node that is, or is above, each of these."""
        first, *others = ([node, *self.rest.above(node)] for node in nodes)
        return next((node for node in first if all(node in line for line in others)), None)


class Seat(NamedTuple):
    """A node of the stand-in, when that lies as the character rests."""

    node: int  # of the file: the one that carries it
    at: Floats
    rotation: Quat = IDENTITY


class Drive(NamedTuple):
    """How a node of the file moves."""

    role: str  # of the stand-in's node that it follows
    rotation: Quat  # of that node, when it lies as this one rests
    carrier: int | None  # the node that it hangs from in the body, whatever the file says


class FittedLimb(NamedTuple):
    nodes: list[int]  # of the file: the upper bone, the lower one, and any beyond
    sizes: dict[str, float]  # fields of `LimbPlan`


@dataclass
class Fit:
    """Filled in by `fit_biped` or `fit_quadruped`."""

    body: Standing
    seats: dict[str, Seat] = field(default_factory=dict)  # by role
    drives: dict[int, Drive] = field(default_factory=dict)  # by node, each after its carrier
    limbs: dict[str, FittedLimb] = field(default_factory=dict)
    sizes: dict[str, float] = field(default_factory=dict)  # fields of `BodyPlan`
    offsets: dict[str, Vec] = field(default_factory=dict)  # that do not follow from the seats
    bulks: dict[str, tuple[Vec, ...]] = field(default_factory=dict)  # by arm: see `LimbPlan.bulk`
    fingers: list[Finger] = field(default_factory=list)
    back: list[int] = field(default_factory=list)  # see `Puppet.back`
    riders: dict[int, int] = field(default_factory=dict)  # by node, the one that it moves with: see `Puppet.riders`

    def drive(self, node: int, role: str, rotation: Quat = IDENTITY, carrier: int | None = None) -> None:
        """Without a `carrier`, it hangs from its nearest ancestor that is driven, or else from the first of all."""
        if carrier is None:
            carrier = next((each for each in (*self.body.rest.above(node), *self.drives) if each in self.drives), None)
        self.drives.setdefault(node, Drive(role, rotation, carrier))

    def joint(self, node: int, role: str, rotation: Quat = IDENTITY, carrier: int | None = None) -> None:
        """The stand-in's node lies on the character's own, and drives it."""
        self.drive(node, role, rotation, carrier)
        self.seats[role] = Seat(node, self.body.at[node], rotation)

    def seat_riders(self) -> None:
        """Call it last. A bone that the file's hierarchy would leave behind is driven with the one that carries it."""
        bones, hosts = self.body.bones, dict[str, int | None]()
        for name, bone in bones.by_name.items():
            host = hosts[name] = bone.node if bone.node in self.drives else hosts.get(bone.parent)
            above = next((each for each in (bone.node, *self.body.rest.above(bone.node)) if each in self.drives), -1)
            if host is not None and self.riders.get(above, above) != host:
                self.drives[bone.node], self.riders[bone.node] = self.drives[host]._replace(carrier=host), host

    def two_bones(
        self, roles: tuple[str, str], nodes: tuple[int, int], end: Floats, hinge: Floats, carrier: int | None = None
    ) -> dict[str, float]:
        """Seats an upper and a lower bone, which ends at `end`. Returns their lengths and radii."""
        root, middle = self.body.at[list(nodes)]
        if min(length(middle - root), length(end - middle)) < 0.02 * length(end - root) + 1e-9:
            cause = f'"{self.body.rig.label(nodes[1])}" lies on the joint next to it, so that limb has nothing to bend'
            raise CannotActError(cause, "Move the joint, or give its role to another bone in the sidecar.")
        self.joint(nodes[0], roles[0], bone_rotation(middle - root, hinge), carrier)
        self.joint(nodes[1], roles[1], bone_rotation(end - middle, hinge), nodes[0])
        lower, way = length(end - middle), unit(end - middle)
        skins = self.body.skin(nodes), self.body.skin(nodes[1:])
        knee, ankle = (
            thickness(skin, place, way, 0.25 * lower)
            for skin, place in zip(skins, (middle, end - 0.25 * lower * way), strict=True)
        )
        knee = min(knee, 0.4 * lower)
        return {
            "upper": length(middle - root),
            "lower": lower,
            "middle_radius": knee,
            "wrist_radius": min(ankle, 0.8 * knee),
        }


def quat(matrix: Floats) -> Quat:
    x, y, z, w = from_matrix(matrix).tolist()
    return x, y, z, w


def rotation_of(world: Floats) -> Quat:
    """Without its scale. A mirrored frame turns what is in it as its negation does."""
    left, _, right = np.linalg.svd(world[:3, :3])
    return quat(left @ right * np.sign(np.linalg.det(left @ right)))


def bone_rotation(bone: Floats, hinge: Floats = LEFT) -> Quat:
    """Of a stand-in's bone, which runs down its -Y and bends about its X."""
    up, left, behind = basis(-bone, hinge).T
    return quat(np.stack([left, up, -behind], axis=1))


def thickness(points: Floats, centre: Floats, axis: Floats, near: float) -> float:
    """The radius of most of the skin within `near` of a place along a bone; half of `near` if there is none."""
    offsets = points - centre
    offsets = offsets[np.abs(offsets @ axis) < near]
    radii = np.linalg.norm(offsets - np.outer(offsets @ axis, axis), axis=1)
    return float(np.quantile(radii, 0.75)) if len(radii) else near / 2


def squaring(left: Floats, right: Floats) -> Quat:
    """The rotation of a girdle whose joints are at these places: a rest pose may stand side-on."""
    return quat(basis(left - right, np.array([0.0, 1.0, 0.0])))
