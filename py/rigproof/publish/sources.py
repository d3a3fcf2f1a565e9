"""What a build was given: each file's kind, the name it is shown by, and the address of its page."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from rigproof.disk import files
from rigproof.errors import InputError
from rigproof.formats.companions import CONTACTS_SUFFIX
from rigproof.formats.review import is_review
from rigproof.formats.roster import RetargetRule
from rigproof.formats.suffixes import CHARACTER_SUFFIXES, FOREIGN_MODEL_SUFFIXES, MOTION_SUFFIXES, is_fbx
from rigproof.formats.text import decode_text, read_json
from rigproof.formats.unsupported import refuse_foreign
from rigproof.publish.fbx_sources import contents_of
from rigproof.publish.privacy.messages import public_message

Kind = Literal["films", "rigs", "clips", "retargets", "cutouts", "scene"]  # also the site's folders

KINDS: dict[str, Kind] = {
    ".json": "films",
    **dict.fromkeys(MOTION_SUFFIXES, "clips"),
    **dict.fromkeys((".stk", ".svg"), "cutouts"),
    **dict.fromkeys(CHARACTER_SUFFIXES, "rigs"),
}
WHAT_WE_READ = (
    "Rigproof builds from scores (.json), characters (.glb, .gltf, .vrm, .fbx), "
    "motion (.bvh, .vrma) and cutouts (.stk, .svg)."
)
MAX_SLUG = 60

_REVIEW_SUFFIXES = (".json", ".json.txt")  # Chrome's Web Share sends JSON only as .txt
_SCORE_KEYS = ("actors", "choices", "seconds")


@dataclass(frozen=True)
class Source:
    kind: Kind
    path: Path
    shown: str  # never a local path: the file's name, or its place below the folder that was given
    url: str  # of its folder in the site, such as "rigs/knight/"
    bounds: tuple[Path, ...] = ()  # the inputs, if it was found in a folder: links that leave them are not followed
    pairings: tuple["Pairing", ...] = ()  # the clips that are put on it


@dataclass(frozen=True)
class Pairing:
    motion: Source
    rule: RetargetRule
    key: str  # a digest of all that the motion is read from

    @property
    def reading(self) -> tuple[Source, tuple[str, ...] | None]:
        return self.motion, self.rule.clips


@dataclass(frozen=True)
class Notice:
    """A file that got no page, and why."""

    status: Literal["unreadable", "skipped"]
    file: str
    message: str
    private: bool = False  # the file may have nothing to do with the site, so only the terminal names it
    public_message: str = ""  # what the site says instead of `message`

    @classmethod
    def unreadable(cls, error: InputError) -> "Notice":
        return cls("unreadable", error.file, str(error), public_message=public_message(error))


@dataclass(frozen=True)
class Found:
    sources: list[Source]
    reviews: dict[Path, str]  # with the names that they are shown by
    notices: list[Notice]
    unfollowed: list[Path]  # links that lead out of the inputs


def find_sources(inputs: Sequence[Path]) -> Found:
    found, seen, taken = Found([], {}, [], []), set[Path](), set[str]()
    everything = tuple(map(files.real, inputs))
    for given in inputs:
        bounds, unfollowed = everything if files.is_folder(given) else (), dict[Path, str]()
        listed = list(_below(given, bounds, unfollowed)) if bounds else [(given, _name(given))]
        found.unfollowed.extend(unfollowed)
        for shown in unfollowed.values():
            why = f"this link leads out of {_name(given)}, and is not followed. To publish it, give it as an input too."
            found.notices.append(Notice("skipped", shown, f"{shown}: {why}", private=True))
        if not listed:
            error = InputError(_name(given), "this folder holds nothing to build", WHAT_WE_READ)
            found.notices.append(Notice.unreadable(error))
        for path, shown in listed:
            if files.real(path) in seen:
                continue
            seen.add(files.real(path))
            try:
                if _is_review(path, shown):
                    found.reviews[path] = shown
                elif why := _reason_to_skip(path, shown, asked_for=path == given):
                    found.notices.append(Notice("skipped", shown, f"{shown}: {why}", private=path != given))
                else:
                    urls = {kind: free_url(kind, path.stem, taken) for kind in _kinds(path, shown)}
                    found.sources.extend(Source(kind, path, shown, url, bounds) for kind, url in urls.items())
            except InputError as error:
                unrelated = path != given and path.name.lower().endswith(_REVIEW_SUFFIXES)
                found.notices.append(replace(Notice.unreadable(error), private=unrelated))
    props = {path for each in found.sources if each.kind == "films" for path in _prop_models(each)}
    own = [each for each in found.sources if not (each.bounds and files.real(each.path) in props)]
    return replace(found, sources=_told_apart(own))


def _prop_models(score: Source) -> set[Path]:
    """The models of its props and scenery. They are no characters, so one that is found in a folder gets no page."""
    try:
        value = read_json(files.read_file(score.path, score.shown), score.shown).value
        pieces = [*value.get("props", {}).values(), *value.get("stage", {}).get("models", ())]
        if not any(each.get("model") for each in pieces):
            return set()
        from rigproof.formats.gltf.uris import path_beside  # late: most cached builds then load no glTF reader

        props, cast = (
            {path_beside(each["model"])[0] for each in group if each.get("model")}
            for group in (pieces, value["actors"].values())
        )
        return {files.real(files.as_spelt_on_disk(score.path.parent / path)) for path in props - cast}
    except (InputError, AttributeError, LookupError, TypeError, ValueError):  # its own page says what is wrong
        return set()


def _told_apart(sources: Sequence[Source]) -> list[Source]:
    """Adds the folder's name to files that share a name."""
    counts = Counter({source.path: source.shown for source in sources}.values())
    return [
        replace(each, shown=f"{_name(each.path.parent)}/{_name(each.path)}") if counts[each.shown] > 1 else each
        for each in sources
    ]


def _name(path: Path) -> str:
    return _printable(path.name or files.real(path).name)


def _printable(name: str) -> str:
    """A name on disk need not be valid Unicode."""
    return name.encode(errors="replace").decode()


def _below(folder: Path, bounds: Sequence[Path], unfollowed: dict[Path, str]) -> Iterator[tuple[Path, str]]:
    def is_followed(path: Path) -> bool:
        if files.leads_out(path, bounds):
            unfollowed[path] = _printable(path.relative_to(folder).as_posix())
        return path not in unfollowed

    for path in files.walk(folder, (*KINDS, *FOREIGN_MODEL_SUFFIXES, ".txt"), is_followed):
        name = path.name.lower()
        if not is_followed(path) or (name.endswith(CONTACTS_SUFFIX) and _has_its_clip(path)):
            continue
        if name.endswith(".json.txt") or not name.endswith((files.SIDECAR_SUFFIX, ".schema.json", ".txt")):
            yield path, _printable(path.relative_to(folder).as_posix())


def _has_its_clip(edits: Path) -> bool:
    stem = edits.name[: -len(CONTACTS_SUFFIX)]
    suffixes = [suffix for suffix in KINDS if KINDS[suffix] in ("clips", "rigs")]
    names = [stem] * stem.lower().endswith(tuple(suffixes)) + [stem + suffix for suffix in suffixes]
    return any(files.is_file(files.as_spelt_on_disk(edits.with_name(name))) for name in names)


def _is_review(path: Path, shown: str) -> bool:
    return path.name.lower().endswith(_REVIEW_SUFFIXES) and is_review(decode_text(files.read_file(path, shown)))


def _reason_to_skip(path: Path, shown: str, asked_for: bool) -> str:
    """Why a file gets no page, or "". Unrelated files in a folder are skipped; one given by name must be readable."""
    suffix = path.suffix.lower()
    if path.name.lower().endswith(files.SIDECAR_SUFFIX):
        return "a sidecar is read with its character, and has no page of its own."
    if path.name.lower().endswith(CONTACTS_SUFFIX):
        if _has_its_clip(path):
            return "a contacts file is read with its clip, and has no page of its own."
        return "a contacts file is read with the clip of the same name, and there is none beside it."
    if asked_for:
        return ""
    if suffix == ".svg":
        from rigproof.jobs.mount import is_puppet

        return "" if is_puppet(files.read_file(path, shown)) else "its layers are not named for a puppet's parts."
    if suffix == ".txt":
        return "this is not a review."
    if suffix == ".json" and not _meant_as_a_score(files.read_file(path, shown), shown):
        return 'this JSON file has no "actors", so it is not a score.'
    return ""


def _meant_as_a_score(data: bytes, shown: str) -> bool:
    """Judged by its top-level keys or, if its syntax is broken, by its text.

    With only one such key it may be another program's file, so its error is raised here, where it stays private.
    """
    refuse_foreign(data, shown)
    try:
        value = read_json(data, shown).value
        keys = sum(key in value for key in _SCORE_KEYS) if isinstance(value, dict) else 0
    except InputError:
        keys = sum(f'"{key}"' in decode_text(data) for key in _SCORE_KEYS)
    if keys == 1:
        from rigproof.perform.validation import read_score

        read_score(data, shown)
    return keys > 0


def _kinds(path: Path, shown: str) -> list[Kind]:
    """An animated character has two pages. An FBX file of motion alone is a clip, as a BVH file is."""
    if is_fbx(path.name):
        has_mesh, has_clips, _ = contents_of(files.read_file(path, shown), shown)
        return ["rigs"] if not has_clips else ["rigs", "clips"] if has_mesh else ["clips"]
    if kind := KINDS.get(path.suffix.lower()):
        return [kind, "clips"] if kind == "rigs" and _is_animated(path, shown) else [kind]
    refuse_foreign(files.read_file(path, shown), shown)
    raise InputError(shown, "Rigproof does not read this kind of file", WHAT_WE_READ)


def _is_animated(path: Path, shown: str) -> bool:
    """Reads only the JSON, so that a cached build loads no glTF reader. The character check reports any faults."""
    try:
        data = files.read_file(path, shown)
        text = data[20 : 20 + int.from_bytes(data[12:16], "little")].rstrip(b"\0") if data[:4] == b"glTF" else data
        value = read_json(text, shown).value if '"animations"' in decode_text(text) else None
    except InputError:
        return False
    return isinstance(value, dict) and bool(value.get("animations"))


def free_url(kind: Kind, stem: str, taken: set[str]) -> str:
    """Letters, digits, - and _ only, and distinct even where the disk ignores case."""
    unaccented = "".join(char for char in unicodedata.normalize("NFKD", stem) if not unicodedata.combining(char))
    slug = re.sub(r"[^\w-]+", "-", unicodedata.normalize("NFC", unaccented))[:MAX_SLUG].strip("-") or "unnamed"
    url, count = f"{kind}/{slug}/", 1
    while url.casefold() in taken:
        count += 1
        url = f"{kind}/{slug}-{count}/"
    taken.add(url.casefold())
    return url
