"""Inverse kinematics in NumPy alone."""

from rigproof.kinematics.chain import Chain, ChainPose
from rigproof.kinematics.gaze import aim
from rigproof.kinematics.limb import TwoBone, two_bone
from rigproof.kinematics.limb_pose import pose_limb
from rigproof.kinematics.reaching import fabrik

__all__ = ["Chain", "ChainPose", "TwoBone", "aim", "fabrik", "pose_limb", "two_bone"]
