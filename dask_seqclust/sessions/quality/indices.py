"""The quality of partitions for a range of k, by the definitions of WeightedCluster.

They are in the annex of Studer (2013), "WeightedCluster Library Manual". A pair of sessions
weighs the product of their weights, and a session makes a pair with itself.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.quality.choose_k import KChoice, KScore
from dask_seqclust.sessions.quality.figures import SAMPLE_SIZE, plain
from dask_seqclust.sessions.quality.silhouettes import Partition, Sample, ratio
from dask_seqclust.sessions.ragged import Floats, Indices, Ragged

TITLES = {"asw": "ASW", "asw_w": "ASWw", "pbc": "PBC", "hg": "HG", "hc": "HC", "r2": "R²"}


@dataclass(frozen=True)
class KQuality:
    """The indices of one partition, outliers left out. None is undefined.

    Attributes
    ----------
    asw, asw_w
        The average silhouette width. The first takes a weight of 1 for one session, and is
        undefined if a cluster weighs less. The second does not depend on the weights' scale.
    pbc, hg
        How well being in different clusters goes with the distance: the point-biserial
        correlation, and Hubert's gamma.
    hc
        Hubert's C: where the distances within clusters lie between the least possible (0) and
        the greatest (1). Lower is better.
    r2
        The share of the discrepancy that the clusters explain.
    mean_distance
        To the most central session of one's cluster.
    """

    k: int
    asw: float | None
    asw_w: float | None
    pbc: float | None
    hg: float | None
    hc: float | None
    r2: float | None
    mean_distance: float


@dataclass(frozen=True, eq=False)
class KRange:
    """A range of k. `labels` has, for each k, the cluster of each distinct session compared."""

    rows: tuple[KQuality, ...]
    labels: Mapping[int, Indices]
    sample_size: int
    sampled: bool

    @property
    def criterion(self) -> str:
        """ASW, unless the weights are too small for it at some k."""
        fails = any(row.asw is None and row.asw_w is not None for row in self.rows)
        return "asw_w" if fails else "asw"

    @property
    def shown(self) -> dict[str, str]:
        """The indices for tables and plots, with their titles."""
        return {name: TITLES[name] for name in (self.criterion, "pbc", "hg", "hc", "r2")}

    @property
    def k(self) -> int:
        return self.choice().k

    def choice(self) -> KChoice:
        """The best silhouette wins, and of equals the least k."""
        widths = ((row, getattr(row, self.criterion)) for row in self.rows)
        tried = [
            KScore(row.k, asw, row.mean_distance, asw) for row, asw in widths if asw is not None
        ]
        low, high = self.rows[0].k, self.rows[-1].k
        k, reason = low, f"Of {low} to {high} clusters, none can be compared with another."
        if best := max(tried, key=lambda one: one.score, default=None):
            k = best.k
            reason = (
                f"Of {low} to {high} clusters, {k} have the highest average silhouette width "
                f"({TITLES[self.criterion]} {best.score:.3f})."
            )
            reason += " That is the top of the range; more may do better." * (k == high > low)
        return KChoice(k, reason, tuple(tried), self.sample_size, self.sampled)

    def document(self) -> dict[str, Any]:
        extent = {"sample_size": self.sample_size, "sampled": self.sampled}
        return {"best": self.k, "by": self.criterion, **extent, "tried": [*map(asdict, self.rows)]}

    def table(self) -> pl.DataFrame:
        floats = dict.fromkeys(TITLES, pl.Float64)
        return pl.DataFrame([asdict(row) for row in self.rows], schema_overrides=floats)

    def cells(self) -> list[list[str]]:
        """The table as text, under a row of titles."""
        figures = ([getattr(row, name) for name in self.shown] for row in self.rows)
        return [
            ["k", *self.shown.values()],
            *(
                [str(row.k), *("–" if value is None else f"{value:.3f}" for value in values)]
                for row, values in zip(self.rows, figures, strict=True)
            ),
        ]

    def text(self) -> str:
        best = str(self.k)
        lines = [
            "".join(f"{cell:>7}" for cell in row) + "  ←" * (row[0] == best) for row in self.cells()
        ]
        sample = f" From a sample of {self.sample_size:,}." * self.sampled
        return "\n".join([*lines, f"For HC lower is better, for the others higher.{sample}"])


def compare_partitions(
    distinct: Ragged, weights: Floats, labels: Mapping[int, Indices], measure: Measure, seed: int
) -> tuple[tuple[KQuality, ...], int]:
    """The indices of each k, and how many distinct sessions they rest on."""
    rng, finest = np.random.default_rng(seed), labels[max(labels)]
    sample = Sample.whole_if_affordable(distinct, weights, measure, SAMPLE_SIZE, rng, finest + 1)
    pairs = _PairLevels(sample)
    found = tuple(_indices(Partition(sample, labels[k][sample.rows], k), pairs) for k in labels)
    return found, len(sample)


class _PairLevels:
    """The pairs of a sample by their distance, which is ranked once for all partitions."""

    def __init__(self, sample: Sample) -> None:
        self._upper = np.triu(np.ones((len(sample),) * 2, np.bool_))
        levels, self._ranks = np.unique(sample.distances[self._upper], return_inverse=True)
        self.levels: Floats = levels.astype(np.float64)
        masses = np.outer(2 * sample.weights, sample.weights)
        # The sessions that a drawn one stands for are no copies of it.
        np.fill_diagonal(masses, sample.weights * np.minimum(sample.weights, sample.repeats))
        self._masses = masses[self._upper]

    def weighed(self, labels: Indices) -> Floats:
        """At each level, the weight of the pairs within a cluster, and of those between two."""
        kinds = (labels[:, None] != labels).astype(np.uint8)
        kinds[labels < 0] = kinds[:, labels < 0] = 2
        cells = 3 * self._ranks + kinds[self._upper]
        masses = np.bincount(cells, self._masses, 3 * len(self.levels)).astype(np.float64)
        return masses.reshape(-1, 3).T[:2]


def _indices(clusters: Partition, pairs: _PairLevels) -> KQuality:
    spread = round(clusters.mean_distance(), 9)
    if np.count_nonzero(clusters.sizes) < 2:
        return KQuality(clusters.k, None, None, None, None, None, 0.0, spread)
    weights, sizes, labels = clusters.sample.weights, clusters.sizes, clusters.labels
    to_own = clusters.totals[np.arange(len(labels)), labels]

    def width(itself: float) -> float:
        return clusters.mean(clusters.widths(np.nan_to_num(ratio(to_own, sizes[labels] - itself))))

    clustered = weights * (labels >= 0)
    within_squares = clustered @ np.nan_to_num(ratio(to_own, sizes[labels]))
    total_squares = clustered @ clusters.totals.sum(axis=1) / sizes.sum()
    within, between = pairs.weighed(labels)
    with np.errstate(invalid="ignore"):  # where all distances are 0
        figures = (
            width(1) if sizes[sizes > 0].min() >= 1 else np.nan,
            width(0),
            _point_biserial(pairs.levels, within, between),
            _gamma(within, between),
            _c_index(pairs.levels, within, between),
            1 - within_squares / total_squares,
        )
    asw, asw_w, pbc, hg, hc, r2 = map(plain, figures)
    return KQuality(clusters.k, asw, asw_w, pbc, hg, hc, r2, spread)


def _point_biserial(levels: Floats, within: Floats, between: Floats) -> float:
    pairs = within + between
    apart, centred = between.sum() / pairs.sum(), levels - np.average(levels, weights=pairs)
    variances = np.average(centred**2, weights=pairs) * apart * (1 - apart)
    return float(between @ centred / pairs.sum() / np.sqrt(variances))


def _gamma(within: Floats, between: Floats) -> float:
    concordant = between @ (np.cumsum(within) - within)
    discordant = within @ (np.cumsum(between) - between)
    return float((concordant - discordant) / (concordant + discordant))


def _c_index(levels: Floats, within: Floats, between: Floats) -> float:
    def filled(order: slice) -> float:
        """The sum of the distances, if the pairs within were the first in this order."""
        taken = np.minimum(np.cumsum((within + between)[order]), within.sum())
        return float(np.diff(taken, prepend=0) @ levels[order])

    least, greatest = filled(slice(None)), filled(slice(None, None, -1))
    return float((within @ levels - least) / (greatest - least))
