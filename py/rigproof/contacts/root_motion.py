"""Clips that are made for games: those that play in place, and those that loop."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rigproof.contacts.soles import HORIZONTAL, TOUCHING, Sole
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.series import median, quantile

IN_PLACE_RANGE = 1.0  # legs: hips that roam less than this may be running in place
SLOWEST_IN_PLACE = 0.15  # legs a second
CLOSED = 0.01  # of a leg: ends that match this well are meant to
CYCLE_GAP, CYCLE_SECONDS = 0.5, 5.0  # a gait in place that is this short, with ends this near, is a loop too

_NAMED_LOOP = re.compile(r"(?<![a-z])(loop|cycle)|Loop|Cycle|LOOP|CYCLE")


@dataclass(frozen=True, eq=False)
class Loop:
    period: int  # frames: one fewer than the clip has where its last frame repeats its first
    advance: Floats  # (3,): how far the body goes in one period
    gaps: Floats  # (joints,): metres between where each is as the clip starts again, and where it should be

    @property
    def gap(self) -> float:
        return float(self.gaps.max())

    def jumps(self, joints: Floats) -> Floats:
        """The gaps. If the last frame does not repeat the first, each joint's usual unevenness is subtracted."""
        if self.period < joints.shape[1] or joints.shape[1] < 6:
            return self.gaps
        uneven = np.sort(lengths(np.diff(joints, 3, axis=1)) / 2, axis=1)
        return np.maximum(self.gaps - uneven[:, int(0.9 * (uneven.shape[1] - 1))], 0.0)

    def wrapped(self, paths: Floats, before: int, after: int, advance: Floats) -> Floats:
        """(points, frames, 3), played on for so many frames each way."""
        laps, frames = np.divmod(np.arange(-before, paths.shape[1] + after), self.period)
        return np.asarray(paths[:, frames] + laps[:, None] * advance)


def in_place_velocity(soles: Sequence[Sole], hips: Floats, is_sure: bool) -> Floats | None:
    """For a clip that plays in place, about the velocity at which its feet would hold still."""
    size, seconds = soles[0].size, (len(hips) - 1) / soles[0].fps
    if np.ptp(hips[:, ::2], axis=0).max() > IN_PLACE_RANGE * size and not is_sure:
        return None
    slides = []
    for sole in soles:
        low = np.minimum(sole.height[1:], sole.height[:-1]) < quantile(sole.height, 0.1) + TOUCHING * size
        slides.append(sole.velocities[0, low] * HORIZONTAL)
    belt = median(np.concatenate(slides))
    speed = float(lengths(belt))
    root_velocity = -belt * size / soles[0].slowed
    if is_sure:
        return root_velocity
    if speed < SLOWEST_IN_PLACE or speed * seconds < 0.3 or any(median(own) @ belt < 0.25 * speed**2 for own in slides):
        return None
    ends = [hips[-1] - hips[0], np.mean([sole.points[0, -1] - sole.points[0, 0] for sole in soles], axis=0)]
    return None if lengths(np.array(ends) * HORIZONTAL).max() > 0.4 * speed * seconds * size else root_velocity


def measure_seam(joints: Floats, hips: Floats) -> Loop:
    """As if it were a loop. The last frame may repeat the first, or be the one before it: the better reading holds."""
    frames = len(hips)
    first, last = (joints[:, ends] - hips[ends] * HORIZONTAL for ends in ([0, 1, 2], [-1, -2, -3]))
    repeated = lengths(last[:, 0] - first[:, 0])
    onward = lengths(first[:, 0] - last[:, 0] - (_first_step(first) - _first_step(last)) / 2)
    gaps, period = (repeated, frames - 1) if repeated.max() <= onward.max() else (onward, frames)
    advance = (hips[-1] - hips[0]) * HORIZONTAL * period / (frames - 1)
    if period == frames:  # the step across the seam is like those beside it, not like the mean
        advance = (hips[-1] - hips[0] + (hips[-1] - hips[-2] + hips[1] - hips[0]) / 2) * HORIZONTAL
    return Loop(period, advance, gaps)


def _first_step(joints: Floats) -> Floats:
    """Of (joints, 3 frames, 3). A glitch in the middle frame is a pop, and says nothing of the seam."""
    step, double = joints[:, 1] - joints[:, 0], joints[:, 2] - joints[:, 0]
    return np.asarray(double / 2 if lengths(step).mean() > 1.5 * lengths(double).mean() else step)


def is_loop(seam: Loop, joints: Floats, name: str, on_the_spot: bool, fps: float, size: float) -> bool:
    cycle = on_the_spot and seam.gap < CYCLE_GAP * size and seam.period < CYCLE_SECONDS * fps
    closed = seam.gap < 4 * CLOSED * size and seam.jumps(joints).max() < CLOSED * size
    return closed or cycle or is_named_loop(name)


def is_named_loop(name: str) -> bool:
    return bool(_NAMED_LOOP.search(name))
