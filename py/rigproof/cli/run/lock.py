"""`lock`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rigproof.cli import batch, terminal
from rigproof.cli.run.companions import CompanionFiles, companion_targets
from rigproof.cli.run.contacts import clip_paths, job_arguments, unreadable_json
from rigproof.contacts.lock.verdict import OF_READING
from rigproof.disk import files
from rigproof.disk.outputs import Outputs, guarding
from rigproof.disk.roster import expected_of
from rigproof.errors import InputError, SetupError
from rigproof.findings import WORST_FIRST, Finding, overall, quantity
from rigproof.formats.gltf.packing import as_text
from rigproof.formats.roster import Expected
from rigproof.formats.suffixes import GLTF_SUFFIXES, MOTION_SUFFIXES
from rigproof.jobs.lock import LockedClip, LockFormat, LockReport, check_max_shift, lock


def run_lock(given: Path, out: Path, options: Mapping[str, Any], max_shift: float, as_json: bool, force: bool) -> int:
    check_max_shift(max_shift)
    paths = clip_paths(given, options)
    targets, options = batch.targets(given, paths, out), {**options, "max_shift": max_shift}
    if targets.get(given) == out and out.suffix.lower() not in (*GLTF_SUFFIXES, *MOTION_SUFFIXES):
        raise SetupError(f"-o needs a name that ends in .glb, .bvh or .vrma, or a folder, not {out}.")
    entries, findings, unreadable = list[dict[str, Any]](), list[Finding](), False
    with guarding([given], paths, named=out, force=force) as outputs:
        outputs.plan({path: [target, *companion_targets(path, target)] for path, target in targets.items()})
        for path, done in batch.each("lock", paths, lambda path: _lock_file(path, targets[path], options, outputs)):
            if isinstance(done, InputError):
                entries.append(unreadable_json(path, done) | {"output": None})
                unreadable = True
                continue
            report, companions = done
            entries.append(report.to_json() | {"output": str(targets[path]), "companions": [*map(str, companions)]})
            findings += report.findings
            if not as_json:
                _print_lock(report, [targets[path], *companions])
    if as_json:
        terminal.print_json(entries if files.is_folder(given) else entries[0])
    return terminal.exit_status(findings, unreadable)


def _lock_file(path: Path, target: Path, options: Mapping[str, Any], outputs: Outputs) -> tuple[LockReport, list[Path]]:
    """Also returns the sidecars that it wrote."""
    suffix, expected = target.suffix.lower(), expected_of(path, str(path), Expected())
    if suffix == ".vrm" != path.suffix.lower():
        raise InputError(str(path), "`lock` does not turn it into a VRM", "Give -o a .glb, .bvh or .vrma name.")
    arguments, beside = job_arguments(path, expected), CompanionFiles(path, target, outputs)
    to: LockFormat = "bvh" if suffix == ".bvh" else "vrma" if suffix == ".vrma" else "glb"
    report = lock(**arguments, to=to, output=str(target), present=beside.present, **options)
    companions = beside.write(as_text(report.data, str(path)) if suffix == ".gltf" else report.data, report.companions)
    return replace(report, licence="") if expected.owner_allows else report, companions


def _print_lock(report: LockReport, written: list[Path]) -> None:
    terminal.print_status(overall(report.findings), f"{report.file}: wrote {', '.join(map(str, written))}")
    if report.licence:
        terminal.say(f"  {report.licence}")
    if len(report.clips) == 1:
        terminal.print_findings(report.findings)
    else:
        clips = sorted(report.clips, key=lambda clip: WORST_FIRST.index(overall(clip.findings)))
        titles = ("status", "clip", "slide before", "after", "largest shift", "")
        terminal.print_table(titles, map(_row, clips), wrapping=("",))
        for cure in dict.fromkeys(each.cure for each in report.findings if each.id == "unlocked" and each.cure):
            terminal.say(f"  {cure}")
        if warnings := dict.fromkeys(each for each in report.findings if each.id in OF_READING):
            terminal.print_findings(warnings)
    left = [each.id for clip in report.clips for each in clip.after.findings if each.status == "fail"]
    if left := [each for each in dict.fromkeys(left) if each != "slide"]:
        terminal.say(f"  Locking does not fix these, which `rigproof contacts` shows: {', '.join(left)}.")


def _row(clip: LockedClip) -> tuple[str, ...]:
    slides = [next(each for each in report.findings if each.id == "slide") for report in (clip.before, clip.after)]
    sizes = (each.measured if each else None for each in (*slides, clip.finding("shift")))
    noted = [each for each in clip.findings if each.status in ("fail", "warn") and each.id not in OF_READING]
    told = [each for each in noted if each.id not in ("slide", "drift")] or noted
    lengths = (quantity(size and round(size, 4), "m") for size in sizes)
    return overall(clip.findings), clip.before.label, *lengths, " ".join(each.message for each in told)
