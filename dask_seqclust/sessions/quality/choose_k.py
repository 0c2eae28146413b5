"""Chooses the number of clusters, from one sample's distances.

The silhouette alone will not do: where many sessions are equal it creeps up with every medoid,
and it merges journeys that share most of their pages. So a session's own repeats do not count
towards its score, each cluster has a price, and an elbow in the loss is the least k.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.medoids.swaps import find_medoids
from dask_seqclust.sessions.quality.silhouettes import WEAK_SILHOUETTE, Partition, Sample
from dask_seqclust.sessions.ragged import Floats, Ragged

SAMPLE_SIZE = 1200
LARGEST_K = 50
# A cluster must be worth more than this much silhouette, and than so many sessions.
_LEAST_PRICE = 0.002
_LEAST_SESSIONS = 2
_SHARP_ELBOW = 2.5
# A gain under this share of one cluster's loss is noise, however it compares with the next.
_NEGLIGIBLE_GAIN = 0.002
_VARIANT_DISTANCE = 0.4  # as a share of the largest


@dataclass(frozen=True)
class KScore:
    """One k on the sample. The best `score` wins; the figures that the method lacks are None."""

    k: int
    silhouette: float | None
    mean_distance: float | None
    score: float
    gain: float | None = None
    agreement: float | None = None


@dataclass(frozen=True)
class KChoice:
    """The chosen k and why. `sample_size` counts distinct sessions: all, unless `sampled`."""

    k: int
    reason: str
    tried: tuple[KScore, ...]
    sample_size: int
    sampled: bool


class _Curves(NamedTuple):
    """Indexed by k. The losses go one further, to show what another cluster would gain."""

    losses: Floats
    silhouettes: Floats
    merits: Floats  # the silhouette without repeats, and with outliers at 0
    loose: Floats  # how many clusters have under half the overall merit


def choose_k(distinct: Ragged, weights: NDArray[np.number], measure: Measure, seed: int) -> KChoice:
    """Try every k from 2 to 50, or as far as the sessions allow."""
    sample = Sample.of(distinct, weights, measure, SAMPLE_SIZE, np.random.default_rng(seed))
    extent = len(sample), bool(len(sample) < np.count_nonzero(weights))
    if len(sample) < 2:
        return KChoice(1, "All sessions are equal, so they make one cluster.", (), *extent)

    sessions = int(sample.repeats.sum())
    top = min(LARGEST_K, len(sample), max(2, sessions // _LEAST_SESSIONS))
    losses, silhouettes, merits, loose = _try_each_k(sample, top)
    elbow = _elbow(losses, sample)
    faint = not elbow and merits.max() < WEAK_SILHOUETTE
    ks, least = np.arange(top + 1), _bend(losses[:-1]) if faint else elbow or 2
    # At the mean slope, the top of the range can only draw level with the bottom.
    slope = (merits[top] - merits[least]) / max(1, top - least)
    price = max(slope, _LEAST_PRICE, _LEAST_SESSIONS / sessions)
    scores = (merits - price * ks).round(9)
    allowed = ks >= least
    if elbow:  # beyond it, a cluster that only sweeps up strays flatters the others
        allowed &= loose <= loose[elbow]
    k = int(np.where(allowed, scores, -np.inf).argmax())

    figures = np.column_stack([silhouettes, losses[:-1], scores]).round(6).tolist()
    tried = tuple(KScore(each, *figures[each]) for each in range(2, top + 1))
    return KChoice(k, _explain(k, least, elbow, price, losses), tried, *extent)


def _try_each_k(sample: Sample, top: int) -> _Curves:
    curves = _Curves(np.zeros(top + 2), *np.zeros((3, top + 1)))
    medoids = np.empty(0, np.int64)
    for k in range(1, min(top + 1, len(sample)) + 1):
        medoids = find_medoids(sample.table, sample.weights, k, medoids)
        curves.losses[k] = np.average(sample.distances[medoids].min(0), weights=sample.weights)
        if 2 <= k <= top:
            clusters = Partition(sample, sample.nearest(medoids), k)
            merits = clusters.silhouettes(with_repeats=False)
            curves.silhouettes[k] = clusters.mean(clusters.silhouettes())
            curves.merits[k] = np.average(merits, weights=sample.weights)
            curves.loose[k] = np.sum(clusters.by_cluster(merits) < curves.merits[k] / 2)
    return curves


def _elbow(losses: Floats, sample: Sample) -> int | None:
    """The k whose last cluster gains the most times what any later one does, if that is sharp."""
    gains = -np.diff(losses[1:])  # of the second cluster, the third, ...
    later = np.maximum.accumulate(gains[::-1])[::-1][1:]
    sharpness = gains[:-1] / (later + _NEGLIGIBLE_GAIN * losses[1])
    if len(gains) == len(sample):
        # Gains must end at a cluster a session: no elbow, if some are one-offs or mere variants.
        nearest = np.partition(sample.distances, 1)[:, 1]
        variants = np.median(nearest) < _VARIANT_DISTANCE * sample.distances.max()
        has_rival = sharpness[:-1].max(initial=0) >= _SHARP_ELBOW
        if sample.repeats.min() < _LEAST_SESSIONS or (variants and has_rival):
            sharpness[-1] = 0
    return int(sharpness.argmax()) + 2 if sharpness.max() >= _SHARP_ELBOW else None


def _bend(losses: Floats) -> int:
    """The last k that gains twice the average. Faint silhouettes would pick 2 or 3 by chance."""
    ks = np.arange(2, len(losses))
    mean_gain = (losses[1] - losses[-1]) / len(ks)
    return int(ks[np.argmin(losses[2:] + 2 * mean_gain * ks)])


def _explain(k: int, least: int, elbow: int | None, price: float, losses: Floats) -> str:
    top = len(losses) - 2
    if top == 2:
        return "There are too few different sessions to try more than 2 clusters."
    opening = f"Of 2 to {top} clusters, {k}"
    if k == elbow:
        return (
            f"{opening} is where the gains end: the last of them cuts the mean distance to a "
            f"medoid by {losses[k - 1] - losses[k]:.3f}, and one more would cut it by "
            f"{losses[k] - losses[k + 1]:.3f}."
        )
    fewer = f"under {least} leave large gains untaken, and " if least > 2 else ""
    return (
        f"{opening} separate the sessions best for their number: {fewer}further ones would "
        f"{'be loose or ' if elbow else ''}add under {price:.3f} each to the score."
        f"{'' if elbow else ' No number stands out sharply.'}"
    )
