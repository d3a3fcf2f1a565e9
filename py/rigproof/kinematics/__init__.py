"""Inverse kinematics in NumPy alone."""
