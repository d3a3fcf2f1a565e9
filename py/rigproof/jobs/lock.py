"""`rigproof lock`: a BVH or glTF file's bytes in; the file with its plants pinned, and the proof of that, out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from rigproof.contacts.lock_proofs import prove_lock
from rigproof.contacts.lock_search import best_lock
from rigproof.contacts.locking import Spared
from rigproof.errors import ArgumentError, InputError
from rigproof.findings import Finding
from rigproof.formats.bvh import BvhDocument
from rigproof.formats.bvh.hierarchy import POSITIONS
from rigproof.formats.bvh.write import GIMBAL_ERROR_DEG
from rigproof.formats.gltf import Decoders, Fetch
from rigproof.jobs.clip_files import ClipFile, Reading, open_clips
from rigproof.jobs.clip_writing import Changes, Written, as_bvh, as_glb
from rigproof.jobs.contacts import FORMAT_VERSION, NO_LEGS, ClipReport, measure, report_on
from rigproof.jobs.contacts_file import EditsFile

Format = Literal["bvh", "glb"]

Left = Mapping[tuple[int, str], tuple[Spared, ...]]  # the plants that were left alone, by clip and actor

EULER_ERRORS_DEG = (GIMBAL_ERROR_DEG, 0.1)  # tried in turn: smooth curves through 90° may cost a foot its place


@dataclass(frozen=True)
class LockedClip:
    before: ClipReport
    after: ClipReport  # of the written file, read back and measured over the plants of `before`
    findings: tuple[Finding, ...]  # on what a lock promises

    def to_json(self) -> dict[str, Any]:
        names = {"name": self.before.name, "actor": self.before.actor}
        findings = [finding.to_json() for finding in self.findings]
        return names | {"findings": findings, "before": self.before.to_json(), "after": self.after.to_json()}


@dataclass(frozen=True)
class LockReport:
    file: str
    clips: tuple[LockedClip, ...]
    format: Format
    data: bytes = field(repr=False)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for clip in self.clips for finding in clip.findings)

    def to_json(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, "file": self.file, "clips": [clip.to_json() for clip in self.clips]}


def lock(
    data: bytes,
    file: str,
    *,
    to: Format | None = None,
    clip: str | Sequence[str] | None = None,
    edits: bytes | None = None,
    sidecar: bytes | None = None,
    fetch: Fetch | None = None,
    decoders: Decoders | None = None,
    units: str | float | None = None,
    height: float | None = None,
    up: str | None = None,
    fps: float | None = None,
) -> LockReport:
    """Lock every clip, or those named, and write the file in its own format unless `to` says another.

    The other arguments are those of `contacts`.
    """
    if to not in (None, "bvh", "glb"):
        raise ArgumentError(f'to must be "bvh" or "glb", not "{to}"')
    said = EditsFile.read(edits, file)
    opened = open_clips(
        data, file, Reading.checked(units, height, up, fps).over(said.reading()), fetch, decoders, sidecar
    )
    to, chosen = to or ("bvh" if isinstance(opened.document, BvhDocument) else "glb"), opened.chosen(clip)
    if not chosen:
        raise InputError(file, "it has no animation to lock", "Export it with its clips.")
    if to == "bvh" and len(chosen) > 1:
        cure = f"Choose one with --clip: {', '.join(opened.names)}."
        raise InputError(file, f"it has {len(chosen)} clips, and a BVH file holds one", cure)
    before = {number: list(measure(opened, number, said)) for number in chosen}
    changes, left = _locked(opened, before)
    if to == "glb":
        return _proved(opened, before, left, as_glb(opened, changes, data, fetch, decoders), to)
    tries = []
    for error_deg in EULER_ERRORS_DEG if isinstance(opened.document, BvhDocument) else EULER_ERRORS_DEG[:1]:
        tries.append(_proved(opened, before, left, as_bvh(opened, changes, error_deg), to))
        if not _misses(tries[-1].findings):
            break
    return min(tries, key=lambda each: len(_misses(each.findings)))


def _misses(findings: Iterable[Finding]) -> list[float]:
    """Of each broken promise, its measure over its limit."""
    return [(each.measured or 0.0) / (each.limit or 1.0) for each in findings if each.status == "fail"]


def _proved(
    opened: ClipFile, before: Mapping[int, list[ClipReport]], left: Left, written: Written, to: Format
) -> LockReport:
    clips = []
    for number, reports in before.items():
        for index, report in enumerate(reports):
            if report.work is None:
                clips.append(LockedClip(report, report, (replace(NO_LEGS, id="unlocked", status="fail"),)))
                continue
            after = report.work.replayed(written.figures[index], written.clips[number])
            findings = prove_lock(report.work, after, left[number, report.actor])
            clips.append(LockedClip(report, report_on(opened, after), tuple(findings)))
    return LockReport(opened.document.file, tuple(clips), to, written.data)


def _locked(opened: ClipFile, before: Mapping[int, list[ClipReport]]) -> tuple[Changes, Left]:
    """Each clip as it was, and with each of its figures locked."""
    changes, left, movable = {}, {}, None
    if isinstance(opened.document, BvhDocument):
        joints = opened.document.joints
        movable = {node for node, joint in enumerate(joints) if set(POSITIONS) <= set(joint.channels)}
    for number, reports in before.items():
        works = [report.work for report in reports if report.work]
        old = new = works[0].clip if works else opened.clip(number)
        for work in works:
            new, left[number, work.figure.name] = best_lock(replace(work, clip=new), movable)
        changes[number] = old, new
    return changes, left
