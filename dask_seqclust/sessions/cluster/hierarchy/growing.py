"""Grows the tree of all sessions or of their representatives, from a matrix that Dask computes."""

from dataclasses import dataclass

import numpy as np
import psutil
from dask.utils import format_bytes

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.hierarchy.linkage import Linkage, link, row_starts
from dask_seqclust.sessions.cluster.hierarchy.representatives import (
    Attachment,
    Representatives,
    only_distinct,
)
from dask_seqclust.sessions.cluster.hierarchy.tree import MergeTree
from dask_seqclust.sessions.cluster.medoids.plan import SEARCHES
from dask_seqclust.sessions.cluster.sampling import draw
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.ragged import Floats, Indices

# Their pairs take 1 GB on the client. The limit is fixed, so that every machine gives one result.
WHOLE_TREE_SESSIONS = 16_000
# Every session is aligned with every representative, so large inputs get fewer.
LEAST_REPRESENTATIVES, MOST_REPRESENTATIVES = 1_000, 4_000
_ATTACHING_CELLS = 100_000_000_000
ATTACHING, LINKING = "Finding the nearest representatives", "Growing the tree"


@dataclass(frozen=True, eq=False)
class GrownTree:
    """`representatives` and their `weights` are in the tree's order."""

    tree: MergeTree
    representatives: Representatives
    weights: Floats
    attachment: Attachment


def choose_leaves(sessions: Sessions, weights: Floats, k: int, search: str, seed: int) -> Indices:
    """The distinct sessions to build the tree on. They come as in the input, which breaks ties."""
    if search not in SEARCHES:
        raise InputError(f"unknown search {search!r}; choose from {', '.join(SEARCHES)}")
    rows, lengths = np.flatnonzero(weights), sessions.distinct.lengths
    if search == "sample" or (search == "auto" and len(rows) > WHOLE_TREE_SESSIONS):
        cells_each = max(1.0, lengths.sum() * np.average(lengths, weights=weights))
        size = np.clip(_ATTACHING_CELLS // cells_each, LEAST_REPRESENTATIVES, MOST_REPRESENTATIVES)
        rows, _ = draw(weights, max(int(size), 2 * k), np.random.default_rng(seed))
    return rows[np.argsort(sessions.firsts[rows])]


def matrix_bytes(leaves: int) -> int:
    return 8 * leaves * (leaves - 1) // 2


def grow(
    sessions: Sessions,
    weights: Floats,
    leaves: Indices,
    linkage: Linkage,
    measure: Measure,
    store: str | None,
) -> GrownTree:
    """A leaf weighs as much as all the sessions that are nearest to it."""
    if (needed := matrix_bytes(len(leaves))) > (room := psutil.virtual_memory().available):
        raise InputError(
            f"a tree of {len(leaves):,} distinct sessions takes {format_bytes(needed)} here, "
            f"and {format_bytes(room)} are free; use --search=sample"
        )

    def stand_for(nearest: Indices) -> Floats:
        return np.bincount(nearest + 1, weights, len(leaves) + 1)[1:].astype(np.float64)

    with progress.stage(ATTACHING):
        nearest, tied = Representatives.among(sessions, leaves).nearest(sessions, measure)
    condensed = _condensed(only_distinct(sessions, leaves), measure, store)
    with progress.stage(LINKING):
        tree = link(condensed, stand_for(nearest), linkage)
    # From here ties go by the tree's order, which is that of the stored model.
    ordered = Representatives.among(sessions, leaves[tree.order])
    first, last = np.tile(np.append(np.argsort(tree.order), -1)[nearest], (2, 1))
    first[tied], last[tied] = ordered.attach(only_distinct(sessions, tied), measure)
    return GrownTree(tree, ordered, stand_for(first), Attachment(first, last))


def _condensed(sessions: Sessions, measure: Measure, store: str | None) -> Floats:
    """The upper triangle. It comes a chunk at a time, so the square is never on the client."""
    # dask.array loads slowly.
    from dask_seqclust.sessions.matrix.distances import chunks_of, distance_matrix

    matrix = distance_matrix(sessions, measure, store, streamed=True)
    starts = row_starts(len(sessions))
    condensed = np.empty(starts[-1])
    rows = np.split(condensed, starts[1:-1])
    for (down, across), chunk in chunks_of(matrix, "Gathering distances"):
        left = across.start
        for row, distances in enumerate(chunk, down.start):
            later = distances[max(row + 1 - left, 0) :]
            rows[row][max(left - row - 1, 0) :][: len(later)] = later
    return condensed
