"""All the findings on one character, and the verdict that they add up to."""

from dataclasses import dataclass
from typing import Literal

from rigproof.character import placement
from rigproof.character.motion import lying_clips
from rigproof.character.reachable import check_roles, is_rigged
from rigproof.character.resolve import Anatomy
from rigproof.character.structure import check_structure, find_faults
from rigproof.character.survey import Survey
from rigproof.findings import Finding
from rigproof.formats.gltf import GltfDocument

Verdict = Literal["pass", "fixable", "rejected", "unreadable"]

MAX_UNRELATED = 2  # failures; with more, the source is not to be trusted in what was not measured either
_ONE_TRANSFORM = ("posture", "scale", "facing")  # a single turn and scale cures these together


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    summary: str
    findings: tuple[Finding, ...]


def judge(document: GltfDocument, survey: Survey, anatomy: Anatomy, height: float | None, forward: str) -> Judgement:
    faults = find_faults(document, survey, anatomy)
    findings = (
        placement.check_posture(anatomy, lying_clips(document.animations, survey, anatomy)),
        placement.check_scale(survey, anatomy, height),
        placement.check_facing(anatomy, forward),
        placement.check_mirror(survey, anatomy),
        check_roles(document, survey, anatomy),
        check_structure(faults),
    )
    failed = {finding.id: finding for finding in findings if finding.status == "fail"}
    if not failed:
        warned = [finding.id for finding in findings if finding.status == "warn"]
        return Judgement(
            "pass", "Nothing failed." + f" See the warning on {placement.joined(warned)}." * bool(warned), findings
        )
    broken = [fault for fault in faults if fault.finding.status == "fail"]
    beyond_repair = [fault.finding for fault in broken if not fault.repairable]
    if not is_rigged(document, anatomy):
        beyond_repair.append(failed["roles"])
    if "mirror" in failed and survey.mirrored_share < 0.99:
        beyond_repair.append(failed["mirror"])
    if (breadth := placement.check_breadth(survey, anatomy)) and breadth.status == "fail":
        beyond_repair.append(breadth)
    if beyond_repair:
        return Judgement(
            "rejected", f"Find a cleaner source: no turn or scale can settle this. {beyond_repair[0].message}", findings
        )
    unrelated = len({_ONE_TRANSFORM[0] if name in _ONE_TRANSFORM else name for name in failed} - {"structure"}) + len(
        broken
    )
    if unrelated > MAX_UNRELATED:
        return Judgement(
            "rejected",
            f"Find a cleaner source: it has {unrelated} unrelated faults, in {placement.joined(list(failed))}.",
            findings,
        )
    return Judgement(
        "fixable",
        f"It fails on {placement.joined(list(failed))}, which can be put right without remodelling.",
        findings,
    )
