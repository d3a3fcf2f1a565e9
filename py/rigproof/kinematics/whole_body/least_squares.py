"""One damped least-squares step within joint limits. It is slow as written, and is only run to generate code."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rigproof.kinematics.whole_body.codegen import Shortcut, is_zero
from rigproof.kinematics.whole_body.linkage import Linkage
from rigproof.maths.scalars import TINY, smaller, sqrt

# The damping is a polynomial in the error, so it vanishes on arrival and the last steps converge quadratically.
DAMPING_FLOOR = 1e-10  # keeps the system solvable when two goals are redundant
DAMPING_NEAR = 0.01  # times the error: a straight limb then bends by the square root of the error, as geometry needs
DAMPING_FAR = 0.2  # times its square: no step is much over a radian
UNWIND = 3.0  # the fraction of the way to `home`, in a step, per body size of error
MOST_UNWIND = 0.2
NOTABLE_CUT = (
    0.01  # of a step's squared length: if limits clamp more than this, it is solved again for the other joints
)


class StepProblem(NamedTuple):
    """The step is `forced`, and the least more that lets `rows` remove what that leaves of `errors`."""

    jacobian: Sequence[Sequence[float]]
    rows: Sequence[Sequence[float]]  # the Jacobian, without the ways that limits block
    errors: Sequence[float]
    forced: Sequence[float]
    damping: float
    excess: Sequence[float]  # how far an earlier trial passed each limit

    def left(self) -> list[float]:
        return [error - _dot(row, self.forced) for error, row in zip(self.errors, self.jacobian, strict=True)]


def step_problem(
    linkage: Linkage,
    values: Sequence[float],
    home: Sequence[float] | None,
    cost: float,
    errors: Sequence[float],
    jacobian: Sequence[Sequence[float]],
    trial: Sequence[float] | None,
) -> StepProblem:
    """Given the unclamped values of a `trial`, the joints that ran into a limit are put on it."""
    rows, excess = [list(row) for row in jacobian], [0.0] * len(values)
    forced = [0.0] * len(values) if home is None else _unwind(linkage, values, home, errors, jacobian)
    if trial is not None:
        held = linkage.clamped(trial)
        excess = [free - kept for free, kept in zip(trial, held, strict=True)]
        for span, _ in linkage.limits:
            normal = _normal(excess[span])
            gap = _dot(normal, (held[at] - values[at] - forced[at] for at in range(span.start, span.stop)))
            forced[span] = [push + component * gap for push, component in zip(forced[span], normal, strict=True)]
            along_limit = [[1.0 * (i == j) - a * b for j, b in enumerate(normal)] for i, a in enumerate(normal)]
            for row in rows:
                row[span] = [_dot(row[span], free) for free in along_limit]
    damping = DAMPING_FLOOR + DAMPING_NEAR * sqrt(cost) + DAMPING_FAR * cost
    return StepProblem(jacobian, rows, errors, forced, damping, excess)


def solved(linkage: Linkage, problem: StepProblem) -> list[float]:
    """The change of each parameter."""
    rows = problem.rows
    eased = [
        [entry * (1.0 / stiffness) for entry, stiffness in zip(row, linkage.stiffness, strict=True)] for row in rows
    ]
    lower = [[_dot(row, other) for other in rows[: index + 1]] for index, row in enumerate(eased)]
    pull = _solve(lower, problem.damping, problem.left())
    return [push + _dot(column, pull) for push, column in zip(problem.forced, zip(*eased, strict=True), strict=True)]


def taken(linkage: Linkage, values: Sequence[float], step: Sequence[float], excess: Sequence[float]) -> Shortcut:
    """Whether limits cut the step short, the new values, and those values before they were clamped."""
    moved = [value + change for value, change in zip(values, step, strict=True)]
    found = linkage.clamped(moved)
    cut = [free - kept for free, kept in zip(moved, found, strict=True)]
    beyond = [value + extra for value, extra in zip(moved, excess, strict=True)]
    notable = _dot(cut, cut) > NOTABLE_CUT * _dot(step, step)
    return Shortcut(linkage.allows(moved), (False, moved, beyond), (notable, found, beyond))


def _unwind(
    linkage: Linkage,
    values: Sequence[float],
    home: Sequence[float],
    errors: Sequence[float],
    jacobian: Sequence[Sequence[float]],
) -> list[float]:
    """A pull towards `home`, which the step projects on the goals' null space.

    Least-squares steps do not retrace their path, so without this a limb drifts into its limits over time.
    The pull on a joint is proportional to the error of its own goals, so it is zero while they are still.
    """
    pulls = []
    for index, column in enumerate(zip(*jacobian, strict=True)):
        own = [error for error, entry in zip(errors, column, strict=True) if not is_zero(entry)]
        fraction = 0.0 if index in linkage.floating else smaller(UNWIND * sqrt(_dot(own, own)), MOST_UNWIND)
        pulls.append((home[index] - values[index]) * fraction)
    return pulls


def _dot(a: Iterable[float], b: Iterable[float]) -> float:
    return sum((x * y for x, y in zip(a, b, strict=False)), 0.0)


def _normal(excess: Sequence[float]) -> Sequence[float]:
    """A limit's outward unit normal, or zero where it was not exceeded."""
    if all(map(is_zero, excess)):
        return excess
    if len(excess) == 1:
        return [(abs(excess[0]) > 0.0) * 1.0]
    size = sqrt(_dot(excess, excess))
    return [component * ((size > 1e-12) / (size + TINY)) for component in excess]


def _solve(lower: list[list[float]], damping: float, right: Sequence[float]) -> list[float]:
    """(A + damping) x = right by LDLᵀ, from the lower triangle of a symmetric A."""
    factors: list[list[float]] = []
    inverses: list[float] = []
    solution: list[float] = []
    for row, value in zip(lower, right, strict=True):
        scaled: list[float] = []
        for entry, above in zip(row, factors, strict=False):
            scaled.append(entry - _dot(scaled, above))
        factors.append([entry * inverse for entry, inverse in zip(scaled, inverses, strict=True)])
        inverses.append(1.0 / (damping + abs(row[-1] - _dot(scaled, factors[-1]))))  # negative only by rounding
        solution.append(value - _dot(factors[-1], solution))
    for index in reversed(range(len(solution))):
        below = (row[index] for row in factors[index + 1 :])
        solution[index] = solution[index] * inverses[index] - _dot(below, solution[index + 1 :])
    return solution
