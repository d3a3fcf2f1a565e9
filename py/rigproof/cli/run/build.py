"""`build` and `serve`."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from rigproof.cli import terminal
from rigproof.cli.progress import StepPrinter
from rigproof.cli.shell import command_line
from rigproof.disk import files
from rigproof.disk.roster import roster_of
from rigproof.errors import InputError, RigproofError, SetupError
from rigproof.findings import WORST_FIRST, Finding
from rigproof.publish.build import Built, build
from rigproof.publish.kinds.film.pages import named_files
from rigproof.publish.sources import KINDS, Source
from rigproof.publish.subject import Options, Subject, code_digest
from rigproof.workers import cluster_pool, worker_pool

POLL_S = 0.3
_REFERRED_TO = (".bin", ".png", ".jpg", ".jpeg", ".webp", ".wav", ".toml")


def run_build(
    inputs: Sequence[Path],
    folder: Path,
    options: Options,
    strict: bool,
    watch: bool,
    address: tuple[str, int] | None,
    force: bool = False,
    cluster: str | None = None,
) -> int:
    if watch and not inputs:
        raise SetupError("--watch needs files to watch. Run `rigproof init DIR`, then `rigproof build DIR --watch`.")
    for given in inputs:
        if not os.path.lexists(given) and (hint := files.near_names(given)):
            terminal.complain(f"{given} is not there. {hint}")
    serve = _server(folder, *address) if address else None  # a port that is taken should fail before the long part
    before = _snapshot(inputs, folder) if watch else {}
    with worker_pool() if cluster is None else cluster_pool(cluster, code_digest) as executor:
        built = _build_and_report(inputs, folder, options, executor, force)
        if not serve and built.published:
            terminal.say(f"View it with: {command_line('serve', folder)}")
        if watch:
            if serve:
                threading.Thread(target=serve, daemon=True).start()
            _watch(inputs, folder, before, partial(_build_and_report, inputs, folder, options, executor))
    if serve:
        serve()
    findings = _strict_findings(built.subjects) if strict else []
    return terminal.exit_status(findings, any(notice.status == "unreadable" for notice in built.notices))


def _strict_findings(subjects: Sequence[Subject]) -> list[Finding]:
    """The findings for --strict. A character's clips count only if configured: most sets have a slide by design."""
    characters = {subject.file for subject in subjects if subject.kind == "rigs"}
    findings: list[Finding] = []
    for subject in subjects:
        if subject.kind != "clips" or subject.file not in characters or subject.facts["edited"]:
            findings += subject.findings
        elif subject.status == "fail":
            why = "it has no .contacts.json beside it, and no [[clips]] in rigproof.toml"
            terminal.say(f"--strict leaves out the clips of {subject.file}: {why}.")
    return findings


def run_serve(folder: Path, host: str, port: int) -> None:
    if not (folder / "index.html").is_file():
        raise InputError(str(folder), "there is no site here", "Build one with `rigproof build`, and give its folder.")
    _server(folder, host, port)()


def _server(folder: Path, host: str, port: int) -> Callable[[], None]:
    from rigproof.publish.serve import listen, serve

    listener, (url, *others) = listen(host, port)

    def run() -> None:
        terminal.say(f"Serving {folder} at {url} (Ctrl+C stops it)")
        for other in others:
            terminal.say(f"  or at {other}")
        serve(folder, listener)

    return run


def _build_and_report(
    inputs: Sequence[Path], folder: Path, options: Options, executor: Executor, force: bool = False
) -> Built:
    start = time.monotonic()
    with closing(StepPrinter()) as progress:
        built = build(inputs, folder, options, executor, progress, force)
    for subject in sorted(built.subjects, key=lambda each: WORST_FIRST.index(each.status)):
        worst = dict.fromkeys(each.id for each in subject.findings if each.status == subject.status != "pass")
        terminal.print_status(subject.status, f"{subject.url}  {', '.join(worst)}".rstrip())
    for file, why in {each.file: each.facts["credit"]["withheld"] for each in built.subjects}.items():
        if why and options.downloads:
            cure = "If it is yours, set `owner_allows = true` for it in rigproof.toml."
            terminal.complain(f"{'withheld':<10} {file}: only pictures and measures are published. {why} {cure}")
    for notice in built.notices:
        terminal.complain(f"{notice.status:<10} {notice.message}")
    if built.examples:
        terminal.say("These are the examples. The characters that fail are broken on purpose.")
    if built.published and not built.subjects:
        terminal.say(f"Nothing could be built. The site in {folder} says why.")
    elif built.published:
        terminal.say(f"Built {folder} in {time.monotonic() - start:.1f} s.")
    else:
        terminal.complain(f"No input could be read, so the site in {folder} is left as it was.")
    return built


def _watch(inputs: Sequence[Path], folder: Path, before: dict[Path, object], rebuild: Callable[[], object]) -> None:
    terminal.say("Watching for changes (Ctrl+C stops it)")
    while True:
        time.sleep(POLL_S)
        if (now := _snapshot(inputs, folder)) != before:
            before = now
            try:
                rebuild()
            except RigproofError as error:
                terminal.complain_of(error)


def _near(file: Path) -> list[Path]:
    """What lies beside it; and for a score, beside each model and clip that it names."""
    folders = {file.parent}
    with suppress(InputError):
        named = named_files(Source("films", file, file.name, "")) if file.suffix.lower() == ".json" else {}
        folders.update(each.path.parent for each in named.values())
    return [path for folder in sorted(folders) for path in folder.glob("*")]


def _snapshot(inputs: Sequence[Path], site: Path) -> dict[Path, object]:
    """The size and time of each input, and of the files beside it that it could refer to."""
    suffixes, states = (*KINDS, *_REFERRED_TO), dict[Path, object]()
    for given in inputs:
        nearby = files.walk(given, suffixes) if files.is_folder(given) else _near(given)
        for path in (*nearby, roster_of(given) or given):
            if path.suffix.lower() in suffixes and not files.real(path).is_relative_to(files.real(site)):
                try:
                    stat = path.stat()
                except OSError:  # an editor is replacing it
                    continue
                states[path] = stat.st_mtime_ns, stat.st_size
    return states
