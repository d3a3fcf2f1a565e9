"""`convert`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rigproof.cli import batch, terminal
from rigproof.cli.run.companions import CompanionFiles, companion_targets
from rigproof.cli.run.contacts import clip_paths, job_arguments, unreadable_json
from rigproof.contacts.editing.wishes import Trim, Wishes
from rigproof.disk import files
from rigproof.disk.outputs import Outputs, guarding
from rigproof.disk.roster import expected_of
from rigproof.errors import InputError, SetupError
from rigproof.findings import WORST_FIRST, Finding, overall
from rigproof.formats.roster import Expected
from rigproof.jobs.clip_files import clip_names, find_clip
from rigproof.jobs.convert import ConvertedClip, ConvertReport, convert
from rigproof.jobs.convert_writing import TARGETS

MAX_NAME = 80  # letters of a clip's name that go into its file's

Done = tuple[ConvertReport, list[Path]]  # and the files that were written, itself first


def run_convert(given: Path, out: Path, to: str | None, options: Mapping[str, Any], as_json: bool, force: bool) -> int:
    Wishes(
        None if options["trim"] is None else Trim.read(options["trim"]),
        fps=options["fps"],
        in_place=options["in_place"],
        root_motion=options["root_motion"],
    )
    paths = clip_paths(given, {key: options[key] for key in ("units", "height", "up")} | {"fps": options["source_fps"]})
    targets = _targets(given, paths, out, to)
    entries, findings, unreadable, is_named = list[dict[str, Any]](), list[Finding](), False, targets.get(given) == out
    with guarding([given], paths, named=out, force=force) as outputs:
        outputs.plan({path: [target, *companion_targets(path, target)] for path, target in targets.items()})
        for path, done in batch.each(
            "convert", paths, lambda path: list(_convert_file(path, targets[path], is_named, options, outputs))
        ):
            if isinstance(done, InputError):
                entries.append(unreadable_json(path, done) | {"output": None})
                unreadable = True
                continue
            for report, written in done:
                entries.append(report.to_json() | {"output": str(written[0]), "companions": [*map(str, written[1:])]})
                findings += report.findings
                if not as_json:
                    _print(report, written)
    if as_json:
        terminal.print_json(entries if files.is_folder(given) or len(entries) > 1 else entries[0])
    return terminal.exit_status(findings, unreadable)


def _targets(given: Path, paths: list[Path], out: Path, to: str | None) -> dict[Path, Path]:
    """In a folder, each file keeps its format unless `to` names one. An FBX becomes a .glb."""
    suffix, targets = out.suffix.lower()[1:], batch.targets(given, paths, out)
    if targets.get(given) == out:
        if suffix not in TARGETS:
            raise SetupError(f"-o needs a name that ends in .glb, .gltf, .bvh or .vrma, or a folder, not {out}.")
        if to not in (None, suffix):
            raise SetupError(f"--to {to} and -o {out} name two formats. Leave out --to.")
        return targets
    if suffix in TARGETS and not files.is_folder(out):
        raise SetupError(f"{given} is a folder, so -o needs one too. Choose the format with --to {suffix}.")
    return {path: target.with_suffix(f".{to}") if to else target for path, target in targets.items()}


def _convert_file(
    path: Path, target: Path, is_named: bool, options: Mapping[str, Any], outputs: Outputs
) -> Iterator[Done]:
    """In a folder, a format that holds one clip gets a file for each."""
    expected = expected_of(path, str(path), Expected())
    arguments, parts = job_arguments(path, expected), {target: options["clip"]}
    if not is_named and target.suffix.lower() in (".bvh", ".vrma") and target.suffix.lower() != path.suffix.lower():
        names = clip_names(arguments["data"], str(path))
        asked = (
            find_clip(each, names, lambda cause, cure: InputError(str(path), cause, cure))
            for each in options["clip"] or ()
        )
        if len(chosen := [names[number] for number in asked] or names) > 1:
            parts = _a_file_each(target, chosen)
    for place, clip in parts.items():
        beside = CompanionFiles(path, place, outputs)
        report = convert(**arguments, **{**options, "clip": clip}, output=str(place), present=beside.present)
        yield (
            replace(report, licence="") if expected.owner_allows else report,
            [place, *beside.write(report.data, report.companions)],
        )


def _a_file_each(target: Path, names: list[str]) -> dict[Path, str]:
    """As knight-Walk.bvh. The names are distinct even where the disk ignores case."""
    parts, taken = {}, set[str]()
    for name in dict.fromkeys(names):
        word = re.sub(r"[^\w-]+", "_", name.rpartition("|")[2])[:MAX_NAME].strip("_") or "clip"
        while files.folded(word) in taken:
            word += "_"
        taken.add(files.folded(word))
        parts[target.with_stem(f"{target.stem}-{word}")] = name
    return parts


def _print(report: ConvertReport, written: list[Path]) -> None:
    terminal.print_status(overall(report.findings), f"{report.file}: wrote {', '.join(map(str, written))}")
    if report.licence:
        terminal.say(f"  {report.licence}")
    if len(report.clips) > 1:
        clips = sorted(report.clips, key=lambda clip: WORST_FIRST.index(overall(clip.findings)))
        terminal.print_table(("status", "clip", "frames", ""), map(_row, clips), wrapping=("",))
    if findings := report.of_the_file if len(report.clips) > 1 else report.findings:
        terminal.print_findings(findings)
    left = (
        each.id for clip in report.clips for after in clip.after for each in after.findings if each.status == "fail"
    )
    if ids := ", ".join(dict.fromkeys(left)):
        terminal.say(f"  `rigproof contacts` fails what was written on: {ids}.")


def _row(clip: ConvertedClip) -> tuple[str, ...]:
    told = [each for each in clip.findings if each.status in ("fail", "warn") or each.id not in ("pose", "harm")]
    return overall(clip.findings), clip.name, f"{clip.after[0].frames:,}", " ".join(each.message for each in told)
