"""A clip on one actor's nodes, tick by tick, starting at the origin and facing +Z."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rigproof.maths.arrays import Floats, crosses, dots, units
from rigproof.maths.quaternions import from_axis_angle, from_matrix, multiply, normalize, rotate
from rigproof.maths.series import Flags, runs_of, smoothed, widened
from rigproof.maths.transforms import LEFT, UP
from rigproof.perform.actor.body_plan import BodyPlan, LimbPlan
from rigproof.perform.actor.goals import ClipPose
from rigproof.perform.actor.state import TICK
from rigproof.perform.play.standing import PRESSED_M, toe_cap

ON_THE_FLOOR = 0.006  # metres before `leg_scale`, over its lowest in a plant: the contact point is then down
MAX_RISE = 0.04  # likewise, over the floor: a plant that is never lower is on something that the stage has not
SHORTEST = 4  # ticks, of a plant or of a step
OPENING_TICKS = 8  # a foot that lands so soon stays down from the start, as the actor has it
FLATTEN_TICKS = 4  # either side of a plant, over which the toes come flat
STEADY_TICKS = 12  # either side, over which the sway of the hips is averaged out of the path
SQUARE = 0.45  # radians: hips that are turned by less are taken to face the way that the clip does
TRAVELS = 0.6  # metres before `leg_scale`: the first stretch of this length gives the way that it goes
GETTING_DOWN = 1.2  # seconds, for the whole height of the hips
DIGITS = 6  # that are kept, since every pose goes into the live scene's snapshots


@dataclass(frozen=True, eq=False)
class Take:
    path: Floats  # (ticks, 3): x, z and heading of the body's middle
    roots: Floats  # (ticks, 3)
    rotations: Floats  # (ticks, nodes, 4), in the world
    feet: Floats  # (ticks, legs, 3): the contact points
    down: Flags  # (ticks, legs)
    curls: Floats  # (ticks, hands)
    heels: Flags  # (ticks, legs)
    standing: float  # the height of the root, when the actor stands

    @property
    def ticks(self) -> int:
        return len(self.path)

    @property
    def travel(self) -> float:
        """Metres from its start to the farthest that it goes."""
        return float(np.hypot(*self.path[:, :2].T).max())

    def getting_down(self, tick: int) -> float:
        """Seconds between standing and the pose of a tick."""
        lowered = 1.0 - float(self.roots[tick, 1]) / self.standing
        return round(GETTING_DOWN * lowered, 2)

    def pose(self, tick: int) -> ClipPose:
        fields = (self.path, self.roots, self.rotations, self.feet, self.down, self.curls, self.heels)
        return ClipPose(*(_tuples(each[tick].tolist()) for each in fields))


def _tuples(values: list[Any]) -> Any:
    return tuple(tuple(each) if isinstance(each, list) else each for each in values)


def take_of(plan: BodyPlan, world: Floats, held: Flags, curls: Floats, fps: float) -> Take:
    """`world` is (frames, nodes, 4, 4), of the plan's nodes over a floor at 0. `held` is where each foot is still."""
    at = np.arange(int((len(world) - 1) / fps / TICK + 1e-6) + 1) * TICK * fps
    rotations = from_matrix(world[..., :3, :3])
    rotations[1:] *= np.cumprod(np.where((rotations[1:] * rotations[:-1]).sum(-1, keepdims=True) < 0, -1, 1), axis=0)
    beyond = _between(world[..., :3, 3] - _from_root(plan, rotations), at)  # between keys, a limb swings on an arc
    rotations, curls = normalize(_between(rotations, at)), _between(curls, at)
    places = beyond + _from_root(plan, rotations)
    middle, yaw = (
        places[:, plan.roles[plan.middle]],
        _yaw(rotations[:, plan.roles["chest" if plan.neck_rise else "hips"]]),
    )
    facing = _facing(middle - middle[0], float(yaw[:STEADY_TICKS].mean()), plan)
    back = from_axis_angle(UP, -facing)
    places, rotations = rotate(back, places - middle[0] * (1, 0, 1)), multiply(back, rotations)
    heading = smoothed(yaw - facing, STEADY_TICKS) * (np.abs(yaw - facing).max() > SQUARE)
    path = np.column_stack([places[:, plan.roles[plan.middle], ::2], heading])
    feet = places[:, [leg.nodes.end for leg in plan.legs]]
    for leg, heights in zip(plan.legs, feet[..., 1].T, strict=True):
        if cap := toe_cap(plan, leg):  # on the tip of a rigid foot, the contact point is off the floor
            tip = rotate(rotations[:, leg.nodes.wrist], cap)[:, 1] + leg.sole
            heights[:] = np.maximum(heights, -tip - PRESSED_M)
    down = np.column_stack(
        [_down(*each, plan) for each in zip(held[at.round().astype(int)].T, feet[..., 1].T, strict=True)]
    )
    for leg, planted, heights in zip(plan.legs, down.T, feet[..., 1].T, strict=True):
        flat = np.minimum(smoothed(widened(planted, FLATTEN_TICKS).astype(float), FLATTEN_TICKS) + planted, 1.0)
        _flatten(rotations[:, leg.nodes.end - 1 : leg.nodes.end + 1], flat)
        _unroll(rotations[:, leg.nodes.wrist], rotations[:, leg.nodes.end], flat)
        if planted.any():
            over = np.interp(np.arange(len(heights)), np.flatnonzero(planted), heights[planted])
            heights[:] = np.maximum(heights - over * flat, 0.0)
    heels = np.column_stack(
        [
            _heel_first(plan, leg, rotations[:, leg.nodes.wrist], heights, planted)
            for leg, heights, planted in zip(plan.legs, feet[..., 1].T, down.T, strict=True)
        ]
    )
    path, roots, rotations, feet, curls = (each.round(DIGITS) for each in (path, places[:, 0], rotations, feet, curls))
    return Take(path, roots, rotations, feet, down, curls, heels, plan.hip_height)


def _from_root(plan: BodyPlan, rotations: Floats) -> Floats:
    """(ticks, nodes, 3): the place of each node."""
    places = np.zeros((*rotations.shape[:2], 3))
    for node, parent in enumerate(plan.bones.parents[1:], 1):
        places[:, node] = places[:, parent] + rotate(rotations[:, parent], plan.bones.offsets[node])
    return places


def _between(values: Floats, at: Floats) -> Floats:
    before = np.minimum(at.astype(np.intp), len(values) - 1)
    share = (at - before).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(values[before] * (1.0 - share) + values[np.minimum(before + 1, len(values) - 1)] * share)


def _yaw(rotations: Floats) -> Floats:
    """By the body's left, which stays level as it bends or lies down."""
    x, _, z = rotate(rotations, (1.0, 0.0, 0.0)).T
    return np.asarray(np.unwrap(np.arctan2(-z, x)))


def _facing(travel: Floats, hips: float, plan: BodyPlan) -> float:
    """The way that the clip begins to go, if its hips agree; or else the way that they face."""
    gone = travel[np.hypot(travel[:, 0], travel[:, 2]) > TRAVELS * plan.leg_scale]
    ways = [*np.arctan2(gone[:1, 0], gone[:1, 2]).tolist(), 0.0]
    return next((hips + off for way in ways if abs(off := float(np.angle(np.exp(1j * (way - hips))))) < SQUARE), hips)


def _down(held: Flags, heights: Floats, plan: BodyPlan) -> Flags:
    """The part of each plant for which the contact point itself is on the floor: not a heel alone, nor the toe tip."""
    down = np.zeros_like(held)
    for first, stop in runs_of(held).tolist():
        if (lowest := heights[first:stop].min()) < MAX_RISE * plan.leg_scale:
            low = first + np.flatnonzero(heights[first:stop] < max(lowest, 0.0) + ON_THE_FLOOR * plan.leg_scale)
            down[low[0] : low[-1] + 1] = low[-1] - low[0] >= SHORTEST - 1 or first == 0
    down[: down[:OPENING_TICKS].argmax()] = True
    return down


def _heel_first(plan: BodyPlan, leg: LimbPlan, foot: Floats, heights: Floats, down: Flags) -> Flags:
    """The ticks just before each plant in which the heel is already on the floor. `heights` are the contact point's."""
    (behind, radius), first = plan.heel, np.zeros_like(down)
    middle = rotate(from_axis_angle(LEFT, -leg.rest_tilt), (0.0, radius, -behind))  # of its rounding, in `foot`'s space
    low = heights + rotate(foot, middle)[:, 1] - radius < ON_THE_FLOOR * plan.leg_scale
    for start, stop in runs_of(low & ~down).tolist() if behind else ():
        first[start:stop] = stop < len(down) and down[stop] and not down[start - 1]
    return first


def _unroll(foot: Floats, toes: Floats, weights: Floats) -> None:
    """A foot that is down hinges at its toes, and does not stand on an edge. `foot` is changed in place."""
    own, wanted = rotate(foot, LEFT), rotate(toes, LEFT)
    angles = np.arccos(np.clip(dots(own, wanted), -1.0, 1.0)) * weights
    foot[:] = multiply(from_axis_angle(units(crosses(own, wanted)), angles), foot)


def _flatten(toes: Floats, weights: Floats) -> None:
    """`toes` are (ticks, nodes, 4), and are changed in place."""
    level = from_axis_angle(UP, _yaw(toes[:, 0]))[:, None]
    level = level * np.where((level * toes).sum(axis=-1, keepdims=True) < 0, -1.0, 1.0)
    toes[:] = normalize(toes + (level - toes) * weights[:, None, None])
