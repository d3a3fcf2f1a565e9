"""What a clip's contacts ask of any body that plays it. Heights are in the clip's metres, above its ground."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rigproof.contacts.footwork import Foot, Footwork
from rigproof.contacts.ground import Levels, levels_of
from rigproof.contacts.grounding.curves import Curves
from rigproof.contacts.other_contacts import Support, off_the_feet
from rigproof.contacts.root_conversion import belt_path
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.easing import smoothstep
from rigproof.maths.series import Flags, flags_of, median, runs_of
from rigproof.rig.motion import Motion

OPEN_SEAM = 0.05  # of a leg: a loop whose ends are farther apart is solved as any other clip
NEAR_GROUND = (0.1, 0.4)  # of a leg: a foot keeps its height up to the first, and only its pose from the second
LEAST_LIFT = 0.04  # of a leg: a foot that swings lower than this looks, and measures, as if it slid
LIFT_SECONDS = 0.05
SWING_SPEED = 0.5  # legs a second
SUPINE = 0.5  # sine: a kneecap that faces upward by more than this does not bear
BOUNCE = 0.03  # of a leg: where there is no mesh, a joint that bears may seem to rise by more than this
SETTLE_SECONDS = 0.12  # each way: a part takes the body's weight over this long


@dataclass(frozen=True, eq=False)
class Bearing:
    """One part of the body. Every field has a value for each frame."""

    down: Flags  # it is on the ground, or on a step
    held: Flags  # it does not slide
    height: Floats  # of its underside
    weight: Floats  # from 0 to 1: how much that height counts
    stance: Floats  # likewise, how much it carries the body
    floor: Floats  # it may go no lower
    steps: Floats  # (frames - 1, 3): how its joint moves over the ground


@dataclass(frozen=True, eq=False)
class Bearings:
    curves: Curves
    ground: float  # its own height
    feet: Mapping[str, Bearing]  # by role
    others: Mapping[str, Bearing]  # the hands, knees, seat and trunk that ever bear
    floor: Floats | None  # (frames,): the lowest that anything may go; None in the air or in water
    belt: Floats  # (frames, 3): the root motion that a clip in place leaves out, in body space


def find_bearings(work: Footwork, motion: Motion) -> Bearings:
    loop, frames = work.loop, work.clip.frames
    period = loop.period if loop and not work.start and loop.gap < OPEN_SEAM * work.rig.leg_length else None
    curves, belt = Curves(frames, work.clip.fps * work.slowed, period), belt_path(work) @ motion.bones.heading
    if work.adrift:
        return Bearings(curves, work.ground, {}, {}, None, belt)
    levels = levels_of(work)
    feet = {
        role: _foot(work, foot, levels[role], curves, np.diff(motion.ends[role] + belt, axis=0))
        for role, foot in work.feet.items()
        if role in motion.ends
    }
    floor = np.minimum.reduce([np.zeros(frames), *(foot.floor for foot in feet.values())])
    others = {
        name: _support(work, _unless_supine(support, name, motion), curves, floor, motion.bones.heading)
        for name, support in work.supports.items()
    }
    return Bearings(curves, work.ground, feet, others, floor, belt)


def _from_the_start(work: Footwork, flags: Flags, curves: Curves) -> Flags:
    """The frames of an opening T-pose have the motion's first pose, and so its contacts."""
    flags = curves.closed(flags)
    flags[: work.start] = flags[work.start]
    return flags


def _foot(work: Footwork, foot: Foot, levels: Levels, curves: Curves, steps: Floats) -> Bearing:
    frames, size, sole = work.clip.frames, work.rig.leg_length, foot.sole
    held = _from_the_start(work, flags_of(foot.stances, frames), curves)
    down = held | _from_the_start(work, flags_of(np.concatenate([foot.freed, foot.drags]), frames), curves)
    under = np.zeros(frames)
    for (start, stop), level, stair in zip(foot.plants.tolist(), levels.under, levels.stairs, strict=True):
        under[start:stop] = (level - work.ground) * stair
    planted = flags_of(foot.plants, frames)
    floor = _lower_plant(under, planted)
    own = (sole.height if sole.underside is None else sole.underside) - work.ground
    floor = np.where(planted, under, np.where(own < floor - NEAR_GROUND[0] * size, np.minimum(floor, 0.0), floor))
    height = np.maximum(own + curves.eased((floor - own)[:, None], down)[:, 0], floor)
    height = np.maximum(height, floor + LEAST_LIFT * size * _stepping(work, down, curves, steps))
    low, high = NEAR_GROUND
    near = np.maximum(1 - smoothstep(np.clip(((height - floor) / size - low) / (high - low), 0.0, 1.0)), down)
    return Bearing(down, held, height, curves.above(near), curves.around(down), floor, steps)


def _stepping(work: Footwork, down: Flags, curves: Curves, steps: Floats) -> Floats:
    """1 where a foot swings along to a new place, and easing to 0 at its plants."""
    if not down.any() or len(steps) < 2:
        return np.zeros(len(down))
    speeds = lengths(steps[:, ::2]) * curves.fps / work.rig.leg_length
    swinging = np.clip(curves.smooth(np.append(speeds, speeds[-1])) / SWING_SPEED, 0.0, 1.0)
    afoot = ~off_the_feet(work.supports, len(down))
    return np.asarray(curves.smooth(swinging * afoot) * curves.apart(down, LIFT_SECONDS))


def _lower_plant(under: Floats, planted: Flags) -> Floats:
    """Between two plants, the lower of their levels. Before the first and after the last it is the ground at most."""
    levels = under.copy()
    for start, stop in runs_of(~planted).tolist():
        levels[start:stop] = min(under[start - 1] if start else 0.0, under[stop] if stop < len(under) else 0.0)
    return levels


def _unless_supine(support: Support, name: str, motion: Motion) -> Support:
    """The back of a knee may lie on the ground, but to press it there would bend the leg backwards."""
    if not name.endswith("Knee") or (thigh := motion.rotations.get(name.replace("Knee", "UpperLeg"))) is None:
        return support
    return replace(support, grounded=support.grounded & (thigh[:, 1, 2] < SUPINE))


def _support(work: Footwork, support: Support, curves: Curves, floor: Floats, heading: Floats) -> Bearing:
    steps = np.diff(support.path, axis=0) @ heading
    held = _from_the_start(work, flags_of(support.runs, work.clip.frames), curves)
    down, own = held & _from_the_start(work, support.grounded, curves), support.height - work.ground
    own[: work.start], steps[: work.start] = own[work.start], 0.0
    resting = np.zeros(len(own))  # a joint lies above the ground by the thickness of the flesh
    for start, stop in runs_of(down).tolist():
        resting[start:stop] = median(own[start:stop])
    height = np.maximum(own - curves.bridged(resting, down), 0.0)
    if work.rig.floor is None:
        height += curves.eased(np.minimum(BOUNCE * work.rig.leg_length - height, 0.0)[:, None], down, 0.0)[:, 0]
    weight = curves.around(down, SETTLE_SECONDS)
    return Bearing(down, held, height, weight, weight, floor, steps)
