"""The fast method: Gauss-Newton steps towards a pose that meets every goal, with fresh starts if it gets stuck.

Where every goal can be met, weights and ranks decide nothing, so they play no part here. When this method gives up,
`settling` finds the best compromise.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy import ndarray

from rigproof.kinematics.rotations import Floats
from rigproof.kinematics.whole_body.plan import Plan
from rigproof.kinematics.whole_body.repeat import State, pick, repeat

SLOW = 0.8  # a step that leaves more of the squared error than this is slow
PATIENCE = 3  # slow steps before giving up
LIMIT_ROUNDS = 2  # times that a step is solved again with the limits it ran into
BETTER = 0.999  # of the squared error: beyond rounding, so that mirror-image attempts do not trade places
FIRST_SCATTER = 0.15  # of the way from the start to a scattered pose: enough to bend a straight limb
FREE_SCATTER = 2.0  # radians either way, for a joint without limits
SCATTER_GROWTH = 2.5  # from one fresh start to the next, so that the pose found tends to be near the start


class Pursuit:
    """Values and requests are tuples for one problem, and arrays with a row each for a batch."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def restart(self, found: State, start: Any, request: Any, budget: int, restarts: int) -> State:
        """The first fresh start that meets every goal, or else the one that comes closest."""

        def again(values: Any, met: Any, cost: Any, residual: Any, spent: Any, tries: Any, *given: Any) -> State:
            start, request = given
            fresh = self._scatter(start, int(tries[0]) if type(tries) is ndarray else tries)
            *new, more = self.attempt(fresh, fresh, request, self.plan.survey(fresh, request), budget)
            best = pick(new[1] | (new[2] < BETTER * cost), tuple(new), (values, met, cost, residual))
            return (best[1] ^ True) & (tries + 1 < restarts), (*best, spent + more, tries + 1)

        return repeat(again, found[1] ^ True, (*found, found[4] * 0), start, request)[:5]

    def attempt(self, start: Any, home: Any, request: Any, first: State, budget: int) -> State:
        """The values found, whether they meet every goal, their squared error and residual, and the iterations."""
        plan, batch = self.plan, type(start) is ndarray
        survey, step = (plan.survey.many, plan.step.many) if batch else (plan.survey.one, plan.step.one)

        def advance(
            values: Any, met: Any, cost: Any, _: Any, spent: Any, slow: Any, system: Any, home: Any, request: Any
        ) -> State:
            cut, found, trial = step(values, home, system)
            if cut is not False:
                found = repeat(self._step_again, cut, (found, trial, spent * 0), values, home, system)[0]
            met, new_cost, residual, system = survey(found, request)
            spent, slow = spent + 1, slow + (new_cost > SLOW * cost)
            busy = (met ^ True) & (slow < PATIENCE) & (spent < budget)
            return busy, (found, met, new_cost, residual, spent, slow, system)

        met, cost, residual, system = first
        zero = met * 0
        return repeat(advance, met ^ True, (start, met, cost, residual, zero, zero, system), home, request)[:5]

    def _step_again(self, _: Any, trial: Any, rounds: Any, values: Any, home: Any, system: Any) -> State:
        cut, found, trial = self.plan.step_again(values, home, system, trial)
        return cut & (rounds + 1 < LIMIT_ROUNDS), (found, trial, rounds + 1)

    def _scatter(self, start: Any, attempt: int) -> Any:
        """The same fresh starts for every problem, spread evenly by multiples of irrational steps."""
        low, high, steps = self._ranges
        spread = (0.5 + attempt * steps) % 1.0 if attempt else 0.5 + 0.2 * steps
        share = min(FIRST_SCATTER * SCATTER_GROWTH ** min(attempt, 8), 1.0) * (high > low)
        moved = np.asarray(start) * (1.0 - share) + share * (low + (high - low) * spread)
        return self.plan.bounds.hold(moved if type(start) is ndarray else moved.tolist())

    @cached_property
    def _ranges(self) -> tuple[Floats, Floats, Floats]:
        """Where to scatter each parameter. Those that move no goal, or a whole floating body, stay as they are."""
        linkage, bounds = self.plan.linkage, self.plan.bounds
        low, high = np.where(bounds.limited, (bounds.low, bounds.high), [[-FREE_SCATTER], [FREE_SCATTER]])
        moving = np.zeros(linkage.count, dtype=bool)
        for node, joint in linkage.joints.items():
            moving[linkage.spans[node]] = node in self.plan.nodes and not joint.slides
        steps = np.array([math.sqrt(2.0 + 3.0 * index) * math.e % 1.0 for index in range(linkage.count)])
        return low * moving, high * moving, steps
