"""The Solvers scene: one leg and one target, answered by two-bone IK, FABRIK and the whole-body solver."""

import json
import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from time import perf_counter
from typing import Any, NamedTuple

from rigproof.errors import ArgumentError
from rigproof.formats.schema import restore
from rigproof.kinematics import Ball, Body, Chain, Hinge, Reach, fabrik, two_bone
from rigproof.maths.transforms import plain
from rigproof.maths.vectors import (
    IDENTITY,
    ZERO,
    Vec,
    align,
    angle_between,
    cross,
    distance,
    from_axis_angle,
    length,
    rotate,
    side_of,
    signed_angle,
    sub,
    unit,
)

VERSION = 1
UPPER_M, LOWER_M = 0.46, 0.42
HIP_SWING, KNEE_BEND = math.radians(55), math.radians(115)  # the hip's cone about straight down, and the knee's range
HIP_TWIST = 0.6
DOWN: Vec = (0.0, -1.0, 0.0)
POLE: Vec = (1.0, 0.0, 0.0)
KNEE_AXIS: Vec = (0.0, 0.0, -1.0)
OFFSETS = (ZERO, (0.0, -UPPER_M, 0.0), (0.0, -LOWER_M, 0.0))
FIRST_TARGET: Vec = (0.06, -0.7, 0.0)
FARTHEST_M = 10.0

STATUSES = ("reached", "short", "at a limit")
JOINT_STATES = ("free", "at its limit", "past its limit")
REACHED_M = 1e-4
AT_LIMIT = 2e-3  # radians
SETTLED_M = 1e-6
MOST_SETTLING = 90  # solves after the last drag
TIMED_FOR_S = 0.001  # a browser's clock is too coarse for one quick solve, so it is repeated for this long


class Answer(NamedTuple):
    middle: Vec
    end: Vec
    hinge: Vec  # the axis that the knee bends about
    iterations: int
    result: Any  # the solver's own, for `previous`


def _two_bone(target: Vec, limited: bool, previous: Any) -> Answer:
    fold = math.pi - KNEE_BEND if limited else 0.0
    limb = two_bone(ZERO, target, POLE, UPPER_M, LOWER_M, max_extension=1.0, min_fold=fold, previous=previous)
    hinge = cross(limb.memory.bend, limb.memory.axis)
    return Answer(plain(limb.middle), plain(limb.end), hinge, 0, limb)


def _fabrik(target: Vec, limited: bool, previous: Any) -> Answer:
    swing, bend = (HIP_SWING, KNEE_BEND) if limited else (math.pi, math.pi)
    pose = fabrik(_chain(), target, pole=POLE, max_swing=swing, max_bend=bend, previous=previous)
    middle, end = plain(pose.points[1]), plain(pose.points[2])
    return Answer(middle, end, unit(cross(middle, end), KNEE_AXIS), int(pose.iterations), pose)


def _whole_body(target: Vec, limited: bool, previous: Any) -> Answer:
    body = _body(limited)
    bent = None if previous else body.pose([(0, 0, 0.2, 0.98), (0, 0, -0.4, 0.92), (0, 0, 0, 1)])  # knee forward
    pose = body.solve([Reach(2, target)], previous=previous, rest=bent)
    hinge = rotate(tuple(pose.rotations[0].tolist()), KNEE_AXIS)
    return Answer(plain(pose.points[1]), plain(pose.points[2]), hinge, int(pose.iterations), pose)


def _two_bone_at(seen: Answer, limited: bool, fresh: Any) -> Any:
    axis = unit(seen.end, DOWN)
    return replace(fresh, memory=fresh.memory._replace(axis=axis, bend=side_of(axis, cross(axis, seen.hinge))))


def _fabrik_at(seen: Answer, limited: bool, fresh: Any) -> Any:
    directions = [unit(seen.middle, DOWN), unit(sub(seen.end, seen.middle), DOWN)]
    side = side_of(unit(seen.end, DOWN), seen.middle)
    return replace(fresh, memory=fresh.memory._replace(directions=directions, side=side))


def _whole_body_at(seen: Answer, limited: bool, fresh: Any) -> Any:
    upper, lower = unit(seen.middle, DOWN), sub(seen.end, seen.middle)
    hinge = side_of(upper, seen.hinge)
    knee = from_axis_angle(KNEE_AXIS, signed_angle(upper, lower, hinge))
    return _body(limited).pose([align(DOWN, KNEE_AXIS, upper, hinge), knee, IDENTITY])


class Solver(NamedTuple):
    name: str
    label: str
    solve: Callable[[Vec, bool, Any], Answer]
    previous_at: Callable[[Answer, bool, Any], Any]  # from a leg that was seen and a fresh result, a `previous`
    hip: str  # the shape of the limit that it can hold there: "cone", "arc" or ""
    knee: str


SOLVERS = (
    Solver("two_bone", "Two-bone", _two_bone, _two_bone_at, "", "arc"),
    Solver("fabrik", "FABRIK", _fabrik, _fabrik_at, "cone", "cone"),
    Solver("whole_body", "Whole body", _whole_body, _whole_body_at, "cone", "arc"),
)


class SolversScene:
    """Each solver starts from its own last pose, as in an animation."""

    def __init__(self) -> None:
        self.reset()

    def set_up(self) -> dict[str, Any]:
        return {
            "solvers": [
                {"name": each.name, "label": each.label, "hip": each.hip, "knee": each.knee} for each in SOLVERS
            ],
            "lengths": (UPPER_M, LOWER_M),
            "limits": {"hip": HIP_SWING, "knee": KNEE_BEND},
            "statuses": STATUSES,
            "joint_states": JOINT_STATES,
        }

    def reset(self) -> None:
        self._start(FIRST_TARGET, True)

    def save(self) -> str:
        """With each leg, since where a knee is depends on the way that the target came."""
        legs = [[_rounded(point) for point in answer[:3]] for answer in self.answers]
        return json.dumps({"version": VERSION, "target": _rounded(self.target), "limits": self.limited, "legs": legs})

    def restore(self, text: str) -> None:
        try:
            saved = json.loads(text)
            version = saved["version"] + 0
            target, limited = restore(Vec, saved["target"]), restore(bool, saved["limits"])
            legs = restore(tuple[tuple[Vec, Vec, Vec], ...], saved.get("legs", []))  # an older link has none
        except (KeyError, TypeError, ValueError) as error:
            raise ArgumentError(f"text is not a pose of this scene ({error})") from None
        if version > VERSION:
            raise ArgumentError(f"text is of version {version}, and this Rigproof reads up to {VERSION}")
        seen = [Answer(_checked(middle), _checked(end), _checked(hinge), 0, None) for middle, end, hinge in legs]
        self._start(_checked(target), limited, seen)

    def drag(self, target: Vec) -> None:
        self.target, self._settling = _checked(target), MOST_SETTLING

    def limit(self, limited: bool) -> None:
        self._start(self.target, limited)

    def advance(self) -> bool:
        """Solve once more. Returns whether a leg may still be moving."""
        if not self._settling:
            return False
        fresh, moved = self._settling == MOST_SETTLING, False
        for index, (solver, old) in enumerate(zip(SOLVERS, self.answers, strict=True)):
            new = solver.solve(self.target, self.limited, old.result)
            if fresh or distance(new.middle, old.middle) + distance(new.end, old.end) > SETTLED_M:
                self.answers[index], self._seconds[index], moved = new, self._timed(solver, old.result), True
        self._settling = self._settling - 1 if moved else 0
        return moved

    def frame(self) -> "array[float]":
        """All that the view needs, in the order in which site/js/scenes/solvers/view.js reads it."""
        numbers = [*self.target, self.limited]
        for answer, seconds in zip(self.answers, self._seconds, strict=True):
            hip, knee = self._joint_states(answer)
            residual = distance(answer.end, self.target)
            too_far = length(self.target) > UPPER_M + LOWER_M and hip != 1
            status = (
                "reached" if residual <= REACHED_M else "short" if too_far or 1 not in (hip, knee) else "at a limit"
            )
            numbers += (*answer.middle, *answer.end, *answer.hinge, residual, answer.iterations, seconds)
            numbers += (STATUSES.index(status), hip, knee)
        return array("f", numbers)

    def _start(self, target: Vec, limited: bool, seen: Sequence[Answer] = ()) -> None:
        """Each solver goes on from its leg in `seen`, if that has one."""
        self.target, self.limited, self._settling = target, limited, 0
        self.answers = [solver.solve(target, limited, None) for solver in SOLVERS]
        self._seconds = [self._timed(solver, None) for solver in SOLVERS]
        for index, (solver, leg) in enumerate(zip(SOLVERS, seen, strict=False)):
            previous = solver.previous_at(leg, limited, self.answers[index].result)
            self.answers[index] = solver.solve(target, limited, previous)

    def _timed(self, solver: Solver, previous: Any) -> float:
        """Seconds for a solve that has just been made once, so that code generation is not counted.

        The better of two tries: one interruption would make a solver look thirty times slower than it is.
        """
        return min(self._mean_seconds(solver, previous) for _ in range(2))

    def _mean_seconds(self, solver: Solver, previous: Any) -> float:
        began, solves = perf_counter(), 0
        while not solves or perf_counter() - began < TIMED_FOR_S:
            solver.solve(self.target, self.limited, previous)
            solves += 1
        return (perf_counter() - began) / solves

    def _joint_states(self, answer: Answer) -> tuple[int, int]:
        """Indices into `JOINT_STATES`, measured on the pose."""
        if not self.limited:
            return 0, 0
        hip = angle_between(DOWN, answer.middle) - HIP_SWING
        knee = angle_between(answer.middle, sub(answer.end, answer.middle)) - KNEE_BEND
        return (hip > -AT_LIMIT) + (hip > AT_LIMIT), (knee > -AT_LIMIT) + (knee > AT_LIMIT)


@cache
def _chain() -> Chain:
    return Chain(OFFSETS)


@cache
def _body(limited: bool) -> Body:
    if limited:
        hip, knee = Ball(DOWN, swing=HIP_SWING, twist=(-HIP_TWIST, HIP_TWIST)), Hinge(KNEE_AXIS, 0.0, KNEE_BEND)
    else:
        hip, knee = Ball(DOWN), Hinge(KNEE_AXIS)
    return Body([-1, 0, 1], OFFSETS, {0: hip, 1: knee})


def _rounded(point: Vec) -> list[float]:
    return [round(x, 6) + 0.0 for x in point]


def _checked(point: Vec) -> Vec:
    if not all(abs(x) <= FARTHEST_M for x in point):
        raise ArgumentError(f"a point must be within {FARTHEST_M:g} m of the hip")
    return point
