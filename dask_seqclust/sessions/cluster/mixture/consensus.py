"""Joins the small groups of many runs into clusters, by the sessions that they share.

The likeliest k groups often halve a large kind of visit and merge two small ones. Runs with many
more groups cut a kind in different places each time, but seldom cross from one kind to another.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dask_seqclust.runtime.jit import kernel
from dask_seqclust.sessions.cluster.mixture.clues import Evidence
from dask_seqclust.sessions.cluster.mixture.counts import membership
from dask_seqclust.sessions.ragged import Floats, Indices

# Shared clues decide only between groups that share no session.
_WEIGHT_OF_CLUES = 0.02
_ROUNDS = 10
_SMALL_MATRIX = 600


class Consensus(NamedTuple):
    votes: csr_array  # a row for each session, and a column for each group of each run
    axes: Floats  # a row for each group: the spectral embedding of their overlaps

    @classmethod
    def of(cls, evidence: Evidence, groupings: Sequence[Indices], most: int) -> "Consensus":
        """Of each run's group for each session, or -1. It can be cut into `most` clusters."""
        groups = _numbered(groupings)
        placed, count = groups.T >= 0, int(groups.max()) + 1
        starts = np.append(0, placed.sum(axis=1).cumsum())
        votes = csr_array((np.ones(starts[-1]), groups.T[placed], starts), (len(placed), count))
        links = np.zeros((count + 1, count + 1))  # the last of each is for -1
        _count_shared(groups, links)
        links = links[:-1, :-1] + links[:-1, :-1].T
        alike = _likeness(votes.T.tocsr(), evidence)
        links += _WEIGHT_OF_CLUES * max(links.sum(), 1) / alike.sum() * alike
        roots = np.sqrt(links.sum(axis=1))
        values, vectors = _largest_eigenpairs(links / np.outer(roots, roots), most)
        return cls(votes, (vectors * np.maximum(values, 1e-3))[:, ::-1])

    def cut(self, k: int, rows: Indices | slice = slice(None)) -> Indices:
        """For each session, the one of up to `k` clusters that most of its groups are in."""
        axes = self.axes[:, :k]
        weighted = _unit(axes) * self.votes.sum(axis=0)[:, None]

        def joined_by(directions: Callable[[Floats], Floats], centres: Floats) -> Floats:
            for _ in range(_ROUNDS):
                joined: Floats = np.eye(k)[(axes @ directions(centres).T).argmax(axis=1)]
                centres = joined.T @ weighted
            return joined

        # Plain k-means can leave two centres in one cluster; at right angles they must part.
        pivots = axes[_pivots(axes)]
        starts = pivots, joined_by(_at_right_angles, pivots).T @ weighted
        ends = (joined_by(_unit, centres) for centres in starts)
        joined = max(ends, key=lambda end: np.linalg.norm(end.T @ weighted, axis=1).sum().round(6))
        labels: Indices = (self.votes[rows] @ joined).argmax(axis=1)
        return labels


def agreement(groupings: Sequence[Indices], labels: Indices) -> float:
    """The share of the sessions that are in the same cluster as most of their group."""
    clusters = membership(labels, labels.max() + 1)
    overlaps = ((_members(groups).T @ clusters).toarray() for groups in groupings)
    return float(np.mean([both.max(axis=1).sum() / max(both.sum(), 1) for both in overlaps]))


def _numbered(groupings: Sequence[Indices]) -> NDArray[np.int32]:
    """A row for each run, whose groups that have members are numbered on from the last run's."""
    numbered, taken = np.empty((len(groupings), len(groupings[0])), np.int32), 0
    for row, groups in zip(numbered, groupings, strict=True):
        filled = np.cumsum(np.bincount(groups + 1, minlength=2)[1:] > 0)
        row[:], taken = np.append(taken + filled - 1, -1)[groups], taken + filled[-1]
    return numbered


@kernel("shared")
def _count_shared(groups: NDArray[np.int32], shared: Floats) -> None:
    """The sessions that each group shares with each of a later run."""
    for run in range(len(groups)):
        for later in range(run + 1, len(groups)):
            for session in range(groups.shape[1]):
                shared[groups[run, session], groups[later, session]] += 1


def _largest_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """SciPy can find those alone, but takes longer to import than a small matrix does to solve."""
    if len(matrix) <= max(count, _SMALL_MATRIX):
        values, vectors = np.linalg.eigh(matrix)
    else:
        from scipy.linalg import eigh

        values, vectors = eigh(matrix, subset_by_index=(len(matrix) - count, len(matrix) - 1))
    return values[-count:], vectors[:, -count:]


def _members(groups: Indices) -> csr_array:
    return membership(groups, max(groups.max(), 0) + 1)


def _likeness(members: csr_array, evidence: Evidence) -> Floats:
    """How readily a walk goes from one group to another by way of a common clue."""
    totals = evidence.sum(axis=0)
    common = np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals), 1_000)]
    counts = (members @ evidence[:, common]).toarray() / np.sqrt(totals[common])
    alike: Floats = counts @ counts.T
    alike += 1e-6 * alike.mean()  # so that no group is cut off
    return alike


def _pivots(axes: Floats) -> list[int]:
    """A row for each column, each the farthest from the span of those before, as in pivoted QR."""
    rest, pivots = axes.copy(), []
    for _ in range(axes.shape[1]):
        pivots.append(int(np.einsum("ij,ij->i", rest, rest).argmax()))
        direction = _unit(rest[pivots[-1:]])
        rest -= rest @ direction.T * direction
    return pivots


def _at_right_angles(centres: Floats) -> Floats:
    left, _, right = np.linalg.svd(_unit(centres), full_matrices=False)
    nearest: Floats = left @ right
    return nearest


def _unit(rows: Floats) -> Floats:
    units: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return units
