"""Swings what hangs from a cast actor, such as a cape, a skirt or long hair, out of the floor and off a seat."""

from typing import NamedTuple

import numpy as np

from rigproof.maths.arrays import Floats, crosses, lengths, unit, units
from rigproof.maths.graph import Ints
from rigproof.maths.quaternions import from_axis_angle, multiply, normalize, rotate, to_matrix
from rigproof.maths.transforms import AHEAD, UP, moved, moved_each
from rigproof.model import Clip, Skeleton
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.cast.casting import Casting
from rigproof.perform.cast.clearing import spread
from rigproof.perform.cast.grounding import GIVE_M, Poses
from rigproof.perform.cast.model_file import ModelFile
from rigproof.perform.cast.secondary import in_parents
from rigproof.perform.cast.skin import Patch, Skin
from rigproof.perform.cast.surroundings import Surroundings
from rigproof.rig.hulls import outermost

HANGS = 0.25  # metres before `scale`: what reaches less far below or behind its top is flesh, such as a belly
TOP = 0.1  # of the height of a rigid part: it hangs from the middle of this much of it
FAR_SIDE = -0.6  # radians from straight down, against the swing: skin beyond would first go deeper
OUTWARD = 0.5  # the sine of its lean towards the body, up to which it still swings away from that
EASE_SECONDS = 0.08
SHARES = 0.15  # of the weight of a vertex: so a node also lifts the skin round the next joint of its chain
PASSES = 2  # skin that its parent shares does not go all the way


class Hanging(NamedTuple):
    """One node of it."""

    node: int
    patch: Patch  # the skin that it moves
    pivot: Floats  # in its own space
    outward: Floats  # the way that it swings, with the body facing +Z


class Draping:
    """Nodes are numbered as in a `placed_skeleton`."""

    def __init__(self, skin: Skin, file: ModelFile, skeleton: Skeleton, casting: Casting, plan: BodyPlan) -> None:
        self.skin, self.skeleton, self.rest = skin, skeleton, skeleton.world()
        self.rigid = {1 + int(mesh.joint_nodes[0]) for mesh in file.model.meshes if mesh.rigid}
        swinging = {1 + node for chain in file.model.springs.chains for node in chain.nodes}
        driven = {1 + joint.node: joint.follows for joint in casting.puppet.joints}
        limbs = {node for limb in plan.legs + plan.arms for node in range(limb.nodes.root, limb.nodes.end + 1)}
        trunk = [node for node, follows in driven.items() if follows >= 0 and follows not in limbs and plan.arms]
        on_trunk = np.isin(np.array([*driven, -1])[skeleton.nearest_above(list(driven))], trunk)
        self.tiers: list[list[Hanging]] = []
        self.nodes: list[int] = []  # all that hang
        for node in skeleton.order:
            if node not in self.nodes and (node in swinging or (on_trunk[node] and node not in driven)):
                below = np.flatnonzero(skeleton.nearest_above([node]) == 0).tolist()
                if driven.keys().isdisjoint(below) and (outward := self._swing(node, below, node in swinging)).any():
                    self._add(node, outward, 0)

    def _skin_of(self, nodes: list[int]) -> Ints:
        return np.asarray(self.skin.drawn[np.isin(self.skin.owners[self.skin.drawn], nodes)])

    def _top(self, node: int) -> Floats:
        points = self.skin.rest[self._skin_of([node])]
        if node not in self.rigid or not len(points):
            return np.asarray(self.rest[node, :3, 3])
        return np.asarray(points[points[:, 1] >= points[:, 1].max() - TOP * np.ptp(points[:, 1])].mean(axis=0))

    def _swing(self, node: int, below: list[int], has_springs: bool) -> Floats:
        """Away from the body's axis; or nowhere, if it does not hang, or goes round that axis as a belt does."""
        points = self.skin.rest[self._skin_of(below)]
        if not len(points):
            return np.zeros(3)
        aside = (points - self.skin.joints["hips"]) * (1, 0, 1)
        middle, reach = (aside.min(axis=0) + aside.max(axis=0)) / 2, (self._top(node) - points)[:, 1:].max()
        outward = unit(middle - 1e-3 * AHEAD)
        return outward * (has_springs or (reach > HANGS * self.skin.scale and (aside @ outward).min() > 0.0))

    def _add(self, node: int, outward: Floats, depth: int) -> None:
        self.nodes.append(node)
        mesh, drawn = self.skin.mesh, self.skin.drawn
        if len(
            own := drawn[(mesh.weights[drawn] * (mesh.joint_nodes == node)[mesh.joints[drawn]]).sum(axis=1) > SHARES]
        ):
            pivot = moved(np.linalg.pinv(self.rest[node]), self._top(node)) * (node in self.rigid)
            self.tiers += [[]] if depth == len(self.tiers) else []
            self.tiers[depth].append(
                Hanging(node, self.skin.patch(own[outermost(self.skin.rest[own])]), pivot, outward)
            )
        for child in self.skeleton.children[node]:
            self._add(child, outward, depth + bool(len(own)))

    def correct(self, clip: Clip, frames: Ints, poses: Poses, around: Surroundings) -> None:
        """Changes these frames of the clip, from the top of each chain down."""
        if not self.tiers:
            return
        world = self.skeleton.world(clip.translations[frames], clip.rotations[frames])
        left, radius = units(rotate(poses.rotations[:, 0], (1, 0, 0)) * (1, 0, 1)), round(EASE_SECONDS * clip.fps)
        ever = np.zeros(len(frames), dtype=np.bool_)
        for done, tier in enumerate(self.tiers * PASSES):
            if done == len(self.tiers) and not ever.any():
                break
            changed = np.zeros(len(frames), dtype=np.bool_)
            for each in tier:
                pivots, points = world[:, each.node, :3] @ (*each.pivot, 1.0), each.patch.at(world)
                depths = around.under(points, frames, poses.floors, pivots[:, 1]) - GIVE_M
                if depths.max() > GIVE_M / 2:
                    outward = each.outward[0] * left + each.outward[2] * crosses(left, UP)
                    offsets = points - pivots[..., None]
                    deepest = offsets[np.arange(len(frames)), :, depths.argmax(axis=1)]
                    outward = units(deepest * (1, 0, 1) + OUTWARD * lengths(deepest)[:, None] * outward)
                    swings = _swings(offsets, outward, depths)
                    turns = spread(crosses(outward, UP) * swings[:, None], radius)
                    changed |= (own := lengths(turns) > 1e-6)
                    self._turn(each, clip, frames[own], world[own], turns[own], pivots[own])
            ever |= changed
            if changed.any():
                world[changed] = self.skeleton.world(
                    clip.translations[frames[changed]], clip.rotations[frames[changed]]
                )

    def _turn(self, each: Hanging, clip: Clip, frames: Ints, world: Floats, turns: Floats, pivots: Floats) -> None:
        node, parents = each.node, world[:, self.skeleton.parents[each.node]]
        matrices = to_matrix(from_axis_angle(units(turns), lengths(turns)))
        turned = multiply(in_parents(parents[:, :3, :3], matrices), clip.rotations[frames, node])
        clip.rotations[frames, node] = normalize(turned)
        if each.pivot.any():
            origins = pivots + np.einsum("fij,fj->fi", matrices, world[:, node, :3, 3] - pivots)
            clip.translations[frames, node] = moved_each(np.asarray(np.linalg.pinv(parents), float), origins)


def _swings(offsets: Floats, outward: Floats, depths: Floats) -> Floats:
    """Radians outward that raise each of the (frames, 3, vertices) offsets from the pivot by its depth."""
    out, down = np.einsum("fiv,fi->fv", offsets, outward), -offsets[:, 1]
    now, wanted = (
        np.arctan2(out, down),
        np.arccos(np.clip((down - depths) / np.maximum(np.hypot(out, down), 1e-9), 0, 1)),
    )
    return np.asarray(np.where((depths > 0.0) & (now > FAR_SIDE), wanted - now, 0.0).max(axis=1, initial=0.0))
