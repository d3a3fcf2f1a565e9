"""Which still feet above the ground bear weight: on a stair or on air they do; in a jump or on a stool they do not."""

from collections.abc import Mapping, Sequence

import numpy as np

from rigproof.contacts.detection import SAME_LEVEL, TOUCH
from rigproof.contacts.soles import Sole
from rigproof.maths.arrays import Floats
from rigproof.maths.series import Flags, Runs, counts, extents, flags_of, highest, medians, spans

VAULT = 0.12  # of a leg: a hip that moves this far over a still foot is carried by it
UNDER = 0.3  # of a leg: a foot that is not this far below its hip cannot carry it
ADRIFT_SPEED = 1.0  # legs a second: a faster body on pointed feet runs on its toes
STEADY = 0.02  # of a leg: how much a foot that is stood on may rise and fall


def bearing_plants(
    soles: Sequence[Sole],
    plants: Sequence[Runs],
    joints: Mapping[int, Floats],
    ground: float,
    resting: Flags,
    steps: Sequence[float],
) -> list[Runs]:
    """`resting` are the frames in which something else carries the body, and `steps` the heights that a user lists."""
    size, frames = soles[0].size, len(resting)
    levels = [medians(sole.bottom, runs) for sole, runs in zip(soles, plants, strict=True)]
    raised = [own > ground + (TOUCH + SAME_LEVEL) / 2 * size for own in levels]
    if not any(own.any() for own in raised):
        return list(plants)
    by_role = {sole.leg.role: sole for sole in soles}
    loaded = [_loaded(sole, runs, joints, resting) for sole, runs in zip(soles, plants, strict=True)]
    sure = [
        high & own & (_vaulted(sole, runs, joints) | _stood_on(sole, by_role.get(sole.leg.twin, sole), runs))
        for sole, runs, high, own in zip(soles, plants, raised, loaded, strict=True)
    ]
    known = np.concatenate([np.array(steps), *(own[chosen] for own, chosen in zip(levels, sure, strict=True))])
    known = np.append(np.sort(known), np.inf)
    climbing = flags_of(np.concatenate([runs[chosen] for runs, chosen in zip(plants, sure, strict=True)]), frames)
    kept = []
    for runs, own, high, bears in zip(plants, levels, raised, loaded, strict=True):
        trodden = known[np.searchsorted(known, own - STEADY * size)] < own + STEADY * size
        kept.append(runs[~high | (bears & (trodden | (counts(climbing, runs) > 0)))])
    return kept


def touching_down(sole: Sole, runs: Runs) -> Runs:
    """Without first and last frames in which its mesh is clear. On the tip of a rigid boot, its joints are as high."""
    if sole.underside is None or sole.floor is None:
        return runs
    trimmed = runs.copy()
    for run, level in zip(trimmed, medians(sole.bottom, runs), strict=True):
        down = run[0] + np.flatnonzero(sole.bottom[run[0] : run[1]] <= level + TOUCH * sole.size)
        run[:] = down[0], down[-1] + 1
    return trimmed


def never_stands(soles: Sequence[Sole], hips: Floats, resting: Flags) -> bool:
    """Is it a jump, a fall or a swim keyed in place? Its pointed feet bob about floor height and never land."""
    floor = soles[0].floor
    if len(soles) != 2 or floor is None or resting.any() or any(sole.flat.mean() > 0.5 for sole in soles):
        return False
    size, fps = soles[0].size, soles[0].fps
    lowest = (np.min([sole.height for sole in soles], axis=0) - floor) / size
    seconds = (len(lowest) - 1) / fps
    if np.ptp(lowest) < SAME_LEVEL or np.ptp(hips[:, ::2], axis=0).max() > ADRIFT_SPEED * seconds * size:
        return False
    by_chance = 2 * STEADY / np.ptp(lowest)
    return bool(np.mean(np.abs(lowest) < STEADY) < np.clip(by_chance, 0.15, 0.33))  # a floor would stop them at it


def _loaded(sole: Sole, runs: Runs, joints: Mapping[int, Floats], resting: Flags) -> Flags:
    """It is under a body that nothing else carries, and does not dangle from a seat."""
    spare = resting | (joints[sole.leg.hip][:, 1] - sole.height < UNDER * sole.size)
    dangles = (counts(resting, runs) > 0) & (2 * counts(sole.flat, runs) < spans(runs))
    return np.asarray((2 * counts(spare, runs) < spans(runs)) & ~dangles)


def _unsteadiness(sole: Sole, runs: Runs) -> Floats:
    return highest(sole.height, runs) + highest(-sole.height, runs)


def _vaulted(sole: Sole, runs: Runs, joints: Mapping[int, Floats]) -> Flags:
    over = extents(joints[sole.leg.hip] - sole.points[0], runs)
    return np.asarray(over > np.maximum(VAULT * sole.size, 2 * _unsteadiness(sole, runs)))


def _stood_on(sole: Sole, twin: Sole, runs: Runs) -> Flags:
    """Flat and steady, beside the other foot."""
    beside = sole.flat & twin.flat & (np.abs(sole.height - twin.height) < TOUCH * sole.size)
    return np.asarray((2 * counts(beside, runs) > spans(runs)) & (_unsteadiness(sole, runs) < 2 * STEADY * sole.size))
