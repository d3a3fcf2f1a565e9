"""Springs and colliders, stepped as the VRMC_springBone specification describes.

Each joint's result is a delta: the rigid transform from where it would be with no springs to where it has swung.
Its descendants share that delta, so no step walks the skeleton. Several motions are stepped as one batch, and so are
all the joints at the same depth in their chains.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rigproof.maths.arrays import Floats, dots, lengths, turn_between, units
from rigproof.maths.graph import Ints
from rigproof.maths.transforms import moved_each
from rigproof.model import Skeleton
from rigproof.model.springs import OPEN_END_M, Collider, SpringChain, SpringJoint, Springs

STEPS_PER_S = 60.0  # drag is given per step, so the outcome depends on the rate


@dataclass(frozen=True)
class Bone:
    """A joint that swings, and its tail, in the local space of `end_node`."""

    joint: SpringJoint
    chain: SpringChain
    end_node: int
    end: tuple[float, ...] = (0.0, 0.0, 0.0)


def bones_of(springs: Springs, skeleton: Skeleton) -> list[Bone]:
    bones = []
    for chain in springs.chains:
        bones += [Bone(upper, chain, lower.node) for upper, lower in pairwise(chain.joints)]
        if chain.open_ended:
            last = chain.joints[-1]
            bones.append(Bone(last, chain, last.node, tuple(OPEN_END_M * units(skeleton.translations[last.node]))))
    return bones


@dataclass(frozen=True, eq=False)
class Swung:
    """One motion with its springs simulated."""

    unsprung: Floats  # (frames, nodes, 4, 4)
    deltas: Floats  # (frames, bones + 1, 4, 4); the last is the identity
    carriers: Ints  # (nodes,), into the deltas

    def world(self, frame: int) -> Floats:
        return np.asarray(self.deltas[frame, self.carriers] @ self.unsprung[frame])


def swing(skeleton: Skeleton, springs: Springs, motions: Sequence[Floats]) -> list[Swung]:
    """Each motion is world matrices, (frames, nodes, 4, 4), with the springs' own joints at their rest rotations."""
    simulation = Simulation(skeleton, springs, np.stack([motion[0] for motion in motions]))
    results = [np.empty((len(motion), len(simulation.bones) + 1, 4, 4)) for motion in motions]
    for frame in range(max(map(len, motions))):
        deltas = simulation.step(np.stack([motion[min(frame, len(motion) - 1)] for motion in motions]))
        for result, delta in zip(results, deltas, strict=True):
            result[frame : frame + 1] = delta
    return [Swung(motion, result, simulation.carriers) for motion, result in zip(motions, results, strict=True)]


class Simulation:
    """`swing`, one step at a time. Poses are world matrices, (motions, nodes, 4, 4)."""

    def __init__(self, skeleton: Skeleton, springs: Springs, start: Floats) -> None:
        bones = self.bones = bones_of(springs, skeleton)
        self.carriers = skeleton.nearest_above([bone.joint.node for bone in bones])
        tiers = _tiers(bones, skeleton, springs)
        self._tiers = [_Tier(bones, chosen, skeleton, springs, self.carriers, start) for chosen in tiers]

    def step(self, world: Floats) -> Floats:
        """The deltas, (motions, bones + 1, 4, 4)."""
        deltas = np.tile(np.eye(4), (len(world), len(self.bones) + 1, 1, 1))
        for tier in self._tiers:
            tier.step(world, deltas)
        return deltas


def _tiers(bones: list[Bone], skeleton: Skeleton, springs: Springs) -> list[list[int]]:
    """A bone comes after the bones above it, and after those that carry its colliders."""
    by_node = {bone.joint.node: bone for bone in bones}
    plain, full = {-1: 0}, {-1: 0}
    for node in skeleton.order:
        plain[node] = plain[skeleton.parents[node]] + (node in by_node)
    for node in skeleton.order:
        full[node] = full[skeleton.parents[node]]
        if bone := by_node.get(node):
            full[node] = 1 + max([full[node], *(plain[each.node] for each in springs.colliders_of(bone.chain))])
    tiers: dict[int, list[int]] = {}
    for place, bone in enumerate(bones):
        tiers.setdefault(full[bone.joint.node], []).append(place)
    return [tiers[depth] for depth in sorted(tiers)]


class _Tier:
    """Bones that do not depend on each other. Arrays are (motions, bones, ...)."""

    def __init__(
        self, bones: list[Bone], places: list[int], skeleton: Skeleton, springs: Springs, carriers: Ints, start: Floats
    ) -> None:
        own = [bones[place] for place in places]
        joints = [bone.joint for bone in own]
        self.places, self.nodes = np.array(places), np.array([joint.node for joint in joints])
        self.above = np.append(carriers, -1)[np.array(skeleton.parents)[self.nodes]]
        self.end_nodes, self.ends = np.array([bone.end_node for bone in own]), np.array([bone.end for bone in own])
        self.kept = np.array([[1 - joint.drag] for joint in joints])
        self.pull = np.array([[joint.stiffness] for joint in joints]) / STEPS_PER_S
        self.fall = np.array([np.multiply(joint.gravity_direction, joint.gravity) for joint in joints]) / STEPS_PER_S
        self.centred = np.array([i for i, bone in enumerate(own) if bone.chain.centre is not None], dtype=np.intp)
        self.centres = np.array([bone.chain.centre for bone in own if bone.chain.centre is not None], dtype=np.intp)
        self.obstacles = _Obstacles([springs.colliders_of(bone.chain) for bone in own], joints, carriers)
        self.now = moved_each(start[:, self.end_nodes], self.ends)
        self.before = self.now.copy()
        self.centre_was = start[:, self.centres]

    def step(self, world: Floats, deltas: Floats) -> None:
        inherited = deltas[:, self.above]
        head = moved_each(inherited, world[..., :3, 3][:, self.nodes])
        rest = moved_each(inherited, moved_each(world[:, self.end_nodes], self.ends)) - head
        length, axis = lengths(rest)[..., None], units(rest)
        self._follow_centres(world[:, self.centres])
        free = self.now + (self.now - self.before) * self.kept + axis * self.pull + self.fall
        tail = self.obstacles.cleared(head + units(free - head) * length, head, length, world, deltas)
        self.before, self.now = self.now, tail
        turn = turn_between(axis, units(tail - head))
        inherited[..., :3, 3] -= head
        inherited[..., :3, :] = turn @ inherited[..., :3, :]
        inherited[..., :3, 3] += head
        deltas[:, self.places] = inherited

    def _follow_centres(self, centres: Floats) -> None:
        """A chain with a centre stores its tails in that node's space."""
        if len(self.centred):
            solid = np.abs(np.linalg.det(self.centre_was))[..., None, None] > 1e-30
            moved = centres @ np.linalg.inv(np.where(solid, self.centre_was, np.eye(4)))
            for tails in (self.now, self.before):
                tails[:, self.centred] = moved_each(moved, tails[:, self.centred])
            self.centre_was = centres


class _Obstacles:
    """Each bone's colliders in their order, padded to one length. Arrays are (motions, bones, colliders, ...)."""

    def __init__(self, rows: list[tuple[Collider, ...]], joints: list[SpringJoint], carriers: Ints) -> None:
        distinct = {each: place for place, each in enumerate(dict.fromkeys(each for row in rows for each in row))}
        self.width = max(map(len, rows))
        self.table = np.array([[distinct[each] for each in row] + [0] * (self.width - len(row)) for row in rows])
        if not self.width:
            return
        self.real = np.arange(self.width) < np.array([[len(row)] for row in rows])
        self.nodes = np.array([each.node for each in distinct])
        self.carriers = carriers[self.nodes]
        self.starts = np.array([each.offset for each in distinct])
        self.ends = np.array([each.tail or np.add(each.offset, each.normal or 0.0) for each in distinct])
        self.flat = np.array([each.normal is not None for each in distinct])[self.table]
        self.sign = np.array([-1.0 if each.inside else 1.0 for each in distinct])[self.table]
        radii = np.array([0.0 if each.normal else each.radius for each in distinct])[self.table]
        self.clearance = self.sign * radii + np.array([[joint.hit_radius] for joint in joints])

    def cleared(self, tail: Floats, head: Floats, length: Floats, world: Floats, deltas: Floats) -> Floats:
        """Each collider pushes the tail once, in order. The loop skips straight to the next one that is hit."""
        if not self.width:
            return tail
        frames = world[:, self.nodes]
        if (self.carriers >= 0).any():
            frames = deltas[:, self.carriers] @ frames
        starts = moved_each(frames, self.starts)[:, self.table]
        spans = moved_each(frames, self.ends)[:, self.table] - starts
        motion, bone = np.indices(tail.shape[:2]).reshape(2, -1)
        done = np.full(len(bone), -1)
        while len(bone):
            gaps, away = self._gaps(tail[motion, bone][:, None] - starts[motion, bone], spans[motion, bone], bone)
            hits = (gaps < 0) & self.real[bone] & (np.arange(self.width) > done[:, None])
            rows = np.flatnonzero(hits.any(axis=1))
            motion, bone, done = motion[rows], bone[rows], hits[rows].argmax(axis=1)
            pushed = tail[motion, bone] - units(away[rows, done]) * gaps[rows, done, None] - head[motion, bone]
            tail[motion, bone] = head[motion, bone] + units(pushed) * length[motion, bone]
        return tail

    def _gaps(self, offsets: Floats, spans: Floats, bone: Ints) -> tuple[Floats, Floats]:
        """The signed distance from a tail to each collider, and the direction out of it."""
        along, square = dots(offsets, spans), np.maximum(dots(spans, spans), 1e-30)
        away = (offsets - spans * np.clip(along / square, 0, 1)[..., None]) * self.sign[bone, :, None]
        distances, flat = lengths(away) * self.sign[bone], self.flat[bone]
        if flat.any():
            distances, away = np.where(flat, along / np.sqrt(square), distances), np.where(flat[..., None], spans, away)
        return distances - self.clearance[bone], away
