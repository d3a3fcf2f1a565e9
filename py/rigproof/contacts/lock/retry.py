"""What to change in a lock, given what `contacts` finds in the file that it wrote.

A foot that is pinned leaves the ground differently, so the written file may have longer plants than its input, or
others. Those frames are held too where the foot creeps or skates in them. Where it is swinging, it is raised.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rigproof.contacts.footwork import MAX_DRIFT, Footwork
from rigproof.contacts.lock.apply import leg_joints
from rigproof.contacts.lock.proofs import NEW_FAULT
from rigproof.contacts.lock.search import Lock, blamed
from rigproof.contacts.lock.settings import Stretch, Terms, frames_of, natural_fps
from rigproof.findings import Finding
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.series import flags_of, highest, runs_of

CREEP = 0.06  # of a leg: a foot that goes no farther along the ground is not taking a step
BRIEF_SECONDS = 0.03  # beside a plant: too soon for the foot to be raised
HOP_SECONDS = 0.15
GAIN = 1.3  # times the way that the hips go meanwhile: a swinging foot goes farther
MOST_RAISES = 2  # of one swing: together less than what `floating` allows a plant


def amended(work: Footwork, lock: Lock, fresh: Footwork, worse: Sequence[Finding]) -> Terms:
    """The terms of the next try, or the same where nothing is left to try.

    `work` is the input, `fresh` the written file, and `worse` its findings that the lock has made worse.
    """
    terms = lock.terms
    for plant in slides(work, fresh):
        terms = _mended(work, lock, terms, plant)
    if terms != lock.terms and all(each.id == "slide" for each in worse):
        return terms
    if worse and not terms.keeps_heights and any(shift[:, 1].any() for shift in lock.plan.shifts.values()):
        return replace(terms, keeps_heights=True)
    if terms != lock.terms:
        return terms
    places = [_place(work, fresh, finding) for finding in worse]
    skipped = [hold for plant in blamed(work, lock, places) for hold in terms.whole_holds(work, plant)]
    return replace(terms, skipped=(*terms.skipped, *skipped))


def slides(work: Footwork, fresh: Footwork) -> Iterator[Stretch]:
    """The written file's plants that fail, and the drags that its input did not have: a slide must not become one."""
    for role, foot in fresh.feet.items():
        if role in work.feet:
            limit, dragged = MAX_DRIFT * fresh.rig.leg_length, flags_of(work.feet[role].drags, work.clip.frames)
            yield from (_in_input(work, fresh, role, *plant) for plant in foot.plants[foot.drifts > limit].tolist())
            drags = foot.drags[highest(lengths(foot.sole.slips(foot.drags)), foot.drags) > limit]
            for drag in (_in_input(work, fresh, role, *each) for each in drags.tolist()):
                if not dragged[drag.start : drag.stop].any():
                    yield drag


def _in_input(work: Footwork, fresh: Footwork, role: str, start: int, stop: int) -> Stretch:
    """A glTF clip with new keys may be sampled at another rate."""
    pace = (work.clip.frames - 1) / max(fresh.clip.frames - 1, 1)
    return Stretch(role, round(start * pace), round((stop - 1) * pace) + 1, NEW_FAULT)


def _mended(work: Footwork, lock: Lock, terms: Terms, plant: Stretch) -> Terms:
    role, count = plant.role, work.clip.frames
    own, held = frames_of([plant], role, count), lock.terms.held(work, role)
    if work.feet[role].sole.leg not in lock.plan.shifts or (own & frames_of(terms.skipped, role, count)).any():
        return terms
    foot, added, raised = work.feet[role], [], []
    ball = foot.sole.points[0] + lock.plan.shifts[foot.sole.leg]
    for start, stop in runs_of(own & ~held).tolist():
        path, stray = ball[max(start - 1, plant.start) : min(stop + 1, plant.stop), ::2], Stretch(role, start, stop)
        way = float(lengths(np.ptp(path, axis=0))) / work.rig.leg_length
        raises = sum(each.role == role and each.meets(start, stop) for each in terms.raised)
        brief = stop - start <= max(BRIEF_SECONDS * natural_fps(work), 1) and held[max(start - 1, 0) : stop + 1].any()
        creeps = way <= (terms.max_shift if brief else CREEP if raises < MOST_RAISES else 2 * CREEP)
        if creeps or _skates(work, ball, stray):
            added.append(stray)
        elif raises < MOST_RAISES:
            raised.append(stray)
    if added or raised:
        return replace(terms, added=(*terms.added, *added), raised=(*terms.raised, *raised))
    if (own & ~held).any() or frames_of(terms.on_ball, role, count)[own].all():
        return terms
    return replace(terms, on_ball=(*terms.on_ball, plant))


def _skates(work: Footwork, ball: Floats, stray: Stretch) -> bool:
    """A foot that does not gain on the body, for longer than a hop, bears it: if raised, the body would float."""
    first, last = stray.start, stray.stop - 1
    carried = np.zeros(3) if work.root_velocity is None else work.root_velocity * (last - first) / work.clip.fps
    advance, way = (work.hips[last] - work.hips[first] + carried)[::2], (ball[last] - ball[first])[::2]
    lasting = last - first > HOP_SECONDS * min(natural_fps(work), work.clip.fps)
    return bool(lasting and lengths(advance) > CREEP * work.rig.leg_length and lengths(way) < GAIN * lengths(advance))


def _place(work: Footwork, fresh: Footwork, finding: Finding) -> Stretch:
    owners = {fresh.rig.label(node): role for node, role in leg_joints(fresh.rig).items()}
    frame = finding.frame or 0
    return _in_input(work, fresh, owners.get(finding.node or "", ""), frame, frame + 1)
