"""`check` and `fix`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rigproof import files
from rigproof.cli import batch, terminal
from rigproof.errors import InputError, SetupError
from rigproof.findings import WORST_FIRST, Finding, overall, quantity
from rigproof.formats.roster import Expected
from rigproof.gating import Character
from rigproof.jobs.check import CharacterReport
from rigproof.rosters import idle_rules

if TYPE_CHECKING:
    from rigproof.character.repair.naming import Naming
    from rigproof.jobs.fix import FixReport

_SUFFIXES = (*files.CHARACTER_SUFFIXES, *files.FOREIGN_MODEL_SUFFIXES)
_VERDICTS_WORST_FIRST = ("unreadable", "rejected", "fixable", "pass")


def run_check(given: Sequence[Path], flags: Expected, as_json: bool, junit: Path | None) -> int:
    paths = batch.expand(given, _SUFFIXES)
    if junit and junit.suffix.lower() != ".xml":
        raise SetupError(f"--junit would overwrite {junit}. Give it the name of an .xml file to write.")
    reports = [
        CharacterReport.unreadable(outcome, str(path)) if isinstance(outcome, InputError) else outcome
        # Without its meshes, so that a long roster needs no more memory than its largest file.
        for path, outcome in batch.each(
            "check", paths, lambda path: replace(Character.read(path, str(path), flags).report, model=None)
        )
    ]
    _warn_of_idle_rules(paths)
    if junit:
        from rigproof.formats.junit import write_junit

        files.write_files(junit.parent, {junit.name: write_junit((each.file, each.findings) for each in reports)})
    if as_json:
        terminal.print_json([report.to_json() for report in reports])
    elif len(reports) == 1:
        _print_report(reports[0], reports[0].findings)
    else:
        _print_roster(reports)
    findings = [finding for report in reports for finding in report.findings]
    return terminal.exit_status(findings, any(report.verdict == "unreadable" for report in reports))


def _warn_of_idle_rules(paths: Sequence[Path]) -> None:
    for sentence in idle_rules(paths):
        terminal.complain(sentence)


def _needing_attention(report: CharacterReport) -> list[Finding]:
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
        if noted := _needing_attention(report):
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


def run_fix(given: Path, out: Path, flags: Expected, rename_bones: "Naming | None", as_json: bool) -> int:
    paths = batch.expand([given], _SUFFIXES)
    targets, sidecars = _targets(given, paths, out), set[Path]()
    entries, findings, unreadable = list[dict[str, Any]](), list[Finding](), False
    for path, fixed in batch.each(
        "fix", paths, lambda path: _fix_file(path, targets[path], sidecars, flags, rename_bones)
    ):
        if isinstance(fixed, InputError):
            before, unreadable = CharacterReport.unreadable(fixed, str(path)).to_json(), True
            empty = {"written": False, "changes": [], "before": before, "after": None, "output": None}
            entries.append({"file": str(path), "verdict": "unreadable", **empty})
            continue
        entries.append(fixed.to_json() | {"output": str(targets[path]) if fixed.after else None})
        findings += (fixed.after or fixed.before).findings
        if not as_json:
            _print_repair(fixed, targets[path])
    _warn_of_idle_rules(paths)
    if as_json:
        terminal.print_json(entries)
    return terminal.exit_status(findings, unreadable)


def _targets(given: Path, paths: Sequence[Path], out: Path) -> dict[Path, Path]:
    """Where each repaired file goes. Nothing may land on an input or on an input's sidecar."""
    if given.is_dir():
        if out.resolve().is_relative_to(given.resolve()):
            raise SetupError(f"{out} is within {given}, and inputs are never changed. Give -o a folder outside it.")
        targets = {path: out / path.relative_to(given) for path in paths}
    else:
        targets = {given: out / given.name if out.is_dir() or not out.suffix else out}
        if (
            given.suffix.lower() in files.CHARACTER_SUFFIXES
            and targets[given].suffix.lower() not in files.CHARACTER_SUFFIXES
        ):
            raise SetupError(f"-o needs a name that ends in .glb, .gltf or .vrm, or a folder, not {out}.")
    inputs = {_identity(each) for path in paths for each in (path, files.sidecar_path(path))} - {None}
    for target in targets.values():
        for written in (target, files.sidecar_path(target)):
            if _identity(written) in inputs:
                raise SetupError(f"{written} is an input, and inputs are never changed. Give -o another name.")
    return targets


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for two names of one file."""
    return (path.stat().st_dev, path.stat().st_ino) if os.path.exists(path) else None  # noqa: PTH110 - never raises


def _fix_file(
    path: Path, target: Path, sidecars: set[Path], flags: Expected, rename_bones: "Naming | None"
) -> "FixReport":
    """`sidecars` are those written so far."""
    if (sidecar := files.sidecar_path(target)) in sidecars:
        raise InputError(str(path), f"another character of this name has written {sidecar}", "Rename one of them.")
    if target.suffix.lower() == ".vrm" != path.suffix.lower():
        raise InputError(str(path), "`fix` does not turn a glTF file into a VRM", "Give -o a .glb or .gltf name.")
    fixed = Character.read(path, str(path), flags).fix(rename_bones, files.read_sidecar(target, str(target)))
    model = fixed.gltf_bytes() if target.suffix.lower() == ".gltf" else fixed.model_bytes
    if model is not None and fixed.sidecar is not None:
        files.write_files(target.parent, {target.name: model, sidecar.name: fixed.sidecar})
        sidecars.add(sidecar)
    return fixed


def _print_repair(fixed: "FixReport", target: Path) -> None:
    report = fixed.after or fixed.before
    terminal.print_status(
        report.verdict, f"{fixed.before.file}: " + (f"wrote {target}" if fixed.after else "not written")
    )
    for sentence in (fixed.changes or ["It needed no repair."]) if fixed.after else [report.summary]:
        terminal.say(f"  {sentence}")
    if noted := _needing_attention(report):
        terminal.print_findings(noted)
