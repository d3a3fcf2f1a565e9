"""A model that a score names, and its place among the nodes of a performance."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rigproof.errors import InputError
from rigproof.formats.gltf import GltfDocument
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.graft import read_graft
from rigproof.formats.gltf.licence import Licence, read_licence
from rigproof.formats.gltf.packing import WHITE_PIXEL
from rigproof.formats.gltf.write import Graft
from rigproof.formats.input_file import InputFile
from rigproof.maths.quaternions import IDENTITY
from rigproof.maths.vectors import Vec
from rigproof.model import Model, Skeleton
from rigproof.perform.cast.casting import Placement

WEIGHT_ROUNDING = 2e-7  # what the glTF validator allows


@dataclass(frozen=True, eq=False)
class ModelFile:
    """It needs no other file and no decoder, and can be pickled."""

    path: str  # from the score's folder
    model: Model  # as its file numbers it
    saved: Skeleton  # the pose that its nodes have in `glb`
    graft: Graft
    glb: bytes = field(repr=False)  # the whole file, with everything that it refers to
    licence: Licence
    missing_textures: tuple[InputError, ...]
    has_loose_weights: bool  # in `glb`, some do not add up to 1

    @classmethod
    def of(cls, path: str, source: InputFile, document: GltfDocument, pose: Skeleton | None = None) -> "ModelFile":
        """`pose` overrides the rest pose of the document."""
        glb = source.editor().pack(WHITE_PIXEL)
        graft = read_graft(Draft(glb, source.file, None, source.decoders), document.model)
        meshes, saved = tuple(part.mesh for part in graft.parts), document.model.skeleton
        model = replace(document.model, skeleton=pose or saved, meshes=meshes)
        loose = any((np.abs(mesh.weights.sum(axis=1) - 1) > WEIGHT_ROUNDING).any() for mesh in document.model.meshes)
        return cls(path, model, saved, graft, glb, read_licence(document.json), document.missing_textures, loose)


@dataclass(frozen=True, eq=False)
class PlacedModel:
    """Its nodes in a performance: one that carries its `Placement`, then the file's own, then any markers."""

    name: str  # of its owner
    file: ModelFile
    nodes: range

    @property
    def first(self) -> int:
        """The number of the file's node 0."""
        return self.nodes[1]

    @property
    def graft(self) -> Graft:
        return self.file.graft.moved(self.first)


def placed_skeleton(
    name: str, file: ModelFile, placement: Placement, markers: Sequence[tuple[str, int, Vec]]
) -> Skeleton:
    """The nodes of a `PlacedModel`, numbered from 0. Each marker is a name, a node of the file, and an offset."""
    own = file.model.skeleton
    labels = [label or f"node {node}" for node, label in enumerate(own.names)] + [label for label, _, _ in markers]
    top = "model"
    while top in labels:
        top += "_root"
    return Skeleton(
        tuple(f"{name}_{label}" for label in (top, *labels)),
        (-1, *(parent + 1 for parent in own.parents), *(node + 1 for _, node, _ in markers)),
        np.array([placement.translation, *own.translations, *(offset for _, _, offset in markers)]),
        np.array([placement.rotation, *own.rotations, *[IDENTITY] * len(markers)]),
        np.array([(placement.scale,) * 3, *own.scales, *[(1.0, 1.0, 1.0)] * len(markers)]),
    )
