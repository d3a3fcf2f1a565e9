"""One actor goes to another: where it stops, and how a thing changes hands."""

import numpy as np
import pytest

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
    assert sound(5.5, KNEELER_AND_DOG, RETURNS, ball=BALL).times(actor="Ada", state="grip")[0] < 4.5
