"""Weighted samples of distinct sessions."""

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.ragged import Floats, Indices

Draw = tuple[Indices, Floats]


def draw(weights: NDArray[np.number], size: int, rng: np.random.Generator) -> Draw:
    """Up to `size` ascending positions, with weights that make their sums stand for the whole.

    Heavy sessions are taken for certain, and the others in proportion to weight, at even steps
    through the list. As that is sorted by length and pages, the sample is stratified by both.
    """
    weights = np.asarray(weights, np.float64)
    if np.count_nonzero(weights) <= size:
        rows = np.flatnonzero(weights)
        return rows, weights[rows]
    heaviest = np.sort(np.partition(weights, -size)[-size:])[::-1]
    # The step is the weight that a drawn session stands for, once those above it are set apart.
    steps = (weights.sum() - np.cumsum(heaviest) + heaviest) / np.arange(size, 0, -1)
    step = steps[np.argmax(heaviest <= steps)]
    light = np.flatnonzero((weights > 0) & (weights < step))
    certain = np.flatnonzero(weights >= step)
    drawn = light[at_marks(weights[light], (np.arange(size - len(certain)) + rng.random()) * step)]
    rows = np.union1d(certain, drawn)
    return rows, np.maximum(weights[rows], step)


def spread(weights: NDArray[np.number], size: int, offset: float = 0.5) -> Indices:
    """`size` positions at even steps through the weight, so that a heavy one may repeat."""
    return at_marks(weights, (np.arange(size) + offset) * weights.sum() / size)


def at_marks(weights: NDArray[np.number], marks: Floats) -> Indices:
    """The positions at which the running total of the weights reaches each mark."""
    return np.searchsorted(np.cumsum(weights), marks).clip(max=len(weights) - 1)


def beginnings(size: int, k: int, restarts: int, rng: np.random.Generator) -> list[Indices]:
    """Where searches among `size` sessions start: from nothing, and from random medoids."""
    return [np.empty(0, np.int64), *(rng.choice(size, k, replace=False) for _ in range(restarts))]
