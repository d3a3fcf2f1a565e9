"""A review file: critics' notes and verdicts, as the site's pages save them.

What an entry says never changes. Editing, resolving or deleting one makes a new entry that lists all its ancestors
under `replaces`, so merging is a union: it loses nothing, and gives the same result in any order.
site/js/notes/review-file.js reads the same format, because the review room loads no Python.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from rigproof.errors import InputError
from rigproof.formats.schema import Dialect, Form, one_of, refuse_newer
from rigproof.formats.text import read_json, write_json

FORMAT = "rigproof-review"
VERSION = 1
VERDICTS = ("approved", "needs work")
MAX_BYTES = 20_000_000
PICTURE = re.compile(r"data:image/jpeg;base64,[A-Za-z0-9+/=]{1,40000}")  # anything else could fetch, or run a script

Entry = Mapping[str, Any]  # passed on whole, with any keys that a later release adds

_ADVICE = "Or save the review again from the site."
_Filled = Annotated[str, Form("a name", "Give it some text, in double quotes.", bool)]
_Frame = Annotated[int, Form("a frame number", "Count from 0, or write null.", lambda frame: 0 <= frame < 2**31)]
_Point = Annotated[
    tuple[float, float], Form("a point", "Write [x, y], each from 0 to 1.", lambda xy: 0 <= min(xy) <= max(xy) <= 1)
]
_Verdict = Annotated[str, one_of(VERDICTS, "a verdict")]


@dataclass(frozen=True, kw_only=True)
class _NoteKeys:
    """Only to check an entry, which is kept as it was read."""

    id: _Filled
    subject: _Filled
    cut: str = ""
    time: str = ""
    critic: str = ""
    text: str = ""
    clip: str = ""
    limb: str = ""
    resolved: bool = False
    deleted: bool = False
    first: _Frame | None = None
    last: _Frame | None = None
    replaces: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()
    drawing: tuple[tuple[_Point, ...], ...] = ()  # strokes
    verdict: _Verdict = ""


@dataclass(frozen=True, kw_only=True)
class _VerdictKeys(_NoteKeys):
    critic: _Filled = field()  # without the default that it would inherit
    verdict: _Verdict = field()


@dataclass(frozen=True)
class _File:
    notes: tuple[_NoteKeys, ...] = ()
    verdicts: tuple[_VerdictKeys, ...] = ()


@dataclass(frozen=True)
class Review:
    notes: tuple[Entry, ...] = ()
    verdicts: tuple[Entry, ...] = ()
    pictures: Mapping[str, str] = field(default_factory=dict)  # by the `picture` of a note

    def __post_init__(self) -> None:
        """Only its own notes' pictures are kept."""
        named = sorted({note["picture"] for note in self.notes if isinstance(note.get("picture"), str)})
        object.__setattr__(self, "pictures", {name: self.pictures[name] for name in named if name in self.pictures})

    def __or__(self, other: "Review") -> "Review":
        notes, verdicts = _latest((*self.notes, *other.notes)), _latest((*self.verdicts, *other.verdicts))
        return Review(notes, verdicts, {**other.pictures, **self.pictures})

    def where(self, test: Callable[[Entry], bool]) -> "Review":
        return Review(tuple(filter(test, self.notes)), tuple(filter(test, self.verdicts)), self.pictures)

    def readdressed(self, subject_of: Callable[[Entry], str | None]) -> "Review":
        """Without the entries that are given no subject."""

        def moved(entries: Iterable[Entry]) -> tuple[Entry, ...]:
            return tuple({**entry, "subject": subject} for entry in entries if (subject := subject_of(entry)))

        return Review(moved(self.notes), moved(self.verdicts), self.pictures)

    def to_json(self) -> dict[str, Any]:
        said = {"format": FORMAT, "version": VERSION, "notes": list(self.notes), "verdicts": list(self.verdicts)}
        return said | {"pictures": self.pictures} if self.pictures else said


def _latest(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """Two entries of one id differ only where somebody edited a file, and then both stay.

    Fingerprints are left out of the comparison: a browser updates them as the subject changes.
    """
    distinct = {
        write_json({key: value for key, value in sorted(entry.items()) if key != "fingerprints"}): entry
        for entry in sorted(entries, key=lambda entry: entry.get("fingerprints", []))
    }
    replaced = {old for entry in distinct.values() for old in entry.get("replaces", ())}
    kept = ((entry.get("time", ""), text, entry) for text, entry in distinct.items() if entry["id"] not in replaced)
    return tuple(entry for *_, entry in sorted(kept))


def threads(entries: Iterable[Entry]) -> list[Entry]:
    """The notes that are not deleted, each with its `answers`. An answer whose note is gone stands as a note."""
    said = [{**entry, "answers": []} for entry in entries if not entry.get("deleted")]
    notes: list[Entry] = [entry for entry in said if not isinstance(entry.get("answer_to"), str)]
    by_id = {id: note for note in notes for id in (*note.get("replaces", ()), note["id"])}
    for answer in (entry for entry in said if isinstance(entry.get("answer_to"), str)):
        (by_id[answer["answer_to"]]["answers"] if answer["answer_to"] in by_id else notes).append(answer)
    return notes


def is_review(text: str) -> bool:
    """By its text, so that a review with a syntax error is still recognised."""
    return bool(re.search(rf'"format"\s*:\s*"{FORMAT}"', text))


def read_review(data: bytes, file: str) -> Review:
    if len(data) > MAX_BYTES:
        raise InputError(file, f"a review file may have {MAX_BYTES // 10**6} MB at most", "Split it into several.")
    parsed = read_json(data, file)
    if not isinstance(parsed.value, dict) or parsed.value.get("format") != FORMAT:
        raise InputError(file, "this is not a Rigproof review", "Save one from any page that takes notes.")
    version = parsed.value.get("version", 0)
    if type(version) not in (int, float) or version % 1 or version < 1:
        raise parsed.error(["version"], "the version must be a whole number", f'Write "version": {VERSION}.')
    refuse_newer(parsed.value, parsed.error, "review", VERSION)
    Dialect(largest=1e12, ignores=lambda *_: True, advice=_ADVICE).read(_File, parsed.value, parsed.error)
    try:
        notes, verdicts = (tuple(map(_whole, parsed.value.get(kind, ()))) for kind in ("notes", "verdicts"))
        return Review() | Review(notes, verdicts, _pictures(parsed.value.get("pictures")))
    except (ValueError, RecursionError):  # in an unknown key
        raise InputError(file, "it holds NaN, Infinity or endless brackets", f"Remove them. {_ADVICE}") from None


def _pictures(given: object) -> dict[str, str]:
    """One that is not a small JPEG is left out, and its note stays."""
    named = given.items() if isinstance(given, dict) else ()
    return {name: picture for name, picture in named if isinstance(picture, str) and PICTURE.fullmatch(picture)}


def _whole(entry: Entry) -> Entry:
    """Some tools write frame 3 as 3.0."""
    return {**entry, **{key: int(entry[key]) for key in ("first", "last") if entry.get(key) is not None}}
