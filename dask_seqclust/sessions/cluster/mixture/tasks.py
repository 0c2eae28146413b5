"""The mixture on Dask: runs side by side, and counts that are summed over parts of the sessions.

The parts depend on the sessions alone and are summed in order, so no result depends on the workers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import add
from typing import Any

import numpy as np
from dask.delayed import Delayed

from dask_seqclust.runtime import progress
from dask_seqclust.runtime.tasks import TaskGroup, gather, keep
from dask_seqclust.sessions.cluster.mixture.choice import Found, settle
from dask_seqclust.sessions.cluster.mixture.clues import Clues, Evidence
from dask_seqclust.sessions.cluster.mixture.counts import Sums, likeliest
from dask_seqclust.sessions.cluster.mixture.model import Mixture
from dask_seqclust.sessions.cluster.mixture.search import Run, find_groups
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.matrix.layout import even_cuts
from dask_seqclust.sessions.ragged import Floats, Indices

SEARCHING, REFINING = "Finding the kinds of visit", "Refining the clusters"
_PAGES_A_PART = 500_000
_MOST_ROUNDS = 8
_SETTLED = 1e-4  # in nats a session


@dataclass(frozen=True, eq=False)
class Parts:
    """The evidence of some sessions, which stays on the workers."""

    tables: list[Delayed]
    rows: list[slice]

    @classmethod
    def of(cls, clues: Clues, sessions: Sessions) -> "Parts":
        recoded = clues.recode(sessions.pages, sessions.distinct)
        parts = 1 + (len(recoded.codes) + len(recoded)) // _PAGES_A_PART
        edges = list(pairwise([0, *even_cuts(recoded.lengths, parts), len(recoded)]))
        shared, weigh = TaskGroup("send-clues").hold(clues), TaskGroup("weigh-evidence")
        tables = [weigh.call(Clues.evidence, shared, recoded.slice(*edge)) for edge in edges]
        return cls(keep(tables, wait=False), [slice(*edge) for edge in edges])

    def each(
        self, name: str, function: Callable[..., Any], mixture: Mixture, *arrays: np.ndarray
    ) -> list[Any]:
        """Call `function` with the mixture, a part's evidence, and that part of each array."""
        shared, group = TaskGroup("send-mixture").hold(mixture), TaskGroup(name)
        tasks = [
            group.call(function, shared, table, *(array[rows] for array in arrays))
            for table, rows in zip(self.tables, self.rows, strict=True)
        ]
        return gather(tasks)


def search_sample(
    evidence: Evidence, pages: int, runs: Sequence[Run], start: Indices, ks: range, seed: int
) -> Found:
    """As `settle`, after the runs. The first of them begins at `start`."""
    shared, grouping = TaskGroup("send-sample").share(evidence), TaskGroup("find-groups")
    tasks = [grouping.call(find_groups, shared, runs[0], start)]
    tasks += [grouping.call(find_groups, shared, run) for run in runs[1:]]
    groupings = keep(tasks, "Runs")
    joining = TaskGroup("join-groups").call(settle, shared, pages, groupings, ks, seed)
    found: Found = gather([joining], "Choosing k" if len(ks) > 1 else "Joining groups")[0]
    return found


@progress.stage(REFINING)
def refine(parts: Parts, weights: Floats, mixture: Mixture) -> Mixture:
    """Place all sessions and count again, until that gains little or would empty a cluster."""
    best, fit, filled = mixture, -np.inf, np.count_nonzero(mixture.counts.sum(axis=0))
    for _ in range(_MOST_ROUNDS):
        found = parts.each("count-clues", _count, mixture, weights)
        sums = Sums(*(reduce(add, field) for field in zip(*found, strict=True)))
        if np.count_nonzero(sums.sizes) < filled:
            break
        best, before, fit = mixture, fit, sums.log_likelihood / weights.sum()
        progress.plot("Log-likelihood", fit)
        if abs(fit - before) < _SETTLED:
            break
        mixture = Mixture.of(mixture.clues, sums)
    return best


def _count(mixture: Mixture, evidence: Evidence, weights: Floats) -> Sums:
    scores = mixture.scores(evidence)
    sums = Sums.of(evidence, likeliest(evidence, scores), scores.shape[1], weights)
    return sums._replace(log_likelihood=float((weights * scores.max(axis=1)).sum()))
