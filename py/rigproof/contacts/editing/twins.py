"""Each node's twin on the body's other side, and the reflection that takes its frame to the twin's.

Roles pair the bones that have one. The rest, such as twist bones, skirts and handles, are paired by where they lie.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rigproof.formats.gltf.meshes import Skin
from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats, angle_deg, length, lengths, unit, units
from rigproof.maths.axes import AXES, nearest_axis
from rigproof.maths.transforms import nearest_rotation
from rigproof.rig.rig import Rig
from rigproof.rig.roles import opposite

SQUARE_DEG = 5.0  # a body whose left is this near to an axis was built on that axis
TWIN_WITHIN = 0.1  # of a leg: how far from its mirror image a bone's twin may lie
EVEN = 0.03  # of a leg: a pose whose sides differ by more was posed by hand or by a capture
AXIS_FLIP_DEG = 35.0  # in such a pose, a reflection this near to a flip of the bone's own axes is that flip
ROLL_WEIGHT = 0.01  # of the pose's own reflection against a bone's direction: it only settles the roll about that


@dataclass(frozen=True, eq=False)
class Twins:
    """Arrays have a last row for the file's own space, which is every root's parent."""

    nodes: list[int]  # a node that has no twin is its own
    reflections: Floats  # (nodes + 1, 3, 3): from each node's frame to its twin's
    free: Sequence[int]  # nodes whose translation is a place in the scene, and no bone


def find_twins(rigs: Sequence[Rig], pose: Floats) -> Twins:
    """`pose` has the world matrices in which the first rig's mesh was bound, or else those of its rest pose."""
    skeleton, count = rigs[0].skeleton, len(rigs[0].skeleton.names)
    across = AXES[nearest_axis(_left(rigs[0], pose))]
    twins, frames = list(range(count)), nearest_rotation(pose[:, :3, :3])
    reflections = np.concatenate([frames.mT @ _reflection(across) @ frames, _reflection(across)[None]])
    bones = set[int]()
    for rig in rigs:
        own = pose if rig is rigs[0] else rig.rest
        left, top = _left(rig, own), _pelvis(rig)
        pairs, frames = _paired(rig, own, left), nearest_rotation(own[:, :3, :3])
        below = [node for node, place in enumerate(skeleton.nearest_above([top]).tolist()) if place == 0]
        is_even = _unevenness(rig, own, left) < EVEN
        for node in {*below, *(node for node, twin in pairs.items() if node != twin)}:
            twins[node] = pairs.get(node, node)
            reflection = frames[twins[node]].T @ _reflection(left) @ frames[node]
            reflections[node] = reflection if is_even else _as_axis_flip(reflection)
        for node in _with_bones(rig, below):
            reflections[node] = _along_bones(rig, node, twins, reflections[node])
        bones.update(set(below) - {top})
    return Twins(twins, reflections, [node for node in range(count) if node not in bones])


def bind_pose_of(rig: Rig, skins: Sequence[Skin]) -> Floats:
    """World matrices. A mesh is modelled alike on both sides, but its nodes may have been saved in any pose."""
    own = [each for each in skins if rig.legs[0].hip in each.joint_nodes]
    skin = max(own, key=lambda each: len(each.joint_nodes), default=None)
    return rig.rest if skin is None else _bound_pose(rig, skin.joint_nodes.tolist(), skin.inverse_binds)


def _bound_pose(rig: Rig, joints: Sequence[int], inverse_binds: Floats) -> Floats:
    """World matrices of the pose that a skin was bound in, if its sides are more alike than the rest pose's."""
    skeleton, leg, bound = rig.skeleton, rig.legs[0], dict(zip(joints, np.linalg.pinv(inverse_binds), strict=True))
    top = next(node for node in lineage(skeleton.parents, leg.hip) if node in bound)
    into_rest, turn = np.eye(4), rig.rest[top, :3, :3] @ inverse_binds[joints.index(top), :3, :3]
    into_rest[:3, :3] = _as_axis_flip(nearest_rotation(turn)) * abs(np.linalg.det(turn)) ** (1 / 3)
    pose = rig.rest.copy()
    for node in skeleton.order:
        if node in bound:
            pose[node] = into_rest @ bound[node]
        elif top in lineage(skeleton.parents, node):
            parent = skeleton.parents[node]
            pose[node] = pose[parent] @ np.linalg.pinv(rig.rest[parent]) @ rig.rest[node]
    spans = [length(leg.end.placed(each) - each[leg.hip, :3, 3]) for each in (pose, rig.rest)]
    uneven = [_unevenness(rig, each, _left(rig, each)) for each in (pose, rig.rest)]
    return pose if 0.5 * spans[1] < spans[0] < 2 * spans[1] and uneven[0] < uneven[1] - EVEN / 10 else rig.rest


def _reflection(normal: Floats) -> Floats:
    return np.eye(3) - 2 * np.outer(normal, normal)


def _pelvis(rig: Rig) -> int:
    """The lowest node that all the legs and the hips hang from, or else the top of the first leg."""
    tops = [leg.hip for leg in rig.legs] + [rig.roles[role] for role in ("hips",) if role in rig.roles]
    lines = [lineage(rig.skeleton.parents, node) for node in tops]
    return next((node for node in reversed(lines[0]) if all(node in line for line in lines)), tops[-1])


def _role_pairs(rig: Rig) -> dict[int, int]:
    pairs = {node: rig.roles[opposite(role)] for role, node in rig.roles.items() if opposite(role) in rig.roles}
    limbs = {limb.role: limb for limb in rig.limbs}
    return {limb.hip: limbs[limb.twin].hip for limb in rig.limbs if limb.twin in limbs} | pairs


def _left(rig: Rig, pose: Floats) -> Floats:
    limbs = {limb.role: pose[limb.hip, :3, 3] for limb in rig.limbs}
    ways = [
        at - limbs[opposite(role)] for role, at in limbs.items() if role.startswith("left") and opposite(role) in limbs
    ]
    left = unit(np.sum(ways, axis=0)) if ways else rig.axes[0]
    return AXES[nearest_axis(left)] if angle_deg(left, AXES[nearest_axis(left)]) < SQUARE_DEG else left


def _unevenness(rig: Rig, pose: Floats, left: Floats) -> float:
    at, pairs = pose[:, :3, 3] - pose[_pelvis(rig), :3, 3], _role_pairs(rig) or {0: 0}
    apart = lengths(at[list(pairs)] @ _reflection(left) - at[list(pairs.values())])
    return float(apart.max()) / (rig.leg_length * rig.metre)


def _paired(rig: Rig, pose: Floats, left: Floats) -> dict[int, int]:
    """By role; then upward from those pairs; then downward, each child with the one nearest to its mirror image."""
    skeleton, pairs, reflection = rig.skeleton, _role_pairs(rig), _reflection(left)
    for node, twin in list(pairs.items()):
        lines = (reversed(lineage(skeleton.parents, each)[:-1]) for each in (node, twin))
        for one, other in zip(*lines, strict=False):
            if one in pairs or other in pairs:
                break
            pairs |= {one: other, other: one}
    at = np.concatenate([pose[:, :3, 3], pose[None, _pelvis(rig), :3, 3]])
    reach, within = _mean_below(rig, at), TWIN_WITHIN * rig.leg_length * rig.metre
    roots = [node for node in skeleton.order if skeleton.parents[node] < 0]
    for node in (-1, *skeleton.order):
        if node >= 0 and node not in pairs:
            continue
        twin = pairs.get(node, -1)
        own, others = ([c for c in (roots if n < 0 else skeleton.children[n]) if c not in pairs] for n in (node, twin))
        if len(own) == len(others) == 1:
            pairs |= {own[0]: others[0], others[0]: own[0]}
        elif own and others:
            apart = sum(
                lengths(((points[own] - at[node]) @ reflection)[:, None] - (points[others] - at[twin])) / 2
                for points in (at, reach)
            )
            _pair_nearest(pairs, own, others, np.asarray(apart) / within)
    return pairs


def _pair_nearest(pairs: dict[int, int], own: Sequence[int], others: Sequence[int], apart: Floats) -> None:
    """`apart` is 1 at the limit. Of nodes that lie in one place, each stays with itself."""
    apart = apart + 1e-3 * np.not_equal.outer(own, others)
    near = np.argwhere(apart < 1)
    for row, column in near[apart[apart < 1].argsort(kind="stable")].tolist():
        if own[row] not in pairs and others[column] not in pairs:
            pairs |= {own[row]: others[column], others[column]: own[row]}


def _mean_below(rig: Rig, at: Floats) -> Floats:
    """The middle of each node with all below it, which tells apart two chains that begin in one place."""
    totals = np.concatenate([at, np.ones((len(at), 1))], axis=1)
    for node in reversed(rig.skeleton.order):
        totals[rig.skeleton.parents[node]] += totals[node]
    return totals[:, :3] / totals[:, 3:]


def _as_axis_flip(reflection: Floats) -> Floats:
    flip = np.where(np.abs(reflection) > np.cos(np.radians(AXIS_FLIP_DEG)), np.sign(reflection), 0.0)
    return flip if np.count_nonzero(flip) == 3 else reflection


def _with_bones(rig: Rig, below: Sequence[int]) -> list[int]:
    """The nodes on the way to a role or a sole, each before its children."""
    ends = [*rig.roles.values(), *(marker.node for leg in rig.legs for marker in leg.sole)]
    wanted = {node for end in ends for node in lineage(rig.skeleton.parents, end)}.intersection(below)
    return [node for node in rig.skeleton.order if node in wanted]


def _along_bones(rig: Rig, node: int, twins: Sequence[int], reflection: Floats) -> Floats:
    """Turned so that it takes the node's bone onto its twin's: the two sides of a capture are never quite alike."""
    skeleton, least = rig.skeleton, 1e-9
    children = skeleton.children[node]
    if len(children) > 1:
        tops = {each for limb in rig.limbs for each in limb.nodes}
        children = tuple(child for child in children if child in tops)
    elif node == twins[node] and node == rig.roles.get("head"):
        return reflection  # its only child may be a lock of hair
    children = tuple(each for each in children if skeleton.parents[twins[each]] == twins[node])
    own, theirs = (
        skeleton.translations[nodes] * skeleton.scales[parent]
        for nodes, parent in (([*children], node), ([twins[each] for each in children], twins[node]))
    )
    if not children or min(length(own.ravel()), length(theirs.ravel())) < least:
        return reflection
    own, theirs = (units(each) * np.sign(skeleton.scales[n]) for each, n in ((own, node), (theirs, twins[node])))
    turned = nearest_rotation(theirs.T @ own + ROLL_WEIGHT * reflection)
    return turned if np.linalg.det(turned) * np.linalg.det(reflection) > 0 else reflection
