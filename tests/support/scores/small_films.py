"""Short scores for the film's tests, and ways to spoil a film that has been made."""

import io
import json
import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from rigproof.draw.framing import shots_of
from rigproof.film import make_film
from rigproof.film.encoding import encode_segment, encode_sound, join
from rigproof.film.proofs.run import prove_film
from rigproof.film.segments import pictures_of, segments_of
from rigproof.film.sound.speech import speak
from rigproof.film.sound.track import mix, track_of
from rigproof.perform.recording import record
from rigproof.perform.validation import read_score

STROLL = {
    "seconds": 6,
    "actors": {"dog": {"body": "dog"}},
    "choices": [
        {"at": 0.8, "do": "carry", "head": -1, "over": 0.3},
        {"at": 1.5, "do": "walk", "to": [0.6, 0], "until": 3},
        {"at": 3.5, "do": "carry", "head": 0.8, "over": 0.4},
        {"at": 4.7, "do": "crouch", "over": 0.4},
    ],
    "picture": {"width": 480, "height": 270},
    "voices": [{"at": 0.2, "text": "Come here!", "tone": "call"}, {"at": 4, "text": "Stay.", "tone": "soft"}],
    "cues": [
        {"at": 0.8, "actor": "dog", "label": "cowers", "shows": "head_lowers"},
        {"at": 1.5, "actor": "dog", "label": "creeps", "shows": "body_travels", "head_low_until": 3.2},
        {"at": 3.5, "actor": "dog", "label": "looks up", "shows": "head_rises"},
        {"at": 4.7, "actor": "dog", "label": "ducks", "shows": "body_lowers"},
    ],
}
BLINK = {"seconds": 0.5, "actors": {"dog": {"body": "dog"}}, "picture": {"width": 96, "height": 64}}


def score_of(keys, **changes):
    return read_score(json.dumps(keys | changes).encode(), "test.json")


def filmed(score, folder, **options):
    with ThreadPoolExecutor(1) as executor:
        return make_film(score, folder, executor=executor, **options)


def wav_of(samples, rate=22050, width=2):
    """Of (n,) or (n, channels) samples."""
    samples = np.asarray(samples).reshape(len(samples), -1)
    whole = np.round(samples * (2 ** (8 * width - 1) - 1)).astype("<i4") + (128 if width == 1 else 0)
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((samples.shape[1], width, rate, 0, "NONE", ""))
        file.writeframes(whole.reshape(-1, 1).view(np.uint8)[:, :width].tobytes())
    return data.getvalue()


class Rushes:
    """A score's pictures and sound before they are encoded."""

    def __init__(self, score):
        self.performance = record(score)
        self.shots = shots_of(self.performance)
        waves = [speak(voice.text, voice.tone, voice.pitch_hz) for voice in score.voices]
        self.track = track_of(self.performance, self.shots, waves)
        segments = segments_of(self.performance, self.shots, range(score.frames), draft=False)
        self.pictures = [planes for segment in segments for planes in pictures_of(segment)]
        self.sound = np.hstack(list(mix(self.track, range(self.track.length))))

    def findings(self, folder, pictures=None, sound=None):
        """By id, of a film that was made of other pictures or another sound than it should have been."""
        lens, film = self.shots[0].lens, folder / "film.mp4"
        segment = encode_segment(pictures or self.pictures, lens.width, lens.height, self.performance.score.fps)
        join(film, [segment], lambda: encode_sound([self.sound if sound is None else sound]))
        with ThreadPoolExecutor(1) as executor:
            findings = prove_film(
                executor, film.read_bytes(), self.performance, self.shots, self.track, "test"
            ).findings
        return {name: [each for each in findings if each.id == name] for name in {each.id for each in findings}}
