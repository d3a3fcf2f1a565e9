"""Lays a cast quadruped's resting chin on the mesh of its own foreleg."""

import numpy as np

from rigproof.kinematics import two_bone
from rigproof.maths.arrays import Floats, crosses, lengths, turn_between, units
from rigproof.maths.easing import smoothstep
from rigproof.maths.quaternions import from_matrix
from rigproof.maths.transforms import UP
from rigproof.maths.triangles import cells
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.cast.casting import Casting
from rigproof.perform.cast.grounding import GIVE_M, Poses, nodes_below
from rigproof.perform.cast.skin import Patch, Skin
from rigproof.rig.hulls import outermost

ROLES = ("neck", "head", "chin")
CELL = 0.02  # metres before `scale`: in each square of this side, the highest skin is the top of the leg
SAMPLES = np.array([(a, b, 6 - a - b) for a in range(7) for b in range(7 - a)]) / 6  # in a triangle
INSIDE_LIMIT = 0.005  # of the neck's rise
POLES = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, 1), (-1, 1)])  # left and up: a long neck arches, or curls aside
EASY_EXTENSION = 0.97  # of the neck and the jaw together, which leaves room to breathe
NEARLY_THERE = 0.9  # of the way down: from there the chin is on the leg
EASY_TURN = 0.8  # about so many radians, of the head from where the stand-in has it
MISS_COST = 20.0  # metres that the chin would rather move, for each that it would miss by


def _upright_turn(old: Floats, new: Floats) -> Floats:
    """From one direction to another by a yaw and then a pitch, so that a head does not roll."""
    yaw = turn_between(units(old * (1, 0, 1)), units(new * (1, 0, 1)))
    return np.asarray(turn_between(np.einsum("fij,fj->fi", yaw, old), new) @ yaw)


class ChinRest:
    """`world` is always the (frames, nodes, 4, 4) matrices of the file's nodes, numbered from 1."""

    def __init__(self, skin: Skin, plan: BodyPlan, casting: Casting) -> None:
        self.skin, self.plan, self.anchors = skin, plan, casting.anchors
        self.pillow: Patch | None = None  # the point on the leg, which is chosen once for each rest
        self.pole = POLES[0]  # the side of the line to that point on which the neck runs

    def correct(self, poses: Poses, world: Floats, weights: Floats) -> None:
        """`weights` say, from 0 to 1, how far the chin is rested in each frame."""
        starts = 1 + np.flatnonzero((weights[1:-1] < weights[:-2]) & (weights[1:-1] <= weights[2:]))
        for frames in np.split(np.arange(len(weights)), starts):  # each rest
            self._lay(some := poses.only(frames), world[frames], weights[frames])
            poses.rotations[frames] = some.rotations

    def _lay(self, poses: Poses, world: Floats, weights: Floats) -> None:
        """On its way down and up the head keeps some of the correction that it has when it is nearly there."""
        base, head, chin = (self._at(world, role) for role in ROLES)
        if self.pillow is None or weights[0] < 0.5:  # or else the rest goes on from the frames before
            most = int(np.median(np.flatnonzero(weights == weights.max())))
            self.pillow = self._pillow(world[most])
        target, neck, jaw = self.pillow.at(world)[..., 0], units(head - base), units(chin - head)
        way = self._neck_way(base, head, chin, target, self.pole)
        aim = units(target - base - way * lengths(head - base)[:, None])
        there = np.flatnonzero(weights >= min(NEARLY_THERE, weights.max()))
        nearest, kept = np.arange(len(weights)).clip(there[0], there[-1]), smoothstep(weights / NEARLY_THERE)[:, None]
        way, aim = (units(old + (new - old)[nearest] * kept) for old, new in ((neck, way), (jaw, aim)))
        poses.turn([self.plan.roles["neck"]], from_matrix(turn_between(neck, self._within_limits(way))))
        poses.turn(nodes_below(self.plan, "head"), from_matrix(_upright_turn(jaw, aim)))

    def _neck_way(self, base: Floats, head: Floats, chin: Floats, target: Floats, pole: Floats) -> Floats:
        """The direction of a neck that brings the chin as near to `target` as its limits allow."""
        pole = pole[1] * UP + pole[0] * units(crosses(UP, target - base))
        middle = two_bone(base, target, pole, lengths(head - base), lengths(chin - head)).middle
        return self._within_limits(units(middle - base))

    def _within_limits(self, way: Floats) -> Floats:
        limits = self.plan.neck_rise
        assert limits
        rise = np.clip(way[:, 1:2], limits.lowest_lying + INSIDE_LIMIT, limits.highest - INSIDE_LIMIT)
        return np.asarray(units(way * (1, 0, 1)) * np.sqrt(1.0 - rise**2) + rise * (0, 1, 0))

    def _at(self, world: Floats, role: str) -> Floats:
        return np.asarray(world[:, 1 + self.anchors[role].node, :3] @ (*self.anchors[role].frame[3], 1.0))

    def _pillow(self, world: Floats) -> Patch:
        """On top of a foreleg, well within the chin's reach, and as near as may be to where the chin is."""
        nodes = [node for leg in self.plan.legs[1::2] for node in range(leg.nodes.middle, leg.nodes.end + 1)]
        own = self.skin.vertices(nodes)
        patch, triangles = self.skin.surface(self.skin.outline(own if len(own) else self.skin.drawn))
        points = (SAMPLES @ patch.at(world[None])[0].T[triangles]).reshape(-1, 3)
        highest = np.argsort(-points[:, 1], kind="stable")
        tops = highest[cells(points[highest] * (1, 0, 1), CELL * self.plan.scale)[0]]
        side, spot = divmod(int(self._costs(world, points[tops], points[:, 1].min()).argmin()), len(tops))
        self.pole, (triangle, sample) = POLES[side], divmod(int(tops[spot]), len(SAMPLES))
        return Patch(patch.nodes, patch.columns[:, triangles[triangle]] @ SAMPLES[sample, :, None])

    def _costs(self, world: Floats, spots: Floats, floor: float) -> Floats:
        """In metres, of laying the chin on each spot with each of the `POLES`."""
        base, head, chin = (np.broadcast_to(self._at(world[None], role), spots.shape) for role in ROLES)
        neck, jaw, costs = lengths(head - base), lengths(chin - head), []
        stretched = np.maximum(lengths(spots - base) - EASY_EXTENSION * (neck + jaw), 0.0)
        own = self.skin.vertices(nodes_below(self.plan, "head"))
        own = own if len(own) else self.skin.drawn[:1]
        face = self.skin.patch(own[outermost(self.skin.rest[own])]).at(world[None])[0].T - head[0]
        for pole in POLES:
            skull = base + neck[:, None] * self._neck_way(base, head, chin, spots, pole)
            turns = _upright_turn(units(chin - head), units(spots - skull))
            sunk = floor - skull[:, 1] - (turns[:, 1] @ face.T).min(axis=1)
            missed = np.abs(lengths(skull - spots) - jaw) + stretched + 0.3 * (sunk - GIVE_M).clip(0.0)
            missed += 0.2 * jaw * (lengths(units(spots - skull) - units(chin - head)) - EASY_TURN).clip(0.0)
            awkward = abs(pole[0]) * 0.5 * jaw + (head - skull)[:, 1].clip(0.0)  # a neck that is aside, or sags
            costs.append(lengths(spots - chin) + lengths(skull - head) + awkward + MISS_COST * missed)
        return np.array(costs)
