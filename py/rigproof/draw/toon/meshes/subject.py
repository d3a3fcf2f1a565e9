"""A subject's meshes, parted into scenery and what moves."""

from collections.abc import Sequence, Set
from functools import lru_cache

from rigproof.draw.camera import Lens
from rigproof.draw.toon.meshes.actors import MovingMeshes
from rigproof.draw.toon.meshes.figure import Figure
from rigproof.draw.toon.meshes.geometry import Geometry
from rigproof.draw.toon.meshes.scenery import Scenery
from rigproof.draw.toon.meshes.shadows import MeshShade
from rigproof.draw.toon.plate import Plate
from rigproof.maths.arrays import Floats

_geometry_of = lru_cache(maxsize=2)(Geometry)  # of scenery and of what moves: a cut does not decode every texture again


class SubjectMeshes:
    def __init__(self, figures: Sequence[Figure], still_nodes: Set[int], lens: Lens, world: Floats) -> None:
        still = tuple(figure for figure in figures if figure.nodes <= still_nodes)
        moving = tuple(figure for figure in figures if not figure.nodes <= still_nodes)
        self.scenery = Scenery(_geometry_of(still), lens, world) if still else None
        self._moving = _geometry_of(moving) if moving else None

    def moving(self, plate: Plate, world: Floats) -> list[MovingMeshes]:
        return [MovingMeshes(self._moving, plate, world)] if self._moving else []

    def scenery_shades(self, plate: Plate) -> list[MeshShade]:
        """One for each of the plate's layers, or none."""
        if self.scenery is None:
            return []
        geometry = self.scenery.geometry
        shades = [MeshShade(receivers, geometry, scenery=True) for receivers in plate.receivers]
        for shade in shades:
            shade.cast(self.scenery.posed, list(range(len(geometry.vertices))))
        shades[0].dark[shades[0].falls] *= plate.upward[shades[0].falls]  # or a chair would blacken its own feet
        return shades
