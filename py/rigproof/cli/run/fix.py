"""`fix`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from rigproof.cli import batch, terminal
from rigproof.cli.run.check import SUFFIXES, needing_attention, warn_of_idle_rules
from rigproof.disk import files
from rigproof.disk.character_file import CharacterFile
from rigproof.disk.outputs import Outputs, guarding
from rigproof.errors import InputError, SetupError
from rigproof.findings import Finding, any_failed
from rigproof.formats.roster import Expected
from rigproof.formats.suffixes import CHARACTER_SUFFIXES, GLTF_SUFFIXES
from rigproof.formats.text import read_json
from rigproof.jobs.check import CharacterReport

if TYPE_CHECKING:
    from rigproof.character.repair.rename_bones import Naming
    from rigproof.jobs.fix import FixReport


def run_fix(
    given: Path,
    out: Path,
    flags: Expected,
    rename_bones: "Naming | None",
    as_json: bool,
    force: bool = False,
    **options: Any,
) -> int:
    paths = batch.expand([given], SUFFIXES)
    targets, sidecars = batch.targets(given, paths, out), set[Path]()
    if targets.get(given) == out and given.suffix.lower() in CHARACTER_SUFFIXES and not _is_gltf(out):
        raise SetupError(f"-o needs a name that ends in .glb, .gltf or .vrm, or a folder, not {out}.")
    entries, findings, unreadable = list[dict[str, Any]](), list[Finding](), False
    with guarding([given], paths, named=out, force=force) as outputs:
        planned = {path: (target, files.sidecar_path(target)) for path, target in targets.items()}
        outputs.plan(planned, merged={sidecar for _, sidecar in planned.values() if _earlier(sidecar, outputs)})
        for path, fixed in batch.each(
            "fix", paths, lambda path: _fix_file(path, targets[path], outputs, sidecars, flags, rename_bones, **options)
        ):
            if isinstance(fixed, InputError):
                before, unreadable = CharacterReport.unreadable(fixed, str(path)).to_json(), True
                entry = {"file": str(path), "verdict": "unreadable", "written": False, "changes": [], "licence": None}
                entries.append(entry | {"before": before, "after": None, "output": None})
                continue
            entries.append(fixed.to_json() | {"output": str(targets[path]) if fixed.after else None})
            findings += (fixed.after or fixed.before).findings
            if not as_json:
                _print_repair(fixed, targets[path])
    warn_of_idle_rules(paths)
    if as_json:
        terminal.print_json(entries)
    return terminal.exit_status(findings, unreadable)


def _is_gltf(path: Path) -> bool:
    return path.suffix.lower() in GLTF_SUFFIXES


def _earlier(sidecar: Path, outputs: Outputs) -> bytes | None:
    """The sidecar that an earlier repair left at the output, whose corrections go into the new one."""
    try:
        with files.noting_reads(set()):  # not recorded as an input
            data = files.read_file(sidecar, str(sidecar))
        stored = read_json(data, str(sidecar)).value
    except InputError:
        return None
    ours = isinstance(stored, dict) and ({"roles", "found"} <= stored.keys() or outputs.once_wrote(sidecar))
    return data if ours and not sidecar.is_symlink() else None


def _fix_file(
    path: Path,
    target: Path,
    outputs: Outputs,
    sidecars: set[Path],
    flags: Expected,
    rename_bones: "Naming | None",
    **options: Any,
) -> "FixReport":
    """`sidecars` are those written so far."""
    if (sidecar := files.sidecar_path(target)) in sidecars:
        raise InputError(str(path), f"another character of this name has written {sidecar}", "Rename one of them.")
    if target.suffix.lower() == ".vrm" != path.suffix.lower():
        raise InputError(str(path), "`fix` does not turn a glTF file into a VRM", "Give -o a .glb or .gltf name.")
    character, earlier = CharacterFile.read(path, str(path), flags), _earlier(sidecar, outputs)
    fixed = character.fix(rename_bones, earlier, **options)
    model = fixed.gltf_bytes() if target.suffix.lower() == ".gltf" else fixed.model_bytes
    if model is not None and fixed.sidecar is not None:
        outputs.write({target: model, sidecar: fixed.sidecar}, merged=[sidecar] if earlier else [])
        sidecars.add(sidecar)
    return fixed


def _nothing_done(report: CharacterReport) -> str:
    is_open = any_failed(report.findings) or any(".rig.json" in finding.cure for finding in report.findings)
    return "It was left as it is." if is_open else "It needed no repair."


def _print_repair(fixed: "FixReport", target: Path) -> None:
    report = fixed.after or fixed.before
    terminal.print_status(
        report.verdict, f"{fixed.before.file}: " + (f"wrote {target}" if fixed.after else "not written")
    )
    for sentence in (fixed.changes or [_nothing_done(report)]) if fixed.after else [report.summary]:
        terminal.say(f"  {sentence}")
    if fixed.licence:
        terminal.say(f"  {fixed.licence}")
    if noted := needing_attention(report):
        terminal.print_findings(noted)
