"""A perspective lens for the film, and an orthographic camera for the reports' pictures."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rigproof.maths.arrays import Floats
from rigproof.maths.quaternions import from_axis_angle, to_matrix
from rigproof.model.solids import Point

NEAREST_M = 0.05  # nothing closer to the eye is drawn


@dataclass(frozen=True)
class Lens:
    """View space has X to the right, Y down and Z ahead. A pixel's centre is at its index plus a half."""

    eye: Point
    target: Point
    fov_deg: float  # from top to bottom
    width: int
    height: int

    @cached_property
    def axes(self) -> Floats:
        """Rows: the view's right, down and ahead, in the world."""
        ahead = np.subtract(self.target, self.eye, dtype=np.float64)
        ahead /= np.linalg.norm(ahead)
        right = np.cross(ahead, (0.0, 1.0, 0.0))
        length = np.linalg.norm(right)
        right = right / length if length > 1e-9 else np.array([1.0, 0.0, 0.0])
        return np.array([right, np.cross(ahead, right), ahead])

    @property
    def focal_px(self) -> float:
        return self.height / 2 / math.tan(math.radians(self.fov_deg) / 2)

    @property
    def focus_m(self) -> float:
        return math.dist(self.eye, self.target)

    @cached_property
    def rays(self) -> Floats:
        """The matrix from a pixel's (x, y, 1) to the step in the world that takes it one metre deeper."""
        f = self.focal_px
        return np.asarray(self.axes.T @ [[1, 0, -self.width / 2], [0, 1, -self.height / 2], [0, 0, f]] / f)

    def to_view(self, points: Floats) -> Floats:
        return np.asarray((points - np.array(self.eye)) @ self.axes.T)

    def project(self, points: Floats) -> Floats:
        """(..., 3) world points as x and y in pixels and depth in metres. Only the depth is right behind the eye."""
        seen = self.to_view(points)
        seen[..., :2] *= self.focal_px / np.maximum(seen[..., 2:], NEAREST_M)
        seen[..., :2] += (self.width / 2, self.height / 2)
        return seen


def rounded_point(values: Point | Floats) -> Point:
    x, y, z = (round(float(value), 6) for value in values)
    return x, y, z


@dataclass(frozen=True, eq=False)
class OrthographicCamera:
    """Projects to pixels: x to the right, y down, z towards the viewer."""

    axes: Floats  # rows: right, up, towards the viewer
    pixels_per_metre: float
    origin: tuple[float, float]  # the pixel of the world's origin

    def project(self, points: Floats) -> Floats:
        return np.asarray(self.rotate(points) * self.pixels_per_metre + (*self.origin, 0.0))

    def rotate(self, directions: Floats) -> Floats:
        return np.asarray(directions @ self.axes.T * (1, -1, 1))


def view_from(axes: Floats, round_deg: float, above_deg: float = 0.0) -> Floats:
    """A camera's axes, given a figure's: 0° round is in front of it, and 90° on its left."""
    turn = to_matrix(from_axis_angle((0, 1, 0), np.radians(round_deg)))
    tilt = to_matrix(from_axis_angle((1, 0, 0), -np.radians(above_deg)))
    return np.asarray((turn @ tilt).T @ axes)
