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

_Function: TypeAlias = Callable[..., Any]
Kernel = TypeVar("Kernel", bound=_Function)

Cells: TypeAlias = Any
"""Integers that a kernel reads and writes: a list for a plain one, an array for a compiled one."""

LARGE = 15_000
"""The size of input from which kernels are compiled. Below it, numba is never imported."""
_LARGE_ONCE_COMPILED = 300

_compiled: dict[_Function, _Function] = {}
_helpers: set[_Function] = set()
_compiling = threading.Lock()


def counted_as(size: int, kernel: _Function) -> int:
    """The size to pass on: a kernel that is already compiled pays on much smaller input."""
    return max(size, LARGE) if size >= _LARGE_ONCE_COMPILED and kernel in _compiled else size


def for_size(size: int, kernel: Kernel, *helpers: _Function) -> Kernel:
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


def compiled(kernel: Kernel, *helpers: _Function) -> Kernel:
    """The kernel under numba. ``helpers`` are the functions of its own module that it calls.

    The machine code is cached beside the source or, if that is read-only, in the user's cache
    folder. Where neither can be written, each process compiles anew.
    """

    def call(*arguments: Any) -> Any:
        if kernel not in _compiled:
            # Ctrl-C reaches only the main thread. In the middle of numba's import, it would
            # leave numba broken for the rest of the process.
            from concurrent.futures import ThreadPoolExecutor

            pool = ThreadPoolExecutor(1)
            done = pool.submit(_compile, kernel, helpers, arguments)
            pool.shutdown(wait=False)
            done.result()
        return _compiled[kernel](*arguments)

    return cast(Kernel, call)


def _compile(kernel: _Function, helpers: tuple[_Function, ...], arguments: tuple[Any, ...]) -> None:
    with _compiling:
        if kernel in _compiled:
            return
        import numba.extending

        for helper in helpers:
            if helper not in _helpers:
                _helpers.add(numba.extending.register_jitable(helper))
        try:
            dispatcher = numba.njit(kernel, nogil=True, cache=True)
        except RuntimeError:  # no folder can be written
            dispatcher = numba.njit(kernel, nogil=True)
        if dispatcher is not kernel:  # it is, where the user has set NUMBA_DISABLE_JIT
            dispatcher.compile(tuple(map(numba.typeof, arguments)))
        _compiled[kernel] = dispatcher
