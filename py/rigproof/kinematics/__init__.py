"""Inverse kinematics in NumPy alone: two-bone, aim, FABRIK and whole body, for one problem or a batch."""

from rigproof.kinematics.chain import Chain, ChainPose
from rigproof.kinematics.gaze import aim
from rigproof.kinematics.limb import TwoBone, two_bone
from rigproof.kinematics.limb_pose import pose_limb
from rigproof.kinematics.reaching import fabrik
from rigproof.kinematics.whole_body.body import Body
from rigproof.kinematics.whole_body.goals import Balance, Orient, Pin, Reach
from rigproof.kinematics.whole_body.joints import Ball, Floating, Hinge
from rigproof.kinematics.whole_body.pose import BodyPose

__all__ = [
    "Balance",
    "Ball",
    "Body",
    "BodyPose",
    "Chain",
    "ChainPose",
    "Floating",
    "Hinge",
    "Orient",
    "Pin",
    "Reach",
    "TwoBone",
    "aim",
    "fabrik",
    "pose_limb",
    "two_bone",
]
