"""Where every session went: to a cluster, among the outliers, or aside for a reason."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.cluster.labelling import Labelling
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.prepare.screening import Screening
from dask_seqclust.sessions.ragged import Floats, Indices


@dataclass(frozen=True, eq=False)
class Placement:
    """`labelling` is of the distinct sessions of `screening.compared`."""

    screening: Screening
    k: int
    labelling: Labelling

    @property
    def sessions(self) -> Sessions:
        return self.screening.sessions

    @cached_property
    def labels(self) -> Indices:
        """The cluster of every session read, or -1."""
        return self.for_every_session(self.labelling.labels, -1)

    @cached_property
    def groups(self) -> Indices:
        """For every session: its cluster, or else k plus its position in `REASONS`."""
        return np.where(self.labels < 0, self.k + self.screening.reasons.astype(int), self.labels)

    @cached_property
    def shares(self) -> Floats:
        """Of the compared sessions' weight: each cluster's, and last the outliers'."""
        weights, labels = self.screening.compared_weights, self.labelling.labels
        return np.bincount(labels % (self.k + 1), weights, self.k + 1) / (weights.sum() or 1)

    @property
    def loss(self) -> float:
        return float((self.labelling.distances * self.screening.compared_weights).sum())

    def for_every_session(self, by_row: NDArray[Any], aside: float) -> NDArray[Any]:
        values = np.full(len(self.sessions), aside, by_row.dtype)
        values[self.screening.is_compared] = by_row[self.screening.compared.rows]
        return values

    def cross(self, codes: NDArray[Any], width: int, weighted: bool = False) -> NDArray[Any]:
        """Compared sessions by cluster and code. The outliers get the last row."""
        counted = self.screening.is_compared & (codes >= 0)
        weights = self.screening.given_weights if weighted else None
        cells = self.groups[counted] * width + codes[counted]
        sums = np.bincount(
            cells, None if weights is None else weights[counted], (self.k + 1) * width
        )
        return sums.reshape(self.k + 1, width)
