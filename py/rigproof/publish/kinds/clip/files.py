"""Writes the site folder of a file of clips."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rigproof.disk import files
from rigproof.draw.reports.mannequin import mannequin
from rigproof.findings import Finding
from rigproof.formats.gltf import GltfDocument
from rigproof.formats.text import write_json
from rigproof.jobs.clip_files import ClipFile
from rigproof.jobs.compare_cuts import clip_bodies
from rigproof.jobs.fix import packed
from rigproof.jobs.playback import Take, pack
from rigproof.model import Mesh
from rigproof.publish.kinds.clip.analysis import AnalysedClip, Analysis, MotionFile
from rigproof.publish.kinds.clip.framing import MeshExtent, Staging, mesh_extent, stage
from rigproof.publish.kinds.clip.measures import badness, file_findings, findings_of, labels, measures, summary
from rigproof.publish.kinds.clip.poster import poster
from rigproof.publish.kinds.task import BuildResult, BuildTask
from rigproof.publish.privacy.messages import stored_message


def fill(task: BuildTask, file: MotionFile) -> BuildResult:
    analysis, document = file.analyse(), file.opened.document
    bulk = mesh_extent(document.model, file.opened.rigs) if isinstance(document, GltfDocument) else MeshExtent()
    clips = _write_clips(task, file.opened, analysis.clips, bulk)
    task.write_card(f"pictures/{clips[0]['number']}.jpg")
    written = {"data/contacts.json": write_json(analysis.report.to_json()), "edits.json": analysis.report.edits_bytes()}
    locked = model = None
    if analysis.locked:
        written["data/lock.json"] = write_json(analysis.locked.to_json())
    if task.options.downloads:
        locked, model, copies = _copies(file, analysis)
        written |= copies
    files.write_files(task.folder, written)
    unreadable = {name: stored_message(error) for name, error in analysis.unreadable.items()}
    faults = [Finding("read", "fail", f"{name} is left out. {message}") for name, message in unreadable.items()]
    facts = {"clips": clips, "locked": locked, "model": model, "scenery": bulk.scenery, "unreadable": unreadable}
    return BuildResult(
        (*faults, *file_findings(analysis.clips)), facts | {"edited": file.edited}, seen=_plants(analysis)
    )


def _plants(analysis: Analysis) -> str:
    """The plants, for the cut's digest. The other measures are left out, since --height and the folder change them."""
    feet = (foot for clip in analysis.report.to_json()["clips"] for foot in clip["feet"].values())
    return repr([[(each["first"], each["last"], each["free"]) for each in foot["plants"]] for foot in feet])


def _write_clips(
    task: BuildTask, opened: ClipFile, clips: Sequence[AnalysedClip], bulk: MeshExtent
) -> list[dict[str, Any]]:
    """Returns their summaries, worst first. Only the worst, the file's cover picture, is drawn with its mesh."""
    named, summaries = labels(opened.names), list[dict[str, Any]]()
    meshes = opened.document.model.meshes if isinstance(opened.document, GltfDocument) and not bulk.scenery else ()
    for clip in sorted(clips, key=badness):
        number, staging = opened.names.index(clip.name), stage(clip, opened, bulk)
        pictured = write_clip(task, number, clip, staging, () if summaries else meshes)
        summaries.append(summary(clip, named[clip.name]) | {"number": number, "pictured": pictured})
    return summaries


def write_clip(task: BuildTask, number: int, clip: AnalysedClip, staging: Staging, meshes: Sequence[Mesh]) -> int:
    """Returns the frame that its picture shows."""
    faults = (each.frame for each in findings_of(clip) if each.status == "fail" and each.frame is not None)
    frame = next(faults, clip.before[0].frames // 2)
    measured = measures(clip, [take.rigs for take in staging.takes])
    written = {f"data/{number}.json": write_json(measured), f"pictures/{number}.jpg": poster(staging, frame, meshes)}
    files.write_files(task.folder, written)
    if task.options.downloads:
        write_motion(task.folder / "motion" / str(number), staging)
        files.write_files(task.folder / "motion" / str(number), clip_bodies(clip.before).files())
    return frame


def write_motion(folder: Path, staging: Staging) -> None:
    description, chunks = pack(staging)
    framing = {"room": staging.room, "heading": staging.heading(staging.lead.start), "balls": _balls(staging.takes[0])}
    files.write_files(folder, {"stage.json": write_json(description | framing)})
    for number, chunk in enumerate(chunks):
        files.write_files(folder, {f"{number}.bin": chunk})


def _balls(take: Take) -> list[dict[str, Any]]:
    balls: list[dict[str, Any]] = []
    for play in take.rigs:
        first = len(balls)
        for ball in mannequin(play):
            nodes = {"joint": play.nodes[ball.joint], "toward": play.nodes[ball.toward]}
            balls.append(ball._asdict() | nodes | {"parent": ball.parent + first if ball.parent >= 0 else -1})
    return balls


def _copies(file: MotionFile, analysis: Analysis) -> tuple[str | None, str | None, dict[str, bytes]]:
    """The names of the locked file and of the model for the 3D view, and their bytes. Usually they are one file."""
    locked, model, copies, document = None, None, {}, file.opened.document
    if analysis.locked:
        suffix = file.source.file.lower().rpartition(".")[2]
        locked = f"locked.{suffix if suffix in ('vrm', 'vrma') else analysis.locked.format}"
        copies[locked] = analysis.locked.data
    if isinstance(document, GltfDocument) and document.model.meshes:
        whole = packed(file.source.holding(analysis.locked.data) if analysis.locked else file.source)
        model = locked if locked and whole == copies[locked] else "model.glb"
        copies[model] = whole
    return locked, model, copies
