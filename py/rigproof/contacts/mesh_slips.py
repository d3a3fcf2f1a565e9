"""How far a sole slides by its mesh. A boot may turn on its tip or its edge, where it has no joint to hold still."""

import numpy as np

from rigproof.maths.arrays import Floats, dots
from rigproof.model import Clip
from rigproof.rig.rig import Limb, Rig

TOUCHING = 0.01  # of a leg, above a sole's lowest vertex: one this low may be what it turns on


def sole_slips(points: Floats, leg: float) -> Floats:
    """(steps, 2): where a sole has slid to. In each step that is by the stillest low vertex, so a roll is no slide."""
    low = points[..., 1] < points[..., 1].min(axis=1, keepdims=True) + TOUCHING * leg
    moves = np.diff(points[..., ::2], axis=0)
    stillest = np.where(low[1:] | low[:-1], dots(moves, moves), np.inf).argmin(axis=1)
    return np.asarray(moves[np.arange(len(moves)), stillest].cumsum(axis=0))


def hull_paths(rig: Rig, clip: Clip, leg: Limb) -> Floats:
    """(frames, points, 3), in metres with Y up: the outermost points of a foot that has a mesh."""
    nodes = {hull.node for hull in leg.hulls}
    blocks = [
        np.concatenate([(hull.points @ linear[hull.node] + origin[hull.node][:, None]).T for hull in leg.hulls], axis=1)
        for _, linear, origin in clip.world_blocks(rig.skeleton, nodes, nodes, rig.basis)
    ]
    return np.concatenate(blocks)
