"""`contacts`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rigproof.cli import batch, terminal
from rigproof.contacts.events import MeasuredPlant
from rigproof.disk import files
from rigproof.disk.input_file import read_input
from rigproof.disk.outputs import guarding
from rigproof.disk.roster import expected_of, idle_rules
from rigproof.errors import InputError
from rigproof.findings import WORST_FIRST, Finding, overall, quantity
from rigproof.formats.companions import CONTACTS_SUFFIX
from rigproof.formats.roster import FILE_NAME, ClipRule, Expected, is_named
from rigproof.formats.suffixes import CLIP_SUFFIXES, FOREIGN_MODEL_SUFFIXES
from rigproof.jobs.clip_files import Reading
from rigproof.jobs.contacts import FORMAT_VERSION, NO_LEGS, ClipReport, ContactsReport, contacts

LISTED_PLANTS = 12  # of each foot, in the terminal
IN_FULL = 2  # a file with more clips than this gets one line for each


def run_contacts(given: Path, options: Mapping[str, Any], save: bool, as_json: bool) -> int:
    patterns: dict[str, bool] = {}  # of clips in rigproof.toml, and whether each has matched one

    def job(path: Path) -> ContactsReport:
        arguments = job_arguments(path, expected_of(path, str(path), Expected()))
        report = contacts(**arguments, **options)
        _note_matches(patterns, arguments["rules"], report)
        if save and report.clips:
            _save(report, path, as_json)
        return report

    paths, is_folder = clip_paths(given, options), files.is_folder(given)
    entries, findings, rows = list[dict[str, Any]](), list[Finding](), list[_Row]()
    for path, report in batch.each("contacts", paths, job):
        if isinstance(report, InputError):
            entries.append(unreadable_json(path, report))
            continue
        entries.append(report.to_json())
        findings += report.findings
        if is_folder:
            rows += _rows(report, path.relative_to(given).as_posix())
        elif not as_json:
            _print_file(report)
    if as_json:
        terminal.print_json(entries if is_folder else entries[0])
    elif rows:
        _print_rows(str(given), findings, rows)
        terminal.say("  For one clip's findings, give its file, and --clip NAME.")
    for sentence in idle_rules(paths):
        terminal.complain(sentence)
    for pattern in (each for each, matched in patterns.items() if not matched and not options["clip"]):
        terminal.complain(f'{FILE_NAME}: none of these clips matches "{pattern}".')
    return terminal.exit_status(findings, any("findings" in entry for entry in entries))


def job_arguments(path: Path, expected: Expected) -> dict[str, Any]:
    """The file with its sidecars and its rules from rigproof.toml."""
    shown = str(path)
    return {
        **vars(read_input(path, shown)),
        "edits": files.read_sidecar(path, shown, CONTACTS_SUFFIX),
        "rules": expected.clips,
    }


def clip_paths(given: Path, options: Mapping[str, Any]) -> list[Path]:
    """The files to read. The options are checked first, so that a bad one is reported once."""
    Reading.checked(**{key: value for key, value in options.items() if key != "clip"})
    return batch.expand([given], (*CLIP_SUFFIXES, *FOREIGN_MODEL_SUFFIXES))


def unreadable_json(path: Path, error: InputError) -> dict[str, Any]:
    problem = Finding("read", "fail", str(error))
    return {"version": FORMAT_VERSION, "file": str(path), "clips": [], "findings": [problem.to_json()]}


def _note_matches(patterns: dict[str, bool], rules: Sequence[ClipRule], report: ContactsReport) -> None:
    for pattern in (pattern for rule in rules for pattern in rule.patterns if pattern != "*"):
        patterns[pattern] = patterns.get(pattern, False) or any(is_named(clip.name, pattern) for clip in report.clips)


def _save(report: ContactsReport, path: Path, as_json: bool) -> None:
    target = files.sidecar_path(path, CONTACTS_SUFFIX)
    if not report.edited and files.is_file(target):  # that name belongs to another file with this stem
        target = path.with_name(path.name + CONTACTS_SUFFIX)
    with guarding([path]) as outputs:
        outputs.create({target: report.edits_bytes()}, "Edit it, or delete it first.")
    (terminal.complain if as_json else terminal.say)(f"Wrote {target}")


_Row = tuple[tuple[int, float], tuple[str, ...]]  # how bad it is, and its cells


def _rows(report: ContactsReport, file: str = "") -> list[_Row]:
    if not report.clips:
        return [((len(WORST_FIRST), 0.0), ("skipped", file, "", "", "", "no animation"))]
    return [_row(clip, f"{file}: {clip.label}" if file and len(report.clips) > 1 else file) for clip in report.clips]


def _row(clip: ClipReport, title: str) -> _Row:
    entry, status = clip.to_json(), overall(clip.findings)
    speed = quantity(entry["travel_speed_m_s"], "m/s") if entry.get("in_place") else ""
    noted = [each for each in clip.findings if each.status in ("fail", "warn", "waived")]
    faults = ", ".join(each.id if each.status == status else f"{each.id} ({each.status})" for each in noted)
    plants = sum(len(foot["plants"]) for foot in entry["feet"].values())
    excess = max(
        ((each.measured or 0) / each.limit for each in noted if each.status == status and each.limit), default=0
    )
    drift = quantity(entry.get("mean_drift_m"), "m")
    cells = status, title or clip.label, str(plants), drift, speed, faults if clip.work else "no legs"
    return (WORST_FIRST.index(status), -(excess or clip.mean_drift_m or 0.0)), cells


def _print_rows(subject: str, findings: Sequence[Finding], rows: Sequence[_Row]) -> None:
    terminal.print_status(overall(findings), f"{subject}: {len(rows)} clip{'s, the worst first' * (len(rows) > 1)}")
    titles = ("status", "clip", "plants", "mean drift", "in place", "faults")
    terminal.print_table(titles, (cells for _, cells in sorted(rows, key=lambda row: row[0])), ("faults",))


def _print_file(report: ContactsReport) -> None:
    if not report.clips:
        terminal.print_status("skipped", f"{report.file}: it has no animation")
    elif len(report.clips) > IN_FULL:
        _print_rows(report.file, report.findings, _rows(report))
        said = next(each.message for each in report.findings if each.id == "scale" or each is NO_LEGS)
        terminal.say(f"  {said} For one clip's findings, give --clip NAME.")
    else:
        for clip in report.clips:
            _print_clip(report.file, clip)


def _print_clip(file: str, clip: ClipReport) -> None:
    title = f"{file}: {clip.label}, {clip.frames:,} frame{'s' * (clip.frames != 1)} at {clip.fps:.5g} fps"
    terminal.print_status(overall(clip.findings), title)
    for contacts_of_a_kind in (clip.work.feet, clip.work.supports) if clip.work else ():
        for name, contact in contacts_of_a_kind.items():
            terminal.say(f"  {name:<10} {_plants(contact.listed())}")
    terminal.print_findings(clip.findings)


def _plants(plants: Sequence[MeasuredPlant]) -> str:
    listed = [f"{each.first}–{each.last} ({quantity(round(each.drift_m, 4), 'm')})" for each in plants[:LISTED_PLANTS]]
    more = [f"and {len(plants) - LISTED_PLANTS:,} more"] * (len(plants) > LISTED_PLANTS)
    return ", ".join(listed + more) or "never planted"
