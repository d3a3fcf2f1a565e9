"""A .glb, .gltf or .vrm as a model with its animations."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rigproof.errors import InputError
from rigproof.formats.gltf.accessors import Accessors
from rigproof.formats.gltf.animations import Animation, read_animation
from rigproof.formats.gltf.compression import Decoders
from rigproof.formats.gltf.container import unpack
from rigproof.formats.gltf.materials import Materials
from rigproof.formats.gltf.meshes import Skin, read_meshes, read_skin
from rigproof.formats.gltf.nodes import read_skeleton, shown_nodes
from rigproof.formats.gltf.springs import read_springs
from rigproof.formats.gltf.uris import Fetch
from rigproof.formats.gltf.vrm import Vrm, Vrma, read_vrm, read_vrma, spring_nodes
from rigproof.formats.suffixes import is_fbx
from rigproof.model import Clip, Model

LOSSES = "lostFromFbx"  # in the asset's extras


@dataclass(frozen=True, eq=False)
class GltfDocument:
    """The model's skeleton is every node of the file, under its own number; its meshes are the default scene's."""

    file: str
    json: Mapping[str, Any]  # as stored, unknown keys included
    model: Model
    skins: tuple[Skin, ...]
    animations: tuple[Animation, ...]
    vrm: Vrm | None
    spring_nodes: frozenset[int]
    missing_textures: tuple[InputError, ...]
    vrma: Vrma | None = None
    losses: tuple[str, ...] = ()  # of an FBX file: what its glTF lacks, each as a warning

    def clips(self, fps: float | None = None) -> tuple[Clip, ...]:
        """Every animation, sampled. With no `fps`, evenly spaced keys become frames one for one."""
        return tuple(animation.clip(self.model.skeleton, fps) for animation in self.animations)


def read_gltf(data: bytes, file: str, *, fetch: Fetch | None = None, decoders: Decoders | None = None) -> GltfDocument:
    """Raises InputError, and nothing else, for a file that cannot be used. `file` is its name in messages."""
    root, binary = unpack(data, file)
    skeleton = read_skeleton(root)
    accessors = Accessors(root, binary, fetch, decoders or Decoders())
    materials = Materials(accessors)
    skins = [read_skin(skin, accessors) for skin in root.children("skins")]
    meshes = tuple(read_meshes(shown_nodes(root, skeleton), skins, accessors, materials))
    return GltfDocument(
        file=file,
        json=root.value,
        model=Model(skeleton, meshes, springs=read_springs(root, skeleton)),
        skins=tuple(skins),
        animations=tuple(read_animation(entry, i, accessors) for i, entry in enumerate(root.children("animations"))),
        vrm=read_vrm(root),
        spring_nodes=spring_nodes(root, skeleton),
        missing_textures=tuple(materials.missing),
        vrma=read_vrma(root),
        losses=_losses(root.value["asset"]) if is_fbx(file) else (),
    )


def _losses(asset: Mapping[str, Any]) -> tuple[str, ...]:
    listed = extras.get(LOSSES) if isinstance(extras := asset.get("extras"), dict) else None
    return tuple(map(str, listed)) if isinstance(listed, list) else ()
