"""The cost model: the time, tasks and traffic of a search. docs/scaling.md checks it."""

import time
from typing import NamedTuple

import numpy as np

from dask_seqclust.runtime.tasks import TaskGroup, gather
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.assignment import ASSIGNING
from dask_seqclust.sessions.cluster.medoids.exact import SAMPLED_START, short_list_size
from dask_seqclust.sessions.cluster.medoids.problem import SEARCHING, Problem
from dask_seqclust.sessions.cluster.medoids.sampled import Sizes, searched
from dask_seqclust.sessions.cluster.sampling import draw
from dask_seqclust.sessions.matrix.build import ALIGNING, beside
from dask_seqclust.sessions.matrix.layout import Tiling, alignment_cells, storage
from dask_seqclust.sessions.ragged import Ragged

TYPICAL_ROUNDS, _TYPICAL_K = 2, 8
SECONDS_A_CELL = 1e-10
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
    dtype, _ = storage(0, problem.measure.conversion)
    return 2 * int(max(tables[0], tables[-1])) * np.dtype(dtype).itemsize


def expected_seconds(problem: Problem, k: int, exact: bool, threads: int) -> float:
    a_cell = seconds_a_cell(problem.sessions, problem.measure)
    return sum(stage_seconds(problem, k, exact, threads, a_cell).values())


def stage_seconds(
    problem: Problem, k: int, exact: bool, threads: int, a_cell: float = SECONDS_A_CELL
) -> dict[str, float]:
    """What each stage of a search takes, by its title."""
    lengths, k = problem.sessions.lengths, k or _TYPICAL_K
    assigning = a_cell * k * float(lengths.sum()) * float(np.median(lengths)) / threads
    _, part, all_pairs = searched(problem, k, np.random.default_rng(0))
    sampling = a_cell * Sizes.of(part, k).cells(part.sessions.lengths, all_pairs)
    if not exact:
        return {ALIGNING if all_pairs else SEARCHING: sampling / threads, ASSIGNING: assigning}
    layout = problem.layout
    threads = min(threads, len(layout.blocks))
    start = sampling if len(lengths) > SAMPLED_START else 0  # one task, beside those that align
    aligning = max(start, (start + a_cell * alignment_cells(lengths)) / threads)
    sweep = SECONDS_A_SWEPT_ENTRY * len(lengths) ** 2 / threads
    rounds = TYPICAL_ROUNDS * (sweep + SECONDS_A_TASK * round_cost(layout, 0).tasks)
    return {ALIGNING: aligning, SEARCHING: rounds, ASSIGNING: assigning}


def seconds_a_cell(sessions: Ragged, measure: Measure) -> float:
    """Timed on a worker, on a sample of these sessions, which are sorted by length."""
    # The longest would fill few lanes in so small a sample, and make every cell look dear.
    usual = np.ones(len(sessions) - len(sessions) // 100)
    size = int(2 + _PROBE_PAGES / max(1.0, sessions.lengths[: len(usual)].mean()))
    probe = sessions.take(draw(usual, size, np.random.default_rng(0))[0])
    with beside(measure):
        return float(gather([TaskGroup("time-kernel").call(_time_a_cell, probe, measure)])[0])


def _time_a_cell(sessions: Ragged, measure: Measure) -> float:
    measure.counts(sessions, sessions)  # loads the kernels, and which those are depends on the size
    start = time.perf_counter()
    measure.counts(sessions, sessions)
    # The clock's own noise must not pass for the cost of a tiny sample's few cells.
    return (time.perf_counter() - start) / max(alignment_cells(sessions.lengths), 10**7)
