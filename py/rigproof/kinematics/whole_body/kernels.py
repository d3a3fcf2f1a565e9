"""The generated code for one body and one set of goals: errors, Jacobians and steps, each compiled on first use."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from rigproof.kinematics.whole_body.bounds import Bounds
from rigproof.kinematics.whole_body.codegen import Kernel, Shortcut, is_zero
from rigproof.kinematics.whole_body.goals import LEVER, Balance, GoalError, Layout, Orient
from rigproof.kinematics.whole_body.joints import BASIS
from rigproof.kinematics.whole_body.linkage import Linkage, Placed
from rigproof.maths.scalars import TINY, atan2, clamp, larger, sqrt
from rigproof.maths.vectors import ZERO, Vec, add, along, dot, length, lerp, scale

OPENING_COST = 0.4  # scales the squared error that damps the first step: a step along an arc can be longer
WIDE_SWING = 1.0  # radians: a wider arc tends to run into a limit, so it is blended towards the chord
WIDEST_SWING = 3.0  # radians: from here only the chord is used, since a target straight behind has no side to swing to
LARGE_ROWS = 9  # from here a step costs enough to be left to NumPy, and to be worth saving by looking ahead
FARTHEST_AHEAD = 1.5  # of the last frame's change of pose
BRAKING = 0.1  # radians: a joint that is heading this near to a limit does less of the step, so that few are cut short
MOST_BRAKED = 0.25  # the least freedom, so that a joint can still leave its limit

Scalars = Sequence[float]


class Kernels:
    """A request is the scalars of every goal in turn, then the tolerances for distances and for angles."""

    def __init__(self, linkage: Linkage, layouts: Sequence[Layout]) -> None:
        self.linkage, self.layouts = linkage, layouts
        self.spans = [slice(*ends) for ends in pairwise(accumulate((layout.scalars for layout in layouts), initial=0))]
        self.request_size = sum(layout.scalars for layout in layouts) + 2
        self.ranks = np.array([layout.rank for layout in layouts])
        self.angular = np.array([issubclass(layout.kind, Orient) for layout in layouts])
        nodes = {node for layout in layouts for node in linkage.ancestry(layout.node)}
        self.nodes = set(linkage.order) if any(issubclass(layout.kind, Balance) for layout in layouts) else nodes
        self.entries: list[tuple[int, int]] = []  # row and parameter of each Jacobian entry that is not always zero
        self.rows = sum(2 if issubclass(layout.kind, Balance) else 3 for layout in layouts)
        self.is_large = self.rows >= LARGE_ROWS

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(self.linkage)

    @cached_property
    def movement(self) -> Kernel:
        """(request, earlier request, values, earlier values) to how far the goals and the joints have moved."""

        def formula(request: Scalars, earlier: Scalars, values: Scalars, start: Scalars) -> tuple[Any, ...]:
            shifts = self._shifts(request, earlier)
            turns = [new - old for new, old in zip(values, start, strict=True)]
            return sqrt(sum(shift * shift for shift in shifts)), sqrt(sum(turn * turn for turn in turns))

        return Kernel(formula, self.request_size, self.request_size, self.linkage.count, self.linkage.count)

    def _shifts(self, request: Scalars, earlier: Scalars) -> list[float]:
        goals = zip(self.layouts, self.angular, strict=True)
        units = [
            1.0 if angular else 1.0 / self.linkage.size for layout, angular in goals for _ in range(layout.scalars)
        ]
        return [(new - old) * unit for new, old, unit in zip(request, earlier, units, strict=False)]

    def _misses(self, values: Scalars, request: Scalars) -> tuple[list[GoalError], dict[int, Placed]]:
        placed = self.linkage.place(values, self.nodes)
        misses = []
        for layout, span in zip(self.layouts, self.spans, strict=True):
            scalars = request[span]
            misses.append(
                layout.kind.miss(self.linkage, placed, layout.node, scalars[: len(scalars) - layout.switched])
            )
        return misses, placed

    def _switches(self, request: Scalars) -> list[float]:
        return [
            request[span.stop - 1] if layout.switched else 1.0
            for layout, span in zip(self.layouts, self.spans, strict=True)
        ]

    @cached_property
    def residuals_of(self) -> Kernel:
        """(values, request) to each goal's residual in the caller's units, and whether each is met."""

        def formula(values: Scalars, request: Scalars) -> tuple[Any, ...]:
            misses, _ = self._misses(values, request)
            residuals = [
                sqrt(dot(miss.error, miss.error)) * unit for miss, unit in zip(misses, self._units, strict=True)
            ]
            return residuals, self._met(misses, request)

        return Kernel(formula, self.linkage.count, self.request_size)

    @cached_property
    def _units(self) -> list[float]:
        return [1.0 / LEVER if angular else self.linkage.size for angular in self.angular]

    def _met(self, misses: Sequence[GoalError], request: Scalars) -> list[bool]:
        tolerances = [request[-1] if angular else request[-2] for angular in self.angular]
        goals = zip(misses, self._units, self._switches(request), tolerances, strict=True)
        return [sqrt(dot(miss.error, miss.error)) * unit * on <= tolerance for miss, unit, on, tolerance in goals]

    @cached_property
    def linearize(self) -> Kernel:
        """(values, request) to whether all is met, the squared error, the residual, and the linear system."""
        return Kernel(partial(self._linearize, False), self.linkage.count, self.request_size)

    @cached_property
    def linearize_cold(self) -> Kernel:
        """`linearize` for the first step of a cold start, whose goals are far: a limb sets out along an arc."""
        if not any(miss.lever for miss in self._misses([0.0] * self.linkage.count, [0.0] * self.request_size)[0]):
            return self.linearize
        return Kernel(partial(self._linearize, True), self.linkage.count, self.request_size)

    @cached_property
    def linearize_ahead(self) -> Kernel:
        """`linearize` for goals that keep moving, given also the pose before and the last two requests.

        It linearizes where the pose would be if it went on as the goals do, which is far nearer to the answer. The
        system is still for a step from `values`, so the pose gains no momentum.
        """

        def formula(values: Scalars, request: Scalars, former: Scalars, earlier: Scalars, earliest: Scalars) -> Any:
            now, then = self._shifts(request, earlier), self._shifts(earlier, earliest)
            alike = sum(a * b for a, b in zip(now, then, strict=True)) / (sum(b * b for b in then) + TINY)
            fraction = clamp(alike, 0.0, FARTHEST_AHEAD)
            lead = [(new - old) * fraction for new, old in zip(values, former, strict=True)]
            ahead = [a + b for a, b in zip(values, lead, strict=True)]
            there, freedom = self._linearize(False, ahead, request), self._freedom(ahead)
            met, cost, residual, system = there.outputs
            for place, (row, parameter) in enumerate(self.entries, 1 + self.rows):
                system[1 + row] += system[place] * lead[parameter]
                system[place] *= freedom[parameter]
            system[-count:] = freedom
            met = met & (fraction <= 0.0)
            return Shortcut(met, (met, *there.cheaper[1:]), (met, cost, residual, system))

        count, size = self.linkage.count, self.request_size
        return Kernel(formula, count, size, count, size, size)

    def _freedom(self, values: Scalars) -> list[float]:
        """For each parameter, the fraction of a step that it takes."""
        rooms = [(limit.room(values[span]), limit.size) for span, limit in self.linkage.limits]
        return [clamp(room * (1.0 / BRAKING), MOST_BRAKED, 1.0) for room, size in rooms for _ in range(size)]

    def _linearize(self, by_arcs: bool, values: Scalars, request: Scalars) -> Shortcut:
        misses, _ = self._misses(values, request)
        cost, entries, wanted = 0.0, {}, list[float]()
        for miss, on in zip(misses, self._switches(request), strict=True):
            way = _arc(miss.lever, miss.error) if by_arcs and miss.lever else miss.error
            for direction in miss.directions or BASIS:
                for parameter, velocity in miss.velocities.items():
                    if not is_zero(entry := dot(velocity, direction) * on):
                        entries[len(wanted), parameter] = entry
                error = dot(miss.error, direction) * on
                cost += error * error
                wanted.append(dot(way, direction) * on)
        self.entries = list(entries)
        met = True
        for one in self._met(misses, request):
            met = one if met is True else met & one
        system = [cost * OPENING_COST if by_arcs else cost, *wanted, *entries.values()]
        system += [1.0] * self.linkage.count * self.is_large  # each parameter's freedom
        verdict = met, cost, self._residual(misses, request)
        return Shortcut(met, (*verdict, [0.0] * len(system)), (*verdict, system))  # no step follows once all is met

    def _residual(self, misses: Sequence[GoalError], request: Scalars) -> float:
        """The largest distance; the largest angle if there are only angles."""
        largest = 0.0
        for miss, unit, on, angular in zip(misses, self._units, self._switches(request), self.angular, strict=True):
            if not angular or self.angular.all():
                largest = larger(largest, sqrt(dot(miss.error, miss.error)) * unit * on)
        return largest

    @cached_property
    def points(self) -> Kernel:
        """From parameters to the positions of the nodes that the goals depend on."""

        def formula(values: Scalars) -> tuple[Any, ...]:
            placed = self.linkage.place(values, self.nodes)
            return (_flat([placed[node].frame[3] for node in sorted(self.nodes)]),)

        return Kernel(formula, self.linkage.count)

    @cached_property
    def detail(self) -> Kernel:
        """(values, request) to dense errors (goals, 3), velocities (goals, parameters, 3), directions and spins."""

        def formula(values: Scalars, request: Scalars) -> tuple[Any, ...]:
            misses, placed = self._misses(values, request)
            spins = {dof.parameter: dof.spin for node in placed.values() for dof in node.dofs}
            parameters = range(self.linkage.count)
            return (
                _flat([miss.error for miss in misses]),
                _flat([miss.velocities.get(parameter, ZERO) for miss in misses for parameter in parameters]),
                _flat([row for miss in misses for row in [*(miss.walls or BASIS), ZERO][:3]]),
                _flat([spins.get(parameter, ZERO) for parameter in parameters]),
            )

        return Kernel(formula, self.linkage.count, self.request_size)


def _arc(lever: Vec, error: Vec) -> Vec:
    """The step to a target as a swing and a stretch of `lever`. Along the chord the limb would fold and unfold."""
    radius, target = length(lever), add(lever, error)
    outward = scale(lever, 1.0 / (radius + TINY))
    ahead = dot(target, outward)
    side = along(target, outward, -ahead)
    aside = length(side)
    angle = atan2(aside, ahead)
    arc = along(scale(outward, length(target) - radius), side, radius * angle / (aside + TINY))
    return lerp(arc, error, clamp((angle - WIDE_SWING) * (1.0 / (WIDEST_SWING - WIDE_SWING)), 0.0, 1.0))


def _flat(vectors: Sequence[Vec]) -> list[float]:
    return [scalar for vector in vectors for scalar in vector]
