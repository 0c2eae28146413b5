"""What a worker does with some queries: cluster each, or find it in the store, and score it."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from typing import Any

import msgspec
import polars as pl

from dask_seqclust.errors import InputError
from dask_seqclust.runtime.store import Store, open_store
from dask_seqclust.snippets.batch.stored import fingerprint, stored_name
from dask_seqclust.snippets.cluster import cluster_results
from dask_seqclust.snippets.read.queries import Queries, Query
from dask_seqclust.snippets.results import Cluster, Clustering, Result, Settings
from dask_seqclust.snippets.scores import BASELINES, Scores, score

RESULT_COLUMNS = pl.Schema(
    {
        "query": pl.String,
        "id": pl.String,
        "cluster": pl.Int32,
        "label": pl.String,
        "score": pl.Float64,
    }
)
_WARM_UP = (Result("green tea leaves"), Result("green tea"), Result("black tea leaves"))


@dataclass(frozen=True)
class Outcome:
    """One method on one query. `line` is its line of `clusters.jsonl`; `seconds` is CPU time."""

    query: str
    method: str
    line: str
    scores: Scores = field(default_factory=Scores)
    clusters: int | None = None
    seconds: float | None = None
    nodes: int | None = None
    branches: int | None = None
    error: str | None = None
    from_store: bool = False


@dataclass(frozen=True)
class Finished:
    """Neighbouring queries, each by all methods.

    `results` has their rows of `clusters.parquet`, where there is one method.
    """

    outcomes: list[Outcome]
    results: pl.DataFrame
    with_text: Queries | None


@dataclass(frozen=True)
class Work:
    """What all tasks of a batch share. `fingerprint` goes into stored names."""

    methods: tuple[str, ...]
    settings: Settings
    store: Store | None
    fingerprint: str

    @classmethod
    def of(
        cls, methods: Sequence[str], settings: Settings, store: str | PathLike[str] | None
    ) -> "Work":
        return cls(
            tuple(methods), settings, open_store(store), fingerprint(settings) if store else ""
        )

    def run(self, block: Queries, rows: slice = slice(None), with_text: bool = False) -> Finished:
        # Word tables and models load here: outside the timings, and failing the job, not a query.
        for method in self.methods:
            if method not in BASELINES:
                cluster_results(_WARM_UP, "", method, self.settings)
        return self._finished(block[rows], self._outcome, with_text)

    def failing(self, queries: Queries, cause: str, with_text: bool) -> Finished:
        return self._finished(queries, partial(failed, cause=cause), with_text)

    def _finished(
        self, queries: Queries, outcome_of: Callable[[Query, str], Outcome], with_text: bool
    ) -> Finished:
        outcomes, rows = [], []
        for query in queries:
            outcomes += [outcome_of(query, method) for method in self.methods]
            rows += result_rows(query, outcomes[-1]) if len(self.methods) == 1 else []
        results = pl.DataFrame(rows, RESULT_COLUMNS, orient="row")
        return Finished(outcomes, results, queries if with_text else None)

    def _outcome(self, query: Query, method: str) -> Outcome:
        if query.error:
            return failed(query, method, query.error)
        if method in BASELINES:
            groups = BASELINES[method](len(query.ids))
            return Outcome(query.name, method, "", score(groups, query.gold), len(groups))
        name = stored_name(self.fingerprint, method, query) if self.store else ""
        if self.store and (saved := self.store.load(name)):
            clustering, seconds = msgspec.json.decode(saved, type=tuple[Clustering, float])
            return scored(query, method, clustering, seconds, from_store=True)
        start = time.thread_time()
        try:
            clustering = cluster_results(query.results, query.terms, method, self.settings)
        except Exception as error:  # whatever it is, the other queries go on
            cause = str(error) if isinstance(error, InputError) else repr(error)
            return failed(query, method, cause)
        seconds = round(time.thread_time() - start, 6)
        if self.store:
            self.store.save(name, msgspec.json.encode([clustering, seconds], enc_hook=float))
        return scored(query, method, clustering, seconds)


def scored(
    query: Query,
    method: str,
    clustering: Clustering,
    seconds: float | None = None,
    from_store: bool = False,
) -> Outcome:
    """Without `seconds` the clusters are another tool's, and what they cost is unknown."""
    clusters = clustering.clusters
    return Outcome(
        query.name,
        method,
        _line(query, clusters),
        score([cluster.members for cluster in clusters], query.gold),
        len(clusters),
        seconds,
        None if seconds is None else clustering.nodes,
        None if seconds is None else clustering.branches,
        from_store=from_store,
    )


def failed(query: Query, method: str, cause: str) -> Outcome:
    return Outcome(query.name, method, _line(query, (), error=cause), error=cause)


def result_rows(query: Query, outcome: Outcome) -> list[tuple[Any, ...]]:
    """Rows like `RESULT_COLUMNS`. A result in several clusters has the best of them."""
    ranked = list(enumerate(json.loads(outcome.line)["clusters"]))
    best = {
        name: (rank, cluster["label"], cluster["score"])
        for rank, cluster in reversed(ranked)
        for name in cluster["members"]
    }
    return [(query.name, name, *best.get(name, (None,) * 3)) for name in query.ids]


def _line(query: Query, clusters: tuple[Cluster, ...], **more: str) -> str:
    clustered = {at for cluster in clusters for at in cluster.members}
    line = {
        "query": query.name,
        "clusters": [
            {
                "label": one.label,
                "members": [query.ids[at] for at in one.members],
                "score": one.score,
            }
            for one in clusters
        ],
        "other": [name for at, name in enumerate(query.ids) if at not in clustered],
    }
    return json.dumps(line | more, ensure_ascii=False)
