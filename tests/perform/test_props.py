"""Objects and seats: the manual's examples, models, mistakes in a score, and seeded random chores."""

import json
import re
from functools import cache

import numpy as np
import pytest

from rigproof.errors import InputError
from rigproof.formats.gltf import write_glb
from rigproof.model import Box, Model, Skeleton, mesh_of
from rigproof.perform.validation import read_score
from rigproof.publish.sources import find_sources
from support.paths import MANUAL
from support.scores.chores import random_chores
from support.scores.performing import Take, example, in_turn, solo

PAGE = (MANUAL / "props.md").read_text(encoding="utf-8")
SETTING, *_, RAMP = map(json.loads, re.findall(r"```json\n(.*?)```", PAGE, flags=re.DOTALL))
EXAMPLES = dict(re.findall(r"### `(\w+)`.*?```json\n(.*?)```", PAGE, flags=re.DOTALL))
BENCH = {"kind": "seat", "size": [1.3, 0.45, 0.45], "position": [0, -0.7]}
CUP = {"kind": "object", "size": [0.08, 0.12, 0.08], "position": [0.6, 0]}


def grips(take, actor):
    return {event["part"] for event in take.events if event["actor"] == actor and event["state"] == "grip"}


def sound(take):
    assert not take.failed, [take.findings[id].message for id in take.failed]
    return take


EFFECTS = {
    "pick_up": lambda take: (
        grips(take, "Ada") == {"left_hand", "right_hand"}
        and grips(take, "Rex") == {"muzzle"}
        and take.path("crate")[-1, 1] > 0.8 > 0 > take.path("crate")[-1, 0]
    ),
    "partner": lambda take: (
        take.path("log")[:, 1].max() > 0.8 and take.path("log")[-1] == pytest.approx((0.5, 0, -2.2), abs=0.02)
    ),
    "put_down": lambda take: take.path("crate")[-1, 1] == pytest.approx(0.75) and take.times(sound="knock"),
    "give": lambda take: np.linalg.norm(take.path("ball")[-1] - take.path("Ben_right_hand")[-1]) < 0.1,
    "drop": lambda take: len(take.times(sound="bounce")) > 2 and not take.path("ball")[-10:, 1].any(),
    "on": lambda take: 0.55 < take.path("Ada_hips")[:, 1].min() < 0.58 < 0.88 < take.path("Ada_hips")[-1, 1],
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_does_what_the_manual_says(name):
    choices = json.loads(EXAMPLES[name])
    cast = {who: own for who, own in SETTING["actors"].items() if f'"{who}"' in EXAMPLES[name]}
    assert EFFECTS[name](sound(Take(SETTING | {"actors": cast, "choices": choices})))


def test_a_ramp_and_stairs_carry_a_walker():
    take = sound(Take(RAMP))
    plants = [event["position"] for event in take.events if event["state"] == "plant"]
    on_the_ramp = [(x, y) for x, y, _ in plants if 0.6 < x < 2.6]
    assert len(on_the_ramp) > 1
    assert all(y == pytest.approx(0.16 * (x - 0.6), abs=1e-3) for x, y in on_the_ramp)
    assert 0.16 in [round(y, 3) for x, y, _ in plants if x > 3.4]


def test_the_stray_has_its_beats_in_order():
    take = sound(example("stray"))
    beats = [{"on": "rail", "state": "release"}, {"actor": "bowl"}, {"on": "bench"}, {"sound": "chew"}]
    times = [take.times(**beat)[0] for beat in beats]
    assert times == sorted(times)
    assert take.findings.keys() >= {"grip_slip", "object_rests", "object_causes", "on_the_seat"}


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "person"), [(0, "person"), (2, "person"), (3, "person"), (1, "courier")])
def test_random_chores_hold_every_proof(seed, person):
    assert "grip_slip" in sound(Take(random_chores(seed, person, seconds=22))).findings


def test_a_plain_sit_by_a_seat_is_on_it_unless_the_floor_is_named():
    seated, grounded = (
        solo("person", {"do": "sit", **on}, seconds=4, props={"bench": BENCH}) for on in ({}, {"on": "floor"})
    )
    assert sound(seated).times(part="hips", on="bench")
    assert sound(grounded).times(part="hips", on="floor")


def test_sitting_on_the_grass_by_a_bench_of_scenery_fails():
    bench = {"name": "bench", "x": [-1.2, -0.75], "y": [0.4, 0.45], "z": [-0.6, 0.6]}
    assert solo("person", {"do": "sit"}, seconds=2, stage={"scenery": [bench]}).failed == {"seat_meant"}
    sound(solo("person", {"do": "sit", "on": "floor"}, seconds=2, stage={"scenery": [bench]}))


def test_a_film_can_open_seated_and_holding():
    opening = {"do": "pick_up", "prop": "cup", "over": 0}, {"do": "sit", "on": "bench", "over": 0}
    take = sound(solo("person", *opening, seconds=1, props={"bench": BENCH, "cup": CUP}))
    assert take.times(on="bench") == take.times(on="cup") == [0]
    assert np.ptp(take.path("cup"), axis=0).max() < 0.02


def test_a_cup_rides_on_a_tray_whatever_their_order_in_the_score():
    props = {"cup": CUP, "tray": CUP | {"size": [0.3, 0.1, 0.4]}}
    take = sound(solo("person", {"do": "pick_up", "prop": "tray"}, seconds=4, props=props))
    assert take.path("tray")[-1, 1] > 0.8
    assert np.linalg.norm(take.path("cup") - take.path("tray"), axis=1) == pytest.approx(0.1, abs=1e-3)


def test_a_nudged_ball_rolls_and_stops():
    ball = CUP | {"shape": "ball", "size": [0.2] * 3, "position": [0.9, 0]}
    nudge = {"do": "reach", "limb": "muzzle", "to": "ball", "manner": "nudge"}
    take = solo("dog", *in_turn(nudge, {"do": "release", "limb": "muzzle"}), seconds=5, props={"ball": ball})
    assert take.path("ball")[-1, 0] == take.path("ball")[-5, 0] > 0.95
    assert take.findings["object_causes"].status == "pass"


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ([{"do": "put_down"}], "holds nothing"),
        ([{"do": "pick_up", "prop": "cup"}, {"at": 0.3, "do": "walk", "to": [0, 1]}], "does not get hold of the cup"),
    ],
)
def test_an_errand_that_is_not_done_fails(choices, words):
    take = solo("person", *choices, seconds=2, props={"cup": CUP})
    assert take.failed == {"props_used"}
    assert words in take.findings["props_used"].message


@pytest.mark.parametrize(
    ("prop", "choice", "words"),
    [
        (CUP | {"mass": 90}, {"do": "pick_up", "prop": "it"}, "weighs 90 kg"),
        (CUP | {"size": [2, 1, 2]}, {"do": "pick_up", "prop": "it"}, "2.00 m across"),
        (BENCH, {"do": "pick_up", "prop": "it"}, '"it" is no object'),
        (CUP, {"do": "sit", "on": "it"}, '"it" is no seat'),
        (CUP, {"do": "push", "limb": "left_hand", "prop": "it"}, '"it" is no door'),
        (BENCH | {"size": [1, 1, 1]}, {"do": "sit", "on": "it"}, "cannot get onto"),
        (CUP, {"do": "give", "to": "Ada"}, "no other actor"),
        ({"kind": "seat", "position": [0, 0]}, {"do": "stand"}, '"size" is missing'),
    ],
)
def test_a_mistake_is_named(prop, choice, words):
    score = {"seconds": 1, "props": {"it": prop}, "actors": {"Ada": {"body": "person"}}, "choices": [choice]}
    with pytest.raises(InputError, match=words):
        read_score(json.dumps(score).encode(), "score.json")


@cache
def furniture(path):
    """Both are far from their origin and twice life size, and the chair has its back to +X."""
    chair = [((5, 1.45, 5), (0.9, 0.9, 0.9)), ((5.4, 2.3, 5), (0.1, 0.8, 0.9))]
    boxes = {"chair.glb": chair, "crate.glb": [((5, 1, 5), (0.6, 0.6, 0.6))]}
    if path not in boxes:
        raise InputError(path, "it is not there", "Add it.")
    skeleton = Skeleton.from_offsets(["top"], [-1], [0, 0, 0])
    return write_glb(Model(skeleton, (mesh_of("it", [Box(0, *box, "#808080") for box in boxes[path]], skeleton),)))


def test_a_build_does_not_take_the_model_of_a_prop_for_a_character(tmp_path):
    for name in ("crate.glb", "chair.glb"):
        (tmp_path / name).write_bytes(furniture(name))
    props = {"crate": {"kind": "object", "model": "crate.glb", "position": [1, 0]}}
    (tmp_path / "room.json").write_text(json.dumps({"seconds": 1, "props": props, "actors": {}}))
    assert {source.shown for source in find_sources([tmp_path]).sources} == {"chair.glb", "room.json"}


def test_models_are_sized_stood_on_their_base_carried_and_sat_on():
    props = {
        "chair": {"kind": "seat", "model": "chair.glb", "height": 0.45, "position": [0, -0.9]},
        "crate": {"kind": "object", "model": "crate.glb", "height": 0.2, "position": [0.5, 0]},
    }
    stage = {"models": [{"model": "crate.glb", "position": [-2, 2]}]}
    choices = in_turn({"do": "pick_up", "prop": "crate"}, {"do": "sit", "on": "chair"})
    score = {"seconds": 8, "stage": stage, "props": props, "actors": {"Ada": {"body": "person"}}, "choices": choices}
    take = sound(Take(score, furniture))
    models = (mesh.skinned(take.world[-1]) for mesh in take.model.meshes if "_part" in take.names[mesh.joint_nodes[0]])
    scenery, chair, crate = sorted(models, key=lambda points: points[:, 1].mean())
    assert chair[chair[:, 1] > 0.6, 2].max() == pytest.approx(-0.9 - 0.225 + 0.05, abs=1e-3)
    assert crate.mean(axis=0) == pytest.approx(np.add(take.path("crate")[-1], (0, 0.1, 0)), abs=0.02)
    assert scenery.min(axis=0) == pytest.approx((-2.3, 0, 1.7), abs=1e-3)
    assert take.findings["on_the_seat"].status == "pass"
