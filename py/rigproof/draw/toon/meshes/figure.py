"""The meshes of one thing in a film."""

import hashlib
import pickle
from collections.abc import Iterable
from dataclasses import dataclass, field

from rigproof.model import Mesh


@dataclass(frozen=True)
class Figure:
    """An actor, a prop or a piece of scenery. Its copy in a worker equals it, so the worker can keep its renderer."""

    meshes: tuple[Mesh, ...] = field(compare=False)
    digest: bytes

    @classmethod
    def of(cls, meshes: Iterable[Mesh]) -> "Figure":
        drawn = tuple(mesh for mesh in meshes if len(mesh.weighted_triangles))
        return cls(drawn, hashlib.sha256(pickle.dumps(drawn)).digest())

    @property
    def nodes(self) -> set[int]:
        return {int(node) for mesh in self.meshes for node in mesh.joint_nodes}
