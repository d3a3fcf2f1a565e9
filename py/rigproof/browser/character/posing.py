"""A character posed by its targets. The pose depends on them alone, so they are all that undo and a link keep."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rigproof.browser.character.joint_limits import Aim, JointLimits, ankle_turn
from rigproof.kinematics.hierarchy import lineage
from rigproof.kinematics.two_bone_core import place_limb
from rigproof.maths import vectors
from rigproof.maths.arrays import Floats, unit
from rigproof.maths.transforms import plain
from rigproof.maths.vectors import IDENTITY, Quat, Vec
from rigproof.model import Marker
from rigproof.rig.pose import into, look, place_loose_end, reach
from rigproof.rig.rig import Limb, Rig
from rigproof.rig.roles import ARM, LEG, SIDES

STATUSES = ("planted", "reached", "short", "limit")
MET = 1e-3  # of the character's size: nearer than this, a target counts as reached
GROUNDED = 0.01  # of its size: a foot that is lifted less than this stays on the floor
FOOT_FREED = 0.08  # of its size: lifted this far, a foot no longer has to stay level with the floor
LOWEST_HIPS = 0.22  # of a leg's height at rest: what is left of it in the deepest crouch
GAZE_DISTANCE = 0.35  # of its size, from the eyes
PROJECTIONS = 200  # rounds; two legs settle in a few, and four straight ones slowly


class Handle(NamedTuple):
    target: Floats
    end: Floats  # by forward kinematics of the pose
    residual: float
    status: str
    anchor: Floats | None = None  # of a gaze or an aim: where its line starts

    @classmethod
    def between(cls, target: Floats, end: Floats, status: str, anchor: Floats | None = None) -> "Handle":
        return cls(target, end, math.dist(target, end), status, anchor)


@dataclass(frozen=True, eq=False)
class Pose:
    translations: Floats  # local, of every node
    rotations: Floats
    scales: Floats
    handles: dict[str, Handle]
    prop: Floats | None = None  # the world matrix of what it holds


class Poser:
    """A foot holds its place until it is dragged. A hand and the gaze follow the body until they are."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self._at, self._near = rig, rig.rest[:, :3, 3], MET * rig.extent
        named = {limb.role: limb for limb in rig.limbs if limb.can_be_posed}
        tops = {side + parts[-1]: side + parts[0] for parts in (ARM, LEG) for side in SIDES}
        self.limbs = [named[role] for role, top in tops.items() if role in named and top in rig.roles]
        self._ends = {limb: limb.end.placed(rig.rest) for limb in self.limbs}
        self._grips = {limb: limb.paw.placed(rig.rest) - end for limb, end in self._ends.items()}  # end to handle
        self._carriers = _carriers(rig, self.limbs)
        self._limits = JointLimits(rig, self.limbs)

    def labels(self) -> dict[str, str]:
        parts = {"Hand": "forepaw", "Foot": "hind paw"} if self._rig.body == "quadruped" else {}
        named = ((limb.role, limb.role[:-4], limb.role[-4:]) for limb in self.limbs)
        labels = {role: f"{side} {parts.get(part, part)}".capitalize() for role, side, part in named}
        return labels | ({"hips": "Hips"} if self._carriers else {}) | ({"gaze": "Gaze"} if self._rig.neck else {})

    def moving_nodes(self) -> list[int]:
        loose = (limb.ankle for limb in self.limbs if limb.loose and limb.ankle is not None)
        trunk = *self._carriers, *self._limits.spine, *self._rig.neck
        return sorted({*trunk, *(node for limb in self.limbs for node in limb.nodes), *loose})

    def pose(self, dragged: Mapping[str, Sequence[float]]) -> Pose:
        rig, skeleton = self._rig, self._rig.skeleton
        asked = {name: np.array(point, dtype=np.float64) for name, point in dragged.items()}
        pose = Pose(skeleton.translations.copy(), skeleton.rotations.copy(), skeleton.scales, {})
        footholds = {limb: self._foothold(limb, asked.get(limb.role)) for limb in self.limbs if limb.bears_weight}
        hips = self._at[rig.roles.get("hips", 0)]
        shift = self._within_reach(asked["hips"] - hips, footholds) if "hips" in asked else np.zeros(3)
        for node in self._carriers:
            parent = skeleton.parents[node]
            pose.translations[node] += shift if parent < 0 else into(rig.rest[parent, :3, :3], shift)
        goals = {limb: asked[limb.role] for limb in self.limbs if limb.role in asked} | footholds
        grips = self._place_limbs(pose, goals, shift)
        if "gaze" in asked:
            look(rig, pose, asked["gaze"])
        world = skeleton.world(pose.translations, pose.rotations)
        for limb in self.limbs:
            end = limb.end.placed(world)
            place_loose_end(rig, pose, limb, end, world=world)
            pose.handles[limb.role] = self._handle(world, limb, goals.get(limb, end + grips[limb]), grips[limb])
        if self._carriers:
            pose.handles["hips"] = self._limited(asked.get("hips", hips), world[rig.roles["hips"], :3, 3])
        if rig.eye:
            pose.handles["gaze"] = self._sight(world, rig.eye, asked.get("gaze"))
        return pose

    def _place_limbs(self, pose: Pose, goals: Mapping[Limb, Floats], shift: Floats) -> dict[Limb, Floats]:
        """Poses the trunk and the limbs that have goals. Returns the offset from each limb's end to its handle."""
        ankles = {limb: self._ankle(limb, goal, shift) for limb, goal in goals.items()}
        grips = self._grips | {limb: np.array(vectors.rotate(ankles[limb], plain(self._grips[limb]))) for limb in goals}
        ends = {limb: goal - grips[limb] - shift for limb, goal in goals.items()}
        aims = {limb: Aim(plain(end), self._pole(limb, end)) for limb, end in ends.items()}
        free = {limb: aim for limb, aim in aims.items() if not self._is_planted(limb, goals[limb])}
        turns, allowed = self._limits.solve(free)
        for node, turn in zip(self._limits.spine, turns, strict=True):
            self._turn(pose, node, turn, self._rig.rest)
        leans = any(turn != IDENTITY for turn in turns)
        for limb, (end, pole) in (aims | allowed).items():
            if leans or math.dist(end, self._ends[limb]) > 1e-9 * self._rig.extent:
                reach(self._rig, pose, limb, end + shift, pole, max_extension=1.0)
        feet = [limb for limb in allowed if _has_ankle(limb)]
        world = self._rig.skeleton.world(pose.translations, pose.rotations) if feet else self._rig.rest
        for limb in feet:
            assert limb.ankle is not None
            same_end = limb.paw != limb.end or allowed[limb] == aims[limb]  # a paw has been placed for this turn
            self._turn(pose, limb.ankle, ankles[limb] if same_end else self._ankle_in(world, limb, goals[limb]), world)
        return grips

    def _ankle(self, limb: Limb, goal: Floats, shift: Floats) -> Quat:
        """How a foot turns from its rest, so as not to fold into the shin that two-bone IK would give it."""
        if not _has_ankle(limb) or self._is_planted(limb, goal):
            return IDENTITY
        root, knee, end = self._at[limb.hip], self._at[limb.nodes[limb.middle or 0]], goal - self._grips[limb] - shift
        lengths = math.dist(root, knee), math.dist(knee, self._ends[limb])
        placed = place_limb(plain(root), plain(end), self._pole(limb, end), *lengths)
        return self._ankle_for(limb, vectors.sub(placed.end, placed.middle), goal)

    def _ankle_in(self, world: Floats, limb: Limb, goal: Floats) -> Quat:
        return self._ankle_for(limb, plain(limb.end.placed(world) - world[limb.nodes[limb.middle or 0], :3, 3]), goal)

    def _ankle_for(self, limb: Limb, shin: Vec, goal: Floats) -> Quat:
        turn = ankle_turn(plain(self._ends[limb] - self._at[limb.nodes[limb.middle or 0]]), shin)
        freed = min(self._lift(limb, goal) / (FOOT_FREED * self._rig.extent), 1.0)
        return vectors.from_rotation_vector(vectors.scale(turn, freed))

    def _turn(self, pose: Pose, node: int, turn: Quat, world: Floats) -> None:
        """`turn` is about the file's axes, with the node's parent as it is in `world`."""
        parent = self._rig.skeleton.parents[node]
        above = np.eye(3) if parent < 0 else world[parent, :3, :3]
        axis = vectors.unit(plain(into(above, np.array(turn[:3])) * np.sign(np.linalg.det(above))))
        local = (*vectors.scale(axis, vectors.length(turn[:3])), turn[3])
        pose.rotations[node] = vectors.multiply(local, tuple(pose.rotations[node].tolist()))

    def _is_planted(self, limb: Limb, goal: Floats) -> bool:
        return limb.bears_weight and self._lift(limb, goal) <= self._near

    def _foothold(self, limb: Limb, asked: Floats | None) -> Floats:
        """Never below the floor."""
        if asked is None:
            return self._ends[limb] + self._grips[limb]
        lift = self._lift(limb, asked)
        return asked if lift > GROUNDED * self._rig.extent else asked - lift * self._rig.up

    def _lift(self, limb: Limb, point: Floats) -> float:
        return float((point - self._ends[limb] - self._grips[limb]) @ self._rig.up)

    def _within_reach(self, wanted: Floats, footholds: Mapping[Limb, Floats]) -> Floats:
        """The hips' offset nearest to `wanted` that lifts no planted foot. Each leg allows a sphere of offsets."""
        balls, floor, up = [], -math.inf, plain(self._rig.up)
        for limb, foothold in footholds.items():
            root = self._at[limb.hip]
            centre, radius = plain(foothold - self._grips[limb] - root), self._span(limb)
            if self._lift(limb, foothold) <= self._near and vectors.length(centre) <= radius + self._near:
                balls.append((centre, radius))
                crouch = (1 - LOWEST_HIPS) * vectors.dot(centre, up) if limb.middle else 0.0
                floor = max(floor, min(crouch, 0.0))
        shift = plain(wanted)
        for _ in range(PROJECTIONS):
            before = shift = vectors.along(shift, up, max(floor - vectors.dot(shift, up), 0.0))
            for centre, radius in balls:
                if (away := vectors.distance(shift, centre)) > radius:
                    shift = vectors.lerp(centre, shift, radius / away)
            if vectors.distance(before, shift) <= 1e-3 * self._near:
                break
        return np.array(shift)

    def _span(self, limb: Limb) -> float:
        knee = self._at[limb.nodes[limb.middle or 0]]
        return math.dist(self._at[limb.hip], knee) + math.dist(knee, self._ends[limb])

    def _pole(self, limb: Limb, goal: Floats) -> Vec:
        """The bend at rest, swung along with the limb. An elbow also sinks as its arm leaves the rest pose."""
        root, bend = self._at[limb.hip], self._rig.rest[limb.hip, :3, :3] @ limb.bend
        rested = vectors.unit(plain(self._ends[limb] - root))
        now = vectors.unit(plain(goal - root), rested)
        carried = vectors.rotate(vectors.between(rested, now), vectors.side_of(rested, plain(bend)))
        return vectors.along(carried, plain(self._rig.up), 0.0 if limb.bears_weight else -0.6 * math.dist(rested, now))

    def _handle(self, world: Floats, limb: Limb, goal: Floats, grip: Floats) -> Handle:
        root, end = world[limb.hip, :3, 3], limb.end.placed(world)
        if math.dist(end + grip, goal) <= self._near:
            status = "planted" if self._is_planted(limb, goal) else "reached"
        else:
            straight = math.dist(root, end) > self._span(limb) - self._near
            status = "short" if straight and math.dist(root, goal - grip) > self._span(limb) else "limit"
        return Handle.between(goal, end + grip, status)

    def _sight(self, world: Floats, eye: Marker, target: Floats | None) -> Handle:
        """Its end is the point on the line of sight that is as far away as the target."""
        rig, start = self._rig, eye.placed(world)
        ahead = unit(world[eye.node, :3, :3] @ into(rig.rest[eye.node, :3, :3], rig.facing))
        target = start + ahead * GAZE_DISTANCE * rig.extent if target is None else target
        return self._limited(target, start + ahead * math.dist(start, target), start)

    def _limited(self, target: Floats, end: Floats, anchor: Floats | None = None) -> Handle:
        return Handle.between(target, end, "reached" if math.dist(end, target) <= self._near else "limit", anchor)


def _has_ankle(limb: Limb) -> bool:
    return limb.bears_weight and bool(limb.middle) and (limb.attached or limb.loose)


def _carriers(rig: Rig, limbs: Sequence[Limb]) -> list[int]:
    """The nodes that move the whole body. In many rigs the legs are siblings of the hips, and not their children."""
    if "hips" not in rig.roles:
        return []
    parts = [rig.roles["hips"], rig.roles.get("head"), *(limb.hip for limb in limbs)]
    lines = [lineage(rig.skeleton.parents, node) for node in parts if node is not None]
    shared = [level[0] for level in zip(*lines, strict=False) if len(set(level)) == 1]
    return shared[-1:] or sorted({line[0] for line in lines})
