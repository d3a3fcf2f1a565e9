"""`rigproof lock`: a BVH or glTF file's bytes in; the file with its plants pinned, and the proof of that, out."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from rigproof.contacts.footwork import Footwork
from rigproof.contacts.lock_proofs import prove_lock
from rigproof.contacts.locking import BALL_ONLY, Manner, lock_clip
from rigproof.errors import ArgumentError, InputError
from rigproof.findings import Finding
from rigproof.formats.bvh import BvhDocument
from rigproof.formats.bvh.hierarchy import POSITIONS
from rigproof.formats.bvh.write import GIMBAL_ERROR_DEG
from rigproof.formats.gltf import Decoders, Fetch
from rigproof.jobs.clip_files import ClipFile, Reading, open_clips
from rigproof.jobs.clip_writing import Written, as_bvh, as_glb
from rigproof.jobs.contacts import FORMAT_VERSION, NO_LEGS, ClipReport, measure, report_on
from rigproof.jobs.contacts_file import EditsFile
from rigproof.model import Clip

Format = Literal["bvh", "glb"]

# Tried in turn until one keeps every promise.
MANNERS = (
    Manner(),
    Manner(carry_seconds=0.06, reluctance=BALL_ONLY),
    Manner(extension=0.97, drop_seconds=0.4, reluctance=BALL_ONLY),
    Manner(carry_seconds=0.0, ease_seconds=0.2, settles=False),
    Manner(extension=0.96, drop_seconds=1e9, carry_seconds=0.1, reluctance=BALL_ONLY, settles=False),
    Manner(extension=0.9, drop_seconds=1e9, ease_seconds=0.5, reluctance=BALL_ONLY, settles=False),
)
DAMAGE = ("knees", "penetration")  # promises that it is worse to break than to let a foot slide
EULER_ERRORS_DEG = (GIMBAL_ERROR_DEG, 0.1)  # likewise: the smoothest curves through 90° may cost a foot its place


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
    changes = {number: _locked(opened, number, reports) for number, reports in before.items()}
    if to == "glb":
        return _proved(opened, before, as_glb(opened, changes, data, fetch, decoders), to)
    tries = []
    for error_deg in EULER_ERRORS_DEG if isinstance(opened.document, BvhDocument) else EULER_ERRORS_DEG[:1]:
        tries.append(_proved(opened, before, as_bvh(opened, changes, error_deg), to))
        if not _misses(tries[-1].findings):
            break
    return min(tries, key=lambda each: len(_misses(each.findings)))


def _misses(findings: Iterable[Finding]) -> list[float]:
    """Of each broken promise, its measure over its limit."""
    return [(each.measured or 0.0) / (each.limit or 1.0) for each in findings if each.status == "fail"]


def _proved(opened: ClipFile, before: Mapping[int, list[ClipReport]], written: Written, to: Format) -> LockReport:
    clips = []
    for number, reports in before.items():
        for index, report in enumerate(reports):
            if report.work is None:
                clips.append(LockedClip(report, report, (replace(NO_LEGS, id="unlocked", status="fail"),)))
                continue
            after = report.work.replayed(written.figures[index], written.clips[number])
            clips.append(LockedClip(report, report_on(opened, after), tuple(prove_lock(report.work, after))))
    return LockReport(opened.document.file, tuple(clips), to, written.data)


def _locked(opened: ClipFile, number: int, reports: list[ClipReport]) -> tuple[Clip, Clip]:
    """The clip as it was, and with each of its figures locked."""
    works, movable = [report.work for report in reports if report.work], None
    if isinstance(opened.document, BvhDocument):
        joints = opened.document.joints
        movable = {node for node, joint in enumerate(joints) if set(POSITIONS) <= set(joint.channels)}
    old = new = works[0].clip if works else opened.clip(number)
    for work in works:
        new = _best(replace(work, clip=new), movable)
    return old, new


def _best(work: Footwork, movable: Container[int] | None) -> Clip:
    """A leg that a lock would damage is left to slide."""
    clip, findings = _nearest(work, movable, ())
    if _damages(findings):
        alone = {role: Manner(spared=tuple(other for other in work.feet if other != role)) for role in work.feet}
        spared = tuple(role for role, manner in alone.items() if _damages(_tried(work, manner, movable)[1]))
        clip, findings = _nearest(work, movable, spared) if spared else (clip, findings)
    return clip


def _nearest(work: Footwork, movable: Container[int] | None, spared: tuple[str, ...]) -> tuple[Clip, list[Finding]]:
    """By the first manner that breaks no promise; or else by the one that comes nearest."""
    best, least = (work.clip, list[Finding]()), float("inf")
    for manner in MANNERS:
        clip, findings = _tried(work, replace(manner, spared=spared), movable)
        misses = _misses(findings)
        if (miss := sum(1 + min(each, 10.0) / 10 for each in misses) + 10 * _damages(findings)) < least - 0.01:
            best, least = (clip, findings), miss
        if not misses:
            break
    return best


def _tried(work: Footwork, manner: Manner, movable: Container[int] | None) -> tuple[Clip, list[Finding]]:
    clip = lock_clip(work, manner, movable)
    return clip, [] if clip is work.clip else prove_lock(work, work.replayed(work.figure, clip))


def _damages(findings: Iterable[Finding]) -> bool:
    return any(each.status == "fail" and each.id in DAMAGE for each in findings)
