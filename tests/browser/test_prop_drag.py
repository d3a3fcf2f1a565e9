"""The handles of objects and seats in the live scene."""

import json

import pytest

from rigproof.browser.performance.scene import PerformanceScene
from rigproof.perform.recording import record
from rigproof.perform.snapshots import Snapshots, bare_score
from rigproof.perform.validation import read_score

SCORE = {
    "seconds": 0.1,
    "props": {
        "cup": {"kind": "object", "size": [0.08, 0.12, 0.08], "position": [1.2, 0]},
        "table": {"kind": "object", "shape": "table", "size": [1, 0.7, 1], "mass": 90, "position": [2, 1.5]},
        "bench": {"kind": "seat", "size": [1.2, 0.45, 0.45], "position": [0, -1.3]},
    },
    "actors": {"Ada": {"body": "person"}},
}


@pytest.fixture
def live():
    score, snapshots = read_score(json.dumps(SCORE).encode(), "score.json"), Snapshots()
    record(score, snapshots.note)
    return PerformanceScene(*json.loads(json.dumps([bare_score(score), snapshots.by_frame[0]])))


def settle(live):
    while live.advance(0.25):
        live.frame()


def test_only_what_can_be_used_has_a_handle(live):
    assert [each["name"] for each in live.set_up()["targets"] if each["kind"] == "prop"] == ["prop.cup", "prop.bench"]


def test_a_dragged_object_is_fetched_and_put_down_and_a_link_holds_it(live):
    live.drag("prop.cup", (1.7, 0.82, 1.15))
    live.advance(0.25)
    assert live.state.props["cup"].position == (1.2, 0, 0)
    live.restore(live.save())
    settle(live)
    cup = live.state.props["cup"]
    assert (cup.on, cup.grips) == ("table", ())
    assert cup.position == pytest.approx((1.7, 0.7, 1.15), abs=0.01)


def test_a_dragged_seat_is_sat_on_and_a_dragged_body_gets_up(live):
    live.drag("prop.bench", (0, 0.45, -1.3))
    settle(live)
    assert live.state.actors["Ada"].root[1] == pytest.approx(0.564, abs=0.005)
    live.drag("person_body", (0, 1.2, 0))
    settle(live)
    assert live.state.actors["Ada"].seat is None
