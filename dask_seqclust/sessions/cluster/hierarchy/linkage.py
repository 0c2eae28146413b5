"""Grows a tree over weighted points, by merging the two nearest clusters again and again.

SciPy's `linkage` does not serve. It takes no weights, and it breaks ties in another order than
R's `hclust`, which on short sequences changes the clusters wholesale.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dask_seqclust.sessions.cluster.hierarchy.tree import MergeTree
from dask_seqclust.sessions.ragged import Floats, Indices


class Linkage(NamedTuple):
    """How far apart clusters are: their *gap*. A point of weight 2 acts as two equal points."""

    # From one point's distances to others, its weight, and theirs.
    first_gaps: Callable[[Floats, float, Floats], Floats]
    # From the gaps to two clusters, the gap between them, their weights, and the others' weights.
    merged_gaps: Callable[[Floats, Floats, float, float, float, Floats], Floats]
    height: Callable[[Floats], Floats]


def _ward_first(distances: Floats, weight: float, others: Floats) -> Floats:
    return distances**2 * (2 * weight * others / (weight + others))


def _ward_merged(
    to_a: Floats, to_b: Floats, gap: float, a: float, b: float, others: Floats
) -> Floats:
    return ((a + others) * to_a + (b + others) * to_b - others * gap) / (a + b + others)


def _average_merged(to_a: Floats, to_b: Floats, _: float, a: float, b: float, __: Floats) -> Floats:
    return (a * to_a + b * to_b) / (a + b)


WARD_LINKAGE = Linkage(_ward_first, _ward_merged, np.sqrt)
AVERAGE_LINKAGE = Linkage(lambda distances, *_: distances, _average_merged, np.asarray)


def row_starts(points: int) -> Indices:
    """Where each row begins in a condensed matrix, which lists the upper triangle; and its end."""
    return np.concatenate([[0], np.cumsum(np.arange(points)[::-1])])


def link(condensed: Floats, weights: Floats, linkage: Linkage) -> MergeTree:
    """Of equally near pairs, the earliest merges first. This uses `condensed` up."""
    gaps, weights, starts = condensed, np.array(weights, np.float64), row_starts(len(weights))
    rows = np.split(gaps, starts[1:-1])
    for point, row in enumerate(rows):
        row[:] = linkage.first_gaps(row, weights[point], weights[point + 1 :])
    # A row's least gap is at or above its floor, and is looked up only when that comes first.
    floors = np.array([row.min(initial=np.inf) for row in rows])
    live, shifts = np.arange(len(rows)), starts[:-1] - np.arange(len(rows)) - 1
    members, absorbed, merged_at = [[point] for point in range(len(rows))], [], []

    def places(point: int, others: Indices) -> Indices:
        before = np.searchsorted(others, point)
        return np.concatenate([shifts[others[:before]] + point, shifts[point] + others[before:]])

    while len(live) > 1:
        a = int(floors.argmin())
        b = a + 1 + int(rows[a].argmin())
        gap = gaps[shifts[a] + b]
        if gap > floors[a]:
            floors[a] = gap
            continue
        live = live[live != b]
        others = live[live != a]
        with_a, with_b = places(a, others), places(b, others)
        gaps[with_a] = merged = linkage.merged_gaps(
            gaps[with_a], gaps[with_b], gap, weights[a], weights[b], weights[others]
        )
        gaps[with_b] = gaps[shifts[a] + b] = floors[b] = np.inf
        earlier = others[: np.searchsorted(others, a)]
        floors[earlier] = np.minimum(floors[earlier], merged[: len(earlier)])
        floors[a] = rows[a].min()
        weights[a] += weights[b]
        members[a] += members[b]
        members[b].clear()
        absorbed.append(b)
        merged_at.append(gap)
    order = np.array(members[0])
    # Rounding must not put a merge below the one before.
    heights = linkage.height(np.maximum.accumulate(np.array(merged_at)))
    return MergeTree(order, np.argsort(order)[absorbed], heights)
