"""A step's generated code. For one problem with several goals, its linear algebra is left to NumPy."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from struct import Struct
from typing import Any

import numpy as np
from numpy import ndarray

from rigproof.kinematics.whole_body.codegen import Kernel, Shortcut, is_zero
from rigproof.kinematics.whole_body.kernels import Kernels
from rigproof.kinematics.whole_body.least_squares import StepProblem, solved, step_problem, taken
from rigproof.maths.scalars import sqrt

Scalars = Sequence[float]


class Step:
    """(values, home, system), and with `again` a trial too, to what `taken` returns. Compile `linearize` first."""

    def __init__(self, kernels: Kernels, unwinds: bool, again: bool) -> None:
        self.kernels, self.linkage, self.unwinds, self.again = kernels, kernels.linkage, unwinds, again
        count = self.linkage.count
        self._sizes = count, count, 1 + kernels.rows + len(kernels.entries) + count * kernels.is_large, *[count] * again

    def __call__(self, *groups: Any) -> Any:
        return self.many(*groups) if type(groups[0]) is ndarray else self.one(*groups)

    def many(self, *groups: Any) -> tuple[Any, ...]:
        return self._whole.many(*groups)

    @cached_property
    def one(self) -> Callable[..., Any]:
        return self._by_numpy() if self.kernels.is_large else self._whole.one

    def _problem(self, values: Scalars, home: Scalars, system: Scalars, trial: Scalars | None = None) -> StepProblem:
        rows = self.kernels.rows
        jacobian = [[0.0] * self.linkage.count for _ in range(rows)]
        for (row, parameter), entry in zip(self.kernels.entries, system[1 + rows :], strict=False):
            jacobian[row][parameter] = entry
        cost, *errors = system[: 1 + rows]
        return step_problem(self.linkage, values, home if self.unwinds else None, cost, errors, jacobian, trial)

    def _freedom(self, system: Scalars) -> Scalars:
        return system[-self.linkage.count :] if self.kernels.is_large else [1.0] * self.linkage.count

    @cached_property
    def _whole(self) -> Kernel:
        def formula(values: Scalars, home: Scalars, system: Scalars, *trial: Any) -> Shortcut:
            problem = self._problem(values, home, system, *trial)
            step = [a * b for a, b in zip(solved(self.linkage, problem), self._freedom(system), strict=True)]
            return taken(self.linkage, values, step, problem.excess)

        return Kernel(formula, *self._sizes)

    def _table(self, problem: StepProblem) -> list[float]:
        """The rows of a matrix M and then a vector u, such that the step's pull y solves M Mᵀ y = M u.

        M is the rows, eased by stiffness, beside the root of the damping on a diagonal.
        """
        roots, damping = [math.sqrt(each) for each in self.linkage.stiffness], sqrt(problem.damping)
        table: list[float] = []
        for index, row in enumerate(problem.rows):
            table += [entry * (1.0 / root) for entry, root in zip(row, roots, strict=True)]
            table += [damping * (index == other) for other in range(len(problem.rows))]
        if self.again:  # the rows are no longer the Jacobian, so M cannot say what the forced part does
            return table + [0.0] * len(roots) + [error / damping for error in problem.left()]
        table += [push * -root for push, root in zip(problem.forced, roots, strict=True)]
        return table + [error / damping for error in problem.errors]

    def _by_numpy(self) -> Callable[..., Any]:
        count, rows, layout = self.linkage.count, self.kernels.rows, list[str]()

        def before(*groups: Any) -> tuple[Any, ...]:
            problem = self._problem(*groups)
            table = self._table(problem)
            layout.extend("8x" if is_zero(entry) else "d" for entry in table)  # padding is written as zeros
            return [entry for entry in table if not is_zero(entry)], problem.forced, problem.excess

        def after(values: Scalars, eased: Scalars, forced: Scalars, excess: Scalars, free: Scalars) -> Shortcut:
            parts = zip(forced, eased, self.linkage.stiffness, free, strict=False)
            step = [(push + change * stiffness**-0.5) * freedom for push, change, stiffness, freedom in parts]
            return taken(self.linkage, values, step, excess if self.again else [0.0] * count)

        begin, finish = Kernel(before, *self._sizes).one, Kernel(after, count, count + rows, count, count, count).one
        fill, shape, solve = Struct("".join(layout)).pack_into, (rows + 1, count + rows), np.linalg.solve

        def step(values: Scalars, home: Scalars, system: Scalars, *trial: Any) -> Any:
            entries, forced, excess = begin(values, home, system, *trial)
            table = np.empty(shape)
            fill(table.data, 0, *entries)
            products = table.dot(table.T)
            pull = solve(products[:rows, :rows], products[rows, :rows])
            return finish(values, pull.dot(table[:rows]).tolist(), forced, excess, system[-count:])

        return step
