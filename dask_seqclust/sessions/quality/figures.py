"""How good a clustering is: silhouettes, R², stability, and whether it is more than chance."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.swaps import find_medoids
from dask_seqclust.sessions.cluster.sampling import spread
from dask_seqclust.sessions.quality.silhouettes import (
    WEAK_SILHOUETTE,
    Partition,
    Sample,
    affordable,
)
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

SAMPLE_SIZE = 3000
RESAMPLES = 10
SHUFFLES = 3
_RECLUSTERED_SIZE = 800
# Sessions with no structure seldom beat their shuffles by more, unless they are few.
_CHANCE_MARGIN = 0.03

# Clusters some sessions of a sample, with their weights, into k. It labels the whole sample.
Regroup = Callable[[Sample, Indices, Floats, int], Indices]


@dataclass(frozen=True)
class Quality:
    """Weighted figures over the clustered sessions, outliers left out. None is undefined.

    Attributes
    ----------
    medoid_silhouette
        The mean of 1 - (distance to the nearest medoid) / (distance to the next).
    r2
        The share of the sessions' discrepancy (their mean distance apart) that clusters explain.
    stability
        The mean overlap (Jaccard) of a session's cluster with its best match after resampling.
    shuffled_silhouette
        The silhouette that as many clusters reach with the pages shuffled among the sessions.
    sample_size
        The distinct sessions compared: all of them, unless `sampled`.
    """

    silhouette: float | None
    medoid_silhouette: float | None
    r2: float | None
    stability: float | None
    shuffled_silhouette: float | None
    cluster_silhouettes: tuple[float | None, ...]
    cluster_stabilities: tuple[float | None, ...]
    weak_structure: bool
    reason: str
    sample_size: int
    sampled: bool


def regroup_by_medoids(sample: Sample, drawn: Indices, weights: Floats, k: int) -> Indices:
    return sample.nearest(drawn[find_medoids(sample.table.among(drawn), weights, k)])


def measure_quality(
    distinct: Ragged,
    weights: NDArray[np.number],
    labels: Indices,
    medoid_rows: Indices,
    measure: Measure,
    seed: int,
    regroup: Regroup = regroup_by_medoids,
) -> Quality:
    """`labels` holds a cluster for each distinct session, or -1; `medoid_rows` one for each."""
    rng, k = np.random.default_rng(seed), len(medoid_rows)
    labels = np.asarray(labels, np.int64)
    sample = Sample.of(distinct, weights, measure, SAMPLE_SIZE, rng, strata=labels + 1)
    extent = len(sample), bool(len(sample) < np.count_nonzero(weights))
    clusters = Partition(sample, labels[sample.rows], k)
    if np.count_nonzero(clusters.sizes) < 2:
        reason = "There are not two clusters to compare, so no separation can be shown."
        return Quality(None, None, 0.0, None, None, (None,) * k, (None,) * k, True, reason, *extent)

    widths = clusters.silhouettes()
    to_medoids = measure.distances(distinct.take(sample.rows), distinct.take(medoid_rows))
    first, second = np.partition(to_medoids.astype(np.float64), 1)[:, :2].T
    together = Partition(sample, clusters.labels.clip(max=0), 1)
    thinned = sample.thin(max(_RECLUSTERED_SIZE, 2 * k), rng)
    stabilities = _stabilities(thinned, labels[thinned.rows], k, regroup, rng)
    shuffled = max(
        _shuffled_silhouette(distinct, sample, k, measure, regroup, rng) for _ in range(SHUFFLES)
    )
    weak, reason = _verdict(clusters.mean(widths), shuffled, sample.repeats.sum())
    return Quality(
        plain(clusters.mean(widths)),
        plain(clusters.mean(1 - first / second)),
        plain(1 - clusters.discrepancy() / together.discrepancy()),
        plain(clusters.mean(np.nan_to_num(stabilities)[clusters.labels])),
        plain(shuffled),
        tuple(map(plain, clusters.by_cluster(widths))),
        tuple(map(plain, stabilities)),
        weak,
        reason,
        *extent,
    )


def plain(value: float) -> float | None:
    """Without the last digits, which depend on the order of the sums."""
    return None if np.isnan(value) else round(float(value), 9)


def _stabilities(
    sample: Sample, labels: Indices, k: int, regroup: Regroup, rng: np.random.Generator
) -> Floats:
    """Each cluster's mean overlap with its best match when a bootstrap is clustered afresh."""
    overlaps = []
    for _ in range(RESAMPLES):
        weights = sample.weights * rng.poisson(sample.repeats) / sample.repeats
        drawn = np.flatnonzero(weights) if weights.any() else np.arange(len(sample))
        afresh = regroup(sample, drawn, weights[drawn], min(k, len(drawn)))
        both = np.zeros((k + 1, k + 1))
        np.add.at(both, (labels + 1, afresh + 1), sample.weights)
        either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
        overlaps.append((both / np.where(both > 0, either, 1))[1:, 1:].max(axis=1))
    return np.where(np.isin(np.arange(k), labels), np.mean(overlaps, axis=0), np.nan)


def _shuffled_silhouette(
    distinct: Ragged,
    sample: Sample,
    k: int,
    measure: Measure,
    regroup: Regroup,
    rng: np.random.Generator,
) -> float:
    """Deal the pages out again, keeping their frequencies and the sessions' lengths."""
    mean_length = np.average(distinct.lengths[sample.rows], weights=sample.weights)
    size = min(affordable(_RECLUSTERED_SIZE, mean_length), int(sample.repeats.sum()))
    sessions = distinct.take(sample.rows[spread(sample.weights, size, rng.random())])
    dealt = Ragged(rng.permutation(sessions.codes), sessions.offsets)
    # If sessions that stay on one page were set aside, so must be those that chance makes.
    if not (sessions.on_one_page.any() or dealt.on_one_page.all()):
        dealt = dealt.take(np.flatnonzero(~dealt.on_one_page))
    firsts, places = dealt.distinct()
    chance = Sample.of(dealt.take(firsts), np.bincount(places), measure, _RECLUSTERED_SIZE, rng)
    labels = regroup(chance, np.arange(len(chance)), chance.weights, min(k, len(chance)))
    clusters = Partition(chance, labels, k)
    return clusters.mean(clusters.silhouettes())


def _verdict(silhouette: float, shuffled: float, sessions: float) -> tuple[bool, str]:
    opening = f"The silhouette of {silhouette:.2f} is"
    chance = f"the {shuffled:.2f} reached with the pages shuffled among the sessions"
    by_chance = silhouette < shuffled + max(_CHANCE_MARGIN, 0.5 / sessions**0.5)
    if silhouette < WEAK_SILHOUETTE:
        also = f", and no real gain on {chance}" if by_chance else ""
        return True, f"{opening} under {WEAK_SILHOUETTE}{also}: the clusters overlap."
    if by_chance:
        return True, f"{opening} no real gain on {chance}: chance would give such clusters."
    return False, f"{opening} at least {WEAK_SILHOUETTE}, and above {chance}."
