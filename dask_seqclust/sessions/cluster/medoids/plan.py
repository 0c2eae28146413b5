"""Which search a clustering gets, what it will take, and whether the cluster can hold it."""

from dataclasses import dataclass

from dask.utils import format_bytes

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.runtime.capacity import capacity
from dask_seqclust.runtime.tasks import thread_count
from dask_seqclust.sessions.cluster.medoids import cost
from dask_seqclust.sessions.cluster.medoids.budget import idle_cells, without_giants
from dask_seqclust.sessions.cluster.medoids.problem import Problem
from dask_seqclust.sessions.matrix.build import check_room
from dask_seqclust.sessions.matrix.layout import alignment_cells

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
            search = "exact" if _is_quick(problem) else "sample"
        return cls(problem, k, search)

    def check_fits(self) -> None:
        if self.search == "exact":
            check_room(self.problem.layout, "use --search=sample, or a larger cluster")

    def expect(self) -> None:
        """Tell the job's progress what the stages will take, at a usual speed."""
        seconds = cost.stage_seconds(self.problem, self.k, self.search == "exact", thread_count())
        for title, expected in seconds.items():
            progress.expect(title, expected)

    def describe(self, other_seconds: float = 0) -> str:
        """The plan in figures. It times a sample on a worker, and adds `other_seconds` to that."""
        layout, sessions = self.problem.layout, len(self.problem.sessions)
        exact, room, threads = self.search == "exact", capacity(), thread_count()
        pairs = sessions * (sessions - 1) // 2
        needed = layout.nbytes if exact else cost.sampled_bytes(self.problem, self.k)
        seconds = other_seconds + cost.expected_seconds(self.problem, self.k, exact, threads)
        facts = {
            "Distinct sessions": f"{sessions:,}",
            "Pairs": f"{pairs:,}" + ("" if exact else " (only samples of them are aligned)"),
            "Search": self.search,
            "Blocks": f"{len(layout.blocks):,}"
            if exact
            else f"none (exact search: {len(layout.blocks):,}, in {format_bytes(layout.nbytes)})",
            "Memory": f"{format_bytes(needed)} of {format_bytes(room.memory)}, "
            f"with {format_bytes(room.disk)} of disk to spill to",
            "Expected time": f"{seconds:,.1f} s on {threads:,} threads"
            if needed <= room.memory + room.disk
            else "it does not fit, and would be refused",
        }
        return "\n".join(f"{name + ':':19}{fact}" for name, fact in facts.items())


def _is_quick(problem: Problem) -> bool:
    lengths = problem.sessions.lengths
    return (
        len(lengths) <= AUTO_EXACT_SESSIONS
        and max(alignment_cells(lengths), idle_cells(lengths)) <= AUTO_EXACT_CELLS
        and len(without_giants(lengths, problem.weights, 1)) == len(lengths)
    )
