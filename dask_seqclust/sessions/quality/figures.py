"""How good a clustering is: silhouettes, R², stability, and whether it is more than chance."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.swaps import find_medoids
from dask_seqclust.sessions.cluster.sampling import spread
from dask_seqclust.sessions.quality.silhouettes import (
    STUDY_ALLOWANCE,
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
_COSTLY_LENGTH = 1_000  # beyond it, the least sample takes seconds for each shuffle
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
        State sequences have their spells shuffled, as staying in a state is no sign of clusters.
    sample_size
        The distinct sessions compared: all of them, unless `sampled`.
    held_out_gain, shuffled_gain
        Of a mixture only: how much better the clusters foretell a left-out session's pages and
        steps than the whole site does, in nats each; and the same with the pages shuffled.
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
    held_out_gain: float | None = None
    shuffled_gain: float | None = None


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
    stabilities: Floats | None = None,
    counts: Indices | None = None,
    of_states: bool = False,
) -> Quality:
    """`labels` holds a cluster for each distinct session, or -1; `medoid_rows` one for each.

    `counts` are how often each was seen, if not as often as it weighs: a respondent who stands
    for a thousand people is resampled as one. A method may bring its own `stabilities`.
    """
    rng, k = np.random.default_rng(seed), len(medoid_rows)
    labels = np.asarray(labels, np.int64)
    sampler = Sample.whole_if_affordable if of_states else Sample.of
    sample = sampler(distinct, weights, measure, SAMPLE_SIZE, rng, strata=labels + 1)
    extent = len(sample), bool(len(sample) < np.count_nonzero(weights))
    clusters = Partition(sample, labels[sample.rows], k)
    if np.count_nonzero(clusters.sizes) < 2:
        reason = "There are not two clusters to compare, so no separation can be shown."
        return Quality(None, None, 0.0, None, None, (None,) * k, (None,) * k, True, reason, *extent)

    widths = clusters.silhouettes()
    to_medoids = measure.distances(distinct.take(sample.rows), distinct.take(medoid_rows))
    first, second = np.partition(to_medoids.astype(np.float64), 1)[:, :2].T
    together = Partition(sample, clusters.labels.clip(max=0), 1)
    seen = sample if counts is None else replace(sample, repeats=counts[sample.rows].astype(float))
    if stabilities is None:
        thinned = seen.thin(max(_RECLUSTERED_SIZE, 2 * k), rng)
        stabilities = _stabilities(thinned, labels[thinned.rows], k, regroup, rng)
    shuffles = 1 if distinct.lengths[sample.rows].mean() > _COSTLY_LENGTH else SHUFFLES
    if measure.metric.pairwise:  # a user's matrix has no pages to deal
        shuffles = 0
    dealt = (_shuffled_sample(distinct, seen, measure, of_states, rng) for _ in range(shuffles))
    by_chance = max((_silhouette_afresh(chance, k, regroup) for chance in dealt), default=np.nan)
    weak, reason = _verdict(clusters.mean(widths), by_chance, seen.repeats.sum(), of_states)
    return Quality(
        plain(clusters.mean(widths)),
        plain(clusters.mean(1 - first / second)),
        plain(1 - clusters.discrepancy() / together.discrepancy()),
        plain(clusters.mean(np.nan_to_num(stabilities)[clusters.labels])),
        plain(by_chance),
        tuple(map(plain, clusters.by_cluster(widths))),
        tuple(map(plain, stabilities)),
        weak,
        reason,
        *extent,
    )


def plain(value: float) -> float | None:
    """Without the last digits, which depend on the order of the sums."""
    return None if np.isnan(value) else round(float(value), 9)


def overlaps(labels: Indices, afresh: Indices, weights: Floats, k: int) -> Floats:
    """Each cluster's overlap (Jaccard) with its best match in another clustering."""
    both = np.zeros((k + 1, k + 1))
    np.add.at(both, (labels + 1, afresh + 1), weights)
    either = both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both
    best: Floats = (both / np.where(both > 0, either, 1))[1:, 1:].max(axis=1)
    return best


def shuffled(sessions: Ragged, rng: np.random.Generator) -> Ragged:
    """Deal the pages out again, keeping their frequencies and the sessions' lengths."""
    dealt = Ragged(rng.permutation(sessions.codes), sessions.offsets)
    # If sessions that stay on one page were set aside, so must be those that chance makes.
    if sessions.on_one_page.any() or dealt.on_one_page.all():
        return dealt
    return dealt.take(np.flatnonzero(~dealt.on_one_page))


def _shuffled_spells(sequences: Ragged, rng: np.random.Generator) -> Ragged:
    """Line the spells up in a new order, and cut them into sequences of the same lengths."""
    edges = np.union1d(np.flatnonzero(np.diff(sequences.codes)) + 1, sequences.offsets)
    spells = Ragged(sequences.codes, edges)
    lined_up = spells.take(rng.permutation(len(spells))).codes
    # Half a sequence along, or sequences of one spell each would come back as they were.
    return Ragged(np.roll(lined_up, sequences.lengths[-1] // 2), sequences.offsets)


def _stabilities(
    sample: Sample, labels: Indices, k: int, regroup: Regroup, rng: np.random.Generator
) -> Floats:
    """Each cluster's mean overlap with its best match when a bootstrap is clustered afresh."""
    found = []
    for _ in range(RESAMPLES):
        weights = sample.weights * rng.poisson(sample.repeats) / sample.repeats
        weights = weights if weights.any() else sample.weights
        drawn = np.flatnonzero(weights)
        afresh = regroup(sample, drawn, weights[drawn], min(k, len(drawn)))
        found.append(overlaps(labels, afresh, sample.weights, k))
    return np.where(np.isin(np.arange(k), labels), np.mean(found, axis=0), np.nan)


def _shuffled_sample(
    distinct: Ragged, sample: Sample, measure: Measure, of_states: bool, rng: np.random.Generator
) -> Sample:
    mean_length = np.average(distinct.lengths[sample.rows], weights=sample.weights)
    # Few long sequences reach high silhouettes by chance, so they are allowed more work.
    allowance = STUDY_ALLOWANCE if of_states else 1
    size = min(affordable(_RECLUSTERED_SIZE, mean_length / allowance), int(sample.repeats.sum()))
    sessions = distinct.take(sample.rows[spread(sample.weights, size, rng.random())])
    dealt = (_shuffled_spells if of_states else shuffled)(sessions, rng)
    firsts, places = dealt.distinct()
    counted = dealt.take(firsts), np.bincount(places)
    return Sample.of(*counted, measure, _RECLUSTERED_SIZE, rng, allowance=allowance)


def _silhouette_afresh(sample: Sample, k: int, regroup: Regroup) -> float:
    labels = regroup(sample, np.arange(len(sample)), sample.weights, min(k, len(sample)))
    clusters = Partition(sample, labels, k)
    return clusters.mean(clusters.silhouettes())


def _verdict(
    silhouette: float, reached: float, sessions: float, of_states: bool
) -> tuple[bool, str]:
    opening = f"The silhouette of {silhouette:.2f} is"
    parts, wholes = ("spells", "sequences") if of_states else ("pages", "sessions")
    chance = f"the {reached:.2f} reached with the {parts} shuffled among the {wholes}"
    by_chance = silhouette < reached + max(_CHANCE_MARGIN, 0.5 / sessions**0.5)
    if silhouette < WEAK_SILHOUETTE:
        also = f", and no real gain on {chance}" if by_chance else ""
        return True, f"{opening} under {WEAK_SILHOUETTE}{also}: the clusters overlap."
    if by_chance:
        return True, f"{opening} no real gain on {chance}: chance would give such clusters."
    also = "" if np.isnan(reached) else f", and above {chance}"
    return False, f"{opening} at least {WEAK_SILHOUETTE}{also}."
