"""One actor goes to another: where it stops, and how a thing changes hands."""

import numpy as np
import pytest

from rigproof.errors import InputError
from rigproof.perform.direction import handling
from support.scores.performing import Take, in_turn

TABLE = {"kind": "object", "shape": "table", "size": [1.5, 0.75, 1.5], "position": [0.2, -0.6]}
BALL = {"kind": "object", "shape": "ball", "size": [0.08] * 3, "position": [1.5, 0]}
KNEELER_AND_DOG = {"Ada": {"body": "person"}, "Rex": {"body": "dog", "position": [2, 0], "facing": "-x"}}
RETURNS = [
    {"who": "Rex", "do": "pick_up", "prop": "ball", "over": 0},
    {"who": "Ada", "do": "kneel"},
    {"who": "Rex", "do": "give", "to": "Ada", "at": 1.2, "id": "gives"},
]


def sound(seconds, actors, choices, **props):
    take = Take({"seconds": seconds, "actors": actors, "choices": choices, "props": props})
    assert not take.failed, [take.findings[id].message for id in take.failed]
    return take


def person(x, z, facing="+z"):
    return {"body": "person", "position": [x, z], "facing": facing}


def test_a_walk_to_someone_by_a_table_ends_on_free_floor():
    actors = {"Ada": person(-0.85, -0.7), "Ben": person(0.8, 0.7, "-x")}
    take = sound(5, actors, [{"who": "Ada", "do": "walk", "to": "Ben"}], table=TABLE)
    x, _, z = take.path("Ada_hips")[-1]
    assert np.hypot(x - 0.8, z - 0.7) == pytest.approx(0.73, abs=0.05)
    assert x < 0.8
    assert z > 0.15 + 0.3


@pytest.mark.parametrize(
    ("shape", "size", "limb"),
    [
        ("ball", [0.08] * 3, "left_hand"),
        ("box", [0.07, 0.02, 0.14], "right_hand"),
        ("bowl", [0.2, 0.07, 0.2], "left_hand"),
    ],
)
def test_two_hands_on_a_small_thing_do_not_meet_and_the_taker_can_put_it_down(shape, size, limb):
    choices = in_turn(
        {"who": "Ada", "do": "pick_up", "prop": "thing", "limb": limb, "over": 0},
        {"who": "Ada", "do": "give", "to": "Ben"},
        {"who": "Ben", "do": "put_down"},
    )
    thing = {"kind": "object", "shape": shape, "size": size, "position": [1, 1]}
    take = sound(7, {"Ada": person(0, 0), "Ben": person(0, 0.9, "-z")}, choices, thing=thing)
    assert take.path("thing")[-1, 1] == pytest.approx(0, abs=1e-4)


def test_a_dog_that_is_kept_just_short_of_its_place_gives_without_waiting(monkeypatch):
    meeting = handling._meeting

    def too_near(*arguments):
        station, place = meeting(*arguments)
        return station._replace(x=station.x - 0.08), place

    monkeypatch.setattr(handling, "_meeting", too_near)
    assert sound(5.5, KNEELER_AND_DOG, RETURNS, ball=BALL).times(actor="Ada", state="grip")[0] < 5


def test_a_dog_that_faces_a_kneeler_has_its_head_stroked_and_she_gets_up_clear_of_the_ball():
    stroke = {"who": "Ada", "do": "stroke", "limb": "left_hand", "to": "Rex", "times": 2, "over": 1.6}
    after = [stroke | {"after": "gives", "id": "strokes"}, {"who": "Ada", "do": "stand", "after": "strokes"}]
    take = sound(8.5, KNEELER_AND_DOG, RETURNS + after, ball=BALL)
    frame = take.frame(take.times(part="left_hand", on="Rex", state="touch")[0])
    assert np.linalg.norm(take.path("Ada_left_hand")[frame] - take.path("Rex_head")[frame]) < 0.15
    out = np.abs(take.path("ball")[:, 2] - take.path("Ada_hips")[:, 2])
    assert out[frame] > out[-1] + 0.03  # while she bows, the ball is held aside


@pytest.mark.parametrize("first", [{"do": "walk", "to": [0, 3]}, {"do": "pick_up", "prop": "ball"}])
def test_timing_blames_what_blocks_the_way(first):
    stage = {"floors": [{"x": [-2, 2], "z": [-2, 4]}], "walls": [{"x": [-2, 2], "y": [0, 2], "z": [1, 1.1]}]}
    score = {"seconds": 2, "stage": stage, "actors": {"Ada": person(0, 0)}, "choices": in_turn(first, {"do": "kneel"})}
    timing = Take(score | {"props": {"ball": BALL | {"position": [0, 3]}}}).findings["timing"]
    assert timing.message.endswith("Its way is blocked by a wall.")
    assert "seconds" not in timing.cure


def test_a_throw_is_answered_with_drop():
    with pytest.raises(InputError, match='Use "drop"'):
        Take({"seconds": 1, "actors": {"Ada": person(0, 0)}, "choices": [{"do": "throw"}]})


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"stage": {"walls": [{"x": [-2, 2], "y": [0, 2], "z": [0.55, 0.65]}]}}, "into a wall"),
        ({"props": {"post": {"kind": "object", "size": [0.03, 1.5, 0.03], "position": [0, 0.55]}}}, "into the post"),
        ({"stage": {"walls": [{"x": [-2, 2], "y": [0, 2], "z": [1, 1.1]}]}}, None),
    ],
)
def test_what_is_carried_must_stay_out_of_walls_and_props(setting, words):
    props = {"crate": {"kind": "object", "size": [0.4, 0.3, 0.5], "position": [1, -1]}} | setting.get("props", {})
    choices = [{"do": "pick_up", "prop": "crate", "over": 0}]
    take = Take(setting | {"seconds": 0.5, "actors": {"Ada": person(0, 0)}, "choices": choices, "props": props})
    finding = take.findings["object_clearance"]
    assert finding.status == ("fail" if words else "pass")
    assert (words or "No object") in finding.message


def test_a_dog_backs_away_with_what_it_takes_from_a_kneelers_feet():
    choices = [{"who": "Ada", "do": "kneel"}, {"who": "Rex", "do": "pick_up", "prop": "ball", "at": 1}]
    take = sound(6.5, KNEELER_AND_DOG, choices, ball=BALL | {"position": [0.72, 0]})
    taken, x = take.frame(take.times(actor="Rex", state="grip")[0]), take.path("Rex_hips")[:, 0]
    assert x[-1] > x[taken] + 0.4


def test_a_dog_takes_a_small_ball_from_under_the_hand():
    choices = in_turn(
        {"who": "Ada", "do": "pick_up", "prop": "ball", "over": 0}, {"who": "Ada", "do": "give", "to": "Rex"}
    )
    actors = {"Ada": person(0, 0), "Rex": {"body": "dog", "position": [0, 0.9], "facing": "-z"}}
    assert sound(3.5, actors, choices, ball=BALL).times(actor="Rex", state="grip")
