"""How far a hand, a paw or a nose is from what it should touch, frame by frame, in the written file."""

from typing import Any

import numpy as np

from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.graph import Ints
from rigproof.model import Capsule
from rigproof.perform.direction.director import Demand
from rigproof.perform.locomotion.muzzle import tip_of
from rigproof.perform.places import moves
from rigproof.perform.proofs.evidence import Evidence
from rigproof.perform.touch.surface import nodes_about


def limb_node(evidence: Evidence, demand: Demand[Any]) -> int:
    return evidence.scene.players[demand.who].roles[demand.choice.limb]


def tip_path(evidence: Evidence, demand: Demand[Any]) -> Floats:
    """Of the contact point of a choice's limb."""
    node, plan = limb_node(evidence, demand), evidence.scene.plans[demand.who]
    brow = evidence.axes[:, node] @ tip_of(plan, True) if demand.choice.limb == "head" else 0.0
    return np.asarray(evidence.points[:, node] + brow)


def place_path(evidence: Evidence, demand: Demand[Any]) -> Floats:
    """Of the place that a choice goes `to`. For a part of a body, that is its joint."""
    scene, choice = evidence.scene, demand.choice
    if not moves(choice.to, scene):
        return np.broadcast_to(demand.place, (len(evidence.points), 3))
    name, _, part = choice.to.partition(".")
    if name in scene.players:
        return evidence.points[:, scene.players[name].roles[part or "head"]]
    offset = evidence.axes[:, scene.props[name].node] @ getattr(choice, "offset", (0.0, 0.0, 0.0))
    return np.asarray(evidence.points[:, scene.props[name].handle] + offset)


def skin_gaps(evidence: Evidence, points: Floats, name: str, part: str, frames: Ints) -> Floats:
    """Metres, inside or out, from a point in each of some frames to the surface of an actor about a part."""
    nodes = nodes_about(evidence.scene.plans[name], part)
    if name in evidence.skins:
        skin, gaps = evidence.skins[name], np.zeros(len(frames))
        for block, world in evidence.worlds():
            if (own := (frames >= block.start) & (frames < block.stop)).any():
                gaps[own] = lengths(skin.ways_to(nodes, points[own], world[frames[own] - block.start]))
        return gaps
    first = evidence.scene.players[name].nodes[0]
    solids = [solid for solid in evidence.scene.solids if isinstance(solid, Capsule) and solid.node - first in nodes]
    return np.asarray(np.abs(np.min([capsule_gaps(evidence, solid, points, frames) for solid in solids], axis=0)))


def capsule_gaps(evidence: Evidence, solid: Capsule, points: Floats, frames: Ints | slice = slice(None)) -> Floats:
    """Metres from a point in each frame to a capsule's surface. They are negative inside."""
    offsets = points - evidence.points[frames, solid.node]
    local = np.einsum("fij,fi->fj", evidence.axes[frames, solid.node], offsets) - solid.start
    axis = np.subtract(solid.end, solid.start)
    fraction = np.clip(local @ axis / max(axis @ axis, 1e-30), 0.0, 1.0)
    radius = solid.start_radius + (solid.end_radius - solid.start_radius) * fraction
    return np.asarray(lengths(local - fraction[:, None] * axis) - radius)
