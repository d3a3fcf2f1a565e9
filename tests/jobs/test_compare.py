import json
import random
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from rigproof.findings import Finding
from rigproof.jobs.compare import compare
from rigproof.jobs.compare_changes import finding_changes, frame_for_frame, line_up
from rigproof.jobs.compare_cuts import Bodies, Cut, film_outline
from rigproof.jobs.compare_matching import follow, match
from rigproof.jobs.compare_standings import standings
from rigproof.perform.performance import ChoiceFrames
from rigproof.perform.score.actions import Look, Posture, Sigh, Walk
from rigproof.tools import programs

IN_NODE = Path(__file__).parents[1] / "support/node/compare_in_node.mjs"
SIGH, SIT = Sigh(do="sigh"), Posture(do="sit")
PARTS = [("rex", "hips"), ("rex", "head")]


def walk(x, **keys):
    return Walk(do="walk", to=(x, 0.0), **keys)


def film(*timed, frames=200, fps=24):
    """Each is a first frame and a choice, which lasts ten frames; and perhaps an id."""
    spans = [ChoiceFrames(choice, "rex", first, first + 9) for first, choice, *_ in timed]
    score, clip = SimpleNamespace(fps=fps), SimpleNamespace(frames=frames)
    outline = film_outline(SimpleNamespace(score=score, clip=clip, choice_frames=lambda: spans))
    for moment in outline["moments"]:
        moment["id"] = next((each[2] for each in timed if each[0] == moment["first"] and each[2:]), "")
    return outline


def cut(outline, findings=(), places=None):
    still = np.zeros((outline["frames"], 2, 3), np.float32)
    return Cut(outline, findings, Bodies(PARTS, still if places is None else places))


def in_node(cases):
    def described(cut):
        bodies = {"parts": cut.bodies.parts, "leg": cut.bodies.leg, "places": cut.bodies.places.ravel().tolist()}
        return {"outline": cut.outline, "standings": standings(cut.findings), "bodies": bodies}

    asked = json.dumps([{"a": described(a), "b": described(b), "notes": notes} for a, b, notes in cases])
    done = subprocess.run([*programs.node(), IN_NODE], input=asked, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


INSERTED = {  # A, B, and where A's choice at frame 48 is in B
    "another walk before it": ([(48, walk(2))], [(48, walk(1)), (96, walk(2))], 96),
    "another walk after it": ([(48, walk(2))], [(48, walk(2)), (96, walk(1))], 48),
    "another walk before it, and it is changed": (
        [(48, walk(2, speed=1)), (70, SIT)],
        [(40, walk(1)), (96, walk(2.5, speed=1)), (118, SIT)],
        96,
    ),
    "the very same choice before it": ([(48, SIGH), (70, SIT)], [(20, SIGH), (96, SIGH), (118, SIT)], 96),
    "the very same, as far before it as the next": ([(48, SIGH), (84, SIT)], [(60, SIGH), (96, SIGH), (132, SIT)], 96),
    "the very same choice after it": ([(48, SIGH), (170, SIT)], [(48, SIGH), (96, SIGH), (170, SIT)], 48),
    "the very same choice before several": ([(48, SIGH), (96, SIGH)], [(10, SIGH), (96, SIGH), (144, SIGH)], 96),
    "it changes places": ([(48, walk(2)), (70, SIT), (90, walk(1))], [(48, walk(1)), (70, SIT), (90, walk(2))], 90),
    "its id overrides the rest": ([(48, walk(2), "go")], [(48, walk(2)), (96, Look(do="look"), "go")], 96),
    "it is given an id": ([(48, walk(2))], [(48, walk(1), "new"), (96, walk(2), "go")], 96),
    "it is removed, and its like stays": ([(48, walk(2)), (90, walk(1))], [(90, walk(1))], None),
    "it is removed, and the very same stays": ([(20, SIGH), (48, SIGH)], [(20, SIGH)], None),
    "its id is gone": ([(48, walk(2), "go")], [(48, walk(2), "stay")], None),
}


def test_a_note_finds_its_choice_whatever_is_put_before_it():
    cases = [(cut(film(*a)), cut(film(*b, frames=248)), [{"first": 51, "last": 55}]) for a, b, _ in INSERTED.values()]
    for (name, (_, _, first)), (a, b, _), answer in zip(INSERTED.items(), cases, in_node(cases), strict=True):
        assert dict(compare(a, b).frames).get(48) == first, name
        followed = follow(answer["notes"][0], b.outline)
        assert followed == answer["followed"][0], name
        assert followed == {"first": first + 3, "last": first + 7} if first else "rex " in followed["gone"], name


def test_a_note_keeps_its_seconds_at_another_frame_rate_and_a_limbs_note_goes_by_the_walk():
    glance = Look(do="look")
    a, b = film((48, walk(2)), (50, glance)), film((120, walk(2)), fps=48, frames=400)
    a["moments"][0]["last"] = 90
    notes = [{"first": 54, "last": 56, "limb": "rex left fore"}, {"first": 54}, {"first": 3}]
    [answer] = in_node([(cut(a), cut(b), notes)])
    assert answer["followed"] == [{"first": 132, "last": 136}, {"gone": "rex look"}, {}]


def test_a_moment_that_is_damaged_is_ignored():
    good = {"who": "rex", "fps": 24, "frames": 9, "index": 0, "offset": 1, "inside": False}
    good["around"] = [["sigh", "", 4, ""]]
    wrong = {
        "who": 1,
        "fps": 0,
        "frames": -1,
        "index": 1,
        "offset": 1e300,
        "inside": "",
        "around": [["sigh", "", "4", ""]],
    }
    moments = [good, None, "soon", [], {}, *(good | {key: value} for key, value in wrong.items())]
    notes, later = [{"first": 5, "moment": each} for each in moments], cut(film((48, SIGH)))
    expected = [{"first": 49, "last": 49}, *[{}] * (len(moments) - 1)]
    assert (
        [follow(each, later.outline) for each in notes] == in_node([(later, later, notes)])[0]["followed"] == expected
    )


def test_each_kind_of_change_is_named_and_a_choices_own_words_are_none():
    a = film((10, walk(1, note="slowly")), (30, SIGH), (50, SIT), (70, walk(2, at=70 / 24, until=4.0)))
    b = film((10, walk(1.5)), (40, Look(do="look")), (50, SIT), (94, walk(2, at=94 / 24, until=5.0, note="home")))
    choices = compare(cut(a), cut(b)).choices
    said = [(each["change"], each["do"], each["a"], each["b"]) for each in choices]
    assert said == [
        ("changed", "walk", 10, 10),
        ("removed", "sigh", 30, None),
        ("moved", "walk", 70, 94),
        ("added", "look", None, 40),
    ]
    assert choices[0]["keys"] == [{"key": "to", "a": "[1, 0]", "b": "[1.5, 0]"}]


def test_findings_are_better_or_worse_by_status_then_number_then_measure():
    def at_most(*measures):
        return [Finding.at_most("slide", each, 1.0, "") for each in measures]

    def verdict(a, b):
        return [each["change"] for each in finding_changes(standings(a), standings(b))]

    at_least = [[Finding("gap", "pass", "", measured, 1.0)] for measured in (3.0, 1.2)]
    for better, worse in [
        (at_most(0.99), at_most(1.01)),
        (at_most(5, 0), at_most(2, 2)),
        (at_most(2), at_most(3)),
        ([], at_most(2)),
        at_least,
    ]:
        assert (verdict(better, worse), verdict(worse, better)) == (["worse"], ["better"])
    assert verdict(at_most(0.5), at_most(0.55)) == verdict(at_most(2), [Finding.skipped("slide", "")]) == []


def test_films_wait_for_each_other_and_no_frame_of_either_is_left_out():
    steps = line_up(film(frames=8), film(frames=9), [(2, 5), (6, 7), (7, 1)])
    assert steps[:, 0].tolist() == [0, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7]
    assert steps[:, 1].tolist() == [0, 1, 2, 3, 4, 5, 6, 6, 6, 7, 8]


def test_bodies_are_compared_where_they_are_lined_up():
    a, b = film((10, SIGH), frames=40), film((30, SIGH), frames=60)
    ours, theirs = np.zeros((40, 2, 3), np.float32), np.zeros((60, 2, 3), np.float32)
    ours[15:, :, 0], theirs[35:, :, 0] = 1, 1
    assert compare(cut(a, places=ours), cut(b, places=theirs)).bodies == []
    theirs[44, 1, 1] = 0.25
    head = {"who": "rex", "part": "head", "apart_m": 0.25, "frames": [24, 44]}
    assert compare(cut(a, places=ours), cut(b, places=theirs)).bodies == [head]
    by_frame = compare(cut(a, places=ours), cut(b, places=theirs), by_frame=True).bodies
    assert by_frame == [{"who": "rex", "part": "hips", "apart_m": 1.0, "frames": [15, 15]}]


def random_cut(chance, kind, like=None):
    """Few actions and keys, so that many moments are alike. One `like` another has most of its moments."""
    fps, frames, shift = chance.choice([24, 24, 30, 59.94]), chance.randint(60, 260), chance.choice([0, 0, 24])
    moments = [
        each | {"first": each["first"] + shift * (each["first"] > 40)} for each in like or () if chance.random() < 0.8
    ]
    for _ in range(chance.choice([0, 2, 5, 12] if like else [0, 3, 12, 130])):
        keys = {key: chance.choice("xy") for key in chance.sample("abc", chance.randint(0, 2))}
        names = {
            "who": chance.choice(["rex", "ada"]),
            "do": chance.choice("pq"),
            "id": chance.choice([*[""] * 9, "i", "j"]),
        }
        traits = sorted(map("".join, keys.items()))
        moments.append(names | {"first": chance.randrange(frames), "limb": "", "keys": keys, "traits": traits})
    moments = [
        each | {"last": min(each["first"] + chance.choice([4, 9]), frames - 1)}
        for each in moments
        if each["first"] < frames
    ]
    outline = {"kind": kind, "fps": fps, "frames": frames, "moments": sorted(moments, key=lambda each: each["first"])}
    findings = [Finding.at_most(chance.choice("efg"), 2 * chance.random(), 1.0, "") for _ in range(4)]
    places = np.random.default_rng(frames).random((frames, 2, 3), np.float32)
    return Cut(outline, findings, Bodies(PARTS, places, chance.choice([1.0, 0.8])))


def test_the_page_and_the_command_give_the_same_answers():
    chance, cases = random.Random(22), []
    for kind in ["film", "film", "clip"] * 16:
        a = random_cut(chance, kind)
        notes = [{"first": (first := chance.randrange(a.outline["frames"])), "last": first + 3} for _ in range(3)]
        cases.append((a, random_cut(chance, kind, a.outline["moments"]), notes))
    changes = set()
    for (a, b, _), answer in zip(cases, in_node(cases), strict=True):
        ours = compare(a, b)
        steps = line_up(a.outline, b.outline, ours.frames)
        assert answer["frames"] == [list(each) for each in ours.frames]
        assert answer["steps"] == steps.tolist()
        assert answer["by_frame"] == frame_for_frame(a.outline, b.outline).tolist()
        assert [answer[key] for key in ("choices", "findings", "bodies")] == [ours.choices, ours.findings, ours.bodies]
        assert answer["followed"] == [follow(note, b.outline) for note in answer["notes"]]
        for side, own in enumerate((a, b)):
            assert np.unique(steps[:, side]).tolist() == list(range(own.outline["frames"]))
        changes |= {each["change"] for each in (*ours.choices, *ours.findings)}
    assert changes == {"added", "removed", "moved", "changed", "better", "worse"}


@pytest.mark.parametrize("dropped", [0, 300])
def test_a_long_clip_is_matched_though_its_start_is_cut_off(dropped):
    def plants(numbers):
        own = {"who": "", "id": "", "limb": "", "keys": {}}
        moments = [
            own | {"do": "lr"[n % 2], "first": 15 * (n - numbers[0]), "last": 0, "traits": [f"{n}"]} for n in numbers
        ]
        return {"kind": "clip", "fps": 30, "frames": 15 * len(numbers), "moments": moments}

    assert match(plants(range(500)), plants(range(dropped, 500))) == [(n, n - dropped) for n in range(dropped, 500)]
