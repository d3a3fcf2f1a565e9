"""The fast method: Gauss-Newton steps towards a pose that meets every goal, with restarts if it gets stuck.

Where every goal can be met, weights and priorities decide nothing, so they are ignored here. When this method gives up,
`best_fit` finds the best compromise.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy import ndarray

from rigproof.kinematics.whole_body.batch_loop import State, pick, repeat
from rigproof.kinematics.whole_body.codegen import Kernel
from rigproof.kinematics.whole_body.kernels import Kernels
from rigproof.kinematics.whole_body.step import Step
from rigproof.maths.arrays import Floats

SLOW = 0.8  # a step that leaves more of the squared error than this is slow
PATIENCE = 3  # slow steps before giving up
LIMIT_ROUNDS = 2  # times that a step is solved again with the limits it ran into
BETTER = 0.999  # of the squared error: a restart must beat this, so that rounding never picks between mirror images
FIRST_SCATTER = 0.15  # of the way from the start to a pseudo-random pose: enough to bend a straight limb
FREE_SCATTER = 2.0  # radians either way, for a joint without limits
SCATTER_GROWTH = 2.5  # from one restart to the next, so that the pose found tends to be near the start


class GaussNewton:
    """Values and requests are tuples for one problem, and arrays with a row each for a batch."""

    def __init__(self, kernels: Kernels, cold: bool) -> None:
        """`cold` means no previous pose: the goals are far, and there is no drift to undo."""
        self.kernels, self.cold = kernels, cold

    @cached_property
    def linearize_first(self) -> Kernel:
        return self.kernels.linearize_cold if self.cold else self.kernels.linearize

    @cached_property
    def _step(self) -> Step:
        return Step(self.kernels, not self.cold, again=False)

    @cached_property
    def _step_along_limits(self) -> Step:
        return Step(self.kernels, not self.cold, again=True)

    def restart(self, found: State, start: Any, request: Any, budget: int, restarts: int) -> State:
        """The first restart that meets every goal, or else the one that comes closest."""

        def again(values: Any, met: Any, cost: Any, residual: Any, spent: Any, tries: Any, *given: Any) -> State:
            start, request = given
            fresh = self._scatter(start, int(tries[0]) if type(tries) is ndarray else tries)
            *new, more = self.attempt(fresh, fresh, request, self.linearize_first(fresh, request), budget)
            best = pick(new[1] | (new[2] < BETTER * cost), tuple(new), (values, met, cost, residual))
            return (best[1] ^ True) & (tries + 1 < restarts), (*best, spent + more, tries + 1)

        return repeat(again, found[1] ^ True, (*found, found[4] * 0), start, request)[:5]

    def attempt(self, start: Any, home: Any, request: Any, first: State, budget: int) -> State:
        """The values found, whether they meet every goal, their squared error and residual, and the iterations."""
        if type(start) is ndarray:
            return self._attempt_many(start, home, request, first, budget)
        linearize, step = self.kernels.linearize.one, self._step.one
        met, cost, residual, system = first
        values, spent, slow = start, 0, 0
        while not met and slow < PATIENCE and spent < budget:  # inlined: `repeat` would cost an arm a fifth more
            cut, found, trial = step(values, home, system)
            if cut:
                found = repeat(self._step_again, cut, (found, trial, 0), values, home, system)[0]
            met, new_cost, residual, system = linearize(found, request)
            if new_cost > SLOW * cost:
                slow += 1
            values, cost, spent = found, new_cost, spent + 1
        return values, met, cost, residual, spent

    def _attempt_many(self, start: Floats, home: Floats, request: Floats, first: State, budget: int) -> State:
        linearize, step = self.kernels.linearize.many, self._step.many

        def advance(
            values: Any, met: Any, cost: Any, _: Any, spent: Any, slow: Any, system: Any, home: Any, request: Any
        ) -> State:
            cut, found, trial = step(values, home, system)
            found = repeat(self._step_again, cut, (found, trial, spent * 0), values, home, system)[0]
            met, new_cost, residual, system = linearize(found, request)
            spent, slow = spent + 1, slow + (new_cost > SLOW * cost)
            busy = (met ^ True) & (slow < PATIENCE) & (spent < budget)
            return busy, (found, met, new_cost, residual, spent, slow, system)

        met, cost, residual, system = first
        zero = met * 0
        return repeat(advance, met ^ True, (start, met, cost, residual, zero, zero, system), home, request)[:5]

    def _step_again(self, _: Any, trial: Any, rounds: Any, values: Any, home: Any, system: Any) -> State:
        cut, found, trial = self._step_along_limits(values, home, system, trial)
        return cut & (rounds + 1 < LIMIT_ROUNDS), (found, trial, rounds + 1)

    def _scatter(self, start: Any, attempt: int) -> Any:
        """A restart pose. They are the same for every problem, and spread evenly by a low-discrepancy sequence."""
        batch, fraction = type(start) is ndarray, min(FIRST_SCATTER * SCATTER_GROWTH ** min(attempt, 8), 1.0)
        moved = []
        for value, (low, high, step) in zip(start.T if batch else start, self._ranges, strict=True):
            spread = (0.5 + attempt * step) % 1.0 if attempt else 0.5 + 0.2 * step
            moved.append(value * (1.0 - fraction) + fraction * (low + (high - low) * spread) if high > low else value)
        return self.kernels.bounds.clamped(np.array(moved).T if batch else moved)

    @cached_property
    def _ranges(self) -> list[tuple[float, float, float]]:
        """Where to scatter each parameter. Those that move no goal, or a whole floating body, stay as they are."""
        linkage, bounds = self.kernels.linkage, self.kernels.bounds
        low, high = np.where(bounds.limited, (bounds.low, bounds.high), [[-FREE_SCATTER], [FREE_SCATTER]])
        moving = np.zeros(linkage.count, dtype=bool)
        for node, joint in linkage.joints.items():
            moving[linkage.spans[node]] = node in self.kernels.nodes and not joint.slides
        steps = [math.sqrt(2.0 + 3.0 * index) * math.e % 1.0 for index in range(linkage.count)]
        return list(zip((low * moving).tolist(), (high * moving).tolist(), steps, strict=True))
