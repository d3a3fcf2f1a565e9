import numpy as np
import pytest

from support.scores.performing import Take, solo
from support.scores.random_scores import random_score, random_stairs

ALWAYS = {"planted_drift", "planted_reach", "bend_side", "joint_limits", "bone_lengths", "support", "footing"}


@pytest.mark.parametrize("seed", range(30))
def test_random_sizes_paths_speeds_and_turns_keep_feet_and_joints_sound(seed):
    take = Take(random_score(seed, fps=(24, 24, 24, 30, 12, 60)[seed % 6]))
    assert not take.failed & ALWAYS, [take.findings[id].message for id in take.failed]
    assert take.times(state="lift")


def test_a_walk_keeps_the_lateral_sequence_with_one_paw_up():
    take = solo("dog", {"do": "walk", "to": [3, 0], "speed": 0.35}, seconds=6)
    lifts = [event["part"] for event in take.events if event["state"] == "lift" and event["frame"] > 24]
    order = ["left_hind", "left_fore", "right_hind", "right_fore"]
    assert len(lifts) > 12
    assert set(np.diff([order.index(part) for part in lifts]) % 4) == {1}
    down = np.sum([chain["planted"] for chain in take.data("residuals")["chains"]], axis=0)
    assert down[36:].min() == 3


@pytest.mark.parametrize("fps", [24, 30, 60])
@pytest.mark.parametrize("height", [0.35, 0.64, 0.85])
def test_a_trot_needs_no_forced_steps_at_any_size_or_rate(fps, height):
    take = solo("dog", {"do": "trot", "to": [4, 0]}, seconds=3, fps=fps, actor={"height": height})
    assert take.failed == set()
    assert take.findings["forced_releases"].measured == 0


def test_a_paw_lands_past_its_home_and_lifts_behind_it():
    take = solo("dog", {"do": "walk", "to": [4, 0]}, seconds=4)
    ahead = take.path("dog_left_fore")[:, 0] - take.path("dog_spine")[:, 0]
    plants, lifts = ([take.frame(t) for t in take.times(part="left_fore", state=s) if t > 1] for s in ("plant", "lift"))
    assert min(ahead[plants]) > ahead[0] + 0.1
    assert max(ahead[lifts]) < ahead[0] - 0.1


@pytest.mark.parametrize("body", ["dog", "person"])
def test_a_body_at_rest_takes_no_steps_but_breathes(body):
    take = solo(body, seconds=6)
    assert take.times(state="lift") == []
    assert 0.002 < np.ptp(take.path(f"{body}_head"), axis=0).max() < 0.04


@pytest.mark.parametrize("body", ["dog", "person"])
@pytest.mark.parametrize(("start", "end", "top"), [(0, 2.6, 0.3), (2.6, 0, 0.0)], ids=["up", "down"])
def test_stairs_are_taken_up_and_down(body, start, end, top):
    floors = [{"x": [x, 4], "z": [-1, 1], "top": y} for x, y in ((-2, 0), (1, 0.15), (1.35, 0.3))]
    actor = {"position": [start, 0], "facing": [end, 0]}
    take = solo(body, {"do": "walk", "to": [end, 0]}, seconds=7, actor=actor, stage={"floors": floors})
    assert not take.failed, [take.findings[id].message for id in take.failed]
    assert take.events[-1]["position"][1] == top
    assert take.path(f"{body}_spine")[-1, 0] == pytest.approx(end, abs=0.03)


def test_a_walk_up_to_someone_stops_short_of_them():
    actors = {"dog": {"body": "dog"}, "Ada": {"body": "person", "position": [2.5, 0], "facing": "dog"}}
    take = Take({"seconds": 4, "actors": actors, "choices": [{"who": "dog", "do": "walk", "to": "Ada"}]})
    assert 0.3 < 2.5 - take.path("dog_muzzle")[-1, 0] < 0.7


def test_a_person_squats_for_a_place_on_the_floor():
    take = solo("person", {"do": "reach", "limb": "left_hand", "to": [0.4, -0.25], "over": 1}, seconds=2)
    assert take.failed == set()
    assert take.path("person_hips")[-1, 1] < 0.5


def test_a_dog_that_backs_up_to_a_wall_drops_its_tail():
    choices = {"do": "carry", "tail": 1, "wag": 1, "over": 0}, {"do": "walk", "to": [-1.5, 0], "backwards": True}
    take = solo("dog", *choices, stage={"walls": [{"x": [-1.6, -1.5], "y": [0, 2], "z": [-2, 2]}]})
    assert take.path("dog_hips")[-1, 0] < -1.3
    assert "penetration" not in take.failed


@pytest.mark.parametrize(
    "seed",
    [371, 146, 222, 306, 417, 287, 72, 83],
    ids=[
        "walk begun in mid-step",
        "trot begun in mid-step",
        "three-frame step",
        "quick turn",
        "hips before a landing",
        "arm swing",
        "large dog on a curve",
        "large dog setting off",
    ],
)
def test_hard_random_scores_pass_every_proof(seed):
    assert Take(random_score(seed)).failed == set()


@pytest.mark.parametrize("seed", [1, 4, *range(30, 38)])
def test_random_stairs_pass_every_proof(seed):
    assert Take(random_stairs(10_000 + seed)).failed == set()


def test_a_dog_gets_up_the_steepest_stairs():
    take = Take(random_stairs(10_087))
    assert not take.failed & {"arrival", "pops"}


def test_a_tall_walker_sinks_smoothly_into_each_step():
    take = solo("person", {"do": "walk", "to": [2, 0]}, seconds=3, fps=30, actor={"height": 2})
    assert take.failed == set()
    assert np.abs(np.diff(take.path("person_hips")[:, 1])).max() < 0.02


def test_a_resting_arm_does_not_flip_in_a_deep_squat():
    reaches = [
        {"do": "reach", "limb": "left_hand", "to": [0, 1.4, -0.75]},
        {"at": 1, "do": "reach", "limb": "left_hand", "to": [0.4, 0]},
    ]
    assert solo("person", *reaches, seconds=2.5).failed == set()


def test_a_small_dog_waits_over_a_high_stair_and_does_not_step_on_it_twice():
    take = Take(random_stairs(10_039) | {"seconds": 3.2})
    assert take.failed == set()
