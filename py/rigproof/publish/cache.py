"""Builds one subject's files, and computes the cache key that says when they can be reused."""

import json
import pickle
import tempfile
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rigproof.disk import files
from rigproof.disk.roster import expected_of
from rigproof.formats.text import read_json
from rigproof.publish.assets import digest, files_below
from rigproof.publish.fbx_sources import texture_digests, without_guesses
from rigproof.publish.kinds import MAKERS
from rigproof.publish.kinds.film import pages as film
from rigproof.publish.kinds.task import BuildResult, BuildTask
from rigproof.publish.sources import Source
from rigproof.publish.subject import Identity, Options, Subject, code_digest, digests_below, recording

if TYPE_CHECKING:
    from rigproof.jobs.parcel import Parcel

_MODELS = ("rigs", "clips", "retargets")  # the kinds that sidecars and rigproof.toml apply to


def subject_key(source: Source, options: Options) -> str:
    with files.confined_to(source.bounds):
        settings = MAKERS[source.kind].settings(source, options), _owner_allows(source, options)
    textures = texture_digests(source.path, source.shown)
    return digest(code_digest(), source.shown, files.read_file(source.path, source.shown), repr((settings, textures)))


def parcel_of(source: Source, options: Options) -> "Parcel":
    """All that the subject is made from. Only a film, which is made on this machine, reads more from its folder."""
    from rigproof.disk.parcel import read_parcel  # late: a fully cached build needs no NumPy
    from rigproof.formats.input_file import InputFile
    from rigproof.jobs.parcel import Parcel

    with files.blaming(source.shown), files.confined_to(source.bounds):
        if source.kind in _MODELS:
            return read_parcel(source.path, source.shown, options.flags)
        fetch = files.beside(source.path, source.shown) if source.kind == "films" else None
        return Parcel(InputFile(files.read_file(source.path, source.shown), source.shown, fetch))


def make_subject(
    source: Source,
    key: str,
    options: Options,
    folder: Path,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Subject:
    """Fill `folder` on this machine. A film needs the executor; the other kinds are themselves run on it."""
    folder.mkdir(parents=True)
    return _made(BuildTask(source, parcel_of(source, options), options, folder, executor, progress), key)


def subject_files(
    source: Source, parcel: "Parcel", key: str, options: Options, *libraries: bytes
) -> tuple[Subject, dict[str, bytes]]:
    """A subject and its files by name, made on any worker. `libraries` are pickled, one for each of its pairings."""
    with tempfile.TemporaryDirectory(prefix="rigproof-") as scratch:
        folder, unpickled = Path(scratch), [*map(pickle.loads, libraries)]
        subject = _made(BuildTask(source, parcel, options, folder, libraries=unpickled), key)
        return subject, {path.relative_to(folder).as_posix(): path.read_bytes() for path in files_below(folder)}


def _made(task: BuildTask, key: str) -> Subject:
    source, file, reads = task.source, task.parcel.source, dict[str, str]()
    noting = replace(file, fetch=file.fetch and recording(file.fetch, reads))
    with files.blaming(source.shown):
        result = _make_for_publishing(replace(task, parcel=replace(task.parcel, source=noting)))
    reads = without_guesses(reads, file.fetch) if file.fetch else reads
    title = result.title or source.shown.rpartition(".")[0]
    written = digests_below(task.folder)
    content = _content(task), *reads.values()
    cut, identity = digest(*content, result.seen), Identity(content=digest(*content))
    return Subject(
        source.kind, source.url, source.shown, title, result.findings, result.facts, key, reads, written, cut, identity
    )


def _make_for_publishing(task: BuildTask) -> BuildResult:
    """Builds the subject, withholds copies that its licence forbids, adds its credit and removes private data."""
    from rigproof.publish.credits import credit_facts, joined, licence_of
    from rigproof.publish.privacy.folder import make_public

    stated = [(licence_of(task.source, task.read()), task.parcel.expected.owner_allows)]
    stated += [(library.licence, library.owner_allows) for library in task.libraries]
    is_film = task.source.kind == "films"  # it withholds only the files that hold such a model
    stated += film.licences(task).values() if is_film else ()
    licence = joined([each for each, _ in stated])
    withheld = any(each.against_publishing and not owner_allows for each, owner_allows in stated)
    options = replace(task.options, downloads=task.options.downloads and (is_film or not withheld))
    result = MAKERS[task.source.kind].make(replace(task, options=options))
    return make_public(replace(result, facts={**result.facts, "credit": credit_facts(licence, withheld)}), task.folder)


def _owner_allows(source: Source, options: Options) -> bool:
    return source.kind in _MODELS and bool(expected_of(source.path, source.shown, options.flags).owner_allows)


def _content(task: BuildTask) -> bytes | str:
    """The source's bytes. A score is normalised, so that its layout and comments do not count."""
    data, source = task.read(), task.source
    return json.dumps(read_json(data, source.shown).value, sort_keys=True) if source.kind == "films" else data
