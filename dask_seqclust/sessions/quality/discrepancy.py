"""Discrepancy analysis: how much of the differences between sessions a covariate explains.

It is an analysis of variance with distances in the place of squares (Studer, Ritschard, Gabadinho
and Müller, 2011), and gives the figures of TraMineR's `dissassoc`.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from dask_seqclust.sessions.align.counts import Distances
from dask_seqclust.sessions.align.measures import Measure
from dask_seqclust.sessions.collection import Sessions
from dask_seqclust.sessions.quality.figures import plain
from dask_seqclust.sessions.quality.silhouettes import comparable_in_full
from dask_seqclust.sessions.ragged import Floats, Indices
from dask_seqclust.sessions.wording import percent, shorten

PERMUTATIONS, FEWEST_PERMUTATIONS = 999, 199
# Work is counted in the multiplications of a matrix product, of which this is half a second.
_SAMPLE_WORK = 10_000_000_000
_WHOLE_WORK = 10 * _SAMPLE_WORK  # an exact answer is worth more
_WORK_A_SESSION = 500  # in one permutation
_SUMS_AT_ONCE = 2_000_000
_EQUAL = 1e-9  # a permutation that is this near the observed R² reaches it


@dataclass(frozen=True)
class Discrepancy:
    """One covariate's test. Sessions without a value are left out, and None is undefined.

    Attributes
    ----------
    pseudo_f, r2
        If `sampled`, F is the sample's, and R² is cleared of what sampling alone adds to it.
    p_value
        The share of permutations that explain as much, the observed order among them. The
        values are permuted among the sessions, which keep their weights.
    groups, sessions
        How many values and sessions were compared.
    """

    column: str
    pseudo_f: float | None
    r2: float | None
    p_value: float | None
    permutations: int
    groups: int
    sessions: int
    sampled: bool

    def sentence(self) -> str:
        column = shorten(self.column, 40)
        if self.r2 is None:
            return f"By {column}: no test, as it makes no groups that could differ."
        f = "" if self.pseudo_f is None else f"pseudo F {self.pseudo_f:,.2f}, "
        sample = f" of a sample of {self.sessions:,}" * self.sampled
        return (
            f"By {column}: it explains {percent(self.r2)} of the discrepancy ({f}R² {self.r2:.4f}, "
            f"p = {self.p_value:.3f} in {self.permutations} permutations{sample})."
        )


def analyse_discrepancy(
    sessions: Sessions, values: pl.Series, weights: Floats | None, measure: Measure, seed: int
) -> Discrepancy:
    """`values` and `weights` have an entry for each session. Every value is a category."""
    rng, lengths = np.random.default_rng(seed), sessions.distinct.lengths
    codes = values.cast(pl.String).replace("", None).rank("dense").fill_null(0).to_numpy()
    weights = np.ones(len(sessions)) if weights is None else np.asarray(weights, np.float64)
    known = np.flatnonzero((codes > 0) & (weights > 0))

    def affordable_permutations(chosen: Indices, work: int) -> int:
        used = lengths[np.bincount(sessions.rows[chosen], minlength=len(lengths)) > 0]
        groups = int(np.count_nonzero(np.bincount(codes[chosen])))
        each = len(used) ** 2 * groups + _WORK_A_SESSION * len(chosen)
        return work // max(each, 1) if comparable_in_full(used) else 0

    chosen, permutations = known, min(PERMUTATIONS, affordable_permutations(known, _WHOLE_WORK))
    if permutations < FEWEST_PERMUTATIONS:
        size = min(len(known), _SAMPLE_WORK // (PERMUTATIONS * _WORK_A_SESSION))
        chosen, permutations = rng.choice(known, size, replace=False), PERMUTATIONS
        while affordable_permutations(chosen, _SAMPLE_WORK) < PERMUTATIONS:
            chosen = chosen[: len(chosen) * 7 // 8]

    distinct, rows = np.unique(sessions.rows[chosen], return_inverse=True)
    present, groups = np.unique(codes[chosen], return_inverse=True)
    weights, compared = weights[chosen], sessions.distinct.take(distinct)
    extent = len(present), len(chosen), len(chosen) < len(known)
    if (
        not 1 < len(present) < len(chosen)
        or not (distances := measure.distances(compared, compared)).any()
    ):
        return Discrepancy(values.name, None, None, None, 0, *extent)

    squares = _Squares(distances, rows, weights)
    [total], [within] = squares.within(np.zeros_like(groups)[None]), squares.within(groups[None])
    by_chance = 1 - squares.permuted(groups, permutations, rng) / total
    r2, freedom = 1 - within / total, weights.sum() - len(present)
    f = (
        (total - within) / (len(present) - 1) * freedom / within
        if min(within, freedom) > 0
        else np.nan
    )
    p = (1 + np.count_nonzero(by_chance >= r2 - _EQUAL)) / (1 + permutations)
    inflation = by_chance.mean() * (1 - len(chosen) / len(known))
    r2 = max(0.0, (r2 - inflation) / (1 - inflation))
    return Discrepancy(values.name, plain(f), plain(r2), plain(p), permutations, *extent)


class _Squares:
    """Sums of squares within groups. Equal sessions share a row of the matrix."""

    def __init__(self, distances: Distances, rows: Indices, weights: Floats) -> None:
        self.distances, self.rows, self.weights = distances.astype(np.float64), rows, weights

    def within(self, groupings: Indices) -> Floats:
        """One for each row of `groupings`, which has each session's group."""
        size, groups = len(self.distances), int(groupings.max()) + 1
        cells = (grouping * size + self.rows for grouping in groupings)
        members = np.concatenate([np.bincount(at, self.weights, groups * size) for at in cells])
        members = members.reshape(-1, size)
        pairs = np.einsum("ij,ij->i", members @ self.distances, members)
        sums: Floats = (pairs / members.sum(axis=1)).reshape(-1, groups).sum(axis=1) / 2
        return sums

    def permuted(self, groups: Indices, times: int, rng: np.random.Generator) -> Floats:
        each = len(groups) + len(self.distances) * (int(groups.max()) + 1)
        batches = np.array_split(np.arange(times), min(times, times * each // _SUMS_AT_ONCE + 1))
        dealt = (rng.permuted(np.tile(groups, (len(batch), 1)), axis=1) for batch in batches)
        return np.concatenate([self.within(groupings) for groupings in dealt])
