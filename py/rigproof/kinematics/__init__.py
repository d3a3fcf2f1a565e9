"""Inverse kinematics in NumPy alone."""

from rigproof.kinematics.limb import TwoBone, two_bone

__all__ = ["TwoBone", "two_bone"]
