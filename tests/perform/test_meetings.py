"""One actor goes to another: where it stops, and how a thing changes hands."""

import numpy as np
import pytest

from support.scores.performing import Take, in_turn

TABLE = {"kind": "object", "shape": "table", "size": [1.5, 0.75, 1.5], "position": [0.2, -0.6]}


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
