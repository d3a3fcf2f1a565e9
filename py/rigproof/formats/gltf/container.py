"""The two containers of glTF: a .glb (or .vrm) with chunks, and a .gltf that is JSON alone."""

import struct

from rigproof.errors import InputError
from rigproof.formats.gltf.entry import Entry
from rigproof.formats.gltf.limits import MAX_FILE_BYTES
from rigproof.formats.text import decode_text, read_json
from rigproof.formats.unsupported import refuse_foreign

_FETCH_AGAIN = "Download, copy or export it again."
_CONVERT = "Export the character as glTF 2.0 (.glb) or FBX."

# Required extensions that we either implement or may ignore, as they change no vertex and no bone.
KNOWN_EXTENSIONS = (
    *("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_mesh_quantization"),
    *("KHR_materials_", "EXT_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_", "KHR_techniques_"),
    *("KHR_lights_", "EXT_lights_", "KHR_xmp", "KHR_animation_pointer", "VRM"),
)


def unpack(data: bytes, file: str) -> tuple[Entry, memoryview | None]:
    """The file's JSON, known to be glTF 2 that we can read, and its binary chunk."""
    if len(data) > MAX_FILE_BYTES:
        cause = f"it has {len(data):,} bytes, and the limit is {MAX_FILE_BYTES:,}"
        raise InputError(file, cause, "Export the character alone, or with smaller textures.")
    refuse_foreign(data, file)
    text, binary = _chunks(data, file) if data.startswith(b"glTF") else (data, None)
    if text is data and not decode_text(data[:4096]).lstrip("\ufeff \t\n").startswith(("{", "/")):
        raise InputError(file, "this is not a glTF, GLB or VRM file", _CONVERT)
    value = read_json(text, file).value
    if not isinstance(value, dict) or "asset" not in value:
        raise InputError(file, 'this is JSON but not glTF: it has no "asset"', _CONVERT)
    root = Entry(file, value)
    _refuse_other_versions(root.child("asset"))
    for name in root.items("extensionsRequired"):
        if not (isinstance(name, str) and name.startswith(KNOWN_EXTENSIONS)):
            cause = f"it needs the extension {str(name)[:80]}, which Rigproof does not read"
            raise root.error(cause, "Export it without that extension.", "extensionsRequired")
    return root, binary


def _refuse_other_versions(asset: Entry) -> None:
    version = str(asset.value.get("version"))[:20]
    if version.split(".")[0] != "2":
        raise asset.error(f"it is glTF version {version}, and Rigproof reads version 2", _CONVERT, "version")
    if (least := asset.text("minVersion", "2.0")) != "2.0":
        raise asset.error(f"it needs glTF {least[:20]}, and Rigproof reads 2.0", _CONVERT, "minVersion")


def _chunks(data: bytes, file: str) -> tuple[bytes, memoryview | None]:
    if len(data) < 20:
        raise InputError(file, "the file is cut short inside its header", _FETCH_AGAIN, f"byte {len(data)}")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise InputError(file, f"it is GLB version {version}, and Rigproof reads version 2", _CONVERT, "byte 4")
    if length > len(data):
        cause = f"the file is cut short: it has {len(data):,} of its {length:,} bytes"
        raise InputError(file, cause, _FETCH_AGAIN, f"byte {len(data)}")
    chunks: dict[bytes, memoryview] = {}
    offset = 12
    while offset + 8 <= length and len(chunks) < 2:  # JSON, then binary; any others belong to extensions
        size, kind = struct.unpack_from("<I4s", data, offset)
        if offset + 8 + size > len(data) or kind in chunks:
            cause = f"a chunk claims {size:,} bytes where {len(data) - offset - 8:,} are left, or comes twice"
            raise InputError(file, cause, _FETCH_AGAIN, f"byte {offset}")
        chunks[kind] = memoryview(data)[offset + 8 : offset + 8 + size]
        offset += 8 + size
    if b"JSON" not in chunks:
        raise InputError(file, "it has no JSON chunk", _FETCH_AGAIN, "byte 12")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")
