"""A cut's findings, one for each id, in a form by which better can be told from worse."""

import math
from collections.abc import Iterable
from typing import Any, TypedDict

from rigproof.findings import Finding, quantity

SEVERITY = {"pass": 0, "skipped": 0, "waived": 1, "warn": 2, "fail": 3}


class Standing(TypedDict):
    finding: dict[str, Any]  # the worst of its id
    severity: int
    count: int  # of those as severe, if that is more than a pass
    excess: float | None  # how far it is on the wrong side of its limit, in limits; below 0 within it
    words: str


def standings(findings: Iterable[Finding]) -> dict[str, Standing]:
    by_id: dict[str, list[Finding]] = {}
    for each in findings:
        by_id.setdefault(each.id, []).append(each)
    return {id: _standing(own) for id, own in by_id.items()}


def _standing(alike: list[Finding]) -> Standing:
    worst = max(alike, key=lambda each: (SEVERITY[each.status], each.status != "skipped", _excess(each) or -math.inf))
    severity = SEVERITY[worst.status]
    count = sum(each.status == worst.status for each in alike) if severity else 0
    measure = quantity(worst.measured, worst.unit) if _excess(worst) is not None else ""
    words = ", ".join(filter(None, [worst.status + f" ({count} times)" * (count > 1), measure]))
    return Standing(finding=worst.to_json(), severity=severity, count=count, excess=_excess(worst), words=words)


def _excess(finding: Finding) -> float | None:
    """Most limits are a most, and some a least: the status says which."""
    if finding.measured is None or finding.limit is None or not math.isfinite(finding.measured - finding.limit):
        return None
    gap = abs(finding.measured - finding.limit) / (abs(finding.limit) or 1.0)
    return round(-gap if finding.status == "pass" else gap, 4)
