"""The decoders that a caller hands to the reader."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
DAMAGED = "it is damaged"  # the one message for bad Draco data, on the desktop and in the browser

DracoDecoder = Callable[[bytes], tuple[NDArray[Any], Mapping[int, NDArray[Any]]]]
"""Compressed bytes to (triangles, 3) indices and each attribute's (vertices, width) array by its unique id."""

MeshoptDecoder = Callable[[bytes, int, int, str, str], bytes]
"""(compressed, count, stride, mode, filter) to `count * stride` bytes, as EXT_meshopt_compression names them."""


@dataclass(frozen=True)
class Decoders:
    """Each raises ValueError for data that it cannot decode."""

    draco: DracoDecoder | None = None
    meshopt: MeshoptDecoder | None = None
    fbx: Callable[[bytes], bytes] | None = None  # an FBX file to its records, as tools/fbx/parse.js packs them
    png: Callable[[bytes], bytes] | None = None  # a picture that glTF cannot hold, such as a TGA, to a PNG
