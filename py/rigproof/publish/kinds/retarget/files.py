"""Writes the site folder of a character and the clips that were put on it."""

from typing import Any

from rigproof.disk import files
from rigproof.errors import InputError
from rigproof.findings import Finding
from rigproof.formats.roster import FILE_NAME
from rigproof.formats.text import write_json
from rigproof.jobs.contacts import ClipReport
from rigproof.jobs.playback import take_of
from rigproof.jobs.retarget import Pair, Treatment, retarget_libraries
from rigproof.jobs.retarget_library import require_clips
from rigproof.jobs.retarget_playback import shown
from rigproof.publish.assets import digest
from rigproof.publish.kinds.clip.analysis import AnalysedClip
from rigproof.publish.kinds.clip.files import write_clip, write_motion
from rigproof.publish.kinds.clip.framing import MeshExtent, Staging, mesh_extent
from rigproof.publish.kinds.clip.measures import file_findings, labels, summary
from rigproof.publish.kinds.task import BuildResult, BuildTask
from rigproof.publish.privacy.messages import stored_message


def fill(task: BuildTask) -> BuildResult:
    pairings, file = task.source.pairings, task.source.shown
    treatments = [Treatment.checked(each.rule.in_place, each.rule.root_motion, each.rule.hold) for each in pairings]
    report, pairs = retarget_libraries(task.parcel, list(zip(task.libraries, treatments, strict=True)), files.blaming)
    errors = {name: error for library in task.libraries for name, error in library.unusable.items()}
    errors |= {error.file: error for error in report.unusable} | _misspelt(task)
    if not pairs:
        raise [*errors.values(), *report.refused.values(), InputError(file, "no clip was found for it")][0]
    target = pairs[0].target
    bulk, named = mesh_extent(target.rest.model, [target.rig]), labels([each.name for each in report.clips])
    clips, summaries = list[AnalysedClip](), list[dict[str, Any]]()
    for number, pair in sorted(enumerate(pairs), key=lambda each: each[1].report.badness):
        clip, pictured = _write_pair(task, number, pair, bulk, with_mesh=not clips)
        clips.append(clip)
        own = {key: getattr(pair.report, key) for key in ("source_file", "source_name", "badness")}
        summaries.append(summary(clip, named[clip.name]) | own | {"number": number, "pictured": pictured})
    task.write_card(f"pictures/{summaries[0]['number']}.jpg")
    model = f"animated.{'vrm' if file.lower().endswith('.vrm') else 'glb'}" if task.options.downloads else None
    files.write_files(task.folder, {"data/retarget.json": write_json(report.to_json())})
    files.write_files(task.folder, {model: report.data} if model else {})
    unreadable = {name: stored_message(error) for name, error in errors.items()}
    faults = [Finding("read", "fail", f"{name} is left out. {message}") for name, message in unreadable.items()]
    facts = {"clips": summaries, "locked": None, "model": model, "scenery": bulk.scenery, "unreadable": unreadable}
    sources = list(dict.fromkeys(each.source_file for each in report.clips))
    title = f"{file.rpartition('.')[0]} with {summaries[0]['label'] if len(pairs) == 1 else f'{len(pairs)} clips'}"
    seen = digest(*(f"{each.key} {each.rule}" for each in pairings))
    return BuildResult((*faults, *file_findings(clips)), facts | {"sources": sources}, title, seen)


def _misspelt(task: BuildTask) -> dict[str, InputError]:
    """An error for each `clip` of a rule that none of that rule's files has."""
    errors, given = {}, list(zip(task.source.pairings, task.libraries, strict=True))
    for rule in dict.fromkeys(pairing.rule for pairing, _ in given):
        names = [name for pairing, library in given if pairing.rule == rule for name in library.names]
        for pattern in rule.clips or () if names else ():
            try:
                require_clips([pattern], names, FILE_NAME)
            except InputError as error:
                errors[pattern] = error
    return errors


def _write_pair(
    task: BuildTask, number: int, pair: Pair, bulk: MeshExtent, with_mesh: bool
) -> tuple[AnalysedClip, int]:
    """Also returns the frame that its picture shows."""
    rig, source, report, (work, take) = pair.target.rig, pair.given.source, pair.report, shown(pair)
    clip = AnalysedClip([ClipReport(report.name, report.fps, report.frames, report.findings, work=work)])
    if task.options.downloads:
        beside = Staging(source.rig.skeleton, source.rig.basis, [take_of([source.footwork])])
        write_motion(task.folder / "motion" / str(number) / "source", beside)
    meshes = pair.target.rest.model.meshes if with_mesh else ()
    return clip, write_clip(task, number, clip, Staging(rig.skeleton, rig.basis, [take], bulk), meshes)
