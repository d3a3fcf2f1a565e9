"""A choice, a camera, a voice or a cue can come after a choice, whenever that turns out to end."""

import json

import numpy as np
import pytest

from rigproof.draw.framing import shots_of
from rigproof.errors import InputError
from rigproof.perform.proofs.timing import timing
from rigproof.perform.recording import record
from rigproof.perform.validation import read_score

ACTORS = {"ann": {"body": "person"}, "rex": {"body": "dog", "position": [0, 2]}}
WALK = {"id": "in", "who": "ann", "do": "walk", "to": [0.6, 0]}
SIT = {"id": "sit", "after": "in", "delay": 0.25, "who": "rex", "do": "sit", "over": 0.5}


def score_of(*choices, seconds=2.5, **more):
    text = json.dumps({"seconds": seconds, "actors": ACTORS, "choices": choices, **more}, indent=1)
    return read_score(text.encode(), "score.json")


def test_a_choice_begins_its_delay_after_a_walk_arrives():
    voices, cameras = [{"after": "sit", "text": "Good."}], [{}, {"after": "in", "delay": 0.5}]
    performance = record(score_of(SIT, WALK, voices=voices, cameras=cameras))
    sit, walk = performance.choice_frames()
    x = performance.clip.translations[:, performance.scene.players["ann"].nodes[0], 0]
    assert x[walk.last] == pytest.approx(0.6, abs=0.03)
    assert x[walk.last - 12] < 0.55
    assert (sit.first, sit.last) == (walk.last + 6, walk.last + 18)
    assert performance.score.voices[0].at == pytest.approx(performance.score.choices[0].at + 0.5)
    assert shots_of(performance)[1].frames[0] == walk.last + 12
    assert [finding.status for finding in timing(performance)] == ["pass"]


def test_a_chain_performs_exactly_as_its_times_typed_out():
    look = {"who": "ann", "do": "look", "to": "rex"}
    chained = record(score_of(WALK | {"until": 1}, SIT, look | {"after": "sit"}, seconds=2))
    sit = {"at": 1.25, "who": "rex", "do": "sit", "over": 0.5}
    typed = record(score_of(WALK | {"until": 1}, sit, look | {"at": 1.75}, seconds=2))
    assert np.array_equal(chained.clip.rotations, typed.clip.rotations)


def test_a_walk_ends_when_another_takes_over():
    performance = record(score_of(WALK, {"at": 0.25, "who": "ann", "do": "turn", "to": "+z"}, SIT, seconds=1))
    assert performance.score.choices[2].at == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ([SIT | {"id": "", "after": "sit"}, SIT, WALK], 'choices[1] never begins: it comes after "in"'),
        ([WALK | {"until": 0.4}, SIT], "would begin at 0.65 s, after the end of the film at 0.5 s"),
        ([WALK | {"until": 0.3}, WALK | {"id": "", "after": "in", "until": 0.2}], 'too late for its "until"'),
    ],
)
def test_what_misses_its_time_is_a_finding(choices, words):
    (finding,) = timing(record(score_of(*choices, seconds=0.5)))
    assert finding.status == "fail"
    assert words in finding.message


@pytest.mark.parametrize(
    ("choices", "more", "words"),
    [
        ([WALK | {"after": "sit"}, SIT], {}, '"in" after "sit" after "in"'),
        ([WALK | {"after": "in"}], {}, '"in" after "in"'),
        ([WALK, SIT | {"after": "inn"}], {}, 'no choice with the id "inn"'),
        ([WALK], {"cameras": [{"after": "out"}]}, 'no choice with the id "out"'),
        ([WALK, WALK], {}, 'already has the id "in"'),
        ([WALK, SIT | {"at": 1}], {}, "together with after"),
        ([WALK | {"delay": 1}], {}, "a delay counts from"),
        ([WALK, SIT | {"over": 0}], {}, "no time"),
    ],
)
def test_an_order_that_cannot_be_is_refused_with_its_line(choices, more, words):
    with pytest.raises(InputError, match=r"line \d+") as caught:
        score_of(*choices, **more)
    assert words in str(caught.value)
