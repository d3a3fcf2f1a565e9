"""How far a lock moves one foot in each frame. The foot keeps its tilt, and so its roll."""

from dataclasses import dataclass

import numpy as np

from rigproof.contacts.findings import MAX_DEPTH, MAX_HOVER
from rigproof.contacts.footwork import MAX_DRIFT, Foot, Footwork
from rigproof.contacts.ground import Levels
from rigproof.contacts.heel_pivots import SWIVEL_SPEED
from rigproof.contacts.lock.apply import foot_joints, leg_paths
from rigproof.contacts.lock.blend import aloft, eased, envelope
from rigproof.contacts.lock.settings import BALL_ONLY, MAX_DROP, Terms, frames_of, in_clip, laps, natural_fps, sliding
from rigproof.contacts.soles import HORIZONTAL, Sole
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.series import Flags, Runs, flags_of, runs_of, smoothed, spans

HELD = 0.001  # of a leg: a plant that drifts less is left as it is
ANCHORS = np.linspace(-0.5, 0.5, 11)  # of a plant's slide, from its middle: where it may be pinned
CENTRING = 0.15  # the cost of moving the anchor by one unit, as a drop of the hips
SHIFT_HEADROOM = 0.99  # of the largest shift, so that the rounding of a written file does not take a foot over it
SETTLE_SECONDS = 0.025  # each way, over which a sole is brought level with its support
LEVEL_SECONDS, LEVEL_CARRY_SECONDS = 0.15, 0.04  # for a change of height to fade: a longer one presses a step flat
GIVE = 0.008  # of a leg: how far a plant that passes may rise, at full stretch, in place of the hips coming down
LOOSE = 0.7 * MAX_DRIFT  # of a leg: the drift that is left in a loosened plant
LOOSE_SECONDS = (0.2, 0.1, 0.05, 0.025, 0.0)  # each way, over which its offsets may be smoothed
CLEARANCE, CLEARANCE_SECONDS = 0.02, 0.1  # of a leg: by how much a scraping swing is raised at a time, and how soon


@dataclass(frozen=True, eq=False)
class Pinned:
    """(frames, 3) in metres."""

    shifts: Floats
    needed: Floats  # the part of them that is for plants that fail. The hips come down for no other


@dataclass(frozen=True, eq=False)
class _Track:
    """One foot over the `laps`, in metres."""

    sole: Sole
    plants: Runs
    height: Floats  # of the sole
    joints: Floats  # (joints, frames): the height of each
    legs: Floats  # from hip to ankle
    far: Floats  # how long that may become
    lift: Floats  # what takes a plant to the ground
    failing: Flags
    kneeling: Flags


def pin_foot(work: Footwork, foot: Foot, levels: Levels, terms: Terms) -> Pinned:
    track, most = _track(work, foot, levels, terms), SHIFT_HEADROOM * terms.max_shift * work.rig.leg_length
    (pins, lifts, needed), plants, fps = _pins(work, foot, track, terms, most), track.plants, track.sole.fps
    lifting = eased(lifts, plants, fps, terms.settings.ease_seconds, 0.0)
    clearance, lowest = _clearance(work, foot.sole.leg.role, plants, terms), _down_to_lowest(track.joints, lifts.min())

    def through_the_air(held: Floats) -> Floats:
        moves = eased(held, plants, fps, terms.settings.ease_seconds, terms.settings.carry_seconds)
        rise = (lifting + eased(held[:, 1:2], plants, fps, LEVEL_SECONDS, LEVEL_CARRY_SECONDS))[:, 0]
        moves[:, 1] = np.maximum(_above_supports(rise, track.height, plants), lowest) + clearance
        return within(in_clip(work, moves), most)

    pinned = Pinned(through_the_air(pins), through_the_air(pins * needed[:, None]))
    if (
        work.loop is not None
        and len(foot.plants)
        and foot.plants[-1, 1] == work.clip.frames
        and pinned.shifts[-2].any()
    ):
        # A last frame that only nearly repeats the first was planned as the first.
        pinned.shifts[-1] += (track.sole.points[0, laps(work)[1].stop - 1] - foot.sole.points[0, -1]) * HORIZONTAL
    return pinned


def _track(work: Footwork, foot: Foot, levels: Levels, terms: Terms) -> _Track:
    leg, frames, lift = foot.sole.leg, laps(work)[0], _lifts(work, foot, levels) * (not terms.keeps_heights)
    hip, _, ankle, full = leg_paths(work, leg)
    kneels = [each.runs for each in work.supports.values() if each.node == leg.knee]
    return _Track(
        sole=_played(work, foot.sole),
        plants=runs_of(terms.held(work, leg.role)[frames]),
        height=foot.sole.height[frames],
        joints=work.rig.trace(work.clip, foot_joints(work.rig, leg))[:, frames, 1],
        legs=(ankle - hip)[frames],
        far=reach(ankle - hip, full, terms.settings.extension)[frames],
        lift=lift[frames],
        failing=(sliding(work, leg.role) | (lift < 0))[frames],
        kneeling=flags_of(np.concatenate([foot.plants[:0], *kneels]), work.clip.frames)[frames],
    )


def _pins(work: Footwork, foot: Foot, track: _Track, terms: Terms, most: float) -> tuple[Floats, Floats, Flags]:
    """Within plants: the offsets that hold them, what lifts them besides, and which of them fail."""
    sole, plants, size, frames = track.sole, track.plants, work.rig.leg_length, laps(work)[0]
    skipped, loose = (
        frames_of(each, sole.leg.role, work.clip.frames)[frames] for each in (terms.skipped, terms.loosened)
    )
    pins, drift = -sole.slips(plants, _pivot_bias(work, foot, plants, terms)), lengths(sole.slips(plants))
    found = flags_of(foot.stances, work.clip.frames)[frames]  # any other hold is a plant that slid in the written file
    height = smoothed(track.height, round(SETTLE_SECONDS * sole.fps))
    lifts, needed = np.zeros((len(frames), 1)), np.zeros(len(frames), dtype=bool)
    for at in (slice(*plant) for plant in plants.tolist()):
        if skipped[at].any():
            pins[at] = 0.0
            continue
        fails, lift = track.failing[at].any() or not found[at].any(), max(track.lift[at], key=abs)
        held = _loosened(pins[at], sole.fps, size) if loose[at].any() else pins[at]
        held = held - (held.max(axis=0) + held.min(axis=0)) / 2
        if fails and terms.settings.settles and not terms.keeps_heights and not loose[at].any():
            held[:, 1] = np.median(height[at]) - height[at]
        held += _anchor(held, track.legs[at], track.far[at], track.kneeling[at], most)
        held *= drift[at].max() >= HELD * size
        if not fails:
            held *= GIVE / max(float(overreach(track.legs[at] + held, track.far[at]).max()) / size, GIVE)
        held[:, 1] = np.maximum(held[:, 1] + lift, _down_to_lowest(track.joints[:, at], lift))
        held *= min(1.0, most / max(lengths(held).max(), 1e-12))
        pins[at], lifts[at], needed[at] = held - (0.0, lift, 0.0), lift, fails
    return pins, lifts, needed


def within(shifts: Floats, most: float) -> Floats:
    return np.asarray(shifts * (most / np.maximum(lengths(shifts), most))[:, None])


def reach(legs: Floats, full: Floats, extension: float) -> Floats:
    """For vectors from hip to ankle: how long they may become."""
    return np.maximum(extension * full, lengths(legs))


def overreach(legs: Floats, far: Floats) -> Floats:
    """For vectors from hip to ankle: by how much the hip is too high for them."""
    return np.asarray(-legs[..., 1] - np.sqrt(np.maximum(far**2 - legs[..., 0] ** 2 - legs[..., 2] ** 2, 0.0)))


def _played(work: Footwork, sole: Sole) -> Sole:
    """Over the `laps`."""
    points = sole.points[:, work.start :]
    if (loop := work.loop) is None:
        return sole.on(points)
    carried = 0.0 if work.root_velocity is None else work.root_velocity * loop.period / work.clip.fps
    return sole.on(loop.wrapped(points, loop.period, loop.period, loop.advance + carried))


def _pivot_bias(work: Footwork, foot: Foot, plants: Runs, terms: Terms) -> Floats:
    """For each step of the `laps`."""
    frames, count = laps(work)[0], work.clip.frames
    turning = flags_of(foot.swivels + np.array([-1, 0]) * (foot.swivels > 0), count)
    bias = np.where(turning, SWIVEL_SPEED / 2, terms.settings.pivot_bias)
    stepless = work.loop is not None and spans(plants).sum() == len(frames)  # only the ball ends where it began
    bias[frames_of(terms.on_ball + terms.turned, foot.sole.leg.role, count) | stepless] = BALL_ONLY
    return np.asarray(bias[frames[:-1]])


def _loosened(shifts: Floats, fps: float, size: float) -> Floats:
    """The smoothest and least of a plant's offsets that still leave it passing. Undoing a tremor shakes the knee."""
    for seconds in LOOSE_SECONDS:
        radius = round(seconds * fps)
        padded = np.pad(shifts, ((2 * radius, 2 * radius), (0, 0)), mode="edge")
        smooth = smoothed(smoothed(padded, radius), radius)[2 * radius :][: len(shifts)]
        for part in np.linspace(0.2, 1.0, 9):
            left = shifts - part * smooth
            if lengths(left - left[0]).max() <= LOOSE * size:
                return np.asarray(part * smooth)
    return shifts


def _anchor(shifts: Floats, legs: Floats, far: Floats, kneeling: Flags, most: float) -> Floats:
    """Where along its slide to pin a plant: within reach, and so that the hips and a knee on the ground move least."""
    slide = (shifts[-1] - shifts[0]) * HORIZONTAL
    if lengths(outmost := (shifts[lengths(shifts - shifts[0]).argmax()] - shifts[0]) * HORIZONTAL) > 2 * lengths(slide):
        slide = outmost  # it slides out and back
    offsets = np.outer(ANCHORS, slide)
    moved = shifts + offsets[:, None]
    drops = np.maximum(overreach(legs + moved, far).max(axis=1), 0.0) + (lengths(moved) * kneeling).max(axis=1)
    beyond = np.maximum(lengths(moved) - most, lengths((legs + moved) * HORIZONTAL) - far).max(axis=1)
    return np.asarray(offsets[(drops + CENTRING * lengths(offsets) + 10 * np.maximum(beyond, 0.0)).argmin()])


def _down_to_lowest(heights: Floats, lift: float) -> Floats:
    """For (points, frames): how far each frame may sink before a point is lower than it ever was."""
    return np.asarray((heights.min(axis=1, keepdims=True) - heights).max(axis=0) + min(lift, 0.0))


def _lifts(work: Footwork, foot: Foot, levels: Levels) -> Floats:
    """(frames,): what takes a sunken plant to the ground; and a floating one, if the user gave the ground."""
    lifts, size = np.zeros(work.clip.frames), work.rig.leg_length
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


def _clearance(work: Footwork, role: str, plants: Runs, terms: Terms) -> Floats:
    """Over the `laps`: what lifts a swinging foot off the ground where it scraped. It is nothing within a plant."""
    frames, times = laps(work)[0], np.zeros(work.clip.frames)
    for each in terms.raised:
        times[each.start : each.stop] += each.role == role
    if not times.any():
        return np.zeros(len(frames))
    ramp = max(round(CLEARANCE_SECONDS * natural_fps(work)), 2)
    rise = envelope(times[frames], ramp) * CLEARANCE * work.rig.leg_length
    return np.asarray(rise * aloft(flags_of(plants, len(frames)), ramp))
