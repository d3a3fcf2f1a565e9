"""glTF 2.0 and VRM."""

from rigproof.formats.gltf.animations import Animation
from rigproof.formats.gltf.compression import Decoders
from rigproof.formats.gltf.read import GltfDocument, read_gltf
from rigproof.formats.gltf.uris import Fetch
from rigproof.formats.gltf.write import write_glb

__all__ = ["Animation", "Decoders", "Fetch", "GltfDocument", "read_gltf", "write_glb"]
