from rigproof.publish.lanes import Span, lanes_of


def test_a_hold_lasts_to_its_parts_next_event_and_anything_else_is_a_mark():
    story = [
        (0, "paw", "plant"),
        (3, "hand", "touch"),
        (5, "paw", "lift"),
        (8, "paw", "plant"),
        (9, "breath", "release"),
    ]
    events = [{"frame": frame, "actor": "a", "part": part, "state": state} for frame, part, state in story]
    assert {lane.part: lane.spans for lane in lanes_of(events, 12)} == {
        "paw": [Span("plant", 0, 5), Span("plant", 8, 12)],
        "hand": [Span("touch", 3, 4)],
        "breath": [Span("release", 9, 10)],
    }
