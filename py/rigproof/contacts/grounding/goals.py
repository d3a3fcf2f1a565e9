"""Where each wrist and ankle must be for its palm or sole to lie on the ground and hold still, rolling on its mesh."""

import numpy as np

from rigproof.contacts.grounding.bearings import Bearing
from rigproof.contacts.grounding.body import Grounding
from rigproof.maths.arrays import Floats, dots, lengths
from rigproof.maths.transforms import UP
from rigproof.rig.reach import limb_length

# Lengths are in legs.
TOUCHING = 0.0025  # a vertex this far above the lowest one is a third as likely to be what the foot stands on
STILL = 0.02  # a second: of the vertices that touch, the foot turns about those that are about this still
FARTHEST = 0.4  # a foot is moved no farther to hold it: the source itself slides there
SWING_CLEARANCE = 0.09  # where the source's foot has that much: one that passes lower may be taken for a plant
SWING_SECONDS = 0.1  # each way
NEARLY_STRAIGHT = 0.03
WIDEST_SWING = 2.0  # an arm that is raised off the floor goes at most this many times as far out


def limb_goal(scene: Grounding, role: str) -> Floats | None:
    """(frames, 3). None if the limb is free as it is."""
    posed, pad, bearings = scene.posed, scene.pads[role], scene.bearings
    if role in bearings.feet:
        return _foot_goal(scene, role, bearings.feet[role])
    if role in bearings.others:
        return _hand_goal(scene, role, bearings.others[role])
    if bearings.floor is None or not pad.may_reach(posed, floor := scene.level(bearings.floor)):
        return None
    lift = bearings.curves.above(floor - pad.underside(posed), SWING_SECONDS)
    return _swung(scene, role, lift) if lift.any() else None


def _foot_goal(scene: Grounding, role: str, foot: Bearing) -> Floats:
    end, heights = scene.posed.end(role), scene.pads[role].along(scene.posed, 1)
    goal = end.copy()
    goal[:, ::2] += _holding(scene, role, foot, _slips(scene, role, heights, _astray(scene, foot, end)))
    goal[:, 1] += _rise(scene, foot, heights.min(axis=0))
    return goal


def _hand_goal(scene: Grounding, role: str, hand: Bearing) -> Floats:
    """A hand that bears, on the ground or on a rung, moves only as the source's does."""
    goal = _swung(scene, role, _rise(scene, hand, scene.pads[role].underside(scene.posed)))
    shift = _holding(scene, role, hand, _astray(scene, hand, goal))
    shift[:, 1] *= 1 - hand.weight
    return goal + shift


def _astray(scene: Grounding, bearing: Bearing, path: Floats) -> Floats:
    """(frames - 1, 3): how a joint's steps over the ground differ from the source's."""
    return np.asarray(np.diff(path + scene.scale * scene.bearings.belt, axis=0) - scene.scale * bearing.steps)


def _holding(scene: Grounding, role: str, bearing: Bearing, slips: Floats) -> Floats:
    """It stays where it is when its limb is straightest, and has the least to spare."""
    spare = 1 - lengths(scene.posed.span(role)) / limb_length(scene.posed, role)
    shift = scene.bearings.curves.cancelling(slips, bearing.held, (np.maximum(spare, 0.0) + NEARLY_STRAIGHT) ** -2)
    return np.asarray(shift / np.maximum(lengths(shift) / (FARTHEST * scene.size), 1.0)[:, None])


def _swung(scene: Grounding, role: str, rise: Floats) -> Floats:
    """The end of an arm, raised by swinging it from the shoulder. One that hangs straight down must fold instead."""
    arm, end = scene.posed.span(role), scene.posed.end(role)
    level = np.maximum(dots(arm[:, ::2], arm[:, ::2]), 1e-12)
    wider = np.sqrt(np.clip((dots(arm, arm) - (arm[:, 1] + rise) ** 2) / level, WIDEST_SWING**-2, WIDEST_SWING**2))
    return np.asarray(end + arm * (1, 0, 1) * (wider[:, None] - 1) + np.outer(rise, UP))


def _rise(scene: Grounding, bearing: Bearing, underside: Floats) -> Floats:
    """(frames,): exact while the part is down. Between, it clears the floor and is no higher than the source's."""
    curves, wanted = scene.bearings.curves, scene.level(bearing.height)
    clear = np.minimum(wanted, scene.level(bearing.floor) + SWING_CLEARANCE * scene.size)
    rise = curves.smooth((np.clip(underside, clear, wanted) - underside) * bearing.weight, SWING_SECONDS)
    rise += curves.eased((wanted - underside - rise)[:, None], bearing.down, 0.0)[:, 0]
    lacking = np.maximum(clear - underside - rise, 0.0) * ~bearing.down
    return np.asarray(rise + np.maximum(lacking, curves.above(lacking) * (1 - bearing.stance)))


def _slips(scene: Grounding, role: str, heights: Floats, astray: Floats) -> Floats:
    """(frames - 1, 2): how far the sole slides in each step, at the vertices that it stands on.

    Of a flat sole, those are the ones that would be stillest if its ankle moved as the source's does.
    """
    pad, size, belt = scene.pads[role], scene.size, scene.scale * np.diff(scene.bearings.belt, axis=0)
    moves = [np.diff(pad.along(scene.posed, axis), axis=1) + belt[:, axis] for axis in (0, 2)]
    above = heights[:, 1:] + heights[:, :-1]
    above -= above.min(axis=0)
    unrest = (moves[0] - astray[:, 0]) ** 2 + (moves[1] - astray[:, 2]) ** 2
    unrest += (STILL * size / scene.bearings.curves.fps) ** 2
    weights = np.exp(-(np.minimum(above / (2 * TOUCHING * size), 8.0) ** 2)) / (unrest / unrest.min(axis=0)) ** 2
    return np.asarray(np.array([np.einsum("ps,ps->s", weights, each) for each in moves]) / weights.sum(axis=0)).T
