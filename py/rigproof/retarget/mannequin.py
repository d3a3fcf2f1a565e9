"""A mesh of an average adult's build for a bare skeleton, so that a capture's hands can be seen to touch its body."""

from itertools import pairwise

import numpy as np

from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats, length, unit
from rigproof.maths.transforms import moved, plain
from rigproof.model import Capsule, Mesh, mesh_of
from rigproof.rig.rig import Limb, Rig

# All in legs.
ARM_RADII, LEG_RADII = (0.055, 0.045, 0.035), (0.1, 0.065, 0.045)  # at each of the limb's three joints
HAND_LENGTH, HAND_RADIUS, FOOT_RADIUS = 0.15, 0.035, 0.035
TRUNK_RADIUS, TRUNK_SPREAD = 0.125, 0.06  # two columns side by side, each this far from the spine
HEAD_RADIUS, HEAD_RISE = 0.115, 0.12  # of the skull's middle above the head's joint
_COLOURS = {"left": "#3d7cc9", "righ": "#e0a040", "": "#9aa3b2"}

_Rod = tuple[int, Floats, Floats, float, float]  # its node, its ends at rest, and their radii in legs


def mannequin_mesh(rig: Rig) -> Mesh:
    size = rig.leg_length * rig.metre

    def capsule(rod: _Rod, role: str) -> Capsule:
        node, start, end, first, last = rod
        inverse, scale = np.linalg.pinv(rig.rest[node]), size / (length(rig.rest[node, :3, 0]) or 1.0)
        colour = _COLOURS.get(role[:4], _COLOURS[""])
        return Capsule(
            node, plain(moved(inverse, start)), plain(moved(inverse, end)), first * scale, last * scale, colour
        )

    solids = [capsule(rod, limb.role) for limb in rig.limbs for rod in _limb(rig, limb, size)]
    return mesh_of("mannequin", solids + [capsule(rod, "") for rod in _trunk(rig, size)], rig.skeleton)


def _limb(rig: Rig, limb: Limb, size: float) -> list[_Rod]:
    at, radii = rig.rest[:, :3, 3], LEG_RADII if limb.bears_weight else ARM_RADII
    nodes, end = [node for node in (limb.hip, limb.knee) if node is not None], limb.end.placed(rig.rest)
    points = [*at[nodes], end]
    rods = [(node, points[k], points[k + 1], radii[k], radii[k + 1]) for k, node in enumerate(nodes)]
    if limb.ankle is None:
        return rods
    if limb.bears_weight:
        return rods + [(limb.ankle, end, each.placed(rig.rest), radii[2], FOOT_RADIUS) for each in limb.sole[:2]]
    beyond = [at[node] - end for node in range(len(at)) if limb.ankle in lineage(rig.skeleton.parents, node)]
    farthest = max(beyond, key=length)
    way = unit(farthest if length(farthest) > HAND_RADIUS * size else end - points[-2])
    return [*rods, (limb.ankle, end, end + way * HAND_LENGTH * size, radii[2], HAND_RADIUS)]


def _trunk(rig: Rig, size: float) -> list[_Rod]:
    at, roles = rig.rest[:, :3, 3], rig.roles
    if "hips" not in roles or "head" not in roles:
        return []
    head = roles["head"]
    line = lineage(rig.skeleton.parents, head)
    line = line[line.index(roles["hips"]) :] if roles["hips"] in line else [roles["hips"], head]
    base = at[[leg.hip for leg in rig.legs[:2]]].mean(axis=0)
    shoulders = [limb.hip for limb in rig.limbs if limb.role.endswith("Hand")] or [head]
    way = unit(at[shoulders].mean(axis=0) - base)
    top = (at[shoulders].mean(axis=0) - base) @ way - TRUNK_RADIUS / 2 * size
    aside, rods = rig.axes[0] * TRUNK_SPREAD * size, list[_Rod]()
    for node, child in pairwise(line):
        start, end = base if node == line[0] else at[node], at[child]
        if (start - base) @ way < top:
            end = end - way * max((end - base) @ way - top, 0.0)
            rods += [(node, start + side, end + side, TRUNK_RADIUS, TRUNK_RADIUS) for side in (aside, -aside)]
    skull = at[head] + unit(at[head] - base) * HEAD_RISE * size
    return [*rods, (head, at[head], skull, HEAD_RADIUS / 2, HEAD_RADIUS)]
