"""A file's views and images gathered into one buffer, as a .glb or as a .gltf that needs no other file."""

import base64
from typing import Any

from rigproof.errors import InputError
from rigproof.formats.gltf import uris
from rigproof.formats.gltf.accessors import Accessors
from rigproof.formats.gltf.compression import DRACO, MESHOPT
from rigproof.formats.gltf.container import unpack
from rigproof.formats.gltf.entry import Entry
from rigproof.formats.gltf.write import pack_glb
from rigproof.formats.text import write_json

WHITE_PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4//8/AAX+Av4N70a4AAAAAElFTkSuQmCC"
)
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"RIFF": "webp", b"\xabKTX": "ktx2", b"DDS ": "vnd-ms.dds"}


def packed(accessors: Accessors, stand_in: bytes | None = None) -> bytes:
    """The file as one .glb. It changes the document that `accessors` reads: its views then point at the new buffer."""
    root, binary = accessors.root, bytearray()

    def place(data: bytes | memoryview) -> dict[str, int]:
        accessors.spend(root, len(data) // 8)  # views may overlap, so the total can exceed the file's size
        binary.extend(bytes(-len(binary) % 4))
        binary.extend(data)
        return {"buffer": 0, "byteOffset": len(binary) - len(data), "byteLength": len(data)}

    unpacked_size, meshopt = 0, None
    for index, view in enumerate(root.children("bufferViews")):
        name = next((name for name in MESHOPT if view.extension(name)), None)
        if name is not None and name in root.items("extensionsRequired"):
            stream = view.child("extensions").child(name)
            stream.value.update(place(accessors.span(stream)))
            view.value.update(buffer=1, byteOffset=unpacked_size)
            unpacked_size, meshopt = unpacked_size + (view.integer("byteLength") + 3) // 4 * 4, name
        else:
            view.value.update(place(accessors.view_at(index)))
            drop_extension(view, name)
    for image in root.children("images"):
        if "uri" in image and (found := _picture(image, accessors, stand_in)):
            del image.value["uri"]
            image.value.update(bufferView=len(root.items("bufferViews")), mimeType=found[1])
            root.value["bufferViews"] = [*root.items("bufferViews"), place(found[0])]
    _declare_buffers(root, len(binary), unpacked_size, meshopt)
    _declare_compression(root, meshopt)
    try:
        return pack_glb(root.value, bytes(binary))
    except (ValueError, RecursionError):
        raise root.error("its JSON holds NaN or Infinity, or nests too deeply to be written") from None


def is_one_file(data: bytes, root: Entry) -> bool:
    """A .glb that refers to nothing outside itself."""
    holders = (*root.children("buffers"), *root.children("images"))
    return data.startswith(b"glTF") and all(each.text("uri", "data:")[:5].lower() == "data:" for each in holders)


def as_text(glb: bytes, file: str) -> bytes:
    """A .glb as a .gltf, with its binary chunk in a data URI."""
    root, binary = unpack(glb, file)
    if binary is not None and root.items("buffers") and "uri" not in (buffer := root.at("buffers", 0)):
        payload = base64.b64encode(binary[: buffer.integer("byteLength")]).decode()
        buffer.value["uri"] = f"data:application/octet-stream;base64,{payload}"
    return write_json(root.value, indent=1)


def drop_extension(owner: Entry, name: str | None) -> None:
    if name and owner.extension(name):
        del owner.value["extensions"][name]
        if not owner.value["extensions"]:
            del owner.value["extensions"]


def _picture(image: Entry, accessors: Accessors, stand_in: bytes | None) -> tuple[bytes, str] | None:
    """An image's bytes and MIME type."""
    try:
        data = uris.load(image, accessors.fetch)
    except InputError:
        data = b""
    if not data or data.startswith(b"version https://git-lfs"):
        return None if stand_in is None else (stand_in, "image/png")
    return data, image_type(data) or image.text("mimeType", "image/png")


def image_type(data: bytes) -> str:
    """The MIME type that its first bytes show; "" if they show none."""
    kind = next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), None)
    kind = "avif" if data[4:12] == b"ftypavif" else kind
    return f"image/{kind}" if kind else ""


def _declare_buffers(root: Entry, size: int, unpacked_size: int, meshopt: str | None) -> None:
    """Meshopt's second buffer has no bytes: it only says how much room the decoded views need."""
    first: dict[str, Any] = next((buffer.value for buffer in root.children("buffers")), {})
    buffers = [{"byteLength": size} | {key: first[key] for key in ("name", "extras") if key in first}]
    if root.items("buffers") and not any(map(root.at("buffers", 0).extension, MESHOPT)) and "extensions" in first:
        buffers[0]["extensions"] = first["extensions"]
    if meshopt:
        buffers.append({"byteLength": unpacked_size, "extensions": {meshopt: {"fallback": True}}})
    root.value["buffers"] = buffers
    if not size:
        del root.value["buffers"]


def _declare_compression(root: Entry, meshopt: str | None) -> None:
    """A file with no compressed data left needs no decoder."""
    primitives = (primitive for mesh in root.children("meshes") for primitive in mesh.children("primitives"))
    unused = [name for name in MESHOPT if not meshopt] + [DRACO] * (not any(p.extension(DRACO) for p in primitives))
    for key in ("extensionsUsed", "extensionsRequired"):
        root.value[key] = [name for name in root.items(key) if name not in unused]
        if not root.value[key]:
            del root.value[key]
