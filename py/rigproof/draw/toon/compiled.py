"""Loops that Numba compiles. They allocate nothing: the caller hands in every array.

A loop over a tile's pixels runs on eight at once, as long as it has no branch and no number in it has 64 bits. So its
constants are made with `single`, and its working rows are the fields of a record, which are known not to overlap.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from rigproof.draw.tiles import PIXELS

Function = TypeVar("Function", bound=Callable[..., Any])
Single = Any  # a float of 32 bits
Rows = Any  # a record from `rows_of`, or an array of them

single: Callable[[Any], Single] = np.float32
ZERO, ONE, FAR = single(0), single(1), single(1e6)

# With no allocation there is no need to count references to arrays, which would cost more than the arithmetic.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "nogil": True, "_nrt": False, "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}


def compiled(function: Function, fused: bool = False) -> Function:
    """Kept on disk: beside the source, or in the user's cache. Where neither can be written, each process compiles.

    fused: any multiplication and addition may be rounded as one. No other liberty is taken.
    """
    try:
        return cast(Function, numba.njit(cache=True, **_options(fused))(function))
    except RuntimeError:
        return cast(Function, numba.njit(**_options(fused))(function))


def inlined(function: Function, fused: bool = False) -> Function:
    """A step of a compiled loop. Numba's cache watches only the caller's file: delete it after changing this."""
    return cast(Function, numba.njit(**_options(fused), **_INLINED)(function))


def _options(fused: bool) -> dict[str, Any]:
    return _OPTIONS | {"fastmath": {"contract"} if fused else False}


def rows_of(count: int, *names: str, **stacks: int) -> Rows:
    """Records with a row of pixels for each name, and so many rows for each of `stacks`."""
    fields = [(name, np.float32, (PIXELS,)) for name in names]
    return np.empty(count, [*fields, *((name, np.float32, (rows, PIXELS)) for name, rows in stacks.items())])


def _multiply_add(a: Single, b: Single, c: Single) -> Single:
    return a * b + c


multiply_add = inlined(_multiply_add, fused=True)


@inlined
def larger(a: Single, b: Single) -> Single:
    return a if a > b else b


@inlined
def smaller(a: Single, b: Single) -> Single:
    return a if a < b else b


@inlined
def saturate(value: Single) -> Single:
    return smaller(larger(value, ZERO), ONE)
