"""Medoids by their pages: all that it takes to give any session a cluster."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import Sessions, SessionsLike, as_sessions
from dask_seqclust.sessions.medoids.assignment import Assignment, assign
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged


@dataclass(frozen=True, eq=False)
class Labelling:
    """A value for each session. An outlier's label is -1."""

    labels: Indices
    distances: Floats
    tied: NDArray[np.bool_]

    @classmethod
    def of(cls, found: Assignment, clusters: Indices, rows: Indices) -> "Labelling":
        """From distinct sessions to all of them. `clusters` has each medoid's label."""
        labels = np.where(found.outlier, -1, clusters[found.nearest])
        return cls(labels[rows], found.distance[rows], found.tied[rows])


@dataclass(frozen=True)
class Prototypes:
    """`medoids` are in the order of their clusters. A tie goes to the first in `tie_order`."""

    medoids: tuple[tuple[str, ...], ...]
    tie_order: tuple[int, ...]
    measure: Measure

    def coded_like(self, sessions: Sessions) -> Ragged:
        """The medoids in the codes of `sessions`. Pages that those lack get a code of their own."""
        code_of = {page: code for code, page in enumerate(sessions.pages)}
        codes = [code_of.get(page, len(code_of)) for medoid in self.medoids for page in medoid]
        return Ragged.from_lengths(np.array(codes), [len(medoid) for medoid in self.medoids])

    def assign(self, sessions: SessionsLike) -> Labelling:
        sessions, order = as_sessions(sessions), np.array(self.tie_order)
        found = assign(sessions.distinct, self.coded_like(sessions).take(order), self.measure)
        return Labelling.of(found, order, sessions.rows)
