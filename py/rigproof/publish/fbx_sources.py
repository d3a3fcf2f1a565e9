"""What a build must know of an FBX file before building it. It is kept, so that a cached build converts nothing."""

import json
import posixpath
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rigproof.disk import files
from rigproof.errors import InputError, SetupError
from rigproof.formats.suffixes import is_fbx
from rigproof.publish.assets import digest, digest_files, files_below
from rigproof.tools.cache import PACKAGE, cache_folder


class Contents(NamedTuple):
    has_mesh: bool
    has_clips: bool
    textures: list[str]  # every place beside it where one is looked for


def contents_of(data: bytes, shown: str) -> Contents:
    """Raises InputError for a file that cannot be read."""
    kept = cache_folder() / "fbx-contents" / f"{digest(_converter(), posixpath.basename(shown), data)}.json"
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
    for place in _places(files.read_file(path, shown), shown) if is_fbx(shown) and files.is_file(path) else ():
        with suppress(InputError):
            found.append((place, digest(fetch(place))))
    return found


def without_guesses(reads: Mapping[str, str], fetch: files.Fetch) -> dict[str, str]:
    """A score's `reads` without the places where its FBX files had no texture, which name their author's folders."""
    guessed = {
        posixpath.join(posixpath.dirname(model), place)
        for model, found in reads.items()
        for place in (_places(fetch(model), model) if found and is_fbx(model) else ())
    }
    return {reference: found for reference, found in reads.items() if found or reference not in guessed}


def _places(data: bytes, shown: str) -> list[str]:
    """None for a file that cannot be read, which its own build reports."""
    with suppress(InputError):
        return contents_of(data, shown).textures
    return []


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
