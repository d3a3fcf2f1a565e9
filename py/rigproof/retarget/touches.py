"""When a hand meets the other hand or the body: a clap, a two-handed grip, a hand on a hip or a knee."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rigproof.contacts.footwork import Footwork
from rigproof.maths.arrays import Floats, dots, lengths, units
from rigproof.maths.graph import Ints
from rigproof.maths.series import Flags, flags_of, runs_of, smoothed, spans
from rigproof.retarget.shape import Shape, from_core
from rigproof.retarget.skin import Patch, Placed, in_every_frame, sampled_frames
from rigproof.rig.bones import limb_roles
from rigproof.rig.motion import Motion
from rigproof.rig.rig import Limb

RATE = 30.0  # frames a second that are looked at: a clap lasts for one of them
MEETS = 0.012  # of the height: surfaces this near each other touch
REST_SECONDS = 0.3  # a hand that is on the body for less only brushes it
REST_SPEED = 0.2  # heights a second over the body, likewise
PASS_SECONDS, SAME_SIDE = 0.1, 0.5  # before and after a brief touch, and the cosine between the two sides
HANGING = 0.85  # of an arm's length, down the trunk: its hand is beside the thigh by chance
HAND_POINTS = 64
BLUNT = 0.015  # of the height: the radius that each point of a surface is taken to have as another nears it


@dataclass(frozen=True, eq=False)
class Touch:
    """One hand on one part. The arrays have a row for each frame from `start` on."""

    hand: str
    part: str  # a key of `Shape.parts`
    start: int
    along: Floats  # how far along the part's core the hand is, from 0 to 1
    way: Floats  # (frames, 3), unit: from there to the middle of the hand, in body space
    gap: Floats  # in radii of the hand; below 0 where one hand closes round the other

    @property
    def frames(self) -> Ints:
        return np.arange(self.start, self.start + len(self.along))

    @property
    def hands(self) -> tuple[str, ...]:
        return (self.hand, self.part) if self.part.endswith("Hand") else (self.hand,)

    def suits(self, shape: Shape) -> bool:
        """Has that body the parts for it? Arms with no elbows can meet each other, but not come back to the body."""
        arms = {arm.role for arm in shape.arms if arm.middle is not None or len(self.hands) == 2}
        return arms.issuperset(self.hands) and self.part in shape.parts


def hand_points(shape: Shape, role: str) -> Patch:
    surface = shape.parts[role].surface
    return surface.chosen(slice(0, None, len(surface) // HAND_POINTS + 1))


def approach_gap(hand: Floats, part: Floats, way: Floats, height: float) -> Floats:
    """(frames,): how far a hand could move against `way` before it met a part; below 0 if it is in it.

    Both are (frames, points, 3). Points that pass beside each other count for less, so the gap changes smoothly.
    """
    origin, width = hand.mean(axis=1, keepdims=True), 2 * BLUNT * height
    sides = []
    for points, sign in ((hand - origin, 1.0), (part - origin, -1.0)):
        rise = points @ way[..., None]
        aside = points - rise * way[:, None]
        sides.append((aside, sign * rise + dots(aside, aside)[..., None] / width, np.ones_like(rise)))
    (first, own, one), (second, other, ones) = sides
    left, right = (
        np.concatenate(each, 2, dtype=np.float32) for each in ((first, own, one), (second * -2 / width, ones, other))
    )
    return np.asarray((left @ right.mT).min(axis=(1, 2)), np.float64)


def find_touches(work: Footwork, motion: Motion, shape: Shape) -> tuple[Touch, ...]:
    """A hand has one at a time, and none while it bears weight."""
    if not shape.arms or "trunk" not in shape.parts:
        return ()
    frames = sampled_frames(work.clip, RATE / work.slowed, work.start)
    placed = Placed.of_motion(motion, shape.nodes, frames)
    rate = work.clip.fps * work.slowed * len(frames) / (work.clip.frames - work.start)
    bearing = {role: flags_of(each.runs, work.clip.frames)[frames] for role, each in work.supports.items()}
    busy = {arm.role: bearing.get(arm.role, np.zeros(len(frames), dtype=bool)) for arm in shape.arms}
    cores, touches = {name: placed.points(part.core) for name, part in shape.parts.items()}, []
    for arm, name in _pairs(shape):
        offset, along = from_core(cores[arm.role][:, 0], cores[name])
        near = lengths(offset) < shape.parts[name].girth + shape.parts[arm.role].girth + MEETS * shape.height
        near &= ~busy[arm.role] & ~busy.get(name, np.False_)
        least = 1.0 if name in busy else min(REST_SECONDS * rate, len(frames))
        if name not in busy and near.any():
            near &= _rests(offset + along[:, None] * np.diff(cores[name], axis=1)[:, 0], rate, shape.height)
            near &= ~_hangs(arm, placed, cores["trunk"])
        if near.sum() < least:
            continue
        way = units(offset)
        gap = _gaps(shape, placed, arm.role, name, way, near)
        runs = runs_of(gap < MEETS * shape.height)
        for first, stop in runs[spans(runs) >= least].tolist():
            if stop - first < REST_SECONDS * rate and _passes(way, first, stop, rate):
                continue
            rows = np.column_stack([along, way, gap / shape.parts[arm.role].girth])[first:stop]
            touches.append(_touch(arm.role, name, frames[first:stop], rows))
            for hand in touches[-1].hands:
                busy[hand][first:stop] = True
    return tuple(touches)


def _pairs(shape: Shape) -> Iterator[tuple[Limb, str]]:
    """Those that matter most come first."""
    if len(shape.arms) == 2:
        yield shape.arms[0], shape.arms[1].role
    for name in sorted(shape.parts, key=lambda name: (name != "head", "Leg" not in name, name != "trunk")):
        if not name.endswith("Hand"):
            yield from ((arm, name) for arm in shape.arms if name not in limb_roles(arm.role))


def _rests(path: Floats, rate: float, height: float) -> Flags:
    if len(path) < 2:
        return np.ones(len(path), dtype=bool)
    speeds = lengths(smoothed(np.diff(path, axis=0), round(REST_SECONDS / 4 * rate))) * rate
    return np.append(speeds, speeds[-1]) < REST_SPEED * height


def _passes(way: Floats, first: int, stop: int, rate: float) -> bool:
    """Hands that clap part on the side that they came from. Hands that only cross leave on another."""
    beside = max(round(PASS_SECONDS * rate), 1)
    return bool(way[max(first - beside, 0)] @ way[min(stop - 1 + beside, len(way) - 1)] < SAME_SIDE)


def _hangs(arm: Limb, placed: Placed, trunk: Floats) -> Flags:
    joints = [placed.origin(arm.hip), placed.origin(arm.nodes[arm.middle or 0]), placed.marker(arm.end)]
    drop = dots(joints[0] - joints[2], units(trunk[:, 1] - trunk[:, 0]))
    return np.asarray(drop > HANGING * lengths(np.diff(joints, axis=0)).sum(axis=0))


def _gaps(shape: Shape, placed: Placed, hand: str, part: str, way: Floats, near: Flags) -> Floats:
    """Infinite where the two are plainly apart: where a plane lies between their outlines."""
    gaps, frames = np.full(len(placed), np.inf), np.flatnonzero(near)
    some = placed.during(frames)
    own, other = (some.points(shape.parts[name].outline) @ way[frames, :, None] for name in (hand, part))
    frames = frames[own.min(axis=(1, 2)) - other.max(axis=(1, 2)) < MEETS * shape.height]
    for rows, some in placed.during(frames).batches():
        points = some.points(hand_points(shape, hand)), some.points(shape.parts[part].surface)
        gaps[frames[rows]] = approach_gap(*points, way[frames[rows]], shape.height)
    return gaps


def _touch(hand: str, part: str, frames: Ints, rows: Floats) -> Touch:
    rows = in_every_frame(rows, frames, np.arange(frames[0], frames[-1] + 1))
    return Touch(hand, part, int(frames[0]), rows[:, 0], units(rows[:, 1:4]), rows[:, 4])
