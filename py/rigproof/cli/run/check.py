"""`check`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rigproof.cli import batch, terminal
from rigproof.disk.character_file import CharacterFile
from rigproof.disk.outputs import guarding
from rigproof.disk.roster import idle_rules
from rigproof.errors import InputError, SetupError
from rigproof.findings import WORST_FIRST, Finding, overall, quantity
from rigproof.formats.roster import Expected
from rigproof.formats.suffixes import CHARACTER_SUFFIXES, FOREIGN_MODEL_SUFFIXES
from rigproof.jobs.check import CharacterReport

SUFFIXES = (*CHARACTER_SUFFIXES, *FOREIGN_MODEL_SUFFIXES)
_VERDICTS_WORST_FIRST = ("unreadable", "rejected", "fixable", "pass")


def run_check(given: Sequence[Path], flags: Expected, as_json: bool, junit: Path | None, deep: bool = False) -> int:
    paths = batch.expand(given, SUFFIXES)
    if junit and junit.suffix.lower() != ".xml":
        raise SetupError(f"--junit would overwrite {junit}. Give it the name of an .xml file to write.")
    with guarding([], paths if junit else [], named=junit) as outputs:
        reports = [
            CharacterReport.unreadable(outcome, str(path)) if isinstance(outcome, InputError) else outcome
            for path, outcome in batch.each(
                "check",
                paths,
                lambda path: _without_meshes(CharacterFile.read(path, str(path), flags, deep).report),
            )
        ]
        warn_of_idle_rules(paths)
        if junit:
            from rigproof.formats.junit import write_junit

            outputs.write({junit: write_junit((each.file, each.findings) for each in reports)})
    if as_json:
        terminal.print_json([report.to_json() for report in reports])
    elif len(reports) == 1:
        _print_report(reports[0], reports[0].findings)
    else:
        _print_roster(reports)
    findings = [finding for report in reports for finding in report.findings]
    return terminal.exit_status(findings, any(report.verdict == "unreadable" for report in reports))


def _without_meshes(report: CharacterReport) -> CharacterReport:
    """Drops the meshes, so that a long roster needs no more memory than its largest file."""
    return replace(report, model=None, character=None, evidence={})


def warn_of_idle_rules(paths: Sequence[Path]) -> None:
    for sentence in idle_rules(paths):
        terminal.complain(sentence)


def needing_attention(report: CharacterReport) -> list[Finding]:
    return [each for each in report.findings if each.status in ("fail", "warn", "waived")]


def _print_report(report: CharacterReport, findings: Sequence[Finding]) -> None:
    if report.verdict == "unreadable":
        return
    size = f"{quantity(report.height_m, 'm')} tall, " if report.height_m else ""
    facts = f"{report.body}, {size}up {report.up or 'unknown'}, facing {report.facing or 'unknown'}"
    terminal.print_status(report.verdict, f"{report.file}: {facts}")
    terminal.print_findings(findings)
    if report.verdict == "rejected":
        terminal.say(f"  {report.summary}")


def _print_roster(reports: Sequence[CharacterReport]) -> None:
    """What needs attention in each file, and then one row a file, worst first."""
    rows = []
    for report in sorted(reports, key=_badness):
        if noted := needing_attention(report):
            _print_report(report, noted)
        measures = (report.body, quantity(report.height_m, "m"), report.up, report.facing)
        notes = ", ".join(f"{each.id} ({each.status})" for each in noted if report.verdict != "unreadable")
        rows.append((report.verdict, report.file, *(measure or "" for measure in measures), notes))
    terminal.say("")
    terminal.print_table(("verdict", "file", "body", "height", "up", "facing", "findings"), rows, ("file", "findings"))
    verdicts = [row[0] for row in rows]
    terminal.say(", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in dict.fromkeys(verdicts)))


def _badness(report: CharacterReport) -> tuple[int, int]:
    return _VERDICTS_WORST_FIRST.index(report.verdict), WORST_FIRST.index(overall(report.findings))
