import pytest

from rigproof.character.waivers import waive
from rigproof.findings import Finding
from rigproof.formats.roster import Waiver


@pytest.mark.parametrize(
    ("status", "measured", "limit", "becomes"),
    [
        ("fail", 12.249, 10, "waived"),
        ("fail", 11, 10, "waived"),
        ("warn", 5, 3, "warn"),
        ("fail", 12.4, 10, "fail"),
        ("fail", 0.05, 0.1, "fail"),
        ("fail", float("nan"), 10, "fail"),
        ("pass", 2, 3, "pass"),
    ],
)
def test_a_waiver_holds_only_while_the_finding_gets_no_worse(status, measured, limit, becomes):
    findings = [Finding(name, status, "It is odd.", measured, limit, "m") for name in ("scale", "posture")]
    scale, posture = waive(findings, [Waiver("scale", 12.2, "He is a giant.")])
    assert (scale.status, posture.status) == (becomes, status)
    assert ("He is a giant." in scale.message) == (becomes == "waived")


@pytest.mark.parametrize(
    ("accepted", "status", "measured", "becomes"),
    [("warn", "warn", 29, "waived"), ("warn", "fail", 29, "fail"), ("fail", "fail", 1, "fail")],
)
def test_a_waiver_of_one_structural_fault_does_not_cover_another(accepted, status, measured, becomes):
    finding = Finding("structure", status, "Something is amiss.", measured, 0)
    assert waive([finding], [Waiver("structure", 29, "Dropped weights.", accepted)])[0].status == becomes
