"""A character's joint limits, and its trunk's help in a long reach, by the whole-body solver.

The solver works on a stick figure of the character, whose nodes all have the file's own axes. So bone roll, scale and
twist bones play no part here, and the result is points and rotations in the file's space.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rigproof.kinematics import Ball, Body, BodyPose, Hinge, Reach
from rigproof.kinematics.hierarchy import lineage
from rigproof.kinematics.two_bone_core import place_limb
from rigproof.kinematics.whole_body.joints import Joint
from rigproof.maths import vectors as v
from rigproof.maths.transforms import plain
from rigproof.maths.vectors import IDENTITY, ZERO, Quat, Vec
from rigproof.rig.rig import Limb, Rig

MOST_BEND = math.radians(155)  # of a knee or an elbow
ANKLE = math.radians(30)  # a lifted foot turns with its shin once that has swung this far
THIGH_LEAN, THIGH_SWING, THIGH_TWIST = map(math.radians, (35, 90, 60))  # so 125° forward and 55° back
ARM_SWING, ARM_TWIST = map(math.radians, (115, 150))
ARM_CENTRE = (1.0, -0.2, 0.6)  # the middle of a shoulder's range: outward, up and forward
SPARE = math.radians(25)  # a rest pose is always this far inside its limits: a frog sits with its legs folded
TRUNK_SWING, TRUNK_TWIST = map(math.radians, (45, 40))  # shared among the spine's bones
TRUNK_STIFFNESS = 4.0  # against a limb's 1, so that an arm does all that it can
IN_LINE = math.radians(1)  # a limb that ends this near to the line to its goal points at it


class Aim(NamedTuple):
    end: Vec
    pole: Vec  # the way that the knee or elbow points


class _Stick(NamedTuple):
    """A limb of the figure. With no rotation it is straight, and lies along the middle of its cone."""

    node: int  # its root; the knee and the end follow
    root: Vec
    lengths: tuple[float, float]
    centre: Vec
    hinge: Vec


class JointLimits:
    """Points are where they would be with the hips at rest."""

    def __init__(self, rig: Rig, limbs: Sequence[Limb]) -> None:
        self._rig, self._at = rig, [plain(place) for place in rig.rest[:, :3, 3]]
        self.spine = _spine(rig, limbs)  # the file's nodes, from the hips up
        self._parents, self._offsets, self._joints = [-1], [ZERO], dict[int, Joint]()
        self._origins = [ZERO, *(self._at[node] for node in self.spine)]
        for above, origin in enumerate(self._origins[1:]):
            twist = TRUNK_TWIST / len(self.spine)
            joint = Ball(plain(rig.up), TRUNK_SWING / len(self.spine), (-twist, twist), stiffness=TRUNK_STIFFNESS)
            self._add(above, v.sub(origin, self._origins[above]), joint)
        self._sticks = {limb: self._add_limb(limb) for limb in limbs if limb.middle}
        self._body = Body(self._parents, self._offsets, self._joints) if self._sticks else None

    def solve(self, aims: Mapping[Limb, Aim]) -> tuple[list[Quat], dict[Limb, Aim]]:
        """The turn of each bone of `spine`, after those below it, and the aims that the limbs can then meet."""
        own = [limb for limb in aims if limb in self._sticks]
        arms = [limb for limb in own if not limb.bears_weight]
        turns, allowed = [IDENTITY] * len(self.spine), dict(aims)
        for group in filter(None, [arms, *([limb] for limb in own if limb.bears_weight)]):
            pose = self._solved({limb: aims[limb] for limb in group})
            if pose is None:
                continue
            rotations = [tuple(each) for each in pose.rotations.tolist()]
            allowed |= {limb: self._aim_in(pose, rotations, self._sticks[limb], aims[limb].end) for limb in group}
            if group is arms:
                turns = rotations[1 : 1 + len(self.spine)]
        return turns, allowed

    def _solved(self, aims: Mapping[Limb, Aim]) -> BodyPose | None:
        """It starts from two-bone IK, so the pose depends on the aims alone. None where that needs no help."""
        assert self._body
        rotations, sticks = [IDENTITY] * len(self._parents), [self._sticks[limb] for limb in aims]
        for stick, aim in zip(sticks, aims.values(), strict=True):
            rotations[stick.node : stick.node + 2] = _two_bone(stick, aim)
        start, ends = self._body.pose(rotations), [aim.end for aim in aims.values()]
        misses = (math.dist(start.points[stick.node + 2], end) for stick, end in zip(sticks, ends, strict=True))
        if max(misses) < 1e-6 * self._rig.extent:
            return None
        goals = [Reach(stick.node + 2, end) for stick, end in zip(sticks, ends, strict=True)]
        return self._body.solve(goals, previous=start)

    def _aim_in(self, pose: BodyPose, rotations: Sequence[Quat], stick: _Stick, goal: Vec) -> Aim:
        root, _, end = (plain(point) for point in pose.points[stick.node : stick.node + 3])
        hinge = stick.hinge
        for node in reversed(lineage(self._parents, stick.node)):
            hinge = v.rotate(rotations[node], hinge)
        reach, wanted = v.sub(end, root), v.sub(goal, root)
        stretched = v.length(wanted) > sum(stick.lengths) and v.angle_between(reach, wanted) < IN_LINE
        return Aim(goal if stretched else end, v.cross(reach, hinge))

    def _add(self, parent: int, offset: Vec, joint: Joint | None = None) -> int:
        if joint:
            self._joints[len(self._parents)] = joint
        self._parents.append(parent)
        self._offsets.append(offset)
        return len(self._parents) - 1

    def _add_limb(self, limb: Limb) -> _Stick:
        rig, root, knee = self._rig, self._at[limb.hip], self._at[limb.nodes[limb.middle or 0]]
        end, upper = plain(limb.end.placed(rig.rest)), v.unit(v.sub(knee, root))
        side = v.side_of(upper, plain(rig.rest[limb.hip, :3, :3] @ limb.bend))
        centre, swing, twist = _cone(rig, limb, upper, side)
        hinge = v.rotate(v.between(upper, centre), v.cross(side, upper))
        lengths = v.distance(root, knee), v.distance(knee, end)
        above = len(set(self.spine).intersection(lineage(rig.skeleton.parents, limb.hip)))
        ball = Ball(centre, min(max(swing, v.angle_between(upper, centre) + SPARE), math.pi), (-twist, twist))
        bend = min(max(MOST_BEND, v.angle_between(upper, v.sub(end, knee)) + SPARE), math.pi)
        node = self._add(above, v.sub(root, self._origins[above]), ball)
        self._add(node, v.scale(centre, lengths[0]), Hinge(hinge, 0.0, bend))
        self._add(node + 1, v.scale(centre, lengths[1]))
        return _Stick(node, root, lengths, centre, hinge)


def ankle_turn(rested_shin: Vec, shin: Vec) -> Vec:
    """The least that a foot must turn from its rest, as a rotation vector, to stay within its ankle's range."""
    swing = v.to_rotation_vector(v.between(v.unit(rested_shin), v.unit(shin)))
    return v.scale(v.unit(swing), max(v.length(swing) - ANKLE, 0.0))


def _spine(rig: Rig, limbs: Sequence[Limb]) -> list[int]:
    """The bones of the trunk that carry an arm and no leg."""
    arms, legs = set[int](), set[int]()
    for limb in limbs:
        (legs if limb.bears_weight else arms).update(lineage(rig.skeleton.parents, limb.hip))
    bones = {rig.roles.get(role) for role in ("spine", "chest", "upperChest")} & (arms - legs)
    return [node for node in rig.skeleton.order if node in bones]


def _cone(rig: Rig, limb: Limb, upper: Vec, side: Vec) -> tuple[Vec, float, float]:
    """The middle of the root joint's range, its half angle, and how far the limb twists either way."""
    if limb.bears_weight:
        lean = THIGH_LEAN if rig.body == "biped" else 0.0
        return v.along(v.scale(upper, math.cos(lean)), side, math.sin(lean)), THIGH_SWING, THIGH_TWIST
    across = (rig.rest[limb.hip, :3, 3] - rig.rest[rig.roles.get("hips", 0), :3, 3]) @ rig.axes[0]
    outward, up, forward = ARM_CENTRE  # by where it is and not by its name, since a file may be mirrored
    return v.unit(plain((math.copysign(outward, across), up, forward) @ rig.axes)), ARM_SWING, ARM_TWIST


def _two_bone(stick: _Stick, aim: Aim) -> tuple[Quat, Quat]:
    """The rotations of a stick's root and knee, limits aside."""
    middle, end, _, plane = place_limb(stick.root, aim.end, aim.pole, *stick.lengths, max_extension=1.0, min_fold=0.0)
    upper = v.unit(v.sub(middle, stick.root))
    root = v.align(stick.centre, stick.hinge, upper, v.cross(plane.bend, plane.axis))
    return root, v.from_axis_angle(stick.hinge, v.angle_between(upper, v.sub(end, middle)))
