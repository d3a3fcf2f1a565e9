"""A character or a clip with all that is read with it, in memory, so that a worker needs no access to its folder."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from rigproof.disk import files
from rigproof.disk.input_file import read_input
from rigproof.disk.roster import expected_of
from rigproof.errors import InputError
from rigproof.formats.companions import CONTACTS_SUFFIX
from rigproof.formats.gltf import uris
from rigproof.formats.gltf.container import unpack
from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import Expected
from rigproof.jobs.parcel import Parcel


def read_parcel(path: Path, shown: str, flags: Expected) -> Parcel:
    """`shown` is its name for messages, and `flags` override rigproof.toml."""
    source = with_references(read_input(path, shown))
    return Parcel(source, files.read_sidecar(path, shown, CONTACTS_SUFFIX), expected_of(path, shown, flags))


@dataclass(frozen=True)
class _Fetched:
    """A `Fetch` that can be pickled. A file that could not be read raises its error only if it is asked for."""

    outcomes: Mapping[str, bytes | InputError] = field(repr=False)

    def __call__(self, reference: str) -> bytes:
        if isinstance(outcome := self.outcomes[reference], InputError):
            raise outcome
        return outcome


def with_references(source: InputFile) -> InputFile:
    return replace(source, fetch=source.fetch and _Fetched(references(source.data, source.file, source.fetch)))


def references(data: bytes, file: str, read: uris.Fetch) -> dict[str, bytes | InputError]:
    """A glTF file's buffers and textures by path. What is wrong with the file itself is left for its reader to say."""
    outcomes = dict[str, bytes | InputError]()

    def fetch(reference: str) -> bytes:
        if reference not in outcomes:
            try:
                outcomes[reference] = read(reference)
            except InputError as error:
                outcomes[reference] = error
        return b""

    with suppress(InputError):
        root = unpack(data, file)[0]
        for entry in (entry for key in ("buffers", "images") for entry in root.children(key)):
            with suppress(InputError):
                if entry.text("uri")[:5].lower() != "data:":
                    uris.load(entry, fetch)
    return outcomes
