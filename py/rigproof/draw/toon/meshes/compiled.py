"""Loops that Numba compiles. They allocate nothing: the caller hands in every array."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# With no allocation there is no need to count references to arrays, which would cost more than the arithmetic.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "nogil": True, "_nrt": False, "no_cfunc_wrapper": True}
_OPTIONS["fastmath"] = {"contract"}  # fused multiply-add, and no other liberty
_INLINED: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}


def compiled(function: Function) -> Function:
    """Kept on disk: beside the source, or in the user's cache. Where neither can be written, each process compiles."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A step of a compiled loop. Numba's cache watches only the caller's file: delete it after changing this."""
    return cast(Function, numba.njit(**_INLINED)(function))
