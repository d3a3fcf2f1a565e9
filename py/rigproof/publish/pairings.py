"""The clips that rigproof.toml puts on characters. Only files among a build's inputs are ever paired."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from rigproof.disk import files
from rigproof.disk.roster import expected_of, is_covered
from rigproof.errors import InputError
from rigproof.formats.companions import CONTACTS_SUFFIX
from rigproof.formats.roster import FILE_NAME, Expected, RetargetRule
from rigproof.publish.assets import digest
from rigproof.publish.cache import parcel_of
from rigproof.publish.sources import Found, Notice, Pairing, Source, free_url
from rigproof.publish.subject import Options
from rigproof.workers import run_ahead

if TYPE_CHECKING:
    from rigproof.jobs.parcel import Parcel

Reading = tuple[Source, tuple[str, ...] | None]  # a file of clips, and which of them


def with_pairings(found: Found) -> Found:
    """With one more source for each character that is to get clips."""
    motions = [each for each in found.sources if each.kind == "clips"]
    sources, notices, taken, key_of = [*found.sources], [*found.notices], set[str](), cache(_motion_key)
    for character in (each for each in found.sources if each.kind == "rigs"):
        pairings: list[Pairing] = []
        for rule in _rules(character):
            matched = [each for each in motions if is_covered(each.path, rule.motions, character.path)]
            pairings += [Pairing(each, rule, key_of(each)) for each in matched if each.path != character.path]
            if not matched:
                cause = f"no file of clips among the inputs matches {' or '.join(rule.motions)}"
                notices.append(Notice("skipped", FILE_NAME, f"{FILE_NAME}, [[retarget]]: {cause}."))
        if pairings:
            url = free_url("retargets", character.path.stem, taken)
            sources.append(replace(character, kind="retargets", url=url, pairings=tuple(dict.fromkeys(pairings))))
    return replace(found, sources=sources, notices=notices)


def _rules(character: Source) -> tuple[RetargetRule, ...]:
    with suppress(InputError):  # it is reported with the character
        return expected_of(character.path, character.shown, Expected()).retargets
    return ()


def _motion_key(motion: Source) -> str:
    """A digest of all that its clips are read from, or of why they cannot be."""
    from rigproof.disk.parcel import references

    path, shown = motion.path, motion.shown
    try:
        with files.confined_to(motion.bounds):
            data, expected = files.read_file(path, shown), expected_of(path, shown, Expected())
            beside = files.read_sidecar(path, shown), files.read_sidecar(path, shown, CONTACTS_SUFFIX)
    except InputError as error:
        return digest(str(error))
    referred = references(data, shown, files.beside(path, shown)).values()
    return digest(
        shown,
        data,
        repr([beside, expected.clips, expected.owner_allows]),
        *(each if isinstance(each, bytes) else str(each) for each in referred),
    )


def analyse_motions(sources: Iterable[Source], options: Options, executor: Executor) -> dict[Reading, bytes]:
    """The pickled `Library` of each file that those sources take clips from: made once, however many take it."""

    def start(motion: Source, wanted: tuple[str, ...] | None) -> Future[bytes]:
        return executor.submit(_library, motion, parcel_of(motion, options), wanted, options.flags.height)

    def results(readings: Sequence[Reading]) -> Iterator[bytes]:
        started = run_ahead(executor, [partial(start, *each) for each in readings])
        for (motion, _), future in zip(readings, started, strict=True):
            try:
                yield future.result()
            except InputError as error:
                from rigproof.jobs.retarget_library import Library

                yield pickle.dumps(Library(motion.shown, unusable={motion.shown: error}))

    readings = list(dict.fromkeys(pairing.reading for source in sources for pairing in source.pairings))
    return dict(zip(readings, results(readings), strict=True))


def _library(motion: Source, parcel: "Parcel", wanted: Sequence[str] | None, height: float | None) -> bytes:
    """Of a BVH file's comments, only its credit is kept."""
    from rigproof.jobs import clip_files
    from rigproof.jobs.retarget_library import read_library
    from rigproof.publish.credits import licence_of

    with files.blaming(motion.shown):
        library = read_library(parcel, clip_files.Reading.checked(height=height), wanted)
        return pickle.dumps(replace(library, licence=licence_of(motion, parcel.source.data)))
