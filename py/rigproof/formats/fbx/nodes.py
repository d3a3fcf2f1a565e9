"""FBX's nodes as glTF's: pivots and pre-rotations folded in, in metres, with Y up and no uniform scale at rest."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rigproof.formats.bvh.euler import to_quaternions
from rigproof.formats.fbx.records import Record, Scene
from rigproof.formats.gltf.limits import MAX_DEPTH, MAX_NODES
from rigproof.maths import quaternions
from rigproof.maths.arrays import Floats
from rigproof.maths.graph import Mask
from rigproof.model import Skeleton

TRANSLATION, ROTATION, SCALING = "Lcl_Translation", "Lcl_Rotation", "Lcl_Scaling"
_PIVOTS = ("RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot")
PROPERTIES = (TRANSLATION, ROTATION, SCALING, "PreRotation", "PostRotation", *_PIVOTS)

UNEVEN = 1e-3  # a scale whose axes differ by this fraction is a stretch; less is an exporter's rounding
_ROUNDING = 2e-5  # a scale this near to 1 is 1
_ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")  # by RotationOrder; the first axis is applied first
_BY_AXIS, _WHOLE = 0, 1  # of InheritType. The third, 2, leaves out the parent's own scale, as Maya's joints do.

Values = Mapping[str, NDArray[Any]]  # by property, (..., nodes, 3); what is not given is at rest
Pose = tuple[Floats, Floats, Floats]  # translations, rotations and scales


class Nodes:
    """The file's models, each after its parent. glTF's nodes are these, and then one for each of `compensated`."""

    def __init__(self, scene: Scene) -> None:
        self.records, self.parents = _tree(scene)
        self.numbers = {record: number for number, record in enumerate(self.records)}
        self.rest = {key: np.array([each.vector(key, key == SCALING) for each in self.records]) for key in PROPERTIES}
        self.basis, self.is_mirrored = _basis(scene), bool(np.linalg.det(_basis(scene)) < 0)
        self._flip = np.array([-1.0 if self.is_mirrored else 1.0, 1.0, 1.0])
        self._is_oriented = np.array([_is_oriented(each) for each in self.records])
        self._orders = np.array([_order(each, scene) for each in self.records])
        self._inherits = {
            node: kind
            for node, record in enumerate(self.records)
            if (kind := int(record.number("InheritType"))) != _WHOLE and self.parents[node] >= 0
        }
        self.metres = scene.settings.number("UnitScaleFactor", 1.0) / 100
        if not 0 < self.metres < np.inf:
            raise scene.error(f"its unit is {self.metres * 100:g} cm")
        sizes = np.cbrt(np.abs(self._scales(self.rest[SCALING]).prod(axis=1)))
        self._sizes = np.where(sizes > 0, sizes, 1.0)
        self._units = self._metres_in_each()
        self.compensated: list[int] = []

    def compensate(self, scalings: list[NDArray[Any]]) -> None:
        """glTF always inherits scale. A node that must not inherit a stretch gets a parent that undoes it."""
        stretched: Mask = np.zeros(len(self.records), bool)
        for scaling in (self.rest[SCALING][None], *scalings) if self._inherits else ():
            scales = self._scales(scaling)
            stretched |= (np.ptp(scales, axis=-1) > UNEVEN * np.abs(scales).max(axis=-1)).any(axis=0)
        self.compensated = [node for node in self._inherits if stretched[self.parents[node]]]

    @cached_property
    def skeleton(self) -> Skeleton:
        names, parents = [each.name for each in self.records], list(self.parents)
        for node in self.compensated:
            names.append(f"{names[node]}_unscaled")
            parents.append(parents[node])
            parents[node] = len(parents) - 1
        return Skeleton(tuple(names), tuple(parents), *self.pose({}))

    def to_gltf(self, node: int) -> Floats:
        """(4, 4), from the node's space in the file to its space in glTF."""
        return np.diag([*(self._units[node] * self._flip), 1.0])

    def pose(self, animated: Values) -> Pose:
        shape = np.broadcast_shapes(self.rest[SCALING].shape, *(each.shape for each in animated.values()))
        values = self.rest | {key: each.astype(float) for key, each in animated.items()}
        rotations = self._rotations(values, shape)
        translations = np.broadcast_to(_about_pivots(values, rotations), shape) * self._flip
        translations *= np.append(self._units, self.metres)[self.parents, None]
        rotations *= np.append(self._flip * self._flip[0], 1.0)
        roots, upright = np.array(self.parents) < 0, self.basis * self._flip
        translations[..., roots, :] = translations[..., roots, :] @ upright.T
        rotations[..., roots, :] = quaternions.multiply(quaternions.from_matrix(upright), rotations[..., roots, :])
        scales = np.broadcast_to(self._scales(values[SCALING]), shape) / self._sizes[:, None]
        translations, rotations, scales = self._without_inherited_scale(translations, rotations, scales)
        return translations, rotations, np.where(np.abs(scales - 1) < _ROUNDING, 1.0, scales)

    def _rotations(self, values: Values, shape: tuple[int, ...]) -> Floats:
        rotations, angles = np.empty((*shape[:-1], 4)), np.broadcast_to(values[ROTATION], shape)
        for order in set(self._orders.tolist()):
            chosen = self._orders == order
            rotations[..., chosen, :] = from_euler(angles[..., chosen, :], _ORDERS[order])
        before, after = (values[key] * self._is_oriented[:, None] for key in ("PreRotation", "PostRotation"))
        if before.any():
            rotations = quaternions.multiply(from_euler(before), rotations)
        return quaternions.multiply(rotations, quaternions.inverse(from_euler(after))) if after.any() else rotations

    def _scales(self, scaling: NDArray[Any]) -> Floats:
        """Each node's own scale, times what it inherits along its own axes instead of its parent's."""
        scales, carried = scaling.astype(float), dict[int, Any]()
        for node, kind in self._inherits.items():
            parent = self.parents[node]
            carried[node] = scales[..., parent, :] if kind == _BY_AXIS else carried.get(parent, 1.0)
            scales[..., node, :] *= carried[node]
        return scales

    def _metres_in_each(self) -> Floats:
        """The length of one unit of each node's space. It goes into what the node carries, in place of its scale."""
        units = np.empty(len(self.records))
        for node, parent in enumerate(self.parents):
            undone = self._sizes[parent] if node in self._inherits else 1.0
            units[node] = (units[parent] if parent >= 0 else self.metres) * self._sizes[node] / undone
        return units

    def _without_inherited_scale(self, translations: Floats, rotations: Floats, scales: Floats) -> Pose:
        if not self._inherits:
            return translations, rotations, scales
        undoing = 1 / np.where(scales == 0, 1.0, scales)[..., self.parents, :]
        plain, extra = sorted(self._inherits.keys() - set(self.compensated)), self.compensated
        scales[..., plain, :] *= undoing[..., plain, :]
        unturned = np.broadcast_to(quaternions.IDENTITY, rotations[..., extra, :].shape)
        translations = np.concatenate([translations, translations[..., extra, :]], axis=-2)
        translations[..., extra, :] = 0.0
        scales = np.concatenate([scales, undoing[..., extra, :]], axis=-2)
        return translations, np.concatenate([rotations, unturned], axis=-2), scales


def from_euler(degrees: NDArray[Any], order: str = "xyz") -> Floats:
    """(..., 3) angles about x, y and z, applied in this order about the parent's axes."""
    axes = ["xyz".index(letter) for letter in reversed(order)]
    outermost_first = np.moveaxis((degrees + 180.0) % 360.0 - 180.0, -1, 0)[axes]
    return np.moveaxis(to_quaternions(outermost_first, axes), 0, -1)


def _about_pivots(values: Values, rotations: Floats) -> Floats:
    """Where a node's origin lands when it is scaled about one pivot and then rotated about another."""
    offset, pivot, scaling_offset, scaling_pivot = (values[key] for key in _PIVOTS)
    if not any(values[key].any() for key in _PIVOTS):
        return values[TRANSLATION]
    lever = scaling_offset + scaling_pivot * (1 - values[SCALING]) - pivot
    return np.asarray(values[TRANSLATION] + offset + pivot + quaternions.rotate(rotations, lever))


def _is_oriented(model: Record) -> bool:
    """Whether its rotation order and its pre- and post-rotation count."""
    return bool(model.number("RotationActive", 1)) and not model.number("RotationSpaceForLimitOnly")


def _order(model: Record, scene: Scene) -> int:
    order = int(model.number("RotationOrder")) if _is_oriented(model) else 0
    if not 0 <= order < len(_ORDERS):
        raise scene.error("its rotation order is spheric or unknown", "Give it an Euler order, such as XYZ.", model)
    return order


def _basis(scene: Scene) -> Floats:
    """(3, 3), from the file's axes to ours. It mirrors if the file is left-handed."""
    basis = np.zeros((3, 3))
    for row, key in enumerate(("CoordAxis", "UpAxis", "FrontAxis")):
        basis[row] = (np.arange(3) == scene.settings.number(key, row)) * np.sign(scene.settings.number(f"{key}Sign", 1))
    if round(np.linalg.det(basis)) == 0:
        raise scene.error("its up, front and side axes are not three different ones")
    return basis


def _tree(scene: Scene) -> tuple[list[Record], list[int]]:
    models = scene.objects["Model"]
    if not models:
        raise scene.error("it has no nodes, so there is no character in it", "Export it with the character selected.")
    scene.limit(len(models), MAX_NODES, "nodes")
    children = {model: [each for each, key in model.sources if each.kind == "Model" and not key] for model in models}
    has_parent = {child for each in children.values() for child in each}
    parents: dict[Record, int] = {}
    pending = [(model, -1, 1) for model in reversed(models) if model not in has_parent]
    while pending:
        model, parent, depth = pending.pop()
        scene.limit(depth, MAX_DEPTH, "or more nodes in one chain")
        if model not in parents:
            pending += [(child, len(parents), depth + 1) for child in reversed(children[model])]
            parents[model] = parent
    if looped := [model for model in models if model not in parents]:
        raise scene.error("it is its own ancestor, or lies below a node that is", where=looped[0])
    return list(parents), list(parents.values())
