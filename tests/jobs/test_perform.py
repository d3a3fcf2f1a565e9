import json
import subprocess

import numpy as np
import pytest

from rigproof.tools import programs
from support.paths import NODE_MODULES, NODE_SCRIPTS, PROJECT
from support.scores.performing import Take, example, example_score

EXAMPLES = ["threshold", "garden_gate"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_gltf_validator_sees_nothing_wrong_with_a_performance(name):
    if not (NODE_MODULES / "gltf-validator").is_dir():
        pytest.skip("gltf-validator is not installed; tests/run installs it")
    script = "require('gltf-validator').validateBytes(fs.readFileSync(0)).then(r => console.log(JSON.stringify(r)))"
    glb = example(name).result.files["performance.glb"]
    done = subprocess.run([*programs.node(), "-e", script], input=glb, cwd=PROJECT, capture_output=True, check=True)
    report = json.loads(done.stdout)
    assert (report["issues"]["numErrors"], report["issues"]["numWarnings"]) == (0, 0), report["issues"]["messages"]
    assert report["info"]["animationCount"] == 1
    assert report["info"]["totalTriangleCount"] > 10_000


def test_three_js_plays_a_performance_as_we_read_it():
    if not (NODE_MODULES / "three").is_dir():
        pytest.skip("three.js is not installed; tests/run installs it")
    take, frame = example("threshold"), 187
    command = [
        *programs.node(),
        str(NODE_SCRIPTS / "play_in_three.mjs"),
        str(frame / take.fps),
    ]
    done = subprocess.run(command, input=take.result.files["performance.glb"], capture_output=True, check=True)
    played = json.loads(done.stdout)
    assert played["seconds"] == pytest.approx(767 / 24)
    assert played["meshes"] == 4
    for node in ("dog_muzzle", "dog_left_fore", "dog_tail6", "person_right_hand", "door_edge"):
        assert played["places"][node] == pytest.approx(take.path(node)[frame], abs=1e-4)


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_event_is_where_its_node_is_and_every_limb_has_something_drawn_on_its_end(name):
    take = example(name)
    assert [event["frame"] for event in take.events] == sorted(event["frame"] for event in take.events)
    for event in take.events:
        assert take.path(event["node"])[event["frame"]] == pytest.approx(event["position"], abs=2e-5)
    performance = take.result.performance
    ends = {limb.end for player in performance.scene.players.values() for limb in player.limbs.values()}
    assert ends <= {solid.node for solid in performance.model.solids}


def test_the_same_score_gives_the_same_bytes_and_every_data_file_has_a_version():
    files = example("garden_gate").result.files
    assert Take(example_score("garden_gate")).result.files == files
    data = ["assertions", "contacts", "residuals", "solver_compare"]
    assert sorted(files) == [*(f"data/{name}.json" for name in data), "performance.glb"]
    assert {example("garden_gate").data(name)["version"] for name in data} == {1}


def test_the_second_example_trots_a_curve_climbs_a_step_and_opens_a_gate():
    take = example("garden_gate")
    assert take.failed == set(), [take.findings[id].message for id in take.failed]
    assert np.ptp(take.yaw("Pip_spine")) > 2
    assert {event["position"][1] for event in take.events if event["actor"] == "Pip" and event["state"] == "plant"} == {
        0,
        0.1,
    }
    assert take.times(actor="gate", state="stop")
    assert take.path("Pip_hips")[-1, 2] < -1.5


def test_residuals_has_every_chain_in_every_frame():
    take = example("threshold")
    chains = {(chain["actor"], chain["part"]): chain for chain in take.data("residuals")["chains"]}
    assert len(chains) == 8
    for chain in chains.values():
        assert {len(chain[key]) for key in ("residual_m", "bend_side", "planted", "slip_m")} == {768}
    assert chains["person", "right_hand"]["residual_m"][take.frame(2.5)] > 2
    planted = np.array(chains["dog", "left_fore"]["planted"])
    assert (np.flatnonzero(np.diff(planted) > 0) + 1).tolist() == [
        take.frame(time) for time in take.times(part="left_fore", state="plant")[1:]
    ]


def test_fabrik_agrees_with_the_analytic_solver_on_every_leg():
    report = example("threshold").data("solver_compare")
    assert (report["chains"], len(report["legs"])) == (768 * 6, 6)
    for leg in report["legs"]:
        assert leg["analytic"]["residual_m"]["max"] < 1e-6
        assert 0 < leg["fabrik"]["residual_m"]["max"] <= report["fabrik_tolerance_m"]
        assert leg["middle_joints_apart_m"]["max"] < 0.002
