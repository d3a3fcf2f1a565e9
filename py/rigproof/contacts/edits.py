"""A user's edits to the contacts of one clip, which override what is detected."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from rigproof.maths.series import Runs, counts, flags_of, runs_of

Frames = tuple[tuple[int, int], ...]  # stretches, each from its first frame to its last


@dataclass(frozen=True)
class FootEdits:
    plants: Frames | None = None  # in place of those that are found
    add: Frames = ()
    trim: Frames = ()  # the foot is not planted in these
    free: Frames = ()  # it may slide in these

    def applied(self, found: Runs, count: int) -> tuple[Runs, Runs]:
        """The plants that must hold, and those that are free to slide. Plants that only abut stay apart."""
        plants = np.concatenate([found if self.plants is None else _runs(self.plants), _runs(self.add)])
        within = flags_of(np.maximum(2 * plants - (0, 1), 0), 2 * count) & ~_around(self.trim, count)
        free = _around(self.free, count)
        return _whole_frames(within & ~free), _whole_frames(within & free)

    def spared(self, swivels: Runs, plants: Runs, count: int) -> Runs:
        """The swivels that still adjoin a plant, and are neither trimmed nor freed."""
        adjoining = np.isin(swivels[:, 0], plants[:, 1]) | np.isin(swivels[:, 1], plants[:, 0])
        return np.asarray(swivels[adjoining & (counts(flags_of(_runs(self.trim + self.free), count), swivels) == 0)])

    def unmentioned(self, drags: Runs, count: int) -> Runs:
        """The drags that no edit covers."""
        said = flags_of(_runs(self.add + self.trim + self.free), count)
        return np.asarray(drags[counts(said, drags) == 0])


@dataclass(frozen=True)
class Edits:
    ground: float | None = None  # metres
    steps: tuple[float, ...] = ()  # other heights that may be stood on
    loop: bool | None = None
    in_place: bool | None = None
    feet: Mapping[str, FootEdits] = field(default_factory=dict)
    adrift: bool = False  # as a retargeted clip says of itself: it is in the air or in water throughout
    speed: float = 0.0  # likewise: metres a second, if it plays in place


def _runs(stretches: Frames) -> Runs:
    return np.array([(first, last + 1) for first, last in stretches], dtype=np.intp).reshape(-1, 2)


def _around(stretches: Frames, count: int) -> np.ndarray:
    """Over frames and the steps between them in turn."""
    return flags_of(2 * _runs(stretches) - (0, 1), 2 * count)


def _whole_frames(halves: np.ndarray) -> Runs:
    runs = (runs_of(halves) + 1) // 2
    return runs[runs[:, 1] > runs[:, 0]]
