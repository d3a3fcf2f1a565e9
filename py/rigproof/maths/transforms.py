"""Rotations and rigid transforms as 3x3 and 4x4 matrices."""

import math

import numpy as np

from rigproof.maths import vectors
from rigproof.maths.arrays import Floats, across, cross, length, unit
from rigproof.maths.quaternions import from_axis_angle, to_matrix

LEFT, UP, AHEAD = np.eye(3)


def plain(vector: Floats) -> vectors.Vec:
    x, y, z = vector.tolist()
    return x, y, z


def basis(first: Floats, second: Floats) -> Floats:
    """Columns: `first`, as much of `second` as is square to it, and their cross product."""
    along = vectors.unit(plain(first), vectors.FORWARD)
    side = vectors.side_of(along, plain(second))
    return np.array([along, side, vectors.cross(along, side)]).T


def turn(axis: Floats, degrees: float) -> Floats:
    x, y, z = plain(unit(axis))
    skew, angle = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), math.radians(degrees)
    return np.asarray(np.eye(3) + math.sin(angle) * skew + (1 - math.cos(angle)) * skew @ skew)


def heading(yaw_deg: float, pitch_deg: float) -> Floats:
    """Turns +Z to the left by the yaw and upwards by the pitch."""
    return turn(UP, yaw_deg) @ turn(LEFT, -pitch_deg)


def rigid(rotation: Floats, to: Floats, pivot: Floats | None = None) -> Floats:
    """(4, 4): turns about `pivot`, or the origin, and carries that point to `to`."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, to if pivot is None else to - rotation @ pivot
    return matrix


def moved(matrix: Floats, points: Floats) -> Floats:
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def squared_up(frame: Floats) -> Floats:
    """A (4, 4) frame without its scale and shear. Its +Z, a prop's line of fire, keeps its direction."""
    return rigid(basis(frame[:3, 2], frame[:3, 0])[:, (1, 2, 0)], frame[:3, 3])


def twist_deg(start: Floats, end: Floats, axis: Floats) -> float:
    """From one direction to another, as seen along a unit axis."""
    return math.degrees(math.atan2(cross(start, end) @ axis, start @ end - (start @ axis) * (end @ axis)))


def turn_onto(start: Floats, end: Floats, about: Floats) -> Floats:
    """The shortest rotation from one unit vector to another, as a matrix. Between opposites it goes round `about`."""
    axis = np.cross(start, end)
    angle = np.arctan2(length(axis), start @ end)
    return to_matrix(from_axis_angle(unit(axis if length(axis) > 1e-6 else across(about, start)), angle))


def moved_each(matrices: Floats, points: Floats) -> Floats:
    """Each point by its own (4, 4) matrix."""
    return np.asarray(np.einsum("...ij,...j->...i", matrices[..., :3, :3], points) + matrices[..., :3, 3])


def nearest_rotation(matrices: Floats) -> Floats:
    """Of (..., 3, 3) matrices with any scale and shear. That of a mirrored one is mirrored too."""
    left, _, right = np.linalg.svd(matrices)
    return np.asarray(left @ right)
