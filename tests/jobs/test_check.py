import json
import pickle
import subprocess
import sys

import pytest

from rigproof.decoders import DECODERS
from rigproof.disk.files import beside
from rigproof.errors import ArgumentError, InputError
from rigproof.examples.characters import HEIGHT_M, example_characters
from rigproof.jobs.check import CharacterReport, check
from rigproof.tools import programs
from support.gltf.gltf_samples import Sample
from support.paths import NODE_MODULES, PROJECT

EXAMPLES = example_characters()


@pytest.mark.parametrize(
    ("file", "verdict", "up", "facing", "times", "failed"),
    [
        ("courier.glb", "pass", "+Y", "+Z", 1, []),
        ("courier_toppled.glb", "fixable", "-Z", "+Y", 7, ["posture", "scale"]),
        ("courier_backwards.glb", "fixable", "+Y", "-Z", 1, ["facing"]),
    ],
)
def test_the_examples_show_what_they_are_meant_to(file, verdict, up, facing, times, failed):
    report = check(EXAMPLES[file], file)
    assert (report.verdict, report.body, report.up, report.facing) == (verdict, "biped", up, facing)
    assert report.height_m == pytest.approx(times * HEIGHT_M, rel=1e-3)
    assert [finding.id for finding in report.findings if finding.status not in ("pass", "skipped")] == failed


@pytest.mark.parametrize("file", EXAMPLES)
def test_gltf_validator_sees_nothing_wrong_with_any_example(file):
    if not (NODE_MODULES / "gltf-validator").is_dir():
        pytest.skip("gltf-validator is not installed; tests/run installs it")
    script = (
        "require('gltf-validator').validateBytes(fs.readFileSync(0)).then(r => console.log(JSON.stringify(r.issues)))"
    )
    done = subprocess.run(
        [*programs.node(), "-e", script], input=EXAMPLES[file], cwd=PROJECT, capture_output=True, check=True
    )
    issues = json.loads(done.stdout)
    assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"]


def test_the_json_keeps_its_contract():
    report = check(EXAMPLES["courier.glb"], "courier.glb")
    entry = json.loads(json.dumps(report.to_json()))
    assert entry.keys() >= {"file", "verdict", "body", "up", "facing", "height_m", "roles", "findings"}
    assert entry["roles"]["hips"] == {"node": 1, "name": "Hips", "source": "shape+name", "confidence": 0.95}
    assert [finding["id"] for finding in entry["findings"]] == [
        "posture",
        "scale",
        "facing",
        "mirror",
        "roles",
        "structure",
        "hold",
        "cloth",
        "clipping",
    ]
    assert pickle.loads(pickle.dumps(report)) == report
    assert report.model.skeleton.roles["hips"] == 1


def test_an_unreadable_file_has_the_same_keys():
    with pytest.raises(InputError) as caught:
        check(Sample().glb(), "empty.glb")
    entry = CharacterReport.unreadable(caught.value).to_json()
    assert entry.keys() == check(EXAMPLES["courier.glb"], "a.glb").to_json().keys()
    assert (entry["verdict"], entry["findings"][0]["status"]) == ("unreadable", "fail")


@pytest.mark.parametrize("options", [{"height": 0}, {"height": float("nan")}, {"forward": "+Y"}, {"forward": ""}])
def test_a_senseless_option_is_refused(options):
    with pytest.raises(ArgumentError, match=next(iter(options))):
        check(EXAMPLES["courier.glb"], "a.glb", **options)


def test_no_sound_character_of_the_corpus_fails_given_its_height(corpus):
    for path, truth in json.loads((corpus / "truth.json").read_bytes())["characters"].items():
        data, fetch = (corpus / path).read_bytes(), beside(corpus / path, path)
        report = check(data, path, fetch=fetch, decoders=DECODERS, height=truth["extents_m"][1])
        assert (report.verdict, report.body, report.up, report.facing) == (
            "pass",
            truth["body"],
            "+Y",
            truth["facing"],
        ), path


def test_the_gate_loads_no_heavy_library():
    code = "import sys, rigproof.jobs.check, rigproof.decoders; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"PIL", "DracoPy", "pydantic", "matplotlib"} & set(loaded)
