"""The search for a lock that keeps its promises: by gentler settings, pop smoothing, a looser hold, or none."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from rigproof.contacts.footwork import MAX_DRIFT, Footwork
from rigproof.contacts.lock.plan import lock_clip, plan_lock
from rigproof.contacts.lock.proofs import (
    DRIFT_LEFT,
    OVER_SHIFT,
    SPIKE,
    TOO_FAR,
    drift_left,
    harms,
    new_pops,
    twists,
    why_unheld,
)
from rigproof.contacts.lock.settings import (
    BALL_ONLY,
    LockSettings,
    Plan,
    Stretch,
    Terms,
    frames_of,
    natural_fps,
    sliding,
)
from rigproof.contacts.lock.smooth_pops import smooth_pops
from rigproof.contacts.soles import JITTER_SECONDS
from rigproof.maths.series import counts, runs_of
from rigproof.model import Clip

# Tried in turn until one keeps every promise.
SETTINGS_TO_TRY = (
    LockSettings(),
    LockSettings(carry_seconds=0.06, pivot_bias=BALL_ONLY),
    LockSettings(extension=0.97, drop_seconds=0.4, pivot_bias=BALL_ONLY),
    LockSettings(carry_seconds=0.0, ease_seconds=0.2, settles=False),
    LockSettings(extension=0.96, drop_seconds=1e9, carry_seconds=0.1, pivot_bias=BALL_ONLY, settles=False),
    LockSettings(extension=0.9, drop_seconds=1e9, ease_seconds=0.5, pivot_bias=BALL_ONLY, settles=False),
)
SMOOTHED_SETTINGS = 3  # how many of those also get pop smoothing; one, once there are exceptions
FULL_ROUNDS = 4  # of exceptions, after which only the best settings are tried again
MAX_ROUNDS = 16  # after which the whole clip is left alone
NEAR_SECONDS = 0.3  # a harm this near to a plant of its own leg is blamed on that plant
TWISTS = "its ball is held, but the foot twists on it"
# By what is wrong with a plant: the lists of `Terms` that it joins in turn.
EXCEPTIONS = {SPIKE: ("turned", "loosened"), TWISTS: ("on_ball", "added"), TOO_FAR: (), OVER_SHIFT: ()}


@dataclass(frozen=True, eq=False)
class Lock:
    """A clip as locked on some terms, and what is still wrong with it over the input's plants."""

    terms: Terms
    plan: Plan
    clip: Clip
    harms: list[Stretch]  # where they are, which need not be in a plant
    unheld: list[Stretch]  # plants that it moves, and that slide on much as they did
    sliding: int  # plants that are not skipped and still fail, and one more for a mean drift that does
    drift: float

    @property
    def badness(self) -> tuple[int, int, int, float]:
        return len(self.unheld), len(self.harms), self.sliding, self.drift


def best_lock(work: Footwork, terms: Terms) -> Lock:
    """A lock that makes nothing worse. Its terms are those given, plus the exceptions that it needed."""
    for done in range(MAX_ROUNDS):
        best = _nearest(work, terms, SETTINGS_TO_TRY if done < FULL_ROUNDS else ())
        if not best.unheld and not best.harms:
            return best
        terms = _yielding(work, best.terms, best.unheld or blamed(work, best, best.harms))
        if terms == best.terms:
            break
    return no_lock(work, terms, (best.unheld or best.harms)[0].why)


def no_lock(work: Footwork, terms: Terms, why: str) -> Lock:
    everything = tuple(Stretch(role, 0, work.clip.frames, why) for role in work.feet)
    terms = replace(terms, skipped=terms.skipped + everything, raised=())
    return _tried(work, terms, plan_lock(work, terms))


def blamed(work: Footwork, lock: Lock, places: Iterable[Stretch]) -> list[Stretch]:
    """For each place the hold of its own leg that is near, or else the nearest that is moved at all."""
    moved = [
        (leg.role, start, stop, float(np.abs(shift[start:stop]).max()))
        for leg, shift in lock.plan.shifts.items()
        for start, stop in runs_of(lock.terms.held(work, leg.role)).tolist()
        if shift[start:stop].any() and not frames_of(lock.terms.skipped, leg.role, stop)[start:].any()
    ]
    if not moved:
        return []
    roles, starts, stops, shifts = map(np.array, zip(*moved, strict=True))
    laps, found = np.array([-1, 0, 1])[:, None] * (work.loop.period if work.loop else 0), {}
    for place in places:
        gaps = np.maximum(np.maximum(starts + laps - place.stop, place.start - stops - laps), 0).min(axis=0)
        own = (roles == place.role) & (gaps <= NEAR_SECONDS * natural_fps(work))
        role, start, stop, _ = moved[np.lexsort((-shifts, gaps, ~own))[0]]
        found[role, start] = Stretch(role, start, stop, place.why)
    return list(found.values())


def _yielding(work: Footwork, terms: Terms, plants: Iterable[Stretch]) -> Terms:
    """The next exception for each of these plants. The last is to leave it alone, and the only one where it passes."""
    given, count, margin = terms, work.clip.frames, round(JITTER_SECONDS * natural_fps(work))
    for plant in plants:
        holds = terms.whole_holds(work, plant)
        own = frames_of(holds, plant.role, count)
        kinds = EXCEPTIONS.get(plant.why, ("loosened",)) if (sliding(work, plant.role) & own).any() else ()
        kind = next(
            (each for each in kinds if not frames_of(getattr(given, each), plant.role, count)[own].any()), "skipped"
        )
        if kind == "added":  # the measure smooths over a plant's ends, so it can take a jump beside one for a roll
            holds = [
                each._replace(start=max(each.start - margin, work.start), stop=each.stop + margin) for each in holds
            ]
        terms = replace(terms, **{kind: (*getattr(terms, kind), *holds)})  # type: ignore[arg-type]
    return terms


def _nearest(work: Footwork, terms: Terms, others: tuple[LockSettings, ...]) -> Lock:
    """The lock from the first settings that leave no fault, or else from those that come nearest."""
    best = None
    for tried in _tries(work, [replace(terms, settings=each) for each in dict.fromkeys((terms.settings, *others))]):
        best = min(best or tried, tried, key=lambda each: each.badness)
        if not best.unheld and not best.harms and best.sliding <= bool(terms.skipped or terms.loosened):
            break
    assert best is not None
    return best


def _tries(work: Footwork, options: Iterable[Terms]) -> Iterator[Lock]:
    """Each option; then with their pops smoothed, the first few whose only fault is an acceleration spike."""
    spiked = []
    for terms in options:
        yield (tried := _tried(work, terms, plan_lock(work, terms)))
        if not tried.unheld and {harm.why for harm in tried.harms} == {SPIKE}:
            spiked.append(tried)
    for each in spiked[: 1 if spiked and spiked[0].terms.has_exceptions else SMOOTHED_SETTINGS]:
        pops = new_pops(work, work.replayed(work.rig, each.clip))
        yield _tried(work, each.terms, smooth_pops(work, each.plan, each.terms, pops))


def _tried(work: Footwork, terms: Terms, plan: Plan) -> Lock:
    clip, limit = lock_clip(work, plan), MAX_DRIFT * work.rig.leg_length
    after, unheld = work.replayed(work.rig, clip), []
    failing = int(drift_left(work, after).status in ("fail", "warn"))
    for leg in plan.shifts:
        was, now = work.feet[leg.role], after.feet[leg.role]
        skipped = counts(frames_of(terms.skipped, leg.role, clip.frames), was.plants) > 0
        for index in np.flatnonzero((now.drifts > limit) & ~skipped).tolist():
            plant, failing = Stretch(leg.role, *was.plants[index].tolist()), failing + 1
            if twists(now.sole, plant.start, plant.stop):
                unheld.append(plant._replace(why=TWISTS))
            elif now.drifts[index] > DRIFT_LEFT * was.drifts[index]:
                unheld.append(plant._replace(why=why_unheld(work, plant, terms)))
    found = [] if clip is work.clip else [*harms(work, after, terms.max_shift)]
    return Lock(terms, plan, clip, found, unheld, failing, float(after.drifts.sum()))
