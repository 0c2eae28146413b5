"""The cost model: the time, tasks and traffic of a search. docs/scaling.md checks it."""

import time
from typing import NamedTuple

import numpy as np

from dask_seqclust.runtime.tasks import TaskGroup, gather
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.exact import SAMPLED_START, short_list_size
from dask_seqclust.sessions.cluster.medoids.problem import Problem
from dask_seqclust.sessions.cluster.medoids.sampled import Sizes
from dask_seqclust.sessions.cluster.sampling import draw
from dask_seqclust.sessions.matrix.layout import Tiling, alignment_cells
from dask_seqclust.sessions.ragged import Ragged

TYPICAL_ROUNDS = 2
SECONDS_A_TASK = 0.002
SECONDS_A_SWEPT_ENTRY = 0.5e-9
_PROBE_PAGES = 40_000  # under a tenth of a second
_POINT_BYTES = 24  # length, weight, nearest medoid and two distances


class Round(NamedTuple):
    tasks: int
    price_bytes: int
    moved_bytes: int  # at most: as if no task ran where its smaller inputs lie


def round_cost(layout: Tiling, k: int) -> Round:
    sessions, bands = len(layout.lengths), len(layout.bands)
    pages = 4 * int(layout.lengths.sum()) + 8 * sessions
    prices, points = (bands * sessions * size for size in (4 * (k + 1), _POINT_BYTES))
    short_list = sessions * (short_list_size(layout, k) + k)
    return Round(
        tasks=bands**2 + 2 * bands + len(layout.strips) + 1,
        price_bytes=prices,
        moved_bytes=prices + points + short_list + 2 * pages + 20 * sessions,
    )


def sampled_bytes(problem: Problem, k: int) -> int:
    """The largest table that the sampled search holds, in its parts and joined."""
    tables = Sizes.of(problem, k).tables(len(problem.sessions))
    return 2 * int(max(tables[0], tables[-1]))


def expected_seconds(problem: Problem, k: int, exact: bool, threads: int) -> float:
    layout, sessions = problem.layout, len(problem.sessions)
    mean_length = max(1.0, float(layout.lengths.mean()))
    rng = np.random.default_rng(0)
    # The longest would fill few lanes in so small a sample, and make every cell look dear.
    usual = np.ones(sessions - sessions // 100)
    probe = problem.sessions.take(draw(usual, int(2 + _PROBE_PAGES / mean_length), rng)[0])
    [seconds_a_cell] = gather([TaskGroup("time-kernel").call(_time_a_cell, probe, problem.measure)])

    sizes = Sizes.of(problem, k)
    sampling = seconds_a_cell * int(sizes.tables(sessions).sum()) * sizes.mean_length**2
    if not (exact or sizes.outweigh_all_pairs(sessions)):
        return float(sampling / threads)
    threads = min(threads, len(layout.blocks))
    start = sampling if sessions > SAMPLED_START else 0  # one task, beside those that align
    seconds = max(start, (start + seconds_a_cell * alignment_cells(layout.lengths)) / threads)
    sweep = SECONDS_A_SWEPT_ENTRY * sessions**2 / threads
    return float(seconds + TYPICAL_ROUNDS * (sweep + SECONDS_A_TASK * round_cost(layout, 0).tasks))


def _time_a_cell(sessions: Ragged, measure: Measure) -> float:
    measure.counts(sessions.slice(0, 32), sessions.slice(0, 64))  # loads the kernels
    start = time.perf_counter()
    measure.counts(sessions, sessions)
    # The clock's own noise must not pass for the cost of a tiny sample's few cells.
    return (time.perf_counter() - start) / max(alignment_cells(sessions.lengths), 10**7)
