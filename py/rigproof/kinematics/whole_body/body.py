"""A skeleton with joints, which solves for several goals at once."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rigproof.errors import ArgumentError
from rigproof.kinematics.arguments import (
    Arguments,
    Shape,
    checked,
    pack,
    single_number,
    split_rows,
    unit_quaternion,
    whole_number,
)
from rigproof.kinematics.hierarchy import Node, Tree, find_node
from rigproof.kinematics.whole_body.goals import Goal, Layout
from rigproof.kinematics.whole_body.joints import UNSCALED, Joint
from rigproof.kinematics.whole_body.kernels import Kernels
from rigproof.kinematics.whole_body.linkage import Linkage, Transform
from rigproof.kinematics.whole_body.pose import Asked, BodyPose, Readout
from rigproof.kinematics.whole_body.solver import Answer, Options, Problem, Solver
from rigproof.maths.arrays import Floats
from rigproof.maths.vectors import IDENTITY

TOLERANCE = 1e-5  # of the body's size
ANGLE_TOLERANCE = 1e-4  # radians
MAX_ITERATIONS = 60  # of each attempt and stage
RESTARTS = 12  # without a previous pose; with one there are none, since a restart would pop
NO_BIAS = 0.0
CHUNK = 4096  # problems at once: bounds the memory, and is past the gain from longer arrays
MOST_SOLVERS = 64  # sets of goals whose generated code is cached


class Body:
    """A skeleton to solve. Make it once and keep it: the first solve of each set of goals generates code for it.

    Args:
        parents: Each node's parent, or -1 for a root.
        translations: (nodes, 3), the rest pose, each in its parent's space, in any unit of length.
        joints: A `Hinge`, `Ball` or `Floating` for each node that moves, by name or number.
        rotations, scales: (nodes, 4) xyzw and (nodes, 3), local, at rest.
        names: One for each node, so that joints and goals can use them.
        masses: (nodes,), point masses in any unit, for `Balance`. By default a moving bone's mass is its length.
    """

    def __init__(
        self,
        parents: Sequence[int],
        translations: ArrayLike,
        joints: Mapping[Any, Joint],
        *,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
        names: Sequence[str] = (),
        masses: ArrayLike | None = None,
    ) -> None:
        count = len(_table("parents", parents, None))
        self._names = tuple(names)
        if len(self._names) not in (0, count):
            raise ArgumentError(f"names must have one name for each of the {count} nodes, not {len(self._names)}")
        turns = [IDENTITY] * count if rotations is None else split_rows(_table("rotations", rotations, count, 4))
        rest = map(
            Transform,
            split_rows(_table("translations", translations, count, 3)),
            [unit_quaternion("rotations", turn) for turn in turns],
            [UNSCALED] * count if scales is None else split_rows(_table("scales", scales, count, 3)),
        )
        above = [whole_number("each of parents", parent, -1, count - 1) for parent in parents]
        self._linkage = Linkage(above, list(rest), self._read_joints(joints, count), _read_masses(masses, count))
        self._readout = Readout(self._linkage)
        self._solvers: dict[tuple[Any, ...], Solver] = {}
        self._rest = tuple(self._linkage.clamped([0.0] * self._linkage.count))

    @classmethod
    def from_skeleton(cls, skeleton: Tree, joints: Mapping[Any, Joint], *, masses: ArrayLike | None = None) -> "Body":
        """The body of a `Skeleton` at rest. `joints` and `masses` are as for `Body`."""
        rest = {"rotations": skeleton.rotations, "scales": skeleton.scales}
        return cls(skeleton.parents, skeleton.translations, joints, names=skeleton.names, masses=masses, **rest)

    @property
    def masses(self) -> Floats:
        """Each node's fraction of the total mass, so that `masses @ pose.points` is the centre of mass."""
        return np.array(self._linkage.masses)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_solvers": {}}  # generated code cannot be pickled, and is made again

    def pose(self, rotations: ArrayLike | None = None, translations: ArrayLike | None = None) -> BodyPose:
        """The allowed pose nearest to local (..., nodes, 4) rotations and (..., nodes, 3) translations."""
        given, rest = Arguments(), self._linkage.rest
        turns, offsets = [node.rotation for node in rest], [node.translation for node in rest]
        if rotations is not None:
            rows = split_rows(given.array("rotations", rotations, len(rest), 4))
            turns = [unit_quaternion("rotations", row) for row in rows]
        if translations is not None:
            offsets = split_rows(given.array("translations", translations, len(rest), 3))
        values = _rows(self._linkage.parameters(offsets, turns), given.shape)
        zero: Any = np.zeros(len(values), dtype=int) if given.shape else 0
        return BodyPose(self._readout, given.shape, Answer(values, zero == 0, zero * 0.0, zero, zero == 1))

    def solve(
        self,
        goals: Sequence[Goal],
        *,
        previous: BodyPose | None = None,
        rest: BodyPose | None = None,
        rest_bias: float = NO_BIAS,
        max_turn: float | None = None,
        tolerance: ArrayLike | None = None,
        angle_tolerance: ArrayLike = ANGLE_TOLERANCE,
        max_iterations: int = MAX_ITERATIONS,
        restarts: int | None = None,
    ) -> BodyPose:
        """The pose within the limits that meets the goals or, if none does, comes closest.

        Args:
            goals: `Reach`, `Orient`, `Pin` and `Balance`, in world space.
            previous: The pose to start from; by default `rest`.
            rest: The preferred pose, from `pose` or `solve`; by default the skeleton's rest pose.
            rest_bias: From 0 to 1. The result is the solution nearest to the pose this far from the start to `rest`.
            max_turn: The most that a joint turns from the start, in radians, unless pins or balance need more.
            tolerance: The world distance that counts as reached; by default 1e-5 of the body's size.
            angle_tolerance: The same for `Orient`, in radians.
            max_iterations: For each attempt and stage.
            restarts: Attempts from other poses if a goal is missed; by default 12, or none with `previous`.
        """
        given = Arguments()
        solver = self._solver(goals)
        scalars: tuple[float, ...] = ()
        weights = []
        for goal in goals:
            scalars += goal.scalars
            weights.append(goal.weight)
            if goal.shape:
                given.join("goals", goal.shape)
        near = TOLERANCE * self._linkage.size if tolerance is None else given.number("tolerance", tolerance, 0.0)
        scalars += (near, given.number("angle_tolerance", angle_tolerance, 0.0))
        if max_iterations is MAX_ITERATIONS and rest_bias is NO_BIAS and restarts is None and max_turn is None:
            options = _COLD if previous is None else _WARM
        else:
            options = _read_options(previous is None, max_iterations, restarts, rest_bias, max_turn)
        relaxed = self._rest if rest is None else self._read_pose(given, "rest", rest)
        start = relaxed if previous is None else self._read_pose(given, "previous", previous)
        if shape := given.shape:
            start, scalars, weights, relaxed = map(partial(_rows, shape=shape), (start, scalars, weights, relaxed))
        asked = Asked(solver.kernels, scalars, weights, options.rest_bias, start, scalars)
        problem = Problem(start, scalars, weights, relaxed, *_history(previous, asked, shape))
        asked.earlier = problem.earlier
        answer = _in_chunks(solver, problem, options) if shape else solver.solve(problem, options)
        return BodyPose(self._readout, shape, answer, asked)

    def _solver(self, goals: Sequence[Goal]) -> Solver:
        try:
            key = tuple([goal.layout for goal in goals])
            usable = len(goals) > 0
        except (AttributeError, TypeError):
            usable = False
        if not usable:
            raise ArgumentError("goals must be a list of one or more of Reach, Orient, Pin and Balance")
        if (solver := self._solvers.get(key)) is None:
            if len(self._solvers) >= MOST_SOLVERS:
                del self._solvers[next(iter(self._solvers))]
            count = len(self._linkage.parents)
            layouts = [
                Layout._make((kind, find_node("node", node, self._names, count), *rest)) for kind, node, *rest in key
            ]
            solver = self._solvers[key] = Solver(Kernels(self._linkage, layouts))
        return solver

    def _read_pose(self, given: Arguments, name: str, pose: BodyPose) -> Any:
        if not isinstance(pose, BodyPose) or not (pose._readout is self._readout or self._readout.can_read(pose)):
            raise ArgumentError(f"{name} must be a pose of this body, from its `solve` or `pose`")
        if pose.shape:
            given.join(name, pose.shape)
        return self._linkage.recentre(pose._scalars())

    def _read_joints(self, joints: Mapping[Node, Joint], count: int) -> dict[int, Joint]:
        if not isinstance(joints, Mapping) or not joints or not all(isinstance(one, Joint) for one in joints.values()):
            raise ArgumentError("joints must map one or more nodes each to a Hinge, a Ball or Floating")
        found = {find_node("joints", node, self._names, count): joint for node, joint in joints.items()}
        if len(found) < len(joints):
            raise ArgumentError("joints gives a node twice, by its name and by its number")
        return found


def _read_options(cold: bool, max_iterations: Any, restarts: Any, rest_bias: Any, max_turn: Any) -> Options:
    return Options(
        whole_number("max_iterations", max_iterations, 1, 1_000_000),
        RESTARTS * cold if restarts is None else whole_number("restarts", restarts, 0, 1_000_000),
        cold,
        single_number("rest_bias", rest_bias, 0.0, 1.0),
        None if max_turn is None else single_number("max_turn", max_turn, 0.0, math.inf),
    )


_COLD, _WARM = (_read_options(cold, MAX_ITERATIONS, None, NO_BIAS, None) for cold in (True, False))


def _table(name: str, value: Any, *shape: int | None) -> Floats:
    table = checked(name, value, shape)
    if table.ndim > len(shape):
        raise ArgumentError(f"{name} must have no batch axes: a body is one skeleton, and its goals make the batch")
    return table


def _read_masses(masses: ArrayLike | None, count: int) -> list[float] | None:
    if masses is None:
        return None
    table = _table("masses", masses, count)
    if (table < 0.0).any() or not table.any():
        raise ArgumentError("masses must not be negative, nor all zero")
    return list(table.tolist())


def _rows(scalars: Sequence[float], shape: Shape) -> Any:
    return pack(scalars, shape).reshape(-1, len(scalars)) if shape else scalars


def _history(previous: BodyPose | None, asked: Asked, shape: Shape) -> tuple[Any, Any, Any, Any, Any]:
    """The last five fields of a `Problem`."""
    if (
        previous is None
        or (earlier := previous._asked) is None
        or (earlier.kernels, previous.shape) != (asked.kernels, shape)
    ):
        no = np.zeros(len(asked.request), dtype=bool) if shape else False
        return asked.request, no, no, asked.start, asked.request
    same = (earlier.weights == asked.weights) & (earlier.rest_bias == asked.rest_bias)
    return (
        earlier.request,
        same.all(axis=-1) if shape else same,
        previous._answer.finished,
        earlier.start,
        earlier.earlier,
    )


def _in_chunks(solver: Solver, problem: Problem, options: Options) -> Answer:
    firsts = range(0, len(problem.start) or 1, CHUNK)
    parts = [solver.solve(problem.take(slice(first, first + CHUNK)), options) for first in firsts]
    return Answer(*map(np.concatenate, zip(*parts, strict=True)))
