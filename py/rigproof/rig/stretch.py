"""A body under a node that is scaled unevenly, as when a character is made stouter by scaling its armature.

Its bones shear as they turn, so nothing that takes them for rigid holds for it.
"""

from dataclasses import replace

import numpy as np

from rigproof.kinematics.hierarchy import lineage
from rigproof.maths.arrays import Floats, units
from rigproof.rig.rig import Rig

EVEN = 0.005  # by which a node's scales may differ: less moves a planted foot by a few millimetres at most


def stretched_nodes(rig: Rig) -> list[int]:
    """Those above the hips, from the top down."""
    above, sizes = lineage(rig.skeleton.parents, rig.roles["hips"])[:-1], np.abs(rig.skeleton.scales)
    return [node for node in above if sizes[node].max() > (1 + EVEN) * sizes[node].min() > 0]


def unstretched(rig: Rig) -> Rig:
    """The same body at the same height, with each of those nodes scaled evenly. Its clips suit both."""
    scales = rig.skeleton.scales.copy()
    for node in stretched_nodes(rig):
        upright = np.abs(units(rig.rest[node, :3, :3].T) @ rig.up).argmax()
        scales[node] = np.copysign(scales[node, upright], scales[node])
    return replace(rig, skeleton=replace(rig.skeleton, scales=scales))


def stretch_from(even: Rig, rig: Rig) -> Floats:
    """(4, 4), in metres with Y up: it takes any point of the unstretched body to its place on the true one."""
    node, basis = stretched_nodes(rig)[-1], np.eye(4)
    basis[:3, :3] = rig.basis
    return np.asarray(basis @ rig.rest[node] @ np.linalg.inv(basis @ even.rest[node]))
