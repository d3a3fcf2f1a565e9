"""The search for a lock that does no harm: by gentler manners, by calming them, and last by leaving plants alone."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np

from rigproof.contacts.calming import calmed
from rigproof.contacts.faults import MAX_DRIFT
from rigproof.contacts.footwork import Footwork
from rigproof.contacts.lock_proofs import DRIFT_LEFT, JOLT, TOO_FAR, drift_left, harms, twists
from rigproof.contacts.locking import BALL_ONLY, Manner, Plan, Spared, lock_clip, plan_lock
from rigproof.model import Clip

# Tried in turn until one keeps every promise.
MANNERS = (
    Manner(),
    Manner(carry_seconds=0.06, reluctance=BALL_ONLY),
    Manner(extension=0.97, drop_seconds=0.4, reluctance=BALL_ONLY),
    Manner(carry_seconds=0.0, ease_seconds=0.2, settles=False),
    Manner(extension=0.96, drop_seconds=1e9, carry_seconds=0.1, reluctance=BALL_ONLY, settles=False),
    Manner(extension=0.9, drop_seconds=1e9, ease_seconds=0.5, reluctance=BALL_ONLY, settles=False),
)
CALMED_MANNERS = 3
FULL_ROUNDS = 3  # of sparing plants, after which only the best manner is tried again
MAX_ROUNDS = 12  # after which the whole clip is left alone
NEAR_SECONDS = 0.3  # a harm this near to a plant of its own leg is blamed on that plant


@dataclass(frozen=True, eq=False)
class _Try:
    manner: Manner
    plan: Plan
    clip: Clip
    harms: list[Spared]  # where they are, which need not be in a plant
    unheld: list[Spared]  # plants that it moves, and that slide on much as they did
    sliding: int  # plants that still fail, and one more for a mean drift that does
    drift: float

    @property
    def badness(self) -> tuple[int, int, int, float]:
        return len(self.unheld), len(self.harms), self.sliding, self.drift


def best_lock(work: Footwork, movable: Container[int] | None) -> tuple[Clip, tuple[Spared, ...]]:
    """The locked clip, and the plants that were left alone. `movable` is as for `plan_lock`."""
    spared: tuple[Spared, ...] = ()
    manners: tuple[Manner, ...] = MANNERS
    for done in range(1, MAX_ROUNDS + 1):
        best = _nearest(work, movable, manners, spared)
        if not best.unheld and not best.harms:
            return best.clip, spared
        why = (best.unheld or best.harms)[0].why
        more = tuple(part for each in best.unheld or _blamed(work, best) for part in _whole_stance(work, each))
        if not more:
            break
        spared, manners = spared + more, MANNERS if done < FULL_ROUNDS else (best.manner,)
    return work.clip, (*spared, *(Spared(role, 0, work.clip.frames, why) for role in work.feet))


def _nearest(
    work: Footwork, movable: Container[int] | None, manners: tuple[Manner, ...], spared: tuple[Spared, ...]
) -> _Try:
    """By the first manner that leaves nothing to mend; or else by the one that comes nearest."""
    left, best = sum(len(_within(work, role, spared)) for role in work.feet), None
    for tried in _tries(work, movable, manners, spared):
        best = min(best or tried, tried, key=lambda each: each.badness)
        if not best.unheld and not best.harms and best.sliding <= left + bool(left):
            break
    assert best is not None
    return best


def _tries(
    work: Footwork, movable: Container[int] | None, manners: tuple[Manner, ...], spared: tuple[Spared, ...]
) -> Iterator[_Try]:
    """Each manner; then calmed, the first few whose only fault is a jolt."""
    jolted = []
    for manner in manners:
        yield (tried := _tried(work, manner, plan_lock(work, manner, spared, movable), spared))
        if not tried.unheld and {harm.why for harm in tried.harms} == {JOLT}:
            jolted.append((manner, tried.plan))
    for manner, plan in jolted[:CALMED_MANNERS]:
        yield _tried(work, manner, calmed(work, plan), spared)


def _whole_stance(work: Footwork, plant: Spared) -> list[Spared]:
    """With what swivels join to it, and its other half across a loop's seam."""
    stances = work.feet[plant.role].stances.tolist()
    own, ends = [each for each in stances if plant.meets(*each)], [stances[0], stances[-1]]
    if work.loop and (ends[0][0], ends[1][1]) == (work.start, work.clip.frames) and any(end in own for end in ends):
        own += ends
    return [Spared(plant.role, start, stop, plant.why) for start, stop in own]


def _within(work: Footwork, role: str, spared: tuple[Spared, ...]) -> list[int]:
    """Which of a foot's plants are spared."""
    plants, own = work.feet[role].plants.tolist(), [each for each in spared if each.role == role]
    return [index for index, plant in enumerate(plants) if any(each.meets(*plant) for each in own)]


def _tried(work: Footwork, manner: Manner, plan: Plan, spared: tuple[Spared, ...]) -> _Try:
    clip, limit = lock_clip(work, plan), MAX_DRIFT * work.figure.size
    after, unheld = work.replayed(work.figure, clip), []
    for leg in plan.shifts:
        was, now, left = work.feet[leg.role], after.feet[leg.role], _within(work, leg.role, spared)
        for index in np.flatnonzero(now.drifts > np.maximum(limit, DRIFT_LEFT * was.drifts)).tolist():
            start, stop = was.plants[index].tolist()
            if index not in left and not (twists(now.sole, start, stop) and now.drifts[index] <= was.drifts[index]):
                unheld.append(Spared(leg.role, start, stop, TOO_FAR))
    sliding = int((after.drifts > limit).sum()) + (drift_left(work, after).status == "fail")
    found = [] if clip is work.clip else [*harms(work, after)]
    return _Try(manner, plan, clip, found, unheld, sliding, float(after.drifts.sum()))


def _blamed(work: Footwork, best: _Try) -> Iterator[Spared]:
    """For each harm the plant of its own leg that is near, or else the nearest that is moved at all."""
    moved = [
        (leg.role, start, stop, float(np.abs(shift[start:stop]).max()))
        for leg, shift in best.plan.shifts.items()
        for start, stop in work.feet[leg.role].stances.tolist()
        if shift[start:stop].any()
    ]
    if not moved:
        return
    roles, starts, stops, shifts = map(np.array, zip(*moved, strict=True))
    laps = np.array([-1, 0, 1])[:, None] * (work.loop.period if work.loop else 0)
    for harm in best.harms:
        gaps = np.maximum(np.maximum(starts + laps - harm.stop, harm.start - stops - laps), 0).min(axis=0)
        own = (roles == harm.role) & (gaps <= NEAR_SECONDS * work.clip.fps)
        role, start, stop, _ = moved[np.lexsort((-shifts, gaps, ~own))[0]]
        yield Spared(role, start, stop, harm.why)
