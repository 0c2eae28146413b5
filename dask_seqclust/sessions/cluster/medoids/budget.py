"""Keeps the default search to a budget of cells, however long the sessions are."""

from bisect import bisect

import numpy as np

from dask_seqclust.sessions.align.group import LANES
from dask_seqclust.sessions.cluster.medoids.whole import MOST_SESSIONS
from dask_seqclust.sessions.cluster.sampling import Draw, draw
from dask_seqclust.sessions.matrix.layout import alignment_cells
from dask_seqclust.sessions.ragged import Floats, Indices

# Each is some seconds on a laptop. The cells of long sessions take the widest lanes, and cost most.
MOST_SAMPLED_CELLS = 200_000_000_000
_DRAWN_CELLS, _GIANTS_CELLS = 25_000_000_000, 10_000_000_000
_GIANT, _GIANTS_WEIGHT = 1_000, 0.05  # the least pages of one, and the most weight of all


def idle_cells(lengths: Indices) -> int:
    """The cells of empty lanes, when sessions of these ascending lengths are all aligned.

    Each session's last vector is about half full. That counts only among a few very long ones.
    """
    return LANES // 2 * int(lengths[1:] @ lengths[:-1])


def without_giants(lengths: Indices, weights: Floats, k: int) -> Indices:
    """All positions, but for a few sessions that would take longer than the rest: crawlers'."""
    share_above = 1 - np.cumsum(weights) / weights.sum()
    usual = lengths[np.argmax(share_above <= _GIANTS_WEIGHT)]
    kept = max(int(np.searchsorted(lengths, max(_GIANT, 3 * usual), "right")), 2 * k)
    return np.arange(len(lengths))[: kept if idle_cells(lengths[kept:]) > _GIANTS_CELLS else None]


def affordable_draw(lengths: Indices, weights: Floats, k: int, rng: np.random.Generator) -> Draw:
    """The largest sample whose pairs can all be aligned, and at least two sessions a cluster.

    A session's chance falls with its length, and the weight that it then stands for rises.
    """
    seed, prices = rng.integers(2**32), np.maximum(lengths, 1)

    def drawn(size: int) -> Draw:
        rows, shares = draw(weights / prices, size, np.random.default_rng(seed))
        return rows, shares * prices[rows]

    def cells(size: int) -> int:
        some = lengths[drawn(size)[0]]
        return alignment_cells(some) + idle_cells(some)

    sizes = range(2 * k, max(2 * k, MOST_SESSIONS) + 1)
    return drawn(sizes[max(bisect(sizes, _DRAWN_CELLS, key=cells) - 1, 0)])
