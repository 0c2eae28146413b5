"""A sample of sessions small enough to compare in full, and the silhouettes of its clusters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dask_seqclust.sessions.align.counts import Distances, Table
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.cluster.sampling import draw
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

WEAK_SILHOUETTE = 0.25
STUDY_ALLOWANCE = 4
# The work grows with the square of a sample's pages, so long sessions make a smaller sample.
_PAGES_PER_SESSION = 20
_LEAST_SIZE = 50
# A few sessions far longer than the rest are left out if they hold much of the work.
_LONG_SESSION = 200
_SHARE_FOR_LONG_SESSIONS = 0.05
_WHOLE_SESSIONS, _WHOLE_PAGES = 5_000, 600_000


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct sessions that stand for a larger set, with the distances among them."""

    rows: Indices
    weights: Floats
    repeats: Floats  # how often each really occurs, where `weights` is what it stands for
    table: Table

    @classmethod
    def of(
        cls,
        distinct: Ragged,
        weights: NDArray[np.number],
        measure: Measure,
        size: int,
        rng: np.random.Generator,
        strata: Indices | None = None,
        allowance: int = 1,
    ) -> "Sample":
        """About `size` sessions. Half are spread evenly over `strata`, so that none is missed.

        With an `allowance`, sessions may be so many times as long before fewer are taken.
        """
        weights = np.asarray(weights, np.float64)
        strata = np.zeros(len(weights), np.int64) if strata is None else strata
        rows, stands_for = _draw_by_stratum(weights, strata, size, rng)
        lengths, pages = distinct.lengths, size * _PAGES_PER_SESSION * allowance
        drawn = lengths[rows]
        longest = max(_LONG_SESSION, 3 * np.quantile(drawn, 0.9))
        if drawn.sum() > pages or drawn[drawn > longest].sum() > pages * _SHARE_FOR_LONG_SESSIONS:
            size = affordable(size, drawn[drawn <= longest].mean() / allowance)
            rows, stands_for = _draw_by_stratum(weights * (lengths <= longest), strata, size, rng)
        sessions = distinct.take(rows)
        repeats = np.maximum(weights[rows], 1)
        return cls(rows, stands_for, repeats, measure.table(sessions, sessions))

    @classmethod
    def whole_if_affordable(
        cls,
        distinct: Ragged,
        weights: NDArray[np.number],
        measure: Measure,
        size: int,
        rng: np.random.Generator,
        strata: Indices | None = None,
    ) -> "Sample":
        """For figures that a study reports, and that others will compute again."""
        if not comparable_in_full(distinct.lengths[weights > 0]):
            return cls.of(distinct, weights, measure, size, rng, strata, STUDY_ALLOWANCE)
        rows = np.flatnonzero(weights)
        sessions, own = distinct.take(rows), weights[rows].astype(np.float64)
        return cls(rows, own, np.maximum(own, 1), measure.table(sessions, sessions))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def distances(self) -> Distances:
        return self.table.distances()

    def thin(self, size: int, rng: np.random.Generator) -> "Sample":
        kept, weights = draw(self.weights, size, rng)
        return Sample(self.rows[kept], weights, self.repeats[kept], self.table.among(kept))

    def nearest(self, medoids: Indices) -> Indices:
        """Each session's cluster, given the medoids' positions in this sample."""
        to_medoids = self.distances[medoids]
        outlier = ~self.table.counts[medoids].any(axis=0) & to_medoids.all(axis=0)
        return np.where(outlier, -1, to_medoids.argmin(axis=0))


class Partition:
    """A sample in `k` clusters. An outlier has the label -1, and is nobody's neighbour."""

    def __init__(self, sample: Sample, labels: Indices, k: int) -> None:
        self.sample, self.labels, self.k = sample, labels, k
        self._own = labels[:, None] == np.arange(k)
        self._members = self._own * sample.weights[:, None]
        # In blocks, as the product makes a copy in double precision.
        blocks = np.array_split(sample.distances, 16)
        self.totals: Floats = np.concatenate([block @ self._members for block in blocks])
        self.sizes: Floats = self._members.sum(axis=0)

    def silhouettes(self, with_repeats: bool = True) -> Floats:
        """Each session's silhouette: 0 if it is an outlier, alone, or in the only cluster."""
        return self.widths(self._within(with_repeats))

    def widths(self, within: Floats) -> Floats:
        """The silhouettes that go with these mean distances to one's own cluster."""
        nearest = np.fmin.reduce(np.where(self._own, np.nan, ratio(self.totals, self.sizes)), 1)
        return np.nan_to_num(ratio(nearest - within, np.maximum(nearest, within)))

    def discrepancy(self) -> float:
        """Twice the sum of squares within the clusters, with distances in the place of squares."""
        apart = self.by_cluster(np.nan_to_num(self._within(with_repeats=True)))
        freedom = self.sizes - self.by_cluster(np.minimum(self.sample.weights, 1))
        return float(np.nansum(apart * freedom))

    def mean_distance(self) -> float:
        """To the most central session of one's cluster."""
        least = np.where(self._own, self.totals, np.inf).min(axis=0)[self.sizes > 0]
        return float(least.sum() / self.sizes.sum())

    def by_cluster(self, values: Floats) -> Floats:
        """Weighted means, with NaN for a cluster that has no session here."""
        return ratio(values @ self._members, self.sizes)

    def mean(self, values: Floats) -> float:
        """The weighted mean over the clustered sessions."""
        return float(np.average(values, weights=self.sample.weights * (self.labels >= 0)))

    def _within(self, with_repeats: bool) -> Floats:
        """The mean distance to the others of a session's cluster, or NaN if there are none."""
        itself = self.sample.weights / (self.sample.repeats if with_repeats else 1)
        others = np.where(self.labels >= 0, self.sizes[self.labels] - itself, 0)
        return ratio(self.totals[np.arange(len(others)), self.labels], others)


def ratio(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.nan)


def comparable_in_full(lengths: Indices) -> bool:
    """Whether a study's figures are worth all pairs of these distinct sessions: some seconds."""
    return len(lengths) <= _WHOLE_SESSIONS and int(lengths.sum()) <= _WHOLE_PAGES


def affordable(size: int, mean_length: float) -> int:
    """How many sessions of this length to take in place of `size` short ones."""
    share = _PAGES_PER_SESSION / max(mean_length, _PAGES_PER_SESSION)
    return max(round(size * share), _LEAST_SIZE)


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
