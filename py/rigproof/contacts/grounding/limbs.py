"""Soles and palms put on the ground and held still there, rolling on their own mesh."""

import numpy as np

from rigproof.contacts.grounding.bearings import Bearing
from rigproof.contacts.grounding.body import (
    Grounding,
    clear_floor,
    fit_height,
    strained_shares,
    sunk,
    tilt,
)
from rigproof.contacts.grounding.lifting import lift_head, lift_tail, place_knees
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.transforms import UP
from rigproof.rig.reach import folded_length, limb_length, reach_limb

# Lengths are in legs.
TOUCHING = 0.0025  # a vertex this far above the lowest one is a third as likely to be what the foot stands on
STILL = 0.02  # a second: of the vertices that touch, the foot turns about those that are about this still
EXACT = 0.003  # a planted foot this near its place is left there
FARTHEST = 0.4  # a foot is moved no farther to hold it: the source itself slides there
STRAIGHTEN = 0.7  # of the way from the copied pose to straight: beyond it the hips come down, or a knee would snap
FOLD = 0.6  # likewise, to folded
DEEPEST_DROP = 0.25
SWING_CLEARANCE = 0.03  # where the source's foot has that much
LEAST_WEIGHT = 0.4  # of a leg on its own sole: the trunk may carry the rest
SWING_SECONDS = 0.1  # each way
DROP_SECONDS = 0.12  # each way
ROUNDS = 4  # at most: a limb may fall short, and bending a leg to place its foot moves its knee


def keep_on_ground(scene: Grounding) -> None:
    """Changes `scene.posed`."""
    if scene.bearings.floor is None:
        return
    fit_height(scene, scene.shares)
    lift_head(scene)
    goals = _round(scene, scene.shares if scene.may_tilt else None)
    for _ in range(ROUNDS - 1):
        if (shares := strained_shares(scene)) is None:
            break
        goals = _round(scene, shares)
    for role in goals:
        _finish(scene, role)
    lift_tail(scene)


def _round(scene: Grounding, shares: Floats | None) -> list[str]:
    """Places the body by those shares, and then its limbs. Returns the roles of those that it moved."""
    if shares is not None:
        if scene.may_tilt:
            tilt(scene, shares)
        fit_height(scene, shares)
    place_knees(scene)
    clear_floor(scene)
    goals = {role: goal for role in scene.posed.bones.ends if (goal := _goal(scene, role)) is not None}
    _lower_hips(scene, goals)
    for role, goal in goals.items():
        reach_limb(scene.posed, role, _within_reach(scene, role, goal))
    return list(goals)


def _finish(scene: Grounding, role: str) -> None:
    """A sole that the shin carries has turned with it. A leg with no knee slides in its socket to change its length."""
    posed = scene.posed
    upper, *lower = (name for name in posed.bones.of_limb(role) if name != role)
    if role not in scene.bearings.feet or (lower and lower[0] not in scene.pads[role].names):
        return
    for _ in range(ROUNDS):
        goal = _goal(scene, role)
        if (
            goal is None
            or lengths(goal - posed.end(role))[scene.bearings.feet[role].down].max(initial=0.0) < EXACT * scene.size
        ):
            return
        if lower:
            reach_limb(posed, role, _within_reach(scene, role, goal))
        else:
            posed.nudge(upper, (goal - posed.end(role)) / max(scene.pads[role].weight_on(upper), LEAST_WEIGHT))


def _bearing(scene: Grounding, role: str) -> Bearing | None:
    return scene.bearings.feet.get(role) or scene.bearings.others.get(role)


def _goal(scene: Grounding, role: str) -> Floats | None:
    """(frames, 3): where the limb's end must be. None if it is free as it is."""
    posed, pad, bearings, curves = scene.posed, scene.pads[role], scene.bearings, scene.bearings.curves
    bearing = _bearing(scene, role)
    if bearing is None:
        if bearings.floor is None or not pad.may_reach(posed, floor := scene.level(bearings.floor)):
            return None
        lift = curves.above(floor - pad.underside(posed))
        return posed.end(role) + np.outer(lift, UP) if lift.any() else None
    end, heights = posed.end(role), pad.along(posed, 1)
    underside, belt = heights.min(axis=0), scene.scale * np.diff(bearings.belt, axis=0)
    astray = np.diff(end, axis=0) + belt - scene.scale * bearing.steps
    if role in bearings.feet:
        shift = np.insert(curves.cancelling(_slips(scene, role, heights, astray, belt), bearing.held), 1, 0.0, axis=1)
    else:
        shift = curves.cancelling(astray, bearing.held)
    shift /= np.maximum(lengths(shift) / (FARTHEST * scene.size), 1.0)[:, None]
    shift[:, 1] += _rise(scene, bearing, underside + shift[:, 1])
    return np.asarray(end + shift)


def _rise(scene: Grounding, bearing: Bearing, underside: Floats) -> Floats:
    """(frames,): exact while the part is down. Between, it follows the source's height loosely and clears the floor."""
    curves, wanted = scene.bearings.curves, scene.level(bearing.height)
    rise = curves.smooth((wanted - underside) * bearing.weight, SWING_SECONDS)
    rise += curves.eased((wanted - underside - rise)[:, None], bearing.down, 0.0)[:, 0]
    clear = np.minimum(wanted, scene.level(bearing.floor) + SWING_CLEARANCE * scene.size)
    lacking = np.maximum(clear - underside - rise, 0.0) * ~bearing.down
    return np.asarray(rise + np.maximum(lacking, curves.above(lacking) * (1 - bearing.stance)))


def _slips(scene: Grounding, role: str, heights: Floats, astray: Floats, belt: Floats) -> Floats:
    """(frames - 1, 2): how far the sole slides in each step, at the vertices that it stands on.

    Of a flat sole, those are the ones that would be stillest if its ankle moved as the source's does.
    """
    pad, size = scene.pads[role], scene.size
    moves = [np.diff(pad.along(scene.posed, axis), axis=1) + belt[:, axis] for axis in (0, 2)]
    above = heights[:, 1:] + heights[:, :-1]
    above -= above.min(axis=0)
    unrest = (moves[0] - astray[:, 0]) ** 2 + (moves[1] - astray[:, 2]) ** 2
    unrest += (STILL * size / scene.bearings.curves.fps) ** 2
    weights = np.exp(-(np.minimum(above / (2 * TOUCHING * size), 8.0) ** 2)) / (unrest / unrest.min(axis=0)) ** 2
    return np.asarray(np.array([np.einsum("ps,ps->s", weights, each) for each in moves]) / weights.sum(axis=0)).T


def _extension(scene: Grounding, role: str) -> tuple[Floats, Floats]:
    """The limb's root, and how far its end is from it."""
    root = scene.posed.joint(scene.posed.bones.of_limb(role)[0])
    return root, lengths(scene.posed.end(role) - root)


def _lower_hips(scene: Grounding, goals: dict[str, Floats]) -> None:
    """Until each planted foot is within reach, or the trunk is on the floor."""
    posed, drop = scene.posed, np.zeros(len(scene.posed.hips))
    for role, bearing in scene.bearings.feet.items():
        if role in goals and len({*posed.bones.of_limb(role)} - {role}) == 2:
            root, now = _extension(scene, role)
            reach, offset = now + STRAIGHTEN * (limb_length(posed, role) - now), root - goals[role]
            upright = np.sqrt(np.maximum(reach**2 - offset[:, 0] ** 2 - offset[:, 2] ** 2, 0.0))
            drop = np.maximum(drop, (offset[:, 1] - upright) * bearing.down * np.clip(2 * offset[:, 1] / reach, 0, 1))
    if drop.max() > 0:
        drop = np.minimum(drop, np.clip(-sunk(scene), 0.0, DEEPEST_DROP * scene.size))
        scene.lift(-scene.bearings.curves.above(drop, DROP_SECONDS))


def _within_reach(scene: Grounding, role: str, goal: Floats) -> Floats:
    """The limb eases into being straight, and into being folded."""
    root, now = _extension(scene, role)
    shortest, longest = folded_length(scene.posed, role), limb_length(scene.posed, role)
    change = (wanted := lengths(goal - root)) - now
    room = np.maximum(np.where(change > 0, longest - now, now - shortest), 1e-9)
    easy = room * np.where(change > 0, STRAIGHTEN, FOLD)
    eased = np.minimum(np.abs(change), easy) + (room - easy) * np.tanh(
        np.maximum(np.abs(change) - easy, 0) / (room - easy)
    )
    return np.asarray(root + (goal - root) * ((now + np.sign(change) * eased) / np.maximum(wanted, 1e-12))[:, None])
