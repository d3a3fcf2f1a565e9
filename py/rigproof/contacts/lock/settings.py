"""What a lock is asked to do, how gently, and the offsets that result."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rigproof.contacts.footwork import MAX_DRIFT, Footwork
from rigproof.maths.arrays import Floats
from rigproof.maths.series import Flags, flags_of, runs_of
from rigproof.rig.rig import Limb

MAX_SHIFT = 0.25  # of a leg: a foot that must move farther is more likely stepping or dragging than sliding
MAX_DROP = 0.2  # of a leg: the farthest that the hips come down
BALL_ONLY = 1e9  # a `pivot_bias` that forces the pivot onto the ball of the foot


class Stretch(NamedTuple):
    """Some frames of one foot, or of none for a role of ""."""

    role: str
    start: int
    stop: int
    why: str = ""

    def meets(self, start: int, stop: int) -> bool:
        return self.start < stop and start < self.stop


Stretches = tuple[Stretch, ...]


def frames_of(stretches: Iterable[Stretch], role: str, count: int) -> Flags:
    return flags_of(np.array([each[1:3] for each in stretches if each.role == role], dtype=np.intp), count)


@dataclass(frozen=True)
class LockSettings:
    """How gently to lock."""

    extension: float = 0.99  # of a leg: the hips come down rather than stretch it more, unless it already was
    drop_seconds: float = 0.2
    ease_seconds: float = 0.3
    carry_seconds: float = 0.15
    pivot_bias: float = 0.3  # legs a second by which heel or tip must be stiller than the ball, to be pinned instead
    settles: bool = True  # the sole is also held at the height of its support


@dataclass(frozen=True)
class Terms:
    """The limits of a lock, and the exceptions that earlier tries have shown to be needed."""

    max_shift: float = MAX_SHIFT  # of a leg
    movable: Container[int] | None = None  # the nodes whose translation the file can animate; None for all
    settings: LockSettings = field(default_factory=LockSettings)  # the one to try first
    keeps_heights: bool = False  # no plant is levelled, raised or lowered
    added: Stretches = ()  # held too, though the input has no plant there
    raised: Stretches = ()  # of a swing, which clears the ground by a little more each time that it is listed
    on_ball: Stretches = ()  # pinned by the ball throughout
    turned: Stretches = ()  # likewise, and the foot may turn on it so that the ankle has a smooth path
    loosened: Stretches = ()  # held only well enough to pass
    skipped: Stretches = ()  # left as they are, each for its `why`

    @property
    def has_exceptions(self) -> bool:
        return any((self.added, self.raised, self.on_ball, self.turned, self.loosened, self.skipped))

    def held(self, work: Footwork, role: str) -> Flags:
        frames = work.clip.frames
        return flags_of(work.feet[role].stances, frames) | frames_of(self.added, role, frames)

    def whole_holds(self, work: Footwork, stretch: Stretch) -> list[Stretch]:
        """Those that it meets, with the other half of one that lies across a loop's seam."""
        holds = runs_of(self.held(work, stretch.role)).tolist()
        own, ends = [each for each in holds if stretch.meets(*each)], holds[:1] + holds[-1:]
        if work.loop and any(end in own for end in ends) and (ends[0][0], ends[1][1]) == (work.start, work.clip.frames):
            own += [end for end in ends if end not in own]
        return [stretch._replace(start=start, stop=stop) for start, stop in own]


@dataclass(frozen=True, eq=False)
class Plan:
    """In metres."""

    shifts: Mapping[Limb, Floats]  # (frames, 3), of each foot
    pelvis: int | None  # the node that lowers the body
    drop: Floats  # (frames,)
    may_drop: Flags  # (frames,): near a plant that fails. Elsewhere the hips keep their height
    leans: Mapping[Limb, Floats]  # (frames, 3), of an ankle about the toes


def can_lock(leg: Limb) -> bool:
    return leg.middle is not None and leg.ankle is not None


def natural_fps(work: Footwork) -> float:
    """The rate by which easings are timed, so that a wrong Frame Time does not change a lock."""
    return work.clip.fps * work.slowed


def sliding(work: Footwork, role: str) -> Flags:
    """The frames of a foot's plants that fail `slide`."""
    foot = work.feet[role]
    return flags_of(foot.plants[foot.drifts > MAX_DRIFT * work.rig.leg_length], work.clip.frames)


def laps(work: Footwork) -> tuple[np.ndarray, slice]:
    """The frames in the order of play, a loop's three times over; and where the clip itself lies among them."""
    count = work.clip.frames - work.start
    if work.loop is None:
        return work.start + np.arange(count), slice(0, count)
    period = work.loop.period
    return work.start + np.arange(2 * period + count) % period, slice(period, period + count)


def in_clip(work: Footwork, values: Floats) -> Floats:
    """From values over the `laps`: zero in a T-pose, and the same at both ends of a loop that repeats a frame."""
    values = values[laps(work)[1]]
    if work.loop is not None and work.loop.period < len(values):
        values = values - np.multiply.outer(np.linspace(-0.5, 0.5, len(values)), values[-1] - values[0])
    return np.concatenate([np.zeros((work.start, *values.shape[1:])), values])
