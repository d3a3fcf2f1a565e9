"""A user's file with what its neighbours say of it."""

from dataclasses import dataclass, field

from rigproof.formats.input_file import InputFile
from rigproof.formats.roster import Expected


@dataclass(frozen=True)
class Parcel:
    source: InputFile
    edits: bytes | None = field(default=None, repr=False)  # its NAME.contacts.json
    expected: Expected = field(default_factory=Expected)  # by rigproof.toml and the command line
