"""VRMC_node_constraint over a whole motion: skirts and sleeves often hang from nodes that follow a limb."""

import numpy as np

from rigproof.maths.arrays import Floats, dots, lengths, turn_between, units
from rigproof.maths.quaternions import from_axis_angle, from_matrix, inverse, multiply, rotate
from rigproof.model import Clip, Skeleton
from rigproof.model.springs import Constraint


def apply_constraints(skeleton: Skeleton, constraints: tuple[Constraint, ...], clip: Clip) -> None:
    """Changes the clip's rotations in place. Constraints in a dependency cycle are skipped."""
    waiting = {each.node: each for each in constraints}
    while ready := [each for each in waiting.values() if waiting.keys().isdisjoint(_needs(each, skeleton))]:
        world = clip.world(skeleton) if any(each.kind == "aim" for each in ready) else np.zeros(0)
        for each in ready:
            turn = _aim(each, skeleton, world) if each.kind == "aim" else _copy(each, skeleton, clip.rotations)
            clip.rotations[:, each.node] = multiply(skeleton.rotations[each.node], _scaled(turn, each.weight))
            del waiting[each.node]


def _needs(constraint: Constraint, skeleton: Skeleton) -> list[int]:
    nodes = [constraint.source]
    if constraint.kind == "aim":
        for node in (constraint.source, constraint.node):
            while (node := skeleton.parents[node]) >= 0:
                nodes.append(node)
    return nodes


def _copy(constraint: Constraint, skeleton: Skeleton, rotations: Floats) -> Floats:
    """The source's rotation from rest; for a roll, only its twist about the node's own axis."""
    source, from_rest = rotations[:, constraint.source], inverse(skeleton.rotations[constraint.source])
    if constraint.kind == "rotation":
        return multiply(from_rest, source)
    rest, axis = skeleton.rotations[constraint.node], np.array(constraint.axis)
    turn = multiply(multiply(inverse(rest), multiply(source, from_rest)), rest)
    return units(np.column_stack([dots(turn[:, :3], axis)[:, None] * axis, turn[:, 3]]))


def _aim(constraint: Constraint, skeleton: Skeleton, world: Floats) -> Floats:
    towards = world[:, constraint.source, :3, 3] - world[:, constraint.node, :3, 3]
    if (parent := skeleton.parents[constraint.node]) >= 0:
        towards = dots(units(world[:, parent, :3, :3].swapaxes(1, 2)), towards[:, None])
    towards = units(rotate(inverse(skeleton.rotations[constraint.node]), towards))
    return from_matrix(turn_between(np.broadcast_to(constraint.axis, towards.shape), towards))


def _scaled(turn: Floats, weight: float) -> Floats:
    turn = np.where(turn[:, 3:] < 0, -turn, turn)
    return from_axis_angle(units(turn[:, :3]), 2 * weight * np.arctan2(lengths(turn[:, :3]), turn[:, 3]))
