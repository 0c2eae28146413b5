"""Which search a clustering gets, what it will take, and whether the cluster can hold it."""

import time
from dataclasses import dataclass

import numpy as np
from dask.utils import format_bytes, format_time

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.capacity import capacity
from dask_seqclust.runtime.tasks import TaskGroup, gather, thread_count
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.matrix.layout import Layout, alignment_cells
from dask_seqclust.sessions.medoids.problem import Problem
from dask_seqclust.sessions.medoids.swaps import add_prices
from dask_seqclust.sessions.ragged import Ragged

SEARCHES = ("auto", "exact", "sample")
# `auto` is exact up to both of these: some seconds on a laptop.
AUTO_EXACT_SESSIONS, AUTO_EXACT_CELLS = 20_000, 50_000_000_000


@dataclass(frozen=True)
class Plan:
    problem: Problem
    k: int  # 0 while it is still to be chosen
    search: str

    @classmethod
    def of(cls, problem: Problem, k: int, search: str) -> "Plan":
        if search not in SEARCHES:
            raise InputError(f"unknown search {search!r}; choose from {', '.join(SEARCHES)}")
        if search == "auto":
            lengths = problem.sessions.lengths
            small = len(lengths) <= AUTO_EXACT_SESSIONS
            search = "exact" if small and alignment_cells(lengths) <= AUTO_EXACT_CELLS else "sample"
        return cls(problem, k, search)

    def check_fits(self) -> None:
        if self.search == "exact":
            check_room(self.problem.layout, "use --search sample, or a larger cluster")

    def describe(self) -> str:
        return f"{len(self.problem.sessions):,} distinct sessions, {self.search} search"


def check_room(layout: Layout, advice: str, copies: int = 1) -> None:
    """Refuse a matrix that the workers' memory and disks cannot hold together."""
    needed = copies * layout.nbytes
    if needed < 2**26:  # asking the workers would take longer than the job
        return
    room = capacity()
    if needed > room.memory + room.disk:
        raise InputError(
            f"every pair of {len(layout.lengths):,} distinct sessions takes {format_bytes(needed)}, "
            f"but there is room for {format_bytes(room.memory)} in memory and "
            f"{format_bytes(room.disk)} on disk; {advice}"
        )


def announce_compilation() -> None:
    if not add_prices.is_cached:
        progress.say("Compiling the kernels for this machine. This happens once.")
