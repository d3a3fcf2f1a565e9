"""A model of our own making, with its clips and with meshes grafted from other files, as a .glb."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rigproof.formats.text import write_json
from rigproof.maths.arrays import Floats
from rigproof.model import Clip, Mesh, Model, Skeleton
from rigproof.model.mesh import Surface

MAX_PRIMITIVES = 256  # Godot takes no more in one mesh

_COMPONENTS = {"<u2": 5123, "<u4": 5125, "<f4": 5126}
_TYPES = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (16,): "MAT4"}
_VERTICES, _INDICES = 34962, 34963
_UNLIT = "KHR_materials_unlit"
_CLAMPED = {"magFilter": 9729, "minFilter": 9729, "wrapS": 33071, "wrapT": 33071}
_ASSET = {"version": "2.0", "generator": "Rigproof"}
_TABLES = {"index": "textures", "source": "images", "sampler": "samplers"}  # what these keys refer to
_MATTE = {"name": "matte", "pbrMetallicRoughness": {"metallicFactor": 0.0, "roughnessFactor": 0.9}}


class Part(NamedTuple):
    """One primitive of another file."""

    node: int  # that shows it
    mesh: Mesh
    material: int | None
    attributes: Mapping[str, Floats]  # as its material reads them: texture coordinates, colours and tangents


@dataclass(frozen=True, eq=False)
class Graft:
    """What `formats.gltf.graft` takes from a file. Its tables keep that file's JSON and numbering."""

    parts: tuple[Part, ...]
    materials: list[Any]
    textures: list[Any]
    samplers: list[Any]
    images: tuple[tuple[bytes, str], ...]  # each with its MIME type
    required: tuple[str, ...]  # extensions

    def moved(self, first: int) -> "Graft":
        """For a skeleton in which the file's nodes are numbered from `first`."""
        parts = (
            part._replace(node=part.node + first, mesh=replace(part.mesh, joint_nodes=part.mesh.joint_nodes + first))
            for part in self.parts
        )
        return replace(self, parts=tuple(parts))


@dataclass
class Buffer:
    data: bytearray = field(default_factory=bytearray)
    views: list[dict[str, Any]] = field(default_factory=list)
    accessors: list[dict[str, Any]] = field(default_factory=list)

    def add(self, values: NDArray[Any], dtype: str = "<f4", target: int | None = None, bounds: bool = False) -> int:
        array = values.astype(dtype)
        accessor = {
            "bufferView": self.add_bytes(array.tobytes(), target),
            "componentType": _COMPONENTS[dtype],
            "count": len(array),
            "type": _TYPES[array.shape[1:]],
        }
        if bounds:
            rows = array.reshape(len(array), -1)
            accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        self.accessors.append(accessor)
        return len(self.accessors) - 1

    def add_bytes(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.views.append(view if target is None else view | {"target": target})
        self.data += data + bytes(-len(data) % 4)
        return len(self.views) - 1


def write_glb(model: Model, clips: Sequence[Clip] = (), grafts: Sequence[Graft] = (), credit: str = "") -> bytes:
    """Skeleton nodes keep their numbers; a node for each mesh follows them. A mesh's joints need a common root.

    A graft's parts are shown by the nodes that they name. `credit` is the file's copyright notice.
    """
    buffer = Buffer()
    content: dict[str, Any] = {
        "materials": [_MATTE] if model.meshes else [],
        "meshes": [{"name": mesh.name, "primitives": [_primitive(mesh, 0, buffer)]} for mesh in model.meshes],
        "skins": [_skin(mesh, buffer) for mesh in model.meshes],
    }
    shown = {node: entry for graft in grafts for node, entry in _grafted(graft, content, buffer).items()}
    if credit:
        content["asset"] = _ASSET | {"copyright": credit}
    return _packed(model.skeleton, content, clips, buffer, shown)


def _grafted(graft: Graft, content: dict[str, Any], buffer: Buffer) -> dict[int, dict[str, int]]:
    """Adds it to `content`. Returns the mesh and the skin of each node that shows a part."""
    firsts = {key: len(content.setdefault(key, [])) for key in ("materials", "textures", "samplers", "images")}
    used = set[str]()
    for key in ("materials", "textures", "samplers"):
        content[key] += [_renumbered(entry, firsts, used) for entry in getattr(graft, key)]
    content["images"] += [{"mimeType": kind, "bufferView": buffer.add_bytes(data)} for data, kind in graft.images]
    for key, names in (("extensionsUsed", used), ("extensionsRequired", used & set(graft.required))):
        content[key] = sorted(names.union(content.get(key, ())))
    shown, skins = dict[int, dict[str, int]](), dict[int, int]()
    for node, mesh, material, attributes in graft.parts:
        if node not in shown:
            shown[node] = {"mesh": len(content["meshes"])}
            content["meshes"].append({"name": mesh.name, "primitives": []})
        if not mesh.rigid:
            if id(mesh.inverse_binds) not in skins:
                skins[id(mesh.inverse_binds)] = len(content["skins"])
                content["skins"].append(_skin(mesh, buffer))
            shown[node]["skin"] = skins[id(mesh.inverse_binds)]
        bare = replace(mesh, colours=None, surface=Surface())
        primitive = _primitive(bare, None if material is None else firsts["materials"] + material, buffer)
        primitive["attributes"] |= {name: buffer.add(values, target=_VERTICES) for name, values in attributes.items()}
        content["meshes"][shown[node]["mesh"]]["primitives"].append(primitive)
    return shown


def _renumbered(value: Any, firsts: Mapping[str, int], used: set[str]) -> Any:
    """A material, a texture or a sampler, for a file whose own come first. Its extensions are added to `used`."""
    if not isinstance(value, dict):
        return value
    used.update(value.get("extensions", ()))
    return {
        key: item + firsts[_TABLES[key]] if key in _TABLES and type(item) is int else _renumbered(item, firsts, used)
        for key, item in value.items()
    }


def write_unlit_glb(model: Model, name: str, clips: Sequence[Clip] = ()) -> bytes:
    """Meshes that share their joints, as one object. Each one's `surface` becomes an unlit material.

    An image is a PNG, and is clamped at its edges.
    """
    buffer, images = Buffer(), list[bytes]()
    primitives = [_primitive(mesh, index, buffer) for index, mesh in enumerate(model.meshes)]
    runs = [primitives[first : first + MAX_PRIMITIVES] for first in range(0, len(primitives), MAX_PRIMITIVES)]
    content = {
        "extensionsUsed": [_UNLIT],
        "materials": [_unlit_material(mesh, images) for mesh in model.meshes],
        "meshes": [{"name": name, "primitives": run} for run in runs],
        "skins": [_skin(model.meshes[0], buffer) for _ in runs],
        "images": [{"mimeType": "image/png", "bufferView": buffer.add_bytes(image)} for image in images],
        "textures": [{"source": index, "sampler": 0} for index in range(len(images))],
        "samplers": [_CLAMPED] if images else [],
    }
    return _packed(model.skeleton, content, clips, buffer, {})


def _packed(
    skeleton: Skeleton, content: dict[str, Any], clips: Sequence[Clip], buffer: Buffer, shown: Mapping[int, Any]
) -> bytes:
    """`shown` has the mesh of each node of the skeleton that shows one. Those before them each get a new node."""
    nodes = [node_entry(skeleton, node) | shown.get(node, {}) for node in range(len(skeleton.names))]
    own = content["meshes"][: len(content["meshes"]) - len(shown)]
    roots = [node for node, parent in enumerate(skeleton.parents) if parent < 0]
    roots += range(len(nodes), len(nodes) + len(own))
    nodes += [{"name": mesh["name"], "mesh": index, "skin": index} for index, mesh in enumerate(own)]
    document = {
        "asset": _ASSET,
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        **content,
        "animations": [_animation(clip, skeleton, buffer) for clip in clips],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.data)}] if buffer.data else [],
    }
    return pack_glb({"scene": 0} | {key: value for key, value in document.items() if value}, bytes(buffer.data))


def pack_glb(document: dict[str, Any], binary: bytes) -> bytes:
    """The container: a header, a JSON chunk and, unless empty, a binary one, each padded to four bytes."""
    text = write_json(document).rstrip()
    chunks = ((b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", binary + bytes(-len(binary) % 4)))
    body = b"".join(struct.pack("<I4s", len(chunk), kind) + chunk for kind, chunk in chunks if chunk)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def node_entry(skeleton: Skeleton, node: int) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": skeleton.names[node]}
    for key, values, default in (
        ("translation", skeleton.translations, [0, 0, 0]),
        ("rotation", skeleton.rotations, [0, 0, 0, 1]),
        ("scale", skeleton.scales, [1, 1, 1]),
    ):
        if values[node].tolist() != default:
            entry[key] = values[node].tolist()
    if skeleton.children[node]:
        entry["children"] = list(skeleton.children[node])
    return entry


def to_linear(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def _unlit_material(mesh: Mesh, images: list[bytes]) -> dict[str, Any]:
    """Double-sided. An image's alpha counts only where the surface has a `cutoff`."""
    surface = mesh.surface
    colour = [*to_linear(np.array(surface.tint[:3])).round(6).tolist(), surface.tint[3]]
    paint: dict[str, Any] = {"baseColorFactor": colour, "metallicFactor": 0}
    if surface.image:
        paint["baseColorTexture"] = {"index": len(images)}
        images.append(surface.image)
    return {
        "name": mesh.name,
        "pbrMetallicRoughness": paint,
        "alphaMode": "BLEND" if surface.tint[3] < 1 or surface.cutoff else "OPAQUE",
        "doubleSided": True,
        "extensions": {_UNLIT: {}},
    }


def _primitive(mesh: Mesh, material: int | None, buffer: Buffer) -> dict[str, Any]:
    attributes = {"POSITION": buffer.add(mesh.positions, target=_VERTICES, bounds=True)}
    if mesh.normals is not None:
        attributes["NORMAL"] = buffer.add(mesh.normals, target=_VERTICES)
    if mesh.colours is not None:
        attributes["COLOR_0"] = buffer.add(to_linear(mesh.colours), target=_VERTICES)
    if mesh.surface.uvs is not None:
        attributes["TEXCOORD_0"] = buffer.add(mesh.surface.uvs, target=_VERTICES)
    to_fours = ((0, 0), (0, -mesh.joints.shape[1] % 4))
    joints, weights = np.pad(np.where(mesh.weights > 0, mesh.joints, 0), to_fours), np.pad(mesh.weights, to_fours)
    for first in range(0, 0 if mesh.rigid else joints.shape[1], 4):
        attributes[f"JOINTS_{first // 4}"] = buffer.add(joints[:, first : first + 4], "<u2", _VERTICES)
        attributes[f"WEIGHTS_{first // 4}"] = buffer.add(weights[:, first : first + 4], target=_VERTICES)
    indices = buffer.add(mesh.triangles.ravel(), "<u2" if len(mesh.positions) < 0xFFFF else "<u4", _INDICES)
    return {"attributes": attributes, "indices": indices} | ({} if material is None else {"material": material})


def _skin(mesh: Mesh, buffer: Buffer) -> dict[str, Any]:
    column_major = mesh.inverse_binds.transpose(0, 2, 1).reshape(-1, 16)
    return {"joints": mesh.joint_nodes.tolist(), "inverseBindMatrices": buffer.add(column_major)}


def _animation(clip: Clip, skeleton: Skeleton, buffer: Buffer) -> dict[str, Any]:
    """One channel for each track that differs from the rest pose."""
    times = buffer.add(np.arange(clip.frames) / clip.fps, bounds=True)
    tracks = [
        ("translation", clip.translations, skeleton.translations),
        ("rotation", clip.rotations, skeleton.rotations),
    ]
    if clip.scales is not None:
        tracks.append(("scale", clip.scales, skeleton.scales))
    moving = [
        (node, path, values[:, node])
        for path, values, rest in tracks
        for node in np.flatnonzero((values != rest).any(axis=(0, 2))).tolist()
    ] or [(0, "translation", clip.translations[:, 0])]  # glTF has no animation without a channel
    return {
        "name": clip.name,
        "samplers": [
            {"input": times, "output": buffer.add(on_one_side(values) if path == "rotation" else values)}
            for _, path, values in moving
        ],
        "channels": [
            {"sampler": i, "target": {"node": node, "path": path}} for i, (node, path, _) in enumerate(moving)
        ],
    }


def on_one_side(rotations: Floats) -> Floats:
    """Negates quaternions so that neighbours share a hemisphere: a plain lerp from q to -q spins the long way."""
    signs = np.where(np.sum(rotations[1:] * rotations[:-1], axis=-1, keepdims=True) < 0, -1.0, 1.0)
    return np.concatenate([rotations[:1], rotations[1:] * np.cumprod(signs, axis=0)])
