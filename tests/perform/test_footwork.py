"""How a biped turns, takes stairs, crouches, sits on the floor and gets up, measured on the written file."""

import numpy as np
import pytest

from rigproof.formats.gltf import write_glb
from support.characters.rig_families import rig_of
from support.scores.casts import folder
from support.scores.performing import Take, example_score, solo

# Legs of 0.34 m, on rigid feet that are nearly as long.
STUMPY = """Hips - 0,.46,0:.16; Chest ^ 0,.75,0:.17; Head ^ 0,1.15,0:.22; UpperArm.{} Chest .22,.9,0:.05
Forearm.{} ^ .42,.9,-.01:.045; Hand.{} ^ .6,.9,0:.04; Hand_end.{} ^ .7,.9,0:0 0; Thigh.{} Hips .11,.42,0:.07
Shin.{} ^ .11,.24,.02:.06; Foot.{} ^ .11,.08,0:.08; Foot_end.{} ^ .11,.08,.24:0 0"""
LONG_FEET = """Hips - 0,.9,0:.14; Chest ^ 0,1.2,0:.14; Head ^ 0,1.55,0:.11; Thigh.{} Hips .1,.85,0:.07
Shin.{} ^ .1,.47,.02:.05; Foot.{} ^ .1,.05,0:.05; Foot_end.{} ^ .1,.05,.33:0 0"""


def cast(description, *choices, **score):
    files = {"a.glb": write_glb(rig_of(description).model)}
    return Take({"actors": {"Ada": {"model": "a.glb"}}, "choices": choices, **score}, folder(files))


def between_ankles(take):
    return np.linalg.norm(take.path("person_leftFoot") - take.path("person_rightFoot"), axis=1)


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_turn_opens_with_the_inner_foot_and_takes_four_steps(side):
    take = solo("person", {"do": "turn", "to": "-x", "side": side}, seconds=2.2)
    assert take.failed == set()
    lifted = [event["part"] for event in take.events if event["state"] == "lift"]
    assert (lifted[0], len(lifted)) == (f"{side}_foot", 4)
    assert (take.yaw("person_left_foot") - take.yaw("person_right_foot")).min() > -0.4  # hardly pigeon-toed
    assert between_ankles(take).min() > 0.1


def test_on_a_bend_one_leg_swings_round_the_other():
    take = solo("person", {"do": "walk", "via": [[1, 0]], "to": [0.8, 1]}, seconds=2.6)
    assert between_ankles(take).min() > 0.1


@pytest.mark.parametrize(("x", "fps"), [(-3.1, 24), (-2.95, 30), (-2.65, 60), (-2.55, 24)])
def test_the_courier_comes_down_the_steps_without_a_pop_wherever_she_starts(x, fps):
    actors = {"Mara": {"model": "courier.glb", "position": [x, 0]}}
    score = {"seconds": 3.7, "fps": fps, "stage": example_score("stray")["stage"], "actors": actors}
    take = Take(score | {"choices": [{"at": 0.3, "do": "walk", "to": [0, 0]}]})
    assert take.failed == set()
    assert [event for event in take.events if event["state"] == "plant"][-1]["position"][1] == 0


def test_a_foot_that_is_longer_than_a_tread_comes_down_on_tiptoe():
    floors = [{"x": [-2, x], "z": [-2, 2], "top": 0.15 * stair} for stair, x in enumerate((4, 1.3, 1, 0.7))]
    take = cast(LONG_FEET, {"do": "walk", "to": [2, 0]}, seconds=5, stage={"floors": floors})
    assert not take.failed & {"arrival", "pops", "footing"}
    assert take.events[-1]["position"][1] == 0


def test_short_legs_on_big_feet_walk_run_and_kneel_without_a_pop():
    walk, run = {"do": "walk", "to": [0.8, 0]}, {"at": 1.6, "do": "run", "to": [3, 0]}
    take = cast(STUMPY, walk, run, {"at": 4, "do": "kneel"}, seconds=5.3, fps=30)
    assert not take.failed & {"arrival", "pops", "kneel"}


@pytest.fixture(scope="module")
def sitter():
    return solo("person", {"do": "sit", "over": 1.4}, {"at": 3, "do": "stand", "over": 1.4}, seconds=4.6)


def test_a_sitter_keeps_the_chest_over_the_feet_until_a_hand_is_on_the_floor(sitter):
    assert sitter.failed == set()
    hips, chest, hand = (sitter.path(f"person_{part}") for part in ("hips", "chest", "right_hand"))
    heels = np.minimum(*(sitter.path(f"person_{side}Foot")[:, 0] for side in ("left", "right"))) - 0.07
    unsupported = (hips[:, 1] > 0.13) & (hand[:, 1] > 0.1)
    assert (chest[:, 0] > heels)[unsupported].all()
    for first, last in ((0, 2), (3, 4.4)):
        assert hand[sitter.frame(first) : sitter.frame(last), 1].min() < 0.07


def test_the_hips_leave_the_floor_only_once_a_foot_is_under_them(sitter):
    rises = np.flatnonzero(sitter.path("person_hips")[sitter.frame(3) :, 1] > 0.2)[0] + sitter.frame(3)
    assert min(sitter.path(f"person_{side}Foot")[rises, 0] for side in ("left", "right")) < 0.03


def test_beside_a_wall_no_hand_goes_down():
    wall = {"walls": [{"x": [-2, 2], "y": [0, 2], "z": [0.4, 0.5]}]}
    take = solo("person", {"do": "sit"}, seconds=1.6, stage=wall)
    assert take.failed == set()
    assert take.path("person_right_hand")[:, 1].min() > 0.12


def test_a_crouch_opens_the_knees_and_rounds_the_back():
    take = solo("person", {"do": "crouch"}, seconds=1.5)
    knees = take.path("person_leftLowerLeg")[-1] - take.path("person_rightLowerLeg")[-1]
    assert np.linalg.norm(knees) > between_ankles(take)[-1] + 0.15
    hips, chest = (take.world[-1, take.names.index(f"person_{part}"), :3, 1] for part in ("hips", "chest"))
    assert np.degrees(np.arccos(hips @ chest)) > 35


def test_feet_that_do_not_reach_the_floor_from_a_seat_hang_still():
    bench = {"kind": "seat", "size": [1, 0.5, 0.4], "position": [-0.5, 0], "facing": "+x"}
    take = solo("person", {"do": "sit", "over": 0}, seconds=1, actor={"height": 1}, props={"bench": bench})
    assert take.times(state="bear_weight", on="bench")
    for side in ("left", "right"):
        foot = take.path(f"person_{side}_foot")
        assert foot[:, 1].min() > 0.01
        assert np.ptp(foot, axis=0).max() < 0.002
