"""Bodies beside walls and doors make room for themselves."""

import pytest

from support.scores.performing import solo

STAGE = {"walls": [{"x": [-3, 3], "y": [0, 2.4], "z": [-1.05, -0.95]}]}


def complaints(take):
    return [take.findings[id].message for id in take.failed]


@pytest.mark.parametrize(("facing", "z"), [(0, -0.55), (0.6, -0.6), (-0.6, -0.6), ("+x", -0.75), ("-x", -0.75)])
def test_a_dog_lies_down_and_wags_by_a_wall(facing, z):
    choices = {"at": 0.3, "do": "lie"}, {"at": 1.5, "do": "carry", "wag": 1}, {"at": 2.5, "do": "stand"}
    assert not complaints(solo("dog", *choices, seconds=4, actor={"position": [0, z], "facing": facing}, stage=STAGE))


@pytest.mark.parametrize(("facing", "z"), [("+z", -0.75), ("+x", -0.65)])
def test_a_person_who_sits_down_by_a_thin_wall_stays_on_their_side_of_it(facing, z):
    take = solo(
        "person", {"at": 0.2, "do": "sit"}, seconds=3, actor={"position": [0, z], "facing": facing}, stage=STAGE
    )
    assert not complaints(take)
    assert take.path("person_hips")[:, 2].min() > -0.85


@pytest.mark.parametrize("height", [1.6, 1.88])
@pytest.mark.parametrize(
    ("door", "position", "use"),
    [
        ({"opens": "+z"}, [1.1, -0.45], {"do": "grip", "angle": 0.7}),
        ({"opens": "+z", "angle": 0.3}, [1.05, -0.4], {"do": "grip", "angle": 0}),
        ({"opens": "-z"}, [0.7, -0.5], {"do": "grip", "angle": 0.25}),
        ({"opens": "-z"}, [0.7, -0.5], {"do": "push"}),
    ],
    ids=["pulled", "shut", "swung", "pushed"],
)
def test_a_hand_gets_clear_of_a_door_and_its_frame(height, door, position, use):
    choices = {"limb": "left_hand", "prop": "door", **use}, {"at": 2.5, "do": "release", "limb": "left_hand"}
    props = {"door": {"hinge": [0, -1], "latch": [0.9, -1], **door}}
    actor = {"position": position, "facing": "-z", "height": height}
    assert not complaints(solo("person", *choices, seconds=3.5, actor=actor, props=props, stage=STAGE))


def test_an_elbow_gives_way_to_a_door_frame():
    grip = {"at": 0.5, "do": "grip", "limb": "right_hand", "prop": "door", "angle": 0.25}
    props = {"door": {"hinge": [0, -1], "latch": [0.9, -1], "opens": "-z"}}
    actor = {"position": [0.77, -0.48], "facing": "-z", "height": 1.66}
    assert not complaints(solo("person", grip, seconds=3.2, actor=actor, props=props, stage=STAGE))


def test_a_head_is_not_bowed_into_a_wall():
    take = solo(
        "person",
        {"do": "lean", "forward": 0.6, "over": 1.2},
        seconds=2,
        actor={"position": [0, -0.62], "facing": "-z"},
        stage=STAGE,
    )
    assert not complaints(take)
    assert take.path("person_neck")[-1, 2] < -0.66


def test_a_resting_hand_stays_out_of_a_low_wall_that_its_body_is_clear_of():
    stage = {"walls": [{"x": [-1, 1], "y": [0, 0.85], "z": [0.23, 0.6]}]}
    take = solo("person", seconds=1, stage=stage)
    assert not complaints(take)
    assert take.path("person_right_hand")[-1, 2] < 0.2 < -take.path("person_left_hand")[-1, 2]
