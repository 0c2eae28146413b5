"""Prices every swap of a medoid for a candidate at once, and follows the best to a local optimum.

`prices[-1, x]` is the loss with candidate `x` added to the medoids, and `prices[m, x]` what it
then costs to drop medoid `m`. Both are sums over points, so blocks of points can be priced
apart, and after a swap only the points whose two nearest medoids changed are priced again.
"""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.runtime.jit import inner, kernel
from dask_seqclust.sessions.align.counts import Distances, Table, row_distances
from dask_seqclust.sessions.align.vectors import prefetch
from dask_seqclust.sessions.ragged import Floats, Indices

# A swap must gain this share of the loss: more than the error of the sums.
_LEAST_GAIN = 1e-10
_MOST_KICKS, _LEAST_KICKED, _KICKED_IN_ALL = 10, 5, 64  # the last two count medoids
_CACHE_LINE, _PREFETCHED = 64, 1024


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
        _rank_all(to_medoids, standing)
        return standing

    def slice(self, start: int, stop: int) -> "Standing":
        return Standing(self.nearest[start:stop], self.first[start:stop], self.second[start:stop])


def find_medoids(
    table: Table, weights: NDArray[Any], k: int, start: Iterable[int] = (), kick: bool = False
) -> Indices:
    """`k` columns such that no swap for another lowers the weighted loss over the rows.

    Columns are added greedily to those of `start` (PAM's BUILD); then the best swap is made until
    none is left. To `kick` is then to replace some medoids at random and descend again, a few
    times, which can reach a better optimum that no single swap leads to.
    """
    best = _Search.of(table, np.asarray(weights, np.float64), k, list(start))
    best.descend()
    rng, columns = np.random.default_rng(0), np.arange(table.counts.shape[1])
    size = min(max(_LEAST_KICKED, k // 4), k, len(columns) - k)
    for _ in range(min(_MOST_KICKS, _KICKED_IN_ALL // size) if kick and k > 1 and size else 0):
        trial = best.copy()
        free = np.setdiff1d(columns, best.chosen)
        for medoid, column in zip(
            *(rng.choice(n, size, replace=False) for n in (k, free)), strict=True
        ):
            trial.put(int(medoid), int(column))
        trial.descend()
        if _is_gain(trial.loss, best.loss):
            best = trial
    return np.array(best.chosen, np.int64)


def _is_gain(new_loss: float, loss: float) -> bool:
    return loss > 0 and new_loss < loss * (1 - _LEAST_GAIN)


class _Search(NamedTuple):
    """Medoids among the table's columns, with the prices of all swaps kept up to date."""

    table: Table
    weights: Floats
    chosen: list[int]
    to_medoids: Distances
    standing: Standing
    prices: Floats

    @classmethod
    def of(cls, table: Table, weights: Floats, k: int, chosen: list[int]) -> "_Search":
        points, candidates = table.counts.shape
        to_medoids = np.full((points, k), np.inf, np.float32)
        to_medoids[:, : len(chosen)] = table.columns(chosen).distances()
        # A point with both its medoids at distance 0 has no part in any price.
        unpriced = Standing(np.zeros(points, np.int32), *np.zeros((2, points), np.float32))
        search = cls(table, weights, chosen, to_medoids, unpriced, np.zeros((k + 1, candidates)))
        search.update(np.arange(points))
        while len(chosen) < k:
            added = search.prices[-1].copy()
            added[chosen] = np.inf
            chosen.append(-1)
            search.put(len(chosen) - 1, int(added.argmin()))
        return search

    @property
    def loss(self) -> float:
        return float(self.prices[-1, self.chosen[0]])  # adding a medoid again changes nothing

    def copy(self) -> "_Search":
        return _Search(self.table, self.weights, *deepcopy(self[2:]))

    def put(self, medoid: int, column: int) -> None:
        self.chosen[medoid] = column
        old, new = self.to_medoids[:, medoid].copy(), self.table.columns([column]).distances()[:, 0]
        self.to_medoids[:, medoid] = new
        self.update(np.flatnonzero((np.minimum(old, new) <= self.standing.second) & (old != new)))

    def update(self, points: Indices) -> None:
        row = np.empty(self.prices.shape[1], np.float32)
        rerank(self.table, self.weights, points, self.to_medoids, self.standing, self.prices, row)

    def descend(self) -> None:
        while True:
            losses = self.prices[:-1].min(axis=0) + self.prices[-1]
            losses[self.chosen] = np.inf
            column = int(losses.argmin())
            if not _is_gain(losses[column], self.loss):
                return
            self.put(int(self.prices[:-1, column].argmin()), column)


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
def _reprice(
    distances: Distances, weight: float, old: np.float32, new: np.float32, prices: Floats
) -> None:
    """A point's fallback moves from `old` to `new`; a nearer candidate is still taken instead."""
    for candidate in range(len(distances) if old != new else 0):
        distance = distances[candidate]
        before, after = distance if distance < old else old, distance if distance < new else new
        prices[candidate] += weight * (np.float64(after) - np.float64(before))


@kernel("standing")
def _rank_all(to_medoids: Distances, standing: Standing) -> None:
    for at in range(len(to_medoids)):
        standing.nearest[at], standing.first[at], standing.second[at] = _rank(to_medoids[at])


@kernel("standing", "prices", "row")
def rerank(
    table: Table,
    weights: Floats,
    points: Indices,
    to_medoids: Distances,
    standing: Standing,
    prices: Floats,
    row: Distances,
) -> None:
    """Bring the standing of `points`, and their part in the prices, into line with `to_medoids`."""
    nearest, first, second = standing
    for place, at in enumerate(points):
        coming = points[min(place + 2, len(points) - 1)]  # waiting for it would take half the time
        prefetch(to_medoids[coming], 0)
        for column in range(0, min(len(row), _PREFETCHED), _CACHE_LINE):
            prefetch(table.counts[coming], column)
        weight, now = weights[at], _rank(to_medoids[at])
        same_nearest = now[0] == nearest[at] and now[1] == first[at]
        if same_nearest and now[2] == second[at]:
            continue
        row_distances(table, at, row)
        if same_nearest:
            _reprice(row, weight, second[at], now[2], prices[now[0]])
        else:
            _reprice(row, weight, first[at], now[1], prices[-1])
            _reprice(row, weight, second[at], first[at], prices[nearest[at]])
            _reprice(row, weight, now[1], now[2], prices[now[0]])
        nearest[at], first[at], second[at] = now
