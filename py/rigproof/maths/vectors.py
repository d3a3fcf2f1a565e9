"""Vectors and unit quaternions (xyzw) as plain tuples: many times faster than small arrays, above all in Pyodide.

Each component is a float or a batch (see `scalars`). Nothing here checks its arguments.
"""

import math

from rigproof.maths.scalars import TINY, anywhere, atan2, choose, clamp, cos, sin, sqrt

Vec = tuple[float, float, float]
Quat = tuple[float, float, float, float]

ZERO: Vec = (0.0, 0.0, 0.0)
LEFT: Vec = (1.0, 0.0, 0.0)
UP: Vec = (0.0, 1.0, 0.0)
FORWARD: Vec = (0.0, 0.0, 1.0)
IDENTITY: Quat = (0.0, 0.0, 0.0, 1.0)

PARALLEL = 1e-9  # the sine of an angle below which rounding, not the input, decides which way it opens


def add(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scale(v: Vec, factor: float) -> Vec:
    return v[0] * factor, v[1] * factor, v[2] * factor


def along(start: Vec, direction: Vec, amount: float) -> Vec:
    """start + direction * amount"""
    return start[0] + direction[0] * amount, start[1] + direction[1] * amount, start[2] + direction[2] * amount


def lerp(a: Vec, b: Vec, share: float) -> Vec:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share


def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec, b: Vec) -> Vec:
    ax, ay, az = a
    bx, by, bz = b
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


def length(v: Vec) -> float:
    x, y, z = v
    square = x * x + y * y + z * z
    return math.sqrt(square) if type(square) is float else sqrt(square)


def distance(a: Vec, b: Vec) -> float:
    x, y, z = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    square = x * x + y * y + z * z
    return math.sqrt(square) if type(square) is float else sqrt(square)


def unit(v: Vec, fallback: Vec = ZERO, shortest: float = TINY) -> Vec:
    """`v` at length 1, or `fallback` if it is no longer than `shortest`."""
    x, y, z = v
    square = x * x + y * y + z * z
    size = math.sqrt(square) if type(square) is float else sqrt(square)
    factor = 1.0 / (size + TINY)
    short = size <= shortest
    if short is not False and anywhere(short):
        return choose(short, fallback, (x * factor, y * factor, z * factor))
    return x * factor, y * factor, z * factor


def reject(v: Vec, unit_axis: Vec) -> Vec:
    """The part of `v` at right angles to the axis. Two cross products keep it square even when it is tiny."""
    (ax, ay, az), (vx, vy, vz) = unit_axis, v
    x, y, z = ay * vz - az * vy, az * vx - ax * vz, ax * vy - ay * vx
    return y * az - z * ay, z * ax - x * az, x * ay - y * ax


def perpendicular(unit_axis: Vec) -> Vec:
    """A unit vector at right angles to the axis: forward if that is clearly possible, otherwise up."""
    return unit(reject(choose(abs(unit_axis[2]) < 0.9, FORWARD, UP), unit_axis), FORWARD)


def side_of(unit_axis: Vec, hint: Vec) -> Vec:
    """The unit vector at right angles to the axis that is nearest to `hint`; `perpendicular` if the hint is no help."""
    (x, y, z), (hx, hy, hz) = reject(hint, unit_axis), hint
    square = x * x + y * y + z * z
    factor = 1.0 / (sqrt(square) + TINY)
    found, lost = (x * factor, y * factor, z * factor), square <= PARALLEL * PARALLEL * (hx * hx + hy * hy + hz * hz)
    return choose(lost, perpendicular(unit_axis), found) if lost is not False and anywhere(lost) else found


def angle_between(a: Vec, b: Vec) -> float:
    return atan2(length(cross(a, b)), dot(a, b))


def signed_angle(a: Vec, b: Vec, unit_axis: Vec) -> float:
    """From `a` to `b` about an axis that is at right angles to both."""
    return atan2(dot(cross(a, b), unit_axis), dot(a, b))


def from_axis_angle(unit_axis: Vec, angle: float) -> Quat:
    sine = sin(angle * 0.5)
    return unit_axis[0] * sine, unit_axis[1] * sine, unit_axis[2] * sine, cos(angle * 0.5)


def multiply(outer: Quat, inner: Quat) -> Quat:
    """The rotation that applies `inner`, then `outer`."""
    ax, ay, az, aw = outer
    bx, by, bz, bw = inner
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def inverse(rotation: Quat) -> Quat:
    return -rotation[0], -rotation[1], -rotation[2], rotation[3]


def normalize(rotation: Quat) -> Quat:
    x, y, z, w = rotation
    factor = 1.0 / (sqrt(x * x + y * y + z * z + w * w) + TINY)
    return x * factor, y * factor, z * factor, w * factor


def rotate(rotation: Quat, v: Vec) -> Vec:
    x, y, z, w = rotation
    vx, vy, vz = v
    tx, ty, tz = 2.0 * (y * vz - z * vy), 2.0 * (z * vx - x * vz), 2.0 * (x * vy - y * vx)
    return vx + w * tx + y * tz - z * ty, vy + w * ty + z * tx - x * tz, vz + w * tz + x * ty - y * tx


def unrotate(rotation: Quat, v: Vec) -> Vec:
    x, y, z, w = rotation
    return rotate((x, y, z, -w), v)


def between(start: Vec, end: Vec) -> Quat:
    """The shortest rotation from one unit vector to another. Opposite ones turn about `perpendicular(start)`."""
    halfway = add(start, end)  # unlike 1 + start·end, this keeps its digits near a half turn
    x, y, z = cross(start, halfway)
    w = 0.5 * dot(halfway, halfway)
    opposite = w < PARALLEL * PARALLEL
    if opposite is not False and anywhere(opposite):
        x, y, z, w = choose(opposite, (*perpendicular(start), 0.0), (x, y, z, w))
    return normalize((x, y, z, w))


def align(start: Vec, start_side: Vec, end: Vec, end_side: Vec) -> Quat:
    """The rotation that takes unit `start` to unit `end`, rolled so that `start_side` comes nearest to `end_side`."""
    swing = between(start, end)
    carried = reject(rotate(swing, start_side), end)
    return multiply(from_axis_angle(end, signed_angle(carried, end_side, end)), swing)


def turn_towards(start: Vec, end: Vec, most: float, unit_axis: Vec) -> Vec:
    """Unit `start` turned towards `end` by at most `most` radians, about an axis at right angles to both."""
    angle = clamp(signed_angle(start, end, unit_axis), -most, most)
    return along(scale(start, cos(angle)), cross(unit_axis, start), sin(angle))


def to_rotation_vector(rotation: Quat) -> Vec:
    """Axis times angle, the short way round."""
    x, y, z, w = rotation
    sine = sqrt(x * x + y * y + z * z)
    factor = (2.0 - 4.0 * (w < 0.0)) * atan2(sine, abs(w)) / (sine + TINY)
    return x * factor, y * factor, z * factor


def from_rotation_vector(turn: Vec) -> Quat:
    x, y, z = turn
    angle = sqrt(x * x + y * y + z * z)
    factor = sin(angle * 0.5) / (angle + TINY)
    return x * factor, y * factor, z * factor, cos(angle * 0.5)


def slerp(start: Quat, end: Quat, share: float) -> Quat:
    turn = to_rotation_vector(multiply(inverse(start), end))
    return multiply(start, from_rotation_vector(scale(turn, share)))


def from_euler(yaw: float, pitch: float = 0.0, roll: float = 0.0) -> Quat:
    """+Z turned to the left by `yaw`, raised by `pitch`, then rolled so that the left side rises."""
    sy, cy = math.sin(yaw * 0.5), math.cos(yaw * 0.5)
    if not (pitch or roll):
        return 0.0, sy, 0.0, cy
    sp, cp = -math.sin(pitch * 0.5), math.cos(pitch * 0.5)
    x, y, z, w = cy * sp, sy * cp, -sy * sp, cy * cp
    if not roll:
        return x, y, z, w
    sr, cr = math.sin(roll * 0.5), math.cos(roll * 0.5)
    return x * cr + y * sr, y * cr - x * sr, z * cr + w * sr, w * cr - z * sr


def from_axes(x_axis: Vec, y_axis: Vec) -> Quat:
    """The rotation that has these unit axes. It is `align` for axes known to be square, at a fifth of the cost."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = x_axis, y_axis, cross(x_axis, y_axis)
    if zz < 0.0 and xx > yy:  # each branch builds on a component that is far from 0
        x, y, z, w = 1.0 + xx - yy - zz, xy + yx, zx + xz, yz - zy
    elif zz < 0.0:
        x, y, z, w = xy + yx, 1.0 - xx + yy - zz, yz + zy, zx - xz
    elif xx < -yy:
        x, y, z, w = zx + xz, yz + zy, 1.0 - xx - yy + zz, xy - yx
    else:
        x, y, z, w = yz - zy, zx - xz, xy - yx, 1.0 + xx + yy + zz
    size = math.hypot(x, y, z, w)
    return x / size, y / size, z / size, w / size
