"""Arithmetic that serves one problem and a batch alike.

Each number is a float or a batch: an array that holds that number for many problems. Operators work on both, and the
functions here supply the rest. One formula therefore has no small-array overhead for one limb, and runs at array speed
for ten thousand. Either kind is annotated as `float`, and a condition as `bool`. `type(x) is float` comes before other
tests, here and in `vectors`, since Python answers it without a call.
"""

import math
import operator
from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import Any, TypeVar

T = TypeVar("T")

TINY = 1e-150  # added to a divisor that may be zero: below any real length, and its square is still a float

_PLAIN = (float, int)


@cache
def _numpy() -> Any:
    """Imported with the first batch. The live scene has none, and starts sooner for it."""
    import numpy

    return numpy


def _either(on_floats: Callable[[Any], float]) -> Callable[[float], float]:
    def function(x: Any) -> Any:
        return on_floats(x) if type(x) is float or isinstance(x, _PLAIN) else getattr(_numpy(), on_floats.__name__)(x)

    return function


sin = _either(math.sin)
cos = _either(math.cos)
exp = _either(math.exp)
sqrt = _either(math.sqrt)


def _on_arrays(name: str, a: float, b: float) -> float:
    batch: float = getattr(_numpy(), name)(a, b)
    return batch


def added(numbers: Iterable[float]) -> float:
    """Left to right. From Python 3.12, `sum` compensates for floats but not for arrays, so a batch would differ."""
    return reduce(operator.add, numbers, 0.0)


def atan2(y: float, x: float) -> float:
    if (type(y) is float and type(x) is float) or _both_plain(y, x):
        return math.atan2(y, x)
    return _on_arrays("arctan2", y, x)


def larger(a: float, b: float) -> float:
    if (type(a) is float and type(b) is float) or _both_plain(a, b):
        return a if a > b else b
    return _on_arrays("maximum", a, b)


def smaller(a: float, b: float) -> float:
    if (type(a) is float and type(b) is float) or _both_plain(a, b):
        return a if a < b else b
    return _on_arrays("minimum", a, b)


def _both_plain(a: float, b: float) -> bool:
    return isinstance(a, _PLAIN) and isinstance(b, _PLAIN)


def clamp(x: float, low: float, high: float) -> float:
    """`low` wins when the bounds cross."""
    return larger(smaller(x, high), low)


def anywhere(condition: Any) -> bool:
    """Guards the work for a rare case, which `choose` then applies to the problems that need it."""
    return condition is True or (condition is not False and bool(condition.any()))


def choose(condition: Any, yes: T, no: T) -> T:
    """`yes if condition else no`, problem by problem, for numbers or tuples of them."""
    if isinstance(condition, _PLAIN) or type(condition) is _numpy().bool_:
        return yes if condition else no
    chosen: T = _where(condition, yes, no)
    return chosen


def _where(condition: Any, yes: Any, no: Any) -> Any:
    if isinstance(yes, tuple):
        return tuple(_where(condition, a, b) for a, b in zip(yes, no, strict=True))
    return _numpy().where(condition, yes, no)
