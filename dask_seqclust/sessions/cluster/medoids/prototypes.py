"""Medoids by their pages: all that it takes to give any session a cluster."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from dask_seqclust.sessions.align.counts import Distances
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.cluster.medoids.assignment import assign
from dask_seqclust.sessions.collection import Sessions, as_sessions
from dask_seqclust.sessions.ragged import Ragged


@dataclass(frozen=True)
class Prototypes:
    """`medoids` are in the order of their clusters. A tie goes to the first in `tie_order`."""

    medoids: tuple[tuple[str, ...], ...]
    tie_order: tuple[int, ...]
    measure: Measure

    def coded_like(self, sessions: Sessions) -> Ragged:
        """The medoids in the codes of `sessions`. Pages that those lack get the next codes."""
        code_of = {page: code for code, page in enumerate(self._pages(sessions))}
        codes = [code_of[page] for medoid in self.medoids for page in medoid]
        return Ragged.from_lengths(np.array(codes), [len(medoid) for medoid in self.medoids])

    def measure_for(self, sessions: Sessions) -> Measure:
        """The measure between `sessions` and the medoids that `coded_like` gives."""
        self.measure.check(sessions, length=len(self.medoids[0]))
        return self.measure.tied_to(self._pages(sessions))

    def distances(self, sessions: Sessions) -> Distances:
        """From each distinct session to each medoid."""
        return self.measure_for(sessions).distances(sessions.distinct, self.coded_like(sessions))

    def apart(self) -> Distances:
        """From each medoid to each."""
        medoids = as_sessions(self.medoids)
        return self.distances(medoids)[medoids.rows]

    def assign(self, sessions: Sessions) -> Labelling:
        order, measure = np.array(self.tie_order), self.measure_for(sessions)
        found = assign(sessions.distinct, self.coded_like(sessions).take(order), measure)
        return found.labelling(order)

    def _pages(self, sessions: Sessions) -> list[str]:
        return list(dict.fromkeys(chain(sessions.pages, *self.medoids)))
