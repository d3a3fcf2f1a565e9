"""Proofs of surfaces: no body goes through a floor, a wall or a door, and a resting chin lies on the paws."""

from collections.abc import Sequence
from math import ceil, dist

import numpy as np

from rigproof.findings import Finding
from rigproof.kinematics.rotations import Floats
from rigproof.model import Capsule
from rigproof.perform.choices import Posture, RestChin
from rigproof.perform.director import Demand
from rigproof.perform.door import THICKNESS
from rigproof.perform.proofs.evidence import BLOCK_FRAMES, Evidence

MAX_DEPTH_M = 0.01
MAX_CHIN_GAP_M = 0.01
BALL_SPACING = 1.2  # radii between the balls that stand for a capsule: an edge between two is missed by a fifth of one
BOTTOMLESS = -1e4  # a floor is solid all the way down, so nothing can hide below it


def penetration(evidence: Evidence) -> Finding:
    solids = [solid for solid in evidence.performance.model.solids if isinstance(solid, Capsule)]
    actors = {node for player in evidence.scene.players.values() for node in player.nodes}
    frames = len(evidence.points)
    depths = {solid.node: np.zeros(frames) for solid in solids if solid.node in actors}
    for node, deepest in depths.items():
        centres, radii = _balls([solid for solid in solids if solid.node == node])
        for first in range(0, frames, 8 * BLOCK_FRAMES):
            block = slice(first, first + 8 * BLOCK_FRAMES)
            world = evidence.points[block, node, :, None] + evidence.axes[block, node] @ centres.T
            deepest[block] = _depths(evidence, block, world.transpose(1, 0, 2), radii)
    message = "The deepest that a body goes into a floor, a wall or a door."
    return evidence.worst("penetration", depths, MAX_DEPTH_M, message, "Give the actor more room at that moment.")


def _balls(capsules: Sequence[Capsule]) -> tuple[Floats, Floats]:
    rows = []
    for capsule in capsules:
        spacing = BALL_SPACING * (capsule.start_radius + capsule.end_radius) / 2
        count = 1 + ceil(dist(capsule.start, capsule.end) / spacing)
        rows.append(np.linspace((*capsule.start, capsule.start_radius), (*capsule.end, capsule.end_radius), count))
    balls = np.concatenate(rows)
    return balls[:, :3], balls[:, 3]


def _depths(evidence: Evidence, block: slice, centres: Floats, radii: Floats) -> Floats:
    """For (3, frames, balls) centres, the deepest overlap in each frame."""
    terrain, deepest = evidence.scene.terrain, np.zeros(centres.shape[1])
    boxes = [((west, BOTTOMLESS, north), (east, top, south)) for west, east, north, south, top in terrain.floors]
    boxes += [((west, bottom, north), (east, top, south)) for west, east, north, south, bottom, top in terrain.walls]
    least, most = (centres - radii).min(axis=(1, 2)).tolist(), (centres + radii).max(axis=(1, 2)).tolist()
    for low, high in boxes:
        if all(least[axis] < high[axis] and most[axis] > low[axis] for axis in range(3)):
            deepest = np.maximum(deepest, (radii - box_distance(centres, low, high)).max(axis=1))
    for name in evidence.scene.leaves:
        deepest = np.maximum(deepest, (radii - door_distance(evidence, name, centres, block)).max(axis=1))
    return deepest


def box_distance(points: Sequence[Floats] | Floats, low: Sequence[float], high: Sequence[float]) -> Floats:
    """From points, given as their x, y and z, to a box's surface. It is negative inside."""
    x, y, z = (np.maximum(low[axis] - points[axis], points[axis] - high[axis]) for axis in range(3))
    outside = np.sqrt(np.maximum(x, 0.0) ** 2 + np.maximum(y, 0.0) ** 2 + np.maximum(z, 0.0) ** 2)
    return np.asarray(outside + np.minimum(np.maximum(np.maximum(x, y), z), 0.0))


def door_distance(evidence: Evidence, name: str, points: Floats, block: slice = slice(None)) -> Floats:
    """From (3, frames, count) points to a door's leaf."""
    leaf, node = evidence.scene.leaves[name], evidence.scene.props[name].node
    x, y, z = points - evidence.points[block, node].T[..., None]
    sine, cosine = evidence.axes[block, node, 0, 2, None], evidence.axes[block, node, 2, 2, None]
    local = x * cosine - z * sine, y, x * sine + z * cosine
    return box_distance(local, (-THICKNESS / 2, 0.0, 0.0), (THICKNESS / 2, leaf.height, leaf.width))


def chin_gaps(evidence: Evidence, dog: str) -> Floats:
    """Metres from a dog's chin to the surface of its nearer forepaw or pastern. It is negative inside one."""
    player = evidence.scene.players[dog]
    fores = [player.limbs[name] for name in ("left_fore", "right_fore")]
    nodes = {node for limb in fores for node in range(limb.wrist, limb.end + 1)}
    gaps = []
    for solid in evidence.performance.model.solids:
        if isinstance(solid, Capsule) and solid.node in nodes:
            offset = evidence.points[:, player.roles["chin"]] - evidence.points[:, solid.node]
            chin = np.einsum("fij,fi->fj", evidence.axes[:, solid.node], offset) - solid.start
            axis = np.subtract(solid.end, solid.start)
            share = np.clip(chin @ axis / max(axis @ axis, 1e-30), 0.0, 1.0)
            radius = solid.start_radius + (solid.end_radius - solid.start_radius) * share
            gaps.append(np.linalg.norm(chin - share[:, None] * axis, axis=-1) - radius)
    return np.asarray(np.min(gaps, axis=0))


def chin_on_paws(evidence: Evidence, asked: Sequence[Demand]) -> list[Finding]:
    gaps, rests = {}, [demand for demand in asked if isinstance(demand.choice, RestChin)]
    for dog in dict.fromkeys(demand.who for demand in rests):
        resting = np.zeros(len(evidence.points), dtype=np.bool_)
        for demand in rests:
            if demand.who == dog:
                resting[_settled(evidence, demand) : None if demand.last is None else demand.last + 1] = True
        if resting.any():
            gaps[evidence.scene.players[dog].roles["chin"]] = np.abs(chin_gaps(evidence, dog)) * resting
    if not gaps:
        return [Finding.skipped("chin_on_paws", "No chin stays down for long enough to measure.")] if rests else []
    message = "The farthest that a resting chin is from the paws."
    return [evidence.worst("chin_on_paws", gaps, MAX_CHIN_GAP_M, message, 'Have the dog "lie" before "rest_chin".')]


def _settled(evidence: Evidence, demand: Demand) -> int:
    """The frame by which the chin is due on the paws: it cannot get there before the dog is down."""
    score, chin = evidence.scene.score, demand.choice
    postures = [choice for choice in score.choices if isinstance(choice, Posture) and choice.who in ("", demand.who)]
    down = max((lie.at + lie.over for lie in postures if lie.do == "lie" and lie.at <= chin.at), default=0.0)
    over = chin.over if isinstance(chin, RestChin) else 0.0
    return round((max(chin.at, down) + over) * score.fps) + 1 if chin.at or over else 0
