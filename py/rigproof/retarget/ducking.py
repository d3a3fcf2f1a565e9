"""A large head leant away from arms that cannot get out of it, as in a crawl, where the floor holds them."""

import numpy as np

from rigproof.contacts.grounding.body import Grounding
from rigproof.contacts.grounding.curves import Curves
from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Ints
from rigproof.retarget.blocks import faces_of
from rigproof.retarget.shape import Shape
from rigproof.retarget.skin import Placed, in_every_frame
from rigproof.retarget.source import Source
from rigproof.retarget.turns import FLOOR_COST, at_most, cost_of, deepest, matrices, search

MOST_DEG = 30.0  # at the base of the neck
WORTH = 0.005  # of the arms' vertices: fewer in the head are not worth a change of gaze
BETTER = 0.6  # nor is a turn that leaves more than this fraction of them there
EASE_SECONDS = 0.15  # each way


def lean_head(scene: Grounding, shape: Shape, source: Source, frames: Ints, curves: Curves) -> None:
    """Changes `scene.posed`, unless a hand ever rests on the head. `curves` are of `frames`, which are solved."""
    posed, blocks = scene.posed, [each for each in shape.blocks if each.part == "head"]
    arms = [patch for role, patch in shape.vertices.items() if role.endswith("Hand")]
    if not (blocks and arms and "head" in posed.rotations) or any(each.part == "head" for each in source.touches):
        return
    neck = next(name for name in (*posed.bones.chains["neck"].names, "head") if name in posed.rotations)
    placed, pivot = Placed.of_posed(posed, shape.nodes, frames), posed.joint(neck)[frames, None]
    planes, points = faces_of(blocks, placed), np.concatenate([placed.points(each) for each in arms], axis=1)
    if (was := cost_of(deepest(planes, points[None]) / shape.height).mean()) < WORTH:
        return
    points, outline = points[:, ::2] - pivot, placed.points(shape.parts["head"].outline) - pivot
    lowest = np.full(len(frames), -np.inf)
    if scene.bearings.floor is not None:
        lowest = np.minimum(scene.level(scene.bearings.floor[frames]) - pivot[:, 0, 1], outline[..., 1].min(axis=1))

    def cost(tried: Floats) -> Floats:
        rotations = matrices(at_most(tried, MOST_DEG))
        sunk = lowest - (outline @ rotations[..., 1, :, None]).min(axis=(-2, -1))
        inside = cost_of(deepest(planes, points @ rotations + pivot) / shape.height)  # the arms as the head sees them
        return np.asarray(inside + FLOOR_COST * np.maximum(sunk, 0.0) / shape.height)

    turns = search(np.zeros((len(frames), 3)), curves, cost, lambda turns: at_most(turns, MOST_DEG))
    if cost(turns[None]).mean() < BETTER * was:
        whole = source.bearings.curves
        posed.turn(neck, matrices(whole.smooth(in_every_frame(turns, frames, np.arange(whole.frames)), EASE_SECONDS)))
