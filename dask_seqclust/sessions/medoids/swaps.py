"""Prices every swap of a medoid for a candidate at once, and follows the best to a local optimum.

`prices[-1, x]` is the loss with candidate `x` added to the medoids, and `prices[m, x]` what it
then costs to drop medoid `m`. Both are sums over points, so blocks of points can be priced
apart, and after a swap only the points whose two nearest medoids changed are priced again.
"""

from collections.abc import Iterable
from copy import deepcopy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.counts import Distances
from dask_seqclust.sessions.jit import inner, kernel
from dask_seqclust.sessions.ragged import Floats, Indices

# A swap must gain this share of the loss: more than the error of the sums.
_LEAST_GAIN = 1e-10
_KICKED = 5  # medoids that a kick replaces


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
    distances: Distances,
    weights: NDArray[np.number],
    k: int,
    start: Iterable[int] = (),
    kicks: int = 0,
) -> Indices:
    """`k` columns such that no swap for another lowers the weighted loss over the rows.

    Columns are added greedily to those of `start` (PAM's BUILD); then the best swap is made until
    none is left. Each of the `kicks` then forces a few bad swaps and descends again, which can
    reach a better optimum that no single swap leads to.
    """
    best = _Search.of(distances, np.asarray(weights, np.float64), k, list(start))
    best.descend()
    rng, size = np.random.default_rng(0), min(_KICKED, k, distances.shape[1] - k)
    for _ in range(kicks if k > 1 and size else 0):
        trial = best.copy()
        free = np.setdiff1d(np.arange(distances.shape[1]), best.chosen)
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
    """Medoids among the columns of `distances`, with the prices of all swaps kept up to date."""

    distances: Distances
    weights: Floats
    chosen: list[int]
    to_medoids: Distances
    standing: Standing
    prices: Floats

    @classmethod
    def of(cls, distances: Distances, weights: Floats, k: int, chosen: list[int]) -> "_Search":
        to_medoids = np.full((len(distances), k), np.inf, np.float32)
        to_medoids[:, : len(chosen)] = distances[:, chosen]
        standing, prices = Standing.among(to_medoids), np.zeros((k + 1, distances.shape[1]))
        add_prices(distances, weights, *standing, prices)
        search = cls(distances, weights, chosen, to_medoids, standing, prices)
        while len(chosen) < k:
            added = prices[-1].copy()
            added[chosen] = np.inf
            chosen.append(-1)
            search.put(len(chosen) - 1, int(added.argmin()))
        return search

    @property
    def loss(self) -> float:
        return float(self.prices[-1, self.chosen[0]])  # adding a medoid again changes nothing

    def copy(self) -> "_Search":
        return _Search(self.distances, self.weights, *deepcopy(self[2:]))

    def put(self, medoid: int, column: int) -> None:
        self.chosen[medoid] = column
        state = self.to_medoids, *self.standing, self.prices
        _replace(self.distances, self.weights, medoid, column, *state)

    def descend(self) -> None:
        while True:
            losses = self.prices[:-1] + self.prices[-1]
            losses[:, self.chosen] = np.inf
            medoid, column = divmod(int(losses.argmin()), losses.shape[1])
            if not _is_gain(losses[medoid, column], self.loss):
                return
            self.put(medoid, column)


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
