"""Corrects a stand-in's pose where the character's own skin would be in the floor.

The stand-in knows only a few radii, while skin bulges and folds as its weights have it. So the skinned mesh is
measured, and what is too low is raised by the joints above it. No contact that is on the floor moves.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rigproof.maths.arrays import Floats, crosses, lengths, units
from rigproof.maths.quaternions import from_axis_angle, multiply, rotate
from rigproof.maths.transforms import AHEAD, LEFT, UP
from rigproof.perform.actor.body_plan import BodyPlan, LimbPlan
from rigproof.perform.cast.skin import Skin
from rigproof.perform.stage.terrain import Terrain

GIVE_M = 0.003  # that skin may go into a floor, as flesh and fur are pressed flat
AIRBORNE_M = 0.006  # a hand or foot that is this far up may be raised as a whole
HIGHEST_SILL_M = 0.04  # a body lies across a step that is this low, and beside a higher one
MAX_LIFT = 0.03  # metres before `scale`, as are the lengths below: of the trunk, in one pass
SHORTEST_LEVER = 0.04  # a point that is nearer to a joint is hardly raised by it
MAX_TURN = 0.25  # radians, of a joint in one pass

Mask = NDArray[np.bool_]


@dataclass
class Poses:
    """A stand-in in some frames. Its nodes are in the world."""

    places: Floats  # (frames, nodes, 3)
    rotations: Floats  # (frames, nodes, 4)
    curls: Floats  # (frames, hands or 1)
    floors: Floats  # (frames,): the height of the lowest that it stands on

    def only(self, frames: NDArray[np.intp]) -> "Poses":
        return Poses(*(each[frames] for each in vars(self).values()))

    def turn(self, nodes: list[int], turns: Floats) -> None:
        self.rotations[:, nodes] = multiply(turns[:, None], self.rotations[:, nodes])


def nodes_below(plan: BodyPlan, role: str) -> list[int]:
    """With its own."""
    nodes = [plan.roles[role]] if role in plan.roles else []
    for node, parent in enumerate(plan.bones.parents):
        if parent in nodes:
            nodes.append(node)
    return nodes


class Grounding:
    """The outermost vertices of a body, sorted by what can raise each."""

    def __init__(self, skin: Skin, plan: BodyPlan, terrain: Terrain) -> None:
        vertices, self.terrain = skin.extremes(), terrain
        self.plan, self.patch, parts, rest = plan, skin.patch(vertices), skin.parts[vertices], skin.rest[vertices]
        self.parts = parts
        raised = ("neck", "tail0") if plan.neck_rise else ()  # a nod cannot raise the head of a biped that rolls
        self.chains = [nodes for role in raised if (nodes := nodes_below(plan, role))]
        self.on_chains = [np.isin(parts, nodes) for nodes in self.chains]
        self.at_ends, self.on_trunk = list[Mask](), ~np.isin(parts, [node for nodes in self.chains for node in nodes])
        if plan.tail.links:  # the thick root of a tail rises only with the rump
            self.on_trunk |= lengths(rest - skin.joints["tail0"]) < 1.5 * plan.tail.radius
        for limb in plan.legs + plan.arms:
            middle, wrist = (skin.joints[plan.bones.names[node]] for node in (limb.nodes.middle, limb.nodes.wrist))
            own = np.isin(parts, range(limb.nodes.root, limb.nodes.end + 1))
            low = (parts > limb.nodes.middle) | (lengths(rest - wrist) < lengths(rest - middle))
            self.at_ends.append(own & (low if limb.nodes.walks else parts > limb.nodes.root))
            self.on_trunk &= ~self.at_ends[-1]
        self.shares = np.ones(
            (len(plan.legs), int(self.on_trunk.sum()))
        )  # of its depth, by which each leg's root rises
        if plan.neck_rise:
            along = (rest[self.on_trunk, 2] - skin.joints["hips"][2]) / plan.spine
            self.shares[0::2], self.shares[1::2] = np.clip(2.5 - 2.5 * along, 0, 1), np.clip(2.5 * along, 0, 1)

    def correct(self, poses: Poses, world: Floats) -> Mask:
        """One pass. `world` is the file's (frames, nodes, 4, 4) in these poses. Returns the frames that it changed."""
        plan, points, before = self.plan, self.patch.at(world), (poses.places.copy(), poses.rotations.copy())
        depths = self._floors_under(points, poses.floors) - GIVE_M - points[:, 1]
        for nodes, own in zip(self.chains, self.on_chains, strict=True):
            self._raise(
                poses,
                nodes,
                poses.places[:, nodes[0]],
                points[..., own],
                depths[:, own],
                "tail0" not in plan.bones.names[nodes[0]],
            )
        for limb, own in zip(plan.legs, self.at_ends, strict=False):
            toe_cap = (self.parts[own] == limb.nodes.wrist) & (plan.body == "person")
            self._raise_end(poses, limb, points[..., own], depths[:, own], toe_cap)
        for leg, shares in zip(plan.legs, self.shares, strict=True):
            lift = (depths[:, self.on_trunk] * shares).max(axis=1, initial=0.0)
            poses.places[:, leg.nodes.root, 1] += np.minimum(lift, MAX_LIFT * plan.scale)
        moved, turned = (
            np.abs(new - old).max(axis=(1, 2)) for new, old in zip((poses.places, poses.rotations), before, strict=True)
        )
        return np.asarray((moved > 0.0) | (turned > 1e-9))

    def _floors_under(self, points: Floats, lowest: Floats) -> Floats:
        """For (frames, 3, count) points: each frame's lowest floor, or a sill on it, bevelled against pops."""
        floors, (x, _, z) = np.repeat(lowest[:, None], points.shape[2], axis=1), points.transpose(1, 0, 2)
        for west, east, north, south, top in self.terrain.floors:
            if (own := (lowest < top) & (top <= lowest + HIGHEST_SILL_M)).any():
                own &= (x.max(axis=1) > west - HIGHEST_SILL_M) & (x.min(axis=1) < east + HIGHEST_SILL_M)
                away = np.maximum.reduce([west - x[own], x[own] - east, north - z[own], z[own] - south])
                floors[own] = np.maximum(floors[own], top - np.maximum(away, 0.0))
        return floors

    def _raise(
        self, poses: Poses, nodes: list[int], pivot: Floats, points: Floats, depths: Floats, ahead: bool
    ) -> None:
        """Pitches nodes to raise the points that lie ahead of the pivot, or else those behind it."""
        if not depths.size or depths.max() <= 0.0:
            return
        axis = units(rotate(poses.rotations[:, nodes[0]], LEFT) * (1, 0, 1)) * (-1.0 if ahead else 1.0)
        levers = np.einsum("fiv,fi->fv", points - pivot[..., None], crosses(UP, axis))
        shortest = SHORTEST_LEVER * self.plan.scale
        angles = depths / np.maximum(levers, shortest) * np.clip(levers / shortest, 0.0, 1.0)
        poses.turn(nodes, from_axis_angle(axis, np.clip(angles.max(axis=1), 0.0, MAX_TURN)))

    def _raise_end(self, poses: Poses, limb: LimbPlan, points: Floats, depths: Floats, toe_cap: Mask) -> None:
        """A heel or a hock rises about the toes, or sinks for a rigid `toe_cap`. In the air, the whole foot rises."""
        end, scale = poses.places[:, limb.nodes.end], self.plan.scale
        depth, floors = depths.max(axis=1, initial=0.0), self._floors_under(end[..., None], poses.floors)[:, 0]
        airborne = np.maximum(AIRBORNE_M, 2.0 * depth * (self.plan.body == "person"))  # or a deep heel would jump up
        free = np.clip((end[:, 1] - floors - 1e-4) / airborne, 0.0, 1.0)
        if limb.nodes.walks and limb.pastern > SHORTEST_LEVER * scale:
            at_ball = np.linalg.norm(points - end[..., None], axis=1) < SHORTEST_LEVER * scale
            sunk = depths - GIVE_M * at_ball  # a heel would have to rise far to free that, and would bend the knee
            self._raise(poses, [limb.nodes.wrist], end, points, sunk * (1.0 - free[:, None]), ahead=False)
        elif self.plan.neck_rise and depths.size:  # a sloping shank drags the heel down, so the toes take half of that
            paw = [limb.nodes.end - 1, limb.nodes.end]
            ahead = np.einsum("fiv,fi->fv", points - end[..., None], rotate(poses.rotations[:, paw[0]], AHEAD)) > 0.0
            toes = np.where(ahead, depths, 0.0).max(axis=1, keepdims=True).clip(0.0)
            self._raise(poses, paw, end, points, 0.5 * (depths - toes) * (1.0 - free[:, None]), ahead=False)
        if toe_cap.any():
            planted = depths[:, toe_cap] * (1.0 - free[:, None]) - GIVE_M
            self._raise(poses, [limb.nodes.wrist], end, points[..., toe_cap], planted, ahead=True)
        end[:, 1] += free * np.minimum(depth, MAX_LIFT * scale)
