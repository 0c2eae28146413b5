"""Chooses where to cut a tree, from one sample's distances."""

from collections.abc import Sequence

import numpy as np

from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.quality.choose_k import KChoice, KScore
from dask_seqclust.sessions.quality.silhouettes import Partition, Sample
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

_SAMPLE_SIZE = 3000
# Without a price, the silhouette creeps up as long as there are variants to split off.
_PRICE = 0.005


def choose_cut(
    distinct: Ragged,
    weights: Floats,
    measure: Measure,
    seed: int,
    leaves: Indices,
    cuts: Sequence[Indices],
) -> KChoice:
    """`leaves` has each session's leaf, or -1. `cuts` have each leaf's cluster, from k = 2 up."""
    sample = Sample.of(distinct, weights, measure, _SAMPLE_SIZE, np.random.default_rng(seed))
    extent = len(sample), bool(len(sample) < np.count_nonzero(weights))
    if not cuts:
        return KChoice(1, "All are equal, so they make one cluster.", (), *extent)

    def scored(k: int, clusters: Indices) -> KScore:
        cut = Partition(sample, np.append(clusters, -1)[leaves[sample.rows]], k)
        merit = np.average(cut.silhouettes(with_repeats=False), weights=sample.weights)
        figures = cut.mean(cut.silhouettes()), cut.mean_distance(), merit - _PRICE * k
        return KScore(k, *np.round(figures, 6).tolist())

    tried = tuple(scored(k, clusters) for k, clusters in enumerate(cuts, 2))
    k = max(tried, key=lambda one: one.score).k
    reason = (
        f"Of the tree's cuts into 2 to {tried[-1].k} clusters, {k} separate best for their number: "
        f"further ones would add under {_PRICE} each to the score."
    )
    return KChoice(k, reason, tried, *extent)
