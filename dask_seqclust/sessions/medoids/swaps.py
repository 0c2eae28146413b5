"""Prices every swap of a medoid for a candidate at once, and follows the best to a local optimum.

`prices[-1, x]` is the loss with candidate `x` added to the medoids, and `prices[m, x]` what it
then costs to drop medoid `m`. Both are sums over points, so blocks of points can be priced
apart, and after a swap only the points whose two nearest medoids changed are priced again.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.counts import Distances
from dask_seqclust.sessions.jit import inner, kernel
from dask_seqclust.sessions.ragged import Floats, Indices

# A swap must gain this share of the loss: more than the error of the sums.
_LEAST_GAIN = 1e-10


class Standing(NamedTuple):
    """For each point: its nearest medoid, and the distances to that one and to the next."""

    nearest: NDArray[np.int32]
    first: Distances
    second: Distances

    @classmethod
    def among(cls, to_medoids: Distances) -> "Standing":
        """From a row of distances for each point. The earlier medoid wins a tie."""
        points = len(to_medoids)
        standing = cls(np.empty(points, np.int32), *np.empty((2, points), np.float32))
        _rank_all(to_medoids, *standing)
        return standing

    def slice(self, start: int, stop: int) -> "Standing":
        return Standing(self.nearest[start:stop], self.first[start:stop], self.second[start:stop])


def find_medoids(
    distances: Distances, weights: NDArray[np.number], k: int, start: Iterable[int] = ()
) -> Indices:
    """`k` columns such that no swap for another lowers the weighted loss over the rows.

    Columns are added greedily to those of `start` (PAM's BUILD); then the best swap is made until
    none is left.
    """
    chosen, weights = list(start), np.asarray(weights, np.float64)
    to_medoids = np.full((len(distances), k), np.inf, np.float32)
    to_medoids[:, : len(chosen)] = distances[:, chosen]
    standing = Standing.among(to_medoids)
    prices = np.zeros((k + 1, distances.shape[1]))
    add_prices(distances, weights, *standing, prices)
    while True:
        if len(chosen) < k:
            added = prices[-1].copy()
            added[chosen] = np.inf
            medoid, column = len(chosen), int(added.argmin())
            chosen.append(column)
        else:
            losses = prices[:-1] + prices[-1]
            losses[:, chosen] = np.inf
            medoid, column = divmod(int(losses.argmin()), losses.shape[1])
            loss = prices[-1, chosen[0]]  # adding a medoid again changes nothing
            if not losses[medoid, column] < loss - _LEAST_GAIN * abs(loss) or loss <= 0:
                return np.array(chosen, np.int64)
            chosen[medoid] = column
        _replace(distances, weights, medoid, column, to_medoids, *standing, prices)


@inner
def _rank(to_medoids: Distances) -> tuple[int, np.float32, np.float32]:
    nearest, first, second = 0, np.float32(np.inf), np.float32(np.inf)
    for medoid in range(len(to_medoids)):
        distance = to_medoids[medoid]
        if distance < first:
            nearest, first, second = medoid, distance, first
        elif distance < second:
            second = distance
    return nearest, first, second


@inner
def price_point(
    distances: Distances,
    weight: float,
    first: np.float32,
    second: np.float32,
    added: Floats,
    dropped: Floats,
) -> None:
    for candidate in range(len(distances)):
        distance = distances[candidate]
        with_nearest = np.float64(distance if distance < first else first)
        without = np.float64(distance if distance < second else second)
        added[candidate] += weight * with_nearest
        dropped[candidate] += weight * (without - with_nearest)


@kernel("nearest", "first", "second")
def _rank_all(
    to_medoids: Distances, nearest: NDArray[np.int32], first: Distances, second: Distances
) -> None:
    for point in range(len(to_medoids)):
        nearest[point], first[point], second[point] = _rank(to_medoids[point])


@kernel("prices")
def add_prices(
    distances: Distances,
    weights: Floats,
    nearest: NDArray[np.int32],
    first: Distances,
    second: Distances,
    prices: Floats,
) -> None:
    """Add the part of these points, a row each, to the prices of the candidates, a column each."""
    for at in range(len(distances)):
        price_point(
            distances[at], weights[at], first[at], second[at], prices[-1], prices[nearest[at]]
        )


@kernel("to_medoids", "nearest", "first", "second", "prices")
def _replace(
    distances: Distances,
    weights: Floats,
    medoid: int,
    column: int,
    to_medoids: Distances,
    nearest: NDArray[np.int32],
    first: Distances,
    second: Distances,
    prices: Floats,
) -> None:
    for at in range(len(distances)):
        old, new = to_medoids[at, medoid], distances[at, column]
        to_medoids[at, medoid] = new
        if old > second[at] and new >= second[at]:
            continue
        now = _rank(to_medoids[at])
        if now[0] != nearest[at] or now[1] != first[at] or now[2] != second[at]:
            for weight in (-weights[at], weights[at]):
                dropped = prices[nearest[at]]
                price_point(distances[at], weight, first[at], second[at], prices[-1], dropped)
                nearest[at], first[at], second[at] = now
