"""The stretch of a clip that loops best: one whole cycle of its steps, or where it has none, most of its motion."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rigproof.contacts.footwork import Footwork
from rigproof.contacts.soles import HORIZONTAL
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.series import Flags, flags_of

CYCLE_SECONDS = (0.2, 4.0)  # from a sprinting cat's to a slow creep
PACE_SECONDS = 0.05  # two frames are alike if their poses are, and also the poses this much later
MOST_OF_IT = 0.5  # of all the motion, which a loop without steps must hold
MAX_GAP = 0.3  # of a leg: ends that differ by more cannot be blended unseen
MAX_TRIED = 400  # starts, and lengths, of a loop without steps

Indices = np.ndarray


@dataclass(frozen=True)
class Cycle:
    """Its last frame is the one that should repeat its first."""

    first: int
    last: int
    gap: float  # between the poses of those two, as a fraction of the body's size
    has_steps: bool = False


class Poses:
    """Each frame's pose about the body's middle, in units of its size."""

    def __init__(self, joints: Floats, middle: Floats, size: float, fps: float) -> None:
        self.fps, self.count = fps, len(middle)
        self._joints = (joints - middle * HORIZONTAL).swapaxes(0, 1) / size
        pace = np.gradient(joints.swapaxes(0, 1), axis=0) * (PACE_SECONDS * fps / size)
        self._features = np.concatenate([self._joints, pace], axis=1).reshape(self.count, -1)
        self.motion = np.cumsum(np.append(0.0, lengths(np.diff(self._joints.reshape(self.count, -1), axis=0))))

    def gap(self, first: int, last: int) -> float:
        return float(lengths(self._joints[last] - self._joints[first]).max())

    def best(self, periods: Iterable[int], starts_of: Callable[[int], Indices]) -> Cycle | None:
        """The one whose ends differ least, against how much it moves between them."""
        found = []
        for period in periods:
            if len(starts := starts_of(period)):
                apart = lengths(self._features[starts + period] - self._features[starts])
                costs = (apart + 1e-6) / (self.motion[starts + period] - self.motion[starts] + 1e-9)
                found.append((float(costs.min()), int(starts[costs.argmin()]), period))
        if not found:
            return None
        _, first, period = min(found)
        return Cycle(first, first + period, self.gap(first, first + period))


def poses_of(works: Sequence[Footwork]) -> Poses:
    """Of every body in the clip, about the first one's hips."""
    lead, joints = works[0], np.concatenate([work.paths for work in works])
    return Poses(joints, lead.hips, lead.rig.leg_length, lead.clip.fps * lead.slowed)


def step_cycle(poses: Poses, work: Footwork) -> Cycle | None:
    """Each foot that steps lands once in it, and the same feet are down at both its ends."""
    down: Flags = np.array([flags_of(foot.contacts, poses.count) for foot in work.feet.values()])
    landings = np.cumsum(np.diff(down, axis=1, prepend=down[:, :1]) & down, axis=1)
    landings = landings[landings[:, -1] > 0]

    def starts_of(period: int) -> Indices:
        once: Flags = (landings[:, period:] - landings[:, :-period] == 1).all(axis=0)
        return np.flatnonzero(once & (down[:, period:] == down[:, :-period]).all(axis=0))

    shortest, longest = (round(seconds * poses.fps) for seconds in CYCLE_SECONDS)
    found = poses.best(range(max(shortest, 3), min(longest, poses.count)), starts_of) if len(landings) else None
    return found and Cycle(found.first, found.last, found.gap, has_steps=True)


def pose_cycle(poses: Poses) -> Cycle:
    stride, motion = poses.count // MAX_TRIED + 1, poses.motion

    def starts_of(period: int) -> Indices:
        starts = np.arange(0, poses.count - period, stride)
        return np.asarray(starts[motion[starts + period] - motion[starts] >= MOST_OF_IT * motion[-1]])

    periods = range(poses.count - 1, max(poses.count // 4, 2), -stride)
    return (motion[-1] > 0 and poses.best(periods, starts_of)) or Cycle(0, poses.count - 1, poses.gap(0, -1))
