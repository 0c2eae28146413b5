"""Prices swaps from counts, a cache-sized tile at a time, and picks the most promising."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.counts import Counts
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.medoids.swaps import Standing, add_prices
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

TILE = 512


class Points(NamedTuple):
    """What pricing needs to know of some sessions, given the present medoids."""

    lengths: NDArray[np.int32]
    weights: Floats
    standing: Standing

    @classmethod
    def of(cls, sessions: Ragged, weights: Floats, medoids: Ragged, measure: Measure) -> "Points":
        standing = Standing.among(measure.distances(sessions, medoids))
        return cls(sessions.lengths.astype(np.int32), weights, standing)

    def slice(self, start: int, stop: int) -> "Points":
        part = slice(start, stop)
        return Points(self.lengths[part], self.weights[part], self.standing.slice(start, stop))


class Offers(NamedTuple):
    """`losses[m, x]` is the loss after swapping medoid `m` for `candidates[x]`."""

    candidates: Indices
    losses: Floats

    @classmethod
    def from_prices(cls, candidates: Indices, prices: Floats) -> "Offers":
        return cls(candidates, prices[:-1] + prices[-1])

    @classmethod
    def joined(cls, parts: list["Offers"]) -> "Offers":
        return cls(*(np.concatenate(side, axis=-1) for side in zip(*parts, strict=True)))

    def best(self, size: int) -> "Offers":
        """The best replacement for each medoid, then the second best for each, and so on.

        The best overall would mostly be near copies of one another, of which only one is of use.
        """
        if len(self.candidates) <= size:
            return self
        # Leaving out what ties with the last place would make the result depend on the parts.
        last = np.partition(self.losses, size - 1, axis=1)[:, size - 1 : size]
        medoids, columns = np.nonzero(self.losses <= last)
        losses = self.losses[medoids, columns]
        by_medoid = np.lexsort((losses, medoids))
        ranks = np.arange(len(medoids)) - np.searchsorted(medoids, medoids)
        ranked = columns[by_medoid][np.lexsort((losses[by_medoid], ranks))]
        kept = np.sort(ranked[np.sort(np.unique(ranked, return_index=True)[1])[:size]])
        return Offers(self.candidates[kept], self.losses[:, kept])


def price_tile(
    counts: Counts, points: Points, candidate_lengths: Indices, measure: Measure, prices: Floats
) -> None:
    """`counts` has a row for each point, and `prices` is contiguous."""
    distances = measure.from_counts(counts, points.lengths, candidate_lengths)
    add_prices(distances, points.weights, *points.standing, prices)
