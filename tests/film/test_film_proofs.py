import numpy as np
import pytest

from rigproof.contacts.events import Event
from rigproof.film.decoding import Heard
from rigproof.film.proofs.audio import check_soft_voice, hear
from rigproof.film.proofs.onsets import movement_starts
from rigproof.film.sound.track import Contact, Line, Track
from rigproof.film.sound.waves import RATE
from rigproof.perform.score.presentation import Voice
from support.scores.small_films import STROLL, Rushes, score_of

FRAME = RATE // 24


@pytest.fixture(scope="module")
def rushes():
    return Rushes(score_of(STROLL))


def statuses(findings):
    return [finding.status for finding in findings]


def test_a_sound_film_passes_every_proof(rushes, tmp_path):
    findings = rushes.findings(tmp_path)
    assert findings.keys() == {"onset", "head_low", "sound_sync", "sound_peak", "soft_voice"}
    assert [each for group in findings.values() for each in group if each.status != "pass"] == []


@pytest.mark.parametrize("late", [12, -12])
def test_a_picture_half_a_second_out_fails_every_onset(rushes, tmp_path, late):
    frames = np.clip(np.arange(len(rushes.pictures)) - late, 0, len(rushes.pictures) - 1)
    findings = rushes.findings(tmp_path, pictures=[rushes.pictures[frame] for frame in frames])
    assert statuses(findings["onset"]) == ["fail"] * 4
    assert statuses(findings["sound_sync"]) == ["pass"]


def test_a_frozen_picture_shows_no_choice_and_no_low_head(rushes, tmp_path):
    findings = rushes.findings(tmp_path, pictures=[rushes.pictures[0]] * len(rushes.pictures))
    assert [(each.status, each.measured) for each in findings["onset"]] == [("fail", None)] * 4
    assert statuses(findings["head_low"]) == ["fail"]


@pytest.mark.parametrize("head", [0, 1])
def test_a_head_carried_high_or_at_ease_fails_in_every_frame(tmp_path, head):
    choices = [{"at": 0, "do": "carry", "head": head, "over": 0}, {"at": 0.5, "do": "walk", "to": [0.6, 0]}]
    cue = {"at": 0.5, "actor": "dog", "label": "struts", "shows": "body_travels", "head_low_until": 1.5}
    [finding] = Rushes(score_of(STROLL, seconds=2, choices=choices, cues=[cue], voices=[])).findings(tmp_path)[
        "head_low"
    ]
    assert (finding.status, finding.measured) == ("fail", 24)
    assert "made out" not in finding.message


def test_a_turn_and_a_rise_are_seen_and_a_cue_for_the_wrong_sign_fails(tmp_path):
    choices = [
        {"at": 0, "do": "crouch", "over": 0},
        {"at": 0.6, "do": "stand", "over": 0.4},
        {"at": 1.6, "do": "look", "to": [0.6, 0.6, 3], "over": 0.3},
    ]
    signs = ((0.6, "body_rises"), (0.6, "body_lowers"), (1.6, "head_turns"))
    cues = [{"at": at, "actor": "dog", "label": sign, "shows": sign} for at, sign in signs]
    findings = Rushes(score_of(STROLL, seconds=2.5, choices=choices, cues=cues, voices=[])).findings(tmp_path)
    assert statuses(findings["onset"]) == ["pass", "fail", "pass"]


def test_an_actor_behind_a_wall_proves_nothing(tmp_path):
    wall = {"x": [-3, 3], "y": [0, 2], "z": [1, 1.1]}
    camera = {"position": [0.3, 0.6, 3], "look_at": [0.3, 0.4, 0]}
    findings = Rushes(score_of(STROLL, stage={"scenery": [wall]}, cameras=[camera])).findings(tmp_path)
    assert statuses(findings["onset"] + findings["head_low"]) == ["fail"] * 5


@pytest.mark.parametrize(("late", "status"), [(0.5, "pass"), (2, "fail"), (-2, "fail")])
def test_a_sound_out_of_step_is_measured(rushes, tmp_path, late, status):
    [finding] = rushes.findings(tmp_path, sound=np.roll(rushes.sound, int(late * FRAME), axis=1))["sound_sync"]
    assert finding.status == status
    assert finding.measured == pytest.approx(abs(late), abs=0.1)


def test_one_missing_footstep_fails(rushes, tmp_path):
    step, sound = rushes.track.contacts[3], rushes.sound.copy()
    sound[:, step.start : step.start + len(step.wave)] = 0
    [finding] = rushes.findings(tmp_path, sound=sound)["sound_sync"]
    assert (finding.status, finding.frame) == ("fail", step.event.frame)


def step_at(frame, node, strength):
    return Contact(Event(frame, "dog", "paw", "plant", node, (0, 0, 0), "floor", "paw", strength), frame * FRAME, 0, 1)


def heard_with(step, noise):
    samples = noise.copy()
    samples[step.start :][: len(step.wave)] += step.wave
    return Heard(samples.astype(np.float16), 1.0)


def test_a_quiet_step_is_heard_between_two_loud_words():
    words = 0.2 * np.random.default_rng(0).standard_normal(2 * RATE)
    words[RATE - 1000 : RATE + 7500] = 0
    step = step_at(24, "paw", 0.1)
    assert hear(step, heard_with(step, words), 24).lag_s == pytest.approx(0, abs=0.002)


def test_a_missing_step_is_not_heard_in_the_like_one_a_frame_later():
    hiss = 1e-4 * np.random.default_rng(0).standard_normal(2 * RATE)
    for number in range(20):
        missing, later = step_at(24, f"fore {number}", 0.5), step_at(25, f"hind {number}", 0.5)
        assert hear(missing, heard_with(later, hiss), 24, [missing.start, later.start]).lag_s is None


def test_a_sound_that_clips_fails(rushes, tmp_path):
    assert statuses(rushes.findings(tmp_path, sound=rushes.sound * 3)["sound_peak"]) == ["fail"]


@pytest.mark.parametrize(("softer_db", "status"), [(6.1, "pass"), (5.9, "fail"), (-3, "fail")])
def test_a_soft_voice_must_be_six_decibels_under_the_quietest_call(softer_db, status):
    tone = 0.1 * np.sin(np.arange(RATE) / 20)
    lines = [("call", 2 * tone), ("call", tone), ("soft", np.pad(tone, RATE) * 10 ** (-softer_db / 20))]
    track = Track(24, 3 * RATE, (), tuple(Line(Voice(at=0, text="a", tone=name), 0, 0.3, wave) for name, wave in lines))
    assert check_soft_voice(track).status == status


def test_a_movement_starts_once_however_unevenly_it_goes():
    speeds = np.concatenate([np.zeros(10), [0.2, 0.5, 0.02, 0.6, 0.3], np.zeros(10), [0.03, 0.02], np.zeros(5)])
    assert movement_starts(speeds, 24, still_before=False) == [10]


def test_a_movement_already_under_way_has_no_start():
    assert movement_starts(np.full(20, 0.4), 24, still_before=False) == []
