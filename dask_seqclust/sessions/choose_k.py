"""Chooses the number of clusters, from one sample's distances.

The silhouette alone will not do: where many sessions are equal it creeps up with every medoid,
and it merges journeys that share most of their pages. So each cluster has a price, and an elbow
in the loss, where there is one, is the least k.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.medoids.swaps import find_medoids
from dask_seqclust.sessions.ragged import Floats, Ragged
from dask_seqclust.sessions.silhouettes import Sample

SAMPLE_SIZE = 1200
LARGEST_K = 50
_LEAST_PRICE = 0.002
_SHARP_ELBOW = 3
# A gain under this share of one cluster's loss is noise, however it compares with the next.
_NEGLIGIBLE_GAIN = 0.004


@dataclass(frozen=True)
class KScore:
    """One k on the sample. `score` is the silhouette (outliers count 0) less k prices."""

    k: int
    silhouette: float
    mean_distance: float
    score: float


@dataclass(frozen=True)
class KChoice:
    """The chosen k and why. `sample_size` counts distinct sessions: all, unless `sampled`."""

    k: int
    reason: str
    tried: tuple[KScore, ...]
    sample_size: int
    sampled: bool


def choose_k(distinct: Ragged, weights: NDArray[np.number], measure: Measure, seed: int) -> KChoice:
    """Try every k from 2 to 50, or as far as the sessions allow."""
    sample = Sample.of(distinct, weights, measure, SAMPLE_SIZE, np.random.default_rng(seed))
    extent = len(sample), bool(len(sample) < np.count_nonzero(weights))
    if len(sample) < 2:
        return KChoice(1, "All sessions are equal, so they make one cluster.", (), *extent)

    top = min(LARGEST_K, len(sample), max(2, int(sample.repeats.sum()) // 2))
    losses, silhouettes, loose = _try_each_k(sample, measure, top)
    ks = np.arange(top + 1)
    elbow = _elbow(losses)
    least = elbow or 2
    # At the mean slope the top of the range can only draw level with the bottom.
    price = max(_LEAST_PRICE, (silhouettes[top] - silhouettes[least]) / max(1, top - least))
    scores = (silhouettes - price * ks).round(9)
    allowed = ks >= least
    if elbow:  # beyond it, a cluster that only sweeps up strays flatters the others' silhouettes
        allowed &= loose <= loose[elbow]
    k = int(np.where(allowed, scores, -np.inf).argmax())

    figures = np.column_stack([silhouettes, losses[:-1], scores]).round(6).tolist()
    tried = tuple(KScore(each, *figures[each]) for each in range(2, top + 1))
    return KChoice(k, _explain(k, elbow, price, losses, silhouettes), tried, *extent)


def _try_each_k(sample: Sample, measure: Measure, top: int) -> tuple[Floats, Floats, Floats]:
    """Indexed by k: the mean distance (up to `top + 1`), the silhouette, the loose clusters."""
    losses, silhouettes, loose = np.zeros(top + 2), np.zeros(top + 1), np.zeros(top + 1)
    medoids = np.empty(0, np.int64)
    for k in range(1, min(top + 1, len(sample)) + 1):
        medoids = find_medoids(sample.distances, sample.weights, k, medoids)
        losses[k] = np.average(sample.distances[medoids].min(axis=0), weights=sample.weights)
        if 2 <= k <= top:
            labels = sample.nearest(medoids, measure)
            widths = sample.silhouettes(labels, k)
            silhouettes[k] = np.average(widths, weights=sample.weights)
            loose[k] = np.sum(sample.mean_by_cluster(widths, labels, k) < silhouettes[k] / 2)
    return losses, silhouettes, loose


def _elbow(losses: Floats) -> int | None:
    """The k whose last cluster gains the most times what any later one does, if that is sharp."""
    gains = -np.diff(losses[1:])  # of the second cluster, the third, ...
    later = np.maximum.accumulate(gains[::-1])[::-1][1:]
    sharpness = gains[:-1] / (later + _NEGLIGIBLE_GAIN * losses[1])
    return int(sharpness.argmax()) + 2 if sharpness.max() >= _SHARP_ELBOW else None


def _explain(k: int, elbow: int | None, price: float, losses: Floats, silhouettes: Floats) -> str:
    top = len(silhouettes) - 1
    if top == 2:
        return "There are too few different sessions to try more than 2 clusters."
    opening = f"Of 2 to {top} clusters, {k}"
    if k == elbow:
        return (
            f"{opening} is where the gains end: the last of them cuts the mean distance to a "
            f"medoid by {losses[k - 1] - losses[k]:.3f}, and one more would cut it by "
            f"{losses[k] - losses[k + 1]:.3f}."
        )
    if silhouettes[k] == silhouettes[2:].max():
        return f"{opening} give the highest silhouette ({silhouettes[k]:.2f})."
    return (
        f"{opening} give the best silhouette for their number ({silhouettes[k]:.2f}): further "
        f"clusters add under {price:.3f} each"
        f"{', or are loose' if elbow else ', and no number stands out sharply'}."
    )
