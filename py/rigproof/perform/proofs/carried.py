"""The proof that an object which is held stays out of walls and other props."""

from collections.abc import Iterator, Mapping
from functools import partial
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.findings import Finding
from rigproof.maths.arrays import Floats, lengths
from rigproof.maths.graph import Ints
from rigproof.model import Box, Capsule
from rigproof.perform.proofs.clearance import balls_of, box_distance, prop_distance
from rigproof.perform.proofs.evidence import BLOCK_FRAMES, Evidence
from rigproof.perform.proofs.wording import Proof, called
from rigproof.perform.stage.item import ItemProp
from rigproof.perform.stage.prop import Prop

MAX_DEPTH_M = 0.02
SPACING_M = 0.04  # between the points that sample a box, so that one is over 2 cm deep in a wall of 10 cm
MOST_GAPS = 12  # between them along one edge, however long

OBJECT_CLEARANCE = Proof(
    "object_clearance",
    "m",
    "No object that is held goes more than {limit} into a wall or a prop.",
    "{part} goes {amount} into {what}, at {when}.",
    'Give its holder more room, steer the walk with "via", or make the object smaller.',
)


def object_clearance(evidence: Evidence, held: Mapping[str, NDArray[np.bool_]]) -> list[Finding]:
    """`held` gives each object's frames. No finding if none is ever held."""
    scene, found = evidence.scene, list[tuple[float, int, int, str]]()
    for item in scene.items:
        frames = np.flatnonzero(held[item.name])
        for block in (frames[first : first + BLOCK_FRAMES] for first in range(0, len(frames), BLOCK_FRAMES)):
            found.append((0.0, int(block[0]), item.node, ""))
            for what, near, depths in _depths(evidence, item, block):
                found.append((float(depths.max()), int(near[depths.max(axis=0).argmax()]), item.node, what))
    if not found:
        return []
    depth, frame, node, what = max(found, key=lambda each: each[0])
    return [OBJECT_CLEARANCE.finding(scene, depth, MAX_DEPTH_M, frame, node, what=what)]


def _depths(evidence: Evidence, item: ItemProp, frames: Ints) -> Iterator[tuple[str, Ints, Floats]]:
    """Each thing that it comes near, in words; those frames; and (points, frames) depths.

    A prop's points are tested in the object too, since a door or a table's top is too thin to go deep into.
    """
    middle = evidence.points[frames, item.node] + evidence.axes[frames, item.node, :, 1] * item.size[1] / 2
    radius = float(lengths(np.array(item.size))) / 2
    for x0, x1, z0, z1, y0, y1 in evidence.scene.terrain.walls:
        distance = partial(box_distance, low=(x0, y0, z0), high=(x1, y1, z1))
        if len(near := frames[distance(middle.T) < radius]):
            centres, radii = _placed(evidence, item, near)
            yield "a wall", near, radii - distance(centres)
    for other in (prop for prop in evidence.scene.props.values() if prop is not item):
        if len(near := frames[prop_distance(evidence, other.name, middle.T[:, None], frames)[0] < radius]):
            what = called(evidence.scene, other.node)[0]
            for one, into in ((item, other), (other, item)):
                centres, radii = _placed(evidence, one, near)
                yield what, near, radii - prop_distance(evidence, into.name, centres, near)


def _placed(evidence: Evidence, prop: Prop[Any], frames: Ints) -> tuple[Floats, Floats]:
    """(3, points, frames) centres that sample a prop, and their (points, 1) radii."""
    solids = [solid for solid in prop.solids() if solid.node == prop.node]
    if boxes := [np.add(solid.centre, _on_a_box(solid.size)) for solid in solids if isinstance(solid, Box)]:
        centres = np.concatenate(boxes)
        radii = np.zeros(len(centres))
    else:
        centres, radii = balls_of([solid for solid in solids if isinstance(solid, Capsule)])
    turned = np.einsum("fij,pj->ipf", evidence.axes[frames, prop.node], centres)
    return evidence.points[frames, prop.node].T[:, None] + turned, radii[:, None]


def _on_a_box(size: tuple[float, float, float]) -> Floats:
    """Points on its faces, from its middle."""
    steps = (np.linspace(-0.5, 0.5, 1 + min(MOST_GAPS, ceil(side / SPACING_M))) for side in size)
    grid = np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, 3)
    return np.asarray(grid[(np.abs(grid) == 0.5).any(axis=1)] * size)
