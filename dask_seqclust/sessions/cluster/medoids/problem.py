"""What a search for medoids works on, and the step that every search shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from dask.delayed import Delayed

from dask_seqclust.runtime.tasks import TaskGroup, gather, keep, thread_count
from dask_seqclust.sessions.align.counts import Table
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.swaps import Standing, find_medoids
from dask_seqclust.sessions.cluster.sampling import Draw
from dask_seqclust.sessions.matrix.columns import Piece, aligned_pieces, joined, stored_pieces
from dask_seqclust.sessions.matrix.layout import Pair, Tiling, even_cuts
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

SEARCHING = "Searching for medoids"
_CELLS_A_TASK = 100_000_000  # some 10 ms: less is not worth a task


class Optimum(NamedTuple):
    medoids: Indices  # ascending
    loss: float
    standing: Standing


@dataclass(frozen=True, eq=False)
class Problem:
    """Distinct sessions in canonical order, with weights above 0."""

    sessions: Ragged
    weights: Floats
    measure: Measure

    @cached_property
    def layout(self) -> Tiling:
        return Tiling.of(self.sessions.lengths, self.measure.conversion)

    @cached_property
    def shared(self) -> Delayed:
        """The sessions, on the workers."""
        return TaskGroup("send-sessions").share(self.sessions)

    @cached_property
    def strips(self) -> list[Delayed]:
        """The layout's strips, spread over the workers."""
        cut = TaskGroup("cut-strip")
        tasks = [cut.call(Ragged.slice, self.shared, *strip) for strip in self.layout.strips]
        return keep(tasks, wait=False)

    def among(self, rows: Indices, weights: Floats) -> "Problem":
        """Some of the sessions, ascending, with new weights unless they are all."""
        if len(rows) == len(self.sessions):
            return self
        return Problem(self.sessions.take(rows), weights, self.measure)

    def best_among(
        self,
        candidates: Indices,
        k: int,
        starts: list[Indices],
        sample: Draw | None = None,
        kick: bool = False,
        panels: Mapping[Pair, Delayed] | None = None,
    ) -> Optimum:
        """The best optimum that swaps with `candidates` lead to, over a sample or all sessions.

        The candidates are aligned, unless there are `panels` to read their counts from.
        """
        candidates = np.unique(np.concatenate([candidates, *starts]))
        columns = self.sessions.take(candidates)
        points = self.sessions if sample is None else self.sessions.take(sample[0])
        if panels:
            read, edges = TaskGroup("read-candidates"), tuple(self.layout.edges)
            parts = [read.call(stored_pieces, one, edges, candidates) for one in panels.values()]
        else:
            parts = self._aligned(columns, None if sample is None else points)
        task = TaskGroup("swap-medoids").call(
            _swap_to_optimum,
            parts,
            self.measure,
            (points.lengths.astype(np.int32), columns.lengths),
            self.weights if sample is None else sample[1],
            k,
            [np.searchsorted(candidates, start) for start in starts],
            kick,
        )
        best: Optimum = gather([task])[0]
        return best._replace(medoids=candidates[best.medoids])

    def _aligned(self, columns: Ragged, points: Ragged | None) -> list[Delayed]:
        """Tasks that align `columns` with parts of `points`, or of all sessions."""
        parts: Sequence[Delayed | Ragged]
        if points is None:
            parts, tops = self.strips, self.layout.edges
        else:
            cut = split(points, columns)
            parts, tops = cut, [0, *accumulate(map(len, cut))]
        align = TaskGroup("align-candidates")
        return [
            align.call(aligned_pieces, self.measure, part, columns, top)
            for part, top in zip(parts, tops[:-1], strict=True)
        ]


def split(sessions: Ragged, others: Ragged) -> list[Ragged]:
    """`sessions` in parts of equal work, to be aligned with `others`. No result depends on it."""
    tasks = min(thread_count(), len(sessions.codes) * len(others.codes) // _CELLS_A_TASK + 1)
    edges = sorted({0, *even_cuts(sessions.lengths, tasks), max(len(sessions), 1)})
    return [sessions.slice(start, stop) for start, stop in pairwise(edges)]


def _swap_to_optimum(
    parts: list[list[Piece]],
    measure: Measure,
    lengths: tuple[Indices, Indices],
    weights: Floats,
    k: int,
    starts: list[Indices],
    kick: bool,
) -> Optimum:
    table = Table.of(joined(parts, *map(len, lengths)), *lengths, measure.conversion)

    def reached(start: Indices, kick: bool) -> Optimum:
        medoids = np.sort(find_medoids(table, weights, k, start, kick))
        standing = Standing.among(table.columns(medoids).distances())
        return Optimum(medoids, float((weights * standing.first).sum()), standing)

    if len(starts) == 1:
        return reached(starts[0], kick)
    best = min((reached(start, kick=False) for start in starts), key=lambda optimum: optimum.loss)
    return reached(best.medoids, kick) if kick else best
