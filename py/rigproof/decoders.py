"""The desktop's decoders for compressed glTF. In a browser, the page hands in its own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.errors import SetupError
from rigproof.formats.gltf import Decoders
from rigproof.formats.gltf.compression import DAMAGED
from rigproof.formats.gltf.meshopt import decode_meshopt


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


DECODERS = Decoders(draco=decode_draco, meshopt=decode_meshopt)
