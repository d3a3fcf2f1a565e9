"""`fix`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rigproof import files
from rigproof.cli import batch, terminal
from rigproof.cli.checking import SUFFIXES, needing_attention, warn_of_idle_rules
from rigproof.errors import InputError, SetupError
from rigproof.findings import Finding
from rigproof.formats.roster import Expected
from rigproof.gating import Character
from rigproof.jobs.check import CharacterReport

if TYPE_CHECKING:
    from rigproof.character.repair.naming import Naming
    from rigproof.jobs.fix import FixReport


def run_fix(
    given: Path, out: Path, flags: Expected, rename_bones: "Naming | None", as_json: bool, **options: bool
) -> int:
    paths = batch.expand([given], SUFFIXES)
    targets, sidecars = _targets(given, paths, out), set[Path]()
    entries, findings, unreadable = list[dict[str, Any]](), list[Finding](), False
    for path, fixed in batch.each(
        "fix", paths, lambda path: _fix_file(path, targets[path], sidecars, flags, rename_bones, **options)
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
    warn_of_idle_rules(paths)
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
    path: Path, target: Path, sidecars: set[Path], flags: Expected, rename_bones: "Naming | None", **options: bool
) -> "FixReport":
    """`sidecars` are those written so far."""
    if (sidecar := files.sidecar_path(target)) in sidecars:
        raise InputError(str(path), f"another character of this name has written {sidecar}", "Rename one of them.")
    if target.suffix.lower() == ".vrm" != path.suffix.lower():
        raise InputError(str(path), "`fix` does not turn a glTF file into a VRM", "Give -o a .glb or .gltf name.")
    character = Character.read(path, str(path), flags)
    fixed = character.fix(rename_bones, files.read_sidecar(target, str(target)), **options)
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
    if noted := needing_attention(report):
        terminal.print_findings(noted)
