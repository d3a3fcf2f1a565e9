"""A clip's measures as JSON: in full for its timeline, and summarised for lists."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rigproof.contacts.playback import Playback
from rigproof.findings import WORST_FIRST, Finding, overall
from rigproof.jobs.compare_cuts import clip_outline, part_name
from rigproof.jobs.contacts import ClipReport
from rigproof.jobs.playback import plant_state
from rigproof.maths.arrays import lengths
from rigproof.publish.kinds.clip.analysis import AnalysedClip


def findings_of(clip: AnalysedClip) -> list[Finding]:
    return [each for report in clip.before for each in _named(report.actor, report.findings)]


def measures(clip: AnalysedClip, takes: Sequence[Sequence[Playback]]) -> dict[str, Any]:
    """`takes` has each figure's playback: the original, and the locked one if there is any."""
    lead = clip.before[0]
    proofs = [each for lock in clip.locks for each in _named(lock.before.actor, lock.findings)]
    left = [each for lock in clip.locks for each in _named(lock.before.actor, lock.after.findings)]
    periods = [each.work.loop.period if each.work and each.work.loop else 0 for each in clip.before]
    return {
        "version": 1,
        "name": clip.name,
        "fps": lead.fps,
        "frames": lead.frames,
        "start": takes[0][0].start,
        "period": max(periods) if all(periods) else None,  # of a loop, in frames
        "max_drift_m": min(play.max_drift for play in takes[0]),
        "feet": [foot for report, *plays in zip(clip.before, *takes, strict=True) for foot in _feet(report, plays)],
        "supports": [
            each for report, play in zip(clip.before, takes[0], strict=True) for each in _supports(report, play)
        ],
        "findings": [each.to_json() for each in findings_of(clip)],
        "lock": [each.to_json() for each in ([clip.unlocked] if clip.unlocked else proofs)],
        "unmended": list(dict.fromkeys(each.id for each in left if each.status == "fail" and each.id != "slide")),
    }


def _named(actor: str, findings: Iterable[Finding]) -> list[Finding]:
    return [replace(each, message=f"{actor}: {each.message}") if actor else each for each in findings]


def _feet(report: ClipReport, plays: Sequence[Playback]) -> Iterable[dict[str, Any]]:
    given = plays[0]
    decimals = 4 - round(math.log10(given.leg))  # a tenth of a millimetre, on a person
    for role, foot in given.feet.items():
        yield {
            "actor": report.actor,
            "name": part_name(role, given.feet),
            "plants": [plant._asdict() | {"state": plant_state(plant, given.max_drift)} for plant in foot.plants],
            "drags": foot.drags,
            "height_m": np.round(foot.height, decimals - 1).tolist(),
            "drift_m": [np.round(play.feet[role].drift, decimals).tolist() for play in plays],
        }


def _supports(report: ClipReport, play: Playback) -> Iterable[dict[str, Any]]:
    for name, plants in play.supports.items():
        yield {"actor": report.actor, "name": part_name(name, ()), "plants": [plant._asdict() for plant in plants]}


def labels(names: Sequence[str]) -> dict[str, str]:
    """Blender's "Armature|Walk" as "Walk", unless that would make two alike."""
    short = [name.rpartition("|")[2] or name for name in names]
    return dict(zip(names, short if len(set(short)) == len(short) else names, strict=True))


def summary(clip: AnalysedClip, label: str) -> dict[str, Any]:
    findings, lead = findings_of(clip), clip.before[0]
    status = overall(findings)
    proofs = [clip.unlocked] if clip.unlocked else [each for lock in clip.locks for each in lock.findings]
    travel = next((report.work.root_velocity for report in clip.before if report.work), None)
    return {
        "name": clip.name,
        "label": label,
        "status": status,
        "faults": list(dict.fromkeys(each.id for each in findings if each.status == status != "pass")),
        "frames": lead.frames,
        "fps": lead.fps,
        "drift_m": _mean_drift(clip.before),
        "locked_drift_m": _mean_drift([lock.after for lock in clip.locks]),
        "lock_faults": list(dict.fromkeys(each.id for each in proofs if each.status == "fail")),
        "on_the_spot_m_s": None if travel is None else float(lengths(travel)),
        "outline": clip_outline(clip.before),
    }


def _mean_drift(reports: Sequence[ClipReport]) -> float | None:
    drifts = [drift for report in reports if report.work for drift in report.work.drifts.tolist()]
    return round(sum(drifts) / len(drifts), 5) if drifts else None


def badness(clip: AnalysedClip) -> tuple[int, float]:
    return WORST_FIRST.index(overall(findings_of(clip))), -(_mean_drift(clip.before) or 0.0)


def file_findings(clips: Sequence[AnalysedClip]) -> list[Finding]:
    """A file's findings: the worst of each id, naming its clip if there are several."""
    if len(clips) == 1:
        return findings_of(clips[0])
    by_id: dict[str, list[tuple[str, Finding]]] = {}
    for clip, label in zip(clips, labels([clip.name for clip in clips]).values(), strict=True):
        for each in findings_of(clip):
            by_id.setdefault(each.id, []).append((label, each))
    findings = []
    for own in by_id.values():
        status = overall(each for _, each in own)
        alike = [(name, each) for name, each in own if each.status == status]
        name, worst = max(alike, key=lambda pair: pair[1].measured or 0.0)
        count = f"In {len(dict(alike))} of {len(clips)} clips. " if status in ("fail", "warn") else ""
        findings.append(replace(worst, message=f"{count}{name}: {worst.message}", frame=None))
    return findings
