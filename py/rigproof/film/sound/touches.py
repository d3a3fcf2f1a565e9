"""The sounds of a nose, a mouth and a stroking hand. Each begins at its first sample."""

import numpy as np
from numpy.random import Generator

from rigproof.film.sound.waves import band_noise, clock, struck
from rigproof.maths.arrays import Floats


def sniff(random: Generator) -> Floats:
    """Three quick breaths in."""
    times = clock(0.36)
    starts = np.cumsum([0, *random.uniform(0.09, 0.12, 2)])
    breaths = sum(struck(times, 0.025, start, 0.008) for start in starts)
    return np.asarray(band_noise(random, len(times), 2900, 1.3) * breaths)


def chew(random: Generator) -> Floats:
    """A crunch, over the thud of the jaws."""
    times = clock(0.25)
    starts = np.cumsum([0, *random.uniform(0.012, 0.035, 5)])
    cracks = sum(struck(times, 0.006, start, 0.0005) * 0.8**number for number, start in enumerate(starts))
    thud = band_noise(random, len(times), 280, 1.5) * struck(times, 0.04)
    return np.asarray(band_noise(random, len(times), 1900, 1.8) * cracks + 0.6 * thud)


def rustle(random: Generator) -> Floats:
    """A hand that lands on fur or cloth, and slides."""
    times = clock(0.5)
    return np.asarray(
        band_noise(random, len(times), 2200, 2.4) * (struck(times, 0.02) + 0.6 * struck(times, 0.16, 0, 0.04))
    )
