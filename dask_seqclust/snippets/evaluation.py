"""Compares methods, other tools' clusters and baselines on labelled queries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.files.sources import find_sources
from dask_seqclust.snippets.batch.outcomes import Outcome, scored
from dask_seqclust.snippets.batch.run import Batch, prepare, run_batch, warn_of_failures
from dask_seqclust.snippets.cluster import DEFAULT_METHOD, METHODS
from dask_seqclust.snippets.read import QuerySource
from dask_seqclust.snippets.read.clusters import read_clusters
from dask_seqclust.snippets.read.four_files import stem
from dask_seqclust.snippets.read.queries import Queries
from dask_seqclust.snippets.results import Settings
from dask_seqclust.snippets.scores import BASELINES

if TYPE_CHECKING:
    import pandas as pd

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
_QUALITY_HEADINGS = ["ARI", "95% interval", "Precision", "Recall", "F", "Coverage"]
HEADINGS = ["Method", *_QUALITY_HEADINGS, "Clusters", "ms", "Nodes", "Branches"]


@dataclass(frozen=True)
class Estimate:
    """A mean over queries, with Student's 95% interval where there are two or more."""

    mean: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, values: pl.Series) -> "Estimate | None":
        from scipy.special import stdtrit

        known = values.drop_nulls().to_numpy()
        if len(known) < 2:
            return cls(float(known[0]), None, None) if len(known) else None
        mean = float(known.mean())
        reach = float(stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / len(known) ** 0.5)
        return cls(mean, mean - reach, mean + reach)


@dataclass(frozen=True)
class MethodScores:
    """A method over all queries. `against_best` is its ARI less the best's, query by query."""

    method: str
    estimates: dict[str, Estimate | None]
    against_best: Estimate | None


@dataclass(frozen=True)
class Evaluation:
    batch: Batch

    @cached_property
    def _rows(self) -> pl.DataFrame:
        outcomes = (one for found in self.batch.outcomes.values() for one in found)
        rows = [{**vars(one), **vars(one.scores)} for one in outcomes]
        return pl.DataFrame(rows, schema=COLUMNS).fill_nan(None)

    @property
    def scores(self) -> pl.DataFrame:
        """A row a method and query, as in `scores.csv`."""
        return self._rows.filter(~pl.col("method").is_in(list(BASELINES)))

    @cached_property
    def standings(self) -> list[MethodScores]:
        """The methods from the highest mean ARI down, and then the baselines."""
        tables = self._rows.partition_by("method")
        tables.sort(key=lambda rows: (rows["method"][0] in BASELINES, -_mean_ari(rows)))
        return [
            MethodScores(
                rows["method"][0],
                {measure: Estimate.of(rows[measure]) for measure in MEASURES},
                Estimate.of(rows["ari"] - tables[0]["ari"]) if place else None,
            )
            for place, rows in enumerate(tables)
        ]

    def summary(self) -> dict[str, Any]:
        entries = {one.method: _entry(one) for one in self.standings}
        queries = self.batch.queries
        return {
            "format": "seqclust-evaluation-1",
            "queries": len(queries),
            "results": sum(queries.sizes),
            "labelled": queries.labelled,
            "methods": {name: entry for name, entry in entries.items() if name not in BASELINES},
            "baselines": {name: entries[name] for name in BASELINES},
            "failed": [
                {"query": one.query, "method": one.method, "error": one.error}
                for one in self.batch.failures
            ],
        }

    def describe(self) -> str:
        rows = [HEADINGS, *map(table_row, self.standings)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
            for name, *cells in rows
        )


def evaluate(
    dataset: QuerySource,
    methods: str | Sequence[str] = (),
    *,
    clusters: Sequence[str] = (),
    min_size: int = 2,
    max_clusters: int | None = None,
    granularity: str = "normal",
    language: str = "english",
    stop_words: Iterable[str] = (),
    stop_labels: Iterable[str] = (),
    synonyms: Mapping[str, str] | None = None,
    embeddings: str | PathLike[str] | None = None,
    store: str | PathLike[str] | None = None,
    query: str | None = None,
    query_column: str | None = None,
    id_column: str | None = None,
    title_column: str | None = None,
    snippet_column: str | None = None,
    url_column: str | None = None,
    gold_column: str | None = None,
    encoding: str | None = None,
) -> "pd.DataFrame":
    """Score methods on labelled queries, on the current Dask client or else on local threads.

    Parameters
    ----------
    dataset
        The folder of a four-file data set, or a file or frame with a `gold` column.
    methods
        Names of methods, or "all". With neither these nor `clusters`, the default method.
    clusters
        Files like `clusters.jsonl`, to score another tool.

    The other keywords are those of `cluster_queries`.

    Returns
    -------
    A row a method and query, as in `scores.csv`.
    """
    options = locals()
    chosen = choose_methods([methods] if isinstance(methods, str) else methods, clusters)
    queries, settings = prepare(dataset, chosen, options)
    evaluation = compare(queries, chosen, settings, store, score_files(queries, clusters))
    warn_of_failures(evaluation.batch)
    return evaluation.scores.to_pandas()


def choose_methods(methods: Sequence[str], cluster_files: Sequence[str] = ()) -> list[str]:
    chosen = [name for given in methods for name in (METHODS if given == "all" else [given])]
    return list(dict.fromkeys(chosen)) if chosen or cluster_files else [DEFAULT_METHOD]


def score_files(queries: Queries, files: Sequence[str]) -> dict[str, list[Outcome]]:
    """Outcomes for other tools' clusters, each under the name of its file."""
    if not queries.labelled:
        raise InputError(
            "no result has a gold class to be scored against; give a data set with STRel.txt, "
            "or a table with a gold column (--gold-column names it)"
        )
    others: dict[str, list[Outcome]] = {}
    for file in find_sources(files) if files else []:
        name, clusterings = stem(file), read_clusters(file, queries)
        while name in others or name in METHODS or name in BASELINES:
            name += " (file)"
        others[name] = [scored(query, name, found) for query, found in clusterings]
    return others


def compare(
    queries: Queries,
    methods: Sequence[str],
    settings: Settings | None = None,
    store: str | PathLike[str] | None = None,
    others: Mapping[str, list[Outcome]] | None = None,
) -> Evaluation:
    batch = run_batch(queries, [*methods, *BASELINES], settings, store)
    return Evaluation(Batch(queries, {**batch.outcomes, **(others or {})}))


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
