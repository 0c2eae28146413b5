"""`cluster_queries`, and what the options of the batch mean."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from math import inf
from os import PathLike
from typing import Any

from dask_seqclust.errors import InputError
from dask_seqclust.runtime import progress
from dask_seqclust.snippets.batch.flow import Batch, start_batch
from dask_seqclust.snippets.batch.outcomes import Work
from dask_seqclust.snippets.batch.parts import BatchInput
from dask_seqclust.snippets.batch.tables import TableShape, check_per
from dask_seqclust.snippets.batch.tally import BatchTally
from dask_seqclust.snippets.cluster import DEFAULT_METHOD, check
from dask_seqclust.snippets.read.fields.roles import NAMES
from dask_seqclust.snippets.read.frames import is_dask_frame
from dask_seqclust.snippets.read.inputs import QuerySource, ReadingOptions, find_inputs
from dask_seqclust.snippets.results import Settings


def cluster_queries(
    frame: QuerySource,
    method: str = DEFAULT_METHOD,
    *,
    per: str = "query",
    lazy: bool = False,
    min_size: int = 2,
    max_clusters: int | None = None,
    granularity: str = "normal",
    language: str = "auto",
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
) -> Any:
    """Cluster each query's results, on the current Dask client or else on local threads.

    Parameters
    ----------
    frame
        A pandas, Dask or polars frame with the columns `query` and `snippet`, and optionally `id`,
        `title`, `url` and `gold`; or the path of anything that `snippets cluster` reads.
    per
        "query" for a row a query, or "result" for a row a result, as in `clusters.parquet`.
    lazy
        Given a Dask frame, return one, and compute nothing yet.
    min_size, max_clusters, granularity, language, stop_words, stop_labels, synonyms, embeddings
        As for `cluster_snippets`.
    store
        A folder or URL that keeps finished queries for a later call.
    query, query_column, id_column, title_column, snippet_column, url_column, gold_column, encoding
        What was searched for, a role's column, and a file's encoding, where they are not found.

    Returns
    -------
    pandas.DataFrame, or a Dask frame if `lazy`
        For each query `query`, `clusters` and `other` as in `clusters.jsonl`, `error` if it failed,
        and the scores if there are gold classes. For each result `query`, `id`, and the rank
        (`cluster`), `label` and `score` of its best cluster.
    """
    reading, settings = understood([method], locals())
    check_per(per)
    if lazy:
        if not is_dask_frame(frame):
            raise InputError("only a Dask frame can be clustered lazily; leave --lazy out")
        from dask_seqclust.snippets.batch.lazy import lazy_table

        work = Work.of([method], settings, store)
        return lazy_table(frame, reading.frame_reader(), work, partial(TableShape, per))
    with progress.job("Clustering search results"):
        batch = start_batch(find_inputs(frame, reading), [method], settings, store)
        table = TableShape(per, scored=bool(batch.tally.labelled)).collected(batch.finished)
    warn_of_failures(batch.tally)
    return table


def understood(
    methods: Sequence[str], options: Mapping[str, Any]
) -> tuple[ReadingOptions, Settings]:
    """What the options of a command or function mean."""
    settings = Settings.of(**{one.name: options[one.name] for one in fields(Settings)})
    for method in methods:
        check(method, settings)
    columns = {role: name for role in NAMES if (name := options[f"{role}_column"])}
    return ReadingOptions(options["query"], columns, options["encoding"]), settings


def run_batch(source: BatchInput, methods: Sequence[str] = (DEFAULT_METHOD,)) -> Batch:
    """A small batch, run to its end and held in memory with its text."""
    batch = start_batch(source, methods, Settings.of(), texts_for=inf)
    return replace(batch, finished=list(batch.finished))


def warn_of_failures(tally: BatchTally) -> None:
    if failures := tally.describe_failures():
        warnings.warn(failures, RuntimeWarning, stacklevel=3)
