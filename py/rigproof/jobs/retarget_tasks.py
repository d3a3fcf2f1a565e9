"""A roster's work as tasks for any worker: one for each file of clips, and then one for each character."""

import pickle
from collections.abc import Sequence
from typing import NamedTuple

from rigproof.errors import InputError
from rigproof.jobs.clip_files import Reading
from rigproof.jobs.parcel import Parcel
from rigproof.jobs.retarget_library import Library, read_library


class Analysed(NamedTuple):
    """A `Library` as bytes, which go to every character's worker, and what the caller needs to know of it."""

    pickled: bytes
    names: tuple[str, ...]
    usable: int  # of the chosen clips
    unusable: tuple[InputError, ...]  # for the others


def analysed(motion: Parcel, reading: Reading, wanted: Sequence[str] | None) -> Analysed:
    library = read_library(motion, reading, wanted)
    return Analysed(pickle.dumps(library), library.names, len(library.clips), tuple(library.unusable.values()))


def unpickled(pickled: bytes) -> Library:
    library: Library = pickle.loads(pickled)
    return library
