"""What a triangle is like at one point: its colour, its alpha and its normal."""

from typing import Any

import numpy as np

from rigproof.draw.toon.meshes.compiled import inlined
from rigproof.draw.toon.meshes.geometry import ALPHA, BLUE, GREEN, RED, Posed, Triangles, U, V
from rigproof.draw.toon.meshes.materials import texture_at
from rigproof.draw.toon.meshes.projection import FACING, TEXTURE_AREA, Projected


@inlined
def mixed(values: Any, corners: tuple[int, ...], weights: tuple[Any, ...], column: Any) -> Any:
    a, b, c = corners
    return weights[0] * values[a, column] + weights[1] * values[b, column] + weights[2] * values[c, column]


@inlined
def weights_at(triangles: Triangles, projected: Projected, face: Any, x: float, y: float) -> tuple[Any, Any, float]:
    """A triangle's corners, their weights at (x, y), and the fraction of its texture in the pixel there."""
    planes = projected.planes
    w0 = planes[face, 0] * x + planes[face, 1] * y + planes[face, 2]
    w1 = planes[face, 3] * x + planes[face, 4] * y + planes[face, 5]
    w2 = planes[face, 6] * x + planes[face, 7] * y + planes[face, 8]
    depth = 1 / (w0 + w1 + w2)
    corners = triangles.corners[face, 0], triangles.corners[face, 1], triangles.corners[face, 2]
    weights = np.float32(w0 * depth), np.float32(w1 * depth), np.float32(w2 * depth)
    return corners, weights, planes[face, TEXTURE_AREA] * depth * depth * depth


@inlined
def alpha_at(triangles: Triangles, face: int, w0: Any, w1: Any, w2: Any) -> Any:
    """Where a triangle's corners have weights in this proportion."""
    corners = triangles.corners[face, 0], triangles.corners[face, 1], triangles.corners[face, 2]
    total, paint, materials = w0 + w1 + w2, triangles.paint, triangles.materials
    weights = w0 / total, w1 / total, w2 / total
    u, v = mixed(paint, corners, weights, U), mixed(paint, corners, weights, V)
    texel = texture_at(materials, materials.table[triangles.material[face]], float(u), float(v), 0.0)
    return texel[3] * mixed(paint, corners, weights, ALPHA)


@inlined
def colour_at(triangles: Triangles, face: Any, corners: Any, weights: Any, area: float) -> tuple[Any, Any, Any]:
    paint, material = triangles.paint, triangles.materials.table[triangles.material[face]]
    red, green = mixed(paint, corners, weights, RED), mixed(paint, corners, weights, GREEN)
    blue = mixed(paint, corners, weights, BLUE)
    if material.levels == 0:
        return red, green, blue
    u, v = mixed(paint, corners, weights, U), mixed(paint, corners, weights, V)
    texel = texture_at(triangles.materials, material, np.float64(u), np.float64(v), area)
    return red * np.float32(texel[0]), green * np.float32(texel[1]), blue * np.float32(texel[2])


@inlined
def normal_at(
    triangles: Triangles, posed: Posed, projected: Projected, toward_eye: Any, face: Any, corners: Any, weights: Any
) -> tuple[Any, Any, Any]:
    """On the side that is seen, and turned to the eye as far as the material is flat."""
    x, y = mixed(posed.normals, corners, weights, 0), mixed(posed.normals, corners, weights, 1)
    z = mixed(posed.normals, corners, weights, 2)
    if x == 0 and y == 0 and z == 0:
        x, y, z = _face_normal(posed, corners)
    flat = triangles.materials.table[triangles.material[face]].flatness
    own = (np.float32(1) - flat) * np.float32(projected.planes[face, FACING])
    return own * x + flat * toward_eye[0], own * y + flat * toward_eye[1], own * z + flat * toward_eye[2]


@inlined
def _face_normal(posed: Posed, corners: tuple[int, ...]) -> tuple[Any, Any, Any]:
    (a, b, c), points = corners, posed.points
    ux, uy, uz = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
    vx, vy, vz = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
    x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    scale = (-1.0 if posed.mirrored[a] else 1.0) / np.sqrt(x * x + y * y + z * z + 1e-200)
    return np.float32(x * scale), np.float32(y * scale), np.float32(z * scale)
