"""Finding a body's `Bones`, by the shape of its skeleton where roles do not say enough."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats, across, angle_deg, cross, length, lengths, turn_between, unit
from rigproof.maths.axes import AXES, nearest_axis
from rigproof.maths.transforms import AHEAD, LEFT, UP, basis, moved
from rigproof.model import Marker
from rigproof.rig.bone_map.name_hints import is_twist_name
from rigproof.rig.bones import PELVIS, Bone, Bones, Chain, Twist, limb_roles, root_bone, shared_ancestors
from rigproof.rig.rest_pose import RestPose
from rigproof.rig.retarget import ROOT
from rigproof.rig.rig import Limb, Rig
from rigproof.rig.roles import FINGERS, SIDES

SQUARE_DEG = 20.0  # a facing this near an axis is that axis, and a trunk this near the vertical is upright
BENT_DEG = (10.0, 30.0)  # from a bend that may be an accident to one that shows the plane of the hinge
ON_THE_BONE = 0.15  # of a bone's length: a twist bone lies this near its line
TWIST_SHARES = (0.3, 0.8)  # the least and the most of a roll that one takes
PAW = 0.25  # of a leg: a quadruped's paw begins below this
LONG_BONE = 0.15  # of a leg: the least that a thigh or an upper arm drops
BIRD_LEG = 1.1  # a leg whose knee points backward walks this much longer than it stands, and never straight


def measure_bones(rig: Rig, rest: RestPose | None = None) -> Bones:
    """Of a biped or a quadruped. `rest` has its mesh and its spring bones, which matter if it is to be posed."""
    unkeyed = frozenset[int]() if rest is None else rest.model.springs.driven
    to_body = np.eye(4)
    to_body[:3, :3] = _heading(rig.basis @ rig.facing).T @ rig.basis
    layout = _Layout(rig, to_body)
    chains = layout.trunk(unkeyed)
    chest = ("hips", *chains["spine"].names)[-1]
    limbs = [limb for limb in rig.limbs if limb.can_be_posed and limb.role[:-4] in SIDES]
    limbs = [layout.whole(limb) if rig.body == "quadruped" and limb.bears_weight else limb for limb in limbs]
    for limb in limbs:
        layout.limb(limb, chest)
    twists = {name: twist for limb in limbs for name, twist in layout.twists(limb, unkeyed).items()}
    ends = {limb.role: layout.end(limb) for limb in limbs}
    birds = {limb.role: length(ends[limb.role] - layout.at[limb.hip]) for limb in limbs if layout.is_bird_leg(limb)}
    leg = min(BIRD_LEG * max(birds.values()), rig.leg_length) if birds and rig.body == "biped" else rig.leg_length
    strays = () if rest is None else layout.strays(rest)
    return Bones(rig, to_body, layout.bones, chains, ends, layout.bends, twists, strays, frozenset(birds), leg)


def _heading(facing: Floats) -> Floats:
    """The rotation about +Y that takes +Z to a facing."""
    level = across(unit(facing), UP)
    level = AHEAD if length(level) < 0.5 else unit(level)
    ahead = axis if angle_deg(level, axis := AXES[nearest_axis(level)]) < SQUARE_DEG else level
    return np.array([cross(UP, ahead), UP, ahead]).T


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
        top = (
            shared_ancestors(self.parents, arms) if arms else lineage(self.parents, hips if head is None else head)[:-1]
        )
        spine = [node for node in top if node not in above]
        neck = [] if head is None else [node for node in lineage(self.parents, head)[:-1] if node not in above + top]
        shoulders = self.at[arms or [hips if head is None else head]].mean(axis=0)
        low, high = (self._trunk_frame(pair, thighs, shoulders) for pair in (thighs, arms or thighs))
        pelvis = shared_ancestors(self.parents, [hips, *thighs])[-1:]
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
        if tail:  # it keeps its own curl, and points as the source's does
            low = turn_between(-low[:, 2], unit(self.at[tail[-1]] - self.at[tail[0]])) @ low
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
                while onward := [node for node in self.rig.skeleton.children[own[-1]] if node in self.rig.nodes]:
                    own.append(onward[0])  # a tail that hangs or curls comes forward again
                return [] if unkeyed & set(own) else own
        return []

    def strays(self, rest: RestPose) -> tuple[str, ...]:
        """Such as a toe or a hat on an IK handle, which would be left behind."""
        bones, names = dict(self.bones), list[str]()
        leading = {node for bone in bones.values() for node in lineage(self.parents, bone.node)}
        carriers = rest.skeleton.nearest_above([bone.node for bone in bones.values()])
        for node in self.rig.nodes:
            is_top = self.parents[node] in leading or self.parents[node] < 0
            if is_top and carriers[node] < 0 and node not in leading and len(own := rest.volume_of(rest.below(node))):
                centre = moved(self.to_body, own.centre)
                host = min(bones, key=lambda name: length(bones[name].joint - centre))
                names.append(self.add(f"stray.{len(names)}", node, host, bones[host].frame))
        for role in sorted({"leftHand", "rightHand"} & bones.keys()) if self.rig.body == "biped" else ():
            for node in self._palm(bones[role], rest):
                names.append(self.add(f"stray.{len(names)}", node, role, bones[role].frame))
        return tuple(names)

    def _palm(self, hand: Bone, rest: RestPose) -> list[int]:
        """Bones of a hand that hang from the forearm beside it."""
        taken, near = {bone.node for bone in self.bones.values()}, length(hand.joint - self.bones[hand.parent].joint)
        beside = [node for node in self.rig.skeleton.children[self.parents[hand.node]] if node not in taken]
        beside = [node for node in beside if node in self.rig.nodes and not rest.hints[node].helper]
        return [
            node
            for node in beside
            if length(self.at[node] - hand.joint) < ON_THE_BONE * near and rest.mass[rest.below(node)].any()
        ]

    def whole(self, leg: Limb) -> Limb:
        """A quadruped's leg from its thigh or upper arm, where the roles begin one bone lower: at the shin."""
        top, is_fore = self.parents[leg.hip], leg.role.endswith("Hand")
        if leg.knee is None or top in self.roles.values() or any(top == bone.node for bone in self.bones.values()):
            return leg
        _, rise, ahead = (self.at[leg.hip] - self.at[top]) @ self.upright
        bend = unit(self.at[leg.knee] - self.at[leg.hip]) - unit(self.end(leg) - self.at[leg.knee])
        fits = ahead < 0 if is_fore else ahead > 0 > bend @ self.upright[:, 2]
        if -rise < LONG_BONE * self.rig.leg_length or not fits:
            return leg
        return replace(leg, hip=top, knee=leg.hip, ankle=leg.knee, end=Marker(leg.knee))

    def is_bird_leg(self, limb: Limb) -> bool:
        ahead = self.bends[limb.role] @ self.upright[:, 2]
        return limb.bears_weight and bool(ahead > 0.5 if limb.role.endswith("Hand") else ahead < -0.5)

    def _paw(self, leg: Limb) -> int | None:
        """The first low joint beyond the hock or wrist."""
        line = lineage(self.parents, leg.sole[0].node)
        ankle = next(each.ankle for each in self.rig.legs if each.role == leg.role)
        if ankle is None or ankle not in line:
            return None
        heights = (self.at - self.at[line[-1]]) @ self.upright[:, 1]
        beyond = [node for node in line[line.index(ankle) :] if node != leg.ankle]
        return next((node for node in beyond if heights[node] < PAW * self.rig.leg_length), None)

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
        if self.rig.body == "quadruped" and limb.bears_weight:
            self.add(side + ("Paw" if is_arm else "Toes"), self._paw(limb), parent, last)
        elif not is_arm:
            self.add(side + "Toes", self.roles.get(side + "Toes"), parent, last)
        else:
            self._fingers(side, parent, last)

    def twists(self, limb: Limb, unkeyed: frozenset[int]) -> dict[str, Twist]:
        """Of bones that lie along a limb's own: near the trunk they roll less than it, near its end as the end does."""
        names, twists = limb_roles(limb.role), dict[str, Twist]()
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
                if node not in unkeyed and node in self.rig.nodes and (is_named or node in line):
                    towards = bone.parent if is_upper else onward
                    fraction = float(np.clip(1 - place if is_upper else place, *TWIST_SHARES))
                    if (name := self.add(f"{host}.{len(twists)}", node, host, bone.frame)) != host:
                        twists[name] = Twist(towards, fraction, unit(span), is_upper and node in line)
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
