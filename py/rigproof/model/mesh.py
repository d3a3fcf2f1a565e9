"""Triangles bound to a skeleton, and their skinning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Ints, Mask
from rigproof.maths.triangles import cells

Indices = NDArray[np.int32]
Wrap = Literal["repeat", "clamp", "mirror"]

MIN_WEIGHT = 1e-4  # a vertex whose weights add up to less has none
_BATCH = 2048  # vertices that are skinned at once: their matrices fit in a processor's cache


@dataclass(frozen=True, eq=False)
class Surface:
    """What a material adds to the vertex colours."""

    tint: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)  # sRGB and alpha
    image: bytes | None = None  # as stored: PNG, JPEG or WebP
    uvs: Floats | None = None  # (vertices, 2), with the material's texture transform applied
    cutoff: float = 0.0  # nothing is drawn where alpha is below this
    blended: bool = False  # alpha is transparency; `cutoff` stands in for it in a picture that has none
    double_sided: bool = False
    shading: Literal["lit", "toon", "unlit"] = "lit"  # "toon" is VRM's MToon
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")  # of the texture, across and down
    nearest: bool = False  # the texture's pixels stay square when it is enlarged


@dataclass(frozen=True, eq=False)
class Mesh:
    """A rigid part is the simplest skin: one joint, with all the weight."""

    name: str
    positions: Floats  # (vertices, 3), raw: they mean nothing until they are skinned
    triangles: Indices  # (triangles, 3)
    joints: Indices  # (vertices, influences), into `joint_nodes`
    weights: Floats  # (vertices, influences)
    joint_nodes: Indices  # (joints,), into the skeleton
    inverse_binds: Floats  # (joints, 4, 4)
    normals: Floats | None = None  # (vertices, 3)
    colours: Floats | None = None  # (vertices, 3), sRGB from 0 to 1
    surface: Surface = Surface()
    rigid: bool = False  # its file gave it no skin, so it follows the node that carries it
    nan_weights: Mask | None = None  # (vertices,): its file gave these a NaN weight, which is read as 0
    alphas: Floats | None = None  # (vertices,): of the vertex colours

    @cached_property
    def weighted(self) -> Mask:
        """Which vertices have any weight. The others are skinned to the origin."""
        return np.asarray(self.weights.sum(axis=1) > MIN_WEIGHT)

    @cached_property
    def strongest(self) -> Indices:
        """The node that moves each vertex most."""
        return self.joint_nodes[np.take_along_axis(self.joints, self.weights.argmax(axis=1)[:, None], axis=1)[:, 0]]

    @property
    def weighted_triangles(self) -> Indices:
        return self.triangles if self.weighted.all() else self.triangles[self.weighted[self.triangles].all(axis=1)]

    @cached_property
    def _totals(self) -> Floats:
        return np.where(self.weighted, self.weights.sum(axis=1), np.inf)[:, None]

    def skinned(self, world: Floats) -> Floats:
        """World positions under (nodes, 4, 4) world matrices, with weights scaled to add up to 1 as engines do."""
        return self.blended(world) / self._totals

    def blended(self, world: Floats) -> Floats:
        """`skinned` with the weights as they are, which is quicker where they already add up to 1."""
        palette = (world[self.joint_nodes] @ self.inverse_binds)[:, :3].reshape(-1, 12)
        placed = np.empty((len(self.positions), 3))
        for first in range(0, len(placed), _BATCH):
            rows = slice(first, first + _BATCH)
            blend = np.einsum("vk,vkm->vm", self.weights[rows], palette.take(self.joints[rows], axis=0))
            matrices = blend.reshape(-1, 3, 4)
            placed[rows] = np.einsum("vij,vj->vi", matrices[:, :, :3], self.positions[rows]) + matrices[:, :, 3]
        return placed


def join(meshes: Sequence[Mesh]) -> Mesh:
    """One mesh with the vertices of each in turn, weights that add up to 1 or 0, and only the weighted triangles."""
    width = max(mesh.joints.shape[1] for mesh in meshes)
    palettes: dict[object, tuple[int, Mesh]] = {}  # the primitives of one skin share its matrices
    joints, weights, triangles, vertices, slots = [], [], [], 0, 0
    for mesh in meshes:
        if (skin := (id(mesh.inverse_binds), mesh.joint_nodes.tobytes())) not in palettes:
            palettes[skin] = (slots, mesh)
            slots += len(mesh.joint_nodes)
        padding = (0, 0), (0, width - mesh.joints.shape[1])
        joints.append(np.pad(mesh.joints, padding) + palettes[skin][0])
        weights.append(np.pad(mesh.weights / mesh._totals, padding))
        triangles.append(mesh.weighted_triangles + vertices)
        vertices += len(mesh.positions)
    return Mesh(
        name="",
        positions=np.concatenate([mesh.positions for mesh in meshes]),
        triangles=np.concatenate(triangles),
        joints=np.concatenate(joints),
        weights=np.concatenate(weights),
        joint_nodes=np.concatenate([mesh.joint_nodes for _, mesh in palettes.values()]),
        inverse_binds=np.concatenate([mesh.inverse_binds for _, mesh in palettes.values()]),
    )


def weld(points: Floats, size: float) -> Ints:
    """For each point, the first of those in its cell of a grid of this size."""
    firsts, places = cells(points, size)
    return firsts[places]
