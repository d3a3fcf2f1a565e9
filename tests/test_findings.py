import json

import pytest

from rigproof.findings import Finding, overall, quantity


@pytest.mark.parametrize(("measured", "status"), [(1.0, "pass"), (1.0001, "fail"), (float("nan"), "fail")])
def test_only_a_number_within_its_limit_passes(measured, status):
    finding = Finding.at_most("drift", measured, 1.0, "It drifts.", cure="Pin it.")
    assert (finding.status, bool(finding.cure)) == (status, status == "fail")
    assert Finding.from_json(json.loads(json.dumps(finding.to_json(), allow_nan=False))).status == status


@pytest.mark.parametrize(
    ("statuses", "summed"),
    [(["pass", "warn", "fail"], "fail"), (["pass", "waived"], "waived"), (["skipped"], "skipped"), ([], "skipped")],
)
def test_what_was_not_measured_never_sums_up_to_a_pass(statuses, summed):
    assert overall(Finding("x", status, "") for status in statuses) == summed


@pytest.mark.parametrize(
    ("number", "unit", "text"), [(0.0004, "m", "0.4 mm"), (1.754, "m", "1.75 m"), (35, "°", "35°"), (3072, "", "3,072")]
)
def test_a_measure_reads_as_people_write_it(number, unit, text):
    assert quantity(number, unit) == text
