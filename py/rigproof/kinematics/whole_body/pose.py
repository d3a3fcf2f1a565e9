"""What the whole-body solver returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from struct import Struct
from typing import Any

import numpy as np

from rigproof.kinematics.arguments import Shape, split
from rigproof.kinematics.whole_body.codegen import Kernel
from rigproof.kinematics.whole_body.kernels import Kernels
from rigproof.kinematics.whole_body.linkage import Linkage, Placed
from rigproof.kinematics.whole_body.solver import Answer
from rigproof.maths.arrays import Floats
from rigproof.maths.vectors import scale


@dataclass(slots=True, eq=False)
class Asked:
    kernels: Kernels
    request: Any
    weights: Any
    rest_bias: float
    start: Any
    earlier: Any  # the request before, or else this one


class Table:
    """`width` numbers for each node, which `row` takes from the node in its pose."""

    def __init__(self, linkage: Linkage, width: int, row: Callable[[Placed], Sequence[float]]) -> None:
        nodes = len(linkage.parents)

        def formula(values: Sequence[float]) -> tuple[Any, ...]:
            placed = linkage.place(values)
            return ([scalar for node in range(nodes) for scalar in row(placed[node])],)

        self._shape, self._scalars = (nodes, width), Kernel(formula, linkage.count)
        self._fill: Callable[..., None] = Struct(f"{nodes * width}d").pack_into

    def read(self, values: Any, shape: Shape) -> Floats:
        if shape:
            return np.array(self._scalars.many(values)[0], np.float64).reshape(shape + self._shape)
        array = np.empty(self._shape)  # filled twice as fast as by `np.array`, which looks at each number's type first
        self._fill(array, 0, *self._scalars.one(values)[0])
        return array


class Readout:
    """From a body's parameters to the arrays that callers use."""

    def __init__(self, linkage: Linkage) -> None:
        self.linkage = linkage

    def __reduce__(self) -> tuple[Any, ...]:
        return Readout, (self.linkage,)

    def can_read(self, pose: "BodyPose") -> bool:
        """Is it from this body, or from a copy, such as one that came back from another process?"""
        ours, theirs = self.linkage, pose._readout.linkage
        return ours is theirs or (ours.rest, ours.spans, ours.limits) == (theirs.rest, theirs.spans, theirs.limits)

    @cached_property
    def rotations(self) -> Table:
        return Table(self.linkage, 4, lambda node: node.local.rotation)

    @cached_property
    def translations(self) -> Table:
        return Table(self.linkage, 3, lambda node: node.local.translation)

    @cached_property
    def points(self) -> Table:
        return Table(self.linkage, 3, lambda node: scale(node.frame[3], self.linkage.size))


class BodyPose:
    """A pose of every node, and how well it meets the goals, by forward kinematics. Arrays are made when first read.

    `residual` is the largest distance of a goal from being met (the largest angle, if there are only orientations).
    `reached` says that every goal is within its tolerance.
    """

    def __init__(self, readout: Readout, shape: Shape, answer: Answer, asked: Asked | None = None) -> None:
        self._readout, self._answer, self._asked = readout, answer, asked
        self._arrays: dict[str, Floats] = {}
        self.shape = shape

    def __repr__(self) -> str:
        return f"BodyPose(residual={self.residual}, reached={self.reached}, iterations={self.iterations})"

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_asked": None, "_arrays": self._arrays | {"residuals": self.residuals}}

    @property
    def residual(self) -> Any:
        return self._each(self._answer.residual)

    @property
    def reached(self) -> Any:
        return self._each(self._answer.met)

    @property
    def iterations(self) -> Any:
        return self._each(self._answer.iterations)

    @property
    def rotations(self) -> Floats:
        """(..., nodes, 4), local."""
        return self._per_node("rotations", self._readout.rotations)

    @property
    def translations(self) -> Floats:
        """(..., nodes, 3), local. Only a floating node's differs from rest."""
        return self._per_node("translations", self._readout.translations)

    @property
    def points(self) -> Floats:
        """(..., nodes, 3), in the world."""
        return self._per_node("points", self._readout.points)

    @property
    def residuals(self) -> Floats:
        """(..., goals): each goal's own distance, or angle for an orientation."""
        if "residuals" not in self._arrays:
            found = np.zeros((*self.shape, 0))
            if self._asked is not None:
                kernels, request = self._asked.kernels, self._asked.request
                found = np.reshape(
                    kernels.residuals_of(self._answer.values, request)[0], (*self.shape, len(kernels.layouts))
                )
            self._arrays["residuals"] = found
        return self._arrays["residuals"]

    def _each(self, scalar: Any) -> Any:
        return np.array(scalar).reshape(self.shape)[()]

    def _per_node(self, name: str, table: Table) -> Floats:
        if (array := self._arrays.get(name)) is None:
            array = self._arrays[name] = table.read(self._answer.values, self.shape)
        return array

    def _scalars(self) -> Any:
        values = self._answer.values
        return split(values.reshape(*self.shape, values.shape[-1])) if self.shape else values
