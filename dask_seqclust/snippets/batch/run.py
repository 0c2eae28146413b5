"""Clusters many queries as independent Dask tasks."""

import json
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from math import isnan
from os import PathLike
from typing import TYPE_CHECKING, Any

import polars as pl

from dask_seqclust.errors import InputError, JobError
from dask_seqclust.runtime import progress, tasks
from dask_seqclust.runtime.dashboard.events import publish
from dask_seqclust.runtime.store import open_store
from dask_seqclust.runtime.stream import as_finished
from dask_seqclust.snippets.batch.outcomes import Outcome, Work, failed
from dask_seqclust.snippets.batch.stored import fingerprint
from dask_seqclust.snippets.cluster import DEFAULT_METHOD, MAX_RESULTS, check
from dask_seqclust.snippets.read import QuerySource, read_queries
from dask_seqclust.snippets.read.columns import NAMES
from dask_seqclust.snippets.read.queries import Queries
from dask_seqclust.snippets.results import Settings
from dask_seqclust.snippets.scores import BASELINES

if TYPE_CHECKING:
    import pandas as pd

# Results in a task: enough to outweigh the task's own cost, few enough for workers to end together.
TASK_RESULTS = (1_000, 5_000)
TASKS_A_THREAD = 32
TASK_NAME = "cluster-queries"
FAILURES_NAMED = 20


@dataclass(frozen=True)
class Batch:
    """`outcomes` has each method's outcomes, in the order of `queries`."""

    queries: Queries
    outcomes: dict[str, list[Outcome]]

    @property
    def failures(self) -> list[Outcome]:
        return [one for found in self.outcomes.values() for one in found if one.error]

    def describe(self) -> str:
        results = _counted(sum(self.queries.sizes), "result", "results")
        queries = _counted(len(self.queries), "query", "queries")
        clusters = sum(one.clusters or 0 for found in self.outcomes.values() for one in found)
        made = _counted(clusters, "cluster", "clusters")
        return f"{queries}, {results}: {made} by {', '.join(self.outcomes)}"

    def describe_failures(self) -> str:
        """A line on the queries that failed, or nothing."""
        failures = self.failures
        named = [f'"{one.query}" ({one.method}): {one.error}' for one in failures[:FAILURES_NAMED]]
        if len(failures) > FAILURES_NAMED:
            named.append("the results name the others")
        count = f"{len({one.query for one in failures}):,} of {len(self.queries):,}"
        return f"{count} queries failed: {'; '.join(named)}" if failures else ""


def cluster_queries(
    frame: QuerySource,
    method: str = DEFAULT_METHOD,
    *,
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
    """Cluster each query's results, on the current Dask client or else on local threads.

    Parameters
    ----------
    frame
        A pandas, Dask or polars frame with the columns `query` and `snippet`, and optionally `id`,
        `title`, `url` and `gold`; or the path of anything that `snippets cluster` reads.
    min_size, max_clusters, granularity, language, stop_words, stop_labels, synonyms, embeddings
        As for `cluster_snippets`.
    store
        A folder or URL that keeps finished queries for a later call.
    query, query_column, id_column, title_column, snippet_column, url_column, gold_column, encoding
        What was searched for, a role's column, and a file's encoding, where they are not found.

    Returns
    -------
    A row a query: `query`, `clusters` and `other` as in `clusters.jsonl`, `error` for a query that
    failed, and the scores if there are gold classes.
    """
    queries, settings = prepare(frame, [method], locals())
    import pandas as pd

    batch = run_batch(queries, [method], settings, store)
    warn_of_failures(batch)
    labelled = batch.queries.labelled
    return pd.DataFrame(
        {**json.loads(one.line), "error": one.error, **(asdict(one.scores) if labelled else {})}
        for one in batch.outcomes[method]
    )


def prepare(
    source: QuerySource, methods: Sequence[str], options: Mapping[str, Any]
) -> tuple[Queries, Settings]:
    """What the options of a command or function mean. Needs no cluster to refuse bad ones."""
    settings = Settings.of(**{one.name: options[one.name] for one in fields(Settings)})
    for method in methods:
        check(method, settings)
    columns = {role: name for role in NAMES if (name := options[f"{role}_column"])}
    queries = read_queries(source, options["query"], columns, options["encoding"])
    if methods and min(queries.sizes) > MAX_RESULTS:
        raise InputError(
            f'query "{queries.names[0]}" has {queries.sizes[0]:,} results, and the limit is '
            f"{MAX_RESULTS:,}; keep its best-ranked results"
        )
    return queries, settings


def run_batch(
    queries: Queries,
    methods: Sequence[str] = (DEFAULT_METHOD,),
    settings: Settings | None = None,
    store: str | PathLike[str] | None = None,
) -> Batch:
    """Run every method on every query. A query that fails has an outcome that says why."""
    settings = settings or Settings()
    for note in queries.notes:
        progress.say(note)
    plan = Work(tuple(methods), settings, open_store(store), fingerprint(settings) if store else "")
    found: dict[tuple[str, str], Outcome] = {}
    running = _RunningScores(len(queries))
    real = [method for method in methods if method not in BASELINES]
    parts = _cut(queries, max(len(real), 1))
    with progress.bar("Clustering queries", len(parts)) as advance:
        for outcomes in _run_parts(plan, parts):
            found.update(((one.method, one.query), one) for one in outcomes)
            running.publish(outcomes)
            advance()
    if stored := {one.query for one in found.values() if one.from_store}:
        progress.say(f"{len(stored):,} of {len(queries):,} queries came from the store")
    batch = Batch(queries, {one: [found[one, name] for name in queries.names] for one in methods})
    if real and all(one.error for method in real for one in batch.outcomes[method]):
        raise JobError(batch.describe_failures())
    return batch


def warn_of_failures(batch: Batch) -> None:
    if failures := batch.describe_failures():
        warnings.warn(failures, RuntimeWarning, stacklevel=3)


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def _cut(queries: Queries, methods: int) -> list[Queries]:
    fewest, most = TASK_RESULTS
    share = sum(queries.sizes) * methods // (TASKS_A_THREAD * tasks.thread_count())
    before = queries.table["id"].list.len().cum_sum().shift(fill_value=0) * methods
    parts = queries.table.group_by(before // min(max(share, fewest), most), maintain_order=True)
    # Without the trip through Arrow, each part would carry the text of the whole table.
    return [Queries(pl.DataFrame(table.to_arrow())) for _, table in parts]


def _run_parts(plan: Work, parts: list[Queries]) -> Iterator[list[Outcome]]:
    """The outcomes of each part, in any order."""
    suspects = []
    for at, outcomes in as_finished(TASK_NAME, plan.run, parts):
        if outcomes is None:
            suspects.append(parts[at])
        else:
            yield outcomes
    # A death counts against all tasks on the worker, so only a query that runs alone is blamed.
    for part in suspects:
        yield [one for row in range(len(part)) for one in _run_alone(plan, part[row : row + 1])]


def _run_alone(plan: Work, single: Queries) -> list[Outcome]:
    [(_, outcomes)] = as_finished(TASK_NAME, plan.run, [single])
    cause = "its worker died on every try, perhaps for lack of memory"
    return outcomes or [failed(query, method, cause) for query in single for method in plan.methods]


class _RunningScores:
    """Feeds the dashboard."""

    def __init__(self, total: int) -> None:
        self.total, self.done = total, 0
        self.sums: dict[str, float] = defaultdict(float)
        self.counts: dict[str, int] = defaultdict(int)
        self.publish([])

    def publish(self, outcomes: list[Outcome]) -> None:
        self.done += len({one.query for one in outcomes})
        for one in outcomes:
            if one.method not in BASELINES and not isnan(one.scores.ari):
                self.sums[one.method] += one.scores.ari
                self.counts[one.method] += 1
        means = {method: total / self.counts[method] for method, total in self.sums.items()}
        publish("queries", done=self.done, total=self.total, scores=means)
