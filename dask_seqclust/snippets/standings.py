"""Methods side by side: their means over the same queries, with intervals."""

from dataclasses import asdict, dataclass
from functools import cached_property
from math import inf
from typing import Any

import polars as pl

from dask_seqclust.snippets.batch.outcomes import Outcome
from dask_seqclust.snippets.batch.tally import FAILURES_NAMED, BatchTally
from dask_seqclust.snippets.scores import BASELINES

QUALITY = ("ari", "precision", "recall", "f", "coverage")
COLUMNS = pl.Schema(
    {
        "method": pl.String,
        "query": pl.String,
        **dict.fromkeys(QUALITY, pl.Float64),
        "clusters": pl.Int64,
        "seconds": pl.Float64,
        "nodes": pl.Int64,
        "branches": pl.Int64,
    }
)
MEASURES = COLUMNS.names()[2:]
_RANGES = {name: (-(name == "ari"), 1 if name in QUALITY else inf) for name in MEASURES}
_QUALITY_HEADINGS = ["ARI", "95% interval", "Precision", "Recall", "F", "Coverage"]
HEADINGS = ["Method", *_QUALITY_HEADINGS, "Clusters", "ms", "Nodes", "Branches"]


@dataclass(frozen=True)
class Estimate:
    """A mean over queries, with Student's 95% interval where there are two or more."""

    mean: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, values: pl.Series, least: float, most: float) -> "Estimate | None":
        """The interval ends where the measure does."""
        from scipy.special import stdtrit

        known = values.drop_nulls().to_numpy()
        if len(known) < 2:
            return cls(float(known[0]), None, None) if len(known) else None
        mean = float(known.mean())
        reach = float(stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / len(known) ** 0.5)
        return cls(mean, max(mean - reach, least), min(mean + reach, most))


@dataclass(frozen=True)
class MethodScores:
    """A method over all queries. `against_best` is its ARI less the best's, query by query."""

    method: str
    estimates: dict[str, Estimate | None]
    against_best: Estimate | None


@dataclass(frozen=True)
class Evaluation:
    """`outcomes` has each method's outcomes, in the order of the queries."""

    outcomes: dict[str, list[Outcome]]
    tally: BatchTally

    @cached_property
    def failures(self) -> list[Outcome]:
        methods = (found for method, found in self.outcomes.items() if method not in BASELINES)
        return [one for found in methods for one in found if one.error]

    @cached_property
    def left_out(self) -> set[str]:
        """The queries that no mean counts, since a method failed on them.

        A method that failed on all has no means, and takes no query from the others.
        """
        working = {one.method for found in self.outcomes.values() for one in found if not one.error}
        return {one.query for one in self.failures if one.method in working}

    @cached_property
    def _rows(self) -> pl.DataFrame:
        outcomes = (one for found in self.outcomes.values() for one in found)
        rows = [{**vars(one), **vars(one.scores)} for one in outcomes]
        return pl.DataFrame(rows, schema=COLUMNS).fill_nan(None)

    @property
    def scores(self) -> pl.DataFrame:
        """A row a method and query, as in `scores.csv`."""
        return self._rows.filter(~pl.col("method").is_in(list(BASELINES)))

    @cached_property
    def standings(self) -> list[MethodScores]:
        """The methods from the highest mean ARI down, and then the baselines."""
        is_left_out = pl.col("query").is_in(list(self.left_out))
        compared = self._rows.with_columns(pl.when(~is_left_out).then(pl.col(MEASURES)))
        tables = compared.partition_by("method")
        tables.sort(key=lambda rows: (rows["method"][0] in BASELINES, -_mean_ari(rows)))
        return [
            MethodScores(
                rows["method"][0],
                {measure: Estimate.of(rows[measure], *_RANGES[measure]) for measure in MEASURES},
                Estimate.of(rows["ari"] - tables[0]["ari"], -2, 2) if place else None,
            )
            for place, rows in enumerate(tables)
        ]

    def summary(self) -> dict[str, Any]:
        entries = {one.method: _entry(one) for one in self.standings}
        return {
            "format": "seqclust-evaluation-1",
            "queries": self.tally.queries,
            "compared": self.tally.queries - len(self.left_out),
            "results": self.tally.results,
            "labelled": self.tally.labelled,
            "methods": {name: entry for name, entry in entries.items() if name not in BASELINES},
            "baselines": {name: entries[name] for name in BASELINES},
            "failed": [
                {"query": one.query, "method": one.method, "error": one.error}
                for one in self.failures
            ],
        }

    def describe(self) -> str:
        rows = [HEADINGS, *map(table_row, self.standings)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            for name, *cells in rows
        ]
        # The batch names the failures of its own methods.
        theirs = [one for one in self.failures if one.method not in self.tally.methods]
        named = [f'{one.method} failed on "{one.query}"' for one in theirs[:FAILURES_NAMED]]
        return "\n".join(filter(None, [*lines, self.describe_left_out(), "; ".join(named)]))

    def describe_left_out(self) -> str:
        compared = f"{self.tally.queries - len(self.left_out):,} of {self.tally.queries:,}"
        note = f"All means are over the {compared} queries on which no method failed."
        return note if self.left_out else ""


def table_row(standing: MethodScores) -> list[str]:
    """The cells that the terminal and the report show for a method."""

    def cell(measure: str, style: str = ".3f", scale: int = 1) -> str:
        estimate = standing.estimates[measure]
        return "" if estimate is None else format(estimate.mean * scale, style)

    ari, *others = map(cell, QUALITY)
    costs = cell("seconds", ",.1f", 1000), cell("nodes", ",.0f"), cell("branches", ",.0f")
    spread = interval(standing.estimates["ari"])
    return [standing.method, ari, spread, *others, cell("clusters", ".1f"), *costs]


def interval(estimate: Estimate | None) -> str:
    if estimate is None or estimate.low is None:
        return ""
    return f"{estimate.low:.3f} to {estimate.high:.3f}"


def _mean_ari(rows: pl.DataFrame) -> float:
    return float(rows.select(pl.col("ari").mean().fill_null(-1)).item())


def _entry(standing: MethodScores) -> dict[str, Any]:
    known = {name: estimate for name, estimate in standing.estimates.items() if estimate}
    return {
        **{name: known[name].mean if name in known else None for name in MEASURES},
        "intervals": {name: [estimate.low, estimate.high] for name, estimate in known.items()},
        "ari_against_best": standing.against_best and asdict(standing.against_best),
    }
