"""A few points of a skinned mesh, followed through many frames by one matrix product. In metres, with Y up."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rigproof.maths.arrays import Floats, dots
from rigproof.maths.graph import Ints
from rigproof.model import Clip, Marker, Mesh
from rigproof.rig.bones import Bones
from rigproof.rig.motion import Motion
from rigproof.rig.posed import Posed
from rigproof.rig.rig import Rig

BATCH = 64  # frames whose points are compared at once, so that the pairs stay in the cache


@dataclass(frozen=True, eq=False)
class Patch:
    """Skinning is linear, so a point between vertices is the same blend of their rows."""

    nodes: Ints
    rows: Floats  # (points, nodes, 4): the point in each node's frame, times that node's weight

    def __len__(self) -> int:
        return len(self.rows)

    @classmethod
    def of_vertices(cls, mesh: Mesh, vertices: Ints) -> "Patch":
        """The mesh's weights must add up to 1."""
        joints, weights = mesh.joints[vertices], mesh.weights[vertices]
        points = np.column_stack([mesh.positions[vertices], np.ones(len(vertices))])
        point, slot = np.nonzero(weights)
        used = joints[point, slot]
        nodes, places = np.unique(mesh.joint_nodes[used], return_inverse=True)
        local = np.einsum("pij,pj->pi", mesh.inverse_binds[used], points[point]) * weights[point, slot, None]
        rows = np.zeros((len(vertices), len(nodes), 4))
        np.add.at(rows, (point, places), local)
        return cls(nodes.astype(np.intp), rows)

    @classmethod
    def of_markers(cls, markers: Sequence[Marker]) -> "Patch":
        return joined([cls(np.array([node]), np.array([[(*offset, 1.0)]])) for node, offset in markers])

    def blended(self, weights: Floats) -> "Patch":
        """`weights`, (new points, points), add up to 1 in each row."""
        return Patch(self.nodes, np.tensordot(weights, self.rows, 1))

    def chosen(self, which: Ints | slice) -> "Patch":
        return Patch(self.nodes, self.rows[which])

    def middle(self) -> "Patch":
        return Patch(self.nodes, self.rows.mean(axis=0, keepdims=True))


def joined(patches: Sequence[Patch]) -> Patch:
    nodes = np.unique(np.concatenate([patch.nodes for patch in patches]))
    rows, first = np.zeros((sum(map(len, patches)), len(nodes), 4)), 0
    for patch in patches:
        rows[first : first + len(patch), np.searchsorted(nodes, patch.nodes)] = patch.rows
        first += len(patch)
    return Patch(nodes, rows)


@dataclass(frozen=True, eq=False)
class Placed:
    """Where some nodes are in some frames."""

    places: Ints  # for each node of the skeleton, its index in `frames`
    frames: Floats  # (nodes, 4, frames, 3): each node's three axes and its origin

    @classmethod
    def of(cls, rig: Rig, clip: Clip, nodes: Collection[int], frames: Ints | None = None) -> "Placed":
        """In every frame, or in those that are listed in order."""
        if frames is not None and len(frames) < clip.frames:
            scales = None if clip.scales is None else clip.scales[frames]
            clip = Clip(clip.name, clip.fps, clip.translations[frames], clip.rotations[frames], scales)
        wanted = set(nodes)
        places, found = np.full(len(rig.skeleton.parents), len(wanted)), np.empty((len(wanted), 4, clip.frames, 3))
        places[list(wanted)] = np.arange(len(wanted))
        for block, linear, origin in clip.world_blocks(rig.skeleton, wanted, wanted, rig.basis):
            for node, own in zip(wanted, found, strict=True):
                own[:3, block], own[3, block] = linear[node].transpose(1, 2, 0), origin[node].T
        return cls(places, found)

    @classmethod
    def of_posed(cls, posed: Posed, nodes: Collection[int], frames: Ints) -> "Placed":
        """In body space."""
        return cls._of_bones(posed.bones, posed.rotations, posed.joint, nodes, frames)

    @classmethod
    def of_motion(cls, motion: Motion, nodes: Collection[int], frames: Ints) -> "Placed":
        """In body space."""
        return cls._of_bones(motion.bones, motion.rotations, motion.joints.__getitem__, nodes, frames, True)

    @classmethod
    def _of_bones(
        cls,
        bones: Bones,
        rotations: Mapping[str, Floats],
        joint: Callable[[str], Floats],
        nodes: Collection[int],
        frames: Ints,
        from_t_pose: bool = False,
    ) -> "Placed":
        """A node with no part in the pose follows the nearest bone above it."""
        wanted, names = list(nodes), [name for name in rotations if name in bones]
        carriers = bones.rig.skeleton.nearest_above([bones[name].node for name in names])[wanted]
        names = [names[each] if each >= 0 else "hips" for each in carriers.tolist()]
        places, rest = np.full(len(bones.rig.rest), len(wanted)), (bones.to_body[:3] @ bones.rig.rest[wanted]).mT
        places[wanted] = np.arange(len(wanted))
        rest[:, 3] -= [bones[name].joint for name in names]
        if from_t_pose:
            rest = rest @ [bones[name].frame for name in names]
        turns = np.array([rotations[name][frames] for name in names]).reshape(len(names), -1, 3)
        found = (rest @ turns.mT).reshape(len(names), 4, -1, 3)
        found[:, 3] += [joint(name)[frames] for name in names]
        return cls(places, found)

    @classmethod
    def at_rest(cls, rig: Rig) -> "Placed":
        return cls(np.arange(len(rig.rest)), (rig.basis @ rig.rest[:, :3]).mT[:, :, None])

    def __len__(self) -> int:
        return int(self.frames.shape[2])

    def during(self, frames: Ints | slice) -> "Placed":
        return Placed(self.places, self.frames[:, :, frames])

    def batches(self) -> Iterator[tuple[slice, "Placed"]]:
        for first in range(0, len(self), BATCH):
            yield slice(first, first + BATCH), self.during(slice(first, first + BATCH))

    def origin(self, node: int) -> Floats:
        """(frames, 3)"""
        return np.asarray(self.frames[self.places[node], 3])

    def axes(self, node: int) -> Floats:
        """(frames, 3, 3), as columns. They carry the node's scale."""
        return np.asarray(self.frames[self.places[node], :3].transpose(1, 2, 0))

    def marker(self, marker: Marker) -> Floats:
        return (
            self.origin(marker.node)
            if marker.is_joint
            else self.origin(marker.node) + self.axes(marker.node) @ marker.offset
        )

    def points(self, patch: Patch) -> Floats:
        """(frames, points, 3)"""
        palette = self.frames[self.places[patch.nodes]].reshape(4 * len(patch.nodes), 3 * len(self))
        return (palette.T @ patch.rows.reshape(len(patch), len(palette)).T).reshape(len(self), 3, len(patch)).mT


def sampled_frames(clip: Clip, rate: float, start: int = 0, more: int = 0) -> Ints:
    """About `rate` in each second and so many `more`, or all of them. The first and the last are among them."""
    count = min(int(np.ceil((clip.frames - 1 - start) * rate / clip.fps - 1e-6)) + 1 + more, clip.frames - start)
    return np.linspace(start, clip.frames - 1, count).round().astype(np.intp)


def nearest_pairs(first: Floats, second: Floats) -> Floats:
    """(frames, 3): the shortest offset from any of one (frames, points, 3) to any of another."""
    middle, frames = first.mean(axis=1, keepdims=True), np.arange(len(first))
    own, other = first - middle, second - middle
    left, right = (np.ones((*each.shape[:2], 5), np.float32) for each in (own, other))
    left[..., :3], left[..., 3], right[..., :3], right[..., 4] = own, dots(own, own), -2 * other, dots(other, other)
    rows, columns = np.divmod((left @ right.mT).reshape(len(first), -1).argmin(axis=1), other.shape[1])
    return np.asarray(other[frames, columns] - own[frames, rows])


def in_every_frame(rows: Floats, frames: Ints, every: Ints) -> Floats:
    """Rows that belong to `frames`, joined by straight lines."""
    return np.column_stack([np.interp(every, frames, column) for column in rows.T])
