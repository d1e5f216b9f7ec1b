"""Loops that numpy cannot express: run as they are on small input, and compiled on large input.

A *kernel* is a plain function of numbers and arrays that numba can compile. It keeps no state of
its own and releases the GIL, so threads can share it. Python cannot interrupt it, so a long job
is cut into calls that each return soon.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

Cells: TypeAlias = Any
"""Integers that a kernel reads and writes: a list for a plain one, an array for a compiled one."""

LARGE = 15_000
"""The size of input from which kernels are compiled. Below it, numba is never imported."""

_compiled: dict[Callable[..., Any], Callable[..., Any]] = {}
_helpers: set[Callable[..., Any]] = set()
_compiling = threading.Lock()


def for_size(size: int, kernel: Kernel, *helpers: Callable[..., Any]) -> Kernel:
    """The kernel as it is for small input, and compiled for large input."""
    return kernel if size < LARGE else compiled(kernel, *helpers)


def cells(size: int, values: NDArray[Any]) -> Cells:
    """A copy of integers below 2³¹, in the form that is fastest for ``for_size(size, …)``."""
    return values.tolist() if size < LARGE else values.astype(np.int32)


def filled(size: int, length: int, value: int = 0) -> Cells:
    """``length`` cells that hold one value."""
    if size < LARGE:
        return [value] * length
    # Pages of zeros take no memory until they are written.
    return np.full(length, value, np.int32) if value else np.zeros(length, np.int32)


def compiled(kernel: Kernel, *helpers: Callable[..., Any]) -> Kernel:
    """The kernel under numba. ``helpers`` are the functions of its own module that it calls.

    The machine code is cached beside the source or, if that is read-only, in the user's cache
    folder. Where neither can be written, each process compiles anew.
    """
    with _compiling:
        if kernel not in _compiled:
            import numba.extending

            for helper in helpers:
                if helper not in _helpers:
                    _helpers.add(numba.extending.register_jitable(helper))
            try:
                _compiled[kernel] = numba.njit(kernel, nogil=True, cache=True)
            except RuntimeError:
                _compiled[kernel] = numba.njit(kernel, nogil=True)
        return cast(Kernel, _compiled[kernel])
