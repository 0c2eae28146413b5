"""Compiles the short loops of one query."""

from collections.abc import Callable
from typing import Any

import numba

from dask_seqclust.runtime.jit import Kernel


class ShortKernel(Kernel):
    """A kernel whose arrays are made beside it, always alike, so a call need not check them.

    A query makes dozens of calls, each of which takes less time than that check.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, writes=())

    def __call__(self, *args: Any) -> Any:
        if not self._ready:
            with self._turn():
                self._compiled.compile(kinds := tuple(map(numba.typeof, args)))
            self._ready.add(kinds)
        return self._compiled(*args)
