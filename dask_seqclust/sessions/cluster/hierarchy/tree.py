"""A tree of merges: its cuts, and its top for drawing."""

from dataclasses import dataclass

import numpy as np

from dask_seqclust.sessions.ragged import Floats, Indices

DRAWN_BRANCHES = 40


@dataclass(frozen=True)
class Dendrogram:
    """The top of a tree, as branches from left to right.

    Attributes
    ----------
    shares, clusters
        For each branch: its share of the weight, and the cluster that it lies in.
    seams, heights
        For each merge, from the lowest: the first branch of its right side, and its height.
    """

    shares: tuple[float, ...]
    clusters: tuple[int, ...]
    seams: tuple[int, ...]
    heights: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class MergeTree:
    """In `order`, every cluster of points is one stretch, so a merge joins two neighbours.

    `seams` has the place in that order where each merge's sides meet, from the lowest merge.
    """

    order: Indices
    seams: Indices
    heights: Floats

    def stretches(self, k: int) -> Indices:
        """For each place in `order`, which of `k` clusters it is in, from the left."""
        return np.searchsorted(np.sort(self._top_seams(k)), np.arange(len(self.order)), "right")

    def cut(self, k: int) -> Indices:
        """The same for each point."""
        return self.stretches(k)[np.argsort(self.order)]

    def top(self, weights: Floats, clusters: Indices) -> Dendrogram:
        """`weights` and `clusters` are those of the places in `order`."""
        branches = min(max(DRAWN_BRANCHES, int(clusters.max()) + 1), len(self.order))
        seams = self._top_seams(branches)
        firsts = np.sort(np.append(seams, 0))
        return Dendrogram(
            tuple((np.add.reduceat(weights, firsts) / weights.sum()).tolist()),
            tuple(clusters[firsts].tolist()),
            tuple(np.searchsorted(firsts, seams).tolist()),
            tuple(self.heights[len(self.heights) - len(seams) :].tolist()),
        )

    def _top_seams(self, k: int) -> Indices:
        return self.seams[len(self.order) - k :]
