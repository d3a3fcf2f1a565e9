"""Figures' vertices and triangles as flat arrays, and their skinning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rigproof.draw.raster import UNPAINTED
from rigproof.draw.tiles import Mask, Singles
from rigproof.draw.toon.boxes import FARTHEST_M
from rigproof.draw.toon.meshes.compiled import compiled
from rigproof.draw.toon.meshes.figure import Figure
from rigproof.draw.toon.meshes.materials import Materials, pack_materials
from rigproof.maths.arrays import Floats
from rigproof.model.mesh import Mesh, join

U, V, RED, GREEN, BLUE, ALPHA = range(6)  # the columns of `Triangles.paint`
LARGEST_UV = 1e4  # repeats of a texture; beyond this a number is a fault of the file


class Triangles(NamedTuple):
    corners: NDArray[np.uint32]  # (triangles, 3)
    material: NDArray[np.uint32]  # (triangles,)
    paint: Singles  # (vertices, 6): texture coordinates, and the vertex colour times the material's
    materials: Materials


class Posed(NamedTuple):
    """Vertices in the world."""

    points: Floats  # (vertices, 3)
    normals: Singles  # (vertices, 3), unit; zero where the file has none
    mirrored: Mask  # (vertices,): turned inside out by a negative scale


class Geometry:
    """Every figure's meshes, end to end. Each of `vertices`, `faces` and `joints` has a slice for each figure."""

    def __init__(self, figures: Sequence[Figure]) -> None:
        meshes, each = [mesh for own in figures for mesh in own.meshes], [join(own.meshes) for own in figures]
        self.vertices = _slices([len(mesh.positions) for mesh in each])
        self.faces = _slices([len(mesh.triangles) for mesh in each])
        self.joints = _slices([len(mesh.joint_nodes) for mesh in each])
        self._mesh = whole = join(each)
        self._rest = np.hstack([whole.positions, np.concatenate([_normals(mesh) for mesh in meshes])])
        self._slots, self._weights = whole.joints.astype(np.uint32), np.ascontiguousarray(whole.weights)
        materials = pack_materials([mesh.surface for mesh in meshes])
        paint = np.concatenate([_paint(*pair) for pair in zip(meshes, materials.table["levels"] > 0, strict=True)])
        numbers = np.repeat(np.arange(len(meshes), dtype=np.uint32), [len(m.weighted_triangles) for m in meshes])
        self.triangles = Triangles(whole.triangles.astype(np.uint32), numbers, paint, materials)
        self._bounds = _joint_bounds(whole)

    def palette(self, world: Floats) -> Floats:
        """(joints, 3, 4): from the meshes' own space to the world."""
        return np.ascontiguousarray((world[self._mesh.joint_nodes] @ self._mesh.inverse_binds)[:, :3])

    def extents(self, palette: Floats) -> Floats:
        """(4, joints, 3): points round what each joint carries. While they hold still, so does its part of the skin."""
        return np.asarray((palette @ self._bounds).transpose(2, 0, 1))

    def unposed(self) -> Posed:
        count = len(self._rest)
        return Posed(np.zeros((count, 3)), np.zeros((count, 3), np.float32), np.zeros(count, bool))

    def pose(self, palette: Floats, joints: Mask, posed: Posed) -> Mask:
        """Skin the vertices that these joints carry, and say which they are."""
        moved = np.zeros(len(self._rest), bool)
        _skin(self._rest, self._slots, self._weights, palette.reshape(-1, 12), joints, posed, moved, np.empty(12))
        return moved


def _slices(counts: Sequence[int]) -> list[slice]:
    return [slice(end - count, end) for count, end in zip(counts, np.cumsum(counts).tolist(), strict=True)]


def _normals(mesh: Mesh) -> Floats:
    return np.zeros_like(mesh.positions) if mesh.normals is None else mesh.normals


def _paint(mesh: Mesh, textured: bool) -> Singles:
    surface, paint = mesh.surface, np.zeros((len(mesh.positions), 6), np.float32)
    paint[:, RED:] = surface.tint
    if mesh.colours is not None:
        paint[:, RED:ALPHA] *= mesh.colours
    elif not textured and min(surface.tint[:3]) > 0.95:
        paint[:, RED:ALPHA] = UNPAINTED
    if mesh.alphas is not None:
        paint[:, ALPHA] *= mesh.alphas
    if surface.uvs is not None:
        paint[:, :RED] = np.nan_to_num(surface.uvs).clip(-LARGEST_UV, LARGEST_UV)
    return paint


def _joint_bounds(mesh: Mesh) -> Floats:
    """(joints, 4, 4): as columns, four far-apart corners of the box round each joint's vertices."""
    vertex, slot = np.nonzero(mesh.weights)
    low = np.full((len(mesh.joint_nodes), 3), np.inf)
    high = -low
    np.minimum.at(low, mesh.joints[vertex, slot], mesh.positions[vertex])
    np.maximum.at(high, mesh.joints[vertex, slot], mesh.positions[vertex])
    corners = np.where(np.eye(3, 4, dtype=bool) | (np.arange(4) == 3), high[..., None], low[..., None])
    bounds = np.concatenate([corners, np.ones((len(low), 1, 4))], axis=1)
    return np.where(np.isfinite(low[:, :1, None]), bounds, 0.0)


@compiled
def _skin(
    rest: Floats,
    slots: NDArray[np.uint32],
    weights: Floats,
    palette: Floats,
    joints: Mask,
    posed: Posed,
    moved: Mask,
    blend: Floats,
) -> None:
    for vertex in range(len(rest)):
        for slot in range(slots.shape[1]):
            moved[vertex] |= joints[slots[vertex, slot]] and weights[vertex, slot] != 0
        if not moved[vertex]:
            continue
        for cell in range(12):
            blend[cell] = 0.0
        for slot in range(slots.shape[1]):
            weight, joint = weights[vertex, slot], slots[vertex, slot]
            if weight != 0:
                for cell in range(12):
                    blend[cell] += weight * palette[joint, cell]
        x, y, z = rest[vertex, 0], rest[vertex, 1], rest[vertex, 2]
        for axis in range(3):
            row = 4 * axis
            metres = blend[row] * x + blend[row + 1] * y + blend[row + 2] * z + blend[row + 3]
            posed.points[vertex, axis] = metres if abs(metres) < FARTHEST_M else 0.0  # never a NaN, to index by
        # A normal goes through the matrix of cofactors, which keeps it square to the surface under any scale.
        a, b, c, d, e, f = blend[0], blend[1], blend[2], blend[4], blend[5], blend[6]
        g, h, i = blend[8], blend[9], blend[10]
        x, y, z = rest[vertex, 3], rest[vertex, 4], rest[vertex, 5]
        nx = (e * i - f * h) * x + (f * g - d * i) * y + (d * h - e * g) * z
        ny = (h * c - i * b) * x + (i * a - g * c) * y + (g * b - h * a) * z
        nz = (b * f - c * e) * x + (c * d - a * f) * y + (a * e - b * d) * z
        mirrored = a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) < 0
        scale = (-1.0 if mirrored else 1.0) / np.sqrt(nx * nx + ny * ny + nz * nz + 1e-200)
        posed.normals[vertex, 0], posed.normals[vertex, 1] = nx * scale, ny * scale
        posed.normals[vertex, 2], posed.mirrored[vertex] = nz * scale, mirrored
