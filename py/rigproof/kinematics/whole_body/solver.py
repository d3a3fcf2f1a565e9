"""Which method runs when: Gauss-Newton first, then the best fit for the problems that it cannot meet."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from rigproof.kinematics.rate_limit import allowed_travel
from rigproof.kinematics.whole_body.batch_loop import State, pick
from rigproof.kinematics.whole_body.best_fit import CLEARLY_BETTER, BestFit
from rigproof.kinematics.whole_body.gauss_newton import GaussNewton
from rigproof.kinematics.whole_body.goals import BALANCE, PINNED, WEIGHTED, Reach
from rigproof.kinematics.whole_body.kernels import Kernels
from rigproof.maths.arrays import Floats
from rigproof.maths.scalars import TINY, anywhere

MOST_ROWS = 48  # three for a goal: the generated step grows with their cube, and beyond this the best fit is faster
MOST_ENTRIES = 500_000  # in the Hessians of the problems that are fitted together: bounds the memory
TURN_AS_TRAVEL = 0.1  # of the body's size per radian: a twist moves no joint, but can still pop
ORDINARY_GAIN = 8.0  # radians of all joints per body size of the goals' movement: less needs no rate limit
FAR = 0.25  # of the body's size: a floating body that is farther from its goals is first translated this near


class Stage(NamedTuple):
    """Priorities are large weights at first, and are made exact at the end by leaving the lower ones out."""

    pull: float  # towards the anchor
    ranks: tuple[float, float, float]  # the weights of weighted goals, balance and pins


POSTURE = Stage(1e-3, (1.0, 10.0, 30.0))  # weights low enough for the pose to move far in the goals' null space
COMPROMISE = Stage(0.0, (1.0, 100.0, 300.0))
FIRM_ONLY = {BALANCE: Stage(0.0, (0.0, 0.1, 1.0)), PINNED: Stage(0.0, (0.0, 0.0, 1.0))}


class Options(NamedTuple):
    budget: int  # iterations of each attempt and stage
    restarts: int
    cold: bool
    rest_bias: float
    max_turn: float | None


class Problem(NamedTuple):
    """Tuples of floats for one problem, or arrays with a row for each."""

    start: Any
    request: Any
    weights: Any
    rest: Any
    earlier: Any  # the request that `start` was solved for
    follows: Any  # whether that is known, and has the same goals, weights and bias
    finished: Any  # whether `start` had converged on it
    former: Any  # the pose that `start` was solved from
    earliest: Any  # the request that `former` was solved for; `earlier` if that is not known

    def take(self, rows: Any) -> "Problem":
        return Problem(*(item[rows] for item in self))


class Answer(NamedTuple):
    values: Any
    met: Any
    residual: Any
    iterations: Any
    finished: Any  # more iterations would change nothing


class Solver:
    def __init__(self, kernels: Kernels) -> None:
        self.kernels, linkage = kernels, kernels.linkage
        self.gauss_newton = {cold: GaussNewton(kernels, cold) for cold in (False, True)}
        self.slides = [index for node, joint in linkage.joints.items() for index in linkage.spans[node][: joint.slides]]
        self.floating = linkage.floating
        self.looks_ahead = kernels.is_large and kernels.rows <= MOST_ROWS

    @cached_property
    def best_fit(self) -> BestFit:
        return BestFit(self.kernels)

    def solve(self, problem: Problem, options: Options) -> Answer:
        start, request, method = problem.start, problem.request, self.gauss_newton[options.cold]
        measure = method.linearize_first
        if self.looks_ahead and not options.cold:
            first = self.kernels.linearize_ahead(start, request, problem.former, problem.earlier, problem.earliest)
        elif type(start) is ndarray:
            first = measure.many(start, request)
        else:  # a cold start is mostly from the same rest pose, whose forward kinematics is then done once
            first = measure.one_cached(start, request) if options.cold else measure.one(start, request)
        if self.slides and anywhere(first[1] > FAR * FAR):
            start = self._translate_near(*map(np.atleast_2d, problem[:3]))
            start = start if type(request) is ndarray else start[0].tolist()
            first = measure(start, request)
        if self.kernels.rows > MOST_ROWS:
            found: State = start, *first[:3], first[0] * 0
            ended = start
        else:
            (home,) = pick(problem.follows, (problem.rest,), (start,))
            found = method.attempt(start, home, request, first, options.budget)
            ended = found[0]
            if found[1] is not True and options.restarts:
                found = method.restart(found, start, request, options.budget, options.restarts)
        values, met, _, residual, spent = found
        answer = Answer(values, met, residual, spent, met)
        if met is True and not options.rest_bias and options.max_turn is None:
            if not problem.follows:
                return answer
            moved, turned = self.kernels.movement.one(request, problem.earlier, values, start)
            if turned <= ORDINARY_GAIN * moved:
                return answer
        if type(request) is ndarray:
            return self._finish(problem._replace(start=start), answer, ended, options)
        rows = Problem(*(np.array([item]) for item in problem._replace(start=start)))
        answer = self._finish(rows, Answer(*(np.array([item]) for item in answer)), np.array([ended]), options)
        return Answer(*(item[0].tolist() for item in answer))

    def _finish(self, problem: Problem, answer: Answer, first: Floats, options: Options) -> Answer:
        """`first` is where the first attempt ended; the answer differs if a restart did better."""
        values, met, _, spent, finished = (np.array(item) for item in answer)
        same = problem.follows & (problem.earlier == problem.request).all(axis=-1)
        kept = same & problem.finished & (not options.rest_bias)
        has_rival = ~met & (values != first).any(axis=-1)
        # With a previous pose, start again from it: where a failed attempt ended is arbitrary, and would jitter.
        values[~met] = (first if options.cold else problem.start)[~met]
        values[kept], spent[kept], finished[kept] = problem.start[kept], 0, True
        todo = np.flatnonzero((~met | bool(options.rest_bias)) & ~kept)
        for rows in _in_parts(todo, values.shape[1]):
            values[rows], more, finished[rows], cost = self._compromise(values[rows], problem.take(rows), options)
            spent[rows] += more
            if len(rivals := rows[has_rival[rows]]):
                other, more, converged, other_cost = self._compromise(
                    answer.values[rivals], problem.take(rivals), options
                )
                wins = other_cost < CLEARLY_BETTER * cost[has_rival[rows]]
                values[rivals[wins]], finished[rivals[wins]] = other[wins], converged[wins]
                spent[rivals] += more
        if options.max_turn is not None or not options.cold:
            self._rate_limit(values, finished, problem, options)
        met, _, residual, _ = self.kernels.linearize.many(values, problem.request)
        return Answer(values, met, residual, spent, finished)

    def _compromise(self, values: Floats, problem: Problem, options: Options) -> State:
        """The parameters, the iterations, whether they converged, and the cost."""
        start, request = problem.start, problem.request
        weights, spent = self._relative(problem), 0
        if options.cold or options.rest_bias:
            anchor = start + options.rest_bias * (problem.rest - start)
            anchor[:, self.floating] = start[:, self.floating]  # a rest pose says nothing of where the body stands
            values, spent, _ = self._fit(POSTURE, values, request, weights, anchor, options.budget)
        values, more, finished = self._fit(COMPROMISE, values, request, weights, values, options.budget)
        spent = spent + more + self._make_exact(values, request, weights, options.budget)
        ranked = weights * np.array(COMPROMISE.ranks)[self.kernels.ranks]
        return values, spent, finished, self.best_fit.model(values, request, ranked, values, 0.0).cost

    def _make_exact(self, values: Floats, request: Floats, weights: Floats, budget: int) -> Any:
        """Removes, in place, the small error that the weighted solve left in pins and balance."""
        ranks, spent = self.kernels.ranks, np.zeros(len(values), dtype=int)
        for rank, stage in FIRM_ONLY.items():
            if (ranks == rank).any():
                rows = np.flatnonzero(
                    ~self.kernels.residuals_of.many(values, request)[1][:, ranks >= rank].all(axis=-1)
                )
                if len(rows):
                    near = values[rows]
                    values[rows], more, _ = self._fit(stage, near, request[rows], weights[rows], near, budget)
                    spent[rows] += more
        return spent

    def _rate_limit(self, values: Floats, finished: Any, problem: Problem, options: Options) -> None:
        """Limits the change of pose, in place. Joint limits are convex, so they still hold; pins are solved again."""
        measure = self._travel if options.max_turn is None else self._turn
        wanted = measure(problem.start, values)
        if options.max_turn is None:
            moved, turned = self.kernels.movement.many(problem.request, problem.earlier, values, problem.start)
            free = ~problem.follows | (turned <= ORDINARY_GAIN * moved)
            most = np.where(free, np.inf, allowed_travel(wanted, moved, ~problem.finished))
        else:
            most = np.full(len(values), options.max_turn)
        if len(rows := np.flatnonzero(wanted > most)):
            start, part = problem.start[rows], values[rows]
            for _ in range(2):  # twice, since joints move on arcs and distance is not linear in the parameters
                part = start + (part - start) * np.minimum(most[rows] / (measure(start, part) + TINY), 1.0)[:, None]
            self._make_exact(part, problem.request[rows], 1.0 * (problem.weights[rows] > 0.0), options.budget)
            values[rows], finished[rows] = part, False

    def _turn(self, start: Floats, end: Floats) -> Any:
        return self.kernels.bounds.sizes(end - start).max(axis=-1)

    def _travel(self, start: Floats, end: Floats) -> Any:
        shifts = self.kernels.points.many(end)[0] - self.kernels.points.many(start)[0]
        farthest = np.linalg.norm(shifts.reshape(len(start), len(self.kernels.nodes), 3), axis=-1).max(axis=-1)
        return np.maximum(farthest, TURN_AS_TRAVEL * self._turn(start, end))

    def _fit(self, stage: Stage, start: Floats, request: Floats, weights: Floats, anchor: Floats, budget: int) -> Any:
        ranked = weights * np.array(stage.ranks)[self.kernels.ranks]
        return self.best_fit.run(start, request, ranked, anchor, stage.pull, budget)

    def _relative(self, problem: Problem) -> Floats:
        """Weights scaled so that a distant target pulls no harder than a near one. Only their ratios matter."""
        weighted, weights = self.kernels.ranks == WEIGHTED, problem.weights
        errors = np.linalg.norm(self.best_fit.measure(problem.start, problem.request)[0], axis=-1)
        strongest = (weights * weighted * np.maximum(errors, 1.0)).max(axis=-1, keepdims=True)
        return np.asarray(np.where(weighted, weights / (strongest + TINY), weights > 0.0))

    def _translate_near(self, start: Floats, request: Floats, weights: Floats) -> Floats:
        """Translates a floating body towards far goals, where solver steps would stretch its limbs out after them."""
        kernels = self.kernels
        points = np.array([issubclass(layout.kind, Reach) for layout in kernels.layouts])
        roots = np.sqrt(weights * points * (kernels.ranks == kernels.ranks[~kernels.angular].max(initial=0)))[..., None]
        errors, velocities, _, _ = self.best_fit.measure(start, request)
        rows = (velocities[:, :, self.slides].mT * roots[..., None]).reshape(len(start), -1, len(self.slides))
        shift = (np.linalg.pinv(rows) @ (errors * roots).reshape(len(start), -1, 1))[..., 0]
        carried = start.copy()
        carried[:, self.slides] += shift * (1.0 - FAR / np.maximum(np.linalg.norm(shift, axis=-1, keepdims=True), FAR))
        return carried


def _in_parts(rows: Any, parameters: int) -> list[Any]:
    at_once = max(MOST_ENTRIES // parameters**2, 1)
    return [rows[first : first + at_once] for first in range(0, len(rows), at_once)]
