"""Pops taken out of a take, and a T-pose off its start.

A spike leaves its course and comes back, so the frames on both sides miss it the same way. An impact changes the
course for good: the frames before it lead straight to it, and it is left alone.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rigproof.contacts.editing.take import Curves, Take
from rigproof.contacts.findings import pop_sizes
from rigproof.contacts.footwork import Footwork
from rigproof.maths.arrays import Floats, dots, lengths, units
from rigproof.maths.easing import smoothstep
from rigproof.maths.quaternions import normalize
from rigproof.maths.series import Flags, quantile, runs_of, smoothed, widened
from rigproof.model import Marker
from rigproof.rig.roles import SIDES

LEAST_DEG = 6.0  # a smaller spike is a capture's noise
LEAST_SHIFT = 0.02  # of the body's size, likewise
LEAST_SCALE = 0.1  # of a node's largest scale
LEAST_NUMBER = 0.25  # of the range of a morph weight or the like
AT_A_POP = 0.15  # times these, in frames where a joint is seen to jump: small turns add up along a limb
SPIKE_RATIO, POP_RATIO = 4.0, 2.0  # against the roughness round it: anywhere, and where a joint is seen to jump
LONGEST_POP = 3  # frames away from its course. Each one more asks for a far larger and cleaner spike
JUMP_RATIO = 4.0  # a jump that does not come back, against the change of pace round it
SPREAD_SECONDS = 0.15  # each way, over which a jump that does not come back is spread
CAPTURE_FPS = 59.0  # from this rate up
JITTER_SECONDS = 0.02  # each way, over which a marker's jitter is averaged
FARTHEST_JUMP = 0.5  # of the body's size: a node that jumps farther and stays has been put there on purpose
ROUGHER = 0.01  # of a leg in a frame
STRAIGHT_LEG = 0.92  # of its length, from hip down to ankle: some T-poses spread their legs by 20°
BLEND_SECONDS = 0.5  # a T-pose is held and blended out within this
BLEND_SPEED, BLEND_RATIO = 1.5, 2.0  # the hands then pass this many legs a second, and this many times their usual


def opening_frames(work: Footwork) -> int:
    """How many frames at the start are a T-pose, or on the way from one to the motion."""
    roles, size, fps = work.rig.roles, work.rig.leg_length, work.clip.fps * work.slowed
    if work.loop or not all(side + part in roles for side in SIDES for part in ("UpperArm", "Hand")):
        return work.start
    arms = [roles[side + part] for part in ("UpperArm", "Hand") for side in SIDES]
    paths = work.rig.trace(work.clip, [*map(Marker, arms)])
    hands, window = paths[2:] - paths[:2], round(BLEND_SECONDS * fps)
    speeds = lengths(np.diff(hands, axis=1)).min(axis=0) * (fps / size)
    if len(speeds) < window + 4 or not _is_t_pose(hands[:, 0]) or not _stands_straight(work):
        return work.start
    usual = quantile(speeds[window : 4 * window], 0.9)
    quick = np.flatnonzero(speeds[:window] > max(BLEND_SPEED, BLEND_RATIO * usual))
    if not len(quick):
        return work.start
    first = int(quick[-1]) + 1
    while first < window and usual < speeds[first] < speeds[first - 1]:
        first += 1
    return work.start if _is_t_pose(hands[:, first]) else max(first, work.start)


def _is_t_pose(hands: Floats) -> bool:
    """`hands` are both, from their shoulders: they point opposite ways, within 25°."""
    left, right = units(hands)
    return bool(left @ right < -0.9)


def _stands_straight(work: Footwork) -> bool:
    """In its first frame. Arms that are flung out in a jump are no T-pose."""
    rig, first = (
        work.rig,
        replace(work.clip, translations=work.clip.translations[:1], rotations=work.clip.rotations[:1], scales=None),
    )
    ends = rig.trace(
        first, [marker for leg in rig.legs for marker in (Marker(leg.hip), Marker(leg.ankle or leg.sole[0].node))]
    )[:, 0]
    return bool(((ends[::2] - ends[1::2])[:, 1] > STRAIGHT_LEG * rig.leg_length).all())


def made_rougher(before: Sequence[Footwork], after: Sequence[Footwork], changed: Flags) -> Flags:
    """The stretches of `changed` in which a joint now jerks harder: two bones' spikes may have cancelled out."""
    rougher = np.zeros(len(changed), dtype=bool)
    for was, now in zip(before, after, strict=True):
        old, new = (_jerks(work) for work in (was, now))
        for start, stop in runs_of(changed).tolist():
            near = slice(max(start - 1, 0), stop + 1)
            rougher[start:stop] |= (new[:, near].max(axis=1) > old[:, near].max(axis=1) + ROUGHER).any()
    return rougher


def _jerks(work: Footwork) -> Floats:
    """(joints, frames): each one's change of pace, in legs a frame."""
    return np.pad(work.accelerations / (work.clip.fps**2 * work.rig.leg_length), ((0, 0), (work.start + 1, 1)))


def popped_frames(works: Sequence[Footwork], frames: int) -> Flags:
    """Those that a joint jumps into."""
    popped = np.zeros(frames, dtype=bool)
    for work in works:
        popped[work.start :] |= pop_sizes(work).any(axis=0)
    return popped


def without_spikes(take: Take, sizes: Floats, popped: Flags) -> Take:
    """`sizes` has the body's size in the units of each node's translation."""

    def mended(curves: Curves) -> Floats:
        values, least = curves.values.copy(), _least(curves, sizes)
        for width in range(1, LONGEST_POP + 1):
            _mend(replace(curves, values=values), least, popped, width)
        return values

    return take.changed(mended)


def glitches(works: Sequence[Footwork], frames: int) -> Flags:
    """The frames that a joint jumps into and then goes on as before. A blow or a recoil changes its pace as well."""
    found = np.zeros(frames, dtype=bool)
    for work in works:
        sizes, steps = pop_sizes(work), np.diff(work.paths[:, work.start :], axis=1)
        for frame in np.flatnonzero(sizes.any(axis=0)).tolist():
            joints, at = np.flatnonzero(sizes[:, frame] > sizes[:, frame].max() / 2), frame - 1
            around = steps[joints][:, [each for each in (at - 2, at - 1, at + 1, at + 2) if 0 <= each < steps.shape[1]]]
            changes = lengths(around[:, None] - around[:, :, None]).max(axis=(1, 2))
            is_steady = (changes < sizes[joints, frame] / JUMP_RATIO).any()
            found[work.start + frame] = is_steady and (around.shape[1] == 4 or not work.loop)
    return found


def without_jumps(take: Take, sizes: Floats, jumps: Flags) -> Take:
    """Each jump is spread over the frames round it. A first or last frame is simply put back on its course."""
    count, radius = take.clip.frames, max(round(SPREAD_SECONDS * take.clip.fps), 3)

    def mended(curves: Curves) -> Floats:
        values, least = curves.values.copy(), _least(curves, sizes) * AT_A_POP
        for frame in np.flatnonzero(jumps).tolist():
            near = np.arange(max(frame - radius, 0), min(frame + radius, count))
            own = curves.beside(values[near], values[frame - 1])
            steps, at = np.diff(own, axis=0), frame - 1 - near[0]
            beside = steps[[each for each in (at - 1, at + 1) if 0 <= each < len(steps)]]
            jump = steps[at] - beside.mean(axis=0)
            rough = lengths(np.diff(np.delete(steps, at, axis=0)[max(at - 3, 0) : at + 3], axis=0)).max(
                axis=0, initial=0.0
            )
            chosen = ~curves.stepped & (lengths(jump) > np.maximum(least, POP_RATIO * rough))
            if curves.kind == "translation" and 1 < frame < count - 1:
                chosen &= lengths(jump) < FARTHEST_JUMP * sizes
            eased = smoothstep((near - near[0]) / (len(near) - 1))
            share = np.ones(len(near)) if frame == 1 else np.zeros(len(near)) if frame == count - 1 else eased
            change = (share - (near >= frame))[:, None, None] * jump * chosen[:, None]
            values[near] = np.where(change.any(axis=-1, keepdims=True), curves.valid(own + change), values[near])
        return values

    return take.changed(mended)


def without_jitter(take: Take, sizes: Floats, popped: Flags, every_track: bool) -> Take:
    """The rough tracks smoothed round each pop. Only for a capture's rate, at which no real move lasts one frame.

    `every_track` is for where that would not do: a bone that is only a little rough may make up for its parent.
    """
    radius = round(JITTER_SECONDS * take.clip.fps)

    def mended(curves: Curves) -> Floats:
        values, least = curves.values.copy(), _least(curves, sizes) * AT_A_POP
        for start, stop in runs_of(widened(popped, 3 * radius)).tolist():
            own = curves.beside(values[start:stop], values[start])
            rough = lengths(np.diff(own, 2, axis=0)).max(axis=0)
            chosen = ~curves.stepped & (rough > (0 if every_track and curves.kind != "number" else POP_RATIO * least))
            weights = smoothstep(np.minimum(np.arange(len(own)), np.arange(len(own))[::-1]) / (2 * radius))
            new = curves.valid(own + weights[:, None, None] * (smoothed(smoothed(own, radius), radius) - own))
            values[start:stop, chosen] = new[:, chosen]
        return values

    return take.changed(mended) if take.clip.fps >= CAPTURE_FPS else take


def _least(curves: Curves, sizes: Floats) -> Floats:
    """(curves,): the smallest spike that counts."""
    if curves.kind == "translation":
        return LEAST_SHIFT * sizes
    if curves.kind == "rotation":
        return np.full(curves.values.shape[1], np.radians(LEAST_DEG) / 2)
    if curves.kind == "scale":
        return np.asarray(LEAST_SCALE * np.abs(curves.values).max(axis=(0, 2)))
    return LEAST_NUMBER * np.maximum(lengths(np.ptp(curves.values, axis=0)), 1.0)


def _mend(curves: Curves, least: Floats, popped: Flags, width: int) -> None:
    """Puts each spike of this many frames back on its course, in place."""
    values, count = curves.values, len(curves.values)
    if count < width + 4:
        return
    seen = widened(popped, 1)
    leasts = np.where(seen[:, None], AT_A_POP * least, least * width**2)
    swerves = lengths(curves.beside(values[1:], values[:-1]) - values[:-1])
    moves = np.maximum(swerves[:-width], swerves[width:]) > leasts[1:-width] / 2
    starts, own = np.nonzero(moves & (~curves.stepped | seen[1:-width, None]))
    starts += 1
    frames = starts + np.arange(-3, width + 3)[:, None]
    near = curves.beside(values[frames.clip(0, count - 1), own], values[starts - 1, own])
    before, after, inside = near[2], near[-3], ((frames >= 0) & (frames < count))[..., None]
    chord = (after - before) / (width + 1)
    arriving = np.where(inside[1], before - near[1], chord)
    leaving = np.where(inside[-2], near[-2] - after, chord)
    misses = near[3] - before - arriving, near[-4] - after + leaving
    bends = (near[0] - 2 * near[1] + before) * inside[0], (near[-1] - 2 * near[-2] + after) * inside[-1]
    rough = lengths(np.stack([arriving - chord, leaving - chord, *bends])).max(axis=0)
    size, ratio = lengths(np.stack(misses)).min(axis=0), np.where(seen[starts], POP_RATIO, SPIKE_RATIO * width)
    spiked = (dots(*misses) > 0) & (size > leasts[starts, own]) & (size > ratio * rough)
    for step in range(1, width + 1):  # on the cubic through two frames on each side
        t, pull = step / (width + 1), (width + 1) / ((width + 2) * (width + 3))
        bow = (arriving - chord) * (width + 2 - step) - (leaving - chord) * (step + 1)
        course = (before + step * chord + t * (1 - t) * (width + 1) * pull * bow)[spiked]
        if curves.kind == "number":
            course = course.clip(near[:, spiked].min(axis=0), near[:, spiked].max(axis=0))
        values[starts[spiked] + step - 1, own[spiked]] = normalize(course) if curves.kind == "rotation" else course
