"""Medoids by their pages: all that it takes to give any session a cluster."""

from dataclasses import dataclass

import numpy as np

from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.cluster.medoids.assignment import assign
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Ragged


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

    def assign(self, sessions: Sessions) -> Labelling:
        order = np.array(self.tie_order)
        found = assign(sessions.distinct, self.coded_like(sessions).take(order), self.measure)
        return found.labelling(order)
