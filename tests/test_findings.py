import json
import random
import re
import subprocess

import pytest

from rigproof.findings import MOST_DECIMALS, Finding, overall, quantity
from rigproof.tools import programs
from rigproof.tools.cache import ASSETS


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
    ("number", "unit", "text"),
    [
        (0.0004, "m", "0.4 mm"),
        (1.754, "m", "1.75 m"),
        (35, "°", "35°"),
        (3072, "", "3,072"),
        (1.74e-09, "m/s", "0 m/s"),
        (-3e-12, "m", "0 mm"),
        (99.97, "%", "100%"),
        (1, "frames", "1 frame"),
        (float("nan"), "m", "not a number"),
    ],
)
def test_a_measure_reads_as_people_write_it(number, unit, text):
    assert quantity(number, unit) == text


@pytest.mark.parametrize(
    ("status", "measured", "limit", "unit", "shown"),
    [
        ("pass", 1.7499, 1.6975, "m", ("1.75 m", "at least 1.7 m")),
        ("fail", 0.0175, 1.6975, "m", ("17.5 mm", "at least 1.7 m")),
        ("pass", 0.00099999, 0.001, "m", ("1 mm", "limit 1 mm")),
        ("fail", 0.0010004, 0.001, "m", ("1.0004 mm", "limit 1 mm")),
        ("fail", 0.25, 0.01, "m", ("250 mm", "limit 10 mm")),
        ("pass", 0.0289, 0.15, "m", ("28.9 mm", "limit 150 mm")),
        ("fail", 1, 0, "", ("1 found", "none allowed")),
        ("warn", 0.001, 0, "%", ("0.001%", "none allowed")),
        ("pass", 0, 0, "", ("none", "")),
        ("pass", 1.2, None, "m/s", ("1.2 m/s", "")),
        ("fail", None, 2, "frames", ("", "limit 2 frames")),
    ],
)
def test_a_measure_beside_its_limit_agrees_with_its_status(status, measured, limit, unit, shown):
    finding = Finding("x", status, "", measured, limit, unit)
    assert (finding.shown, finding.to_json()["measured"]) == (shown, measured)


def test_a_page_rounds_as_python_does():
    chance = random.Random(1)
    numbers = [0, 0.125, 2.5, 0.1, 999.5, *(chance.choice((1, -1)) * 10 ** chance.uniform(-12, 7) for _ in range(300))]
    cases = [
        (number, unit, beyond)
        for number in numbers
        for unit in ("", "m", "s", *MOST_DECIMALS)
        for beyond in (None, 0.001, number * 0.9999)
    ]
    script = f"""import {{ readFileSync }} from "node:fs";
      import {{ quantity }} from "{(ASSETS / "site/js/page/measures.js").as_uri()}";
      console.log(JSON.stringify(JSON.parse(readFileSync(0)).map((each) => quantity(...each))));"""
    command = [*programs.node(), "--input-type=module", "--eval", script]
    done = subprocess.run(command, input=json.dumps(cases).encode(), capture_output=True, check=True)
    texts = [text.replace("\u00a0", " ") for text in json.loads(done.stdout)]
    assert texts == [quantity(*case) for case in cases]
    assert not [text for text in texts if re.search(r"\de|^-0(?!\.)", text)]
