"""A build, from start to finish."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol

from rigproof.disk import files
from rigproof.disk.roster import idle_rules
from rigproof.errors import InputError, SetupError
from rigproof.examples import CUTOUT_FILE, example_files
from rigproof.formats.roster import FILE_NAME
from rigproof.formats.text import write_json
from rigproof.publish.addresses import keep_addresses
from rigproof.publish.assets import ASSETS, digest, digest_files, files_below
from rigproof.publish.cache import make_subject, parcel_of, subject_files, subject_key
from rigproof.publish.identity import identify, with_identity
from rigproof.publish.output import Output, claim
from rigproof.publish.pairings import analyse_motions, with_pairings
from rigproof.publish.privacy.paths import PathRemover
from rigproof.publish.reviews import PUBLISHED, gather
from rigproof.publish.runtime import ensure_runtime
from rigproof.publish.sources import Notice, Source, find_sources
from rigproof.publish.subject import Options, Subject
from rigproof.workers import run_ahead

SCENE = Source("scene", CUTOUT_FILE, CUTOUT_FILE.name, "scene/")
OTHER_REVIEW_FILE = "review-published.json"  # used where the user keeps their own review.json in the site
UNNAMED = Notice(
    "unreadable", "A JSON file", "It may be meant as a score. The terminal names it, and says what is wrong."
)
LICENCE_WARNING = "The site will hold copies of your models, motion and drawings. --no-downloads leaves them out."


class Progress(Protocol):
    def say(self, step: str) -> None: ...

    def count(self, done: int, total: int) -> None: ...


@dataclass(frozen=True)
class Built:
    subjects: Sequence[Subject]
    notices: Sequence[Notice]
    published: bool  # False where no input could be read and the last site was left as it was
    examples: bool = False


def build(
    inputs: Sequence[Path], folder: Path, options: Options, executor: Executor, progress: Progress, force: bool = False
) -> Built:
    """Build the site of `inputs`, or of the examples. Whatever goes wrong, `folder` holds a whole site or none."""
    for given in inputs:
        _refuse_input_within(folder, given)
    with claim(folder) as output:
        runtime = ensure_runtime(progress.say)
        found = with_pairings(find_sources(inputs))
        linked = (
            files.sidecar_path(each.path, suffix) for each in found.sources for suffix in files.COMPANION_SUFFIXES
        )
        for path in (*(each.path for each in found.sources), *linked, *found.reviews, *found.unfollowed):
            _refuse_input_within(folder, path)
        examples = not found.sources and not found.notices  # a review given alone refers to the examples
        if examples:
            files.write_files(output.scratch / "examples", example_files())
            found = replace(with_pairings(find_sources([output.scratch / "examples"])), reviews=found.reviews)
        identities = keep_addresses(identify(found.sources, [] if examples else inputs), output.last.subjects.values())
        sources, notices = list(identities), found.notices
        if options.downloads and sources and not examples:
            progress.say(LICENCE_WARNING)
        idle = idle_rules(source.path for source in sources if source.kind == "rigs")
        notices += [Notice("skipped", FILE_NAME, sentence) for sentence in idle]
        made = _make_or_keep([SCENE, *sources], output, options, executor, progress, notices)
        subjects = with_identity([subject for subject, _ in made], identities, output.last.subjects.values())
        made = [(subject, kept) for subject, (_, kept) in zip(subjects, made, strict=True)]
        for subject in subjects:  # clips that were left out of a file's page
            notices += [Notice("unreadable", subject.file, why) for why in subject.facts.get("unreadable", {}).values()]
        review, unpublished = gather(found.reviews, subjects)
        notices = list(
            dict.fromkeys([*notices, *(replace(each, private=each.status == "skipped") for each in unpublished)])
        )
        listed = [subject for subject in subjects if subject.kind != "scene"]
        if not listed and output.last.subjects.keys() - {SCENE.url}:
            return Built(listed, notices, published=False)
        described = write_json([*(each.to_json() for each in subjects), review.to_json()])
        review_file, spared = (OTHER_REVIEW_FILE, [PUBLISHED]) if output.has_users_file(PUBLISHED) else (PUBLISHED, [])
        if spared:
            progress.say(
                f"{folder / PUBLISHED} is your own, and is kept. The pages show it once it is among the inputs."
            )
        public = _public(notices)
        key = digest(runtime.name, _theme_digest(), described, repr([public, examples, review_file]))
        if not output.is_current(key):
            from rigproof.publish.assemble import assemble  # MkDocs is slow to import, and often not needed

            progress.say("Assembling the pages")
            assemble(made, public, review, runtime, output.scratch / "site", examples, review_file)
            output.replace_with(output.scratch / "site", key, subjects, spared, force)
        return Built(listed, notices, published=True, examples=examples)


def _refuse_input_within(folder: Path, path: Path) -> None:
    if files.real(path).is_relative_to(files.real(folder)):
        where = "leads into" if path.is_symlink() else "is inside"
        raise SetupError(f"{path} {where} {folder}, which a build replaces. Choose another folder with -o.")


def _public(notices: Sequence[Notice]) -> list[Notice]:
    """The notices as the site shows them. An unreadable private file is counted, but not named."""
    paths = PathRemover()
    return [
        UNNAMED
        if each.private
        else Notice(each.status, paths.from_text(each.file), paths.from_text(each.public_message or each.message))
        for each in notices
        if not each.private or each.status == "unreadable"
    ]


def _theme_digest() -> str:
    paths = [ASSETS / "mkdocs.yml", *files_below(ASSETS / "site"), *files_below(ASSETS / "templates")]
    return digest_files(paths, ASSETS)


def _make_or_keep(
    sources: Sequence[Source],
    output: Output,
    options: Options,
    executor: Executor,
    progress: Progress,
    notices: list[Notice],
) -> list[tuple[Subject, Path]]:
    """Each subject with the folder that holds its files. A source that cannot be read adds a notice instead."""
    ready: dict[str, tuple[Subject, Path]] = {}
    stale: dict[Source, str] = {}  # with their keys
    for source in sources:
        try:
            key = subject_key(source, options)
        except InputError as error:
            notices.append(Notice.unreadable(error))
            continue
        last = output.last.subjects.get(source.url)
        if last and last.is_current(source, key, output.folder / source.url):
            ready[source.url] = last, output.folder / source.url
        else:
            stale[source] = key

    def start(source: Source) -> Future[tuple[Subject, dict[str, bytes]]]:
        own = (libraries[pairing.reading] for pairing in source.pairings)
        return executor.submit(subject_files, source, parcel_of(source, options), stale[source], options, *own)

    libraries = analyse_motions(stale, options, executor)
    sent = run_ahead(executor, [partial(start, source) for source in stale if source.kind != "films"])
    for source, key in stale.items():
        progress.say(f"Making {source.url}")
        folder = output.scratch / "made" / source.url
        try:
            if source.kind == "films":  # made here, because it spreads its own frames over the executor
                subject = make_subject(source, key, options, folder, executor, progress.count)
            else:
                subject, made = next(sent).result()
                files.write_files(folder, made)
            ready[source.url] = subject, folder
        except InputError as error:
            if source is SCENE:
                raise
            notices.append(Notice.unreadable(error))
    return [ready[source.url] for source in sources if source.url in ready]
