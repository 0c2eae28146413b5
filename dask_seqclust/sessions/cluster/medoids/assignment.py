"""Gives every session its nearest medoid."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.tasks import TaskGroup, gather
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.cluster.medoids.problem import split
from dask_seqclust.sessions.cluster.medoids.swaps import Standing
from dask_seqclust.sessions.matrix.build import beside
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

ASSIGNING = "Assigning"
_PAIRS_AT_ONCE = 4_000_000


class Assignment(NamedTuple):
    """A value for each session. Of medoids that are equally near, the earlier is `nearest`."""

    nearest: NDArray[np.int32]
    distance: Floats
    outlier: NDArray[np.bool_]  # nothing in common with any medoid
    tied: NDArray[np.bool_]  # equally near two medoids, and no outlier

    def labelling(self, clusters: Indices) -> Labelling:
        """`clusters` has each medoid's label."""
        labels = np.where(self.outlier, -1, clusters[self.nearest])
        return Labelling(labels, self.distance, self.tied)


def assign(sessions: Ragged, medoids: Ragged, measure: Measure) -> Assignment:
    with beside(measure):
        group = TaskGroup("assign-sessions")
        tasks = [group.call(_assign, part, medoids, measure) for part in split(sessions, medoids)]
        return _joined(gather(tasks, ASSIGNING))


def _assign(sessions: Ragged, medoids: Ragged, measure: Measure) -> Assignment:
    step, parts = max(1, _PAIRS_AT_ONCE // len(medoids)), []
    for start in range(0, max(len(sessions), 1), step):
        some = sessions.slice(start, start + step)
        table = measure.table(some, medoids)
        nearest, first, second = Standing.among(table.distances())
        distance = measure.precise(first, some.lengths, medoids.lengths[nearest])
        outlier = ~table.counts.any(axis=1) & (first > 0)
        parts.append(Assignment(nearest, distance, outlier, (first == second) & ~outlier))
    return _joined(parts)


def _joined(parts: list[Assignment]) -> Assignment:
    return Assignment(*map(np.concatenate, zip(*parts, strict=True)))
