"""After an edit, a rehearsal steps only what changed, and gives exactly what a fresh recording gives."""

import json

import numpy as np
import pytest

from rigproof.perform import rehearsal
from rigproof.perform.recording import record
from rigproof.perform.rehearsal import Rehearsal
from rigproof.perform.validation import read_score

FPS = 24
CHOICES = [
    {"who": "ann", "do": "look", "to": "dog", "over": 0},
    {"at": 0.2, "who": "dog", "do": "walk", "to": [1, 1]},
    {"at": 1.0, "who": "ann", "do": "reach", "limb": "left_hand", "to": [0.3, 1.2, -0.2]},
]
SCORE = {
    "seconds": 1.5,
    "stage": {"floors": [{"x": [-3, 3], "z": [-3, 3]}]},
    "actors": {"ann": {"body": "person"}, "dog": {"body": "dog", "position": [1.5, 0], "facing": "+z"}},
    "choices": CHOICES,
}
SIGH = {"at": 0.76, "who": "dog", "do": "sigh"}  # between two frames
EDITS = {  # with the seconds that are left alone
    "a late choice moves": ({"choices": [*CHOICES[:2], CHOICES[2] | {"at": 1.2}]}, 1.0),
    "a choice is added": ({"choices": [*CHOICES, SIGH]}, 0.76),
    "one comes after another": (
        {
            "choices": [
                *CHOICES[1:],
                SIGH | {"id": "s", "over": 0.2},
                {"who": "dog", "do": "sit", "after": "s"},
                CHOICES[0],
            ]
        },
        0.76,
    ),
    "a choice is deleted": ({"choices": CHOICES[:2]}, 1.0),
    "the opening pose changes": ({"choices": [CHOICES[0] | {"to": [0, 3]}, *CHOICES[1:]]}, 0),
    "the opening pose goes": ({"choices": CHOICES[1:]}, 0),
    "a camera is added": ({"cameras": [{"position": [3, 1, 3]}]}, 1.5),
    "it is longer": ({"seconds": 1.8}, 1.5),
    "it is shorter": ({"seconds": 1.1}, 1.1),
    "the floor rises": ({"stage": {"floors": [{"x": [-3, 3], "z": [-3, 3], "top": 0.1}]}}, 0),
}


def score_with(changes):
    return read_score(json.dumps(SCORE | changes).encode(), "score.json")


def assert_as_recorded(again):
    resumed, fresh = again.finish(), record(again.scene.score)
    assert np.array_equal(resumed.clip.rotations, fresh.clip.rotations)
    assert np.array_equal(resumed.clip.translations, fresh.clip.translations)
    assert (resumed.events, resumed.demands) == (fresh.events, fresh.demands)
    assert resumed.choice_frames() == fresh.choice_frames()


@pytest.fixture(scope="module")
def earlier():
    first = Rehearsal(score_with({}))
    first.finish()
    return first


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_stepped_from_where_it_first_matters(earlier, edit):
    changes, seconds = EDITS[edit]
    again = Rehearsal(score_with(changes), earlier)
    assert again.reused == pytest.approx(seconds * FPS, abs=1)
    assert_as_recorded(again)


def test_a_rehearsal_that_was_cut_short_is_resumed(earlier):
    interrupted = Rehearsal(score_with({"choices": [*CHOICES, SIGH]}), earlier)
    interrupted.step()
    again = Rehearsal(interrupted.scene.score, interrupted)
    assert again.reused == interrupted.frames
    assert_as_recorded(again)


def test_a_long_film_keeps_only_its_beginning(monkeypatch):
    monkeypatch.setattr(rehearsal, "MOST_KEPT", 180)
    first = Rehearsal(score_with({}))
    first.finish()
    again = Rehearsal(score_with({"choices": CHOICES[:2]}), first)
    assert 0 < again.reused == len(first.kept) < FPS
    assert_as_recorded(again)
