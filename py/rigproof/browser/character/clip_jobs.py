"""The worker's jobs on a clip: its contacts, and their lock. Each take comes with what the page needs to play it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rigproof.browser.character.to_json import bounds, shown_findings, shown_skeleton
from rigproof.browser.upload import Upload
from rigproof.findings import Finding, any_failed, overall
from rigproof.formats.companions import CONTACTS_SUFFIX
from rigproof.jobs.contacts import ClipReport, contacts
from rigproof.jobs.playback import Motion, Take, pack, take_of
from rigproof.maths.axes import nearest_axis
from rigproof.rig.rig import Rig

MAX_PLAYED = 1_000_000  # frames times nodes: of a longer clip, only some frames are shown. All are measured


def measure(upload: Upload, file: str, clip: str | None = None) -> dict[str, Any]:
    report = contacts(**vars(upload.open(file)), clip=clip, edits=upload.companion(file, CONTACTS_SUFFIX))
    return _take(report.clips, [each.findings for each in report.clips]) | {"edits": report.edits_bytes()}


def lock(upload: Upload, file: str, clip: str | None = None) -> dict[str, Any]:
    """The take is of the written file. Its findings are the lock's own, and the other contact findings again."""
    from rigproof.jobs.lock import lock as lock_file

    report = lock_file(**vars(upload.open(file)), clip=clip, edits=upload.companion(file, CONTACTS_SUFFIX))
    findings = [_merged(one.findings, one.after.findings) for one in report.clips]
    take = _take([each.shown for each in report.clips], findings)
    take["facts"] |= {"Lock": "Fails" if any_failed(report.findings) else "Passes"}
    return take | {"locked": report.data, "format": report.format}


def _merged(proofs: Iterable[Finding], measures: Iterable[Finding]) -> Iterable[Finding]:
    """A proof says only that the lock made nothing worse, so it must not hide a fault that is still there."""
    merged = {each.id: each for each in proofs}
    for each in measures:
        if each.id not in merged or (each.status in ("fail", "warn") and merged[each.id].status != "fail"):
            merged[each.id] = each
    return merged.values()


def _take(actors: Sequence[ClipReport], findings: Sequence[Iterable[Finding]]) -> dict[str, Any]:
    named = [
        replace(finding, message=f"{actor.actor}: {finding.message}") if actor.actor else finding
        for actor, own in zip(actors, findings, strict=True)
        for finding in own
    ]
    first, works = actors[0], [actor.work for actor in actors if actor.work]
    facts = {"Frames": str(first.frames), "Rate": f"{first.fps:.4g} fps"}
    told = {"status": overall(named), "findings": shown_findings(named), "facts": facts}
    return told | played(works[0].rig, take_of(works)) if works else told


def played(rig: Rig, take: Take) -> dict[str, Any]:
    """The packed clip, and what the page needs to set a studio round it."""
    skeleton, motion = rig.skeleton, Motion(rig.skeleton, rig.basis, [take])
    stride = math.ceil(take.clip.frames * len(skeleton.names) / MAX_PLAYED)
    description, chunks = pack(motion, stride)
    shown = slice(motion.lead.start, None, stride)
    joints = np.concatenate([play.joints[shown] for play in take.rigs], axis=1)
    framing = {
        "bounds": bounds((joints + (motion.carried - motion.followed)[shown, None]).reshape(-1, 3)),
        "forward": _forward(motion),
        "skeleton": shown_skeleton(skeleton, {node for play in take.rigs for node in play.nodes}),
    }
    return {"rows": b"".join(chunks), "play": description | framing}


def _forward(motion: Motion) -> str:
    lead = motion.lead
    way = (lead.root_velocity if lead.root_velocity.any() else motion.followed[-1] - motion.followed[0]) * (1, 0, 1)
    return nearest_axis(way) if np.abs(way).max() > 0.2 * lead.leg else "+Z"
