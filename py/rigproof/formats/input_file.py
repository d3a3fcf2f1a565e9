"""A user's file in memory, with what is needed to read it. The desktop and the browser each make one."""

from dataclasses import dataclass, field, replace

from rigproof.formats.gltf import Decoders, Fetch, GltfDocument, read_gltf
from rigproof.formats.gltf.editor import Draft
from rigproof.formats.suffixes import is_fbx


@dataclass(frozen=True)
class InputFile:
    """Its fields are named as the public jobs' arguments, so `check(**vars(source))` checks it.

    An FBX file becomes a .glb here: `data` is then that .glb, and `file` is still the FBX file's name.
    """

    data: bytes = field(repr=False)
    file: str  # its name, for messages
    fetch: Fetch | None = None  # reads the buffers and textures beside it
    decoders: Decoders | None = None
    sidecar: bytes | None = field(default=None, repr=False)  # its NAME.rig.json

    def __post_init__(self) -> None:
        if is_fbx(self.file) and not self.data.startswith(b"glTF"):
            from rigproof.formats.fbx.convert import fbx_to_glb

            vars(self)["data"] = fbx_to_glb(self.data, self.file, self.fetch, self.decoders)  # it is frozen

    def holding(self, data: bytes) -> "InputFile":
        """The same file after an edit."""
        return replace(self, data=data)

    def gltf(self) -> GltfDocument:
        return read_gltf(self.data, self.file, fetch=self.fetch, decoders=self.decoders)

    def editor(self) -> Draft:
        return Draft(self.data, self.file, self.fetch, self.decoders)
