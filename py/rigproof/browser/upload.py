"""The files that a visitor handed to the page, read as the command line reads a folder."""

import posixpath
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from rigproof.errors import InputError
from rigproof.formats import fbx
from rigproof.formats.gltf import Decoders, Fetch
from rigproof.formats.gltf.limits import MAX_FILE_BYTES
from rigproof.formats.input_file import InputFile
from rigproof.formats.suffixes import is_fbx

SIDECAR = ".rig.json"


class Given(NamedTuple):
    size: int
    read: Callable[[], bytes]  # raises OSError


@dataclass(frozen=True)
class Upload:
    """Uploads with the same `key` hold the same files, so jobs may cache by it."""

    key: int
    files: Mapping[str, Given] = field(compare=False)  # by path, with forward slashes
    decoders: Decoders = field(compare=False)
    missing: set[str] = field(default_factory=set, compare=False)  # files that were referred to but not given

    def read(self, path: str) -> bytes:
        size, read = self.files[path]
        if size > (most := fbx.MAX_BYTES if is_fbx(path) else MAX_FILE_BYTES):
            cause = f"it is {size / 2**30:.1f} GB, and the limit is {most / 2**30:g} GB"
            raise InputError(path, cause, "Export it with fewer or smaller textures and clips.")
        try:
            return read()
        except OSError:
            raise InputError(
                path, "it cannot be read, or has changed since it was chosen", "Choose it again."
            ) from None

    def companion(self, path: str, suffix: str) -> bytes | None:
        """Such as the sidecar."""
        found = self._find(path + suffix) or self._find(posixpath.splitext(path)[0] + suffix)
        return None if found is None else self.read(found)

    def open(self, path: str) -> InputFile:
        return _converted(self, path) if is_fbx(path) else self._opened(path)

    def _opened(self, path: str) -> InputFile:
        return InputFile(self.read(path), path, self.beside(path), self.decoders, self.companion(path, SIDECAR))

    def beside(self, path: str) -> Fetch:
        def fetch(reference: str) -> bytes:
            found = self._find(posixpath.join(posixpath.dirname(path), reference))
            if found is None:
                self.missing.add(_folded(posixpath.basename(reference)))
                raise InputError(path, f'it refers to "{reference}", which is missing', "Put that file beside it.")
            return self.read(found)

        return fetch

    def _find(self, path: str) -> str | None:
        """A file picker gives no folders, so this falls back to the file's name alone."""
        if path in self.files:
            return path
        by_folded = {_folded(name): name for name in self.files}
        return by_folded.get(_folded(path)) or by_folded.get(_folded(posixpath.basename(path)))


@lru_cache(maxsize=2)
def _converted(upload: Upload, path: str) -> InputFile:
    """A page runs many jobs on one character and one file of clips, and each is converted once."""
    return upload._opened(path)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()
