"""What a build must know of an FBX file before building it. It is kept, so that a cached build converts nothing."""

import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rigproof.disk import files
from rigproof.errors import InputError, SetupError
from rigproof.publish.assets import digest, digest_files, files_below
from rigproof.tools.cache import PACKAGE, cache_folder


class Contents(NamedTuple):
    has_mesh: bool
    has_clips: bool
    textures: list[str]  # every place beside it where one is looked for


def contents_of(path: Path, shown: str) -> Contents:
    """Raises InputError for a file that cannot be read."""
    data = files.read_file(path, shown)
    kept = cache_folder() / "fbx-contents" / f"{digest(_converter(), path.name, data)}.json"
    with suppress(OSError, ValueError, TypeError):
        return Contents(*json.loads(kept.read_bytes()))
    with files.blaming(shown):
        contents = _converted(data, shown)
    with suppress(SetupError):
        files.write_paths({kept: json.dumps(contents).encode()})
    return contents


def texture_digests(path: Path, shown: str) -> list[tuple[str, str]]:
    """They become part of its glTF, so a page is out of date when one of them changes, comes or goes."""
    fetch, found = files.beside(path, shown), []
    for place in contents_of(path, shown).textures:
        with suppress(InputError):
            found.append((place, digest(fetch(place))))
    return found


@cache
def _converter() -> str:
    return digest_files(files_below(PACKAGE / "formats" / "fbx") + files_below(PACKAGE / "tools"), PACKAGE)


def _converted(data: bytes, shown: str) -> Contents:
    from rigproof.decoders import DECODERS
    from rigproof.formats.gltf.container import unpack
    from rigproof.formats.input_file import InputFile

    places: list[str] = []

    def find_nothing(place: str) -> bytes:
        places.append(place)
        raise InputError(shown, "it is missing")

    root = unpack(InputFile(data, shown, find_nothing, DECODERS).data, shown)[0]
    return Contents("meshes" in root, "animations" in root, places)
