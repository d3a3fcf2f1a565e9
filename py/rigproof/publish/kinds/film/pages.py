"""`films/NAME/`."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rigproof.disk import files
from rigproof.disk.roster import expected_of
from rigproof.errors import InputError
from rigproof.formats.text import decode_text
from rigproof.publish.assets import digest
from rigproof.publish.fbx_sources import texture_digests
from rigproof.publish.kinds.task import BuildResult, BuildTask, Page
from rigproof.publish.sources import Source
from rigproof.publish.subject import Options, Subject

if TYPE_CHECKING:
    from rigproof.formats.gltf.licence import Licence


def settings(source: Source, options: Options) -> object:
    named = [
        (_owner_allows(each, options), texture_digests(each.path, each.shown)) for each in named_files(source).values()
    ]
    return options.draft, options.frames, options.downloads, *named


def licences(task: BuildTask) -> dict[str, tuple["Licence", bool]]:
    """By path, for each model and clip that the score names: its licence, and whether its owner allows more."""
    from rigproof.publish.credits import licence_of

    stated = {}
    for reference, named in named_files(task.source).items():
        with suppress(InputError):  # `make` reports it
            if task.fetch:
                stated[reference] = licence_of(named, task.fetch(reference)), _owner_allows(named, task.options)
    return stated


def named_files(source: Source) -> dict[str, Source]:
    """By their paths from the score's folder. None if the score cannot be read, which `make` reports."""
    data = files.read_file(source.path, source.shown)
    if not re.search(r"model|play|\\u", decode_text(data)):  # a fully cached build is quicker without the performer
        return {}
    from rigproof.formats.gltf.uris import path_beside
    from rigproof.perform.validation import read_score

    try:
        paths = [path for path, problem in map(path_beside, read_score(data, source.shown).named_files) if not problem]
    except InputError:
        return {}
    folder = posixpath.dirname(source.shown)
    return {
        path: replace(source, kind="rigs", path=source.path.parent / path, shown=posixpath.join(folder, path))
        for path in paths
    }


def _owner_allows(named: Source, options: Options) -> bool:
    return bool(expected_of(named.path, named.shown, options.flags).owner_allows)


def make(task: BuildTask) -> BuildResult:
    from rigproof.browser.performance.live_files import live_files
    from rigproof.film import make_film
    from rigproof.jobs.compare_cuts import film_bodies, film_outline
    from rigproof.perform.snapshots import Snapshots
    from rigproof.perform.validation import read_score
    from rigproof.publish.kinds.film.source import source_files

    assert task.executor is not None
    file, options = task.source.shown, task.options
    score, snapshots = read_score(task.read(), file), Snapshots()
    report = make_film(
        score,
        task.folder,
        executor=task.executor,
        progress=task.progress,
        fetch=task.fetch,
        draft=options.draft,
        frames=options.frames,
        file=file,
        watch=snapshots.note if options.downloads else None,
    )
    task.write_card("poster.jpg")
    against = {path: each.against_publishing for path, (each, allowed) in licences(task).items() if not allowed}
    withheld = {path: why for path, why in against.items() if why}
    cast = {each.file.path for each in report.performance.placed}  # capsules stand in for a model, but not for a clip
    cast -= report.performance.score.files.played
    if options.downloads and withheld.keys() <= cast:
        files.write_files(task.folder, live_files(report.performance, snapshots, withheld))
        files.write_files(task.folder, source_files(score, task.read(), file, task.fetch, withheld.keys()))
    if withheld or not options.downloads:
        (task.folder / "performance.glb").unlink()
    else:
        files.write_files(task.folder / "data", film_bodies(report.performance).files())
    facts = {
        "fps": report.fps,
        "frames": score.frames,
        "shown": [report.first_frame, report.first_frame + report.frames],
        "draft": options.draft,
        "width": report.width,
        "height": report.height,
        "captioned": report.captioned,
        "outline": film_outline(report.performance),
        "downloads": {each.path: each.title for each in report.files if (task.folder / each.path).exists()},
    }
    return BuildResult(report.findings, facts, score.title, digest((task.folder / "data/contacts.json").read_bytes()))


def pages(subject: Subject, folder: Path, site: Sequence[Subject]) -> Iterator[Page]:
    from rigproof.publish.kinds.film.timeline import film_timeline

    yield Page("film", {"timeline": film_timeline(folder, range(*subject.facts["shown"]), subject.findings)})
