"""The desktop's decoders for compressed glTF and for FBX. In a browser, the page hands in its own."""

import io
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.errors import SetupError
from rigproof.formats.gltf import Decoders
from rigproof.formats.gltf.compression import DAMAGED
from rigproof.formats.gltf.meshopt import decode_meshopt

_PICTURES = ("BMP", "DDS", "GIF", "PSD", "TIFF", "WEBP", "TGA")


def decode_draco(data: bytes) -> tuple[NDArray[Any], dict[int, NDArray[Any]]]:
    try:
        import DracoPy
    except ImportError as error:
        raise SetupError(f"Draco-compressed files need DracoPy ({error}). Run `pip install -U DracoPy`.") from None
    try:
        mesh = DracoPy.decode(data)
    except Exception:  # the binding has several exception types of its own, with no common base
        raise ValueError(DAMAGED) from None
    attributes = {entry["unique_id"]: entry["data"] for entry in mesh.attributes if entry["data"] is not None}
    return np.asarray(getattr(mesh, "faces", ()), dtype=np.int64).reshape(-1, 3), attributes


def parse_fbx(data: bytes) -> bytes:
    from rigproof.tools.fbx_parser import PARSER

    return PARSER(data)


def to_png(picture: bytes) -> bytes:
    from PIL import Image

    png = io.BytesIO()
    try:
        with warnings.catch_warnings(action="error"), Image.open(io.BytesIO(picture), formats=_PICTURES) as image:
            image.convert("RGBA" if image.has_transparency_data else "RGB").save(png, "PNG", compress_level=3)
    except Exception:  # Pillow's readers have errors of their own, and it only warns of too large a picture
        raise ValueError(DAMAGED) from None
    return png.getvalue()


DECODERS = Decoders(draco=decode_draco, meshopt=decode_meshopt, fbx=parse_fbx, png=to_png)
