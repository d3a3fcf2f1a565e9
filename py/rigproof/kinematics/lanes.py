"""Arithmetic that serves one problem and a batch alike.

A *lane* is one number of a problem: a plain float, or an array that holds that number for a whole batch. Operators
work on both, and the functions here supply the rest. A formula written in lanes therefore costs no small-array overhead
for one limb, and runs at array speed for ten thousand. Lanes are annotated as `float`, conditions as `bool`.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy import ndarray

T = TypeVar("T")

TINY = 1e-150  # added to a divisor that may be zero: below any real length, and its square is still a float


def _either(on_floats: Callable[[float], float], on_arrays: Any) -> Callable[[float], float]:
    def function(x: Any) -> Any:
        return on_arrays(x) if type(x) is ndarray else on_floats(x)

    return function


sin = _either(math.sin, np.sin)
cos = _either(math.cos, np.cos)
exp = _either(math.exp, np.exp)
sqrt = _either(math.sqrt, np.sqrt)


def atan2(y: Any, x: Any) -> float:
    angle: Any = np.arctan2(y, x) if type(y) is ndarray or type(x) is ndarray else math.atan2(y, x)
    return angle  # type: ignore[no-any-return]


def larger(a: Any, b: Any) -> float:
    most: Any = np.maximum(a, b) if type(a) is ndarray or type(b) is ndarray else a if a > b else b
    return most  # type: ignore[no-any-return]


def smaller(a: Any, b: Any) -> float:
    least: Any = np.minimum(a, b) if type(a) is ndarray or type(b) is ndarray else a if a < b else b
    return least  # type: ignore[no-any-return]


def clamp(x: float, low: float, high: float) -> float:
    """`low` wins when the bounds cross."""
    return larger(smaller(x, high), low)


def anywhere(condition: Any) -> bool:
    """Guards the work for a rare case, which `choose` then applies to the lanes that need it."""
    return bool(condition.any()) if type(condition) is ndarray else bool(condition)


def choose(condition: Any, yes: T, no: T) -> T:
    """`yes if condition else no`, lane by lane, for lanes or tuples of lanes."""
    if type(condition) is not ndarray:
        return yes if condition else no
    return _where(condition, yes, no)  # type: ignore[no-any-return]


def _where(condition: Any, yes: Any, no: Any) -> Any:
    if isinstance(yes, tuple):
        return tuple(_where(condition, a, b) for a, b in zip(yes, no, strict=True))
    return np.where(condition, yes, no)
