"""A skeleton with everything that hangs on it."""

from dataclasses import dataclass, field

from rigproof.model.mesh import Mesh
from rigproof.model.skeleton import Skeleton
from rigproof.model.solids import Solid
from rigproof.model.springs import Springs


@dataclass(frozen=True, eq=False)
class Model:
    """A model of our own making has `solids`, and its meshes are those solids tessellated."""

    skeleton: Skeleton
    meshes: tuple[Mesh, ...] = ()
    solids: tuple[Solid, ...] = ()
    springs: Springs = field(default_factory=Springs)
