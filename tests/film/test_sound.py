from concurrent.futures import Executor
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rigproof.contacts.events import Sound
from rigproof.draw.framing import shots_of
from rigproof.errors import InputError
from rigproof.film.sound.captions import captions
from rigproof.film.sound.effects import effect
from rigproof.film.sound.phonemes import phrases_of
from rigproof.film.sound.recording import read_wav
from rigproof.film.sound.speech import speak
from rigproof.film.sound.track import Line, Track, mix, track_of, voice_waves
from rigproof.film.sound.waves import RATE, rms
from rigproof.perform.recording import record
from rigproof.perform.score.presentation import Voice
from support.scores.small_films import STROLL, score_of, wav_of

A440 = 0.25 * np.sin(2 * np.pi * 440 * np.arange(22050) / 22050)


def whole(track, span=None):
    return np.hstack(list(mix(track, span or range(track.length))))


def band_db(wave, low, high):
    power, hertz = np.abs(np.fft.rfft(wave)) ** 2, np.fft.rfftfreq(len(wave), 1 / RATE)
    return 10 * np.log10(power[(hertz >= low) & (hertz < high)].sum() / power.sum())


@pytest.fixture(scope="module")
def performance():
    return record(score_of(STROLL, voices=[]))


@pytest.mark.parametrize("sound", get_args(Sound))
def test_every_contact_sound_begins_at_once_and_follows_its_strength(sound):
    soft, hard = effect(sound, 0.1, 7, 0.8), effect(sound, 1.0, 7, 0.8)
    assert np.argmax(np.abs(hard) > 0.1 * np.abs(hard).max()) < 0.01 * RATE
    assert abs(hard[-1]) < 1e-3
    assert rms(soft) < 0.5 * rms(hard)
    assert not np.allclose(hard, effect(sound, 1.0, 8, 0.8), atol=1e-3)


def test_sound_comes_from_the_contact_list_alone(performance):
    step = next(event for event in performance.events if event.sound)
    only = replace(performance, events=(replace(step, frame=24),))
    sounding = np.flatnonzero(whole(track_of(only, shots_of(only), [])).any(axis=0))
    assert sounding[0] - RATE in range(3) and sounding[-1] < 1.3 * RATE


def test_a_sound_is_heard_from_its_side_of_the_picture(performance):
    step = next(event for event in performance.events if event.sound)
    for x, louder in ((-1.0, 0), (2.0, 1)):
        only = replace(performance, events=(replace(step, position=(x, 0.0, 0.0)),))
        channels = whole(track_of(only, shots_of(performance), []))
        assert rms(channels[louder]) > 1.5 * rms(channels[1 - louder])


def test_a_part_of_the_mix_is_the_same_as_in_the_whole(performance):
    track = track_of(performance, shots_of(performance), [])
    first = track.contacts[2].start + 100
    assert np.allclose(whole(track, range(first, first + 60_000)), whole(track)[:, first : first + 60_000])


def test_a_crowd_of_loud_voices_does_not_clip():
    line = Line(Voice(at=0, text="a"), 0, 0.0, speak("Come here!", "call", 150) * 4)
    assert 0.7 < np.abs(whole(Track(24, RATE, (), (line,) * 5))).max() < 0.8


@pytest.mark.parametrize("tone", ["call", "speak", "soft"])
def test_a_voice_has_audible_upper_formants(tone):
    wave = speak("Come here, it's all right.", tone, 150)
    assert band_db(wave, 2000, 3000) > -22
    assert band_db(wave, 3000, 4800) > -28


def test_vowels_differ_by_their_second_formant():
    front, back = (band_db(speak(word, "speak", 130), 1900, 3200) for word in ("eeee", "oooo"))
    assert front > back + 15


def test_spelling_is_read_by_rule():
    assert phrases_of("Nice gate, Moss?") == [
        ([["N", "AY", "S"], ["G", "EY", "T"]], False),
        ([["M", "AA", "S"]], True),
    ]


@settings(max_examples=25)
@given(st.text(min_size=1, max_size=8), st.sampled_from([60, 150, 500]))
def test_any_text_can_be_spoken(text, pitch_hz):
    wave = speak(text, "speak", pitch_hz)
    assert np.isfinite(wave).all() and 0.001 < np.abs(wave).max() < 1


@pytest.mark.parametrize(("width", "channels"), [(1, 1), (2, 1), (2, 2), (3, 6), (4, 2)])
def test_a_wav_keeps_its_pitch_length_and_level(width, channels):
    wave = read_wav(wav_of(np.tile(A440[:, None], channels), width=width), "a.wav")
    assert len(wave) == pytest.approx(RATE, abs=50)
    assert np.abs(np.fft.rfft(wave, RATE)).argmax() == 440
    assert rms(wave) == pytest.approx(rms(A440), rel=0.02)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"ID3\x03 an MP3 by another name", "not a WAV"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "LFS"),
        (wav_of(A440)[:30], "cannot be decoded"),
        (wav_of(A440)[:44], "no sound"),
        (wav_of(np.zeros(700), rate=1), "longer than 600"),
    ],
    ids=["mp3", "pointer", "cut short", "header only", "too long"],
)
def test_a_bad_wav_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=rf"a\.wav.*{cause}"):
        read_wav(data, "a.wav")


def test_a_wav_is_fetched_by_name_and_takes_the_gain():
    voices = [Voice(at=0, text="Hello", wav="lines/a.wav", gain_db=-6)]
    [source] = voice_waves(voices, Executor(), {"lines/a.wav": wav_of(A440)}.__getitem__, "dog.json")
    assert rms(Line(voices[0], 0, 0, source).wave) == pytest.approx(rms(A440) / 2, rel=0.02)
    with pytest.raises(InputError, match=r"dog\.json, voices\[0\]\.wav"):
        voice_waves(voices, Executor(), None, "dog.json")


def test_captions_keep_words_as_text_and_give_way_to_the_next():
    lines = (
        Line(Voice(at=1, text="a <b>\n\n--> & c", actor="A>B"), RATE, 0, np.ones(RATE // 4)),
        Line(Voice(at=1.5, text="There.", tone="soft"), RATE * 3 // 2, 0, np.ones(RATE // 4)),
    )
    assert captions(Track(24, 9 * RATE, (), lines), range(9 * RATE)).decode() == (
        "WEBVTT\n\n00:00:01.000 --> 00:00:01.500\n<v A&gt;B>a &lt;b&gt; --&gt; &amp; c\n\n"
        "00:00:01.500 --> 00:00:02.700\n(softly) There.\n"
    )
