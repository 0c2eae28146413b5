"""Prices swaps from counts, a cache-sized tile at a time, and picks the most promising."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import kernel
from dask_seqclust.sessions.align.counts import Counts, Distances, Table, distance_of
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.swaps import Standing
from dask_seqclust.sessions.ragged import Floats, Indices

Changes = NDArray[np.float32]
TILE = 1024
_DEPTH = 3  # times its share of a short list that each medoid offers, as the offers overlap
_ERROR = (TILE + 8) * 2.0**-24  # the most by which a sum over a tile is off, as a share of it


class Points(NamedTuple):
    """What pricing needs to know of some sessions, given the present medoids."""

    lengths: Distances
    weights: Floats
    standing: Standing

    @classmethod
    def of(cls, lengths: Indices, weights: Floats, standing: Standing) -> "Points":
        """Only the weights' proportions count, and these fit single precision."""
        return cls(lengths.astype(np.float32), weights / weights.max(), standing)

    def slice(self, start: int, stop: int) -> "Points":
        part = slice(start, stop)
        return Points(self.lengths[part], self.weights[part], self.standing.slice(start, stop))


class Offers(NamedTuple):
    """Swapping medoid `m` for `candidates[x]` adds about `changes[m, x]` to the loss."""

    candidates: Indices
    changes: Changes

    @classmethod
    def joined(cls, parts: Sequence["Offers"]) -> "Offers":
        return cls(*(np.concatenate(side, axis=-1) for side in zip(*parts, strict=True)))

    def best(self, size: int) -> "Offers":
        """The best replacement for each medoid, then the second best for each, and so on.

        The best overall would mostly be near copies of one another, of which only one is of use.
        """
        if len(self.candidates) <= size:
            return self
        depth = min(size, 1 + _DEPTH * size // len(self.changes))
        by_best = np.argsort(self.changes.min(axis=1), kind="stable")
        in_turn = np.array([_least(self.changes[medoid], depth) for medoid in by_best]).ravel("F")
        # Further down, the lists all repeat the candidates that are best to add.
        ranked = np.append(in_turn, _least(self.changes.min(axis=0), size))
        kept = np.sort(ranked[np.sort(np.unique(ranked, return_index=True)[1])[:size]])
        return Offers(self.candidates[kept], self.changes.take(kept, axis=1))


def _least(values: Changes, count: int) -> Indices:
    """The positions of the `count` least, in order. The earlier wins a tie."""
    among = np.flatnonzero(values <= np.partition(values, count - 1)[count - 1])
    return among[np.argsort(values[among], kind="stable")[:count]]


def changes_of(prices: Floats) -> Changes:
    return np.asarray(prices[:-1] + prices[-1], np.float32)


def might_gain(prices: Floats) -> bool:
    """False only if no swap lowers the loss, whichever way the sums were rounded."""
    return bool(np.any(prices[:-1] * (1 - _ERROR) + prices[-1] * (1 + _ERROR) <= 0))


def price_counts(
    counts: Counts, points: Points, lengths: Indices, measure: Measure, prices: Floats
) -> None:
    """Add to the `prices` of up to `TILE` candidates, which have these `lengths`.

    `counts` has a row for each point. `prices[-1, x]` is the change in loss from adding
    candidate `x`, and `prices[m, x]` that from then dropping medoid `m`.
    """
    table = Table.of(counts, points.lengths, lengths, measure.conversion)
    _price_counts(table, points, np.zeros(prices.shape, np.float32), prices)


@kernel("sums", "prices")
def _price_counts(table: Table, points: Points, sums: NDArray[np.float32], prices: Floats) -> None:
    """Single precision is twice as fast. `sums` is emptied often enough to stay within `_ERROR`."""
    counts, lengths, candidate_lengths, conversion = table
    _, weights, (nearest, first, second) = points
    for top in range(0, len(counts), TILE):
        for at in range(top, min(top + TILE, len(counts))):
            row, added, dropped = counts[at], sums[-1], sums[nearest[at]]
            length, weight, near, far = lengths[at], np.float32(weights[at]), first[at], second[at]
            for column in range(len(row)):
                distance = distance_of(row[column], length, candidate_lengths[column], conversion)
                with_nearest = distance if distance < near else near
                without = distance if distance < far else far
                added[column] += weight * (with_nearest - near)
                dropped[column] += weight * (without - with_nearest)
        for medoid in range(len(sums)):
            for column in range(sums.shape[1]):
                prices[medoid, column] += sums[medoid, column]
                sums[medoid, column] = 0
