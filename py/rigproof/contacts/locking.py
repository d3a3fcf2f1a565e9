"""The foot lock: each plant is pinned, the hips come down where a leg would overstretch, and the legs are solved."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from rigproof.contacts.easing import eased, envelope
from rigproof.contacts.faults import MAX_DEPTH, MAX_HOVER
from rigproof.contacts.figure import Leg, Mark
from rigproof.contacts.footwork import Foot, Footwork
from rigproof.contacts.leg_posing import foot_joints, lean_hock, leg_paths, move_node, pose_leg
from rigproof.contacts.levels import Levels, levels_of
from rigproof.contacts.series import Flags, Runs, flags_of, lengths, runs_of, smoothed, spans
from rigproof.contacts.soles import HORIZONTAL
from rigproof.contacts.swivels import SWIVEL_SPEED
from rigproof.kinematics.nodes import lineage
from rigproof.kinematics.rotations import Floats
from rigproof.model import Clip

HELD = 0.001  # of a leg: a plant that drifts less is left as it is
MAX_SHIFT = 0.6  # of a leg: the farthest that a foot is moved
MAX_DROP = 0.2  # of a leg: the farthest that the hips come down
ANCHORS = np.linspace(-0.5, 0.5, 11)  # of a plant's slide, from its middle: where it may be pinned
CENTRING = 0.15  # the drop of the hips that is worth moving the anchor one unit for
SETTLE_SECONDS = 0.025  # each way, over which a sole is brought level with its support
BALL_ONLY = 1e9  # a reluctance that nothing overcomes


@dataclass(frozen=True)
class Manner:
    """How gently to lock."""

    extension: float = 0.99  # of a leg: the hips come down rather than stretch it more, unless it already was
    drop_seconds: float = 0.2
    ease_seconds: float = 0.3
    carry_seconds: float = 0.15
    reluctance: float = 0.3  # legs a second by which heel or tip must be stiller than the ball, to be pinned instead
    settles: bool = True  # the sole is also held at the height of its support


class Spared(NamedTuple):
    """Frames in which a foot is left where it is."""

    role: str
    start: int
    stop: int
    why: str

    def meets(self, start: int, stop: int) -> bool:
        return self.start < stop and start < self.stop


@dataclass(frozen=True, eq=False)
class Plan:
    """In metres."""

    shifts: dict[Leg, Floats]  # (frames, 3), of each foot
    pelvis: int | None  # the node that lowers the body
    drop: Floats  # (frames,)
    leans: dict[Leg, Floats] = field(default_factory=dict)  # (frames, 3), of a hock about its paw


def can_lock(leg: Leg) -> bool:
    return leg.knee is not None and leg.ankle is not None


def plan_lock(work: Footwork, manner: Manner, spared: Sequence[Spared], movable: Container[int] | None) -> Plan:
    """`movable` are the nodes whose translation the file can animate; all, for None."""
    levels, shifts = levels_of(work), {}
    for leg in filter(can_lock, work.figure.legs):
        left = np.array([(each.start, each.stop) for each in spared if each.role == leg.role], dtype=np.intp)
        shifts[leg] = _shifts(work, work.feet[leg.role], levels[leg.role], manner, flags_of(left, work.clip.frames))
    pelvis = _pelvis(work, movable)
    return Plan(shifts, pelvis, np.zeros(work.clip.frames) if pelvis is None else _drop(work, shifts, manner))


def lock_clip(work: Footwork, plan: Plan) -> Clip:
    if not any(shift.any() for shift in plan.shifts.values()):
        return work.clip
    clip = replace(work.clip, translations=work.clip.translations.copy(), rotations=work.clip.rotations.copy())
    if plan.pelvis is not None:
        move_node(work.figure, clip, plan.pelvis, np.outer(plan.drop, (0.0, -1.0, 0.0)))
    for leg, shift in plan.shifts.items():
        lean = plan.leans.get(leg, np.zeros_like(shift))
        pose_leg(work, clip, leg, shift + lean, (shift + lean).any(axis=1) | (plan.drop > 0))
        lean_hock(work.figure, clip, leg, lean)
    return clip


def _laps(work: Footwork) -> tuple[np.ndarray, slice]:
    """The frames in the order of play, a loop's three times over; and where the clip itself lies among them."""
    count = work.clip.frames - work.start
    if work.loop is None:
        return work.start + np.arange(count), slice(0, count)
    period = work.loop.period
    return work.start + np.arange(2 * period + count) % period, slice(period, period + count)


def _shifts(work: Footwork, foot: Foot, levels: Levels, manner: Manner, spared: Flags) -> Floats:
    """(frames, 3): how far to move the whole foot, which keeps its tilt and so its roll."""
    (frames, own), sole, size = _laps(work), foot.sole, work.figure.size
    lift = _lifts(work, foot, levels)
    if foot.drifts.max(initial=0.0) < HELD * size and not lift.any():
        return np.zeros((work.clip.frames, 3))
    plants, turning = foot.stances, flags_of(foot.swivels + np.array([-1, 0]) * (foot.swivels > 0), work.clip.frames)
    if work.loop is not None:
        carried = 0.0 if work.travel is None else work.travel * work.loop.period / work.clip.fps
        sole = sole.on(
            work.loop.wrapped(sole.points[:, work.start :], own.start, own.start, work.loop.advance + carried)
        )
        plants = runs_of(flags_of(plants, work.clip.frames)[frames])
    else:
        sole, plants = sole.on(sole.points[:, work.start :]), plants - work.start
    reluctance = np.where(turning[frames[:-1]], SWIVEL_SPEED / 2, manner.reluctance)
    if work.loop is not None and spans(plants).sum() == len(frames):  # with no step, only the ball ends where it began
        reluctance[:] = BALL_ONLY
    shifts, measured = -sole.slips(plants, reluctance), lengths(sole.slips(plants))
    height = smoothed(sole.height, round(SETTLE_SECONDS * sole.fps))
    joints = work.figure.trace(work.clip, foot_joints(work.figure, sole.leg))[:, frames, 1]
    hip, _, ankle, full = leg_paths(work, sole.leg)
    legs, reach = (ankle - hip)[frames], _reach(ankle - hip, full, manner)[frames]
    for start, stop in plants.tolist():
        held = shifts[start:stop]
        if spared[frames[start:stop]].any():
            held[:] = 0.0
            continue
        held -= (held.max(axis=0) + held.min(axis=0)) / 2
        held[:, 1] = (np.median(height[start:stop]) - height[start:stop]) * manner.settles
        held += _anchor(held, legs[start:stop], reach[start:stop], size)
        held *= measured[start:stop].max() >= HELD * size
        held *= min(1.0, MAX_SHIFT * size / max(lengths(held).max(), 1e-12))
        lifted = max(lift[frames[start:stop]], key=abs)
        held[:, 1] = np.maximum(held[:, 1] + lifted, _down_to_lowest(joints[:, start:stop], lifted))
    shifts = eased(shifts, plants, sole.fps, manner.ease_seconds, manner.carry_seconds)
    shifts[:, 1] = _above_supports(shifts[:, 1], sole.height, plants)
    shifts[:, 1] = np.maximum(shifts[:, 1], _down_to_lowest(joints, lift.min()))
    shifts = _in_clip(work, shifts[own])
    if work.loop is not None and len(foot.plants) and foot.plants[-1, 1] == work.clip.frames and shifts[-2].any():
        # A last frame that only nearly repeats the first was planned as the first.
        shifts[-1] += (sole.points[0, own.stop - 1] - foot.sole.points[0, -1]) * HORIZONTAL
    return shifts


def _anchor(shifts: Floats, legs: Floats, reach: Floats, size: float) -> Floats:
    """Where along its slide to pin a plant: within the leg's reach, and so that the hips come down least."""
    slide = (shifts[-1] - shifts[0]) * HORIZONTAL
    if lengths(outmost := (shifts[lengths(shifts - shifts[0]).argmax()] - shifts[0]) * HORIZONTAL) > 2 * lengths(slide):
        slide = outmost  # it slides out and back
    offsets = np.outer(ANCHORS, slide)
    moved = shifts + offsets[:, None]
    drops = np.maximum(_overreach(legs + moved, reach).max(axis=1), 0.0)
    beyond = np.maximum(lengths(moved) - MAX_SHIFT * size, lengths((legs + moved) * HORIZONTAL) - reach).max(axis=1)
    return np.asarray(offsets[(drops + CENTRING * lengths(offsets) + 10 * np.maximum(beyond, 0.0)).argmin()])


def _down_to_lowest(heights: Floats, lift: float) -> Floats:
    """For (points, frames): how far each frame may sink before a point is lower than it ever was."""
    return np.asarray((heights.min(axis=1, keepdims=True) - heights).max(axis=0) + min(lift, 0.0))


def _reach(legs: Floats, full: Floats, manner: Manner) -> Floats:
    return np.maximum(manner.extension * full, lengths(legs))


def _overreach(legs: Floats, reach: Floats) -> Floats:
    """For vectors from hip to ankle: by how much the hip is too high for them."""
    return np.asarray(-legs[..., 1] - np.sqrt(np.maximum(reach**2 - legs[..., 0] ** 2 - legs[..., 2] ** 2, 0.0)))


def _lifts(work: Footwork, foot: Foot, levels: Levels) -> Floats:
    """(frames,): what takes a plant that is sunk, or surely afloat, to the ground. Only a user's ground is sure."""
    lifts, size = np.zeros(work.clip.frames), work.figure.size
    for (start, stop), off in zip(foot.plants.tolist(), (levels.under - foot.supports).tolist(), strict=True):
        sunk = off > (HELD if work.edits.ground is not None else MAX_DEPTH) * size
        afloat = work.edits.ground is not None and foot.sole.leg.clearance is not None and -off > MAX_HOVER * size
        lifts[start:stop] = off if (sunk or afloat) and abs(off) < MAX_DROP * size else 0.0
    return lifts


def _above_supports(rise: Floats, height: Floats, plants: Runs) -> Floats:
    """Easing must not press a foot in the air below the plants on either side."""
    rise, edges = rise.copy(), [0, *plants.ravel().tolist(), len(height)]
    for stop, start in zip(edges[::2], edges[1::2], strict=True):
        beside = [frame for frame in (stop - 1, start) if 0 <= frame < len(height)]
        if beside and start > stop:
            lowest = (height[beside] + rise[beside]).min()
            rise[stop:start] = np.maximum(rise[stop:start], np.minimum(lowest - height[stop:start], 0.0))
    return rise


def _in_clip(work: Footwork, values: Floats) -> Floats:
    """With nothing for a T-pose, and the same at both ends of a loop that repeats its first frame."""
    if work.loop is not None and work.loop.period < len(values):
        values = values - np.multiply.outer(np.linspace(-0.5, 0.5, len(values)), values[-1] - values[0])
    return np.concatenate([np.zeros((work.start, *values.shape[1:])), values])


def _drop(work: Footwork, shifts: dict[Leg, Floats], manner: Manner) -> Floats:
    needed = np.zeros(work.clip.frames)
    for leg, shift in shifts.items():
        hip, _, ankle, full = leg_paths(work, leg)
        to = ankle + shift - hip
        helps = shift.any(axis=1) & (flags_of(work.feet[leg.role].stances, len(hip)) | (-to[:, 1] > 0.7 * full))
        needed = np.maximum(needed, _overreach(to, _reach(ankle - hip, full, manner)) * helps)
    if needed.max() < 1e-6 * work.figure.size:
        return np.zeros(len(needed))
    frames, own = _laps(work)
    radius = round(min(manner.drop_seconds * work.clip.fps, len(frames)))
    return _in_clip(work, envelope(np.minimum(needed, MAX_DROP * work.figure.size)[frames], radius)[own])


def _pelvis(work: Footwork, movable: Container[int] | None) -> int | None:
    """The node that lowers the body: above every leg, and for choice one that the clip moves already."""
    figure, clip = work.figure, work.clip
    skeleton, roles = figure.skeleton, figure.skeleton.roles
    tops = [skeleton.parents[leg.hip] for leg in figure.legs] + [roles[role] for role in ("hips",) if role in roles]
    lines = [lineage(skeleton.parents, node) if node >= 0 else [] for node in tops]
    shared = [node for node in reversed(lines[0]) if all(node in line for line in lines)]
    options = [node for node in shared if movable is None or node in movable]
    moved = [node for node in options if np.ptp(clip.translations[:, node], axis=0).max() > 1e-6]
    if moved and figure.trace(clip, [Mark(moved[0])])[0, :, 1].mean() > work.ground + 0.4 * figure.size:
        return moved[0]
    return next(iter(options), None)
