"""The outermost vertices of each part that a body may rest on, skinned as its mesh is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.series import Flags
from rigproof.maths.transforms import moved
from rigproof.model.mesh import Mesh, join
from rigproof.rig.bones import PELVIS, Bones, limb_roles
from rigproof.rig.hulls import AROUND_THE_JOINT, outermost
from rigproof.rig.posed import Posed, between_thighs
from rigproof.rig.rest_pose import RestPose

BOOT = 0.05  # of a leg, above the lowest vertex: what a shin carries down here is a part of the sole
BONELESS_END = 0.7  # of a limb with no hand or foot bone: what lies beyond is its hand or foot
HAND_REACH = 0.2  # of the height: what a hand moves beyond this is something that it carries
FAINT = 0.005  # a bone with less weight than this on a pad does not move it

_ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Pad:
    names: tuple[str, ...]  # of the bones that move it
    terms: Floats  # (4 * bones, points): each point from each bone's joint at rest and then 1, times its weight
    at_rest: Floats  # (points, 3)
    centre: str  # a bone, and
    radius: float  # how far from its joint a point can get

    def along(self, posed: Posed, axis: int, frames: slice | NDArray[np.intp] = _ALL) -> Floats:
        """(points, frames): where they are along one axis."""
        rows = np.empty((len(self.names), 4, len(posed.hips[frames])))
        for row, name in zip(rows, self.names, strict=True):
            row[:3], row[3] = posed.rotation(name)[frames, axis].T, posed.joint(name)[frames, axis]
        return np.asarray(self.terms.T @ rows.reshape(len(self.terms), -1))

    def underside(self, posed: Posed) -> Floats:
        """(frames,): the height of its lowest point."""
        return np.asarray(self.along(posed, 1).min(axis=0))

    def weight_on(self, name: str) -> float:
        """How much of it follows one bone, where most does."""
        return float(self.terms[4 * self.names.index(name) + 3].max()) if name in self.names else 0.0

    def may_reach(self, posed: Posed, heights: Floats) -> bool:
        """A quick test: if not, it is above those heights in every frame."""
        return bool((posed.joint(self.centre)[:, 1] - self.radius < heights).any())


def measure_pads(bones: Bones, rest: RestPose) -> dict[str, Pad]:
    """By each limb's role, and as "leftKnee", "leftElbow", "seat", "trunk", "head" and "tail.0". Hair has none."""
    skin, size = _Skin(bones, rest), bones.rig.leg_length
    at, pads = skin.points, dict[str, Pad | None]()
    for role in bones.ends:
        names, end = bones.of_limb(role), bones.ends[role]
        whole, tip = skin.of(bones.below(names[0])), skin.of(bones.below(role) if role in bones else [])
        if any(leg.role == role for leg in bones.rig.legs):
            tip |= whole & (at[:, 1] < at[whole, 1].min(initial=np.inf) + BOOT * size)
        if role not in bones:
            along = (at - (top := bones[names[0]].joint)) @ (end - top)
            tip |= whole & (along > BONELESS_END * along[whole].max(initial=0.0))
        elif not any(leg.role == role for leg in bones.rig.legs):
            tip &= lengths(at - end) < HAND_REACH * bones.rig.height / bones.rig.metre
        pads[role] = skin.pad(tip, names[-1]) or _bare_pad(bones, role)
        if (knee := limb_roles(role)[1]) in bones and role.endswith("Foot") and bones.rig.body == "biped":
            near = lengths(at - bones[knee].joint) < AROUND_THE_JOINT * size
            thigh = skin.of(names[:1]) & _nearer(at, bones, knee, names[0])
            pads[role.replace("Foot", "Knee")] = skin.pad((skin.of([names[0], knee]) & near | thigh) & ~tip, knee)
        elif knee in bones and bones.rig.body == "biped":
            pads[role.replace("Hand", "Elbow")] = skin.pad(
                skin.of(names[:2]) & ~tip & _nearer(at, bones, knee, names[0]), knee
            )
    hips = between_thighs({name: bone.joint for name, bone in bones.by_name.items()})
    thighs = [name for name in ("leftUpperLeg", "rightUpperLeg") if name.replace("Upper", "Lower") in bones]
    lap = skin.of(thighs) & (at[:, 1] > hips[1] - AROUND_THE_JOINT * size)
    unhanging = at[:, 1] > hips[1] - AROUND_THE_JOINT * size * (1 if bones.rig.body == "biped" else 2)
    pads["seat"] = skin.pad((skin.of([PELVIS, "hips"]) | lap) & unhanging, "hips")
    pads["trunk"] = skin.pad(skin.of(list(bones.chains["spine"].names)) & unhanging, bones.chest)
    pads["head"] = skin.pad(skin.of(["head", "jaw"]) & unhanging, "head")
    pads |= {name: skin.pad(skin.of([name]), name) for name in bones.chains["tail"].names}
    return {name: pad for name, pad in pads.items() if pad}


def _nearer(points: Floats, bones: Bones, name: str, other: str) -> Flags:
    return lengths(points - bones[name].joint) < lengths(points - bones[other].joint)


def floor_of(pads: Mapping[str, Pad], bones: Bones) -> float:
    """The height that the body stands on at rest."""
    return min((float(pads[leg.role].at_rest[:, 1].min()) for leg in bones.rig.legs if leg.role in pads), default=0.0)


def _bare_pad(bones: Bones, role: str) -> Pad:
    """Where a limb has no mesh: the joints of its sole, or its end."""
    rig, name = bones.rig, bones.of_limb(role)[-1]
    sole = [marker.placed(rig.rest) for leg in rig.legs if leg.role == role for marker in leg.sole]
    points = moved(bones.to_body, np.array(sole)) if sole else bones.ends[role][None]
    offsets = points - bones[name].joint
    return Pad((name,), np.vstack([offsets.T, np.ones(len(points))]), points, name, float(lengths(offsets).max()))


class _Skin:
    def __init__(self, bones: Bones, rest: RestPose) -> None:
        self.bones, self.names = bones, list(bones.by_name)
        self.carriers = rest.skeleton.nearest_above([bone.node for bone in bones.by_name.values()])
        self.mesh: Mesh | None = join(rest.body_meshes) if rest.has_mesh else None
        self.points, self.nodes, self.owners = np.zeros((0, 3)), np.zeros(0, np.intp), np.zeros(0, np.intp)
        if mesh := self.mesh:
            self.palette = bones.to_body @ rest.world[mesh.joint_nodes] @ mesh.inverse_binds
            self.points = moved(bones.to_body, mesh.blended(rest.world))
            self.nodes = mesh.joint_nodes[mesh.joints[np.arange(len(mesh.joints)), mesh.weights.argmax(axis=1)]]
            hanging = np.array([hint.cloth for hint in rest.hints])
            hanging[list(rest.model.springs.driven)] = True
            hanging[[bone.node for bone in bones.by_name.values()]] = False
            self.owners = np.where(mesh.weighted & ~hanging[self.nodes], self.carriers[self.nodes], -1)

    def of(self, names: list[str]) -> Flags:
        """The vertices that these bones carry."""
        return np.isin(self.owners, [self.names.index(name) for name in names if name in self.bones])

    def pad(self, chosen: Flags, centre: str) -> Pad | None:
        if self.mesh is None or not chosen.any():
            return None
        groups = [np.flatnonzero(chosen & (self.owners == owner)) for owner in np.unique(self.owners[chosen])]
        is_hand = len(groups) > 6  # the tip of each joint of a finger is enough
        picks = np.concatenate([group[outermost(self.points[group], coarse=is_hand)] for group in groups])
        terms = self._terms(self.mesh, picks)
        used = np.flatnonzero(terms[:, 3].max(axis=1) > FAINT)
        terms = terms[used] / np.maximum(terms[used, 3].sum(axis=0), FAINT)
        points = self.points[picks]
        radius = 1.3 * float(lengths(points - self.bones[centre].joint).max())
        return Pad(tuple(self.names[index] for index in used), terms.reshape(-1, len(picks)), points, centre, radius)

    def _terms(self, mesh: Mesh, picks: NDArray[np.intp]) -> Floats:
        """(bones, 4, points). The rest pose need not be the bind pose, so each bone has its own place for a vertex."""
        joints, weights = mesh.joints[picks], mesh.weights[picks]
        carriers = np.maximum(self.carriers[mesh.joint_nodes[joints]], 0)
        places = np.einsum("pkij,pj->pki", self.palette[joints], np.insert(mesh.positions[picks], 3, 1.0, axis=1))
        places[..., :3] -= np.array([bone.joint for bone in self.bones.by_name.values()])[carriers]
        terms = np.zeros((len(self.names), len(picks), 4))
        np.add.at(terms, (carriers, np.arange(len(picks))[:, None]), places * weights[..., None])
        return terms.mT
