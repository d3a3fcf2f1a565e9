import math

import numpy as np
import pytest

from support.scores.doorways import doorway_score
from support.scores.performing import Take, solo

DOOR = {"hinge": [0.45, 0.6], "latch": [0.45, -0.3], "opens": "+x", "stop": 3.0}
PUSH = {"do": "push", "limb": "left_hand", "prop": "door"}
HOLD = {"do": "grip", "limb": "left_hand", "prop": "door", "over": 0}


def swung(*choices, fps=24, x=0, **door):
    take = solo("person", *choices, fps=fps, actor={"position": [x, 0]}, props={"door": DOOR | door})
    assert take.findings["door_causes"].status == "pass"
    return take, np.array(take.data("residuals")["door_angle_rad"]["door"])


def test_static_friction_holds_against_a_weak_push():
    take, angles = swung(PUSH | {"force": 14}, static_friction=12)
    assert np.ptp(angles) == 0
    assert [event["state"] for event in take.events if event["actor"] == "door"] == ["resist"]


def test_a_coasting_door_slows_as_friction_over_inertia_says():
    take, angles = swung(PUSH, mass=30, sliding_friction=5)
    free = take.frame(take.times(state="release", on="door")[0]) + 1
    slowing = np.diff(angles[free : free + 10], 2) * take.fps**2
    assert slowing == pytest.approx(-5 / (30 * 0.9**2 / 3), abs=0.005)


def test_a_heavier_door_is_later_at_its_stop_and_stays_there():
    (light, _), (heavy, angles) = (swung(PUSH, mass=mass, stop=1.2) for mass in (10, 40))
    assert heavy.times(state="stop")[0] > light.times(state="stop")[0] + 0.3
    assert angles[heavy.frame(heavy.times(state="stop")[0]) :] == pytest.approx(1.2, abs=1e-5)


def test_a_shove_does_not_depend_on_the_frame_rate():
    slow, fast = (swung(PUSH | {"over": 0.5}, fps=fps, stop=1.2)[0].times(state="stop")[0] for fps in (24, 96))
    assert slow == pytest.approx(fast, abs=2 / 24)


def test_a_door_that_is_let_go_drifts_only_where_its_bias_acts():
    release = {"at": 1, "do": "release", "limb": "left_hand"}
    _, drifting = swung(HOLD, release, x=0.3, angle=0.25, closing_bias=3.1, bias_between=[0.1, 0.5])
    _, staying = swung(HOLD, release, x=0.3, angle=0.25, closing_bias=3.1, bias_between=[0.0, 0.2])
    assert drifting[24] == pytest.approx(0.25, abs=0.005)
    assert 0.05 < drifting[-1] < 0.1
    assert np.ptp(staying) < 1e-5


def test_pushing_a_door_that_opens_towards_you_does_nothing():
    take, angles = swung(PUSH, opens="-x")
    assert take.times(state="resist")
    assert np.ptp(angles) == 0


@pytest.mark.parametrize("quarter", range(4))
@pytest.mark.parametrize("side", [1, -1])
def test_a_door_hung_any_way_cuts_its_wall_and_opens_alike(quarter, side):
    def turned(x, z):
        point = complex(z, x) * 1j**quarter
        return [round(point.imag, 9), round(point.real, 9)]

    (x0, z0), (x1, z1) = turned(0.42, -2), turned(0.48, 2)
    wall = {"x": sorted([x0, x1]), "y": [0, 2.4], "z": sorted([z0, z1])}
    way = ["+x", "-z", "-x", "+z"][quarter]
    door = {"hinge": turned(0.45, 0.55 * side), "latch": turned(0.45, -0.35 * side), "opens": way}
    push = PUSH | {"limb": "left_hand" if side > 0 else "right_hand"}
    walk = {"at": 2.2, "do": "walk", "to": turned(1.6, 0)}
    take = solo("person", push, walk, actor={"facing": way}, stage={"walls": [wall]}, props={"door": door})
    assert take.failed == set(), [take.findings[id].message for id in take.failed]
    assert math.dist(take.path("door_edge")[-1, ::2], turned(1.35, 0.55 * side)) < 0.01
    assert math.dist(take.path("person_hips")[-1, ::2], turned(1.6, 0)) < 0.05


@pytest.mark.parametrize("actor", [{}, {"model": "ada.glb"}], ids=["built in", "cast"])
@pytest.mark.parametrize("seed", range(8))
def test_a_door_in_a_wall_is_used_from_any_side_with_every_proof_passing(seed, actor):
    take = Take(doorway_score(seed, **actor))
    assert not [take.findings[id].message for id in take.failed]
    assert np.ptp(take.data("residuals")["door_angle_rad"]["door"]) > 0.03


@pytest.mark.parametrize("seed", [1076, 1027], ids=["the palm lies flat", "the hand passes the frame"])
def test_a_shove_from_close_by_passes_every_proof(seed):
    assert Take(doorway_score(seed)).failed == set()


def test_a_coasting_door_stops_against_a_body_and_stays_there():
    actors = {"Al": {"body": "person"}, "Bo": {"body": "person", "position": [1.15, 0.95]}}
    take = Take({"seconds": 3, "actors": actors, "props": {"door": DOOR}, "choices": [PUSH | {"who": "Al"}]})
    angles = take.data("residuals")["door_angle_rad"]["door"]
    assert not take.failed
    assert 1.2 < angles[-1] == angles[-12] < 2.0 < swung(PUSH)[1][-1]


def test_a_door_is_not_drawn_into_the_hips_of_its_holder():
    lean = {"at": 1, "do": "lean", "forward": 0.9, "over": 1}
    take, angles = swung(HOLD, {"at": 0.3, "do": "walk", "to": [0.55, 0]}, lean, x=0.4, opens="-x", angle=0.5)
    assert not take.failed
    assert not take.times(state="release", on="door")
    assert 0.4 < angles[-1] < 0.48
