import json
import subprocess
import sys
from itertools import groupby

import numpy as np
import pytest

from rigproof.browser.performance.live_files import SET
from rigproof.errors import ArgumentError
from rigproof.examples import FOLDER
from rigproof.perform.validation import read_score
from rigproof.publish.kinds.scene.opening import opening_score
from rigproof.publish.runtime.package_zip import in_two_parts, package_zip
from support.driving.threshold_driving import Visitor, opening, performed

PAWS = ("left_fore", "right_fore", "left_hind", "right_hind")
INTO_THE_DOOR = np.array((-1.0, 0.0, 0.0))


@pytest.fixture
def visitor():
    return Visitor()


def place(visitor, actor, role):
    return np.array(visitor.scene.state.locate(actor, role))


def test_an_untouched_scene_is_at_rest(visitor):
    assert not visitor.tick()
    assert np.array_equal(*visitor.frames)


@pytest.mark.parametrize(("name", "by"), [("left_fore", (0, 0.15, 0.1)), ("right_hand", (0.1, 0.3, -0.1))])
def test_a_limb_follows_its_target_in_the_same_step(visitor, name, by):
    start = visitor.end(name)
    visitor.drag(name, by, steps=40)
    assert visitor.status(name) == "reached"
    assert visitor.end(name) == pytest.approx(start + by, abs=1e-4)


def test_an_arm_straightens_towards_what_is_too_far(visitor):
    visitor.drag("left_hand", (0.3, 0.2, 2)).settle()
    shoulder, elbow, wrist = (place(visitor, "person", f"left{bone}") for bone in ("UpperArm", "LowerArm", "Hand"))
    assert np.linalg.norm(wrist - shoulder) > 0.998 * (np.linalg.norm(elbow - shoulder) + np.linalg.norm(wrist - elbow))
    assert visitor.status("left_hand") == "short"
    gap = np.linalg.norm(visitor.point("left_hand") - place(visitor, "person", "left_hand"))
    assert visitor.residual("left_hand") == pytest.approx(gap, abs=1e-5)
    assert gap > 0.8


@pytest.mark.parametrize("by", [(1.8, 0, 0.8), (0.1, 0, -0.3), (3.2, 0, 0.4)], ids=["about", "backwards", "downstairs"])
def test_planted_paws_hold_still_while_the_body_is_dragged(visitor, by):
    visitor.drag("body", by, steps=50).settle()
    assert visitor.status("body") == "reached"
    for paw in PAWS:
        runs = groupby(range(len(visitor.frames)), lambda frame, paw=paw: visitor.status(paw, frame))
        plants = [[visitor.end(paw, frame) for frame in frames] for status, frames in runs if status == "planted"]
        assert len(plants) > 1
        assert max(np.ptp(plant, axis=0).max() for plant in plants) < 1e-4


def test_the_person_walks_too(visitor):
    visitor.drag("person_body", (1, 0, 1)).settle()
    assert place(visitor, "person", "left_foot")[[0, 2]] == pytest.approx((1.56, 0.7), abs=0.25)


@pytest.mark.parametrize(
    ("by", "what"),
    [((-3, 0, -0.9), ("house", "person")), ((9, 0, 9), ("the edge of the floor",)), ((-1.24, 0, 0.08), ("person",))],
    ids=["gap", "edge", "person"],
)
def test_a_body_stops_at_what_is_in_its_way_and_says_so(visitor, by, what):
    visitor.drag("body", by).settle()
    assert visitor.status("body").startswith("blocked by")
    assert any(name in visitor.status("body") for name in what)
    assert visitor.residual("body") > 0.2


def test_a_paw_lets_go_of_the_paws_that_must_carry_unless_a_finger_holds_them(visitor):
    visitor.drag("left_fore", (0, 0.15, 0.1)).drag("right_fore", (0, 0.15, 0.1)).settle()
    assert [visitor.status(paw) for paw in PAWS[:2]] == ["planted", "reached"]
    visitor.scene.hold("right_fore", True)
    visitor.drag("left_fore", (0, 0.15, 0.1)).drag("left_hind", (0, 0.1, 0)).settle()
    assert [visitor.status(paw) for paw in PAWS] == ["planted", "reached", "reached", "planted"]
    visitor.drag("left_fore", (0, 0.15, 0.1)).scene.hold("left_hind", True)
    assert visitor.settle().status("left_fore") == "at a limit"


def test_a_door_resists_then_gives_then_coasts(visitor):
    ajar = visitor.door()[0]
    while visitor.door()[2] < 25:
        visitor.drag("left_hand", 0.01 * INTO_THE_DOOR, steps=2)
    visitor.settle()
    assert visitor.door()[:2] == (ajar, "resists")
    assert visitor.status("left_hand") == "pushing"

    since = len(visitor.frames)
    visitor.drag("left_hand", 0.22 * INTO_THE_DOOR, steps=8).settle()
    readings = [visitor.door(frame) for frame in range(since, len(visitor.frames))]
    assert [word for word, _ in groupby(word for _, word, _ in readings)] == ["resists", "gives", "coasts", "at rest"]
    coasting = [angle for angle, word, _ in readings if word == "coasts"]
    assert coasting[-1] - coasting[0] > 0.2


def test_a_hand_never_jumps_on_its_way_through_a_door(visitor):
    visitor.drag("left_hand", INTO_THE_DOOR, steps=90).drag("left_hand", -INTO_THE_DOOR, steps=90)
    path = np.array([visitor.end("left_hand", frame) for frame in range(len(visitor.frames))])
    assert visitor.door()[0] > 1
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.06


def test_the_dog_lies_down_with_its_chin_on_a_paw_and_gets_up_to_walk(visitor):
    visitor.drag("gaze", (0, 0.3, 0)).drag("left_fore", (0, 0.2, 0)).scene.lay_down("dog", True)
    visitor.settle()
    assert np.linalg.norm(place(visitor, "dog", "chin") - visitor.end("left_fore")) < 0.08
    assert place(visitor, "dog", "chest")[1] < 0.15
    assert visitor.drag("body", (1, 0, 0.5)).settle().status("body") == "reached"
    assert place(visitor, "dog", "chest")[1] > 0.45


@pytest.mark.parametrize(("name", "behind"), [("gaze", (0.5, 0, -2.5)), ("person_gaze", (2, 0, 0))])
def test_a_gaze_is_met_until_the_neck_runs_out(visitor, name, behind):
    visitor.drag(name, (-0.3, 0.15, 0.2)).settle()
    assert (visitor.status(name), visitor.residual(name) < 0.005) == ("reached", True)
    assert visitor.drag(name, behind).settle().status(name) == "at a limit"


@pytest.mark.parametrize(
    ("limb", "actor", "joint", "outward"),
    [
        ("left_hand", "person", "leftLowerArm", (0.05, 0.2, 0.3)),
        ("right_hand", "person", "rightLowerArm", (-0.1, 0, -0.4)),
        ("left_fore", "dog", "leftLowerArm", (0.25, 0, 0.1)),
        ("right_hind", "dog", "rightLowerLeg", (-0.25, 0, -0.1)),
    ],
)
def test_a_pole_swings_the_middle_joint_and_leaves_the_end(visitor, limb, actor, joint, outward):
    visitor.drag(limb, (0, 0.12, 0)).settle()
    before, end = place(visitor, actor, joint), visitor.end(limb)
    visitor.drag("pole", outward).tick()
    assert visitor.status("pole") == "reached"
    assert (place(visitor, actor, joint) - before) @ outward / np.linalg.norm(outward) > 0.04
    assert visitor.end(limb) == pytest.approx(end, abs=1e-4)
    visitor.drag("pole", -2.5 * np.array(outward)).tick()
    assert visitor.status("pole") == "at a limit"


def test_a_saved_pose_comes_back(visitor):
    assert visitor.scene.save() == "null"
    visitor.drag("body", (0.7, 0, 0.5)).settle().drag("left_fore", (0, 0.2, 0)).drag("pole", (0.1, 0, 0.1))
    visitor.drag("left_hand", 0.5 * INTO_THE_DOOR).drag("gaze", (0, 0.2, 0)).settle()
    other = Visitor()
    other.scene.restore(visitor.scene.save())
    here, there = (np.array([place for place, _ in each.scene.state.transforms()]) for each in (visitor, other))
    assert np.abs(here - there).max() < 0.003
    assert other.settle().status("left_fore") == "reached"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"version":1', '"version":2'),
        ('"x":', '"x":"far","z":'),
        ('"heading":', '"heading":NaN,"turn_rate":'),
        ('"feet":[', '"feet":[],"other":['),
        ('"left_fore"', '"left_wing"'),
        ('"person"', '"someone"'),
        ("{", "["),
    ],
)
def test_a_damaged_pose_is_refused_and_changes_nothing(visitor, old, new):
    saved = visitor.drag("left_fore", (0, 0.2, 0)).scene.save()
    with pytest.raises(ArgumentError):
        visitor.scene.restore(saved.replace(old, new))
    assert visitor.scene.save() == saved


def test_a_misspelt_target_names_the_nearest(visitor):
    with pytest.raises(ArgumentError, match="left_fore"):
        visitor.scene.drag("left_for", (0, 0, 0))


@pytest.mark.parametrize(("name", "frames"), [("threshold", (0, 45, 147, 240, 767)), ("garden_gate", (61, 151))])
def test_any_frame_of_a_film_is_taken_up_exactly_and_dragged_on_from(name, frames):
    score = read_score((FOLDER / f"{name}.json").read_bytes(), name)
    performance, files = performed(score)
    described = json.loads(files[SET])
    for frame in frames:
        frames_on = frame % described["apart"]
        visitor = Visitor(described["score"], json.loads(files[f"live/{frame - frames_on}.json"]), frames_on)
        places = [place for place, _ in visitor.scene.state.transforms()]
        assert places == pytest.approx(performance.clip.world(performance.model.skeleton, frame)[:, :3, 3], abs=1e-9)
        visitor.drag("gaze", (0, 0.02, 0)).settle()
        paws = np.array([[visitor.end(paw, step) for paw in PAWS] for step in range(len(visitor.frames))])
        assert np.linalg.norm(np.diff(paws, axis=0), axis=-1).max() < 0.07


def test_a_low_block_and_a_walls_trim_are_cut_away_but_not_a_lone_post_or_a_railing():
    score = opening_score()
    screens = json.loads(performed(score)[1]["live/set.json"])["screens"]
    cut = {each.name for each in score.stage.scenery if [*np.transpose([each.x, each.y, each.z]).flat] in screens}
    assert cut >= {"chest", "near jamb"}
    assert cut.isdisjoint({"post", "railing"})


def test_the_first_steps_are_taken_without_numpy_or_the_rest_of_the_package(tmp_path):
    (tmp_path / "first.zip").write_bytes(in_two_parts(package_zip())[0])
    source = f"""
import sys
sys.path.insert(0, {str(tmp_path / "first.zip")!r})
from rigproof.browser.performance import stand_ins
from rigproof.browser.performance.driver import PerformanceScene
from rigproof.perform.cast import live
scene = PerformanceScene(*{opening()!r})
scene.drag("body", (3.0, 0.5, 0.0)), scene.advance(0.2), scene.frame(), scene.restore(scene.save())
print([name for name in sys.modules if name.startswith("numpy")])
"""
    assert subprocess.run([sys.executable, "-c", source], capture_output=True, text=True).stdout == "[]\n"


def test_a_dog_steps_after_its_nose_and_lowers_it_to_the_floor(visitor):
    start, chest = visitor.end("muzzle"), place(visitor, "dog", "chest")
    visitor.drag("muzzle", (0, 0.05 - start[1], 0.3)).settle()
    assert visitor.status("muzzle") == "reached"
    assert place(visitor, "dog", "muzzle") == pytest.approx(visitor.point("muzzle"), abs=0.002)
    assert place(visitor, "dog", "chest")[1] < chest[1] - 0.08
    visitor.drag("gaze", (0, 0.6, 0)).settle()
    assert visitor.end("muzzle")[1] > 0.4
