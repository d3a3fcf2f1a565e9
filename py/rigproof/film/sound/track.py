"""Every sound of a film in its place, and their mix. Effects come from the contact list and from nothing else."""

import math
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from rigproof.contacts import Event
from rigproof.draw.framing import Shot, lens_at
from rigproof.errors import InputError
from rigproof.film.sound.effects import effect
from rigproof.film.sound.recording import read_wav
from rigproof.film.sound.speech import speak
from rigproof.film.sound.waves import RATE
from rigproof.maths.arrays import Floats
from rigproof.perform.performance import Performance
from rigproof.perform.score.presentation import Voice

BLOCK = 48 * 1024  # samples mixed at a time: a whole number of AAC frames
KNEE, CEILING = 0.5, 0.79  # of full scale; the 2 dB left over are for AAC's overshoot
WIDEST_PAN = 0.6  # at the edge of the picture; 1 would be one speaker alone
CREAK_S = (0.3, 1.4)  # the shortest and longest that a hinge sounds


@dataclass(frozen=True)
class Contact:
    """Its wave is made when it is wanted, so that a long film does not hold them all."""

    event: Event
    start: int  # sample
    pan: float
    seconds: float  # until the same actor or prop next stops

    @property
    def wave(self) -> Floats:
        event = self.event
        assert event.sound is not None
        return effect(event.sound, event.strength, zlib.crc32(f"{event.frame} {event.node}".encode()), self.seconds)


@dataclass(frozen=True, eq=False)
class Line:
    voice: Voice
    start: int
    pan: float
    source: Floats  # shared by the lines that say the same

    @property
    def wave(self) -> Floats:
        return np.asarray(self.source * 10 ** (self.voice.gain_db / 20))


@dataclass(frozen=True, eq=False)
class Track:
    fps: float
    length: int  # samples
    contacts: tuple[Contact, ...]
    lines: tuple[Line, ...]


def voice_waves(
    voices: Sequence[Voice], executor: Executor, fetch: Callable[[str], bytes] | None, file: str
) -> Iterator[Floats]:
    """Recordings are read at once. Speech is made by the executor, while the caller gets on with other work."""
    recordings = {}
    for number, voice in enumerate(voices):
        if voice.wav and voice.wav not in recordings:
            if fetch is None:
                cause = f'"{voice.wav}" cannot be read, because no folder came with the score'
                raise InputError(file, cause, "Build it from a file, or remove the key.", f"voices[{number}].wav")
            recordings[voice.wav] = read_wav(fetch(voice.wav), f"{file}, {voice.wav}")
    words = [(voice.text, voice.tone, voice.pitch_hz) for voice in voices]
    unrecorded = dict.fromkeys(each for each, voice in zip(words, voices, strict=True) if not voice.wav)
    speech = {each: executor.submit(speak, *each) for each in unrecorded}
    return (
        recordings[voice.wav] if voice.wav else speech[each].result() for each, voice in zip(words, voices, strict=True)
    )


def track_of(performance: Performance, shots: Sequence[Shot], waves: Iterable[Floats]) -> Track:
    """`waves` are those of the score's voices."""
    clip, events = performance.clip, performance.events
    length = sample_of(clip.frames, clip.fps)
    stops = [event for event in events if event.state == "stop"]
    contacts = []
    for event in events:
        if event.sound is not None:
            later = (stop.frame for stop in stops if stop.actor == event.actor and stop.frame > event.frame)
            seconds = min(max((next(later, math.inf) - event.frame) / clip.fps, CREAK_S[0]), CREAK_S[1])
            pan = _pan(shots, event.frame, np.array(event.position))
            contacts.append(Contact(event, sample_of(event.frame, clip.fps), pan, seconds))
    lines = []
    for voice, wave in sorted(zip(performance.score.voices, waves, strict=True), key=lambda pair: pair[0].at):
        start, frame, pan = round(voice.at * RATE), min(int(voice.at * clip.fps), clip.frames - 1), 0.0
        if player := performance.scene.players.get(voice.actor):
            pan = _pan(shots, frame, clip.world(performance.model.skeleton, frame)[player.roles["head"], :3, 3])
        if start < length:
            lines.append(Line(voice, start, pan, wave[: length - start]))
    return Track(clip.fps, length, tuple(contacts), tuple(lines))


def sample_of(frame: int, fps: float) -> int:
    return round(frame * RATE / fps)


def _pan(shots: Sequence[Shot], frame: int, point: Floats) -> float:
    lens = lens_at(shots, frame)
    return round(float(np.clip(2 * lens.project(point)[0] / lens.width - 1, -1, 1)) * WIDEST_PAN, 3)


def placed(wave: Floats, pan: float) -> Floats:
    """(2, samples), left and right, with the same power wherever it is."""
    angle = (pan + 1) * math.pi / 4
    return np.outer((math.cos(angle), math.sin(angle)), wave * math.sqrt(2))


def limited(samples: Floats) -> Floats:
    """Untouched below the knee, and never past the ceiling."""
    loud = np.abs(samples) > KNEE
    over, room = samples[loud], CEILING - KNEE
    samples = samples.copy()
    samples[loud] = np.sign(over) * (KNEE + room * np.tanh((np.abs(over) - KNEE) / room))
    return samples


def mix(track: Track, span: range) -> Iterator[Floats]:
    """These samples of the soundtrack, in (2, n) blocks."""
    sounds: list[Contact | Line] = [*track.contacts, *track.lines]
    waiting = sorted(sounds, key=lambda sound: -sound.start)
    sounding: list[tuple[int, Floats]] = []
    for first in range(span.start, span.stop, BLOCK):
        block = np.zeros((2, min(BLOCK, span.stop - first)))
        end = first + block.shape[1]
        while waiting and waiting[-1].start < end:
            sound = waiting.pop()
            if sound.start + len(wave := sound.wave) > first:
                sounding.append((sound.start, placed(wave, sound.pan)))
        for start, wave in sounding:
            part = wave[:, max(first - start, 0) : end - start]
            block[:, max(start - first, 0) :][:, : part.shape[1]] += part
        sounding = [(start, wave) for start, wave in sounding if start + wave.shape[1] > end]
        yield limited(block)
