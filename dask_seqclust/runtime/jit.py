"""How kernels are compiled: serial, free of the GIL, cached, and by one process at a time."""

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import locket
import numba
import numpy as np
from numba.core.caching import FunctionCache

from dask_seqclust.runtime.fingerprint import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counts, which would cost more than
# a short alignment does.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, and copy it into them."""
    return _for_kernels(function, forceinline=True)


def called(function: Function) -> Function:
    """Like `inner`, without the copying."""
    return _for_kernels(function, forceinline=False)


def _for_kernels(function: Function, **options: bool) -> Function:
    return cast(Function, numba.njit(no_cpython_wrapper=True, **options, **_OPTIONS)(function))


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads without importing all that Numba can compile, which code that allocates would need."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class Kernel:
    """A compiled function that Python calls. It writes only to the arguments named in `writes`."""

    def __init__(self, function: Callable[..., Any], writes: tuple[str, ...]) -> None:
        functools.update_wrapper(self, function)
        code = function.__code__
        self._inputs = [name not in writes for name in code.co_varnames[: code.co_argcount]]
        # Numba watches the kernel's own file only, but names its cache after this.
        self._name = function.__qualname__ = f"{function.__name__}_{source_digest(function)}"
        self._compiled = numba.njit(**_OPTIONS)(function)
        self._folder: Path | None = None
        with contextlib.suppress(RuntimeError):  # raised when no folder is writable
            self._compiled._cache = _QuickCache(function)
            self._folder = Path(self._compiled.stats.cache_path)
        self._ready: set[object] = set()

    @property
    def can_be_cached(self) -> bool:
        return self._folder is not None

    @property
    def is_cached(self) -> bool:
        return bool(self._ready or (self._folder and any(self._folder.glob(f"*.{self._name}-*"))))

    def __call__(self, *args: Any) -> Any:
        # Arrays that crossed the network are read-only. Passing every input so keeps Numba from
        # compiling each mixture anew.
        args = tuple(map(_frozen, args, self._inputs))
        if (kinds := _kind(args)) not in self._ready:
            with self._turn():
                self._compiled.compile(tuple(map(numba.typeof, args)))
            self._ready.add(kinds)
        return self._compiled(*args)

    def _turn(self) -> Any:
        """Workers on one machine wait for the first of them, then load what it compiled."""
        if self._folder is None:
            return contextlib.nullcontext()
        return locket.lock_file(str(self._folder / f"{self._name}.lock"))


def _frozen(arg: Any, is_input: bool) -> Any:
    if is_input and hasattr(arg, "_make"):  # a named tuple
        return arg._make(_frozen(part, True) for part in arg)
    if is_input and isinstance(arg, np.ndarray):
        arg = np.ascontiguousarray(arg).view()
        arg.flags.writeable = False
    return arg


def _kind(arg: Any) -> object:
    return tuple(map(_kind, arg)) if isinstance(arg, tuple) else getattr(arg, "dtype", type(arg))


def kernel(*writes: str) -> Callable[[Callable[..., Any]], Kernel]:
    return functools.partial(Kernel, writes=writes)
