"""`retarget`."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rigproof.cli import batch, terminal
from rigproof.cli.run.companions import CompanionFiles
from rigproof.cli.run.retarget_table import print_results
from rigproof.disk import files
from rigproof.disk.outputs import Outputs, guarding
from rigproof.disk.parcel import read_parcel
from rigproof.errors import InputError, SetupError
from rigproof.formats.companions import SIDECAR_SUFFIX
from rigproof.formats.gltf.packing import as_text
from rigproof.formats.roster import Expected
from rigproof.formats.suffixes import (
    CHARACTER_SUFFIXES,
    CLIP_SUFFIXES,
    FOREIGN_MODEL_SUFFIXES,
    GLTF_SUFFIXES,
    MOTION_SUFFIXES,
)
from rigproof.jobs.clip_files import Reading
from rigproof.jobs.parcel import Parcel
from rigproof.jobs.retarget import RetargetReport, Treatment, no_animation, retarget_libraries
from rigproof.jobs.retarget_library import require_clips
from rigproof.jobs.retarget_tasks import Analysed, analysed, unpickled
from rigproof.workers import InProcess, cluster_pool, run_ahead, worker_pool

FEW_FILES = 3  # of clips: for one character, they are done sooner than worker processes start


@dataclass(frozen=True)
class Request:
    clips: Sequence[str] | None
    reading: Reading
    treatment: Treatment


def run_retarget(
    motions: Sequence[Path],
    onto: Sequence[Path],
    out: Path,
    request: Request,
    as_json: bool,
    force: bool,
    cluster: str | None,
) -> int:
    sources, targets = _distinct(batch.expand(motions, (*CLIP_SUFFIXES, *FOREIGN_MODEL_SUFFIXES))), _targets(onto, out)
    given = [*motions, *onto]
    found = [path for path in (*sources, *targets) if path not in given]
    with guarding(given, found, named=out, force=force) as outputs:
        outputs.plan({path: [target, *_sidecar_copy(path, target)] for path, target in targets.items()})
        with _executor(cluster, len(sources), len(targets)) as executor:
            libraries, unusable = _analyse(executor, sources, motions, request)
            reports = list(_retarget(executor, targets, libraries, request.treatment, outputs)) if libraries else []
    stranded = _stranded(reports)
    for message in stranded:
        terminal.complain(message)
    reports = reports or [RetargetReport(str(path)) for path in targets]
    written = {str(path): target for path, target in targets.items()}
    if as_json:
        entries = [
            replace(each, unusable=(*unusable, *each.unusable)).to_json()
            | {"output": str(written[each.file]) if each.clips else None}
            for each in reports
        ]
        terminal.print_json(entries if _is_roster(onto) else entries[0])
    else:
        print_results([each for each in reports if each.clips], written)
    trouble = bool(unusable or stranded or any(each.unusable for each in reports))
    return terminal.exit_status((finding for each in reports for finding in each.findings), trouble)


def _is_roster(onto: Sequence[Path]) -> bool:
    return len(onto) > 1 or files.is_folder(onto[0])


def _distinct(paths: Sequence[Path]) -> list[Path]:
    """A file that is named, and is in a named folder too, counts once."""
    return list({files.real(path): path for path in reversed(paths)}.values())[::-1]


def _targets(onto: Sequence[Path], out: Path) -> dict[Path, Path]:
    """Each character's output."""
    if _is_roster(onto) and out.suffix.lower() in CLIP_SUFFIXES and not files.is_folder(out):
        raise SetupError(f"Each character gets a file of its own, so -o needs a folder, not {out}.")
    targets: dict[Path, Path] = {}
    for given in onto:
        targets |= batch.targets(given, batch.expand([given], (*CHARACTER_SUFFIXES, *FOREIGN_MODEL_SUFFIXES)), out)
    if _is_roster(onto):  # a folder that is yet to be made may have a dot in its name
        return {path: out / path.name if targets[path] == out else targets[path] for path in _distinct([*targets])}
    if targets[onto[0]] == out and out.suffix.lower() not in (*GLTF_SUFFIXES, *MOTION_SUFFIXES):
        raise SetupError(f"-o needs a name that ends in .glb, .gltf, .vrm, .vrma or .bvh, or a folder, not {out}.")
    return targets


def _executor(cluster: str | None, sources: int, characters: int) -> AbstractContextManager[Executor]:
    if cluster is not None:
        from rigproof.publish.subject import code_digest

        return cluster_pool(cluster, code_digest)
    return InProcess() if characters == 1 and sources <= FEW_FILES else worker_pool()


def _parcel(path: Path) -> Parcel:
    batch.require_fit("retarget", path)
    with files.blaming(str(path)):
        return read_parcel(path, str(path), Expected())


def _analyse(
    executor: Executor, paths: Sequence[Path], named: Sequence[Path], request: Request
) -> tuple[list[bytes], list[InputError]]:
    """The pickled libraries, and an error for each file or clip that is left out. Those are printed too."""

    def start(path: Path) -> Future[Analysed]:
        return executor.submit(_analysed, _parcel(path), request)

    libraries, names, unusable = list[bytes](), list[str](), dict[str, InputError]()
    for path, future in zip(paths, run_ahead(executor, [partial(start, path) for path in paths]), strict=True):
        try:
            library = future.result()
            if not library.names and path in named:  # a folder may hold characters too
                raise no_animation(str(path))
        except InputError as error:
            library = Analysed(b"", (), 0, (error,))
        libraries += [library.pickled] * bool(library.usable)
        names += library.names
        _complain(library.unusable, unusable)
    where = ", ".join(map(str, named))
    if not names and not unusable:
        raise no_animation(where)
    try:
        require_clips(request.clips if names else None, names, where)
    except InputError as error:
        if not unusable:
            raise
        _complain([error], unusable)  # it may be in a file that could not be read, which stops no other
    return libraries, list(unusable.values())


def _retarget(
    executor: Executor, targets: Mapping[Path, Path], libraries: Sequence[bytes], treatment: Treatment, outputs: Outputs
) -> Iterator[RetargetReport]:
    """Writes each character as it is done. The reports are without their bytes."""

    def start(path: Path) -> Future[RetargetReport]:
        if path.suffix.lower() in MOTION_SUFFIXES:
            raise InputError(str(path), "this is a clip, with no character in it", "Give the character after --onto.")
        if targets[path].suffix.lower() == ".vrm" != path.suffix.lower():
            raise InputError(str(path), "`retarget` does not turn it into a VRM", "Give -o a .glb or .gltf name.")
        return executor.submit(_retargeted, _parcel(path), treatment, *libraries)

    told: dict[str, InputError] = {}
    for path, future in zip(targets, run_ahead(executor, [partial(start, path) for path in targets]), strict=True):
        try:
            if (report := future.result()).clips and targets[path].suffix.lower() in MOTION_SUFFIXES:
                report = _write_clip(report, path, targets[path], outputs)
            elif report.clips:
                _write(report, path, targets[path], outputs)
        except InputError as error:
            report = RetargetReport(str(path), unusable=(error,))
        _complain(report.unusable, told)
        yield replace(report, data=b"")


def _complain(errors: Sequence[InputError], told: dict[str, InputError]) -> None:
    """Of each once: a bad rigproof.toml would repeat for every file below it."""
    for error in errors:
        if told.setdefault(str(error), error) is error:
            terminal.complain(str(error))


def _analysed(motion: Parcel, request: Request) -> Analysed:
    with files.blaming(motion.source.file):
        return analysed(motion, request.reading, request.clips)


def _retargeted(character: Parcel, treatment: Treatment, *libraries: bytes) -> RetargetReport:
    with files.blaming(character.source.file):
        return retarget_libraries(character, [(unpickled(each), treatment) for each in libraries], files.blaming)[0]


def _write(report: RetargetReport, path: Path, target: Path, outputs: Outputs) -> None:
    """No node is renumbered or renamed, so the character's sidecar is true of its output too."""
    model = as_text(report.data, str(path)) if target.suffix.lower() == ".gltf" else report.data
    sidecar = files.read_sidecar(path, str(path))
    outputs.write({target: model} | dict.fromkeys(_sidecar_copy(path, target), sidecar or b""))
    if sidecar is None:
        outputs.remove([files.sidecar_path(target)])  # it spoke of the file that is now replaced


def _write_clip(report: RetargetReport, path: Path, target: Path, outputs: Outputs) -> RetargetReport:
    """Without the character, as `convert` writes it. Its findings on that file join the proofs."""
    from rigproof.jobs.convert import convert  # late: most outputs are characters

    if len(names := [each.name for each in report.clips]) > 1:
        cause = f"there are {len(names)} clips, and a {target.suffix} file plays one"
        raise InputError(str(target), cause, f"Choose one with --clip, or write a .glb: {', '.join(names)}.")
    (clip,), beside, source = report.clips, CompanionFiles(path, target, outputs), _parcel(path).source
    written = convert(
        report.data,
        str(path.with_suffix(".glb")),
        output=str(target),
        present=beside.present,
        clip=clip.name,
        sidecar=source.sidecar,
        decoders=source.decoders,
    )
    beside.write(written.data, written.companions)
    return replace(report, clips=(replace(clip, findings=(*clip.findings, *written.clips[0].findings)),))


def _sidecar_copy(path: Path, target: Path) -> list[Path]:
    """Where its sidecar goes, if it has one. That of hero.glb alone, hero.glb.rig.json, stays so."""
    if not files.is_file(sidecar := files.sidecar_path(path)):
        return []
    is_own = files.folded(sidecar.name) == files.folded(path.name + SIDECAR_SUFFIX)
    return [target.with_name(target.name + SIDECAR_SUFFIX) if is_own else files.sidecar_path(target)]


def _stranded(reports: Sequence[RetargetReport]) -> list[str]:
    """A refusal for each character that got no clip, and for each file of clips that went on no character.

    Where bipeds and quadrupeds are mixed on both sides, each takes its own, and that is no fault.
    """
    used = {clip.source_file for each in reports for clip in each.clips}
    unused = {file: why for each in reports for file, why in each.refused.items() if file not in used}
    bare = (next(iter(each.refused.values())) for each in reports if each.refused and not each.clips)
    return list(dict.fromkeys(map(str, [*bare, *unused.values()])))
