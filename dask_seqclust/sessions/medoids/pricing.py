"""Prices swaps from counts, a cache-sized tile at a time, and picks the most promising."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.counts import Counts, Distances, row_distances
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.jit import kernel
from dask_seqclust.sessions.medoids.swaps import Standing, price_point
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

TILE = 1024


class Points(NamedTuple):
    """What pricing needs to know of some sessions, given the present medoids."""

    lengths: Distances
    weights: Floats
    standing: Standing

    @classmethod
    def of(cls, sessions: Ragged, weights: Floats, medoids: Ragged, measure: Measure) -> "Points":
        standing = Standing.among(measure.distances(sessions, medoids))
        return cls(sessions.lengths.astype(np.float32), weights, standing)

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
        last = np.partition(self.losses, size - 1, axis=1)[:, size - 1]
        lists = []
        for losses, limit in zip(self.losses, last, strict=True):
            columns = np.flatnonzero(losses <= limit)
            lists.append(columns[np.argsort(losses[columns], kind="stable")[:size]])
        by_best = np.argsort(self.losses.min(axis=1), kind="stable")
        ranked = np.array(lists)[by_best].ravel("F")
        kept = np.sort(ranked[np.sort(np.unique(ranked, return_index=True)[1])[:size]])
        return Offers(self.candidates[kept], self.losses[:, kept])


def price_counts(
    counts: Counts, points: Points, lengths: Indices, measure: Measure, prices: Floats
) -> None:
    """Add to the contiguous `prices` of up to `TILE` candidates, which have these `lengths`.

    `counts` has a row for each point.
    """
    _price_counts(
        *(counts, points.lengths, lengths.astype(np.float32), measure.normalised),
        *(points.weights, *points.standing),
        np.empty(len(lengths), np.float32),
        prices,
    )


@kernel("distances", "prices")
def _price_counts(
    counts: Counts,
    lengths: Distances,
    candidate_lengths: Distances,
    normalised: bool,
    weights: Floats,
    nearest: NDArray[np.int32],
    first: Distances,
    second: Distances,
    distances: Distances,
    prices: Floats,
) -> None:
    for at in range(len(counts)):
        row_distances(counts[at], lengths[at], candidate_lengths, normalised, distances)
        price_point(distances, weights[at], first[at], second[at], prices[-1], prices[nearest[at]])
