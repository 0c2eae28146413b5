"""A sample of sessions small enough to compare in full, and the silhouettes of its clusters."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.counts import Distances
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.medoids.sampling import draw
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

# The work grows with the square of a sample's pages, so long sessions make a smaller sample.
_PAGES_PER_SESSION = 20
_LEAST_SHARE_OF_SIZE = 0.1
_LONG_SESSION = 200


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct sessions that stand for a larger set, with the distances among them."""

    rows: Indices
    weights: Floats
    repeats: Floats  # how often each really occurs, where `weights` is what it stands for
    distances: Distances

    @classmethod
    def of(
        cls,
        distinct: Ragged,
        weights: NDArray[np.number],
        measure: Measure,
        size: int,
        rng: np.random.Generator,
        strata: Indices | None = None,
    ) -> "Sample":
        """About `size` sessions. Half are spread evenly over `strata`, so that none is missed."""
        weights = np.asarray(weights, np.float64)
        strata = np.zeros(len(weights), np.int64) if strata is None else strata
        rows, stands_for = _draw_by_stratum(weights, strata, size, rng)
        lengths, pages = distinct.lengths, size * _PAGES_PER_SESSION
        if lengths[rows].sum() > pages:
            usual = lengths <= max(_LONG_SESSION, np.quantile(lengths[rows], 0.99, method="lower"))
            size = affordable(size, lengths[rows][usual[rows]].mean())
            rows, stands_for = _draw_by_stratum(weights * usual, strata, size, rng)
        sessions = distinct.take(rows)
        repeats = np.maximum(weights[rows], 1)
        return cls(rows, stands_for, repeats, measure.distances(sessions, sessions))

    def __len__(self) -> int:
        return len(self.rows)

    def thin(self, size: int, rng: np.random.Generator) -> "Sample":
        kept, weights = draw(self.weights, size, rng)
        distances = self.distances[kept].take(kept, axis=1)
        return Sample(self.rows[kept], weights, self.repeats[kept], distances)

    def mean_distances(self, labels: Indices, k: int) -> Floats:
        """From each session to the others of each cluster, or NaN where there is no other."""
        members = (labels[:, None] == np.arange(k)) * self.weights[:, None]
        # A session is not its own neighbour, but each of its repeats is.
        others = members.sum(axis=0) - members / self.repeats[:, None]
        totals = [block @ members for block in np.array_split(self.distances, 16)]
        return np.concatenate(totals) / np.where(others > 0, others, np.nan)

    def silhouettes(self, labels: Indices, k: int) -> Floats:
        """Each session's silhouette: 0 if it is an outlier, alone, or in the only cluster."""
        means = self.mean_distances(labels, k)
        own = labels[:, None] == np.arange(k)
        within = np.where(own, means, 0).sum(axis=1)
        nearest = np.fmin.reduce(np.where(own, np.nan, means), axis=1)
        with np.errstate(invalid="ignore"):
            widths = (nearest - within) / np.maximum(nearest, within)
        return np.where(labels >= 0, np.nan_to_num(widths), 0)

    def mean_by_cluster(self, values: Floats, labels: Indices, k: int) -> Floats:
        """Weighted means, with NaN for a cluster that has no session here."""
        sizes = np.bincount(labels + 1, self.weights, k + 1)[1:]
        totals = np.bincount(labels + 1, self.weights * values, k + 1)[1:]
        return totals / np.where(sizes > 0, sizes, np.nan)

    def nearest(self, medoids: Indices, measure: Measure) -> Indices:
        """Each session's cluster, given the medoids' positions in this sample."""
        to_medoids = self.distances[medoids]
        outlier = measure.normalised & (to_medoids.min(axis=0) >= 1)
        return np.where(outlier, -1, to_medoids.argmin(axis=0))


def affordable(size: int, mean_length: float) -> int:
    """How many sessions of this length to take in place of `size` short ones."""
    share = _PAGES_PER_SESSION / max(mean_length, _PAGES_PER_SESSION)
    return round(size * max(share, _LEAST_SHARE_OF_SIZE))


def _draw_by_stratum(
    weights: Floats, strata: Indices, size: int, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    if np.count_nonzero(weights) <= size:
        return draw(weights, size, rng)
    totals = np.bincount(strata, weights)
    quotas = size * (totals / totals.sum() + 1 / np.count_nonzero(totals)) / 2
    stands_for = np.zeros(len(weights))
    for stratum in np.flatnonzero(totals):
        members = np.flatnonzero(strata == stratum)
        drawn, drawn_weights = draw(weights[members], max(2, round(quotas[stratum])), rng)
        stands_for[members[drawn]] = drawn_weights
    rows = np.flatnonzero(stands_for)
    return rows, stands_for[rows]
