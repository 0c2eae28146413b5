"""What a search for medoids works on, and the step that every search shares."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from dask.delayed import Delayed

from dask_seqclust.runtime.tasks import TaskGroup, gather, thread_count
from dask_seqclust.sessions.align.counts import Counts
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.matrix.layout import Layout
from dask_seqclust.sessions.medoids.sampling import Sample
from dask_seqclust.sessions.medoids.swaps import find_medoids
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

_CELLS_A_TASK = 100_000_000  # some 10 ms: less is not worth a task


@dataclass(frozen=True, eq=False)
class Problem:
    """Distinct sessions in canonical order, with weights above 0."""

    sessions: Ragged
    weights: Floats
    measure: Measure

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.sessions.lengths)

    @cached_property
    def strips(self) -> list[Delayed]:
        """The layout's strips, on the workers."""
        send = TaskGroup("send-sessions")
        return [send.share(self.sessions.slice(*strip)) for strip in self.layout.strips]

    def best_among(
        self,
        candidates: Indices,
        k: int,
        starts: list[Indices],
        sample: Sample | None = None,
        kicks: int = 0,
    ) -> tuple[Indices, float]:
        """Swap each of `starts` with `candidates` to an optimum, over a sample or all sessions.

        Returns the best medoids, ascending, and their loss.
        """
        candidates = np.unique(np.concatenate([candidates, *starts]))
        columns = self.sessions.take(candidates)
        points = self.sessions if sample is None else self.sessions.take(sample[0])
        parts = self.strips if sample is None else split(points, columns)
        align = TaskGroup("align-candidates")
        task = TaskGroup("swap-medoids").call(
            _swap_to_optimum,
            [align.call(Measure.counts, self.measure, part, columns) for part in parts],
            self.measure,
            (points.lengths.astype(np.int32), columns.lengths),
            self.weights if sample is None else sample[1],
            k,
            [np.searchsorted(candidates, start) for start in starts],
            kicks,
        )
        [(chosen, loss)] = gather([task])
        return np.sort(candidates[chosen]), loss


def split(sessions: Ragged, others: Ragged) -> list[Ragged]:
    """`sessions` in parts of equal work, to be aligned with `others`. No result depends on it."""
    tasks = min(thread_count(), len(sessions.codes) * len(others.codes) // _CELLS_A_TASK + 1)
    even = np.linspace(0, len(sessions.codes), tasks + 1)[1:-1]
    edges = sorted({0, *np.searchsorted(sessions.offsets, even).tolist(), max(len(sessions), 1)})
    return [sessions.slice(start, stop) for start, stop in pairwise(edges)]


def _swap_to_optimum(
    parts: list[Counts],
    measure: Measure,
    lengths: tuple[Indices, Indices],
    weights: Floats,
    k: int,
    starts: list[Indices],
    kicks: int,
) -> tuple[Indices, float]:
    distances, top = np.empty([len(side) for side in lengths], np.float32), 0
    for counts in parts:
        rows = slice(top, top := top + len(counts))
        measure.from_counts(counts, lengths[0][rows], lengths[1], out=distances[rows])
    ends = [find_medoids(distances, weights, k, start, kicks) for start in starts]
    losses = [float((weights * distances.take(end, axis=1).min(axis=1)).sum()) for end in ends]
    return ends[int(np.argmin(losses))], min(losses)
