"""The search for a few sessions, whose whole matrix one task can hold."""

import numpy as np

from dask_seqclust.runtime import progress
from dask_seqclust.runtime.store import Store
from dask_seqclust.sessions.cluster.medoids.problem import SEARCHING, Problem
from dask_seqclust.sessions.cluster.sampling import beginnings
from dask_seqclust.sessions.matrix.build import compute_panels
from dask_seqclust.sessions.ragged import Indices

MOST_SESSIONS = 3_000
_MOST_RESTARTS, _RESTARTED_MEDOIDS = 5, 120


def whole_search(
    problem: Problem, k: int, rng: np.random.Generator, store: Store | None = None
) -> Indices:
    """Exact medoids, with each pair aligned once."""
    panels = compute_panels(problem.layout, problem.shared, problem.measure, store)
    sessions = len(problem.sessions)
    starts = few_beginnings(sessions, k, rng)
    with progress.stage(SEARCHING):
        best = problem.best_among(np.arange(sessions), k, starts, kick=True, panels=panels)
    progress.plot("Loss", best.loss)
    return best.medoids


def few_beginnings(size: int, k: int, rng: np.random.Generator) -> list[Indices]:
    """Optima differ by some tenths of a percent, and most where there are few clusters."""
    return beginnings(size, k, min(_MOST_RESTARTS, _RESTARTED_MEDOIDS // k), rng)
