"""The solve: the body is placed over its contacts, its limbs reach for them, and so again while any falls short."""

import numpy as np

from rigproof.contacts.grounding.body import (
    Grounding,
    clear_floor,
    fit_height,
    strained_shares,
    sunk,
    tilt,
)
from rigproof.contacts.grounding.goals import limb_goal
from rigproof.contacts.grounding.lifting import lift_elbows, lift_head, lift_tail, place_knees
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.transforms import UP
from rigproof.rig.reach import folded_length, limb_length, reach_limb

# Lengths are in legs.
EXACT = 0.005  # a planted foot this near its place is left there
STRAIGHTEN = 0.7  # of the way from the copied pose to straight: beyond it the hips come down, or a knee would snap
FOLD = 0.6  # likewise, to folded
DEEPEST_DROP = 0.25
SLACK = (0.004, 0.02)  # a planted foot and a swinging one may be this far off, to keep the knee from jumping
LEAST_WEIGHT = 0.4  # of a leg on its own sole: the trunk may carry the rest
DROP_SECONDS = 0.09  # each way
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
    lift_elbows(scene)
    lift_tail(scene)


def _round(scene: Grounding, shares: Floats | None) -> list[str]:
    """Places the body by those shares, and then its limbs. Returns the roles of those that it moved."""
    if shares is not None:
        if scene.may_tilt:
            tilt(scene, shares)
        fit_height(scene, shares)
    place_knees(scene)
    clear_floor(scene)
    goals = {role: goal for role in scene.posed.bones.ends if (goal := limb_goal(scene, role)) is not None}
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
        goal = limb_goal(scene, role)
        if (
            goal is None
            or lengths(goal - posed.end(role))[scene.bearings.feet[role].down].max(initial=0.0) < EXACT * scene.size
        ):
            return
        if lower:
            reach_limb(posed, role, _within_reach(scene, role, goal))
        else:
            posed.nudge(upper, (goal - posed.end(role)) / max(scene.pads[role].weight_on(upper), LEAST_WEIGHT))


def _lower_hips(scene: Grounding, goals: dict[str, Floats]) -> None:
    """Until each planted foot is within reach, or the trunk is on the floor."""
    posed, drop = scene.posed, np.zeros(len(scene.posed.hips))
    for role, bearing in scene.bearings.feet.items():
        if role in goals and len({*posed.bones.of_limb(role)} - {role}) == 2:
            now = lengths(span := posed.span(role))
            reach, offset = now + STRAIGHTEN * (limb_length(posed, role) - now), posed.end(role) - span - goals[role]
            upright = np.sqrt(np.maximum(reach**2 - offset[:, 0] ** 2 - offset[:, 2] ** 2, 0.0))
            drop = np.maximum(drop, (offset[:, 1] - upright) * bearing.down * np.clip(2 * offset[:, 1] / reach, 0, 1))
    if drop.max() > 0:
        drop = np.minimum(drop, np.clip(-sunk(scene), 0.0, DEEPEST_DROP * scene.size))
        scene.lift(-scene.bearings.curves.above(drop, DROP_SECONDS))


def _within_reach(scene: Grounding, role: str, goal: Floats) -> Floats:
    """The limb eases into being straight, and into being folded."""
    posed = scene.posed
    root, now = posed.end(role) - (span := posed.span(role)), lengths(span)
    change = (wanted := lengths(goal - root)) - now
    room = np.maximum(np.where(change > 0, limb_length(posed, role) - now, now - folded_length(posed, role)), 1e-9)
    easy = room * np.where(change > 0, STRAIGHTEN, FOLD)
    beyond = (room - easy) * np.tanh(np.maximum(np.abs(change) - easy, 0.0) / (room - easy))
    reach = now + np.sign(change) * (np.minimum(np.abs(change), easy) + beyond)
    line = (goal - root) / np.maximum(wanted, 1e-12)[:, None]
    give = (_steadied(scene, role, now, reach) - reach) * line[:, 1] / np.maximum(line[:, 1] ** 2, 0.25)
    return np.asarray(root + line * reach[:, None] + np.outer(give, UP))  # up or down only, so that nothing slides


def _steadied(scene: Grounding, role: str, now: Floats, reach: Floats) -> Floats:
    """Near straight, a little less reach is a lot more bend. So it is the change of bend that is made smooth."""
    whole, foot = limb_length(scene.posed, role), scene.bearings.feet.get(role)
    was, bend = (np.sqrt(np.maximum(whole**2 - each**2, 0.0)) for each in (now, reach))
    smooth = np.sqrt(np.maximum(whole**2 - np.maximum(was + scene.bearings.curves.smooth(bend - was), 0.0) ** 2, 0.0))
    slack = scene.size * (SLACK[0] if foot is None else np.interp(foot.stance, (0, 1), SLACK[::-1]))
    return np.asarray(np.clip(smooth, reach - slack, reach + slack))
