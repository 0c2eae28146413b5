"""Distances between sessions: of one pair, or of all."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

import dask.array as da
import numpy as np

from dask_seqclust.runtime import progress
from dask_seqclust.runtime.store import open_store
from dask_seqclust.runtime.tasks import TaskGroup, gather, keep, thread_count
from dask_seqclust.sessions.align.counts import Distances
from dask_seqclust.sessions.align.measures import CostsLike, Measure
from dask_seqclust.sessions.collection import Sessions, SessionsLike, as_sessions
from dask_seqclust.sessions.matrix.assembly import assemble, strip_tasks
from dask_seqclust.sessions.matrix.build import ALIGNING, block_tasks
from dask_seqclust.sessions.matrix.layout import Tiling

PlacedChunk = tuple[tuple[slice, ...], Distances]
_MOST_CHUNKS_AT_ONCE = 8


def distance(
    a: Iterable[Any],
    b: Iterable[Any],
    metric: str = "sabdm",
    *,
    match: float = 2,
    mismatch: float = -1,
    gap: float = -1,
    border: str = "paper",
    costs: CostsLike = "constant",
    indel: float = 1,
    spell_cost: float = 0.5,
) -> float:
    """The distance between two lists of pages. The options are `SessionKMedoids`'s."""
    pair = as_sessions([a, b])
    measure = Measure(metric, match, mismatch, gap, border, costs, indel, spell_cost).learn(pair)
    first, second = (pair.distinct.slice(row, row + 1) for row in pair.rows)
    if len(pair.distinct) == 1:
        return 0.0
    found = measure.distances(first, second)[0]
    return float(measure.precise(found, first.lengths, second.lengths)[0])


def pairwise_distances(
    sessions: SessionsLike,
    metric: str = "sabdm",
    *,
    match: float = 2,
    mismatch: float = -1,
    gap: float = -1,
    border: str = "paper",
    costs: CostsLike = "constant",
    indel: float = 1,
    spell_cost: float = 0.5,
    store: str | None = None,
) -> da.Array:
    """The distance of every pair, as a lazy square float32 array in the order of `sessions`.

    Equal sessions are aligned once. The options are `SessionKMedoids`'s.
    """
    measure = Measure(metric, match, mismatch, gap, border, costs, indel, spell_cost)
    sessions = as_sessions(sessions)
    if not sessions:
        empty: da.Array = da.from_array(np.empty((0, 0), np.float32))
        return empty
    return distance_matrix(sessions, measure.learn(sessions), store)


def distance_matrix(
    sessions: Sessions, measure: Measure, store: str | None, streamed: bool = False
) -> da.Array:
    """If `streamed`, the pairs are aligned now, and chunks then come cheaply one by one."""
    layout = Tiling.of(sessions.distinct.lengths, measure.conversion)
    sent = TaskGroup("send-sessions").hold(sessions.distinct)
    strips = strip_tasks(layout, block_tasks(layout, sent, measure, open_store(store)))
    if streamed:
        strips = keep(strips, ALIGNING)
    return assemble(layout, strips, sessions.rows, int(measure.conversion), streamed)


def chunks_of(matrix: da.Array, title: str) -> Iterator[PlacedChunk]:
    """Each chunk with its rows and columns. They come to the client a few at a time."""
    edges = [np.cumsum([0, *sizes]).tolist() for sizes in matrix.chunks]
    places = product(*([*map(slice, side, side[1:])] for side in edges))
    tasks = matrix.to_delayed(optimize_graph=False).ravel().tolist()
    at_once = min(thread_count(), _MOST_CHUNKS_AT_ONCE)
    with progress.bar(title, len(tasks)) as advance:
        for start in range(0, len(tasks), at_once):
            for chunk in gather(tasks[start : start + at_once]):
                yield next(places), chunk
                advance()
