"""A walk finds its way round what is in it, or says what blocks it; and a proof sees one body in another."""

import json
from dataclasses import replace

import numpy as np
import pytest

from rigproof.browser.performance.scene import PerformanceScene
from rigproof.jobs.perform import write_and_prove
from rigproof.perform import build_scene, start
from rigproof.perform.actor.goals import Goals
from rigproof.perform.validation import read_score
from support.paths import FAULT_FILES
from support.scores.performing import Take, solo
from support.scores.random_scores import random_meeting

ROOMS = {"floors": [{"x": [-3, 3], "z": [-3, 3]}], "walls": [{"x": [-3, 3], "y": [0, 2.4], "z": [-0.05, 0.05]}]}
ACROSS = {"do": "walk", "to": [0, -1.6], "speed": 1.2}


def door(angle):
    return {"door": {"hinge": [0.6, 0], "latch": [1.5, 0], "opens": "-z", "angle": angle}}


def between_rooms(body, angle, **walk):
    return solo(body, ACROSS | walk, seconds=6, actor={"position": [0, 1]}, stage=ROOMS, props=door(angle))


def test_two_who_meet_head_on_step_round_each_other():
    take = Take(json.loads((FAULT_FILES / "walk_through.json").read_bytes()))
    one, other = take.path("A_hips"), take.path("B_hips")
    assert not take.failed
    assert np.linalg.norm(one - other, axis=1).min() > 0.55
    assert (one[-1, 0], other[-1, 0]) == pytest.approx((1.5, -1.5), abs=0.15)


@pytest.mark.parametrize("body", ["person", "dog"])
def test_a_walk_goes_through_an_open_doorway_and_by_its_via(body):
    take = between_rooms(body, 1.5, via=[[0.8, 1.5]])
    path = take.path(f"{body}_spine")[:, ::2]
    assert not take.failed
    assert path[-1] == pytest.approx(ACROSS["to"], abs=0.15)
    assert np.linalg.norm(path - (0.8, 1.5), axis=1).min() < 0.25


def test_a_walk_names_the_shut_door_that_blocks_it():
    take = between_rooms("person", 0)
    assert take.failed == {"arrival"}
    assert take.findings["arrival"].message.endswith("The way is blocked by the door.")


def test_a_walk_goes_round_by_the_steps():
    tops = [([-3, 3], [-3, 3], 0), ([-3, 3], [-3, 0], 0.4), ([0.8, 1.8], [0, 0.4], 0.2)]
    stage = {"floors": [{"x": x, "z": z, "top": top} for x, z, top in tops]}
    take = solo("person", ACROSS, seconds=6, actor={"position": [0, 1]}, stage=stage)
    assert not take.failed
    assert take.path("person_hips")[-1, ::2] == pytest.approx(ACROSS["to"], abs=0.15)


def test_a_walk_goes_round_a_low_prop_and_keeps_a_free_way():
    def walked(**more):
        return solo("person", {"do": "walk", "to": [2.4, 0]}, seconds=3.5, **more)

    box = {"kind": "object", "size": [0.3, 0.1, 0.3]}
    barred, free = (walked(props={"box": box | {"position": [1.2, z]}}) for z in (0, 0.6))
    assert not barred.failed
    assert np.abs(barred.path("person_hips")[:, 2]).max() > 0.45
    assert np.array_equal(free.path("person_hips"), walked().path("person_hips"))


def test_one_who_sets_off_behind_another_keeps_a_straight_way():
    actors = {"ann": {"body": "person"}, "rex": {"body": "dog", "position": [1.5, 0]}}
    choices = [{"who": who, "do": "walk", "to": [x, 0], "speed": 0.8} for who, x in (("ann", 2.5), ("rex", 4))]
    assert np.abs(Take({"seconds": 2, "actors": actors, "choices": choices}).path("ann_hips")[:, 2]).max() < 0.06


@pytest.mark.parametrize(
    ("dog", "choice"),
    [
        ({"position": [-0.5, 0], "facing": "+z"}, {"who": "ann", "do": "sit"}),
        ({"position": [0, -0.5]}, {"who": "rex", "do": "turn", "to": "-x", "side": "right"}),
    ],
    ids=["sits", "turns"],
)
def test_a_body_makes_room_to_sit_or_to_turn_beside_another(dog, choice):
    actors = {"ann": {"body": "person"}, "rex": {"body": "dog", **dog}}
    assert not Take({"seconds": 4, "actors": actors, "choices": [choice]}).failed


def test_a_dragged_body_goes_through_the_doorway():
    actors = {"ann": {"body": "person", "position": [0, 1]}}
    text = json.dumps({"seconds": 1, "stage": ROOMS, "props": door(1.5), "actors": actors})
    live = PerformanceScene.at(start(build_scene(read_score(text.encode(), "score.json"))), {"ann": Goals()})
    live.drag(next(each["name"] for each in live.set_up()["targets"] if each["kind"] == "body"), (0.0, 1.0, -1.6))
    for _ in range(80):
        live.advance(0.1)
    assert (live.state.actors["ann"].x, live.state.actors["ann"].z) == pytest.approx((0, -1.6), abs=0.05)


@pytest.mark.parametrize(("seed", "models"), [(1, None), (3, {"dog": "hound.glb", "person": "ada.glb"})])
def test_random_walkers_keep_out_of_each_other_and_arrive(seed, models):
    take = Take(random_meeting(seed, models) | {"seconds": 11, "fps": 12})
    assert not take.failed & {"overlap", "penetration", "arrival"}


@pytest.mark.parametrize("other", [{"body": "person"}, {"model": "ada.glb"}])
@pytest.mark.parametrize("one", [{"body": "person"}, {"model": "ada.glb"}])
def test_the_proof_sees_a_body_that_was_moved_into_another(one, other):
    take = Take({"seconds": 0.2, "actors": {"ann": one, "bo": other | {"position": [1, 0], "facing": "-x"}}})
    assert take.findings["overlap"].status == "pass"
    performance = take.result.performance
    skeleton, translations = performance.model.skeleton, performance.clip.translations.copy()
    tops = [node for node, name in enumerate(skeleton.names) if name.startswith("bo") and skeleton.parents[node] < 0]
    translations[3, tops, 0] -= 0.88
    spoilt = write_and_prove(replace(performance, clip=replace(performance.clip, translations=translations)))
    (found,) = (finding for finding in spoilt.findings if finding.id == "overlap")
    assert (found.status, found.frame) == ("fail", 3)
