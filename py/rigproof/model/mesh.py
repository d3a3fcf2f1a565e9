"""Triangles bound to a skeleton, and their skinning."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rigproof.kinematics.rotations import Floats

Indices = NDArray[np.int32]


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

    def skinned(self, world: Floats) -> Floats:
        """Vertices in world space, (vertices, 3), under the skeleton's (nodes, 4, 4) world matrices."""
        palette = (world[self.joint_nodes] @ self.inverse_binds)[:, :3]
        placed = np.zeros((len(self.positions), 3))
        for joints, weights in zip(self.joints.T, self.weights.T, strict=True):
            moved = np.einsum("vij,vj->vi", palette[joints, :, :3], self.positions) + palette[joints, :, 3]
            placed += weights[:, None] * moved
        return placed
