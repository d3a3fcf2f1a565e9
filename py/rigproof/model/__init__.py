"""The nouns that every other package shares: skeleton, clip, mesh, solid, model."""

from rigproof.model.clip import Clip
from rigproof.model.mesh import Mesh
from rigproof.model.model import Model
from rigproof.model.skeleton import Skeleton
from rigproof.model.solids import Box, Capsule, Solid, mesh_of

__all__ = ["Box", "Capsule", "Clip", "Mesh", "Model", "Skeleton", "Solid", "mesh_of"]
