import numpy as np

from rigproof.contacts import Event, Plant, plants_of, pops, slip


def events(*entries):
    return [Event(frame, "dog", node, state, node, (0, 0, 0)) for frame, node, state in entries]


def test_a_plant_holds_up_to_but_not_including_its_own_nodes_lift_or_release():
    listed = events((0, "a", "plant"), (2, "b", "plant"), (4, "a", "lift"), (6, "b", "release"), (8, "a", "plant"))
    assert plants_of(listed, 10) == [Plant("a", 0, 3), Plant("b", 2, 5), Plant("a", 8, 9)]


def test_a_release_with_no_plant_and_a_plant_of_no_frames_give_none():
    assert plants_of(events((1, "hand", "release"), (3, "a", "plant"), (3, "a", "lift")), 10) == []


def test_slip_is_measured_from_the_start_of_each_plant():
    path = np.outer(np.arange(7), (1.0, 0, 0))
    assert slip(path, [Plant("a", 0, 2), Plant("a", 4, 5)]).tolist() == [0, 1, 2, 0, 0, 1, 0]


def test_a_pop_is_large_and_stands_out_on_both_sides():
    moves = {
        "pop": [0.005, 0.03, 0.005],
        "small": [0.0, 0.019, 0.0],
        "setting off": [0.0, 0.03, 0.03],
        "stopping": [0.011, 0.03, 0.0],
    }
    paths = np.zeros((4, len(moves), 3))
    paths[1:, :, 0] = np.cumsum(list(moves.values()), axis=1).T
    assert np.argwhere(pops(paths)).tolist() == [[2, 0]]
    assert not pops(paths[:2]).any()
