"""Keeps a cast actor's hands and feet, and what its hands carry, out of the stage and its props.

A limb that is free moves out of the way, a little before it must. A hand that is on something tips about its palm,
and a planted foot about its toes.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rigproof.maths.arrays import Floats, crosses, dots, lengths, units
from rigproof.maths.easing import smoothstep
from rigproof.maths.graph import Ints
from rigproof.maths.quaternions import from_axis_angle, rotate
from rigproof.maths.series import Flags, smoothed, widened
from rigproof.maths.transforms import LEFT, UP
from rigproof.perform.actor.body_plan import LimbPlan
from rigproof.perform.cast.arm_poses import Arm
from rigproof.perform.cast.grounding import GIVE_M, Poses
from rigproof.perform.cast.skin import Skin
from rigproof.perform.cast.surroundings import Deepest, Surroundings
from rigproof.perform.performance import Performance

ARM_EASE_SECONDS, LEG_EASE_SECONDS = 0.12, 0.04  # either side of a frame, over which its correction is spread
LEFT_IN_M = 0.002  # beyond `GIVE_M`: less is not worth another pass
FOLLOWED_M = 0.001  # between a shoulder of the stand-in and that of the character
MAX_MOVE = 0.08  # metres before `scale`, in one pass
MAX_TIP = 0.3  # radians, likewise
LONG = 0.3  # metres before `scale`: what goes on for twice this from a palm is a sword or a staff
AT_THE_WRIST = 0.7  # the share of the raising of its tip that the wrist does
SHORTEST_LEVER = 0.04  # metres before `scale`: skin that is nearer to the palm's contact is hardly freed by tipping
HEEL_LEVER = 0.12  # likewise, of a foot
MAX_RAISED_M = 0.007  # from its target, of a palm on a floor that is too thick to lie on it
HAND_CLIMBS = 0.5  # metres before `scale`: a hand goes over a step that it is less far below, and round a higher one
TRIALS = np.linspace(0.0, 1.0, 9)  # fractions of a turn that would free the deepest skin
STILL = 1e-6  # metres or radians


def contact_frames(bare: Performance, actor: str, part: str, on: str | None = None) -> Flags:
    """Those in which the contacts have a part `on` that, or on anything. A pat is over at once."""
    flags = np.zeros(bare.clip.frames, dtype=np.bool_)
    for event in bare.events:
        if (event.actor, event.part) == (actor, part) and event.on != "thigh":
            flags[event.frame :] = event.state not in ("release", "lift") and on in (None, event.on)
    return flags


def spread(needs: Floats, radius: int) -> Floats:
    """(frames, 3) corrections, each kept up for `radius` frames either side, and eased in and out."""
    near = sliding_window_view(np.pad(lengths(needs), radius), 2 * radius + 1)
    return smoothed(needs[np.clip(np.arange(len(needs)) + near.argmax(axis=1) - radius, 0, len(needs) - 1)], radius)


class FootClearing:
    def __init__(self, bare: Performance, actor: str, skin: Skin, limb: LimbPlan, around: Surroundings) -> None:
        self.limb, self.around, self.scale = limb, around, skin.scale
        own = skin.vertices(range(limb.nodes.middle, limb.nodes.end + 1))
        self.has_skin, self.patch = bool(len(own)), skin.patch(skin.outline(own if len(own) else skin.drawn[:1]))
        self.has_heel = bool(bare.scene.plans[actor].locomotion.toes_up)
        self.radius = max(1, round((LEG_EASE_SECONDS if limb.nodes.walks else ARM_EASE_SECONDS) * bare.clip.fps))
        bound, ramp = contact_frames(bare, actor, limb.name), 0 if limb.nodes.walks else self.radius // 2
        self.free = 1.0 - np.maximum(smoothed(widened(bound, ramp).astype(float), ramp), bound)

    def correct(self, poses: Poses, frames: Ints, rows: Ints, world: Floats) -> Flags:
        """One pass over `poses`, which are of these `frames`. `world` is of its `rows`. Returns the rows changed."""
        rows, _, deepest = self._sunk(poses, frames, rows, world)
        (moves, tips), free = np.zeros((2, len(frames), 3)), self.free[frames, None]
        is_under = poses.places[rows, self.limb.nodes.end, 1] < poses.floors[rows] - GIVE_M
        is_left = is_under | (deepest.points[:, 1] > poses.floors[rows])  # by `Grounding`, which sees to that floor
        depths = deepest.depths * is_left
        moves[rows] = deepest.ways * np.minimum(depths, MAX_MOVE * self.scale)[:, None] * free[rows]
        tips[rows] = self._heel_rises(poses.only(rows), deepest._replace(depths=depths)) * (1.0 - free[rows])
        moves, tips = spread(moves, self.radius) * free, spread(tips, self.radius)
        poses.places[:, self.limb.nodes.end] += moves
        poses.turn([self.limb.nodes.wrist], from_axis_angle(units(tips), lengths(tips)))
        return np.asarray(lengths(moves) + lengths(tips) > STILL)

    def _heel_rises(self, poses: Poses, deepest: Deepest) -> Floats:
        """Rotation vectors about the contact point of a planted foot. Its toes are left to `foothold`."""
        nodes = self.limb.nodes
        left = rotate(poses.rotations[:, nodes.wrist], LEFT)
        levers = np.maximum(dots(crosses(deepest.points - poses.places[:, nodes.end], deepest.ways), left), 0.0)
        angles = deepest.depths * levers / np.maximum(levers, HEEL_LEVER * self.scale) ** 2
        return np.asarray(left * (np.minimum(angles, MAX_TIP) * self.has_heel)[:, None])

    def _sunk(self, poses: Poses, frames: Ints, rows: Ints, world: Floats) -> tuple[Ints, Floats, Deepest]:
        """The rows in which its skin is in something, that skin, and by how much more than it may be."""
        skin, climbs = self.patch.at(world), 0.0 if self.limb.nodes.walks else HAND_CLIMBS * self.scale
        depths, points, ways, each = self.around.deepest(skin, frames[rows], poses.floors[rows], climbs)
        sunk = (depths > GIVE_M + LEFT_IN_M) & self.has_skin
        return rows[sunk], skin[sunk], Deepest(depths[sunk] - GIVE_M, points[sunk], ways[sunk], each[sunk] - GIVE_M)


class HandClearing(FootClearing):
    def __init__(self, bare: Performance, actor: str, skin: Skin, limb: LimbPlan, around: Surroundings) -> None:
        super().__init__(bare, actor, skin, limb, around)
        player, self.plan = bare.scene.players[actor], bare.scene.plans[actor]
        assert player.casting
        self.shoulder = 1 + player.casting.anchors[self.plan.bones.names[limb.nodes.root]].node
        self.targets, self.on_floor = (
            bare.tracks[actor, limb.name].targets,
            contact_frames(bare, actor, limb.name, "floor"),
        )
        self.limited = ~np.isin(range(bare.clip.frames), bare.played.get(player.nodes[limb.nodes.root], ()))

    def correct(self, poses: Poses, frames: Ints, rows: Ints, world: Floats) -> Flags:
        (lifts, moves, tips, raised), free = np.zeros((4, len(frames), 3)), self.free[frames, None]
        lifts[rows] = world[:, self.shoulder, :3, 3] - poses.places[rows, self.limb.nodes.root]
        lifts *= lengths(lifts)[:, None] > FOLLOWED_M
        rows, skin, deepest = self._sunk(poses, frames, rows, world)
        if len(rows):
            arm = Arm(self.plan, self.limb, poses.only(rows))
            far = smoothstep(lengths(deepest.points - arm.contact) / (LONG * self.scale) - 1.0)[:, None]
            moves[rows], can = self._moves(arm, deepest)
            moves[rows] *= (moved := free[rows] * can * (1.0 - AT_THE_WRIST * far))
            tips[rows], left = self._tips(arm, skin, deepest)
            tips[rows] *= 1.0 - moved
            spare = MAX_RAISED_M - lengths(arm.contact - self.targets[frames[rows]])
            raised[rows] = (
                UP * (np.maximum(np.minimum(left - LEFT_IN_M, spare), 0.0) * self.on_floor[frames[rows]])[:, None]
            )
            moves, tips = spread(moves, self.radius) * free, spread(tips, self.radius)
        changed = np.asarray(lengths(moves) + lengths(tips) + lengths(lifts) + lengths(raised) > STILL)
        changed |= Arm(self.plan, self.limb, poses).is_strained & self.limited[frames]
        if len(rows := np.flatnonzero(changed)):
            arm = Arm(self.plan, self.limb, poses.only(rows))
            arm.move_shoulder(lifts[rows])
            arm.swing(moves[rows])
            arm.shift(raised[rows])
            arm.tip(tips[rows])
            arm.keep_within_limits(free[rows], self.limited[frames[rows]])
            poses.places[rows], poses.rotations[rows] = arm.poses.places, arm.poses.rotations
        return changed

    def _moves(self, arm: Arm, deepest: Deepest) -> tuple[Floats, Floats]:
        """Of the wrist, and the fraction of each that the arm can make.

        The tip of a sword goes farther than the wrist as the forearm swings, so a trial move is made.
        """
        amounts = np.minimum(deepest.depths, MAX_MOVE * self.scale)
        lever, trial = deepest.points - arm.wrist, arm.solved(arm.wrist + deepest.ways * amounts[:, None])
        gained = amounts + np.maximum(dots(rotate(trial.lower, lever) - lever, deepest.ways), 0.0)
        can = np.clip(dots(trial.wrist - arm.wrist, deepest.ways) / amounts, 0.0, 1.0)
        return deepest.ways * (amounts * np.minimum(deepest.depths / gained, 1.0))[:, None], can[:, None]

    def _tips(self, arm: Arm, skin: Floats, deepest: Deepest) -> tuple[Floats, Floats]:
        """Rotation vectors about the contact point, as far as no skin beyond it goes deeper; and the depth left."""
        axes = crosses(deepest.points - arm.contact, deepest.ways)
        angles = deepest.depths * lengths(axes) / np.maximum(lengths(axes), SHORTEST_LEVER * self.scale) ** 2
        turns = units(axes) * np.minimum(angles, MAX_TIP)[:, None]
        gains = np.einsum("fiv,fi->fv", skin - arm.contact[..., None], crosses(deepest.ways, turns))
        left = (deepest.each - TRIALS[:, None, None] * gains).max(axis=2)
        return turns * TRIALS[left.argmin(axis=0), None], left.min(axis=0)
