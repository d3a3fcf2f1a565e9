"""How a node may move from its rest pose. Axes are in the node's local space, and angles in radians.

A joint is a few parameters in which its limits are intervals and discs. Clamping to those is exact, so no pose that
the solver ever holds breaks a limit.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from rigproof.errors import ArgumentError
from rigproof.kinematics.arguments import LARGEST, Arguments, single_number
from rigproof.maths import affine
from rigproof.maths.affine import Affine
from rigproof.maths.scalars import TINY, atan2, choose, clamp, cos, larger, sin, sqrt
from rigproof.maths.vectors import (
    FORWARD,
    LEFT,
    UP,
    ZERO,
    Quat,
    Vec,
    add,
    along,
    cross,
    dot,
    from_axis_angle,
    inverse,
    multiply,
    perpendicular,
    scale,
    unit,
)

BASIS = (LEFT, UP, FORWARD)
UNSCALED: Vec = (1.0, 1.0, 1.0)


class Motion(NamedTuple):
    """A joint's rotation at given parameters."""

    rotation: Quat  # after the node's rest rotation
    frame: Affine  # the same rotation
    spins: Sequence[Vec]  # angular velocity for each of the turning parameters, before this rotation


class Interval(NamedTuple):
    low: float
    high: float
    size: int = 1

    def clamped(self, values: Sequence[float]) -> list[float]:
        return [values[0] if self.high - self.low >= LARGEST else clamp(values[0], self.low, self.high)]

    def conditions(self, values: Sequence[float]) -> list[bool]:
        return [] if self.high - self.low >= LARGEST else [self.low <= values[0], values[0] <= self.high]

    def room(self, values: Sequence[float]) -> float:
        """How far inside the limit they are."""
        half = 0.5 * (self.high - self.low)
        return LARGEST if self.high - self.low >= LARGEST else half - abs(values[0] - (self.low + half))


class Disc(NamedTuple):
    """A swing cone in two parameters or, with `size` 3 and no limit, any rotation. See `_stereographic`."""

    radius: float
    size: int

    def clamped(self, values: Sequence[float]) -> list[float]:
        if self.radius >= LARGEST:
            return list(values)
        shrink = self.radius / larger(sqrt(sum(value * value for value in values)), self.radius + TINY)
        return [value * shrink for value in values]

    def conditions(self, values: Sequence[float]) -> list[bool]:
        return [] if self.radius >= LARGEST else [sqrt(sum(value * value for value in values)) <= self.radius]

    def room(self, values: Sequence[float]) -> float:
        return LARGEST if self.radius >= LARGEST else self.radius - sqrt(sum(value * value for value in values))


Limit = Interval | Disc
UNLIMITED = Interval(-LARGEST, LARGEST)


class Joint:
    """`stiffness` is how much the joint resists moving, against the others' 1, where goals leave a choice."""

    slides = 0  # parameters that translate, which come first
    limits: Sequence[Limit]  # for its parameters in order

    def __init__(self, stiffness: float) -> None:
        self.stiffness = single_number("stiffness", stiffness, 1e-3, 1e6)

    def move(self, values: Sequence[float]) -> Motion:
        raise NotImplementedError

    def parameters(self, rotation: Quat) -> list[float]:
        """The turning parameters nearest to a rotation from rest, limits aside."""
        raise NotImplementedError


class Hinge(Joint):
    """Turns about `axis`, in the node's local space, from `low` to `high` radians. Without them it turns freely."""

    def __init__(
        self, axis: ArrayLike, low: float | None = None, high: float | None = None, *, stiffness: float = 1.0
    ) -> None:
        super().__init__(stiffness)
        self.axis = _single_axis(axis)
        if (low is None) != (high is None):
            raise ArgumentError("low and high must be given together")
        self.range = UNLIMITED if low is None else _angle_range("low and high", low, high)
        self.limits = [self.range]

    def move(self, values: Sequence[float]) -> Motion:
        axis, sine, cosine = self.axis, sin(values[0]), cos(values[0])
        x, y, z = (
            along(along(fixed, along(column, fixed, -1.0), cosine), cross(axis, column), sine)
            for column, fixed in ((column, scale(axis, dot(axis, column))) for column in BASIS)
        )
        return Motion(from_axis_angle(axis, values[0]), (x, y, z, ZERO), [axis])

    def parameters(self, rotation: Quat) -> list[float]:
        return [_twist_angle(rotation, self.axis, self.range)]


class Ball(Joint):
    """A swing-twist joint: its rotation is swing × twist. Without either limit it turns freely.

    Args:
        axis: The bone's direction, in the node's local space.
        swing: The half angle of the cone that the bone stays in, in radians.
        twist: (low, high) about the bone, in radians.
        stiffness: How much it resists moving, against a default of 1, where goals leave a choice.
    """

    def __init__(
        self,
        axis: ArrayLike = UP,
        swing: float | None = None,
        twist: tuple[float, float] | None = None,
        *,
        stiffness: float = 1.0,
    ) -> None:
        super().__init__(stiffness)
        self.axis = _single_axis(axis)
        side = perpendicular(self.axis)
        self._sides = side, cross(self.axis, side)
        self._free = swing is None and twist is None
        widest = math.pi if swing is None else single_number("swing", swing, 0.0, math.pi)
        if twist is not None and not (hasattr(twist, "__len__") and len(twist) == 2):
            raise ArgumentError(f"twist must be a pair, (low, high), not {twist!r:.60}")
        self._twist = UNLIMITED if twist is None else _angle_range("twist", *twist)
        self.limits = [Disc(LARGEST, 3)] if self._free else [Disc(4.0 * math.tan(widest / 4), 2), self._twist]

    def move(self, values: Sequence[float]) -> Motion:
        if self._free:
            rotation, spins = _stereographic(values, BASIS)
            return Motion(rotation, affine.from_transform(ZERO, rotation, UNSCALED), spins)
        swing, spins = _stereographic(values[:2], self._sides)
        rotation = multiply(swing, from_axis_angle(self.axis, values[2]))
        frame = affine.from_transform(ZERO, rotation, UNSCALED)
        return Motion(rotation, frame, [*spins, affine.direction_from(frame, self.axis)])

    def parameters(self, rotation: Quat) -> list[float]:
        if self._free:
            return _project(rotation, BASIS)
        twist = _twist_angle(rotation, self.axis, self._twist)
        return [*_project(multiply(rotation, inverse(from_axis_angle(self.axis, twist))), self._sides), twist]


class Floating(Ball):
    """Moves and turns freely: the root of a body that is not fixed to the world."""

    slides = 3

    def __init__(self, *, stiffness: float = 1.0) -> None:
        super().__init__(stiffness=stiffness)
        self.limits = [UNLIMITED, UNLIMITED, UNLIMITED, *self.limits]


def _stereographic(values: Sequence[float], axes: Sequence[Vec]) -> tuple[Quat, list[Vec]]:
    """A rotation from parameters 4·tan(angle / 4) along its axis, which are nearly radians and have no gimbal lock.

    The map keeps angles: each parameter spins the joint about its own axis turned by half the rotation.
    """
    point = ZERO
    for value, axis in zip(values, axes, strict=True):
        point = along(point, axis, value * 0.25)
    square = dot(point, point)
    gain = 1.0 / (1.0 + square)
    twice, w = gain * 2.0, (1.0 - square) * gain
    lean = scale(point, twice * gain)
    spins = [add(along(scale(axis, w * gain), lean, dot(point, axis)), cross(lean, axis)) for axis in axes]
    return (*scale(point, twice), w), spins


def _project(rotation: Quat, axes: Sequence[Vec]) -> list[float]:
    x, y, z, w = rotation
    factor = choose(w < 0.0, -4.0, 4.0) / (1.0 + abs(w))
    return [dot((x, y, z), axis) * factor for axis in axes]


def _twist_angle(rotation: Quat, axis: Vec, allowed: Interval) -> float:
    """Of the angles a whole turn apart, the one nearest to the middle of the range."""
    x, y, z, w = rotation
    middle = 0.5 * (allowed.low + allowed.high)
    return (2.0 * atan2(dot((x, y, z), axis), w) - middle + math.pi) % math.tau - math.pi + middle


def _single_axis(axis: ArrayLike) -> Vec:
    given = Arguments()
    direction = given.direction("axis", axis)
    if given.shape:
        raise ArgumentError(f"axis must have shape (3,), not {(*given.shape, 3)}")
    return unit(direction)


def _angle_range(name: str, low: Any, high: Any) -> Interval:
    low, high = (single_number(f"{name} (in radians)", end, -2 * math.tau, 2 * math.tau) for end in (low, high))
    found = Interval(low, high)
    if found.low > found.high:
        raise ArgumentError(f"{name} must be in rising order, not {found.low:g} and {found.high:g}")
    return found
