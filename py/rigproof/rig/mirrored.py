"""A body under a negative scale, whose left bones lie on its right."""

from dataclasses import replace

from rigproof.rig.rig import Rig
from rigproof.rig.roles import SIDES, opposite


def unmirrored(rig: Rig) -> Rig:
    """A mirrored body acts as it looks: the limb on its left is its left one, whatever its bones are called."""
    if any(side + "UpperLeg" not in rig.roles for side in SIDES):
        return rig
    left, right = (rig.rest[rig.roles[side + "UpperLeg"], :3, 3] for side in SIDES)
    if (left - right) @ rig.axes[0] >= 0:
        return rig
    skeleton = replace(rig.skeleton, roles={opposite(role): node for role, node in rig.roles.items()})
    return replace(
        rig,
        skeleton=skeleton,
        limbs=tuple(replace(limb, role=limb.twin, knee_side=-limb.knee_side) for limb in rig.limbs),
    )
