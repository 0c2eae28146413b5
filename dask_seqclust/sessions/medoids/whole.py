"""The search for a few sessions, whose whole matrix one task can hold."""

import numpy as np

from dask_seqclust.runtime.store import Store
from dask_seqclust.runtime.tasks import TaskGroup, gather, publish
from dask_seqclust.sessions.align.counts import Table
from dask_seqclust.sessions.matrix.block import join_strip
from dask_seqclust.sessions.matrix.build import Panel, compute_panels
from dask_seqclust.sessions.medoids.problem import Optimum, Problem
from dask_seqclust.sessions.medoids.sampling import beginnings
from dask_seqclust.sessions.medoids.swaps import KICKS
from dask_seqclust.sessions.ragged import Floats, Indices

MOST_SESSIONS = 3_000
_MOST_RESTARTS, _RESTARTED_MEDOIDS = 5, 120


def whole_search(
    problem: Problem, k: int, rng: np.random.Generator, store: Store | None = None
) -> Indices:
    """Exact medoids, with each pair aligned once."""
    panels = compute_panels(problem.layout, problem.shared, problem.measure, store)
    task = TaskGroup("swap-medoids").call(
        _search,
        list(panels.values()),
        problem.sessions.lengths,
        problem.measure.normalised,
        problem.weights,
        k,
        few_beginnings(len(problem.sessions), k, rng),
    )
    best: Optimum = gather([task])[0]
    publish("round", number=1, loss=best.loss)
    return best.medoids


def few_beginnings(size: int, k: int, rng: np.random.Generator) -> list[Indices]:
    """Optima differ by some tenths of a percent, and most where there are few clusters."""
    return beginnings(size, k, min(_MOST_RESTARTS, _RESTARTED_MEDOIDS // k), rng)


def _search(
    panels: list[Panel],
    lengths: Indices,
    normalised: bool,
    weights: Floats,
    k: int,
    starts: list[Indices],
) -> Optimum:
    blocks = {pair: block for panel in panels for pair, block in panel.items()}
    strips = range(max(blocks)[0] + 1)
    counts = [join_strip(at, [blocks[min(at, b), max(at, b)] for b in strips]) for at in strips]
    table = Table.of(np.concatenate(counts), lengths, lengths, normalised)
    best = Optimum.reached(table, weights, k, starts)
    return Optimum.reached(table, weights, k, [best.medoids], KICKS)
