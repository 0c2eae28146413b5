"""Shares of sessions, with their intervals."""

import math
from typing import NamedTuple

import numpy as np

from dask_seqclust.sessions.occurrences import Flags
from dask_seqclust.sessions.ragged import Floats, Indices

Z_95 = 1.959964


class Rate(NamedTuple):
    """So many of some sessions, with Wilson's 95% interval. The last three heed any weights."""

    reached: int
    sessions: int
    rate: float
    low: float
    high: float

    @classmethod
    def of(cls, reached: int, sessions: int, rate: float, size: float) -> "Rate":
        """`size` is how many sessions of equal weight would tell as much (Kish's)."""
        centre = (rate * size + Z_95**2 / 2) / (size + Z_95**2)
        half = Z_95 * math.sqrt(max(rate * (1 - rate), 0) * size + Z_95**2 / 4) / (size + Z_95**2)
        return cls(reached, sessions, rate, max(centre - half, 0.0), min(centre + half, 1.0))

    def differs_from(self, other: "Rate") -> bool:
        """By more than chance, by Newcombe's interval for the difference."""
        low, high = sorted((self, other), key=lambda one: one.rate)
        return high.rate - low.rate > math.hypot(high.rate - high.low, low.high - low.rate)


def rates(hits: Flags, groups: Indices | None, count: int, weights: Floats | None) -> list[Rate]:
    """The rate of `hits` in each of `count` groups, or among all."""
    cells = hits.astype(np.int64) if groups is None else 2 * groups + hits

    def sums(values: Floats | None) -> Floats:
        return np.bincount(cells, values, 2 * count).reshape(count, 2).astype(np.float64)

    sessions = sums(None)
    weight, squares = (sessions, sessions) if weights is None else map(sums, (weights, weights**2))
    total = weight.sum(axis=1)
    shares, sizes = (
        weight[:, 1] / (total + (total == 0)),
        total**2 / (squares.sum(1) + (total == 0)),
    )
    counts = sessions.astype(np.int64)
    return list(map(Rate.of, *(x.tolist() for x in (counts[:, 1], counts.sum(1), shares, sizes))))
