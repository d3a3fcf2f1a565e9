from rigproof.findings import Finding
from rigproof.jobs.contact_lanes import contact_marks
from rigproof.jobs.timeline import Curve, Lane, findings_lane
from rigproof.publish.kinds.film.timeline import film_timeline
from support.scores.small_films import STROLL, filmed, score_of


def marks_of(*story):
    events = [{"frame": frame, "node": "a", "state": state} for frame, state in story]
    return [(mark.state, mark.first, mark.end) for mark in contact_marks(events, 12)]


def test_a_hold_or_a_swing_lasts_to_its_parts_next_event_and_anything_else_is_one_frame():
    paw = marks_of((0, "plant"), (3, "lift"), (5, "plant"), (8, "release"), (10, "plant"))
    assert paw == [("plant", 0, 3), ("swing", 3, 5), ("plant", 5, 8), ("forced", 8, 10), ("plant", 10, 12)]
    assert marks_of((1, "touch"), (4, "grip"), (7, "release")) == [("touch", 1, 2), ("grip", 4, 7)]
    assert marks_of((1, "resist"), (3, "give"), (7, "stop")) == [("resist", 1, 3), ("give", 3, 7), ("stop", 7, 8)]


def test_a_curve_breaks_its_limit_only_in_the_frames_that_are_judged():
    lane, values = Lane("curves", "residual", limit=1.0), [0, 2, 3, 1, 9, 2, 2]
    assert lane.excesses(Curve(values)) == [(1, 2), (4, 6)]
    assert lane.excesses(Curve(values, judged=[1, 1, 1, 1, 0, 0, 1])) == [(1, 2), (6, 6)]
    assert lane.highest(Curve(values)) == (9, 4)


def test_findings_with_a_frame_are_marked_in_order():
    found = [Finding("late", "fail", "", frame=9), Finding("nowhere", "fail", ""), Finding("soon", "pass", "", frame=0)]
    assert [(mark.state, mark.first) for mark in findings_lane(found).marks] == [("pass", 0), ("fail", 9)]


def test_an_excerpt_keeps_the_scores_frames_and_claims_no_onset(tmp_path):
    report = filmed(score_of(STROLL, picture={"width": 96, "height": 64}), tmp_path, frames=range(30, 34))
    timeline = film_timeline(tmp_path, range(30, 34), report.findings)
    lanes = {lane.title: lane for lane in timeline.lanes}
    assert [(mark.first, mark.label) for mark in lanes["dog"].marks[:2]] == [(19, "carry"), (36, "walk")]
    assert lanes["choices"].marks[1].text == "creeps: not measured, due 1.50 s"
    assert [mark.seen for mark in lanes["choices"].marks] == [None] * 4
    assert {curve.of for curve in lanes["slip"].curves} == {lane.title for lane in timeline.lanes if lane.limb}
