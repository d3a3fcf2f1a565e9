"""Lays a cast quadruped's resting chin on the mesh of its own foreleg."""

import numpy as np

from rigproof.kinematics import two_bone
from rigproof.maths.arrays import Floats, lengths, turn_between, units
from rigproof.maths.quaternions import from_matrix
from rigproof.maths.triangles import cells
from rigproof.perform.actor.body_plan import BodyPlan
from rigproof.perform.cast.casting import Casting
from rigproof.perform.cast.grounding import Poses, nodes_below
from rigproof.perform.cast.skin import Patch, Skin

CELL = 0.02  # metres before `scale`: in each square of this side, the highest skin is the top of the leg
SAMPLES = np.array([(a, b, 6 - a - b) for a in range(7) for b in range(7 - a)]) / 6  # in a triangle
INSIDE_LIMIT = 0.005  # of the neck's rise


class ChinRest:
    """`world` is always the (frames, nodes, 4, 4) matrices of the file's nodes, numbered from 1."""

    def __init__(self, skin: Skin, plan: BodyPlan, casting: Casting) -> None:
        self.skin, self.plan, self.anchors = skin, plan, casting.anchors
        self.pillow: Patch | None = None  # the point on the leg, which is chosen once

    def correct(self, poses: Poses, world: Floats, weights: Floats) -> None:
        """`weights` say, from 0 to 1, how far the chin is rested in each frame."""
        base, head, chin = (self._at(world, role) for role in ("neck", "head", "chin"))
        most = int(weights.argmax())
        self.pillow = self.pillow or self._pillow(world[most], chin[most])
        target = chin + (self.pillow.at(world)[..., 0] - chin) * weights[:, None]
        neck, limits = lengths(head - base), self.plan.neck_rise
        assert limits
        way = units(two_bone(base, target, head - (base + chin) / 2, neck, lengths(chin - head)).middle - base)
        rise = np.clip(way[:, 1:2], limits.lowest_lying + INSIDE_LIMIT, limits.highest - INSIDE_LIMIT)
        way = units(way * (1, 0, 1)) * np.sqrt(1.0 - rise**2) + rise * (0, 1, 0)
        poses.turn([self.plan.roles["neck"]], from_matrix(turn_between(units(head - base), way)))
        aim = turn_between(units(chin - head), units(target - base - way * neck[:, None]))
        poses.turn(nodes_below(self.plan, "head"), from_matrix(aim))

    def _at(self, world: Floats, role: str) -> Floats:
        return np.asarray(world[:, 1 + self.anchors[role].node, :3] @ (*self.anchors[role].frame[3], 1.0))

    def _pillow(self, world: Floats, chin: Floats) -> Patch:
        """On top of a foreleg, as near as may be to where the chin is."""
        nodes = [node for leg in self.plan.legs[1::2] for node in range(leg.nodes.middle, leg.nodes.end + 1)]
        own = self.skin.vertices(nodes)
        patch, triangles = self.skin.surface(self.skin.outline(own if len(own) else self.skin.drawn))
        points = (SAMPLES @ patch.at(world[None])[0].T[triangles]).reshape(-1, 3)
        highest = np.argsort(-points[:, 1], kind="stable")
        tops = highest[cells(points[highest] * (1, 0, 1), CELL * self.plan.scale)[0]]
        away = lengths(points[tops] - chin)
        triangle, sample = divmod(int(tops[away.argmin()]), len(SAMPLES))
        return Patch(patch.nodes, patch.columns[:, triangles[triangle]] @ SAMPLES[sample, :, None])
