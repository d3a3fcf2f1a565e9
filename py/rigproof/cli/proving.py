"""`check`, `mount` and `perform`: one job on each file, and its findings in the terminal."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from rigproof import files
from rigproof.cli import terminal
from rigproof.errors import InputError
from rigproof.findings import Finding, overall, quantity

Report = TypeVar("Report")


def run_check(paths: Sequence[Path], as_json: bool, height: float | None, forward: str | None) -> int:
    from rigproof.gating import check_file
    from rigproof.jobs.check import CharacterReport

    entries, findings = list[dict[str, Any]](), list[Finding]()
    suffixes = (*files.CHARACTER_SUFFIXES, *files.FOREIGN_MODEL_SUFFIXES)
    for path, outcome in _each(paths, suffixes, lambda path: check_file(path, str(path), height, forward)):
        report = CharacterReport.unreadable(outcome, str(path)) if isinstance(outcome, InputError) else outcome
        entries.append(report.to_json())
        findings += report.findings
        if not as_json and not isinstance(outcome, InputError):
            size = f"{quantity(report.height_m, 'm')} tall, " if report.height_m else ""
            facts = f"{report.body}, {size}up {report.up or 'unknown'}, facing {report.facing or 'unknown'}"
            terminal.print_status(report.verdict, f"{report.file}: {facts}")
            terminal.print_findings(report.findings)
            if report.verdict == "rejected":
                terminal.say(f"  {report.summary}")
    if as_json:
        terminal.print_json(entries)
    return terminal.exit_status(findings, any(entry["verdict"] == "unreadable" for entry in entries))


def run_mount(given: Path, as_json: bool) -> int:
    from rigproof.jobs.mount import mount

    entries, findings, unreadable = list[dict[str, Any]](), list[Finding](), False
    for path, outcome in _each([given], (".stk",), lambda path: mount(files.read_file(path, str(path)), str(path))):
        if isinstance(outcome, InputError):
            unreadable, problem = True, Finding("read", "fail", str(outcome))
            entries.append({"file": str(path), "version": 1, "parts": {}, "findings": [problem.to_json()]})
            continue
        entries.append(({"file": str(path)} if given.is_dir() else {}) | outcome.to_json())
        findings += outcome.findings
        if not as_json:
            terminal.print_status(overall(outcome.findings), str(path))
            terminal.print_findings(outcome.findings)
    if as_json:
        terminal.print_json(entries if given.is_dir() else entries[0])
    return terminal.exit_status(findings, unreadable)


def run_perform(path: Path, folder: Path) -> int:
    from rigproof.jobs.perform import perform
    from rigproof.perform.validation import read_score

    files.require_existing(path)
    with files.blaming(str(path)):
        result = perform(read_score(files.read_file(path, str(path)), str(path)))
    files.write_files(folder, result.files)
    terminal.print_status(overall(result.findings), str(path))
    terminal.print_findings(result.findings)
    terminal.say(f"Wrote {', '.join(result.files)} in {folder}.")
    return terminal.exit_status(result.findings)


def _each(
    paths: Sequence[Path], suffixes: Collection[str], job: Callable[[Path], Report]
) -> Iterator[tuple[Path, Report | InputError]]:
    """The job's report on each file, and on each file of each folder. An error is told at once and stops nothing."""
    for given in paths:
        for path in (list(files.walk(given, suffixes)) or [given]) if given.is_dir() else [given]:
            try:
                files.require_existing(path)
                if path.is_dir():
                    raise InputError(str(path), f"this folder holds no {', '.join(suffixes)} file", "Check its name.")
                with files.blaming(str(path)):
                    outcome: Report | InputError = job(path)
            except InputError as error:
                terminal.complain(str(error))
                outcome = error
            yield path, outcome
