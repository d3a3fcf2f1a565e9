"""What is heard in the decoded film: whether each contact sounds on its frame, and how loud things are."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.film.decoding import Heard
from rigproof.film.sound.track import Contact, Line, Track, limited, placed, sample_of
from rigproof.film.sound.waves import RATE, decibels, rms
from rigproof.findings import Finding
from rigproof.maths.arrays import Floats

MAX_LAG_FRAMES = 1
MIN_SOFTER_DB = 6.0
MAX_PEAK_DB = -1.0  # not 0: newer AAC encoders squash a burst that is too loud to -0.45 dB, which hides it
WINDOW = 1 << 15  # samples searched for a contact: about a quarter of a second either way
SIGNATURE = 1 << 13  # of a contact's first samples are looked for
LEVEL_SAMPLES = 512  # over which loudness is measured: 11 ms
AUDIBLE = 0.1  # of its peak: where a sound is taken to begin
STANDS_OUT = 7.5  # times the RMS of the correlation; noise alone reaches about 4.5
LEAST_GAIN = 0.4  # of a sound's own amplitude: less of it is the likeness of another step near by
TAKEN = 240  # samples each side of where another contact is due: 5 ms
DROWNED_DB = 12.0  # a contact this far under everything else need not be found
FORMAT_VERSION = 1

Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Hearing:
    contact: Contact
    lag_s: float | None  # from its frame to where it is heard to begin; None where it is not found
    drowned: bool
    peak_db: float


def hear(contact: Contact, heard: Heard, fps: float, starts: Sequence[int] = ()) -> Hearing:
    """Find a contact's own waveform near its frame, by correlation with the spectrum flattened.

    `starts` are the samples at which the contacts are due, in order. A like sound where another is due is not this one.
    """
    wave, due = contact.wave, sample_of(contact.event.frame, fps)
    lead = (WINDOW - SIGNATURE) // 2
    first = due - lead
    window, part = np.zeros(WINDOW, dtype=np.float32), heard.samples[max(first, 0) : first + WINDOW]
    window[max(-first, 0) :][: len(part)] = part
    signature = wave[: min(SIGNATURE, len(heard.samples) - due)].astype(np.float32)
    own, mixed = np.fft.rfft(signature, WINDOW), np.fft.rfft(_ducked(window, signature))
    floored = np.abs(own) + 0.02 * np.abs(own).max()
    match = np.fft.irfft(mixed * own.conj() / ((np.abs(mixed) + 1e-3) * floored))[: 2 * lead]
    for start in starts[bisect_left(starts, first) : bisect_left(starts, first + 2 * lead)]:
        if start != due:
            match[max(start - first - TAKEN, 0) : start - first + TAKEN] = 0.0
    there = np.fft.rfft(window[match.argmax() :][: len(signature)], WINDOW)
    gain = np.sum((there * own.conj()).real / floored**2) / np.sum(np.abs(own / floored) ** 2)
    found = match.max() > STANDS_OUT * rms(match) and gain > LEAST_GAIN
    begins = int(np.argmax(np.abs(wave) >= AUDIBLE * np.abs(wave).max()))
    drowned = decibels(rms(window[lead:][: len(signature)])) - decibels(rms(signature)) > DROWNED_DB
    lag_s = (int(match.argmax()) - lead + begins) / RATE if found else None
    return Hearing(contact, lag_s, drowned and not found, decibels(float(np.abs(wave).max())))


def _ducked(window: Samples, signature: Samples) -> Samples:
    """With whatever is louder than the sound turned down to it, or a call would hide a step between two words."""
    loudest = _levels(np.pad(signature, (0, -len(signature) % LEVEL_SAMPLES))).max(initial=1e-6)
    gains = loudest / np.maximum(_levels(window), loudest)
    middles = (np.arange(len(gains)) + 0.5) * LEVEL_SAMPLES
    return np.asarray(window * np.interp(np.arange(WINDOW), middles, gains), dtype=np.float32)


def _levels(samples: Samples) -> Samples:
    return np.asarray(np.sqrt(np.mean(samples.reshape(-1, LEVEL_SAMPLES) ** 2, axis=1)))


def check_sync(hearings: Sequence[Hearing], fps: float) -> Finding:
    judged = [hearing for hearing in hearings if not hearing.drowned]
    if not judged:
        why = "Louder sounds cover every contact." if hearings else "No contact in this film makes a sound."
        return Finding.skipped("sound_sync", why)
    worst = max(judged, key=lambda hearing: math.inf if hearing.lag_s is None else abs(hearing.lag_s))
    event, cure = worst.contact.event, "Make the film again; if this stays, the sound and the picture are out of step."
    if worst.lag_s is None:
        lost = sum(hearing.lag_s is None for hearing in judged)
        message = f"{lost} of {len(judged)} contact sounds are not heard within a quarter of a second of their frames."
        return Finding("sound_sync", "fail", message, None, MAX_LAG_FRAMES, "frames", cure, event.frame, event.node)
    message = (
        f"{len(judged)} contact sounds begin within {max(1, math.ceil(abs(worst.lag_s) * 1000))} ms of their frames."
    )
    if drowned := len(hearings) - len(judged):
        message += f" Louder sounds cover {drowned} more."
    lag = round(abs(worst.lag_s) * fps, 3)
    return Finding.at_most(
        "sound_sync", lag, MAX_LAG_FRAMES, message, unit="frames", cure=cure, frame=event.frame, node=event.node
    )


def level_db(line: Line) -> float:
    """RMS of a line as it is placed in the mix, from where it starts to sound to where it ends."""
    stem = limited(placed(line.wave, line.pan))
    loud = np.flatnonzero(np.abs(line.source) >= 0.02 * np.abs(line.source).max())
    return decibels(rms(stem[:, loud[0] : loud[-1] + 1]))


def check_soft_voice(track: Track) -> Finding:
    calls, softs = ([line for line in track.lines if line.voice.tone == tone] for tone in ("call", "soft"))
    if not calls or not softs:
        return Finding.skipped("soft_voice", "The score does not have both a call and a soft voice.")
    loudest = max(softs, key=level_db)
    above = round(level_db(loudest) - min(map(level_db, calls)), 2)
    message = f"The loudest soft line is {abs(above):.1f} dB {'above' if above > 0 else 'below'} the quietest call."
    cure, frame = "Lower the soft line's gain_db, or raise the call's.", int(loudest.voice.at * track.fps)
    return Finding.at_most("soft_voice", above, -MIN_SOFTER_DB, message, unit="dB", cure=cure, frame=frame)


def check_peak(heard: Heard) -> Finding:
    peak = round(decibels(heard.peak), 2)
    message = f"The decoded sound peaks at {peak:.1f} dB; it would clip at 0 dB."
    return Finding.at_most(
        "sound_peak", peak, MAX_PEAK_DB, message, unit="dB", cure="Lower the gain_db of the loudest voice."
    )


def frame_levels_db(heard: Heard, fps: float) -> Floats:
    starts = [sample_of(frame, fps) for frame in range(round(len(heard.samples) * fps / RATE) + 1)]
    pieces = (heard.samples[first:stop].astype(np.float32) for first, stop in pairwise(starts))
    return np.array([decibels(rms(piece)) for piece in pieces])


def levels_json(track: Track, heard: Heard | None, hearings: Sequence[Hearing]) -> dict[str, Any]:
    """What needs the decoded film is null without it."""
    voices = [
        {
            "at_s": line.voice.at,
            "seconds": round(len(line.source) / RATE, 3),
            "actor": line.voice.actor,
            "text": line.voice.text,
            "tone": line.voice.tone,
            "rms_db": round(level_db(line), 2),
        }
        for line in track.lines
    ]
    contacts = [
        {"frame": contact.event.frame, "node": contact.event.node, "sound": contact.event.sound, "pan": contact.pan}
        | {"peak_db": None, "lag_s": None}
        for contact in track.contacts
    ]
    for entry, hearing in zip(contacts, hearings, strict=False):
        entry["peak_db"] = round(hearing.peak_db, 1)
        entry["lag_s"] = None if hearing.lag_s is None else round(hearing.lag_s, 4) + 0.0
    return {
        "version": FORMAT_VERSION,
        "fps": track.fps,
        "sample_rate": RATE,
        "peak_db": round(decibels(heard.peak), 2) if heard else None,
        "voices": voices,
        "contacts": contacts,
        "frame_rms_db": frame_levels_db(heard, track.fps).round(1).tolist() if heard else None,
    }
