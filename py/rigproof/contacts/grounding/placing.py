"""A clip's pose put on another body, on the ground."""

from collections.abc import Mapping

import numpy as np

from rigproof.contacts.grounding.bearings import Bearings
from rigproof.contacts.grounding.body import Grounding
from rigproof.maths.transforms import UP
from rigproof.rig.bones import Bones
from rigproof.rig.motion import Motion, copy_pose
from rigproof.rig.pads import Pad, floor_of


def copied(motion: Motion, bearings: Bearings, bones: Bones, pads: Mapping[str, Pad]) -> Grounding:
    """With rotations copied and the path of the hips scaled by the legs, as engines do. `keep_on_ground` comes next."""
    source, ground = motion.bones, floor_of(pads, bones)
    scale = bones.leg / source.leg
    hips = (motion.hips - source.origin - bearings.ground * UP) * scale + bones.origin + ground * UP
    hips[:, 1] += _ankle_height(bones, ground) - scale * _ankle_height(source, source.rig.floor)
    return Grounding(copy_pose(motion, bones, hips), pads, bearings, scale, ground, np.zeros((len(hips), 2)))


def _ankle_height(bones: Bones, floor: float | None) -> float:
    """What a standing body has under the part that `leg_length` measures."""
    leg = bones.rig.legs[0]
    ball = float(bones.to_body[1, :3] @ leg.sole[0].placed(bones.rig.rest))
    end = ball if bones.rig.body == "quadruped" or leg.role not in bones else float(bones[leg.role].joint[1])
    return end - (ball if floor is None else floor)
