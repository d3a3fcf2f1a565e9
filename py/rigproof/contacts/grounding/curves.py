"""Corrections as curves in time. On a loop each one is made over three laps, so that it closes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.contacts.lock.blend import aloft, eased, envelope
from rigproof.maths.arrays import Floats
from rigproof.maths.series import Flags, runs_of, smoothed

EASE_SECONDS = 0.25  # in which a correction dies away beside its contact
CARRY_SECONDS = 0.08  # and in which its speed does
SMOOTH_SECONDS = 0.05  # each way


@dataclass(frozen=True, eq=False)
class Curves:
    frames: int
    fps: float  # at which the motion looks natural
    period: int | None  # frames, of a closed loop

    @cached_property
    def _played(self) -> NDArray[np.intp] | slice:
        return np.arange(-self.period, self.frames + self.period) % self.period if self.period else slice(None)

    def _over(self, curve: Callable[..., Floats], *series: NDArray[Any]) -> Floats:
        return curve(*(each[self._played] for each in series))[self.period or 0 :][: self.frames]

    def _radius(self, seconds: float) -> int:
        return max(round(seconds * self.fps), 1)

    def closed(self, flags: Flags) -> Flags:
        """Where a loop's last frame repeats its first, what holds in one holds in both."""
        flags = flags.copy()
        if self.period == self.frames - 1:
            flags[[0, -1]] = flags[0] | flags[-1]
        return flags

    def smooth(self, values: Floats, seconds: float = SMOOTH_SECONDS) -> Floats:
        radius = self._radius(seconds / 2)
        return self._over(lambda each: smoothed(smoothed(each, radius), radius), values)

    def above(self, values: Floats, seconds: float = SMOOTH_SECONDS) -> Floats:
        """A smooth curve that is nowhere below the values, nor below zero."""
        if values.max() <= 0:
            return np.zeros(self.frames)
        return self._over(lambda each: envelope(np.maximum(each, 0.0), self._radius(seconds)), values)

    def around(self, flags: Flags, seconds: float = SMOOTH_SECONDS) -> Floats:
        """1 where they are set, and easing to 0 beside them."""
        return self.above(flags.astype(np.float64), seconds)

    def apart(self, flags: Flags, seconds: float) -> Floats:
        """0 where they are set, and easing to 1 away from them."""
        return self._over(lambda each: aloft(each, self._radius(seconds)), flags)

    def eased(self, values: Floats, given: Flags, carry_seconds: float = CARRY_SECONDS) -> Floats:
        """(frames, axes) that count only where `given`, carried across short gaps and to nothing in long ones."""

        def curve(values: Floats, given: Flags) -> Floats:
            return eased(values * given[:, None], runs_of(given), self.fps, EASE_SECONDS, carry_seconds)

        return self._over(curve, values, given)

    def bridged(self, values: Floats, given: Flags) -> Floats:
        """(frames,) that count only where `given`, joined by straight lines."""

        def curve(values: Floats, given: Flags) -> Floats:
            return np.asarray(np.interp(np.arange(len(values)), np.flatnonzero(given), values[given]))

        return self._over(curve, values, given) if given.any() else np.zeros(self.frames)

    def cancelling(self, slips: Floats, held: Flags, costs: Floats) -> Floats:
        """(frames, axes): offsets that undo each step's slip, (frames - 1, axes), while a part is held.

        They are least in the frames with the highest `costs`.
        """
        slips = np.concatenate([slips, np.zeros_like(slips[:1])]) if len(slips) else np.zeros((1, slips.shape[1]))
        if self.period and held.all():
            slips = slips - slips[: self.period].mean(axis=0)  # it must end where it began

        def curve(slips: Floats, held: Flags, costs: Floats) -> Floats:
            offsets = slips - slips.cumsum(axis=0)
            for start, stop in runs_of(held).tolist():
                own = offsets[start:stop]
                own -= costs[start:stop] @ own / costs[start:stop].sum()
            return eased(offsets * held[:, None], runs_of(held), self.fps, EASE_SECONDS, CARRY_SECONDS)

        return self._over(curve, slips, held, costs)
