"""The bones that carry a body's pose, each with the rotation that takes a T-pose to its rest pose.

Those rotations are built from where the joints are, so they hold for any bone roll and for any rest pose: T, A, arms
down, or a frame of a capture. A T-pose here stands on +Y, faces +Z and has its palms down.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats, across, angle_deg, cross, length, lengths, turn_between, unit
from rigproof.maths.axes import AXES, nearest_axis
from rigproof.maths.transforms import AHEAD, LEFT, UP, basis, moved
from rigproof.rig.bone_map.name_hints import is_twist_name
from rigproof.rig.retarget import ROOT
from rigproof.rig.rig import Limb, Rig
from rigproof.rig.roles import ARM, FINGERS, LEG, SIDES

PELVIS = "pelvis"  # a bone above the hips that the thighs hang from
SQUARE_DEG = 20.0  # a facing this near an axis is that axis, and a trunk this near the vertical is upright
BENT_DEG = (10.0, 30.0)  # from a bend that may be an accident to one that shows the plane of the hinge
ON_THE_BONE = 0.15  # of a bone's length: a twist bone lies this near its line
TWIST_SHARES = (0.3, 0.8)  # the least and the most of a roll that one takes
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
    shared = [node for node in _shared(parents, [hips, *ends]) if node != hips]
    heights = (rig.rest[:, :3, 3] - rig.legs[0].sole[0].placed(rig.rest)) @ rig.up
    low = [node for node in shared if node in rig.nodes and heights[node] < LOW_ROOT * heights[rig.legs[0].hip]]
    return next(iter(low + [node for node in reversed(shared) if node not in rig.nodes]), None)


def measure_bones(rig: Rig, unkeyed: frozenset[int] = frozenset()) -> Bones:
    """Of a biped or a quadruped. `unkeyed` are nodes that something else moves, such as spring bones."""
    to_body = np.eye(4)
    to_body[:3, :3] = _heading(rig.basis @ rig.facing).T @ rig.basis
    layout = _Layout(rig, to_body)
    chains = layout.trunk(unkeyed)
    chest = ("hips", *chains["spine"].names)[-1]
    limbs = [limb for limb in rig.limbs if limb.can_be_posed and limb.role[:-4] in SIDES]
    for limb in limbs:
        layout.limb(limb, chest)
    twists = {name: twist for limb in limbs for name, twist in layout.twists(limb, unkeyed).items()}
    return Bones(
        rig, to_body, layout.bones, chains, {limb.role: layout.end(limb) for limb in limbs}, layout.bends, twists
    )


def _heading(facing: Floats) -> Floats:
    """The rotation about +Y that takes +Z to a facing."""
    level = across(unit(facing), UP)
    level = AHEAD if length(level) < 0.5 else unit(level)
    ahead = axis if angle_deg(level, axis := AXES[nearest_axis(level)]) < SQUARE_DEG else level
    return np.array([cross(UP, ahead), UP, ahead]).T


def _shared(parents: Sequence[int], nodes: Sequence[int]) -> list[int]:
    """The nodes that all of these hang from or are, from the top down."""
    lines = [lineage(parents, node) for node in nodes]
    return [node for node in lines[0] if all(node in line for line in lines[1:])]


def _onto(first: Floats, second: Floats, new_first: Floats, new_second: Floats) -> Floats:
    """The rotation that takes one direction onto another, and a second one as near to another as it can."""
    return basis(new_first, new_second) @ basis(first, second).T


class _Layout:
    def __init__(self, rig: Rig, to_body: Floats) -> None:
        self.rig, self.roles, self.parents, self.to_body = rig, rig.roles, rig.skeleton.parents, to_body
        self.at, self.bones = moved(to_body, rig.rest[:, :3, 3]), dict[str, Bone]()
        self.bends: dict[str, Floats] = {}
        self.upright = to_body[:3, :3] @ rig.axes.T * rig.metre
        self.hips = self.roles.get("hips", self.parents[rig.legs[0].hip])

    def add(self, name: str, node: int | None, parent: str, frame: Floats) -> str:
        """Returns the parent for the next bone."""
        if node is None or any(node == bone.node for bone in self.bones.values()):
            return parent
        self.bones[name] = Bone(node, parent, self.at[node], frame)
        return name

    def end(self, limb: Limb) -> Floats:
        return moved(self.to_body, limb.end.placed(self.rig.rest))

    def trunk(self, unkeyed: frozenset[int]) -> dict[str, Chain]:
        rig, hips, head = self.rig, self.hips, self.roles.get("head")
        thighs, arms = (self._pair(part) for part in ("UpperLeg", "UpperArm"))
        above = lineage(self.parents, hips)
        top = _shared(self.parents, arms) if arms else lineage(self.parents, hips if head is None else head)[:-1]
        spine = [node for node in top if node not in above]
        neck = [] if head is None else [node for node in lineage(self.parents, head)[:-1] if node not in above + top]
        shoulders = self.at[arms or [hips if head is None else head]].mean(axis=0)
        low, high = (self._trunk_frame(pair, thighs, shoulders) for pair in (thighs, arms or thighs))
        pelvis = _shared(self.parents, [hips, *thighs])[-1:]
        parent = ROOT
        if pelvis not in ([], [hips], [root_bone(rig)]) and pelvis[0] in rig.nodes:
            parent = self.add(PELVIS, pelvis[0], ROOT, low)
        self.add("hips", hips, parent, low)
        chains = {"spine": self._chain("spine", spine, "hips", shoulders, high)}
        chest = ("hips", *chains["spine"].names)[-1]
        chains["neck"] = self._chain("neck", neck, chest, shoulders if head is None else self.at[head], high)
        self.add("head", head, (chest, *chains["neck"].names)[-1], high)
        self.add(
            "jaw", self.roles.get("jaw") if rig.body == "quadruped" and "head" in self.bones else None, "head", high
        )
        tail = self._tail(unkeyed) if rig.body == "quadruped" else []
        return chains | {"tail": self._chain("tail", tail, "hips", None, low)}

    def _pair(self, part: str) -> list[int]:
        nodes = [self.roles[side + part] for side in SIDES if side + part in self.roles]
        return nodes if len(nodes) == 2 else []

    def _trunk_frame(self, pair: list[int], thighs: list[int], shoulders: Floats) -> Floats:
        """The curves of a standing spine are the body's own, and are kept. A lean or a twist is a pose."""
        if self.rig.body != "biped" or not thighs:
            return self.upright
        left, rise = self.at[pair[0]] - self.at[pair[1]], shoulders - self.at[thighs].mean(axis=0)
        stands = self.rig.floor is not None or angle_deg(rise, self.upright[:, 1]) < SQUARE_DEG
        return _onto(UP, LEFT, self.upright[:, 1] if stands else rise, left if left.any() else self.upright[:, 0])

    def _chain(self, kind: str, nodes: list[int], parent: str, end: Floats | None, frame: Floats) -> Chain:
        """With no `end`, the last bone is taken to be as long as the mean."""
        names = tuple(f"{kind}.{index}" for index in range(len(nodes)))
        for name, node in zip(names, nodes, strict=True):
            parent = self.add(name, node, parent, frame)
        if not nodes:
            return Chain((), np.zeros(0))
        spans = lengths(np.diff(self.at[nodes], axis=0))
        spans = np.append(spans, spans.sum() / max(len(spans), 1) if end is None else length(end - self.at[nodes[-1]]))
        spans += 1e-9
        return Chain(names, (spans.cumsum() - spans / 2) / spans.sum())

    def _tail(self, unkeyed: frozenset[int]) -> list[int]:
        """The line of bones with no role that reaches farthest behind the hips."""
        posed = {node for each in self.roles.values() for node in lineage(self.parents, each)}
        trunk = {self.bones[name].node for name in (PELVIS, "hips") if name in self.bones}
        behind = (self.at[self.hips] - self.at) @ self.upright[:, 2]
        for tip in sorted(self.rig.nodes, key=lambda node: -behind[node]):
            line = lineage(self.parents, tip)
            own = [node for node in line if node not in posed]
            if len(own) > 1 and behind[tip] > 0 and self.parents[own[0]] in trunk:
                return [] if unkeyed & set(own) else own
        return []

    def limb(self, limb: Limb, chest: str) -> None:
        side, is_arm, parent = limb.role[:-4], limb.role.endswith("Hand"), "hips"
        if is_arm:
            line = lineage(self.parents, limb.hip)[:-1]
            top = self.bones[chest]
            collar = self.roles.get(side + "Shoulder", line[-1] if top.node in line[:-1] else None)
            parent = self.add(side + "Shoulder", collar, chest, top.frame)
        upper, lower, last = self._limb_frames(limb, self.bones[parent].frame)
        for name, node, frame in zip(
            limb_roles(limb.role), (limb.hip, limb.knee, limb.ankle), (upper, lower, last), strict=True
        ):
            parent = self.add(name, node, parent, frame)
        if not is_arm:
            self.add(side + "Toes", self.roles.get(side + "Toes"), parent, last)
        elif not limb.bears_weight:
            self._fingers(side, parent, last)

    def twists(self, limb: Limb, unkeyed: frozenset[int]) -> dict[str, Twist]:
        """Of bones that lie along a limb's own: near the trunk they roll less than it, near its end as the end does."""
        names, twists = limb_roles(limb.role), {}
        for host, onward in pairwise(names) if all(name in self.bones for name in names) else ():
            bone, span = self.bones[host], self.bones[onward].joint - self.bones[host].joint
            line, is_upper = lineage(self.parents, self.bones[onward].node), host == names[0]
            nodes = list(self.rig.skeleton.children[bone.node])
            for node in nodes:
                place = float((self.at[node] - bone.joint) @ span / max(span @ span, 1e-18))
                astray = length(self.at[node] - bone.joint - place * span)
                if node == line[-1] or not -0.05 < place < 1.05 or astray > ON_THE_BONE * length(span):
                    continue
                nodes += self.rig.skeleton.children[node]
                is_named = is_twist_name(self.rig.skeleton.names[node])
                if node not in unkeyed and node in self.rig.nodes and (is_named or (node in line and not is_upper)):
                    towards = bone.parent if is_upper else onward
                    fraction = float(np.clip(1 - place if is_upper else place, *TWIST_SHARES))
                    if (name := self.add(f"{host}.{len(twists)}", node, host, bone.frame)) != host:
                        twists[name] = Twist(towards, fraction, unit(span))
        return twists

    def _limb_frames(self, limb: Limb, girdle: Floats) -> tuple[Floats, Floats, Floats]:
        side, is_arm = limb.role[:-4], not limb.bears_weight and limb.role.endswith("Hand")
        along, usual = (LEFT * (1 if side == "left" else -1), -AHEAD) if is_arm else (-UP, AHEAD)
        hip, end = self.at[limb.hip], self.end(limb)
        first, second = (end - hip,) * 2 if limb.knee is None else (self.at[limb.knee] - hip, end - self.at[limb.knee])
        first, second = unit(first), unit(second)
        upper = turn_between(girdle @ along, first) @ girdle
        if self.rig.body == "biped":
            shown = unit(across(first - second, first))
            shown *= -1 if shown @ upper @ usual < -0.5 else 1  # a knee that points backward keeps the thigh's front
            sure = np.interp(angle_deg(first, second), BENT_DEG, (0.0, 1.0))
            upper = _onto(along, usual, first, sure * shown + (1 - sure) * upper @ usual)
        bent = angle_deg(first, second) > BENT_DEG[0 if self.rig.body == "quadruped" else 1]
        usual = -usual if limb.bears_weight and limb.role.endswith("Hand") else usual
        self.bends[limb.role] = unit(first - second) if bent else upper @ usual
        lower = turn_between(first, second) @ upper
        return upper, lower, self._hand(side, limb, lower, along) if is_arm else self._foot(limb)

    def _foot(self, leg: Limb) -> Floats:
        """It is taken to be flat on the ground, and to point at its toes."""
        up = self.upright[:, 1]
        if leg.ankle is None or self.rig.body != "biped":
            return self.upright
        toes = across(self.at[leg.sole[0].node] - self.at[leg.ankle], up)
        points_ahead = toes @ self.upright[:, 2] > 0.03 * self.rig.leg_length
        return _onto(UP, AHEAD, up, toes) if points_ahead else self.upright

    def _hand(self, side: str, arm: Limb, forearm: Floats, along: Floats) -> Floats:
        """By its knuckles. With too few of them it is taken to go on from the forearm."""
        names = [side + joints[0] for finger, joints in FINGERS.items() if finger != "Thumb"]
        knuckles = self.at[[self.roles[name] for name in names if name in self.roles]]
        if arm.ankle is None or len(knuckles) < 2:
            return forearm
        reach, spread = knuckles.mean(axis=0) - self.at[arm.ankle], knuckles[0] - knuckles[-1]
        return _onto(along, AHEAD, reach, spread) if length(cross(reach, spread)) > 0.05 * reach @ reach else forearm

    def _fingers(self, side: str, hand: str, palm: Floats) -> None:
        along = LEFT * (1 if side == "left" else -1)
        for finger, joints in FINGERS.items():
            names = [side + joint for joint in joints if side + joint in self.roles]
            parent, frame = hand, palm
            own = unit(along + AHEAD) if finger == "Thumb" else along
            for name, onward in pairwise([*names, ""]):
                if onward and (bone := unit(self.at[self.roles[onward]] - self.at[self.roles[name]])).any():
                    frame = turn_between(frame @ own, bone) @ frame
                parent = self.add(name, self.roles[name], parent, frame)
