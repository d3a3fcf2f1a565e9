"""What each kind of contact sounds like. No two are the same, and each begins at its first sample."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from rigproof.contacts.events import Sound
from rigproof.film.sound.touches import chew, rustle, sniff
from rigproof.film.sound.waves import RATE, band_noise, clock, struck
from rigproof.maths.arrays import Floats

BOARD_MODES = ((1.0, 1.0), (1.83, 0.55), (2.9, 0.35), (4.6, 0.18))  # frequency ratio and strength
FADE_S = 0.02


def effect(sound: Sound, strength: float, seed: int, seconds: float) -> Floats:
    """`strength` runs from 0 to 1. A hinge creaks for `seconds`; the others have lengths of their own."""
    random = np.random.default_rng(seed)
    make, peak = (lambda random: _hinge(random, seconds), 0.13) if sound == "hinge" else _RECIPES[sound]
    wave = make(random)
    fade = np.minimum(np.arange(len(wave), 0, -1) / (FADE_S * RATE), 1)
    return np.asarray(wave * fade * (peak * (0.3 + 0.7 * strength) / np.abs(wave).max()))


def _knock(random: Generator, times: Floats, pitch_hz: float, decay_s: float, start_s: float = 0.0) -> Floats:
    """A wooden board, whose higher modes die sooner."""
    pitches = pitch_hz * random.uniform(0.85, 1.15, len(BOARD_MODES))
    modes = [
        gain * np.sin(2 * np.pi * pitch * ratio * (times - start_s)) * struck(times, decay_s / ratio**0.6, start_s)
        for pitch, (ratio, gain) in zip(pitches, BOARD_MODES, strict=True)
    ]
    return np.asarray(np.sum(modes, axis=0))


def _burst(random: Generator, times: Floats, centre_hz: float, decay_s: float, start_s: float = 0.0) -> Floats:
    return band_noise(random, len(times), centre_hz, 1.8) * struck(times, decay_s, start_s)


def _paw(random: Generator) -> Floats:
    times = clock(0.14)
    tick = _burst(random, times, 3600, 0.004, random.uniform(0.008, 0.02))
    return _knock(random, times, 150, 0.022) + 0.4 * _burst(random, times, 900, 0.016) + 0.25 * tick


def _claws(random: Generator) -> Floats:
    times = clock(0.17)
    starts = np.cumsum([0, *random.uniform(0.008, 0.026, 4)])
    ticks = sum(struck(times, 0.003, start, 0.0003) * 0.8**number for number, start in enumerate(starts))
    scrape = band_noise(random, len(times), 3800, 1.5) * (ticks + 0.16 * struck(times, 0.05, 0, 0.01))
    return np.asarray(scrape + 0.8 * _knock(random, times, 170, 0.02))


def _shoe(random: Generator) -> Floats:
    times = clock(0.26)
    heel = _knock(random, times, 105, 0.05) + 0.35 * _burst(random, times, 1400, 0.012)
    return heel + 0.35 * _knock(random, times, 150, 0.03, 0.06) + 0.1 * _burst(random, times, 2400, 0.03, 0.06)


def _pat(random: Generator) -> Floats:
    times = clock(0.15)
    return _burst(random, times, 1300, 0.014) + 0.9 * _burst(random, times, 260, 0.028)


def _hand(random: Generator) -> Floats:
    times = clock(0.16)
    return _knock(random, times, 210, 0.025) + 0.5 * _burst(random, times, 1100, 0.012)


def _stop(random: Generator) -> Floats:
    times = clock(0.6)
    rattle = _burst(random, times, 2600, 0.02, 0.045) + 0.5 * _burst(random, times, 2900, 0.02, 0.11)
    return _knock(random, times, 78, 0.13) + 0.45 * _burst(random, times, 800, 0.018) + 0.08 * rattle


def _body(random: Generator) -> Floats:
    times = clock(0.45)
    rustle = band_noise(random, len(times), 1700, 2.2) * struck(times, 0.11, 0, 0.015)
    return _knock(random, times, 82, 0.07) + 0.5 * _burst(random, times, 240, 0.05) + 0.14 * rustle


def _grasp(random: Generator) -> Floats:
    times = clock(0.12)
    return _burst(random, times, 2100, 0.012) + 0.5 * _knock(random, times, 330, 0.012)


def _set_down(random: Generator) -> Floats:
    """One edge lands, and then the other."""
    times = clock(0.25)
    first = _knock(random, times, 420, 0.03) + 0.4 * _burst(random, times, 2400, 0.006)
    return first + 0.4 * _knock(random, times, 470, 0.02, random.uniform(0.02, 0.035))


def _bounce(random: Generator) -> Floats:
    times = clock(0.22)
    ring = np.sin(2 * np.pi * random.uniform(170, 200) * times) * struck(times, 0.045, 0)
    return np.asarray(ring + 0.35 * _burst(random, times, 900, 0.008))


def _seat(random: Generator) -> Floats:
    """Cloth on a board, which creaks as it takes the weight."""
    wave, creak = _body(random), _hinge(random, 0.3)
    wave[: len(creak)] += 0.25 * np.abs(wave).max() * creak / np.abs(creak).max()
    return wave


def _sigh(random: Generator) -> Floats:
    """Breath through the nose, falling as it runs out."""
    times = clock(1.5)
    high, low = band_noise(random, len(times), 1900, 1.5), band_noise(random, len(times), 650, 1.3)
    groan = np.sin(2 * np.pi * (150 * times - 16 * times**2)) * struck(times, 0.3, 0.1, 0.15)
    return np.asarray(
        (high * np.exp(-times / 0.7) + low) * np.sqrt(np.minimum(times / 0.12, 1)) * (1 - times / 1.5) ** 1.6
        + 0.7 * groan
    )


def _hinge(random: Generator, seconds: float) -> Floats:
    """Stick and slip: a train of clicks whose rate rises and falls, ringing in the iron."""
    times = clock(seconds)
    along = times / seconds
    wander = np.interp(along, np.linspace(0, 1, 9), random.uniform(0.85, 1.15, 9))
    rate_hz = (70 + 230 * np.sin(np.pi * along**0.6)) * wander
    slips = np.diff(np.floor(np.cumsum(rate_hz) / RATE), prepend=-1) * random.uniform(0.6, 1, len(times))
    ring = clock(0.012)
    modes = ((760, 1.0), (1490, 0.8), (2350, 0.5), (3900, 0.2))
    iron = sum(gain * np.sin(2 * np.pi * hertz * ring) for hertz, gain in modes) * np.exp(-ring / 0.003)
    return np.convolve(slips, iron)[: len(times)] * (1 - along) ** 0.7


_RECIPES: dict[Sound, tuple[Callable[[Generator], Floats], float]] = {  # and the peak of each at full strength
    "paw": (_paw, 0.17),
    "claws": (_claws, 0.26),
    "shoe": (_shoe, 0.32),
    "pat": (_pat, 0.36),
    "hand": (_hand, 0.20),
    "stop": (_stop, 0.50),
    "body": (_body, 0.30),
    "grasp": (_grasp, 0.16),
    "knock": (_set_down, 0.36),
    "bounce": (_bounce, 0.36),
    "seat": (_seat, 0.28),
    "sigh": (_sigh, 0.12),
    "sniff": (sniff, 0.12),
    "chew": (chew, 0.18),
    "rustle": (rustle, 0.1),
}
