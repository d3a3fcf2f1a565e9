"""A file's meshes with their own materials and textures, in a form that can be written into another file.

Geometry is decoded and made valid, with morph targets fixed at their default weights. No `extras` are kept.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from rigproof.errors import InputError
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.gltf.entry import Entry
from rigproof.formats.gltf.meshes import Primitive, shown_parts
from rigproof.formats.gltf.nodes import shown_nodes
from rigproof.formats.gltf.packing import image_type
from rigproof.formats.gltf.write import Graft, Part
from rigproof.maths.arrays import Floats, lengths, units
from rigproof.model import Mesh, Model

_KNOWN = ("KHR_materials_", "KHR_texture_", "EXT_texture_", "VRMC_materials_")  # these refer to textures alone


def read_graft(packed: Draft, model: Model) -> Graft:
    """`packed` is the file from which `model` was read, with every image inside it."""
    root, parts = packed.root, []
    primitives = shown_parts(root, shown_nodes(root, model.skeleton))
    for mesh, (node, _, _, entry) in zip(model.meshes, primitives, strict=True):
        if len(mesh.weighted_triangles):
            material = entry.index("material", "materials") if "material" in entry else None
            parts.append(Part(node, _valid(mesh), material, dict(_attributes(Primitive(entry, packed.accessors)))))
    images = tuple(_image(image, packed) for image in root.children("images"))
    tables = {
        key: [_known(entry.value) for entry in root.children(key)] for key in ("materials", "textures", "samplers")
    }
    required = tuple(name for name in root.items("extensionsRequired") if str(name).startswith(_KNOWN))
    return Graft(tuple(parts), images=images, required=required, **tables)


def _valid(mesh: Mesh) -> Mesh:
    """Weights add up to 1 with no joint twice, and normals have unit length."""
    weights = np.maximum(mesh.weights, 0.0)
    for slot in range(1, weights.shape[1]):
        for earlier in range(slot):
            again = weights[:, slot] * (mesh.joints[:, slot] == mesh.joints[:, earlier])
            weights[:, earlier] += again
            weights[:, slot] -= again
    weights[~mesh.weighted, 0] = 1.0  # no triangle that is kept has such a vertex
    normals = None if mesh.normals is None else _directions(mesh.normals)
    weights /= weights.sum(axis=1, keepdims=True)
    return replace(mesh, weights=weights, normals=normals, triangles=mesh.weighted_triangles)


def _directions(vectors: Floats) -> Floats:
    return np.where(lengths(vectors)[:, None] > 1e-9, units(vectors), (0.0, 1.0, 0.0))


def _attributes(source: Primitive) -> Iterator[tuple[str, Floats]]:
    """Those that only a material reads. One that is damaged is left out, as it changes no measurement."""
    with suppress(InputError):
        number = 0
        while (uvs := source.uv_set(number)) is not None:
            yield f"TEXCOORD_{number}", uvs
            number += 1
    if (colours := source.optional("COLOR_0", 3, 4)) is not None:
        yield "COLOR_0", colours.clip(0.0, 1.0)
    with suppress(InputError):
        if "NORMAL" in source.attributes and (tangents := source.optional("TANGENT", 4)) is not None:
            yield "TANGENT", np.column_stack([_directions(tangents[:, :3]), np.where(tangents[:, 3] < 0, -1.0, 1.0)])


def _image(image: Entry, packed: Draft) -> tuple[bytes, str]:
    data = bytes(packed.accessors.view(image))
    return data, image_type(data) or image.text("mimeType", "image/png")


def _known(value: Any) -> Any:
    """A copy with no `extras`, and with only the extensions whose references we can renumber."""
    if not isinstance(value, dict):
        return value
    kept = {key: _known(item) for key, item in value.items() if key != "extras"}
    if isinstance(extensions := kept.pop("extensions", None), dict):
        own = {name: each for name, each in extensions.items() if name.startswith(_KNOWN)}
        kept |= {"extensions": own} if own else {}
    return kept
